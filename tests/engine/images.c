/* Where pixels live: on the device, in pinned memory, under the output, and bound by name. */
#include "suite/suite.h"

static const char fused[] = "gamma(2.2) | blur3 | gray";

static pxf_image created(pxf_image shape, pxf_place place)
{
    shape = TEST_SHAPE(shape.width, shape.height, shape.type, shape.layout);
    assert_ok(pxf_image_create(suite.device, place, &shape, &test_error));
    return shape;
}

static pxf_image uploaded(const pxf_image *host, pxf_place place)
{
    pxf_image image = created(*host, place);
    assert_ok(pxf_image_copy(host, &image, &test_error));
    return image;
}

static void check_holds(const pxf_image *image, const pxf_image *wanted, const char *what)
{
    test_image host = test_image_create(*image, TEST_UPSIDE_DOWN);
    assert_ok(pxf_image_copy(image, &host.image, &test_error));
    assert_same_pixels(&host.image, wanted, what);
    test_image_destroy(&host);
}

SUITE_CASE(copies_keep_every_sample, CORE)
{
    for (pxf_layout layout = PXF_RGB; layout <= PXF_YUYV; layout++) {
        pxf_type type = test_is_yuv(layout) ? PXF_U8 : layout % 3;
        test_image host =
            test_image_random(TEST_SHAPE(37, 11, type, layout), layout % TEST_PLACEMENTS, layout);
        pxf_image first = uploaded(&host.image, PXF_ON_DEVICE),
                  second = uploaded(&first, PXF_ON_DEVICE);
        pxf_image pinned = uploaded(&second, PXF_ON_HOST);
        assert_int_equal(first.data != NULL, suite.on_cpu);
        assert_same_pixels(&pinned, &host.image, "pinned");
        check_holds(&second, &host.image, "on the device");
        pxf_image_destroy(&first);
        pxf_image_destroy(&second);
        pxf_image_destroy(&pinned);
        assert_null(pinned.data);
        test_image_destroy(&host);
    }
}

SUITE_CASE(each_place_gives_the_same_result, CORE)
{
    pxf_chain *chain = suite_chain(NULL, fused);
    test_image input = test_image_random(suite_input_shape(RGB8, 101, 37), TEST_ODD, suite.seed);
    test_image wanted = suite_result(chain, &input.image, PXF_U8);
    for (pxf_place from = PXF_ON_HOST; from <= PXF_ON_DEVICE; from++)
        for (pxf_place to = PXF_ON_HOST; to <= PXF_ON_DEVICE; to++) {
            pxf_image source = uploaded(&input.image, from), result = created(wanted.image, to);
            suite_run(chain, &source, &result);
            check_holds(&result, &wanted.image, test_format("from place %d to place %d", from, to));
            pxf_image_destroy(&source);
            pxf_image_destroy(&result);
        }
    test_image_destroy(&input);
    test_image_destroy(&wanted);
    pxf_chain_destroy(chain);
}

/* Each run has its own value, though the one before it may not have started. */
SUITE_CASE(queued_runs_keep_their_order_and_values, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "gamma(2.2)");
    test_image wanted =
        test_image_random(suite_input_shape(RGB8, 300, 200), TEST_PACKED, suite.seed);
    pxf_image sides[2] = {uploaded(&wanted.image, PXF_ON_DEVICE),
                          created(wanted.image, PXF_ON_DEVICE)};
    pxf_run_options options = {.size = sizeof options, .no_wait = true};
    static const double values[] = {1.3, 0.6, 2.2, 0.8, 1.1, 0.7};
    for (size_t i = 0; i < TEST_COUNT(values); i++) {
        assert_ok(pxf_chain_set(chain, 0, "value", values[i], &test_error));
        assert_ok(
            pxf_chain_run_with(chain, &sides[i % 2], &sides[1 - i % 2], &options, &test_error));
    }
    assert_ok(pxf_chain_wait(chain, &test_error));
    for (size_t i = 0; i < TEST_COUNT(values); i++) {
        assert_ok(pxf_chain_set(chain, 0, "value", values[i], &test_error));
        suite_run(chain, &wanted.image, &wanted.image);
    }
    check_holds(&sides[0], &wanted.image, "queued runs");
    pxf_image_destroy(&sides[0]);
    pxf_image_destroy(&sides[1]);
    test_image_destroy(&wanted);
    pxf_chain_destroy(chain);
}

static void in_place(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    test_image sheet =
        test_image_random(suite_input_shape(row->format, 140, 140), TEST_ODD, suite.seed);
    pxf_image input = test_image_part(&sheet.image, (pxf_rect){5, 5, 130, 130});
    static const int32_t corners[][2] = {{5, 5}, {5, 6}, {9, 0}, {4, 5}};
    for (size_t i = 0; i < TEST_COUNT(corners); i++) {
        test_image wanted = suite_result(chain, &input, input.type);
        pxf_image output =
            test_image_part(&sheet.image, (pxf_rect){corners[i][0], corners[i][1], 130, 130});
        output.layout = wanted.image.layout;
        suite_run(chain, &input, &output);
        assert_same_pixels(
            &output, &wanted.image,
            test_format("%s onto its input at (%d, %d)", row->chain, corners[i][0], corners[i][1]));
        test_image_destroy(&wanted);
    }
    test_image wanted = suite_result(chain, &input, input.type);
    if (wanted.image.layout == input.layout) {
        pxf_image resident = uploaded(&input, PXF_ON_DEVICE);
        suite_run(chain, &resident, &resident);
        check_holds(&resident, &wanted.image, test_format("%s in place on the device", row->chain));
        pxf_image_destroy(&resident);
    }
    test_image_destroy(&wanted);
    test_image_destroy(&sheet);
    pxf_chain_destroy(chain);
}

static const suite_row in_place_rows[] = {
    {"gamma", CORE, RGB8},
    {"blur(2)", CORE, RGB8},
    {"rotate(90)", CORE, RGB8},
    {fused, CORE, RGB8},
    {"", EXTRA, RGBA16},
    {"flip(vertical)", EXTRA, GRAY8},
    {"equalize | sharpen", EXTRA, RGB_FLOAT},
};
SUITE_TABLE(in_place, in_place_rows)

static const pxf_image *current_layer;

static const pxf_image *layer_named(const char *name)
{
    (void)name;
    return current_layer;
}

static void check_blend(pxf_chain *chain, const char *text, const pxf_image *input,
                        const pxf_image *layer, const pxf_image *output)
{
    current_layer = layer;
    ref_image wanted = ref_run(text, input, &(ref_context){.bound = layer_named});
    current_layer = NULL;
    suite_run(chain, input, output);
    suite_judge_against(&wanted, text, input, output, true);
    ref_image_destroy(&wanted);
}

SUITE_CASE(bound_images_are_read_in_every_run, CORE)
{
    static const char text[] = "blend($layer, difference, 0.8, 3, 2)";
    test_image input = test_image_random(suite_input_shape(RGB8, 50, 40), TEST_PACKED, 1);
    test_image output = test_image_create(input.image, TEST_ODD);
    test_image layer = test_image_random(suite_input_shape(RGB8, 30, 60), TEST_UPSIDE_DOWN, 2);
    pxf_chain *chain, *clone;
    assert_ok(pxf_chain_create(suite.device, text, NULL, &chain, &test_error));
    assert_fails(pxf_chain_run(chain, &input.image, &output.image, &test_error), PXF_ERROR_CHAIN,
                 "layer");

    assert_ok(pxf_chain_bind(chain, "layer", &layer.image, &test_error));
    check_blend(chain, text, &input.image, &layer.image, &output.image);
    test_fill_random(&layer.image, 3);
    check_blend(chain, text, &input.image, &layer.image, &output.image);

    pxf_image resident = uploaded(&layer.image, PXF_ON_DEVICE);
    assert_ok(pxf_chain_bind(chain, "layer", &resident, &test_error));
    assert_ok(pxf_chain_clone(chain, NULL, &clone, &test_error));
    check_blend(clone, text, &input.image, &layer.image, &output.image);

    /* The output may be the bound image, here of another size than before. */
    assert_ok(pxf_chain_bind(chain, "layer", &output.image, &test_error));
    check_blend(chain, text, &input.image, &output.image, &output.image);

    pxf_chain_destroy(chain);
    pxf_chain_destroy(clone);
    pxf_image_destroy(&resident);
    test_image_destroy(&input);
    test_image_destroy(&output);
    test_image_destroy(&layer);
}

SUITE_CASE(a_file_blends_as_its_pixels_do, EXTRA)
{
    static const char file[] = "P6\n2 2\n255\n\xff\x01\x02\x03\xfe\x04\x05\x06\xfd\x80\x81\x82";
    pxf_image layer = suite_input_shape(RGB8, 2, 2);
    layer.data = (char *)file + sizeof file - 1 - 12;
    const char *path = test_write_file(test_temp_path("layer.ppm"), file, sizeof file - 1);
    pxf_chain *chain = suite_chain(NULL, test_format("blend('%s', multiply, x=1)", path));
    test_image input = test_image_random(suite_input_shape(RGB8, 5, 3), TEST_PACKED, 1);
    test_image output = test_image_create(input.image, TEST_ODD);
    check_blend(chain, "blend($layer, multiply, x=1)", &input.image, &layer, &output.image);
    assert_string_equal(pxf_chain_file(chain, 0), path);
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
}

SUITE_CASE(the_device_may_be_closed_first, CORE)
{
    pxf_device *device = test_device_open(NULL);
    pxf_chain *chain = suite_chain(device, fused);
    test_image input = test_image_random(suite_input_shape(RGB8, 33, 20), TEST_PACKED, 1);
    test_image output = suite_output(chain, &input.image, PXF_U8, TEST_PACKED);
    pxf_image resident = TEST_SHAPE(33, 20, PXF_U8, PXF_GRAY);
    assert_ok(pxf_image_create(device, PXF_ON_DEVICE, &resident, &test_error));
    pxf_device_close(device);
    suite_run(chain, &input.image, &resident);
    pxf_chain_destroy(chain);
    assert_ok(pxf_image_copy(&resident, &output.image, &test_error));
    pxf_image_destroy(&resident);
    suite_judge(fused, &input.image, &output.image, true);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

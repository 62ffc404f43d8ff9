/* An application's own memory on a CUDA device. `--pointers` takes the filters' trials there too.
 */
#include "suite/suite.h"

static void try_places(pxf_chain *chain, const char *text, pxf_image shape, pxf_image result,
                       suite_places places)
{
    test_image input = test_image_random(shape, places.input, suite_seed(text, places.input));
    assert_ok(pxf_chain_output(chain, &input.image, &shape, &test_error));
    result.width = shape.width;
    result.height = shape.height;
    test_image output = test_image_create(result, places.output);
    suite_run_on_pointers(chain, &input, &output);
    suite_judge(text, &input.image, &output.image, true);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

typedef struct conversion {
    const char *chain;
    pxf_type from_type;
    pxf_layout from;
    pxf_type to_type;
    pxf_layout to;
} conversion;

static const conversion conversions[] = {
    {"blur3", PXF_U8, PXF_RGB, PXF_U8, PXF_RGB},
    {"gamma(2.2) | blur3 | gray", PXF_U8, PXF_BGRA, PXF_U8, PXF_GRAY_ALPHA},
    {"resize(scale=0.5)", PXF_U8, PXF_RGB, PXF_F16, PXF_RGB},
    {"rotate(30)", PXF_U16, PXF_RGB, PXF_F32, PXF_RGBA},
    {"flip | normalize", PXF_F32, PXF_GRAY, PXF_U16, PXF_GRAY},
    {"blur3", PXF_U8, PXF_NV12, PXF_U8, PXF_YUV420P},
    {"resize(scale=0.5)", PXF_U10, PXF_YUV422P, PXF_U8, PXF_YUYV},
    {"gamma(2)", PXF_U8, PXF_YUYV, PXF_U8, PXF_NV12},
};

/* Rows of 64 pixels are aligned, unless their placement is odd. */
static void any_strides(const void *data)
{
    static const int32_t sizes[][2] = {{64, 10}, {67, 9}, {1, 3}};
    const conversion *row = data;
    const int count = test_is_yuv(row->from) ? TEST_PLACEMENTS : TEST_ARRANGEMENTS;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (size_t i = 0; i < TEST_COUNT(sizes); i++)
        for (int place = 0; place < count; place++)
            try_places(chain, row->chain,
                       TEST_SHAPE(sizes[i][0], sizes[i][1], row->from_type, row->from),
                       TEST_SHAPE(0, 0, row->to_type, row->to),
                       (suite_places){place, (place + (int)i) % count});
    pxf_chain_destroy(chain);
}

static void copies_go_both_ways(const void *data)
{
    (void)data;
    const pxf_image shape = TEST_SHAPE(37, 11, PXF_U16, PXF_RGB);
    for (int place = 0; place < TEST_ARRANGEMENTS; place++) {
        test_image source = test_image_random(shape, TEST_PACKED, (uint64_t)place);
        test_image between = test_image_create(shape, place);
        test_image back = test_image_create(shape, TEST_ODD);
        test_mirror there = test_mirror_create(suite.device, &between);
        assert_ok(pxf_image_copy(&source.image, &there.image, &test_error));
        assert_ok(pxf_image_copy(&there.image, &back.image, &test_error));
        test_mirror_destroy(&there);
        assert_same_pixels(&between.image, &source.image, "there");
        assert_same_pixels(&back.image, &source.image, "and back");
        test_image_destroy(&source);
        test_image_destroy(&between);
        test_image_destroy(&back);
    }
}

static void bands_are_filtered_apart(const void *data)
{
    (void)data;
    pxf_image shape = TEST_SHAPE(45, 13, PXF_U16, PXF_BANDS);
    shape.bands = 5;
    pxf_chain *chain = suite_chain(NULL, "blur3");
    for (int place = 0; place < TEST_ARRANGEMENTS; place++) {
        test_image input = test_image_random(shape, place, (uint64_t)place);
        test_image output = test_image_create(shape, (place + 1) % TEST_ARRANGEMENTS);
        test_image wanted = test_image_create(shape, TEST_PACKED);
        suite_run_on_pointers(chain, &input, &output);
        suite_run(chain, &input.image, &wanted.image);
        assert_same_pixels(&output.image, &wanted.image, "bands");
        test_image_destroy(&input);
        test_image_destroy(&output);
        test_image_destroy(&wanted);
    }
    pxf_chain_destroy(chain);
}

static void a_ragged_batch_takes_one_launch(const void *data)
{
    enum { COUNT = 50 };
    static const char text[] = "resize(32, 24)";
    (void)data;
    test_image inputs[COUNT], results[COUNT];
    test_mirror from[COUNT], to[COUNT];
    pxf_item items[COUNT];
    pxf_image outputs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        inputs[i] = test_image_random(TEST_SHAPE(33 + i % 30, 30 + i / 3, PXF_U8, PXF_RGB),
                                      i % TEST_PLACEMENTS, (uint64_t)i);
        results[i] = test_image_create(TEST_SHAPE(32, 24, PXF_F16, PXF_RGB), TEST_PLANAR);
        from[i] = test_mirror_create(suite.device, &inputs[i]);
        to[i] = test_mirror_create(suite.device, &results[i]);
        items[i] = (pxf_item){.image = from[i].image};
        outputs[i] = to[i].image;
    }
    pxf_chain *chain = suite_chain(NULL, text);
    const pxf_batch batch = {.size = sizeof batch, .items = items, .count = COUNT};
    const uint64_t before = pxf_device_launches(suite.device);
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    assert_int_equal(pxf_device_launches(suite.device) - before, 1);
    pxf_chain_destroy(chain);
    for (int i = 0; i < COUNT; i++) {
        test_mirror_destroy(&from[i]);
        test_mirror_destroy(&to[i]);
        suite_judge(text, &inputs[i].image, &results[i].image, true);
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
}

static void a_run_in_place_reads_the_old_pixels(const void *data)
{
    (void)data;
    const pxf_image shape = TEST_SHAPE(301, 200, PXF_U8, PXF_RGB);
    pxf_chain *chain = suite_chain(NULL, "blur(2)");
    for (int no_wait = 0; no_wait < 2; no_wait++) {
        test_image input = test_image_random(shape, TEST_PACKED, 1);
        test_image both = test_image_random(shape, TEST_PACKED, 1);
        test_mirror there = test_mirror_create(suite.device, &both);
        const pxf_run_options options = {
            .size = sizeof options, .no_wait = no_wait, .stream = PXF_CUDA_DEFAULT_STREAM};
        assert_ok(pxf_chain_run_with(chain, &there.image, &there.image, &options, &test_error));
        test_mirror_destroy(&there);
        suite_judge("blur(2)", &input.image, &both.image, true);
        test_image_destroy(&input);
        test_image_destroy(&both);
    }
    pxf_chain_destroy(chain);
}

/* The first starts where passes can work on it in place, and the second does not. */
static void tiles_match_the_whole(const void *data)
{
    static const pxf_rect tiles[] = {{32, 6, 41, 9}, {5, 3, 70, 11}};
    (void)data;
    pxf_chain *chain = suite_chain(NULL, "blur3");
    test_image input = test_image_random(TEST_SHAPE(90, 20, PXF_U8, PXF_RGB), TEST_ODD, 1);
    test_image whole = suite_result(chain, &input.image, PXF_U8);
    for (size_t i = 0; i < TEST_COUNT(tiles); i++) {
        const pxf_image wanted = test_image_part(&whole.image, tiles[i]);
        test_image made = test_image_create(wanted, TEST_ODD);
        test_mirror from = test_mirror_create(suite.device, &input);
        test_mirror to = test_mirror_create(suite.device, &made);
        const pxf_run_options options = {.size = sizeof options,
                                         .full_width = 90,
                                         .full_height = 20,
                                         .output_x = tiles[i].x,
                                         .output_y = tiles[i].y};
        assert_ok(pxf_chain_run_with(chain, &from.image, &to.image, &options, &test_error));
        test_mirror_destroy(&from);
        test_mirror_destroy(&to);
        assert_same_pixels(&made.image, &wanted, "a tile");
        test_image_destroy(&made);
    }
    test_image_destroy(&input);
    test_image_destroy(&whole);
    pxf_chain_destroy(chain);
}

SUITE_CASES(add_cases)
{
    if (pxf_device_describe(suite.device)->api != PXF_API_CUDA)
        return;
    for (const conversion *row = conversions; row < conversions + TEST_COUNT(conversions); row++)
        suite_add(test_format("any_strides %s from %s", row->chain, pxf_layout_name(row->from)),
                  CORE, any_strides, row);
    suite_add("a_ragged_batch_takes_one_launch", CORE, a_ragged_batch_takes_one_launch, NULL);
    suite_add("a_run_in_place", CORE, a_run_in_place_reads_the_old_pixels, NULL);
    if (suite.blind)
        return;
    suite_add("copies_go_both_ways", CORE, copies_go_both_ways, NULL);
    suite_add("bands_are_filtered_apart", CORE, bands_are_filtered_apart, NULL);
    suite_add("tiles_match_the_whole", CORE, tiles_match_the_whole, NULL);
}

/* Loads and stores: every type and layout, at any size, address and stride. */
#include "suite/suite.h"

static void converts_to_all(const void *data)
{
    const pxf_image *shape = data;
    test_image input = test_image_create(*shape, (shape->type + shape->layout) % TEST_PLACEMENTS);
    suite_fill_patchy(&input.image, suite.seed);
    pxf_chain *chain = suite_chain(NULL, "");
    ref_image wanted = ref_run("", &input.image, NULL);
    for (pxf_layout layout = PXF_RGB; layout <= PXF_GRAY_ALPHA; layout++)
        for (pxf_type type = PXF_U8; type <= PXF_F32; type++) {
            test_image output =
                test_image_create(TEST_SHAPE(shape->width, shape->height, type, layout),
                                  (type + layout / 2) % TEST_PLACEMENTS);
            if ((wanted.colours == 3 && test_channels(layout) < 3) ||
                (wanted.alpha && !test_has_alpha(layout))) {
                assert_fails(pxf_chain_run(chain, &input.image, &output.image, &test_error),
                             PXF_ERROR_ARGUMENT, pxf_layout_name(layout));
            } else {
                suite_run(chain, &input.image, &output.image);
                suite_judge_against(&wanted, "", &input.image, &output.image, false);
            }
            test_image_destroy(&output);
        }
    ref_image_destroy(&wanted);
    pxf_chain_destroy(chain);
    test_image_destroy(&input);
}

SUITE_CASES(conversions)
{
    for (pxf_layout layout = PXF_RGB; layout <= PXF_GRAY_ALPHA; layout++)
        for (pxf_type type = PXF_U8; type <= PXF_F32; type++) {
            pxf_image *shape = test_keep(sizeof *shape);
            *shape = TEST_SHAPE(149, 5, type, layout);
            suite_add(test_format("from %s", test_describe(shape)), EXTRA, converts_to_all, shape);
        }
}

/* Every remainder of a vector, a word and a work group, in every pair of placements. */
static void every_width(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (int32_t width = 1; width <= (suite.thorough ? 135 : 40); width++)
        suite_trial(chain, row->chain, suite_input_shape(row->format, width, 1 + width * 7 % 11),
                    suite_output_type(row->format), width * 3);
    pxf_chain_destroy(chain);
}

static const suite_row width_rows[] = {
    {"gamma(2.2) | blur3 | gray", CORE, RGB8},
    {"gamma(2.2)", CORE, RGB8},
    {"gray", EXTRA, BGRA8},
    {"blur3", CORE, RGB8},
    {"blur(1)", EXTRA, GRAY8},
    {"median", EXTRA, RGB8},
    {"flip", EXTRA, RGB8},
    {"fill(orange)", EXTRA, RGB8},
    {"invert", EXTRA, BGRX16_TO_8},
    {"sobel", EXTRA, RGBA16},
    {"resize(scale=0.5, method=area)", EXTRA, RGB8},
};
SUITE_TABLE(every_width, width_rows)

/* Large enough for whole tiles far from any edge, several bands and several chunks of a row. */
static void large(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    pxf_type type = suite_output_type(row->format);
    suite_trial(chain, row->chain, suite_input_shape(row->format, 512, 136), type, 0);
    suite_trial(chain, row->chain, suite_input_shape(row->format, 4999, 5), type, 4);
    suite_trial(chain, row->chain, suite_input_shape(row->format, 7, 1501), type, 6);
    pxf_chain_destroy(chain);
}

static const suite_row large_rows[] = {
    {"gamma(2.2) | blur3 | gray", CORE, RGB8},
    {"gamma(2.2)", EXTRA, RGB8},
    {"gamma(2.2) | gray", EXTRA, BGRA_FLOAT},
    {"gray", EXTRA, RGB8},
    {"blur3", EXTRA, RGB8},
    {"blur3(edge=mirror)", EXTRA, BGRA8},
    {"blur(2)", CORE, RGB8},
    {"blur(8)", EXTRA, RGB8},
    {"box(15)", CORE, RGB8},
    {"erode(7)", EXTRA, RGB8},
    {"median", CORE, RGB8},
    {"median(2)", EXTRA, GRAY8},
    {"sobel", EXTRA, RGB8},
    {"sharpen", EXTRA, RGB8},
    {"resize(scale=0.25, method=area)", CORE, RGB8},
    {"resize(scale=0.37)", CORE, RGB8},
    {"resize(scale=2)", EXTRA, RGB8},
    {"rotate(90)", EXTRA, RGB8},
    {"warp([[0.87, -0.5, 30], [0.5, 0.87, -60]])", EXTRA, RGB8},
};
SUITE_TABLE(large, large_rows)

/* More rows, or columns, than a GPU has work groups along an axis. */
SUITE_CASE(longest_sides, EXTRA)
{
    pxf_chain *chain = suite_chain(NULL, "blur3");
    suite_trial(chain, "blur3", suite_input_shape(GRAY8, 1, 1100000), PXF_U8, 0);
    suite_trial(chain, "blur3", suite_input_shape(GRAY8, 1100000, 1), PXF_U8, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(no_pixels_stand_for_opaque_black, CORE)
{
    pxf_image shape = suite_input_shape(BGRA8, 19, 6);
    test_image black = test_image_create(shape, TEST_PACKED);
    test_fill_flat(&black.image, (double[]){0, 0, 0, 255});
    test_image output = suite_result_of("brightness(0.2) | blur3(edge=zero)", &shape, PXF_U8);
    suite_judge("brightness(0.2) | blur3(edge=zero)", &black.image, &output.image, false);
    test_image_destroy(&black);
    test_image_destroy(&output);
}

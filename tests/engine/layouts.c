/* Loads and stores: every type and layout, at any size, address and stride. */
#include "suite/suite.h"

static const pxf_type types[] = {PXF_U8, PXF_U16, PXF_F32, PXF_F16, PXF_BF16, PXF_I16};

typedef struct source {
    pxf_image shape;
    test_placement placement;
} source;

static void converts_to_all(const void *data)
{
    const source *from = data;
    const pxf_image *shape = &from->shape;
    test_image input = test_image_create(*shape, from->placement);
    suite_fill_patchy(&input.image, suite.seed);
    pxf_chain *chain = suite_chain(NULL, "");
    ref_image wanted = ref_run("", &input.image, NULL);
    for (pxf_layout layout = PXF_RGB; layout <= PXF_GRAY_ALPHA; layout++)
        for (size_t t = 0; t < TEST_COUNT(types); t++) {
            test_image output = test_image_create(
                TEST_SHAPE(shape->width, shape->height, types[t], layout),
                (t + 5 * (size_t)layout + 3 * (size_t)from->placement + shape->layout) %
                    TEST_ARRANGEMENTS);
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
        for (size_t t = 0; t < TEST_COUNT(types); t++) {
            source *from = test_keep(sizeof *from);
            *from = (source){TEST_SHAPE(149, 5, types[t], layout),
                             (5 * t + layout) % TEST_ARRANGEMENTS};
            suite_add(test_format("from %s", test_describe(&from->shape)), EXTRA, converts_to_all,
                      from);
        }
}

/* Point code may run over whole pixels, alpha and all, and have alpha put back before the store. */
SUITE_CASE(alpha_passes_between_any_two_types, EXTRA)
{
    pxf_chain *chain = suite_chain(NULL, "invert");
    for (size_t from = 0; from < TEST_COUNT(types); from++)
        for (size_t to = 0; to < TEST_COUNT(types); to++)
            suite_trial(chain, "invert", TEST_SHAPE(71, 3, types[from], PXF_RGBA), types[to],
                        (int)(from + to));
    pxf_chain_destroy(chain);
}

/* One chain meets every arrangement in turn, so no plan may keep the strides that it first saw. */
static void any_strides(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (test_placement from = TEST_PACKED; from < TEST_ARRANGEMENTS; from++)
        for (test_placement to = TEST_PACKED; to < TEST_ARRANGEMENTS; to++)
            if (suite.thorough || to == from)
                suite_trial_at(chain, row->chain,
                               suite_input_shape(row->format, 67 + (int32_t)to, 9),
                               suite_output_type(row->format), (suite_places){from, to}, (int)from);
    pxf_chain_destroy(chain);
}

static const suite_row stride_rows[] = {
    {"invert", CORE, RGB8},
    {"gamma(2.2)", EXTRA, BGRA8},
    {"brightness(0.1)", EXTRA, GRAY8},
    {"contrast(1.2)", EXTRA, RGBX8_TO_16},
    {"exposure(1)", EXTRA, RGB_FLOAT},
    {"gray", EXTRA, RGB8},
    {"blur3", EXTRA, RGB8},
    {"blur(1.5, edge=wrap)", EXTRA, GRAY16_TO_FLOAT},
    {"resize(31, 5, method=linear)", EXTRA, RGB8_TO_F16_PLANES},
    {"rotate(90)", EXTRA, RGB8},
    {"rotate(270)", EXTRA, STRIDED_I16_TO_BF16},
    {"rotate(20)", EXTRA, RGB8},
    {"rotate(-35)", EXTRA, F16_PLANES_TO_STRIDED_I16},
    {"warp([[1, 0.1, 0], [0, 1, 0], [0.01, 0.02, 1]])", EXTRA, RGB8},
    {"warp([[0.1, 0, 0], [0, 0.1, 0], [0.01, 0, 1]])", EXTRA, STRIDED_I16_TO_BF16},
    {"rotate(90) | normalize", EXTRA, RGB8},
    {"crop(3, 2, 60, 6)", EXTRA, RGB8},
    {"equalize", EXTRA, RGB8},
    {"canny(0.5, 2)", EXTRA, RGB8},
    {"remap($input, relative=true, scale=5)", EXTRA, RGB8},
};
SUITE_TABLE(any_strides, stride_rows)

/* Every remainder of a vector, a word and a work group, in every pair of placements. */
static void every_width(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (int32_t width = 1; width <= (suite.thorough ? 135 : 40); width++)
        suite_trial_in(chain, row->chain, row->format, width, 1 + width * 7 % 11, width * 3);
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
    {"contrast(1.7)", CORE, RGB8_TO_F16_PLANES},
    {"blur3 | invert", CORE, F16_PLANES_TO_STRIDED_I16},
    {"flip(horizontal)", CORE, STRIDED_I16_TO_BF16},
};
SUITE_TABLE(every_width, width_rows)

/* Large enough for whole tiles far from any edge, several bands and several chunks of a row. */
static void large(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial_in(chain, row->chain, row->format, 512, 136, 0);
    suite_trial_in(chain, row->chain, row->format, 4999, 5, 4);
    suite_trial_in(chain, row->chain, row->format, 7, 1501, 6);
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
    {"resize(56, 56, method=linear) | flip", CORE, RGB8_TO_F16_PLANES},
    {"blur(1.5)", EXTRA, F16_PLANES_TO_STRIDED_I16},
    {"rotate(12)", EXTRA, STRIDED_I16_TO_BF16},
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

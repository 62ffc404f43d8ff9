#include "suite/suite.h"

#define EACH_METHOD(open)                                                                          \
    {open "method=cubic)", EXTRA, EVERY}, {open "method=linear)", EXTRA, EVERY},                   \
        {open "method=area)", EXTRA, EVERY},                                                       \
    {                                                                                              \
        open "method=nearest)", EXTRA, EVERY                                                       \
    }

static const suite_row rows[] = {
    {"resize(scale=0.37)", CORE, RGB8},
    EACH_METHOD("resize(scale=0.37, "),
    {"resize(scale=2)", CORE, BGRA8},
    EACH_METHOD("resize(50, 45, "),
    {"resize(scale=0.25, method=area)", CORE, RGB8},
    {"resize(scale=0.5, method=nearest)", CORE, GRAY16_TO_FLOAT},
    {"resize(scale=1)", EXTRA, EVERY},
    {"resize(1, 1)", EXTRA, EVERY},
    {"resize(width=17)", EXTRA, EVERY},
    {"resize(height=10, method=cubic)", EXTRA, EVERY},
    {"resize(71, 9)", EXTRA, EVERY},
    {"resize(9, 23)", EXTRA, EVERY},
    {"linear | resize(scale=0.6) | srgb", CORE, RGB8},
    {"thumbnail(20)", EXTRA, EVERY},
    {"thumbnail(1000)", EXTRA, EVERY},
    {"crop(3, 5, 20, 11)", EXTRA, EVERY},
    {"crop(31, 22, 1, 1)", EXTRA, EVERY},
    {"pad(1, 2, 3, 4)", EXTRA, EVERY},
    {"pad(9, 0, 0, 3, gray)", EXTRA, EVERY},
    {"pad(0, 5, 7, 0, '#ff800080')", CORE, GRAY8},
    {"flip", EXTRA, EVERY},
    {"flip(vertical)", EXTRA, EVERY},
    {"flip(both)", EXTRA, EVERY},
    {"flip(none)", EXTRA, EVERY},
    {"rotate(90)", CORE, RGB8},
    {"rotate(180)", EXTRA, EVERY},
    {"rotate(-90)", EXTRA, EVERY},
    {"rotate(720)", EXTRA, EVERY},
    {"rotate(30)", CORE, RGB8},
    {"rotate(-100.5, orange)", EXTRA, EVERY},
    {"rotate(45, transparent)", EXTRA, EVERY},
    {"warp([[1, 0, 2], [0, 1, -3]])", EXTRA, EVERY},
    {"warp([[1.3, 0.2, -4.25], [-0.1, 0.8, 3.5]], 60, 30, white)", EXTRA, EVERY},
    {"warp([[1, 0.1, 0], [0.05, 1.1, 2], [0.004, -0.003, 1]], color='#0000ff80')", CORE, RGBA16},
    /* The horizon crosses the result. */
    {"warp([[1, 0, 0], [0, 1, 0], [0.0411, 0.0013, 1]])", EXTRA, EVERY},
    /* Windows see the edges of the image as it is at their step. */
    {"crop(2, 3, 25, 15) | blur(1.5) | flip", CORE, RGB_FLOAT},
    {"blur(1.5) | crop(2, 3, 25, 15)", EXTRA, EVERY},
    {"pad(3, 3, 3, 3, red) | gamma(2) | blur3(edge=mirror) | rotate(270) | sobel", EXTRA, EVERY},
    {"flip | crop(1, 2, 20, 9) | rotate(90) | flip(vertical) | pad(1, 0, 2, 5)", EXTRA, EVERY},
    {"resize(scale=0.5) | sharpen | resize(scale=1.5, method=cubic)", EXTRA, EVERY},
    {"rotate(10) | invert | gray", EXTRA, EVERY},
    {"rotate(10, orange) | blur3", EXTRA, EVERY},
    /* With one fill for all channels, the CPU keeps pixels whole. */
    {"gamma(2) | rotate(10, white) | sharpen", EXTRA, EVERY},
    {"resize(scale=0.6) | rotate(90) | pad(1, 9, 2, 5, white) | erode(3)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* Float32 positions would be wrong here by more than a 16-bit code. */
SUITE_CASE(warp_far_from_the_origin, CORE)
{
    static const char text[] = "warp([[1.0001, 0.3, -5900.37], [0.0001, 1, -0.21]], 120, 4)";
    pxf_chain *chain = suite_chain(NULL, text);
    suite_trial(chain, text, TEST_SHAPE(6007, 4, PXF_U16, PXF_GRAY), PXF_U16, 0);
    pxf_chain_destroy(chain);
}

/* A GPU has a way of its own for these, and the last two sizes just miss it. */
static void whole_factors(const void *data)
{
    static const int32_t sizes[][2] = {{150, 22}, {225, 33}, {300, 44}, {300, 33}, {299, 44}};
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    SUITE_EACH_FORMAT (row, format)
        for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
            pxf_image shape = suite_input_shape(format, sizes[i][0], sizes[i][1]);
            suite_trial(chain, row->chain, shape, suite_output_type(format), (int)i);
        }
    pxf_chain_destroy(chain);
}

static const suite_row reductions[] = {
    {"resize(75, 11, method=area)", CORE, RGB8},
    {"gamma(0.5) | resize(75, 11, method=area) | gray", EXTRA, EVERY},
};
SUITE_TABLE(whole_factors, reductions)

SUITE_CASE(extreme_ratios, EXTRA)
{
    static const char *const texts[] = {"resize(3, 2)", "resize(2, 300, method=area)",
                                        "resize(2999, 5, method=linear)"};
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain = suite_chain(NULL, texts[i]);
        suite_trial(chain, texts[i], suite_input_shape(RGB8, 3001, 7), PXF_U8, 0);
        suite_trial(chain, texts[i], suite_input_shape(RGBA16, 5, 2500), PXF_U16, 2);
        pxf_chain_destroy(chain);
    }
}

SUITE_CASE(crop_outside_is_an_error, CORE)
{
    pxf_chain *chain = suite_chain(NULL, "crop(5, 5, 10, 10)");
    pxf_image shape;
    assert_ok(pxf_chain_output(chain, &TEST_SHAPE(15, 15, PXF_U8, PXF_RGB), &shape, &test_error));
    assert_fails(pxf_chain_output(chain, &TEST_SHAPE(14, 15, PXF_U8, PXF_RGB), &shape, &test_error),
                 PXF_ERROR_CHAIN, "crop");
    assert_fails(pxf_chain_output(chain, &TEST_SHAPE(15, 14, PXF_U8, PXF_RGB), &shape, &test_error),
                 PXF_ERROR_CHAIN, "crop");
    pxf_chain_destroy(chain);
}

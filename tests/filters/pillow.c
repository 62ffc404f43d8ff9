/* `match=pillow`: whole-number sums that leave a device no freedom. */
#include "reference/pixels.h"
#include "suite/suite.h"

static const suite_row matched[] = {
    {"resize(19, 31, match=pillow)", CORE, RGB8},
    {"resize(50, 9, method=cubic, match=pillow13)", CORE, BGRA8},
    {"resize(short=16, method=linear, match=pillow) | crop(width=13, height=13, gravity=center) | "
     "flip(both) | standardize(imagenet)",
     CORE, RGB8_TO_F16_PLANES},
    {"fit(21, 21, contain, method=area, match=pillow)", EXTRA, EVERY},
    {"resize(45, 7, method=nearest, match=pillow) | flip", EXTRA, EVERY},
    {"resize(width, 7, match=pillow)", EXTRA, EVERY},
    {"resize(7, height, match=pillow)", EXTRA, EVERY},
    {"gamma(2) | blur(1) | resize(15, 15, match=pillow) | gray | sharpen", EXTRA, EVERY},
    {"fill([0.3, 0.5, 0.71]) | resize(15, 15, match=pillow)", EXTRA, EVERY},
    {"rotate(90) | random_crop(12, scale=[9, 9], match=pillow)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, matched)

/* On a GPU these take several groups and rounds, narrower groups, a pass for each axis, and no
 * tiles at all. */
static void in_large(const void *data)
{
    static const int32_t sizes[][2] = {{333, 250}, {1500, 40}, {45, 1500}, {9000, 9}};
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (size_t i = 0; i < (suite.thorough ? TEST_COUNT(sizes) : 1); i++)
        suite_trial(chain, row->chain, suite_input_shape(row->format, sizes[i][0], sizes[i][1]),
                    suite_output_type(row->format), (int)i);
    pxf_chain_destroy(chain);
}

static const suite_row large[] = {
    {"crop(3, 2, width - 5, height - 4) | flip(both) | resize(75, 77, match=pillow)", CORE, RGB8},
    {"resize(6, 5, method=cubic, match=pillow) | flip(both)", EXTRA, BGRA8},
    {"fit(300, 400, contain, color=gray, method=linear, match=pillow)", EXTRA, GRAY8},
};
SUITE_TABLE(in_large, large)

/* From 1 pixel up, with small sides as likely as large ones. */
static int32_t draw_side(test_random *random)
{
    return (int32_t)exp(test_random_real(random, 0, 5.7));
}

static void very_bytes(const void *data)
{
    const suite_row *row = data;
    test_random random = {suite_seed(row->chain, 0)};
    pxf_chain *chain = suite_chain(NULL, test_format("resize(1, 1, %s)", row->chain));
    for (int trial = 0; trial < (suite.thorough ? 60 : 6); trial++) {
        const int32_t sides[] = {draw_side(&random), draw_side(&random), draw_side(&random),
                                 draw_side(&random)};
        assert_ok(pxf_chain_set(chain, 0, "width", sides[2], &test_error));
        assert_ok(pxf_chain_set(chain, 0, "height", sides[3], &test_error));
        const char *text = test_format("resize(%d, %d, %s)", sides[2], sides[3], row->chain);
        test_image input = test_image_random(suite_input_shape(row->format, sides[0], sides[1]),
                                             TEST_PACKED, trial);
        test_image result = suite_result(chain, &input.image, PXF_U8);
        ref_image wanted = ref_run(text, &input.image, suite_context());
        for (int c = 0; c < test_channels(result.image.layout) && !suite.blind; c++)
            for (int32_t y = 0; y < sides[3]; y++)
                for (int32_t x = 0; x < sides[2]; x++)
                    if (test_sample(&result.image, x, y, c) !=
                        round(ref_stored(&wanted, &result.image, x, y, c).value))
                        test_fail("%s differs at (%d, %d)",
                                  suite_describe(text, &input.image, &result.image), x, y);
        ref_image_destroy(&wanted);
        test_image_destroy(&result);
        test_image_destroy(&input);
    }
    pxf_chain_destroy(chain);
}

static const suite_row exact[] = {
    {"method=linear, match=pillow", CORE, RGB8},   {"method=cubic, match=pillow13", CORE, GRAY8},
    {"method=lanczos, match=pillow", EXTRA, RGB8}, {"method=lanczos, match=pillow", EXTRA, BGRA8},
    {"method=area, match=pillow", EXTRA, GRAY8},   {"method=nearest, match=pillow", EXTRA, RGB8},
};
SUITE_TABLE(very_bytes, exact)

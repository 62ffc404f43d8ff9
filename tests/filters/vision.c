/* The filters over gathers and whole-image passes. */
#include "suite/suite.h"

#include <string.h>

#define CAMERA "[[90, 0, 31.5], [0, 84, 18.25], [0, 0, 1]]"
#define LENS "undistort(" CAMERA ", [0.25, -0.06, 0.004, -0.003, 0.01]"
#define FLOW "remap($rgb, relative=true, scale=-14"

static const suite_row rows[] = {
    {"remap($rgba, scale=40)", CORE, RGB8},
    {"remap($gray_alpha, navy, scale=25)", EXTRA, EVERY},
    {FLOW ", color='#ff800080')", EXTRA, EVERY},
    {FLOW ", edge=clamp, method=cubic)", EXTRA, EVERY},
    {FLOW ", edge=mirror, method=nearest)", CORE, GRAY8},
    {FLOW ", edge=wrap)", CORE, RGBA16},
    {"gamma(2) | " FLOW ", edge=zero) | sharpen", EXTRA, EVERY},
    {"$m = $input | channels('rgb') | blur(2); $input | remap($m, relative=true, scale=6) | invert",
     CORE, RGB_FLOAT},
    {"$m = $rgb | expr('r = x / 3 + sin(y / 4); g = y / 2 - 3'); $input | blur3 | remap($m)", EXTRA,
     EVERY},
    {LENS ")", CORE, RGB8},
    {LENS ", [70, 70, 40, 10], white, method=cubic)", CORE, BGRA8},
    {LENS ", edge=mirror, method=nearest)", EXTRA, EVERY},
    {"undistort([90, 84, 31.5, 18], [-0.2, 0.03, 0, 0]) | resize(scale=0.6)", EXTRA, EVERY},
    {"undistort(" CAMERA ", [0.3, 0.1, 0.01, 0.02, 0.01, 0.2, 0.05, 0.02])", EXTRA, EVERY},
    {"undistort(" CAMERA ", [0.3, 0, 0, 0, 0, 0, 0, 0, 0.01, -0.02, 0.03, 0.01, 0, 0])", EXTRA,
     EVERY},
    {"canny(1, 2.5)", CORE, RGB8},
    {"canny(2, 0.5, l2)", CORE, GRAY8},
    {"canny(0.6, 2.2)", CORE, GRAY16_TO_FLOAT},
    {"canny(0, 0) | invert", EXTRA, EVERY},
    {"blur(1) | canny(0.2, 0.6) | dilate", CORE, GRAY8},
    {"resize(scale=1.5) | canny(0.5, 2) | flip", EXTRA, EVERY},
    {"distance", EXTRA, EVERY},
    {"gray | threshold(0.05) | distance | exposure(-3)", CORE, GRAY8},
    {"threshold(0.21) | resize(scale=1.5, method=nearest) | distance | normalize", CORE, RGB_FLOAT},
    {"canny(2, 3) | invert | distance | exposure(-2)", CORE, BGR8_TO_FLOAT},
    {"gray | clahe(2, 1)", EXTRA, EVERY},
    {"channels('g') | clahe", CORE, GRAY8},
    {"channels('g') | clahe(900, [3, 2])", CORE, GRAY16_TO_FLOAT},
    {"clahe(0, 2)", CORE, RGB_FLOAT},
    {"channels('g') | invert | clahe(40, [1, 3]) | blur3", CORE, RGB8},
};
SUITE_TABLE(suite_accurate, rows)

/* Large enough for many bands and work groups, with edges that run through several. */
static void large(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (int variant = 0; variant < 2; variant++)
        suite_trial(chain, row->chain, suite_input_shape(row->format, 704 - 3 * variant, 304),
                    suite_output_type(row->format), variant);
    pxf_chain_destroy(chain);
}

static const suite_row large_rows[] = {
    {"canny(0.2, 3.4)", CORE, GRAY8},
    {"canny(0.2, 3.4)", EXTRA, RGB_FLOAT},
    {"threshold(0.003) | distance", CORE, GRAY16_TO_FLOAT},
    {"clahe", CORE, GRAY8},
    {"clahe(3, [64, 5])", EXTRA, GRAY8},
    {"clahe(300)", EXTRA, GRAY16_TO_FLOAT},
    {"undistort([500, 500, 350, 150], [0.3, 0.1, 0.01, 0])", EXTRA, RGB8},
    {"undistort([500, 500, 350, 150], [-0.3, 0, 0, 0], edge=mirror)", EXTRA, GRAY8},
    {"remap($input, relative=true, scale=-90)", EXTRA, BGRA8},
};
SUITE_TABLE(large, large_rows)

static void check_on(const char *text, const pxf_image *input, pxf_type type)
{
    test_image result = suite_result_of(text, input, type);
    assert_int_equal(suite_judge(text, input, &result.image, false).excused, 0);
    test_image_destroy(&result);
}

/* A faint stripe winds through the whole picture, and only one of its ends is bright. */
static void paint_serpent(const pxf_image *image, bool upright)
{
    const int32_t length = upright ? image->height : image->width;
    const int32_t breadth = upright ? image->width : image->height, pitch = 8;
    for (int32_t i = 0; i < length; i++)
        for (int32_t k = 0; k < breadth; k++) {
            const int32_t lap = k / pitch;
            const bool turns = lap % 2 ? i < pitch : i >= length - pitch;
            const bool is_on =
                i >= 4 && i < length - 4 && k >= 4 && k < breadth - 4 && (k % pitch >= 4 || turns);
            const int32_t bright = k >= breadth - pitch && i < 60 ? 60 - i : 0;
            test_set_sample(image, upright ? k : i, upright ? i : k, 0, is_on ? 20 + bright : 0);
        }
}

SUITE_CASE(an_edge_is_followed_however_far, CORE)
{
    for (int upright = 0; upright < 2; upright++) {
        test_image input = test_image_create(TEST_SHAPE(404, 404, PXF_U8, PXF_GRAY), TEST_PACKED);
        paint_serpent(&input.image, upright);
        check_on("canny(50 / 255, 200 / 255)", &input.image, PXF_U8);
        test_image edges = suite_result_of("canny(50 / 255, 200 / 255)", &input.image, PXF_U8);
        assert_true(test_sample(&edges.image, upright ? 3 : 200, upright ? 200 : 3, 0) == 255);
        test_image_destroy(&edges);
        test_image_destroy(&input);
    }
}

SUITE_CASE(one_black_pixel_or_none, CORE)
{
    static const int32_t sizes[][2] = {{333, 270}, {2100, 3}, {2, 2100}};
    for (size_t i = 0; i < TEST_COUNT(sizes); i++) {
        test_image input =
            test_image_create(TEST_SHAPE(sizes[i][0], sizes[i][1], PXF_U8, PXF_GRAY), TEST_PACKED);
        for (int32_t y = 0; y < sizes[i][1]; y++)
            for (int32_t x = 0; x < sizes[i][0]; x++)
                test_set_sample(&input.image, x, y, 0, 1);
        check_on("distance", &input.image, PXF_F32);
        test_set_sample(&input.image, sizes[i][0] - 1, 1, 0, 0);
        check_on("distance", &input.image, PXF_F32);
        test_image_destroy(&input);
    }
}

SUITE_CASE(places_that_are_far_or_no_numbers, CORE)
{
    static const char text[] = "$m = $input | channels('rgb'); $rgba | remap($m, orange)";
    static const double places[] = {NAN, INFINITY, -INFINITY, 3e38, -3e9, -1, -0.5, 29.25, 39, 7};
    const int32_t count = TEST_COUNT(places);
    test_image map = test_image_create(TEST_SHAPE(count, count, PXF_F32, PXF_RGB), TEST_PACKED);
    for (int32_t i = 0; i < 3 * count * count; i++) {
        const int32_t x = i / 3 % count, y = i / 3 / count;
        test_set_sample(&map.image, x, y, i % 3, places[i % 3 ? y : x]);
    }
    test_image result = suite_result_of(text, &map.image, PXF_U8);
    suite_judge(text, &map.image, &result.image, false);
    for (int32_t x = 0; x < 6; x++)
        assert_true(test_sample(&result.image, x, count - 1, 1) == 165 &&
                    test_sample(&result.image, count - 1, x, 1) == 165);
    test_image_destroy(&result);
    test_image_destroy(&map);
}

static pxf_status try_on_words(const char *text)
{
    pxf_chain *chain = NULL;
    pxf_image shape;
    pxf_status status = pxf_chain_create(suite.device, text, NULL, &chain, &test_error);
    if (status == PXF_OK)
        status =
            pxf_chain_output(chain, &TEST_SHAPE(40, 30, PXF_U16, PXF_RGB), &shape, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

SUITE_CASE(mistakes_are_named, CORE)
{
    static const char *const cases[][2] = {
        {"remap($input)", "integer samples"},
        {"$m = $input | gray; $input | remap($m)", "has one channel"},
        {"undistort([9, 9, 4], [0, 0, 0, 0])", "[fx, fy, cx, cy]"},
        {"undistort([9, 0, 4, 4], [0, 0, 0, 0])", "focal lengths"},
        {"undistort([9, 9, 4, 4], [0, 0, 0])", "4, 5, 8, 12 or 14 coefficients, not 3"},
        {"undistort([9, 9, 4, 4], [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0])", "tilted sensor"},
        {"clahe(2, [1, 2, 3])", "one whole number, or two"},
        {"clahe(2, 17)", "may have 256 tiles in all, not 17x17"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_fails(try_on_words(cases[i][0]), PXF_ERROR_CHAIN, cases[i][1]);
}

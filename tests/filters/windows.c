#include "suite/suite.h"

#define SKEWED "[[1, 2, 0, -1, 3], [0, 5, 9, 1, -2], [4, 0, 1, 2, 1]]"
#define FIVE                                                                                       \
    "[[1, 2, 3, 2, 0], [2, -4, 6, 4, 2], [3, 6, 9, 6, 1], [2, 4, 6, -4, 2], [1, 0, 3, 2, 1]]"

/* A chain whose last bracket is open, under each rule but the default. */
#define OTHER_EDGES(open)                                                                          \
    {open "edge=mirror)", EXTRA, EVERY}, {open "edge=wrap)", EXTRA, EVERY},                        \
    {                                                                                              \
        open "edge=zero)", EXTRA, EVERY                                                            \
    }

static const suite_row rows[] = {
    {"blur3", CORE, RGB8},
    OTHER_EDGES("blur3("),
    {"blur(0)", EXTRA, EVERY},
    {"blur(0.1)", EXTRA, EVERY},
    {"blur(0.6, edge=zero)", CORE, BGRA8},
    {"blur(2)", CORE, RGB8},
    OTHER_EDGES("blur(2, "),
    {"blur(4, edge=mirror)", EXTRA, EVERY},
    {"blur(8)", CORE, RGB8},
    {"blur(11, edge=wrap)", CORE, GRAY16_TO_FLOAT},
    {"box(0)", EXTRA, EVERY},
    {"box(1)", EXTRA, EVERY},
    {"box(15)", CORE, RGB8},
    OTHER_EDGES("box(6, "),
    {"sharpen", CORE, RGB8},
    {"sharpen(3, 0.5)", EXTRA, EVERY},
    {"sharpen(0, 2)", EXTRA, EVERY},
    OTHER_EDGES("sharpen(0.7, 2, "),
    {"convolve(" FIVE ")", CORE, RGB8},
    {"convolve([[0, -1, 0], [-1, 4, -1], [0, -1, 0]])", EXTRA, EVERY},
    {"convolve([[0.1, 0.2, -0.3]])", EXTRA, EVERY},
    {"convolve([[1], [-3], [0.5]])", EXTRA, EVERY},
    {"convolve([[0.1, 0.2, 0.1], [0.3, 0.6, 0.3], [0, 0, 0]], normalize=false)", EXTRA, EVERY},
    {"convolve([[2]], false)", EXTRA, EVERY},
    OTHER_EDGES("convolve(" SKEWED ", "),
    {"sobel", CORE, RGB8},
    OTHER_EDGES("sobel("),
    {"median", CORE, RGB8},
    {"median(0)", EXTRA, EVERY},
    {"median(2)", CORE, GRAY8},
    {"median(3, edge=mirror)", CORE, GRAY_ALPHA_FLOAT_TO_8},
    OTHER_EDGES("median(1, "),
    {"gamma(2.2) | median(2, edge=zero)", EXTRA, EVERY},
    {"erode", EXTRA, EVERY},
    {"erode(7)", CORE, RGB8},
    OTHER_EDGES("erode(2, "),
    {"dilate", CORE, RGBA16},
    {"dilate(12)", EXTRA, EVERY},
    OTHER_EDGES("dilate(5, "),
    {"bilateral(1, 0.02)", EXTRA, EVERY},
    OTHER_EDGES("bilateral(0.5, 0.4, "),
    /* Each window applies its own rule to the step before it, not to the source. */
    {"blur3(edge=zero) | invert | blur3(edge=zero)", CORE, GRAY8},
    {"blur3(edge=mirror) | gamma(0.5) | blur(1) | sobel(edge=wrap)", EXTRA, EVERY},
    {"brightness(0.3) | box(2, edge=zero) | gray", EXTRA, EVERY},
    {"box(2, edge=zero) | contrast(0.5) | gray", EXTRA, EVERY},
    {"erode(2) | invert | dilate(2, edge=zero)", EXTRA, EVERY},
    {"gamma(2.2) | blur3 | gray", CORE, RGB8},
    {"gray | blur3 | gamma(2.2)", CORE, BGRA8},
    {"gray | blur(1) | sobel", EXTRA, EVERY},
    {"gray | blur(1) | sobel | threshold(0.1)", CORE, RGB8},
    {"exposure(1) | saturation(1.2) | sharpen | lut('cube.cube') | srgb", CORE, RGB8},
    {"lut('cube.cube') | sharpen | saturation(0.5) | gamma(0.8) | sobel", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* Windows that are larger than the image, up to each filter's limit. */
static const suite_row wide_rows[] = {
    {"blur(200)", CORE, RGB8},
    OTHER_EDGES("blur(200, "),
    {"sharpen(200)", EXTRA, EVERY},
    {"box(2000)", EXTRA, EVERY},
    {"box(2000, edge=mirror)", CORE, RGBA16},
    OTHER_EDGES("box(300, "),
    {"erode(2000)", EXTRA, EVERY},
    {"dilate(2000, edge=wrap)", CORE, GRAY8},
    OTHER_EDGES("erode(300, "),
    {"median(5)", EXTRA, EVERY},
    {"median(6)", EXTRA, EVERY},
    {"median(9, edge=wrap)", CORE, RGB8},
    OTHER_EDGES("median(12, "),
    {"bilateral", CORE, RGB8},
    {"bilateral(4, 0.3, edge=mirror)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate_small, wide_rows)

typedef struct sized_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
    int32_t width, height;
} sized_row;

static void at_size(const void *data)
{
    const sized_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial(chain, row->chain, suite_input_shape(row->format, row->width, row->height),
                suite_output_type(row->format), 0);
    pxf_chain_destroy(chain);
}

/* Large windows that lie inside the image, and the limits that cost the reference most. */
static const sized_row sized_rows[] = {
    {"blur(200)", EXTRA, GRAY8, 1500, 3},
    {"blur(200, edge=mirror)", EXTRA, RGBA16, 2, 1300},
    {"blur(20)", EXTRA, RGB8, 170, 150},
    /* Tensor cores take these in halves or in pairs of halves, from bytes or from other values. */
    {"blur(2.5)", EXTRA, RGB8, 530, 70},
    {"blur(37, edge=mirror)", EXTRA, GRAY8, 530, 70},
    {"blur(37)", EXTRA, BGRA8, 300, 40},
    {"blur(5, edge=zero)", EXTRA, BGRX16_TO_8, 530, 70},
    {"blur(7, edge=wrap)", EXTRA, RGBA16, 530, 70},
    {"blur(13)", EXTRA, BGR8_TO_FLOAT, 530, 70},
    {"linear | blur(7) | srgb", EXTRA, RGB8, 530, 70},
    {"sharpen(7)", EXTRA, RGB8, 530, 70},
    {"box(150)", EXTRA, GRAY8, 330, 60},
    {"box(40)", EXTRA, RGB_FLOAT, 100, 190},
    {"box(2000, edge=zero)", EXTRA, GRAY16_TO_FLOAT, 4500, 1},
    {"erode(60)", EXTRA, GRAY16_TO_FLOAT, 200, 150},
    {"median(8)", EXTRA, RGB8, 70, 40},
    {"median(7, edge=zero)", EXTRA, RGBA16, 40, 30},
    {"median(6)", EXTRA, RGB_FLOAT, 40, 30},
    {"median(50)", EXTRA, GRAY8, 110, 5},
    {"median(50, edge=mirror)", EXTRA, RGBA16, 9, 8},
    {"median(50, edge=wrap)", EXTRA, RGB_FLOAT, 7, 12},
    {"bilateral", EXTRA, RGB8, 90, 40},
    {"bilateral(16, 0.2)", EXTRA, RGB8, 12, 9},
};
SUITE_TABLE(at_size, sized_rows)

static const char *random_weights(int columns, int count)
{
    test_random random = {suite.seed};
    const char *text = "";
    for (int j = 0; j < count; j++) {
        const char *row = "";
        for (int i = 0; i < columns; i++)
            row = test_format("%s%s%d", row, i ? "," : "", test_random_int(&random, -3, 9));
        text = test_format("%s%s[%s]", text, j ? "," : "", row);
    }
    return test_format("convolve([%s])", text);
}

SUITE_CASE(largest_convolutions, EXTRA)
{
    at_size(&(sized_row){random_weights(63, 63), EXTRA, GRAY8, 70, 20});
    at_size(&(sized_row){random_weights(63, 1), EXTRA, RGBA16, 70, 20});
    at_size(&(sized_row){random_weights(9, 15), EXTRA, RGB8, 70, 40});
}

SUITE_CASE(beyond_the_limits, CORE)
{
    const char *const refused[][2] = {
        {"blur(200.5)", "200"},    {"sharpen(201)", "200"},       {"box(2001)", "2000"},
        {"erode(2001)", "2000"},   {"dilate(2001)", "2000"},      {"median(51)", "50"},
        {"bilateral(16.5)", "16"}, {random_weights(65, 1), "63"}, {random_weights(2, 2), "odd"},
    };
    for (size_t i = 0; i < TEST_COUNT(refused); i++) {
        pxf_chain *chain;
        assert_fails(pxf_chain_create(suite.device, refused[i][0], NULL, &chain, &test_error),
                     PXF_ERROR_CHAIN, refused[i][1]);
    }
}

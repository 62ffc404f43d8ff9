#include "suite/suite.h"

#include <math.h>

static const suite_row rows[] = {
    {"normalize", EXTRA, EVERY},
    {"blur(1) | normalize", CORE, RGB8},
    {"exposure(2) | brightness(-2) | normalize", EXTRA, EVERY},
    {"equalize", CORE, RGB8},
    {"gamma(0.5) | contrast(1.5) | equalize", EXTRA, EVERY},
    {"threshold(otsu)", EXTRA, EVERY},
    {"threshold(otsu) | contrast(0.6) | srgb", EXTRA, EVERY},
    {"gamma(0.3) | gray | threshold(otsu)", CORE, RGBA16},
    {"crop(4, 4, 20, 15) | blur3 | normalize | flip | equalize", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* More pixels in one bin than 16 bits count, and enough for many threads and groups. */
SUITE_CASE(large_counts, CORE)
{
    test_image input =
        test_image_random(suite_input_shape(RGB8, 450, 400), TEST_PACKED, suite.seed);
    pxf_image flat = test_image_part(&input.image, (pxf_rect){0, 100, 450, 200});
    test_fill_flat(&flat, (double[]){90, 90, 90});
    static const char *const texts[] = {"equalize", "threshold(otsu)", "contrast(0.5) | normalize"};
    for (size_t i = 0; i < (suite.thorough ? TEST_COUNT(texts) : 1); i++) {
        test_image output = suite_result_of(texts[i], &input.image, PXF_U8);
        ref_verdict verdict = suite_judge(texts[i], &input.image, &output.image, false);
        assert_in_range(verdict.excused, 0, verdict.samples / 20);
        test_image_destroy(&output);
    }
    test_image_destroy(&input);
}

/* Gray samples are counted where they lie, and an unreadable page follows these. */
SUITE_CASE(counting_stays_inside_the_image, EXTRA)
{
    static const char *const texts[] = {"equalize", "threshold(otsu)", "normalize"};
    static const pxf_type types[] = {PXF_U8, PXF_U16, PXF_F32};
    for (size_t i = 0; i < TEST_COUNT(texts) * TEST_COUNT(types); i++) {
        const char *text = texts[i % TEST_COUNT(texts)];
        const pxf_type type = types[i / TEST_COUNT(texts)];
        test_image input =
            test_image_random(TEST_SHAPE(43, 3, type, PXF_GRAY), TEST_PACKED, suite.seed);
        test_image output = suite_result_of(text, &input.image, type);
        suite_judge(text, &input.image, &output.image, false);
        test_image_destroy(&input);
        test_image_destroy(&output);
    }
}

enum { SAMPLES = 12 };

static void check_row(pxf_chain *chain, const float given[SAMPLES], const float wanted[SAMPLES])
{
    pxf_image input = TEST_SHAPE(SAMPLES, 1, PXF_F32, PXF_GRAY);
    input.data = (void *)given;
    test_image output = suite_result(chain, &input, PXF_F32);
    for (int32_t x = 0; x < SAMPLES; x++) {
        const double got = test_sample(&output.image, x, 0, 0);
        if (isfinite(wanted[x]))
            assert_near(got, wanted[x], 1e-5);
        else
            assert_true(got == wanted[x] || (isnan(got) && isnan(wanted[x])));
    }
    test_image_destroy(&output);
}

/* Half of the samples are NaN, which would move the split and the ranks if it were counted. */
#define ROW(a, b, c, d, inf, nan)                                                                  \
    ((float[SAMPLES]){a, b, c, d, inf, -(inf), nan, nan, nan, nan, nan, nan})

SUITE_CASE(floats_may_have_any_range, CORE)
{
    static const float values[][4] = {{500, 510, 2000, 2010},
                                      {-40, -39, -3, -2},
                                      {1e-6F, 2e-6F, 8e-6F, 9e-6F},
                                      {0.7F, 0.71F, 0.9F, 0.91F},
                                      {1e6F, 1e6F + 1, 1e6F + 20, 1e6F + 21}};
    pxf_chain *otsu = suite_chain(NULL, "threshold(otsu)"),
              *equalize = suite_chain(NULL, "equalize");
    pxf_chain *normalize = suite_chain(NULL, "normalize");
    const float *ranks = ROW(0, 1 / 3.0F, 2 / 3.0F, 1, INFINITY, NAN);
    for (size_t i = 0; i < TEST_COUNT(values); i++) {
        const float *v = values[i], *given = ROW(v[0], v[1], v[2], v[3], INFINITY, NAN);
        const float span = v[3] - v[0];
        check_row(otsu, given, (float[SAMPLES]){0, 0, 1, 1, 1});
        check_row(equalize, given, ranks);
        check_row(normalize, given,
                  ROW(0, (v[1] - v[0]) / span, (v[2] - v[0]) / span, 1, INFINITY, NAN));
    }
    check_row(equalize, ROW(0.01F, 0.02F, 0.5F, 1e5F, INFINITY, NAN), ranks);
    const float *flat = ROW(500, 500, 500, 500, INFINITY, NAN),
                *none = ROW(NAN, NAN, NAN, NAN, NAN, NAN);
    check_row(equalize, flat, flat);
    check_row(equalize, none, none);
    check_row(otsu, none, (float[SAMPLES]){0});
    pxf_chain_destroy(otsu);
    pxf_chain_destroy(equalize);
    pxf_chain_destroy(normalize);
}

/* The exception to the accuracy promise: float32 holds a sample to about 1/200 of a 16-bit code,
 * and a stretch of small differences magnifies that. */
SUITE_CASE(a_stretch_magnifies_only_the_rounding_of_floats, EXTRA)
{
    enum { WIDTH = 1024, HEIGHT = 8 };
    test_image input = test_image_create(TEST_SHAPE(WIDTH, HEIGHT, PXF_U16, PXF_GRAY), TEST_PACKED);
    for (int32_t i = 0; i < WIDTH * HEIGHT; i++)
        test_set_sample(&input.image, i % WIDTH, i / WIDTH, 0, floor(pow(i % WIDTH, 2) / 16));
    test_image output = suite_result_of("gray | sobel | normalize", &input.image, PXF_U16);
    double slopes[WIDTH], steepest = 0;
    for (int32_t x = 0; x < WIDTH; x++) {
        slopes[x] = test_sample(&input.image, x + (x < WIDTH - 1), 0, 0) -
                    test_sample(&input.image, x - (x > 0), 0, 0);
        steepest = fmax(steepest, slopes[x]);
    }
    const double gain = UINT16_MAX / steepest;
    for (int32_t x = 0; x < WIDTH; x++)
        assert_near(test_sample(&output.image, x, HEIGHT / 2, 0), slopes[x] * gain, 1 + gain / 50);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

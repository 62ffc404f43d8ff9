/* What is promised with no tolerance at all. */
#include "suite/suite.h"

#include <string.h>

static void stays_flat(const void *data)
{
    static const double levels[][4] = {
        {1, 1, 1, 1}, {0.2, 0.7, 0.004, 0.6}, {0.5, 0.998, 0.33, 0.02}};
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    SUITE_EACH_FORMAT (row, format)
        for (size_t i = 0; i < TEST_COUNT(levels); i++) {
            pxf_image shape = suite_input_shape(format, i == 2 ? 150 : 17, 17);
            test_image input = test_image_create(shape, TEST_PACKED);
            double samples[4];
            for (int c = 0; c < 4; c++) {
                samples[c] = (c == 3 && !test_has_alpha(shape.layout) ? 1 : levels[i][c]) *
                             test_type_max(shape.type);
                samples[c] = test_is_float(shape.type) ? samples[c] : round(samples[c]);
            }
            test_fill_flat(&input.image, samples);
            test_image output = suite_result(chain, &input.image, shape.type);
            test_image flat = test_image_create(output.image, TEST_PACKED);
            test_fill_flat(&flat.image, samples);
            /* Floats have no code to round back to. */
            if (shape.type == PXF_F32)
                suite_judge("", &flat.image, &output.image, false);
            else
                assert_same_pixels(&output.image, &flat.image,
                                   suite_describe(row->chain, &input.image, &output.image));
            test_image_destroy(&input);
            test_image_destroy(&output);
            test_image_destroy(&flat);
        }
    pxf_chain_destroy(chain);
}

static const suite_row flat_rows[] = {
    {"blur3", CORE, RGB8},
    {"blur(0.4)", EXTRA, EVERY},
    {"blur(2)", CORE, RGB8},
    {"blur(8)", CORE, RGB8},
    {"blur(200)", CORE, RGB8},
    {"blur(3.3, edge=wrap)", EXTRA, EVERY},
    {"box(1)", EXTRA, EVERY},
    {"box(15)", CORE, RGB8},
    {"box(2000, edge=mirror)", CORE, RGBA16},
    {"sharpen", CORE, RGB8},
    {"bilateral", CORE, RGB8},
    {"resize(scale=0.37)", CORE, RGB8},
    {"resize(scale=2)", CORE, BGRA8},
    {"resize(41, 5, method=cubic)", EXTRA, EVERY},
    {"resize(7, 29, method=linear)", EXTRA, EVERY},
    {"resize(6, 40, method=area)", EXTRA, EVERY},
    {"thumbnail(3)", EXTRA, EVERY},
    {"equalize", CORE, RGB8},
};
SUITE_TABLE(stays_flat, flat_rows)

static void is_exact(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    SUITE_EACH_FORMAT (row, format) {
        test_image input =
            test_image_create(suite_input_shape(format, 133, 35), format % TEST_PLACEMENTS);
        suite_fill_patchy(&input.image, suite.seed);
        pxf_type type = input.image.type;
        test_image output = suite_result(chain, &input.image, type);
        test_image wanted = test_image_create(output.image, TEST_PACKED);
        ref_image moved = ref_run(row->chain, &input.image, NULL);
        for (int32_t y = 0; y < moved.height; y++)
            for (int32_t x = 0; x < moved.width; x++)
                for (int c = 0; c < test_channels(wanted.image.layout); c++) {
                    double sample =
                        (c < ref_channels(&moved) ? ref_pixel(&moved, x, y)[c].value : 1) *
                        test_type_max(type);
                    test_set_sample(&wanted.image, x, y, c,
                                    test_is_float(type) ? sample : round(sample));
                }
        assert_same_pixels(&output.image, &wanted.image,
                           suite_describe(row->chain, &input.image, &output.image));
        ref_image_destroy(&moved);
        test_image_destroy(&input);
        test_image_destroy(&output);
        test_image_destroy(&wanted);
    }
    pxf_chain_destroy(chain);
}

static const suite_row exact_rows[] = {
    {"", CORE, RGB8},
    {"flip", CORE, BGRA_FLOAT},
    {"flip(vertical)", EXTRA, EVERY},
    {"crop(7, 3, 101, 30)", CORE, RGBA16},
    {"rotate(90)", CORE, RGB8},
    {"rotate(180)", EXTRA, EVERY},
    {"rotate(270)", EXTRA, EVERY},
    {"flip | rotate(-90) | crop(1, 2, 30, 99) | flip(vertical)", EXTRA, EVERY},
};
SUITE_TABLE(is_exact, exact_rows)

SUITE_CASE(gamma_and_back_is_unbanded, CORE)
{
    test_image ramp = test_image_create(TEST_SHAPE(256, 1, PXF_U8, PXF_GRAY), TEST_PACKED);
    for (int32_t x = 0; x < 256; x++)
        test_set_sample(&ramp.image, x, 0, 0, x);
    test_image output = suite_result_of("gamma(0.4) | gamma(2.5)", &ramp.image, PXF_U8);
    assert_same_pixels(&output.image, &ramp.image, "gamma(0.4) | gamma(2.5)");
    test_image_destroy(&ramp);
    test_image_destroy(&output);
}

SUITE_CASE(alpha_leaves_no_fringe, CORE)
{
    static const char *const texts[] = {
        "blur(0.6, edge=zero)", "blur3",        "blur(2)",   "box(3)",
        "resize(scale=1.7)",    "thumbnail(9)", "rotate(20)"};
    test_image input = test_image_create(suite_input_shape(BGRA8, 24, 12), TEST_PACKED);
    pxf_image left = test_image_part(&input.image, (pxf_rect){0, 0, 11, 12});
    test_fill_flat(&input.image, (double[]){0, 0, 0, 0});
    test_fill_flat(&left, (double[]){255, 255, 255, 255});
    for (size_t i = 0; i < (suite.thorough ? TEST_COUNT(texts) : 1); i++) {
        test_image output = suite_result_of(texts[i], &input.image, PXF_U8);
        int partly_clear = 0;
        for (int32_t y = 0; y < output.image.height; y++)
            for (int32_t x = 0; x < output.image.width; x++) {
                double alpha = test_sample(&output.image, x, y, 3);
                partly_clear += alpha > 0 && alpha < 255;
                for (int c = 0; c < 3 && alpha > 0; c++)
                    if (test_sample(&output.image, x, y, c) != 255)
                        test_fail("%s darkens (%d, %d), whose alpha is %g", texts[i], x, y, alpha);
            }
        assert_true(partly_clear > 0);
        test_image_destroy(&output);
    }
    test_image_destroy(&input);
}

/* Samples are in the order of memory, and repeat to fill the image. */
typedef struct known_row {
    const char *chain;
    suite_tier tier;
    pxf_type from, to;
    pxf_layout layout;
    int32_t width, height, period;
    double input[6], output[6];
} known_row;

static void gives(const void *data)
{
    const known_row *row = data;
    test_image input =
        test_image_create(TEST_SHAPE(row->width, row->height, row->from, row->layout), TEST_PACKED);
    pxf_image samples =
        TEST_SHAPE(row->width * row->height * test_channels(row->layout), 1, row->from, PXF_GRAY);
    samples.data = input.image.data;
    for (int32_t i = 0; i < samples.width; i++)
        test_set_sample(&samples, i, 0, 0, row->input[i % row->period]);
    test_image output = suite_result_of(row->chain, &input.image, row->to);
    samples =
        TEST_SHAPE(output.image.width * output.image.height * test_channels(output.image.layout), 1,
                   row->to, PXF_GRAY);
    samples.data = output.image.data;
    for (int32_t i = 0; i < samples.width; i++)
        assert_near(test_sample(&samples, i, 0, 0), row->output[i % row->period], 0);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

static const known_row known_rows[] = {
    {"gamma(2.2)", CORE, PXF_U8, PXF_U8, PXF_RGB, 1, 1, 3, {200, 100, 50}, {228, 167, 122}},
    {"gray", CORE, PXF_U8, PXF_U8, PXF_RGB, 1, 1, 3, {255, 0, 0}, {76}},
    {"gray(bt601)", EXTRA, PXF_U8, PXF_U8, PXF_BGR, 1, 1, 3, {0, 0, 255}, {76}},
    /* 26456.48, and 12674.47 more than 257 times the code: just short of a tie. */
    {"fill([0.4037, 0.4037, 0.4037])", EXTRA, PXF_U16, PXF_U16, PXF_RGB, 3, 1, 1, {0}, {26456}},
    {"brightness(0.1934)", EXTRA, PXF_U8, PXF_U16, PXF_GRAY, 2, 1, 2, {0, 100}, {12674, 38374}},
    {"normalize", EXTRA, PXF_U8, PXF_U8, PXF_RGB, 9, 9, 1, {90}, {90}},
    {"resize(scale=2)", CORE, PXF_U16, PXF_U16, PXF_GRAY, 3, 3, 1, {65535}, {65535}},
    {"linear | resize(1, 1, method=area) | srgb",
     CORE,
     PXF_U8,
     PXF_U8,
     PXF_GRAY,
     2,
     1,
     2,
     {0, 255},
     {188}},
    {"flip(vertical)", EXTRA, PXF_U16, PXF_U8, PXF_GRAY, 3, 1, 3, {0, 32896, 65535}, {0, 128, 255}},
    {"threshold(0.5)",
     EXTRA,
     PXF_F32,
     PXF_U8,
     PXF_GRAY,
     3,
     1,
     3,
     {0.5, 0.50000006, NAN},
     {0, 255, 0}},
    {"",
     CORE,
     PXF_F32,
     PXF_U8,
     PXF_GRAY,
     66,
     2,
     6,
     {NAN, INFINITY, -INFINITY, 1e30, -1, 0.2},
     {0, 255, 0, 255, 0, 51}},
    {"flip(axis=vertical)",
     EXTRA,
     PXF_F32,
     PXF_U16,
     PXF_RGB,
     66,
     2,
     6,
     {NAN, INFINITY, -INFINITY, 1e30, -1, 0.2},
     {0, 65535, 0, 65535, 0, 13107}},
    {"exposure(1)",
     EXTRA,
     PXF_F32,
     PXF_F32,
     PXF_GRAY,
     3,
     1,
     3,
     {-3, 1000, INFINITY},
     {-6, 2000, INFINITY}},
};
SUITE_TABLE(gives, known_rows)

/* A running sum must not carry it along the row. */
SUITE_CASE(a_wild_sample_stays_in_its_window, EXTRA)
{
    static const char *const texts[] = {"box(4)", "box(12)", "blur(1.3)", "resize(scale=0.9)"};
    static const double wild[] = {1e12, INFINITY, NAN};
    test_image input = test_image_random(TEST_SHAPE(120, 70, PXF_F32, PXF_GRAY), TEST_PACKED, 1);
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        test_set_sample(&input.image, 5, 5, 0, 0.5);
        ref_image tame = ref_run(texts[i], &input.image, NULL);
        for (int32_t y = 0; y < 20; y++)
            for (int32_t x = 0; x < 20; x++)
                *ref_pixel(&tame, x, y) = ref_anything(0);
        for (size_t j = 0; j < TEST_COUNT(wild); j++) {
            test_set_sample(&input.image, 5, 5, 0, wild[j]);
            test_image output = suite_result_of(texts[i], &input.image, PXF_F32);
            suite_judge_against(&tame, test_format("%s, with %g at (5, 5),", texts[i], wild[j]),
                                &input.image, &output.image, false);
            test_image_destroy(&output);
        }
        ref_image_destroy(&tame);
    }
    test_image_destroy(&input);
}

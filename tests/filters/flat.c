/* A flat image stays flat, however many samples go into each result. */
#include "suite/suite.h"

#include <math.h>
#include <string.h>

typedef struct flat_row {
    const char *chain;
    suite_tier tier;
    int32_t width, height;
} flat_row;

static const flat_row rows[] = {
    {"resize(1, 1, method=area)", CORE, 4096, 1},
    {"resize(1, 1, method=linear)", CORE, 1, 50000},
    {"resize(height=1, width=1, method=area)", EXTRA, 1, 1048576},
    {"resize(1, 1, method=lanczos)", EXTRA, 1048576, 1},
    {"resize(3, 11, method=lanczos)", EXTRA, 700, 3000},
    {"resize(20, 9, method=cubic)", EXTRA, 630, 280},
    {"resize(7, 2, method=linear)", EXTRA, 30011, 140},
    {"resize(2, 2, method=area)", EXTRA, 250, 250},
    {"resize(5000, 3)", EXTRA, 2, 1},
    {"box(2000)", EXTRA, 90, 70},
    {"box(300, edge=mirror)", EXTRA, 700, 20},
    {"blur(200)", EXTRA, 90, 70},
    {"blur(77, edge=wrap)", EXTRA, 90, 70},
};

static void check_flat(pxf_chain *chain, const flat_row *row, pxf_type type, pxf_layout layout,
                       const double samples[4])
{
    test_image input =
        test_image_create(TEST_SHAPE(row->width, row->height, type, layout), TEST_PACKED);
    test_fill_flat(&input.image, samples);
    test_image output = suite_result(chain, &input.image, type);
    for (int32_t y = 0; y < output.image.height; y++)
        for (int32_t x = 0; x < output.image.width; x++)
            for (int c = 0; c < test_channels(layout); c++)
                assert_near(test_sample(&output.image, x, y, c), samples[c],
                            type == PXF_F32 ? 1e-5 * samples[c] : 0);
    test_image_destroy(&input);
    test_image_destroy(&output);
}

static void stays_flat(const void *data)
{
    const flat_row *row = data;
    const pxf_device_info *device = pxf_device_describe(suite.device);
    if (strstr(device->name, "llvmpipe") && (row->width > 60000 || row->height > 60000))
        test_skip("llvmpipe cuts such long loops short, so the size is refused there");
    pxf_chain *chain = suite_chain(NULL, row->chain);
    check_flat(chain, row, PXF_U16, PXF_RGB, (double[4]){65000, 43691, 33001});
    if (suite.thorough) {
        check_flat(chain, row, PXF_U8, PXF_GRAY, (double[4]){200});
        check_flat(chain, row, PXF_U16, PXF_RGBA, (double[4]){65534, 1, 50001, 65535});
        check_flat(chain, row, PXF_F32, PXF_GRAY, (double[4]){1234.567});
    }
    pxf_chain_destroy(chain);
}
SUITE_TABLE(stays_flat, rows)

/* A long sum that makes up for its roundings must not turn an infinity into NaN. */
SUITE_CASE(a_long_sum_keeps_an_infinity, EXTRA)
{
    for (int axis = 0; axis < 2; axis++) {
        test_image input = test_image_random(
            TEST_SHAPE(axis ? 1 : 999, axis ? 999 : 1, PXF_F32, PXF_GRAY), TEST_PACKED, 1);
        test_set_sample(&input.image, 0, 0, 0, INFINITY);
        test_image output = suite_result_of("resize(1, 1, method=area)", &input.image, PXF_F32);
        assert_true(test_sample(&output.image, 0, 0, 0) == INFINITY);
        test_image_destroy(&input);
        test_image_destroy(&output);
    }
}

SUITE_CASE(long_sums_are_right_in_any_tiles, EXTRA)
{
    static const char *const texts[] = {"resize(9, 21)",
                                        "blur3 | resize(40, 19, method=cubic) | flip(vertical)"};
    test_image input =
        test_image_random(TEST_SHAPE(230, 900, PXF_U16, PXF_RGBA), TEST_ODD, suite.seed);
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain = suite_chain(NULL, texts[i]);
        test_image output = suite_result(chain, &input.image, PXF_U16);
        suite_judge(texts[i], &input.image, &output.image, false);
        suite_check_tiles(chain, texts[i], &input.image, &output.image, suite.seed);
        test_image_destroy(&output);
        pxf_chain_destroy(chain);
    }
    test_image_destroy(&input);
}

/* Long windows skip the even parts of wide rows. Narrow tiles skip nothing, and must agree. */
static void spots_on_flat_ground(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    test_image input = test_image_create(suite_input_shape(row->format, 1700, 90), TEST_PACKED);
    const double top = test_type_max(input.image.type);
    test_random random = {1};
    for (int32_t y = 0; y < input.image.height; y++)
        for (int32_t x = 0; x < input.image.width; x++)
            for (int c = 0; c < test_channels(input.image.layout); c++)
                test_set_sample(&input.image, x, y, c, (x > 800) != (y > 80) ? top : 0);
    for (int i = 0; i < 4; i++) {
        const int32_t x = test_random_int(&random, 0, 1699), y = test_random_int(&random, 0, 89);
        test_set_sample(&input.image, x, y, 0, top - test_sample(&input.image, x, y, 0));
    }
    test_image output = suite_result(chain, &input.image, suite_output_type(row->format));
    suite_judge(row->chain, &input.image, &output.image, false);
    suite_check_tiles(chain, row->chain, &input.image, &output.image, 1);
    test_image_destroy(&input);
    test_image_destroy(&output);
    pxf_chain_destroy(chain);
}

static const suite_row spotted[] = {
    {"blur(3)", EXTRA, RGB8},
    {"blur(3, edge=zero)", EXTRA, GRAY8},
    {"blur(4, edge=wrap)", EXTRA, RGB_FLOAT},
    {"sharpen(3, edge=mirror)", EXTRA, GRAY16_TO_FLOAT},
    {"blur(3)", EXTRA, RGB8_TO_F16_PLANES},
    {"blur(3) | flip(vertical)", EXTRA, GRAY8},
};

SUITE_TABLE(spots_on_flat_ground, spotted)

/* A live factor of 0 leaves a pass over whole pixels nothing to read. */
SUITE_CASE(colours_may_fold_to_a_number, EXTRA)
{
    static const char text[] = "flip | expr('r *= k; g *= k; b *= k', k=0)";
    pxf_chain *chain = suite_chain(NULL, text);
    suite_trial(chain, text, TEST_SHAPE(49, 17, PXF_U8, PXF_RGBX), PXF_F32, 0);
    suite_trial(chain, text, TEST_SHAPE(49, 17, PXF_U16, PXF_RGBA), PXF_F16, 0);
    pxf_chain_destroy(chain);
}

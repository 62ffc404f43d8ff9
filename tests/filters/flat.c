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

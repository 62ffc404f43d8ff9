/* Resampling where a device works out its own taps and weights. */
#include "suite/suite.h"

#include <pixfuse/batch.h>

/* Crops and flips on either side only move the taps. */
static const suite_row moved[] = {
    {"crop(3, 1, 25, 15) | flip(both) | resize(37, 9, method=cubic)", CORE, RGB8},
    {"resize(41, 50) | crop(5, 7, 30, 33) | flip(both)", CORE, GRAY8},
    {"flip | crop(1, 2, 29, 20) | gamma | resize(13, 31, method=linear) | flip", EXTRA, EVERY},
    {"flip(vertical) | resize(9, 7, method=area) | crop(1, 1, 7, 5) | flip", EXTRA, EVERY},
    {"flip(both) | resize(16, 46, method=nearest) | flip | crop(1, 3, 11, 40)", EXTRA, EVERY},
    {"rotate(90) | resize(19, 40) | flip", EXTRA, EVERY},
    {"pad(2, 1, 0, 3, orange) | resize(20, 20, method=cubic)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, moved)

/* Float32 positions would be wrong here by a hundredth of a pixel, and 32 bits overflow. */
static void long_axis(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial_in(chain, row->chain, row->format, 300007, 2, 0);
    pxf_chain_destroy(chain);
}

static const suite_row long_axes[] = {
    {"resize(210011, 2, extent=[299999.3701171875, 2])", CORE, GRAY16_TO_FLOAT},
    {"resize(400009, 1, method=cubic)", EXTRA, RGB_FLOAT},
    {"resize(333331, 2, method=linear) | flip", EXTRA, GRAY16_TO_FLOAT},
    {"resize(99991, 2, method=area, extent=[300006.5, 2])", EXTRA, GRAY16_TO_FLOAT},
    {"resize(270001, 2, method=nearest)", EXTRA, GRAY8},
    {"resize(41, 2)", EXTRA, GRAY16_TO_FLOAT},
};
SUITE_TABLE(long_axis, long_axes)

enum { LARGE_ITEMS = 3 };

/* A GPU keeps a table of weights for a large image that runs alone, but not for a batch. */
static void large_alone_and_in_a_batch(const void *data)
{
    static const int32_t sizes[LARGE_ITEMS][2] = {{1200, 900}, {1100, 1001}, {90, 70}};
    const suite_row *row = data;
    const pxf_type type = suite_output_type(row->format);
    pxf_chain *chain = suite_chain(NULL, row->chain);
    test_image inputs[LARGE_ITEMS], results[LARGE_ITEMS];
    pxf_item items[LARGE_ITEMS];
    pxf_image outputs[LARGE_ITEMS];
    for (int i = 0; i < LARGE_ITEMS; i++) {
        const pxf_image shape = suite_input_shape(row->format, sizes[i][0], sizes[i][1]);
        inputs[i] = test_image_random(shape, TEST_PACKED, suite_seed(row->chain, i));
        results[i] = suite_output(chain, &inputs[i].image, type, TEST_PACKED);
        items[i] = (pxf_item){.image = inputs[i].image};
        outputs[i] = results[i].image;
    }
    const pxf_batch batch = {.size = sizeof batch, .items = items, .count = LARGE_ITEMS};
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    /* Each runs twice, so that a table is both replaced and kept. */
    for (int turn = 0; turn < 2 * LARGE_ITEMS; turn++) {
        const pxf_image *input = &inputs[turn / 2].image;
        test_image alone = suite_result(chain, input, type);
        assert_same_pixels(&alone.image, &outputs[turn / 2],
                           suite_describe(row->chain, input, &alone.image));
        test_image_destroy(&alone);
    }
    for (int i = 0; i < LARGE_ITEMS; i++) {
        suite_judge(row->chain, &inputs[i].image, &outputs[i], true);
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
    pxf_chain_destroy(chain);
}

static const suite_row large[] = {
    {"resize(300, 225, method=linear) | flip", CORE, GRAY16_TO_FLOAT},
    {"resize(300, 225, method=area)", EXTRA, BGR8_TO_FLOAT},
    {"flip(both) | resize(601, 333) | crop(3, 5, 590, 320)", EXTRA, BGR8_TO_FLOAT},
    {"resize(scale=0.5)", CORE, RGB8},
    {"resize(scale=0.09, method=cubic)", EXTRA, GRAY16_TO_FLOAT},
    {"resize(scale=0.6) | flip(both)", EXTRA, RGBA16},
    {"resize(scale=1.2, method=linear)", EXTRA, GRAY8},
    {"resize(1500, 40, method=linear)", EXTRA, BGR8_TO_FLOAT},
    {"resize(12, 9, method=area) | normalize", EXTRA, RGBA16},
    {"resize(7, 5, method=cubic)", EXTRA, RGB_FLOAT},
};
SUITE_TABLE(large_alone_and_in_a_batch, large)

SUITE_CASE(large_subsampled_planes, EXTRA)
{
    const char *text = "resize(scale=0.45)";
    pxf_chain *chain = suite_chain(NULL, text);
    suite_trial(chain, text, TEST_SHAPE(1200, 900, PXF_U8, PXF_NV12), PXF_U8, 0);
    pxf_chain_destroy(chain);
}

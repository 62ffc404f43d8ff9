/* One small trial of each way that a GPU's kernel can be laid out, for a checker of races and stray
 * accesses that runs them slowly: see .ci/steps/oclgrind. */
#include "suite/suite.h"

typedef struct schedule_row {
    const char *chain;
    suite_tier tier;
    suite_format format;
    int32_t width, height;
} schedule_row;

static const schedule_row rows[] = {
    {"gamma(2.2) | blur3 | gray", EXTRA, RGB8, 37, 21},
    {"blur(2)", EXTRA, RGB8, 37, 21},
    {"blur(1, edge=mirror)", EXTRA, RGBA16, 37, 21},
    {"blur3 | sobel", EXTRA, GRAY8, 37, 21},
    {"box(9, edge=zero)", EXTRA, GRAY8, 37, 21},
    {"erode(40)", EXTRA, GRAY16_TO_FLOAT, 37, 21},
    {"sharpen(edge=wrap)", EXTRA, GRAY8, 37, 21},
    {"median(1)", EXTRA, RGB8, 37, 21},
    {"median(2, edge=mirror)", EXTRA, GRAY8, 37, 21},
    {"median(3)", EXTRA, GRAY8, 13, 9},
    {"median(6)", EXTRA, GRAY8, 13, 9},
    {"bilateral(0.5)", EXTRA, GRAY8, 13, 9},
    {"resize(20, 9)", EXTRA, RGB8, 37, 21},
    {"resize(50, 30, method=linear)", EXTRA, RGB8_TO_F16_PLANES, 37, 21},
    {"resize(scale=0.5, method=area)", EXTRA, GRAY8, 36, 20},
    {"resize(5, 2)", EXTRA, GRAY8, 37, 150},
    {"fit(30, 30, contain, method=linear)", EXTRA, RGB8, 37, 11},
    {"fit(9, 9, contain, method=linear, antialias=false)", EXTRA, GRAY8, 37, 21},
    {"fit(20, 80, contain, match=pillow)", EXTRA, RGB8, 37, 21},
    {"rotate(30)", EXTRA, GRAY8, 37, 21},
    {"rotate(30, edge=mirror, method=cubic)", EXTRA, GRAY8, 13, 9},
    {"rotate(90) | pad(3)", EXTRA, RGB_FLOAT, 37, 21},
    {"blend($rgba) | lut(\"cube.cube\")", EXTRA, RGB8, 37, 21},
    {"normalize | equalize", EXTRA, GRAY8, 37, 21},
    {"canny(0.5, 2)", EXTRA, GRAY8, 150, 70},
    {"threshold(0.1) | distance | exposure(-3)", EXTRA, GRAY8, 150, 70},
    {"clahe(2, 2)", EXTRA, GRAY8, 37, 21},
    {"undistort([50, 50, 20, 12], [0.2, 0, 0, 0]) | blur3", EXTRA, RGB8, 37, 21},
    {"jitter(contrast=0.5)", EXTRA, GRAY8, 37, 21},
    {"threshold(otsu)", EXTRA, GRAY8, 37, 21},
};

static void one_trial(const void *data)
{
    const schedule_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial_in(chain, row->chain, row->format, row->width, row->height, 0);
    pxf_chain_destroy(chain);
}
SUITE_TABLE(one_trial, rows)

SUITE_CASE(subsampled_chroma, EXTRA)
{
    pxf_chain *chain = suite_chain(NULL, "gamma(2)");
    suite_trial(chain, "gamma(2)", TEST_SHAPE(38, 22, PXF_U8, PXF_NV12), PXF_U8, 0);
    pxf_chain_destroy(chain);
}

SUITE_CASE(a_ragged_batch, EXTRA)
{
    enum { ITEMS = 3 };
    const char *text = "resize(16, 12) | normalize";
    pxf_chain *chain = suite_chain(NULL, text);
    test_image inputs[ITEMS], results[ITEMS];
    pxf_item items[ITEMS];
    pxf_image outputs[ITEMS];
    for (int32_t i = 0; i < ITEMS; i++) {
        inputs[i] = test_image_random(suite_input_shape(GRAY8, 9 + 14 * i, 21), TEST_ODD, i);
        results[i] = suite_output(chain, &inputs[i].image, PXF_U8, TEST_PACKED);
        items[i] = (pxf_item){.image = inputs[i].image};
        outputs[i] = results[i].image;
    }
    const pxf_batch batch = {.size = sizeof batch, .items = items, .count = ITEMS};
    assert_ok(pxf_chain_run_batch(chain, &batch, outputs, &test_error));
    for (int32_t i = 0; i < ITEMS; i++) {
        suite_judge(text, &inputs[i].image, &outputs[i], false);
        test_image_destroy(&inputs[i]);
        test_image_destroy(&results[i]);
    }
    pxf_chain_destroy(chain);
}

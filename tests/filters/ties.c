/* Chains whose errors would not cancel out in the mean. Most put a large share of their samples
 * just beside a rounding tie. */
#include "suite/suite.h"

static const suite_row rows[] = {
    /* Few values. */
    {"threshold(0.6689) | exposure(-1.4709) | blur3 | dilate", EXTRA, EVERY},
    {"threshold(otsu) | exposure(-1.00005) | blur3", EXTRA, EVERY},
    {"threshold(0.02) | exposure(-1.00005) | blur(1)", EXTRA, EVERY},
    {"threshold(0.02) | exposure(-0.99995) | blur(1)", EXTRA, EVERY},
    {"threshold | gray | brightness(0.00196)", EXTRA, EVERY},
    /* One value that many share. */
    {"dilate(9) | exposure(-1.00005) | blur(1)", EXTRA, EVERY},
    {"erode(9) | blur(1) | brightness(0.10001)", EXTRA, EVERY},
    {"exposure(5) | clamp | exposure(-1.00005) | blur(0.6)", EXTRA, EVERY},
    {"blur3 | exposure(3) | clamp | exposure(-1.00005) | box(1)", EXTRA, EVERY},
    {"pad(40, 40, 40, 40, color=[0.49999, 0.49999, 0.49999]) | blur(1)", EXTRA, EVERY},
    {"rotate(45) | brightness(0.09999) | blur(1)", EXTRA, EVERY},
    /* Few fractions of a code. */
    {"brightness(0.09999)", EXTRA, EVERY},
    {"brightness(0.10001)", EXTRA, EVERY},
    {"exposure(-1.00001)", EXTRA, EVERY},
    {"median | contrast(0.5) | brightness(0.00097)", EXTRA, EVERY},
    {"convolve([[1, 1, 0]]) | brightness(-0.00001)", EXTRA, EVERY},
    /* A third is no whole multiple of a fixed-point step. */
    {"gamma(2.0593) | channels('b0g') | gray(average)", EXTRA, EVERY},
    /* A wide range leaves coarse steps, and halves are common among them. */
    {"lut('wide.cube') | brightness(0.2001) | blur3", EXTRA, EVERY},
};

static void is_unbiased(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial(chain, row->chain, suite_input_shape(GRAY8, 60, 54), PXF_U8, 0);
    suite_trial(chain, row->chain, suite_input_shape(RGB8, 60, 54), PXF_U8, 0);
    pxf_chain_destroy(chain);
}
SUITE_TABLE(is_unbiased, rows)

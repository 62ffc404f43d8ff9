/* A pad after a resampling, which a GPU does in the same kernel. */
#include "suite/suite.h"

/* Whole groups lie in the border: above and below, and then at the sides. */
static void framed(const void *data)
{
    static const int32_t sizes[][2] = {{450, 120}, {31, 200}, {2101, 503}};
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    for (size_t i = 0; i < (row->tier == CORE ? 2 : TEST_COUNT(sizes)); i++)
        suite_trial(chain, row->chain, suite_input_shape(row->format, sizes[i][0], sizes[i][1]),
                    suite_output_type(row->format), (int)i);
    pxf_chain_destroy(chain);
}

static const suite_row rows[] = {
    {"fit(601, 90, contain, color='#727272', method=linear, antialias=false) | "
     "standardize(imagenet)",
     CORE, RGB8_TO_F16_PLANES},
    {"fit(150, 150, contain, color=orange, method=linear, antialias=false)", EXTRA, RGB8},
    {"fit(150, 150, contain, bottom_right, method=cubic) | flip", EXTRA, BGRA8},
    {"fit(150, 150, contain, method=nearest)", EXTRA, GRAY8},
    {"flip | resize(scale=0.5, method=area) | gamma(2) | pad(300, 21, 5, 40, red) | gray", EXTRA,
     RGB_FLOAT},
    {"resize(scale=0.9) | flip(both) | pad(7, 50, 601, 3) | normalize", EXTRA, GRAY16_TO_FLOAT},
    /* These skip most of the source, and so take no tile. */
    {"fit(9, 9, contain, antialias=false)", EXTRA, RGB8},
    {"crop(1, 2) | flip(both) | resize(7, 41, method=linear, antialias=false) | pad(9, 30, 1, 2)",
     CORE, RGB8},
    {"gamma(2) | fit(40, 40, method=cubic, antialias=false) | equalize", EXTRA, RGBA16},
};
SUITE_TABLE(framed, rows)

/* The methods and edge rules of `warp`, `rotate` and `pad`. */
#include "suite/suite.h"

#define EACH_EDGE(open)                                                                            \
    {open ", edge=clamp)", EXTRA, EVERY}, {open ", edge=mirror)", EXTRA, EVERY},                   \
    {                                                                                              \
        open ", edge=wrap)", EXTRA, EVERY                                                          \
    }

/* It shrinks, so the result holds many copies of the source. */
#define AFFINE "warp([[0.31, 0.07, 14.25], [-0.05, 0.23, 11.5]], 60, 30"
/* The horizon crosses the result. */
#define PERSPECTIVE "warp([[1, 0, 0], [0, 1, 0], [0.0411, 0.0013, 1]]"

static const suite_row rows[] = {
    EACH_EDGE("pad(1, 2, 3, 4"),
    EACH_EDGE("pad(150, 70, 97, 55"),
    {"pad(9, 0, 0, 3, edge=zero)", EXTRA, EVERY},
    {"pad(40, 5, 7, 30, edge=mirror)", CORE, RGB8},
    {"blur(1) | pad(5, 9, 2, 30, edge=wrap) | sharpen", EXTRA, EVERY},
    {"box(3) | pad(5, 30, 2, 9, edge=mirror) | gray", EXTRA, EVERY},
    {"resize(scale=0.7) | pad(5, 9, 2, 30, edge=clamp) | rotate(90)", EXTRA, EVERY},
    EACH_EDGE(AFFINE),
    EACH_EDGE(AFFINE ", method=nearest"),
    EACH_EDGE(AFFINE ", method=cubic"),
    EACH_EDGE(PERSPECTIVE),
    EACH_EDGE(PERSPECTIVE ", method=nearest"),
    EACH_EDGE(PERSPECTIVE ", method=cubic"),
    {PERSPECTIVE ", color=orange, method=cubic)", EXTRA, EVERY},
    {PERSPECTIVE ", color=navy, method=nearest)", EXTRA, EVERY},
    /* Every other column and every sixth row is a tie. */
    EACH_EDGE("warp([[2, 0, 20], [0, 6, 18]], 120, 170, method=nearest"),
    {"warp([[2, 0, 4], [0, 6, 0]], 80, 150, '#ff800080', method=nearest)", CORE, GRAY8},
    {"threshold(0.5) | warp([[1, 0, 1], [0, 1, 0]], edge=wrap, method=nearest)", EXTRA, BGRA_FLOAT},
    {"rotate(30, method=cubic)", CORE, RGB8},
    {"rotate(30, '#ff800080', method=cubic)", EXTRA, EVERY},
    {"rotate(-100.5, white, method=nearest)", EXTRA, EVERY},
    {"rotate(20, edge=zero)", EXTRA, EVERY},
    {"rotate(12, edge=mirror, expand=false)", CORE, RGB8},
    {"rotate(12, edge=wrap, method=cubic, expand=false)", CORE, RGBA16},
    {"rotate(0, expand=false)", EXTRA, EVERY},
    {"rotate(90, expand=false)", EXTRA, EVERY},
    {"rotate(180, method=cubic, expand=false)", EXTRA, EVERY},
    {"rotate(-90, gray, method=nearest, expand=false)", EXTRA, EVERY},
    {"gamma(2) | rotate(10, edge=mirror, method=cubic) | sharpen", EXTRA, EVERY},
    {"blur3 | rotate(10, edge=clamp, method=nearest) | invert", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

/* Large enough for tiles that lie wholly inside the source, and wholly outside. */
static void large(const void *data)
{
    const suite_row *row = data;
    pxf_chain *chain = suite_chain(NULL, row->chain);
    suite_trial(chain, row->chain, suite_input_shape(row->format, 701, 303),
                suite_output_type(row->format), 0);
    pxf_chain_destroy(chain);
}

static const suite_row large_rows[] = {
    {"rotate(33, method=cubic)", EXTRA, RGB8},
    {"rotate(33, edge=mirror)", EXTRA, RGB8},
    {"rotate(-7, edge=wrap, method=cubic)", EXTRA, GRAY8},
    {"invert | rotate(33, edge=clamp, method=cubic)", EXTRA, BGRA8},
    {"blur3 | rotate(33, edge=mirror)", EXTRA, RGB_FLOAT},
    {"blur3 | rotate(33, edge=clamp, method=nearest)", EXTRA, RGB8},
    {"blur3 | pad(900, 400, 3, 350, edge=mirror) | rotate(90)", EXTRA, RGB8},
};
SUITE_TABLE(large, large_rows)

SUITE_CASE(a_colour_needs_its_own_edge, CORE)
{
    static const char *const texts[] = {"pad(1, color=red, edge=wrap)", "rotate(9, red, clamp)",
                                        "warp([[1, 0, 0], [0, 1, 0]], color=red, edge=zero)"};
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain;
        assert_fails(pxf_chain_create(suite.device, texts[i], NULL, &chain, &test_error),
                     PXF_ERROR_CHAIN, "has no use for a color");
    }
}

/* Floats have no known range, so no fixed point may hold them on their way to bytes. */
SUITE_CASE(bright_floats_into_bytes, EXTRA)
{
    static const char *const texts[] = {"exposure(4) | rotate(10) | exposure(-4) | blur3",
                                        "exposure(4) | rotate(10, method=cubic) | exposure(-4)"};
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        pxf_chain *chain = suite_chain(NULL, texts[i]);
        suite_trial(chain, texts[i], TEST_SHAPE(40, 30, PXF_F32, PXF_RGB), PXF_U8, 0);
        pxf_chain_destroy(chain);
    }
}

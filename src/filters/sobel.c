#include "filters/window.h"

static const pxf_param params[] = {PXF_EDGE_PARAM};

static pxf_picture slope(const pxf_lowering *l, int32_t axis)
{
    static const float smooth[] = {0.25F, 0.5F, 0.25F}, difference[] = {-1, 0, 1};
    pxf_primitive window = pxf_window_square(l, PXF_COMBINE_WEIGHTS, 1, smooth);
    window.separable.weights[axis] = difference;
    return pxf_window_over(l, &window, l->picture->colours);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_picture across = slope(l, 0), down = slope(l, 1);
    for (int32_t c = 0; c < l->picture->colours; c++) {
        pxf_value x = across.channel[c], y = down.channel[c];
        l->picture->channel[c] = pxf_sqrt(g, pxf_mad(g, x, x, pxf_mul(g, y, y)));
    }
    /* A draft's slopes are steeper for each of its pixels. */
    if (l->scale > 0)
        pxf_picture_amplify(l, pxf_graph_uniform(g, l->scale));
    return PXF_OK;
}

const pxf_filter pxf_filter_sobel = {
    .info = {"sobel", "window", "Finds edges",
             "√(gx² + gy²) / 4 in each colour channel, where gx has the weights [−1 0 1] across "
             "and [1 2 1] down, and gy the reverse. A step from 0 to 1 gives 1. Alpha is kept.",
             "sobel"},
    PXF_PARAMS(params),
    .lower = lower,
};

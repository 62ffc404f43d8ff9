#include "filters/maths.h"

/* Half of a 16-bit code, so that the rounding of earlier steps leaves black as it is. */
static const double blackest = 0.5 / UINT16_MAX;

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_picture mask = *l->picture;
    pxf_picture_to_gray(&mask,
                        pxf_less(g, pxf_graph_const(g, blackest), pxf_picture_luma(g, &mask)));
    const pxf_value square = pxf_graph_propagate(g, PXF_PROPAGATE_DISTANCE, &mask);
    const pxf_value farthest = pxf_graph_uniform(g, (double)mask.width + mask.height);
    /* Both bounds tell later steps the range, so that a level of 5 is not taken for a code. */
    pxf_picture_to_gray(
        l->picture, pxf_min(g, pxf_max(g, pxf_sqrt(g, square), pxf_graph_const(g, 0)), farthest));
    if (l->scale > 0)
        pxf_picture_amplify(l, pxf_graph_uniform(g, 1 / l->scale));
    return PXF_OK;
}

const pxf_filter pxf_filter_distance = {
    .info = {"distance", "vision", "Measures how far each pixel is from black",
             "The exact Euclidean distance, in pixels, to the nearest pixel whose Y is not above "
             "half a 16-bit code; the width plus the height if there is none. The result is gray, "
             "with alpha kept, and floats by default: `normalize`, or `levels` and `clamp`, bring "
             "it to 0..1. It needs the whole image.",
             "distance"},
    .lower = lower,
    .unbounded = {"measured", "bring the distances to 0..1 before it, as normalize does"},
    .ignores_orientation = true,
};

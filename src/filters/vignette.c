#include "filters/maths.h"

enum { AMOUNT, RADIUS };

static const pxf_param params[] = {
    [AMOUNT] = PXF_PARAM("amount", NUMBER, "1 makes the corners black; below 0 brightens them.",
                         .default_text = "0.5", .live = true, PXF_RANGE(-10, 1), PXF_SLIDER(-1, 1)),
    [RADIUS] =
        PXF_PARAM("radius", NUMBER, "The distance up to which nothing changes.",
                  .default_text = "0.25", .live = true, PXF_RANGE(0, 0.99), PXF_SLIDER(0, 0.9)),
};

/* Half the square of the way from the middle to a side. */
static pxf_value half_square(pxf_graph *g, pxf_op axis, int32_t size)
{
    const pxf_value way = pxf_mad(g, pxf_graph_op0(g, axis), pxf_graph_uniform(g, M_SQRT2 / size),
                                  pxf_graph_uniform(g, (1.0 - size) / size * M_SQRT1_2));
    return pxf_mul(g, way, way);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    const double amount = pxf_step_number(l->step, AMOUNT);
    const double radius = pxf_step_number(l->step, RADIUS);
    const pxf_value down = half_square(g, PXF_OP_Y, l->picture->height);
    const pxf_value distance =
        pxf_sqrt(g, pxf_add(g, half_square(g, PXF_OP_X, l->picture->width), down));
    const pxf_value t = pxf_max(g,
                                pxf_mad(g, distance, pxf_graph_uniform(g, 1 / (1 - radius)),
                                        pxf_graph_uniform(g, -radius / (1 - radius))),
                                pxf_graph_const(g, 0));
    const pxf_value slope =
        pxf_mad(g, t, pxf_graph_uniform(g, 2 * amount), pxf_graph_uniform(g, -3 * amount));
    pxf_picture_amplify(l, pxf_mad(g, pxf_mul(g, slope, t), t, pxf_graph_const(g, 1)));
    return PXF_OK;
}

const pxf_filter pxf_filter_vignette = {
    .info = {"vignette", "colour", "Darkens towards the corners",
             "v · (1 − amount · smoothstep(radius, 1, d)). The distance d is 0 in the middle and 1 "
             "in the corners, and is the same along ellipses of the image's shape.",
             "vignette(0.8)"},
    PXF_PARAMS(params),
    .lower = lower,
    .ignores_orientation = true,
};

/* What the filters over a pixel's neighbours share. */
#ifndef PXF_FILTERS_WINDOW_H
#define PXF_FILTERS_WINDOW_H

#include "filters/maths.h"

/* The choices are in the order of pxf_edge. */
#define PXF_EDGE_PARAM                                                                             \
    PXF_PARAM("edge", CHOICE, "What lies outside the image.", .default_text = "clamp",             \
              PXF_CHOICES("clamp", "mirror", "wrap", "zero"))

enum { PXF_MAX_SQUARE_RADIUS = 2000 };

/* `edge` is a window's last parameter. */
static inline pxf_edge pxf_window_edge(const pxf_lowering *lowering)
{
    return (pxf_edge)pxf_step_choice(lowering->step, lowering->step->param_count - 1);
}

/* `weights` serve both axes, and are NULL unless they are what is combined. */
static inline pxf_primitive pxf_window_square(const pxf_lowering *lowering, pxf_combine combine,
                                              int32_t radius, const float *weights)
{
    return (pxf_primitive){.kind = PXF_STAGE_SEPARABLE,
                           .separable = {.combine = combine,
                                         .edge = pxf_window_edge(lowering),
                                         .radius = {radius, radius},
                                         .weights = {weights, weights}}};
}

/* The picture with a window run over its first `channels`. */
static inline pxf_picture pxf_window_over(const pxf_lowering *lowering, const pxf_primitive *window,
                                          int32_t channels)
{
    pxf_picture result = *lowering->picture;
    pxf_graph_apply(lowering->graph, window, &result, channels, result.width, result.height);
    return result;
}

#endif

/* What the filters that sample between pixels share. Each has a colour, an edge and a method in a
 * row. */
#ifndef PXF_FILTERS_SAMPLING_H
#define PXF_FILTERS_SAMPLING_H

#include "filters/outside.h"

#define PXF_FILL_PARAM                                                                             \
    PXF_PARAM("color", COLOR, "What lies outside the image; 0 in every channel if not given.",     \
              .live = true)

/* The choices are in the order of pxf_warp_method. */
#define PXF_METHOD_PARAM                                                                           \
    PXF_PARAM("method", CHOICE, "How pixels are sampled.", .default_text = "linear",               \
              PXF_CHOICES("linear", "nearest", "cubic"))

/* All but the matrix, from the three parameters that start at `colour`. The fill is straight. */
static inline pxf_warp pxf_read_sampling(const pxf_lowering *l, int32_t colour)
{
    pxf_warp warp = {.method = l->labels ? PXF_WARP_NEAREST
                                         : (pxf_warp_method)pxf_step_choice(l->step, colour + 2)};
    warp.extends = pxf_outside_extends(l->step, colour + 1, &warp.edge);
    pxf_picture_admit(l, colour, warp.fill);
    return warp;
}

/* Whether alpha weighs the picture's colours. If so, it weighs the fill's. */
static inline bool pxf_weigh_fill(const pxf_picture *picture, pxf_warp *warp)
{
    const bool weighs = picture->alpha && warp->method != PXF_WARP_NEAREST;
    for (int32_t c = 0; weighs && c < picture->colours; c++)
        warp->fill[c] *= warp->fill[picture->colours];
    return weighs;
}

/* Replaces the picture by its samples at (x, y), which have the size of `model`. */
static inline void pxf_picture_gather(const pxf_lowering *l, pxf_gather gather, pxf_value x,
                                      pxf_value y, pxf_picture model)
{
    gather.sampling.weighs_alpha = pxf_weigh_fill(l->picture, &gather.sampling);
    const int32_t source = pxf_graph_hold(l->graph, l->picture);
    l->picture->width = model.width;
    l->picture->height = model.height;
    pxf_graph_gather(l->graph, &gather, source, (const pxf_value[3]){x, y}, l->picture);
}

#endif

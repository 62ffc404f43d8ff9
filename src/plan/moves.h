/* What the planner and the back ends agree on about remaps and warps. */
#ifndef PXF_PLAN_MOVES_H
#define PXF_PLAN_MOVES_H

#include "plan/primitive.h"

/* Added to a position before it is rounded to the nearest pixel, so that every device takes the
 * later pixel at a tie, however it rounds its arithmetic. */
#define PXF_NEAREST_NUDGE 0x1p-26

/* Along each axis. */
static inline int32_t pxf_warp_taps(const pxf_warp *warp)
{
    return warp->method == PXF_WARP_NEAREST ? 1 : warp->method == PXF_WARP_CUBIC ? 4 : 2;
}

/* Replaces the indices from span[0] up to span[1], of which there is at least one, by the shortest
 * span that holds all that stand in for them under a clamp, a mirror or a wrap. */
void pxf_edge_span(pxf_edge edge, int32_t length, int64_t span[2]);

#endif

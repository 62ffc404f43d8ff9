/* What the planner needs to know of each primitive. */
#ifndef PXF_PLAN_TRAITS_H
#define PXF_PLAN_TRAITS_H

#include "plan/primitive.h"

/* Roughly, in additions. */
int32_t pxf_op_cost(pxf_op op);

/* The edge rule and radii of a window; false for any other primitive. */
bool pxf_primitive_window(const pxf_primitive *primitive, pxf_edge *edge, int32_t radius[2]);

/* A weighted sum of samples, whatever they are. */
bool pxf_primitive_is_linear(const pxf_primitive *primitive);

/* A flat image stays as it is. */
bool pxf_primitive_keeps_flat(const pxf_primitive *primitive);

/* Every result is one of the samples, a zero from the edge, or the fill. */
bool pxf_primitive_selects(const pxf_primitive *primitive);

/* The colour for what lies outside; NULL if the primitive has none. */
const float *pxf_primitive_fill(const pxf_primitive *primitive);

/* The greatest sums of the positive weights and of the negative ones' sizes. */
typedef struct pxf_lobes {
    double positive, negative;
} pxf_lobes;
pxf_lobes pxf_primitive_lobes(const pxf_primitive *primitive, int32_t width, int32_t height);

/* The same primitive for the channels in `mask` alone. */
pxf_primitive pxf_primitive_for_channels(const pxf_primitive *primitive, uint32_t mask);

static inline bool pxf_stage_ends_pass(pxf_stage_kind kind)
{
    return kind >= PXF_STAGE_REDUCE;
}

#endif

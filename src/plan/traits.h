/* What back ends and the planner may ask of any primitive. Each kind answers in its own file of
 * plan/primitives, through a table of operations. */
#ifndef PXF_PLAN_TRAITS_H
#define PXF_PLAN_TRAITS_H

#include "plan/primitive.h"

typedef struct pxf_traits {
    bool window; /* it reads the pixels within `radius` of each result, by the rule `edge` */
    pxf_edge edge;
    int32_t radius[2];
    bool linear;        /* a weighted sum of samples, whatever they are */
    bool selects;       /* every result is one of the samples, a zero from the edge, or the fill */
    bool resamples;     /* it has the member `resample` */
    bool makes_bytes;   /* it rounds its input and its results to 8 bits */
    bool couples;       /* a result depends on all the channels, and not as any weighted sum does */
    bool weighs_alpha;  /* its last channel weighs the others, which it then divides by it */
    bool pointwise;     /* each result comes from its own pixel alone */
    bool recolours;     /* it works on planes, and a result that it changes lies in 0..1 */
    bool unlimited;     /* but only if all the colours did */
    bool global;        /* a band of the result may need any part of the input */
    bool idle;          /* its results are its input */
    bool two_axes;      /* it could run as two stages, one along each axis */
    int32_t first_axis; /* the one of them that then leaves the fewer pixels; it is live */
    const float *fill;  /* the colour for what lies outside; NULL if it has none */
    /* It changes a few pixels, into 0..1, wherever their samples lie. It `couples` only so that it
     * keeps its channels, and through alpha. */
    bool paints;
} pxf_traits;

pxf_traits pxf_primitive_traits(const pxf_primitive *primitive);

/* The edge rule and radii of a window; false for any other primitive. */
bool pxf_primitive_window(const pxf_primitive *primitive, pxf_edge *edge, int32_t radius[2]);

static inline bool pxf_primitive_is_linear(const pxf_primitive *primitive)
{
    return pxf_primitive_traits(primitive).linear;
}

static inline bool pxf_primitive_selects(const pxf_primitive *primitive)
{
    return pxf_primitive_traits(primitive).selects;
}

static inline const float *pxf_primitive_fill(const pxf_primitive *primitive)
{
    return pxf_primitive_traits(primitive).fill;
}

/* An image of one colour stays as it is. */
bool pxf_primitive_keeps_flat(const pxf_primitive *primitive);

/* Bounds on the sum of a result's positive weights, and on that of its negative ones' sizes. They
 * give the range of the results, and how an error in the input grows. */
typedef struct pxf_lobes {
    double positive, negative;
} pxf_lobes;
pxf_lobes pxf_primitive_lobes(const pxf_primitive *primitive);

/* The same primitive for the channels in `mask` alone. */
pxf_primitive pxf_primitive_for_channels(const pxf_primitive *primitive, uint32_t mask);

/* Roughly, in additions. */
int32_t pxf_op_cost(pxf_op op);

static inline bool pxf_stage_reads_slot(pxf_stage_kind kind)
{
    return kind == PXF_STAGE_LOAD || kind == PXF_STAGE_GATHER;
}

static inline bool pxf_stage_ends_pass(pxf_stage_kind kind)
{
    return kind >= PXF_STAGE_REDUCE;
}

#endif

/* What the planner needs of each primitive, as a table of operations. A new primitive is a member
 * of pxf_primitive, a file in plan/primitives, and a line in registry.c. */
#ifndef PXF_PLAN_OPERATIONS_H
#define PXF_PLAN_OPERATIONS_H

#include "plan/plan.h"
#include "plan/signature.h"
#include "plan/traits.h"

/* Columns or rows from `first` up to, not including, `end`. It may reach outside the image. */
typedef struct pxf_interval {
    int64_t first, end;
} pxf_interval;

/* What binding a primitive anew has changed. */
enum { PXF_CHANGED_SIZES = 1, PXF_CHANGED_VALUES = 2 };

/* The weights of one weighted sum; `count` is 0 if there is none. */
typedef struct pxf_weights {
    const float *values;
    int32_t count;
} pxf_weights;

/* Only `print` is required. */
typedef struct pxf_primitive_ops {
    pxf_traits (*traits)(const pxf_primitive *primitive);
    /* By default the weights are positive and sum to 1. */
    pxf_lobes (*lobes)(const pxf_primitive *primitive);
    /* The part of its input that `wanted` is made from, along each axis. By default, all of it. */
    void (*needs)(const pxf_pass *pass, const pxf_stage *stage, const pxf_interval wanted[2],
                  pxf_interval needed[2]);
    /* Roughly the additions for each sample that it makes. By default, those of a copy. */
    double (*cost)(const pxf_stage *stage);
    void (*print)(const pxf_pass *pass, const pxf_stage *stage, pxf_text *text);
    /* Adds every member that is not live. */
    void (*sign)(const pxf_primitive *primitive, pxf_signature *signature);
    /* Copies the live members from a primitive with the same signature. Returns PXF_CHANGED_ bits.
     */
    uint32_t (*bind)(pxf_primitive *primitive, const pxf_primitive *from);
    /* The one or two sums that make a typical result, in turn; false if it has no fixed weights. */
    bool (*weights)(const pxf_stage *stage, pxf_arena *scratch, pxf_weights sums[2]);
    /* For one that moves pixels: the map from a place in its result to that in its input, with
     * corners at whole numbers. Returns whether it interpolates. */
    bool (*locate)(const pxf_primitive *primitive, pxf_homography *map);
    /* With `two_axes`: makes it leave an axis as it is. */
    void (*drop_axis)(pxf_primitive *primitive, int32_t axis);
} pxf_primitive_ops;

extern const pxf_primitive_ops *const pxf_primitive_table[PXF_STAGE_COUNT];

static inline const pxf_primitive_ops *pxf_primitive_ops_of(const pxf_primitive *primitive)
{
    return pxf_primitive_table[primitive->kind];
}

#endif

/* How sizes and values shrink in a draft. */
#ifndef PXF_CHAIN_DRAFT_H
#define PXF_CHAIN_DRAFT_H

#include "chain/preview.h"

/* Of a picture, where the input has `scale`. No draft is larger than its exact picture. */
static inline double pxf_draft_scale(double scale, const pxf_surveyed *picture)
{
    return fmin(scale / picture->magnification, 1);
}

/* Sides round up and offsets down, so that a part that lay inside its picture still does. */
static inline int32_t pxf_draft_side(double side, double scale)
{
    return (int32_t)fmax(ceil(side * scale), 1);
}

/* Gives the picture that part of an exact size. */
pxf_status pxf_draft_conform(pxf_graph *graph, const pxf_image *input, pxf_picture *picture,
                             const int32_t size[2], double scale, pxf_error *error);

/* Lowers a step with its lengths scaled: for its input by the lowering's scale, and for its result
 * by `result_scale`. */
pxf_status pxf_draft_lower(const pxf_lowering *lowering, double result_scale, pxf_error *error);

#endif

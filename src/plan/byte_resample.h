/* Resampling in whole numbers, which gives Pillow's bytes.
 *
 * The stage rounds its input to bytes, as a store would. It then scales across, and then down. For
 * each, a result is the sum of its taps times their weights, plus PXF_BYTE_HALF, shifted down by
 * PXF_BYTE_WEIGHT_BITS and held to 0..255. No sum overflows 32 bits. Both axes have taps, unless a
 * GPU's policy has split the stage, and plan/resample.h says where they lie. */
#ifndef PXF_PLAN_BYTE_RESAMPLE_H
#define PXF_PLAN_BYTE_RESAMPLE_H

#include "plan/resample.h"

enum { PXF_BYTE_WEIGHT_BITS = 22, PXF_BYTE_HALF = 1 << (PXF_BYTE_WEIGHT_BITS - 1) };

/* `area` is a box that takes or leaves whole pixels. An axis that keeps its length has one tap. */
pxf_resample_axis pxf_byte_axis_for(pxf_resampling method, int32_t from, int32_t to);

/* For the first `count` results of a stage, writes pxf_resample_first to `first`, and `taps`
 * weights each to `weights`. */
void pxf_byte_weights(const pxf_resample_axis *axis, int32_t count, int32_t *first,
                      int32_t *weights);

/* The weights of one result, for any method but `nearest`, on an axis whose length changes. */
void pxf_byte_weights_of(const pxf_resample_axis *axis, int32_t result, int32_t *weights);

#endif

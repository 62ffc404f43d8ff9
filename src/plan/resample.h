/* Scaling along one axis, and the definition of its weights.
 *
 * Positions are whole numbers, so that which taps count, and which weights are 0, is decided
 * without rounding. With T = `to` * PXF_PIXEL_PARTS, source pixel s has its centre at (2s + 1) * T,
 * and result r at (2r + 1) * `extent`. A source pixel counts if it is nearer than `reach`. */
#ifndef PXF_PLAN_RESAMPLE_H
#define PXF_PLAN_RESAMPLE_H

#include "base/error.h"

typedef enum pxf_resampling {
    PXF_RESAMPLE_LANCZOS,
    PXF_RESAMPLE_CUBIC,
    PXF_RESAMPLE_LINEAR,
    PXF_RESAMPLE_AREA,
    PXF_RESAMPLE_NEAREST,
} pxf_resampling;

enum { PXF_PIXEL_PARTS = 1024 };

/* All of it is live, but for `method` and whether `taps` is 0. */
typedef struct pxf_resample_axis {
    pxf_resampling method;
    int32_t taps;     /* the most source pixels that a result takes; 0 leaves the axis as it is */
    int32_t from, to; /* the lengths of the source, and of the whole scaled axis */
    /* Result i of the stage is result step * i + offset of that axis. The step is 1 or -1. */
    int32_t step, offset;
    int64_t extent; /* the part of the source that is scaled, in PXF_PIXEL_PARTS of a pixel */
    /* Half of a result's pixel as the kernel sees it. It is `extent`, but without antialiasing at
     * most half of a source pixel. */
    int64_t footprint;
    int64_t reach;
} pxf_resample_axis;

/* Maps the first `extent` of `from` pixels onto `to`. If all three are equal it has one tap. */
pxf_resample_axis pxf_resample_axis_for(pxf_resampling method, int32_t from, double extent,
                                        int32_t to, bool antialias);

static inline bool pxf_resample_is_identity(const pxf_resample_axis *axis)
{
    return axis->from == axis->to && axis->extent == (int64_t)axis->to * PXF_PIXEL_PARTS;
}

static inline int64_t pxf_resample_centre(const pxf_resample_axis *axis, int32_t result)
{
    return (2 * ((int64_t)axis->step * result + axis->offset) + 1) * axis->extent;
}

/* The first of the `taps` source pixels of a result, which all lie inside the source. It never
 * falls as the result rises, if `step` is 1, and never rises otherwise. */
static inline int32_t pxf_resample_first(const pxf_resample_axis *axis, int32_t result)
{
    const int64_t half_pixel = (int64_t)axis->to * PXF_PIXEL_PARTS;
    const int64_t start = pxf_resample_centre(axis, result) - axis->reach + half_pixel;
    const int64_t first = PXF_MAX(start, 0) / (2 * half_pixel);
    return (int32_t)PXF_MIN(first, axis->from - axis->taps);
}

/* Writes the `taps` weights of a result, from pxf_resample_first on. They sum to 1. */
void pxf_resample_weights(const pxf_resample_axis *axis, int32_t result, float *weights);

/* A source pixel's weight in a result, times a factor that is the same for all of its pixels. Only
 * for an axis of several taps. */
double pxf_resample_raw_weight(const pxf_resample_axis *axis, int32_t result, int32_t source);

/* The most that the sizes of a result's negative weights add up to, at any ratio. */
double pxf_resample_undershoot(pxf_resampling method);

#endif

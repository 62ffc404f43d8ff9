/* The weights that take one axis to another length. */
#ifndef PXF_FILTERS_RESAMPLE_H
#define PXF_FILTERS_RESAMPLE_H

#include "plan/graph.h"

typedef enum pxf_resampling {
    PXF_RESAMPLE_LANCZOS,
    PXF_RESAMPLE_CUBIC,
    PXF_RESAMPLE_LINEAR,
    PXF_RESAMPLE_AREA,
    PXF_RESAMPLE_NEAREST,
} pxf_resampling;

/* The first `extent` of `from` pixels map onto `to`. No taps if all three are equal. False when
 * memory runs out. */
bool pxf_resample_weigh(pxf_resampling method, int32_t from, double extent, int32_t to,
                        pxf_arena *arena, pxf_resample_axis *axis);

#endif

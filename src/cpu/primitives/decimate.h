/* Resamplings that need no weights: those that pick one pixel, and exact halves. */
#ifndef PXF_CPU_PRIMITIVES_DECIMATE_H
#define PXF_CPU_PRIMITIVES_DECIMATE_H

#include "cpu/primitives/primitives.h"

static inline bool pxf_resample_picks(const pxf_resample *resample)
{
    return resample->axis[0].taps <= 1 && resample->axis[1].taps <= 1;
}

/* False if the stage is neither. */
bool pxf_lower_decimation(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                          pxf_precision precision);

#endif

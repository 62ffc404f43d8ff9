/* The methods for a separable window, among which separable.c chooses. Each replaces the signals by
 * its results. */
#ifndef PXF_CPU_PRIMITIVES_SEPARABLE_H
#define PXF_CPU_PRIMITIVES_SEPARABLE_H

#include "cpu/primitives/primitives.h"

/* A weighted sum along each axis in turn. */
void pxf_lower_weights(pxf_build *build, const pxf_stage *stage, const pxf_separable *separable,
                       pxf_signals *signals, pxf_precision precision);

/* The sum across, as the stage's last, from floats to floats. False if it does not suit. */
bool pxf_lower_glide(pxf_build *build, const pxf_stage *stage, const pxf_separable *separable,
                     pxf_signals *signals);

/* The same for both axes at once. */
bool pxf_lower_square_glide(pxf_build *build, const pxf_stage *stage,
                            const pxf_separable *separable, pxf_signals *signals);

/* The minimum, maximum or sum of the window. */
void pxf_lower_fold(pxf_build *build, const pxf_separable *separable, pxf_fold fold,
                    pxf_signals *signals);

/* The mean, from running sums of integers. False if those would not be exact. */
bool pxf_lower_box(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                   pxf_precision precision);

#endif

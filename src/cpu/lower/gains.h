/* A node that writes floats can scale each plane on the way, which spares the next stage a loop. */
#ifndef PXF_CPU_LOWER_GAINS_H
#define PXF_CPU_LOWER_GAINS_H

#include "cpu/lower/build.h"

/* If all that reads a stage is a gain and an offset for each channel, on the way to a store of
 * floats, removes them from the store's program and returns true. The stage must then apply them.
 * Channel c's are put at `places[c]`, or at c for NULL. */
bool pxf_take_gains(pxf_build *build, const pxf_stage *stage, const int32_t *places,
                    pxf_gain gains[PXF_MAX_CHANNELS]);

#endif

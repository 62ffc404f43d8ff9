/* What the loads and stores of packed layouts and of YUV share. */
#ifndef PXF_CPU_PRIMITIVES_SLOTS_H
#define PXF_CPU_PRIMITIVES_SLOTS_H

#include "cpu/primitives/primitives.h"

/* A plane of a slot, read as pixels of `step` samples. A shift of 1 halves that axis. */
pxf_signal pxf_build_source(pxf_build *build, int32_t slot, int32_t plane, int32_t step,
                            int32_t shift_x, int32_t shift_y);

pxf_signals pxf_lower_yuv_load(pxf_build *build, const pxf_stage *stage);
void pxf_lower_yuv_store(pxf_build *build, const pxf_stage *stage, pxf_signals signals,
                         double budget);

/* Whether the pass's store averages chroma, and so takes values that are not yet rounded. */
bool pxf_store_reduces_chroma(const pxf_pass *pass);

#endif

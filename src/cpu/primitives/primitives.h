/* Lowering each kind of stage to nodes. */
#ifndef PXF_CPU_PRIMITIVES_PRIMITIVES_H
#define PXF_CPU_PRIMITIVES_PRIMITIVES_H

#include "cpu/lower/build.h"

/* False when memory runs out. */
bool pxf_build_pass(const pxf_rows *rows, const pxf_pass *pass, pxf_arena *arena,
                    pxf_network *network);

/* --- The stages. Each replaces the signals by its results. --- */

pxf_signals pxf_lower_load(pxf_build *build, const pxf_stage *stage);
void pxf_lower_store(pxf_build *build, const pxf_stage *stage, pxf_signals signals, double budget);
void pxf_lower_reduce(pxf_build *build, const pxf_stage *stage, pxf_signals signals);
pxf_signals pxf_lower_yuv_load(pxf_build *build, const pxf_stage *stage);
void pxf_lower_yuv_store(pxf_build *build, const pxf_stage *stage, pxf_signals signals,
                         double budget);

/* If so, the store takes values that are not yet rounded. */
bool pxf_store_reduces_chroma(const pxf_pass *pass);

/* A plane of a slot, read as pixels of `step` samples. */
pxf_signal pxf_build_source(pxf_build *build, int32_t slot, int32_t plane, int32_t step,
                            int32_t shift_x, int32_t shift_y);

void pxf_lower_weights(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                       pxf_precision precision);
void pxf_lower_convolve(pxf_build *build, const pxf_convolve *convolve, pxf_signals *signals,
                        pxf_precision precision);
void pxf_lower_fold(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                    pxf_precision precision);
/* False if the sums would not be exact. */
bool pxf_lower_box(pxf_build *build, const pxf_separable *separable, pxf_signals *signals,
                   pxf_precision precision);
void pxf_lower_median(pxf_build *build, const pxf_median *median, pxf_signals *signals);
void pxf_lower_bilateral(pxf_build *build, const pxf_bilateral *bilateral, pxf_signals *signals,
                         pxf_precision precision);
void pxf_lower_resample(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision);
void pxf_lower_remap(pxf_build *build, const pxf_stage *stage, pxf_signals *signals);
void pxf_lower_warp(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                    pxf_precision precision);

#endif

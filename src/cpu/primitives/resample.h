/* What the ways of resampling share. */
#ifndef PXF_CPU_PRIMITIVES_RESAMPLE_H
#define PXF_CPU_PRIMITIVES_RESAMPLE_H

#include "cpu/primitives/primitives.h"

/* For a stage's first `results`. Sets `heaviest` to the greatest of the weights. */
pxf_filter_bank pxf_build_bank(pxf_build *build, const pxf_resample_axis *axis, int32_t results,
                               float *heaviest);

/* Replaces a run of results by the source pixels that it reads. */
void pxf_bank_cover(const pxf_filter_bank *bank, int32_t *start, int32_t *length);

/* For a node whose `params` begin with its bank. */
pxf_rect pxf_across_needs(const pxf_cpu_node *node, pxf_rect rect);
pxf_rect pxf_down_needs(const pxf_cpu_node *node, pxf_rect rect);

/* A row of one input for each lane of a vector, and as many of each plane that is made of it. */
typedef struct pxf_row_lanes {
    const void *in[PXF_MAX_LANES];
    void *out[PXF_MAX_CHANNELS * PXF_MAX_LANES];
} pxf_row_lanes;

/* From the rows in the request's taps. Lanes beyond a short batch write to `spare_row`. */
void pxf_list_lanes(pxf_row_lanes *lanes, const pxf_cpu_node *node, const pxf_row_request *request,
                    int32_t input, void *spare_row);

/* pxf_signals_from, for a node that goes across. If it `splits`, one signal of whole pixels becomes
 * a plane for each of their samples. */
void pxf_signals_across(pxf_signals *signals, pxf_cpu_node *node, bool splits);

/* Unless `samples` is NULL, the signals are whole pixels to be split, and it has each channel's
 * place in them. */
typedef void pxf_add_axes(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                          pxf_precision precision, const int32_t *samples);

/* Channels that were split from whole pixels are resampled as those, if most are in use. Going
 * across splits them again at no cost. */
void pxf_lower_axes(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                    pxf_precision precision, pxf_add_axes *add_axes);

/* sparse.c: adds both axes as a pxf_add_axes does. False if the stage does not suit it. */
bool pxf_add_sparse(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                    pxf_coding coding, const int32_t *samples);

pxf_stage_access pxf_resample_access(const pxf_pass *pass, const pxf_stage *stage);

#endif

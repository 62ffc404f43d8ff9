/* The ways to find a median that median.c chooses among. */
#ifndef PXF_GPU_GEN_PRIMITIVES_MEDIAN_H
#define PXF_GPU_GEN_PRIMITIVES_MEDIAN_H

#include "gpu/gen/primitives/primitives.h"

/* `values` gets a run of the block's size for each channel. */
void pxf_emit_median_network(pxf_generator *gen, int32_t stage, pxf_at at, pxf_name *values);

/* A whole phase, which leaves the medians in its tile. */
void pxf_emit_sliding_medians(pxf_generator *gen);

/* Counters are bytes while a window has fewer than 256 pixels, and else 16 bits. */
static inline bool pxf_counts_in_bytes(int32_t radius)
{
    return radius <= 7;
}

/* Words for one item's 256 counters, when it slides a histogram. */
static inline int32_t pxf_histogram_words(int32_t radius)
{
    return pxf_counts_in_bytes(radius) ? 64 : 128;
}

#endif

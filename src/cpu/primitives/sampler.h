/* What warps and gathers share: a sampler, and the format of the rows that it makes. */
#ifndef PXF_CPU_PRIMITIVES_SAMPLER_H
#define PXF_CPU_PRIMITIVES_SAMPLER_H

#include "cpu/primitives/primitives.h"

/* For a large source, that of the row this far below is prefetched. */
enum { PXF_ROWS_AHEAD = 8 };

static inline bool pxf_source_outgrows_cache(const pxf_cpu_node *source)
{
    enum { CACHED_BYTES = 1 << 20 };
    return (int64_t)source->width * source->height * pxf_node_pixel_bytes(source) > CACHED_BYTES;
}

/* Has `node` make `signals` from the whole pixels of `source`, in which channel c is the sample
 * samples[c]. The signals come with the bounds of the source's. Returns the node's parameters. */
pxf_sampler *pxf_build_sampling(pxf_build *build, pxf_cpu_node *node, const pxf_warp *warp,
                                const pxf_cpu_node *source, const int32_t *samples,
                                pxf_signals *signals, pxf_precision precision);

#endif

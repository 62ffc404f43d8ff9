/* Propagations. A network stores its input as bytes at the start of each row of the pass's slot,
 * and these then turn that slot into the result. */
#ifndef PXF_CPU_NETWORK_PROPAGATE_H
#define PXF_CPU_NETWORK_PROPAGATE_H

#include "base/pool.h"
#include "cpu/rows/rows.h"

/* The slot is whole, and as pxf_view_lay_out makes it. */
typedef struct pxf_propagation_job {
    const pxf_rows *rows;
    pxf_pool *pool;
    int32_t threads; /* 1, or all of the pool's */
    uint8_t *data;
    ptrdiff_t stride;
    int32_t width, height;
    uint8_t *scratch; /* aligned to 64 */
} pxf_propagation_job;

typedef struct pxf_propagator {
    size_t (*scratch_bytes)(const pxf_propagation_job *job);
    void (*run)(const pxf_propagation_job *job);
} pxf_propagator;

extern const pxf_propagator pxf_reach_propagator, pxf_distance_propagator;

static inline void pxf_propagation_run_tasks(const pxf_propagation_job *job, int32_t count,
                                             pxf_task *task, void *context)
{
    if (job->threads > 1)
        pxf_pool_run(job->pool, count, task, context);
    for (int32_t i = 0; job->threads == 1 && i < count; i++)
        task(context, i, 0);
}

#endif

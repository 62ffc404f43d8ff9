/* The scratch memory of the threads that run one network. It only grows, so that runs and bindings
 * that need no more than earlier ones allocate nothing. A zeroed pxf_workers is ready for use. */
#ifndef PXF_CPU_NETWORK_WORKERS_H
#define PXF_CPU_NETWORK_WORKERS_H

#include "cpu/network/tally.h"

typedef struct pxf_worker {
    pxf_flow flow;
    pxf_tally *tally;
    uint8_t *memory; /* for the rows of its rings */
    size_t capacity;
} pxf_worker;

/* One block, with a part for each worker: its pxf_worker, its rings, its tally and its rows. Parts
 * share no cache line. */
typedef struct pxf_workers {
    uint8_t *block;
    size_t block_bytes, part_bytes;
    int32_t count; /* that are set up; make it 0 when the network changes */
} pxf_workers;

/* Sets up at least `count` workers with room for `capacity` bytes of rows each. If that takes any
 * change, all their layouts are lost. False when memory runs out. */
bool pxf_workers_reserve(pxf_workers *workers, const pxf_rows *rows, const pxf_network *network,
                         int32_t count, size_t capacity);
void pxf_workers_free(pxf_workers *workers);

static inline pxf_worker *pxf_worker_at(const pxf_workers *workers, int32_t index)
{
    return (pxf_worker *)(workers->block + index * workers->part_bytes);
}

#endif

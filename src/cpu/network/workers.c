#include "cpu/network/workers.h"

#include <stdlib.h>

enum { CACHE_LINE_BYTES = 64 };

/* An eighth more than is asked for keeps a series of slightly larger images from each allocating.
 */
static bool grow(pxf_workers *workers, size_t part_bytes, int32_t count)
{
    size_t bytes;
    void *block;
    if (__builtin_mul_overflow(part_bytes + part_bytes / 8, (size_t)count, &bytes) ||
        posix_memalign(&block, CACHE_LINE_BYTES, bytes) != 0)
        return false;
    free(workers->block);
    workers->block = block;
    workers->block_bytes = bytes;
    return true;
}

bool pxf_workers_reserve(pxf_workers *workers, const pxf_rows *rows, const pxf_network *network,
                         int32_t count, size_t capacity)
{
    if (count <= workers->count && capacity <= pxf_worker_at(workers, 0)->capacity)
        return true;
    const size_t rings = pxf_round_up(sizeof(pxf_worker), CACHE_LINE_BYTES);
    const size_t tally =
        rings + pxf_round_up(network->node_count * sizeof(pxf_ring), CACHE_LINE_BYTES);
    const size_t memory =
        tally +
        pxf_round_up(network->reduce ? pxf_tally_bytes(network->reduce) : 0, CACHE_LINE_BYTES);
    const size_t least = memory + pxf_round_up(capacity, CACHE_LINE_BYTES);
    if (workers->block_bytes / count < least && !grow(workers, least, count))
        return false;
    workers->count = count;
    workers->part_bytes = workers->block_bytes / count / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    for (int32_t i = 0; i < count; i++) {
        uint8_t *part = (uint8_t *)pxf_worker_at(workers, i);
        *pxf_worker_at(workers, i) = (pxf_worker){
            .flow = {.rows = rows, .network = network, .rings = (pxf_ring *)(part + rings)},
            .tally = (pxf_tally *)(part + tally),
            .memory = part + memory,
            .capacity = workers->part_bytes - memory};
    }
    return true;
}

void pxf_workers_free(pxf_workers *workers)
{
    free(workers->block);
    *workers = (pxf_workers){0};
}

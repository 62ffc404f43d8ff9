#include "engine/spares.h"

#include <assert.h>
#include <string.h>

static pxf_spare remove_at(pxf_spares *spares, int32_t index)
{
    assert(index >= 0 && index < spares->count);
    pxf_spare *buffers = spares->buffers, removed = buffers[index];
    spares->count--;
    spares->bytes -= removed.bytes;
    memmove(buffers + index, buffers + index + 1, (size_t)(spares->count - index) * sizeof removed);
    return removed;
}

static bool has_room(const pxf_spares *spares, uint64_t bytes)
{
    return spares->count < PXF_MAX_SPARES && bytes <= spares->limit - spares->bytes;
}

pxf_spare pxf_spares_take(pxf_spares *spares, size_t bytes)
{
    pthread_mutex_lock(&spares->lock);
    int32_t best = -1;
    for (int32_t i = 0; i < spares->count; i++) {
        size_t held = spares->buffers[i].bytes;
        if (held >= bytes && held / 2 <= bytes && (best < 0 || held < spares->buffers[best].bytes))
            best = i;
    }
    pxf_spare taken = best < 0 ? (pxf_spare){0} : remove_at(spares, best);
    pthread_mutex_unlock(&spares->lock);
    return taken;
}

bool pxf_spares_keep(pxf_spares *spares, pxf_spare buffer)
{
    pthread_mutex_lock(&spares->lock);
    bool kept = has_room(spares, buffer.bytes);
    if (kept) {
        spares->buffers[spares->count++] = buffer;
        spares->bytes += buffer.bytes;
    }
    pthread_mutex_unlock(&spares->lock);
    return kept;
}

/* The lock is not held over the driver's call, which may be slow. */
static void free_oldest(pxf_spares *spares, pxf_queue *queue, uint64_t wanted_bytes)
{
    for (bool done = false; !done;) {
        pthread_mutex_lock(&spares->lock);
        done = spares->count == 0 || has_room(spares, wanted_bytes);
        pxf_memory *oldest = done ? NULL : remove_at(spares, 0).memory;
        pthread_mutex_unlock(&spares->lock);
        pxf_memory_destroy(queue, oldest);
    }
}

bool pxf_spares_make_room(pxf_spares *spares, pxf_queue *queue, size_t bytes)
{
    if (bytes <= spares->limit)
        free_oldest(spares, queue, bytes);
    return bytes <= spares->limit;
}

void pxf_spares_clear(pxf_spares *spares, pxf_queue *queue)
{
    free_oldest(spares, queue, UINT64_MAX);
}

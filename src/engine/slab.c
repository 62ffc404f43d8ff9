#include "engine/slab.h"

#include "base/system.h"

#include <assert.h>
#include <stdlib.h>

pxf_slab *pxf_slab_create(size_t storage_count)
{
    if (storage_count > (PTRDIFF_MAX - sizeof(pxf_slab)) / sizeof(pxf_storage))
        return NULL;
    pxf_slab *slab = malloc(sizeof *slab + storage_count * sizeof(pxf_storage));
    if (slab)
        *slab = (pxf_slab){.references = 1, .storage_count = storage_count};
    return slab;
}

void pxf_slab_adopt(pxf_slab *slab, pxf_device *device, pxf_memory *memory)
{
    assert(!slab->device && !slab->memory);
    slab->device = pxf_device_retain(device);
    slab->memory = memory;
}

pxf_status pxf_slab_allocate_buffer(pxf_slab *slab, pxf_device *device, size_t bytes,
                                    pxf_error *error)
{
    pxf_spare buffer = pxf_spares_take(&device->spares, bytes);
    if (!buffer.memory) {
        /* Ragged batches never have the same total twice, so leave the next one some room. */
        uint64_t limit = pxf_gpu_get_limits(pxf_device_named_gpu(device))->buffer_bytes;
        buffer.bytes = slab->storage_count > 1 ? PXF_MIN(bytes + bytes / 8, limit) : bytes;
        pxf_queue *queue;
        PXF_TRY(pxf_device_enter(device, &queue, error));
        pxf_status status = pxf_memory_create_buffer(queue, buffer.bytes, &buffer.memory, error);
        if (status == PXF_ERROR_MEMORY) {
            pxf_spares_clear(&device->spares, queue);
            buffer.bytes = bytes;
            status = pxf_memory_create_buffer(queue, bytes, &buffer.memory, error);
        }
        pxf_device_leave(device);
        PXF_TRY(status);
    }
    pxf_slab_adopt(slab, device, buffer.memory);
    slab->buffer_bytes = buffer.bytes;
    return PXF_OK;
}

/* Pinned memory is scarce and only a matter of speed, so plain memory may stand in for it. */
bool pxf_slab_allocate_host(pxf_slab *slab, pxf_device *device, size_t bytes)
{
    pxf_queue *queue;
    if (device && pxf_device_home_gpu(device) && pxf_device_enter(device, &queue, NULL) == PXF_OK) {
        pxf_memory *pinned;
        void *host;
        if (pxf_memory_create_pinned(queue, bytes, &pinned, &host, NULL) == PXF_OK) {
            pxf_slab_adopt(slab, device, pinned);
            slab->host = host;
        }
        pxf_device_leave(device);
    }
    if (!slab->host)
        slab->host = pxf_pixels_alloc(bytes);
    return slab->host != NULL;
}

/* A driver frees a buffer only after the commands that use it, but we would lend it again at once.
 * So a buffer becomes a spare only while no run has been left under way. */
static void release_memory(const pxf_slab *slab)
{
    pxf_device *device = slab->device;
    bool reusable =
        pxf_slab_is_own_buffer(slab) && !pxf_gpu_has_unwaited_work(pxf_device_named_gpu(device));
    pxf_spare buffer = {slab->memory, slab->buffer_bytes};
    if (reusable && pxf_spares_keep(&device->spares, buffer))
        return;
    pxf_queue *queue;
    if (pxf_device_enter(device, &queue, NULL) != PXF_OK)
        return;
    /* Newer buffers are likelier to suit the next slab, so the oldest spares make way. */
    bool kept = reusable && pxf_spares_make_room(&device->spares, queue, buffer.bytes) &&
                pxf_spares_keep(&device->spares, buffer);
    if (!kept)
        pxf_memory_destroy(queue, slab->memory);
    pxf_device_leave(device);
}

void pxf_slab_release(pxf_slab *slab)
{
    if (!slab || atomic_fetch_sub(&slab->references, 1) > 1)
        return;
    if (!slab->memory)
        free(slab->host);
    else if (!pxf_memory_is_address_space(slab->memory))
        release_memory(slab);
    pxf_device_close(slab->device);
    free(slab);
}

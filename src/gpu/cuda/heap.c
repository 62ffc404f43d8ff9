#include "gpu/cuda/heap.h"

enum { FIRST_BLOCK_BYTES = 2 << 20, PIECE_ALIGN = 256 };

static pxf_status grow(pxf_queue *queue, pxf_cuda_heap *heap, pxf_memory_kind kind, size_t least,
                       pxf_error *error)
{
    size_t total = 0;
    for (int32_t i = 0; i < heap->count; i++)
        total += heap->blocks[i].bytes;
    pxf_memory memory = {.kind = kind,
                         .bytes = PXF_MAX(PXF_MAX(least, total / 2), (size_t)FIRST_BLOCK_BYTES)};
    const pxf_driver *driver = queue->gpu->driver;
    PXF_TRY(driver->enter(queue->gpu, error));
    const pxf_status status = pxf_cuda_create_memory(queue, &memory, error);
    driver->leave(queue->gpu);
    PXF_TRY(status);
    heap->pinned = kind == PXF_MEMORY_PINNED;
    heap->blocks[heap->count].start = memory.handle.pointer;
    heap->blocks[heap->count++].bytes = memory.bytes;
    return PXF_OK;
}

pxf_status pxf_cuda_heap_take(pxf_queue *queue, pxf_cuda_heap *heap, pxf_memory_kind kind,
                              size_t bytes, uint8_t **start, pxf_error *error)
{
    bytes = pxf_round_up(bytes, PIECE_ALIGN);
    int32_t at = 0;
    while (at < heap->count && heap->blocks[at].bytes - heap->blocks[at].used < bytes)
        at++;
    if (at == heap->count)
        PXF_TRY(grow(queue, heap, kind, bytes, error));
    *start = heap->blocks[at].start + heap->blocks[at].used;
    heap->blocks[at].used += bytes;
    return PXF_OK;
}

void pxf_cuda_heap_empty(pxf_cuda_heap *heap)
{
    for (int32_t i = 0; i < heap->count; i++)
        heap->blocks[i].used = 0;
}

void pxf_cuda_heap_free(const pxf_cu *cu, pxf_cuda_heap *heap)
{
    for (int32_t i = 0; i < heap->count; i++) {
        if (heap->pinned)
            cu->MemFreeHost(heap->blocks[i].start);
        else
            cu->MemFree((uintptr_t)heap->blocks[i].start);
    }
    *heap = (pxf_cuda_heap){0};
}

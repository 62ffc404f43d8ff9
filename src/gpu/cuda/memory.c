/* Memory, and copies. All of it has unified addresses, and a texture is a buffer of packed rows. */
#include "gpu/cuda/cuda.h"

pxf_status pxf_cuda_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    if (memory->kind == PXF_MEMORY_PINNED) {
        PXF_TRY(pxf_cu_check(
            cu->MemHostAlloc(&memory->handle.pointer, memory->bytes, PXF_CU_HOST_PORTABLE),
            "pin host memory", error));
        memory->host = memory->handle.pointer;
        memory->address = (uintptr_t)memory->host;
        return PXF_OK;
    }
    PXF_TRY(pxf_cu_check(cu->MemAlloc(&memory->address, memory->bytes), "allocate memory", error));
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared. */
    memory->handle.pointer = (void *)(uintptr_t)memory->address;
    return PXF_OK;
}

pxf_status pxf_cuda_adopt_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    pxf_cu_address base;
    size_t bytes;
    memory->address = (uintptr_t)memory->handle.pointer;
    if (pxf_cu_of(queue)->MemGetAddressRange(&base, &bytes, memory->address))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%p is not in the memory of %s",
                        memory->handle.pointer, queue->gpu->info.name);
    memory->bytes = bytes - (memory->address - base);
    return PXF_OK;
}

/* Both calls wait for the commands that may still use the memory. */
void pxf_cuda_destroy_memory(pxf_queue *queue, pxf_memory *memory)
{
    if (memory->host)
        pxf_cu_of(queue)->MemFreeHost(memory->host);
    else if (!memory->adopted)
        pxf_cu_of(queue)->MemFree(memory->address);
}

static pxf_cu_rows rows_of(const pxf_copy_region *region)
{
    const pxf_memory *memory = region->memory;
    pxf_cu_rows rows = {.memory_type = PXF_CU_MEMORY_UNIFIED,
                        .address = memory->address + region->offset,
                        .pitch = region->stride};
    if (memory->kind == PXF_MEMORY_TEXTURE) {
        rows.pitch = pxf_image_row_bytes(&memory->shape);
        rows.address = memory->address + rows.pitch * (size_t)region->y +
                       rows.pitch / (size_t)memory->shape.width * (size_t)region->x;
    }
    return rows;
}

static pxf_status set_fence(pxf_queue *queue, void **fence, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_cu_event event;
    PXF_TRY(pxf_cu_check(cu->EventCreate(&event, PXF_CU_EVENT_DISABLE_TIMING), "create an event",
                         error));
    pxf_status status =
        pxf_cu_check(cu->EventRecord(event, queue->native), "record an event", error);
    if (status == PXF_OK)
        *fence = event;
    else
        cu->EventDestroy(event);
    return status;
}

pxf_status pxf_cuda_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                         pxf_extent extent, void **fence, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    const pxf_cu_copy copy = {rows_of(from), rows_of(to), extent.row_bytes, (size_t)extent.rows};
    const bool one_run =
        copy.rows == 1 || (copy.from.pitch == copy.row_bytes && copy.to.pitch == copy.row_bytes);
    PXF_TRY(pxf_cu_check(one_run ? cu->MemcpyAsync(copy.to.address, copy.from.address,
                                                   copy.row_bytes * copy.rows, queue->native)
                                 : cu->Memcpy2DAsync(&copy, queue->native),
                         "copy pixels", error));
    return fence ? set_fence(queue, fence, error) : PXF_OK;
}

pxf_status pxf_cuda_wait(pxf_queue *queue, void *fence, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    pxf_cu_result result = cu->EventSynchronize(fence);
    cu->EventDestroy(fence);
    return pxf_cu_check(result, "finish its commands", error);
}

pxf_status pxf_cuda_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error)
{
    size = memory->kind == PXF_MEMORY_TEXTURE ? memory->bytes : size;
    return pxf_cu_check(pxf_cu_of(queue)->MemsetD8Async(memory->address, 0, size, queue->native),
                        "clear memory", error);
}

/* Memory, and copies. All of it has unified addresses, and a texture is a buffer of packed rows. */
#include "gpu/cuda/cuda.h"

enum { MOST_PITCH = INT32_MAX }; /* of CUDA's own copies of rows */

static size_t room_before(const pxf_memory *memory)
{
    return memory->kind == PXF_MEMORY_TEXTURE ? 4 * (size_t)PXF_FRONT_UNIT : 0;
}

static void set_address(pxf_memory *memory, uint64_t address)
{
    memory->address = address;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared. */
    memory->handle.pointer = (void *)(uintptr_t)address;
}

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
    /* Users' kernels work on a texture itself, and a stray access would end the whole context. */
    const size_t bytes = memory->kind == PXF_MEMORY_TEXTURE
                             ? pxf_guarded_bytes(queue->gpu, &memory->shape)
                             : memory->bytes;
    PXF_TRY(pxf_cu_check(cu->MemAlloc(&memory->address, room_before(memory) + bytes),
                         "allocate memory", error));
    set_address(memory, memory->address + room_before(memory));
    return PXF_OK;
}

pxf_status pxf_cuda_create_part(pxf_queue *queue, pxf_memory *memory, pxf_error *error)
{
    (void)queue;
    (void)error;
    set_address(memory, memory->whole->address + pxf_memory_front(memory));
    return PXF_OK;
}

/* A device is its own ordinal. */
bool pxf_cuda_owns_address(const pxf_gpu *gpu, uint64_t address)
{
    const pxf_cuda *cuda = gpu->native;
    int ordinal = -1;
    cuda->cu->PointerGetAttribute(&ordinal, PXF_CU_POINTER_DEVICE, address);
    return ordinal == cuda->device;
}

/* Both calls wait for the commands that may still use the memory. */
void pxf_cuda_destroy_memory(pxf_queue *queue, pxf_memory *memory)
{
    if (memory->host)
        pxf_cu_of(queue)->MemFreeHost(memory->host);
    else if (!memory->whole)
        pxf_cu_of(queue)->MemFree(memory->address - room_before(memory));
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
        pxf_cu_check(cu->EventRecord(event, pxf_cuda_stream(queue)), "record an event", error);
    if (status == PXF_OK)
        *fence = event;
    else
        cu->EventDestroy(event);
    return status;
}

static pxf_cuda_samples samples_of(const pxf_copy_region *region, pxf_cu_rows rows)
{
    return (pxf_cuda_samples){rows.address, (int64_t)rows.pitch, region->pixel_stride,
                              region->channel_stride};
}

static pxf_status start_copy(pxf_queue *queue, const pxf_copy_region *from,
                             const pxf_copy_region *to, pxf_extent extent, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    const pxf_cu_copy copy = {rows_of(from), rows_of(to), extent.row_bytes, (size_t)extent.rows};
    if (pxf_region_is_strided(from, extent) || pxf_region_is_strided(to, extent) ||
        (copy.rows > 1 && PXF_MAX(copy.from.pitch, copy.to.pitch) > MOST_PITCH))
        return pxf_cuda_gather(queue, samples_of(from, copy.from), samples_of(to, copy.to), extent,
                               error);
    const bool one_run =
        copy.rows == 1 || (copy.from.pitch == copy.row_bytes && copy.to.pitch == copy.row_bytes);
    pxf_cu_stream stream = pxf_cuda_stream(queue);
    return pxf_cu_check(one_run ? cu->MemcpyAsync(copy.to.address, copy.from.address,
                                                  copy.row_bytes * copy.rows, stream)
                                : cu->Memcpy2DAsync(&copy, stream),
                        "copy pixels", error);
}

pxf_status pxf_cuda_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                         pxf_extent extent, void **fence, pxf_error *error)
{
    PXF_TRY(start_copy(queue, from, to, extent, error));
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
    return pxf_cu_check(
        pxf_cu_of(queue)->MemsetD8Async(memory->address, 0, size, pxf_cuda_stream(queue)),
        "clear memory", error);
}

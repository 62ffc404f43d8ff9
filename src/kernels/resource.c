#include "kernels/resource.h"

#include "kernels/element.h"

enum { SPARE_ELEMENTS = 1 << 16, MOST_GUARD_BYTES = 256 << 20, MOST_FRONT_BYTES = 4 << 20 };

static bool is_guarded(const pxf_entry *entry, const pxf_variable *variable)
{
    return entry->dialect->guards_buffers && !variable->table;
}

static pxf_resource_size buffer_size(const pxf_entry *entry, const pxf_variable *variable,
                                     size_t used, size_t room)
{
    used = PXF_MAX(used, variable->least_bytes);
    const size_t front =
        PXF_MIN(PXF_MAX(pxf_element_bytes(variable), 4) * SPARE_ELEMENTS, MOST_FRONT_BYTES);
    return (pxf_resource_size){
        .bytes_in_use = used,
        .front = is_guarded(entry, variable) ? pxf_round_up(front, PXF_FRONT_UNIT) : 0,
        .bytes = PXF_MAX(pxf_round_up(used, 16), room)};
}

pxf_resource_size pxf_resource_for_pixels(const pxf_entry *entry, const pxf_variable *variable,
                                          const pxf_image *shape)
{
    if (variable->info.kind == PXF_VARIABLE_IMAGE)
        return (pxf_resource_size){.shape = pxf_image_shape(shape),
                                   .format = entry->dialect->format(variable, shape)};
    const pxf_gpu *gpu = entry->queue->gpu;
    return buffer_size(entry, variable, pxf_image_bytes(shape),
                       is_guarded(entry, variable) ? pxf_guarded_bytes(gpu, shape) : 0);
}

pxf_resource_size pxf_resource_for_elements(const pxf_entry *entry, const pxf_variable *variable,
                                            int64_t length, int64_t work_items)
{
    const size_t stride = pxf_element_bytes(variable), used = (size_t)length * stride;
    if (!is_guarded(entry, variable))
        return buffer_size(entry, variable, used, PXF_LEAST_TABLE_BYTES);
    const size_t reach = (size_t)(PXF_MAX(length, work_items) + SPARE_ELEMENTS) * stride;
    const size_t most = PXF_MIN(used + MOST_GUARD_BYTES, entry->queue->gpu->largest_buffer);
    return buffer_size(entry, variable, used, PXF_MIN(reach, most));
}

static bool has_size(const pxf_memory *memory, const pxf_resource_size *size)
{
    if (!pxf_memory_is_texture(memory))
        return memory && memory->bytes == size->bytes;
    return memory->format == size->format && pxf_shape_equal(&memory->shape, &size->shape);
}

pxf_status pxf_resource_reserve(pxf_queue *queue, const pxf_resource_size *size, const char *name,
                                pxf_memory **memory, pxf_error *error)
{
    const pxf_gpu *gpu = queue->gpu;
    if (size->bytes_in_use > gpu->limits.buffer_bytes)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s takes %zu bytes, and is too large for a kernel's buffer on %s", name,
                        size->bytes_in_use, gpu->info.name);
    if (has_size(*memory, size))
        return PXF_OK;
    pxf_memory_destroy(queue, *memory);
    return size->bytes
               ? pxf_memory_create_with_front(queue, size->front, size->bytes, memory, error)
               : pxf_memory_create_native(queue, &size->shape, size->format, memory, error);
}

pxf_status pxf_resource_add_front(pxf_queue *queue, const pxf_resource_size *size,
                                  pxf_memory *memory, pxf_error *error)
{
    if (!size->front || memory->whole || size->front + size->bytes > queue->gpu->largest_buffer)
        return PXF_OK;
    pxf_memory *other;
    PXF_TRY(pxf_memory_create_with_front(queue, size->front, size->bytes, &other, error));
    const pxf_memory plain = *memory;
    *memory = *other;
    *other = plain;
    pxf_memory_destroy(queue, other);
    return PXF_OK;
}

pxf_status pxf_resource_clear(pxf_queue *queue, const pxf_resource_size *size, pxf_memory *memory,
                              pxf_error *error)
{
    if (pxf_memory_is_texture(memory))
        return pxf_queue_clear(queue, memory, error);
    const size_t bytes = PXF_MAX(size->bytes_in_use, PXF_LEAST_TABLE_BYTES);
    return pxf_queue_zero(queue, memory, PXF_MIN(bytes, memory->bytes), error);
}

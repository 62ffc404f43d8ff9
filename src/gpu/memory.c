/* Buffers, textures and pinned host memory. */
#include "gpu/native.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* `texels` are those of a volume, or NULL. */
static pxf_status create_with(pxf_queue *queue, pxf_memory wanted, const float *texels,
                              pxf_memory **result, pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    *result = NULL;
    PXF_TRY(pxf_queue_check(queue, error));
    if (!wanted.adopted && wanted.bytes == 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "GPU memory cannot be empty");
    if (wanted.bytes > gpu->largest_buffer)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%zu bytes are too many for %s, which allocates at most %" PRIu64
                        " in one piece",
                        wanted.bytes, gpu->info.name, gpu->largest_buffer);
    pxf_memory *memory = malloc(sizeof *memory);
    if (!memory)
        return pxf_fail_memory(error, "GPU memory");
    *memory = wanted;
    memory->gpu = gpu;
    pxf_status status = wanted.adopted ? gpu->driver->adopt_memory(queue, memory, error)
                        : wanted.whole ? gpu->driver->create_part(queue, memory, error)
                        : texels       ? gpu->driver->create_volume(queue, memory, texels, error)
                                       : gpu->driver->create_memory(queue, memory, error);
    if (status == PXF_OK)
        *result = memory;
    else
        free(memory);
    return status;
}

static pxf_status create(pxf_queue *queue, pxf_memory wanted, pxf_memory **result, pxf_error *error)
{
    return create_with(queue, wanted, NULL, result, error);
}

pxf_status pxf_memory_create_buffer(pxf_queue *queue, size_t bytes, pxf_memory **memory,
                                    pxf_error *error)
{
    return create(queue, (pxf_memory){.kind = PXF_MEMORY_BUFFER, .bytes = bytes}, memory, error);
}

pxf_status pxf_memory_create_with_front(pxf_queue *queue, size_t front, size_t bytes,
                                        pxf_memory **memory, pxf_error *error)
{
    if (!front || front + bytes > queue->gpu->largest_buffer)
        return pxf_memory_create_buffer(queue, bytes, memory, error);
    assert(queue->gpu->driver->create_part && front % PXF_FRONT_UNIT == 0);
    *memory = NULL;
    pxf_memory part = {.kind = PXF_MEMORY_BUFFER, .bytes = bytes};
    PXF_TRY(pxf_memory_create_buffer(queue, front + bytes, &part.whole, error));
    pxf_status status = pxf_queue_zero(queue, part.whole, front, error);
    if (status == PXF_OK)
        status = create(queue, part, memory, error);
    if (status != PXF_OK)
        pxf_memory_destroy(queue, part.whole);
    return status;
}

bool pxf_gpu_has_format(const pxf_gpu *gpu, const pxf_image *shape, uint32_t format)
{
    return !gpu->driver->has_format || gpu->driver->has_format(gpu, shape, format);
}

pxf_status pxf_memory_create_native(pxf_queue *queue, const pxf_image *shape, uint32_t format,
                                    pxf_memory **memory, pxf_error *error)
{
    const pxf_gpu *gpu = queue->gpu;
    *memory = NULL;
    if (pxf_layout_describe(shape->layout)->yuv || pxf_texel_samples(shape) == 3)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a texture has 1, 2 or 4 samples for each pixel, so cannot be %s",
                        pxf_layout_name(shape->layout));
    if (shape->bands || pxf_image_is_planar(shape) ||
        pxf_type_describe(shape->type)->basic != shape->type)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a texture holds packed pixels of u8, u16 or f32, and not %s%s %s",
                        pxf_image_is_planar(shape) ? "planar " : "", pxf_layout_name(shape->layout),
                        pxf_type_name(shape->type));
    if (!pxf_gpu_has_format(gpu, shape, format))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s has no textures of %s %s", gpu->info.name,
                        pxf_layout_name(shape->layout), pxf_type_name(shape->type));
    if (PXF_MAX(shape->width, shape->height) > gpu->limits.texture_side)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "an image of %dx%d is too large for %s, whose textures have sides of at "
                        "most %d",
                        shape->width, shape->height, gpu->info.name, gpu->limits.texture_side);
    pxf_memory wanted = {.kind = PXF_MEMORY_TEXTURE,
                         .bytes = pxf_image_bytes(shape),
                         .shape = pxf_image_shape(shape),
                         .format = format};
    return create(queue, wanted, memory, error);
}

pxf_status pxf_memory_create_texture(pxf_queue *queue, const pxf_image *shape, pxf_memory **memory,
                                     pxf_error *error)
{
    return pxf_memory_create_native(queue, shape, 0, memory, error);
}

pxf_status pxf_memory_create_volume(pxf_queue *queue, int32_t side, uint32_t format,
                                    const float *texels, pxf_memory **memory, pxf_error *error)
{
    assert(queue->gpu->driver->create_volume);
    const pxf_image slice = {.width = side, .height = side, .type = PXF_F32, .layout = PXF_RGBA};
    const pxf_memory wanted = {.kind = PXF_MEMORY_TEXTURE,
                               .bytes = pxf_image_bytes(&slice) * (size_t)side,
                               .shape = slice,
                               .format = format};
    return create_with(queue, wanted, texels, memory, error);
}

size_t pxf_guarded_bytes(const pxf_gpu *gpu, const pxf_image *shape)
{
    enum { GUARDED_WIDTH = 8192, MOST_GUARD_BYTES = 1 << 30 };
    size_t used = pxf_image_bytes(shape);
    size_t wanted = pxf_plane_row_bytes(shape, 0, PXF_MAX(shape->width, GUARDED_WIDTH)) *
                    (size_t)(shape->height + PXF_GUARDED_ROWS);
    return PXF_MAX(used, PXF_MIN(PXF_MIN(wanted, used + MOST_GUARD_BYTES), gpu->largest_buffer));
}

pxf_status pxf_memory_create_pinned(pxf_queue *queue, size_t bytes, pxf_memory **memory,
                                    void **host, pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    PXF_TRY(create(queue, (pxf_memory){.kind = PXF_MEMORY_PINNED, .bytes = bytes}, memory, error));
    *host = (*memory)->host;
    pthread_mutex_lock(&gpu->pinned_lock);
    (*memory)->next = gpu->pinned;
    gpu->pinned = *memory;
    pthread_mutex_unlock(&gpu->pinned_lock);
    return PXF_OK;
}

pxf_status pxf_memory_adopt(pxf_queue *queue, pxf_native object, pxf_image *shape,
                            pxf_memory **memory, pxf_error *error)
{
    assert(object.api == queue->gpu->info.api);
    pxf_memory wanted = {.handle = object.handle, .adopted = true, .shown = true};
    PXF_TRY(create(queue, wanted, memory, error));
    if (pxf_memory_is_texture(*memory))
        *shape = (*memory)->shape;
    return PXF_OK;
}

pxf_memory *pxf_memory_find_pinned(pxf_gpu *gpu, const uint8_t *first, size_t size)
{
    pthread_mutex_lock(&gpu->pinned_lock);
    pxf_memory *memory = gpu->pinned;
    while (memory && (size > memory->bytes ||
                      (uintptr_t)first - (uintptr_t)memory->host > memory->bytes - size))
        memory = memory->next;
    pthread_mutex_unlock(&gpu->pinned_lock);
    return memory;
}

static void forget_pinned(pxf_gpu *gpu, const pxf_memory *memory)
{
    pthread_mutex_lock(&gpu->pinned_lock);
    for (pxf_memory **link = &gpu->pinned; *link; link = &(*link)->next)
        if (*link == memory) {
            *link = memory->next;
            break;
        }
    pthread_mutex_unlock(&gpu->pinned_lock);
}

void pxf_memory_destroy(pxf_queue *queue, pxf_memory *memory)
{
    if (!memory)
        return;
    if (memory->kind == PXF_MEMORY_PINNED)
        forget_pinned(memory->gpu, memory);
    if (queue->capturing) {
        memory->next = queue->captured;
        queue->captured = memory;
        return;
    }
    if (pxf_queue_enter(queue, NULL) == PXF_OK) {
        queue->gpu->driver->destroy_memory(queue, memory);
        if (memory->whole)
            queue->gpu->driver->destroy_memory(queue, memory->whole);
        pxf_queue_leave(queue);
    }
    free(memory->whole);
    free(memory);
}

bool pxf_memory_is_texture(const pxf_memory *memory)
{
    return memory && memory->kind == PXF_MEMORY_TEXTURE;
}

pxf_memory *pxf_gpu_address_space(pxf_gpu *gpu)
{
    assert(gpu->driver->owns_address);
    return &gpu->address_space;
}

bool pxf_memory_is_address_space(const pxf_memory *memory)
{
    return memory && memory == &memory->gpu->address_space;
}

pxf_status pxf_gpu_check_range(const pxf_gpu *gpu, pxf_byte_range range, pxf_error *error)
{
    if (range.first < range.end && gpu->driver->owns_address(gpu, range.first) &&
        gpu->driver->owns_address(gpu, range.end - 1))
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "the image lies from %#" PRIxPTR " to %#" PRIxPTR
                    ", which is not in the memory of %s (%s)",
                    range.first, range.end, gpu->info.id, gpu->info.name);
}

uint64_t pxf_memory_address(const pxf_memory *memory)
{
    return memory->address;
}

bool pxf_memory_same(const pxf_memory *a, const pxf_memory *b)
{
    return a->gpu == b->gpu && a->kind == b->kind && a->handle.name == b->handle.name &&
           a->handle.pointer == b->handle.pointer;
}

pxf_status pxf_buffer_check(const pxf_queue *queue, const pxf_memory *memory, size_t offset,
                            size_t size, pxf_error *error)
{
    PXF_TRY(pxf_queue_check(queue, error));
    if (!memory || memory->gpu != queue->gpu || memory->kind != PXF_MEMORY_BUFFER)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the memory is not a buffer of %s",
                        queue->gpu->info.id);
    if (size > memory->bytes || offset > memory->bytes - size)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%zu bytes at %zu lie outside a buffer of %zu",
                        size, offset, memory->bytes);
    return PXF_OK;
}

pxf_status pxf_queue_zero(pxf_queue *queue, pxf_memory *buffer, size_t size, pxf_error *error)
{
    PXF_TRY(pxf_buffer_check(queue, buffer, 0, size, error));
    return size ? queue->gpu->driver->zero(queue, buffer, size, error) : PXF_OK;
}

pxf_status pxf_queue_clear(pxf_queue *queue, pxf_memory *texture, pxf_error *error)
{
    PXF_TRY(pxf_queue_check(queue, error));
    return queue->gpu->driver->zero(queue, texture, 0, error);
}

pxf_status pxf_queue_read_words(pxf_queue *queue, pxf_memory *texture, int32_t *words,
                                bool *is_signed, pxf_error *error)
{
    assert(queue->gpu->driver->read_words);
    PXF_TRY(pxf_queue_check(queue, error));
    return queue->gpu->driver->read_words(queue, texture, words, is_signed, error);
}

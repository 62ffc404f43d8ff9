/* Copies between the host, buffers and textures: checks each, and picks its route. */
#include "gpu/staging.h"

#include <string.h>

enum { FLAT_ROW_BYTES = 64 << 10 };

/* More are copied by several threads, and a piece at a time. */
enum { MOST_PACKED_BYTES = 1 << 20 };

static size_t span_bytes(size_t stride, pxf_extent extent)
{
    return (size_t)(extent.rows - 1) * stride + extent.row_bytes;
}

static size_t texel_bytes(const pxf_memory *texture)
{
    return pxf_plane_row_bytes(&texture->shape, 0, 1);
}

static pxf_status texture_rows(const pxf_queue *queue, const pxf_view *view, pxf_rect rect,
                               pxf_copy_region *rows, pxf_error *error)
{
    const pxf_image *held = &view->memory->shape;
    rect.x -= view->origin_x;
    rect.y -= view->origin_y;
    if (view->memory->gpu != queue->gpu || held->type != view->shape.type ||
        pxf_layout_describe(view->shape.layout)->yuv ||
        pxf_texel_samples(held) != pxf_texel_samples(&view->shape) ||
        !pxf_rect_contains(pxf_image_rect(held), rect))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a texture does not hold the pixels of a copy");
    *rows = (pxf_copy_region){.memory = view->memory, .x = rect.x, .y = rect.y};
    return PXF_OK;
}

static pxf_status device_rows(const pxf_queue *queue, const pxf_view *view, int32_t plane,
                              pxf_rect rect, pxf_extent extent, pxf_copy_region *rows,
                              pxf_error *error)
{
    if (pxf_memory_is_texture(view->memory))
        return texture_rows(queue, view, rect, rows, error);
    const bool any_strides = pxf_memory_is_address_space(view->memory);
    if (rect.x < view->origin_x || rect.y < view->origin_y ||
        (!any_strides && view->plane[plane].stride < (ptrdiff_t)extent.row_bytes))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a buffer does not hold the pixels of a copy");
    *rows = (pxf_copy_region){.memory = view->memory,
                              .offset = view->plane[plane].offset +
                                        (size_t)pxf_view_offset(view, plane, rect.x, rect.y),
                              .stride = (size_t)view->plane[plane].stride,
                              .pixel_stride = view->pixel_stride,
                              .channel_stride = view->channel_stride};
    return pxf_buffer_check(queue, view->memory, rows->offset,
                            any_strides ? 0 : span_bytes(rows->stride, extent), error);
}

/* Whether a texture can be copied to or from these rows in one command. */
static bool suits_texture(const pxf_queue *queue, const pxf_copy_region *rows,
                          const pxf_memory *texture, pxf_extent extent)
{
    const pxf_driver *driver = queue->gpu->driver;
    if (pxf_memory_is_texture(rows->memory))
        return rows->memory->format == texture->format &&
               (driver->copies_adopted_textures || !(rows->memory->adopted || texture->adopted));
    size_t texel = texel_bytes(texture);
    if (!driver->copies_strided_textures && rows->memory->kind == PXF_MEMORY_BUFFER &&
        rows->stride != extent.row_bytes && extent.rows > 1)
        return false;
    return rows->offset % texel == 0 && rows->stride % texel == 0;
}

static bool one_command(const pxf_queue *queue, const pxf_copy_region *a, const pxf_copy_region *b,
                        pxf_extent extent)
{
    if (pxf_memory_is_texture(a->memory))
        return suits_texture(queue, b, a->memory, extent);
    if (pxf_memory_is_texture(b->memory))
        return suits_texture(queue, a, b->memory, extent);
    return queue->gpu->driver->copies_rows || extent.rows == 1;
}

/* Makes one long row of rows that follow each other without a gap at both ends. */
static pxf_extent joined(const pxf_copy_region *a, const pxf_copy_region *b, pxf_extent extent)
{
    if (a->stride != extent.row_bytes || b->stride != extent.row_bytes || a->pixel_stride ||
        b->pixel_stride)
        return extent;
    return pxf_run_of(span_bytes(a->stride, extent));
}

static pxf_status copy_on_device(pxf_queue *queue, const pxf_copy_region *from,
                                 const pxf_copy_region *to, pxf_extent extent, pxf_error *error)
{
    const pxf_driver *driver = queue->gpu->driver;
    bool buffers = !pxf_memory_is_texture(from->memory) && !pxf_memory_is_texture(to->memory);
    if (buffers || one_command(queue, from, to, extent))
        return driver->copy(queue, from, to, joined(from, to, extent), NULL, error);
    pxf_copy_region packed = {.stride = extent.row_bytes};
    PXF_TRY(
        pxf_memory_create_buffer(queue, span_bytes(packed.stride, extent), &packed.memory, error));
    pxf_status status = driver->copy(queue, from, &packed, extent, NULL, error);
    if (status == PXF_OK)
        status = driver->copy(queue, &packed, to, extent, NULL, error);
    pxf_memory_destroy(queue, packed.memory);
    return status;
}

/* Sets `pinned`, and `extent` to suit, if the device can reach the host rows itself. */
static bool reaches(pxf_queue *queue, pxf_host_rows host, const pxf_copy_region *device,
                    pxf_copy_region *pinned, pxf_extent *extent)
{
    if (host.pixel_stride || host.stride < (ptrdiff_t)extent->row_bytes)
        return false;
    *pinned = (pxf_copy_region){.stride = (size_t)host.stride};
    pinned->memory =
        pxf_memory_find_pinned(queue->gpu, host.data, span_bytes(pinned->stride, *extent));
    if (!pinned->memory)
        return false;
    pinned->offset = (size_t)(host.data - pinned->memory->host);
    if (!one_command(queue, pinned, device, joined(pinned, device, *extent)))
        return false;
    *extent = joined(pinned, device, *extent);
    return true;
}

static pxf_status copy_plane(pxf_queue *queue, const pxf_view *from, const pxf_view *to,
                             int32_t plane, pxf_rect rect, pxf_error *error)
{
    pxf_extent extent = {pxf_plane_row_bytes(&to->shape, plane, rect.width), rect.width,
                         pxf_plane_rows(&to->shape, plane, rect.height), pxf_view_pixel_format(to)};
    pxf_copy_region source, target;
    if (from->memory)
        PXF_TRY(device_rows(queue, from, plane, rect, extent, &source, error));
    if (to->memory)
        PXF_TRY(device_rows(queue, to, plane, rect, extent, &target, error));
    if (from->memory && to->memory)
        return copy_on_device(queue, &source, &target, extent, error);

    bool upload = !from->memory;
    const pxf_view *view = upload ? from : to;
    pxf_strided rows = pxf_view_rows(view, plane, rect.x, rect.y);
    pxf_host_rows host = {rows.data, rows.stride, rows.pixel_stride, rows.channel_stride,
                          pxf_view_pixel_format(view)};
    pxf_extent direct = extent;
    if (reaches(queue, host, upload ? &target : &source, upload ? &source : &target, &direct)) {
        PXF_TRY(pxf_staging_settle(queue, host, extent, error));
        return queue->gpu->driver->copy(queue, &source, &target, direct, NULL, error);
    }
    if (!upload)
        return pxf_staging_download(queue, source, host, extent, error);
    /* An application's buffer may keep something between its rows. */
    bool whole_rows = rect.width == to->shape.width && !to->memory->adopted;
    return pxf_staging_upload(queue, host, target, extent, whole_rows, error);
}

pxf_status pxf_queue_copy(pxf_queue *queue, const pxf_view *from, const pxf_view *to, pxf_rect rect,
                          pxf_error *error)
{
    PXF_TRY(pxf_queue_check(queue, error));
    if (!from->memory && !to->memory)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "neither end of a copy is on the GPU");
    if (from->shape.type != to->shape.type || from->shape.layout != to->shape.layout ||
        pxf_image_is_planar(&from->shape) != pxf_image_is_planar(&to->shape))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the ends of a copy differ in type or layout");
    if (pxf_rect_empty(rect))
        return PXF_OK;
    for (int32_t plane = 0; plane < pxf_planes_describe(&to->shape)->count; plane++)
        PXF_TRY(copy_plane(queue, from, to, plane, rect, error));
    return PXF_OK;
}

/* Moves a run of bytes as rows and a remainder, so that the ring can take it in pieces. */
static pxf_status copy_flat(pxf_queue *queue, pxf_memory *buffer, size_t offset, uint8_t *host,
                            size_t size, bool upload, pxf_error *error)
{
    PXF_TRY(pxf_buffer_check(queue, buffer, offset, size, error));
    for (size_t done = 0; done < size;) {
        size_t row = PXF_MIN(size - done, FLAT_ROW_BYTES);
        pxf_extent extent = {.row_bytes = row, .rows = (int32_t)((size - done) / row)};
        pxf_host_rows bytes = {.data = host + done, .stride = (ptrdiff_t)row};
        pxf_copy_region rows = {.memory = buffer, .offset = offset + done, .stride = row};
        PXF_TRY(upload ? pxf_staging_upload(queue, bytes, rows, extent, true, error)
                       : pxf_staging_download(queue, rows, bytes, extent, error));
        done += row * (size_t)extent.rows;
    }
    return PXF_OK;
}

/* A graph copies the bytes each time that it runs, so they cannot go through the ring. */
static pxf_status capture_write(pxf_queue *queue, pxf_memory *buffer, size_t offset,
                                const void *bytes, size_t size, pxf_error *error)
{
    pxf_copy_region from = {.stride = size};
    const pxf_copy_region to = {.memory = buffer, .offset = offset, .stride = size};
    void *host;
    PXF_TRY(pxf_buffer_check(queue, buffer, offset, size, error));
    PXF_TRY(pxf_memory_create_pinned(queue, size, &from.memory, &host, error));
    memcpy(host, bytes, size);
    const pxf_status status =
        queue->gpu->driver->copy(queue, &from, &to, pxf_run_of(size), NULL, error);
    pxf_memory_destroy(queue, from.memory);
    return status;
}

pxf_status pxf_queue_write(pxf_queue *queue, pxf_memory *buffer, size_t offset, const void *bytes,
                           size_t size, pxf_error *error)
{
    if (queue->capturing && size)
        return capture_write(queue, buffer, offset, bytes, size, error);
    return copy_flat(queue, buffer, offset, (uint8_t *)bytes, size, true, error);
}

static void pack_texts(pxf_pool *pool, const pxf_piece *piece, uint8_t *pinned)
{
    (void)pool;
    const pxf_text *texts = piece->contents;
    for (int32_t i = 0; i < piece->count; pinned += texts[i++].length)
        if (texts[i].length)
            memcpy(pinned, texts[i].data, texts[i].length);
}

pxf_status pxf_queue_write_texts(pxf_queue *queue, pxf_memory *buffer, size_t offset,
                                 const pxf_text *texts, int32_t count, pxf_error *error)
{
    pxf_piece piece = {buffer, offset, 0, true, texts, count, pack_texts};
    for (int32_t i = 0; i < count; i++)
        piece.bytes += texts[i].length;
    if (piece.bytes > 0 && piece.bytes <= MOST_PACKED_BYTES && !queue->capturing) {
        PXF_TRY(pxf_buffer_check(queue, buffer, offset, piece.bytes, error));
        return pxf_staging_move(queue, &piece, error);
    }
    for (int32_t i = 0; i < count; offset += texts[i++].length)
        if (texts[i].length)
            PXF_TRY(pxf_queue_write(queue, buffer, offset, texts[i].data, texts[i].length, error));
    return PXF_OK;
}

pxf_status pxf_queue_read(pxf_queue *queue, pxf_memory *buffer, size_t offset, void *bytes,
                          size_t size, pxf_error *error)
{
    pxf_status queued = copy_flat(queue, buffer, offset, bytes, size, false, error);
    pxf_status drained = pxf_staging_drain(queue, queued == PXF_OK ? error : NULL);
    return queued == PXF_OK ? drained : queued;
}

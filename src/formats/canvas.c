#include "formats/canvas.h"

#include <string.h>

pxf_rect pxf_rect_enclose(pxf_rect a, pxf_rect b)
{
    if (a.width == 0)
        return b;
    int32_t x = PXF_MIN(a.x, b.x), y = PXF_MIN(a.y, b.y);
    return (pxf_rect){x, y, PXF_MAX(a.x + a.width, b.x + b.width) - x,
                      PXF_MAX(a.y + a.height, b.y + b.height) - y};
}

static bool covers(pxf_rect outer, pxf_rect inner)
{
    return outer.x <= inner.x && outer.x + outer.width >= inner.x + inner.width &&
           outer.y <= inner.y && outer.y + outer.height >= inner.y + inner.height;
}

bool pxf_canvas_shows_bare(pxf_rect *bare, pxf_rect place, pxf_disposal disposal)
{
    if (bare->width > 0 && !covers(place, *bare))
        return true;
    if (disposal != PXF_DISPOSE_RESTORE)
        *bare = disposal == PXF_DISPOSE_CLEAR ? place : (pxf_rect){0};
    return false;
}

void *pxf_frame_list_grow(pxf_reader *reader, void *list, int32_t count, size_t size,
                          pxf_error *error)
{
    if (count == PXF_MAX_FRAMES) {
        pxf_error_set(error, PXF_ERROR_LIMIT, "it is over the limit of %d frames", count);
        return NULL;
    }
    /* The list doubles as it grows, and the arena keeps the older copies. */
    if (pxf_budget_take(reader->options.budget, 4 * size, "the list of frames", error) != PXF_OK)
        return NULL;
    if (!(list = pxf_arena_grow(&reader->arena, list, (size_t)count, size)))
        pxf_error_set(error, PXF_ERROR_MEMORY, "out of memory for the list of frames");
    return list;
}

pxf_status pxf_canvas_allocate(pxf_reader *reader, const pxf_image *shape, uint8_t **canvas,
                               pxf_error *error)
{
    return *canvas ? PXF_OK
                   : pxf_reader_allocate(reader, pxf_image_bytes(shape),
                                         "the picture on which frames are drawn", canvas, error);
}

void pxf_canvas_copy(const pxf_image *shape, pxf_rect place, const uint8_t *from, uint8_t *to)
{
    size_t stride = pxf_image_row_bytes(shape), pixel = stride / (size_t)shape->width;
    for (int32_t y = place.y; y < place.y + place.height; y++) {
        size_t at = stride * (size_t)y + pixel * (size_t)place.x;
        if (from)
            memcpy(to + at, from + at, pixel * (size_t)place.width);
        else
            memset(to + at, 0, pixel * (size_t)place.width);
    }
}

pxf_image pxf_canvas_part(const pxf_image *frame, pxf_rect place)
{
    pxf_image part = *frame;
    size_t pixel = pxf_image_row_bytes(frame) / (size_t)frame->width;
    part.data = (uint8_t *)frame->data + place.y * frame->stride + pixel * (size_t)place.x;
    part.width = place.width;
    part.height = place.height;
    return part;
}

void pxf_row_from_rgba(uint8_t *to, const uint8_t *from, const pxf_image *shape)
{
    if (shape->layout == PXF_RGBA)
        memcpy(to, from, 4 * (size_t)shape->width);
    else
        for (size_t x = 0; x < (size_t)shape->width; x++)
            memcpy(to + 3 * x, from + 4 * x, 3);
}

pxf_status pxf_canvas_update(pxf_writer *writer, uint8_t **last, const pxf_image *frame,
                             pxf_rect *changed, pxf_error *error)
{
    size_t size = writer->row_bytes, pixel = size / (size_t)frame->width;
    *changed = *last ? (pxf_rect){0} : (pxf_rect){0, 0, frame->width, frame->height};
    if (!*last) {
        PXF_TRY(pxf_budget_take(writer->options.budget, size * (size_t)frame->height,
                                "comparing each frame with the last", error));
        if (!(*last = pxf_arena_alloc(&writer->arena, (size_t)frame->height, size)))
            return pxf_fail_memory(error, "a frame");
    }
    for (int32_t y = 0; y < frame->height; y++) {
        const uint8_t *row = (const uint8_t *)frame->data + y * frame->stride;
        uint8_t *kept = *last + (size_t)y * size;
        if (memcmp(row, kept, size) == 0)
            continue;
        size_t first = 0, end = size;
        while (row[first] == kept[first])
            first++;
        while (row[end - 1] == kept[end - 1])
            end--;
        int32_t left = (int32_t)(first / pixel), right = (int32_t)((end - 1) / pixel);
        *changed = pxf_rect_enclose(*changed, (pxf_rect){left, y, right + 1 - left, 1});
        memcpy(kept, row, size);
    }
    return PXF_OK;
}

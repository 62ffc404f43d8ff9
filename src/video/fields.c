#include "video/fields.h"

#include "video/source.h"

#include <string.h>

bool pxf_fields_share_chroma(const pxf_image *shape)
{
    return pxf_layout_describe(shape->layout)->shift_y && shape->height > 2;
}

pxf_status pxf_fields_view(const pxf_image *frame, pxf_image *room, pxf_image *view,
                           pxf_error *error)
{
    *view = pxf_image_shape(frame);
    view->layout = PXF_YUV422P;
    if (!frame->data)
        return PXF_OK;
    PXF_TRY(pxf_frame_reserve(NULL, view, room, error));
    *view = *room;
    view->storage = NULL;
    view->data = frame->data;
    view->stride = frame->stride;
    return PXF_OK;
}

static uint8_t *chroma_row(const pxf_image *image, int32_t channel, int32_t y)
{
    pxf_channel_place place = pxf_planes_describe(image)->channel[channel];
    return pxf_image_plane(image, place.plane) + y * pxf_image_stride(image, place.plane) +
           place.offset;
}

/* The row itself, or the last of its field. */
static int32_t within_field(int32_t y, int32_t rows)
{
    return y < rows ? y : y - 2;
}

void pxf_fields_spread(const pxf_image *frame, const pxf_image *view)
{
    const size_t bytes = pxf_plane_row_bytes(view, 1, view->width);
    const int32_t rows = pxf_plane_rows(frame, 1, frame->height);
    for (int32_t channel = 1; channel < 3; channel++)
        for (int32_t y = 0; y < frame->height; y++) {
            const uint8_t *from = chroma_row(frame, channel, within_field(y / 4 * 2 + y % 2, rows));
            uint8_t *to = chroma_row(view, channel, y);
            if (frame->layout != PXF_NV12)
                memcpy(to, from, bytes);
            for (size_t x = 0; frame->layout == PXF_NV12 && x < bytes; x++)
                to[x] = from[2 * x];
        }
}

/* Halves round to even, so that the mean does not drift. */
static unsigned mean_of(unsigned a, unsigned b)
{
    return (a + b + ((a + b) >> 1 & 1)) >> 1;
}

void pxf_fields_gather(const pxf_image *view, const pxf_image *frame)
{
    const int32_t count = (frame->width + 1) / 2;
    const ptrdiff_t step = frame->layout == PXF_NV12 ? 2 : 1;
    for (int32_t channel = 1; channel < 3; channel++)
        for (int32_t y = 0; y < pxf_plane_rows(frame, 1, frame->height); y++) {
            const int32_t first = y / 2 * 4 + y % 2;
            const void *a = chroma_row(view, channel, first);
            const void *b = chroma_row(view, channel, within_field(first + 2, frame->height));
            void *to = chroma_row(frame, channel, y);
            for (int32_t x = 0; frame->type == PXF_U8 && x < count; x++)
                ((uint8_t *)to)[x * step] =
                    (uint8_t)mean_of(((const uint8_t *)a)[x], ((const uint8_t *)b)[x]);
            for (int32_t x = 0; frame->type != PXF_U8 && x < count; x++)
                ((uint16_t *)to)[x] =
                    (uint16_t)mean_of(((const uint16_t *)a)[x], ((const uint16_t *)b)[x]);
        }
}

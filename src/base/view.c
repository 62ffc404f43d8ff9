#include "base/view.h"

#include <assert.h>

pxf_view pxf_view_of(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y)
{
    pxf_view view = {.shape = pxf_image_shape(whole),
                     .valid = {x, y, part->width, part->height},
                     .origin_x = x,
                     .origin_y = y};
    const int32_t planes = pxf_planes_describe(&view.shape)->count;
    if (!part->pixel_stride && !view.shape.pixel_stride) {
        for (int32_t plane = 0; plane < planes; plane++) {
            view.plane[plane].data = pxf_image_plane(part, plane);
            view.plane[plane].stride = pxf_image_stride(part, plane);
        }
        return view;
    }
    const ptrdiff_t bytes = pxf_type_bytes(part->type), packed = bytes * pxf_image_samples(part);
    const ptrdiff_t pixel = part->pixel_stride ? part->pixel_stride : packed;
    const ptrdiff_t channel = part->channel_stride ? part->channel_stride : bytes;
    for (int32_t plane = 0; plane < planes; plane++) {
        view.plane[plane].data = part->data ? (uint8_t *)part->data + plane * channel : NULL;
        view.plane[plane].stride = part->stride;
    }
    if (planes > 1 ? pixel != bytes : pixel != packed || channel != bytes) {
        view.pixel_stride = pixel;
        view.channel_stride = planes > 1 ? bytes : channel;
    }
    return view;
}

pxf_view pxf_view_packed(pxf_memory *memory, const pxf_image *shape)
{
    pxf_view view = {.shape = *shape, .valid = pxf_image_rect(shape), .memory = memory};
    view.plane[0].stride = (ptrdiff_t)pxf_image_row_bytes(shape);
    return view;
}

ptrdiff_t pxf_view_offset(const pxf_view *view, int32_t plane, int32_t x, int32_t y)
{
    const int32_t column = x - view->origin_x;
    return pxf_plane_rows(&view->shape, plane, y - view->origin_y) * view->plane[plane].stride +
           (view->pixel_stride ? column * view->pixel_stride
                               : (ptrdiff_t)pxf_plane_row_bytes(&view->shape, plane, column));
}

pxf_strided pxf_view_rows(const pxf_view *view, int32_t plane, int32_t x, int32_t y)
{
    assert(!view->memory);
    return (pxf_strided){view->plane[plane].data + pxf_view_offset(view, plane, x, y),
                         view->plane[plane].stride, view->pixel_stride, view->channel_stride};
}

pxf_pixel_format pxf_view_pixel_format(const pxf_view *view)
{
    const pxf_image *shape = &view->shape;
    const bool single =
        pxf_layout_describe(shape->layout)->yuv || pxf_planes_describe(shape)->count > 1;
    return (pxf_pixel_format){single ? 1 : pxf_image_samples(shape), pxf_type_bytes(shape->type)};
}

static void widen(pxf_byte_range *range, ptrdiff_t stride, int32_t count)
{
    *(stride < 0 ? &range->first : &range->end) += (uintptr_t)(stride * (count - 1));
}

pxf_byte_range pxf_view_range(const pxf_view *view)
{
    const pxf_image *shape = &view->shape;
    const pxf_rect valid = view->valid;
    pxf_byte_range all = {UINTPTR_MAX, 0};
    for (int32_t plane = 0, planes = pxf_planes_describe(shape)->count; plane < planes; plane++) {
        const uintptr_t corner =
            view->plane[plane].offset + (uintptr_t)pxf_view_offset(view, plane, valid.x, valid.y);
        pxf_byte_range range = {corner, corner};
        widen(&range, view->plane[plane].stride, pxf_plane_rows(shape, plane, valid.height));
        if (view->pixel_stride) {
            const pxf_pixel_format format = pxf_view_pixel_format(view);
            widen(&range, view->pixel_stride, valid.width);
            widen(&range, view->channel_stride, format.samples);
            range.end += (uintptr_t)format.sample_bytes;
        } else {
            range.end += pxf_plane_row_bytes(shape, plane, valid.width);
        }
        all = (pxf_byte_range){PXF_MIN(all.first, range.first), PXF_MAX(all.end, range.end)};
    }
    return all;
}

size_t pxf_view_lay_out(pxf_view *view, const pxf_image *shape, pxf_rect valid)
{
    assert(shape->layout != PXF_BANDS);
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    *view = (pxf_view){.shape = pxf_image_shape(shape),
                       .valid = valid,
                       .origin_x = valid.x / PXF_VIEW_ALIGN * PXF_VIEW_ALIGN,
                       .origin_y = valid.y & ~layout->shift_y};
    size_t columns = pxf_round_up((size_t)(valid.x + valid.width - view->origin_x), PXF_VIEW_ALIGN);
    size_t bytes = 0;
    for (int32_t plane = 0; plane < pxf_planes_describe(shape)->count; plane++) {
        size_t stride = pxf_plane_row_bytes(shape, plane, (int32_t)columns);
        int32_t rows = pxf_plane_rows(shape, plane, valid.y + valid.height - view->origin_y);
        view->plane[plane].offset = bytes;
        view->plane[plane].stride = (ptrdiff_t)stride;
        bytes = pxf_round_up(bytes + stride * (size_t)rows, 256);
    }
    return bytes + PXF_VIEW_PADDING;
}

void pxf_view_place(pxf_view *view, pxf_memory *buffer, size_t offset)
{
    assert(offset % 256 == 0);
    view->memory = buffer;
    for (int32_t plane = 0; plane < PXF_MAX_PLANES; plane++)
        view->plane[plane].offset += offset;
}

void pxf_view_attach(pxf_view *view, uint8_t *host)
{
    for (int32_t plane = 0; plane < pxf_planes_describe(&view->shape)->count; plane++)
        view->plane[plane].data = host + view->plane[plane].offset;
}

void pxf_view_copy(const pxf_view *from, const pxf_view *to, pxf_rect rect)
{
    const pxf_image *shape = &to->shape;
    const int32_t planes = pxf_planes_describe(shape)->count, bytes = pxf_type_bytes(shape->type);
    assert(planes == pxf_planes_describe(&from->shape)->count);
    const bool yuv = pxf_layout_describe(shape->layout)->yuv;
    const pxf_pixel_format format = pxf_view_pixel_format(to);
    for (int32_t plane = 0; plane < planes; plane++) {
        /* A row of YUV is copied as single samples, since it need not have one for each pixel. */
        const int32_t width =
            yuv ? (int32_t)pxf_plane_row_bytes(shape, plane, rect.width) / bytes : rect.width;
        pxf_samples_copy(pxf_view_rows(from, plane, rect.x, rect.y),
                         pxf_view_rows(to, plane, rect.x, rect.y), format, width,
                         pxf_plane_rows(shape, plane, rect.height));
    }
}

#include "base/view.h"

#include <string.h>

pxf_view pxf_view_of(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y)
{
    pxf_view view = {.shape = pxf_image_shape(whole),
                     .valid = {x, y, part->width, part->height},
                     .origin_x = x,
                     .origin_y = y};
    for (int32_t plane = 0; plane < pxf_layout_describe(part->layout)->planes; plane++) {
        view.plane[plane].data = pxf_image_plane(part, plane);
        view.plane[plane].stride = pxf_image_stride(part, plane);
    }
    return view;
}

ptrdiff_t pxf_view_offset(const pxf_view *view, int32_t plane, int32_t x, int32_t y)
{
    return pxf_plane_rows(&view->shape, plane, y - view->origin_y) * view->plane[plane].stride +
           (ptrdiff_t)pxf_plane_row_bytes(&view->shape, plane, x - view->origin_x);
}

size_t pxf_view_lay_out(pxf_view *view, const pxf_image *shape, pxf_rect valid)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    *view = (pxf_view){.shape = pxf_image_shape(shape),
                       .valid = valid,
                       .origin_x = valid.x / PXF_VIEW_ALIGN * PXF_VIEW_ALIGN,
                       .origin_y = valid.y & ~layout->shift_y};
    size_t columns = pxf_round_up((size_t)(valid.x + valid.width - view->origin_x), PXF_VIEW_ALIGN);
    size_t bytes = 0;
    for (int32_t plane = 0; plane < layout->planes; plane++) {
        size_t stride = pxf_plane_row_bytes(shape, plane, (int32_t)columns);
        int32_t rows = pxf_plane_rows(shape, plane, valid.y + valid.height - view->origin_y);
        view->plane[plane].offset = bytes;
        view->plane[plane].stride = (ptrdiff_t)stride;
        bytes = pxf_round_up(bytes + stride * (size_t)rows, 256);
    }
    return bytes + PXF_VIEW_PADDING;
}

void pxf_view_attach(pxf_view *view, uint8_t *host)
{
    for (int32_t plane = 0; plane < pxf_layout_describe(view->shape.layout)->planes; plane++)
        view->plane[plane].data = host + view->plane[plane].offset;
}

void pxf_view_copy(const pxf_view *from, const pxf_view *to, pxf_rect rect)
{
    for (int32_t plane = 0; plane < pxf_layout_describe(to->shape.layout)->planes; plane++) {
        const uint8_t *source =
            from->plane[plane].data + pxf_view_offset(from, plane, rect.x, rect.y);
        uint8_t *target = to->plane[plane].data + pxf_view_offset(to, plane, rect.x, rect.y);
        size_t bytes = pxf_plane_row_bytes(&to->shape, plane, rect.width);
        int32_t rows = pxf_plane_rows(&to->shape, plane, rect.height);
        for (int32_t row = 0; row < rows; row++)
            memmove(target + row * to->plane[plane].stride,
                    source + row * from->plane[plane].stride, bytes);
    }
}

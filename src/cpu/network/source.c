#include "cpu/network/source.h"

#include <string.h>

enum { LONG_ROW_BYTES = 4096 };

pxf_surface pxf_source_surface(const pxf_flow *flow, const pxf_cpu_node *node)
{
    const pxf_view *view = &flow->slots[node->slot];
    const int32_t *shift = node->shift;
    int32_t x = view->valid.x >> shift[0], y = view->valid.y >> shift[1];
    pxf_rect rect = {x, y, ((view->valid.x + view->valid.width + shift[0]) >> shift[0]) - x,
                     ((view->valid.y + view->valid.height + shift[1]) >> shift[1]) - y};
    ptrdiff_t stride = view->plane[node->slot_plane].stride;
    if (pxf_rect_empty(view->valid))
        return (pxf_surface){0};
    return (pxf_surface){view->plane[node->slot_plane].data +
                             (y - (view->origin_y >> shift[1])) * stride +
                             (x - (view->origin_x >> shift[0])) * pxf_node_pixel_bytes(node),
                         stride, rect};
}

const void *pxf_source_ahead(const pxf_flow *flow, const pxf_cpu_node *node, int32_t x, int32_t y)
{
    if (!pxf_node_is_source(node))
        return NULL;
    const pxf_surface surface = pxf_source_surface(flow, node);
    if (y < surface.rect.y || y >= surface.rect.y + surface.rect.height || x < surface.rect.x)
        return NULL;
    return pxf_surface_pixel(&surface, pxf_node_pixel_bytes(node), x, y);
}

/* A tap of weight zero may lie outside the view, and reads as zero. */
static void copy_source(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_surface surface = pxf_source_surface(flow, node);
    pxf_rect part = pxf_rect_intersect(request->rect, surface.rect);
    ptrdiff_t pixel = pxf_node_pixel_bytes(node);
    if (pxf_rect_empty(part) || part.width < request->rect.width)
        memset(request->out[0], 0, request->rect.width * pixel);
    if (pxf_rect_empty(part))
        return;
    const uint8_t *row = pxf_surface_pixel(&surface, pixel, part.x, part.y);
    bool is_last = part.y + 1 == surface.rect.y + surface.rect.height;
    flow->rows->copy((uint8_t *)request->out[0] + (part.x - request->rect.x) * pixel, row,
                     is_last ? row : row + surface.stride, part.width * pixel);
}

const pxf_node_ops pxf_source_type = {.make = copy_source};

void pxf_source_find_direct_rows(const pxf_flow *flow, const pxf_cpu_node *node, pxf_ring *ring)
{
    pxf_surface surface = pxf_source_surface(flow, node);
    ptrdiff_t pixel = pxf_node_pixel_bytes(node), row_bytes = surface.rect.width * pixel;
    int32_t after = surface.rect.x + surface.rect.width - ring->rect.x - ring->rect.width;
    if (!surface.data || ring->left || ring->right || ring->rect.x < surface.rect.x || after < 0 ||
        ((uintptr_t)surface.data | (uintptr_t)surface.stride) %
            pxf_element_bytes(node->coding.element))
        return;
    ptrdiff_t lacking = PXF_MAX(PXF_ROW_PADDING - after * pixel, 0);
    if (lacking && surface.stride != row_bytes)
        return;
    ring->direct = pxf_surface_pixel(&surface, pixel, ring->rect.x, surface.rect.y);
    ring->direct_stride = surface.stride;
    ring->fetches =
        !node->is_fetched && (!flow->rows->reads_ahead ||
                              ring->rect.width * pixel < PXF_MIN(surface.stride, LONG_ROW_BYTES));
    ring->direct_first = surface.rect.y;
    ring->direct_end =
        surface.rect.y + surface.rect.height - (int32_t)((lacking + row_bytes - 1) / row_bytes);
}

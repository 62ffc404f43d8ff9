#include "cpu/network/store.h"

pxf_rect pxf_outlet_rect(const pxf_outlet *outlet, pxf_rect tile)
{
    const int32_t *shift = outlet->shift;
    return (pxf_rect){tile.x >> shift[0], tile.y >> shift[1], (tile.width + shift[0]) >> shift[0],
                      (tile.height + shift[1]) >> shift[1]};
}

/* A row function writes past the end of its row. It may write straight into the image only if this
 * task overwrites those bytes later. */
static bool padding_is_overwritten(const pxf_tile_target *target, const pxf_outlet *outlet,
                                   int32_t plane, int32_t y, size_t bytes)
{
    const pxf_rect tile = target->tile;
    if (target->columns_after)
        return (target->columns_after >> outlet->shift[0]) *
                   pxf_node_pixel_bytes(outlet->signal.node) >=
               PXF_ROW_PADDING;
    return target->view->plane[plane].stride == (ptrdiff_t)bytes &&
           ((tile.y + tile.height - 1 - y) >> outlet->shift[1]) * bytes >= PXF_ROW_PADDING;
}

void pxf_store_row(pxf_flow *flow, const pxf_tile_target *target, const pxf_outlet *outlet,
                   int32_t plane, int32_t y)
{
    const pxf_cpu_node *node = outlet->signal.node;
    const pxf_view *view = target->view;
    const pxf_rect tile = target->tile, rect = pxf_outlet_rect(outlet, tile);
    const int32_t row = y >> outlet->shift[1];
    const size_t bytes = rect.width * pxf_node_pixel_bytes(node);
    uint8_t *out = view->plane[plane].data +
                   (row - (view->origin_y >> outlet->shift[1])) * view->plane[plane].stride +
                   (rect.x - (view->origin_x >> outlet->shift[0])) * pxf_node_pixel_bytes(node);
    if (target->streams)
        flow->rows->stream(out, pxf_flow_row(flow, &outlet->signal, rect.x, row), bytes);
    else if (outlet->is_private && (uintptr_t)out % pxf_element_bytes(node->coding.element) == 0 &&
             padding_is_overwritten(target, outlet, plane, y, bytes))
        pxf_flow_make_into(flow, node, row, out);
    else
        flow->rows->copy(out, pxf_flow_row(flow, &outlet->signal, rect.x, row),
                         y + 2 < tile.y + tile.height ? out + view->plane[plane].stride : out,
                         bytes);
}

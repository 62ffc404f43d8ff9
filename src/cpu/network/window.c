#include "cpu/network/window.h"

#include <string.h>

void pxf_stack_begin(pxf_cpu_node *node, const pxf_node_ops *type)
{
    node->type = type;
    node->batch = PXF_STACKED_ROWS;
    node->window += node->batch - 1;
    node->tap_count = (node->planes + 1) * node->window;
}

size_t pxf_stack_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return pxf_row_pitch(rect.width * pxf_node_pixel_bytes(node));
}

const void *const *pxf_stack_rows(pxf_flow *flow, const pxf_cpu_node *node,
                                  const pxf_row_request *request, int32_t plane, void **out)
{
    const int32_t rows = request->rect.height, held = rows + 2 * node->radius[1];
    if (plane == 0)
        pxf_flow_inputs(flow, node, request->rect.x - node->radius[0],
                        request->rect.y - node->radius[1], held, request->taps);
    for (int32_t i = 0; i < PXF_STACKED_ROWS; i++)
        out[i] = i < rows ? pxf_flow_out(flow, node, plane, request->rect.y + i) : request->scratch;
    if (held == node->window)
        return request->taps + plane * held;
    const void **in = request->taps + node->planes * node->window;
    for (int32_t i = 0; i < node->window; i++)
        in[i] = request->taps[plane * held + PXF_MIN(i, held - 1)];
    return in;
}

void pxf_window_slide(pxf_flow *flow, const pxf_cpu_node *node, const pxf_row_request *request,
                      size_t pitch, pxf_slider *slide)
{
    const int32_t x = request->rect.x - node->radius[0], y = request->rect.y,
                  radius = node->radius[1];
    const size_t count = request->count + (size_t)2 * node->radius[0] * node->step;
    int32_t *last = &flow->rings[node->index].state;
    const int32_t way = *last == y - 1 ? 1 : *last == y + 1 ? -1 : 0;
    *last = y;
    for (int32_t plane = 0; way && plane < node->planes; plane++) {
        const void *leaving = pxf_flow_input(flow, node, plane, x, y - way * (radius + 1));
        slide(node, flow, request->scratch + plane * pitch,
              pxf_flow_input(flow, node, plane, x, y + way * radius), leaving, count);
    }
    if (way)
        return;
    memset(request->scratch, 0, node->planes * pitch);
    for (int32_t row = y - radius; row <= y + radius; row++)
        for (int32_t plane = 0; plane < node->planes; plane++)
            slide(node, flow, request->scratch + plane * pitch,
                  pxf_flow_input(flow, node, plane, x, row), NULL, count);
}

#include "cpu/network/window.h"

#include <string.h>

void pxf_stack_begin(pxf_cpu_node *node, const pxf_node_ops *type)
{
    node->type = type;
    node->batch = (int32_t)pxf_round_up(node->batch, PXF_STACKED_ROWS);
    node->tap_count = node->window + PXF_STACKED_ROWS - 1;
}

size_t pxf_stack_scratch(const pxf_cpu_node *node, pxf_rect rect)
{
    return pxf_row_pitch(rect.width * pxf_node_pixel_bytes(node));
}

void pxf_stack_make(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request,
                    pxf_stacker *stack)
{
    const int32_t rows = request->rect.height, held = pxf_flow_around(flow, node, request);
    for (int32_t plane = 0; plane < node->planes; plane++) {
        for (int32_t y = 0; y < rows; y += PXF_STACKED_ROWS) {
            const void **in = request->taps + plane * held + y;
            void *out[PXF_STACKED_ROWS];
            /* Rows beyond the request go to the scratch, and repeat the last of the input. */
            for (int32_t i = 0; i < PXF_STACKED_ROWS; i++)
                out[i] = y + i < rows ? pxf_request_row(request, plane, y + i) : request->scratch;
            if (y + PXF_STACKED_ROWS > rows) {
                const void **padded = request->taps + node->planes * held;
                for (int32_t i = 0; i < node->tap_count; i++)
                    padded[i] = in[PXF_MIN(i, held - y - 1)];
                in = padded;
            }
            stack(node, flow,
                  &(pxf_stack){out, in, request->count, plane, request->rect.y + y,
                               PXF_MIN(node->tap_count, held - y)});
        }
    }
}

int32_t pxf_window_turn(const pxf_row_request *request, int32_t last, int32_t i)
{
    return last > request->rect.y ? request->rect.height - 1 - i : i;
}

void pxf_window_slide(pxf_flow *flow, const pxf_cpu_node *node, const pxf_row_request *request,
                      int32_t y, size_t pitch, pxf_slider *slide)
{
    const int32_t x = request->rect.x - node->radius[0], radius = node->radius[1];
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

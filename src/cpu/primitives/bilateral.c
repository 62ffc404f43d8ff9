#include "cpu/primitives/primitives.h"

static void make_bilateral(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t radius = node->radius[0];
    pxf_flow_inputs(flow, node, request->rect.x - radius, request->rect.y - radius, node->window,
                    request->taps);
    for (int32_t i = 0; i < node->tap_count; i++)
        request->taps[i] = (const float *)request->taps[i] + radius;
    pxf_packing packing = pxf_coding_packing(node->coding);
    flow->rows->bilateral(request->out, request->taps, node->params, node->planes, &packing,
                          request->count);
}

static const pxf_node_ops bilateral_type = {.make = make_bilateral};

void pxf_lower_bilateral(pxf_build *build, const pxf_bilateral *bilateral, pxf_signals *signals,
                         pxf_precision precision)
{
    pxf_cpu_node *node = pxf_build_window(build, &bilateral_type, signals, bilateral->radius,
                                          bilateral->radius, bilateral->edge, bilateral);
    node->coding = pxf_coding_for(precision.codes);
    node->cost = (float)(8 * node->window * node->window);
    pxf_signals_from(signals, node);
}

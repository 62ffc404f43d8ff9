#include "cpu/primitives/primitives.h"

static void make_bilateral(const pxf_node *node, pxf_flow *flow, const pxf_order *order)
{
    const int32_t radius = node->radius[0];
    pxf_flow_inputs(flow, node, order->rect.x - radius, order->rect.y - radius, node->window,
                    order->taps);
    for (int32_t i = 0; i < node->tap_count; i++)
        order->taps[i] = (const float *)order->taps[i] + radius;
    pxf_packing packing = pxf_coding_packing(node->coding);
    flow->rows->bilateral(order->out, order->taps, node->detail, node->planes, &packing,
                          order->count);
}

static const pxf_node_type bilateral_type = {.make = make_bilateral};

void pxf_lower_bilateral(pxf_build *build, const pxf_bilateral *bilateral, pxf_signals *signals,
                         pxf_want want)
{
    pxf_node *node = pxf_build_window(build, &bilateral_type, signals, bilateral->radius,
                                      bilateral->radius, bilateral->edge, bilateral);
    node->coding = pxf_coding_for(want.codes);
    node->cost = (float)(8 * node->window * node->window);
    pxf_signals_from(signals, node);
}

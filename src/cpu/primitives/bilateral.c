/* The bilateral filter, on planes of floats. */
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

static const pxf_node_ops bilateral_type = {.make = make_bilateral, .is_shift_invariant = true};

static void lower_bilateral(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                            pxf_precision precision)
{
    const pxf_bilateral *bilateral = &stage->primitive.bilateral;
    pxf_cpu_node *node = pxf_build_window(build, &bilateral_type, signals, bilateral->radius,
                                          bilateral->radius, bilateral->edge, bilateral);
    node->coding = pxf_coding_for(precision.codes);
    node->cost = (float)(8 * node->window * node->window);
    pxf_signals_from(signals, node);
}

static pxf_stage_numerics bilateral_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_FLOATS};
}

const pxf_cpu_primitive pxf_cpu_bilateral = {lower_bilateral, bilateral_numerics, NULL};

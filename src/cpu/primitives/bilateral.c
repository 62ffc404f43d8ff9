/* The bilateral filter, on planes of floats. */
#include "cpu/primitives/primitives.h"

static void make_bilateral(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t held = pxf_flow_around(flow, node, request);
    const pxf_packing packing = pxf_coding_packing(node->coding);
    const void **in = request->taps + node->planes * held;
    for (int32_t y = 0; y < request->rect.height; y++) {
        void *out[PXF_MAX_CHANNELS];
        for (int32_t plane = 0; plane < node->planes; plane++) {
            out[plane] = pxf_request_row(request, plane, y);
            for (int32_t i = 0; i < node->window; i++)
                in[plane * node->window + i] =
                    (const float *)request->taps[plane * held + y + i] + node->radius[0];
        }
        flow->rows->bilateral(out, in, node->params, node->planes, &packing, request->count);
    }
}

static const pxf_node_ops bilateral_type = {.make = make_bilateral};

static void lower_bilateral(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                            pxf_precision precision)
{
    const pxf_bilateral *bilateral = &stage->primitive.bilateral;
    pxf_cpu_node *node = pxf_build_window(build, &bilateral_type, signals, bilateral->radius,
                                          bilateral->radius, bilateral->edge, bilateral);
    node->coding = pxf_coding_for(precision.codes);
    node->tap_count = node->planes * node->window;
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

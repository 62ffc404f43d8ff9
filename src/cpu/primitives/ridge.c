/* Ridges: one node finds the gradients, and a second compares each with its neighbours. */
#include "cpu/primitives/primitives.h"

enum { SIDE = 3, GRADIENT_COST = 6, COMPARING_COST = 8 };

static void make_gradients(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    const int32_t held = pxf_flow_around(flow, node, request);
    for (int32_t y = 0; y < request->rect.height; y++) {
        const void *in[SIDE * PXF_MAX_CHANNELS];
        for (int32_t i = 0; i < SIDE * node->input_count; i++)
            in[i] = request->taps[i / SIDE * held + y + i % SIDE];
        flow->rows->gradients(pxf_request_row(request, 0, y), in, node->input_count, node->params,
                              request->count);
    }
}

static void make_ridges(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_flow_around(flow, node, request);
    for (int32_t y = 0; y < request->rect.height; y++)
        flow->rows->ridges(pxf_request_row(request, 0, y), request->taps + y, node->params,
                           request->count);
}

static const pxf_node_ops gradient_type = {.make = make_gradients};
static const pxf_node_ops ridge_type = {.make = make_ridges};

static void lower_ridge(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                        pxf_precision precision)
{
    (void)precision;
    const pxf_ridge *ridge = &stage->primitive.ridge;
    pxf_cpu_node *node =
        pxf_build_window(build, &gradient_type, signals, 1, 1, PXF_EDGE_CLAMP, ridge);
    node->planes = 1;
    node->coding = (pxf_coding){pxf_ridge_fits_words(ridge) ? PXF_ELEMENT_I16 : PXF_ELEMENT_F32, 1};
    node->cost = (float)(GRADIENT_COST * signals->count);
    const pxf_signals gradients = {1, {{.node = node}}};
    node = pxf_build_window(build, &ridge_type, &gradients, 1, 1, PXF_EDGE_ZERO, ridge);
    node->coding = pxf_coding_for(UINT8_MAX);
    node->cost = COMPARING_COST;
    for (int32_t c = 0; c < signals->count; c++)
        signals->channel[c] = (pxf_signal){node, 0, 0, 1};
}

static pxf_stage_numerics ridge_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_FLOATS,
                                .is_exact = true,
                                .input_codes = stage->primitive.ridge.bytes ? UINT8_MAX : 0};
}

const pxf_cpu_primitive pxf_cpu_ridge = {lower_ridge, ridge_numerics, NULL};

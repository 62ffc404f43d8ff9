/* Lowering a reduction: its outlets give the rows that the tallies take in. */
#include "cpu/primitives/primitives.h"

static void make_bins(const pxf_cpu_node *node, pxf_flow *flow, const pxf_row_request *request)
{
    pxf_flow_inputs(flow, node, request->rect.x, request->rect.y, 1, request->taps);
    flow->rows->real_sum[node->inputs->node->coding.element](request->out[0], request->taps,
                                                             node->params, request->count);
}

static const pxf_node_ops bins_type = {.make = make_bins, .is_shift_invariant = true};

static pxf_signal add_bins(pxf_build *build, pxf_signal signal, int32_t bins)
{
    float unit = (float)signal.node->coding.unit, top = (float)(bins - 1);
    pxf_real_sum sum = {.taps = 1,
                        .weights = pxf_build_copy(build, &unit, 1, sizeof unit),
                        .packing = {PXF_ELEMENT_U16, top, 0.5F, 0, top, false}};
    pxf_cpu_node *node =
        pxf_build_node(build, &bins_type, &signal, 1, pxf_build_copy(build, &sum, 1, sizeof sum));
    node->coding = pxf_coding_for(UINT16_MAX);
    node->cost = 30;
    return (pxf_signal){node, 0, 0, 1};
}

static void lower_reduce(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                         pxf_precision precision)
{
    (void)precision;
    const pxf_reduce *reduce = &stage->primitive.reduce;
    build->network->reduce = reduce;
    build->network->outlet_count = signals->count;
    /* A row of bins has no code for a sample that is not counted. */
    const bool floats = reduce->summary == PXF_SUMMARY_EXTENT || !pxf_stage_takes_finite(stage);
    for (int32_t c = 0; c < signals->count; c++)
        build->network->outlets[c].signal =
            floats ? pxf_build_convert(build, signals->channel[c], pxf_coding_for(0))
                   : add_bins(build, signals->channel[c], reduce->bins);
}

static pxf_stage_numerics reduce_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_ANY};
}

const pxf_cpu_primitive pxf_cpu_reduce = {lower_reduce, reduce_numerics, NULL};

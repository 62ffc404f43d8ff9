/* Lowering a reduction: its outlets give the rows that the tallies take in. */
#include "cpu/primitives/primitives.h"

#include <assert.h>

/* An increment in memory takes as long as so many vector operations do for each sample. */
enum { COUNTING_COST = 25 };

static void make_bins(const pxf_cpu_node *node, const pxf_flow *flow, const pxf_pixel_span *span)
{
    flow->rows->real_sum[node->inputs->node->coding.element](span->out[0], span->in, node->params,
                                                             span->pixels);
}

static const pxf_node_ops bins_type = {.make_span = make_bins};

/* There is a bin for each 8-bit or 16-bit code, so such samples are their own bins. */
static pxf_signal add_bins(pxf_build *build, pxf_signal signal, int32_t bins)
{
    assert(bins - 1 == UINT8_MAX || bins - 1 == UINT16_MAX);
    const pxf_coding coding = pxf_coding_for(bins - 1);
    if (!pxf_coding_equal(signal.node->coding, coding)) {
        const float unit = (float)signal.node->coding.unit, top = (float)(bins - 1);
        const pxf_real_sum sum = {.taps = 1,
                                  .weights = pxf_build_copy(build, &unit, 1, sizeof unit),
                                  .packing = {coding.element, top, 0.5F, top}};
        signal = (pxf_signal){pxf_build_node(build, &bins_type, &signal, 1,
                                             pxf_build_copy(build, &sum, 1, sizeof sum)),
                              0, 0, 1};
        signal.node->coding = coding;
    }
    signal.node->cost += COUNTING_COST;
    return signal;
}

/* An extent is found in whole pixels, unless a sample that does not count would fall in every lane
 * of a vector. */
static bool count_packed(pxf_network *network, const pxf_signals *signals)
{
    pxf_signal packed;
    int32_t samples[PXF_MAX_CHANNELS];
    if (!pxf_signals_packed(signals, &packed, samples) ||
        (packed.node->step == 3 && signals->count < 3))
        return false;
    network->outlets[network->outlet_count++].signal = packed;
    if (packed.node->step == signals->count)
        return true;
    network->counted = 0;
    for (int32_t c = 0; c < signals->count; c++)
        network->counted |= (packed.node->step == 2 ? 5U : 1U) << samples[c];
    return true;
}

static void lower_reduce(pxf_build *build, const pxf_stage *stage, pxf_signals *signals,
                         pxf_precision precision)
{
    (void)precision;
    pxf_network *network = build->network;
    const pxf_reduce *reduce = network->reduce = &stage->primitive.reduce;
    const bool is_extent = reduce->summary == PXF_SUMMARY_EXTENT;
    const pxf_facts facts = stage->input.code[stage->input.result[0]].facts;
    network->is_within_limit = fmaxf(-facts.low, facts.high) < PXF_MEAN_LIMIT - 1;
    network->counted = ~0U;
    if (is_extent && count_packed(network, signals))
        return;
    /* A row of bins has no code for a sample that is not counted. */
    const bool has_bins = reduce->bins && pxf_stage_takes_finite(stage);
    network->outlet_count = signals->count;
    for (int32_t c = 0; c < signals->count; c++)
        network->outlets[c].signal =
            is_extent   ? signals->channel[c]
            : !has_bins ? pxf_build_convert(build, signals->channel[c], pxf_coding_for(0))
                        : add_bins(build, signals->channel[c], reduce->bins);
}

static pxf_stage_numerics reduce_numerics(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    (void)stage;
    return (pxf_stage_numerics){.input_format = PXF_INPUT_ANY};
}

const pxf_cpu_primitive pxf_cpu_reduce = {lower_reduce, reduce_numerics, NULL};

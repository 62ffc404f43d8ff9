/* Proves each value's range, and whether it stays on whole codes. */
#include "plan/nodes.h"

#include <math.h>

static const pxf_facts UNKNOWN = {-INFINITY, INFINITY, 0};

static bool known(pxf_facts facts)
{
    return isfinite(facts.low) && isfinite(facts.high);
}

pxf_facts pxf_facts_between(double a, double b)
{
    const pxf_facts facts = {(float)(a < b ? a : b), (float)(a < b ? b : a), 0};
    return known(facts) ? facts : UNKNOWN;
}

static bool is_code(double number)
{
    return number >= 0 && number <= 1 &&
           (float)((int32_t)(number * 255 + 0.5) / 255.0) == (float)number;
}

static pxf_facts of_number(double number)
{
    pxf_facts facts = pxf_facts_between(number, number);
    facts.grid = is_code(number) ? 255 : 0;
    return facts;
}

/* Every 8-bit code is also a 16-bit one. */
static int32_t shared_grid(pxf_facts a, pxf_facts b)
{
    return a.grid && b.grid ? PXF_MAX(a.grid, b.grid) : 0;
}

static pxf_facts either(pxf_facts a, pxf_facts b)
{
    return (pxf_facts){PXF_MIN(a.low, b.low), PXF_MAX(a.high, b.high), shared_grid(a, b)};
}

static pxf_facts sum(pxf_facts a, pxf_facts b)
{
    return pxf_facts_between((double)a.low + b.low, (double)a.high + b.high);
}

/* For an operation that is monotonic in each operand. */
static pxf_facts by_corners(pxf_op op, pxf_facts a, pxf_facts b)
{
    if (!known(a) || !known(b))
        return UNKNOWN;
    const pxf_facts facts = pxf_facts_between(pxf_op_evaluate(op, a.low, b.low, 0),
                                              pxf_op_evaluate(op, a.high, b.low, 0));
    if (b.low == b.high)
        return facts;
    return either(facts, pxf_facts_between(pxf_op_evaluate(op, a.low, b.high, 0),
                                           pxf_op_evaluate(op, a.high, b.high, 0)));
}

static pxf_facts product(const pxf_node *node, pxf_facts a, pxf_facts b)
{
    pxf_facts facts = by_corners(PXF_OP_MUL, a, b);
    if (known(facts) && node->operand[0] == node->operand[1])
        facts.low = fmaxf(facts.low, 0);
    return facts;
}

pxf_facts pxf_op_facts(pxf_op op, pxf_facts a, pxf_facts b, pxf_facts c)
{
    switch (op) {
    case PXF_OP_ADD:
        return sum(a, b);
    case PXF_OP_SUB: {
        pxf_facts facts = by_corners(op, a, b);
        facts.grid = a.low == 1 && a.high == 1 ? b.grid : 0;
        return facts;
    }
    case PXF_OP_MAD:
        return sum(by_corners(PXF_OP_MUL, a, b), c);
    case PXF_OP_DIV:
        return b.low > 0 || b.high < 0 ? by_corners(op, a, b) : UNKNOWN;
    case PXF_OP_MIN:
    case PXF_OP_MAX: {
        pxf_facts facts = by_corners(op, a, b);
        facts.grid = shared_grid(a, b);
        return facts;
    }
    case PXF_OP_ABS:
        return pxf_facts_between(0, fmaxf(-a.low, a.high));
    case PXF_OP_POW:
        return a.low >= 0 ? by_corners(op, a, b) : UNKNOWN;
    case PXF_OP_MUL:
    case PXF_OP_FLOOR:
    case PXF_OP_SQRT:
    case PXF_OP_EXP2:
    case PXF_OP_LOG2:
        return by_corners(op, a, b);
    case PXF_OP_SIN:
    case PXF_OP_COS:
        return known(a) ? pxf_facts_between(-1, 1) : UNKNOWN;
    case PXF_OP_HASH:
        return pxf_facts_between(-1, 1);
    case PXF_OP_LESS:
    case PXF_OP_LESS_EQUAL:
    case PXF_OP_EQUAL:
        return (pxf_facts){0, 1, 255};
    case PXF_OP_SELECT:
        return either(b, c);
    default:
        return UNKNOWN;
    }
}

/* A NaN in `a` gives `b`, so MAX has a floor and MIN a ceiling whatever `a` is. */
static pxf_facts extreme(const pxf_graph *graph, const pxf_node *node, pxf_facts a, pxf_facts b)
{
    const pxf_node *inner = &graph->nodes[node->operand[0]];
    if (!known(a) && known(b) && node->op == PXF_OP_MIN && inner->op == PXF_OP_MAX) {
        pxf_facts floor = graph->nodes[inner->operand[1]].facts;
        return known(floor) ? pxf_facts_between(fminf(floor.low, b.low), b.high) : UNKNOWN;
    }
    return pxf_op_facts(node->op, a, b, b);
}

pxf_facts pxf_facts_of_entries(const float *entries, int32_t count)
{
    /* Lanes that go their own ways become vectors. A NaN or an infinity makes its `zero` NaN. */
    enum { LANES = 8 };
    float lows[LANES], highs[LANES], zeros[LANES];
    for (int32_t lane = 0; lane < LANES; lane++) {
        lows[lane] = highs[lane] = entries[0];
        zeros[lane] = 0;
    }
    int32_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        for (int32_t lane = 0; lane < LANES; lane++) {
            lows[lane] = PXF_MIN(entries[done + lane], lows[lane]);
            highs[lane] = PXF_MAX(entries[done + lane], highs[lane]);
            zeros[lane] += entries[done + lane] * 0;
        }
    }
    pxf_facts facts = pxf_facts_between(entries[0], entries[0]);
    for (int32_t lane = 0; lane < LANES; lane++)
        facts = either(facts, pxf_facts_between(lows[lane] + zeros[lane], highs[lane]));
    for (; done < count; done++)
        facts = either(facts, pxf_facts_between(entries[done], entries[done]));
    int32_t codes = 0;
    while (codes < count && is_code(entries[codes]))
        codes++;
    facts.grid = codes == count ? 255 : 0;
    return facts;
}

static pxf_facts of_table(pxf_graph *graph, pxf_known_table *table)
{
    const int32_t slot = table->table.slot;
    if (slot >= 0 && graph->stages[graph->slot_states[slot].writer].primitive.reduce.summary ==
                         PXF_SUMMARY_RANKS)
        return pxf_facts_between(-1, 1);
    if (!table->table.entries || (table->live && graph->policy->compiles))
        return UNKNOWN;
    if (!table->proved)
        table->facts = pxf_facts_of_entries(table->table.entries, table->table.count);
    table->proved = true;
    return table->facts;
}

static pxf_facts of_load(const pxf_graph *graph, int32_t slot, int32_t channel)
{
    const pxf_image *shape = &graph->slots[slot].shape;
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    int32_t writer = graph->slot_states[slot].writer;
    if (!pxf_type_is_float(shape->type)) {
        bool whole = shape->type != PXF_U10 && (channel == 0 || !layout->shift_x);
        return (pxf_facts){0, 1, whole ? pxf_type_max(shape->type) : 0};
    }
    /* Only a float of full precision comes back as it was stored. */
    if (writer < 0 || graph->stages[writer].primitive.kind != PXF_STAGE_STORE ||
        shape->type != PXF_F32)
        return UNKNOWN;
    pxf_value stored = graph->stages[writer].first_input[channel];
    return graph->nodes[stored].facts;
}

/* Of the samples that a stage works on. A gather's are those of its slot, and not its program's. */
static pxf_facts of_samples(const pxf_graph *graph, const pxf_graph_stage *stage, int32_t channel)
{
    if (stage->primitive.kind == PXF_STAGE_GATHER) {
        stage = &graph->stages[graph->slot_states[stage->first_slot].writer];
        if (stage->primitive.kind == PXF_STAGE_REDUCE)
            return pxf_facts_between(0, 1);
        channel = PXF_MIN(channel, stage->channels - 1);
    }
    return graph->nodes[stage->first_input[channel]].facts;
}

static pxf_facts of_stage(const pxf_graph *graph, pxf_graph_stage *stage, int32_t channel)
{
    const pxf_primitive *primitive = &stage->primitive;
    if (primitive->kind == PXF_STAGE_LOAD)
        return of_load(graph, stage->slot, channel);
    pxf_facts facts = of_samples(graph, stage, channel);
    const pxf_traits traits = pxf_primitive_traits(primitive);
    for (int32_t c = 0; traits.unlimited && c < stage->channels; c++) {
        const pxf_facts colour = graph->nodes[stage->first_input[c]].facts;
        if (!(colour.low >= 0 && colour.high <= 1))
            return UNKNOWN;
    }
    if (traits.recolours || traits.paints)
        return either(facts, pxf_facts_between(0, 1));
    if (traits.window && traits.edge == PXF_EDGE_ZERO)
        facts = either(facts, of_number(0));
    if (traits.fill)
        facts = either(facts, graph->policy->compiles ? UNKNOWN : of_number(traits.fill[channel]));
    if (stage->first_lobes.positive + stage->first_lobes.negative == 0)
        stage->first_lobes = pxf_primitive_lobes(primitive);
    if (traits.makes_bytes)
        return (pxf_facts){0, 1, UINT8_MAX};
    if (traits.selects)
        return facts;
    /* A division by alpha has no bound. */
    if (traits.weighs_alpha && channel < stage->channels - 1)
        return UNKNOWN;
    if (!known(facts))
        return UNKNOWN;
    const pxf_lobes lobes = stage->first_lobes;
    return pxf_facts_between(lobes.positive * facts.low - lobes.negative * facts.high,
                             lobes.positive * facts.high - lobes.negative * facts.low);
}

static pxf_facts of_node(pxf_graph *graph, const pxf_node *node)
{
    if (pxf_node_is_number(node))
        return node->level == PXF_DEPENDS_LIVE && graph->policy->compiles ? UNKNOWN
                                                                          : of_number(node->number);
    pxf_facts a = graph->nodes[node->operand[0]].facts, b = graph->nodes[node->operand[1]].facts;
    pxf_facts c = graph->nodes[node->operand[2]].facts;
    switch (node->op) {
    case PXF_OP_X:
    case PXF_OP_Y:
        return pxf_facts_between(0, PXF_MAX_SIDE);
    case PXF_OP_READ:
        return of_stage(graph, &graph->stages[node->index], node->channel);
    case PXF_OP_MUL:
        return product(node, a, b);
    case PXF_OP_MAD:
        return sum(product(node, a, b), c);
    case PXF_OP_MIN:
    case PXF_OP_MAX:
        return extreme(graph, node, a, b);
    case PXF_OP_FETCH:
    case PXF_OP_TABLE:
        return of_table(graph, &graph->tables[node->index]);
    default:
        return pxf_op_facts(node->op, a, b, c);
    }
}

void pxf_graph_prove(pxf_graph *graph)
{
    for (; graph->proved_count < graph->node_count && !pxf_graph_failed(graph);
         graph->proved_count++) {
        pxf_node *node = &graph->nodes[graph->proved_count];
        node->facts = of_node(graph, node);
    }
}

bool pxf_graph_prove_again(pxf_graph *graph)
{
    for (pxf_value value = 0; value < graph->proved_count; value++) {
        pxf_node *node = &graph->nodes[value];
        if (node->level == PXF_DEPENDS_CONSTANT)
            continue;
        const pxf_facts facts = of_node(graph, node);
        if (facts.grid != node->facts.grid && (!pxf_node_is_number(node) || node->stored))
            return false;
        node->facts = facts;
    }
    return true;
}

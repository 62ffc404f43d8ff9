/* Follows each value of a lowered graph back to the chain's input, to tell what a chain does to a
 * picture without knowing its filters. */
#include "plan/nodes.h"

#include <math.h>
#include <stdlib.h>

enum { NO_CHANNEL = -1 };

typedef struct lineage {
    bool reads;        /* it depends on the input */
    bool scattered;    /* on several places in it, or on ones that nobody can name */
    bool interpolated; /* it is a mean of the input's samples */
    bool filled;       /* or may be a fill */
    bool coloured;     /* that is not 0 */
    bool mixes_rows, gathered;
    int32_t channel; /* of the input, if it is that one moved or scaled */
    pxf_homography to_input;
} lineage;

static lineage join(lineage a, const lineage *b)
{
    if (!b->reads)
        return a;
    if (!a.reads)
        return *b;
    a.scattered |= b->scattered || !pxf_homography_equal(&a.to_input, &b->to_input);
    a.interpolated |= b->interpolated;
    a.mixes_rows |= b->mixes_rows;
    a.gathered |= b->gathered;
    a.filled |= b->filled;
    a.coloured |= b->coloured;
    return a;
}

static lineage follow_load(const pxf_graph *graph, const lineage *known, int32_t slot,
                           int32_t channel)
{
    int32_t writer = graph->slot_states[slot].writer;
    if (writer < 0)
        return (lineage){.reads = graph->slots[slot].source == 0,
                         .channel = graph->slots[slot].source == 0 ? channel : NO_CHANNEL,
                         .to_input = PXF_HOMOGRAPHY_IDENTITY};
    if (graph->stages[writer].primitive.kind == PXF_STAGE_STORE)
        return known[graph->stages[writer].input[channel]];
    if (graph->stages[writer].primitive.kind == PXF_STAGE_PROPAGATE) {
        lineage made = known[graph->stages[writer].input[0]];
        made.channel = NO_CHANNEL;
        return made;
    }
    /* A user's kernel may put any pixel anywhere. */
    return (lineage){.reads = true, .scattered = true, .channel = NO_CHANNEL};
}

/* A gather among layers looks a value up, and any other moves pixels as no matrix does. */
static lineage follow_gather(const pxf_graph *graph, const lineage *known,
                             const pxf_graph_stage *stage, int32_t channel)
{
    const pxf_gather *gather = &stage->primitive.gather;
    const pxf_graph_stage *store = &graph->stages[graph->slot_states[stage->slot].writer];
    lineage made = known[gather->layers ? stage->input[2]
                                        : store->input[PXF_MIN(channel, store->channels - 1)]];
    if (gather->layers) {
        made.channel = NO_CHANNEL;
        return made;
    }
    made.gathered = made.scattered = made.interpolated = made.filled = true;
    made.coloured |= gather->sampling.fill[channel] != 0;
    return made;
}

static lineage follow_read(const pxf_graph *graph, const lineage *known, const pxf_node *node)
{
    const pxf_graph_stage *stage = &graph->stages[node->index];
    if (stage->primitive.kind == PXF_STAGE_LOAD)
        return follow_load(graph, known, stage->slot, node->channel);
    if (stage->primitive.kind == PXF_STAGE_GATHER)
        return follow_gather(graph, known, stage, node->channel);
    lineage made = known[stage->input[node->channel]];
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
    const pxf_traits traits = pxf_primitive_traits(&stage->primitive);
    if (ops->locate) {
        pxf_homography step;
        made.interpolated |= ops->locate(&stage->primitive, &step);
        const float *fill = pxf_primitive_fill(&stage->primitive);
        made.filled |= fill != NULL;
        made.coloured |= fill && fill[node->channel] != 0;
        made.to_input = pxf_homography_product(&made.to_input, &step);
    } else if (!traits.idle) {
        made.channel = NO_CHANNEL;
        made.mixes_rows |= traits.window ? traits.radius[1] > 0 : traits.global;
    }
    return made;
}

static lineage follow_arithmetic(const bool *step_moves, const lineage *known, const pxf_node *node)
{
    lineage made = {.channel = NO_CHANNEL};
    int32_t channel = NO_CHANNEL;
    for (int32_t i = 0; i < pxf_op_operands(node->op); i++) {
        const lineage *operand = &known[node->operand[i]];
        made = join(made, operand);
        /* Alpha comes last, so of a colour and the alpha that weighs it, the colour is less. */
        if (operand->reads && (channel == NO_CHANNEL || operand->channel < channel))
            channel = operand->channel;
        if (operand->reads && operand->channel == NO_CHANNEL)
            break;
    }
    /* A step that moves pixels computes only to weigh them by their alpha. */
    made.channel = made.reads && step_moves[node->step] ? channel : NO_CHANNEL;
    made.interpolated = true;
    return made;
}

double pxf_graph_magnitude(pxf_graph *graph, const pxf_picture *picture)
{
    double most = 0;
    pxf_graph_prove(graph);
    for (int32_t c = 0; c < picture->colours && !pxf_graph_failed(graph); c++) {
        const pxf_facts facts = graph->nodes[picture->channel[c]].facts;
        if (isfinite(facts.low) && isfinite(facts.high))
            most = fmax(most, fmaxf(-facts.low, facts.high));
    }
    return most;
}

bool pxf_graph_change(const pxf_graph *graph, const pxf_picture *result, pxf_change *change)
{
    lineage *known = calloc((size_t)graph->node_count, sizeof *known);
    bool *step_moves = calloc((size_t)graph->step_count, sizeof *step_moves);
    if (!known || !step_moves) {
        free(known);
        free(step_moves);
        return false;
    }
    for (int32_t i = 0; i < graph->stage_count; i++)
        step_moves[graph->stages[i].step] |= pxf_graph_stage_moves(&graph->stages[i]);
    for (int32_t i = 0; i < graph->node_count; i++) {
        const pxf_node *node = &graph->nodes[i];
        known[i] = node->op == PXF_OP_READ ? follow_read(graph, known, node)
                                           : follow_arithmetic(step_moves, known, node);
    }
    const pxf_picture *input = &graph->slot_states[0].picture;
    lineage all = {0};
    bool computed = false;
    for (int32_t c = 0; c < pxf_picture_channels(result); c++) {
        const lineage *one = &known[result->channel[c]];
        bool is_alpha = c == result->colours;
        all = join(all, one);
        if (!is_alpha || input->alpha)
            computed |=
                one->channel != (is_alpha ? input->colours : PXF_MIN(c, input->colours - 1));
    }
    free(known);
    free(step_moves);
    *change = (pxf_change){.kinds = computed ? PXF_CHANGE_VALUES : 0,
                           .from = {input->width, input->height},
                           .to = {result->width, result->height},
                           .copies = !computed && !all.interpolated,
                           .mixes_rows = all.mixes_rows,
                           .gathers = all.gathered,
                           .fills = all.filled,
                           .coloured_fills = all.coloured};
    change->mapped =
        all.reads && !all.scattered && pxf_homography_invert(&all.to_input, &change->matrix);
    if (pxf_picture_channels(result) != pxf_picture_channels(input))
        change->kinds |= PXF_CHANGE_CHANNELS;
    return true;
}

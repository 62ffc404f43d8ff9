/* Moves sums of a linear stage's channels in front of it, where that leaves fewer to filter. */
#include "plan/rewrite.h"

#include <stdlib.h>

/* The values that are affine in one stage's results, and that other code uses. */
typedef struct frontier {
    pxf_value values[PXF_MAX_CHANNELS];
    int32_t count; /* stops at PXF_MAX_CHANNELS, which never pays */
} frontier;

/* The stage that a value is an affine function of, plus 1; else 0. */
static int32_t owner_of(const pxf_graph *graph, const int32_t *owners, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    if (node->op == PXF_OP_READ) {
        const pxf_primitive *primitive = &graph->stages[node->index].primitive;
        bool commutes = pxf_primitive_is_linear(primitive) && pxf_primitive_keeps_flat(primitive);
        return commutes ? node->index + 1 : 0;
    }
    if (!pxf_node_is_affine(graph, value))
        return 0;
    int32_t owner = 0;
    for (int32_t k = 0; k < pxf_op_operands(node->op); k++) {
        pxf_value operand = node->operand[k];
        if (pxf_node_is_number(&graph->nodes[operand]))
            continue;
        if (!owners[operand] || (owner && owner != owners[operand]))
            return 0;
        owner = owners[operand];
    }
    return owner;
}

static void add_to_frontier(frontier *frontiers, const int32_t *owners, pxf_value value)
{
    if (!owners[value])
        return;
    frontier *edge = &frontiers[owners[value] - 1];
    for (int32_t i = 0; i < edge->count; i++)
        if (edge->values[i] == value)
            return;
    if (edge->count < PXF_MAX_CHANNELS)
        edge->values[edge->count++] = value;
}

static void find_frontiers(const pxf_rewrite *rewrite, int32_t *owners, frontier *frontiers)
{
    const pxf_graph *graph = rewrite->graph;
    for (pxf_value value = 0; value < rewrite->count; value++) {
        const pxf_node *node = &graph->nodes[value];
        if (!rewrite->live[value] || pxf_node_is_number(node))
            continue;
        owners[value] = owner_of(graph, owners, value);
        if (rewrite->feeds_stage[value])
            add_to_frontier(frontiers, owners, value);
        for (int32_t k = 0; !owners[value] && k < pxf_op_operands(node->op); k++)
            add_to_frontier(frontiers, owners, node->operand[k]);
    }
}

/* The new stage takes the frontier's code, run on the old stage's inputs. */
static void hoist_stage(pxf_rewrite *rewrite, int32_t index, const frontier *edge)
{
    pxf_graph *graph = rewrite->graph;
    pxf_graph_stage stage = graph->stages[index];
    pxf_values code = pxf_graph_collect(graph, edge->values, edge->count);
    pxf_value inputs[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < stage.channels; c++)
        inputs[c] = rewrite->map[stage.input[c]];
    pxf_graph_move_code(graph, code, inputs);
    stage.channels = edge->count;
    for (int32_t c = 0; c < edge->count; c++)
        stage.input[c] = code.count ? code.items[graph->nodes[edge->values[c]].scratch] : 0;
    free(code.items);
    pxf_value output[PXF_MAX_CHANNELS];
    graph->step = stage.step;
    pxf_graph_add_primitive(graph, &stage, output);
    for (int32_t c = 0; c < edge->count; c++)
        rewrite->map[edge->values[c]] = output[c];
}

bool pxf_graph_hoist(pxf_graph *graph)
{
    pxf_rewrite rewrite;
    if (!pxf_rewrite_begin(&rewrite, graph))
        return false;
    int32_t *owners = pxf_rewrite_array(&rewrite, rewrite.count, sizeof *owners);
    frontier *frontiers = pxf_rewrite_array(&rewrite, rewrite.stage_count, sizeof *frontiers);
    bool changed = false;
    if (owners && frontiers)
        find_frontiers(&rewrite, owners, frontiers);
    for (pxf_value old = 0; owners && frontiers && old < rewrite.count; old++) {
        if (!rewrite.live[old])
            continue;
        int32_t stage = owners[old] - 1;
        if (stage < 0 || frontiers[stage].count >= __builtin_popcount(rewrite.used[stage])) {
            pxf_rewrite_copy(&rewrite, old);
        } else if (rewrite.map[frontiers[stage].values[0]] < 0) {
            hoist_stage(&rewrite, stage, &frontiers[stage]);
            changed = true;
        }
    }
    pxf_rewrite_end(&rewrite);
    return changed;
}

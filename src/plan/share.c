/* Keeps point code that feeds a stage and also later code from being run for each. A stage's
 * results can be read any number of times, so the values go through one that moves nothing. */
#include "plan/rewrite.h"

/* By node, the last node that takes it as an operand, or that first reads a stage which it feeds.
 */
static void find_last_uses(const pxf_rewrite *rewrite, pxf_value *last_use, bool *seen)
{
    const pxf_graph *graph = rewrite->graph;
    for (pxf_value value = 0; value < rewrite->count; value++) {
        const pxf_node *node = &graph->nodes[value];
        if (!rewrite->live[value])
            continue;
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            last_use[node->operand[k]] = value;
        if (node->op != PXF_OP_READ || seen[node->index])
            continue;
        seen[node->index] = true;
        const pxf_graph_stage *stage = &graph->stages[node->index];
        for (int32_t c = 0; c < stage->channels; c++)
            if (rewrite->used[node->index] >> c & 1)
                last_use[stage->input[c]] = value;
    }
}

/* Code of coordinates alone serves images of any size, which a stage's results do not. */
static void share_inputs(pxf_rewrite *rewrite, const pxf_value *last_use, pxf_value reader)
{
    pxf_graph *graph = rewrite->graph;
    int32_t index = graph->nodes[reader].index;
    pxf_graph_stage stage = graph->stages[index], keeper = stage;
    pxf_value kept[PXF_MAX_CHANNELS], output[PXF_MAX_CHANNELS];
    keeper.channels = 0;
    for (int32_t c = 0; c < stage.channels; c++) {
        pxf_value input = stage.input[c];
        if (!(rewrite->used[index] >> c & 1) || last_use[input] <= reader ||
            graph->nodes[input].level != PXF_DEPENDS_PIXEL)
            continue;
        kept[keeper.channels] = input;
        keeper.input[keeper.channels++] = rewrite->map[input];
    }
    if (!pxf_graph_cost(graph, keeper.input, keeper.channels))
        return;
    keeper.primitive = (pxf_primitive){.kind = PXF_STAGE_REMAP, .remap.step = {1, 1}};
    keeper.size = stage.input_size;
    keeper.origin = -1;
    graph->step = stage.step;
    pxf_graph_add_primitive(graph, &keeper, output);
    for (int32_t c = 0; c < keeper.channels; c++)
        rewrite->map[kept[c]] = output[c];
}

void pxf_graph_share(pxf_graph *graph)
{
    pxf_rewrite rewrite;
    if (!pxf_rewrite_begin(&rewrite, graph))
        return;
    pxf_value *last_use = pxf_rewrite_array(&rewrite, rewrite.count, sizeof *last_use);
    bool *seen = pxf_rewrite_array(&rewrite, rewrite.stage_count, sizeof *seen);
    if (last_use && seen)
        find_last_uses(&rewrite, last_use, seen);
    for (pxf_value old = 0; last_use && old < rewrite.count && !pxf_graph_failed(graph); old++) {
        const pxf_node *node = &graph->nodes[old];
        if (!rewrite.live[old] || rewrite.map[old] >= 0)
            continue;
        if (node->op == PXF_OP_READ && graph->stages[node->index].primitive.kind != PXF_STAGE_LOAD)
            share_inputs(&rewrite, last_use, old);
        pxf_rewrite_copy(&rewrite, old);
    }
    pxf_rewrite_end(&rewrite);
}

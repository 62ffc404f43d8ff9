/* Moves point code from before a flip, a crop or a turn of memory to after it. The samples are then
 * moved while they are narrow, and are read where they lie in place of being made in tiles. */
#include "plan/rewrite.h"

#include <stdlib.h>

static bool only_moves(const pxf_graph_stage *stage)
{
    return stage->primitive.kind == PXF_STAGE_REMAP && !stage->primitive.remap.padded;
}

static bool reads_memory(const pxf_graph *graph, const pxf_node *read)
{
    const pxf_graph_stage *stage = &graph->stages[read->index];
    return stage->primitive.kind == PXF_STAGE_LOAD
               ? !pxf_layout_describe(graph->slots[stage->slot].shape.layout)->yuv
               : only_moves(stage);
}

/* Makes what the code reads the stage's input. False if the code depends on its position, or if
 * there would be more to move. */
static bool take_reads(const pxf_graph *graph, pxf_values code, int32_t results,
                       pxf_graph_stage *stage)
{
    bool computes = false;
    stage->channels = 0;
    for (int32_t i = 0; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op == PXF_OP_X || node->op == PXF_OP_Y)
            return false;
        computes |= node->op != PXF_OP_READ && node->level == PXF_DEPENDS_PIXEL;
        if (node->op != PXF_OP_READ)
            continue;
        if (stage->channels == results || !reads_memory(graph, node) ||
            (stage->channels && node->index != graph->nodes[stage->input[0]].index))
            return false;
        stage->input[stage->channels++] = code.items[i];
    }
    return computes;
}

static void postpone_code(pxf_rewrite *rewrite, int32_t index)
{
    pxf_graph *graph = rewrite->graph;
    const pxf_graph_stage given = graph->stages[index];
    pxf_value inputs[PXF_MAX_CHANNELS], outputs[PXF_MAX_CHANNELS], moved[PXF_MAX_CHANNELS];
    int32_t count = 0;
    for (int32_t c = 0; c < given.channels; c++) {
        if (rewrite->used[index] >> c & 1) {
            outputs[count] = given.output[c];
            inputs[count++] = rewrite->map[given.input[c]];
        }
    }
    pxf_values code = pxf_graph_collect(graph, inputs, count);
    pxf_graph_stage stage = given;
    if (take_reads(graph, code, count, &stage)) {
        graph->step = stage.step;
        pxf_graph_add_primitive(graph, &stage, moved);
        pxf_value reads[PXF_MAX_CHANNELS];
        for (int32_t c = 0; c < stage.channels; c++)
            reads[graph->nodes[stage.input[c]].channel] = moved[c];
        pxf_graph_move_code(graph, code, reads);
        for (int32_t c = 0; c < count; c++)
            rewrite->map[outputs[c]] = code.items[graph->nodes[inputs[c]].scratch];
    }
    free(code.items);
}

void pxf_graph_postpone(pxf_graph *graph)
{
    pxf_rewrite rewrite;
    if (!pxf_rewrite_begin(&rewrite, graph))
        return;
    for (pxf_value old = 0; old < rewrite.count && !pxf_graph_failed(graph); old++) {
        const pxf_node *node = &graph->nodes[old];
        if (!rewrite.live[old] || rewrite.map[old] >= 0)
            continue;
        if (node->op == PXF_OP_READ && only_moves(&graph->stages[node->index]))
            postpone_code(&rewrite, node->index);
        pxf_rewrite_copy(&rewrite, old);
    }
    pxf_rewrite_end(&rewrite);
}

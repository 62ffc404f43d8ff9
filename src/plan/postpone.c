/* Moves point code from before a flip, a crop or a turn of memory to after it. The samples are then
 * moved while they are narrow, and are read where they lie in place of being made in tiles. */
#include "plan/forks.h"

#include <stdlib.h>

/* Code is written anew behind each move that it passes, so long code stays where it is. */
enum { MOST_INSTRUCTIONS = 512 };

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

static void postpone_code(pxf_rewrite *rewrite, const bool *is_shared, int32_t index)
{
    pxf_graph *graph = rewrite->graph;
    const pxf_graph_stage given = graph->stages[index];
    pxf_value inputs[PXF_MAX_CHANNELS], outputs[PXF_MAX_CHANNELS], moved[PXF_MAX_CHANNELS];
    int32_t count = 0;
    for (int32_t c = 0; c < given.channels; c++) {
        if (rewrite->used[index] >> c & 1) {
            if (is_shared[given.input[c]])
                return;
            outputs[count] = given.output[c];
            inputs[count++] = rewrite->map[given.input[c]];
        }
    }
    pxf_values code = pxf_graph_collect(graph, inputs, count);
    pxf_graph_stage stage = given;
    if (code.count <= MOST_INSTRUCTIONS && take_reads(graph, code, count, &stage)) {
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

/* By node, whether its code has values that are to be stored for another reader. */
static const bool *find_shared(pxf_rewrite *rewrite)
{
    const pxf_forks found = pxf_graph_find_forks(rewrite, PXF_FORKS_OF_PLACES);
    for (int32_t at = 0; at < found.order.count; at++) {
        const int32_t item = found.order.items[at];
        const pxf_node *node = item < 0 ? NULL : &rewrite->graph->nodes[item];
        for (int32_t k = 0; node && k < pxf_op_operands(node->op); k++)
            found.is_kept[item] |= found.is_kept[node->operand[k]];
    }
    free(found.order.items);
    return found.is_kept;
}

void pxf_graph_postpone(pxf_graph *graph)
{
    bool has_moves = false;
    for (int32_t i = 0; i < graph->stage_count; i++)
        has_moves |= only_moves(&graph->stages[i]);
    pxf_rewrite rewrite;
    if (!has_moves || !pxf_rewrite_begin(&rewrite, graph))
        return;
    const bool *is_shared = find_shared(&rewrite);
    for (pxf_value old = 0; old < rewrite.count && !pxf_graph_failed(graph); old++) {
        const pxf_node *node = &graph->nodes[old];
        if (!rewrite.live[old] || rewrite.map[old] >= 0)
            continue;
        if (node->op == PXF_OP_READ && only_moves(&graph->stages[node->index]))
            postpone_code(&rewrite, is_shared, node->index);
        pxf_rewrite_copy(&rewrite, old);
    }
    pxf_rewrite_end(&rewrite);
}

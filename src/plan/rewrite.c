#include "plan/rewrite.h"

#include <stdlib.h>
#include <string.h>

static void need_node(pxf_rewrite *rewrite, pxf_values *pending, pxf_value value)
{
    if (rewrite->live[value])
        return;
    rewrite->live[value] = true;
    pxf_values_push(rewrite->graph, pending, value);
}

static void need_channels(pxf_rewrite *rewrite, pxf_values *pending, int32_t index, uint32_t mask)
{
    const pxf_graph_stage *stage = &rewrite->graph->stages[index];
    for (int32_t channel = 0; channel < stage->channels; channel++) {
        if (!(mask >> channel & 1))
            continue;
        rewrite->feeds_stage[stage->input[channel]] = true;
        need_node(rewrite, pending, stage->input[channel]);
    }
}

static void need_slot(pxf_rewrite *rewrite, pxf_values *pending, int32_t slot)
{
    int32_t writer = rewrite->graph->slot_states[slot].writer;
    if (writer < 0 || rewrite->used[writer])
        return;
    rewrite->used[writer] = 1;
    need_channels(rewrite, pending, writer, ~0U);
    const pxf_graph_stage *stage = &rewrite->graph->stages[writer];
    for (int32_t i = 0; i < stage->foreign_input_count; i++)
        need_slot(rewrite, pending, stage->foreign_inputs[i]);
}

static void mark_live(pxf_rewrite *rewrite)
{
    pxf_graph *graph = rewrite->graph;
    pxf_values pending = {0};
    need_slot(rewrite, &pending, graph->output_slot);
    while (pending.count) {
        const pxf_node *node = &graph->nodes[pending.items[--pending.count]];
        if (pxf_node_is_number(node))
            continue;
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            need_node(rewrite, &pending, node->operand[k]);
        if (node->op == PXF_OP_FETCH && graph->tables[node->index].table.slot >= 0)
            need_slot(rewrite, &pending, graph->tables[node->index].table.slot);
        if (node->op != PXF_OP_READ)
            continue;
        const pxf_graph_stage *stage = &graph->stages[node->index];
        uint32_t mask = pxf_primitive_traits(&stage->primitive).couples
                            ? (1U << stage->channels) - 1
                            : 1U << node->channel;
        rewrite->used[node->index] |= mask;
        if (pxf_stage_reads_slot(stage->primitive.kind))
            need_slot(rewrite, &pending, stage->slot);
        if (stage->primitive.kind != PXF_STAGE_LOAD)
            need_channels(rewrite, &pending, node->index, mask);
    }
    free(pending.items);
}

void *pxf_rewrite_array(pxf_rewrite *rewrite, int32_t count, size_t size)
{
    void *array = pxf_arena_alloc(&rewrite->arena, (size_t)count, size);
    rewrite->graph->failed |= !array;
    return array;
}

bool pxf_rewrite_begin(pxf_rewrite *rewrite, pxf_graph *graph)
{
    *rewrite = (pxf_rewrite){
        .graph = graph, .count = graph->node_count, .stage_count = graph->stage_count};
    rewrite->live = pxf_rewrite_array(rewrite, rewrite->count, sizeof(bool));
    rewrite->feeds_stage = pxf_rewrite_array(rewrite, rewrite->count, sizeof(bool));
    rewrite->used = pxf_rewrite_array(rewrite, rewrite->stage_count, sizeof(uint32_t));
    rewrite->map = pxf_rewrite_array(rewrite, rewrite->count, sizeof(pxf_value));
    if (rewrite->live && rewrite->feeds_stage && rewrite->used && rewrite->map &&
        !pxf_graph_failed(graph)) {
        for (pxf_value value = 0; value < rewrite->count; value++)
            rewrite->map[value] = pxf_node_is_number(&graph->nodes[value]) ? value : -1;
        mark_live(rewrite);
        if (!pxf_graph_failed(graph))
            return true;
    }
    pxf_arena_free(&rewrite->arena);
    return false;
}

static void copy_stage(pxf_rewrite *rewrite, int32_t index)
{
    pxf_graph_stage stage = rewrite->graph->stages[index];
    pxf_value output[PXF_MAX_CHANNELS];
    bool changed = false;
    memcpy(output, stage.output, sizeof output);
    for (int32_t c = 0; stage.primitive.kind != PXF_STAGE_LOAD && c < stage.channels; c++) {
        pxf_value input = rewrite->used[index] >> c & 1 ? rewrite->map[stage.input[c]] : 0;
        changed |= input != stage.input[c];
        stage.input[c] = input;
    }
    rewrite->graph->step = stage.step;
    if (changed)
        pxf_graph_add_primitive(rewrite->graph, &stage, output);
    for (int32_t c = 0; c < stage.channels; c++)
        rewrite->map[stage.output[c]] = output[c];
}

void pxf_rewrite_copy(pxf_rewrite *rewrite, pxf_value old)
{
    if (rewrite->map[old] >= 0)
        return;
    pxf_node node = rewrite->graph->nodes[old];
    if (node.op == PXF_OP_READ) {
        copy_stage(rewrite, node.index);
        return;
    }
    for (int32_t k = 0; k < pxf_op_operands(node.op); k++)
        node.operand[k] = rewrite->map[node.operand[k]];
    rewrite->map[old] = pxf_graph_remake(rewrite->graph, old, node.operand);
}

void pxf_rewrite_end(pxf_rewrite *rewrite)
{
    for (int32_t index = 0; index < rewrite->stage_count; index++) {
        pxf_graph_stage *stage = &rewrite->graph->stages[index];
        if (!rewrite->used[index] || !pxf_stage_ends_pass(stage->primitive.kind))
            continue;
        for (int32_t c = 0; c < stage->channels; c++)
            if (stage->input[c] < rewrite->count && rewrite->map[stage->input[c]] >= 0)
                stage->input[c] = rewrite->map[stage->input[c]];
    }
    pxf_arena_free(&rewrite->arena);
}

/* Code of coordinates alone stays as it was written, where whole numbers are exact. */
bool pxf_node_is_affine(const pxf_graph *graph, pxf_value value)
{
    const pxf_node *node = &graph->nodes[value];
    if (node->level != PXF_DEPENDS_PIXEL)
        return false;
    if (node->op == PXF_OP_MUL || node->op == PXF_OP_MAD)
        return pxf_node_is_number(&graph->nodes[node->operand[0]]) ||
               pxf_node_is_number(&graph->nodes[node->operand[1]]);
    return node->op == PXF_OP_ADD || node->op == PXF_OP_SUB;
}

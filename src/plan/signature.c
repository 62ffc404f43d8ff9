/* Writes down everything in a lowered graph that planning may look at. */
#include "plan/nodes.h"

#include <stdlib.h>

enum { FIRST_WORDS = 256 };

bool pxf_signature_grow(pxf_signature *signature, size_t more)
{
    const size_t capacity = PXF_MAX(2 * (signature->count + more), FIRST_WORDS);
    uint32_t *words = realloc(signature->words, capacity * sizeof *words);
    signature->failed |= !words;
    if (words) {
        signature->words = words;
        signature->capacity = capacity;
    }
    return words != NULL;
}

static void sign_stage(const pxf_graph *graph, const pxf_graph_stage *stage,
                       pxf_signature *signature)
{
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
    PXF_SIGN(signature, stage->primitive.kind, stage->step, stage->channels, stage->slot,
             stage->foreign_input_count, stage->size.length[0]);
    for (int32_t c = 0; c < stage->channels; c++)
        PXF_SIGN(signature, stage->input[c]);
    for (int32_t i = 0; i < stage->foreign_input_count; i++)
        PXF_SIGN(signature, stage->foreign_inputs[i]);
    if (ops->sign)
        ops->sign(&stage->primitive, signature);
    if (ops->bind && graph->policy->classify)
        PXF_SIGN(signature, graph->policy->classify(&stage->primitive));
}

void pxf_sign_format(pxf_signature *signature, const pxf_image *shape)
{
    PXF_SIGN(signature, shape->type, shape->layout, pxf_image_is_planar(shape));
    if (pxf_layout_describe(shape->layout)->yuv)
        PXF_SIGN(signature, pxf_image_matrix(shape), shape->range, shape->site);
}

void pxf_graph_sign(pxf_graph *graph)
{
    pxf_signature *signature = &graph->signature;
    signature->count = 0;
    PXF_SIGN(signature, graph->node_count, graph->stage_count, graph->slot_count,
             graph->table_count, graph->step_count, graph->output_slot, graph->length_count);
    for (const pxf_graph_step *step = graph->steps; step < graph->steps + graph->step_count;
         step++) {
        pxf_signature_add(signature, (const void *)&step->name, sizeof step->name);
        PXF_SIGN(signature, step->index, step->statement, step->dropped);
    }
    for (int32_t i = 0; i < graph->node_count; i++) {
        const pxf_node *node = &graph->nodes[i];
        PXF_SIGN(signature, node->op, node->operand[0], node->operand[1], node->operand[2],
                 node->index, node->channel, node->step);
        if (node->op == PXF_OP_CONST)
            pxf_signature_add(signature, &node->number, sizeof node->number);
    }
    for (int32_t i = 0; i < graph->stage_count; i++)
        sign_stage(graph, &graph->stages[i], signature);
    for (int32_t i = 0; i < graph->slot_count; i++) {
        PXF_SIGN(signature, graph->slots[i].source);
        pxf_sign_format(signature, &graph->slots[i].shape);
    }
    for (int32_t i = 0; i < graph->table_count; i++)
        PXF_SIGN(signature, graph->tables[i].table.count, graph->tables[i].table.slot);
    graph->failed |= signature->failed;
}

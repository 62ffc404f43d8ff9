/* Lists the stages of a graph that does nothing but move pixels. */
#include "plan/nodes.h"

#include <assert.h>
#include <stdlib.h>

/* A gather whose places depend on nothing but the position. */
typedef struct pxf_bend {
    pxf_graph *graph;
    const pxf_graph_stage *stage;
    int32_t count;
    pxf_value code[];
} pxf_bend;

static const pxf_graph_stage *maker_of(const pxf_graph *graph, pxf_value value)
{
    assert(graph->nodes[value].op == PXF_OP_READ);
    return &graph->stages[graph->nodes[value].index];
}

static const pxf_graph_stage *stage_before(const pxf_graph *graph, const pxf_graph_stage *stage)
{
    if (stage->primitive.kind == PXF_STAGE_GATHER)
        stage = &graph->stages[graph->slot_states[stage->slot].writer];
    return maker_of(graph, stage->input[0]);
}

static const pxf_bend *bend_of(pxf_graph *graph, const pxf_graph_stage *stage)
{
    const pxf_values code = pxf_graph_collect(graph, stage->input, 2);
    pxf_bend *bend =
        pxf_arena_alloc(&graph->kept, 1, sizeof *bend + (size_t)code.count * sizeof(pxf_value));
    if (bend) {
        *bend = (pxf_bend){graph, stage, code.count};
        for (int32_t i = 0; i < code.count; i++)
            bend->code[i] = code.items[i];
    }
    free(code.items);
    return bend;
}

void pxf_bend_to_input(const pxf_bend *bend, double place[2])
{
    const double to_corner = 0.5;
    pxf_node *nodes = bend->graph->nodes;
    for (int32_t i = 0; i < bend->count; i++) {
        pxf_node *node = &nodes[bend->code[i]];
        assert(node->level < PXF_DEPENDS_PIXEL);
        if (node->op == PXF_OP_X || node->op == PXF_OP_Y)
            node->number = place[node->op == PXF_OP_Y] - to_corner;
        else if (!pxf_node_is_number(node))
            node->number = pxf_graph_fold(bend->graph, node);
    }
    for (int32_t axis = 0; axis < 2; axis++)
        place[axis] = nodes[bend->stage->input[axis]].number +
                      (bend->stage->primitive.gather.relative ? place[axis] : to_corner);
}

int32_t pxf_graph_moves(pxf_graph *graph, const pxf_picture *picture, const pxf_move **moves)
{
    pxf_move *end = pxf_arena_alloc(&graph->kept, (size_t)graph->stage_count, sizeof *end);
    if (!end)
        return -1;
    end += graph->stage_count;
    pxf_move *first = end;
    for (const pxf_graph_stage *stage = maker_of(graph, picture->channel[0]);
         stage->primitive.kind != PXF_STAGE_LOAD; stage = stage_before(graph, stage)) {
        *--first = (pxf_move){.to_input = PXF_HOMOGRAPHY_IDENTITY};
        if (stage->primitive.kind == PXF_STAGE_GATHER)
            first->bend = bend_of(graph, stage);
        else
            pxf_primitive_ops_of(&stage->primitive)->locate(&stage->primitive, &first->to_input);
        for (int32_t axis = 0; axis < 2; axis++)
            first->size[axis] = graph->lengths[stage->size.length[axis]];
    }
    *moves = first;
    return (int32_t)(end - first);
}

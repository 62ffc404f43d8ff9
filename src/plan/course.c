/* Lists the stages of a graph that does nothing but move pixels. */
#include "plan/nodes.h"

#include <assert.h>

static const pxf_graph_stage *maker_of(const pxf_graph *graph, pxf_value value)
{
    assert(graph->nodes[value].op == PXF_OP_READ);
    return &graph->stages[graph->nodes[value].index];
}

int32_t pxf_graph_moves(pxf_graph *graph, const pxf_picture *picture, const pxf_move **moves)
{
    pxf_move *end = pxf_arena_alloc(&graph->kept, (size_t)graph->stage_count, sizeof *end);
    if (!end)
        return -1;
    end += graph->stage_count;
    pxf_move *first = end;
    for (const pxf_graph_stage *stage = maker_of(graph, picture->channel[0]);
         stage->primitive.kind != PXF_STAGE_LOAD; stage = maker_of(graph, stage->input[0])) {
        first--;
        pxf_primitive_ops_of(&stage->primitive)->locate(&stage->primitive, &first->to_input);
        for (int32_t axis = 0; axis < 2; axis++)
            first->size[axis] = graph->lengths[stage->size.length[axis]];
    }
    *moves = first;
    return (int32_t)(end - first);
}

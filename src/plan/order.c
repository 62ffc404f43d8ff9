#include "plan/order.h"

#include <stdlib.h>

typedef enum walk_mark { UNSEEN, ENTERED, LEFT, LISTED } walk_mark;

typedef struct ordering {
    const pxf_rewrite *live;
    uint8_t *marks; /* by item, so those of the stages lie before it */
    pxf_values pending;
} ordering;

static void push_unseen(ordering *walk, int32_t item)
{
    if (walk->marks[item] == UNSEEN)
        pxf_values_push(walk->live->graph, &walk->pending, item);
}

static void push_writer(ordering *walk, int32_t slot)
{
    const int32_t writer = slot < 0 ? -1 : walk->live->graph->slot_states[slot].writer;
    if (writer >= 0)
        push_unseen(walk, ~writer);
}

/* The last first, so that the first is walked first. */
static void push_sources(ordering *walk, int32_t item)
{
    const pxf_graph *graph = walk->live->graph;
    if (item < 0) {
        const pxf_graph_stage *stage = &graph->stages[~item];
        for (int32_t c = stage->channels; c-- > 0;)
            if (pxf_rewrite_takes(walk->live, ~item, c))
                push_unseen(walk, stage->input[c]);
        for (int32_t i = stage->foreign_input_count; i-- > 0;)
            push_writer(walk, stage->foreign_inputs[i]);
        if (pxf_stage_reads_slot(stage->primitive.kind))
            push_writer(walk, stage->slot);
        return;
    }
    const pxf_node *node = &graph->nodes[item];
    if (pxf_node_is_number(node))
        return;
    for (int32_t k = pxf_op_operands(node->op); k-- > 0;)
        push_unseen(walk, node->operand[k]);
    if (node->op == PXF_OP_FETCH)
        push_writer(walk, graph->tables[node->index].table.slot);
    if (node->op == PXF_OP_READ)
        push_unseen(walk, ~node->index);
}

/* Depth first, so that one branch is finished before the next begins. */
static pxf_values order_stages(ordering *walk)
{
    pxf_graph *graph = walk->live->graph;
    pxf_values stages = {0};
    push_writer(walk, graph->output_slot);
    while (walk->pending.count && !graph->failed) {
        const int32_t item = walk->pending.items[walk->pending.count - 1];
        if (walk->marks[item] == UNSEEN) {
            walk->marks[item] = ENTERED;
            push_sources(walk, item);
            continue;
        }
        if (walk->marks[item] == ENTERED && item < 0)
            pxf_values_push(graph, &stages, ~item);
        walk->marks[item] = LEFT;
        walk->pending.count--;
    }
    return stages;
}

static void list_node(ordering *walk, pxf_values *order, pxf_value value)
{
    if (walk->marks[value] != LEFT || pxf_node_is_number(&walk->live->graph->nodes[value]))
        return;
    walk->marks[value] = LISTED;
    pxf_values_push(walk->live->graph, order, value);
}

/* Code stays as it was written, which keeps the channels of a picture side by side. */
static void list_stage(ordering *walk, pxf_values *order, int32_t index)
{
    pxf_graph *graph = walk->live->graph;
    const pxf_graph_stage *stage = &graph->stages[index];
    const int32_t first = order->count;
    for (int32_t c = 0; c < stage->channels; c++)
        if (pxf_rewrite_takes(walk->live, index, c))
            list_node(walk, order, stage->input[c]);
    for (int32_t i = first; i < order->count; i++) {
        const pxf_node *node = &graph->nodes[order->items[i]];
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            list_node(walk, order, node->operand[k]);
    }
    pxf_values_sort(order, first);
    pxf_values_push(graph, order, ~index);
    for (int32_t c = 0; !pxf_stage_ends_pass(stage->primitive.kind) && c < stage->channels; c++)
        list_node(walk, order, stage->output[c]);
}

pxf_values pxf_graph_order(pxf_rewrite *live)
{
    pxf_values order = {0};
    uint8_t *marks = pxf_rewrite_array(live, live->stage_count + live->count, sizeof *marks);
    if (!marks)
        return order;
    ordering walk = {.live = live, .marks = marks + live->stage_count};
    const pxf_values stages = order_stages(&walk);
    for (int32_t i = 0; i < stages.count; i++)
        list_stage(&walk, &order, stages.items[i]);
    free(stages.items);
    free(walk.pending.items);
    if (live->graph->failed)
        order.count = 0;
    return order;
}

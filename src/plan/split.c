/* Splits a graph into passes: each grows stage by stage for as long as the policy accepts it.
 * What several passes would then make is stored instead, and the passes are settled again. */
#include "plan/cut.h"
#include "plan/forks.h"

#include <stdlib.h>
#include <string.h>

/* Code before a summary runs again after it, and before each later one; beyond this it is stored.
 */
enum { MOST_SUMMARY_COST = 512 };

/* A store seldom makes a policy cut elsewhere, so few rounds find anything. */
enum { MOST_ROUNDS = 4 };

/* Whether a reduction's input is smaller than a stage that it is made from, or costly to redo. */
static bool is_better_stored(pxf_graph *graph, const pxf_graph_stage *reduction, int32_t source,
                             int32_t cost)
{
    const size_t input = pxf_cut_bytes(graph, reduction->input, reduction->channels);
    const size_t results = pxf_cut_bytes(graph, graph->stages[source].output, reduction->channels);
    return input < results ||
           (input == results && cost >= reduction->channels * pxf_op_cost(PXF_OP_DIV));
}

/* Of the code that makes a stage's input, what has not been `seen` yet. For free(). */
static pxf_values collect_unseen(pxf_graph *graph, const pxf_graph_stage *stage, bool *seen)
{
    pxf_values code = {0}, pending = {0};
    for (int32_t c = 0; c < stage->channels; c++)
        pxf_values_push(graph, &pending, stage->input[c]);
    while (pending.count) {
        const pxf_value value = pending.items[--pending.count];
        const pxf_node *node = &graph->nodes[value];
        if (seen[value] || pxf_node_is_number(node))
            continue;
        seen[value] = true;
        pxf_values_push(graph, &code, value);
        for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
            pxf_values_push(graph, &pending, node->operand[k]);
    }
    free(pending.items);
    return code;
}

/* Whether all are channels of one image in memory. */
static bool are_loaded(const pxf_graph *graph, const pxf_value *values, int32_t count)
{
    const pxf_node *first = &graph->nodes[values[0]];
    for (int32_t c = 0; c < count; c++)
        if (graph->nodes[values[c]].op != PXF_OP_READ ||
            graph->nodes[values[c]].index != first->index)
            return false;
    return graph->stages[first->index].primitive.kind == PXF_STAGE_LOAD;
}

/* Changing the pixels of an image in memory again takes less than storing them. */
static bool is_better_redone(const pxf_graph *graph, const pxf_graph_stage *stage)
{
    return pxf_primitive_traits(&stage->primitive).pointwise &&
           are_loaded(graph, stage->input, stage->channels);
}

/* The border that makes an image divide into tiles serves the reduction alone. */
static const pxf_graph_stage *before_border(const pxf_graph *graph, const pxf_graph_stage *stage)
{
    const pxf_node *node = &graph->nodes[stage->input[0]];
    const pxf_graph_stage *read = node->op == PXF_OP_READ ? &graph->stages[node->index] : NULL;
    return read && stage->primitive.reduce.tiles[0] && read->step == stage->step ? read : stage;
}

/* A stage that a reduction reads is read again afterwards, and is cheaper stored than redone. What
 * combines several stages channel by channel is smaller than they are: then the reduction itself is
 * marked, for its input to be stored. What an earlier reduction has `seen` is stored already. */
static void mark_read_twice(pxf_graph *graph, int32_t reduction, bool *seen, bool *read_twice)
{
    const pxf_graph_stage *stage = before_border(graph, &graph->stages[reduction]);
    pxf_values code = collect_unseen(graph, stage, seen);
    int32_t cost = 0;
    for (int32_t i = 0; i < code.count; i++)
        cost += pxf_op_cost(graph->nodes[code.items[i]].op);
    for (int32_t i = 0, other = -1; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op != PXF_OP_READ || graph->stages[node->index].channels != stage->channels ||
            graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD)
            continue;
        read_twice[reduction] |= other >= 0 && other != node->index;
        other = node->index;
        read_twice[reduction] |=
            !graph->policy->compiles && is_better_stored(graph, stage, other, cost);
    }
    for (int32_t i = 0; i < code.count && !read_twice[reduction]; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op == PXF_OP_READ && !is_better_redone(graph, &graph->stages[node->index]))
            read_twice[node->index] = true;
    }
    free(code.items);
}

static void store_input(pxf_graph *graph, int32_t index)
{
    pxf_cut_refresh(graph, index);
    pxf_graph_stage stage = graph->stages[index];
    if (are_loaded(graph, stage.input, stage.channels))
        return;
    pxf_cut_values(graph, stage.input, stage.channels, stage.input_size,
                   "its result is read twice, for a summary and after it");
    memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
}

static void shorten_summary(pxf_graph *graph, int32_t index)
{
    pxf_cut_refresh(graph, index);
    const pxf_graph_stage *stage = &graph->stages[index];
    if (pxf_graph_cost(graph, stage->input, stage->channels) > MOST_SUMMARY_COST)
        pxf_cut_program(graph, index, false,
                        "its result is needed twice, for a summary and after it");
}

static void store_results(pxf_graph *graph, int32_t index, uint32_t used)
{
    pxf_graph_stage stage = graph->stages[index];
    int32_t count = 0;
    for (int32_t c = 0; c < stage.channels; c++)
        if (used >> c & 1)
            stage.output[count++] = stage.output[c];
    pxf_cut_values(graph, stage.output, count, stage.size,
                   "its result is read twice, for a summary and after it");
}

static void store_fork(pxf_graph *graph, const pxf_fork *fork)
{
    pxf_value values[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < fork->count; c++) {
        /* What is stored need not be kept in rows as well. */
        const pxf_node *node = &graph->nodes[values[c] = fork->values[c]];
        const pxf_graph_stage *read = node->op == PXF_OP_READ ? &graph->stages[node->index] : NULL;
        if (read && !node->replacement && read->primitive.kind == PXF_STAGE_REMAP &&
            !pxf_graph_stage_moves(read))
            values[c] = read->input[node->channel];
    }
    pxf_graph_substitute(graph, values, fork->count, fork->size);
    if (!are_loaded(graph, values, fork->count))
        pxf_cut_values(graph, values, fork->count, fork->size, "several branches read its result");
    for (int32_t c = 0; c < fork->count; c++)
        graph->nodes[fork->values[c]].replacement = values[c];
}

/* Where a fork has taken over all the work of an earlier cut, that one's readers load the fork. */
static bool skip_copy(pxf_graph *graph, int32_t index)
{
    pxf_cut_refresh(graph, index);
    const pxf_graph_stage *store = &graph->stages[index];
    const pxf_graph_slot *slot = &graph->slot_states[store->slot];
    if (!slot->spilled || !are_loaded(graph, store->input, store->channels))
        return false;
    for (int32_t c = 0; c < store->channels; c++)
        graph->nodes[graph->stages[slot->load].output[c]].replacement = store->input[c];
    return true;
}

/* `read_twice` is NULL once the summaries have been seen to. */
static void settle(const pxf_rewrite *live, int32_t index, const bool *read_twice)
{
    pxf_graph *graph = live->graph;
    const pxf_stage_kind kind = graph->stages[index].primitive.kind;
    if (kind == PXF_STAGE_LOAD || kind == PXF_STAGE_FOREIGN)
        return;
    graph->step = graph->stages[index].step;
    if (kind == PXF_STAGE_REDUCE && read_twice)
        (read_twice[index] ? store_input : shorten_summary)(graph, index);
    if (pxf_stage_ends_pass(kind)) {
        const bool is_held = graph->slot_states[graph->stages[index].slot].held;
        if (is_held ? pxf_cut_hold(graph, index) : !skip_copy(graph, index))
            pxf_cut_sink(graph, index);
        return;
    }
    pxf_cut_stage(graph, index);
    if (read_twice && read_twice[index])
        store_results(graph, index, live->used[index]);
}

/* In order, so that a pass never loads what was stored for a stage that depends on it. */
static void settle_all(pxf_rewrite *live, const pxf_forks *found, const bool *read_twice)
{
    pxf_graph *graph = live->graph;
    for (pxf_value value = 0; value < graph->node_count; value++)
        graph->nodes[value].replacement = 0;
    for (int32_t at = 0, next = 0; at < found->order.count && !pxf_graph_failed(graph); at++) {
        if (next < found->count && found->forks[next].first == at)
            store_fork(graph, &found->forks[next++]);
        if (found->order.items[at] < 0)
            settle(live, ~found->order.items[at], read_twice);
    }
}

static const bool *find_read_twice(pxf_rewrite *live)
{
    bool *read_twice = pxf_rewrite_array(live, live->stage_count, sizeof *read_twice);
    bool *seen = pxf_rewrite_array(live, live->count, sizeof *seen);
    for (int32_t i = 0; read_twice && seen && i < live->stage_count; i++)
        if (live->used[i] && live->graph->stages[i].primitive.kind == PXF_STAGE_REDUCE)
            mark_read_twice(live->graph, i, seen, read_twice);
    return read_twice;
}

static bool has_several_stores(const pxf_graph *graph)
{
    int32_t stores = 0;
    for (int32_t i = 0; i < graph->stage_count; i++)
        stores += graph->stages[i].primitive.kind == PXF_STAGE_STORE ||
                  graph->stages[i].primitive.kind == PXF_STAGE_PROPAGATE;
    return stores > 1;
}

void pxf_graph_split(pxf_graph *graph)
{
    bool again = true;
    for (int32_t round = 0; again && round < MOST_ROUNDS; round++) {
        pxf_rewrite live;
        pxf_graph_prove(graph);
        if (!pxf_rewrite_begin(&live, graph))
            return;
        const pxf_forks found =
            pxf_graph_find_forks(&live, round ? PXF_FORKS_OF_PASSES : PXF_FORKS_OF_PLACES);
        again = !round || found.count;
        if (again)
            settle_all(&live, &found, round ? NULL : find_read_twice(&live));
        again &= has_several_stores(graph);
        free(found.order.items);
        pxf_arena_free(&live.arena);
    }
}

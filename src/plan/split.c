/* Splits a graph into passes: each grows stage by stage for as long as the policy accepts it. */
#include "plan/rewrite.h"

#include <stdlib.h>
#include <string.h>

/* The stages that some point code reads, in order. */
typedef struct reads {
    pxf_values values; /* the READs of stages that are not loads */
    int32_t stages, latest, length;
} reads;

/* Code before a summary runs again after it, and before each later one; beyond this it is stored.
 */
enum { MOST_SUMMARY_COST = 512 };

static void settle_sink(pxf_graph *graph, int32_t index);

static reads find_reads(pxf_graph *graph, int32_t index)
{
    const pxf_graph_stage *stage = &graph->stages[index];
    pxf_values code = pxf_graph_collect(graph, stage->input, stage->channels);
    reads found = {.latest = -1, .length = code.count};
    for (int32_t i = 0, previous = -1; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op != PXF_OP_READ)
            continue;
        found.stages += node->index != previous;
        previous = node->index;
        if (graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD)
            continue;
        if (found.latest != node->index)
            found.values.count = 0;
        found.latest = node->index;
        pxf_values_push(graph, &found.values, code.items[i]);
    }
    free(code.items);
    return found;
}

/* The smallest format that loses nothing, in the input's channel order so that passes stay flat. */
static pxf_image format_for(pxf_graph *graph, const pxf_value *values, int32_t count)
{
    pxf_graph_prove(graph);
    pxf_image shape = {.width = 1, .height = 1, .type = PXF_U8};
    for (int32_t i = 0; i < count; i++) {
        graph->nodes[values[i]].stored = true;
        int32_t grid = graph->nodes[values[i]].facts.grid;
        pxf_type type = grid == 255 ? PXF_U8 : grid ? PXF_U16 : PXF_F32;
        shape.type = PXF_MAX(shape.type, type);
    }
    pxf_layout input = graph->slots[0].shape.layout;
    shape.layout = pxf_layout_for(count > 2 ? 3 : 1, count % 2 == 0,
                                  input == PXF_BGR || input == PXF_BGRA ? input : PXF_RGB);
    return shape;
}

static int32_t store_values(pxf_graph *graph, const pxf_value *values, int32_t count,
                            pxf_size_ref size)
{
    pxf_image shape = format_for(graph, values, count);
    return pxf_graph_add_store(graph, values, pxf_graph_add_slot(graph, &shape, size, -1));
}

/* Gives up to four values a pass of their own; later code loads them. Sets them to the loads. */
static void materialise(pxf_graph *graph, pxf_value *values, int32_t count, pxf_size_ref size,
                        const char *reason)
{
    int32_t store = store_values(graph, values, count, size);
    int32_t load = store < 0 ? -1 : pxf_graph_add_load(graph, graph->stages[store].slot);
    if (load < 0)
        return;
    pxf_graph_prove(graph);
    graph->stages[store].reason = reason;
    settle_sink(graph, store);
    for (int32_t c = 0; c < count; c++) {
        pxf_node *node = &graph->nodes[values[c]];
        values[c] = graph->stages[load].output[c];
        bool loaded =
            node->op == PXF_OP_READ && graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
        if (!loaded && !pxf_node_is_number(node) &&
            (node->op == PXF_OP_READ || pxf_op_operands(node->op)))
            node->replacement = values[c];
    }
}

static void refresh_inputs(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage *stage = &graph->stages[index];
    pxf_graph_substitute(graph, stage->input, stage->channels, stage->input_size);
}

static const char *ask_policy(pxf_graph *graph, int32_t sink)
{
    pxf_arena arena = {0};
    const pxf_pass *pass = sink < 0 ? NULL : pxf_graph_emit(graph, sink, &arena);
    const char *reason = pass ? graph->policy->refuse(pass) : NULL;
    pxf_arena_free(&arena);
    return reason;
}

/* The policy's word on a pass that would end right after a stage. */
static const char *try_stage(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage stage = graph->stages[index];
    int32_t slots = graph->slot_count, stages = graph->stage_count;
    const char *reason =
        ask_policy(graph, store_values(graph, stage.output, stage.channels, stage.size));
    graph->slot_count = slots;
    graph->stage_count = stages;
    return reason;
}

/* Stores what is alive at the narrowest point near the middle of a program. */
static bool halve_program(pxf_graph *graph, int32_t index, const char *reason)
{
    pxf_graph_stage stage = graph->stages[index];
    pxf_values code = pxf_graph_collect(graph, stage.input, stage.channels);
    int32_t *last_use = calloc(2 * (size_t)code.count + 1, sizeof *last_use);
    graph->failed |= !last_use;
    int32_t count = last_use ? code.count : 0, *change = last_use ? last_use + count : NULL;
    int32_t operations = 0;
    for (int32_t i = 0; i < count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        for (int32_t k = 0; !pxf_node_is_number(node) && k < pxf_op_operands(node->op); k++)
            last_use[graph->nodes[node->operand[k]].scratch] = i;
    }
    for (int32_t c = 0; count && c < stage.channels; c++)
        last_use[graph->nodes[stage.input[c]].scratch] = count;
    for (int32_t i = 0; i < count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (pxf_node_is_number(node) || !pxf_op_operands(node->op)) {
            last_use[i] = -1;
            continue;
        }
        operations++;
        change[i]++;
        change[last_use[i]]--;
    }
    int32_t cut = -1, narrowest = INT32_MAX;
    for (int32_t i = 0, alive = 0, seen = 0; i < count; i++) {
        alive += change[i];
        seen += last_use[i] >= 0;
        bool middle = 4 * seen >= operations && 4 * seen <= 3 * operations;
        if (middle && alive > 0 && alive < seen && alive <= narrowest) {
            narrowest = alive;
            cut = i;
        }
    }
    pxf_value group[PXF_MAX_CHANNELS];
    for (int32_t i = 0, grouped = 0; i <= cut; i++) {
        if (last_use[i] > cut)
            group[grouped++] = code.items[i];
        if (grouped == PXF_MAX_CHANNELS || (grouped && i == cut)) {
            materialise(graph, group, grouped, stage.input_size, reason);
            grouped = 0;
        }
    }
    free(last_use);
    free(code.items);
    return cut >= 0;
}

static void settle_sink(pxf_graph *graph, int32_t index)
{
    for (bool changed = true; changed && !pxf_graph_failed(graph);) {
        refresh_inputs(graph, index);
        const char *reason = ask_policy(graph, index);
        if (!reason)
            return;
        reads found = find_reads(graph, index);
        bool broad = found.latest < 0 || found.stages > PXF_MAX_CHANNELS;
        changed = broad && halve_program(graph, index, reason);
        const pxf_graph_stage *sink = &graph->stages[index];
        /* A store of one stage's results as they are is as small as a pass gets. */
        bool smallest = found.length == found.values.count && sink->slot != graph->output_slot &&
                        graph->slot_states[sink->slot].load >= 0;
        if (!changed && found.latest >= 0 && !smallest) {
            materialise(graph, found.values.items, found.values.count, sink->input_size, reason);
            changed = true;
        }
        free(found.values.items);
    }
}

/* Whether the stage is too much for a pass even when it has one to itself. */
static bool refused_alone(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage stage = graph->stages[index];
    pxf_image format = format_for(graph, stage.input, stage.channels);
    int32_t load =
        pxf_graph_add_load(graph, pxf_graph_add_slot(graph, &format, stage.input_size, -1));
    if (load < 0)
        return false;
    memcpy(graph->stages[index].input, graph->stages[load].output, sizeof stage.input);
    bool refused = try_stage(graph, index) != NULL;
    memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
    return refused;
}

/* A GPU's sum down the columns reads each sample several times, so is best given the bytes. */
static bool starts_with_columns(const pxf_graph *graph, const pxf_graph_stage *stage)
{
    bool bytes = graph->policy->compiles && stage->primitive.kind == PXF_STAGE_SEPARABLE &&
                 stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS;
    for (int32_t c = 0; c < stage->channels; c++) {
        const pxf_node *node = &graph->nodes[stage->input[c]];
        bytes &= node->op == PXF_OP_READ && node->facts.grid == 255 &&
                 graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
    }
    return bytes;
}

/* Returns a new stage for the axis that leaves the fewer pixels; the old one keeps the other. */
static int32_t split_axes(pxf_graph *graph, int32_t index)
{
    pxf_graph_stage first = graph->stages[index], second = first;
    const int32_t axis =
        starts_with_columns(graph, &first) ? 1 : pxf_primitive_traits(&first.primitive).first_axis;
    const pxf_primitive_ops *ops = pxf_primitive_ops_of(&first.primitive);
    ops->drop_axis(&first.primitive, !axis);
    ops->drop_axis(&second.primitive, axis);
    first.size.length[!axis] = first.input_size.length[!axis];
    second.input_size = first.size;
    int32_t added = pxf_graph_add_stage(graph, &first);
    if (added < 0)
        return -1;
    graph->stages[added].rank = second.rank - 1;
    memcpy(second.input, graph->stages[added].output, sizeof second.input);
    graph->stages[index] = second;
    return added;
}

static size_t bytes_for(pxf_graph *graph, const pxf_value *values, int32_t count)
{
    pxf_image pixel = format_for(graph, values, count);
    return pxf_image_bytes(&pixel);
}

static void settle_stage(pxf_graph *graph, int32_t index)
{
    refresh_inputs(graph, index);
    const char *reason = try_stage(graph, index);
    if (reason && pxf_primitive_traits(&graph->stages[index].primitive).two_axes &&
        refused_alone(graph, index)) {
        int32_t first = split_axes(graph, index);
        if (first >= 0) {
            settle_stage(graph, first);
            settle_stage(graph, index);
        }
        return;
    }
    if (!reason)
        return;
    pxf_graph_stage stage = graph->stages[index];
    reads found = find_reads(graph, index);
    /* The point code in between goes to whichever side leaves less to store. */
    if (found.values.count && bytes_for(graph, found.values.items, found.values.count) <
                                  bytes_for(graph, stage.input, stage.channels)) {
        materialise(graph, found.values.items, found.values.count, stage.input_size, reason);
        settle_stage(graph, index);
    } else if (found.latest >= 0 || found.stages != 1 || found.length > stage.channels) {
        materialise(graph, stage.input, stage.channels, stage.input_size, reason);
        memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
    }
    free(found.values.items);
}

/* Whether a reduction's input is smaller than a stage that it is made from, or costly to redo. */
static bool is_better_stored(pxf_graph *graph, const pxf_graph_stage *reduction, int32_t source)
{
    const size_t input = bytes_for(graph, reduction->input, reduction->channels);
    const size_t results = bytes_for(graph, graph->stages[source].output, reduction->channels);
    return input < results ||
           (input == results && pxf_graph_cost(graph, reduction->input, reduction->channels) >=
                                    reduction->channels * pxf_op_cost(PXF_OP_DIV));
}

/* A stage that a reduction reads is read again afterwards, and is cheaper stored than redone. What
 * combines several stages channel by channel is smaller than they are: then the reduction itself is
 * marked, for its input to be stored. */
static void mark_read_twice(pxf_graph *graph, int32_t reduction, bool *read_twice)
{
    const pxf_graph_stage *stage = &graph->stages[reduction];
    pxf_values code = pxf_graph_collect(graph, stage->input, stage->channels);
    for (int32_t i = 0, other = -1; i < code.count; i++) {
        const pxf_node *node = &graph->nodes[code.items[i]];
        if (node->op != PXF_OP_READ || graph->stages[node->index].channels != stage->channels ||
            graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD)
            continue;
        read_twice[reduction] |= other >= 0 && other != node->index;
        other = node->index;
        read_twice[reduction] |= !graph->policy->compiles && is_better_stored(graph, stage, other);
    }
    for (int32_t i = 0; i < code.count && !read_twice[reduction]; i++)
        if (graph->nodes[code.items[i]].op == PXF_OP_READ)
            read_twice[graph->nodes[code.items[i]].index] = true;
    free(code.items);
}

static void store_input(pxf_graph *graph, int32_t index)
{
    refresh_inputs(graph, index);
    pxf_graph_stage stage = graph->stages[index];
    materialise(graph, stage.input, stage.channels, stage.input_size,
                "its result is read twice, for a summary and after it");
    memcpy(graph->stages[index].input, stage.input, sizeof stage.input);
}

static void shorten_summary(pxf_graph *graph, int32_t index)
{
    refresh_inputs(graph, index);
    const pxf_graph_stage *stage = &graph->stages[index];
    if (pxf_graph_cost(graph, stage->input, stage->channels) > MOST_SUMMARY_COST)
        halve_program(graph, index, "its result is needed twice, for a summary and after it");
}

static void store_results(pxf_graph *graph, int32_t index, uint32_t used)
{
    pxf_graph_stage stage = graph->stages[index];
    int32_t count = 0;
    for (int32_t c = 0; c < stage.channels; c++)
        if (used >> c & 1)
            stage.output[count++] = stage.output[c];
    materialise(graph, stage.output, count, stage.size,
                "its result is read twice, for a summary and after it");
}

typedef struct turn {
    int32_t step, stage;
} turn;

static int compare_turns(const void *a, const void *b)
{
    const turn *one = a, *other = b;
    return one->step != other->step ? one->step - other->step : one->stage - other->stage;
}

/* In the chain's order, so that a pass never loads what was stored for a step that depends on it.
 */
static int32_t list_turns(const pxf_rewrite *live, turn *turns)
{
    const pxf_graph *graph = live->graph;
    int32_t count = 0;
    for (int32_t index = 0; index < live->stage_count; index++) {
        const pxf_graph_stage *stage = &graph->stages[index];
        pxf_stage_kind kind = stage->primitive.kind;
        if (!live->used[index] || kind == PXF_STAGE_LOAD || kind == PXF_STAGE_FOREIGN)
            continue;
        bool sink = pxf_stage_ends_pass(kind);
        int32_t step = sink && stage->slot == graph->output_slot ? graph->step_count : stage->step;
        turns[count++] = (turn){2 * step + sink, index};
    }
    qsort(turns, (size_t)count, sizeof *turns, compare_turns);
    return count;
}

void pxf_graph_split(pxf_graph *graph)
{
    pxf_rewrite live;
    pxf_graph_prove(graph);
    if (!pxf_rewrite_begin(&live, graph))
        return;
    bool *read_twice = pxf_rewrite_array(&live, live.stage_count, sizeof *read_twice);
    turn *turns = pxf_rewrite_array(&live, live.stage_count, sizeof *turns);
    int32_t count = read_twice && turns ? list_turns(&live, turns) : 0;
    for (int32_t i = 0; i < count; i++)
        if (graph->stages[turns[i].stage].primitive.kind == PXF_STAGE_REDUCE)
            mark_read_twice(graph, turns[i].stage, read_twice);
    for (int32_t i = 0; i < count; i++) {
        int32_t index = turns[i].stage;
        graph->step = graph->stages[index].step;
        if (graph->stages[index].primitive.kind == PXF_STAGE_REDUCE)
            (read_twice[index] ? store_input : shorten_summary)(graph, index);
        if (pxf_stage_ends_pass(graph->stages[index].primitive.kind)) {
            settle_sink(graph, index);
            continue;
        }
        settle_stage(graph, index);
        if (read_twice[index])
            store_results(graph, index, live.used[index]);
    }
    pxf_arena_free(&live.arena);
}

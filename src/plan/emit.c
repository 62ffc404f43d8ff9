/* Writes out the program of one pass in the form that back ends read, and notes where in the graph
 * each of its numbers comes from. */
#include "plan/nodes.h"

#include <stdlib.h>

/* A stage of the pass. The CPU makes a stage's rows in step with its readers, so there it has one
 * copy for each way in which they move its pixels. */
typedef struct stage_copy {
    int32_t stage;
    int32_t mover; /* the copy that next moves its results; 0, the sink, if none does */
    uint32_t used;
    int32_t other; /* the stage's copy before this one, or -1 */
    int32_t index; /* in the pass */
} stage_copy;

/* The graph's uniforms, tables, slots and steps in this pass: a place in a list is an index. */
typedef struct emitter {
    pxf_graph *graph;
    pxf_arena *arena, scratch;
    stage_copy *copies;
    int32_t copy_count;
    int32_t mover; /* of the stages that the program at hand reads */
    pxf_values uniforms, tables, slots, steps;
} emitter;

/* `hint` is the item's own, and may be left from another pass. */
static int32_t place_in(pxf_graph *graph, pxf_values *list, int32_t item, int32_t *hint)
{
    if (*hint >= list->count || list->items[*hint] != item) {
        *hint = list->count;
        pxf_values_push(graph, list, item);
    }
    return *hint;
}

static void note_step(emitter *out, int32_t step)
{
    place_in(out->graph, &out->steps, step, &out->graph->steps[step].place);
}

static void note_slot(emitter *out, int32_t slot)
{
    place_in(out->graph, &out->slots, slot, &out->graph->slot_states[slot].place);
}

/* Finds or adds the copy that the program at hand reads. NULL without memory. */
static stage_copy *copy_of(emitter *out, int32_t stage)
{
    int32_t *hint = &out->graph->stages[stage].place;
    const int32_t latest =
        out->copies && *hint < out->copy_count && out->copies[*hint].stage == stage ? *hint : -1;
    for (int32_t i = latest; i >= 0; i = out->copies[i].other)
        if (out->copies[i].mover == out->mover)
            return &out->copies[i];
    stage_copy *copies =
        pxf_arena_grow(&out->scratch, out->copies, out->copy_count, sizeof *copies);
    out->graph->failed |= !copies;
    if (!copies)
        return NULL;
    out->copies = copies;
    *hint = out->copy_count++;
    copies[*hint] = (stage_copy){.stage = stage, .mover = out->mover, .other = latest};
    return &copies[*hint];
}

/* Makes a copy's program the one at hand, and gives its results. */
static int32_t begin_program(emitter *out, int32_t copy, pxf_value inputs[PXF_MAX_CHANNELS])
{
    const pxf_graph_stage *stage = &out->graph->stages[out->copies[copy].stage];
    const bool moves = !out->graph->policy->compiles && pxf_graph_stage_moves(stage);
    out->mover = moves ? copy : out->copies[copy].mover;
    int32_t count = 0;
    for (int32_t c = 0; stage->primitive.kind != PXF_STAGE_LOAD && c < stage->channels; c++)
        if (out->copies[copy].used >> c & 1)
            inputs[count++] = stage->input[c];
    return count;
}

/* A copy is walked again whenever it turns out to have more channels. */
static void find_stages(emitter *out, int32_t sink)
{
    pxf_graph *graph = out->graph;
    pxf_values pending = {0};
    if (copy_of(out, sink)) {
        out->copies->used = (1U << graph->stages[sink].channels) - 1;
        pxf_values_push(graph, &pending, 0);
    }
    for (int32_t done = 0; done < pending.count; done++) {
        pxf_value inputs[PXF_MAX_CHANNELS];
        pxf_values code =
            pxf_graph_collect(graph, inputs, begin_program(out, pending.items[done], inputs));
        for (int32_t i = 0; i < code.count; i++) {
            const pxf_node *node = &graph->nodes[code.items[i]];
            stage_copy *copy = node->op == PXF_OP_READ ? copy_of(out, node->index) : NULL;
            if (!copy || copy->used >> node->channel & 1)
                continue;
            const pxf_graph_stage *read = &graph->stages[node->index];
            copy->used |= pxf_primitive_traits(&read->primitive).couples
                              ? (1U << read->channels) - 1
                              : 1U << node->channel;
            if (pending.items[pending.count - 1] != copy - out->copies)
                pxf_values_push(graph, &pending, (int32_t)(copy - out->copies));
        }
        free(code.items);
    }
    free(pending.items);
}

typedef struct ranked_copy {
    int32_t rank, copy;
} ranked_copy;

static int compare_ranks(const void *a, const void *b)
{
    const ranked_copy *one = a, *other = b;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    return one->copy - other->copy;
}

/* The loads come first, and the sink last. NULL without memory. */
static const ranked_copy *order_stages(emitter *out)
{
    const pxf_graph *graph = out->graph;
    ranked_copy *order = pxf_arena_alloc(&out->scratch, out->copy_count, sizeof *order);
    if (!order || graph->failed)
        return NULL;
    for (int32_t i = 0; i < out->copy_count; i++) {
        const pxf_graph_stage *stage = &graph->stages[out->copies[i].stage];
        const bool loads = stage->primitive.kind == PXF_STAGE_LOAD;
        order[i] = (ranked_copy){i ? stage->rank - 2 * loads * graph->stage_count : INT32_MAX, i};
    }
    qsort(order, (size_t)out->copy_count, sizeof *order, compare_ranks);
    for (int32_t i = 0; i < out->copy_count; i++)
        out->copies[order[i].copy].index = i;
    return order;
}

static pxf_instruction emit_instruction(emitter *out, pxf_value value)
{
    pxf_graph *graph = out->graph;
    pxf_node *node = &graph->nodes[value];
    pxf_instruction instruction = {.op = node->op};
    if (node->op != PXF_OP_CONST && node->op != PXF_OP_READ)
        note_step(out, node->step);
    if (pxf_node_is_number(node)) {
        if (node->level == PXF_DEPENDS_LIVE) {
            instruction.op = PXF_OP_UNIFORM;
            instruction.index = place_in(graph, &out->uniforms, value, &node->place);
        }
        return instruction;
    }
    for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
        instruction.operand[k] = graph->nodes[node->operand[k]].scratch;
    if (node->op == PXF_OP_FETCH || node->op == PXF_OP_TABLE)
        instruction.index =
            place_in(graph, &out->tables, node->index, &graph->tables[node->index].place);
    if (node->op == PXF_OP_READ) {
        bool load = graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
        const stage_copy *read = copy_of(out, node->index);
        uint32_t before = read->used & ((1U << node->channel) - 1);
        instruction.index = read->index;
        instruction.channel = load ? node->channel : __builtin_popcount(before);
    }
    return instruction;
}

static pxf_point_code emit_program(emitter *out, const pxf_value *results, int32_t count,
                                   pxf_stage_origin *origin)
{
    pxf_values nodes = pxf_graph_collect(out->graph, results, count);
    pxf_instruction *code = pxf_arena_alloc(out->arena, nodes.count, sizeof *code);
    pxf_point_code program = {.code = code, .length = code ? nodes.count : 0, .plain = -1};
    for (int32_t i = 0; i < program.length; i++)
        code[i] = emit_instruction(out, nodes.items[i]);
    origin->code = pxf_arena_copy(out->arena, nodes.items, nodes.count, sizeof *nodes.items);
    free(nodes.items);
    if (!program.length)
        return program;
    for (int32_t c = 0; c < count; c++)
        program.result[c] = out->graph->nodes[results[c]].scratch;
    program.plain = code[0].index;
    for (int32_t i = 0; i < program.length; i++)
        if (code[i].op != PXF_OP_READ || code[i].index != code[0].index)
            program.plain = -1;
    return program;
}

static pxf_stage emit_stage(emitter *out, int32_t copy, pxf_stage_origin *origin)
{
    pxf_graph *graph = out->graph;
    *origin = (pxf_stage_origin){.stage = out->copies[copy].stage, .used = out->copies[copy].used};
    const pxf_graph_stage *from = &graph->stages[origin->stage];
    pxf_stage_kind kind = from->primitive.kind;
    pxf_value inputs[PXF_MAX_CHANNELS];
    int32_t count = begin_program(out, copy, inputs);
    pxf_stage stage = {.primitive = from->primitive,
                       .step = graph->steps[from->step].name,
                       .channels = kind == PXF_STAGE_LOAD ? from->channels : count,
                       .input = emit_program(out, inputs, count, origin),
                       .slot = from->slot,
                       .used = kind == PXF_STAGE_LOAD ? origin->used : (1U << count) - 1};
    if (pxf_stage_reads_slot(kind))
        note_slot(out, from->slot);
    if (from->origin >= 0)
        note_step(out, from->step);
    for (int32_t i = 0; i < from->foreign_input_count; i++)
        pxf_values_push(graph, &out->slots, from->foreign_inputs[i]);
    return stage;
}

static void emit_arguments(emitter *out, pxf_pass *pass, pxf_pass_origin *origin)
{
    const pxf_graph *graph = out->graph;
    pass->uniform_count = out->uniforms.count;
    pass->uniforms = pxf_arena_alloc(out->arena, pass->uniform_count, sizeof(float));
    origin->uniforms =
        pxf_arena_copy(out->arena, out->uniforms.items, pass->uniform_count, sizeof(pxf_value));
    pass->table_count = out->tables.count;
    pass->tables = pxf_arena_alloc(out->arena, pass->table_count, sizeof(pxf_table));
    origin->tables =
        pxf_arena_copy(out->arena, out->tables.items, pass->table_count, sizeof(int32_t));
    for (int32_t i = 0; i < out->tables.count; i++) {
        const int32_t slot = graph->tables[out->tables.items[i]].table.slot;
        if (slot >= 0)
            note_slot(out, slot);
    }
    pass->input_slots =
        pxf_arena_copy(out->arena, out->slots.items, out->slots.count, sizeof(int32_t));
    pass->input_count = out->slots.count;
}

pxf_pass *pxf_graph_emit(pxf_graph *graph, int32_t sink, pxf_arena *arena)
{
    pxf_graph_prove(graph);
    emitter out = {.graph = graph, .arena = arena};
    pxf_pass *pass = pxf_arena_alloc(arena, 1, sizeof *pass);
    pxf_pass_origin *origin = pxf_arena_alloc(arena, 1, sizeof *origin);
    if (pass && origin && !pxf_graph_failed(graph)) {
        find_stages(&out, sink);
        const ranked_copy *order = order_stages(&out);
        int32_t count = order ? out.copy_count : 0;
        pxf_stage *stages = pxf_arena_alloc(arena, count, sizeof *stages);
        pxf_stage_origin *origins = pxf_arena_alloc(arena, count, sizeof *origins);
        for (int32_t i = 0; stages && origins && i < count && !graph->failed; i++)
            stages[i] = emit_stage(&out, order[i].copy, &origins[i]);
        origin->stages = origins;
        *pass = (pxf_pass){.stages = stages,
                           .stage_count = count,
                           .slots = graph->slots,
                           .reason = graph->stages[sink].reason,
                           .origin = origin};
        emit_arguments(&out, pass, origin);
        graph->stages[sink].step_count = out.steps.count;
        graph->stages[sink].steps =
            pxf_arena_copy(arena, out.steps.items, out.steps.count, sizeof(int32_t));
        if (order && !graph->failed && !arena->failed) {
            pxf_pass_write_numbers(graph, pass, PXF_CHANGED_SIZES | PXF_CHANGED_VALUES);
            pxf_pass_find_flatness(pass, &out.scratch);
        }
    }
    graph->failed |= arena->failed || out.scratch.failed;
    pxf_arena_free(&out.scratch);
    free(out.uniforms.items);
    free(out.tables.items);
    free(out.slots.items);
    free(out.steps.items);
    return pxf_graph_failed(graph) ? NULL : pass;
}

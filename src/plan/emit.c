/* Writes out the program of one pass in the form that back ends read, and notes where in the graph
 * each of its numbers comes from. */
#include "plan/nodes.h"

#include <stdlib.h>

/* The graph's stages, uniforms, tables and slots in this pass: a place in a list is an index. */
typedef struct emitter {
    pxf_graph *graph;
    pxf_arena *arena;
    uint32_t *used; /* by the graph's stage */
    pxf_values stages, uniforms, tables, slots, steps;
} emitter;

static int32_t place_in(pxf_graph *graph, pxf_values *list, int32_t item)
{
    for (int32_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return i;
    pxf_values_push(graph, list, item);
    return list->count - 1;
}

static int32_t used_inputs(const emitter *out, int32_t index, pxf_value inputs[PXF_MAX_CHANNELS])
{
    const pxf_graph_stage *stage = &out->graph->stages[index];
    int32_t count = 0;
    for (int32_t c = 0; stage->primitive.kind != PXF_STAGE_LOAD && c < stage->channels; c++)
        if (out->used[index] >> c & 1)
            inputs[count++] = stage->input[c];
    return count;
}

static int32_t order_of(const pxf_graph *graph, int32_t index)
{
    const pxf_graph_stage *stage = &graph->stages[index];
    if (stage->primitive.kind == PXF_STAGE_LOAD)
        return stage->rank - 2 * graph->stage_count;
    return pxf_stage_ends_pass(stage->primitive.kind) ? INT32_MAX : stage->rank;
}

/* Latest first, so that a stage's used channels are all known by the time that it is walked. */
static void find_stages(emitter *out, int32_t sink)
{
    pxf_graph *graph = out->graph;
    pxf_values *stages = &out->stages;
    out->used[sink] = (1U << graph->stages[sink].channels) - 1;
    pxf_values_push(graph, stages, sink);
    for (int32_t done = 0; done < stages->count; done++) {
        for (int32_t i = done + 1; i < stages->count; i++) {
            int32_t other = stages->items[i];
            if (order_of(graph, other) > order_of(graph, stages->items[done])) {
                stages->items[i] = stages->items[done];
                stages->items[done] = other;
            }
        }
        pxf_value inputs[PXF_MAX_CHANNELS];
        pxf_values code =
            pxf_graph_collect(graph, inputs, used_inputs(out, stages->items[done], inputs));
        for (int32_t i = 0; i < code.count; i++) {
            const pxf_node *node = &graph->nodes[code.items[i]];
            if (node->op != PXF_OP_READ)
                continue;
            const pxf_graph_stage *read = &graph->stages[node->index];
            place_in(graph, stages, node->index);
            out->used[node->index] |= pxf_primitive_traits(&read->primitive).couples
                                          ? (1U << read->channels) - 1
                                          : 1U << node->channel;
        }
        free(code.items);
    }
    for (int32_t i = 0, j = stages->count - 1; i < j; i++, j--) {
        int32_t swapped = stages->items[i];
        stages->items[i] = stages->items[j];
        stages->items[j] = swapped;
    }
}

static pxf_instruction emit_instruction(emitter *out, pxf_value value)
{
    pxf_graph *graph = out->graph;
    const pxf_node *node = &graph->nodes[value];
    pxf_instruction instruction = {.op = node->op};
    if (node->op != PXF_OP_CONST && node->op != PXF_OP_READ)
        place_in(graph, &out->steps, node->step);
    if (pxf_node_is_number(node)) {
        if (node->level == PXF_DEPENDS_LIVE) {
            instruction.op = PXF_OP_UNIFORM;
            instruction.index = place_in(graph, &out->uniforms, value);
        }
        return instruction;
    }
    for (int32_t k = 0; k < pxf_op_operands(node->op); k++)
        instruction.operand[k] = graph->nodes[node->operand[k]].scratch;
    if (node->op == PXF_OP_FETCH || node->op == PXF_OP_TABLE)
        instruction.index = place_in(graph, &out->tables, node->index);
    if (node->op == PXF_OP_READ) {
        bool load = graph->stages[node->index].primitive.kind == PXF_STAGE_LOAD;
        uint32_t before = out->used[node->index] & ((1U << node->channel) - 1);
        instruction.index = place_in(graph, &out->stages, node->index);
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

static pxf_stage emit_stage(emitter *out, int32_t index, pxf_stage_origin *origin)
{
    pxf_graph *graph = out->graph;
    const pxf_graph_stage *from = &graph->stages[index];
    pxf_stage_kind kind = from->primitive.kind;
    pxf_value inputs[PXF_MAX_CHANNELS];
    int32_t count = used_inputs(out, index, inputs);
    *origin = (pxf_stage_origin){.stage = index, .used = out->used[index]};
    pxf_stage stage = {.primitive = from->primitive,
                       .step = graph->step_names[from->step] ? graph->step_names[from->step] : "",
                       .channels = kind == PXF_STAGE_LOAD ? from->channels : count,
                       .input = emit_program(out, inputs, count, origin),
                       .slot = from->slot,
                       .used = kind == PXF_STAGE_LOAD ? out->used[index] : (1U << count) - 1};
    if (kind == PXF_STAGE_LOAD)
        place_in(graph, &out->slots, from->slot);
    else if (kind != PXF_STAGE_STORE)
        place_in(graph, &out->steps, from->step);
    for (int32_t i = 0; i < from->foreign_input_count; i++)
        pxf_values_push(graph, &out->slots, from->foreign_inputs[i]);
    return stage;
}

static void emit_arguments(emitter *out, pxf_pass *pass, pxf_pass_origin *origin)
{
    pxf_graph *graph = out->graph;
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
            place_in(graph, &out->slots, slot);
    }
    pass->input_slots =
        pxf_arena_copy(out->arena, out->slots.items, out->slots.count, sizeof(int32_t));
    pass->input_count = out->slots.count;
}

pxf_pass *pxf_graph_emit(pxf_graph *graph, int32_t sink, pxf_arena *arena)
{
    pxf_graph_prove(graph);
    pxf_arena scratch = {0};
    emitter out = {.graph = graph, .arena = arena};
    out.used = pxf_arena_alloc(&scratch, graph->stage_count, sizeof *out.used);
    pxf_pass *pass = pxf_arena_alloc(arena, 1, sizeof *pass);
    pxf_pass_origin *origin = pxf_arena_alloc(arena, 1, sizeof *origin);
    if (out.used && pass && origin && !pxf_graph_failed(graph)) {
        find_stages(&out, sink);
        int32_t count = graph->failed ? 0 : out.stages.count;
        pxf_stage *stages = pxf_arena_alloc(arena, count, sizeof *stages);
        pxf_stage_origin *origins = pxf_arena_alloc(arena, count, sizeof *origins);
        for (int32_t i = 0; stages && origins && i < count; i++)
            stages[i] = emit_stage(&out, out.stages.items[i], &origins[i]);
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
        if (!graph->failed && !arena->failed) {
            pxf_pass_write_numbers(graph, pass, PXF_CHANGED_SIZES | PXF_CHANGED_VALUES);
            pxf_pass_find_flatness(pass, &scratch);
        }
    }
    graph->failed |= arena->failed || scratch.failed;
    pxf_arena_free(&scratch);
    free(out.stages.items);
    free(out.uniforms.items);
    free(out.tables.items);
    free(out.slots.items);
    free(out.steps.items);
    return pxf_graph_failed(graph) ? NULL : pass;
}

/* Binds a plan to another image or other values. Only numbers change: they are taken from a graph
 * that was just lowered, carried through the planned one, and written into the passes. */
#include "plan/nodes.h"

#include <assert.h>

bool pxf_plan_matches(const pxf_plan *plan, const pxf_graph *lowered)
{
    const pxf_signature *ours = &plan->program->graph->signature, *theirs = &lowered->signature;
    return plan->program->graph->policy == lowered->policy && ours->count == theirs->count &&
           memcmp(ours->words, theirs->words, ours->count * sizeof *ours->words) == 0;
}

bool pxf_plan_same_program(const pxf_plan *a, const pxf_plan *b)
{
    assert(a->program->graph->policy->compiles);
    return pxf_plan_matches(a, b->program->graph);
}

static uint32_t bind_sizes(pxf_graph *graph, const pxf_graph *lowered)
{
    const size_t bytes = (size_t)lowered->length_count * sizeof *lowered->lengths;
    assert(lowered->length_count <= graph->length_count);
    if (memcmp(graph->lengths, lowered->lengths, bytes) == 0)
        return 0;
    memcpy(graph->lengths, lowered->lengths, bytes);
    for (int32_t i = 0; i < graph->slot_count; i++) {
        pxf_image *shape = &graph->slots[i].shape;
        shape->width = pxf_graph_length(graph, graph->slot_states[i].size, 0);
        shape->height = pxf_graph_length(graph, graph->slot_states[i].size, 1);
    }
    return PXF_CHANGED_SIZES;
}

static uint32_t bind_primitives(pxf_graph *graph, const pxf_graph *lowered)
{
    uint32_t changed = 0;
    for (int32_t i = 0; i < graph->stage_count; i++) {
        pxf_graph_stage *stage = &graph->stages[i];
        const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
        if (ops->bind && stage->origin >= 0)
            changed |= ops->bind(&stage->primitive, &lowered->stages[stage->origin].primitive);
    }
    return changed;
}

/* The lowered graph's nodes and tables are the first of the planned one's. */
static uint32_t bind_inputs(pxf_graph *graph, const pxf_graph *lowered)
{
    uint32_t changed = 0;
    for (int32_t i = 0; i < lowered->table_count; i++) {
        pxf_known_table *known = &graph->tables[i];
        known->changed = known->table.version != lowered->tables[i].table.version;
        known->proved &= !known->changed;
        known->table = lowered->tables[i].table;
        changed |= known->changed ? PXF_CHANGED_VALUES : 0;
    }
    for (pxf_value i = 0; lowered->uniform_count && i < lowered->node_count; i++)
        if (graph->nodes[i].op == PXF_OP_UNIFORM &&
            pxf_bits_of(graph->nodes[i].number) != pxf_bits_of(lowered->nodes[i].number))
            changed |= PXF_CHANGED_VALUES;
    return changed;
}

static void bind_numbers(pxf_graph *graph, const pxf_graph *lowered)
{
    for (pxf_value i = 0; i < graph->node_count; i++) {
        pxf_node *node = &graph->nodes[i];
        if (node->level != PXF_DEPENDS_LIVE)
            continue;
        const double number =
            node->op == PXF_OP_UNIFORM ? lowered->nodes[i].number : pxf_graph_fold(graph, node);
        node->changed = pxf_bits_of(number) != pxf_bits_of(node->number);
        node->number = number;
    }
    for (int32_t i = lowered->table_count; i < graph->table_count; i++)
        pxf_graph_refresh_table(graph, i);
}

static void write_geometry(const pxf_graph *graph, const pxf_stage_origin *origin, pxf_stage *stage)
{
    const pxf_graph_stage *from = &graph->stages[origin->stage];
    if (pxf_primitive_ops_of(&from->primitive)->bind)
        stage->primitive = origin->used == (1U << from->channels) - 1
                               ? from->primitive
                               : pxf_primitive_for_channels(&from->primitive, origin->used);
    stage->input_width = pxf_graph_length(graph, from->input_size, 0);
    stage->input_height = pxf_graph_length(graph, from->input_size, 1);
    stage->width = pxf_graph_length(graph, from->size, 0);
    stage->height = pxf_graph_length(graph, from->size, 1);
}

static void write_values(const pxf_graph *graph, const pxf_stage_origin *origin, pxf_stage *stage)
{
    pxf_instruction *code = (pxf_instruction *)stage->input.code;
    for (int32_t i = 0; i < stage->input.length; i++) {
        const pxf_node *node = &graph->nodes[origin->code[i]];
        code[i].facts = node->facts;
        if (pxf_node_is_number(node))
            code[i].number = (float)node->number;
    }
    const pxf_graph_stage *from = &graph->stages[origin->stage];
    const pxf_stage_kind kind = from->primitive.kind;
    for (int32_t c = 0, kept = 0; c < from->channels; c++) {
        const pxf_value made = pxf_stage_ends_pass(kind) ? from->input[c] : from->output[c];
        if (kind == PXF_STAGE_LOAD || origin->used >> c & 1)
            stage->facts[kept++] = graph->nodes[made].facts;
    }
}

void pxf_pass_write_numbers(const pxf_graph *graph, pxf_pass *pass, uint32_t changed)
{
    const pxf_pass_origin *origin = pass->origin;
    for (int32_t s = 0; s < pass->stage_count; s++) {
        pxf_stage *stage = (pxf_stage *)&pass->stages[s];
        write_geometry(graph, &origin->stages[s], stage);
        if (changed & PXF_CHANGED_VALUES)
            write_values(graph, &origin->stages[s], stage);
    }
    for (int32_t i = 0; i < pass->uniform_count; i++)
        ((float *)pass->uniforms)[i] = (float)graph->nodes[origin->uniforms[i]].number;
    for (int32_t i = 0; i < pass->table_count; i++)
        ((pxf_table *)pass->tables)[i] = graph->tables[origin->tables[i]].table;
    pass->size_version += (changed & PXF_CHANGED_SIZES) != 0;
    pass->value_version += (changed & PXF_CHANGED_VALUES) != 0;
}

static const char *find_whole_step(const pxf_plan *plan)
{
    for (int32_t p = 0; p < plan->pass_count; p++)
        for (int32_t s = 0; s < plan->passes[p].stage_count; s++)
            if (pxf_primitive_traits(&plan->passes[p].stages[s].primitive).global)
                return plan->passes[p].stages[s].step;
    return NULL;
}

void pxf_plan_derive(pxf_plan *plan)
{
    pxf_graph *graph = plan->program->graph;
    plan->whole_step = find_whole_step(plan);
    if (graph->policy->compiles || !plan->pass_count)
        return;
    pxf_arena *scratch = &plan->program->scratch;
    pxf_pass *last = (pxf_pass *)&plan->passes[plan->pass_count - 1];
    last->value_version += pxf_pass_share_error_budget(last, scratch);
    graph->failed |= scratch->failed;
    pxf_arena_reset(scratch);
}

static bool bind_plan(pxf_plan *plan, const pxf_graph *lowered)
{
    pxf_program *program = plan->program;
    pxf_graph *graph = program->graph;

    /* What a failed binding changed has not reached the passes yet. */
    const uint32_t numbers =
        program->unwritten | bind_primitives(graph, lowered) | bind_inputs(graph, lowered);
    const uint32_t changed = numbers | bind_sizes(graph, lowered);
    program->unwritten = changed;
    if (changed & PXF_CHANGED_VALUES) {
        bind_numbers(graph, lowered);
        if (!graph->policy->compiles && !pxf_graph_prove_again(graph))
            return false;
    }
    for (int32_t p = 0; p < plan->pass_count; p++)
        pxf_pass_write_numbers(graph, (pxf_pass *)&plan->passes[p], changed);
    if (numbers)
        pxf_plan_derive(plan);
    if (pxf_graph_failed(graph))
        return false;
    program->unwritten = 0;
    return true;
}

bool pxf_plan_bind(pxf_plan *plan, pxf_graph *lowered)
{
    pxf_program *program = plan->program;
    assert(pxf_plan_matches(plan, lowered));
    if (!bind_plan(plan, lowered) || (program->opaque && !bind_plan(program->opaque, lowered)))
        return false;
    const pxf_arena previous = program->bound;
    program->bound = lowered->kept;
    lowered->kept = previous;
    return true;
}

/* From a graph to a plan. */
#include "plan/nodes.h"

#include <assert.h>
#include <stdlib.h>

/* Each round moves a sum one stage forward; it is rare for more to pay. */
enum { MOST_HOISTS = 16 };

/* A repeated lowering sets the uniforms, but not the numbers that are computed from them. */
static void fold_live_numbers(pxf_graph *graph)
{
    for (pxf_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        if (node->level == PXF_DEPENDS_LIVE && node->op != PXF_OP_UNIFORM)
            node->number = pxf_graph_fold(graph, node);
}

static void optimise(pxf_graph *graph)
{
    fold_live_numbers(graph);
    /* To generated code, a remap is only another place to read from. */
    if (!graph->policy->compiles)
        pxf_graph_postpone(graph);
    pxf_graph_merge_affine(graph);
    for (int32_t round = 0; round < MOST_HOISTS && pxf_graph_hoist(graph); round++)
        pxf_graph_merge_affine(graph);
    pxf_graph_tabulate(graph);
    /* Generated code works a remap's input out anew for each read, so would gain nothing. */
    if (!graph->policy->compiles)
        pxf_graph_share(graph);
    pxf_graph_split(graph);
}

/* Depth first, so that each pass follows those that it reads, and soon after them. */
static void emit_passes(pxf_graph *graph, pxf_plan *plan, pxf_pass *passes)
{
    const pxf_pass **emitted = pxf_arena_alloc(&graph->work, graph->slot_count, sizeof(pxf_pass *));
    pxf_values pending = {0};
    pxf_values_push(graph, &pending, graph->output_slot);
    while (emitted && pending.count && !pxf_graph_failed(graph)) {
        int32_t slot = pending.items[pending.count - 1];
        int32_t writer = graph->slot_states[slot].writer;
        if (writer >= 0 && !emitted[slot]) {
            const pxf_pass *pass = emitted[slot] = pxf_graph_emit(graph, writer, &graph->kept);
            for (int32_t i = pass ? pass->input_count : 0; i-- > 0;)
                pxf_values_push(graph, &pending, pass->input_slots[i]);
            continue;
        }
        if (writer >= 0 && graph->slot_states[slot].pass < 0) {
            graph->slot_states[slot].pass = plan->pass_count;
            passes[plan->pass_count++] = *emitted[slot];
        }
        pending.count--;
    }
    free(pending.items);
}

static void fill_plan(pxf_graph *graph, pxf_plan *plan)
{
    optimise(graph);
    pxf_pass *passes = pxf_arena_alloc(&graph->kept, graph->slot_count, sizeof *passes);
    if (!passes || pxf_graph_failed(graph))
        return;
    emit_passes(graph, plan, passes);
    plan->passes = passes;
    plan->slots = graph->slots;
    plan->slot_count = graph->slot_count;
    plan->output_slot = graph->output_slot;
    if (pxf_graph_failed(graph) || !plan->pass_count)
        return;
    pxf_plan_name_steps(plan);
    passes[plan->pass_count - 1].reason = "it writes the result";
    pxf_plan_derive(plan);
}

static pxf_status make_plan(pxf_graph *graph, pxf_plan **plan, pxf_error *error)
{
    pxf_plan *made = pxf_arena_alloc(&graph->kept, 1, sizeof *made);
    pxf_program *program = pxf_arena_alloc(&graph->kept, 1, sizeof *program);
    if (pxf_graph_failed(graph)) {
        pxf_graph_destroy(graph);
        return pxf_fail_memory(error, "the plan");
    }
    assert(!graph->trace.diverged);
    program->graph = graph;
    made->program = program;
    fill_plan(graph, made);
    if (pxf_graph_failed(graph)) {
        pxf_plan_destroy(made);
        return pxf_fail_memory(error, "the plan");
    }
    *plan = made;
    return PXF_OK;
}

/* Takes the graph over. Results must not depend on free memory, so a lack of it is a failure. */
static pxf_status add_opaque(pxf_plan *plan, pxf_graph *graph, pxf_error *error)
{
    if (!pxf_plan_suits_opaque(plan)) {
        pxf_graph_destroy(graph);
        return PXF_OK;
    }
    if (!graph)
        return pxf_fail_memory(error, "the plan");
    pxf_plan **opaque = &plan->program->opaque;
    PXF_TRY(make_plan(graph, opaque, error));
    /* Both have the slots of the graph that they were copied from, and so the same summaries. */
    if ((*opaque)->pass_count == plan->pass_count)
        pxf_plan_only_image_pass(plan)->opaque = pxf_plan_only_image_pass(*opaque);
    return PXF_OK;
}

pxf_status pxf_plan_create(pxf_graph *graph, pxf_plan **plan, pxf_error *error)
{
    pxf_graph_unfold(graph);
    const bool may_be_opaque =
        graph->policy->weighs_alpha && !pxf_graph_failed(graph) && pxf_graph_loads_alpha(graph);
    pxf_graph *opaque = may_be_opaque ? pxf_graph_assume_opaque(graph) : NULL;
    pxf_plan *made = NULL;
    pxf_status status = make_plan(graph, &made, error);
    if (made && may_be_opaque)
        status = add_opaque(made, opaque, error);
    else
        pxf_graph_destroy(opaque);
    if (status == PXF_OK)
        *plan = made;
    else
        pxf_plan_destroy(made);
    return status;
}

void pxf_plan_destroy(pxf_plan *plan)
{
    if (!plan)
        return;
    pxf_plan_destroy(plan->program->opaque);
    pxf_arena_free(&plan->program->bound);
    pxf_arena_free(&plan->program->scratch);
    pxf_graph_destroy(plan->program->graph);
}

int32_t pxf_plan_writer(const pxf_plan *plan, int32_t slot)
{
    return plan->program->graph->slot_states[slot].pass;
}

double pxf_plan_cost(const pxf_plan *plan)
{
    enum { COPY_COST = 3 };
    double additions = 0;
    for (int32_t p = 0; p < plan->pass_count; p++) {
        for (int32_t s = 0; s < plan->passes[p].stage_count; s++) {
            const pxf_stage *stage = &plan->passes[p].stages[s];
            const pxf_primitive_ops *ops = pxf_primitive_ops_of(&stage->primitive);
            const double sample = ops->cost ? ops->cost(stage) : COPY_COST;
            double point = 0;
            for (int32_t i = 0; i < stage->input.length; i++)
                point += pxf_op_cost(stage->input.code[i].op);
            additions += point * stage->input_width * stage->input_height +
                         sample * stage->channels * stage->width * stage->height;
        }
    }
    return additions;
}

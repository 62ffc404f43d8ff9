/* Tells which steps of the chain take part in each pass. A step that merged into a later one has no
 * code of its own, and is named along with that one. */
#include "plan/nodes.h"

#include <stdlib.h>

typedef struct naming {
    pxf_graph *graph;
    int32_t *before; /* by step: the one before it in its statement, or 0 */
    int32_t *first;  /* by step: the first pass that names it, counted from 1; else 0 */
    pxf_values *lists;
} naming;

static void link_statements(naming *n, pxf_arena *scratch)
{
    const pxf_graph *graph = n->graph;
    int32_t count = 1;
    for (int32_t step = 1; step < graph->step_count; step++)
        count = PXF_MAX(count, graph->steps[step].statement + 2);
    int32_t *latest = pxf_arena_alloc(scratch, count, sizeof *latest);
    for (int32_t step = 1; latest && step < graph->step_count; step++) {
        n->before[step] = latest[graph->steps[step].statement + 1];
        latest[graph->steps[step].statement + 1] = step;
    }
}

static void name_step(naming *n, int32_t pass, int32_t step)
{
    if (step && !n->graph->steps[step].dropped)
        pxf_values_push(n->graph, &n->lists[pass], step);
    if (!n->first[step])
        n->first[step] = pass + 1;
}

static void list_steps(naming *n, const pxf_plan *plan)
{
    const pxf_graph *graph = n->graph;
    n->first[0] = 1;
    for (int32_t p = 0; p < plan->pass_count; p++) {
        const int32_t slot = pxf_pass_sink(&plan->passes[p])->slot;
        const pxf_graph_stage *sink = &graph->stages[graph->slot_states[slot].writer];
        for (int32_t i = 0; i < sink->step_count; i++) {
            name_step(n, p, sink->steps[i]);
            for (int32_t step = n->before[sink->steps[i]]; !n->first[step]; step = n->before[step])
                name_step(n, p, step);
        }
    }
    /* What is left ends a statement, and so merged into the step that reads it, if that runs. */
    const pxf_graph_step *dropped = NULL;
    for (int32_t step = graph->step_count - 1, pass = plan->pass_count; step > 0; step--) {
        const pxf_graph_step *own = &graph->steps[step];
        if (dropped && !n->first[step] && own->statement != dropped->statement)
            continue;
        if (!n->first[step])
            name_step(n, pass - 1, step);
        pass = n->first[step];
        dropped = own->dropped ? own : NULL;
    }
}

static void write_steps(pxf_graph *graph, pxf_values *list, pxf_pass *pass)
{
    int32_t *indices = pxf_arena_alloc(&graph->kept, list->count, sizeof *indices);
    int32_t *statements = pxf_arena_alloc(&graph->kept, list->count, sizeof *statements);
    pxf_text names = {0};
    pxf_values_sort(list, 0);
    for (int32_t i = 0; indices && statements && i < list->count; i++) {
        if (i && list->items[i] == list->items[i - 1])
            continue;
        pxf_text_add(&names, names.length ? " | " : "");
        pxf_text_add(&names, graph->steps[list->items[i]].name);
        statements[pass->step_count] = graph->steps[list->items[i]].statement;
        indices[pass->step_count++] = graph->steps[list->items[i]].index;
    }
    pass->step_indices = indices;
    pass->step_statements = statements;
    pass->steps = names.length ? pxf_arena_string(&graph->kept, names.data, names.length) : "copy";
    graph->failed |= names.failed;
    pxf_text_free(&names);
}

void pxf_plan_name_steps(pxf_plan *plan)
{
    pxf_graph *graph = plan->program->graph;
    pxf_arena scratch = {0};
    naming n = {graph, pxf_arena_alloc(&scratch, graph->step_count, sizeof(int32_t)),
                pxf_arena_alloc(&scratch, graph->step_count, sizeof(int32_t)),
                pxf_arena_alloc(&scratch, plan->pass_count, sizeof(pxf_values))};
    if (!scratch.failed) {
        link_statements(&n, &scratch);
        list_steps(&n, plan);
        for (int32_t p = 0; p < plan->pass_count; p++) {
            write_steps(graph, &n.lists[p], (pxf_pass *)&plan->passes[p]);
            free(n.lists[p].items);
        }
    }
    graph->failed |= scratch.failed;
    pxf_arena_free(&scratch);
}

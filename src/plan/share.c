/* Keeps point code that several stages need from being run for each. A stage's results can be read
 * any number of times, so the values go through one that moves nothing. */
#include "plan/forks.h"

#include <stdlib.h>

/* Whether an item from the fork's first to its last is point code that may be part of it. */
static bool may_make(const pxf_forks *found, const pxf_fork *fork, int32_t item)
{
    return item >= 0 && found->latest[item] <= found->latest[fork->values[0]];
}

static void add_keeper(pxf_rewrite *rewrite, const pxf_forks *found, const pxf_fork *fork)
{
    pxf_graph *graph = rewrite->graph;
    const int32_t *items = found->order.items;
    for (int32_t at = fork->first; at <= fork->last; at++)
        if (may_make(found, fork, items[at]))
            pxf_rewrite_copy(rewrite, items[at]);
    pxf_graph_stage keeper = {.primitive = {.kind = PXF_STAGE_REMAP, .remap.step = {1, 1}},
                              .step = graph->stages[fork->reader].step,
                              .channels = fork->count,
                              .input_size = fork->size,
                              .size = fork->size,
                              .origin = -1};
    for (int32_t c = 0; c < fork->count; c++)
        keeper.input[c] = rewrite->map[fork->values[c]];
    pxf_value output[PXF_MAX_CHANNELS];
    graph->step = keeper.step;
    pxf_graph_add_primitive(graph, &keeper, output);
    /* The code in between is copied again, and then reads what is kept. */
    for (int32_t at = fork->first; at <= fork->last; at++)
        if (may_make(found, fork, items[at]) && graph->nodes[items[at]].op != PXF_OP_READ)
            rewrite->map[items[at]] = -1;
    for (int32_t c = 0; c < fork->count; c++)
        rewrite->map[fork->values[c]] = output[c];
}

void pxf_graph_share(pxf_graph *graph)
{
    pxf_rewrite rewrite;
    if (!pxf_rewrite_begin(&rewrite, graph))
        return;
    const pxf_forks found = pxf_graph_find_forks(&rewrite, PXF_FORKS_OF_PROGRAMS);
    for (int32_t at = 0, next = 0; found.count && at < found.order.count; at++) {
        if (pxf_graph_failed(graph))
            break;
        if (next < found.count && found.forks[next].first == at)
            add_keeper(&rewrite, &found, &found.forks[next++]);
        if (found.order.items[at] >= 0)
            pxf_rewrite_copy(&rewrite, found.order.items[at]);
    }
    free(found.order.items);
    pxf_rewrite_end(&rewrite);
}

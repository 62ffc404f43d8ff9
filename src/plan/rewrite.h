/* A sweep over the nodes that the result needs, in order, giving each a new value. */
#ifndef PXF_PLAN_REWRITE_H
#define PXF_PLAN_REWRITE_H

#include "plan/nodes.h"

typedef struct pxf_rewrite {
    pxf_graph *graph;
    pxf_arena arena;
    int32_t count, stage_count; /* as the sweep began */
    bool *live, *feeds_stage;   /* by node */
    uint32_t *used;             /* by stage: its live channels; 1 for a live end of a pass */
    pxf_value *map;             /* by node: its new value, or -1 */
} pxf_rewrite;

/* False without memory, and then needs no end. */
bool pxf_rewrite_begin(pxf_rewrite *rewrite, pxf_graph *graph);

/* Whether the result needs a channel of a stage's input. */
static inline bool pxf_rewrite_takes(const pxf_rewrite *rewrite, int32_t stage, int32_t channel)
{
    const pxf_stage_kind kind = rewrite->graph->stages[stage].primitive.kind;
    return kind != PXF_STAGE_LOAD &&
           rewrite->used[stage] >> (pxf_stage_ends_pass(kind) ? 0 : channel) & 1;
}

/* Zeroed, until the end. NULL without memory. */
void *pxf_rewrite_array(pxf_rewrite *rewrite, int32_t count, size_t size);

/* Maps a node to its own operation on its operands' new values, unless it has a value already. */
void pxf_rewrite_copy(pxf_rewrite *rewrite, pxf_value old);

/* Points the ends of passes at their inputs' new values, where those have any. */
void pxf_rewrite_end(pxf_rewrite *rewrite);

/* A sum of pixels times numbers, plus a number. */
bool pxf_node_is_affine(const pxf_graph *graph, pxf_value value);

#endif

/* Ending passes early. A stored value gets a `replacement`, which later stages take up. */
#ifndef PXF_PLAN_CUT_H
#define PXF_PLAN_CUT_H

#include "plan/nodes.h"

/* Gives up to four values a pass of their own; later code loads them. Sets them to the loads. */
void pxf_cut_values(pxf_graph *graph, pxf_value *values, int32_t count, pxf_size_ref size,
                    const char *reason);

/* What a pixel of them would take. */
size_t pxf_cut_bytes(pxf_graph *graph, const pxf_value *values, int32_t count);

/* Stores what is alive at the narrowest point near the middle of a stage's program. Unless
 * `at_any_cost`, that must be fewer values than it takes operations to make them. */
bool pxf_cut_program(pxf_graph *graph, int32_t index, bool at_any_cost, const char *reason);

/* Readies the STORE of a held slot. Returns false if its gathers now read another in its place. */
bool pxf_cut_hold(pxf_graph *graph, int32_t index);

/* Has a stage load what has been stored of its input. */
void pxf_cut_refresh(pxf_graph *graph, int32_t index);

/* Cut until the policy accepts the pass that ends with a stage, or that would end after it. All
 * that the stage reads must have been seen to. */
void pxf_cut_sink(pxf_graph *graph, int32_t index);
void pxf_cut_stage(pxf_graph *graph, int32_t index);

#endif

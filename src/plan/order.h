/* All that the result needs, in an order in which each thing follows what it is made from. The
 * numbers of nodes and stages are in no such order once a rewrite has redirected a stage. */
#ifndef PXF_PLAN_ORDER_H
#define PXF_PLAN_ORDER_H

#include "plan/rewrite.h"

/* Each item is a node that is no number, or ~index for a stage. A stage comes right after what is
 * still missing of its program, and right before the READs of it. For free(). */
pxf_values pxf_graph_order(pxf_rewrite *live);

#endif

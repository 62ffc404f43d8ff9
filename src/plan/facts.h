/* What is proved of a value, and how that follows from its operands. */
#ifndef PXF_PLAN_FACTS_H
#define PXF_PLAN_FACTS_H

#include "plan/graph.h"

/* Under a policy that `compiles`, no fact rests on a live number. */
typedef struct pxf_facts {
    float low, high; /* infinite where unknown; finite bounds also rule out NaN */
    int32_t grid;    /* 255 or 65535 if it is always a whole code over that, in 0..1; else 0 */
} pxf_facts;

/* The bounds come in either order, and are unknown unless both are finite. */
pxf_facts pxf_facts_between(double a, double b);
pxf_facts pxf_facts_of_entries(const float *entries, int32_t count);

/* Unknown for an operation that depends on more than its operands. */
pxf_facts pxf_op_facts(pxf_op op, pxf_facts a, pxf_facts b, pxf_facts c);

#endif

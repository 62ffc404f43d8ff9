/* The operators and functions of `expr`, made from the graph's few operations. */
#ifndef PXF_FILTERS_EXPR_FUNCTIONS_H
#define PXF_FILTERS_EXPR_FUNCTIONS_H

#include "plan/graph.h"

enum { PXF_MAX_OPERANDS = 3 };

typedef struct pxf_expr_operand {
    pxf_value value;
    bool literal; /* `number` is its value, and can never change */
    double number;
} pxf_expr_operand;

/* An operator's name is its mark. A name may have an entry for each count of operands. */
typedef struct pxf_function {
    const char *name;
    int32_t operands;
    pxf_op op; /* what it is, if it has no `build` */
    pxf_value (*build)(pxf_graph *graph, const pxf_expr_operand *operands);
} pxf_function;

/* NULL past the end. */
const pxf_function *pxf_function_at(size_t index);

pxf_value pxf_function_apply(const pxf_function *function, pxf_graph *graph,
                             const pxf_expr_operand operands[PXF_MAX_OPERANDS]);

#endif

/* The operators and functions of `expr`, made from the graph's few operations. */
#ifndef PXF_FILTERS_EXPR_FUNCTIONS_H
#define PXF_FILTERS_EXPR_FUNCTIONS_H

#include "plan/graph.h"

enum { PXF_MAX_OPERANDS = 3, PXF_MAX_COMPONENTS = 4 };

typedef struct pxf_expr_operand {
    pxf_value value;
    bool literal; /* `number` is its value, and can never change */
    double number;
} pxf_expr_operand;

typedef struct pxf_vector_operands {
    pxf_value part[PXF_MAX_OPERANDS][PXF_MAX_COMPONENTS];
    int32_t size; /* of each */
} pxf_vector_operands;

/* Returns how many components it has put in `out`. */
typedef int32_t pxf_whole_function(pxf_graph *g, const pxf_vector_operands *in, pxf_value *out);

/* An operator's name is its mark. A name may have an entry for each count of operands. */
typedef struct pxf_function {
    const char *name;
    int32_t operands; /* 0 for a constructor */
    pxf_op op;        /* what it is for numbers, if it has no `build` */
    pxf_value (*build)(pxf_graph *graph, const pxf_expr_operand *operands);
    pxf_whole_function *whole; /* what it is for vectors, unless it takes each component alone */
    int32_t size;              /* of the vectors that it takes or constructs; 0 for any */
    bool ends_with_number;     /* its last operand is never a vector */
    bool compares;             /* it has `whole`, yet takes a bare picture sample by sample */
} pxf_function;

static inline bool pxf_function_constructs(const pxf_function *function)
{
    return function->operands == 0;
}

/* Whether pxf_function_apply takes it. */
static inline bool pxf_function_is_scalar(const pxf_function *function)
{
    return function->build || function->op != PXF_OP_COUNT;
}

/* NULL past the end. */
const pxf_function *pxf_function_at(size_t index);

pxf_value pxf_function_apply(const pxf_function *function, pxf_graph *graph,
                             const pxf_expr_operand operands[PXF_MAX_OPERANDS]);

#endif

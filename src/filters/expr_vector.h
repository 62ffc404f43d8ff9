/* The values of `expr`: numbers and vectors, which may differ from one colour to the next. */
#ifndef PXF_FILTERS_EXPR_VECTOR_H
#define PXF_FILTERS_EXPR_VECTOR_H

#include "filters/expr_functions.h"
#include "filters/expr_token.h"

/* What is computed from `v` is computed three times over, in a lane for each colour. */
enum { PXF_LANES = 3 };

typedef struct pxf_vector {
    pxf_value part[PXF_LANES][PXF_MAX_COMPONENTS];
    uint8_t size;  /* 1 for a number */
    uint8_t lanes; /* 1 or PXF_LANES */
    bool bare;     /* from pictures without a member: their `v`, or beside a vec3 their `rgb` */
    bool literal;  /* every part is `number`, and can never change */
    double number;
} pxf_vector;

/* What all parts of the parser share. */
typedef struct pxf_expr_work {
    pxf_graph *g;
    int32_t operations;
    bool uses_news; /* it uses something that release 0.1 refused */
    const char *blamed;
    pxf_error *error;
} pxf_expr_work;

#define pxf_expr_fail(work, token, ...)                                                            \
    ((work)->blamed = (token).bytes, pxf_fail((work)->error, PXF_ERROR_CHAIN, __VA_ARGS__))

/* Counts operations on single numbers, and refuses a text that takes too many. */
pxf_status pxf_expr_spend(pxf_expr_work *work, pxf_expr_token at, int32_t operations);

static inline pxf_vector pxf_vector_of(pxf_value number)
{
    return (pxf_vector){.part = {{number}}, .size = 1, .lanes = 1};
}

/* A number stands for each component, and a single lane for all. */
static inline pxf_value pxf_vector_at(const pxf_vector *vector, int32_t lane, int32_t component)
{
    return vector->part[vector->lanes > 1 ? lane : 0][vector->size > 1 ? component : 0];
}

/* "a number", "a vec2" and so on. */
const char *pxf_vector_noun(int32_t size);

/* Makes bare pictures their `rgb`, and leaves any other value be. */
void pxf_vector_as_colour(pxf_vector *vector);

/* Refuses a value that is neither a number nor of this size. */
pxf_status pxf_vector_fit(pxf_expr_work *work, pxf_expr_token at, pxf_vector *vector, int32_t size);

/* Applies a function or an operator. The result replaces the first operand. */
pxf_status pxf_vector_apply(pxf_expr_work *work, pxf_expr_token at, const pxf_function *function,
                            pxf_vector *operands, int32_t count);

#endif

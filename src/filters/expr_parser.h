/* Runs the statements of an `expr` over a graph's values, as it reads them. */
#ifndef PXF_FILTERS_EXPR_PARSER_H
#define PXF_FILTERS_EXPR_PARSER_H

#include "plan/graph.h"

enum { PXF_MAX_EXPR_BYTES = 16384 };

typedef struct pxf_expr_variable {
    const char *name;
    size_t length;
    pxf_value value;
    bool assigned;
} pxf_expr_variable;

/* The text needs no closing NUL. A variable hides earlier ones of its name, and is left with its
 * last value. A mistake is PXF_ERROR_CHAIN, and sets `blamed` to its byte. */
pxf_status pxf_expr_run(pxf_graph *graph, const char *text, size_t length,
                        pxf_expr_variable *variables, size_t variable_count, size_t *blamed,
                        pxf_error *error);

/* The same for the one expression of a value's arithmetic. It may also call random(low, high), each
 * of which makes a uniform that stands for a draw from 0 to 1. */
pxf_status pxf_expr_formula(pxf_graph *graph, const char *text, size_t length,
                            pxf_expr_variable *variables, size_t variable_count, pxf_value *result,
                            size_t *blamed, pxf_error *error);

#endif

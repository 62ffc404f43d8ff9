/* Arithmetic on numbers alone, taken out of a graph so that it can be worked out again. */
#ifndef PXF_PLAN_SCALAR_H
#define PXF_PLAN_SCALAR_H

#include "plan/graph.h"

typedef struct pxf_scalar_code {
    struct pxf_scalar_step *steps;
    int32_t length;
    int32_t uniform_count; /* all that the graph had, whether or not the code reads them */
} pxf_scalar_code;

/* The graph holds only constants, uniforms and operations on them. False without memory. */
bool pxf_graph_extract(const pxf_graph *graph, pxf_value result, pxf_arena *arena,
                       pxf_scalar_code *code);

/* In double precision, given the uniforms in the order of their making. */
double pxf_scalar_run(const pxf_scalar_code *code, const double *uniforms);

#endif

/* Runs the statements of an `expr` over a graph's values, as it reads them. */
#ifndef PXF_FILTERS_EXPR_PARSER_H
#define PXF_FILTERS_EXPR_PARSER_H

#include "filters/expr_token.h"
#include "filters/filter.h"

/* Without vectors and `v`, a text has no more operations than bytes. */
enum { PXF_MAX_EXPR_BYTES = 16384, PXF_MAX_EXPR_OPERATIONS = PXF_MAX_EXPR_BYTES };

typedef struct pxf_expr_variable {
    const char *name;
    size_t length;
    pxf_value value;
    bool is_picture;
    pxf_value rgba[PXF_MAX_CHANNELS]; /* of a picture */
} pxf_expr_variable;

/* Names for the pixel that came after release 0.1, whose texts could have them as locals. */
typedef enum pxf_expr_late {
    PXF_EXPR_RGBA = 1,
    PXF_EXPR_RGB = 2,
    PXF_EXPR_V = 4,
    PXF_EXPR_ALL_LATE = 7,
} pxf_expr_late;

/* What of the pixel a text assigns: colours by their names, colours as `v`, and alpha. */
enum { PXF_EXPR_COLOURS = 1, PXF_EXPR_SAMPLES = 2, PXF_EXPR_ALPHA = 4 };

typedef struct pxf_expr_script {
    const char *text; /* needs no closing NUL */
    size_t length;
    const pxf_expr_variable *variables; /* each hides earlier ones of its name, and the pixel's */
    size_t variable_count;
    const pxf_step *step; /* optional: names that are not found are its chain's variables */
    uint32_t own; /* the late names that become locals if they are assigned before any other use */
    pxf_value pixel[PXF_MAX_CHANNELS]; /* R, G, B and A, which the run replaces */

    /* What a run finds. These start at 0. */
    uint32_t assigned;
    /* Late names: those made locals; of them, those read, and those used as only the pixel can be.
     */
    uint32_t taken, read, misfits;
    bool uses_news;      /* release 0.1 would have refused the text */
    pxf_expr_token idle; /* the first operand of a comma that has no effect */
    size_t blamed;       /* the byte of a mistake */
} pxf_expr_script;

/* A mistake is PXF_ERROR_CHAIN. */
pxf_status pxf_expr_run(pxf_graph *graph, pxf_expr_script *script, pxf_error *error);

/* The same, but it first works out `own`, by runs that leave their values in the graph. */
pxf_status pxf_expr_study(pxf_graph *graph, pxf_expr_script *script, pxf_error *error);

/* Runs the one expression of a value's arithmetic, which has no pixel and gives a number. It may
 * also call random(low, high), each of which makes a uniform that stands for a draw from 0 to 1. */
pxf_status pxf_expr_formula(pxf_graph *graph, const char *text, size_t length,
                            const pxf_expr_variable *variables, size_t variable_count,
                            pxf_value *result, size_t *blamed, pxf_error *error);

#endif

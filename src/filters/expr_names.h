/* What the names in an `expr` hold, and what an assignment does to them. */
#ifndef PXF_FILTERS_EXPR_NAMES_H
#define PXF_FILTERS_EXPR_NAMES_H

#include "filters/expr_parser.h"
#include "filters/expr_vector.h"

typedef struct pxf_expr_names {
    pxf_expr_work *work;
    pxf_expr_script *script;
    struct pxf_expr_binding *bindings;
    size_t count, assignments;
    pxf_vector guard; /* a number: assignments take effect where it is not 0 */
    uint32_t touched; /* the pxf_expr_late names that have meant the pixel */
    pxf_arena arena;
} pxf_expr_names;

/* The components that swizzles and indices pick; all of them if `size` is 0. */
typedef struct pxf_selection {
    pxf_expr_token first; /* the first swizzle or index */
    int32_t reach;        /* how many components that one needs */
    int32_t size;
    uint8_t picked[PXF_MAX_COMPONENTS];
    bool samples; /* it is a picture's ".v" */
} pxf_selection;

/* Binds the script's pixel, if it has one, and its variables. Free the arena even if this fails. */
pxf_status pxf_names_open(pxf_expr_names *names, bool has_pixel);

/* Makes a variable that lasts until its block ends. `value` must fit the size. */
pxf_status pxf_names_declare(pxf_expr_names *names, pxf_expr_token name, int32_t size,
                             pxf_vector value);

/* Ends the block that began at this `count`. */
void pxf_names_leave(pxf_expr_names *names, size_t count);

/* Narrows a value to the selection. */
pxf_status pxf_selection_apply(pxf_expr_work *work, const pxf_selection *selection,
                               pxf_vector *value);

/* `updates` is for a load that only serves to assign the same name, as in "k = k + 1". */
pxf_status pxf_names_load(pxf_expr_names *names, pxf_expr_token name,
                          const pxf_selection *selection, bool updates, pxf_vector *value);

/* A new variable is 0 where the guard does not hold. */
pxf_status pxf_names_store(pxf_expr_names *names, pxf_expr_token name,
                           const pxf_selection *selection, pxf_vector value);

#endif

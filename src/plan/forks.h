/* A fork is up to four values that several readers would each make for themselves, at a cost that
 * is more than that of keeping them. */
#ifndef PXF_PLAN_FORKS_H
#define PXF_PLAN_FORKS_H

#include "plan/order.h"

/* Which readers count as several. */
typedef enum pxf_fork_scope {
    /* The programs of any two stages. The values would be kept in rows. */
    PXF_FORKS_OF_PROGRAMS,
    /* Those that even one pass would serve apart: on the CPU because they move pixels differently,
     * and in generated code because each stage has the code of its input. They would be stored. */
    PXF_FORKS_OF_PLACES,
    PXF_FORKS_OF_PASSES,
} pxf_fork_scope;

typedef struct pxf_fork {
    pxf_value values[PXF_MAX_CHANNELS];
    int32_t count;
    int32_t first, last; /* its values' places in the order; they can all be made at the first */
    int32_t reader;      /* the first stage that needs it */
    pxf_size_ref size;
} pxf_fork;

typedef struct pxf_forks {
    pxf_values order; /* for free(); the rest ends with the rewrite */
    pxf_fork *forks;  /* in that order; each is made only from earlier ones */
    int32_t count;
    bool *is_kept;   /* by node: some fork has it */
    int32_t *latest; /* by node: the place in the order of the last stage that it needs */
} pxf_forks;

/* Without memory the order is empty. */
pxf_forks pxf_graph_find_forks(pxf_rewrite *live, pxf_fork_scope scope);

#endif

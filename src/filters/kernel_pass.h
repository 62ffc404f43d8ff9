/* A kernel step's foreign pass. It lives in the graph's arena, as does all that it points at but
 * the step. */
#ifndef PXF_FILTERS_KERNEL_PASS_H
#define PXF_FILTERS_KERNEL_PASS_H

#include "filters/kernel.h"
#include "kernels/resource.h"

/* What an object is in one graph. */
typedef struct pxf_kernel_binding {
    pxf_argument argument; /* what it starts as */
    int64_t length;        /* of a buffer that holds no pixels */
    /* The pass holds its memory, for several calls or frames. Else each call is given its start,
     * and may then work on the graph's own textures. */
    bool shared;
    pxf_resource_size size;
    const char *record; /* its name in the history, if it is kept */
    pxf_kernel_content content;
} pxf_kernel_binding;

typedef struct pxf_kernel_dispatch_size {
    int32_t grid[3], group[3];
} pxf_kernel_dispatch_size;

typedef struct pxf_kernel_pass {
    pxf_foreign foreign;
    pxf_step *step;
    pxf_roles roles;
    pxf_launch launch;                                      /* what all calls have in common */
    pxf_kernel_binding *bindings;                           /* for each object */
    pxf_kernel_dispatch_size *sizes;                        /* for each entry */
    pxf_argument *arguments;                                /* room for any entry's */
    pxf_memory **blocks;                                    /* likewise */
    int32_t input_count, receivers[PXF_MAX_FOREIGN_INPUTS]; /* the objects that get its inputs */
    int32_t rounds;
    bool continues; /* an earlier pass of this frame has started the state */
} pxf_kernel_pass;

/* Given the bindings' starts, shapes and lengths, settles their memory and the entries' grids. */
pxf_status pxf_kernel_pass_lay_out(const pxf_lowering *lowering, pxf_kernel_pass *pass,
                                   pxf_error *error);

/* For a pass that is laid out for RGBA, as no layout is given: what its ends should hold. */
pxf_status pxf_kernel_pass_find_layouts(const pxf_kernel_pass *pass, pxf_layout *input,
                                        pxf_layout *output, pxf_error *error);

/* The launch of one entry, whose arguments are valid until the next. */
pxf_launch pxf_kernel_pass_launch(const pxf_kernel_pass *pass, int32_t entry);

pxf_status pxf_kernel_pass_run(const pxf_foreign *foreign, struct pxf_queue *queue,
                               const pxf_view *inputs, const pxf_view *output,
                               const pxf_clock *clock, pxf_error *error);

#endif

/* Writes the kernels of a schedule. */
#ifndef PXF_GPU_GEN_EMIT_GENERATOR_H
#define PXF_GPU_GEN_EMIT_GENERATOR_H

#include "gpu/gen/emit/record.h"

/* In the order in which they run. Every pass has the main kernel. */
typedef enum pxf_kernel_role {
    PXF_KERNEL_WEIGHTS, /* writes a resampling's table into the data buffer, which is its b0 too */
    PXF_KERNEL_MAIN,    /* writes the pass's slot, or a reduction's counters */
    PXF_KERNEL_SUMMARY, /* reads the counters as its first input, and writes the slot */
    PXF_KERNEL_ROLES,
} pxf_kernel_role;

typedef struct pxf_kernel_text {
    bool exists;
    pxf_target target;
    pxf_outline outline; /* less the target, the declarations and `batched` */
    pxf_text shared, body;
} pxf_kernel_text;

/* All kernels of a pass read the same record. */
typedef struct pxf_kernel_set {
    pxf_record_layout layout;
    pxf_kernel_text kernels[PXF_KERNEL_ROLES];
} pxf_kernel_set;

/* The result depends on the structure of the pass alone. Free it, even after a failure. */
pxf_status pxf_kernel_set_generate(pxf_kernel_set *set, const pxf_schedule *schedule,
                                   pxf_error *error);
void pxf_kernel_set_free(pxf_kernel_set *set);

/* Appends the source of one kernel, in its form for one image or for a batch. */
void pxf_kernel_set_source(const pxf_kernel_set *set, pxf_kernel_role role, bool batched,
                           pxf_text *source);

#endif

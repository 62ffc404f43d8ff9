/* Writes the kernels of a schedule. */
#ifndef PXF_GPU_GEN_EMIT_GENERATOR_H
#define PXF_GPU_GEN_EMIT_GENERATOR_H

#include "gpu/gen/emit/record.h"

/* In the order in which they run. Every pass has the main kernel. */
typedef enum pxf_kernel_role {
    PXF_KERNEL_WEIGHTS, /* writes a resampling's table into the data buffer, which is its b0 too */
    PXF_KERNEL_MAIN,    /* writes the pass's slot, or the counters if there is a summary */
    /* These three work on the counters, and each may be launched several times in a row. */
    PXF_KERNEL_EARLY,
    PXF_KERNEL_HEAVY, /* has few groups, whose items do much */
    PXF_KERNEL_LATE,
    PXF_KERNEL_SUMMARY, /* reads the counters as its first input, and writes the slot */
    PXF_KERNEL_ROLES,
} pxf_kernel_role;

typedef struct pxf_kernel_text {
    bool exists;
    bool reads_record_late;
    int32_t launches;
    pxf_target target;
    pxf_outline outline; /* less the target, the declarations and `batched` */
    pxf_text shared, body;
} pxf_kernel_text;

/* How the images of a launch differ from those that pxf_view_lay_out makes: 0, or these flags. */
typedef uint32_t pxf_addressing;
enum {
    /* Some lie in the address space: a record holds their addresses, and no padding follows. */
    PXF_ACCESS_ADDRESSED = 1,
    /* And the rows of an input, or of the output, may start at any sample and end within a block.
     */
    PXF_ACCESS_LOOSE_INPUTS = 2,
    PXF_ACCESS_LOOSE_OUTPUT = 4,
    PXF_ACCESS_COUNT = 8,
};

/* All kernels of a pass read the same record. */
typedef struct pxf_kernel_set {
    pxf_addressing access;
    pxf_record_layout layout;
    pxf_kernel_text kernels[PXF_KERNEL_ROLES];
} pxf_kernel_set;

/* The result depends on the structure of the pass and `access` alone. Free it, even after a
 * failure. */
pxf_status pxf_kernel_set_generate(pxf_kernel_set *set, const pxf_schedule *schedule,
                                   pxf_addressing access, pxf_error *error);
void pxf_kernel_set_free(pxf_kernel_set *set);

/* Appends the source of one kernel, in its form for one image or for a batch. */
void pxf_kernel_set_source(const pxf_kernel_set *set, pxf_kernel_role role, bool batched,
                           pxf_text *source);

#endif

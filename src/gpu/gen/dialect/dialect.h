/* What differs between the languages that kernels are written in, and between devices.
 *
 * The generator writes one body for all languages, in the common subset of C and GLSL plus a few
 * macros such as IN4, BARRIER and FUNNEL. A dialect defines those macros, and declares the kernel
 * around the body. To add a language, write one file here and add it to the table in target.c. */
#ifndef PXF_GPU_GEN_DIALECT_DIALECT_H
#define PXF_GPU_GEN_DIALECT_DIALECT_H

#include "base/text.h"
#include "gpu/driver.h"

/* What all APIs promise for one work group. */
enum { PXF_MIN_SHARED_BYTES = 32 * 1024 };

/* The device that a kernel is generated for. */
typedef struct pxf_target {
    const struct pxf_dialect *dialect;
    bool nvidia;
    bool ptx;      /* the code may contain inline PTX */
    bool pointers; /* buffers are read through addresses, which skips the driver's bounds checks */
    bool compact;  /* write the least code: the device takes longer to compile than to run */
    bool converts_by_fma;   /* an fma turns an integer into a float faster than a conversion does */
    bool pairs;             /* one instruction orders two pairs of 8-bit codes */
    bool matrices;          /* a SIMD group multiplies matrices of half floats */
    bool returns_early;     /* a whole group may return before a barrier */
    bool keeps_items;       /* a kernel may always have `group_items` in a group */
    int32_t storage_blocks; /* that a kernel may declare, in a dialect that has them */
    int32_t shared_bytes, group_items; /* the most for one work group */
    int32_t unit_shared_bytes;         /* an estimate, for all the groups on one compute unit */
} pxf_target;

pxf_target pxf_target_of(const pxf_gpu *gpu);
bool pxf_has_matrices(const pxf_gpu *gpu);

/* What a kernel's body uses, and so what must be declared before it. */
typedef struct pxf_outline {
    const pxf_target *target;
    int32_t items;     /* in a work group */
    int32_t registers; /* the most that an item of a batch should take, or 0 */
    int32_t buffer_count;
    uint32_t vector_widths[PXF_MAX_BUFFERS]; /* for each buffer, the OR of its accesses' widths */
    /* For one image, define `p` as the member `record` of the arguments, `args`. For a batch,
     * define RECORD(i) as an element of an array of records that starts where b1 does. */
    bool batched;
    const char *record, *arguments; /* the declarations of their members */
    const char *shared;             /* the declarations of the arrays in shared memory */
    int32_t table_copies; /* floats in an Entry of a shared table, or 0 if there is none */
    bool pairs;           /* PAIR_MIN and PAIR_MAX */
    bool matrices;        /* MULTIPLY */
    bool wide_reals;      /* the wide_ functions */
    bool f16, bf16;       /* the macros that pack and read those */
    bool addressed;       /* ORIGIN and STORE_PART, which only an API with an address space needs */
} pxf_outline;

typedef struct pxf_dialect {
    /* Writes everything before the body, up to and with the kernel's opening brace. */
    void (*write_head)(const pxf_outline *outline, pxf_text *source);
    const char *shared_qualifier;
    bool inline_ptx;                  /* on NVIDIA's devices */
    bool keeps_denormals;             /* arithmetic does not flush them to zero */
    bool exact_division;              /* on a software device, a / b is correctly rounded */
    bool aliases_shared;              /* an array of vectors may be written as an array of floats */
    int32_t nvidia_unit_shared_bytes; /* what NVIDIA's driver lets one compute unit use */
} pxf_dialect;

extern const pxf_dialect pxf_dialect_opencl, pxf_dialect_glsl, pxf_dialect_cuda;

#endif

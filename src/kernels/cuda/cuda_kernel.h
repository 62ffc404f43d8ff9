/* Users' kernels in CUDA C++. */
#ifndef PXF_KERNELS_CUDA_KERNEL_H
#define PXF_KERNELS_CUDA_KERNEL_H

#include "kernels/c_arguments.h"

/* --- source.c --- */

/* Stands in for the C and CUDA headers that kernels commonly include, which NVRTC lacks. */
extern const char pxf_cuda_prelude[];

/* The file's text without its host code, nor the errors for those headers. NULL without memory. */
const char *pxf_cuda_device_code(pxf_arena *arena, const pxf_token *tokens);

/* A __global__ function with a body. */
typedef struct pxf_cuda_definition {
    const pxf_token *name; /* its parameters follow; NULL if there is no further kernel */
    bool is_template;
} pxf_cuda_definition;

pxf_cuda_definition pxf_cuda_next_kernel(const pxf_token *from);

/* A kernel's name with its namespaces before it. `all` is the first token of its text. */
const char *pxf_cuda_full_name(pxf_arena *arena, const pxf_token *all, const pxf_token *name);

/* --- textures.c --- */

/* What a text that calls tex3D needs before it; else "". */
const char *pxf_cuda_texture_code(const pxf_token *all);

/* Whether it reads its texture objects through tex3D alone. */
bool pxf_cuda_reads_only_volumes(const pxf_token *all);

/* --- arguments.c --- */

/* Templates by which the compiler tells a kernel's types, in the symbol that it gives the name
 * that PXF_CUDA_SIGNATURE makes of the kernel's. */
extern const char pxf_cuda_reflection[];
#define PXF_CUDA_SIGNATURE "pxf_show<decltype(pxf_codes_of(&%s))>"

/* Adds the variables and blocks of the kernel called `name`, given that symbol. Sets `count` to the
 * number of its arguments. */
pxf_status pxf_cuda_read_arguments(pxf_entry *entry, const pxf_token *name, const char *symbol,
                                   int32_t *count, pxf_error *error);

#endif

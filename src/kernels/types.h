/* What a type's name means in OpenCL C, CUDA C++ or GLSL, as far as the source's own text tells. */
#ifndef PXF_KERNELS_TYPES_H
#define PXF_KERNELS_TYPES_H

#include "kernels/entry.h"

/* The rules by which numbers lie in memory. */
typedef enum pxf_memory_rules {
    PXF_PACK_OPENCL,
    PXF_PACK_CUDA,
    PXF_PACK_STD430,
    PXF_PACK_STD140
} pxf_memory_rules;

typedef struct pxf_types {
    pxf_arena *arena;
    const pxf_token *all; /* the first token of the source */
    pxf_memory_rules packing;
    bool row_major; /* GLSL's matrices */
} pxf_types;

/* A scalar, an enum, a vector or a matrix, through any typedefs. `bytes` is 0 for anything else. */
pxf_numbers pxf_types_numbers(const pxf_types *types, const pxf_token *name);
int32_t pxf_types_alignment(const pxf_types *types, const pxf_numbers *type);

/* The '{' of `keyword name {...}` or of `typedef keyword {...} name`, or NULL. */
const pxf_token *pxf_types_body(const pxf_types *types, const char *keyword, const pxf_token *name);

/* The token after any attributes, such as `__attribute__((packed))`, that start here. */
const pxf_token *pxf_token_skip_attributes(const pxf_token *token);

/* --- structs.c --- */

/* The members of nested structs stand in its place, as "light.colour" or "lights.1.colour". */
typedef struct pxf_struct {
    const pxf_token *name;
    pxf_member *members;
    int32_t count, bytes, alignment;
} pxf_struct;

/* False if there is no such struct, or if it holds something other than numbers. */
bool pxf_types_struct(const pxf_types *types, const pxf_token *name, pxf_struct *found);

#endif

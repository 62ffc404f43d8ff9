/* The arguments of kernels in OpenCL C and CUDA C++, which are values, structs and pointers. */
#ifndef PXF_KERNELS_C_TYPES_H
#define PXF_KERNELS_C_TYPES_H

#include "kernels/entry.h"

/* A scalar, an enum or a vector, through any typedefs. `bytes` is 0 for anything else. */
pxf_numbers pxf_c_type(const pxf_source *source, const pxf_token *name);

/* The members of a struct of scalars, vectors and their arrays. */
typedef struct pxf_c_struct {
    int32_t count, bytes;
    pxf_numbers members[64];
    const pxf_token *names[64];
} pxf_c_struct;

bool pxf_c_find_struct(const pxf_source *source, const pxf_token *name, pxf_c_struct *found);

typedef enum pxf_passing {
    PXF_PASS_VALUE,
    PXF_PASS_POINTER,
    PXF_PASS_CONST_POINTER,
    PXF_PASS_TABLE, /* a __constant pointer */
} pxf_passing;

/* Adds the variables and blocks of an argument. `variable` has its name, type and place, and the
 * `numbers` of the value or of what is pointed at. If that is a struct, `record` describes it. */
pxf_status pxf_entry_add_argument(pxf_entry *entry, pxf_variable variable, pxf_passing passing,
                                  const pxf_c_struct *record, pxf_error *error);

/* Leaves the file's other kernels out of the entry's tokens: what they do says nothing of it. */
void pxf_entry_drop_other_kernels(pxf_entry *entry);

#endif

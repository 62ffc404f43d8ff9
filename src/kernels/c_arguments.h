/* The arguments of kernels in OpenCL C and CUDA C++, which are values, structs and pointers. */
#ifndef PXF_KERNELS_C_ARGUMENTS_H
#define PXF_KERNELS_C_ARGUMENTS_H

#include "kernels/types.h"

/* The types of the entry's source, with the user's macros. */
pxf_types pxf_entry_types(pxf_entry *entry);

typedef enum pxf_passing {
    PXF_PASS_VALUE,
    PXF_PASS_POINTER,
    PXF_PASS_CONST_POINTER,
    PXF_PASS_TABLE, /* a __constant pointer */
} pxf_passing;

/* Adds the variables and blocks of an argument. `variable` has its name, type and place, and the
 * `numbers` of the value or of what is pointed at. If that is a struct, `record` describes it. */
pxf_status pxf_entry_add_argument(pxf_entry *entry, pxf_variable variable, pxf_passing passing,
                                  const pxf_struct *record, pxf_error *error);

/* Leaves the file's other kernels out of the entry's tokens: what they do says nothing of it. */
void pxf_entry_drop_other_kernels(pxf_entry *entry);

#endif

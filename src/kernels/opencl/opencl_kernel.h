/* Users' kernels in OpenCL C. */
#ifndef PXF_KERNELS_OPENCL_KERNEL_H
#define PXF_KERNELS_OPENCL_KERNEL_H

#include "gpu/opencl/opencl.h"
#include "kernels/c_arguments.h"

/* What `native` points at. */
typedef struct pxf_cl_kernel {
    cl_kernel kernel;
    cl_sampler samplers[2]; /* for images and for volumes; made at the first launch */
    size_t most_items;      /* in a group */
    size_t fitting_items;   /* in a group, for the sake of their private memory */
    bool checks_writes;     /* to images, so that groups may reach past them */
    bool uses_groups;
    bool sees_dispatch; /* it asks for something that differs if its grid is cut into parts */
} pxf_cl_kernel;

/* Writes the program's interface: for each kernel a line "kernel\tNAME", and for each of its
 * arguments a line "SPACE\tTYPE\tNAME". SPACE is "read", "write" or "both" for an image, "global",
 * "const", "constant" or "local" for a pointer, and else "value". */
pxf_status pxf_cl_reflect(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error);

/* Reads the names of the kernels from that, and then the chosen one's variables and blocks. */
void pxf_cl_read_names(pxf_entry *entry);
pxf_status pxf_cl_read_arguments(pxf_entry *entry, pxf_error *error);

/* PoCL puts "_cl_" before a name that a built-in function has too. The first gives the name that
 * the source has for such a one, and the second the driver's name for the chosen kernel. */
const char *pxf_cl_plain_name(const pxf_entry *entry, const char *name);
const char *pxf_cl_symbol(pxf_entry *entry);

/* How many work items a software device can safely have in a group; SIZE_MAX for any number. */
size_t pxf_cl_items_on_stack(pxf_entry *entry, bool uses_groups);

#endif

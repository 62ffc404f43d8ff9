/* Users' compute kernels in OpenCL C, CUDA, GLSL and HLSL, run step by step. In a chain, the
 * filter `kernel` does all of this. A kernel is code, and runs with the rights of the process.
 * One thread at a time may use a file and its kernels. */
#ifndef PIXFUSE_KERNEL_H
#define PIXFUSE_KERNEL_H

#include <pixfuse/chain.h>

typedef struct pxf_kernel_file pxf_kernel_file;
typedef struct pxf_kernel pxf_kernel;

typedef struct pxf_kernel_options {
    size_t size;
    const char *const *defines;  /* "NAME" or "NAME=VALUE"; ends with NULL */
    const char *const *includes; /* folders to search after the file's own; ends with NULL */
} pxf_kernel_options;

/* Reads a file and what it includes. `device` may be NULL for the default one. */
PXF_API pxf_status pxf_kernel_file_open(pxf_device *device, const char *path,
                                        const pxf_kernel_options *options, pxf_kernel_file **file,
                                        pxf_error *error);

/* Closes its kernels too. Accepts NULL. */
PXF_API void pxf_kernel_file_close(pxf_kernel_file *file);

/* The name of a kernel in the file, in their order there; NULL past the end. */
PXF_API const char *pxf_kernel_file_entry(const pxf_kernel_file *file, int32_t index);

/* Compiles a kernel, or finds it in a cache. NULL names the first. The file owns the result, and
 * gives the same one each time. */
PXF_API pxf_status pxf_kernel_find(pxf_kernel_file *file, const char *name, pxf_kernel **kernel,
                                   pxf_error *error);

/* --- Descriptions. The file owns them, and members may be added at their end. --- */

typedef struct pxf_kernel_info {
    const char *name;
    const char *language; /* "OpenCL C", "CUDA C++", "GLSL" or "HLSL" */
    const pxf_device_info *device;
    int32_t group[3]; /* work items in a group; 0 where the kernel leaves that free */
} pxf_kernel_info;

typedef enum pxf_variable_kind {
    PXF_VARIABLE_VALUE = 0,
    PXF_VARIABLE_IMAGE = 1,
    PXF_VARIABLE_BUFFER = 2, /* raw pixels, or a list of numbers */
    PXF_VARIABLE_SAMPLER = 3,
    PXF_VARIABLE_LOCAL = 4,  /* an OpenCL __local pointer */
    PXF_VARIABLE_VOLUME = 5, /* a 3-D texture, which holds a table of colours */
} pxf_variable_kind;

typedef struct pxf_variable_info {
    const char *name;
    const char *type; /* such as "float4", "float[9]" or "image rgba32f" */
    pxf_variable_kind kind;
    int32_t length; /* values: how many numbers */
    bool read, written;
    /* What a chain gives it when no option does: "input", "output", "input and output", "zeros",
     * "width", "time" and so on, or a value such as "[1, 0.5]". */
    const char *binding;
    double slider_min, slider_max; /* from "@range"; else both 0 */
} pxf_variable_info;

PXF_API const pxf_kernel_info *pxf_kernel_describe(const pxf_kernel *kernel);

/* NULL past the end. */
PXF_API const pxf_variable_info *pxf_kernel_variable(const pxf_kernel *kernel, int32_t index);

/* --- Running. What is set stays set. --- */

/* Sets a value, or fills a buffer with a list. A matrix is given row after row, and a struct member
 * after member, without padding. A volume of side n takes n * n * n times red, green and blue, with
 * x varying fastest. */
PXF_API pxf_status pxf_kernel_set(pxf_kernel *kernel, const char *name, const double *numbers,
                                  int32_t count, pxf_error *error);

/* Binds an image or a buffer to pixels on the host or on the file's device, which each dispatch
 * reads, and changes if the kernel writes them. A buffer gets them packed as they are, and an image
 * in the format that it declares. The descriptor is copied. NULL unbinds. */
PXF_API pxf_status pxf_kernel_set_image(pxf_kernel *kernel, const char *name,
                                        const pxf_image *image, pxf_error *error);

/* Runs enough groups for `width` by `height` work items, and waits for them. */
PXF_API pxf_status pxf_kernel_dispatch(pxf_kernel *kernel, int32_t width, int32_t height,
                                       pxf_error *error);

/* Runs exactly these groups, and waits. Where the kernel leaves their size free it is 16 by 16, or
 * 256 for one row of groups of a kernel that asks for dimension 0 alone. */
PXF_API pxf_status pxf_kernel_dispatch_groups(pxf_kernel *kernel, int32_t x, int32_t y, int32_t z,
                                              pxf_error *error);

/* --- The numbers that a chain's kernels leave in their buffers and images --- */

/* The library makes it, and may add members at its end. */
typedef struct pxf_array {
    char kind;            /* as NumPy has it: 'u' or 'i' for integers, 'f' for floats */
    int32_t number_bytes; /* 1, 2, 4 or 8 */
    /* A buffer's length, or a height and a width; then the numbers in each, if there are several.
     * A struct has its members in order, as doubles if their types differ. */
    int32_t rank;
    int64_t shape[4];
    void *data; /* without padding, the last axis varying fastest */
    size_t bytes;
} pxf_array;

/* The names of what a step writes or keeps. NULL past the end. */
PXF_API const char *pxf_chain_array_name(const pxf_chain *chain, int32_t step, int32_t index);

/* Whether a job's result of this name is an array: a step has it, and no picture is called so. */
PXF_API bool pxf_chain_has_array(const pxf_chain *chain, const char *name);

/* What one of them holds after the latest run, for which it waits; in a batch, after the last item.
 * Where several steps have the name, put one's index before it: "2.Bins". One pxf_free frees the
 * array and its numbers. */
PXF_API pxf_status pxf_chain_read_array(pxf_chain *chain, const char *name, pxf_array **array,
                                        pxf_error *error);

/* How the log's lines for the PXF_EVENT_KERNEL_ events begin. The kernel's name follows. */
#define PXF_LOG_KERNEL_LOADING "loading kernel "
#define PXF_LOG_KERNEL_RUNNING "running kernel "
#define PXF_LOG_KERNEL_RETURNED "back from kernel "

#endif

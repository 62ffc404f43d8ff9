/* One compiled kernel of a user's file: what it declares, and how it is run. */
#ifndef PXF_KERNELS_ENTRY_H
#define PXF_KERNELS_ENTRY_H

#include "gpu/native.h"
#include "kernels/pace.h"
#include "kernels/source.h"
#include "plan/primitive.h"

#include <pixfuse/kernel.h>

enum { PXF_DEFAULT_GROUP = 16, PXF_MAX_SAMPLINGS = 4, PXF_MAX_NUMBERS = 1 << 20 };

/* What a buffer without pixels has at least, for a kernel that reads past a short list. */
enum { PXF_LEAST_TABLE_BYTES = 16 << 10 };

typedef enum pxf_scalar_kind { PXF_REAL, PXF_SIGNED, PXF_UNSIGNED, PXF_BOOLEAN } pxf_scalar_kind;

/* A value's numbers, or one element of a buffer, and where they lie in memory. */
typedef struct pxf_numbers {
    pxf_scalar_kind kind;
    int32_t bytes;                 /* of one number; 0 for a type that is not understood */
    int32_t rows, columns, length; /* a vector has one column, and `length` is the array's */
    int32_t offset, row_stride, column_stride, array_stride;
    bool transposed; /* the user's rows are the columns here, as in HLSL */
} pxf_numbers;

/* A member of a struct. */
typedef struct pxf_member {
    const char *name;
    pxf_numbers numbers;
} pxf_member;

/* Zero leaves a mode as it is. */
typedef struct pxf_sampling {
    enum { PXF_FILTER_NEAREST = 1, PXF_FILTER_LINEAR } filter;
    enum {
        PXF_ADDRESS_CLAMP = 1,
        PXF_ADDRESS_REPEAT,
        PXF_ADDRESS_MIRROR,
        PXF_ADDRESS_BORDER
    } address;
    bool normalized;
} pxf_sampling;

typedef struct pxf_variable {
    pxf_variable_info info;
    const char *full_name; /* a member of a block: with the block's name before it */
    pxf_numbers numbers;
    const double *initial;                 /* all its numbers, or NULL */
    const struct pxf_automatic *automatic; /* what fills it otherwise, or NULL */
    int32_t block;                         /* values: the block that holds it */
    int32_t place; /* an argument's; OpenGL's location, or index of a storage block */
    /* A value that takes a list for an array in its block: that array as a buffer; else NULL. Of
     * `numbers` only the offset and the most that it takes count. Other values may overlap it. */
    const struct pxf_variable *elements;

    /* Images. Without a format of its own, an image takes that of its pixels. */
    uint32_t format;
    pxf_image texel; /* the type and layout that it wants */
    bool integer;
    int32_t sampling_count; /* OpenGL: the samplers that read it, and their locations */
    pxf_sampling samplings[PXF_MAX_SAMPLINGS];
    int32_t locations[PXF_MAX_SAMPLINGS];
    uint64_t volume_identity; /* of the table that a volume's memory holds */

    /* Buffers. */
    pxf_member *members; /* of an element that is a struct, in the order of memory */
    int32_t member_count;
    bool table;         /* declared __constant, so rarely pixels */
    size_t least_bytes; /* what its declaration takes */
    uint8_t *list;      /* where a list is laid out on its way, kept between launches */
    size_t list_bytes;
    pxf_memory *memory;  /* our own image or buffer for it, kept between launches */
    size_t bytes_in_use; /* of the buffer in the latest launch */
    size_t guarded;      /* how much of the guard after them that launch checks */
} pxf_variable;

/* Values that reach the kernel together. */
typedef struct pxf_value_block {
    enum { PXF_BY_VALUE, PXF_CONSTANT_BLOCK, PXF_STORAGE_BLOCK, PXF_COUNTER_BLOCK } kind;
    int32_t place;
    size_t bytes;
    const pxf_variable *tail; /* an array without a length at its end, as a buffer; or NULL */
    size_t tail_offset, tail_stride;
    const char *name; /* of a storage block or a block of counters; else NULL */
    bool written;
    uint8_t *data;
    pxf_memory *memory; /* our own */
    pxf_memory *bound;  /* during a launch */
} pxf_value_block;

/* A table of side * side * side colours, with x varying fastest: see volume.h. */
typedef struct pxf_volume {
    const float *channel[3];
    int32_t side; /* 0 for none */
    uint64_t identity;
} pxf_volume;

/* What one launch gives a variable. */
typedef struct pxf_argument {
    const double *numbers; /* a value, or a list for a buffer; NULL if none was given */
    int32_t count;
    pxf_image shape;           /* images, and buffers without a list */
    bool red_for_gray;         /* an RGBA image stands in for a gray one, which the device lacks */
    const pxf_view *from, *to; /* its pixels come from one, or are zeros, and go to the other */
    /* The caller's own, of a size from resource.h; or NULL. It is bound with what it holds, unless
     * there is a list or `from` to fill it. With a length in place of pixels, `shape` is zeros. */
    pxf_memory *memory;
    size_t bytes_in_use;
    pxf_volume volume;
} pxf_argument;

typedef struct pxf_launch {
    const pxf_argument *arguments; /* one for each variable */
    /* NULL, or for each block NULL or the caller's own buffer, which is bound with what it holds.
     */
    pxf_memory *const *blocks;
    pxf_image input, output; /* shapes, for the values that are filled in by name */
    pxf_clock clock;
    int32_t grid[3];       /* work items; 0 for those that the output's size calls for */
    int32_t group[3];      /* OpenCL, CUDA; 0 for the default */
    int32_t groups[3];     /* if not 0, in place of `grid` */
    pxf_sampling sampling; /* the same in every launch of an entry */
} pxf_launch;

typedef struct pxf_entry {
    pxf_arena arena;
    const pxf_source *source;
    const pxf_token *tokens; /* the source's, perhaps without its other kernels */
    const struct pxf_kernel_dialect *dialect;
    pxf_kernel_info info;
    const char *label; /* the file, and the entry unless that is "main" */
    const char *asked; /* the name that it was opened with, or NULL */
    pxf_log log;
    pxf_listener listener;
    pxf_queue *queue; /* for compiling and for freeing */
    pxf_gpu_program *program;
    void *native;
    const char **names; /* every kernel of the file */
    int32_t name_count;
    pxf_variable *variables;
    int32_t variable_count;
    pxf_memory **bound; /* during a launch, the memory of each image and buffer */
    pxf_value_block *blocks;
    int32_t block_count;
    bool flat; /* it asks for dimension 0 alone */
    /* Hashes of the sizes of the latest launches that spared their guards. */
    uint64_t proved[16];
    size_t proved_count;
    pxf_pace pace;
    struct pxf_probe_memo *probed; /* see probe.h */
} pxf_entry;

typedef struct pxf_grid {
    int64_t items[3];
    bool raw; /* pixels lie in a buffer, where work items beyond them do harm */
} pxf_grid;

/* What differs between the APIs. */
typedef struct pxf_kernel_dialect {
    bool guards_buffers;
    bool textures_are_buffers; /* of packed rows, with the room of a guard after them */
    /* Compiles, and fills in the name, the group, the variables and the blocks. */
    pxf_status (*build)(pxf_entry *entry, const char *name, const int32_t group[3],
                        pxf_error *error);
    void (*release)(pxf_entry *entry);
    /* The API's format for a variable's pixels, and whether a texture will serve as it is. Both
     * are NULL where kernels have no images. */
    uint32_t (*format)(const pxf_variable *variable, const pxf_image *shape);
    bool (*serves)(const pxf_queue *queue, const pxf_memory *texture);
    pxf_status (*dispatch)(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           pxf_grid grid, pxf_error *error);
} pxf_kernel_dialect;

extern const pxf_kernel_dialect pxf_opencl_kernels, pxf_opengl_kernels, pxf_cuda_kernels;

/* By API; NULL for one that the build lacks, or that runs no users' kernels. */
extern const pxf_kernel_dialect *const pxf_kernel_dialects[PXF_API_COUNT];

/* `name` may be NULL for the first. `group`, if not zeros, replaces the size that a shader
 * declares. The source outlives the entry. Close the entry whatever the result. */
pxf_status pxf_entry_open(pxf_entry *entry, const pxf_source *source, pxf_resolver *resolver,
                          const char *name, const int32_t group[3], pxf_error *error);
void pxf_entry_close(pxf_entry *entry);

/* Queues one run, on an entered queue of the entry's GPU. */
pxf_status pxf_entry_launch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                            pxf_error *error);

/* The index of the variable that a user's name means, or -1. */
int32_t pxf_entry_find(const pxf_entry *entry, const char *name);

/* Whether the source declares this name, be it one that the kernel does not use. */
bool pxf_entry_declares(const pxf_entry *entry, const char *name);

/* --- For the dialects. Without memory these do nothing, and the arena records that. --- */

void pxf_entry_add_name(pxf_entry *entry, const char *name, size_t length);
void pxf_entry_add_variable(pxf_entry *entry, const pxf_variable *variable);
int32_t pxf_entry_add_block(pxf_entry *entry, pxf_value_block block);

/* Sets the entry's name to one of `names`. */
pxf_status pxf_entry_choose(pxf_entry *entry, const char *name, pxf_error *error);

static inline bool pxf_variable_holds_pixels(const pxf_variable *variable)
{
    return variable->info.kind == PXF_VARIABLE_IMAGE || variable->info.kind == PXF_VARIABLE_BUFFER;
}

#endif

/* What the parts of the filter `kernel` share. A step is a program: calls of a file's entries, over
 * the objects that their names stand for. */
#ifndef PXF_FILTERS_KERNEL_H
#define PXF_FILTERS_KERNEL_H

#include "filters/filter.h"
#include "kernels/binding.h"

#include <string.h>

enum {
    KERNEL_FILE,
    KERNEL_ENTRY,
    KERNEL_SIZE,
    KERNEL_LAYOUT,
    KERNEL_OUT_LAYOUT,
    KERNEL_GRID,
    KERNEL_GROUP,
    KERNEL_DEFINE,
    KERNEL_INCLUDE,
    KERNEL_FLIP_Y,
    KERNEL_ALPHA,
    KERNEL_SAMPLER,
    KERNEL_REPEAT,
    KERNEL_INPUT,
    KERNEL_OUTPUT,
    KERNEL_INIT,
    KERNEL_KEEP,
    KERNEL_OVER,
};

enum { PXF_MAX_KERNEL_CALLS = 256, PXF_MAX_KERNEL_ENTRIES = 64 };

/* What the latest run left in an object. */
typedef struct pxf_kernel_content {
    uint64_t run; /* the resolver's count */
    pxf_memory *memory;
    int32_t rank;
    int64_t shape[2]; /* a length; or a height and a width */
    int64_t elements; /* of a buffer */
    int64_t tail;     /* of a block: the elements of the array at its end */
    size_t offset;
    bool of_band, flipped;
} pxf_kernel_content;

/* What one name stands for, in all the entries that have it. */
typedef struct pxf_kernel_object {
    const char *name;
    int32_t entry, variable; /* the declaration that stands for the others */
    pxf_variable *block;     /* in its place, for a storage block of values */
    int32_t param, extent;   /* the parameters NAME, and NAME.length or NAME.size; else 0 */
    int32_t calls;           /* that have it, counting each of their variables */
    bool read, written;      /* by any call */
    bool read_first;         /* before any call has written it */
    bool carried;            /* the same, of the calls of one frame */
    bool asked_to_keep;
    bool kept;              /* also what `init` writes */
    pxf_memory *memory;     /* what its calls share, unless it is kept */
    pxf_argument from_file; /* a table's volume, or an array's numbers */
    pxf_kernel_content content;
} pxf_kernel_object;

typedef struct pxf_kernel_use {
    int32_t object;
    bool read, written;
    bool by_item; /* the work item's number is its index */
} pxf_kernel_use;

typedef struct pxf_kernel_entry {
    pxf_entry compiled;
    const char *asked;               /* as the chain spells it; NULL for the file's first */
    int32_t group[3];                /* what it was opened with */
    pxf_kernel_use *block_uses;      /* for each block; the object is -1 where it has only values */
    pxf_kernel_use *uses;            /* for each variable */
    int32_t grid_param, group_param; /* its own; else 0 */
} pxf_kernel_entry;

typedef struct pxf_kernel_step {
    pxf_source source;
    pxf_kernel_entry *entries;
    int32_t entry_count;
    int32_t calls[PXF_MAX_KERNEL_CALLS]; /* indices of entries; those of `init` come first */
    int32_t call_count, init_count;
    pxf_kernel_object *objects;
    int32_t object_count;
    bool renames;    /* the chain has some variable stand for an object of another name */
    pxf_roles fixed; /* the objects that the options name */
} pxf_kernel_step;

static inline const pxf_variable *pxf_kernel_variable_of(const pxf_kernel_step *kernel,
                                                         int32_t object)
{
    const pxf_kernel_object *found = &kernel->objects[object];
    return found->block ? found->block
                        : &kernel->entries[found->entry].compiled.variables[found->variable];
}

static inline bool pxf_kernel_object_is(const pxf_kernel_step *kernel, int32_t object,
                                        pxf_variable_kind kind)
{
    return pxf_kernel_variable_of(kernel, object)->info.kind == kind;
}

/* For messages about the whole step. */
static inline const char *pxf_kernel_label(const pxf_kernel_step *kernel)
{
    return kernel->entry_count == 1 ? kernel->entries->compiled.label : kernel->source.path;
}

/* A declared parameter's value; NULL if the chain gives none, or for 0. */
static inline const pxf_setting *pxf_kernel_given(const pxf_step *step, int32_t param)
{
    return param && step->values[param].given ? &step->values[param] : NULL;
}

/* An option that takes a word or a list of them: how many it has, and one of them. */
static inline int32_t pxf_kernel_word_count(const pxf_setting *value)
{
    return !value->given ? 0 : value->text ? 1 : value->item_count;
}

static inline const pxf_setting *pxf_kernel_word(const pxf_setting *value, int32_t index)
{
    return value->text ? value : &value->items[index];
}

/* A list of sizes, filled up with ones; zeros if it is not given. An entry's `own` parameter comes
 * before the step's. */
void pxf_kernel_step_axes(const pxf_step *step, int32_t own, int32_t param, int32_t axes[3]);

/* --- kernel_program.c --- */

/* Compiles the entries that the options name, and gathers their objects. */
pxf_status pxf_kernel_program_open(pxf_step *step, pxf_error *error);
void pxf_kernel_program_close(pxf_kernel_step *kernel);

/* Compiles again those that are to have other groups than they were opened with. */
pxf_status pxf_kernel_program_regroup(pxf_step *step, pxf_error *error);

/* The object, or the entry, that a user's name means; else -1. */
int32_t pxf_kernel_find_object(const pxf_kernel_step *kernel, const char *name);
int32_t pxf_kernel_find_entry(const pxf_kernel_step *kernel, const char *name);

/* The image or buffer among an entry's variables that a key ENTRY.NAME means; else -1. */
int32_t pxf_kernel_renamed_by(const pxf_kernel_entry *entry, const char *key);

/* Whether the source declares a name that none of the entries uses. */
bool pxf_kernel_leaves_unused(const pxf_kernel_step *kernel, const char *name);

/* --- kernel_uses.c --- */

/* Sets what an entry does with each of its variables, as far as its source tells. */
void pxf_kernel_read_uses(const pxf_entry *entry, pxf_kernel_use *uses);

/* --- kernel_blocks.c --- */

/* Whether a value is a member of a block's array that also takes this list. */
bool pxf_kernel_lies_in_list(const pxf_variable *value, const pxf_variable *list);

/* Its `block` is the index, and it has no members yet. NULL without memory. */
pxf_variable *pxf_kernel_block_as_buffer(pxf_arena *arena, const pxf_entry *entry, int32_t block);

/* Gives a block the members that any entry has, but for arrays that take lists. A driver may tell
 * each entry only of those that it uses. False without memory. */
bool pxf_kernel_list_members(pxf_arena *arena, const pxf_kernel_step *kernel, int32_t object);

/* The object whose memory holds this one: itself, a value's storage block, or -1. */
int32_t pxf_kernel_holder_of(const pxf_kernel_step *kernel, int32_t object);

/* The block that an object is, or is a value in. */
const pxf_value_block *pxf_kernel_block_of(const pxf_kernel_step *kernel, int32_t object);

/* Whether it is the array without a length at the end of a block. */
bool pxf_kernel_is_tail(const pxf_kernel_step *kernel, int32_t object);

/* --- kernel_params.c --- */

/* A parameter for each object, and for each key such as NAME.length. */
pxf_status pxf_kernel_declare(pxf_step *step, pxf_error *error);

/* --- kernel_files.c --- */

/* Whether a value, as it was written, is a NumPy file of a buffer's elements, and no picture. */
bool pxf_kernel_names_array(const pxf_step *step, const pxf_variable *buffer,
                            const pxf_setting *value);

/* Reads the table or the array that an object is given, unless it has been read. */
pxf_status pxf_kernel_read_file(pxf_step *step, int32_t object, pxf_error *error);

/* What the chain gives an object: numbers or a volume, which may be none; or else a picture. */
pxf_argument pxf_kernel_start(const pxf_step *step, int32_t object);
bool pxf_kernel_starts_as_picture(const pxf_step *step, int32_t object);

/* --- kernel_roles.c --- */

/* How many elements a buffer has if it is not to hold a picture of so many pixels; else 0. */
int64_t pxf_kernel_own_length(const pxf_step *step, int32_t object, int64_t pixels);

/* The objects that get the input and hold the result. A program that makes only numbers has no
 * result. */
pxf_status pxf_kernel_choose_roles(const pxf_lowering *lowering, pxf_roles *roles,
                                   pxf_error *error);

/* --- kernel_advice.c --- */

/* Notices: once for a step, and for a frame that is not the first. */
void pxf_kernel_advise(pxf_step *step, pxf_roles roles);
void pxf_kernel_advise_keeping(pxf_step *step, pxf_roles roles);

/* --- kernel_lowering.c and kernel_arrays.c: members of the filter --- */

pxf_status pxf_kernel_step_lower(const pxf_lowering *lowering, pxf_error *error);
const char *pxf_kernel_array_name(const pxf_step *step, int32_t index);
pxf_status pxf_kernel_read_array(const pxf_step *step, const char *name, pxf_array **array,
                                 pxf_error *error);

#endif

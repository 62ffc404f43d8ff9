/* Building and dispatching CUDA kernels. */
#include "gpu/cuda/cuda.h"
#include "kernels/cuda/cuda_kernel.h"

#include <string.h>

enum { SHARED_BYTES = 16 << 10, GROUP_ITEMS = PXF_DEFAULT_GROUP * PXF_DEFAULT_GROUP };

/* What `native` points at. */
typedef struct cuda_kernel {
    pxf_cu_function function;
    int most_items; /* in a group */
    void **arguments;
    bool shares_memory;    /* so it is written for groups of one size */
    unsigned shared_bytes; /* for an extern __shared__ array */
} cuda_kernel;

/* `asked` may end with a template's arguments. Sets `spelling` to the kernel's name in C++. */
static pxf_status choose(pxf_entry *entry, const char *asked, const pxf_token **name,
                         const char **spelling, pxf_error *error)
{
    pxf_arena *arena = &entry->arena;
    const pxf_token *all = entry->tokens;
    const int length = asked ? (int)strcspn(asked, "<") : 0;
    pxf_cuda_definition found;
    for (found = pxf_cuda_next_kernel(all); found.name; found = pxf_cuda_next_kernel(found.name))
        pxf_entry_add_name(entry, found.name->text, (size_t)found.name->length);
    PXF_TRY(pxf_entry_choose(entry, asked ? pxf_arena_printf(arena, "%.*s", length, asked) : NULL,
                             error));
    found = pxf_cuda_next_kernel(all);
    while (found.name && !pxf_token_is(found.name, entry->info.name))
        found = pxf_cuda_next_kernel(found.name);
    if (!found.name)
        return pxf_fail_memory(error, entry->label);
    const char *template_arguments = asked ? asked + length : "";
    if (found.is_template && !template_arguments[0])
        return pxf_fail(error, PXF_ERROR_KERNEL,
                        "%s is a template: give its arguments, as in entry=\"%s<float>\"",
                        entry->label, entry->info.name);
    *name = found.name;
    *spelling =
        pxf_arena_printf(arena, "%s%s", pxf_cuda_full_name(arena, all, *name), template_arguments);
    return PXF_OK;
}

static pxf_status compile(pxf_entry *entry, const char *code, const char *spelling,
                          pxf_error *error)
{
    const pxf_source *source = entry->source;
    const char *const names[] = {
        spelling, pxf_arena_printf(&entry->arena, PXF_CUDA_SIGNATURE, spelling), NULL};
    pxf_text text = {0};
    pxf_text_printf(&text, "%s%s%s%s#line 1 \"source\"\n%s\n// %s\n", pxf_cuda_prelude,
                    pxf_cuda_reflection, pxf_cuda_texture_code(entry->tokens), source->defines,
                    code, spelling);
    /* Functions with no attribute then compile for the device, and do no harm unless called. */
    const pxf_compilation build = {.source = pxf_text_string(&text),
                                   .label = source->path,
                                   .options = "-w -default-device",
                                   .names = names};
    pxf_status status = text.failed ? pxf_fail_memory(error, source->path)
                                    : pxf_queue_build(entry->queue, &build, &entry->program, error);
    pxf_text_free(&text);
    if (status == PXF_ERROR_KERNEL)
        pxf_source_explain(source, 0, error);
    return status;
}

static void read_habits(pxf_entry *entry, cuda_kernel *native)
{
    entry->flat = true;
    for (const pxf_token *t = entry->tokens; t->length; t++) {
        if (pxf_token_is(t, "threadIdx") || pxf_token_is(t, "blockIdx"))
            entry->flat &= pxf_token_is(t + 2, "x");
        if (!pxf_token_is(t, "__shared__"))
            continue;
        native->shares_memory = true;
        if (pxf_token_is(t - 1, "extern") || pxf_token_is(t + 1, "extern"))
            native->shared_bytes = SHARED_BYTES;
    }
}

static pxf_status build(pxf_entry *entry, const char *asked, const int32_t group[3],
                        pxf_error *error)
{
    (void)group;
    pxf_arena *arena = &entry->arena;
    cuda_kernel *native = entry->native = pxf_arena_alloc(arena, 1, sizeof *native);
    const char *code = pxf_cuda_device_code(arena, entry->source->tokens), *spelling = NULL;
    const pxf_token *tokens = pxf_scan(arena, code), *name = NULL;
    if (!native || !tokens)
        return pxf_fail_memory(error, entry->label);
    entry->tokens = tokens;
    PXF_TRY(choose(entry, asked, &name, &spelling, error));
    PXF_TRY(compile(entry, code, spelling, error));
    pxf_entry_drop_other_kernels(entry);
    read_habits(entry, native);
    const char *symbols = pxf_text_string(&entry->program->interface);
    const int length = (int)strcspn(symbols, "\n");
    PXF_TRY(pxf_cuda_find_kernel(entry->queue, entry->program,
                                 pxf_arena_printf(arena, "%.*s", length, symbols),
                                 &native->function, error));
    PXF_TRY(
        pxf_cu_check(pxf_cu_of(entry->queue)
                         ->FuncGetAttribute(&native->most_items, PXF_CU_FUNCTION_THREADS_PER_BLOCK,
                                            native->function),
                     "load a kernel", error));
    int32_t count;
    PXF_TRY(pxf_cuda_read_arguments(entry, name, symbols + length, &count, error));
    native->arguments = (void **)pxf_arena_alloc(arena, (size_t)count + 1, sizeof(void *));
    return PXF_OK;
}

/* The function goes with its program. */
static void release(pxf_entry *entry)
{
    (void)entry;
}

static void set_arguments(const pxf_entry *entry, void **arguments)
{
    for (int32_t i = 0; i < entry->variable_count; i++)
        if (entry->bound[i])
            arguments[entry->variables[i].place] = &entry->bound[i]->address;
    for (pxf_value_block *block = entry->blocks; block < entry->blocks + entry->block_count;
         block++)
        arguments[block->place] =
            block->kind == PXF_BY_VALUE ? (void *)block->data : &block->bound->address;
}

/* A kernel need not check its bounds, so where the size is free the groups divide the grid. */
static void choose_group(const pxf_entry *entry, const pxf_launch *launch, pxf_grid grid,
                         int64_t group[3])
{
    const cuda_kernel *native = entry->native;
    const bool exact = !launch->groups[0] && !native->shares_memory;
    const bool line = entry->flat && (launch->groups[0] ? launch->groups[1] : grid.items[1]) == 1;
    int64_t room = PXF_MAX(PXF_MIN(native->most_items, GROUP_ITEMS), 1);
    for (int32_t axis = 0; axis < 3; axis++) {
        int64_t size = axis == 2 ? 1 : exact || line ? room : PXF_MIN(PXF_DEFAULT_GROUP, room);
        while (exact && grid.items[axis] % size != 0)
            size--;
        room /= size;
        group[axis] = launch->group[0] ? PXF_MAX(launch->group[axis], 1) : size;
    }
}

static pxf_status dispatch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           pxf_grid grid, pxf_error *error)
{
    const cuda_kernel *native = entry->native;
    int64_t group[3], groups[3];
    choose_group(entry, launch, grid, group);
    for (int32_t axis = 0; axis < 3; axis++)
        groups[axis] =
            launch->groups[0] ? launch->groups[axis] : (grid.items[axis] - 1) / group[axis] + 1;
    if (group[0] * group[1] * group[2] > native->most_items)
        return pxf_fail(error, PXF_ERROR_KERNEL, "its groups can have at most %d work items",
                        native->most_items);
    if (groups[0] > INT32_MAX || PXF_MAX(groups[1], groups[2]) > queue->gpu->limits.groups)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "CUDA cannot run so many groups: give a larger group=");
    set_arguments(entry, native->arguments);
    return pxf_cu_check(
        pxf_cu_of(queue)->LaunchKernel(native->function, (unsigned)groups[0], (unsigned)groups[1],
                                       (unsigned)groups[2], (unsigned)group[0], (unsigned)group[1],
                                       (unsigned)group[2], native->shared_bytes,
                                       pxf_cuda_stream(queue), native->arguments, NULL),
        "run the kernel", error);
}

const pxf_kernel_dialect pxf_cuda_kernels = {.guards_buffers = true,
                                             .textures_are_buffers = true,
                                             .build = build,
                                             .release = release,
                                             .dispatch = dispatch};

/* Building and dispatching OpenCL kernels. */
#include "kernels/opencl/opencl_kernel.h"

#include <string.h>

enum { LOCAL_BYTES = 16 << 10 };

/* A write outside an image is undefined, and groups are rounded up. */
static void check_writes(pxf_text *text, const char *suffix, const char *colour)
{
    pxf_text_printf(text,
                    "void pxf_write%s(__write_only image2d_t image, int2 at, %s colour) {\n"
                    "  if ((uint)at.x < (uint)get_image_width(image) &&\n"
                    "      (uint)at.y < (uint)get_image_height(image))\n"
                    "    write_image%s(image, at, colour);\n}\n"
                    "#undef write_image%s\n#define write_image%s pxf_write%s\n",
                    suffix, colour, suffix, suffix, suffix, suffix);
}

/* The checks are for write-only 2-D images alone. */
static bool can_check_writes(const pxf_token *t)
{
    for (; t->length; t++)
        if (pxf_token_is(t, "read_write") || pxf_token_is(t, "__read_write") ||
            pxf_token_is(t, "write_imageh") || pxf_token_starts(t, "image1d_") ||
            pxf_token_is(t, "image3d_t") || pxf_token_starts(t, "image2d_array"))
            return false;
    return true;
}

static pxf_status reflect_and_drop_writes(pxf_queue *queue, pxf_gpu_program *program,
                                          pxf_error *error)
{
    PXF_TRY(pxf_cl_reflect(queue, program, error));
    return pxf_cl_drop_stray_writes(queue, program, error);
}

static bool needs_newer_language(const pxf_token *t)
{
    for (; t->length; t++)
        if (pxf_token_is(t, "read_write") || pxf_token_is(t, "__read_write") ||
            pxf_token_starts(t, "work_group_") || pxf_token_starts(t, "atomic_fetch_") ||
            pxf_token_starts(t, "memory_order_") || pxf_token_is(t, "get_enqueued_local_size") ||
            pxf_token_is(t, "get_global_linear_id") || pxf_token_is(t, "get_local_linear_id"))
            return true;
    return false;
}

#define OPTIONS "-w -cl-kernel-arg-info"
#define SINGLE " -cl-single-precision-constant"

static const char *const *retries_for(const pxf_source *source)
{
    static const char *const plain[] = {OPTIONS SINGLE, NULL};
    static const char *const newer[] = {
        OPTIONS " -cl-std=CL3.0",        OPTIONS " -cl-std=CL2.0",        OPTIONS SINGLE,
        OPTIONS SINGLE " -cl-std=CL3.0", OPTIONS SINGLE " -cl-std=CL2.0", NULL};
    return needs_newer_language(source->tokens) ? newer : plain;
}

static pxf_status compile_with(pxf_entry *entry, pxf_cl_kernel *native, bool hardware_checks,
                               pxf_error *error)
{
    static const char *const kinds[][3] = {{"write_imagef", "f", "float4"},
                                           {"write_imagei", "i", "int4"},
                                           {"write_imageui", "ui", "uint4"}};
    const pxf_source *source = entry->source;
    pxf_text text = {0};
    native->checks_writes = can_check_writes(source->tokens);
    for (size_t i = 0; native->checks_writes && !hardware_checks && i < PXF_COUNT(kinds); i++)
        if (pxf_token_find(source->tokens, kinds[i][0]))
            check_writes(&text, kinds[i][1], kinds[i][2]);
    pxf_text_add(&text, source->defines);
    /* NVIDIA's messages ignore #line. */
    int32_t lines_before = 0;
    if (entry->queue->gpu->limits.nvidia)
        for (const char *at = pxf_text_string(&text); *at; at++)
            lines_before += *at == '\n';
    else
        pxf_text_add(&text, "#line 1 \"source\"\n");
    pxf_text_add(&text, source->text);
    pxf_compilation build = {.source = pxf_text_string(&text),
                             .label = source->path,
                             .options = OPTIONS,
                             .retries = retries_for(source),
                             .reflect = hardware_checks ? reflect_and_drop_writes : pxf_cl_reflect};
    pxf_status status = text.failed ? pxf_fail_memory(error, source->path)
                                    : pxf_queue_build(entry->queue, &build, &entry->program, error);
    pxf_text_free(&text);
    if (status == PXF_ERROR_KERNEL)
        pxf_source_explain(source, lines_before, error);
    return status;
}

/* On NVIDIA, asking an image for its size takes as long as filtering a pixel. */
static pxf_status compile(pxf_entry *entry, pxf_cl_kernel *native, pxf_error *error)
{
    bool nvidia = entry->queue->gpu->limits.nvidia;
    pxf_status status = compile_with(entry, native, nvidia, error);
    return nvidia && status == PXF_ERROR_DEVICE ? compile_with(entry, native, false, error)
                                                : status;
}

static void read_habits(pxf_entry *entry, pxf_cl_kernel *native)
{
    static const char *const of_dispatch[] = {"get_group_id", "get_num_groups", "get_global_size",
                                              "get_global_offset", "get_global_linear_id"};
    /* The whole file counts, since one kernel may call another. */
    for (size_t i = 0; i < PXF_COUNT(of_dispatch); i++)
        native->sees_dispatch |= strstr(entry->source->text, of_dispatch[i]) ||
                                 strstr(entry->source->defines, of_dispatch[i]);
    entry->flat = true;
    for (const pxf_token *t = entry->tokens; t->length; t++) {
        bool of_group = pxf_token_is(t, "get_group_id") || pxf_token_is(t, "get_local_id");
        if ((of_group || pxf_token_is(t, "get_global_id")) && !pxf_token_starts(t + 2, "0"))
            entry->flat = false;
        native->uses_groups |= of_group;
        native->checks_writes &= !pxf_token_is(t, "get_global_size");
    }
}

static pxf_status build(pxf_entry *entry, const char *name, const int32_t group[3],
                        pxf_error *error)
{
    const pxf_cl *cl = pxf_cl_of(entry->queue);
    pxf_cl_kernel *native = entry->native = pxf_arena_alloc(&entry->arena, 1, sizeof *native);
    if (!native)
        return pxf_fail_memory(error, entry->label);
    PXF_TRY(compile(entry, native, error));
    pxf_cl_read_names(entry);
    PXF_TRY(pxf_entry_choose(entry, name ? pxf_cl_plain_name(entry, name) : NULL, error));
    pxf_entry_drop_other_kernels(entry);
    read_habits(entry, native);
    cl_int code;
    native->kernel = cl->CreateKernel(entry->program->handle.pointer, pxf_cl_symbol(entry), &code);
    PXF_TRY(pxf_cl_check(code, "create a kernel", error));
    size_t required[3] = {0};
    cl->GetKernelWorkGroupInfo(native->kernel, cl->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                               sizeof required, required, NULL);
    cl->GetKernelWorkGroupInfo(native->kernel, cl->device, CL_KERNEL_WORK_GROUP_SIZE,
                               sizeof native->most_items, &native->most_items, NULL);
    for (int32_t axis = 0; axis < 3; axis++)
        entry->info.group[axis] = (int32_t)required[axis];
    native->fitting_items =
        entry->info.device->software ? pxf_cl_items_on_stack(entry, native->uses_groups) : SIZE_MAX;
    if (native->uses_groups && !group[0] && !required[0] &&
        native->fitting_items < (size_t)PXF_DEFAULT_GROUP * PXF_DEFAULT_GROUP)
        pxf_log_write(&entry->log, PXF_LOG_NOTICE,
                      "%s has large private arrays, so its groups have at most %zu work items. If "
                      "it needs a certain size, give group=",
                      entry->label, native->fitting_items);
    return pxf_cl_read_arguments(entry, error);
}

static void release(pxf_entry *entry)
{
    const pxf_cl_kernel *native = entry->native;
    if (native && native->kernel)
        pxf_cl_of(entry->queue)->ReleaseKernel(native->kernel);
    for (size_t i = 0; native && i < PXF_COUNT(native->samplers); i++)
        if (native->samplers[i])
            pxf_cl_of(entry->queue)->ReleaseSampler(native->samplers[i]);
}

static uint32_t format(const pxf_variable *variable, const pxf_image *shape)
{
    if (!variable->integer)
        return pxf_cl_channel_type(shape->type);
    return shape->type == PXF_U16 ? CL_UNSIGNED_INT16 : CL_UNSIGNED_INT8;
}

static bool serves(const pxf_queue *queue, const pxf_memory *texture)
{
    (void)queue;
    (void)texture;
    return true;
}

static cl_sampler create_sampler(const pxf_cl *cl, pxf_sampling modes, cl_int *code)
{
    static const cl_addressing_mode addresses[] = {
        CL_ADDRESS_CLAMP_TO_EDGE, [PXF_ADDRESS_CLAMP] = CL_ADDRESS_CLAMP_TO_EDGE,
        [PXF_ADDRESS_REPEAT] = CL_ADDRESS_REPEAT, [PXF_ADDRESS_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT,
        [PXF_ADDRESS_BORDER] = CL_ADDRESS_CLAMP};
    /* OpenCL repeats only normalised coordinates. */
    bool normalized = modes.normalized || modes.address == PXF_ADDRESS_REPEAT ||
                      modes.address == PXF_ADDRESS_MIRROR;
    return cl->CreateSampler(
        cl->context, normalized, addresses[modes.address],
        modes.filter == PXF_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, code);
}

/* Several __local pointers share what the device has, if that is too little for 16 KB each. */
static size_t local_bytes(const pxf_entry *entry, const pxf_gpu *gpu)
{
    size_t pointers = 0;
    for (int32_t i = 0; i < entry->variable_count; i++)
        pointers += entry->variables[i].info.kind == PXF_VARIABLE_LOCAL;
    return PXF_MIN(LOCAL_BYTES,
                   (gpu->limits.local_bytes - 1024) / PXF_MAX(pointers, 1) / 128 * 128);
}

static cl_int set_arguments(const pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch)
{
    const pxf_cl *cl = pxf_cl_of(queue);
    pxf_cl_kernel *native = entry->native;
    cl_kernel kernel = native->kernel;
    const pxf_sampling chosen = launch->sampling;
    const bool any_chosen = chosen.filter || chosen.address || chosen.normalized;
    cl_int code = CL_SUCCESS;
    for (int32_t i = 0; i < entry->variable_count && code == CL_SUCCESS; i++) {
        pxf_variable_kind kind = entry->variables[i].info.kind;
        cl_uint place = (cl_uint)entry->variables[i].place;
        const pxf_sampling own = entry->variables[i].samplings[0];
        cl_sampler *sampler = &native->samplers[own.normalized];
        if (kind == PXF_VARIABLE_SAMPLER && !*sampler)
            *sampler = create_sampler(cl, any_chosen ? chosen : own, &code);
        if (kind == PXF_VARIABLE_SAMPLER && *sampler)
            code = cl->SetKernelArg(kernel, place, sizeof(cl_sampler), sampler);
        else if (kind == PXF_VARIABLE_LOCAL)
            code = cl->SetKernelArg(kernel, place, local_bytes(entry, queue->gpu), NULL);
        else if (entry->bound[i])
            code =
                cl->SetKernelArg(kernel, place, sizeof(cl_mem), &entry->bound[i]->handle.pointer);
    }
    for (int32_t i = 0; i < entry->block_count && code == CL_SUCCESS; i++) {
        const pxf_value_block *block = &entry->blocks[i];
        bool by_value = block->kind == PXF_BY_VALUE;
        code = cl->SetKernelArg(
            kernel, (cl_uint)block->place, by_value ? block->bytes : sizeof(cl_mem),
            by_value ? (const void *)block->data : &block->bound->handle.pointer);
    }
    return code;
}

static size_t largest_divisor(size_t number, size_t most)
{
    while (number % most != 0)
        most--;
    return most;
}

/* Returns false to leave the groups to the driver. */
static bool choose_sizes(const pxf_entry *entry, const pxf_launch *launch, pxf_grid grid,
                         size_t items[3], size_t group[3])
{
    const pxf_cl_kernel *native = entry->native;
    const int32_t *fixed = launch->group[0] ? launch->group : entry->info.group;
    bool exact = !launch->groups[0] &&
                 (grid.raw || !native->checks_writes || (launch->grid[0] && !native->uses_groups));
    bool line = entry->flat && (launch->groups[0] ? launch->groups[1] : grid.items[1]) == 1;
    const size_t fitting = launch->groups[0] ? SIZE_MAX : native->fitting_items;
    size_t room = PXF_MAX(PXF_MIN(native->most_items, fitting), 1);
    for (int32_t axis = 0; axis < 3; axis++) {
        size_t usual = line ? (axis ? 1 : PXF_DEFAULT_GROUP * PXF_DEFAULT_GROUP)
                            : (axis < 2 ? PXF_DEFAULT_GROUP : 1);
        items[axis] = (size_t)grid.items[axis];
        usual = exact ? largest_divisor(items[axis], PXF_MIN(usual, room)) : PXF_MIN(usual, room);
        room /= usual;
        group[axis] = fixed[0] ? (size_t)PXF_MAX(fixed[axis], 1) : usual;
        items[axis] = launch->groups[0] ? (size_t)launch->groups[axis] * group[axis]
                                        : pxf_round_up(items[axis], group[axis]);
    }
    return fixed[0] || !exact || native->uses_groups || fitting < native->most_items;
}

/* A grid, whose layers are its rows of groups along the last dimension. */
typedef struct range {
    pxf_queue *queue;
    cl_kernel kernel;
    cl_uint dimensions;
    size_t items[3], group[3];
    bool grouped;
    size_t layer; /* items along the last dimension */
} range;

static pxf_status enqueue(void *context, int64_t first, int64_t count, pxf_error *error)
{
    const range *whole = context;
    const pxf_cl *cl = pxf_cl_of(whole->queue);
    size_t offset[3] = {0}, items[3] = {whole->items[0], whole->items[1], whole->items[2]};
    offset[whole->dimensions - 1] = (size_t)first * whole->layer;
    items[whole->dimensions - 1] = (size_t)count * whole->layer;
    cl_int code = cl->EnqueueNDRangeKernel(whole->queue->native, whole->kernel, whole->dimensions,
                                           first ? offset : NULL, items,
                                           whole->grouped ? whole->group : NULL, 0, NULL, NULL);
    cl->Flush(whole->queue->native);
    return pxf_cl_check(code, "run the kernel", error);
}

static pxf_status dispatch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           pxf_grid grid, pxf_error *error)
{
    const pxf_cl_kernel *native = entry->native;
    range whole = {.queue = queue, .kernel = native->kernel};
    const size_t *items = whole.items;
    whole.grouped = choose_sizes(entry, launch, grid, whole.items, whole.group);
    whole.dimensions = items[2] > 1 ? 3 : items[1] > 1 || !entry->flat ? 2 : 1;
    const size_t length = items[whole.dimensions - 1];
    whole.layer = native->sees_dispatch ? length : whole.group[whole.dimensions - 1];
    PXF_TRY(pxf_cl_check(set_arguments(entry, queue, launch), "run the kernel", error));
    const size_t count = length / whole.layer;
    const double all = (double)items[0] * (double)items[1] * (double)items[2];
    return pxf_pace_run(&entry->pace, queue,
                        &(pxf_layers){(int64_t)count, all / (double)count, enqueue, &whole}, error);
}

const pxf_kernel_dialect pxf_opencl_kernels = {.guards_buffers = true,
                                               .build = build,
                                               .release = release,
                                               .format = format,
                                               .serves = serves,
                                               .dispatch = dispatch};

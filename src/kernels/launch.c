/* One run of a kernel: brings each image and buffer into the form that it declares, dispatches, and
 * takes the results back. */
#include "kernels/guard.h"
#include "kernels/values.h"

#include <stdlib.h>
#include <string.h>

/* What a buffer without pixels has at least, for a kernel that reads past a short list. */
enum { LEAST_TABLE_BYTES = 16 << 10 };

typedef struct kernel_run {
    pxf_entry *entry;
    pxf_queue *queue;
    const pxf_launch *launch;
    bool is_new_size; /* of the output or of the grid */
    pxf_error *error;
} kernel_run;

static pxf_view view_of(pxf_memory *memory, const pxf_image *shape)
{
    pxf_view view = {.shape = *shape, .valid = pxf_image_rect(shape), .memory = memory};
    view.plane[0].stride = (ptrdiff_t)pxf_image_row_bytes(shape);
    return view;
}

static pxf_status reserve_buffer(const kernel_run *now, pxf_memory **memory, size_t bytes)
{
    if (*memory && (*memory)->bytes == bytes)
        return PXF_OK;
    pxf_memory_destroy(now->queue, *memory);
    return pxf_memory_create_buffer(now->queue, bytes, memory, now->error);
}

static pxf_status feed_list(const kernel_run *now, pxf_variable *variable,
                            const pxf_argument *argument)
{
    const pxf_numbers *element = &variable->numbers;
    size_t elements = (size_t)(argument->count / (element->rows * element->columns));
    size_t used = PXF_MAX(elements * (size_t)element->array_stride, variable->least_bytes);
    size_t bytes = PXF_MAX(used, LEAST_TABLE_BYTES);
    variable->bytes_in_use = used;
    variable->unproved = false;
    PXF_TRY(reserve_buffer(now, &variable->memory, bytes));
    if (!variable->list || variable->list_bytes < bytes) {
        free(variable->list);
        variable->list = malloc(bytes);
        variable->list_bytes = bytes;
    }
    if (!variable->list)
        return pxf_fail_memory(now->error, variable->info.name);
    memset(variable->list, 0, bytes);
    pxf_values_store(element, argument->numbers, argument->count, variable->list);
    return pxf_queue_write(now->queue, variable->memory, 0, variable->list, bytes, now->error);
}

/* The application's texture that can stand in for a buffer of `used` bytes; or NULL. */
static pxf_memory *texture_for_buffer(const kernel_run *now, const pxf_variable *variable,
                                      const pxf_argument *argument, size_t used)
{
    const pxf_view *view = variable->info.written ? argument->to : argument->from;
    pxf_memory *texture = view && !(argument->from && argument->to) ? view->memory : NULL;
    const bool usable = texture && now->entry->dialect->textures_are_buffers &&
                        pxf_memory_is_texture(texture) && texture->shown &&
                        texture->bytes == used && texture->shape.width == argument->shape.width &&
                        texture->shape.height == argument->shape.height;
    return usable ? texture : NULL;
}

static pxf_status feed_buffer(const kernel_run *now, pxf_variable *variable,
                              const pxf_argument *argument, pxf_memory **bound)
{
    const pxf_gpu *gpu = now->queue->gpu;
    bool pixels = argument->from || argument->to;
    size_t used = PXF_MAX(pxf_image_bytes(&argument->shape), variable->least_bytes);
    if (!pixels)
        used = variable->table ? LEAST_TABLE_BYTES : PXF_MAX(used, LEAST_TABLE_BYTES);
    if (used > gpu->limits.buffer_bytes)
        return pxf_fail(now->error, PXF_ERROR_LIMIT,
                        "an image of %dx%d is too large for a kernel's buffer on %s",
                        argument->shape.width, argument->shape.height, gpu->info.name);
    bool guarded = now->entry->dialect->guards_buffers && !variable->table;
    size_t bytes =
        PXF_MAX(pxf_round_up(used, 16), guarded ? pxf_guarded_bytes(gpu, &argument->shape) : 0);
    if (now->is_new_size || !variable->memory || variable->memory->bytes != bytes ||
        variable->bytes_in_use != used)
        variable->unproved = guarded && variable->info.written;
    variable->bytes_in_use = used;
    pxf_memory *texture = *bound = texture_for_buffer(now, variable, argument, used);
    if (texture && !variable->unproved)
        return PXF_OK;
    PXF_TRY(reserve_buffer(now, &variable->memory, bytes));
    *bound = variable->memory;
    if (variable->unproved)
        PXF_TRY(pxf_guard_fill(now->queue, variable, now->error));
    /* The run that checks the guard must leave a texture's skipped pixels as the later ones do. */
    const pxf_view *start = texture ? argument->to : argument->from;
    if (!start || used > pxf_image_bytes(&argument->shape))
        PXF_TRY(pxf_queue_zero(now->queue, variable->memory, used, now->error));
    pxf_view own = view_of(variable->memory, &argument->shape);
    return start ? pxf_queue_copy(now->queue, start, &own, own.valid, now->error) : PXF_OK;
}

/* The texture of a view, if the kernel can work on that itself. */
static pxf_memory *usable_texture(const kernel_run *now, const pxf_variable *variable,
                                  const pxf_argument *argument, uint32_t format)
{
    const pxf_view *view = variable->info.written ? argument->to : argument->from;
    pxf_memory *texture = view ? view->memory : NULL;
    bool usable = texture && pxf_memory_is_texture(texture) && texture->format == format &&
                  texture->shape.width == argument->shape.width &&
                  texture->shape.height == argument->shape.height &&
                  now->entry->dialect->serves(now->queue, texture);
    return usable ? texture : NULL;
}

static pxf_status reserve_texture(const kernel_run *now, pxf_variable *variable,
                                  const pxf_image *shape, uint32_t format)
{
    const pxf_memory *old = variable->memory;
    if (old && old->format == format && pxf_shape_equal(&old->shape, shape))
        return PXF_OK;
    pxf_memory_destroy(now->queue, variable->memory);
    return pxf_memory_create_native(now->queue, shape, format, &variable->memory, now->error);
}

static pxf_status feed_image(const kernel_run *now, pxf_variable *variable,
                             const pxf_argument *argument, pxf_memory **bound)
{
    uint32_t format = now->entry->dialect->format(variable, &argument->shape);
    *bound = usable_texture(now, variable, argument, format);
    if (!*bound) {
        PXF_TRY(reserve_texture(now, variable, &argument->shape, format));
        *bound = variable->memory;
    }
    /* Pixels that a kernel skips are zeros, or in an application's texture what they were. */
    if (!argument->from)
        return (*bound)->shown ? PXF_OK : pxf_queue_clear(now->queue, *bound, now->error);
    pxf_view own = view_of(*bound, &argument->shape);
    return argument->from->memory == *bound
               ? PXF_OK
               : pxf_queue_copy(now->queue, argument->from, &own, own.valid, now->error);
}

static pxf_status feed_blocks(const kernel_run *now)
{
    const pxf_image *output = &now->launch->output;
    pxf_values_pack(now->entry, now->launch);
    for (int32_t i = 0; i < now->entry->block_count; i++) {
        pxf_value_block *block = &now->entry->blocks[i];
        if (block->kind == PXF_BY_VALUE)
            continue;
        size_t bytes =
            block->bytes + block->tail_stride * (size_t)output->width * (size_t)output->height;
        PXF_TRY(reserve_buffer(now, &block->memory, bytes));
        if (block->tail_stride)
            PXF_TRY(pxf_queue_zero(now->queue, block->memory, bytes, now->error));
        PXF_TRY(
            pxf_queue_write(now->queue, block->memory, 0, block->data, block->bytes, now->error));
    }
    return PXF_OK;
}

static pxf_status feed(const kernel_run *now, int32_t index)
{
    pxf_variable *variable = &now->entry->variables[index];
    const pxf_argument *argument = &now->launch->arguments[index];
    if (variable->info.kind == PXF_VARIABLE_IMAGE)
        return feed_image(now, variable, argument, &now->entry->bound[index]);
    if (variable->info.kind == PXF_VARIABLE_BUFFER && !argument->numbers)
        return feed_buffer(now, variable, argument, &now->entry->bound[index]);
    if (variable->info.kind == PXF_VARIABLE_BUFFER)
        PXF_TRY(feed_list(now, variable, argument));
    now->entry->bound[index] = variable->memory;
    return PXF_OK;
}

static pxf_status check_guard(const kernel_run *now, int32_t index)
{
    pxf_variable *variable = &now->entry->variables[index];
    const pxf_image *shape = &now->launch->arguments[index].shape;
    bool intact = true;
    if (variable->unproved)
        PXF_TRY(pxf_guard_check(now->queue, variable, &intact, now->error));
    variable->unproved = !intact;
    if (intact)
        return PXF_OK;
    return pxf_fail(now->error, PXF_ERROR_KERNEL,
                    "it wrote past the end of %s, which holds %dx%d pixels of %s %s. It may have "
                    "another width written into it, or need layout= or grid=",
                    variable->info.name, shape->width, shape->height,
                    pxf_layout_name(shape->layout), pxf_type_name(shape->type));
}

static pxf_status collect(const kernel_run *now, int32_t index)
{
    const pxf_argument *argument = &now->launch->arguments[index];
    if (!argument->to || argument->to->memory == now->entry->bound[index])
        return PXF_OK;
    pxf_view own = view_of(now->entry->bound[index], &argument->shape);
    return pxf_queue_copy(now->queue, &own, argument->to, own.valid, now->error);
}

static pxf_status dispatch(const kernel_run *now)
{
    pxf_entry *entry = now->entry;
    const pxf_launch *launch = now->launch;
    bool raw = false, raw_output = false;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        bool buffer = entry->variables[i].info.kind == PXF_VARIABLE_BUFFER;
        raw |= buffer && (launch->arguments[i].from || launch->arguments[i].to);
        raw_output |= buffer && launch->arguments[i].to;
    }
    pxf_grid grid = {.items = {launch->output.width, launch->output.height, 1}, .raw = raw};
    if (entry->flat && raw_output) {
        grid.items[0] *= grid.items[1];
        grid.items[1] = 1;
    }
    for (int32_t axis = 0; launch->grid[0] && axis < 3; axis++)
        grid.items[axis] = PXF_MAX(launch->grid[axis], 1);
    return entry->dialect->dispatch(entry, now->queue, launch, grid, now->error);
}

static void announce(const pxf_entry *entry, pxf_event_kind kind, const char *words)
{
    pxf_event event = {.kind = kind, .name = entry->label, .device = entry->info.device};
    pxf_event_send(&entry->listener, &entry->log, event, "%s%s", words, event.name);
}

/* A software device runs the kernel in this process, so events say when. */
static pxf_status dispatch_announced(const kernel_run *now)
{
    pxf_entry *entry = now->entry;
    bool software = entry->info.device->software;
    if (software)
        PXF_TRY(pxf_queue_finish(now->queue, now->error));
    if (software || now->is_new_size)
        announce(entry, PXF_EVENT_KERNEL_RUNNING, PXF_LOG_KERNEL_RUNNING);
    entry->last = *now->launch;
    pxf_status status = dispatch(now);
    if (software) {
        status = status == PXF_OK ? pxf_queue_finish(now->queue, now->error) : status;
        announce(entry, PXF_EVENT_KERNEL_RETURNED, PXF_LOG_KERNEL_RETURNED);
    }
    return status;
}

static pxf_status for_each_variable(const kernel_run *now,
                                    pxf_status (*visit)(const kernel_run *, int32_t))
{
    for (int32_t i = 0; i < now->entry->variable_count; i++)
        PXF_TRY(visit(now, i));
    return PXF_OK;
}

static pxf_status run_steps(const kernel_run *now)
{
    PXF_TRY(for_each_variable(now, feed));
    PXF_TRY(feed_blocks(now));
    PXF_TRY(dispatch_announced(now));
    PXF_TRY(for_each_variable(now, check_guard));
    return for_each_variable(now, collect);
}

static bool has_size_of(const pxf_launch *launch, const pxf_launch *other)
{
    return pxf_shape_equal(&launch->output, &other->output) &&
           memcmp(launch->grid, other->grid, sizeof launch->grid) == 0 &&
           memcmp(launch->groups, other->groups, sizeof launch->groups) == 0;
}

pxf_status pxf_entry_launch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                            pxf_error *error)
{
    kernel_run now = {entry, queue, launch, !has_size_of(launch, &entry->last), error};
    pxf_status status = run_steps(&now);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", entry->label);
    return status;
}

/* One run of a kernel: brings each image and buffer into the form that it declares, dispatches, and
 * takes the results back. */
#include "kernels/block.h"
#include "kernels/element.h"
#include "kernels/guard.h"
#include "kernels/resource.h"
#include "kernels/values.h"
#include "kernels/volume.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SCRATCH_BYTES = 256 << 20 };

typedef struct kernel_run {
    pxf_entry *entry;
    pxf_queue *queue;
    const pxf_launch *launch;
    bool is_new_size; /* so guards are checked */
    pxf_error *error;
} kernel_run;

static pxf_status reserve_buffer(const kernel_run *now, pxf_memory **memory, size_t bytes)
{
    return pxf_resource_reserve(now->queue, &(pxf_resource_size){.bytes = bytes}, "a block", memory,
                                now->error);
}

static pxf_status write_list(const kernel_run *now, pxf_variable *variable,
                             const pxf_argument *argument, pxf_memory *buffer)
{
    const size_t bytes =
        PXF_MIN(PXF_MAX(variable->bytes_in_use, PXF_LEAST_TABLE_BYTES), buffer->bytes);
    if (!variable->list || variable->list_bytes < bytes) {
        free(variable->list);
        variable->list = malloc(bytes);
        variable->list_bytes = bytes;
    }
    if (!variable->list)
        return pxf_fail_memory(now->error, variable->info.name);
    memset(variable->list, 0, bytes);
    pxf_elements_store(variable, argument->numbers, argument->count, variable->list);
    return pxf_queue_write(now->queue, buffer, 0, variable->list, bytes, now->error);
}

static size_t list_bytes(const pxf_variable *variable, int32_t count)
{
    return (size_t)pxf_elements_in(variable, count) * pxf_element_bytes(variable);
}

static pxf_status feed_list(const kernel_run *now, pxf_variable *variable,
                            const pxf_argument *argument, pxf_memory **bound)
{
    const size_t used = PXF_MAX(list_bytes(variable, argument->count), variable->least_bytes);
    variable->bytes_in_use = used;
    const pxf_resource_size size = {
        .bytes = PXF_MAX(used, PXF_LEAST_TABLE_BYTES),
        .front = pxf_resource_for_elements(now->entry, variable, 0, 0).front};
    PXF_TRY(pxf_resource_reserve(now->queue, &size, variable->info.name, &variable->memory,
                                 now->error));
    *bound = variable->memory;
    return write_list(now, variable, argument, *bound);
}

static pxf_status copy_in(const kernel_run *now, const pxf_view *from, pxf_memory *memory,
                          const pxf_image *shape)
{
    pxf_view own = pxf_view_packed(memory, shape);
    return from->memory == memory ? PXF_OK
                                  : pxf_queue_copy(now->queue, from, &own, own.valid, now->error);
}

static bool is_watched(const kernel_run *now, const pxf_variable *variable)
{
    return now->entry->dialect->guards_buffers && variable->info.kind == PXF_VARIABLE_BUFFER &&
           variable->info.written;
}

/* How much of its guards this launch checks. Indices into a buffer with a length tend to come from
 * the pixels, so that is checked every time on a device that we wait for anyway. */
static size_t guard_reach(const kernel_run *now, const pxf_variable *variable,
                          const pxf_argument *argument)
{
    if (!is_watched(now, variable))
        return 0;
    if (now->is_new_size)
        return PXF_GUARD_ALL;
    const bool has_length = argument->memory && !argument->shape.width;
    return has_length && now->entry->info.device->software ? PXF_GUARD_NEAR : 0;
}

static pxf_status feed_callers_memory(const kernel_run *now, pxf_variable *variable,
                                      const pxf_argument *argument, pxf_memory **bound)
{
    *bound = argument->memory;
    variable->bytes_in_use = argument->bytes_in_use;
    if (argument->numbers && list_bytes(variable, argument->count) > argument->bytes_in_use)
        return pxf_fail(now->error, PXF_ERROR_CHAIN, "the list for %s is longer than its length",
                        variable->info.name);
    if (argument->numbers)
        PXF_TRY(write_list(now, variable, argument, *bound));
    else if (argument->from)
        PXF_TRY(copy_in(now, argument->from, *bound, &argument->shape));
    variable->guarded = guard_reach(now, variable, argument);
    return variable->guarded
               ? pxf_guard_fill(now->queue, variable, *bound, variable->guarded, now->error)
               : PXF_OK;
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

static pxf_resource_size size_of_buffer(const kernel_run *now, const pxf_variable *variable,
                                        const pxf_argument *argument)
{
    pxf_resource_size size = pxf_resource_for_pixels(now->entry, variable, &argument->shape);
    if (argument->from || argument->to)
        return size;
    /* Scratch has an element for each pixel, unless they are huge. */
    const int64_t pixels = (int64_t)argument->shape.width * argument->shape.height;
    const size_t wanted = (size_t)pixels * pxf_element_bytes(variable);
    if (variable->info.written && wanted > size.bytes_in_use &&
        wanted <= PXF_MIN(MOST_SCRATCH_BYTES, now->queue->gpu->limits.buffer_bytes))
        size = pxf_resource_for_elements(now->entry, variable, pixels, pixels);
    size.bytes_in_use = PXF_MAX(variable->table ? 0 : size.bytes_in_use, PXF_LEAST_TABLE_BYTES);
    size.bytes = PXF_MAX(variable->table ? 0 : size.bytes, size.bytes_in_use);
    return size;
}

static pxf_status feed_buffer(const kernel_run *now, pxf_variable *variable,
                              const pxf_argument *argument, pxf_memory **bound)
{
    const pxf_resource_size size = size_of_buffer(now, variable, argument);
    const size_t used = variable->bytes_in_use = size.bytes_in_use;
    variable->guarded = guard_reach(now, variable, argument);
    pxf_memory *texture = *bound = texture_for_buffer(now, variable, argument, used);
    if (texture && !variable->guarded)
        return PXF_OK;
    PXF_TRY(pxf_resource_reserve(now->queue, &size, variable->info.name, &variable->memory,
                                 now->error));
    *bound = variable->memory;
    if (variable->guarded)
        PXF_TRY(pxf_guard_fill(now->queue, variable, *bound, variable->guarded, now->error));
    /* The run that checks the guard must leave a texture's skipped pixels as the later ones do. */
    const pxf_view *start = texture ? argument->to : argument->from;
    if (!start || used > pxf_image_bytes(&argument->shape))
        PXF_TRY(pxf_queue_zero(now->queue, *bound, used, now->error));
    return start ? copy_in(now, start, *bound, &argument->shape) : PXF_OK;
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

static pxf_status feed_image(const kernel_run *now, pxf_variable *variable,
                             const pxf_argument *argument, pxf_memory **bound)
{
    const pxf_resource_size size = pxf_resource_for_pixels(now->entry, variable, &argument->shape);
    *bound = usable_texture(now, variable, argument, size.format);
    if (!*bound) {
        PXF_TRY(pxf_resource_reserve(now->queue, &size, variable->info.name, &variable->memory,
                                     now->error));
        *bound = variable->memory;
    }
    /* Pixels that a kernel skips are zeros, or in an application's texture what they were. */
    if (!argument->from)
        return (*bound)->shown ? PXF_OK : pxf_queue_clear(now->queue, *bound, now->error);
    return copy_in(now, argument->from, *bound, &argument->shape);
}

static pxf_status feed_blocks(const kernel_run *now)
{
    const pxf_image *output = &now->launch->output;
    pxf_values_pack(now->entry, now->launch);
    for (int32_t i = 0; i < now->entry->block_count; i++) {
        pxf_value_block *block = &now->entry->blocks[i];
        block->bound = now->launch->blocks ? now->launch->blocks[i] : NULL;
        if (block->kind == PXF_BY_VALUE || block->bound)
            continue;
        const int64_t listed = pxf_block_listed(now->entry, now->launch, i);
        const int64_t pixels = (int64_t)output->width * output->height;
        PXF_TRY(
            reserve_buffer(now, &block->memory, pxf_block_bytes(block, listed ? listed : pixels)));
        block->bound = block->memory;
        PXF_TRY(pxf_block_write(now->entry, now->queue, now->launch, i, block->memory, now->error));
    }
    return PXF_OK;
}

static pxf_status feed(const kernel_run *now, int32_t index)
{
    pxf_variable *variable = &now->entry->variables[index];
    const pxf_argument *argument = &now->launch->arguments[index];
    pxf_memory **bound = &now->entry->bound[index];
    variable->guarded = 0;
    if (variable->info.kind == PXF_VARIABLE_VOLUME) {
        PXF_TRY(pxf_volume_feed(now->entry, now->queue, variable, &argument->volume,
                                now->launch->sampling, now->error));
        *bound = variable->memory;
    }
    if (!pxf_variable_holds_pixels(variable))
        return PXF_OK;
    if (argument->memory)
        return feed_callers_memory(now, variable, argument, bound);
    if (variable->info.kind == PXF_VARIABLE_IMAGE)
        return feed_image(now, variable, argument, bound);
    return (argument->numbers ? feed_list : feed_buffer)(now, variable, argument, bound);
}

/* A trial counts the room of its guards as in use, and leaves strays for the real launch to find.
 */
static pxf_status fill_front(const kernel_run *now, int32_t index)
{
    const pxf_variable *variable = &now->entry->variables[index];
    const pxf_argument *argument = &now->launch->arguments[index];
    if (!is_watched(now, variable) ||
        (argument->memory && argument->bytes_in_use == argument->memory->bytes))
        return PXF_OK;
    return pxf_guard_fill_front(now->queue, variable->info.name, now->entry->bound[index],
                                now->error);
}

static pxf_status check_front(const kernel_run *now, int32_t index)
{
    const pxf_variable *variable = &now->entry->variables[index];
    const size_t reach = guard_reach(now, variable, &now->launch->arguments[index]);
    return reach ? pxf_guard_check_front(now->queue, variable->info.name, now->entry->bound[index],
                                         reach, now->error)
                 : PXF_OK;
}

static pxf_status check_rear(const kernel_run *now, int32_t index)
{
    const pxf_variable *variable = &now->entry->variables[index];
    const pxf_image *shape = &now->launch->arguments[index].shape;
    bool intact = true;
    if (variable->guarded)
        PXF_TRY(pxf_guard_check(now->queue, variable, now->entry->bound[index], variable->guarded,
                                &intact, now->error));
    if (intact)
        return PXF_OK;
    if (!shape->width)
        return pxf_fail(now->error, PXF_ERROR_KERNEL,
                        "it wrote past the end of %s, which holds %zu elements. It may need a "
                        "larger %s.length=, a smaller grid=, or clamp before it if an index comes "
                        "from a sample above 1",
                        variable->info.name, variable->bytes_in_use / pxf_element_bytes(variable),
                        variable->info.name);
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
    pxf_view own = pxf_view_packed(now->entry->bound[index], &argument->shape);
    return pxf_queue_copy(now->queue, &own, argument->to, own.valid, now->error);
}

static pxf_status dispatch(const kernel_run *now)
{
    pxf_entry *entry = now->entry;
    const pxf_launch *launch = now->launch;
    bool raw = false, raw_output = false;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable_info *info = &entry->variables[i].info;
        const pxf_argument *given = &launch->arguments[i];
        const bool buffer = info->kind == PXF_VARIABLE_BUFFER;
        raw |= buffer && (given->from || given->to || given->memory);
        raw_output |= buffer && (given->to || (given->memory && info->written));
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
    PXF_TRY(for_each_variable(now, fill_front));
    PXF_TRY(feed_blocks(now));
    PXF_TRY(dispatch_announced(now));
    PXF_TRY(for_each_variable(now, check_front));
    PXF_TRY(for_each_variable(now, check_rear));
    return for_each_variable(now, collect);
}

static uint64_t hash_shape(uint64_t hash, const pxf_image *shape)
{
    const int32_t facts[] = {shape->width, shape->height, (int32_t)shape->type,
                             (int32_t)shape->layout};
    return pxf_hash(hash, facts, sizeof facts);
}

static uint64_t hash_sizes(const pxf_entry *entry, const pxf_launch *launch)
{
    uint64_t hash = hash_shape(PXF_HASH_SEED, &launch->output);
    hash = pxf_hash(hash, launch->grid, sizeof launch->grid);
    hash = pxf_hash(hash, launch->groups, sizeof launch->groups);
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_argument *argument = &launch->arguments[i];
        if (entry->variables[i].info.kind == PXF_VARIABLE_BUFFER)
            hash = pxf_hash(hash_shape(hash, &argument->shape), &argument->bytes_in_use,
                            sizeof argument->bytes_in_use);
    }
    return hash;
}

static bool is_proved(const pxf_entry *entry, uint64_t sizes)
{
    for (size_t i = 0; i < PXF_MIN(entry->proved_count, PXF_COUNT(entry->proved)); i++)
        if (entry->proved[i] == sizes)
            return true;
    return false;
}

pxf_status pxf_entry_launch(pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                            pxf_error *error)
{
    const uint64_t sizes = hash_sizes(entry, launch);
    kernel_run now = {entry, queue, launch, !is_proved(entry, sizes), error};
    pxf_status status = run_steps(&now);
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", entry->label);
    else if (now.is_new_size)
        entry->proved[entry->proved_count++ % PXF_COUNT(entry->proved)] = sizes;
    return status;
}

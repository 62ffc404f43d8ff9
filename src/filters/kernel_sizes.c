/* How much memory a program's objects take, and how many work items its entries get. */
#include "filters/kernel_pass.h"
#include "kernels/block.h"
#include "kernels/element.h"

static int64_t pixels_of(const pxf_image *shape)
{
    return (int64_t)shape->width * shape->height;
}

static bool gets_pixels(const pxf_kernel_pass *pass, int32_t object)
{
    bool gets = object == pass->roles.output;
    for (int32_t i = 0; i < pass->input_count; i++)
        gets |= pass->receivers[i] == object;
    return gets;
}

/* A buffer that is neither filled with pixels nor given a length has an element for each pixel, or
 * as many as the result has if the two are alike. */
static int64_t elements_in_pixel(const pxf_kernel_pass *pass, int32_t object)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_variable *buffer = pxf_kernel_variable_of(kernel, object);
    const int32_t model = pass->roles.output >= 0 ? pass->roles.output : pass->roles.input;
    if (!gets_pixels(pass, object) &&
        (model < 0 || !pxf_variables_alike(buffer, pxf_kernel_variable_of(kernel, model))))
        return 1;
    const size_t bytes = pxf_plane_row_bytes(&pass->bindings[object].argument.shape, 0, 1);
    return (int64_t)PXF_MAX(bytes / pxf_element_bytes(buffer), 1);
}

static pxf_kernel_content describe_content(const pxf_lowering *l, const pxf_kernel_pass *pass,
                                           int32_t object)
{
    const pxf_variable *variable = pxf_kernel_variable_of(pass->step->state, object);
    const pxf_image *shape = &pass->bindings[object].argument.shape;
    const int64_t declared = (int64_t)(variable->least_bytes / pxf_element_bytes(variable));
    pxf_kernel_content content = {.rank = 1, .of_band = l->band.count > 1};
    content.shape[0] = content.elements =
        PXF_MAX(pass->bindings[object].length, declared > 1 ? declared : 0);
    if (content.elements)
        return content;
    content.rank = 2;
    content.shape[0] = shape->height;
    content.shape[1] = shape->width;
    content.flipped = pxf_step_number(l->step, KERNEL_FLIP_Y) != 0;
    if (variable->info.kind == PXF_VARIABLE_BUFFER)
        content.elements = pixels_of(shape) * elements_in_pixel(pass, object);
    return content;
}

static bool is_shared(const pxf_kernel_pass *pass, int32_t index)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_kernel_object *object = &kernel->objects[index];
    const pxf_kernel_binding *binding = &pass->bindings[index];
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, index);
    if (object->block)
        return object->kept || object->written || pxf_kernel_given(pass->step, object->extent);
    if (variable->info.kind == PXF_VARIABLE_IMAGE)
        return object->kept || (object->written && object->calls > 1);
    if (object->kept || kernel->call_count > 1 || object->calls > 1 ||
        pxf_kernel_given(pass->step, object->extent))
        return true;
    if (binding->length)
        return !binding->argument.numbers;
    /* The widest pixel is too small for its elements. */
    return !gets_pixels(pass, index) && !variable->table &&
           pxf_element_bytes(variable) > pxf_plane_row_bytes(&binding->argument.shape, 0, 1);
}

/* The declaration whose elements take the most room, as pointers of one name may differ in type. */
static const pxf_variable *widest(const pxf_kernel_step *kernel, int32_t object)
{
    const pxf_variable *found = pxf_kernel_variable_of(kernel, object);
    for (const pxf_kernel_entry *e = kernel->entries; e < kernel->entries + kernel->entry_count;
         e++)
        for (int32_t i = 0; i < e->compiled.variable_count; i++) {
            const pxf_variable *other = &e->compiled.variables[i];
            if (e->uses[i].object == object && !other->table &&
                pxf_element_bytes(other) > pxf_element_bytes(found))
                found = other;
        }
    return found;
}

/* A block's length is that of the array at its end. */
static int64_t tail_length(const pxf_kernel_pass *pass, int32_t block)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_setting *length = pxf_kernel_given(pass->step, kernel->objects[block].extent);
    if (length)
        return (int64_t)length->numbers[0];
    for (int32_t i = 0; i < kernel->object_count; i++)
        if (pxf_kernel_is_tail(kernel, i) && pxf_kernel_holder_of(kernel, i) == block &&
            pass->bindings[i].argument.count)
            return pxf_elements_in(pxf_kernel_variable_of(kernel, i)->elements,
                                   pass->bindings[i].argument.count);
    return pixels_of(&pass->launch.output);
}

static pxf_resource_size measure(const pxf_kernel_pass *pass, int32_t object)
{
    const pxf_kernel_step *kernel = pass->step->state;
    const pxf_entry *entry = &kernel->entries->compiled;
    const pxf_kernel_binding *binding = &pass->bindings[object];
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, object);
    if (kernel->objects[object].block) {
        const size_t bytes =
            pxf_block_bytes(pxf_kernel_block_of(kernel, object), binding->content.tail);
        return (pxf_resource_size){.bytes_in_use = bytes, .bytes = bytes};
    }
    if (variable->info.kind == PXF_VARIABLE_IMAGE || gets_pixels(pass, object))
        return pxf_resource_for_pixels(entry, variable, &binding->argument.shape);
    const int64_t items = pixels_of(&pass->launch.output);
    variable = widest(kernel, object);
    pxf_resource_size size =
        pxf_resource_for_elements(entry, variable, binding->content.elements, items);
    /* The history knows a change of length by a change of these bytes. */
    if (kernel->objects[object].kept)
        size.bytes = pxf_round_up(size.bytes_in_use, 4) +
                     pxf_resource_for_elements(entry, variable, 1, items).bytes;
    return size;
}

static pxf_status lay_out_object(const pxf_lowering *l, pxf_kernel_pass *pass, int32_t index,
                                 pxf_error *error)
{
    const pxf_kernel_step *kernel = l->step->state;
    const pxf_kernel_object *object = &kernel->objects[index];
    const pxf_gpu *gpu = kernel->entries->compiled.queue->gpu;
    pxf_kernel_binding *binding = &pass->bindings[index];
    const pxf_image *shape = &binding->argument.shape;
    if (pxf_kernel_given(l->step, object->extent) &&
        PXF_MAX(shape->width, shape->height) > gpu->limits.texture_side)
        return pxf_step_fail(l->step, object->extent, error, "an image on %s has sides up to %d",
                             gpu->info.name, gpu->limits.texture_side);
    binding->content = describe_content(l, pass, index);
    binding->content.tail = object->block ? tail_length(pass, index) : 0;
    binding->shared = is_shared(pass, index);
    if (!binding->shared)
        return PXF_OK;
    binding->size = measure(pass, index);
    if (binding->size.bytes_in_use > gpu->limits.buffer_bytes)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s takes %zu bytes, and is too large for a kernel's buffer on %s",
                        object->name, binding->size.bytes_in_use, gpu->info.name);
    if (object->kept)
        binding->record = pxf_arena_printf(pxf_graph_arena(l->graph), "%d.%d.%s", l->place,
                                           l->band.index, object->name);
    return PXF_OK;
}

/* --- Grids --- */

/* How well an object's extent would serve as an entry's grid; 0 if not at all. */
static int32_t score_extent(const pxf_kernel_pass *pass, const pxf_kernel_entry *entry,
                            int32_t index)
{
    const pxf_kernel_use *use = &entry->uses[index];
    const pxf_variable *variable = &entry->compiled.variables[index];
    const bool flat = entry->compiled.flat, has_length = pass->bindings[use->object].length > 0;
    if (!pxf_variable_holds_pixels(variable) || (has_length && !flat))
        return 0;
    if (flat && use->by_item)
        return 16 + use->written;
    if (has_length)
        return 1 + use->written;
    const bool picture =
        variable->info.kind == PXF_VARIABLE_IMAGE || gets_pixels(pass, use->object);
    return 4 + picture * 4 + use->written * 2 + (use->object == pass->roles.output);
}

/* One work item for each pixel that the entry writes, or else reads. One that asks only for x gets
 * one for each element of the buffer that it indexes with that. */
static void choose_grid(const pxf_kernel_pass *pass, const pxf_kernel_entry *entry, int32_t grid[3])
{
    const pxf_kernel_binding *chosen = NULL;
    bool has_buffer = false;
    for (int32_t i = 0, highest = 0; i < entry->compiled.variable_count; i++) {
        has_buffer |= entry->compiled.variables[i].info.kind == PXF_VARIABLE_BUFFER;
        if (score_extent(pass, entry, i) > highest) {
            highest = score_extent(pass, entry, i);
            chosen = &pass->bindings[entry->uses[i].object];
        }
    }
    const pxf_image *shape = chosen ? &chosen->argument.shape : &pass->launch.output;
    const pxf_image *output = &pass->launch.output;
    if (!has_buffer && shape->width == output->width && shape->height == output->height)
        return;
    const bool line = entry->compiled.flat && has_buffer;
    const int64_t length = chosen && chosen->length ? chosen->length : pixels_of(shape);
    grid[0] = line ? (int32_t)PXF_MIN(length, INT32_MAX) : shape->width;
    grid[1] = line ? 1 : shape->height;
    grid[2] = 1;
}

pxf_status pxf_kernel_pass_lay_out(const pxf_lowering *l, pxf_kernel_pass *pass, pxf_error *error)
{
    const pxf_kernel_step *kernel = l->step->state;
    pxf_arena *arena = pxf_graph_arena(l->graph);
    bool is_program = pass->roles.output < 0 || kernel->call_count > 1;
    for (int32_t i = 0; i < kernel->object_count; i++) {
        if (pxf_variable_holds_pixels(pxf_kernel_variable_of(kernel, i)))
            PXF_TRY(lay_out_object(l, pass, i, error));
        is_program |= pass->bindings[i].shared && !kernel->objects[i].block;
    }
    pass->sizes = pxf_arena_alloc(arena, (size_t)kernel->entry_count, sizeof *pass->sizes);
    size_t most = 1;
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        const pxf_entry *entry = &kernel->entries[i].compiled;
        most = PXF_MAX(most, (size_t)PXF_MAX(entry->variable_count, entry->block_count));
    }
    pass->arguments = pxf_arena_alloc(arena, most, sizeof *pass->arguments);
    pass->blocks = pxf_arena_alloc(arena, most, sizeof(pxf_memory *));
    if (arena->failed)
        return pxf_fail_memory(error, "a kernel");
    for (int32_t i = 0; i < kernel->entry_count; i++) {
        const pxf_kernel_entry *entry = &kernel->entries[i];
        pxf_kernel_step_axes(l->step, entry->grid_param, KERNEL_GRID, pass->sizes[i].grid);
        pxf_kernel_step_axes(l->step, entry->group_param, KERNEL_GROUP, pass->sizes[i].group);
        /* A lone call on pictures has the grid that a launch gives it. */
        if (is_program && !pass->sizes[i].grid[0])
            choose_grid(pass, entry, pass->sizes[i].grid);
    }
    return PXF_OK;
}

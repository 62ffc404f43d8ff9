#include "kernels/trial.h"

#include "kernels/element.h"
#include "kernels/resource.h"

#include <stdlib.h>
#include <string.h>

/* A smaller image is all border to many kernels. */
enum { LEAST_SIDE = 7, TRIAL_SIDE = 33 };

typedef struct same_gpu {
    pxf_resolver resolver;
    pxf_gpu *gpu;
} same_gpu;

static pxf_status open_same_gpu(pxf_resolver *resolver, pxf_api api, pxf_gpu **gpu,
                                pxf_error *error)
{
    (void)api;
    (void)error;
    *gpu = ((same_gpu *)resolver)->gpu;
    return PXF_OK;
}

/* A kernel that uses printf's result does not compile without it, and so prints in trials too. */
static void silence(pxf_trial *trial)
{
    pxf_entry *loud = trial->entry;
    if (!pxf_token_find(loud->tokens, "printf"))
        return;
    same_gpu same = {{.open_gpu = open_same_gpu, .listener = loud->listener}, loud->queue->gpu};
    trial->silent_source = *loud->source;
    trial->silent_source.defines = pxf_arena_printf(
        &loud->arena, "%s#undef printf\n#define printf (void)\n", loud->source->defines);
    if (pxf_entry_open(&trial->silent, &trial->silent_source, &same.resolver, loud->asked,
                       (const int32_t[3]){0}, NULL) == PXF_OK &&
        trial->silent.variable_count == loud->variable_count)
        trial->entry = &trial->silent;
}

static int32_t odd_side(int32_t side)
{
    return side < LEAST_SIDE ? TRIAL_SIDE : side - (side % 2 == 0);
}

static pxf_image with_odd_sides(pxf_image shape)
{
    shape.width = odd_side(shape.width);
    shape.height = odd_side(shape.height);
    return shape;
}

/* Makes the sides odd, unless the grid is one that does not follow from them. */
static void shrink(pxf_launch *launch)
{
    const pxf_image real = launch->output, odd = with_odd_sides(real);
    const int64_t pixels = (int64_t)real.width * real.height;
    int32_t *grid = launch->grid;
    if (grid[0] && grid[1] == real.height && grid[0] % real.width == 0) {
        grid[0] = (int32_t)PXF_MIN((int64_t)grid[0] / real.width * odd.width, INT32_MAX);
        grid[1] = odd.height;
    } else if (grid[0] && grid[1] <= 1 && grid[0] % pixels == 0) {
        grid[0] = (int32_t)PXF_MIN(grid[0] / pixels * odd.width * odd.height, INT32_MAX);
    } else if (grid[0]) {
        return;
    }
    launch->output = odd;
    launch->input = with_odd_sides(launch->input);
}

static pxf_image room_for(pxf_image real, const pxf_image *tried)
{
    real.width = PXF_MAX(real.width, tried->width);
    real.height = PXF_MAX(real.height, tried->height);
    return real;
}

/* The room of a guard counts as in use: what strays there does no harm, and is for the real launch
 * to report. */
static pxf_status add_buffer(pxf_trial *trial, int32_t index, pxf_error *error)
{
    const pxf_entry *entry = trial->entry;
    const pxf_variable *variable = &entry->variables[index];
    pxf_argument *argument = &trial->arguments[index];
    const int64_t pixels = (int64_t)trial->output_room.width * trial->output_room.height;
    const pxf_image room = room_for(argument->shape, &trial->launch.output);
    pxf_resource_size size = pxf_resource_for_pixels(entry, variable, &room);
    if (index == trial->roles.input)
        size = pxf_resource_for_pixels(entry, variable, &trial->input_room);
    else if (index != trial->roles.output && (argument->bytes_in_use || !argument->shape.width))
        size = pxf_resource_for_elements(
            entry, variable, (int64_t)(argument->bytes_in_use / pxf_element_bytes(variable)),
            pixels);
    else if (index != trial->roles.output && variable->table)
        size = pxf_resource_for_elements(entry, variable, 0, 0);
    PXF_TRY(
        pxf_resource_reserve(entry->queue, &size, variable->info.name, &argument->memory, error));
    argument->bytes_in_use = size.bytes;
    return pxf_resource_clear(entry->queue, &size, argument->memory, error);
}

static pxf_status add_memory(pxf_trial *trial, pxf_error *error)
{
    const pxf_entry *entry = trial->entry;
    for (int32_t i = 0; i < entry->variable_count; i++) {
        pxf_argument *argument = &trial->arguments[i];
        const pxf_variable_kind kind = entry->variables[i].info.kind;
        if (kind == PXF_VARIABLE_BUFFER && !argument->numbers)
            PXF_TRY(add_buffer(trial, i, error));
        if (kind == PXF_VARIABLE_IMAGE && i == trial->roles.input)
            argument->shape = trial->launch.input;
    }
    if (entry->variables[trial->roles.output].info.kind == PXF_VARIABLE_BUFFER)
        return PXF_OK;
    const pxf_image *shape = &trial->launch.output;
    trial->result = (pxf_view){.shape = *shape, .valid = pxf_image_rect(shape)};
    trial->result.plane[0].stride = (ptrdiff_t)pxf_image_row_bytes(shape);
    trial->arguments[trial->roles.output].shape = *shape;
    trial->arguments[trial->roles.output].to = &trial->result;
    const size_t bytes = pxf_image_bytes(&trial->output_room);
    PXF_TRY(pxf_memory_create_buffer(entry->queue, bytes, &trial->result.memory, error));
    return pxf_queue_zero(entry->queue, trial->result.memory, bytes, error);
}

pxf_status pxf_trial_open(pxf_trial *trial, pxf_entry *entry, const pxf_launch *launch,
                          pxf_roles roles, pxf_error *error)
{
    *trial = (pxf_trial){.entry = entry, .launch = *launch, .roles = roles};
    trial->arguments = calloc((size_t)entry->variable_count, sizeof *trial->arguments);
    if (!trial->arguments)
        return pxf_fail_memory(error, entry->label);
    for (int32_t i = 0; i < entry->variable_count; i++) {
        pxf_argument *argument = &trial->arguments[i];
        *argument = launch->arguments[i];
        argument->from = argument->to = NULL;
        argument->memory = NULL;
    }
    trial->launch.arguments = trial->arguments;
    trial->launch.blocks = NULL;
    shrink(&trial->launch);
    trial->input_room = room_for(launch->input, &trial->launch.input);
    trial->output_room = room_for(launch->output, &trial->launch.output);
    silence(trial);
    pxf_queue *queue = trial->entry->queue;
    PXF_TRY(pxf_queue_enter(queue, error));
    pxf_status status = pxf_queue_conclude(queue, add_memory(trial, error), true, error);
    pxf_queue_leave(queue);
    return status;
}

void pxf_trial_close(pxf_trial *trial)
{
    for (int32_t i = 0; trial->arguments && i < trial->entry->variable_count; i++)
        pxf_memory_destroy(trial->entry->queue, trial->arguments[i].memory);
    pxf_memory_destroy(trial->entry->queue, trial->result.memory);
    free(trial->arguments);
    pxf_entry_close(&trial->silent);
}

static pxf_status fill(const pxf_trial *trial, int32_t index, const uint8_t *bytes,
                       const pxf_image *room, pxf_error *error)
{
    pxf_memory *memory = trial->arguments[index].memory;
    if (!memory)
        return PXF_OK;
    const size_t size = PXF_MIN(pxf_image_bytes(room), memory->bytes);
    return bytes ? pxf_queue_write(trial->entry->queue, memory, 0, bytes, size, error)
                 : pxf_queue_zero(trial->entry->queue, memory, size, error);
}

static pxf_status run(pxf_trial *trial, const uint8_t *input, const uint8_t *start, uint8_t *output,
                      pxf_error *error)
{
    pxf_queue *queue = trial->entry->queue;
    const pxf_roles roles = trial->roles;
    for (int32_t i = 0; i < trial->entry->variable_count; i++)
        PXF_TRY(i == roles.input    ? fill(trial, i, input, &trial->input_room, error)
                : i == roles.output ? fill(trial, i, start, &trial->output_room, error)
                                    : fill(trial, i, NULL, &trial->output_room, error));
    PXF_TRY(pxf_entry_launch(trial->entry, queue, &trial->launch, error));
    pxf_memory *result =
        trial->result.memory ? trial->result.memory : trial->arguments[roles.output].memory;
    return pxf_queue_read(queue, result, 0, output, pxf_image_bytes(&trial->output_room), error);
}

pxf_status pxf_trial_run(pxf_trial *trial, const uint8_t *input, const uint8_t *start,
                         uint8_t *output, pxf_error *error)
{
    pxf_queue *queue = trial->entry->queue;
    PXF_TRY(pxf_queue_enter(queue, error));
    pxf_status status =
        pxf_queue_conclude(queue, run(trial, input, start, output, error), true, error);
    pxf_queue_leave(queue);
    return status;
}

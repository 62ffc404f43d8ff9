/* Runs a program: starts or recalls what its calls share, makes the calls, and hands on the result.
 */
#include "filters/kernel_pass.h"
#include "gpu/history.h"
#include "kernels/block.h"
#include "kernels/element.h"
#include "kernels/values.h"

#include <stdlib.h>

typedef struct program_run {
    const pxf_kernel_pass *pass;
    pxf_kernel_step *kernel;
    pxf_queue *queue;
    const pxf_clock *clock;
    pxf_error *error;
} program_run;

static pxf_status write_list(const program_run *run, int32_t object)
{
    const pxf_argument *start = &run->pass->bindings[object].argument;
    const pxf_variable *buffer = pxf_kernel_variable_of(run->kernel, object);
    const size_t bytes = (size_t)pxf_elements_in(buffer, start->count) * pxf_element_bytes(buffer);
    uint8_t *list = calloc(bytes, 1);
    if (!list)
        return pxf_fail_memory(run->error, buffer->info.name);
    pxf_elements_store(buffer, start->numbers, start->count, list);
    const pxf_status status =
        pxf_queue_write(run->queue, start->memory, 0, list, bytes, run->error);
    free(list);
    return status;
}

static pxf_launch pack_values(const program_run *run, int32_t entry)
{
    pxf_launch launch = pxf_kernel_pass_launch(run->pass, entry);
    launch.clock = *run->clock;
    pxf_values_pack(&run->kernel->entries[entry].compiled, &launch);
    return launch;
}

/* An entry packs zeros for the members that its driver has not told it of, so the later ones' bytes
 * are added to the first one's. */
static pxf_status write_values(const program_run *run, int32_t index)
{
    const pxf_kernel_step *kernel = run->kernel;
    const pxf_kernel_object *object = &kernel->objects[index];
    const pxf_value_block *block = pxf_kernel_block_of(kernel, index);
    for (int32_t i = kernel->entry_count - 1; i > object->entry; i--)
        pack_values(run, i);
    const pxf_launch launch = pack_values(run, object->entry);
    for (int32_t i = object->entry + 1; i < kernel->entry_count; i++)
        for (int32_t k = 0; k < kernel->entries[i].compiled.block_count; k++) {
            const pxf_value_block *other = &kernel->entries[i].compiled.blocks[k];
            const bool same = kernel->entries[i].block_uses[k].object == index;
            for (size_t at = 0; same && at < PXF_MIN(block->bytes, other->bytes); at++)
                block->data[at] |= other->data[at];
        }
    return pxf_block_write(&kernel->entries[object->entry].compiled, run->queue, &launch,
                           object->block->block, run->pass->bindings[index].argument.memory,
                           run->error);
}

/* Fills a shared object with its picture, its list, its members' values or zeros. */
static pxf_status start(const program_run *run, int32_t object)
{
    const pxf_kernel_binding *binding = &run->pass->bindings[object];
    const pxf_argument *argument = &binding->argument;
    if (run->kernel->objects[object].block)
        return write_values(run, object);
    if (!argument->from || binding->size.bytes_in_use > pxf_image_bytes(&argument->shape))
        PXF_TRY(pxf_resource_clear(run->queue, &binding->size, argument->memory, run->error));
    if (argument->numbers)
        return write_list(run, object);
    if (!argument->from)
        return PXF_OK;
    const pxf_view own = pxf_view_packed(argument->memory, &argument->shape);
    return pxf_queue_copy(run->queue, argument->from, &own, own.valid, run->error);
}

/* The room of a guard may be far larger than what it follows, so is left out. */
static pxf_status carry_over(const program_run *run, const pxf_kernel_binding *binding,
                             pxf_memory *last)
{
    pxf_memory *next = binding->argument.memory;
    if (pxf_memory_is_texture(last))
        return pxf_queue_duplicate(run->queue, last, next, run->error);
    const size_t bytes = PXF_MAX(binding->size.bytes_in_use, PXF_LEAST_TABLE_BYTES);
    return run->queue->gpu->driver->copy(run->queue, &(pxf_copy_region){.memory = last},
                                         &(pxf_copy_region){.memory = next},
                                         pxf_run_of(PXF_MIN(bytes, next->bytes)), NULL, run->error);
}

/* State is one whole: if any of it is missing, as after a change of size, all starts `afresh`. */
static pxf_status recall(const program_run *run, bool *afresh)
{
    const pxf_kernel_pass *pass = run->pass;
    *afresh = !pass->continues && !pass->step->remembers;
    for (int32_t i = 0; i < run->kernel->object_count; i++) {
        pxf_kernel_binding *binding = &pass->bindings[i];
        const pxf_resource_size *size = &binding->size;
        pxf_memory *last;
        if (!binding->record || pass->continues)
            continue;
        PXF_TRY(pxf_history_take(
            pass->step->resolver->history, run->queue,
            &(pxf_history_request){binding->record, size->bytes, size->shape, size->format}, &last,
            &binding->argument.memory, run->error));
        PXF_TRY(pxf_resource_add_front(run->queue, size, binding->argument.memory, run->error));
        *afresh |= !last;
        if (!*afresh)
            PXF_TRY(carry_over(run, binding, last));
    }
    return PXF_OK;
}

static pxf_status start_round(const program_run *run, bool afresh)
{
    for (int32_t i = 0; i < run->kernel->object_count; i++) {
        pxf_kernel_object *object = &run->kernel->objects[i];
        pxf_kernel_binding *binding = &run->pass->bindings[i];
        if (binding->shared && !object->kept) {
            PXF_TRY(pxf_resource_reserve(run->queue, &binding->size, object->name, &object->memory,
                                         run->error));
            binding->argument.memory = object->memory;
        }
        if (binding->shared && (afresh || !object->kept))
            PXF_TRY(start(run, i));
    }
    return PXF_OK;
}

pxf_launch pxf_kernel_pass_launch(const pxf_kernel_pass *pass, int32_t index)
{
    const pxf_kernel_entry *entry = &((const pxf_kernel_step *)pass->step->state)->entries[index];
    for (int32_t i = 0; i < entry->compiled.variable_count; i++) {
        const int32_t object = entry->uses[i].object;
        const pxf_kernel_binding *binding = &pass->bindings[object];
        const pxf_argument *given = &binding->argument;
        const bool has_shape = binding->size.shape.width || given->from || given->to;
        pass->arguments[i] =
            !binding->shared ? *given
                             : (pxf_argument){.shape = has_shape ? given->shape : (pxf_image){0},
                                              .memory = given->memory,
                                              .bytes_in_use = binding->size.bytes_in_use};
    }
    for (int32_t i = 0; i < entry->compiled.block_count; i++) {
        const int32_t object = entry->block_uses[i].object;
        pass->blocks[i] = object < 0 ? NULL : pass->bindings[object].argument.memory;
    }
    pxf_launch launch = pass->launch;
    launch.blocks = pass->blocks;
    launch.arguments = pass->arguments;
    memcpy(launch.grid, pass->sizes[index].grid, sizeof launch.grid);
    memcpy(launch.group, pass->sizes[index].group, sizeof launch.group);
    return launch;
}

static pxf_status run_round(const program_run *run, bool afresh)
{
    pxf_kernel_step *kernel = run->kernel;
    PXF_TRY(start_round(run, afresh));
    for (int32_t call = afresh ? 0 : kernel->init_count; call < kernel->call_count; call++) {
        pxf_launch launch = pxf_kernel_pass_launch(run->pass, kernel->calls[call]);
        launch.clock = *run->clock;
        PXF_TRY(pxf_entry_launch(&kernel->entries[kernel->calls[call]].compiled, run->queue,
                                 &launch, run->error));
    }
    return PXF_OK;
}

static pxf_status hand_on(const program_run *run, const pxf_view *output)
{
    const int32_t result = run->pass->roles.output;
    if (result < 0)
        return pxf_memory_is_texture(output->memory)
                   ? pxf_queue_clear(run->queue, output->memory, run->error)
                   : pxf_queue_write(run->queue, output->memory, output->plane[0].offset,
                                     &(uint32_t){0}, sizeof(uint32_t), run->error);
    const pxf_kernel_binding *binding = &run->pass->bindings[result];
    if (!binding->shared)
        return PXF_OK;
    const pxf_view own = pxf_view_packed(binding->argument.memory, &binding->argument.shape);
    return pxf_queue_copy(run->queue, &own, output, own.valid, run->error);
}

/* The graph's own memory, on which a lone call may have worked, is soon used for other things. */
static void note_contents(const program_run *run)
{
    for (int32_t i = 0; i < run->kernel->object_count; i++) {
        pxf_kernel_object *object = &run->kernel->objects[i];
        const pxf_kernel_binding *binding = &run->pass->bindings[i];
        pxf_memory *bound =
            object->block ? NULL
                          : run->kernel->entries[object->entry].compiled.bound[object->variable];
        object->content = binding->content;
        object->content.run = run->pass->step->resolver->runs;
        object->content.memory = binding->shared ? binding->argument.memory
                                 : bound == pxf_kernel_variable_of(run->kernel, i)->memory ? bound
                                                                                           : NULL;
    }
}

pxf_status pxf_kernel_pass_run(const pxf_foreign *foreign, struct pxf_queue *queue,
                               const pxf_view *inputs, const pxf_view *output,
                               const pxf_clock *clock, pxf_error *error)
{
    const pxf_kernel_pass *pass = (const pxf_kernel_pass *)foreign;
    const program_run run = {pass, pass->step->state, queue, clock, error};
    for (int32_t i = 0; i < run.kernel->object_count; i++)
        run.kernel->objects[i].content.run = 0;
    for (int32_t i = 0; i < pass->input_count; i++)
        pass->bindings[pass->receivers[i]].argument.from = &inputs[i];
    if (pass->roles.output >= 0)
        pass->bindings[pass->roles.output].argument.to = output;
    if (clock->frame > 0)
        pxf_kernel_advise_keeping(pass->step, pass->roles);
    bool afresh;
    PXF_TRY(recall(&run, &afresh));
    /* With no state, all rounds would give the same. */
    for (int32_t round = 0; round < (pass->step->remembers ? pass->rounds : 1); round++)
        PXF_TRY(run_round(&run, afresh && !round));
    PXF_TRY(hand_on(&run, output));
    note_contents(&run);
    return PXF_OK;
}

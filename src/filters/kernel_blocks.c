/* GLSL's storage blocks of several members, and its atomic counters. To a launch they hold values,
 * and to a program each is a buffer of one struct, which its entries share. */
#include "filters/kernel.h"
#include "kernels/values.h"

const pxf_variable *pxf_kernel_block_as_buffer(pxf_arena *arena, const pxf_entry *entry,
                                               int32_t index)
{
    const pxf_value_block *block = &entry->blocks[index];
    pxf_variable *buffer = pxf_arena_alloc(arena, 1, sizeof *buffer);
    pxf_member *members =
        pxf_arena_alloc(arena, (size_t)entry->variable_count + 1, sizeof *members);
    if (!buffer || !members)
        return NULL;
    *buffer = (pxf_variable){.info = {.name = pxf_arena_printf(arena, "%s", block->name),
                                      .type = "block",
                                      .kind = PXF_VARIABLE_BUFFER},
                             .numbers.array_stride = (int32_t)block->bytes,
                             .block = index,
                             .members = members};
    for (int32_t i = 0; i < entry->variable_count; i++) {
        const pxf_variable *value = &entry->variables[i];
        if (value->info.kind == PXF_VARIABLE_VALUE && value->block == index)
            members[buffer->member_count++].numbers = value->numbers;
    }
    if (block->kind == PXF_COUNTER_BLOCK)
        members[buffer->member_count++].numbers = (pxf_numbers){
            PXF_UNSIGNED, 4, 1, 1, (int32_t)(block->bytes / sizeof(uint32_t)), .array_stride = 4};
    return buffer;
}

int32_t pxf_kernel_holder_of(const pxf_kernel_step *kernel, int32_t index)
{
    const pxf_kernel_entry *entry = &kernel->entries[kernel->objects[index].entry];
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, index);
    if (variable->info.kind != PXF_VARIABLE_VALUE)
        return pxf_variable_holds_pixels(variable) ? index : -1;
    return entry->block_uses[variable->block].object;
}

/* GLSL's storage blocks of several members, and its atomic counters. To a launch they hold values,
 * and to a program each is a buffer of one struct, which its entries share. */
#include "filters/kernel.h"
#include "kernels/block.h"

#include <stdlib.h>

bool pxf_kernel_lies_in_list(const pxf_variable *value, const pxf_variable *list)
{
    const size_t length = strlen(list->info.name);
    return list->elements && strncmp(value->info.name, list->info.name, length) == 0 &&
           value->info.name[length] == '.';
}

pxf_variable *pxf_kernel_block_as_buffer(pxf_arena *arena, const pxf_entry *entry, int32_t index)
{
    const pxf_value_block *block = &entry->blocks[index];
    const pxf_variable buffer = {.info = {.name = pxf_arena_printf(arena, "%s", block->name),
                                          .type = "block",
                                          .kind = PXF_VARIABLE_BUFFER},
                                 .numbers.array_stride = (int32_t)pxf_block_bytes(block, 0),
                                 .block = index};
    return pxf_arena_copy(arena, &buffer, 1, sizeof buffer);
}

static bool is_plain_member(const pxf_kernel_step *kernel, int32_t index, int32_t block)
{
    const pxf_variable *value = pxf_kernel_variable_of(kernel, index);
    bool plain = index != block && pxf_kernel_holder_of(kernel, index) == block && !value->elements;
    for (int32_t i = 0; plain && i < kernel->object_count; i++)
        plain = !pxf_kernel_lies_in_list(value, pxf_kernel_variable_of(kernel, i));
    return plain;
}

static int by_offset(const void *a, const void *b)
{
    return ((const pxf_member *)a)->numbers.offset - ((const pxf_member *)b)->numbers.offset;
}

bool pxf_kernel_list_members(pxf_arena *arena, const pxf_kernel_step *kernel, int32_t index)
{
    const pxf_value_block *block = pxf_kernel_block_of(kernel, index);
    pxf_variable *buffer = kernel->objects[index].block;
    pxf_member *members = buffer->members =
        pxf_arena_alloc(arena, (size_t)kernel->object_count, sizeof *members);
    if (!members)
        return false;
    for (int32_t i = 0; i < kernel->object_count; i++)
        if (is_plain_member(kernel, i, index))
            members[buffer->member_count++].numbers = pxf_kernel_variable_of(kernel, i)->numbers;
    qsort(members, (size_t)buffer->member_count, sizeof *members, by_offset);
    if (block->kind == PXF_COUNTER_BLOCK)
        members[buffer->member_count++].numbers = (pxf_numbers){
            PXF_UNSIGNED, 4, 1, 1, (int32_t)(block->bytes / sizeof(uint32_t)), .array_stride = 4};
    return true;
}

int32_t pxf_kernel_holder_of(const pxf_kernel_step *kernel, int32_t index)
{
    const pxf_kernel_entry *entry = &kernel->entries[kernel->objects[index].entry];
    const pxf_variable *variable = pxf_kernel_variable_of(kernel, index);
    if (variable->info.kind != PXF_VARIABLE_VALUE)
        return pxf_variable_holds_pixels(variable) ? index : -1;
    return entry->block_uses[variable->block].object;
}

const pxf_value_block *pxf_kernel_block_of(const pxf_kernel_step *kernel, int32_t index)
{
    const pxf_kernel_object *object = &kernel->objects[index];
    return &kernel->entries[object->entry]
                .compiled.blocks[pxf_kernel_variable_of(kernel, index)->block];
}

bool pxf_kernel_is_tail(const pxf_kernel_step *kernel, int32_t index)
{
    const pxf_variable *elements = pxf_kernel_variable_of(kernel, index)->elements;
    return elements && elements == pxf_kernel_block_of(kernel, index)->tail;
}

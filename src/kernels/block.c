#include "kernels/block.h"

#include "kernels/element.h"

#include <stdlib.h>

/* The elements in the list that a launch gives a variable of this block; else 0. */
static int32_t listed(const pxf_entry *entry, const pxf_launch *launch, int32_t block,
                      int32_t variable)
{
    const pxf_variable *list = &entry->variables[variable];
    const pxf_argument *given = &launch->arguments[variable];
    return list->elements && list->block == block && given->numbers
               ? pxf_elements_in(list->elements, given->count)
               : 0;
}

int64_t pxf_block_listed(const pxf_entry *entry, const pxf_launch *launch, int32_t index)
{
    for (int32_t i = 0; i < entry->variable_count; i++)
        if (entry->blocks[index].tail && entry->variables[i].elements == entry->blocks[index].tail)
            return listed(entry, launch, index, i);
    return 0;
}

static pxf_status write_list(pxf_queue *queue, const pxf_variable *list, const pxf_argument *given,
                             pxf_memory *buffer, pxf_error *error)
{
    const size_t offset = (size_t)list->numbers.offset;
    const size_t size =
        (size_t)pxf_elements_in(list->elements, given->count) * pxf_element_bytes(list->elements);
    if (offset + size > buffer->bytes)
        return pxf_fail(error, PXF_ERROR_CHAIN, "the list for %s is longer than its length",
                        list->info.name);
    uint8_t *bytes = calloc(size, 1);
    if (!bytes)
        return pxf_fail_memory(error, list->info.name);
    pxf_elements_store(list->elements, given->numbers, given->count, bytes);
    const pxf_status status = pxf_queue_write(queue, buffer, offset, bytes, size, error);
    free(bytes);
    return status;
}

pxf_status pxf_block_write(const pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           int32_t index, pxf_memory *buffer, pxf_error *error)
{
    const pxf_value_block *block = &entry->blocks[index];
    if (buffer->bytes > block->bytes)
        PXF_TRY(pxf_queue_zero(queue, buffer, buffer->bytes, error));
    PXF_TRY(pxf_queue_write(queue, buffer, 0, block->data, PXF_MIN(block->bytes, buffer->bytes),
                            error));
    for (int32_t i = 0; i < entry->variable_count; i++)
        if (listed(entry, launch, index, i))
            PXF_TRY(write_list(queue, &entry->variables[i], &launch->arguments[i], buffer, error));
    return PXF_OK;
}

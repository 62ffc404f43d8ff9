/* A block of values in a buffer, with the lists for its arrays. */
#ifndef PXF_KERNELS_BLOCK_H
#define PXF_KERNELS_BLOCK_H

#include "kernels/entry.h"

/* How many elements the launch lists for the array without a length at a block's end. */
int64_t pxf_block_listed(const pxf_entry *entry, const pxf_launch *launch, int32_t index);

/* Its size, where that array, if it has one, holds so many. */
static inline size_t pxf_block_bytes(const pxf_value_block *block, int64_t elements)
{
    return block->tail ? block->tail_offset + block->tail_stride * (size_t)elements : block->bytes;
}

/* After pxf_values_pack, fills a buffer with the block's values, its lists, and zeros. */
pxf_status pxf_block_write(const pxf_entry *entry, pxf_queue *queue, const pxf_launch *launch,
                           int32_t index, pxf_memory *buffer, pxf_error *error);

#endif

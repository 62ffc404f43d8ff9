/* The members of a buffer's structs. A driver may leave out those that a shader does not use, so
 * they are read from the source, and the driver's list only confirms the layout. */
#include "kernels/opengl/opengl_kernel.h"
#include "kernels/types.h"

#include <stdlib.h>

static int by_offset(const void *a, const void *b)
{
    return ((const pxf_member *)a)->numbers.offset - ((const pxf_member *)b)->numbers.offset;
}

static bool lies_as(const pxf_numbers *a, const pxf_numbers *b)
{
    return a->offset == b->offset && a->row_stride == b->row_stride &&
           (a->columns == 1 || a->column_stride == b->column_stride);
}

/* Whether a member that the driver lists is one of those read, or lies in such an array. */
static bool is_among(const pxf_numbers *listed, const pxf_struct *read)
{
    for (int32_t i = 0; i < read->count; i++) {
        pxf_numbers own = read->members[i].numbers;
        const int32_t index = (listed->offset - own.offset) / own.array_stride;
        own.offset += index * own.array_stride;
        if (index >= 0 && index < own.length && lies_as(&own, listed))
            return true;
    }
    return false;
}

static bool explains(const pxf_struct *read, const pxf_variable *buffer)
{
    for (int32_t i = 0; i < buffer->member_count; i++)
        if (!is_among(&buffer->members[i].numbers, read))
            return false;
    return read->bytes == buffer->numbers.array_stride;
}

/* `block` is the name in `buffer Name { Type array[]; }`. */
static bool read_from_source(pxf_entry *entry, const pxf_token *block, const pxf_variable *buffer,
                             pxf_struct *read)
{
    const pxf_gl_kernel *native = entry->native;
    pxf_types types = {.arena = &entry->arena, .all = native->tokens};
    const pxf_token *end = pxf_token_skip(block + 1), *first = block, *type = block;
    while (type < end && !pxf_token_is(type + 1, "["))
        type++;
    while (first[-1].length && !pxf_token_is(first - 1, ";"))
        first--;
    for (; first < type; first++)
        types.row_major |= pxf_token_is(first, "row_major");
    /* The brackets may follow the type, or the name. */
    type -= !pxf_token_is_word(pxf_token_skip(type + 1));
    for (types.packing = PXF_PACK_STD430; types.packing <= PXF_PACK_STD140; types.packing++)
        if (pxf_types_struct(&types, type, read) && explains(read, buffer))
            return true;
    return false;
}

void pxf_gl_complete_members(pxf_entry *entry, const pxf_token *block, pxf_variable *buffer)
{
    pxf_struct read;
    qsort(buffer->members, (size_t)buffer->member_count, sizeof *buffer->members, by_offset);
    if (block && read_from_source(entry, block, buffer, &read)) {
        buffer->members = read.members;
        buffer->member_count = read.count;
    }
    for (pxf_member *member = buffer->members; member < buffer->members + buffer->member_count;
         member++) {
        member->name = pxf_original_name(entry, member->name, NULL);
        member->numbers.transposed = entry->source->language == PXF_HLSL;
    }
    /* As pixels, a struct is so many of its first member's numbers. */
    const pxf_numbers *first = &buffer->members[0].numbers;
    const int32_t stride = buffer->numbers.array_stride;
    buffer->numbers = (pxf_numbers){.kind = first->kind,
                                    .bytes = first->bytes,
                                    .rows = stride / first->bytes,
                                    .columns = 1,
                                    .length = 1,
                                    .row_stride = first->bytes,
                                    .array_stride = stride};
}

/* The members of a buffer's structs. A driver may leave out those that a shader does not use, so
 * they are read from the source, and the driver's list only confirms the layout. */
#include "kernels/opengl/reading.h"
#include "kernels/types.h"

#include <stdlib.h>
#include <string.h>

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

/* Where the struct starts, by the first member that the driver lists; -1 if that is not in it. */
static int32_t offset_of(pxf_entry *entry, const pxf_struct *read, const pxf_member *first)
{
    const char *name = pxf_original_name(entry, first->name, NULL);
    for (const pxf_member *own = read->members; own < read->members + read->count; own++) {
        const char *own_name = pxf_original_name(entry, own->name, NULL);
        const size_t length = strlen(own_name);
        if (strncmp(name, own_name, length) == 0 && (!name[length] || name[length] == '.'))
            return first->numbers.offset - own->numbers.offset;
    }
    return -1;
}

static bool explains(const pxf_struct *read, int32_t offset, const pxf_variable *elements)
{
    for (int32_t i = 0; i < elements->member_count; i++) {
        pxf_numbers listed = elements->members[i].numbers;
        listed.offset -= offset;
        if (!is_among(&listed, read))
            return false;
    }
    const int32_t stride = elements->numbers.array_stride;
    return !stride || read->bytes == stride;
}

/* Whether the array's own declaration, or its block's, says so. */
static bool is_row_major(const pxf_token *array)
{
    bool own = true;
    for (const pxf_token *t = array; t->length && (t->depth || !pxf_token_is(t, ";")); t--) {
        own &= !pxf_token_is(t, ";");
        if ((own || !t->depth) && (pxf_token_is(t, "row_major") || pxf_token_is(t, "column_major")))
            return pxf_token_is(t, "row_major");
    }
    return false;
}

/* Returns the array's offset, or -1. */
static int32_t read_from_source(pxf_entry *entry, const pxf_token *array,
                                const pxf_variable *elements, pxf_struct *read)
{
    const pxf_gl_kernel *native = entry->native;
    pxf_types types = {
        .arena = &entry->arena, .all = native->tokens, .row_major = is_row_major(array)};
    /* The brackets may follow the type. */
    const pxf_token *type = array - 1;
    while (type->length && (!pxf_token_is_word(type) || pxf_token_is(type + 1, "]")))
        type--;
    /* Only a uniform block leaves the stride open, and that cannot be std430. */
    for (types.packing = elements->numbers.array_stride ? PXF_PACK_STD430 : PXF_PACK_STD140;
         types.packing <= PXF_PACK_STD140; types.packing++) {
        const int32_t offset =
            pxf_types_struct(&types, type, read) ? offset_of(entry, read, elements->members) : -1;
        if (offset >= 0 && explains(read, offset, elements))
            return offset;
    }
    return -1;
}

int32_t pxf_gl_complete_members(pxf_entry *entry, const pxf_token *array, pxf_variable *elements)
{
    pxf_struct read;
    qsort(elements->members, (size_t)elements->member_count, sizeof *elements->members, by_offset);
    int32_t stride = elements->numbers.array_stride;
    const int32_t found = array ? read_from_source(entry, array, elements, &read) : -1;
    const int32_t offset = found >= 0 ? found : elements->members->numbers.offset;
    if (found >= 0) {
        elements->members = read.members;
        elements->member_count = read.count;
        stride = read.bytes;
    }
    for (int32_t i = 0; i < elements->member_count; i++) {
        pxf_member *member = &elements->members[i];
        member->name = pxf_original_name(entry, member->name, NULL);
        member->numbers.offset -= found >= 0 ? 0 : offset;
        member->numbers.transposed = entry->source->language == PXF_HLSL;
    }
    /* As pixels, a struct is so many of its first member's numbers. */
    const pxf_numbers *first = &elements->members->numbers;
    elements->numbers = (pxf_numbers){.kind = first->kind,
                                      .bytes = first->bytes,
                                      .rows = stride / first->bytes,
                                      .columns = 1,
                                      .length = 1,
                                      .row_stride = first->bytes,
                                      .array_stride = stride};
    return offset;
}

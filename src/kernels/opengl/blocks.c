/* A program's blocks. A storage block that is one array is a buffer. Any other block holds values,
 * among which an array of structs, or one without a length, takes a list. */
#include "kernels/element.h"
#include "kernels/opengl/reading.h"

#include <stdlib.h>
#include <string.h>

typedef struct gl_block {
    GLenum members; /* their interface */
    GLint index;
    const char *owner;
    const pxf_token *declared; /* its name in the source, or NULL */
} gl_block;

static gl_block block_at(const pxf_gl_reading *in, GLenum interface, GLint index)
{
    const char *owner = pxf_gl_name(in, interface, index);
    return (gl_block){interface == GL_UNIFORM_BLOCK ? GL_UNIFORM : GL_BUFFER_VARIABLE, index, owner,
                      pxf_gl_declaration(in, owner)};
}

/* The index of the block's next member from `i` on, or -1. */
static GLint next_member(const pxf_gl_reading *in, const gl_block *block, GLint i)
{
    for (const GLint count = pxf_gl_count(in, block->members); i < count; i++)
        if (pxf_gl_property(in, block->members, i, GL_BLOCK_INDEX) == block->index &&
            pxf_gl_type((GLenum)pxf_gl_property(in, block->members, i, GL_TYPE)).bytes)
            return i;
    return -1;
}

static const char *path_of(const pxf_gl_reading *in, const gl_block *block, GLint member)
{
    return pxf_gl_within(pxf_gl_name(in, block->members, member), block->owner);
}

/* What follows the first name in a path, such as "[0].colour". */
static const char *tail_of(const char *path)
{
    return path + strcspn(path, ".[");
}

static const pxf_token *declaration_in(const gl_block *block, const char *name)
{
    const pxf_token *end = block->declared ? pxf_token_skip(block->declared + 1) : NULL;
    for (const pxf_token *t = block->declared; t && t < end; t++)
        if (t->depth > 0 && pxf_token_is(t, name))
            return t;
    return NULL;
}

typedef struct gl_array {
    const char *name; /* OpenGL's */
    pxf_variable elements;
    int32_t offset, length; /* the length is 0 if the block's size sets it */
} gl_array;

static void add_member(const pxf_gl_reading *in, pxf_variable *elements, pxf_member member)
{
    pxf_member *all = pxf_arena_grow(&in->entry->arena, elements->members,
                                     (size_t)elements->member_count, sizeof *all);
    if (!all)
        return;
    elements->members = all;
    all[elements->member_count++] = member;
}

/* A uniform block lists every element's members, and tells neither a stride nor a length. */
static void list_members(const pxf_gl_reading *in, const gl_block *block, GLint first,
                         gl_array *array)
{
    const char *sample = tail_of(path_of(in, block, first)) + strlen("[0]");
    for (GLint i = 0; (i = next_member(in, block, i)) >= 0; i++) {
        const char *path = path_of(in, block, i), *tail = tail_of(path);
        if (*tail != '[' || strcmp(pxf_gl_first_part(in, path), array->name) != 0)
            continue;
        const int32_t element = (int32_t)strtol(tail + 1, NULL, 10);
        const char *inner = tail + strcspn(tail, "]") + 1;
        const pxf_numbers type = pxf_gl_type_in_block(in, block->members, i);
        if (element == 0 && *inner)
            add_member(in, &array->elements, (pxf_member){inner, type});
        if (block->members != GL_UNIFORM)
            continue;
        array->length = PXF_MAX(array->length, element + 1);
        if (element == 1 && strcmp(inner, sample) == 0)
            array->elements.numbers.array_stride = type.offset - array->offset;
    }
}

/* The outermost array that a member is, or is in the first element of. */
static gl_array array_of(const pxf_gl_reading *in, const gl_block *block, GLint member)
{
    const char *path = path_of(in, block, member);
    gl_array array = {.name = pxf_gl_first_part(in, path)};
    pxf_variable *elements = &array.elements;
    elements->info = (pxf_variable_info){pxf_original_name(in->entry, array.name, NULL), "buffer",
                                         PXF_VARIABLE_BUFFER, .read = true};
    elements->numbers = pxf_gl_type_in_block(in, block->members, member);
    array.offset = elements->numbers.offset;
    if (strcmp(tail_of(path), "[0]") == 0) {
        array.length = elements->numbers.length;
    } else if (block->members == GL_UNIFORM) {
        elements->numbers.array_stride = 0;
    } else {
        array.length = pxf_gl_property(in, block->members, member, GL_TOP_LEVEL_ARRAY_SIZE);
        elements->numbers.array_stride =
            pxf_gl_property(in, block->members, member, GL_TOP_LEVEL_ARRAY_STRIDE);
    }
    elements->numbers.length = 1;
    elements->numbers.offset = 0;
    elements->numbers.transposed = in->entry->source->language == PXF_HLSL;
    list_members(in, block, member, &array);
    if (elements->member_count)
        array.offset =
            pxf_gl_complete_members(in->entry, declaration_in(block, array.name), elements);
    return array;
}

/* The name after a block's body, or NULL. */
static const char *instance_of(const pxf_gl_reading *in, const pxf_token *block)
{
    const pxf_token *after = block ? pxf_token_skip(block + 1) : NULL;
    return after && pxf_token_is_word(after)
               ? pxf_arena_printf(&in->entry->arena, "%.*s", after->length, after->text)
               : NULL;
}

/* What the code does with a storage block. It is `passed` wherever it is mentioned. */
static pxf_access access_to_block(const pxf_gl_reading *in, const pxf_token *block)
{
    pxf_access access = {0};
    const pxf_token *end = pxf_token_skip(block + 1);
    const bool named = pxf_token_is_word(end);
    for (const pxf_token *name = named ? end : block; name <= end; name++) {
        if (!pxf_token_is_word(name) || !name[1].length || !strchr(";,[", name[1].text[0]))
            continue;
        for (const pxf_token *t = in->native->tokens; t->length; t++) {
            if (t->global || !pxf_token_equal(t, name))
                continue;
            access.passed = true;
            access.written |= pxf_token_is_assigned(t);
        }
    }
    return access;
}

static void add_buffer(const pxf_gl_reading *in, const gl_block *block, GLint member)
{
    const gl_array array = array_of(in, block, member);
    const char *instance = instance_of(in, block->declared);
    pxf_variable buffer = array.elements;
    buffer.full_name = pxf_original_name(in->entry, block->owner, NULL);
    buffer.place = block->index;
    /* An array without a length takes it from the range that is bound. */
    if (array.length)
        buffer.least_bytes =
            (size_t)pxf_gl_property(in, GL_SHADER_STORAGE_BLOCK, block->index, GL_BUFFER_DATA_SIZE);
    if (!buffer.info.name[0] && instance)
        buffer.full_name = buffer.info.name = pxf_original_name(in->entry, instance, NULL);
    pxf_gl_read_qualifiers(in, block->declared, &buffer, instance ? instance : array.name);
    pxf_entry_add_variable(in->entry, &buffer);
}

static void add_list(const pxf_gl_reading *in, const gl_block *block, int32_t index,
                     const gl_array *array)
{
    pxf_entry *entry = in->entry;
    const pxf_variable *elements =
        pxf_arena_copy(&entry->arena, &array->elements, 1, sizeof *elements);
    if (!elements || index < 0)
        return;
    const int64_t numbers = (int64_t)array->length * pxf_element_count(elements);
    const pxf_variable list = {
        .numbers = {PXF_REAL, 4, 1, 1,
                    (int32_t)(numbers ? PXF_MIN(numbers, PXF_MAX_NUMBERS) : PXF_MAX_NUMBERS),
                    .offset = array->offset},
        .block = index,
        .elements = elements};
    pxf_gl_add_value(in, block->owner, array->name, list);
    if (array->length)
        return;
    entry->blocks[index].tail = elements;
    entry->blocks[index].tail_offset = (size_t)array->offset;
    entry->blocks[index].tail_stride = pxf_element_bytes(elements);
}

static bool is_first_of_array(const pxf_gl_reading *in, const gl_block *block, GLint member)
{
    const char *path = path_of(in, block, member);
    const size_t length = (size_t)(tail_of(path) - path) + strlen("[0]");
    if (strncmp(tail_of(path), "[0]", strlen("[0]")) != 0)
        return false;
    for (GLint i = 0; (i = next_member(in, block, i)) >= 0 && i < member; i++)
        if (strncmp(path_of(in, block, i), path, length) == 0)
            return false;
    return true;
}

/* `index` is the block's among the entry's. */
static void add_lists(const pxf_gl_reading *in, const gl_block *block, int32_t index)
{
    for (GLint i = 0; (i = next_member(in, block, i)) >= 0; i++) {
        if (!is_first_of_array(in, block, i))
            continue;
        const gl_array array = array_of(in, block, i);
        if ((array.elements.member_count || !array.length) && array.elements.numbers.array_stride)
            add_list(in, block, index, &array);
    }
}

/* A member of the block's only array, or -1. A driver may leave out members that are not used, so
 * the source counts too. */
static GLint only_array(const pxf_gl_reading *in, const gl_block *block)
{
    int32_t declarations = 0;
    const pxf_token *end = block->declared ? pxf_token_skip(block->declared + 1) : NULL;
    bool conditional = false;
    for (const pxf_token *t = block->declared; t && t < end; t++) {
        declarations += t->depth == 1 && pxf_token_is(t, ";");
        conditional |= t->directive;
    }
    GLint first = -1;
    for (GLint i = 0; (i = next_member(in, block, i)) >= 0; i++) {
        if (*tail_of(path_of(in, block, i)) != '[' ||
            (first >= 0 && is_first_of_array(in, block, i)))
            return -1;
        first = first < 0 && is_first_of_array(in, block, i) ? i : first;
    }
    return declarations > 1 && !conditional ? -1 : first;
}

static void read_storage_block(const pxf_gl_reading *in, const gl_block *block)
{
    const pxf_access access = block->declared ? access_to_block(in, block->declared)
                                              : (pxf_access){.written = true, .passed = true};
    /* A driver may list the blocks of the file's other entries. */
    if (!access.passed && in->entry->name_count > 1)
        return;
    const GLint array = only_array(in, block);
    if (array >= 0) {
        add_buffer(in, block, array);
        return;
    }
    const int32_t index =
        pxf_gl_add_block(in, GL_SHADER_STORAGE_BLOCK, block->index,
                         (pxf_value_block){.kind = PXF_STORAGE_BLOCK,
                                           .name = pxf_original_name(in->entry, block->owner, NULL),
                                           .written = access.written});
    for (GLint i = 0; (i = next_member(in, block, i)) >= 0; i++) {
        pxf_variable value = {.numbers = pxf_gl_type_in_block(in, GL_BUFFER_VARIABLE, i),
                              .block = index};
        if (value.numbers.length)
            pxf_gl_add_value(in, block->owner, path_of(in, block, i), value);
    }
    add_lists(in, block, index);
}

void pxf_gl_read_blocks(const pxf_gl_reading *in)
{
    for (GLint i = 0; i < pxf_gl_count(in, GL_UNIFORM_BLOCK); i++) {
        const gl_block block = block_at(in, GL_UNIFORM_BLOCK, i);
        add_lists(in, &block, i);
    }
    for (GLint i = 0; i < pxf_gl_count(in, GL_SHADER_STORAGE_BLOCK); i++) {
        const gl_block block = block_at(in, GL_SHADER_STORAGE_BLOCK, i);
        read_storage_block(in, &block);
    }
}

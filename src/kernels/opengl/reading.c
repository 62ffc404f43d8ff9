#include "kernels/opengl/reading.h"

#include "kernels/values.h"

#include <string.h>

enum { NAME_BYTES = 512 };

GLint pxf_gl_count(const pxf_gl_reading *in, GLenum interface)
{
    GLint count = 0;
    in->gl->GetProgramInterfaceiv(in->program, interface, GL_ACTIVE_RESOURCES, &count);
    return count;
}

GLint pxf_gl_property(const pxf_gl_reading *in, GLenum interface, GLint index, GLenum name)
{
    GLint value = 0;
    in->gl->GetProgramResourceiv(in->program, interface, (GLuint)index, 1, &name, 1, NULL, &value);
    return value;
}

const char *pxf_gl_name(const pxf_gl_reading *in, GLenum interface, GLint index)
{
    char name[NAME_BYTES] = "";
    in->gl->GetProgramResourceName(in->program, interface, (GLuint)index, sizeof name, NULL, name);
    return pxf_arena_printf(&in->entry->arena, "%s", name);
}

const char *pxf_gl_first_part(const pxf_gl_reading *in, const char *name)
{
    return pxf_arena_printf(&in->entry->arena, "%.*s", (int)strcspn(name, ".["), name);
}

const char *pxf_gl_within(const char *name, const char *block)
{
    size_t length = strlen(block);
    return strncmp(name, block, length) == 0 && name[length] == '.' ? name + length + 1 : name;
}

pxf_numbers pxf_gl_type_in_block(const pxf_gl_reading *in, GLenum interface, GLint index)
{
    pxf_numbers type = pxf_gl_type((GLenum)pxf_gl_property(in, interface, index, GL_TYPE));
    GLint matrix_stride = pxf_gl_property(in, interface, index, GL_MATRIX_STRIDE);
    bool row_major = type.columns > 1 && pxf_gl_property(in, interface, index, GL_IS_ROW_MAJOR);
    type.length = pxf_gl_property(in, interface, index, GL_ARRAY_SIZE);
    type.offset = pxf_gl_property(in, interface, index, GL_OFFSET);
    type.array_stride = pxf_gl_property(in, interface, index, GL_ARRAY_STRIDE);
    type.row_stride = row_major ? matrix_stride : type.bytes;
    type.column_stride = row_major ? type.bytes : matrix_stride;
    return type;
}

/* One block holds the globals of all of an HLSL file's kernels. */
static bool is_unused(const pxf_gl_reading *in, const char *name)
{
    const pxf_token *declared = pxf_token_find(in->native->tokens, pxf_gl_first_part(in, name));
    return in->entry->source->language == PXF_HLSL && declared &&
           !pxf_token_find(declared + 1, pxf_gl_first_part(in, name));
}

/* SPIR-V keeps a bool as a uint. */
static bool was_boolean(const pxf_entry *entry, const char *name)
{
    for (const pxf_token *t = entry->tokens; (t = pxf_token_find(t, pxf_member_name(name))); t++)
        if (t->global && pxf_token_is(pxf_token_type_of(t), "bool"))
            return true;
    return false;
}

void pxf_gl_add_value(const pxf_gl_reading *in, const char *block, const char *name,
                      pxf_variable value)
{
    if (!value.numbers.bytes || value.block < 0 || is_unused(in, name))
        return;
    value.numbers.transposed = in->entry->source->language == PXF_HLSL;
    value.info.name = pxf_original_name(in->entry, name, NULL);
    /* The counter of an HLSL buffer is the nameless member of a block "Name@count". */
    if (!value.info.name[0] && block) {
        const char *owner = pxf_original_name(in->entry, block, NULL);
        value.info.name =
            pxf_arena_printf(&in->entry->arena, "%.*s.count", (int)strcspn(owner, "@"), owner);
        block = NULL;
    }
    if (was_boolean(in->entry, value.info.name))
        value.numbers.kind = PXF_BOOLEAN;
    if (block)
        value.full_name = pxf_arena_printf(
            &in->entry->arena, "%s.%s", pxf_original_name(in->entry, block, NULL), value.info.name);
    pxf_entry_add_variable(in->entry, &value);
}

const pxf_token *pxf_gl_declaration(const pxf_gl_reading *in, const char *name)
{
    const pxf_token *t = pxf_token_find(in->native->tokens, name);
    while (t && !t->global)
        t = pxf_token_find(t + 1, name);
    return t;
}

void pxf_gl_read_qualifiers(const pxf_gl_reading *in, const pxf_token *t, pxf_variable *variable,
                            const char *name)
{
    pxf_access access = pxf_scan_access(in->native->tokens, name);
    bool read_only = false, write_only = false;
    for (; t && t->length && !t->directive && !strchr(";}", t->text[0]); t--) {
        const pxf_gl_format *format = pxf_gl_format_at(t);
        variable->format = format ? format->internal : variable->format;
        read_only |= pxf_token_is(t, "readonly");
        write_only |= pxf_token_is(t, "writeonly");
    }
    variable->info.written = !read_only && (access.written || access.passed);
    variable->info.read = !write_only && (access.read || access.passed || !variable->info.written);
}

int32_t pxf_gl_add_block(const pxf_gl_reading *in, GLenum interface, GLint index,
                         pxf_value_block block)
{
    block.bytes =
        pxf_round_up((size_t)pxf_gl_property(in, interface, index, GL_BUFFER_DATA_SIZE) + 1, 16);
    block.place = block.kind == PXF_COUNTER_BLOCK
                      ? pxf_gl_property(in, interface, index, GL_BUFFER_BINDING)
                      : index;
    return pxf_entry_add_block(in->entry, block);
}

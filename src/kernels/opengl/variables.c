/* A linked program's uniforms, blocks, images and buffers, as variables in the user's names. */
#include "kernels/opengl/opengl_kernel.h"
#include "kernels/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 512 };

typedef struct reading {
    pxf_entry *entry;
    const pxf_gl_kernel *native;
    const pxf_gl *gl;
    GLuint program;
    pxf_error *error;
} reading;

static GLint count_of(const reading *in, GLenum interface)
{
    GLint count = 0;
    in->gl->GetProgramInterfaceiv(in->program, interface, GL_ACTIVE_RESOURCES, &count);
    return count;
}

static GLint property(const reading *in, GLenum interface, GLint index, GLenum name)
{
    GLint value = 0;
    in->gl->GetProgramResourceiv(in->program, interface, (GLuint)index, 1, &name, 1, NULL, &value);
    return value;
}

static const char *name_of(const reading *in, GLenum interface, GLint index)
{
    char name[NAME_BYTES] = "";
    in->gl->GetProgramResourceName(in->program, interface, (GLuint)index, sizeof name, NULL, name);
    return pxf_arena_printf(&in->entry->arena, "%s", name);
}

static const char *first_part(const reading *in, const char *name)
{
    return pxf_arena_printf(&in->entry->arena, "%.*s", (int)strcspn(name, ".["), name);
}

/* A member's name without the name of its block, where OpenGL puts that first. */
static const char *within(const char *name, const char *block)
{
    size_t length = strlen(block);
    return strncmp(name, block, length) == 0 && name[length] == '.' ? name + length + 1 : name;
}

static pxf_numbers type_in_block(const reading *in, GLenum interface, GLint index)
{
    pxf_numbers type = pxf_gl_type((GLenum)property(in, interface, index, GL_TYPE));
    GLint matrix_stride = property(in, interface, index, GL_MATRIX_STRIDE);
    bool row_major = type.columns > 1 && property(in, interface, index, GL_IS_ROW_MAJOR);
    type.length = property(in, interface, index, GL_ARRAY_SIZE);
    type.offset = property(in, interface, index, GL_OFFSET);
    type.array_stride = property(in, interface, index, GL_ARRAY_STRIDE);
    type.row_stride = row_major ? matrix_stride : type.bytes;
    type.column_stride = row_major ? type.bytes : matrix_stride;
    return type;
}

/* One block holds the globals of all of an HLSL file's kernels. */
static bool is_unused(const reading *in, const char *name)
{
    const pxf_token *declared = pxf_token_find(in->native->tokens, first_part(in, name));
    return in->entry->source->language == PXF_HLSL && declared &&
           !pxf_token_find(declared + 1, first_part(in, name));
}

/* SPIR-V keeps a bool as a uint. */
static bool was_boolean(const pxf_entry *entry, const char *name)
{
    for (const pxf_token *t = entry->tokens; (t = pxf_token_find(t, pxf_member_name(name))); t++)
        if (t->global && pxf_token_is(pxf_token_type_of(t), "bool"))
            return true;
    return false;
}

static void add_value(const reading *in, const char *block, const char *name, pxf_variable value)
{
    if (!value.numbers.bytes || value.block < 0 || is_unused(in, name))
        return;
    value.numbers.transposed = in->entry->source->language == PXF_HLSL;
    value.info.name = pxf_original_name(in->entry, name, NULL);
    if (was_boolean(in->entry, value.info.name))
        value.numbers.kind = PXF_BOOLEAN;
    if (block)
        value.full_name = pxf_arena_printf(
            &in->entry->arena, "%s.%s", pxf_original_name(in->entry, block, NULL), value.info.name);
    pxf_entry_add_variable(in->entry, &value);
}

static const double *initial_at(const reading *in, GLint location, int32_t count)
{
    const char *key = pxf_arena_printf(&in->entry->arena, "\n%d ", location);
    const char *at = strstr(pxf_text_string(&in->entry->program->interface), key);
    double *numbers =
        at ? pxf_arena_alloc(&in->entry->arena, (size_t)count, sizeof *numbers) : NULL;
    for (int32_t i = 0; numbers && i < count; i++)
        numbers[i] = pxf_number_parse(i ? at : at + strlen(key), &at);
    return numbers;
}

static void add_loose_value(const reading *in, GLint index, pxf_numbers type)
{
    const char *name = name_of(in, GL_UNIFORM, index);
    for (int32_t i = 0; i < PXF_SPLIT_UNIFORMS; i++)
        if (strcmp(name, pxf_split_uniforms[i]) == 0)
            return;
    GLint location = property(in, GL_UNIFORM, index, GL_LOCATION);
    type.length = property(in, GL_UNIFORM, index, GL_ARRAY_SIZE);
    pxf_value_block block = {.bytes = (size_t)type.array_stride * (size_t)type.length};
    pxf_variable value = {.numbers = type,
                          .initial = initial_at(in, location, pxf_numbers_count(&type)),
                          .block = pxf_entry_add_block(in->entry, block),
                          .place = location};
    /* Translation makes a struct of a block. */
    const char *owner = in->native->translated ? first_part(in, name) : NULL;
    add_value(in, owner, owner ? within(name, owner) : name, value);
}

const pxf_gl_format *pxf_gl_format_at(const pxf_token *word)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", word->length, word->text);
    return pxf_gl_format_named(name);
}

/* Of a declaration such as `layout(rgba8) readonly uniform image2D name`. */
static void read_qualifiers(const reading *in, const pxf_token *t, pxf_variable *variable,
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

static const pxf_token *declaration_of(const reading *in, const char *name)
{
    const pxf_token *t = pxf_token_find(in->native->tokens, name);
    while (t && !t->global)
        t = pxf_token_find(t + 1, name);
    return t;
}

/* Unity spells a sampler's modes in its name. */
static pxf_sampling sampling_of(const char *name)
{
    return (pxf_sampling){.filter =
                              strcasestr(name, "point") ? PXF_FILTER_NEAREST : PXF_FILTER_LINEAR,
                          .address = strcasestr(name, "repeat")   ? PXF_ADDRESS_REPEAT
                                     : strcasestr(name, "mirror") ? PXF_ADDRESS_MIRROR
                                                                  : PXF_ADDRESS_CLAMP};
}

/* The texture's own name, as in "sampler_PointCloud", holds no modes. */
static pxf_status add_sampled(const reading *in, pxf_variable image, const char *sampler)
{
    int32_t index = pxf_entry_find(in->entry, image.info.name);
    pxf_variable *texture = index < 0 ? &image : &in->entry->variables[index];
    if (texture->sampling_count == PXF_MAX_SAMPLINGS)
        return pxf_fail(in->error, PXF_ERROR_LIMIT, "%s: %s is read through more than %d samplers",
                        in->entry->label, image.info.name, PXF_MAX_SAMPLINGS);
    bool own = strncmp(sampler, "sampler", strlen("sampler")) == 0 &&
               strcmp(sampler + strlen("sampler"), image.info.name) == 0;
    texture->info.read = true;
    texture->locations[texture->sampling_count] = image.place;
    texture->samplings[texture->sampling_count++] = sampling_of(own ? "" : sampler);
    if (index < 0)
        pxf_entry_add_variable(in->entry, &image);
    return PXF_OK;
}

static pxf_status add_volume(const reading *in, GLint index, GLenum type)
{
    const char *name = name_of(in, GL_UNIFORM, index), *sampler = "";
    pxf_variable volume = {.info = {.name = pxf_original_name(in->entry, name, &sampler),
                                    .kind = PXF_VARIABLE_VOLUME,
                                    .type = "3-D texture"},
                           .place = property(in, GL_UNIFORM, index, GL_LOCATION)};
    if (type == GL_SAMPLER_3D)
        return add_sampled(in, volume, sampler);
    read_qualifiers(in, declaration_of(in, name), &volume, name);
    if (volume.info.written)
        return pxf_fail(in->error, PXF_ERROR_KERNEL,
                        "%s: %s cannot be bound: a 3-D texture may be read, and not written",
                        in->entry->label, volume.info.name);
    pxf_entry_add_variable(in->entry, &volume);
    return PXF_OK;
}

static pxf_status add_image(const reading *in, GLint index, GLenum type)
{
    static const pxf_layout layouts[] = {[1] = PXF_GRAY, [2] = PXF_GRAY_ALPHA, [4] = PXF_RGBA};
    const char *name = name_of(in, GL_UNIFORM, index), *sampler = "";
    bool sampled =
        type == GL_SAMPLER_2D || type == GL_INT_SAMPLER_2D || type == GL_UNSIGNED_INT_SAMPLER_2D;
    pxf_variable image = {.info = {.name = pxf_original_name(in->entry, name, &sampler),
                                   .kind = PXF_VARIABLE_IMAGE,
                                   .type = sampled ? "sampled image" : "image"},
                          .place = property(in, GL_UNIFORM, index, GL_LOCATION),
                          .integer = type != GL_SAMPLER_2D && type != GL_IMAGE_2D};
    if ((!sampled && type != GL_IMAGE_2D && type != GL_INT_IMAGE_2D &&
         type != GL_UNSIGNED_INT_IMAGE_2D) ||
        property(in, GL_UNIFORM, index, GL_ARRAY_SIZE) > 1)
        return pxf_fail(in->error, PXF_ERROR_KERNEL,
                        "%s: %s cannot be bound: images and textures must be single and 2-D, or "
                        "3-D and of floats",
                        in->entry->label, image.info.name);
    image.texel = (pxf_image){.type = image.integer ? PXF_U8 : PXF_F32, .layout = PXF_RGBA};
    if (type == GL_INT_SAMPLER_2D || type == GL_INT_IMAGE_2D)
        image.format = GL_RGBA32I;
    if (sampled)
        return add_sampled(in, image, sampler);
    read_qualifiers(in, declaration_of(in, name), &image, name);
    const pxf_gl_format *format = pxf_gl_format_of(image.format);
    if (format) {
        image.texel = (pxf_image){.type = format->type, .layout = layouts[format->samples]};
        image.info.type = pxf_arena_printf(&in->entry->arena, "image %s", format->name);
    }
    pxf_entry_add_variable(in->entry, &image);
    return PXF_OK;
}

static int32_t add_block(const reading *in, GLenum interface, GLint index, pxf_value_block block)
{
    block.bytes = pxf_round_up((size_t)property(in, interface, index, GL_BUFFER_DATA_SIZE) + 1, 16);
    block.place =
        block.kind == PXF_COUNTER_BLOCK ? property(in, interface, index, GL_BUFFER_BINDING) : index;
    return pxf_entry_add_block(in->entry, block);
}

static void add_counters(const reading *in, GLint index)
{
    const GLint binding = property(in, GL_ATOMIC_COUNTER_BUFFER, index, GL_BUFFER_BINDING);
    add_block(in, GL_ATOMIC_COUNTER_BUFFER, index,
              (pxf_value_block){.kind = PXF_COUNTER_BLOCK,
                                .name = pxf_arena_printf(&in->entry->arena, "counters%d", binding),
                                .written = true});
}

/* Uniform blocks come first among the entry's, so that their indices agree. */
static pxf_status read_uniforms(const reading *in)
{
    for (GLint i = 0; i < count_of(in, GL_UNIFORM_BLOCK); i++)
        add_block(in, GL_UNIFORM_BLOCK, i, (pxf_value_block){.kind = PXF_CONSTANT_BLOCK});
    for (GLint i = 0; i < count_of(in, GL_ATOMIC_COUNTER_BUFFER); i++)
        add_counters(in, i);
    for (GLint i = 0; i < count_of(in, GL_UNIFORM); i++) {
        GLenum type = (GLenum)property(in, GL_UNIFORM, i, GL_TYPE);
        /* First, since NVIDIA gives a counter the index of a block that does not exist. */
        if (type == GL_UNSIGNED_INT_ATOMIC_COUNTER)
            continue;
        GLint block = property(in, GL_UNIFORM, i, GL_BLOCK_INDEX);
        if (block >= 0) {
            const char *owner = name_of(in, GL_UNIFORM_BLOCK, block);
            add_value(in, owner, within(name_of(in, GL_UNIFORM, i), owner),
                      (pxf_variable){.numbers = type_in_block(in, GL_UNIFORM, i), .block = block});
        } else if (pxf_gl_type(type).bytes) {
            add_loose_value(in, i, pxf_gl_type(type));
        } else if ((type == GL_SAMPLER_3D || type == GL_IMAGE_3D) &&
                   property(in, GL_UNIFORM, i, GL_ARRAY_SIZE) == 1) {
            PXF_TRY(add_volume(in, i, type));
        } else {
            PXF_TRY(add_image(in, i, type));
        }
    }
    return PXF_OK;
}

/* The stride of the outermost array that a member is, or is in; 0 if there is none. */
static GLint outer_stride(const reading *in, GLint member, const char *name)
{
    const char *bracket = name + strcspn(name, ".[");
    return *bracket != '[' ? 0
                           : property(in, GL_BUFFER_VARIABLE, member,
                                      strcmp(bracket, "[0]") == 0 ? GL_ARRAY_STRIDE
                                                                  : GL_TOP_LEVEL_ARRAY_STRIDE);
}

/* Those of the first element, whose names follow `element`, such as "lights[0]". */
static void list_members(const reading *in, const char *owner, const char *element,
                         pxf_variable *buffer)
{
    const size_t length = strlen(element);
    for (GLint i = 0; i < count_of(in, GL_BUFFER_VARIABLE); i++) {
        if (property(in, GL_BUFFER_VARIABLE, i, GL_BLOCK_INDEX) != buffer->place)
            continue;
        const char *path = within(name_of(in, GL_BUFFER_VARIABLE, i), owner);
        const pxf_numbers type = type_in_block(in, GL_BUFFER_VARIABLE, i);
        if (strncmp(path, element, length) != 0 || !path[length] || !type.bytes)
            continue;
        pxf_member *all = pxf_arena_grow(&in->entry->arena, buffer->members,
                                         (size_t)buffer->member_count, sizeof *all);
        if (!all)
            return;
        buffer->members = all;
        all[buffer->member_count++] = (pxf_member){path + length, type};
    }
}

/* The name after a block's body, or NULL. */
static const char *instance_of(const reading *in, const pxf_token *block)
{
    const pxf_token *after = block ? pxf_token_skip(block + 1) : NULL;
    return after && pxf_token_is_word(after)
               ? pxf_arena_printf(&in->entry->arena, "%.*s", after->length, after->text)
               : NULL;
}

/* What the code does with a storage block. It is `passed` wherever it is mentioned. */
static pxf_access access_to_block(const reading *in, const pxf_token *block)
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

static void add_buffer(const reading *in, GLint block, GLint member)
{
    const char *owner = name_of(in, GL_SHADER_STORAGE_BLOCK, block);
    const char *path = within(name_of(in, GL_BUFFER_VARIABLE, member), owner);
    const pxf_token *declared = declaration_of(in, owner);
    const char *array = first_part(in, path), *instance = instance_of(in, declared);
    pxf_variable buffer = {.info = {.name = pxf_original_name(in->entry, array, NULL),
                                    .kind = PXF_VARIABLE_BUFFER,
                                    .type = "buffer"},
                           .full_name = pxf_original_name(in->entry, owner, NULL),
                           .numbers = type_in_block(in, GL_BUFFER_VARIABLE, member),
                           .place = block};
    /* An array without a length takes it from the range that is bound. */
    GLenum length = strchr(path, '.') ? GL_TOP_LEVEL_ARRAY_SIZE : GL_ARRAY_SIZE;
    if (property(in, GL_BUFFER_VARIABLE, member, length) > 0)
        buffer.least_bytes =
            (size_t)property(in, GL_SHADER_STORAGE_BLOCK, block, GL_BUFFER_DATA_SIZE);
    if (!buffer.info.name[0] && instance)
        buffer.full_name = buffer.info.name = pxf_original_name(in->entry, instance, NULL);
    buffer.numbers.array_stride = outer_stride(in, member, path);
    buffer.numbers.length = 1;
    buffer.numbers.offset = 0;
    buffer.numbers.transposed = in->entry->source->language == PXF_HLSL;
    list_members(in, owner, pxf_arena_printf(&in->entry->arena, "%s[0]", array), &buffer);
    if (buffer.member_count)
        pxf_gl_complete_members(in->entry, declared, &buffer);
    read_qualifiers(in, declared, &buffer, instance ? instance : array);
    pxf_entry_add_variable(in->entry, &buffer);
}

/* A block that is one array is a buffer, and any other holds values. */
static void read_storage_block(const reading *in, GLint block)
{
    const char *owner = name_of(in, GL_SHADER_STORAGE_BLOCK, block), *array = NULL;
    const pxf_token *declared = declaration_of(in, owner);
    const pxf_access access =
        declared ? access_to_block(in, declared) : (pxf_access){.written = true, .passed = true};
    /* A driver may list the blocks of the file's other entries. */
    if (!access.passed && in->entry->name_count > 1)
        return;
    GLint first = -1, first_offset = INT32_MAX, stride = 0;
    bool one_array = true;
    for (GLint i = 0; i < count_of(in, GL_BUFFER_VARIABLE); i++) {
        if (property(in, GL_BUFFER_VARIABLE, i, GL_BLOCK_INDEX) != block)
            continue;
        const char *name = within(name_of(in, GL_BUFFER_VARIABLE, i), owner);
        GLint offset = property(in, GL_BUFFER_VARIABLE, i, GL_OFFSET);
        array = array ? array : first_part(in, name);
        one_array &= outer_stride(in, i, name) > 0 && strcmp(array, first_part(in, name)) == 0;
        stride = PXF_MAX(stride, outer_stride(in, i, name));
        first = offset < first_offset ? i : first;
        first_offset = PXF_MIN(offset, first_offset);
    }
    if (first >= 0 && one_array) {
        add_buffer(in, block, first);
        return;
    }
    int32_t index = add_block(in, GL_SHADER_STORAGE_BLOCK, block,
                              (pxf_value_block){.kind = PXF_STORAGE_BLOCK,
                                                .tail_stride = (size_t)stride,
                                                .name = pxf_original_name(in->entry, owner, NULL),
                                                .written = access.written});
    for (GLint i = 0; i < count_of(in, GL_BUFFER_VARIABLE); i++) {
        pxf_variable value = {.numbers = type_in_block(in, GL_BUFFER_VARIABLE, i), .block = index};
        if (property(in, GL_BUFFER_VARIABLE, i, GL_BLOCK_INDEX) == block && value.numbers.length)
            add_value(in, owner, within(name_of(in, GL_BUFFER_VARIABLE, i), owner), value);
    }
}

/* Drivers list variables in any order, and "the first image" is the first that is declared. */
static void sort_by_declaration(pxf_entry *entry)
{
    int32_t placed = 0;
    for (const pxf_token *t = entry->source->tokens; t->length; t++)
        for (int32_t i = placed; t->global && i < entry->variable_count; i++) {
            pxf_variable found = entry->variables[i];
            if (!pxf_token_is(t, pxf_member_name(found.info.name)))
                continue;
            memmove(&entry->variables[placed + 1], &entry->variables[placed],
                    (size_t)(i - placed) * sizeof found);
            entry->variables[placed++] = found;
        }
}

pxf_status pxf_gl_read_variables(pxf_entry *entry, pxf_error *error)
{
    reading in = {entry, entry->native, pxf_gl_of(entry->queue), entry->program->handle.name,
                  error};
    PXF_TRY(read_uniforms(&in));
    for (GLint i = 0; i < count_of(&in, GL_SHADER_STORAGE_BLOCK); i++)
        read_storage_block(&in, i);
    sort_by_declaration(entry);
    return pxf_gl_check(in.gl, "describe a kernel", error);
}

/* A linked program's uniforms and images, as variables in the user's names. */
#include "kernels/opengl/reading.h"
#include "kernels/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double *initial_at(const pxf_gl_reading *in, GLint location, int32_t count)
{
    const char *key = pxf_arena_printf(&in->entry->arena, "\n%d ", location);
    const char *at = strstr(pxf_text_string(&in->entry->program->interface), key);
    double *numbers =
        at ? pxf_arena_alloc(&in->entry->arena, (size_t)count, sizeof *numbers) : NULL;
    for (int32_t i = 0; numbers && i < count; i++)
        numbers[i] = pxf_number_parse(i ? at : at + strlen(key), &at);
    return numbers;
}

static void add_loose_value(const pxf_gl_reading *in, GLint index, pxf_numbers type)
{
    const char *name = pxf_gl_name(in, GL_UNIFORM, index);
    for (int32_t i = 0; i < PXF_SPLIT_UNIFORMS; i++)
        if (strcmp(name, pxf_split_uniforms[i]) == 0)
            return;
    GLint location = pxf_gl_property(in, GL_UNIFORM, index, GL_LOCATION);
    type.length = pxf_gl_property(in, GL_UNIFORM, index, GL_ARRAY_SIZE);
    pxf_value_block block = {.bytes = (size_t)type.array_stride * (size_t)type.length};
    pxf_variable value = {.numbers = type,
                          .initial = initial_at(in, location, pxf_numbers_count(&type)),
                          .block = pxf_entry_add_block(in->entry, block),
                          .place = location};
    /* Translation makes a struct of a block. */
    const char *owner = in->native->translated ? pxf_gl_first_part(in, name) : NULL;
    pxf_gl_add_value(in, owner, owner ? pxf_gl_within(name, owner) : name, value);
}

const pxf_gl_format *pxf_gl_format_at(const pxf_token *word)
{
    char name[32];
    snprintf(name, sizeof name, "%.*s", word->length, word->text);
    return pxf_gl_format_named(name);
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
static pxf_status add_sampled(const pxf_gl_reading *in, pxf_variable image, const char *sampler)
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

static pxf_status add_volume(const pxf_gl_reading *in, GLint index, GLenum type)
{
    const char *name = pxf_gl_name(in, GL_UNIFORM, index), *sampler = "";
    pxf_variable volume = {.info = {.name = pxf_original_name(in->entry, name, &sampler),
                                    .kind = PXF_VARIABLE_VOLUME,
                                    .type = "3-D texture"},
                           .place = pxf_gl_property(in, GL_UNIFORM, index, GL_LOCATION)};
    if (type == GL_SAMPLER_3D)
        return add_sampled(in, volume, sampler);
    pxf_gl_read_qualifiers(in, pxf_gl_declaration(in, name), &volume, name);
    if (volume.info.written)
        return pxf_fail(in->error, PXF_ERROR_KERNEL,
                        "%s: %s cannot be bound: a 3-D texture may be read, and not written",
                        in->entry->label, volume.info.name);
    pxf_entry_add_variable(in->entry, &volume);
    return PXF_OK;
}

static pxf_status add_image(const pxf_gl_reading *in, GLint index, GLenum type)
{
    static const pxf_layout layouts[] = {[1] = PXF_GRAY, [2] = PXF_GRAY_ALPHA, [4] = PXF_RGBA};
    const char *name = pxf_gl_name(in, GL_UNIFORM, index), *sampler = "";
    bool sampled =
        type == GL_SAMPLER_2D || type == GL_INT_SAMPLER_2D || type == GL_UNSIGNED_INT_SAMPLER_2D;
    pxf_variable image = {.info = {.name = pxf_original_name(in->entry, name, &sampler),
                                   .kind = PXF_VARIABLE_IMAGE,
                                   .type = sampled ? "sampled image" : "image"},
                          .place = pxf_gl_property(in, GL_UNIFORM, index, GL_LOCATION),
                          .integer = type != GL_SAMPLER_2D && type != GL_IMAGE_2D};
    if ((!sampled && type != GL_IMAGE_2D && type != GL_INT_IMAGE_2D &&
         type != GL_UNSIGNED_INT_IMAGE_2D) ||
        pxf_gl_property(in, GL_UNIFORM, index, GL_ARRAY_SIZE) > 1)
        return pxf_fail(in->error, PXF_ERROR_KERNEL,
                        "%s: %s cannot be bound: images and textures must be single and 2-D, or "
                        "3-D and of floats",
                        in->entry->label, image.info.name);
    image.texel = (pxf_image){.type = image.integer ? PXF_U8 : PXF_F32, .layout = PXF_RGBA};
    if (type == GL_INT_SAMPLER_2D || type == GL_INT_IMAGE_2D)
        image.format = GL_RGBA32I;
    if (sampled)
        return add_sampled(in, image, sampler);
    pxf_gl_read_qualifiers(in, pxf_gl_declaration(in, name), &image, name);
    const pxf_gl_format *format = pxf_gl_format_of(image.format);
    if (format) {
        image.texel = (pxf_image){.type = format->type, .layout = layouts[format->samples]};
        image.info.type = pxf_arena_printf(&in->entry->arena, "image %s", format->name);
    }
    pxf_entry_add_variable(in->entry, &image);
    return PXF_OK;
}

static void add_counters(const pxf_gl_reading *in, GLint index)
{
    const GLint binding = pxf_gl_property(in, GL_ATOMIC_COUNTER_BUFFER, index, GL_BUFFER_BINDING);
    pxf_gl_add_block(
        in, GL_ATOMIC_COUNTER_BUFFER, index,
        (pxf_value_block){.kind = PXF_COUNTER_BLOCK,
                          .name = pxf_arena_printf(&in->entry->arena, "counters%d", binding),
                          .written = true});
}

/* Uniform blocks come first among the entry's, so that their indices agree. */
static pxf_status read_uniforms(const pxf_gl_reading *in)
{
    for (GLint i = 0; i < pxf_gl_count(in, GL_UNIFORM_BLOCK); i++)
        pxf_gl_add_block(in, GL_UNIFORM_BLOCK, i, (pxf_value_block){.kind = PXF_CONSTANT_BLOCK});
    for (GLint i = 0; i < pxf_gl_count(in, GL_ATOMIC_COUNTER_BUFFER); i++)
        add_counters(in, i);
    for (GLint i = 0; i < pxf_gl_count(in, GL_UNIFORM); i++) {
        GLenum type = (GLenum)pxf_gl_property(in, GL_UNIFORM, i, GL_TYPE);
        /* First, since NVIDIA gives a counter the index of a block that does not exist. */
        if (type == GL_UNSIGNED_INT_ATOMIC_COUNTER)
            continue;
        GLint block = pxf_gl_property(in, GL_UNIFORM, i, GL_BLOCK_INDEX);
        if (block >= 0) {
            const char *owner = pxf_gl_name(in, GL_UNIFORM_BLOCK, block);
            pxf_gl_add_value(
                in, owner, pxf_gl_within(pxf_gl_name(in, GL_UNIFORM, i), owner),
                (pxf_variable){.numbers = pxf_gl_type_in_block(in, GL_UNIFORM, i), .block = block});
        } else if (pxf_gl_type(type).bytes) {
            add_loose_value(in, i, pxf_gl_type(type));
        } else if ((type == GL_SAMPLER_3D || type == GL_IMAGE_3D) &&
                   pxf_gl_property(in, GL_UNIFORM, i, GL_ARRAY_SIZE) == 1) {
            PXF_TRY(add_volume(in, i, type));
        } else {
            PXF_TRY(add_image(in, i, type));
        }
    }
    return PXF_OK;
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
    pxf_gl_reading in = {entry, entry->native, pxf_gl_of(entry->queue), entry->program->handle.name,
                         error};
    PXF_TRY(read_uniforms(&in));
    pxf_gl_read_blocks(&in);
    sort_by_declaration(entry);
    return pxf_gl_check(in.gl, "describe a kernel", error);
}

/* The memory of a shader's surfaces, and the ways in which passes sample it. */
#include "shaders/opengl/runner.h"

#include <math.h>
#include <string.h>

enum { CUBE_FACES = 6 };

static const GLenum TARGETS[PXF_GL_SAMPLER_TYPES] = {GL_TEXTURE_2D, GL_TEXTURE_1D, GL_TEXTURE_3D,
                                                     GL_TEXTURE_CUBE_MAP};

/* `samples` is 1, 2 or 4. */
static GLenum format_of(int32_t samples, int32_t sample_bytes, bool is_float)
{
    static const GLenum formats[][3] = {{GL_R8, GL_RG8, GL_RGBA8},
                                        {GL_R16, GL_RG16, GL_RGBA16},
                                        {GL_R16F, GL_RG16F, GL_RGBA16F},
                                        {GL_R32F, GL_RG32F, GL_RGBA32F}};
    return formats[sample_bytes / 2 + is_float][samples / 2];
}

static pxf_history_request request_for(const pxf_shader_surface *surface)
{
    static const pxf_layout layouts[] = {PXF_GRAY, PXF_GRAY_ALPHA, PXF_RGBA};
    const int32_t samples = pxf_surface_samples(surface);
    return (pxf_history_request){.shape = {.width = surface->size[0],
                                           .height = surface->size[1],
                                           .type = surface->is_float           ? PXF_F32
                                                   : surface->sample_bytes > 1 ? PXF_U16
                                                                               : PXF_U8,
                                           .layout = layouts[samples / 2]},
                                 .format =
                                     format_of(samples, surface->sample_bytes, surface->is_float)};
}

static pxf_status take_scratch(pxf_shader_runner *runner, pxf_queue *queue,
                               const pxf_shader_surface *surface, pxf_memory **bound,
                               pxf_error *error)
{
    const pxf_history_request wanted = request_for(surface);
    pxf_memory **memory = &runner->scratch[surface->scratch];
    if (!*memory || (*memory)->format != wanted.format ||
        !pxf_shape_equal(&(*memory)->shape, &wanted.shape)) {
        pxf_memory_destroy(queue, *memory);
        PXF_TRY(pxf_memory_create_native(queue, &wanted.shape, wanted.format, memory, error));
    }
    *bound = *memory;
    return surface->writer < 0 ? pxf_queue_clear(queue, *memory, error) : PXF_OK;
}

static pxf_status take_kept(const pxf_shader_runner *runner, pxf_queue *queue,
                            const pxf_shader_launch *launch, const pxf_shader_surface *surface,
                            pxf_memory **bound, pxf_error *error)
{
    pxf_history_request wanted = request_for(surface);
    pxf_memory *last, *next;
    pxf_text name = {0};
    pxf_text_printf(&name, "%s %s", launch->history_name,
                    runner->shader->textures[surface->texture].name);
    wanted.name = pxf_text_string(&name);
    const pxf_status status =
        name.failed ? pxf_fail_memory(error, "a shader's buffer")
                    : pxf_history_take(launch->history, queue, &wanted, &last, &next, error);
    pxf_text_free(&name);
    if (status == PXF_OK)
        *bound = surface->place == PXF_SURFACE_LAST_FRAME ? last : next;
    return status;
}

pxf_status pxf_gl_surfaces_bind(pxf_shader_runner *runner, pxf_queue *queue,
                                const pxf_shader_launch *launch, pxf_error *error)
{
    const pxf_shader_schedule *schedule = launch->schedule;
    for (int32_t i = 0; i < runner->shader->texture_count; i++)
        for (int32_t type = 0; type < PXF_GL_SAMPLER_TYPES; type++)
            runner->copies[i][type].surface = -1;
    for (int32_t i = schedule->scratch_count; i < runner->most_surfaces && runner->scratch[i];
         i++) {
        pxf_memory_destroy(queue, runner->scratch[i]);
        runner->scratch[i] = NULL;
    }
    for (int32_t i = 0; i < schedule->surface_count; i++) {
        const pxf_shader_surface *surface = &schedule->surfaces[i];
        pxf_memory **bound = &runner->bound[i];
        *bound = surface->place == PXF_SURFACE_PICTURE  ? launch->pictures[surface->texture]
                 : surface->place == PXF_SURFACE_RESULT ? launch->result
                                                        : NULL;
        if (surface->place == PXF_SURFACE_LAST_FRAME || surface->place == PXF_SURFACE_THIS_FRAME)
            PXF_TRY(take_kept(runner, queue, launch, surface, bound, error));
        if (!*bound && surface->scratch >= 0)
            PXF_TRY(take_scratch(runner, queue, surface, bound, error));
    }
    return PXF_OK;
}

static pxf_status reserve(const pxf_gl *gl, pxf_gl_texture *texture, pxf_gl_texture wanted,
                          pxf_error *error)
{
    const int32_t *size = wanted.size;
    if (texture->name && texture->target == wanted.target && texture->format == wanted.format &&
        texture->levels >= wanted.levels && !memcmp(texture->size, size, sizeof wanted.size))
        return PXF_OK;
    gl->DeleteTextures(1, &texture->name);
    *texture = wanted;
    gl->CreateTextures(wanted.target, 1, &texture->name);
    if (wanted.target == GL_TEXTURE_1D)
        gl->TextureStorage1D(texture->name, wanted.levels, wanted.format, size[0]);
    else if (wanted.target == GL_TEXTURE_3D)
        gl->TextureStorage3D(texture->name, wanted.levels, wanted.format, size[0], size[1],
                             size[2]);
    else
        gl->TextureStorage2D(texture->name, wanted.levels, wanted.format, size[0], size[1]);
    const pxf_status status = pxf_gl_check(gl, "create a shader's texture", error);
    texture->format = status == PXF_OK ? wanted.format : GL_NONE;
    return status;
}

static pxf_status upload(const pxf_gl *gl, const pxf_texture_data *data, GLenum target,
                         pxf_gl_texture *texture, pxf_error *error)
{
    static const GLenum layouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    static const GLenum types[] = {[PXF_U8] = GL_UNSIGNED_BYTE,
                                   [PXF_U16] = GL_UNSIGNED_SHORT,
                                   [PXF_F32] = GL_FLOAT,
                                   [PXF_F16] = GL_HALF_FLOAT};
    const pxf_type_info *type = pxf_type_describe(data->type);
    const int32_t *size = data->size;
    const GLenum layout = layouts[data->channels - 1];
    const GLenum format = format_of(data->channels == 3 ? 4 : data->channels,
                                    data->as_halves ? 2 : (int32_t)type->bytes, type->is_float);
    if (texture->format && texture->target == target)
        return PXF_OK;
    PXF_TRY(reserve(gl, texture,
                    (pxf_gl_texture){0, target, format, {size[0], size[1], size[2]}, 1, -1},
                    error));
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    if (target == GL_TEXTURE_1D)
        gl->TextureSubImage1D(texture->name, 0, 0, size[0], layout, types[data->type], data->bytes);
    else if (target == GL_TEXTURE_2D)
        gl->TextureSubImage2D(texture->name, 0, 0, 0, size[0], size[1], layout, types[data->type],
                              data->bytes);
    else
        gl->TextureSubImage3D(texture->name, 0, 0, 0, 0, size[0], size[1], size[2], layout,
                              types[data->type], data->bytes);
    return pxf_gl_check(gl, "fill a shader's texture", error);
}

/* A strip's squares become layers. A picture that is no strip is one layer of a volume. */
static pxf_status copy_layers(const pxf_gl *gl, const pxf_memory *from, int32_t surface,
                              const pxf_shader_sampler *sampler, pxf_gl_texture *copy,
                              pxf_error *error)
{
    const int32_t width = from->shape.width, height = from->shape.height;
    const bool is_strip = sampler->type >= PXF_SAMPLER_3D && height % width == 0;
    const int32_t rows = sampler->type == PXF_SAMPLER_1D ? 1 : is_strip ? width : height;
    const int32_t layers = is_strip ? height / width : 1;
    const int32_t levels = sampler->mipmaps ? (int32_t)log2(PXF_MAX(width, rows)) + 1 : 1;
    if (copy->surface == surface && copy->levels >= levels)
        return PXF_OK;
    if (sampler->type == PXF_SAMPLER_CUBE && layers != CUBE_FACES)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a cube needs six squares, one above the other, and not %dx%d pixels",
                        width, height);
    PXF_TRY(reserve(gl, copy,
                    (pxf_gl_texture){
                        0, TARGETS[sampler->type], from->format, {width, rows, layers}, levels, -1},
                    error));
    for (int32_t layer = 0; layer < layers; layer++)
        gl->CopyImageSubData(from->handle.name, GL_TEXTURE_2D, 0, 0, layer * rows, 0, copy->name,
                             copy->target, 0, 0, 0, layer, width, rows, 1);
    if (copy->levels > 1)
        gl->GenerateTextureMipmap(copy->name);
    copy->surface = surface;
    return pxf_gl_check(gl, "copy a shader's texture", error);
}

static GLuint find_sampler(pxf_shader_runner *runner, const pxf_gl *gl,
                           const pxf_shader_sampler *sampler)
{
    static const GLint addresses[] = {GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT,
                                      GL_CLAMP_TO_BORDER};
    const bool nearest = sampler->modes.filter == PXF_FILTER_NEAREST;
    const int32_t address = PXF_MAX((int32_t)sampler->modes.address - PXF_ADDRESS_CLAMP, 0);
    GLuint *name = &runner->samplers[address * 4 + sampler->mipmaps * 2 + nearest];
    if (*name)
        return *name;
    const GLint filter = nearest ? GL_NEAREST : GL_LINEAR;
    const GLint levels = nearest ? GL_NEAREST_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR;
    gl->CreateSamplers(1, name);
    gl->SamplerParameteri(*name, GL_TEXTURE_MIN_FILTER, sampler->mipmaps ? levels : filter);
    gl->SamplerParameteri(*name, GL_TEXTURE_MAG_FILTER, filter);
    gl->SamplerParameteri(*name, GL_TEXTURE_WRAP_S, addresses[address]);
    gl->SamplerParameteri(*name, GL_TEXTURE_WRAP_T, addresses[address]);
    gl->SamplerParameteri(*name, GL_TEXTURE_WRAP_R, addresses[address]);
    return *name;
}

pxf_status pxf_gl_surface_sample(pxf_shader_runner *runner, const pxf_shader_schedule *schedule,
                                 int32_t surface, const pxf_shader_sampler *sampler, GLuint unit,
                                 pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(runner->queue);
    const int32_t texture = schedule->surfaces[surface].texture;
    const pxf_memory *memory = runner->bound[surface];
    pxf_gl_texture *own = memory ? &runner->copies[texture][sampler->type] : &runner->data[texture];
    const bool as_it_is = memory && sampler->type == PXF_SAMPLER_2D && !sampler->mipmaps;
    if (!memory)
        PXF_TRY(upload(gl, &runner->shader->textures[texture].data, TARGETS[sampler->type], own,
                       error));
    else if (!as_it_is)
        PXF_TRY(copy_layers(gl, memory, surface, sampler, own, error));
    gl->ActiveTexture(GL_TEXTURE0 + unit);
    gl->BindTexture(TARGETS[sampler->type], as_it_is ? memory->handle.name : own->name);
    gl->BindSampler(unit, find_sampler(runner, gl, sampler));
    return PXF_OK;
}

void pxf_gl_textures_free(pxf_shader_runner *runner)
{
    const pxf_gl *gl = pxf_gl_of(runner->queue);
    for (int32_t i = 0; i < runner->most_surfaces; i++)
        pxf_memory_destroy(runner->queue, runner->scratch[i]);
    if (pxf_queue_enter(runner->queue, NULL) != PXF_OK)
        return;
    for (int32_t i = 0; i < runner->shader->texture_count; i++) {
        gl->DeleteTextures(1, &runner->data[i].name);
        for (int32_t type = 0; type < PXF_GL_SAMPLER_TYPES; type++)
            gl->DeleteTextures(1, &runner->copies[i][type].name);
    }
    gl->DeleteSamplers(PXF_GL_SAMPLER_MODES, runner->samplers);
    pxf_queue_leave(runner->queue);
}

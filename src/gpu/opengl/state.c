#include "gpu/opengl/state.h"

/* The two alignments come first. */
static const GLenum pixel_settings[PXF_GL_PIXEL_SETTINGS] = {
    GL_PACK_ALIGNMENT,    GL_UNPACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,  GL_UNPACK_ROW_LENGTH,
    GL_PACK_SKIP_PIXELS,  GL_UNPACK_SKIP_PIXELS,  GL_PACK_SKIP_ROWS,   GL_UNPACK_SKIP_ROWS,
    GL_PACK_SWAP_BYTES,   GL_UNPACK_SWAP_BYTES,   GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES,
    GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT,
};

/* Those with indexed bindings come first. */
static const struct {
    GLenum target, binding, start, size, limit;
} targets[PXF_GL_BUFFER_TARGETS] = {
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
     GL_SHADER_STORAGE_BUFFER_SIZE, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE,
     GL_MAX_UNIFORM_BUFFER_BINDINGS},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
     GL_ATOMIC_COUNTER_BUFFER_SIZE, GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS},
    {.target = GL_PIXEL_PACK_BUFFER, .binding = GL_PIXEL_PACK_BUFFER_BINDING},
    {.target = GL_PIXEL_UNPACK_BUFFER, .binding = GL_PIXEL_UNPACK_BUFFER_BINDING},
};

static const struct {
    GLenum target, binding;
} textures[PXF_GL_TEXTURE_TARGETS] = {{GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
                                      {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
                                      {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
                                      {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
                                      {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER}};

void pxf_gl_state_reset(const pxf_gl *gl)
{
    for (int32_t i = 0; i < PXF_GL_PIXEL_SETTINGS; i++)
        gl->PixelStorei(pixel_settings[i], i < 2);
}

static GLint bindings_in_use(const pxf_gl *gl, GLenum limit)
{
    GLint count = 0;
    gl->GetIntegerv(limit, &count);
    return PXF_MIN(count, PXF_GL_BINDINGS);
}

static void save_buffers(const pxf_gl *gl, pxf_gl_state *state)
{
    for (int32_t t = 0; t < PXF_GL_BUFFER_TARGETS; t++)
        gl->GetIntegerv(targets[t].binding, &state->buffer[t]);
    for (int32_t t = 0; t < PXF_GL_INDEXED_TARGETS; t++) {
        state->indexed[t].count = bindings_in_use(gl, targets[t].limit);
        for (GLuint i = 0; i < (GLuint)state->indexed[t].count; i++) {
            gl->GetInteger64i_v(targets[t].binding, i, &state->indexed[t].name[i]);
            gl->GetInteger64i_v(targets[t].start, i, &state->indexed[t].start[i]);
            gl->GetInteger64i_v(targets[t].size, i, &state->indexed[t].size[i]);
        }
    }
}

static void restore_buffers(const pxf_gl *gl, const pxf_gl_state *state)
{
    for (int32_t t = 0; t < PXF_GL_INDEXED_TARGETS; t++)
        for (GLuint i = 0; i < (GLuint)state->indexed[t].count; i++) {
            GLuint name = (GLuint)state->indexed[t].name[i];
            if (name && state->indexed[t].size[i] > 0)
                gl->BindBufferRange(targets[t].target, i, name, state->indexed[t].start[i],
                                    state->indexed[t].size[i]);
            else
                gl->BindBufferBase(targets[t].target, i, name);
        }
    for (int32_t t = 0; t < PXF_GL_BUFFER_TARGETS; t++)
        gl->BindBuffer(targets[t].target, (GLuint)state->buffer[t]);
}

void pxf_gl_state_save(const pxf_gl *gl, pxf_gl_state *state)
{
    gl->GetIntegerv(GL_CURRENT_PROGRAM, &state->program);
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &state->active_texture);
    for (int32_t i = 0; i < PXF_GL_PIXEL_SETTINGS; i++)
        gl->GetIntegerv(pixel_settings[i], &state->pixel[i]);
    save_buffers(gl, state);
    for (GLuint unit = 0; unit < PXF_GL_BINDINGS; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        for (int32_t t = 0; t < PXF_GL_TEXTURE_TARGETS; t++)
            gl->GetIntegerv(textures[t].binding, &state->texture[unit][t]);
        gl->GetIntegerv(GL_SAMPLER_BINDING, &state->sampler[unit]);
    }
    state->image_count = bindings_in_use(gl, GL_MAX_IMAGE_UNITS);
    for (GLuint unit = 0; unit < (GLuint)state->image_count; unit++) {
        gl->GetIntegeri_v(GL_IMAGE_BINDING_NAME, unit, &state->image[unit].name);
        gl->GetIntegeri_v(GL_IMAGE_BINDING_LEVEL, unit, &state->image[unit].level);
        gl->GetIntegeri_v(GL_IMAGE_BINDING_LAYERED, unit, &state->image[unit].layered);
        gl->GetIntegeri_v(GL_IMAGE_BINDING_LAYER, unit, &state->image[unit].layer);
        gl->GetIntegeri_v(GL_IMAGE_BINDING_ACCESS, unit, &state->image[unit].access);
        gl->GetIntegeri_v(GL_IMAGE_BINDING_FORMAT, unit, &state->image[unit].format);
    }
}

void pxf_gl_state_restore(const pxf_gl *gl, const pxf_gl_state *state)
{
    gl->UseProgram((GLuint)state->program);
    for (int32_t i = 0; i < PXF_GL_PIXEL_SETTINGS; i++)
        gl->PixelStorei(pixel_settings[i], state->pixel[i]);
    restore_buffers(gl, state);
    for (GLuint unit = 0; unit < PXF_GL_BINDINGS; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        for (int32_t t = 0; t < PXF_GL_TEXTURE_TARGETS; t++)
            gl->BindTexture(textures[t].target, (GLuint)state->texture[unit][t]);
        gl->BindSampler(unit, (GLuint)state->sampler[unit]);
    }
    gl->ActiveTexture((GLenum)state->active_texture);
    for (GLuint unit = 0; unit < (GLuint)state->image_count; unit++)
        gl->BindImageTexture(unit, (GLuint)state->image[unit].name, state->image[unit].level,
                             state->image[unit].layered != 0, state->image[unit].layer,
                             (GLenum)state->image[unit].access, (GLenum)state->image[unit].format);
}

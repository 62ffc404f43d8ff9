/* The inside of a shader's runner. */
#ifndef PXF_SHADERS_OPENGL_RUNNER_H
#define PXF_SHADERS_OPENGL_RUNNER_H

#include "kernels/opengl/opengl_kernel.h"
#include "shaders/runner.h"

/* The uniforms of our own in each program. */
enum {
    PXF_GL_TARGET_SIZE,
    PXF_GL_SIZES,
    PXF_GL_OFFSETS,
    PXF_GL_CHANNELS,
    PXF_GL_TARGET,
    PXF_GL_FIRST_GROUP,
    PXF_GL_ALL_GROUPS,
    PXF_GL_OWN_UNIFORMS
};

typedef struct pxf_gl_uniform {
    int32_t value;
    GLint location;
    pxf_numbers type;
} pxf_gl_uniform;

/* A pass, compiled in one form. */
typedef struct pxf_gl_pass {
    pxf_arena arena;
    uint64_t form; /* a hash of what it was compiled for */
    pxf_gpu_program *program;
    bool draws, discards;
    GLint own[PXF_GL_OWN_UNIFORMS], samplers[PXF_MAX_SHADER_BINDINGS];
    pxf_gl_uniform *uniforms;
    int32_t uniform_count;
    pxf_pace pace;
} pxf_gl_pass;

/* A texture that pxf_memory cannot describe: one with levels, layers or a shader's own data. */
typedef struct pxf_gl_texture {
    GLuint name;
    GLenum target, format;
    int32_t size[3], levels;
    int32_t surface; /* that it is a copy of in this frame, or -1 */
} pxf_gl_texture;

enum { PXF_GL_SAMPLER_TYPES = 4, PXF_GL_SAMPLER_MODES = 2 * 2 * 4 };

struct pxf_shader_runner {
    const pxf_shader *shader;
    pxf_arena arena;
    pxf_queue *queue; /* for compiling and for freeing */
    pxf_gl_pass *passes;
    pxf_gl_texture *data;                           /* for each texture */
    pxf_gl_texture (*copies)[PXF_GL_SAMPLER_TYPES]; /* the same */
    pxf_memory **scratch, **bound;                  /* the latter for each surface of a launch */
    int32_t most_surfaces;
    GLuint samplers[PXF_GL_SAMPLER_MODES];
    int32_t last_size[2];
};

/* --- programs.c --- */

/* On an entered queue. */
pxf_status pxf_gl_pass_prepare(pxf_shader_runner *runner, pxf_queue *queue, int32_t pass,
                               uint32_t aligned, bool draws, const pxf_given_numbers *values,
                               pxf_error *error);
void pxf_gl_pass_free(pxf_gl_pass *pass);

/* --- textures.c --- */

/* Gives each surface of a launch its memory in `bound`. */
pxf_status pxf_gl_surfaces_bind(pxf_shader_runner *runner, pxf_queue *queue,
                                const pxf_shader_launch *launch, pxf_error *error);

/* Binds a surface and a sampler to a texture unit, first copying it if the sampler needs that. */
pxf_status pxf_gl_surface_sample(pxf_shader_runner *runner, const pxf_shader_schedule *schedule,
                                 int32_t surface, const pxf_shader_sampler *sampler, GLuint unit,
                                 pxf_error *error);
void pxf_gl_textures_free(pxf_shader_runner *runner);

#endif

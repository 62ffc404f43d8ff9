/* The OpenGL driver: 4.3 compute, with the extensions for direct state access and buffer storage.
 * Objects are edited by name, so the only state that changes is what pxf_gl_state holds. */
#ifndef PXF_GPU_OPENGL_H
#define PXF_GPU_OPENGL_H

#include "gpu/native.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

/* clang-format off */
#define PXF_GL_FUNCTIONS(F)                                                                        \
    F(GetError) F(GetString) F(GetStringi) F(GetIntegerv) F(GetInteger64v) F(GetIntegeri_v)        \
    F(GetInteger64i_v) F(Flush) F(Finish) F(FenceSync) F(ClientWaitSync) F(DeleteSync)             \
    F(MemoryBarrier) F(PixelStorei)                                                                \
    F(CreateBuffers) F(DeleteBuffers) F(NamedBufferStorage) F(NamedBufferSubData)                  \
    F(MapNamedBufferRange) F(CopyNamedBufferSubData) F(ClearNamedBufferSubData)                    \
    F(BindBuffer) F(BindBufferBase) F(BindBufferRange)                                             \
    F(CreateTextures) F(DeleteTextures) F(IsTexture) F(TextureStorage2D) F(TextureSubImage2D)      \
    F(TextureParameteri) F(GetTextureParameteriv) F(GetTextureLevelParameteriv)                    \
    F(GetTextureSubImage) F(CopyImageSubData) F(ClearTexImage)                                     \
    F(TextureStorage3D) F(TextureSubImage3D) F(TextureBufferRange) F(GenerateTextureMipmap)        \
    F(TextureStorage1D) F(TextureSubImage1D)                                                       \
    F(ActiveTexture) F(BindTexture) F(BindImageTexture)                                            \
    F(CreateSamplers) F(DeleteSamplers) F(SamplerParameteri) F(BindSampler)                        \
    F(CreateShader) F(DeleteShader) F(ShaderSource) F(CompileShader) F(GetShaderiv)                \
    F(GetShaderInfoLog) F(CreateProgram) F(DeleteProgram) F(AttachShader) F(LinkProgram)           \
    F(ProgramParameteri) F(GetProgramiv) F(GetProgramInfoLog) F(GetProgramBinary)                  \
    F(ProgramBinary) F(UseProgram) F(DispatchCompute)                                              \
    F(CreateFramebuffers) F(DeleteFramebuffers) F(NamedFramebufferTexture) F(BindFramebuffer)      \
    F(CreateVertexArrays) F(DeleteVertexArrays) F(BindVertexArray) F(DrawArrays) F(Viewport)       \
    F(Scissor) F(PolygonMode) F(ColorMask) F(Enable) F(Disable) F(IsEnabled) F(GetBooleanv)        \
    F(GetProgramInterfaceiv) F(GetProgramResourceiv) F(GetProgramResourceName)                     \
    F(GetUniformLocation) F(GetUniformdv) F(GetProgramResourceIndex)                               \
    F(UniformBlockBinding) F(ShaderStorageBlockBinding)                                            \
    F(Uniform1fv) F(Uniform2fv) F(Uniform3fv) F(Uniform4fv)                                        \
    F(Uniform1iv) F(Uniform2iv) F(Uniform3iv) F(Uniform4iv)                                        \
    F(Uniform1uiv) F(Uniform2uiv) F(Uniform3uiv) F(Uniform4uiv)                                    \
    F(Uniform1dv) F(Uniform2dv) F(Uniform3dv) F(Uniform4dv)                                        \
    F(UniformMatrix2fv) F(UniformMatrix2x3fv) F(UniformMatrix2x4fv)                                \
    F(UniformMatrix3x2fv) F(UniformMatrix3fv) F(UniformMatrix3x4fv)                                \
    F(UniformMatrix4x2fv) F(UniformMatrix4x3fv) F(UniformMatrix4fv)
/* clang-format on */

/* No code binds a block, an image or a texture at this index or above. */
enum { PXF_GL_BINDINGS = 16 };

enum { PXF_GL_COPIED_FORMATS = 2 };

typedef struct pxf_gl {
#define PXF_GL_MEMBER(name) __typeof__ (&gl##name)(name);
    PXF_GL_FUNCTIONS(PXF_GL_MEMBER)
#undef PXF_GL_MEMBER
    /* GL_NV_shader_buffer_load, which only NVIDIA has. */
    PFNGLMAKENAMEDBUFFERRESIDENTNVPROC MakeResident;
    PFNGLGETNAMEDBUFFERPARAMETERUI64VNVPROC GetAddress;
    PFNGLGETGRAPHICSRESETSTATUSPROC GetResetStatus; /* NULL unless the context reports resets */
    struct pxf_gl_context *context;
    GLuint words; /* the uniform buffer of generated code */
    uint32_t held_words[PXF_MAX_WORDS];
    int32_t max_groups[3];
    bool copies_by_shader;
    pxf_gpu_program *copiers[PXF_GL_COPIED_FORMATS][2]; /* from a texture, and to one */
} pxf_gl;

static inline const pxf_gl *pxf_gl_of(const pxf_queue *queue)
{
    return queue->gpu->native;
}

/* Reports what OpenGL has recorded since the last call. `doing` completes "failed to ...". */
pxf_status pxf_gl_check(const pxf_gl *gl, const char *doing, pxf_error *error);

/* An internal format that can be bound as an image, or that an application's texture may have. */
typedef struct pxf_gl_format {
    const char *name; /* as a layout qualifier; NULL if it cannot be one */
    GLenum internal;
    int32_t samples;
    pxf_type type; /* what a copy converts it from and to */
    enum { PXF_GL_REAL, PXF_GL_UNSIGNED, PXF_GL_SIGNED } kind;
} pxf_gl_format;

/* NULL for one that is not known. */
const pxf_gl_format *pxf_gl_format_of(GLenum internal);
const pxf_gl_format *pxf_gl_format_named(const char *name);

/* The internal format that holds the pixels of a shape as they are. */
GLenum pxf_gl_format_for(const pxf_image *shape, bool integer);

/* Draws some rows of a texture with the program in use, as a strip of four vertices. */
pxf_status pxf_gl_draw(const pxf_gl *gl, const pxf_memory *target, int32_t first_row, int32_t rows,
                       pxf_error *error);

/* False, having done nothing, for a copy that it does not serve. */
bool pxf_gl_copy_by_shader(pxf_queue *queue, const pxf_copy_region *buffer,
                           const pxf_copy_region *texture, pxf_extent extent, bool to_texture);

/* The members of pxf_opengl_driver that lie in other files. */
pxf_status pxf_gl_create_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
pxf_status pxf_gl_create_volume(pxf_queue *queue, pxf_memory *memory, const float *texels,
                                pxf_error *error);
pxf_status pxf_gl_adopt_memory(pxf_queue *queue, pxf_memory *memory, pxf_error *error);
void pxf_gl_destroy_memory(pxf_queue *queue, pxf_memory *memory);
pxf_status pxf_gl_copy(pxf_queue *queue, const pxf_copy_region *from, const pxf_copy_region *to,
                       pxf_extent extent, void **fence, pxf_error *error);
pxf_status pxf_gl_read_words(pxf_queue *queue, pxf_memory *texture, int32_t *words, bool *is_signed,
                             pxf_error *error);
pxf_status pxf_gl_zero(pxf_queue *queue, pxf_memory *memory, size_t size, pxf_error *error);
pxf_status pxf_gl_compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error);
bool pxf_gl_load_program(pxf_queue *queue, const pxf_compilation *build, const char *binary,
                         size_t size, pxf_gpu_program *program);
bool pxf_gl_save_program(pxf_queue *queue, const pxf_gpu_program *program, pxf_text *binary);
void pxf_gl_destroy_program(pxf_gpu *gpu, pxf_gpu_program *program);
pxf_status pxf_gl_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error);

#endif

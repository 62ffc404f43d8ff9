/* Users' compute shaders. HLSL and Vulkan's GLSL are first translated into OpenGL's GLSL. */
#ifndef PXF_KERNELS_OPENGL_KERNEL_H
#define PXF_KERNELS_OPENGL_KERNEL_H

#include "gpu/opengl/opengl.h"
#include "kernels/entry.h"

/* Uniforms that we add to a shader, so that it sees one grid when a dispatch is made in parts. */
enum { PXF_FIRST_ITEM, PXF_FIRST_GROUP, PXF_ALL_GROUPS, PXF_SPLIT_UNIFORMS };
extern const char *const pxf_split_uniforms[PXF_SPLIT_UNIFORMS];

/* What `native` points at. */
typedef struct pxf_gl_kernel {
    const char *glsl; /* as the driver gets it */
    const pxf_token *tokens;
    bool translated;
    GLint split[PXF_SPLIT_UNIFORMS];
    GLuint samplers[PXF_GL_BINDINGS];
} pxf_gl_kernel;

/* Each chooses the entry, and sets `glsl` and `translated`. `newest` is the driver's version. */
pxf_status pxf_glsl_prepare(pxf_entry *entry, const char *name, const int32_t group[3],
                            int32_t newest, pxf_error *error);
pxf_status pxf_hlsl_prepare(pxf_entry *entry, const char *name, const int32_t group[3],
                            pxf_error *error);

/* Rewrites what Unity's compiler takes and glslang does not, in a text that is preprocessed. May
 * change the entry's name. Like the three that follow, it gives NULL when memory runs out. */
const char *pxf_hlsl_mend_refused(pxf_arena *arena, const char *text, const char **function);

/* Buffer<> as StructuredBuffer<>; sampler2D and tex2D as Texture2D; and the scope of `for`. */
const char *pxf_hlsl_mend_buffers(pxf_arena *arena, const pxf_token *all);
const char *pxf_hlsl_mend_samplers(pxf_arena *arena, const pxf_token *all);
const char *pxf_hlsl_mend_loops(pxf_arena *arena, const pxf_token *all);

/* Lists a GLSL file's entries. `asked` may be NULL. */
void pxf_glsl_read_names(pxf_entry *entry, const char *asked);
bool pxf_glsl_is_main(const pxf_entry *entry);

/* In a GLSL file of several entries, leaves out what the function `root` does not reach. */
const pxf_token *pxf_glsl_own_tokens(pxf_entry *entry, const pxf_token *all, const char *root);

/* Sets `glsl` again for a prepared file, taking it as Vulkan's. */
pxf_status pxf_glsl_translate(pxf_entry *entry, const int32_t group[3], pxf_error *error);

/* Rewrites `glsl` to take its place in the grid from the split uniforms. */
void pxf_glsl_allow_splits(pxf_entry *entry);

/* Sets `glsl` from the disk cache or through the module. `hlsl_entry` is NULL for GLSL. */
pxf_status pxf_translate(pxf_entry *entry, const char *text, const char *hlsl_entry,
                         pxf_error *error);

/* OpenGL does not tell an image's format, so that is read from `tokens`. Where macros have a say in
 * it, this replaces them by the preprocessor's result. */
void pxf_glsl_expand_macros(pxf_entry *entry);

/* The image format that a word such as rgba8 names, or NULL. */
const pxf_gl_format *pxf_gl_format_at(const pxf_token *word);

/* A name or a dotted path as OpenGL gives it, in the user's words; and a texture's sampler. */
const char *pxf_original_name(pxf_entry *entry, const char *name, const char **sampler);

/* Writes the program's interface: a line "LOCATION NUMBER..." for each uniform that starts as
 * something other than zeros, since a shared program holds whatever was last set. */
pxf_status pxf_gl_reflect(pxf_queue *queue, pxf_gpu_program *program, pxf_error *error);
pxf_status pxf_gl_read_variables(pxf_entry *entry, pxf_error *error);

/* The tight layout of a type of number, vector or matrix; `bytes` is 0 for any other. */
pxf_numbers pxf_gl_type(GLenum type);
void pxf_gl_set_uniform(const pxf_gl *gl, GLint location, const pxf_numbers *type,
                        const void *data);

#endif

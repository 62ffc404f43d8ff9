/* All that we change in a context, so that an application gets its own back as it left it. */
#ifndef PXF_GPU_OPENGL_STATE_H
#define PXF_GPU_OPENGL_STATE_H

#include "gpu/opengl/opengl.h"

enum {
    PXF_GL_PIXEL_SETTINGS = 14,
    PXF_GL_BUFFER_TARGETS = 5,
    PXF_GL_INDEXED_TARGETS = 3,
    PXF_GL_TEXTURE_TARGETS = 5,
};

typedef struct pxf_gl_state {
    GLint program, active_texture;
    GLint pixel[PXF_GL_PIXEL_SETTINGS];
    GLint buffer[PXF_GL_BUFFER_TARGETS];
    struct {
        GLint count;
        GLint64 name[PXF_GL_BINDINGS], start[PXF_GL_BINDINGS], size[PXF_GL_BINDINGS];
    } indexed[PXF_GL_INDEXED_TARGETS];
    GLint texture[PXF_GL_BINDINGS][PXF_GL_TEXTURE_TARGETS], sampler[PXF_GL_BINDINGS];
    GLint image_count;
    struct {
        GLint name, level, layered, layer, access, format;
    } image[PXF_GL_BINDINGS];
} pxf_gl_state;

/* Sets the pixel transfer state that our copies count on. */
void pxf_gl_state_reset(const pxf_gl *gl);
void pxf_gl_state_save(const pxf_gl *gl, pxf_gl_state *state);
void pxf_gl_state_restore(const pxf_gl *gl, const pxf_gl_state *state);

#endif

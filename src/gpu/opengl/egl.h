/* Contexts without a window, and switching between them and an application's own. */
#ifndef PXF_GPU_OPENGL_EGL_H
#define PXF_GPU_OPENGL_EGL_H

#include "base/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

/* clang-format off */
#define PXF_EGL_FUNCTIONS(F)                                                                       \
    F(GetProcAddress) F(GetDisplay) F(Initialize) F(QueryString) F(QueryAPI) F(BindAPI)            \
    F(ChooseConfig) F(CreateContext) F(DestroyContext) F(MakeCurrent)                              \
    F(GetCurrentContext) F(GetCurrentDisplay) F(GetCurrentSurface)
/* clang-format on */

typedef struct pxf_egl {
#define PXF_EGL_MEMBER(name) __typeof__ (&egl##name)(name);
    PXF_EGL_FUNCTIONS(PXF_EGL_MEMBER)
#undef PXF_EGL_MEMBER
    EGLDisplay display;
    EGLContext context;
} pxf_egl;

/* What was current on a thread. */
typedef struct pxf_egl_previous {
    bool switched;
    EGLenum api;
    EGLDisplay display;
    EGLSurface draw, read;
    EGLContext context;
    struct {
        int (*make_current)(void *display, unsigned long draw, unsigned long read, void *context);
        void *display, *context;
        unsigned long draw, read;
    } glx;
} pxf_egl_previous;

enum { PXF_EGL_MAX_DISPLAYS = 32 };

/* Fills in the functions; false if there is no EGL. */
bool pxf_egl_load(pxf_egl *egl);

/* One display for each device, hardware first, none of them initialised. Returns their number. */
int32_t pxf_egl_displays(const pxf_egl *egl, EGLDisplay displays[PXF_EGL_MAX_DISPLAYS]);

/* Sets `display` and `context`; false if the display has no OpenGL 4.3. */
bool pxf_egl_create(pxf_egl *egl, EGLDisplay display);
void pxf_egl_destroy(pxf_egl *egl);

/* Makes the context current. After a failure the thread is as it was. */
bool pxf_egl_take(const pxf_egl *egl, pxf_egl_previous *previous);
void pxf_egl_give_back(const pxf_egl *egl, const pxf_egl_previous *previous);

#endif

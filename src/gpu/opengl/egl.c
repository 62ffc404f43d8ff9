#include "gpu/opengl/egl.h"

#include "base/system.h"

#include <string.h>

bool pxf_egl_load(pxf_egl *egl)
{
    void *library = pxf_library_open("libEGL.so.1");
    bool found = library != NULL;
#define FIND(name) found = found && pxf_library_find(library, "egl" #name, &egl->name);
    PXF_EGL_FUNCTIONS(FIND)
#undef FIND
    return found;
}

static bool lists(const char *extensions, const char *name)
{
    return extensions && strstr(extensions, name);
}

int32_t pxf_egl_displays(const pxf_egl *egl, EGLDisplay displays[PXF_EGL_MAX_DISPLAYS])
{
    const char *extensions = egl->QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)egl->GetProcAddress("eglQueryDevicesEXT");
    PFNEGLQUERYDEVICESTRINGEXTPROC query_string =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)egl->GetProcAddress("eglQueryDeviceStringEXT");
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl->GetProcAddress("eglGetPlatformDisplayEXT");
    EGLDeviceEXT devices[PXF_EGL_MAX_DISPLAYS];
    EGLint device_count = 0;
    if (!lists(extensions, "_platform_device") || !query_devices || !query_string || !get_display ||
        !query_devices(PXF_EGL_MAX_DISPLAYS, devices, &device_count) || device_count == 0) {
        displays[0] = get_display && lists(extensions, "_platform_surfaceless")
                          ? get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)
                          : egl->GetDisplay(EGL_DEFAULT_DISPLAY);
        return 1;
    }
    int32_t count = 0;
    for (int32_t software = 0; software < 2; software++)
        for (EGLint i = 0; i < device_count; i++)
            if (lists(query_string(devices[i], EGL_EXTENSIONS), "_device_software") == software)
                displays[count++] = get_display(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
    return count;
}

/* Displays are never terminated: the application may be using the same one. */
bool pxf_egl_create(pxf_egl *egl, EGLDisplay display)
{
    static const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, 0,
                                    EGL_NONE};
    /* Without the first attribute, Mesa ends the process when the GPU is reset. */
    static const EGLint robust[] = {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                    EGL_LOSE_CONTEXT_ON_RESET,
                                    EGL_CONTEXT_MAJOR_VERSION,
                                    4,
                                    EGL_CONTEXT_MINOR_VERSION,
                                    3,
                                    EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                    EGL_NONE};
    const EGLint *const plain = robust + 2;
    EGLenum api = egl->QueryAPI();
    if (display == EGL_NO_DISPLAY || !egl->Initialize(display, NULL, NULL) ||
        !egl->BindAPI(EGL_OPENGL_API))
        return false;
    EGLConfig config = NULL;
    EGLint count = 0;
    egl->ChooseConfig(display, wanted, &config, 1, &count);
    egl->display = display;
    /* NVIDIA's driver took 33 microseconds longer for each run in such a context, on an H100. */
    egl->context = lists(egl->QueryString(display, EGL_VENDOR), "NVIDIA")
                       ? EGL_NO_CONTEXT
                       : egl->CreateContext(display, count ? config : NULL, EGL_NO_CONTEXT, robust);
    if (egl->context == EGL_NO_CONTEXT)
        egl->context = egl->CreateContext(display, count ? config : NULL, EGL_NO_CONTEXT, plain);
    egl->BindAPI(api);
    return egl->context != EGL_NO_CONTEXT;
}

void pxf_egl_destroy(pxf_egl *egl)
{
    if (egl->context != EGL_NO_CONTEXT)
        egl->DestroyContext(egl->display, egl->context);
    egl->context = EGL_NO_CONTEXT;
}

/* EGL refuses a thread on which GLX has a context. */
static bool release_glx(pxf_egl_previous *previous)
{
    void *library = pxf_library_open("libGLX.so.0");
    void *(*context)(void), *(*display)(void);
    unsigned long (*draw)(void), (*read)(void);
    if (!library || !pxf_library_find(library, "glXGetCurrentContext", &context) ||
        !pxf_library_find(library, "glXGetCurrentDisplay", &display) ||
        !pxf_library_find(library, "glXGetCurrentDrawable", &draw) ||
        !pxf_library_find(library, "glXGetCurrentReadDrawable", &read) ||
        !pxf_library_find(library, "glXMakeContextCurrent", &previous->glx.make_current) ||
        !context())
        return false;
    previous->glx.context = context();
    previous->glx.display = display();
    previous->glx.draw = draw();
    previous->glx.read = read();
    return previous->glx.make_current(previous->glx.display, 0, 0, NULL);
}

static bool make_current(const pxf_egl *egl)
{
    return egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl->context);
}

bool pxf_egl_take(const pxf_egl *egl, pxf_egl_previous *previous)
{
    *previous = (pxf_egl_previous){.context = egl->GetCurrentContext()};
    if (previous->context == egl->context)
        return true;
    previous->switched = true;
    previous->api = egl->QueryAPI();
    if (previous->context != EGL_NO_CONTEXT) {
        previous->display = egl->GetCurrentDisplay();
        previous->draw = egl->GetCurrentSurface(EGL_DRAW);
        previous->read = egl->GetCurrentSurface(EGL_READ);
    }
    egl->BindAPI(EGL_OPENGL_API);
    if (make_current(egl) || (release_glx(previous) && make_current(egl)))
        return true;
    pxf_egl_give_back(egl, previous);
    return false;
}

void pxf_egl_give_back(const pxf_egl *egl, const pxf_egl_previous *previous)
{
    if (!previous->switched)
        return;
    egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    egl->BindAPI(previous->api);
    if (previous->context != EGL_NO_CONTEXT)
        egl->MakeCurrent(previous->display, previous->draw, previous->read, previous->context);
    if (previous->glx.context)
        previous->glx.make_current(previous->glx.display, previous->glx.draw, previous->glx.read,
                                   previous->glx.context);
}

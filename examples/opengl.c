/* Renders to an RGBA32F framebuffer, applies gamma to its texture on the GPU, and blits the result.
 * It has no window: the context comes from EGL, and a second framebuffer stands for the screen. */
#include <pixfuse/pixfuse.h>

#define EGL_NO_X11
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 360 };

typedef struct target {
    GLuint texture, framebuffer;
} target;

static bool create_context(void)
{
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[8];
    EGLint count = 0;
    if (!query || !query(8, devices, &count) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    for (EGLint i = 0; i < count; i++) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        EGLContext context =
            eglInitialize(display, NULL, NULL)
                ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)
                : EGL_NO_CONTEXT;
        if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
            return true;
    }
    return false;
}

static target create_target(GLenum format)
{
    target made;
    glGenTextures(1, &made.texture);
    glBindTexture(GL_TEXTURE_2D, made.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, WIDTH, HEIGHT);
    glGenFramebuffers(1, &made.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, made.framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, made.texture, 0);
    return made;
}

static void draw_scene(target scene)
{
    glBindFramebuffer(GL_FRAMEBUFFER, scene.framebuffer);
    glClearColor(200 / 255.0F, 100 / 255.0F, 50 / 255.0F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void present(target from, target screen)
{
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, screen.framebuffer);
    glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

int main(void)
{
    if (!create_context()) {
        fputs("there is no OpenGL 4.3 device\n", stderr);
        return 1;
    }
    target scene = create_target(GL_RGBA32F), graded = create_target(GL_RGBA32F);
    target screen = create_target(GL_RGBA8);

    /* Once: */
    pxf_error error;
    pxf_device *device = NULL;
    pxf_chain *chain = NULL;
    pxf_image input = {0}, output = {0};
    bool failed = pxf_device_adopt_opengl(NULL, NULL, &device, &error) ||
                  pxf_image_adopt_opengl(device, scene.texture, &input, &error) ||
                  pxf_image_adopt_opengl(device, graded.texture, &output, &error) ||
                  pxf_chain_create(device, "gamma(2.2)", NULL, &chain, &error);

    /* For each frame: */
    draw_scene(scene);
    failed = failed || pxf_chain_run(chain, &input, &output, &error);
    present(graded, screen);

    unsigned char pixel[4];
    glBindFramebuffer(GL_READ_FRAMEBUFFER, screen.framebuffer);
    glReadPixels(WIDTH / 2, HEIGHT / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("200 100 50 became %d %d %d on %s\n", pixel[0], pixel[1], pixel[2],
               pxf_device_describe(device)->name);

    pxf_chain_destroy(chain);
    pxf_image_destroy(&input);
    pxf_image_destroy(&output);
    pxf_device_close(device);
    return failed;
}

/* Devices. Each has one context, which its queues take in turn. */
#include "gpu/opengl/egl.h"
#include "gpu/opengl/state.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NESTING = 16,
    MAX_PENDING_ERRORS = 16,
    DEDICATED_KILOBYTES_NVX = 0x9047,
    SM_COUNT_NV = 0x933b,
    NVIDIA_SM_LANES = 128,
    SMALL_GPU_LANES = 192, /* as Intel's HD Graphics 620 has; only NVIDIA tells OpenGL its size */
};

typedef struct pxf_gl_context {
    pxf_gl gl;
    pxf_egl egl; /* of an adopted context, only EGL's name for it, if it has one */
    bool adopted;
    bool lost; /* in a reset, for good */
    pthread_mutex_t lock;
    int32_t depth;
    pxf_egl_previous previous[MAX_NESTING];
    pxf_gl_state lent;
} pxf_gl_context;

static pxf_status fail_lost(pxf_gl_context *context, pxf_error *error)
{
    context->lost = true;
    return pxf_fail(
        error, PXF_ERROR_DEVICE,
        "the GPU was reset, perhaps because a kernel ran for too long, and what it held "
        "is lost: open the device again");
}

pxf_status pxf_gl_check(const pxf_gl *gl, const char *doing, pxf_error *error)
{
    GLenum code = gl->GetError();
    if (code == GL_CONTEXT_LOST || gl->context->lost)
        return fail_lost(gl->context, error);
    if (code == GL_NO_ERROR)
        return PXF_OK;
    for (int32_t i = 0; i < MAX_PENDING_ERRORS && gl->GetError() != GL_NO_ERROR; i++)
        continue;
    if (code == GL_OUT_OF_MEMORY)
        return pxf_fail(error, PXF_ERROR_MEMORY, "OpenGL failed to %s: the device is out of memory",
                        doing);
    return pxf_fail(error, PXF_ERROR_DEVICE, "OpenGL failed to %s (error 0x%04x)", doing, code);
}

static bool find_function(const pxf_egl *egl, void *(*find)(const char *), const char *name,
                          void *function)
{
    if (find) {
        void *address = find(name);
        memcpy(function, &address, sizeof address);
        return address != NULL;
    }
    void (*address)(void) = egl->GetProcAddress(name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load_functions(pxf_gl_context *context, void *(*find)(const char *))
{
    bool found = true;
#define FIND(name) found &= find_function(&context->egl, find, "gl" #name, &context->gl.name);
    PXF_GL_FUNCTIONS(FIND)
#undef FIND
    find_function(&context->egl, find, "glMakeNamedBufferResidentNV", &context->gl.MakeResident);
    find_function(&context->egl, find, "glGetNamedBufferParameterui64vNV", &context->gl.GetAddress);
    find_function(&context->egl, find, "glGetGraphicsResetStatusARB", &context->gl.GetResetStatus);
    return found;
}

static GLint integer(const pxf_gl *gl, GLenum name)
{
    GLint value = 0;
    gl->GetIntegerv(name, &value);
    return value;
}

static const char *string(const pxf_gl *gl, GLenum name)
{
    const GLubyte *text = gl->GetString(name);
    return text ? (const char *)text : "";
}

static bool has_extension(const pxf_gl *gl, const char *name)
{
    for (GLint i = integer(gl, GL_NUM_EXTENSIONS) - 1; i >= 0; i--)
        if (strcmp((const char *)gl->GetStringi(GL_EXTENSIONS, (GLuint)i), name) == 0)
            return true;
    return false;
}

static bool is_capable(const pxf_gl *gl)
{
    if (strstr(string(gl, GL_VERSION), "OpenGL ES"))
        return false;
    int32_t version = integer(gl, GL_MAJOR_VERSION) * 10 + integer(gl, GL_MINOR_VERSION);
    return version >= 45 || (version >= 43 && has_extension(gl, "GL_ARB_direct_state_access") &&
                             has_extension(gl, "GL_ARB_buffer_storage") &&
                             has_extension(gl, "GL_ARB_clear_texture") &&
                             has_extension(gl, "GL_ARB_get_texture_sub_image"));
}

static pxf_device_info describe(const pxf_gl *gl)
{
    const char *name = string(gl, GL_RENDERER);
    pxf_device_info info = {.api = PXF_API_OPENGL,
                            .software = strstr(name, "llvmpipe") || strstr(name, "softpipe") ||
                                        strstr(name, "SwiftShader")};
    snprintf(info.name, sizeof info.name, "%s", name);
    snprintf(info.driver, sizeof info.driver, "OpenGL %s", string(gl, GL_VERSION));
    if (has_extension(gl, "GL_NVX_gpu_memory_info"))
        info.memory_bytes = (uint64_t)integer(gl, DEDICATED_KILOBYTES_NVX) << 10;
    return info;
}

/* Leaves `context` with the context of the device where the visitor stopped, or with none. */
static void visit_devices(pxf_gl_context *context, pxf_device_visitor *visit, void *user)
{
    pxf_egl *egl = &context->egl;
    EGLDisplay displays[PXF_EGL_MAX_DISPLAYS];
    int32_t count = pxf_egl_load(egl) ? pxf_egl_displays(egl, displays) : 0;
    for (int32_t i = 0; i < count; i++) {
        pxf_egl_previous previous;
        if (pxf_egl_create(egl, displays[i]) && pxf_egl_take(egl, &previous)) {
            bool usable = load_functions(context, NULL) && is_capable(&context->gl);
            pxf_device_info info = usable ? describe(&context->gl) : (pxf_device_info){0};
            pxf_egl_give_back(egl, &previous);
            if (usable && !visit(user, &info))
                return;
        }
        pxf_egl_destroy(egl);
    }
}

static void list(pxf_device_visitor *visit, void *user)
{
    pxf_gl_context context = {0};
    visit_devices(&context, visit, user);
    pxf_egl_destroy(&context.egl);
}

static pxf_status borrow(pxf_gl_context *context, pxf_error *error)
{
    const pxf_gl *gl = &context->gl;
    if (context->egl.context ? context->egl.GetCurrentContext() != context->egl.context
                             : !gl->GetString(GL_VERSION))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "the adopted OpenGL context is not current on this thread");
    if (context->depth > 0)
        return PXF_OK;
    pxf_gl_state_save(gl, &context->lent);
    pxf_gl_state_reset(gl);
    /* The application's shaders may have written what we read, and its errors are not ours. */
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
    pxf_gl_check(gl, "", NULL);
    return PXF_OK;
}

static pxf_status take(pxf_gl_context *context, pxf_error *error)
{
    if (context->depth == MAX_NESTING)
        return pxf_fail(error, PXF_ERROR_LIMIT, "pxf_queue_enter is nested too deeply");
    if (context->adopted)
        return borrow(context, error);
    if (!pxf_egl_take(&context->egl, &context->previous[context->depth]))
        return pxf_fail(error, PXF_ERROR_DEVICE, "EGL cannot make the OpenGL context current");
    return PXF_OK;
}

static pxf_status enter(pxf_gpu *gpu, pxf_error *error)
{
    pxf_gl_context *context = ((pxf_gl *)gpu->native)->context;
    pthread_mutex_lock(&context->lock);
    pxf_status status = take(context, error);
    if (status == PXF_OK)
        context->depth++;
    else
        pthread_mutex_unlock(&context->lock);
    return status;
}

static void leave(pxf_gpu *gpu)
{
    pxf_gl_context *context = ((pxf_gl *)gpu->native)->context;
    assert(context->depth > 0);
    context->depth--;
    if (!context->adopted)
        pxf_egl_give_back(&context->egl, &context->previous[context->depth]);
    else if (context->depth == 0)
        pxf_gl_state_restore(&context->gl, &context->lent);
    pthread_mutex_unlock(&context->lock);
}

static double dispatch_work(const pxf_gpu *gpu, const pxf_gl *gl)
{
    if (gpu->info.software)
        return 0;
    const bool sized = has_extension(gl, "GL_NV_shader_thread_group");
    return pxf_dispatch_work(sized ? NVIDIA_SM_LANES * integer(gl, SM_COUNT_NV) : SMALL_GPU_LANES);
}

static void read_limits(pxf_gpu *gpu, pxf_gl *gl)
{
    GLint64 block_bytes = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_bytes);
    gpu->info = describe(gl);
    /* Mesa counts a buffer's bytes in 32 bits. */
    gpu->largest_buffer = strstr(gpu->info.driver, "Mesa") ? INT32_MAX : PTRDIFF_MAX;
    gpu->limits =
        (pxf_gpu_limits){.dialect = PXF_DIALECT_GLSL,
                         .loop_turns = gpu->info.software ? 65535 : 0, /* llvmpipe's */
                         .buffer_bytes = (uint64_t)block_bytes,
                         .local_bytes = (uint32_t)integer(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
                         .group_items = integer(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
                         .storage_blocks = integer(gl, GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
                         .dispatch_work = dispatch_work(gpu, gl),
                         .texture_side = integer(gl, GL_MAX_TEXTURE_SIZE),
                         .nvidia = strstr(string(gl, GL_VENDOR), "NVIDIA") != NULL};
    gl->copies_by_shader = gpu->limits.nvidia;
    gpu->limits.half_pairs = gpu->limits.nvidia && has_extension(gl, "GL_NV_gpu_shader5");
    gpu->limits.addresses = gpu->limits.half_pairs && gl->MakeResident && gl->GetAddress &&
                            has_extension(gl, "GL_NV_shader_buffer_load");
    for (GLuint axis = 0; axis < 3; axis++)
        gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &gl->max_groups[axis]);
    gpu->limits.groups = PXF_MIN(gl->max_groups[0], gl->max_groups[1]);
    /* Our groups are one row of items. */
    GLint row_items = 0;
    gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &row_items);
    gpu->limits.group_items = PXF_MIN(gpu->limits.group_items, row_items);
    if (!has_extension(gl, "GL_ARB_robustness") ||
        integer(gl, GL_RESET_NOTIFICATION_STRATEGY) != GL_LOSE_CONTEXT_ON_RESET)
        gl->GetResetStatus = NULL;
}

/* Takes over the context that was found. */
static pxf_status attach(pxf_gpu *gpu, pxf_gl_context *found, pxf_error *error)
{
    pxf_gl_context *context = malloc(sizeof *context);
    if (!context) {
        if (!found->adopted)
            pxf_egl_destroy(&found->egl);
        return pxf_fail_memory(error, "an OpenGL device");
    }
    *context = *found;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&context->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pxf_gl *gl = gpu->native = &context->gl;
    gl->context = context;
    PXF_TRY(enter(gpu, error));
    read_limits(gpu, gl);
    pxf_gl_state_reset(gl);
    gl->CreateBuffers(1, &gl->words);
    gl->NamedBufferStorage(gl->words, sizeof gl->held_words, gl->held_words,
                           GL_DYNAMIC_STORAGE_BIT);
    pxf_status status = pxf_gl_check(gl, "start", error);
    leave(gpu);
    return status;
}

static pxf_status open_device(pxf_gpu *gpu, int32_t index, pxf_error *error)
{
    pxf_gl_context found = {0};
    visit_devices(&found, pxf_skip_devices, &index);
    return found.egl.context ? attach(gpu, &found, error) : PXF_OK;
}

static pxf_status adopt(pxf_gpu *gpu, const pxf_adoption *adoption, pxf_error *error)
{
    pxf_gl_context found = {.adopted = true};
    if (pxf_egl_load(&found.egl))
        found.egl.context = found.egl.GetCurrentContext();
    else if (!adoption->find_function)
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "libEGL.so.1 does not load: install libegl1, or give a function loader");
    bool loaded = load_functions(&found, adoption->find_function);
    if (!found.gl.GetString || !found.gl.GetString(GL_VERSION))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "no OpenGL context is current on this thread");
    if (!loaded || !is_capable(&found.gl))
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "the context is %s, and OpenGL 4.3 with direct state access is needed",
                        string(&found.gl, GL_VERSION));
    return attach(gpu, &found, error);
}

static void close_device(pxf_gpu *gpu)
{
    pxf_gl *gl = gpu->native;
    pxf_gl_context *context = gl->context;
    if (enter(gpu, NULL) == PXF_OK) {
        gl->Finish();
        for (pxf_gpu_program *program = gpu->programs; program; program = program->next)
            pxf_gl_destroy_program(gpu, program);
        gl->DeleteBuffers(1, &gl->words);
        leave(gpu);
    }
    if (!context->adopted)
        pxf_egl_destroy(&context->egl);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

/* After a reset every wait ends at once, as if the commands had run. */
static pxf_status check_wait(const pxf_gl *gl, pxf_error *error)
{
    if (gl->GetResetStatus && gl->GetResetStatus() != GL_NO_ERROR)
        return fail_lost(gl->context, error);
    return pxf_gl_check(gl, "finish its commands", error);
}

static pxf_status finish(pxf_queue *queue, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    gl->Finish();
    return check_wait(gl, error);
}

static pxf_status wait_for(pxf_queue *queue, void *fence, pxf_error *error)
{
    const pxf_gl *gl = pxf_gl_of(queue);
    const GLuint64 second = 1000000000;
    while (gl->ClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, second) == GL_TIMEOUT_EXPIRED)
        continue;
    gl->DeleteSync(fence);
    return check_wait(gl, error);
}

const pxf_driver pxf_opengl_driver = {
    .copies_strided_textures = true,
    /* OpenGL refuses a texture whose mipmaps are missing, as an application's may be. */
    .copies_adopted_textures = false,
    .list = list,
    .open = open_device,
    .adopt = adopt,
    .close = close_device,
    .enter = enter,
    .leave = leave,
    .finish = finish,
    .create_memory = pxf_gl_create_memory,
    .create_volume = pxf_gl_create_volume,
    .adopt_memory = pxf_gl_adopt_memory,
    .destroy_memory = pxf_gl_destroy_memory,
    .copy = pxf_gl_copy,
    .wait = wait_for,
    .read_words = pxf_gl_read_words,
    .zero = pxf_gl_zero,
    .compile = pxf_gl_compile,
    .load = pxf_gl_load_program,
    .save = pxf_gl_save_program,
    .destroy_program = pxf_gl_destroy_program,
    .dispatch = pxf_gl_dispatch,
};

/* An application's own contexts, textures, queues and memory objects. */
#include "gpu/opencl/opencl.h"
#include "gpu/opengl/egl.h"
#include "gpu/opengl/opengl.h"
#include "kernels/kernels.h"

#define SHAPE TEST_SHAPE(21, 5, PXF_F32, PXF_RGBA)

typedef struct application {
    pxf_egl egl;
    pxf_egl_previous previous;
} application;

static void start_application(application *app)
{
    EGLDisplay displays[PXF_EGL_MAX_DISPLAYS];
    *app = (application){0};
    int32_t count = pxf_egl_load(&app->egl) ? pxf_egl_displays(&app->egl, displays) : 0;
    for (int32_t i = 0; i < count; i++)
        if (pxf_egl_create(&app->egl, displays[i]) && pxf_egl_take(&app->egl, &app->previous))
            return;
    test_missing("an OpenGL context");
}

static void stop_application(application *app)
{
    pxf_egl_give_back(&app->egl, &app->previous);
    pxf_egl_destroy(&app->egl);
}

/* As a beginner makes one: with the default filter, which waits for mipmaps. */
static GLuint create_texture(GLenum format, const pxf_image *pixels, bool complete)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, pixels->width, pixels->height, 0, GL_RGBA,
                 GL_FLOAT, pixels->data);
    if (complete)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    return texture;
}

/* State that would spoil a careless library's copies, and that it would overwrite. */
static void set_awkward_state(GLuint texture)
{
    GLuint buffer, sampler;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBufferData(GL_PIXEL_UNPACK_BUFFER, 4096, NULL, GL_STATIC_DRAW);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, buffer, 1024, 512);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glBindBuffer(GL_UNIFORM_BUFFER, 0);
    glPixelStorei(GL_PACK_SKIP_ROWS, 3);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glGenSamplers(1, &sampler);
    glBindSampler(0, sampler);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32F);
    glEnable(GL_RASTERIZER_DISCARD);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_ZERO);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glViewport(1, 2, 3, 4);
    glActiveTexture(GL_TEXTURE5);
    const char *source = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}";
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
}

static const char *describe_state(void)
{
    static const GLenum plain[] = {GL_CURRENT_PROGRAM,
                                   GL_ACTIVE_TEXTURE,
                                   GL_PIXEL_UNPACK_BUFFER_BINDING,
                                   GL_PIXEL_PACK_BUFFER_BINDING,
                                   GL_UNIFORM_BUFFER_BINDING,
                                   GL_SHADER_STORAGE_BUFFER_BINDING,
                                   GL_PACK_SKIP_ROWS,
                                   GL_PACK_ALIGNMENT,
                                   GL_PACK_ROW_LENGTH,
                                   GL_UNPACK_ROW_LENGTH,
                                   GL_RASTERIZER_DISCARD,
                                   GL_BLEND,
                                   GL_SCISSOR_TEST,
                                   GL_COLOR_WRITEMASK,
                                   GL_VIEWPORT,
                                   GL_DRAW_FRAMEBUFFER_BINDING,
                                   GL_VERTEX_ARRAY_BINDING,
                                   GL_TEXTURE_BINDING_2D};
    static const GLenum indexed[] = {GL_SHADER_STORAGE_BUFFER_BINDING,
                                     GL_SHADER_STORAGE_BUFFER_START,
                                     GL_SHADER_STORAGE_BUFFER_SIZE,
                                     GL_UNIFORM_BUFFER_BINDING,
                                     GL_IMAGE_BINDING_NAME,
                                     GL_IMAGE_BINDING_ACCESS,
                                     GL_IMAGE_BINDING_FORMAT,
                                     GL_TEXTURE_BINDING_2D,
                                     GL_SAMPLER_BINDING};
    const char *text = test_format("%p", eglGetCurrentContext());
    GLint values[4] = {0};
    for (size_t i = 0; i < TEST_COUNT(plain); i++) {
        glGetIntegerv(plain[i], values);
        text = test_format("%s %d", text, values[0]);
    }
    for (size_t i = 0; i < 2 * TEST_COUNT(indexed); i++) {
        glGetIntegeri_v(indexed[i / 2], i % 2, values);
        text = test_format("%s %d", text, values[0]);
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return text;
}

static void run_between(pxf_device *device, const char *text, const pxf_image *input,
                        const pxf_image *output)
{
    pxf_chain *chain;
    pxf_chain_options options = {.size = sizeof options, .directory = test_temp_path(".")};
    assert_ok(pxf_chain_create(device, text, &options, &chain, &test_error));
    assert_ok(pxf_chain_run(chain, input, output, &test_error));
    pxf_chain_destroy(chain);
}

static void filter_textures(const char *text, const char *built_in, bool complete, bool in_place)
{
    application app;
    start_application(&app);
    test_image before = test_image_random(SHAPE, TEST_PACKED, 1),
               after = test_image_random(SHAPE, TEST_PACKED, 2);
    GLuint target = create_texture(GL_RGBA32F, &after.image, complete);
    GLuint source = create_texture(GL_RGBA32F, &before.image, complete);
    target = in_place ? source : target;
    set_awkward_state(source);
    const char *state = describe_state();
    pxf_device *device;
    pxf_image input, output;
    assert_ok(pxf_device_adopt_opengl(NULL, NULL, &device, &test_error));
    assert_ok(pxf_image_adopt_opengl(device, source, &input, &test_error));
    assert_ok(pxf_image_adopt_opengl(device, target, &output, &test_error));
    run_between(device, text, &input, &output);
    assert_string_equal(describe_state(), state);
    pxf_image_destroy(&input);
    pxf_image_destroy(&output);
    pxf_device_close(device);
    assert_string_equal(describe_state(), state);
    glPixelStorei(GL_PACK_SKIP_ROWS, 0);
    glBindTexture(GL_TEXTURE_2D, target);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, after.image.data);
    assert_filtered(&after.image, built_in, &before.image);
    test_image_destroy(&before);
    test_image_destroy(&after);
    stop_application(&app);
}

KERNEL_TEST(textures_are_filtered_and_the_state_is_kept)
{
    kernel_file("turn.comp", "uniform sampler2D a;\nwriteonly uniform image2D b;\nvoid main() {\n"
                             "ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n"
                             "imageStore(b, at, texelFetch(a, ivec2(20 - at.x, at.y), 0));\n}\n");
    filter_textures("gamma(2.2)", "gamma(2.2)", false, false);
    filter_textures("gamma(2.2)", "gamma(2.2)", true, true);
    filter_textures("kernel('turn.comp')", "flip", true, false);
    filter_textures("kernel('turn.comp')", "flip", false, false);
    filter_textures("kernel('turn.comp')", "flip", true, true);
    kernel_file("turn.frag", "uniform sampler2D a;\nin vec2 uv;\n"
                             "void main() { gl_FragColor = texture(a, abs(vec2(1, 0) - uv)); }\n");
    filter_textures("shader('turn.frag', draw=true)", "flip", false, false);
    filter_textures("shader('turn.frag', draw=false)", "flip", true, true);
}

KERNEL_TEST(our_own_context_leaves_the_applications_current)
{
    application app;
    start_application(&app);
    set_awkward_state(0);
    const char *before = describe_state();
    kernel_device("opengl");
    assert_like("invert", "invert", RGB8);
    kernel_close_device(NULL);
    assert_string_equal(describe_state(), before);
    stop_application(&app);
}

KERNEL_TEST(what_cannot_be_adopted_is_refused)
{
    application app;
    pxf_device *device;
    pxf_image image = SHAPE;
    start_application(&app);
    assert_ok(pxf_device_adopt_opengl(NULL, NULL, &device, &test_error));
    assert_fails(pxf_image_adopt_opengl(device, 1234, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "not a GL_TEXTURE_2D");
    assert_fails(pxf_image_adopt_opencl(device, NULL, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "device of OpenCL");
    pxf_egl_give_back(&app.egl, &app.previous);
    assert_fails(pxf_image_create_texture(device, &image, &test_error), PXF_ERROR_ARGUMENT,
                 "not current");
    test_require(pxf_egl_take(&app.egl, &app.previous));
    pxf_device_close(device);
    stop_application(&app);
    assert_fails(pxf_device_adopt_opengl(NULL, NULL, &device, &test_error), PXF_ERROR_ARGUMENT,
                 "no OpenGL context");
    assert_fails(pxf_device_adopt_opencl(NULL, NULL, &device, &test_error), PXF_ERROR_ARGUMENT,
                 "NULL");
}

KERNEL_TEST(the_example_blits_the_filtered_texture)
{
    kernel_device("opengl");
    test_result result = test_shell("%s", test_beside_program("example_opengl"));
    assert_contains(assert_exits(result, 0).out, "became 228 167 122");
}

static pxf_queue *open_opencl_queue(pxf_gpu **gpu)
{
    pxf_queue *queue;
    if (pxf_gpu_open(PXF_API_OPENCL, 0, NULL, NULL, gpu, &test_error) != PXF_OK)
        test_missing(test_error.message);
    assert_ok(pxf_queue_create(*gpu, &queue, &test_error));
    return queue;
}

KERNEL_TEST(a_queue_and_its_memory_objects_are_adopted)
{
    pxf_gpu *gpu;
    pxf_queue *queue = open_opencl_queue(&gpu);
    const pxf_cl *cl = pxf_cl_of(queue);
    test_image before = test_image_random(SHAPE, TEST_PACKED, 1),
               after = test_image_create(SHAPE, TEST_ALIGNED);
    size_t bytes = (size_t)after.image.stride * 4 + pxf_image_row_bytes(&after.image);
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc size = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 21, .image_height = 5};
    cl_mem image =
        cl->CreateImage(cl->context, CL_MEM_COPY_HOST_PTR, &format, &size, before.image.data, NULL);
    cl_mem buffer =
        cl->CreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, bytes, after.image.data, NULL);

    pxf_device *device;
    pxf_image input = {0}, output = TEST_SHAPE(21, 50, PXF_F32, PXF_RGBA);
    assert_ok(pxf_device_adopt_opencl(queue->native, NULL, &device, &test_error));
    assert_ok(pxf_image_adopt_opencl(device, image, &input, &test_error));
    assert_fails(pxf_image_adopt_opencl(device, buffer, &output, &test_error), PXF_ERROR_ARGUMENT,
                 "the buffer has");
    output.height = 5;
    output.stride = after.image.stride;
    assert_ok(pxf_image_adopt_opencl(device, buffer, &output, &test_error));
    run_between(device, "gamma(2.2)", &input, &output);
    pxf_image_destroy(&input);
    pxf_image_destroy(&output);
    pxf_device_close(device);

    assert_int_equal(cl->EnqueueReadBuffer(queue->native, buffer, CL_TRUE, 0, bytes,
                                           after.image.data, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_filtered(&after.image, "gamma(2.2)", &before.image);
    cl->ReleaseMemObject(image);
    cl->ReleaseMemObject(buffer);
    test_image_destroy(&before);
    test_image_destroy(&after);
    pxf_queue_destroy(queue);
    pxf_gpu_close(gpu);
}

KERNEL_TEST(an_adopted_buffer_may_be_planar)
{
    pxf_gpu *gpu;
    pxf_queue *queue = open_opencl_queue(&gpu);
    const pxf_cl *cl = pxf_cl_of(queue);
    test_image before = test_image_random(SHAPE, TEST_PACKED, 1),
               after = test_image_create(SHAPE, TEST_PLANAR);
    const size_t bytes = pxf_image_bytes(&after.image);
    cl_mem buffer = cl->CreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    pxf_device *device;
    assert_ok(pxf_device_adopt_opencl(queue->native, NULL, &device, &test_error));
    pxf_image output = after.image, spread = after.image, mirrored = after.image;
    spread.channel_stride = (ptrdiff_t)bytes / 3;
    mirrored.pixel_stride *= -1;
    assert_fails(pxf_image_adopt_opencl(device, buffer, &spread, &test_error), PXF_ERROR_ARGUMENT,
                 "the buffer has");
    assert_fails(pxf_image_adopt_opencl(device, buffer, &mirrored, &test_error), PXF_ERROR_ARGUMENT,
                 "in order");
    assert_ok(pxf_image_adopt_opencl(device, buffer, &output, &test_error));
    run_between(device, "gamma(2.2)", &before.image, &output);
    pxf_image_destroy(&output);
    pxf_device_close(device);

    assert_int_equal(cl->EnqueueReadBuffer(queue->native, buffer, CL_TRUE, 0, bytes,
                                           after.image.data, 0, NULL, NULL),
                     CL_SUCCESS);
    assert_filtered(&after.image, "gamma(2.2)", &before.image);
    cl->ReleaseMemObject(buffer);
    test_image_destroy(&before);
    test_image_destroy(&after);
    pxf_queue_destroy(queue);
    pxf_gpu_close(gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_are_filtered_and_the_state_is_kept),
        cmocka_unit_test(our_own_context_leaves_the_applications_current),
        cmocka_unit_test(what_cannot_be_adopted_is_refused),
        cmocka_unit_test(the_example_blits_the_filtered_texture),
        cmocka_unit_test(a_queue_and_its_memory_objects_are_adopted),
        cmocka_unit_test(an_adopted_buffer_may_be_planar),
    };
    return cmocka_run_group_tests(tests, NULL, kernel_close_device);
}

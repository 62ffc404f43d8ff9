#include "shaders/shaders.h"

int shader_setup(void **state)
{
    (void)state;
    kernel_device("opengl");
    return 0;
}

const char *shader_step(const char *text, const char *options)
{
    kernel_file("shader.glsl", text);
    return test_format("shader('shader.glsl'%s%s)", options[0] ? ", " : "", options);
}

const char *shader_example(const char *name)
{
    return test_format("%s/%s", test_setting("PIXFUSE_TEST_SHADERS", EXAMPLES), name);
}

void shader_check(const char *text, const char *options, const char *built_in, pxf_image shape,
                  const char *file, int line)
{
    for (int draws = 0; draws < 2; draws++) {
        const char *all = test_format("draw=%d%s%s", draws, options[0] ? ", " : "", options);
        kernel_check_like(shader_step(text, all), built_in, shape, file, line);
    }
}

double shader_frame(pxf_chain *chain, int32_t width, double gray, double time, int64_t frame)
{
    test_image input = test_image_create(TEST_SHAPE(width, 6, PXF_F32, PXF_RGB), TEST_PACKED);
    test_image output = test_image_create(input.image, TEST_PACKED);
    test_fill_flat(&input.image, (const double[]){gray, gray, gray});
    const pxf_run_options options = {.size = sizeof options, .time = time, .frame = frame};
    assert_ok(pxf_chain_run_with(chain, &input.image, &output.image, &options, &test_error));
    const double red = test_sample(&output.image, 0, 0, 0);
    test_image_destroy(&input);
    test_image_destroy(&output);
    return red;
}

/* Running fragment shaders from text, on the first OpenGL device. */
#ifndef TEST_SHADERS_H
#define TEST_SHADERS_H

#include "kernels/kernels.h"

int shader_setup(void **state);
#define SHADER_TEST(name) cmocka_unit_test_setup(name, shader_setup)

/* The step that runs this text, from the file "shader.glsl", with these options. */
const char *shader_step(const char *text, const char *options);

/* The path of one of examples/shaders. */
const char *shader_example(const char *name);

/* assert_like, once with compute shaders where those will do, and once with draws. */
#define assert_shades(text, options, built_in, shape)                                              \
    shader_check(text, options, built_in, shape, __FILE__, __LINE__)
void shader_check(const char *text, const char *options, const char *built_in, pxf_image shape,
                  const char *file, int line);

#define assert_refused(text, options, status, words)                                               \
    assert_fails(kernel_try(shader_step(text, options), RGB8), status, words)

/* Runs a frame of gray floats, and returns the red of its top left pixel. */
double shader_frame(pxf_chain *chain, int32_t width, double gray, double time, int64_t frame);

#endif

/* Running kernels from text. The first device of each API is used, which is hardware if there is
 * any. */
#ifndef TEST_KERNELS_H
#define TEST_KERNELS_H

#include "support/support.h"

#define KERNEL_TEST(name) static void name(__attribute__((unused)) void **state)

/* Sizes that no group divides. */
#define RGB8 TEST_SHAPE(13, 7, PXF_U8, PXF_RGB)
#define RGBA8 TEST_SHAPE(19, 17, PXF_U8, PXF_RGBA)
#define RGBF TEST_SHAPE(8, 9, PXF_F32, PXF_RGB)

/* Chooses the device for what follows, and empties the log. */
pxf_device *kernel_device(const char *name);
int kernel_close_device(void **state);

/* Chooses CUDA, or skips the test. False over the stand-in driver, which runs no kernel. */
bool kernel_use_cuda(void);

/* All that the device has logged since the last call. */
const char *kernel_log(void);

/* Writes a file into the folder that chains start from, and returns its path. */
const char *kernel_file(const char *name, const char *text);

/* Copies one of examples/kernels there. */
const char *kernel_example(const char *name);

pxf_status kernel_chain(const char *text, pxf_chain **chain);

/* Plans and runs a chain on random pixels, for its status. */
pxf_status kernel_try(const char *text, pxf_image shape);

/* On random pixels the chain gives what the built-in filters give on the CPU: the same shape, and
 * samples within 1 code or 1e-4. `$other` is another image of the input's shape. */
#define assert_like(text, built_in, shape)                                                         \
    kernel_check_like(text, built_in, shape, __FILE__, __LINE__)
void kernel_check_like(const char *text, const char *built_in, pxf_image shape, const char *file,
                       int line);

/* `got` is what the built-in filters make of `input`. */
#define assert_filtered(got, built_in, input)                                                      \
    kernel_check_filtered(got, built_in, input, __FILE__, __LINE__)
void kernel_check_filtered(const pxf_image *got, const char *built_in, const pxf_image *input,
                           const char *file, int line);

#endif

/* Filtering pixels that an application already holds on the GPU, with no copy to the host.
 *
 * An adopted device puts its commands into the application's own stream, after those that are
 * there. Images from here work wherever one from pxf_image_create does. pxf_image_destroy frees the
 * wrapper, and leaves an adopted object to the application. An adopted device, with its chains and
 * images, is for one thread at a time. */
#ifndef PIXFUSE_INTEROP_H
#define PIXFUSE_INTEROP_H

#include <pixfuse/device.h>

/* Adopts the OpenGL context that is current, of version 4.3 or later. It must be current on the
 * calling thread whenever the device, its chains or its images are used or destroyed. Each call
 * leaves the context's state as it was, except that pending errors are consumed.
 * `find_function` is the toolkit's loader; NULL uses EGL's, which on Linux serves GLX too. */
PXF_API pxf_status pxf_device_adopt_opengl(void *(*find_function)(const char *name),
                                           const pxf_device_options *options, pxf_device **device,
                                           pxf_error *error);

/* Adopts and retains a cl_command_queue that runs in order. */
PXF_API pxf_status pxf_device_adopt_opencl(void *queue, const pxf_device_options *options,
                                           pxf_device **device, pxf_error *error);

/* CUDA's stream 0, for the `stream` of a run or a batch, where NULL means the chain's own. */
#define PXF_CUDA_DEFAULT_STREAM ((void *)1) /* NOLINT(performance-no-int-to-ptr) */

/* Adopts a cudaStream_t or CUstream of a primary context, which must outlive the device. For a
 * default stream that context must be current. Where the stream changes from call to call, open
 * "cuda:N" instead, and give each run its `stream`. */
PXF_API pxf_status pxf_device_adopt_cuda(void *stream, const pxf_device_options *options,
                                         pxf_device **device, pxf_error *error);

/* Sets `image` to level 0 of a GL_TEXTURE_2D of normalised or floating-point colours, which must
 * outlive it. Row 0 is the texture's row 0. Half floats appear as PXF_F32. */
PXF_API pxf_status pxf_image_adopt_opengl(pxf_device *device, uint32_t texture, pxf_image *image,
                                          pxf_error *error);

/* Adopts and retains a cl_mem. A 2-D image describes itself. For a buffer, first give `image` its
 * size, type, layout and, unless they are packed, its strides. Planes follow each other, or lie a
 * positive `channel_stride` apart; a row has no gaps. */
PXF_API pxf_status pxf_image_adopt_opencl(pxf_device *device, void *memory, pxf_image *image,
                                          pxf_error *error);

/* Describe the pixels as if they were on the host, with any strides, and with device pointers in
 * `data` and `chroma`. `device` may also be a named "cuda:N". The memory must stay until the runs
 * that use it are done, but the image may be destroyed as soon as they return. */
PXF_API pxf_status pxf_image_adopt_cuda(pxf_device *device, pxf_image *image, pxf_error *error);

/* The same for many images, in far less time. Of all their addresses, only the lowest and the
 * highest are checked to be the device's. On failure none is adopted. */
PXF_API pxf_status pxf_images_adopt_cuda(pxf_device *device, pxf_image *images, size_t count,
                                         pxf_error *error);

/* As pxf_image_create on a named or adopted GPU, but in a texture of 1, 2 or 4 samples a pixel,
 * of u8, u16 or f32, which starts as zeros. A user's kernel whose image has that format works on it
 * directly. */
PXF_API pxf_status pxf_image_create_texture(pxf_device *device, pxf_image *image, pxf_error *error);

#endif

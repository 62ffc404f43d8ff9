/* The type DeviceImage: one image in the library's memory, or a stack of one shape. */
#ifndef PXF_PYTHON_DEVICE_IMAGE_H
#define PXF_PYTHON_DEVICE_IMAGE_H

#include "cuda_array.h"
#include "format.h"

/* How images appear as an array. */
typedef struct core_axes_form {
    int order;
    bool channel_axis; /* see core_axes */
    bool stacked;      /* there is a first axis that counts images */
} core_axes_form;

typedef struct core_device_image {
    PyObject_VAR_HEAD;   /* its size is the number of images */
    core_device *device; /* NULL for a video's frame, which never leaves the package */
    PyObject *owner;     /* keeps the pixels alive; NULL if they are this object's to destroy */
    core_cuda_array *adopted; /* the tensor that it stands for during a call; else NULL */
    core_axes_form form;
    pxf_image shape; /* of each image, also when there are none */
    pxf_image images[];
} core_device_image;

static inline bool core_is_device_image(PyObject *object)
{
    return Py_IS_TYPE(object, &core_device_image_type);
}

/* New pixels for `count` shapes, in shared memory. The shapes differ only if the result is to be
 * parted by core_device_image_at. With no images `shapes` still holds one. */
core_device_image *core_device_images_new(core_device *device, const pxf_image *shapes,
                                          Py_ssize_t count, core_axes_form form);

/* From one image to the next: a stack has one descriptor, and a list one for each. */
typedef struct core_spacing {
    ptrdiff_t descriptors, bytes;
} core_spacing;

/* The images of a tensor, or of several that the caller keeps and that have this one's stream.
 * The descriptors have their addresses. */
core_device_image *core_device_images_adopt(core_cuda_array *array, const pxf_image *first,
                                            Py_ssize_t count, core_spacing spacing,
                                            core_axes_form form);

/* The address of an image that was adopted so; else NULL. */
static inline void *core_adopted_address(const pxf_image *image)
{
    return image->data ? NULL : image->chroma[1];
}

/* One of the images by itself. */
PyObject *core_device_image_at(core_device_image *images, Py_ssize_t index, bool channel_axis);

/* Pixels on the host that `owner` keeps. */
PyObject *core_device_image_lend(const pxf_image *image, PyObject *owner);

/* A stack of the images that a list of stacks or single images holds. */
PyObject *core_device_images_join(PyObject *module, PyObject *list);

#endif

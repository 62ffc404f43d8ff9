/* Images as the engine meets them: in the caller's memory, or in a slab on the host or a GPU. */
#ifndef PXF_ENGINE_STORAGE_H
#define PXF_ENGINE_STORAGE_H

#include "engine/slab.h"

/* How pixels are held, which decides the passes that can work on them in place. */
typedef enum pxf_pixel_form {
    PXF_FORM_ROWS,    /* host memory, or a buffer as pxf_gpu_add takes it */
    PXF_FORM_TEXTURE, /* the whole image in a texture: for users' kernels */
    PXF_FORM_OTHER,   /* on a GPU, where only a copy can reach them */
} pxf_pixel_form;

/* Makes `image` stand for a view of a whole image in a texture or an application's buffer. It takes
 * the view's memory over, for pxf_memory_destroy, when it succeeds. */
pxf_status pxf_storage_wrap(pxf_device *device, const pxf_view *view, pxf_image *image,
                            pxf_error *error);

/* The same in place, for one or more images whose pointers are addresses on the device's GPU. */
pxf_status pxf_storage_wrap_addresses(pxf_device *device, pxf_image *images, size_t count,
                                      pxf_error *error);

static inline bool pxf_image_on_gpu(const pxf_image *image)
{
    return image->storage && !image->storage->slab->host;
}

static inline bool pxf_image_has_pixels(const pxf_image *image)
{
    return image->data || pxf_image_on_gpu(image);
}

/* pxf_image_resolve, and a check that an image on a GPU is as it was made, and on `device`. */
pxf_status pxf_image_check(const pxf_image *given, const char *role, const pxf_device *device,
                           pxf_image *resolved, pxf_error *error);

/* The rest take checked images, wherever they live. */

/* pxf_image_check_writable, which cannot see the strides of an image on a GPU. */
pxf_status pxf_image_check_target(const pxf_image *image, const char *role, pxf_error *error);

/* One band of a PXF_BANDS image as a checked PXF_GRAY image, for as long as the image lives. It
 * is not for pxf_image_destroy. */
pxf_image pxf_image_band(const pxf_image *image, int32_t band);

/* As pxf_view_of. */
pxf_view pxf_image_view(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y);

/* Of the view that pxf_image_view gave for `part`. */
pxf_pixel_form pxf_image_form(const pxf_image *part, const pxf_view *view);

/* Whether two images may share a byte. */
bool pxf_images_overlap(const pxf_image *a, const pxf_image *b);

#endif

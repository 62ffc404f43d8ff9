/* The memory behind an image that the library made or adopted. */
#ifndef PXF_ENGINE_STORAGE_H
#define PXF_ENGINE_STORAGE_H

#include "engine/device.h"

/* How pixels are held, which decides the passes that can work on them in place. */
typedef enum pxf_form {
    PXF_FORM_ROWS,    /* host memory, or a buffer as pxf_view_lay_out has it */
    PXF_FORM_TEXTURE, /* the whole image in a texture: for users' kernels */
    PXF_FORM_OTHER,   /* on a GPU, where only a copy can reach them */
} pxf_form;

struct pxf_storage {
    pxf_device *device; /* NULL for plain host memory */
    pxf_memory *memory; /* a buffer, a texture or pinned memory; NULL for plain host memory */
    void *host;         /* NULL on a GPU */
    pxf_view view;      /* on a GPU */
    bool laid_out;      /* a buffer as pxf_view_lay_out has it, which passes use in place */
};

/* Makes `image` stand for a view of a whole image on the device's GPU. It takes the view's memory
 * over, for pxf_memory_destroy, when it succeeds. */
pxf_status pxf_storage_wrap(pxf_device *device, const pxf_view *view, bool laid_out,
                            pxf_image *image, pxf_error *error);

static inline bool pxf_image_on_gpu(const pxf_image *image)
{
    return image->storage && !image->storage->host;
}

static inline bool pxf_image_has_pixels(const pxf_image *image)
{
    return image->data || pxf_image_on_gpu(image);
}

/* pxf_image_resolve, and a check that an image on a GPU is as it was made, and on `device`. */
pxf_status pxf_image_check(const pxf_image *given, const char *role, const pxf_device *device,
                           pxf_image *resolved, pxf_error *error);

/* pxf_view_of for a checked image, wherever it lives. */
pxf_view pxf_image_view(const pxf_image *part, const pxf_image *whole, int32_t x, int32_t y);

/* Of the view that pxf_image_view gave for `part`. */
pxf_form pxf_image_form(const pxf_image *part, const pxf_view *view);

/* Whether two checked images may share a byte. */
bool pxf_images_overlap(const pxf_image *a, const pxf_image *b);

#endif

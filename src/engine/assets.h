/* The files that a chain's steps name, each read once and shared between its clones. */
#ifndef PXF_ENGINE_ASSETS_H
#define PXF_ENGINE_ASSETS_H

#include "base/colour_space.h"
#include "base/error.h"

#include <pixfuse/image.h>

/* May be used from any thread. What it returns lives as long as it does. */
typedef struct pxf_assets pxf_assets;

/* The colours that a chain's second images are to have: those of its input. */
typedef struct pxf_colour_goal {
    pxf_colour_space space;
    bool keeps_light; /* linear samples stay linear, and coded ones coded */
} pxf_colour_goal;

/* The images come from pxf_image_create. */
typedef struct pxf_image_loader {
    /* Reads an upright image, and its colour space, which is for free(). */
    pxf_status (*read)(const char *path, const pxf_log *log, pxf_image *image,
                       pxf_colour_space **space, pxf_error *error);
    /* Leaves `converted` zeroed if the image will do as it is. */
    pxf_status (*convert)(const pxf_image *image, const pxf_colour_space *space,
                          const pxf_colour_goal *goal, const char *name, const pxf_log *log,
                          pxf_image *converted, pxf_error *error);
} pxf_image_loader;

/* An image file in some colour space. It lives at least as long as it is held. */
typedef struct pxf_rendition pxf_rendition;

/* `root` may be NULL, and so may `loader` if no step names an image file. NULL when memory runs
 * out. */
pxf_assets *pxf_assets_create(const pxf_image_loader *loader, const char *root);
pxf_assets *pxf_assets_retain(pxf_assets *assets);
void pxf_assets_release(pxf_assets *assets);

pxf_status pxf_assets_bytes(pxf_assets *assets, const char *path, const char **bytes, size_t *size,
                            pxf_error *error);

/* Holds an image as its file has it. */
pxf_status pxf_assets_image(pxf_assets *assets, const char *path, const pxf_log *log,
                            pxf_rendition **held, pxf_error *error);

/* The same for an image that was read elsewhere. It takes over `image` and `space`, whatever
 * happens, and keeps them for as long as they are held. */
pxf_status pxf_assets_adopt(pxf_assets *assets, const char *name, pxf_image *image,
                            pxf_colour_space *space, pxf_rendition **held, pxf_error *error);

/* Exchanges a held rendition for the same image in the goal's colours, or with NULL in its own. */
pxf_status pxf_assets_convert(pxf_assets *assets, const pxf_colour_goal *goal, const pxf_log *log,
                              pxf_rendition **held, pxf_error *error);

/* Exchanges a held rendition for another. Either may be NULL. */
void pxf_assets_hold(pxf_assets *assets, pxf_rendition **held, pxf_rendition *wanted);

const pxf_image *pxf_rendition_image(const pxf_rendition *rendition);

uint64_t pxf_assets_held_bytes(pxf_assets *assets);

/* True only the first time that it gets this text. */
bool pxf_assets_is_news(pxf_assets *assets, const char *notice);

/* Absolute, and without the root. NULL past the end. */
const char *pxf_assets_path(pxf_assets *assets, int32_t index);

#endif

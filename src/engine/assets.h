/* The files that a chain's steps name, each read once and shared between its clones. */
#ifndef PXF_ENGINE_ASSETS_H
#define PXF_ENGINE_ASSETS_H

#include "base/error.h"

#include <pixfuse/image.h>

/* May be used from any thread. What it returns lives as long as it does. */
typedef struct pxf_assets pxf_assets;

/* Reads an upright image into memory from pxf_image_create. */
typedef pxf_status pxf_image_loader(const char *path, const pxf_log *log, pxf_image *image,
                                    pxf_error *error);

/* `root` may be NULL, and so may `loader` if no step names an image file. NULL when memory runs
 * out. */
pxf_assets *pxf_assets_create(pxf_image_loader *loader, const char *root);
pxf_assets *pxf_assets_retain(pxf_assets *assets);
void pxf_assets_release(pxf_assets *assets);

pxf_status pxf_assets_bytes(pxf_assets *assets, const char *path, const char **bytes, size_t *size,
                            pxf_error *error);
pxf_status pxf_assets_image(pxf_assets *assets, const char *path, const pxf_log *log,
                            pxf_image *image, pxf_error *error);

uint64_t pxf_assets_held_bytes(pxf_assets *assets);

/* True only the first time that it gets this text. */
bool pxf_assets_is_news(pxf_assets *assets, const char *notice);

/* Absolute, and without the root. NULL past the end. */
const char *pxf_assets_path(pxf_assets *assets, int32_t index);

#endif

/* Which layout of pixels explains the samples of a buffer that a kernel has written. */
#ifndef PXF_KERNELS_FOOTPRINT_H
#define PXF_KERNELS_FOOTPRINT_H

#include "base/error.h"

typedef struct pxf_footprint {
    const uint8_t *written; /* 1 or 0 for each sample */
    size_t samples;
    size_t first, end, count; /* of those that are written */
} pxf_footprint;

pxf_footprint pxf_footprint_of(const uint8_t *written, size_t samples);

/* Whether it is a picture of this size with 1 or 3 samples to a pixel, perhaps without its borders,
 * and cannot be a part of one with 4. Only sizes that 4 does not divide can show that. */
bool pxf_footprint_is_picture(const pxf_footprint *footprint, size_t width, size_t height,
                              size_t samples_per_pixel);

#endif

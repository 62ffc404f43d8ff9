/* How a TIFF stores its samples, and their conversion to ours. */
#ifndef PXF_FORMATS_MODULES_TIFF_H
#define PXF_FORMATS_MODULES_TIFF_H

#include "formats/codec.h"

#include <tiffio.h>

typedef struct pxf_tiff_samples {
    uint16_t bits, format, photometric;
    uint16_t step;    /* samples from a pixel to the next in one plane */
    int32_t channels; /* of a result's pixel, where an index of the palette counts three */
    int32_t used;     /* stored samples that the result is made of */
    const uint16_t *palette[3];
    int palette_shift;
    pxf_type type;
} pxf_tiff_samples;

/* Converts `pixels` of one plane, which is 0 unless the planes are separate. */
void pxf_tiff_unpack(const pxf_tiff_samples *samples, int32_t plane, const uint8_t *stored,
                     uint8_t *row, size_t pixels);

/* In place, from CIE L*a*b* under D50. libtiff's own conversion is far off. */
void pxf_tiff_lab_to_srgb(uint8_t *row, const pxf_image *shape);

#endif

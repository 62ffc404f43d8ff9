/* What the rows of a TIFF need after their samples are decoded. */
#ifndef PXF_FORMATS_MODULES_TIFF_H
#define PXF_FORMATS_MODULES_TIFF_H

#include "formats/codec.h"

typedef struct pxf_tiff_lab {
    bool offset; /* a* and b* are 128 too high, as in ICC profiles, rather than signed */
    bool d50;    /* else the white is D65 */
} pxf_tiff_lab;

/* In place, from L*a*b* as it is stored. libtiff's own conversion is far off. */
void pxf_tiff_lab_to_srgb(pxf_tiff_lab lab, uint8_t *row, const pxf_image *shape);

/* Makes alpha straight in a row of `samples` to a pixel, which begin with `colours` and alpha.
 * Returns whether some pixel gave more light than straight alpha can stand for. */
bool pxf_tiff_unpremultiply(uint8_t *row, const pxf_image *shape, size_t colours, size_t samples);

#endif

/* The shape of pixels that are not square, where a file gives it without a resolution. */
#ifndef PXF_FORMATS_ASPECT_H
#define PXF_FORMATS_ASPECT_H

#include "formats/codec.h"

/* `ratio` is a pixel's width over its height. Square or senseless ones are not listed. */
void pxf_aspect_list(pxf_reader *reader, double ratio);

/* Marks the ratio as kept, and returns it; 1 if there is none. */
double pxf_aspect_take(const pxf_writer *writer);

/* The smallest numbers of pixels across and down, up to 65535, that fill a square. */
void pxf_aspect_densities(double ratio, uint16_t densities[2]);

#endif

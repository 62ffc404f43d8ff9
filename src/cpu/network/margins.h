/* The pixels to the left and right of the image, which windows read under their edge rule. */
#ifndef PXF_CPU_NETWORK_MARGINS_H
#define PXF_CPU_NETWORK_MARGINS_H

#include "plan/primitive.h"

/* A shorter margin may be filled as if it had so many bytes. */
enum { PXF_MARGIN_SPILL = 16 };

typedef struct pxf_margins {
    pxf_edge edge;
    int32_t left, right; /* pixels to fill on each side */
    int32_t x, width;    /* the column that a row points at, and the image's width */
    ptrdiff_t pixel;     /* bytes in a pixel */
} pxf_margins;

/* Fills the margins of `count` rows that are `stride` bytes apart. Each row holds the pixels that
 * the edge rule repeats. */
void pxf_margins_fill(const pxf_margins *margins, uint8_t *row, ptrdiff_t stride, int32_t count);

#endif

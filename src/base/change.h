/* How a result differs from its source, which tells what is still true of it. */
#ifndef PXF_BASE_CHANGE_H
#define PXF_BASE_CHANGE_H

#include "base/homography.h"
#include "base/recoding.h"

#include <stdint.h>

enum {
    PXF_CHANGE_ENCODING = 1 << 0, /* always: signatures, checksums and offsets do not survive */
    PXF_CHANGE_SIZE = 1 << 1,     /* the width or the height */
    PXF_CHANGE_FRAMING = 1 << 2,  /* anything but scaling the whole: a crop, pad, flip or warp */
    PXF_CHANGE_AXES = 1 << 3,     /* rows have become columns; FRAMING comes with it */
    PXF_CHANGE_VALUES = 1 << 4,   /* samples are computed, beyond the interpolation of geometry */
    PXF_CHANGE_COLOUR_SPACE =
        1 << 5,                   /* the primaries or the transfer curve; VALUES comes with it */
    PXF_CHANGE_CHANNELS = 1 << 6, /* their number */
    PXF_CHANGE_TYPE = 1 << 7,     /* of the samples */
    PXF_CHANGE_PAGES = 1 << 8,    /* some of the pages or frames are left out */

    PXF_CHANGE_GEOMETRY = PXF_CHANGE_SIZE | PXF_CHANGE_FRAMING | PXF_CHANGE_AXES,
    PXF_CHANGE_PIXELS = PXF_CHANGE_GEOMETRY | PXF_CHANGE_VALUES | PXF_CHANGE_CHANNELS,
};

/* The source is the picture as it is stored, before any turning upright. Zeroed means no change. */
typedef struct pxf_change {
    uint32_t kinds;
    uint32_t upright_kinds; /* the same, against the source as it is shown */
    int32_t from[2], to[2]; /* widths and heights */
    bool copies;            /* every sample is one of the source's, or a fill */
    bool mixes_rows;        /* a window reaches up or down */
    bool gathers;           /* pixels come from places that a map or a formula gives */
    bool fills;             /* some may be a fill, as of a pad or a warp */
    bool coloured_fills;    /* and not 0 in every channel */
    pxf_recoding recoding;
    /* If `mapped`, the matrix takes (x, y, 1) of the source to the result. The picture's top left
     * corner is 0, 0, so the centre of its first pixel is 0.5, 0.5. */
    bool mapped;
    pxf_homography matrix;
} pxf_change;

/* Derives the kinds of geometry from the sizes and the matrix, and then `upright_kinds`, for a
 * source with one of EXIF's eight orientations. */
void pxf_change_complete(pxf_change *change, int32_t orientation);

#endif

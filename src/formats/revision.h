/* What EXIF and XMP must be made true of, and the geometry that their fields share. */
#ifndef PXF_FORMATS_REVISION_H
#define PXF_FORMATS_REVISION_H

#include "formats/format.h"

/* The result's colour space, beside the one that the fields describe. */
typedef enum pxf_recolouring { PXF_SAME_COLOURS, PXF_NOW_SRGB, PXF_NOW_OTHER } pxf_recolouring;

/* Check the arena for failure. */
typedef struct pxf_revision {
    const pxf_format *format;
    const pxf_image *shape;
    const pxf_change *change;
    pxf_recolouring colours;
    bool strip_gps;
    pxf_inventory *inventory; /* the writer's */
    pxf_arena *arena;
} pxf_revision;

/* Names a field that is left out because it is no longer true. */
void pxf_revision_strike(const pxf_revision *revision, const char *name);

/* A rectangle by its centre and size, in pixels. */
typedef struct pxf_area {
    double centre[2], size[2];
} pxf_area;

/* Moves an area of the source to its bounds in the result, cut to the picture. False if its centre
 * falls outside, or the change cannot be followed. */
bool pxf_change_move_area(const pxf_change *change, pxf_area *area);

/* The result's pixels for each of the source's, along the result's rows and down its columns.
 * False if that is unknown, or differs from place to place. */
bool pxf_change_scales(const pxf_change *change, double scales[2]);

#endif

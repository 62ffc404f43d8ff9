/* What XMP says of the pixels, and keeping that true. Check the arena for failure. */
#ifndef PXF_FORMATS_XMP_H
#define PXF_FORMATS_XMP_H

#include "formats/revision.h"
#include "formats/xmp_tree.h"

/* Fills in the orientation where nothing else gave one, and lists the pictures inside the XMP. */
void pxf_xmp_read(pxf_metadata *metadata, pxf_arena *arena);

/* Updates or removes the properties that the revision makes false. */
void pxf_xmp_revise(pxf_xmp *xmp, const pxf_revision *revision);

/* The part of that for properties that hold positions in the picture. */
void pxf_xmp_revise_geometry(pxf_xmp *xmp, const pxf_revision *revision);

/* Whether the format has no place of its own for some IPTC or text that is still to be written. */
bool pxf_xmp_is_wanted(const pxf_revision *revision);

/* Adds those as their standard properties, and marks them as kept. */
void pxf_xmp_adopt(pxf_xmp *xmp, const pxf_revision *revision);

#endif

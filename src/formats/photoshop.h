/* Photoshop's image resources: the records in which JPEG and TIFF hold IPTC, paths and more. Check
 * the arena for failure. */
#ifndef PXF_FORMATS_PHOTOSHOP_H
#define PXF_FORMATS_PHOTOSHOP_H

#include "formats/format.h"

/* Lists the resources, which must live as long as the metadata. */
void pxf_photoshop_list(pxf_metadata *metadata, pxf_blob resources, pxf_arena *arena);

/* The resources that are still true, which it marks as kept. */
pxf_blob pxf_photoshop_gather(const pxf_metadata *metadata, bool with_iptc, pxf_arena *arena);

#endif

/* The parts of EXIF and XMP that describe the pixels. Damaged parts are passed over. */
#ifndef PXF_FORMATS_EXIF_H
#define PXF_FORMATS_EXIF_H

#include "formats/ifd.h"

/* Fills in the orientation and the resolution where the file itself gave none. */
void pxf_exif_read(pxf_metadata *metadata);
void pxf_exif_read_directory(const pxf_ifd_file *file, uint64_t directory, pxf_metadata *metadata);

/* The EXIF as it is if it has a resolution, else made anew with one. Check the arena for failure.
 */
pxf_blob pxf_exif_with_resolution(const pxf_metadata *metadata, pxf_arena *arena);

/* Copies for an upright picture of the size of `shape`. The EXIF loses its thumbnail, which would
 * show the picture as it was. Check the arena for failure. */
pxf_blob pxf_exif_upright(const pxf_metadata *metadata, const pxf_image *shape, pxf_arena *arena);
pxf_blob pxf_xmp_upright(pxf_blob xmp, const pxf_image *shape, pxf_arena *arena);

#endif

/* The parts of EXIF that describe the pixels. Damaged parts are passed over. */
#ifndef PXF_FORMATS_EXIF_H
#define PXF_FORMATS_EXIF_H

#include "formats/ifd.h"
#include "formats/revision.h"

/* Fills in the orientation and the resolution where the file itself gave none. */
void pxf_exif_read(pxf_metadata *metadata);
void pxf_exif_read_directory(const pxf_ifd_file *file, uint64_t directory, pxf_metadata *metadata);

/* The EXIF as it is if it has a resolution, else made anew with one. Check the arena for failure.
 */
pxf_blob pxf_exif_with_resolution(const pxf_metadata *metadata, pxf_arena *arena);

/* --- exif_revise.c --- */

/* Cameras say so in place of embedding a profile. */
bool pxf_exif_says_adobe_rgb(pxf_blob exif);
bool pxf_exif_has_thumbnail(pxf_blob exif);

/* A copy that is true of the upright result. It loses its thumbnail, which would show the picture
 * as it was. Empty if the EXIF is too damaged to be changed. */
pxf_blob pxf_exif_revise(pxf_blob given, const pxf_revision *revision);

#endif

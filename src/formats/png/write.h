/* The parts of a PNG around its pixels, which stills and animations have in common. */
#ifndef PXF_FORMATS_PNG_WRITE_H
#define PXF_FORMATS_PNG_WRITE_H

#include "formats/png/metadata.h"

/* A chunk whose data is `prefix` and then `data`. */
pxf_status pxf_png_write_chunk(pxf_writer *writer, const char *type, pxf_blob prefix, pxf_blob data,
                               pxf_error *error);

/* The signature and IHDR. */
pxf_status pxf_png_write_header(pxf_writer *writer, const pxf_png_form *form, pxf_error *error);

/* All other chunks before the pixels, and all after them. */
pxf_status pxf_png_write_metadata(pxf_writer *writer, const pxf_png_form *form, pxf_error *error);
pxf_status pxf_png_write_end(pxf_writer *writer, pxf_error *error);

#endif

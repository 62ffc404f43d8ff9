/* Writing progressive JPEG. Each scan covers the whole picture, so libjpeg holds all of it. */
#ifndef PXF_FORMATS_JPEG_PROGRESSIVE_H
#define PXF_FORMATS_JPEG_PROGRESSIVE_H

#include "formats/codec.h"

typedef struct pxf_jpeg_progressive pxf_jpeg_progressive;

/* Close the result, after a failure too. */
pxf_status pxf_jpeg_progressive_open(pxf_writer *writer, pxf_jpeg_progressive **encoder,
                                     pxf_error *error);

/* Takes the strip's rows. The last ones write all that follows the file's segments. */
pxf_status pxf_jpeg_progressive_write(pxf_jpeg_progressive *encoder, const pxf_strip *strip,
                                      pxf_error *error);

/* Accepts NULL. */
void pxf_jpeg_progressive_close(pxf_jpeg_progressive *encoder);

#endif

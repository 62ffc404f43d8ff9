/* What a JPEG's writer puts around the pixels: segments before them, and a trailer after. */
#ifndef PXF_FORMATS_JPEG_METADATA_H
#define PXF_FORMATS_JPEG_METADATA_H

#include "formats/codec.h"

/* Starts the file. `index_at` becomes where the trailer's index lies in it; 0 if there is none. */
pxf_status pxf_jpeg_write_head(pxf_writer *writer, int64_t *index_at, pxf_error *error);

/* After the end marker. */
pxf_status pxf_jpeg_write_trailer(pxf_writer *writer, int64_t index_at, pxf_error *error);

#endif

/* The pixels of a plain PNG, without interlacing, palette or colour key, by ISA-L: more than twice
 * as fast as libpng over zlib. */
#ifndef PXF_FORMATS_PNG_ROWS_H
#define PXF_FORMATS_PNG_ROWS_H

#include "formats/png/chunks.h"

typedef struct pxf_png_rows pxf_png_rows;

/* The input stands after `head`, which starts the first IDAT chunk. The reader frees the result. */
pxf_status pxf_png_rows_open(pxf_reader *reader, pxf_png_chunks *chunks,
                             const uint8_t head[PXF_PNG_CHUNK_HEAD], pxf_png_rows **png,
                             pxf_error *error);
pxf_status pxf_png_rows_read(pxf_png_rows *png, uint8_t *rows, ptrdiff_t stride, int32_t count,
                             pxf_error *error);

#endif

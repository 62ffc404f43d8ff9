/* The walk over those of a PNG's chunks that the pixels do not depend on. libpng never sees them.
 */
#ifndef PXF_FORMATS_PNG_CHUNKS_H
#define PXF_FORMATS_PNG_CHUNKS_H

#include "formats/png/metadata.h"

/* A chunk is a length and a type, its data, and a checksum. */
enum { PXF_PNG_CHUNK_HEAD = 8, PXF_PNG_CHUNK_TAIL = 4 };

/* The flaw of a file whose pixels go on after the last row. */
#define PXF_PNG_SURPLUS "it has surplus data after its last row"

/* Zeroed at first. */
typedef struct pxf_png_chunks {
    pxf_png_notes notes;
    bool finished; /* all are listed */
} pxf_png_chunks;

/* Lists chunks, until the input stands before one that the pixels need. */
pxf_status pxf_png_chunks_pass(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error);

/* Lists those after the pixels now, if the input can seek: some programs put EXIF there. The input
 * stands after the head of the first IDAT, and stays there. */
pxf_status pxf_png_chunks_look_ahead(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error);

/* After the chunk in which the pixels end. Damage from here on is only a notice. */
pxf_status pxf_png_chunks_finish(pxf_reader *reader, pxf_png_chunks *chunks, pxf_error *error);

#endif

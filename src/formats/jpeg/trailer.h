/* What follows a JPEG's end: further pictures, a gain map, a clip, or a maker's own data. */
#ifndef PXF_FORMATS_JPEG_TRAILER_H
#define PXF_FORMATS_JPEG_TRAILER_H

#include "formats/jpeg/segments.h"

/* A part of the trailer has the code PXF_JPEG_END, and above that its place in the index, if any.
 * The segments that announce the trailer are parts too, which are never missed on their own. */
enum { PXF_JPEG_ENTRY_SHIFT = 8 };

static inline bool pxf_jpeg_in_trailer(const pxf_part *part)
{
    return (part->code & UINT8_MAX) == PXF_JPEG_END;
}

/* The index is Multi-Picture Format's: a TIFF directory with a table of entries. */
enum { PXF_JPEG_ENTRY_BYTES = 16, PXF_JPEG_ENTRY_SIZE = 4, PXF_JPEG_ENTRY_OFFSET = 8 };

typedef struct pxf_jpeg_index {
    bool big_endian;
    uint32_t count; /* of the entries; 0 if the index is damaged */
    size_t entries; /* these three are positions in the index */
    size_t table_size_field, count_field;
} pxf_jpeg_index;

pxf_jpeg_index pxf_jpeg_index_open(pxf_blob index);

/* Takes the rest of the reader's input, and lists it. Unless it is `whole`, the input stands
 * somewhere inside the trailer, and no writer may keep it. */
pxf_status pxf_jpeg_trailer_list(pxf_reader *reader, const pxf_jpeg_segments *segments, bool whole,
                                 pxf_error *error);

#endif

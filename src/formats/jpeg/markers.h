/* JPEG's markers, and the walk from one to the next that libjpeg does not offer. */
#ifndef PXF_FORMATS_JPEG_MARKERS_H
#define PXF_FORMATS_JPEG_MARKERS_H

#include "formats/codec.h"

enum {
    PXF_JPEG_NO_MARKER = 0,
    PXF_JPEG_FRAME = 0xc0,
    PXF_JPEG_RESTART = 0xd0, /* the first of eight */
    PXF_JPEG_START = 0xd8,
    PXF_JPEG_END = 0xd9,
    PXF_JPEG_SCAN = 0xda,
    PXF_JPEG_APP = 0xe0, /* the first of sixteen */
    PXF_JPEG_COMMENT = 0xfe,
};

/* A segment is a marker, a length that counts itself, and at most so many bytes of data. */
enum { PXF_JPEG_MARKER_BYTES = 2, PXF_JPEG_LENGTH_BYTES = 2, PXF_JPEG_MAX_DATA = 65533 };

static inline bool pxf_jpeg_is_metadata(int marker)
{
    return (marker & 0xf0) == PXF_JPEG_APP || marker == PXF_JPEG_COMMENT;
}

static inline bool pxf_jpeg_is_restart(int marker)
{
    return (marker & 0xf8) == PXF_JPEG_RESTART;
}

/* Writes a segment whose data is `head` and then `body`. */
pxf_status pxf_jpeg_write_segment(pxf_output *output, int marker, pxf_blob head, pxf_blob body,
                                  pxf_error *error);

/* A marker, and the bytes before it that belong to no segment. */
typedef struct pxf_jpeg_gap {
    int marker; /* none at the end of the input */
    uint64_t size;
    uint8_t first;
    bool varied;  /* the bytes are not all alike */
    bool stuffed; /* 0xff and then 0 is among them, as in a scan */
} pxf_jpeg_gap;

/* Takes everything up to the next marker, and the marker. */
pxf_status pxf_jpeg_next_marker(pxf_input *input, pxf_jpeg_gap *gap, pxf_error *error);

/* After `marker`: takes its segment and shows the data, as pxf_input_peek does. It takes nothing,
 * and `data` is NULL, unless the marker is one that has a segment and another marker follows. */
pxf_status pxf_jpeg_take_segment(pxf_input *input, int marker, pxf_blob *data, pxf_error *error);

/* Walks over segments and scans, up to and including the marker that ends the picture or is none of
 * JPEG's. `visit`, which may be NULL, gets each segment. */
typedef pxf_status pxf_jpeg_visitor(void *user, int marker, pxf_blob data, pxf_error *error);
pxf_status pxf_jpeg_walk(pxf_input *input, pxf_jpeg_visitor *visit, void *user, int *last_marker,
                         pxf_error *error);

#endif

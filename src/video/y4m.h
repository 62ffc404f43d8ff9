/* The header line of YUV4MPEG2 streams. Pure: no I/O. */
#ifndef PXF_VIDEO_Y4M_H
#define PXF_VIDEO_Y4M_H

#include "video/stream.h"

#define PXF_Y4M_MAGIC "YUV4MPEG2"
#define PXF_Y4M_FRAME "FRAME"

/* The longest header line, of the stream or of a frame. */
enum { PXF_Y4M_MAX_LINE = 1024 };

typedef struct pxf_y4m_header {
    pxf_image shape;
    bool luma_only; /* limited-range gray: `shape` is YUV, but frames have no chroma planes */
    pxf_ratio rate, aspect;
    pxf_fields fields;
    size_t length; /* of the line, with its end */
} pxf_y4m_header;

bool pxf_y4m_signed(const uint8_t *bytes, size_t size);

/* Takes any bytes. A sample format that only FFmpeg reads is PXF_ERROR_UNSUPPORTED. */
pxf_status pxf_y4m_parse(const uint8_t *bytes, size_t size, pxf_y4m_header *header,
                         pxf_error *error);

/* The nearest shape that the format has. */
pxf_image pxf_y4m_fit(const pxf_image *shape);

/* Writes the line for a shape that fits, and returns its length. */
size_t pxf_y4m_print(const pxf_y4m_header *header, char line[PXF_Y4M_MAX_LINE]);

#endif

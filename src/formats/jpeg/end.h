/* What lies between a JPEG's last pixel and its end, and what that says of the pixels. A scan has
 * no checksum, so only its stopping at the right place shows that the decoder kept its way. */
#ifndef PXF_FORMATS_JPEG_END_H
#define PXF_FORMATS_JPEG_END_H

#include "formats/jpeg/markers.h"

/* So many stray bytes after a scan are a camera's padding, as are any that are all alike. */
enum { PXF_JPEG_MOST_STRAY = 4 };

/* libjpeg holds at most so many bytes that it has not used. */
enum { PXF_JPEG_READ_AHEAD = 8 };

/* How much of a scan's end is looked at. */
enum { PXF_JPEG_LOOK_BACK = 256 };

typedef struct pxf_jpeg_scan_end {
    pxf_blob taken;  /* the decoder's last bytes, which the reader's input stands after */
    int marker;      /* that it has met in reading ahead, if any */
    bool arithmetic; /* such a scan may end early, so a cut cannot be told */
    bool has_stray;  /* it is known to have had no use for the last of those bytes */
} pxf_jpeg_scan_end;

typedef enum pxf_jpeg_ending {
    PXF_JPEG_ENDS,    /* the input stands after the end marker */
    PXF_JPEG_STOPS,   /* there is no end marker, and nothing else */
    PXF_JPEG_RUNS_ON, /* there is none, and the input stands inside a trailer */
} pxf_jpeg_ending;

/* Takes the marker that must follow a scan's run of this number, from 0, if it is not the last. */
pxf_status pxf_jpeg_read_restart(pxf_reader *reader, pxf_jpeg_scan_end end, uint32_t number,
                                 pxf_error *error);

/* Takes what follows the last scan. `visit` gets the segments there. */
pxf_status pxf_jpeg_read_end(pxf_reader *reader, pxf_jpeg_scan_end end, pxf_jpeg_visitor *visit,
                             pxf_jpeg_ending *ending, pxf_error *error);

#endif

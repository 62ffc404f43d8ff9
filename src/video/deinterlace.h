/* Makes a progressive frame from the first field of an interlaced one. */
#ifndef PXF_VIDEO_DEINTERLACE_H
#define PXF_VIDEO_DEINTERLACE_H

#include "video/stream.h"

/* All are resolved host images of one shape. Either neighbour may be NULL. */
void pxf_deinterlace_frame(const pxf_image *before, const pxf_image *frame, const pxf_image *after,
                           pxf_fields fields, const pxf_image *result);

#endif

/* Interlaced 4:2:0, whose chroma rows belong to the two fields in turn. A chain takes neighbouring
 * rows to share their chroma, so it is given such a frame as 4:2:2. */
#ifndef PXF_VIDEO_FIELDS_H
#define PXF_VIDEO_FIELDS_H

#include "video/stream.h"

/* Whether frames of this shape need that when they are interlaced. */
bool pxf_fields_share_chroma(const pxf_image *shape);

/* Describes `frame` as 4:2:2, with its own luma and with chroma that is kept in `room`. That starts
 * zeroed and is for pxf_image_destroy. A shape without pixels gives one. */
pxf_status pxf_fields_view(const pxf_image *frame, pxf_image *room, pxf_image *view,
                           pxf_error *error);

/* Repeats each chroma row of the frame for the two rows of its field; and takes their mean. */
void pxf_fields_spread(const pxf_image *frame, const pxf_image *view);
void pxf_fields_gather(const pxf_image *view, const pxf_image *frame);

#endif

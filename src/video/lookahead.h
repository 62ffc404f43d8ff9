/* Stands between a reader and its caller, with the frame before and the frame after at hand. It
 * drops or repeats frames to reach a rate, and deinterlaces them. */
#ifndef PXF_VIDEO_LOOKAHEAD_H
#define PXF_VIDEO_LOOKAHEAD_H

#include "video/stream.h"

/* While the reader's first frame is described. The video's `lookahead` must be closed whatever this
 * returns; its first frame then comes from pxf_lookahead_ops. */
pxf_status pxf_lookahead_open(pxf_video *video, pxf_error *error);

extern const pxf_frames_ops pxf_lookahead_ops;

#endif

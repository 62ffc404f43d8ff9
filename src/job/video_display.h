/* The steps that make a video's frames look right in an output that lacks HDR, or a pixel aspect.
 */
#ifndef PXF_JOB_VIDEO_DISPLAY_H
#define PXF_JOB_VIDEO_DISPLAY_H

#include "job/video_outlet.h"

/* Adds them to the outlet's chain, once that turns frames upright. `type` is that of a still. */
pxf_status pxf_outlet_suit_display(pxf_video_outlet *outlet, pxf_type type, pxf_error *error);

/* Puts a step at a chain's start that makes the pixels of this video square, unless they are. */
pxf_status pxf_chain_square_pixels(pxf_chain *chain, const pxf_video *video, pxf_error *error);

#endif

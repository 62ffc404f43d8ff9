/* When the frames of an animation are shown. */
#ifndef PXF_VIDEO_TIMELINE_H
#define PXF_VIDEO_TIMELINE_H

#include "video/stream.h"

/* Gives the video the animation's frames, times and rate. With a rate in its options, the frames
 * are shown evenly at that. The animation outlives the video. */
pxf_status pxf_timeline_open(pxf_video *video, const pxf_animation *animation, pxf_error *error);

/* As pxf_frames_index_at and pxf_frames_stamp, but by the video's `times` if it has any. */
int64_t pxf_timeline_index_at(const pxf_video *video, double seconds);
void pxf_timeline_stamp(pxf_video *video, int64_t index);

#endif

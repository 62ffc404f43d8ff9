/* The part of a job that runs a chain over frames. */
#ifndef PXF_JOB_VIDEO_JOB_H
#define PXF_JOB_VIDEO_JOB_H

#include "job/job.h"
#include "video/detect.h"

/* Judges by names alone: the target is a video container or a numbered sequence, or the
 * input, which may be NULL, is a camera, a URL or a sequence. */
bool pxf_video_job_wanted(const char *input, const pxf_job_target *target);

/* A video into a still format gives one frame, and a still image into a video is repeated.
 * `opened` is the input, if it has only been peeked at or `reader` is open on it, or NULL.
 *
 * When `progress` returns false, the frames so far become finished files. That is how a camera's
 * recording ends, so it gives PXF_OK; any other input gives PXF_ERROR_CANCELLED. */
pxf_status pxf_video_job_run(pxf_job *job, pxf_input *opened, pxf_reader *reader, pxf_error *error);

#endif

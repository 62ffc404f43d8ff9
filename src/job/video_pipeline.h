/* Frames from a source through chains to sinks, with reading, filtering and writing each on threads
 * of their own. All memory for frames is made once and goes round in a ring. */
#ifndef PXF_JOB_VIDEO_PIPELINE_H
#define PXF_JOB_VIDEO_PIPELINE_H

#include "job/video_outlet.h"

typedef struct pxf_pipeline_request {
    pxf_job *job;
    pxf_video *source;
    pxf_video_outlet *outlets; /* one for each of the job's targets */
    bool follows_clips;        /* the source repeats a picture until the second inputs end */
} pxf_pipeline_request;

/* Runs until the source ends or fails, the limits are reached or the caller stops it, and leaves
 * the sinks to be finished. `source_failed` is set if the failure is the source's, in which case
 * the frames before it have been written. */
pxf_status pxf_pipeline_run(const pxf_pipeline_request *request, bool *source_failed,
                            pxf_error *error);

#endif

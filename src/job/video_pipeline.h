/* Frames from a source through a chain to a sink, with reading, filtering and writing each on
 * threads of their own. All memory for frames is made once and goes round in a ring. */
#ifndef PXF_JOB_VIDEO_PIPELINE_H
#define PXF_JOB_VIDEO_PIPELINE_H

#include "video/sink.h"
#include "video/source.h"

#include <pixfuse/io.h>
#include <pthread.h>

/* Tells the caller of progress, and passes a request to stop on to whoever waits. */
typedef struct pxf_video_watch {
    const pxf_io_options *options;
    pthread_t thread; /* the caller's, and the only one to call back */
    pxf_progress progress;
    atomic_bool stopped; /* by the caller */
    atomic_bool failed;
} pxf_video_watch;

/* For pxf_video_options.cancelled. Whether the work should end; any thread may ask. */
bool pxf_video_watch_poll(void *watch);

typedef struct pxf_pipeline_request {
    pxf_video *source;
    pxf_chain *chain; /* cloned for each filtering thread */
    pxf_video_sink *sink;
    int64_t limit; /* of frames */
    pxf_video_watch *watch;
} pxf_pipeline_request;

/* Runs until the source ends or fails, the limit is reached or the caller stops it, and leaves the
 * sink to be finished. `source_failed` is set if the failure is the source's, in which case the
 * frames before it have been written. */
pxf_status pxf_pipeline_run(const pxf_pipeline_request *request, bool *source_failed,
                            pxf_error *error);

#endif

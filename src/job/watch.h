/* Tells the caller of a job over frames of its progress, and passes a request to stop on to whoever
 * waits. */
#ifndef PXF_JOB_WATCH_H
#define PXF_JOB_WATCH_H

#include <pixfuse/io.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct pxf_video_watch {
    const pxf_io_options *options;
    pthread_t thread; /* the caller's, and the only one to call back */
    pxf_progress progress;
    atomic_bool stopped; /* by the caller */
    atomic_bool failed;
} pxf_video_watch;

/* For pxf_video_options.cancelled. Whether the work should end; any thread may ask. */
static inline bool pxf_video_watch_poll(void *watch)
{
    pxf_video_watch *self = watch;
    const pxf_io_options *options = self->options;
    if (options->progress && !self->stopped && pthread_equal(pthread_self(), self->thread))
        self->stopped = !options->progress(options->user, &self->progress);
    return self->stopped || self->failed;
}

#endif

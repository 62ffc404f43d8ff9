/* Waiting that wakes often enough to notice a request to stop. */
#ifndef PXF_VIDEO_WAIT_H
#define PXF_VIDEO_WAIT_H

#include <pthread.h>
#include <time.h>

static inline void pxf_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    enum { NANOSECONDS = 50 * 1000 * 1000, PER_SECOND = 1000 * 1000 * 1000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + NANOSECONDS) / PER_SECOND;
    until.tv_nsec = (until.tv_nsec + NANOSECONDS) % PER_SECOND;
    pthread_cond_timedwait(condition, lock, &until);
}

#endif

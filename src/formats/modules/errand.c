#include "formats/modules/errand.h"

#include "base/system.h"

#include <stdlib.h>
#include <time.h>

enum { WATCH_NANOSECONDS = 50000000, SECOND = 1000000000 };

/* Freed by whichever side is the last to need it. */
typedef struct shared {
    pxf_errand errand;
    void *work;
    pxf_status status;
    pxf_error error;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool ended, abandoned;
} shared;

static void destroy(shared *call)
{
    pthread_cond_destroy(&call->changed);
    pthread_mutex_destroy(&call->lock);
    free(call);
}

static void *run_call(void *argument)
{
    shared *call = argument;
    call->status = call->errand.run(call->work, &call->error);
    pthread_mutex_lock(&call->lock);
    call->ended = true;
    bool abandoned = call->abandoned;
    pthread_cond_signal(&call->changed);
    pthread_mutex_unlock(&call->lock);
    if (abandoned) {
        call->errand.release(call->work);
        destroy(call);
    }
    return NULL;
}

/* False if the call has been abandoned, and is no longer ours. */
static bool await_call(shared *call, pxf_watch watch)
{
    for (;;) {
        bool stop = watch.cancelled(watch.user);
        struct timespec until;
        timespec_get(&until, TIME_UTC);
        until.tv_nsec += WATCH_NANOSECONDS;
        until.tv_sec += until.tv_nsec / SECOND;
        until.tv_nsec %= SECOND;
        pthread_mutex_lock(&call->lock);
        if (!call->ended && !stop)
            pthread_cond_timedwait(&call->changed, &call->lock, &until);
        bool ended = call->ended;
        call->abandoned = stop && !ended;
        pthread_mutex_unlock(&call->lock);
        if (ended || stop)
            return ended;
    }
}

pxf_status pxf_errand_run(pxf_errand errand, void **work, pxf_watch watch, pxf_error *error)
{
    if (!watch.cancelled)
        return errand.run(*work, error);
    shared *call = malloc(sizeof *call);
    if (!call)
        return pxf_fail_memory(error, "a codec's thread");
    *call = (shared){.errand = errand, .work = *work};
    pthread_mutex_init(&call->lock, NULL);
    pthread_cond_init(&call->changed, NULL);
    pthread_t thread;
    if (!pxf_thread_start(&thread, run_call, call)) {
        destroy(call);
        return errand.run(*work, error);
    }
    if (!await_call(call, watch)) {
        pthread_detach(thread);
        *work = NULL;
        return pxf_fail(error, PXF_ERROR_CANCELLED, "stopped");
    }
    pthread_join(thread, NULL);
    pxf_status status = call->status;
    if (status != PXF_OK)
        pxf_error_set(error, status, "%s", call->error.message);
    destroy(call);
    return status;
}

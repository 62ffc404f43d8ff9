/* How work that is under way learns that its caller has cancelled it. */
#ifndef PXF_BASE_WATCH_H
#define PXF_BASE_WATCH_H

#include <stdbool.h>

/* Zeroed if the work cannot be cancelled. */
typedef struct pxf_watch {
    bool (*cancelled)(void *user);
    void *user;
} pxf_watch;

static inline bool pxf_watch_says_stop(const pxf_watch *watch)
{
    return watch->cancelled && watch->cancelled(watch->user);
}

#endif

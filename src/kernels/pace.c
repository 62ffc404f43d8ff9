#include "kernels/pace.h"

#include "base/system.h"

#include <math.h>

enum {
    FIRST_ITEMS = 1 << 15, /* enough to keep a GPU busy */
    GROWTH = 4,            /* of a part over the one before, and of a grid over the one timed */
};

/* Parts aim well below the limit, since a kernel may take longer on other pixels. */
static const double AIMED_SECONDS = PXF_LONGEST_DISPATCH / GROWTH;

/* The same for a run that may be cancelled, whose caller should not notice the wait. */
static const double WATCHED_SECONDS = 0.008;

static double aimed_seconds(const pxf_watch *watch)
{
    return watch->cancelled ? WATCHED_SECONDS : AIMED_SECONDS;
}

static pxf_status run_timed(pxf_pace *pace, pxf_queue *queue, const pxf_layers *layers,
                            pxf_error *error)
{
    const pxf_watch *watch = pxf_queue_get_watch(queue);
    const double aimed = aimed_seconds(watch);
    double items = FIRST_ITEMS, slowest = 0, all_seconds = 0;
    PXF_TRY(pxf_queue_finish(queue, error));
    for (int64_t first = 0, count; first < layers->count; first += count) {
        if (pxf_watch_says_stop(watch))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "the run was stopped");
        count = (int64_t)fmin(fmax(items / layers->items, 1), (double)(layers->count - first));
        const double start = pxf_seconds();
        PXF_TRY(layers->dispatch(layers->context, first, count, error));
        PXF_TRY(pxf_queue_finish(queue, error));
        const double seconds = pxf_seconds() - start, done = (double)count * layers->items;
        items = done * fmin(aimed / seconds, GROWTH);
        all_seconds += seconds;
        /* A short part is mostly the cost of starting and waiting. */
        if (first > 0 && seconds > aimed / GROWTH)
            slowest = fmax(slowest, seconds / done);
    }
    pace->items = (double)layers->count * layers->items;
    pace->item_seconds = fmax(slowest, all_seconds / pace->items);
    return PXF_OK;
}

pxf_status pxf_pace_run(pxf_pace *pace, pxf_queue *queue, const pxf_layers *layers,
                        pxf_error *error)
{
    const double items = (double)layers->count * layers->items;
    const pxf_watch *watch = pxf_queue_get_watch(queue);
    const bool watched =
        watch->cancelled || pxf_gpu_get_limits(pxf_queue_gpu(queue))->dispatch_work > 0;
    const bool is_short =
        items <= GROWTH * pace->items && items * pace->item_seconds <= aimed_seconds(watch);
    if (!watched || is_short || layers->count == 1 || items <= FIRST_ITEMS)
        return layers->dispatch(layers->context, 0, layers->count, error);
    return run_timed(pace, queue, layers, error);
}

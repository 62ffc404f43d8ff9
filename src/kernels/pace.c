#include "kernels/pace.h"

#include "base/system.h"

#include <math.h>

enum {
    FIRST_ITEMS = 1 << 15, /* enough to keep a GPU busy */
    GROWTH = 4,            /* of a part over the one before, and of a grid over the one timed */
};

/* Parts aim well below the limit, since a kernel may take longer on other pixels. */
static const double AIMED_SECONDS = PXF_LONGEST_DISPATCH / GROWTH;

static pxf_status run_timed(pxf_pace *pace, pxf_queue *queue, const pxf_layers *layers,
                            pxf_error *error)
{
    double items = FIRST_ITEMS, slowest = 0, all_seconds = 0;
    PXF_TRY(pxf_queue_finish(queue, error));
    for (int64_t first = 0, count; first < layers->count; first += count) {
        count = (int64_t)fmin(fmax(items / layers->items, 1), (double)(layers->count - first));
        const double start = pxf_seconds();
        PXF_TRY(layers->dispatch(layers->context, first, count, error));
        PXF_TRY(pxf_queue_finish(queue, error));
        const double seconds = pxf_seconds() - start, done = (double)count * layers->items;
        items = done * fmin(AIMED_SECONDS / seconds, GROWTH);
        all_seconds += seconds;
        /* A short part is mostly the cost of starting and waiting. */
        if (first > 0 && seconds > AIMED_SECONDS / GROWTH)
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
    const bool watched = pxf_gpu_get_limits(pxf_queue_gpu(queue))->dispatch_work > 0;
    const bool is_short =
        items <= GROWTH * pace->items && items * pace->item_seconds <= AIMED_SECONDS;
    if (!watched || is_short || layers->count == 1 || items <= FIRST_ITEMS)
        return layers->dispatch(layers->context, 0, layers->count, error);
    return run_timed(pace, queue, layers, error);
}

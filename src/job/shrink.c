#include "job/shrink.h"

#include "job/row_sums.h"

/* Holding a shrink's source rows is faster than summing them, up to about this size. */
enum { MOST_WINDOW_BYTES = 8 << 20 };

typedef struct halves {
    int32_t step;
    pxf_route front; /* its `clone` is NULL unless the chain is to be halved */
    pxf_resample_axis down;
} halves;

/* The source's rows that one row of the route's result is made from. */
static pxf_status held_bytes(const pxf_route *route, uint64_t *bytes, pxf_error *error)
{
    const pxf_rect row = {0, route->result.height / 2, route->result.width, 1};
    pxf_rect needed;
    const pxf_run_options moment = pxf_source_moment(route->source);
    PXF_TRY(
        pxf_chain_needs_with(route->chain, &route->picture, &moment, row, &needed, NULL, error));
    *bytes = (uint64_t)needed.height * pxf_image_row_bytes(&route->source->image);
    return PXF_OK;
}

/* `held` is what the whole chain would hold. */
static bool has_costly_window(const pxf_route *route, const pxf_resample_axis *down, uint64_t held)
{
    if (down->taps < 2 || down->extent <= (int64_t)down->to * PXF_PIXEL_PARTS)
        return false;
    const double window = (double)pxf_image_bytes(&route->source->image) * down->taps / down->from;
    return window > MOST_WINDOW_BYTES || held > pxf_budget_left(route->source->budget) / 2;
}

static pxf_status try_step(const pxf_route *route, uint64_t held, halves *split, pxf_error *error)
{
    const pxf_image input = pxf_image_shape(&route->source->image);
    const pxf_resample_axis *down = &split->down;
    pxf_route *front = &split->front;
    /* A front may fail where the whole does not: of bands, it may make colour that a later step
     * makes gray. */
    pxf_status status = pxf_chain_first_half(route->chain, split->step, &input, &front->clone,
                                             &front->result, &split->down, NULL);
    front->chain = front->clone;
    front->result.type = PXF_F32;
    if (status == PXF_OK && has_costly_window(route, down, held)) {
        uint64_t front_held;
        PXF_TRY(held_bytes(front, &front_held, error));
        if (front_held + pxf_row_sums_bytes(&front->result, down) < held / 2)
            return PXF_OK;
    }
    pxf_chain_destroy(front->clone);
    front->clone = NULL;
    return PXF_OK;
}

static pxf_status choose_halves(const pxf_route *route, halves *split, pxf_error *error)
{
    const uint64_t little = PXF_MIN(MOST_WINDOW_BYTES, pxf_budget_left(route->source->budget) / 2);
    /* The halves are found for the time 0. */
    const bool may_split = route->source->reader && !route->band_chain &&
                           !(route->source->frame && pxf_chain_uses(route->chain) & PXF_USES_CLOCK);
    for (; may_split && split->step < pxf_chain_length(route->chain); split->step++) {
        uint64_t held = 0;
        if (pxf_chain_has_halves(route->chain, split->step))
            PXF_TRY(held_bytes(route, &held, error));
        if (held > little)
            PXF_TRY(try_step(route, held, split, error));
        if (split->front.clone)
            break;
    }
    return PXF_OK;
}

static pxf_status add_rows(void *sums, const void *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    (void)error;
    for (int32_t y = 0; y < count; y++)
        pxf_row_sums_add(sums, (const float *)((const uint8_t *)rows + stride * y));
    return PXF_OK;
}

/* The front has reported all the progress, but the back can still be stopped. */
static bool report_all_done(void *user, const pxf_progress *progress)
{
    (void)progress;
    const pxf_route *front = user;
    const pxf_progress done = {.done = front->result.height, .total = front->result.height};
    return front->settings->progress(front->settings->user, &done);
}

static pxf_status run_back(const pxf_route *route, halves *split, const pxf_image *sums,
                           const pxf_row_sink *sink, pxf_error *error)
{
    pxf_job_source blank = pxf_source_blank(route->source);
    pxf_io_options settings = *route->settings;
    settings.progress = settings.progress ? report_all_done : NULL;
    settings.user = &split->front;
    pxf_route back = *route;
    back.source = &blank;
    back.settings = &settings;
    pxf_status status = pxf_chain_second_half(route->chain, split->step, sums, &back.chain, error);
    if (status == PXF_OK)
        status = pxf_stream_run(&back, sink, error);
    pxf_chain_destroy(back.chain);
    return status;
}

static pxf_status run_halves(const pxf_route *route, halves *split, const pxf_row_sink *sink,
                             pxf_error *error)
{
    const pxf_route *front = &split->front;
    PXF_TRY(pxf_source_hold(route->source, pxf_row_sums_bytes(&front->result, &split->down),
                            "the sums of a shrink", error));
    pxf_row_sums sums;
    pxf_status status = pxf_row_sums_open(&sums, &front->result, &split->down, error);
    if (status == PXF_OK)
        status = pxf_stream_run(front, &(pxf_row_sink){add_rows, &sums, 1, NULL}, error);
    if (status == PXF_OK)
        status = run_back(route, split, &sums.result, sink, error);
    pxf_row_sums_close(&sums);
    return status;
}

pxf_status pxf_shrink_or_stream(const pxf_route *route, const pxf_row_sink *sink, pxf_error *error)
{
    halves split = {.front = *route};
    split.front.clone = NULL;
    pxf_status status = choose_halves(route, &split, error);
    if (status == PXF_OK)
        status = split.front.clone ? run_halves(route, &split, sink, error)
                                   : pxf_stream_run(route, sink, error);
    pxf_chain_destroy(split.front.clone);
    return status;
}

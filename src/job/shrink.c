#include "job/shrink.h"

#include "job/row_sums.h"

#include <stdlib.h>

/* Holding a shrink's source rows is faster than summing them, up to about this size. */
enum { MOST_WINDOW_BYTES = 8 << 20 };

typedef struct halves {
    int32_t step;
    pxf_route front; /* its `clone` is NULL unless the chain is to be halved */
    pxf_resample_axis down;
} halves;

struct pxf_course {
    const pxf_route *route;
    const pxf_row_sink *sink;
    pxf_bands bands; /* of the result */

    /* For a chain in halves. */
    halves split;
    pxf_bands front_bands;
    pxf_row_sums sums;
    pxf_route back;
    pxf_job_source blank;
    pxf_io_options back_settings;
};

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
    const bool may_split = route->source->reader && !route->band_chain && !route->stays_whole &&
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

static pxf_status plan_back(pxf_course *self, pxf_error *error)
{
    const pxf_route *route = self->route;
    self->blank = pxf_source_blank(route->source);
    self->back_settings = *route->settings;
    self->back_settings.progress = route->settings->progress ? report_all_done : NULL;
    self->back_settings.user = &self->split.front;
    pxf_route *back = &self->back;
    *back = *route;
    back->source = &self->blank;
    back->settings = &self->back_settings;
    back->clone = NULL;
    PXF_TRY(pxf_chain_second_half(route->chain, self->split.step, &self->sums.result, &back->clone,
                                  error));
    back->chain = back->clone;
    return pxf_bands_plan(back, self->sink->batch_rows, &self->bands, error);
}

static pxf_status plan_halves(pxf_course *self, pxf_error *error)
{
    const pxf_route *front = &self->split.front;
    const pxf_resample_axis *down = &self->split.down;
    PXF_TRY(pxf_source_hold(front->source, pxf_row_sums_bytes(&front->result, down),
                            "the sums of a shrink", error));
    PXF_TRY(pxf_row_sums_open(&self->sums, &front->result, down, error));
    PXF_TRY(pxf_bands_plan(front, 1, &self->front_bands, error));
    return plan_back(self, error);
}

pxf_status pxf_course_plan(const pxf_route *route, const pxf_row_sink *sink, pxf_course **course,
                           pxf_error *error)
{
    pxf_course *self = *course = malloc(sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "a job");
    *self = (pxf_course){.route = route, .sink = sink, .split.front = *route};
    self->split.front.clone = NULL;
    PXF_TRY(choose_halves(route, &self->split, error));
    return self->split.front.clone ? plan_halves(self, error)
                                   : pxf_bands_plan(route, sink->batch_rows, &self->bands, error);
}

pxf_status pxf_course_run(pxf_course *course, pxf_error *error)
{
    if (!course->split.front.clone)
        return pxf_stream_run(course->route, &course->bands, course->sink, error);
    const pxf_row_sink sums = {add_rows, &course->sums, 1, NULL};
    PXF_TRY(pxf_stream_run(&course->split.front, &course->front_bands, &sums, error));
    return pxf_stream_run(&course->back, &course->bands, course->sink, error);
}

void pxf_course_close(pxf_course *course)
{
    if (!course)
        return;
    pxf_chain_destroy(course->back.clone);
    pxf_row_sums_close(&course->sums);
    pxf_chain_destroy(course->split.front.clone);
    free(course->front_bands.spans);
    free(course->bands.spans);
    free(course);
}

#include "job/fan.h"

#include "base/system.h"
#include "engine/frame.h"
#include "job/common.h"
#include "job/shrink.h"
#include "job/tee.h"

#include <stdlib.h>

/* Common pictures are held whole, as floats, and so is their input. Larger ones stream, and are
 * made anew for each result. */
enum { MOST_INPUT_PIXELS = 1 << 25, MOST_COMMON_PIXELS = 1 << 24, BUDGET_PARTS = 8 };

typedef struct fan_lane {
    struct fan *fan;
    pxf_route route;
    pxf_io_options settings; /* with our progress */
    pxf_course *course;
    pxf_progress progress;
    pthread_t thread;
    bool started;
} fan_lane;

typedef struct fan {
    const pxf_job *job;
    fan_lane *lanes;
    int32_t count;
    pxf_job_source **group; /* room for the sources of one tee */
    pxf_common common;
    pthread_mutex_t lock; /* for the lanes' progress, and the rest */
    bool stopped;
    pxf_error failure;
} fan;

/* With the lock held. */
static bool goes_on(fan *self)
{
    const pxf_io_options *settings = &self->job->settings;
    pxf_progress all = {0};
    for (int32_t i = 0; i < self->count; i++) {
        all.done += self->lanes[i].progress.done;
        all.total += self->lanes[i].progress.total;
    }
    if (!self->stopped && settings->progress)
        self->stopped = !settings->progress(settings->user, &all);
    return !self->stopped;
}

static bool note_progress(void *user, const pxf_progress *progress)
{
    fan_lane *one = user;
    pthread_mutex_lock(&one->fan->lock);
    one->progress = *progress;
    const bool go_on = goes_on(one->fan);
    pthread_mutex_unlock(&one->fan->lock);
    return go_on;
}

static bool should_stop(void *user)
{
    fan *self = user;
    pthread_mutex_lock(&self->lock);
    const bool go_on = goes_on(self);
    pthread_mutex_unlock(&self->lock);
    return !go_on;
}

static void end_lane(fan_lane *one, pxf_status status, const pxf_error *error)
{
    fan *self = one->fan;
    pthread_mutex_lock(&self->lock);
    self->stopped |= status != PXF_OK;
    if (status != PXF_OK && self->failure.status == PXF_OK)
        self->failure = *error;
    pthread_mutex_unlock(&self->lock);
    if (one->route.source->tee)
        pxf_tee_leave(one->route.source);
}

static void *run_lane(void *argument)
{
    fan_lane *one = argument;
    pxf_error error;
    end_lane(one, pxf_course_run(one->course, &error), &error);
    return NULL;
}

static pxf_status run_lanes(fan *self, pxf_error *error)
{
    pxf_error no_thread;
    pxf_error_set(&no_thread, PXF_ERROR_MEMORY, "cannot start a thread");
    for (fan_lane *one = self->lanes + 1; one < self->lanes + self->count; one++)
        if (!(one->started = pxf_thread_start(&one->thread, run_lane, one)))
            end_lane(one, no_thread.status, &no_thread);
    run_lane(self->lanes);
    for (int32_t i = 1; i < self->count; i++)
        if (self->lanes[i].started)
            pthread_join(self->lanes[i].thread, NULL);
    if (self->failure.status == PXF_ERROR_CANCELLED)
        return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped, and nothing is written",
                        self->lanes->route.source->name);
    if (self->failure.status != PXF_OK && error)
        *error = self->failure;
    return self->failure.status;
}

static bool may_hold_whole(const fan *self)
{
    const pxf_job_source *first = self->lanes->route.source;
    for (int32_t i = 0; first->reader && i < self->count; i++)
        if (!pxf_sources_read_alike(first, self->lanes[i].route.source))
            return false;
    const pxf_file_info *info = first->reader ? pxf_reader_info(first->reader) : NULL;
    return (!info || (info->shrink <= 1 && info->coding.form == PXF_ROWS_PICTURE)) &&
           !pxf_chain_device(self->job->chain)->options.max_memory &&
           (int64_t)first->image.width * first->image.height <= MOST_INPUT_PIXELS &&
           pxf_image_bytes(&first->image) <= pxf_budget_left(first->budget) / BUDGET_PARTS;
}

static pxf_status open_common(fan *self, pxf_error *error)
{
    if (self->count < self->job->target_count || !may_hold_whole(self))
        return PXF_OK;
    PXF_TRY(pxf_common_open(&self->common, self->job, error));
    const pxf_route *first = &self->lanes->route;
    pxf_chain *chain = self->common.chain;
    if (!chain)
        return PXF_OK;
    pxf_source_dedicate(first->source, first->settings, chain);
    pxf_chain_set_colours(chain, first->chain->colours);
    PXF_TRY(pxf_source_add_turn(first->source, chain, 0, error));
    if (pxf_common_pixels(&self->common, &first->source->image) > MOST_COMMON_PIXELS)
        pxf_common_close(&self->common);
    return PXF_OK;
}

static pxf_status open_tees(fan *self, pxf_error *error)
{
    for (fan_lane *first = self->lanes; first < self->lanes + self->count; first++) {
        pxf_job_source *source = first->route.source;
        if (source->tee || !source->reader)
            continue;
        int32_t count = 0;
        for (fan_lane *one = first; one < self->lanes + self->count; one++)
            if (pxf_sources_read_alike(source, one->route.source))
                self->group[count++] = one->route.source;
        if (count < 2)
            continue;
        pxf_input_watch(source->input, should_stop, self);
        PXF_TRY(pxf_tee_open(self->group, count, self->common.chain != NULL, error));
    }
    return PXF_OK;
}

static pxf_status make_common(fan *self, pxf_error *error)
{
    pxf_job_source *source = self->lanes->route.source;
    pxf_chain *chain = self->common.chain;
    pxf_image input = source->image;
    if (source->tee)
        PXF_TRY(pxf_tee_fill(source->tee, (pxf_watch){should_stop, self}, &input, error));
    const pxf_run_options options = pxf_source_moment(source);
    const uint64_t before = pxf_chain_named_bytes(chain);
    chain->budget = source->budget;
    PXF_TRY(pxf_common_make(&self->common, &input, &options, error));
    PXF_TRY(pxf_source_hold(source, PXF_MAX(pxf_chain_named_bytes(chain), before) - before,
                            "holding the pictures that results share", error));
    for (int32_t i = 0; i < self->count; i++)
        PXF_TRY(pxf_common_serve(&self->common, self->lanes[i].route.chain, error));
    return PXF_OK;
}

static pxf_status run(fan *self, const pxf_branch *branches, pxf_error *error)
{
    for (int32_t i = 0; i < self->count; i++) {
        fan_lane *one = &self->lanes[i];
        const pxf_route *route = branches[i].route;
        *one = (fan_lane){self, *route, *route->settings, .progress.total = route->result.height};
        one->settings.progress = note_progress;
        one->settings.user = one;
        one->route.settings = &one->settings;
        one->route.peers = self->count - 1;
    }
    PXF_TRY(open_common(self, error));
    PXF_TRY(open_tees(self, error));
    if (self->common.chain)
        PXF_TRY(make_common(self, error));
    /* In order and before any starts, lest timing decide what memory is left for each. */
    for (int32_t i = 0; i < self->count; i++)
        PXF_TRY(pxf_course_plan(&self->lanes[i].route, &branches[i].sink, &self->lanes[i].course,
                                error));
    return run_lanes(self, error);
}

static pxf_status run_only_branch(const pxf_branch *branch, pxf_error *error)
{
    pxf_course *course;
    pxf_status status = pxf_course_plan(branch->route, &branch->sink, &course, error);
    if (status == PXF_OK)
        status = pxf_course_run(course, error);
    pxf_course_close(course);
    return status;
}

/* Sources that read alike share one decode, so it makes what any of them needs. */
static pxf_status restrict_readers(const pxf_branch *branches, int32_t count, pxf_error *error)
{
    for (const pxf_branch *one = branches; one < branches + count; one++) {
        const pxf_job_source *source = one->route->source;
        if (!source->reader || !pxf_reader_reads_parts(source->reader))
            continue;
        pxf_rect needed = {0};
        for (const pxf_branch *other = branches; other < branches + count; other++)
            if (other == one || pxf_sources_read_alike(source, other->route->source))
                PXF_TRY(pxf_route_add_needs(other->route, &needed, error));
        pxf_reader_restrict(source->reader, needed);
    }
    return PXF_OK;
}

pxf_status pxf_fan_run(const pxf_job *job, const pxf_branch *branches, int32_t count,
                       pxf_error *error)
{
    PXF_TRY(restrict_readers(branches, count, error));
    if (count <= 1)
        return run_only_branch(branches, error);
    fan self = {.job = job,
                .lanes = calloc((size_t)count, sizeof *self.lanes),
                .count = count,
                .group = calloc((size_t)count, sizeof(pxf_job_source *)),
                .lock = PTHREAD_MUTEX_INITIALIZER};
    const pxf_status status =
        self.lanes && self.group ? run(&self, branches, error) : pxf_fail_memory(error, "a job");
    for (int32_t i = 0; self.lanes && i < count; i++)
        pxf_course_close(self.lanes[i].course);
    for (const pxf_branch *branch = branches; branch < branches + count; branch++) {
        pxf_job_source *source = branch->route->source;
        pxf_chain_unshare(branch->route->chain);
        pxf_tee_close(source->tee);
        if (source->input)
            pxf_input_watch(source->input, NULL, NULL);
    }
    pxf_common_close(&self.common);
    pthread_mutex_destroy(&self.lock);
    free(self.lanes);
    free(self.group);
    return status;
}

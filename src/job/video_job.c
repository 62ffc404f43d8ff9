#include "job/video_job.h"

#include "job/arrays.h"
#include "job/inputs.h"
#include "job/video_losses.h"
#include "job/video_pipeline.h"
#include "video/parts.h"

#include <stdlib.h>

typedef struct video_job {
    pxf_job *job;
    const pxf_io_options *options;
    pxf_video *source;
    pxf_video_outlet *outlets, *end;
    bool follows_clips;
} video_job;

bool pxf_video_job_wanted(const char *input, const pxf_job_target *target)
{
    return !target->format || target->settings.start != 0 ||
           target->settings.deinterlace > PXF_DEINTERLACE_TAGGED ||
           pxf_settings_numbered(&target->settings, target->path) ||
           (input && pxf_video_classify(input, NULL, 0) != PXF_VIDEO_NONE);
}

/* --- The source --- */

static const pxf_format *colours_kept(const pxf_frame_writer *writer)
{
    static const pxf_format encoded = {.name = "video", .cicp = true};
    return writer->stills ? writer->stills : writer->container->muxer ? &encoded : NULL;
}

/* What tells which colours of an image file need no converting, for any of the outputs. */
static const pxf_format *destination(const video_job *self)
{
    if (self->options->strip || self->options->srgb)
        return NULL;
    const pxf_format *first = colours_kept(&self->outlets->sink->writer);
    for (const pxf_video_outlet *one = self->outlets + 1; first && one < self->end; one++) {
        const pxf_format *other = colours_kept(&one->sink->writer);
        if (other != first && !(other && other->profile && first->profile))
            return NULL;
    }
    return first;
}

static pxf_status check_options(const video_job *self, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    const pxf_video *source = self->source;
    pxf_video_kind kind = source->info.kind;
    if (source->path && kind != PXF_VIDEO_CAMERA && (options->width || options->height))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: %s is for cameras and generated pictures; to scale, use "
                        "%s'resize(%d, %d)'",
                        source->name, pxf_option_spelling(options->option_names, "width"),
                        PXF_ADVICE(options->option_names, "{chain} "), options->width,
                        options->height);
    /* Image files are converted as they are read, but of decoded video only HDR is. */
    if (options->srgb && source->stored.depth && !pxf_transfer_is_hdr(source->info.transfer) &&
        (source->metadata.icc.size ||
         !pxf_colours_are_ordinary(source->info.primaries, source->info.transfer)))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "%s: %s cannot convert the colours of video; without it they keep their "
                        "tags",
                        source->name, pxf_option_spelling(options->option_names, "srgb"));
    return PXF_OK;
}

static pxf_status open_source(video_job *self, pxf_input *opened, pxf_reader *reader,
                              pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_frames_request request = {
        .path = self->job->input,
        .opened = opened,
        .reader = reader,
        .max_memory = options->max_memory,
        .destination = destination(self),
        .options = {.width = options->width,
                    .height = options->height,
                    .fps = options->fps,
                    .start = options->start,
                    .duration = options->duration,
                    .deinterlace = options->deinterlace,
                    .threads = options->threads,
                    .max_pixels = options->max_pixels,
                    .cancelled = pxf_video_watch_poll,
                    .user = &self->job->watch,
                    .log = options->log,
                    .option_names = options->option_names},
    };
    PXF_TRY(pxf_frames_open(&request, &self->source, error));
    return check_options(self, error);
}

static pxf_status refuse_page(const video_job *self, pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_FORMAT, "%s: it has %lld frames, so no frame %d",
                    self->source->name,
                    (long long)(self->source->frame.index - self->source->opening.index) + 1,
                    self->options->page);
}

static pxf_status skip_to_page(video_job *self, pxf_error *error)
{
    for (int32_t page = 1; page <= self->options->page; page++) {
        bool ended;
        PXF_TRY(pxf_frames_next(self->source, &ended, error));
        if (ended)
            return refuse_page(self, error);
        if (pxf_video_watch_poll(&self->job->watch))
            return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", self->source->name);
        self->source->held = page == self->options->page;
    }
    return PXF_OK;
}

/* One picture, or black, lasts for the frames that are asked for, or as long as the second inputs.
 */
static void choose_length(video_job *self)
{
    const pxf_io_options *options = self->options;
    pxf_video *source = self->source;
    if (source->info.kind != PXF_VIDEO_NONE)
        return;
    self->follows_clips = self->job->clip_count > 0 && !options->frames && options->duration == 0;
    if (self->job->clip_count > 0 && options->fps == 0)
        pxf_frames_set_rate(source, pxf_inputs_rate(self->job));
    if (source->path && (options->frames || options->duration > 0 || self->follows_clips)) {
        source->info.frames = options->frames && options->start == 0 ? options->frames : INT64_MAX;
        source->info.seekable = true;
    }
}

static pxf_status begin_source(const video_job *self, pxf_error *error)
{
    const pxf_io_options *options = self->options;
    pxf_video *source = self->source;
    const double latest = 1e9; /* a generated video has no end to stop at */
    if (options->start > latest)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a start may be at most %g s, not %g", latest,
                        options->start);
    PXF_TRY(pxf_frames_begin(source, error));
    if (source->exhausted)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: it has no frame from %g s on; it lasts %.3f s", source->name,
                        options->start,
                        fmax(source->info.duration, source->frame.time + source->frame.duration));
    if (options->duration > 0 &&
        !pxf_frame_is_before(&source->frame, options->start + options->duration))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: no frame begins in the %g s from %g s on; the next is at %.3f s",
                        source->name, options->duration, options->start, source->frame.time);
    return PXF_OK;
}

/* --- The outputs --- */

static void delay(pxf_video_outlet *outlet, int64_t frames)
{
    outlet->first += frames;
    outlet->end += outlet->end < INT64_MAX ? frames : 0;
}

static pxf_status plan_outlets(video_job *self, pxf_error *error)
{
    pxf_video *source = self->source;
    const bool endless = !source->path && !self->options->frames && self->options->duration == 0 &&
                         !self->follows_clips;
    for (pxf_video_outlet *one = self->outlets; one < self->end; one++) {
        PXF_TRY(pxf_outlet_plan(one, source, endless, error));
        source->cover_due |= one->sink->writer.cover;
    }
    /* A chain that remembers must see the frames before the one that is asked for. */
    const bool leads_up =
        self->options->page && pxf_chain_uses(self->job->chain) & PXF_USES_PREVIOUS;
    for (pxf_video_outlet *one = self->outlets; one < self->end; one++)
        delay(one,
              leads_up ? self->options->page - 1 : source->cover_due && !one->sink->writer.cover);
    return leads_up ? PXF_OK : skip_to_page(self, error);
}

static pxf_status start_outlets(video_job *self, pxf_image *seconds, pxf_error *error)
{
    PXF_TRY(pxf_inputs_start(self->job, self->source->info.rate, &self->outlets->colours,
                             self->outlets->sink->writer.squared, error));
    PXF_TRY(pxf_inputs_show(self->job, self->source->frame.time, seconds, NULL, error));
    for (pxf_video_outlet *one = self->outlets; one < self->end; one++) {
        PXF_TRY(pxf_inputs_bind(self->job, seconds, one->chain, error));
        PXF_TRY(pxf_outlet_start(one, error));
    }
    return PXF_OK;
}

/* An output that has all its frames is whole, even if the others are not. */
static bool is_whole(const pxf_video_outlet *outlet, bool whole)
{
    return whole || outlet->sink->frames == outlet->end - outlet->first;
}

/* No output takes its place before it is known what each would cost, and the input's comes last. */
static pxf_status end_outlets(video_job *self, bool whole, pxf_error *error)
{
    for (pxf_video_outlet *one = self->outlets; one < self->end; one++) {
        one->replaces = one->replaces && is_whole(one, whole);
        pxf_outlet_account_for_limit(one);
    }
    pxf_frames_report_damage(self->source);
    for (int32_t i = 0; i < self->job->clip_count; i++)
        pxf_frames_report_damage(self->job->clips[i].video);
    for (pxf_video_outlet *one = self->outlets; one < self->end; one++)
        PXF_TRY(pxf_outlet_complete(one, is_whole(one, whole), error));
    PXF_TRY(
        pxf_arrays_commit(self->job,
                          !self->outlets->single &&
                              (self->source->info.kind != PXF_VIDEO_NONE || self->options->frames),
                          error));
    for (int32_t replaces = 0; replaces < 2; replaces++)
        for (pxf_video_outlet *one = self->outlets; one < self->end; one++)
            if (one->replaces == replaces && !one->target->discards)
                PXF_TRY(pxf_video_commit(one->sink, is_whole(one, whole), replaces, one->options,
                                         error));
    return PXF_OK;
}

/* --- The run --- */

/* What was recorded cannot be had again, so it is kept, and the loss is still reported. */
static pxf_status keep_recording(video_job *self, const pxf_error *loss, pxf_error *error)
{
    PXF_TRY(end_outlets(self, false, error));
    return pxf_fail(error, loss->status, "%.2000s; the %lld frames before that are saved",
                    loss->message, (long long)self->job->watch.progress.done);
}

static bool stopped_early(const video_job *self)
{
    const pxf_video *source = self->source;
    const bool read_all = source->exhausted && source->info.kind != PXF_VIDEO_PIPE;
    for (const pxf_video_outlet *one = self->outlets; self->job->watch.stopped && one < self->end;
         one++)
        if (!is_whole(one, false) &&
            !(read_all && one->sink->frames - one->sink->writer.cover ==
                              source->frame.index - source->opening.index + 1))
            return true;
    return false;
}

static pxf_status conclude(video_job *self, pxf_error *error)
{
    pxf_video *source = self->source;
    const pxf_video_watch *watch = &self->job->watch;
    long long frames = watch->progress.done, dropped = watch->progress.dropped;
    if (dropped)
        pxf_log_write(&self->options->log, PXF_LOG_NOTICE,
                      "%s: %lld frames were dropped to keep up with the camera", source->name,
                      dropped);
    for (const pxf_video_outlet *one = self->outlets; one < self->end; one++)
        if (one->sink->frames == 0)
            return self->options->page && !watch->stopped
                       ? refuse_page(self, error)
                       : pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped before the first frame",
                                  source->name);
    bool whole = !stopped_early(self) || source->info.kind == PXF_VIDEO_CAMERA;
    source->exhausted = source->exhausted && whole;
    PXF_TRY(end_outlets(self, whole, error));
    return whole ? PXF_OK
                 : pxf_fail(error, PXF_ERROR_CANCELLED,
                            "%s: stopped; the first %lld frames are saved", source->name, frames);
}

static pxf_status run(video_job *self, pxf_error *error)
{
    pxf_pipeline_request request = {self->job, self->source, self->outlets, self->follows_clips};
    pxf_error failure;
    bool source_failed;
    pxf_status status = pxf_pipeline_run(&request, &source_failed, &failure);
    if (status == PXF_OK)
        return conclude(self, error);
    if (source_failed && pxf_frames_are_live(self->source) && self->job->watch.progress.done > 0)
        return keep_recording(self, &failure, error);
    if (error)
        *error = failure;
    return status;
}

static pxf_status open_all(video_job *self, pxf_input *opened, pxf_reader *reader, pxf_error *error)
{
    pxf_job *job = self->job;
    pxf_video_outlet *one = self->outlets;
    do
        PXF_TRY(pxf_outlet_create(one, job, &job->targets[one - self->outlets], error));
    while (++one < self->end);
    PXF_TRY(open_source(self, opened, reader, error));
    choose_length(self);
    PXF_TRY(begin_source(self, error));
    PXF_TRY(plan_outlets(self, error));
    pxf_image *seconds = calloc((size_t)job->clip_count + 1, sizeof *seconds);
    const pxf_status status =
        seconds ? start_outlets(self, seconds, error) : pxf_fail_memory(error, "a video job");
    free(seconds);
    return status;
}

pxf_status pxf_video_job_run(pxf_job *job, pxf_input *opened, pxf_reader *reader, pxf_error *error)
{
    video_job self = {.job = job,
                      .options = &job->settings,
                      .outlets = calloc((size_t)job->target_count, sizeof *self.outlets)};
    if (!self.outlets)
        return pxf_fail_memory(error, "a video job");
    self.end = self.outlets + job->target_count;
    pxf_status status = open_all(&self, opened, reader, error);
    if (status == PXF_OK)
        status = run(&self, error);
    for (pxf_video_outlet *one = self.outlets; one < self.end; one++)
        pxf_outlet_close(one);
    pxf_video_close(self.source);
    free(self.outlets);
    return status;
}

#include "job/video_pipeline.h"

#include "base/system.h"
#include "gpu/registry.h"
#include "job/arrays.h"
#include "job/inputs.h"
#include "job/video_worker.h"
#include "video/wait.h"

#include <assert.h>
#include <stdlib.h>

/* On a GPU one frame goes up while another is filtered and a third comes down. On the CPU a second
 * frame fills the gaps that the first leaves. */
enum { GPU_WORKERS = 3, CPU_WORKERS = 2, SPARE_SLOTS = 3, MAX_SLOTS = GPU_WORKERS + SPARE_SLOTS };

/* What a video of unknown length is expected to bring at least. */
enum { LIKELY_FRAMES = 300 };

_Static_assert((int)MAX_SLOTS <= (int)PXF_CLIP_MOST_KEPT, "each slot holds a clip's picture");

typedef struct slot {
    pxf_frame_work work;
    int64_t dropped; /* by the camera, before this frame */
    bool filtered;
} slot;

typedef struct worker {
    struct pipeline *pipeline;
    pxf_video_worker chains;
    pthread_t thread;
    bool running;
    double seconds;
} worker;

/* Frame n uses slot n % slot_count, and written <= taken <= read <= written + slot_count. */
typedef struct pipeline {
    pxf_pipeline_request request;
    const pxf_io_options *options;
    pxf_video_watch *watch;
    pxf_device *device;
    int32_t outlet_count;
    int64_t limit, expected; /* frames; the second is 0 if unknown */
    int32_t worker_count, slot_count;
    worker workers[GPU_WORKERS];
    slot slots[MAX_SLOTS];
    double read_seconds, write_seconds;
    pxf_frame first; /* what a camera's others count from */
    int64_t first_dropped;

    pthread_mutex_t lock;
    pthread_cond_t room, work, results;
    int64_t read, taken, filtered, written;
    bool drained; /* the reader has stopped */
    pxf_error source_failure, failure;
} pipeline;

static bool halted(const pipeline *self)
{
    return self->watch->stopped || self->watch->failed;
}

/* With the lock held. */
static void wake_all(pipeline *self)
{
    pthread_cond_broadcast(&self->room);
    pthread_cond_broadcast(&self->work);
    pthread_cond_broadcast(&self->results);
}

/* With the lock held. The first failure is the one to tell. */
static void note_failure(pipeline *self, const pxf_error *error)
{
    if (self->failure.status == PXF_OK)
        self->failure = *error;
    self->watch->failed = true;
    wake_all(self);
}

/* --- Reading --- */

/* A camera's frame is taken only when it can be filtered at once, so that it is the newest. */
static bool has_room(const pipeline *self)
{
    bool live = self->request.source->info.kind == PXF_VIDEO_CAMERA;
    return self->read - self->written < self->slot_count &&
           (!live || self->read - self->filtered < self->worker_count);
}

static uint64_t pixels_to_come(const pipeline *self, const pxf_frame *frame)
{
    int64_t to_come =
        self->expected ? self->expected - self->read - 1 : PXF_MAX(self->read, LIKELY_FRAMES);
    uint64_t pixels = (uint64_t)frame->image.width * (uint64_t)frame->image.height;
    return self->options->pixels_to_come + pixels * (uint64_t)PXF_MIN(PXF_MAX(to_come, 0), 1 << 20);
}

static bool all_verbatim(const pipeline *self)
{
    for (int32_t i = 0; i < self->outlet_count; i++)
        if (!self->request.outlets[i].sink->writer.verbatim)
            return false;
    return true;
}

static pxf_status read_frame(pipeline *self, slot *into, bool *ended)
{
    pxf_video *source = self->request.source;
    pxf_frame_work *work = &into->work;
    double start = pxf_seconds();
    PXF_TRY(pxf_frames_next(source, ended, &self->source_failure));
    if (*ended)
        return PXF_OK;
    if (self->read == 0 && source->info.kind == PXF_VIDEO_CAMERA) {
        self->first = source->frame;
        self->first_dropped = source->dropped;
        source->options.start = source->frame.time;
    }
    work->number = self->read;
    work->is_cover = source->cover_due;
    work->frame = source->frame;
    work->frame.time -= self->first.time;
    work->frame.index -= self->first.index;
    work->pixels_to_come = pixels_to_come(self, &work->frame);
    into->dropped = source->dropped - self->first_dropped;
    PXF_TRY(pxf_inputs_show(self->request.job, work->frame.time, work->seconds,
                            self->request.follows_clips && self->read > 0 ? ended : NULL,
                            &self->source_failure));
    if (*ended)
        return PXF_OK;
    work->handed_over =
        !source->lookahead && source->ops->hand_over && source->ops->hand_over(source);
    if (!work->handed_over || !all_verbatim(self))
        PXF_TRY(pxf_frames_fetch(source, self->device, &work->input, &self->source_failure));
    self->read_seconds += pxf_seconds() - start;
    return PXF_OK;
}

static void *read_frames(void *argument)
{
    pipeline *self = argument;
    if (self->request.source->dropped) /* the first frame has grown old during the setting up */
        self->request.source->held = false;
    pthread_mutex_lock(&self->lock);
    for (bool ended = false; !ended && self->read < self->limit && !halted(self);) {
        if (!has_room(self)) {
            pthread_cond_wait(&self->room, &self->lock);
            continue;
        }
        slot *into = &self->slots[self->read % self->slot_count];
        pthread_mutex_unlock(&self->lock);
        ended = read_frame(self, into, &ended) != PXF_OK || ended;
        pthread_mutex_lock(&self->lock);
        self->read += !ended;
        pthread_cond_signal(&self->work);
    }
    self->drained = true;
    wake_all(self);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* --- Filtering --- */

static void *filter_frames(void *argument)
{
    worker *self = argument;
    pipeline *line = self->pipeline;
    pxf_error error;
    pthread_mutex_lock(&line->lock);
    while (!halted(line) && !(line->drained && line->taken == line->read)) {
        if (line->taken == line->read) {
            pthread_cond_wait(&line->work, &line->lock);
            continue;
        }
        assert(line->written <= line->taken && line->read <= line->written + line->slot_count);
        slot *one = &line->slots[line->taken++ % line->slot_count];
        pthread_mutex_unlock(&line->lock);
        double start = pxf_seconds();
        pxf_status status = pxf_worker_filter(&self->chains, &one->work, &error);
        self->seconds += pxf_seconds() - start;
        pthread_mutex_lock(&line->lock);
        if (status != PXF_OK)
            note_failure(line, &error);
        one->filtered = true;
        line->filtered++;
        pthread_cond_signal(&line->results);
        pthread_cond_signal(&line->room);
    }
    pthread_mutex_unlock(&line->lock);
    return NULL;
}

/* --- Writing, on the caller's thread --- */

static pxf_status write_frame(pipeline *self, const slot *one, pxf_error *error)
{
    const pxf_frame_work *work = &one->work;
    double start = pxf_seconds();
    for (int32_t i = 0; i < self->outlet_count; i++) {
        pxf_video_outlet *outlet = &self->request.outlets[i];
        const pxf_frame_writer *writer = &outlet->sink->writer;
        if (!pxf_outlet_takes(outlet, work->number))
            continue;
        pxf_frame frame = work->frame;
        if (work->results[i].misfit[0])
            pxf_outlet_mention_misfit(outlet, &frame, work->results[i].misfit);
        frame.image =
            work->handed_over && writer->verbatim ? writer->shape : work->results[i].image;
        PXF_TRY(pxf_sink_put(outlet->sink, &frame, error));
        self->watch->progress.done = PXF_MAX(self->watch->progress.done, outlet->sink->frames);
    }
    const pxf_video_outlet *first = self->request.outlets;
    if (pxf_outlet_takes(first, work->number) && !work->is_cover)
        PXF_TRY(pxf_arrays_write(
            self->request.job, work->arrays,
            pxf_frames_number(first->source, first->sink->frames - first->sink->writer.cover - 1),
            error));
    self->watch->progress.dropped = one->dropped;
    self->write_seconds += pxf_seconds() - start;
    return PXF_OK;
}

static void report_progress(pipeline *self)
{
    pxf_progress *progress = &self->watch->progress;
    progress->total = self->expected ? PXF_MAX(self->expected, progress->done) : 0;
    pxf_video_watch_poll(self->watch);
}

static void write_frames(pipeline *self)
{
    pxf_error error;
    pthread_mutex_lock(&self->lock);
    while (!halted(self) && !(self->drained && self->written == self->read)) {
        slot *one = &self->slots[self->written % self->slot_count];
        if (!one->filtered)
            pxf_wait_briefly(&self->results, &self->lock);
        bool ready = one->filtered && !halted(self);
        pthread_mutex_unlock(&self->lock);
        pxf_status status = ready ? write_frame(self, one, &error) : PXF_OK;
        report_progress(self);
        pthread_mutex_lock(&self->lock);
        if (status != PXF_OK)
            note_failure(self, &error);
        if (ready) {
            one->filtered = false;
            self->written++;
            pthread_cond_signal(&self->room);
        }
    }
    wake_all(self);
    pthread_mutex_unlock(&self->lock);
    report_progress(self); /* Ctrl-C may be why a pipe has ended */
}

/* --- Setting up --- */

static void count_frames(pipeline *self)
{
    const pxf_pipeline_request *request = &self->request;
    const pxf_video_info *info = &request->source->info;
    for (int32_t i = 0; i < self->outlet_count; i++)
        self->limit = PXF_MAX(self->limit, request->outlets[i].end);
    double duration = request->follows_clips ? pxf_inputs_duration(request->job) : info->duration;
    const pxf_video *source = request->source;
    const bool all = source->options.start == 0 && source->options.duration == 0 &&
                     !pxf_ratio_known(source->new_rate);
    if (info->kind == PXF_VIDEO_NONE && !request->follows_clips)
        duration = 0;
    double estimate =
        info->frames && all && !request->follows_clips
            ? (double)info->frames
            : pxf_frames_length(source, duration) * pxf_ratio_value(pxf_frames_rate(source)) + 0.5;
    self->expected = estimate >= 1 && estimate < (double)self->limit ? (int64_t)estimate
                     : self->limit < INT64_MAX                       ? self->limit
                                                                     : 0;
}

static pxf_status prepare_worker(pipeline *self, worker *one, pxf_error *error)
{
    one->pipeline = self;
    return pxf_worker_open(&one->chains, self->request.job, self->request.outlets, error);
}

/* Filters a black frame first. "auto" then chooses its device before the frames are allocated, so
 * that they can be pinned for a GPU, and no real frame waits for a compilation. */
static pxf_status warm_up(pipeline *self, pxf_frame_work *trial, bool *on_gpu, pxf_error *error)
{
    pxf_api api = pxf_device_describe(self->device)->api;
    *on_gpu = pxf_api_is_gpu(api);
    if (self->expected == 1 || !(*on_gpu || (api == PXF_API_AUTO && pxf_gpu_likely())))
        return PXF_OK;
    trial->input = pxf_image_shape(&trial->frame.image);
    trial->pixels_to_come = pixels_to_come(self, &trial->frame);
    return pxf_worker_rehearse(&self->workers[0].chains, trial, on_gpu, error);
}

static pxf_status fit_ring(pipeline *self, pxf_frame_work *trial, pxf_error *error)
{
    const pxf_video *source = self->request.source;
    pxf_job *job = self->request.job;
    trial->frame = source->frame;
    PXF_TRY(pxf_inputs_show(job, trial->frame.time, trial->seconds, NULL, error));
    uint64_t bytes = pxf_image_bytes(&source->frame.image), allowed = self->options->max_memory;
    for (int32_t i = 0; i < self->outlet_count; i++)
        bytes += pxf_image_bytes(&self->request.outlets[i].sink->writer.shape);
    for (int32_t i = 0; i < job->clip_count; i++)
        bytes += pxf_image_bytes(&trial->seconds[i]);
    if (bytes > allowed) {
        pxf_advice option = pxf_advise(self->options->option_names, "{max_memory}");
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "%s: a frame and its result take %llu bytes, more than %s", source->name,
                        (unsigned long long)bytes,
                        option.text[0] ? option.text : "the memory limit");
    }
    bool on_gpu;
    PXF_TRY(warm_up(self, trial, &on_gpu, error));
    bool alone = self->options->threads == 1 || source->info.kind == PXF_VIDEO_CAMERA;
    bool in_order = pxf_chain_uses(job->chain) & PXF_USES_PREVIOUS;
    int32_t workers = in_order ? 1 : on_gpu ? GPU_WORKERS : alone ? 1 : CPU_WORKERS;
    self->slot_count = (int32_t)PXF_MIN((uint64_t)workers + SPARE_SLOTS, allowed / bytes);
    self->worker_count = (int32_t)PXF_MIN(PXF_MIN(workers, self->slot_count), self->limit);
    return PXF_OK;
}

static pxf_status plan_ring(pipeline *self, pxf_error *error)
{
    pxf_job *job = self->request.job;
    pxf_frame_work trial = {0};
    PXF_TRY(prepare_worker(self, &self->workers[0], error));
    pxf_status status = pxf_frame_work_open(&trial, job, error);
    if (status == PXF_OK)
        status = fit_ring(self, &trial, error);
    pxf_frame_work_close(&trial);
    PXF_TRY(status);
    for (int32_t i = 0; i < job->clip_count; i++)
        job->clips[i].kept = self->slot_count;
    for (int32_t i = 0; i < self->slot_count; i++)
        PXF_TRY(pxf_frame_work_open(&self->slots[i].work, job, error));
    for (int32_t i = 1; i < self->worker_count; i++)
        PXF_TRY(prepare_worker(self, &self->workers[i], error));
    return PXF_OK;
}

static void run_threads(pipeline *self)
{
    double start = pxf_seconds();
    pthread_t reader;
    bool reading = pxf_thread_start(&reader, read_frames, self), started = reading;
    for (int32_t i = 0; started && i < self->worker_count; i++) {
        worker *one = &self->workers[i];
        started = one->running = pxf_thread_start(&one->thread, filter_frames, one);
    }
    if (!started) {
        pxf_error error;
        pxf_error_set(&error, PXF_ERROR_MEMORY, "cannot start a thread");
        pthread_mutex_lock(&self->lock);
        note_failure(self, &error);
        pthread_mutex_unlock(&self->lock);
    }
    write_frames(self);
    if (reading)
        pthread_join(reader, NULL);
    double filter_seconds = 0;
    for (int32_t i = 0; i < self->worker_count; i++) {
        if (self->workers[i].running)
            pthread_join(self->workers[i].thread, NULL);
        filter_seconds += self->workers[i].seconds;
    }
    pxf_event event = {.kind = PXF_EVENT_JOB_TIMED,
                       .name = self->request.outlets->sink->writer.name,
                       .seconds = pxf_seconds() - start,
                       .read_seconds = self->read_seconds,
                       .filter_seconds = filter_seconds,
                       .write_seconds = self->write_seconds};
    pxf_event_send(&self->options->listener, &self->options->log, event,
                   "%lld frames: reading took %.3f s, filtering %.3f s (%d at a time) and writing "
                   "%.3f s, side by side",
                   (long long)self->written, self->read_seconds, filter_seconds, self->worker_count,
                   self->write_seconds);
}

static void destroy(pipeline *self)
{
    for (size_t i = 0; i < PXF_COUNT(self->workers); i++)
        pxf_worker_close(&self->workers[i].chains);
    for (size_t i = 0; i < PXF_COUNT(self->slots); i++)
        pxf_frame_work_close(&self->slots[i].work);
    pthread_cond_destroy(&self->room);
    pthread_cond_destroy(&self->work);
    pthread_cond_destroy(&self->results);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

pxf_status pxf_pipeline_run(const pxf_pipeline_request *request, bool *source_failed,
                            pxf_error *error)
{
    *source_failed = false;
    pipeline *self = calloc(1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "a video job");
    self->request = *request;
    self->options = &request->job->settings;
    self->watch = &request->job->watch;
    self->device = pxf_chain_device(request->job->chain);
    self->outlet_count = request->job->target_count;
    count_frames(self);
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->room, NULL);
    pthread_cond_init(&self->work, NULL);
    pthread_cond_init(&self->results, NULL);
    if (plan_ring(self, &self->failure) == PXF_OK)
        run_threads(self);
    /* Once the caller has asked to stop, a source's failure is expected: Ctrl-C ends a pipe too. */
    *source_failed = self->failure.status == PXF_OK && self->source_failure.status != PXF_OK &&
                     !self->watch->stopped;
    const pxf_error *outcome = *source_failed ? &self->source_failure : &self->failure;
    pxf_status status = outcome->status;
    if (status != PXF_OK && error)
        *error = *outcome;
    destroy(self);
    return status;
}

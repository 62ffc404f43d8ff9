/* One input to its outputs: chooses between an image job and a video job. */
#include "base/system.h"
#include "engine/chain.h"
#include "job/arrays.h"
#include "job/inputs.h"
#include "job/originals.h"
#include "job/targets.h"
#include "job/video_job.h"
#include "job/write.h"

#include <stdlib.h>
#include <string.h>

/* Whether one picture is to be repeated, so that the chain can make an animation of it. */
static bool repeats(const pxf_job *job, const pxf_format *format)
{
    int64_t frames = job->settings.frames;
    if (!frames && (job->clip_count || job->settings.duration > 0))
        return format->animates && !format->usually_still;
    return format->usually_moves ? frames > 0
                                 : frames > 1 && format->animates && !format->usually_still;
}

/* `moves` says that the input is an animation. */
static bool takes_frames(const pxf_job *job, bool moves)
{
    if (!job->input && job->settings.page > 1)
        return true;
    for (const pxf_job_target *one = job->targets; one < job->targets + job->target_count; one++) {
        if (!job->input && one->format->usually_moves && strcmp(one->path, "-") == 0)
            return true;
        if (one->discards && (moves || job->settings.frames > 1 || job->clip_count))
            return true;
        if (!(job->input && job->settings.page) &&
            (moves ? one->format->animates && job->settings.frames != 1
                   : repeats(job, one->format)))
            return true;
    }
    return false;
}

static pxf_status start_from_black(pxf_job *job, pxf_job_source *sources, pxf_error *error)
{
    const pxf_io_options *settings = &job->settings;
    if (takes_frames(job, false))
        return pxf_video_job_run(job, NULL, NULL, error);
    pxf_image black = {.width = settings->width, .height = settings->height};
    if (black.width < 1 || black.height < 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job with no input needs a width and height");
    for (int32_t i = 0; i < job->target_count; i++)
        PXF_TRY(pxf_source_adopt(&sources[i], &black, job->targets[i].path, settings, error));
    PXF_TRY(pxf_inputs_freeze(job, 0, error));
    return pxf_job_write(job, sources, error);
}

static pxf_status start_source(const pxf_job_target *target, pxf_job_source *source,
                               pxf_error *error)
{
    const pxf_io_options *settings = &target->settings;
    source->destination = target->format;
    source->all_pages = target->format->paged;
    PXF_TRY(pxf_source_start(source, settings, settings->strip || settings->srgb, error));
    return pxf_reader_survey(source->reader, error);
}

/* Each output gets a reader of its own, which gives the colours, bands and pages that it holds. */
static pxf_status start_from_image(pxf_job *job, pxf_job_source *sources, pxf_error *error)
{
    const bool several = job->target_count > 1;
    if (several)
        PXF_TRY(pxf_source_make_seekable(sources, &job->watch, error));
    PXF_TRY(start_source(job->targets, sources, error));
    const bool frames = takes_frames(job, pxf_reader_info(sources->reader)->animation.frames > 0);
    if (frames && !several)
        return pxf_video_job_run(job, sources->input, sources->reader, error);
    for (int32_t i = 1; i < job->target_count; i++) {
        PXF_TRY(pxf_input_open_again(sources->input, &sources[i].input, error));
        if (frames)
            return pxf_video_job_run(job, sources[i].input, NULL, error);
        sources[i].name = sources->name;
        PXF_TRY(start_source(&job->targets[i], &sources[i], error));
    }
    PXF_TRY(pxf_inputs_freeze(job, sources->time, error));
    return pxf_job_write(job, sources, error);
}

static pxf_status start_from_file(pxf_job *job, pxf_job_source *sources, pxf_error *error)
{
    const char *path = job->input;
    if (job->settings.width || job->settings.height)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s has a size of its own; the filter 'resize' changes it", path);
    pxf_file_kind kind;
    PXF_TRY(pxf_source_open(sources, path, &kind, error));
    const pxf_format *known = sources->format;
    bool video = kind == PXF_FILE_VIDEO || kind == PXF_FILE_CAMERA ||
                 pxf_video_is_heif_sequence(sources->input);
    for (const pxf_job_target *one = job->targets; one < job->targets + job->target_count; one++) {
        if (known && one->replaces)
            PXF_TRY(pxf_format_check_written(known, path, error));
        /* For a format that is meant for frames, FFmpeg may try whatever we do not know. */
        video |= one->format->usually_moves && (!known || pxf_video_named_mjpeg(path));
    }
    return video ? pxf_video_job_run(job, sources->input, NULL, error)
                 : start_from_image(job, sources, error);
}

static pxf_status run(pxf_job *job, pxf_error *error)
{
    PXF_TRY(pxf_originals_check(job, error));
    PXF_TRY(pxf_arrays_open(job, error));
    PXF_TRY(pxf_inputs_open(job, error));
    PXF_TRY(pxf_targets_select(job, error));
    for (const pxf_job_target *one = job->targets; one < job->targets + job->target_count; one++)
        if (pxf_video_job_wanted(job->input, one))
            return pxf_video_job_run(job, NULL, NULL, error);
    pxf_job_source *sources = calloc((size_t)job->target_count, sizeof *sources);
    if (!sources)
        return pxf_fail_memory(error, "a job");
    for (int32_t i = 1; i < job->target_count; i++)
        sources[i].lender = sources;
    const pxf_status status =
        job->input ? start_from_file(job, sources, error) : start_from_black(job, sources, error);
    for (int32_t i = job->target_count; i-- > 0;)
        pxf_source_close(&sources[i]);
    free(sources);
    return status;
}

pxf_status pxf_job_check(const char *output, const pxf_io_options *options, pxf_file_kind *kind,
                         pxf_error *error)
{
    pxf_job job = {0};
    PXF_TRY(pxf_settings_read(options, &job.settings, error));
    job.settings.log = (pxf_log){0};
    pxf_status status = pxf_targets_list(&job, output, error);
    if (status == PXF_OK)
        status = pxf_targets_check_apart(&job, error);
    if (kind)
        *kind = PXF_FILE_IMAGE;
    for (int32_t i = 0; kind && status == PXF_OK && i < job.target_count; i++) {
        const pxf_job_target *one = &job.targets[i];
        if (pxf_video_job_wanted(NULL, one) ||
            ((one->format->usually_moves || repeats(&job, one->format)) && !job.settings.page))
            *kind = PXF_FILE_VIDEO;
    }
    pxf_targets_close(&job);
    return status;
}

/* The readers and writers of several results would each say the same of the input. */
typedef struct notices {
    pxf_log log;
    pxf_assets *told;
} notices;

static void log_once(void *user, pxf_log_level level, const char *message)
{
    const notices *self = user;
    if (level != PXF_LOG_NOTICE || pxf_assets_is_news(self->told, message))
        self->log.write(self->log.user, level, message);
}

/* A chain that writes its input's name is cloned for that, so that the caller's stays as it is. */
static pxf_status name_input(pxf_job *job, pxf_chain **named, pxf_error *error)
{
    if (job->input && pxf_recipe_uses(job->chain->recipe) & PXF_USES_PATH) {
        PXF_TRY(pxf_chain_clone(job->chain, NULL, named, error));
        PXF_TRY(pxf_chain_set_path(*named, job->input, error));
        job->chain = *named;
    }
    return PXF_OK;
}

pxf_status pxf_job_run(pxf_chain *chain, const char *input, const char *output,
                       const pxf_io_options *options, pxf_error *error)
{
    if (!chain)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job needs a chain and an output");
    pxf_job job = {
        .input = input,
        .chain = chain,
        .watch = {.options = &job.settings, .thread = pthread_self(), .progress.frames = true}};
    pxf_io_options *settings = &job.settings;
    PXF_TRY(pxf_settings_read(options, settings, error));
    job.seed = settings->seed                           ? *settings->seed
               : pxf_chain_uses(chain) & PXF_USES_DRAWS ? pxf_entropy()
                                                        : 0;
    settings->seed = &job.seed;
    notices once = {.log = settings->log};
    if (settings->result_count && once.log.write && (once.told = pxf_assets_create(NULL, NULL)))
        settings->log = (pxf_log){log_once, &once};
    pxf_chain *named = NULL;
    pxf_status status = name_input(&job, &named, error);
    if (status == PXF_OK)
        status = pxf_targets_list(&job, output, error);
    if (status == PXF_OK)
        status = run(&job, error);
    pxf_arrays_close(&job);
    pxf_targets_close(&job);
    pxf_inputs_close(&job);
    pxf_chain_destroy(named);
    pxf_assets_release(once.told);
    return status;
}

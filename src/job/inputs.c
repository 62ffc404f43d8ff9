#include "job/inputs.h"

#include "engine/chain.h"
#include "job/read.h"

#include <math.h>
#include <stdlib.h>

/* An animation with uneven delays is shown on all of its ticks, unless there are more a second. */
enum { MOST_TICKS = 100 };

/* Starts the clip's source if that is an image file, and tells whether it is one without frames. */
static pxf_status look_at(pxf_clip *clip, pxf_video_watch *watch, bool *still, pxf_error *error)
{
    const char *path = clip->file.path;
    const pxf_io_options *settings = &clip->settings;
    pxf_file_kind kind;
    *still = false;
    if (pxf_video_classify(path, NULL, 0) != PXF_VIDEO_NONE || pxf_video_named_mjpeg(path))
        return PXF_OK;
    PXF_TRY(pxf_source_open(&clip->source, path, &kind, error));
    if (kind == PXF_FILE_VIDEO || kind == PXF_FILE_CAMERA)
        return PXF_OK;
    pxf_input_watch(clip->source.input, pxf_video_watch_poll, watch);
    PXF_TRY(pxf_source_start(&clip->source, settings, settings->strip || settings->srgb, error));
    PXF_TRY(pxf_reader_survey(clip->source.reader, error));
    *still = pxf_reader_info(clip->source.reader)->animation.frames == 0;
    return PXF_OK;
}

static pxf_status open_input(pxf_job *job, pxf_named_file file, pxf_error *error)
{
    static uint8_t black;
    pxf_clip *clip = &job->clips[job->clip_count++];
    *clip = (pxf_clip){.file = file, .settings = job->settings};
    clip->settings.page = 0;
    clip->settings.bands = false;
    clip->settings.progress = NULL;
    bool still;
    PXF_TRY(look_at(clip, &job->watch, &still, error));
    pxf_image image = {.data = &black, .width = 1, .height = 1, .layout = PXF_GRAY};
    if (!still) {
        PXF_TRY(pxf_clip_open(clip, &job->watch, error));
        return pxf_chain_bind(job->chain, file.name, &image, error);
    }
    /* No option picks a page of a second input. */
    static const pxf_option_name no_options[] = {{NULL, NULL}};
    pxf_colour_space *space = NULL;
    clip->settings.option_names = no_options;
    PXF_TRY(pxf_source_read_whole(&clip->source, &clip->settings, &image, &space, error));
    pxf_clip_close(&job->clips[--job->clip_count]);
    return pxf_chain_bind_read(job->chain, file.name, file.path, &image, space, error);
}

pxf_status pxf_inputs_open(pxf_job *job, pxf_error *error)
{
    const pxf_io_options *settings = &job->settings;
    if (!settings->input_count)
        return PXF_OK;
    job->clips = calloc(settings->input_count, sizeof *job->clips);
    if (!job->clips)
        return pxf_fail_memory(error, "the second inputs");
    PXF_TRY(pxf_chain_clone(job->chain, NULL, &job->clone, error));
    job->chain = job->clone;
    for (size_t i = 0; i < settings->input_count; i++)
        PXF_TRY(open_input(job, settings->inputs[i], error));
    return PXF_OK;
}

static pxf_status freeze(pxf_job *job, pxf_clip *clip, double time, pxf_error *error)
{
    pxf_image picture;
    clip->packed = true;
    PXF_TRY(pxf_clip_show(clip, time, &picture, error));
    if (time == 0 && !clip->ended)
        pxf_log_write(&job->settings.log, PXF_LOG_NOTICE,
                      "%s: the output is a still, so only the first frame is used",
                      clip->video->name);
    pxf_clip_mention_end(clip, time);
    const pxf_colour_space own = pxf_clip_colour_space(clip);
    pxf_colour_space *space = pxf_colour_space_copy(&own);
    if (!space)
        return pxf_fail_memory(error, clip->video->name);
    clip->pictures[clip->showing] = (pxf_image){0};
    return pxf_chain_bind_read(job->chain, clip->file.name, clip->file.path, &picture, space,
                               error);
}

pxf_status pxf_inputs_freeze(pxf_job *job, double time, pxf_error *error)
{
    for (int32_t i = 0; i < job->clip_count; i++)
        PXF_TRY(freeze(job, &job->clips[i], time, error));
    for (int32_t i = 0; job->clip_count && i < job->target_count; i++)
        if (job->targets[i].chain != job->chain)
            PXF_TRY(pxf_chain_copy_bindings(job->targets[i].chain, job->chain, error));
    return PXF_OK;
}

pxf_status pxf_inputs_start(pxf_job *job, pxf_ratio rate, const pxf_colour_goal *colours,
                            bool squared, pxf_error *error)
{
    for (pxf_clip *clip = job->clips; clip < job->clips + job->clip_count; clip++) {
        pxf_video *video = clip->video;
        clip->goal = colours;
        clip->squared = squared && pxf_frames_are_anamorphic(video);
        if (video->info.kind == PXF_VIDEO_SEQUENCE && pxf_ratio_known(rate))
            pxf_frames_set_rate(video, rate);
        if (video->info.audio_tracks > 0)
            pxf_log_write(&job->settings.log, PXF_LOG_NOTICE,
                          "%s: the sound of a second input is not kept", video->name);
        if (job->settings.start > 0 && video->info.seekable && !video->animation) {
            PXF_TRY(pxf_video_seek(video, job->settings.start, error));
            PXF_TRY(pxf_frames_next(video, &clip->ended, error));
        }
    }
    return PXF_OK;
}

pxf_ratio pxf_inputs_rate(const pxf_job *job)
{
    for (int32_t i = 0; i < job->clip_count; i++) {
        const pxf_video *video = job->clips[i].video;
        if (video->uneven && pxf_ratio_value(video->clock) <= MOST_TICKS)
            return video->clock;
        if (video->info.kind != PXF_VIDEO_SEQUENCE && pxf_ratio_known(video->info.rate))
            return video->info.rate;
    }
    return PXF_DEFAULT_RATE;
}

double pxf_inputs_duration(const pxf_job *job)
{
    double longest = 0;
    for (int32_t i = 0; i < job->clip_count; i++)
        longest = fmax(longest, job->clips[i].video->info.duration);
    return longest;
}

pxf_status pxf_inputs_show(pxf_job *job, double time, pxf_image *pictures, bool *over,
                           pxf_error *error)
{
    bool all_over = over != NULL;
    for (int32_t i = 0; i < job->clip_count; i++) {
        PXF_TRY(pxf_clip_show(&job->clips[i], time, &pictures[i], error));
        all_over = all_over && pxf_clip_is_over(&job->clips[i], time);
    }
    for (int32_t i = 0; !all_over && i < job->clip_count; i++)
        pxf_clip_mention_end(&job->clips[i], time);
    if (over)
        *over = all_over;
    return PXF_OK;
}

pxf_status pxf_inputs_bind(const pxf_job *job, const pxf_image *pictures, pxf_chain *chain,
                           pxf_error *error)
{
    for (int32_t i = 0; i < job->clip_count; i++)
        PXF_TRY(pxf_chain_bind(chain, job->clips[i].file.name, &pictures[i], error));
    return PXF_OK;
}

void pxf_inputs_close(pxf_job *job)
{
    pxf_chain_destroy(job->clone);
    for (int32_t i = 0; i < job->clip_count; i++)
        pxf_clip_close(&job->clips[i]);
    free(job->clips);
}

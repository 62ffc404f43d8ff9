/* One input to one output: chooses between an image job and a video job. */
#include "job/originals.h"
#include "job/video_job.h"
#include "job/write.h"

#include <string.h>

static pxf_status run_frames(const pxf_route *route, const char *path, pxf_error *error)
{
    return pxf_video_job_run(route->chain, path, route->source->input, route->source->reader,
                             route->output, route->settings, error);
}

/* Whether one picture is to be repeated, so that the chain can make an animation of it. */
static bool repeats(const pxf_route *route)
{
    const pxf_format *format = route->format;
    int64_t frames = route->settings->frames;
    return format->usually_moves ? frames > 0
                                 : frames > 1 && format->animates && !format->usually_still;
}

static pxf_status start_from_black(const pxf_route *route, pxf_error *error)
{
    const pxf_io_options *settings = route->settings;
    if (repeats(route) || (route->format->usually_moves && strcmp(route->output, "-") == 0))
        return run_frames(route, NULL, error);
    pxf_image black = {.width = settings->width, .height = settings->height};
    if (black.width < 1 || black.height < 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job with no input needs a width and height");
    PXF_TRY(pxf_source_adopt(route->source, &black, route->output, settings, error));
    return pxf_route_write(*route, error);
}

static pxf_status start_from_file(const pxf_route *route, const char *path, pxf_error *error)
{
    const pxf_io_options *settings = route->settings;
    if (settings->width || settings->height)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s has a size of its own; the filter 'resize' changes it", path);
    pxf_file_kind kind;
    PXF_TRY(pxf_source_open(route->source, path, &kind, error));
    /* For a format that is meant for frames, FFmpeg may try whatever we do not know. */
    const pxf_format *known = route->source->format;
    bool may_be_video = !known || pxf_video_named_mjpeg(path);
    if (known && route->replaces)
        PXF_TRY(pxf_format_check_written(known, path, error));
    if (kind == PXF_FILE_VIDEO || kind == PXF_FILE_CAMERA ||
        pxf_video_is_heif_sequence(route->source->input) ||
        (may_be_video && route->format->usually_moves))
        return run_frames(route, path, error);
    route->source->destination = route->format;
    route->source->all_pages = route->format->paged;
    PXF_TRY(pxf_source_start(route->source, settings, settings->strip || settings->srgb, error));
    PXF_TRY(pxf_reader_survey(route->source->reader, error));
    bool moves = pxf_reader_info(route->source->reader)->animation.frames > 0;
    if (!settings->page &&
        (moves ? route->format->animates && settings->frames != 1 : repeats(route)))
        return run_frames(route, path, error);
    return pxf_route_write(*route, error);
}

pxf_status pxf_job_check(const char *output, const pxf_io_options *options, pxf_file_kind *kind,
                         pxf_error *error)
{
    if (!output)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job needs an output");
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    if (kind)
        *kind = pxf_video_job_wanted(NULL, output, &settings) ? PXF_FILE_VIDEO : PXF_FILE_IMAGE;
    if (pxf_container_find(output, settings.format))
        return PXF_OK;
    const pxf_format *format;
    PXF_TRY(pxf_settings_format(&settings, output, true, &format, error));
    pxf_route route = {.format = format, .settings = &settings};
    if (kind && (format->usually_moves || repeats(&route)) && !settings.page)
        *kind = PXF_FILE_VIDEO;
    return PXF_OK;
}

pxf_status pxf_job_run(pxf_chain *chain, const char *input, const char *output,
                       const pxf_io_options *options, pxf_error *error)
{
    if (!chain || !output)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job needs a chain and an output");
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    PXF_TRY(pxf_originals_check(chain, input, output, &settings, error));
    if (pxf_video_job_wanted(input, output, &settings))
        return pxf_video_job_run(chain, input, NULL, NULL, output, &settings, error);
    pxf_job_source source = {0};
    pxf_route route = {.source = &source,
                       .output = output,
                       .settings = &settings,
                       .chain = chain,
                       .replaces = input && pxf_output_replaces(output, input)};
    PXF_TRY(pxf_settings_format(&settings, output, true, &route.format, error));
    pxf_status status =
        input ? start_from_file(&route, input, error) : start_from_black(&route, error);
    pxf_source_close(&source);
    return status;
}

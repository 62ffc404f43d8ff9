/* One input to one output: chooses between an image job and a video job. */
#include "job/losses.h"
#include "job/video_job.h"
#include "job/write.h"

static pxf_status start_from_black(const pxf_route *route, pxf_error *error)
{
    const pxf_io_options *settings = route->settings;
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
    if (kind == PXF_FILE_VIDEO || kind == PXF_FILE_CAMERA)
        return pxf_video_job_run(route->chain, path, route->source->input, route->output, settings,
                                 error);
    bool to_srgb = settings->strip || settings->srgb || !route->format->profile;
    PXF_TRY(pxf_source_start(route->source, settings, to_srgb, error));
    PXF_TRY(pxf_reader_survey(route->source->reader, error));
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
    return pxf_settings_format(&settings, output, true, &format, error);
}

pxf_status pxf_job_run(pxf_chain *chain, const char *input, const char *output,
                       const pxf_io_options *options, pxf_error *error)
{
    if (!chain || !output)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job needs a chain and an output");
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    bool replaces = input && pxf_output_replaces(output, input);
    if (replaces && !settings.in_place)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s would be replaced by its own output%s",
                        input,
                        PXF_ADVICE(settings.option_names, "; give {in_place} to allow that"));
    if (pxf_video_job_wanted(input, output, &settings))
        return pxf_video_job_run(chain, input, NULL, output, &settings, error);
    pxf_job_source source = {0};
    pxf_route route = {.source = &source,
                       .output = output,
                       .settings = &settings,
                       .chain = chain,
                       .replaces = replaces};
    PXF_TRY(pxf_settings_format(&settings, output, true, &route.format, error));
    pxf_status status =
        input ? start_from_file(&route, input, error) : start_from_black(&route, error);
    pxf_source_close(&source);
    return status;
}

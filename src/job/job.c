/* One input to one output: chooses between an image job and a video job. */
#include "job/video_job.h"
#include "job/write.h"

#include <string.h>
#include <sys/stat.h>

static pxf_status start_from_black(const pxf_route *route, pxf_error *error)
{
    const pxf_io_options *settings = route->settings;
    pxf_image black = {.width = settings->width, .height = settings->height};
    if (black.width < 1 || black.height < 1)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job with no input needs a width and height");
    PXF_TRY(pxf_source_adopt(route->source, &black, route->output, settings, error));
    return pxf_route_write(*route, error);
}

static bool same_file(const char *input, const char *output)
{
    struct stat from, to;
    if (strcmp(input, "-") == 0 || strcmp(output, "-") == 0)
        return false;
    if (stat(input, &from) != 0)
        return strcmp(input, output) == 0 && pxf_video_detect(input) == PXF_VIDEO_SEQUENCE;
    return S_ISREG(from.st_mode) && stat(output, &to) == 0 && from.st_dev == to.st_dev &&
           from.st_ino == to.st_ino;
}

/* One page written over its own file would be the end of the others. */
static pxf_status spare_other_pages(const pxf_route *route, const char *path, pxf_error *error)
{
    int32_t pages = pxf_reader_info(route->source->reader)->pages;
    if (pages < 2 || route->settings->page || !same_file(path, route->output))
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "%s has %d pages or frames, and in place only one would be left%s", path, pages,
                    PXF_ADVICE(route->settings->option_names, "; give {page} to choose it"));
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
    bool to_srgb = settings->strip || !route->format->profile;
    PXF_TRY(pxf_source_start(route->source, settings, to_srgb, error));
    PXF_TRY(spare_other_pages(route, path, error));
    pxf_source_mention_pages(route->source, settings);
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
    if (input && !settings.in_place && same_file(input, output))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s would be replaced by its own output%s",
                        input,
                        PXF_ADVICE(settings.option_names, "; give {in_place} to allow that"));
    if (pxf_video_job_wanted(input, output, &settings))
        return pxf_video_job_run(chain, input, NULL, output, &settings, error);
    pxf_job_source source = {0};
    pxf_route route = {.source = &source, .output = output, .settings = &settings, .chain = chain};
    PXF_TRY(pxf_settings_format(&settings, output, true, &route.format, error));
    pxf_status status =
        input ? start_from_file(&route, input, error) : start_from_black(&route, error);
    pxf_source_close(&source);
    return status;
}

#include "job/originals.h"

#include "job/losses.h"
#include "job/source.h"
#include "video/detect.h"
#include "video/pattern.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool pxf_output_replaces(const char *output, const char *input)
{
    struct stat from, to;
    if (strcmp(output, "-") == 0)
        return false;
    if ((strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &from) : stat(input, &from)) != 0)
        return strcmp(input, output) == 0 && pxf_video_detect(input) == PXF_VIDEO_SEQUENCE;
    return S_ISREG(from.st_mode) && stat(output, &to) == 0 && from.st_dev == to.st_dev &&
           from.st_ino == to.st_ino;
}

static bool sequence_replaces(const char *pattern, const char *input)
{
    int64_t *numbers = NULL, count = 0;
    char name[PXF_PATH_BYTES];
    bool replaces = false;
    if (pxf_pattern_scan(pattern, &numbers, &count, NULL) == PXF_OK)
        for (int64_t i = 0; !replaces && i < count; i++)
            replaces = pxf_pattern_name(pattern, numbers[i], name, NULL) == PXF_OK &&
                       pxf_output_replaces(name, input);
    free(numbers);
    return replaces;
}

/* Only the pixels of such a file reach the output, so all else in it is lost. */
static pxf_status check_content(pxf_job_source *source, const char *path,
                                const pxf_io_options *settings, pxf_error *error)
{
    pxf_file_kind kind;
    PXF_TRY(pxf_source_open(source, path, &kind, error));
    if (kind != PXF_FILE_IMAGE)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s would be replaced by the output, but the chain is made from it", path);
    if (!settings->in_place)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s would be replaced by the output, but it is an input of the chain%s",
                        path,
                        PXF_ADVICE(settings->option_names, "; give {in_place} to allow that"));
    PXF_TRY(pxf_source_start(source, settings, false, error));
    PXF_TRY(pxf_reader_survey(source->reader, error));
    pxf_losses losses = {.input = path,
                         .held = &pxf_reader_info(source->reader)->metadata.inventory,
                         .written = &(pxf_inventory){0},
                         .replaces = true,
                         .settings = settings};
    return pxf_losses_check(&losses, true, error);
}

pxf_status pxf_job_spare(const char *path, const char *output, const pxf_io_options *options,
                         pxf_error *error)
{
    if (!path || !output)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "pxf_job_spare needs a path and an output");
    pxf_io_options settings;
    PXF_TRY(pxf_settings_read(options, &settings, error));
    bool numbered = !settings.plain_output && pxf_pattern_numbered(output);
    if (!(numbered ? sequence_replaces(output, path) : pxf_output_replaces(output, path)))
        return PXF_OK;
    settings.page = 0;
    settings.log = (pxf_log){0};
    pxf_job_source source = {0};
    pxf_status status = check_content(&source, path, &settings, error);
    pxf_source_close(&source);
    return status;
}

pxf_status pxf_originals_check(const pxf_chain *chain, const char *input, const char *output,
                               const pxf_io_options *settings, pxf_error *error)
{
    /* To redirect a file into a job that writes it is as plain a wish as the option. */
    if (input && pxf_output_replaces(output, input))
        return settings->in_place || strcmp(input, "-") == 0
                   ? PXF_OK
                   : pxf_fail(
                         error, PXF_ERROR_ARGUMENT, "%s would be replaced by its own output%s",
                         input,
                         PXF_ADVICE(settings->option_names, "; give {in_place} to allow that"));
    const char *path;
    for (int32_t i = 0; (path = pxf_chain_file(chain, i)); i++)
        PXF_TRY(pxf_job_spare(path, output, settings, error));
    return PXF_OK;
}

#include "job/originals.h"

#include "job/losses.h"
#include "job/source.h"
#include "video/detect.h"
#include "video/pattern.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Standard input counts, if it is a file. */
static bool output_replaces(const char *output, const char *input)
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
                       output_replaces(name, input);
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
        return pxf_fail(
            error, PXF_ERROR_ARGUMENT, "%s would be replaced by the output, but %s", path,
            kind == PXF_FILE_VIDEO ? "it is an input of the chain" : "the chain is made from it");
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
    bool numbered = pxf_settings_numbered(&settings, output);
    if (pxf_pattern_numbered(path) &&
        (numbered ? pxf_patterns_meet(path, output) : sequence_replaces(path, output)))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s would be replaced by the output, but it is an input of the chain",
                        path);
    if (!(numbered ? sequence_replaces(output, path) : output_replaces(output, path)))
        return PXF_OK;
    settings.page = 0;
    settings.log = (pxf_log){0};
    pxf_job_source source = {0};
    pxf_status status = check_content(&source, path, &settings, error);
    pxf_source_close(&source);
    return status;
}

static bool same_inode(const char *a, const char *b, mode_t kind)
{
    struct stat one, other;
    return stat(a, &one) == 0 && stat(b, &other) == 0 && (one.st_mode & S_IFMT) == kind &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

/* Gives the last part of a path, and its folder. */
static const char *split_path(const char *path, char folder[PXF_PATH_BYTES])
{
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    snprintf(folder, PXF_PATH_BYTES, "%.*s.", (int)(last - path), path);
    return last;
}

/* A device, such as /dev/null, may take any number of outputs. */
static bool same_place(const char *a, const char *b)
{
    char folders[2][PXF_PATH_BYTES];
    if (pxf_path_exists(a) && pxf_path_exists(b))
        return same_inode(a, b, S_IFREG) || same_inode(a, b, S_IFIFO);
    return strcmp(split_path(a, folders[0]), split_path(b, folders[1])) == 0 &&
           (strcmp(a, b) == 0 || same_inode(folders[0], folders[1], S_IFDIR));
}

/* Tries each number that the path holds. */
static bool sequence_has(const char *pattern, const char *path)
{
    char name[PXF_PATH_BYTES];
    for (const char *at = path; *(at += strcspn(at, "0123456789")); at++)
        if (pxf_pattern_name(pattern, strtoll(at, NULL, 10), name, NULL) == PXF_OK &&
            same_place(name, path))
            return true;
    return false;
}

static bool targets_meet(const pxf_job_target *a, const pxf_job_target *b)
{
    /* A number too long to be padded shows whether two patterns ever give one name. */
    enum { LONG_NUMBER = 1000000007 };
    char name[PXF_PATH_BYTES];
    const bool numbered[] = {pxf_settings_numbered(&a->settings, a->path),
                             pxf_settings_numbered(&b->settings, b->path)};
    if (numbered[0] && numbered[1])
        return pxf_pattern_name(b->path, LONG_NUMBER, name, NULL) == PXF_OK &&
               sequence_has(a->path, name);
    return numbered[0]   ? sequence_has(a->path, b->path)
           : numbered[1] ? sequence_has(b->path, a->path)
                         : same_place(a->path, b->path);
}

pxf_status pxf_targets_check_apart(const pxf_job *job, pxf_error *error)
{
    const pxf_job_target *end = job->targets + job->target_count + job->array_count;
    for (const pxf_job_target *b = job->targets; b < end; b++)
        for (const pxf_job_target *a = job->targets; a < b; a++)
            if (targets_meet(a, b))
                return pxf_fail(error, PXF_ERROR_ARGUMENT,
                                "%s and the picture %s would both be written to %s",
                                a->picture ? a->picture : "the result", b->picture,
                                strcmp(b->path, "-") == 0 ? "standard output" : b->path);
    return PXF_OK;
}

static pxf_status check_target(const pxf_job *job, pxf_job_target *target, pxf_error *error)
{
    const pxf_io_options *settings = &job->settings;
    const char *input = job->input, *path;
    /* To redirect a file into a job that writes it is as plain a wish as the option. */
    target->replaces = input && output_replaces(target->path, input);
    if (target->replaces)
        return settings->in_place || strcmp(input, "-") == 0
                   ? PXF_OK
                   : pxf_fail(
                         error, PXF_ERROR_ARGUMENT, "%s would be replaced by its own output%s",
                         input,
                         PXF_ADVICE(settings->option_names, "; give {in_place} to allow that"));
    for (int32_t i = 0; (path = pxf_chain_file(job->chain, i)); i++)
        PXF_TRY(pxf_job_spare(path, target->path, settings, error));
    for (size_t i = 0; i < settings->input_count; i++)
        PXF_TRY(pxf_job_spare(settings->inputs[i].path, target->path, settings, error));
    return PXF_OK;
}

pxf_status pxf_originals_check(pxf_job *job, pxf_error *error)
{
    PXF_TRY(pxf_targets_check_apart(job, error));
    for (int32_t i = 0; i < job->target_count + job->array_count; i++)
        PXF_TRY(check_target(job, &job->targets[i], error));
    return PXF_OK;
}

#include "job/targets.h"

#include "video/detect.h"

#include <stdlib.h>

static void waive(const pxf_job_target *target, const char *option)
{
    const pxf_io_options *settings = &target->settings;
    pxf_log_write(&settings->log, PXF_LOG_NOTICE, "%s: written without %s, which its format lacks",
                  target->path, pxf_option_spelling(settings->option_names, option));
}

static bool takes(const pxf_format *format, pxf_io_options wish)
{
    return pxf_settings_check_modes(&wish, format, "", NULL) == PXF_OK;
}

static void fit_image_settings(pxf_job_target *target, const pxf_format *format)
{
    pxf_io_options *settings = &target->settings;
    if (settings->depth && !(format->types & 1 << pxf_settings_type(settings, PXF_U8))) {
        waive(target, "depth");
        settings->depth = PXF_DEPTH_AUTO;
    }
    if (!takes(format, (pxf_io_options){.lossless = settings->lossless})) {
        waive(target, "lossless");
        settings->lossless = false;
    }
    if (!takes(format, (pxf_io_options){.subsampling = settings->subsampling,
                                        .lossless = settings->lossless})) {
        waive(target, "subsampling");
        settings->subsampling = 0;
    }
}

/* One set of options serves files of several formats, so a further result takes those it can. */
static void fit_settings(pxf_job_target *target)
{
    pxf_io_options *settings = &target->settings;
    if (pxf_container_find(target->path, NULL) || pxf_format_of_path(target->path))
        settings->format = NULL;
    const pxf_container *container = pxf_container_find(target->path, settings->format);
    const pxf_format *format = container          ? NULL
                               : settings->format ? pxf_format_named(settings->format)
                                                  : pxf_format_of_path(target->path);
    if (!container && !format)
        return;
    if (format)
        fit_image_settings(target, format);
    if (settings->progressive && !(format && format->progressive)) {
        waive(target, "progressive");
        settings->progressive = false;
    }
    if (container && container->muxer)
        return;
    if (settings->codec)
        waive(target, "codec");
    if (settings->encoder_options && settings->encoder_options[0])
        waive(target, "encoder_options");
    settings->codec = NULL;
    settings->encoder_options = NULL;
}

static pxf_status add_target(pxf_job *job, pxf_named_file file, pxf_error *error)
{
    pxf_job_target *target = &job->targets[job->target_count++];
    *target = (pxf_job_target){.picture = file.name, .path = file.path, .settings = job->settings};
    if (file.name)
        fit_settings(target);
    if (pxf_container_find(file.path, target->settings.format))
        return PXF_OK;
    return pxf_settings_format(&target->settings, file.path, true, &target->format, error);
}

static pxf_status add_array(pxf_job *job, pxf_named_file file, pxf_error *error)
{
    const char *name = job->settings.format;
    const pxf_format *format = pxf_format_of_path(file.path);
    if (!format && name && !pxf_container_find(file.path, NULL))
        format = pxf_format_named(name);
    if (format != pxf_format_named("npy"))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s: a kernel's %s is written as numbers, to a .npy file. For a picture "
                        "of it, give the kernel output=%s",
                        file.path, file.name, file.name);
    job->targets[job->target_count + job->array_count++] =
        (pxf_job_target){.picture = file.name, .path = file.path, .settings = job->settings};
    return PXF_OK;
}

/* Arrays come of a run for the chain's result, so a job without an output gets one that any
 * picture suits and nothing keeps. */
static void add_discarded(pxf_job *job)
{
    pxf_job_target *target = &job->targets[job->target_count++];
    *target = (pxf_job_target){.path = "/dev/null",
                               .settings = job->settings,
                               .format = pxf_format_named("npy"),
                               .discards = true};
    target->settings.format = "npy";
    target->settings.log.write = NULL;
    fit_settings(target);
    target->settings.log = job->settings.log;
}

pxf_status pxf_targets_list(pxf_job *job, const char *output, pxf_error *error)
{
    const pxf_io_options *settings = &job->settings;
    if (!output && !settings->result_count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a job needs an output");
    job->targets = calloc(settings->result_count + 1, sizeof *job->targets);
    if (!job->targets)
        return pxf_fail_memory(error, "a job");
    const pxf_named_file *results = settings->results;
    if (output)
        PXF_TRY(add_target(job, (pxf_named_file){NULL, output}, error));
    for (size_t i = 0; !job->target_count && i < settings->result_count; i++)
        if (pxf_chain_has_array(job->chain, results[i].name))
            add_discarded(job);
    for (size_t i = 0; i < settings->result_count; i++)
        if (!pxf_chain_has_array(job->chain, results[i].name))
            PXF_TRY(add_target(job, results[i], error));
    for (size_t i = 0; i < settings->result_count; i++)
        if (pxf_chain_has_array(job->chain, results[i].name))
            PXF_TRY(add_array(job, results[i], error));
    return PXF_OK;
}

pxf_status pxf_targets_select(pxf_job *job, pxf_error *error)
{
    for (pxf_job_target *target = job->targets; target < job->targets + job->target_count;
         target++) {
        if (!target->picture) {
            target->chain = job->chain;
            continue;
        }
        PXF_TRY(pxf_chain_clone(job->chain, NULL, &target->chain, error));
        PXF_TRY(pxf_chain_select(target->chain, target->picture, error));
    }
    return PXF_OK;
}

void pxf_targets_close(pxf_job *job)
{
    for (int32_t i = 0; i < job->target_count; i++)
        if (job->targets[i].picture)
            pxf_chain_destroy(job->targets[i].chain);
    free(job->targets);
}

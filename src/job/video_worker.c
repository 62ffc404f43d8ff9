#include "job/video_worker.h"

#include "engine/chain.h"
#include "job/arrays.h"
#include "job/inputs.h"

#include <stdlib.h>

pxf_status pxf_frame_work_open(pxf_frame_work *work, const pxf_job *job, pxf_error *error)
{
    work->seconds = calloc((size_t)job->clip_count + 1, sizeof *work->seconds);
    work->results = calloc((size_t)job->target_count, sizeof *work->results);
    work->arrays = calloc((size_t)job->array_count + 1, sizeof(pxf_array *));
    if (!work->seconds || !work->results || !work->arrays)
        return pxf_fail_memory(error, "a video job");
    work->result_count = job->target_count;
    work->array_count = job->array_count;
    return PXF_OK;
}

void pxf_frame_work_close(pxf_frame_work *work)
{
    pxf_image_destroy(&work->input);
    for (int32_t i = 0; i < work->result_count; i++)
        pxf_image_destroy(&work->results[i].image);
    for (int32_t i = 0; i < work->array_count; i++)
        free(work->arrays[i]);
    free((void *)work->arrays);
    free(work->results);
    free(work->seconds);
}

static bool remembers(const pxf_video_worker *worker)
{
    return pxf_chain_uses(worker->job->chain) & PXF_USES_PREVIOUS;
}

static double frame_rate(const pxf_video *source)
{
    const pxf_ratio rate = source->info.rate;
    return rate.denominator > 0 ? (double)rate.numerator / rate.denominator : 0;
}

/* A chain that remembers keeps pictures of its own, and fields are made ready for each chain. */
static pxf_status open_common(pxf_video_worker *worker, pxf_error *error)
{
    const pxf_video *source = worker->outlets->source;
    if (remembers(worker) || source->fields != PXF_PROGRESSIVE)
        return PXF_OK;
    /* So are SDR and square pixels. */
    for (int32_t i = 0; i < worker->job->target_count; i++)
        if (worker->outlets[i].sees_sdr || worker->outlets[i].sink->writer.squared)
            return PXF_OK;
    PXF_TRY(pxf_common_open(&worker->common, worker->job, error));
    pxf_chain *chain = worker->common.chain;
    if (!chain)
        return PXF_OK;
    pxf_chain_dedicate(chain, &worker->job->seed, 0, false);
    chain->resolver.frame_rate = frame_rate(source);
    pxf_chain_set_colours(chain, &worker->outlets->colours);
    return pxf_chain_turn(chain, &source->info, false, error);
}

pxf_status pxf_worker_open(pxf_video_worker *worker, const pxf_job *job,
                           const pxf_video_outlet *outlets, pxf_error *error)
{
    worker->job = job;
    worker->outlets = outlets;
    worker->fitters = calloc((size_t)job->target_count, sizeof *worker->fitters);
    if (!worker->fitters)
        return pxf_fail_memory(error, "a video job");
    for (int32_t i = 0; i < job->target_count; i++) {
        worker->fitters[i].writer = &outlets[i].sink->writer;
        PXF_TRY(pxf_chain_clone(outlets[i].chain, NULL, &worker->fitters[i].chain, error));
        worker->fitters[i].chain->resolver.frame_rate = frame_rate(outlets->source);
    }
    return open_common(worker, error);
}

static pxf_status make_result(pxf_video_worker *worker, pxf_frame_work *work, int32_t index,
                              const pxf_run_options *options, pxf_error *error)
{
    pxf_fitter *fitter = &worker->fitters[index];
    pxf_frame_result *result = &work->results[index];
    if (worker->common.chain)
        PXF_TRY(pxf_common_serve(&worker->common, fitter->chain, error));
    else
        PXF_TRY(pxf_inputs_bind(worker->job, work->seconds, fitter->chain, error));
    PXF_TRY(pxf_fitter_prepare(fitter, &work->frame, options, error));
    result->misfit[0] = fitter->misfit[0];
    result->misfit[1] = fitter->misfit[1];
    PXF_TRY(
        pxf_frame_reserve(pxf_chain_device(fitter->chain), &fitter->output, &result->image, error));
    PXF_TRY(pxf_fitter_run(fitter, &work->input, &result->image, options, error));
    if (!index && pxf_outlet_takes(worker->outlets, work->number))
        PXF_TRY(pxf_arrays_read(worker->job, fitter->chain, work->arrays, error));
    if (work->is_cover)
        pxf_chain_reset(fitter->chain);
    return PXF_OK;
}

pxf_status pxf_worker_filter(pxf_video_worker *worker, pxf_frame_work *work, pxf_error *error)
{
    pxf_run_options options = pxf_frame_moment(&worker->job->settings, &work->frame);
    options.pixels_to_come = work->pixels_to_come;
    bool common_due = worker->common.chain != NULL;
    for (int32_t i = 0; i < work->result_count; i++) {
        const pxf_video_outlet *outlet = &worker->outlets[i];
        work->results[i].misfit[0] = 0;
        /* Frames before its first still go into its memory. */
        if (work->number >= outlet->end || (work->handed_over && outlet->sink->writer.verbatim))
            continue;
        if (common_due) {
            PXF_TRY(pxf_inputs_bind(worker->job, work->seconds, worker->common.chain, error));
            PXF_TRY(pxf_common_make(&worker->common, &work->input, &options, error));
        }
        common_due = false;
        PXF_TRY(make_result(worker, work, i, &options, error));
    }
    return PXF_OK;
}

pxf_status pxf_worker_rehearse(pxf_video_worker *worker, pxf_frame_work *work, bool *on_gpu,
                               pxf_error *error)
{
    PXF_TRY(pxf_worker_filter(worker, work, error));
    for (int32_t i = 0; i < work->result_count; i++) {
        pxf_chain *chain = worker->fitters[i].chain;
        const pxf_pass_info *pass = pxf_chain_pass(chain, 0);
        *on_gpu = *on_gpu || (pass && pass->device && pass->device->api != PXF_API_CPU);
        pxf_chain_reset(chain);
    }
    return PXF_OK;
}

void pxf_worker_close(pxf_video_worker *worker)
{
    for (int32_t i = 0; worker->fitters && i < worker->job->target_count; i++)
        pxf_fitter_free(&worker->fitters[i]);
    free(worker->fitters);
    pxf_common_close(&worker->common);
}

/* The device "auto". A GPU is started once its savings, those forgone and those to come, pay for
 * its start; from then on measured times decide. */
#include "engine/choose.h"

#include "base/system.h"
#include "engine/estimate.h"
#include "engine/plans.h"

/* A GPU has to win clearly, as estimates are rough and a change of device is not free. */
static const double MARGIN = 0.9;

static void announce(pxf_device *device, const pxf_gpu *gpu, const char *why)
{
    const pxf_device_info *info = gpu ? pxf_gpu_describe(gpu) : &device->cpu_info;
    if (device->announced != info && atomic_exchange(&device->announced, info) != info)
        pxf_event_send(&device->options.listener, &device->options.log,
                       (pxf_event){.kind = PXF_EVENT_DEVICE_CHOSEN, .reason = why, .device = info},
                       "device %s (%s, %s): %s", info->id, info->name, info->driver, why);
}

static pxf_gpu *find_hardware(pxf_device *device)
{
    static const pxf_api apis[] = {PXF_PREFERRED_APIS};
    for (size_t i = 0; !device->searched && i < PXF_COUNT(apis); i++) {
        pxf_gpu *gpu;
        if (pxf_device_gpu(device, apis[i], &gpu, NULL) == PXF_OK &&
            !pxf_gpu_describe(gpu)->software) {
            device->hardware = gpu;
            break;
        }
    }
    device->searched = true;
    return device->hardware;
}

static double pixels_of(const pxf_image *image)
{
    return (double)image->width * image->height;
}

double pxf_workload_estimate(const pxf_runner *runner, pxf_workload work, bool on_gpu)
{
    return (on_gpu ? pxf_estimate_gpu : pxf_estimate_cpu)(runner->plan, work.share,
                                                          runner->device->options.threads);
}

static double expected_seconds(const pxf_runner *runner, pxf_workload work, bool on_gpu)
{
    const double ratio = runner->score.ratio[on_gpu];
    return pxf_workload_estimate(runner, work, on_gpu) * (ratio > 0 ? ratio : 1);
}

/* Why the CPU should do it, or NULL. */
static const char *argue_for_cpu(const pxf_chain *chain, const pxf_runner *runner,
                                 pxf_workload work)
{
    pxf_device *device = chain->device;
    if (!device->gpu_likely || (device->searched && !device->hardware))
        return "there is no GPU";
    if (runner->score.gpu_failed)
        return "the GPU cannot run this";
    /* The choice for an image's first tile holds for the rest, so is made for all of it. */
    const pxf_workload whole = {PXF_MAX(work.share, 1), 1};
    const double cpu = expected_seconds(runner, whole, false);
    const double gpu = expected_seconds(runner, whole, true);
    if (gpu > cpu * (runner->score.on_gpu ? 1 : MARGIN))
        return "it is done before a GPU would have moved the pixels";
    const double saving = (cpu - gpu) * work.share / whole.share;
    const double setup =
        chain->has_used_gpu ? 0 : pxf_estimate_setup(runner->plan, device->searched);
    if (saving * work.runs + (double)device->forgone_microseconds * 1e-6 >= setup)
        return NULL;
    device->forgone_microseconds += (uint64_t)((cpu - gpu) * 1e6);
    return "the job is too short to pay for starting a GPU";
}

/* Built-in passes join users' kernels on hardware; beside a software API our CPU code is faster. */
static pxf_gpu *follow_kernels(pxf_chain *chain, const pxf_runner *runner)
{
    pxf_gpu *gpu = NULL;
    for (int32_t p = 0; p < runner->plan->pass_count; p++)
        if (runner->pass_gpus[p] && (!gpu || pxf_gpu_describe(gpu)->software))
            gpu = runner->pass_gpus[p];
    announce(chain->device, gpu, "a kernel needs it");
    return pxf_gpu_describe(gpu)->software ? NULL : gpu;
}

pxf_gpu *pxf_chain_choose(pxf_chain *chain, pxf_runner *runner, pxf_workload work)
{
    pxf_device *device = chain->device;
    if (device->info.api != PXF_API_AUTO) {
        announce(device, pxf_device_named_gpu(device), "it was asked for");
        return pxf_device_named_gpu(device);
    }
    if (runner->has_foreign)
        return follow_kernels(chain, runner);
    const char *why = argue_for_cpu(chain, runner, work);
    pxf_gpu *gpu = why ? NULL : find_hardware(device);
    announce(device, gpu,
             gpu   ? "it saves more time than its start and transfers cost"
             : why ? why
                   : "there is no GPU");
    runner->score.decided = true;
    runner->score.on_gpu = gpu != NULL;
    return gpu;
}

void pxf_chain_keep_score(pxf_chain *chain, pxf_score *score, bool on_gpu, double ratio)
{
    /* A slow run may only have been disturbed, so it moves the score a little. */
    static const double SLOWER_WEIGHT = 0.05;
    chain->has_used_gpu |= on_gpu;
    /* A first run on a GPU also compiles and allocates, so says nothing of the next. */
    if (on_gpu && !score->gpu_has_run) {
        score->gpu_has_run = true;
        return;
    }
    const double old = score->ratio[on_gpu];
    score->ratio[on_gpu] = old == 0 || ratio < old ? ratio : old + SLOWER_WEIGHT * (ratio - old);
}

bool pxf_chain_leave_gpu(pxf_chain *chain, pxf_score *score, const pxf_error *cause)
{
    const pxf_status status = cause->status;
    if (status == PXF_ERROR_ARGUMENT || status == PXF_ERROR_CHAIN || status == PXF_ERROR_IO ||
        status == PXF_ERROR_FORMAT || status == PXF_ERROR_UNSUPPORTED ||
        status == PXF_ERROR_CANCELLED)
        return false;
    const pxf_device_options *options = &chain->device->options;
    pxf_event_send(&options->listener, &options->log,
                   (pxf_event){.kind = PXF_EVENT_GPU_FAILED, .reason = cause->message},
                   "leaving the GPU: %s", cause->message);
    announce(chain->device, NULL, "the GPU cannot run this");
    if (score) {
        score->gpu_failed = true;
        score->on_gpu = false;
    }
    return true;
}

static pxf_status run_on(pxf_chain *chain, pxf_gpu *gpu, pxf_runner *runner,
                         const pxf_request *request, pxf_error *error)
{
    if (gpu != runner->gpu)
        PXF_TRY(pxf_chain_runner(chain, gpu, &runner->input, &runner->output, &runner, error));
    chain->latest = runner;
    return pxf_runner_run(runner, request, error);
}

static pxf_status run_and_score(pxf_chain *chain, pxf_gpu *gpu, pxf_runner *runner,
                                const pxf_request *request, pxf_workload work, pxf_error *error)
{
    /* A shorter run is mostly fixed costs, and says nothing of a program's larger images. */
    static const double SHORTEST_SCORED = 20e-6;
    const double estimate = pxf_workload_estimate(runner, work, gpu);
    if (estimate < SHORTEST_SCORED)
        return run_on(chain, gpu, runner, request, error);
    const double start = pxf_seconds();
    PXF_TRY(run_on(chain, gpu, runner, request, error));
    pxf_chain_keep_score(chain, &runner->score, gpu, (pxf_seconds() - start) / estimate);
    return PXF_OK;
}

pxf_status pxf_chain_dispatch(pxf_chain *chain, pxf_runner *runner, const pxf_request *request,
                              pxf_error *error)
{
    if (!chain->device->gpu_likely || runner->has_foreign)
        return run_on(chain, pxf_chain_choose(chain, runner, (pxf_workload){1, 1}), runner, request,
                      error);
    const pxf_run_options *options = &request->options;
    const double share = pixels_of(&request->output) / pixels_of(&runner->output);
    const pxf_workload work = {share, 1 + (double)options->pixels_to_come /
                                              (pixels_of(&runner->input.shape) * share)};
    pxf_gpu *gpu = runner->score.on_gpu ? chain->device->hardware : NULL;
    /* Devices may round differently, so the later tiles of an image follow its first. */
    if (!runner->score.decided || (options->output_x == 0 && options->output_y == 0))
        gpu = pxf_chain_choose(chain, runner, work);
    if (gpu) {
        pxf_error cause;
        if (run_and_score(chain, gpu, runner, request, work, &cause) == PXF_OK)
            return PXF_OK;
        if (!pxf_chain_leave_gpu(chain, &runner->score, &cause))
            return pxf_fail_lines(error, cause.status, "%s", cause.message);
    }
    return run_and_score(chain, NULL, runner, request, work, error);
}

/* The device "auto". A GPU is started once its savings, those forgone and those to come, pay for
 * its start; from then on measured times decide. */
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
    for (int32_t api = PXF_FIRST_GPU_API; !device->searched && api < PXF_API_COUNT; api++) {
        pxf_gpu *gpu;
        if (pxf_device_gpu(device, (pxf_api)api, &gpu, NULL) == PXF_OK &&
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

static double seconds_for(const pxf_runner *measured, double estimate)
{
    return measured && measured->seconds_per_pixel > 0
               ? measured->seconds_per_pixel * pixels_of(&measured->output)
               : estimate;
}

/* Why the CPU should run it, or NULL. */
static const char *argue_for_cpu(const pxf_chain *chain, const pxf_runner *runner, double share,
                                 double runs)
{
    pxf_device *device = chain->device;
    if (!device->gpu_likely || (device->searched && !device->hardware))
        return "there is no GPU";
    if (runner->rival_failed)
        return "the GPU cannot run this";
    int32_t threads = device->options.threads;
    double cpu = seconds_for(runner, pxf_estimate_cpu(runner->plan, threads));
    double gpu = seconds_for(runner->rival, pxf_estimate_gpu(runner->plan, threads));
    if (gpu > cpu * (runner->rival_chosen ? 1 : MARGIN))
        return "it is done before a GPU would have moved the pixels";
    double saving = (cpu - gpu) * share;
    double setup = chain->has_used_gpu ? 0 : pxf_estimate_setup(runner->plan, device->searched);
    if (saving * runs + (double)device->forgone_microseconds * 1e-6 >= setup)
        return NULL;
    device->forgone_microseconds += (uint64_t)((cpu - gpu) * 1e6);
    return "the job is too short to pay for starting a GPU";
}

/* Built-in passes join users' kernels on hardware; beside a software API our CPU code is faster. */
static pxf_status follow_kernels(pxf_chain *chain, pxf_runner *runner, pxf_runner **chosen,
                                 pxf_error *error)
{
    pxf_gpu *gpu = NULL;
    for (int32_t p = 0; p < runner->plan->pass_count; p++)
        if (runner->pass_gpus[p] && (!gpu || pxf_gpu_describe(gpu)->software))
            gpu = runner->pass_gpus[p];
    announce(chain->device, gpu, "a kernel needs it");
    if (!pxf_gpu_describe(gpu)->software) {
        PXF_TRY(pxf_chain_add_rival(chain, runner, gpu, error));
        *chosen = runner->rival;
    }
    return PXF_OK;
}

pxf_status pxf_chain_choose(pxf_chain *chain, pxf_runner *runner, double share, double runs,
                            pxf_runner **chosen, pxf_error *error)
{
    pxf_device *device = chain->device;
    *chosen = runner;
    if (device->info.api != PXF_API_AUTO) {
        announce(device, pxf_device_named_gpu(device), "it was asked for");
        return PXF_OK;
    }
    if (runner->has_foreign)
        return follow_kernels(chain, runner, chosen, error);
    const char *why = argue_for_cpu(chain, runner, share, runs);
    pxf_gpu *gpu = why ? NULL : find_hardware(device);
    if (gpu) {
        PXF_TRY(pxf_chain_add_rival(chain, runner, gpu, error));
        *chosen = runner->rival;
    }
    announce(device, gpu,
             gpu   ? "it saves more time than its start and transfers cost"
             : why ? why
                   : "there is no GPU");
    runner->decided = true;
    runner->rival_chosen = gpu != NULL;
    return PXF_OK;
}

/* A first run on a GPU also compiles and allocates, so says nothing of the next. */
static void keep_score(pxf_runner *ran, bool on_gpu, double seconds_per_pixel)
{
    if (ran->runs++ == 0 && on_gpu)
        return;
    double old = ran->seconds_per_pixel;
    ran->seconds_per_pixel = old == 0 || seconds_per_pixel < old
                                 ? seconds_per_pixel
                                 : 0.95 * old + 0.05 * seconds_per_pixel;
}

pxf_status pxf_chain_dispatch(pxf_chain *chain, pxf_runner *runner, const pxf_request *request,
                              pxf_error *error)
{
    pxf_device *device = chain->device;
    const pxf_run_options *options = &request->options;
    double pixels = pixels_of(&request->output), share = pixels / pixels_of(&runner->output);
    pxf_runner *chosen = runner->rival_chosen ? runner->rival : runner;
    /* Devices may round differently, so the later tiles of an image follow its first. */
    if (!runner->decided || (options->output_x == 0 && options->output_y == 0)) {
        double runs = 1 + (double)options->pixels_to_come / (pixels_of(&runner->input) * share);
        PXF_TRY(pxf_chain_choose(chain, runner, share, runs, &chosen, error));
    }
    chain->latest = chosen;
    if (!device->gpu_likely || runner->has_foreign)
        return pxf_runner_run(chosen, request, error);
    double start = pxf_seconds();
    pxf_error cause;
    pxf_status status = pxf_runner_run(chosen, request, chosen == runner ? error : &cause);
    if (status != PXF_OK && chosen != runner) {
        pxf_event_send(&device->options.listener, &device->options.log,
                       (pxf_event){.kind = PXF_EVENT_GPU_FAILED, .reason = cause.message},
                       "leaving the GPU: %s", cause.message);
        runner->rival_failed = true;
        runner->rival_chosen = runner->decided = false;
        return pxf_chain_dispatch(chain, runner, request, error);
    }
    keep_score(chosen, chosen != runner, (pxf_seconds() - start) / pixels);
    chain->has_used_gpu |= chosen != runner;
    return status;
}

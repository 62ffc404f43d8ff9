/* Cuts a run into bands of rows: to fit in memory, or to overlap transfers with the GPU's work. */
#include "engine/chain.h"
#include "engine/storage.h"

#include <assert.h>

/* Below this a band's transfers are too short to hide the cost of starting them. */
static const size_t OVERLAP_BAND_BYTES = (size_t)4 << 20;
enum { MOST_OVERLAP_BANDS = 12, LEAST_OVERLAP_ROWS = 64 };

typedef struct banding {
    pxf_runner *runner;
    const pxf_request *request;
    pxf_rect whole;
    int32_t rows, lanes;
    pxf_status statuses[PXF_LANES];
    pxf_error *errors[PXF_LANES];
} banding;

/* The most bytes that a band holds at once, and in one buffer. */
typedef struct footprint {
    uint64_t peak, largest_buffer;
} footprint;

static pxf_gpu *first_gpu(const pxf_runner *runner)
{
    for (int32_t api = PXF_FIRST_GPU_API; api < PXF_API_COUNT; api++)
        if (runner->gpus[api])
            return runner->gpus[api];
    return NULL;
}

/* The memory that a band needs for a slot. The CPU works on the caller's images where they are. */
static uint64_t slot_bytes(const banding *bands, int32_t slot)
{
    const pxf_plan *plan = bands->runner->plan;
    pxf_rect needed = bands->runner->lanes[0].needed[slot];
    bool callers = plan->slots[slot].source >= 0 || slot == plan->output_slot;
    if (pxf_rect_empty(needed) || (callers && !first_gpu(bands->runner)))
        return 0;
    pxf_view view;
    return pxf_view_lay_out(&view, &plan->slots[slot].shape, needed);
}

static footprint measure(const banding *bands, pxf_rect rect)
{
    const pxf_runner *runner = bands->runner;
    const pxf_plan *plan = runner->plan;
    pxf_plan_needs(plan, rect, runner->lanes[0].needed, runner->lanes[0].scratch);
    footprint most = {0};
    uint64_t held = 0;
    for (int32_t slot = 0; slot < plan->slot_count; slot++) {
        most.largest_buffer = PXF_MAX(most.largest_buffer, slot_bytes(bands, slot));
        held += plan->slots[slot].source >= 0 ? slot_bytes(bands, slot) : 0;
    }
    for (int32_t p = 0; p < plan->pass_count; p++) {
        const pxf_pass *pass = &plan->passes[p];
        held += slot_bytes(bands, pxf_pass_sink(pass)->slot);
        most.peak = PXF_MAX(most.peak, held);
        for (int32_t i = 0; i < pass->input_count; i++)
            if (runner->last_reader[pass->input_slots[i]] == p)
                held -= PXF_MIN(held, slot_bytes(bands, pass->input_slots[i]));
    }
    return most;
}

static footprint allowance(const banding *bands)
{
    const pxf_runner *runner = bands->runner;
    const pxf_device *device = runner->device;
    footprint allowed = {device->options.max_memory ? device->options.max_memory : UINT64_MAX,
                         UINT64_MAX};
    /* One pass on the CPU holds no image of its own. */
    bool holds_on_host = !first_gpu(runner) && runner->plan->pass_count > 1;
    if (holds_on_host && bands->request->budget)
        allowed.peak = PXF_MIN(allowed.peak, pxf_budget_left(bands->request->budget));
    else if (holds_on_host && !device->options.max_memory && device->cpu_info.memory_bytes)
        allowed.peak = device->cpu_info.memory_bytes / 4 * 3;
    for (int32_t api = 0; api < PXF_API_COUNT; api++) {
        if (!runner->gpus[api])
            continue;
        uint64_t memory = pxf_gpu_describe(runner->gpus[api])->memory_bytes;
        if (memory)
            allowed.peak = PXF_MIN(allowed.peak, memory / 4 * 3);
        allowed.largest_buffer =
            PXF_MIN(allowed.largest_buffer, pxf_gpu_get_limits(runner->gpus[api])->buffer_bytes);
    }
    return allowed;
}

static pxf_rect band_at(const banding *bands, int32_t top)
{
    pxf_rect whole = bands->whole;
    assert(bands->rows > 0);
    return (pxf_rect){whole.x, whole.y + top, whole.width,
                      PXF_MIN(bands->rows, whole.height - top)};
}

static bool bands_fit(const banding *bands, footprint allowed, footprint *excess)
{
    for (int32_t top = 0; top < bands->whole.height; top += bands->rows) {
        *excess = measure(bands, band_at(bands, top));
        if (excess->peak > allowed.peak / (uint64_t)bands->lanes ||
            excess->largest_buffer > allowed.largest_buffer)
            return false;
    }
    return true;
}

/* Gives up overlap first, and then halves the bands, until they fit in memory. */
static pxf_status fit_bands(banding *bands, pxf_error *error)
{
    footprint allowed = allowance(bands), excess = {0};
    if (allowed.peak == UINT64_MAX && allowed.largest_buffer == UINT64_MAX)
        return PXF_OK;
    while (!bands_fit(bands, allowed, &excess)) {
        if (bands->lanes > 1) {
            bands->lanes = 1;
        } else if (bands->rows > 2) {
            /* Even, for subsampled chroma. */
            bands->rows = (bands->rows / 2 + 1) & ~1;
        } else {
            const char *step = bands->runner->plan->whole_step;
            bool one_buffer = excess.largest_buffer > allowed.largest_buffer;
            return pxf_fail(
                error, PXF_ERROR_LIMIT, "%s needs %s%.1f MiB at once, and %s is %.1f MiB",
                step ? step : "the chain", step ? "the whole image, " : "",
                (double)(one_buffer ? excess.largest_buffer : excess.peak) / (1 << 20),
                one_buffer ? "the device's largest buffer" : "what the memory limit leaves",
                (double)(one_buffer ? allowed.largest_buffer : allowed.peak) / (1 << 20));
        }
    }
    /* Each pass keeps its rows from band to band, so they share what the images leave. */
    pxf_runner *runner = bands->runner;
    runner->row_bytes = (runner->row_bytes - PXF_MIN(excess.peak, runner->row_bytes)) /
                        (uint64_t)PXF_MAX(runner->plan->pass_count, 1);
    return PXF_OK;
}

/* Overlap needs queues that run side by side, and a bus to hide, which a software device lacks. */
static void plan_overlap(banding *bands)
{
    const pxf_runner *runner = bands->runner;
    const pxf_request *request = bands->request;
    const pxf_gpu *gpu = first_gpu(runner);
    if (!gpu || !pxf_gpu_api(gpu)->concurrent_queues || pxf_gpu_describe(gpu)->software ||
        runner->plan->whole_step || !request->input.data || !request->output.data ||
        request->options.time_passes)
        return;
    size_t bytes = pxf_image_bytes(&request->input) + pxf_image_bytes(&request->output);
    int32_t count = (int32_t)PXF_MIN(bytes / OVERLAP_BAND_BYTES, MOST_OVERLAP_BANDS);
    int32_t lanes = PXF_MIN(PXF_LANES, pxf_pool_threads(runner->device->pool));
    count = PXF_MIN(count, bands->whole.height / LEAST_OVERLAP_ROWS) / lanes * lanes;
    if (lanes < 2 || !count)
        return;
    banding overlapped = *bands;
    overlapped.lanes = lanes;
    overlapped.rows = (int32_t)pxf_round_up((size_t)(bands->whole.height + count - 1) / count, 2);
    /* Each band also sends and filters its halo, which may add a quarter to the work at most. */
    uint64_t band = measure(&overlapped, band_at(&overlapped, overlapped.rows)).peak;
    if (band * (uint64_t)count <= measure(bands, bands->whole).peak / 4 * 5)
        *bands = overlapped;
}

static void run_lane(void *context, int32_t lane, int32_t worker)
{
    (void)worker;
    banding *bands = context;
    for (int32_t top = lane * bands->rows;
         top < bands->whole.height && bands->statuses[lane] == PXF_OK;
         top += bands->lanes * bands->rows)
        bands->statuses[lane] =
            pxf_runner_execute(bands->runner, &bands->runner->lanes[lane], bands->request,
                               band_at(bands, top), bands->errors[lane]);
}

static pxf_status run_overlapped(banding *bands, pxf_error *error)
{
    /* An empty rectangle only prepares, so that the lanes do not compile side by side. */
    pxf_runner *runner = bands->runner;
    if (!runner->lanes[0].gpu_passes[0])
        PXF_TRY(
            pxf_runner_execute(runner, &runner->lanes[0], bands->request, (pxf_rect){0}, error));
    pxf_error errors[PXF_LANES];
    for (int32_t lane = 0; lane < bands->lanes; lane++)
        bands->errors[lane] = &errors[lane];
    pxf_pool_run(runner->device->pool, bands->lanes, run_lane, bands);
    for (int32_t lane = 0; lane < bands->lanes; lane++)
        if (bands->statuses[lane] != PXF_OK)
            return pxf_fail_lines(error, bands->statuses[lane], "%s", errors[lane].message);
    return PXF_OK;
}

static pxf_status run_bands(pxf_runner *runner, const pxf_request *request, bool alone,
                            pxf_error *error)
{
    pxf_rect whole = pxf_request_rect(request);
    banding bands = {runner, request, whole, whole.height, 1, {PXF_OK}, {error}};
    for (int32_t p = 0; p < runner->plan->pass_count; p++)
        runner->reports[p].milliseconds = 0;
    /* When other threads are running too, their transfers and kernels already overlap ours. */
    if (runner->plan->pass_count && alone)
        plan_overlap(&bands);
    PXF_TRY(fit_bands(&bands, error));
    if (bands.lanes > 1)
        return run_overlapped(&bands, error);
    run_lane(&bands, 0, 0);
    return bands.statuses[0];
}

pxf_status pxf_runner_run(pxf_runner *runner, const pxf_request *request, pxf_error *error)
{
    runner->row_bytes = request->budget ? pxf_budget_left(request->budget) : UINT64_MAX;
    if (pxf_runner_is_direct(runner, request))
        return pxf_runner_run_directly(runner, request, error);
    bool alone = atomic_fetch_add(&runner->device->runs, 1) == 0;
    pxf_status status = run_bands(runner, request, alone, error);
    atomic_fetch_sub(&runner->device->runs, 1);
    return status;
}

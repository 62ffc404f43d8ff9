#include "engine/launch.h"

#include "engine/round.h"

#include <assert.h>
#include <stdlib.h>

/* More kinds of item than this end a round early. */
enum { MOST_RUNNERS = 64 };

/* So do more bytes than this in one pass's tables, as when each item has its own large LUT. */
enum { MOST_TABLE_BYTES = 32 << 20 };

struct pxf_launcher {
    pxf_round round;
    pxf_gpu *gpu;                      /* that the round runs on */
    pxf_runner *runners[MOST_RUNNERS]; /* those whose passes hold records of the round */
    int32_t runner_count;
    size_t bands; /* that the round's `items_to_come` counts for each of the caller's items */
};

pxf_status pxf_launcher_create(pxf_workspace *workspace, pxf_launcher **launcher, pxf_error *error)
{
    *launcher = calloc(1, sizeof **launcher);
    if (!*launcher)
        return pxf_fail_memory(error, "a batch");
    (*launcher)->round.workspace = workspace;
    return PXF_OK;
}

void pxf_launcher_destroy(pxf_launcher *launcher)
{
    if (!launcher)
        return;
    assert(launcher->runner_count == 0);
    pxf_round_free(&launcher->round);
    free(launcher);
}

void pxf_launcher_expect(pxf_launcher *launcher, size_t items)
{
    launcher->round.items_to_come = items;
    launcher->bands = 1;
}

void pxf_launcher_expect_bands(pxf_launcher *launcher, size_t bands)
{
    assert(launcher->bands > 0 && bands > 0);
    size_t *to_come = &launcher->round.items_to_come;
    *to_come = PXF_MAX(*to_come / launcher->bands, 1) * bands;
    launcher->bands = bands;
}

static void forget_round(pxf_launcher *launcher)
{
    for (int32_t r = 0; r < launcher->runner_count; r++) {
        const pxf_runner *runner = launcher->runners[r];
        for (int32_t p = 0; p < runner->plan->pass_count; p++)
            pxf_gpu_discard(runner->lanes[0].gpu_passes[p]);
    }
    launcher->runner_count = 0;
    pxf_round_reset(&launcher->round);
}

static pxf_status queue_round(const pxf_launcher *launcher, pxf_queue *queue, pxf_error *error)
{
    const pxf_round *round = &launcher->round;
    PXF_TRY(pxf_queue_move(queue, round->arrivals.at, round->arrivals.count, PXF_INWARD, error));
    for (int32_t r = 0; r < launcher->runner_count; r++) {
        const pxf_runner *runner = launcher->runners[r];
        for (int32_t p = 0; p < runner->plan->pass_count; p++)
            PXF_TRY(pxf_gpu_launch(runner->lanes[0].gpu_passes[p], error));
    }
    return pxf_queue_move(queue, round->departures.at, round->departures.count, PXF_OUTWARD, error);
}

/* The next round may use the zones at once, as its commands follow these in one queue. */
static pxf_status run_round(pxf_launcher *launcher, bool wait, pxf_error *error)
{
    pxf_round *round = &launcher->round;
    pxf_status status =
        round->items ? pxf_workspace_enter(round->workspace, launcher->gpu, error) : PXF_OK;
    if (round->items && status == PXF_OK) {
        pxf_queue *queue = pxf_workspace_queue(round->workspace, launcher->gpu);
        status = queue_round(launcher, queue, error);
        status = pxf_queue_conclude(queue, status, wait || round->uses_host, error);
        pxf_queue_leave(queue);
    }
    forget_round(launcher);
    return status;
}

static bool is_overwritten(const pxf_plan *plan, const pxf_request *request)
{
    for (const pxf_slot *slot = plan->slots; slot < plan->slots + plan->slot_count; slot++)
        if (slot->source >= 0 &&
            pxf_images_overlap(pxf_request_source(request, slot->source), &request->output))
            return true;
    return false;
}

static pxf_status run_alone(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                            pxf_error *error)
{
    PXF_TRY(run_round(launcher, false, error));
    pxf_request own = *request;
    own.options.no_wait = false;
    if (!is_overwritten(runner->plan, request))
        return pxf_runner_run(runner, &own, error);
    own.output = pxf_image_shape(&request->output);
    PXF_TRY(pxf_image_create(runner->device,
                             pxf_image_on_gpu(&request->output) ? PXF_ON_DEVICE : PXF_ON_HOST,
                             &own.output, error));
    pxf_status status = pxf_runner_run(runner, &own, error);
    if (status == PXF_OK)
        status = pxf_image_copy(&own.output, &request->output, error);
    pxf_image_destroy(&own.output);
    return status;
}

/* Whether the item is a whole image that generated passes make on one GPU. */
static bool can_share_launches(const pxf_runner *runner, const pxf_request *request)
{
    const pxf_run_options *options = &request->options;
    return runner->plan->pass_count > 0 && runner->pass_gpus[0] && !runner->has_foreign &&
           !options->full_width && !options->time_passes;
}

bool pxf_launcher_holds(const pxf_launcher *launcher, const pxf_runner *runner)
{
    for (int32_t r = launcher->runner_count - 1; r >= 0; r--)
        if (launcher->runners[r] == runner)
            return true;
    return false;
}

pxf_round *pxf_launcher_round(pxf_launcher *launcher)
{
    return &launcher->round;
}

/* Has the round launch this runner's passes. */
static pxf_status enlist(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                         pxf_error *error)
{
    if (pxf_launcher_holds(launcher, runner))
        return PXF_OK;
    pxf_gpu *gpu = runner->pass_gpus[0];
    pxf_lane *lane = &runner->lanes[0];
    assert(lane->workspace == launcher->round.workspace);
    if (launcher->runner_count == MOST_RUNNERS || gpu != launcher->gpu)
        PXF_TRY(run_round(launcher, false, error));
    launcher->gpu = gpu;
    /* An empty rectangle only prepares the passes, which it does in order. */
    if (!lane->gpu_passes[runner->plan->pass_count - 1])
        PXF_TRY(pxf_runner_execute(runner, lane, request, (pxf_rect){0}, error));
    launcher->runners[launcher->runner_count++] = runner;
    return PXF_OK;
}

static pxf_status add_item(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                           pxf_error *error)
{
    if (!can_share_launches(runner, request))
        return run_alone(launcher, runner, request, error);
    const pxf_plan *plan = runner->plan;
    const pxf_lane *lane = &runner->lanes[0];
    pxf_plan_needs(plan, pxf_request_rect(request), lane->needed, lane->scratch);
    for (pxf_round_fit fit = PXF_FITS_NEXT_ROUND; fit != PXF_FITS;) {
        PXF_TRY(enlist(launcher, runner, request, error));
        PXF_TRY(pxf_round_place(&launcher->round, runner, request, &fit, error));
        if (fit == PXF_FITS_NO_ROUND)
            return run_alone(launcher, runner, request, error);
        if (fit == PXF_FITS_NEXT_ROUND)
            PXF_TRY(run_round(launcher, false, error));
    }
    const pxf_clock clock = {request->options.time, request->options.frame};
    bool full = false;
    for (int32_t p = 0; p < plan->pass_count; p++) {
        pxf_rect rect = lane->needed[pxf_pass_sink(&plan->passes[p])->slot];
        if (!pxf_rect_empty(rect))
            PXF_TRY(pxf_gpu_add(lane->gpu_passes[p], lane->views, rect, &clock, error));
        full |= plan->passes[p].table_count &&
                pxf_gpu_table_bytes(lane->gpu_passes[p]) > MOST_TABLE_BYTES;
    }
    return full ? run_round(launcher, false, error) : PXF_OK;
}

pxf_status pxf_launcher_add(pxf_launcher *launcher, pxf_runner *runner, const pxf_request *request,
                            pxf_error *error)
{
    pxf_status status = add_item(launcher, runner, request, error);
    if (launcher->round.items_to_come > 0)
        launcher->round.items_to_come--;
    return status;
}

pxf_status pxf_launcher_finish(pxf_launcher *launcher, bool wait, pxf_error *error)
{
    bool empty = launcher->round.items == 0;
    PXF_TRY(run_round(launcher, wait, error));
    return wait && empty ? pxf_workspace_finish(launcher->round.workspace, error) : PXF_OK;
}

void pxf_launcher_discard(pxf_launcher *launcher)
{
    forget_round(launcher);
    pxf_workspace_finish(launcher->round.workspace, NULL);
}

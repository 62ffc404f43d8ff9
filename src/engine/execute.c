/* Runs a plan's passes over one rectangle, and brings each slot to where its next reader is. */
#include "base/system.h"
#include "engine/chain.h"

#include <assert.h>

typedef struct execution {
    pxf_runner *runner;
    pxf_lane *lane;
    const pxf_request *request;
    pxf_clock clock;
    pxf_copy output; /* the caller's */
    pxf_error *error;
} execution;

static const pxf_home HOST = {NULL, PXF_FORM_ROWS};

static pxf_queue *queue_of(const execution *run, const pxf_gpu *gpu)
{
    return pxf_workspace_queue(run->lane->workspace, gpu);
}

static pxf_home home_on(const execution *run, const pxf_gpu *gpu, bool texture)
{
    return (pxf_home){queue_of(run, gpu), texture ? PXF_FORM_TEXTURE : PXF_FORM_ROWS};
}

static bool same_home(pxf_home a, pxf_home b)
{
    return a.queue == b.queue && a.form == b.form;
}

/* The caller's `image`, which lies at (x, y) of an image of the shape `whole`. */
static pxf_copy callers_copy(const execution *run, const pxf_image *image, const pxf_image *whole,
                             int32_t x, int32_t y)
{
    pxf_copy copy = {.home = HOST, .view = pxf_image_view(image, whole, x, y)};
    if (pxf_image_on_gpu(image))
        copy.home = (pxf_home){queue_of(run, pxf_device_named_gpu(run->runner->device)),
                               pxf_image_form(image, &copy.view)};
    return copy;
}

static pxf_copy *add_copy(const execution *run, int32_t slot)
{
    pxf_copies *copies = &run->lane->copies[slot];
    assert(copies->count < (int32_t)PXF_COUNT(copies->at));
    return &copies->at[copies->count++];
}

static pxf_status transfer(const execution *run, const pxf_copy *from, const pxf_copy *to,
                           pxf_rect rect)
{
    pxf_queue *queue = to->home.queue ? to->home.queue : from->home.queue;
    if (queue)
        return pxf_queue_copy(queue, &from->view, &to->view, rect, run->error);
    pxf_view_copy(&from->view, &to->view, rect);
    return PXF_OK;
}

static pxf_status allocate(const execution *run, int32_t slot, pxf_home home, pxf_copy **made)
{
    pxf_copy *copy = *made = add_copy(run, slot);
    pxf_rect needed = run->lane->needed[slot];
    copy->home = home;
    copy->block = NULL;
    /* A pass wants memory to point at even where it reads nothing, as in the border of a pad. */
    return pxf_workspace_take(run->lane->workspace, home.queue, home.form == PXF_FORM_TEXTURE,
                              &run->runner->plan->slots[slot].shape,
                              pxf_rect_empty(needed) ? (pxf_rect){0, 0, 1, 1} : needed, &copy->view,
                              &copy->block, run->error);
}

/* Ranks a copy by the cost of bringing it to `to`: there already, on the same GPU, on the host, on
 * another GPU. */
static int32_t distance(pxf_home from, pxf_home to)
{
    if (from.queue == to.queue)
        return from.form != to.form;
    return from.queue ? 3 : 2;
}

/* NULL if the slot has no copy yet. */
static pxf_copy *nearest_copy(const execution *run, int32_t slot, pxf_home home)
{
    pxf_copies *copies = &run->lane->copies[slot];
    pxf_copy *nearest = NULL;
    for (pxf_copy *copy = copies->at; copy < copies->at + copies->count; copy++)
        if (!nearest || distance(copy->home, home) < distance(nearest->home, home))
            nearest = copy;
    return nearest;
}

/* Finds or makes the slot's copy at `home`. Pixels go between two GPUs by way of the host. */
static pxf_status bring(const execution *run, int32_t slot, pxf_home home, pxf_copy **brought)
{
    pxf_copy *from = *brought = nearest_copy(run, slot, home);
    if (from && same_home(from->home, home))
        return PXF_OK;
    if (pxf_rect_empty(run->lane->needed[slot]))
        return allocate(run, slot, home, brought);
    assert(from);
    if (from->home.queue && home.queue && from->home.queue != home.queue)
        PXF_TRY(bring(run, slot, HOST, &from));
    PXF_TRY(allocate(run, slot, home, brought));
    PXF_TRY(transfer(run, from, *brought, run->lane->needed[slot]));
    /* Our own host memory is about to be read, or lent again. */
    if (!home.queue || (!from->home.queue && from->block))
        return pxf_queue_finish(home.queue ? home.queue : from->home.queue, run->error);
    return PXF_OK;
}

static void forget(const execution *run, int32_t slot)
{
    pxf_copies *copies = &run->lane->copies[slot];
    while (copies->count > 0)
        pxf_workspace_give_back(copies->at[--copies->count].block);
}

const pxf_image *pxf_request_source(const pxf_request *request, int32_t source)
{
    if (source == 0)
        return &request->input;
    const pxf_operand *operand = &request->operands[source - 1];
    return operand->resident.storage ? &operand->resident : &operand->image;
}

static void bind_sources(const execution *run)
{
    const pxf_plan *plan = run->runner->plan;
    const pxf_request *request = run->request;
    for (int32_t slot = 0; slot < plan->slot_count; slot++) {
        int32_t source = plan->slots[slot].source;
        if (source < 0 || pxf_rect_empty(run->lane->needed[slot]))
            continue;
        const pxf_image *image = pxf_request_source(request, source);
        *add_copy(run, slot) = callers_copy(run, image, &plan->slots[slot].shape,
                                            source ? 0 : request->options.input_x,
                                            source ? 0 : request->options.input_y);
    }
}

/* Gives a pass the memory for its result: the caller's output where it can, else our own. */
static pxf_status make_room(const execution *run, int32_t slot, pxf_home home, pxf_copy **room)
{
    pxf_rect needed = run->lane->needed[slot], valid = run->output.view.valid;
    /* On a GPU a pass may write all of its view, so it gets the caller's only to fill it. */
    bool in_place = slot == run->runner->plan->output_slot && same_home(home, run->output.home) &&
                    pxf_rect_contains(valid, needed) &&
                    (!home.queue || pxf_rect_contains(needed, valid));
    if (!in_place)
        return allocate(run, slot, home, room);
    *room = add_copy(run, slot);
    **room = run->output;
    (*room)->view.valid = needed;
    return PXF_OK;
}

/* `found` is where the pixels are, or are wanted in the end; NULL if nowhere yet. */
static pxf_home foreign_home(const execution *run, const pxf_gpu *gpu, const pxf_foreign *foreign,
                             bool wants_texture, const pxf_copy *found)
{
    const pxf_home texture = home_on(run, gpu, true);
    const bool is_there = foreign->takes_textures && found && same_home(found->home, texture);
    return is_there ? texture : home_on(run, gpu, wants_texture);
}

static pxf_watch watch_of(const pxf_request *request)
{
    return (pxf_watch){request->options.cancelled, request->options.user};
}

static pxf_status run_foreign(const execution *run, const pxf_pass *pass, const pxf_gpu *gpu)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_foreign *foreign = sink->primitive.foreign;
    pxf_view inputs[PXF_MAX_FOREIGN_INPUTS];
    pxf_copy *copy;
    for (int32_t i = 0; i < pass->input_count; i++) {
        const int32_t slot = pass->input_slots[i];
        const pxf_copy *found = nearest_copy(run, slot, home_on(run, gpu, true));
        PXF_TRY(bring(run, slot,
                      foreign_home(run, gpu, foreign, foreign->input_is_texture[i], found), &copy));
        inputs[i] = copy->view;
    }
    const pxf_copy *wanted = sink->slot == run->runner->plan->output_slot ? &run->output : NULL;
    PXF_TRY(make_room(run, sink->slot,
                      foreign_home(run, gpu, foreign, foreign->output_is_texture, wanted), &copy));
    pxf_watch *watch = pxf_queue_get_watch(copy->home.queue);
    *watch = watch_of(run->request);
    const pxf_status status =
        foreign->run(foreign, copy->home.queue, inputs, &copy->view, &run->clock, run->error);
    *watch = (pxf_watch){0};
    return status;
}

static pxf_status launch_alone(const execution *run, pxf_gpu_pass *pass, pxf_rect rect)
{
    pxf_status status = pxf_gpu_add(pass, run->lane->views, rect, &run->clock, run->error);
    if (status == PXF_OK)
        return pxf_gpu_launch(pass, run->error);
    pxf_gpu_discard(pass);
    return status;
}

static pxf_status run_generated(const execution *run, int32_t index, const pxf_gpu *gpu)
{
    const pxf_pass *pass = &run->runner->plan->passes[index];
    pxf_lane *lane = run->lane;
    pxf_home home = home_on(run, gpu, false);
    pxf_copy *copy;
    int32_t target = pxf_pass_sink(pass)->slot;
    for (int32_t i = 0; i < pass->input_count; i++) {
        int32_t slot = pass->input_slots[i];
        PXF_TRY(bring(run, slot, home, &copy));
        lane->views[slot] = copy->view;
    }
    PXF_TRY(make_room(run, target, home, &copy));
    lane->views[target] = copy->view;
    if (gpu)
        return launch_alone(run, lane->gpu_passes[index], lane->needed[target]);
    pxf_cpu_limit_rows(lane->cpu_passes[index], run->runner->row_bytes);
    pxf_cpu_watch(lane->cpu_passes[index], watch_of(run->request));
    return pxf_cpu_run(lane->cpu_passes[index], lane->views, lane->needed[target], &run->clock,
                       run->error);
}

static pxf_status prepare(const execution *run, int32_t index)
{
    const pxf_runner *runner = run->runner;
    const pxf_pass *pass = &runner->plan->passes[index];
    pxf_lane *lane = run->lane;
    if (lane->cpu_passes[index] || lane->gpu_passes[index] ||
        pxf_pass_sink(pass)->primitive.kind == PXF_STAGE_FOREIGN)
        return PXF_OK;
    if (runner->pass_gpus[index])
        return pxf_gpu_prepare(queue_of(run, runner->pass_gpus[index]), pass,
                               &lane->gpu_passes[index], run->error);
    return pxf_cpu_prepare(runner->device->cpu, runner->device->pool, pass,
                           &lane->cpu_passes[index], run->error);
}

static pxf_status run_pass(const execution *run, int32_t index)
{
    pxf_runner *runner = run->runner;
    const pxf_pass *pass = &runner->plan->passes[index];
    const pxf_gpu *gpu = runner->pass_gpus[index];
    bool timed = run->request->options.time_passes;
    double start = timed ? pxf_seconds() : 0;
    PXF_TRY(pxf_pass_sink(pass)->primitive.kind == PXF_STAGE_FOREIGN
                ? run_foreign(run, pass, gpu)
                : run_generated(run, index, gpu));
    if (timed && gpu)
        PXF_TRY(pxf_queue_finish(queue_of(run, gpu), run->error));
    if (timed)
        runner->reports[index].milliseconds += (pxf_seconds() - start) * 1e3;
    return PXF_OK;
}

static pxf_status run_passes(const execution *run, pxf_rect rect)
{
    const pxf_plan *plan = run->runner->plan;
    const pxf_watch watch = watch_of(run->request);
    pxf_lane *lane = run->lane;
    for (int32_t p = 0; p < plan->pass_count; p++)
        PXF_TRY(prepare(run, p));
    if (pxf_rect_empty(rect))
        return PXF_OK;
    pxf_plan_needs(plan, rect, lane->needed, lane->scratch);
    bind_sources(run);
    for (int32_t p = 0; p < plan->pass_count; p++) {
        const pxf_pass *pass = &plan->passes[p];
        if (!pxf_rect_empty(lane->needed[pxf_pass_sink(pass)->slot]))
            PXF_TRY(run_pass(run, p));
        if (pxf_watch_says_stop(&watch))
            return pxf_fail(run->error, PXF_ERROR_CANCELLED, "the run was stopped");
        for (int32_t i = 0; i < pass->input_count; i++)
            if (run->runner->last_reader[pass->input_slots[i]] == p)
                forget(run, pass->input_slots[i]);
    }
    const pxf_copy *result = nearest_copy(run, plan->output_slot, run->output.home);
    assert(result);
    if (!result->block && plan->pass_count)
        return PXF_OK;
    return transfer(run, result, &run->output, rect);
}

pxf_status pxf_runner_execute(pxf_runner *runner, pxf_lane *lane, const pxf_request *request,
                              pxf_rect rect, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    execution run = {.runner = runner,
                     .lane = lane,
                     .request = request,
                     .clock = {options->time, options->frame},
                     .error = error};
    pxf_status status = PXF_OK;
    int32_t entered = 0;
    while (entered < PXF_API_COUNT && status == PXF_OK) {
        if (runner->gpus[entered])
            status = pxf_workspace_enter(lane->workspace, runner->gpus[entered], error);
        entered += status == PXF_OK;
    }
    if (status == PXF_OK) {
        run.output = callers_copy(&run, &request->output, &runner->output, options->output_x,
                                  options->output_y);
        status = run_passes(&run, rect);
    }
    while (entered-- > 0) {
        if (!runner->gpus[entered])
            continue;
        pxf_queue *queue = lane->workspace->queues[entered];
        status = pxf_queue_conclude(queue, status, !options->no_wait, error);
        pxf_queue_leave(queue);
    }
    for (int32_t slot = 0; slot < runner->plan->slot_count; slot++)
        forget(&run, slot);
    return status;
}

bool pxf_runner_is_direct(const pxf_runner *runner, const pxf_request *request)
{
    const pxf_plan *plan = runner->plan;
    bool is_direct = plan->pass_count == 1 && runner->lanes[0].cpu_passes[0] &&
                     request->output.data && !request->options.time_passes &&
                     !request->options.cancelled;
    for (int32_t i = 0; is_direct && i < plan->passes->input_count; i++)
        is_direct =
            pxf_request_source(request, plan->slots[plan->passes->input_slots[i]].source)->data;
    return is_direct;
}

pxf_status pxf_runner_run_directly(pxf_runner *runner, const pxf_request *request, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    const pxf_lane *lane = &runner->lanes[0];
    for (int32_t i = 0; i < runner->plan->passes->input_count; i++) {
        const int32_t index = runner->plan->passes->input_slots[i];
        const pxf_slot *slot = &runner->plan->slots[index];
        lane->views[index] =
            pxf_view_of(pxf_request_source(request, slot->source), &slot->shape,
                        slot->source ? 0 : options->input_x, slot->source ? 0 : options->input_y);
    }
    lane->views[runner->plan->output_slot] =
        pxf_view_of(&request->output, &runner->output, options->output_x, options->output_y);
    runner->reports[0].milliseconds = 0;
    pxf_cpu_limit_rows(lane->cpu_passes[0], runner->row_bytes);
    pxf_cpu_watch(lane->cpu_passes[0], watch_of(request));
    return pxf_cpu_run(lane->cpu_passes[0], lane->views, pxf_request_rect(request),
                       &(pxf_clock){options->time, options->frame}, error);
}

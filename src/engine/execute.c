/* Runs a plan's passes over one rectangle, and brings each slot to where its next reader is. */
#include "base/system.h"
#include "engine/chain.h"
#include "engine/storage.h"

typedef struct execution {
    pxf_runner *runner;
    pxf_lane *lane;
    const pxf_request *request;
    pxf_clock clock;
    pxf_copy output; /* the caller's */
    pxf_home output_home;
    pxf_error *error;
} execution;

static pxf_home home_on(const pxf_gpu *gpu, bool texture)
{
    if (!gpu)
        return PXF_HOME_HOST;
    bool opencl = pxf_gpu_describe(gpu)->api == PXF_API_OPENCL;
    return (opencl ? PXF_HOME_OPENCL_BUFFER : PXF_HOME_OPENGL_BUFFER) + texture;
}

static pxf_queue *queue_at(const execution *run, pxf_home home)
{
    pxf_api api = home == PXF_HOME_HOST             ? PXF_API_CPU
                  : home == PXF_HOME_CALLER         ? run->runner->device->info.api
                  : home <= PXF_HOME_OPENCL_TEXTURE ? PXF_API_OPENCL
                                                    : PXF_API_OPENGL;
    return run->lane->workspace->queues[api];
}

static pxf_home home_of(const execution *run, const pxf_image *image, const pxf_view *view)
{
    if (!pxf_image_on_gpu(image))
        return PXF_HOME_HOST;
    bool texture = pxf_memory_is_texture(view->memory);
    bool usable = texture ? pxf_rect_contains(view->valid, pxf_image_rect(&view->shape))
                          : image->storage->laid_out && view->origin_x % PXF_VIEW_ALIGN == 0;
    return usable ? home_on(pxf_device_named_gpu(run->runner->device), texture) : PXF_HOME_CALLER;
}

static pxf_status transfer(const execution *run, const pxf_view *from, pxf_home from_home,
                           const pxf_view *to, pxf_home to_home, pxf_rect rect)
{
    pxf_queue *queue = queue_at(run, to_home == PXF_HOME_HOST ? from_home : to_home);
    if (queue)
        return pxf_queue_copy(queue, from, to, rect, run->error);
    pxf_view_copy(from, to, rect);
    return PXF_OK;
}

static pxf_status allocate(const execution *run, int32_t slot, pxf_home home)
{
    pxf_copy *copy = &run->lane->copies[slot][home];
    pxf_rect needed = run->lane->needed[slot];
    bool texture = home == PXF_HOME_OPENCL_TEXTURE || home == PXF_HOME_OPENGL_TEXTURE;
    /* A pass wants memory to point at even where it reads nothing, as in the border of a pad. */
    PXF_TRY(pxf_workspace_take(run->lane->workspace, queue_at(run, home), texture,
                               &run->runner->plan->slots[slot].shape,
                               pxf_rect_empty(needed) ? (pxf_rect){0, 0, 1, 1} : needed,
                               &copy->view, &copy->block, run->error));
    copy->present = true;
    return PXF_OK;
}

/* The copy that is cheapest to bring to `home`: one on the same GPU, else the host's, else any. */
static pxf_home nearest_copy(const execution *run, int32_t slot, pxf_home home)
{
    pxf_home nearest = PXF_HOME_COUNT;
    for (pxf_home other = PXF_HOME_HOST; other < PXF_HOME_COUNT; other++)
        if (run->lane->copies[slot][other].present &&
            (nearest == PXF_HOME_COUNT || queue_at(run, other) == queue_at(run, home)))
            nearest = other;
    return nearest;
}

static pxf_status bring(const execution *run, int32_t slot, pxf_home home)
{
    pxf_copy *copies = run->lane->copies[slot];
    if (copies[home].present)
        return PXF_OK;
    if (pxf_rect_empty(run->lane->needed[slot]))
        return allocate(run, slot, home);
    pxf_home from = nearest_copy(run, slot, home);
    pxf_queue *reading = queue_at(run, from), *writing = queue_at(run, home);
    if (reading && writing && reading != writing) {
        PXF_TRY(bring(run, slot, PXF_HOME_HOST));
        from = PXF_HOME_HOST;
    }
    PXF_TRY(allocate(run, slot, home));
    PXF_TRY(
        transfer(run, &copies[from].view, from, &copies[home].view, home, run->lane->needed[slot]));
    /* Our own host memory is about to be read, or lent again. */
    if (home == PXF_HOME_HOST || (from == PXF_HOME_HOST && copies[from].block))
        return pxf_queue_finish(writing ? writing : reading, run->error);
    return PXF_OK;
}

static void forget(const execution *run, int32_t slot)
{
    for (pxf_home home = PXF_HOME_HOST; home < PXF_HOME_COUNT; home++) {
        pxf_copy *copy = &run->lane->copies[slot][home];
        pxf_workspace_give_back(copy->block);
        copy->block = NULL;
        copy->present = false;
    }
}

static void bind_sources(const execution *run)
{
    const pxf_plan *plan = run->runner->plan;
    const pxf_request *request = run->request;
    for (int32_t slot = 0; slot < plan->slot_count; slot++) {
        int32_t source = plan->slots[slot].source;
        if (source < 0 || pxf_rect_empty(run->lane->needed[slot]))
            continue;
        const pxf_image *image = &request->input;
        if (source) {
            const pxf_operand *operand = &request->operands[source - 1];
            image = operand->resident.storage ? &operand->resident : &operand->image;
        }
        pxf_view view =
            pxf_image_view(image, &plan->slots[slot].shape, source ? 0 : request->options.input_x,
                           source ? 0 : request->options.input_y);
        run->lane->copies[slot][home_of(run, image, &view)] = (pxf_copy){true, view, NULL};
    }
}

static pxf_status make_room(const execution *run, int32_t slot, pxf_home home)
{
    pxf_rect needed = run->lane->needed[slot], valid = run->output.view.valid;
    /* On a GPU a pass may write all of its buffer, so it gets the caller's only to fill it. */
    bool in_place = slot == run->runner->plan->output_slot && home == run->output_home &&
                    pxf_rect_contains(valid, needed) &&
                    (home == PXF_HOME_HOST || pxf_rect_contains(needed, valid));
    if (!in_place)
        return allocate(run, slot, home);
    run->lane->copies[slot][home] = run->output;
    run->lane->copies[slot][home].view.valid = needed;
    return PXF_OK;
}

static pxf_status run_foreign(const execution *run, const pxf_pass *pass, const pxf_gpu *gpu)
{
    const pxf_stage *sink = pxf_pass_sink(pass);
    const pxf_foreign *foreign = sink->primitive.foreign;
    pxf_view inputs[PXF_MAX_FOREIGN_INPUTS];
    for (int32_t i = 0; i < pass->input_count; i++) {
        pxf_home home = home_on(gpu, foreign->input_is_texture[i]);
        PXF_TRY(bring(run, pass->input_slots[i], home));
        inputs[i] = run->lane->copies[pass->input_slots[i]][home].view;
    }
    pxf_home home = home_on(gpu, foreign->output_is_texture);
    PXF_TRY(make_room(run, sink->slot, home));
    return foreign->run(foreign, queue_at(run, home), inputs,
                        &run->lane->copies[sink->slot][home].view, &run->clock, run->error);
}

static pxf_status run_generated(const execution *run, int32_t index, const pxf_gpu *gpu)
{
    const pxf_pass *pass = &run->runner->plan->passes[index];
    pxf_lane *lane = run->lane;
    pxf_home home = home_on(gpu, false);
    int32_t target = pxf_pass_sink(pass)->slot;
    for (int32_t i = 0; i < pass->input_count; i++) {
        int32_t slot = pass->input_slots[i];
        PXF_TRY(bring(run, slot, home));
        lane->views[slot] = lane->copies[slot][home].view;
    }
    PXF_TRY(make_room(run, target, home));
    lane->views[target] = lane->copies[target][home].view;
    if (gpu)
        return pxf_gpu_run(lane->gpu_passes[index], lane->views, lane->needed[target], &run->clock,
                           run->error);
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
        return pxf_gpu_prepare(queue_at(run, home_on(runner->pass_gpus[index], false)), pass,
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
        PXF_TRY(pxf_queue_finish(queue_at(run, home_on(gpu, false)), run->error));
    if (timed)
        runner->reports[index].milliseconds += (pxf_seconds() - start) * 1e3;
    return PXF_OK;
}

static pxf_status run_passes(const execution *run, pxf_rect rect)
{
    const pxf_plan *plan = run->runner->plan;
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
        for (int32_t i = 0; i < pass->input_count; i++)
            if (run->runner->last_reader[pass->input_slots[i]] == p)
                forget(run, pass->input_slots[i]);
    }
    pxf_home from = nearest_copy(run, plan->output_slot, run->output_home);
    const pxf_copy *result = &lane->copies[plan->output_slot][from];
    if (!result->block && plan->pass_count)
        return PXF_OK;
    return transfer(run, &result->view, from, &run->output.view, run->output_home, rect);
}

pxf_status pxf_runner_execute(pxf_runner *runner, pxf_lane *lane, const pxf_request *request,
                              pxf_rect rect, pxf_error *error)
{
    const pxf_run_options *options = &request->options;
    execution run = {.runner = runner,
                     .lane = lane,
                     .request = request,
                     .clock = {options->time, options->frame},
                     .output = {true,
                                pxf_image_view(&request->output, &runner->output, options->output_x,
                                               options->output_y),
                                NULL},
                     .error = error};
    run.output_home = home_of(&run, &request->output, &run.output.view);
    pxf_status status = PXF_OK;
    int32_t entered = 0;
    while (entered < PXF_API_COUNT && status == PXF_OK) {
        if (runner->gpus[entered])
            status = pxf_workspace_enter(lane->workspace, runner->gpus[entered], error);
        entered += status == PXF_OK;
    }
    if (status == PXF_OK)
        status = run_passes(&run, rect);
    /* After a failure too: the caller's memory must be left alone from here on. */
    bool wait = !options->no_wait || status != PXF_OK;
    while (entered-- > 0) {
        if (!runner->gpus[entered])
            continue;
        pxf_queue *queue = lane->workspace->queues[entered];
        pxf_status finished =
            wait ? pxf_queue_finish(queue, status == PXF_OK ? error : NULL) : PXF_OK;
        status = status == PXF_OK ? finished : status;
        pxf_queue_leave(queue);
    }
    for (int32_t slot = 0; slot < runner->plan->slot_count; slot++)
        forget(&run, slot);
    return status;
}

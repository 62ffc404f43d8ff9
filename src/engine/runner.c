#include "engine/runner.h"

#include <stdlib.h>

static pxf_status place_passes(pxf_runner *runner, pxf_gpu *gpu, pxf_error *error)
{
    const pxf_plan *plan = runner->plan;
    pxf_gpu *nearest = gpu;
    for (int32_t p = 0; p < plan->pass_count; p++) {
        const pxf_primitive *sink = &pxf_pass_sink(&plan->passes[p])->primitive;
        runner->pass_gpus[p] = nearest;
        if (sink->kind != PXF_STAGE_FOREIGN)
            continue;
        pxf_gpu *needed;
        PXF_TRY(pxf_device_gpu(runner->device, sink->foreign->api, &needed, error));
        runner->pass_gpus[p] = needed;
        runner->has_foreign = true;
        if (gpu && !pxf_gpu_describe(needed)->software)
            nearest = needed;
    }
    for (int32_t p = 0; p < plan->pass_count; p++)
        if (runner->pass_gpus[p])
            runner->gpus[pxf_gpu_describe(runner->pass_gpus[p])->api] = runner->pass_gpus[p];
    if (gpu)
        runner->gpus[pxf_gpu_describe(gpu)->api] = gpu;
    return PXF_OK;
}

static void allocate(pxf_runner *runner, pxf_workspace workspaces[PXF_LANES], int32_t lanes)
{
    const pxf_plan *plan = runner->plan;
    pxf_arena *arena = &runner->arena;
    int32_t longest = 0;
    for (int32_t p = 0; p < plan->pass_count; p++)
        longest = PXF_MAX(longest, plan->passes[p].stage_count);
    runner->pass_gpus = pxf_arena_alloc(arena, plan->pass_count, sizeof(pxf_gpu *));
    runner->recorders = pxf_arena_alloc(arena, plan->pass_count, sizeof(pxf_gpu_pass *));
    runner->reports = pxf_arena_alloc(arena, plan->pass_count, sizeof *runner->reports);
    runner->last_reader = pxf_arena_alloc(arena, plan->slot_count, sizeof *runner->last_reader);
    for (int32_t i = 0; i < lanes; i++) {
        pxf_lane *lane = &runner->lanes[i];
        lane->workspace = &workspaces[i];
        lane->cpu_passes = pxf_arena_alloc(arena, plan->pass_count, sizeof(pxf_cpu_pass *));
        lane->gpu_passes = pxf_arena_alloc(arena, plan->pass_count, sizeof(pxf_gpu_pass *));
        lane->needed = pxf_arena_alloc(arena, plan->slot_count, sizeof *lane->needed);
        lane->scratch = pxf_arena_alloc(arena, longest, sizeof *lane->scratch);
        lane->views = pxf_arena_alloc(arena, plan->slot_count, sizeof *lane->views);
        lane->copies = pxf_arena_alloc(arena, plan->slot_count, sizeof *lane->copies);
    }
}

pxf_status pxf_runner_create(pxf_device *device, pxf_plan *plan, pxf_gpu *gpu,
                             pxf_workspace workspaces[PXF_LANES], pxf_runner **runner,
                             pxf_error *error)
{
    pxf_runner *made = calloc(1, sizeof *made);
    if (!made) {
        pxf_plan_destroy(plan);
        return pxf_fail_memory(error, "the plan");
    }
    made->device = device;
    made->plan = plan;
    made->gpu = gpu;
    allocate(made, workspaces, gpu ? PXF_LANES : 1);
    pxf_status status =
        made->arena.failed ? pxf_fail_memory(error, "the plan") : place_passes(made, gpu, error);
    if (status != PXF_OK) {
        pxf_runner_destroy(made);
        return status;
    }
    for (int32_t p = 0; p < plan->pass_count; p++)
        for (int32_t i = 0; i < plan->passes[p].input_count; i++)
            made->last_reader[plan->passes[p].input_slots[i]] = p;
    *runner = made;
    return PXF_OK;
}

static void release_passes(const pxf_runner *runner, const pxf_lane *lane)
{
    for (int32_t p = 0; lane->cpu_passes && lane->gpu_passes && p < runner->plan->pass_count; p++) {
        if (lane->cpu_passes[p])
            pxf_cpu_release(lane->cpu_passes[p]);
        if (!lane->gpu_passes[p])
            continue;
        pxf_queue *queue = lane->workspace->queues[pxf_gpu_describe(runner->pass_gpus[p])->api];
        if (pxf_queue_enter(queue, NULL) == PXF_OK) {
            pxf_gpu_release(lane->gpu_passes[p]);
            pxf_queue_leave(queue);
        }
    }
}

void pxf_runner_destroy(pxf_runner *runner)
{
    if (!runner)
        return;
    for (int32_t i = 0; i < PXF_LANES; i++)
        release_passes(runner, &runner->lanes[i]);
    for (int32_t p = 0; runner->recorders && p < runner->plan->pass_count; p++)
        pxf_gpu_release(runner->recorders[p]);
    pxf_plan_destroy(runner->plan);
    pxf_arena_free(&runner->report_texts);
    pxf_arena_free(&runner->arena);
    free(runner);
}

bool pxf_runner_bind(pxf_runner *runner, pxf_graph *lowered)
{
    runner->edit = 0;
    runner->reported = false;
    return pxf_plan_bind(runner->plan, lowered);
}

pxf_rect pxf_runner_needs(const pxf_runner *runner, pxf_rect wanted)
{
    const pxf_lane *lane = &runner->lanes[0];
    pxf_plan_needs(runner->plan, wanted, lane->needed, lane->scratch);
    return lane->needed[0];
}

/* The policy: which stages share a pass. */
#include "gpu/backend.h"
#include "gpu/gen/primitives/banded.h"
#include "plan/traits.h"

enum {
    /* A trip through memory as floats takes as long as this many instructions for each sample,
     * which is what computing a halo again may cost instead. */
    TRIP_COST = 90,
    MAX_TILES = 3,
    MAX_TOTAL_LATER_RADIUS = 4, /* of all the windows that follow another */
    MAX_INSTRUCTIONS = 1024,    /* in a pass with a window, where each is written many times */
};

static int32_t widest(pxf_window window)
{
    return PXF_MAX(window.radius[0], window.radius[1]);
}

static bool shares_tile(const pxf_schedule *schedule, int32_t stage)
{
    int32_t same =
        schedule->stages[stage].window.exists ? pxf_find_same_input(schedule, stage) : -1;
    return same >= 0 && same < stage;
}

static const char *refuse_windows(const pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    int32_t windows = 0, tiles = 0, later_radius = 0;
    bool heavy = false, resamples = false;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const pxf_schedule_ops *ops = schedule->stages[i].ops;
        pxf_window window = schedule->stages[i].window;
        if (!window.exists && !ops->resamples)
            continue;
        windows++;
        resamples |= ops->resamples;
        heavy |= !ops->is_light || !ops->is_light(&pass->stages[i]);
        bool shared = shares_tile(schedule, i);
        tiles += !shared;
        if (schedule->stages[i].depth == 1 && !shared)
            continue;
        if (window.edge == PXF_EDGE_WRAP && schedule->stages[i].depth > 1)
            return "a window that wraps needs the far side of its input";
        if (widest(window) > PXF_MAX_LATER_RADIUS)
            return "the halo would cost more than a trip through memory";
        later_radius += shared ? 0 : widest(window);
    }
    if (windows > 1 && resamples)
        return "a resampling has tiles of its own shape";
    if (windows > 1 && (heavy || later_radius > MAX_TOTAL_LATER_RADIUS))
        return "the halo would cost more than a trip through memory";
    if (tiles > MAX_TILES || windows > 2 * MAX_TILES)
        return "more windows would not fit in shared memory";
    return NULL;
}

static const char *refuse_stage(const pxf_schedule *schedule, int32_t index, bool matrices)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    const pxf_stage_schedule *found = &schedule->stages[index];
    const pxf_schedule_ops *ops = found->ops;
    if (found->windows && ops->moves_pixels && !found->placed)
        return "moving pixels needs the window before it in memory";
    const bool banded = matrices && pxf_banded_suits(schedule, index);
    const char *reason = ops->refuse && !banded ? ops->refuse(stage) : NULL;
    if (reason)
        return reason;
    if (found->window.exists && found->warps && found->subsampled)
        return "a warp of subsampled pixels is faster with a tile of its own";
    int32_t extra_cost = ops->repeats ? (ops->repeats(stage) - 1) * found->input_cost : 0;
    if (!pxf_takes_plain_load(schedule->pass, stage) && extra_cost > TRIP_COST * stage->channels)
        return "computing its input again for each tap would cost more than a trip through memory";
    return NULL;
}

static const char *refuse(const pxf_pass *pass, bool matrices)
{
    pxf_schedule schedule;
    if (!pxf_schedule_analyse(&schedule, pass, pxf_gpu_primitives))
        return "a kernel has room for no more stages";
    bool has_banks = false;
    for (int32_t i = 0; i < pass->stage_count; i++)
        has_banks |= pass->stages[i].primitive.kind == PXF_STAGE_BYTE_RESAMPLE;
    if (pass->input_count + has_banks > PXF_MAX_BUFFERS - PXF_FIRST_INPUT)
        return "a kernel can read no more images";
    int32_t instructions = 0;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const char *reason = refuse_stage(&schedule, i, matrices);
        if (reason)
            return reason;
        instructions += pass->stages[i].input.length;
    }
    if (instructions > MAX_INSTRUCTIONS && schedule.stages[pass->stage_count - 1].windows)
        return "a longer kernel would take too long to compile";
    return refuse_windows(&schedule);
}

/* A primitive that is split by axis has a program for each order of the axes. */
static int32_t classify(const pxf_primitive *primitive)
{
    const pxf_schedule_ops *ops =
        primitive->kind == PXF_STAGE_FOREIGN ? NULL : pxf_gpu_primitives[primitive->kind];
    const bool split = ops && ops->refuse && ops->refuse(&(pxf_stage){.primitive = *primitive});
    return split ? 1 + pxf_primitive_traits(primitive).first_axis : 0;
}

static const char *refuse_without_matrices(const pxf_pass *pass)
{
    return refuse(pass, false);
}

static const char *refuse_with_matrices(const pxf_pass *pass)
{
    return refuse(pass, true);
}

const pxf_policy *pxf_gpu_policy(const pxf_gpu *gpu)
{
#define POLICY(function)                                                                           \
    {                                                                                              \
        .compiles = true, .folds_remaps = true, .table_cost = 12, .store_cost = TRIP_COST,         \
        .refuse = (function), .classify = classify                                                 \
    }
    static const pxf_policy policies[] = {POLICY(refuse_without_matrices),
                                          POLICY(refuse_with_matrices)};
#undef POLICY
    return &policies[pxf_has_matrices(gpu)];
}

/* Which stages share a pass. A trip through memory as floats takes as long as about 90
 * instructions for each sample, which is what recomputing a halo may cost instead. */
#include "gpu/backend.h"
#include "gpu/gen/schedule/schedule.h"

enum {
    TRIP_COST = 90,
    MAX_TILES = 3,
    MAX_FIRST_RADIUS = 9,   /* of a window that another follows, times its channels */
    MAX_JOINT_WEIGHTS = 18, /* the radius of a weighted sum along both axes */
    MAX_LATER_RADIUS = 3,
    MAX_TOTAL_LATER_RADIUS = 4,
    MAX_SQUARE_RADIUS = 8,   /* of a square window whose input surely fits a tile */
    MAX_JOINT_TAPS = 124,    /* of a resampling of both axes */
    MAX_INSTRUCTIONS = 1024, /* with a window, where each is written many times */
};

static int32_t widest(pxf_window window)
{
    return PXF_MAX(window.radius[0], window.radius[1]);
}

/* Whether a window is cheap enough to be computed again in the halo of another. */
static bool light(const pxf_stage *stage, pxf_window window)
{
    switch (stage->primitive.kind) {
    case PXF_STAGE_SEPARABLE:
        return widest(window) * PXF_MIN(stage->channels, 3) <= MAX_FIRST_RADIUS;
    case PXF_STAGE_BILATERAL:
        return false;
    case PXF_STAGE_MEDIAN:
        return widest(window) <= 1;
    default:
        return widest(window) <= 2;
    }
}

static bool shares_tile(const pxf_pass *pass, int32_t index)
{
    const pxf_stage *stage = &pass->stages[index];
    for (int32_t i = 0; i < index; i++) {
        pxf_window window = pxf_stage_window(pass, &pass->stages[i]);
        if (window.exists && window.edge == pxf_stage_window(pass, stage).edge &&
            pxf_programs_equal(&pass->stages[i], stage))
            return true;
    }
    return false;
}

static const char *refuse_windows(const pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    int32_t windows = 0, tiles = 0, later_radius = 0;
    bool heavy = false, resamples = false;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const pxf_stage *stage = &pass->stages[i];
        pxf_window window = pxf_stage_window(pass, stage);
        if (!window.exists && stage->primitive.kind != PXF_STAGE_RESAMPLE)
            continue;
        windows++;
        resamples |= !window.exists;
        heavy |= !light(stage, window);
        bool shared = window.exists && shares_tile(pass, i);
        tiles += !shared;
        if (schedule->stages[i].depth == 1 && !shared)
            continue;
        if (window.edge == PXF_EDGE_WRAP && schedule->stages[i].depth > 1)
            return "a window that wraps needs the far side of its input";
        if (widest(window) > MAX_LATER_RADIUS)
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

/* About how many times a stage computes each pixel of its program. */
static int32_t repeats(const pxf_stage *stage, pxf_window window)
{
    switch (stage->primitive.kind) {
    case PXF_STAGE_SEPARABLE:
        return window.radius[1] <= MAX_LATER_RADIUS ? 1 : 2 + PXF_MIN(window.radius[1] / 6, 16);
    case PXF_STAGE_RESAMPLE:
        return stage->primitive.resample.axis[1].taps ? 6 : 1;
    case PXF_STAGE_WARP:
        return 4;
    case PXF_STAGE_MEDIAN:
        return widest(window) <= 3 ? 1 : 64;
    default:
        return widest(window) <= MAX_SQUARE_RADIUS ? 1 : 64;
    }
}

static int32_t joint_radius(const pxf_separable *window)
{
    if (window->edge == PXF_EDGE_WRAP)
        return MAX_LATER_RADIUS;
    return window->combine == PXF_COMBINE_WEIGHTS ? MAX_JOINT_WEIGHTS : PXF_LONG_RADIUS;
}

static const char *refuse_stage(const pxf_schedule *schedule, int32_t index)
{
    const pxf_pass *pass = schedule->pass;
    const pxf_stage *stage = &pass->stages[index];
    const pxf_stage_schedule *found = &schedule->stages[index];
    pxf_stage_kind kind = stage->primitive.kind;
    pxf_window window = pxf_stage_window(pass, stage);
    if (found->windows &&
        (kind == PXF_STAGE_REMAP || kind == PXF_STAGE_WARP || kind == PXF_STAGE_RESAMPLE))
        return "moving pixels needs the window before it in memory";
    if (kind == PXF_STAGE_SEPARABLE && window.radius[0] && window.radius[1] &&
        widest(window) > joint_radius(&stage->primitive.separable))
        return "so wide a window is faster one axis at a time";
    if (window.exists && found->warps && found->subsampled)
        return "a warp of subsampled pixels is faster with a tile of its own";
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    if (kind == PXF_STAGE_RESAMPLE && axis[0].taps && axis[1].taps &&
        PXF_MAX(axis[0].taps, axis[1].taps) > MAX_JOINT_TAPS)
        return "so strong a reduction is faster one axis at a time";
    bool loads = stage->input.plain >= 0 &&
                 pass->stages[stage->input.plain].primitive.kind == PXF_STAGE_LOAD;
    if (!loads && (repeats(stage, window) - 1) * found->input_cost > TRIP_COST * stage->channels)
        return "computing its input again for each tap would cost more than a trip through memory";
    return NULL;
}

static const char *refuse(const pxf_pass *pass)
{
    pxf_schedule schedule;
    if (!pxf_schedule_analyse(&schedule, pass))
        return "a kernel has room for no more stages";
    if (pass->input_count > PXF_MAX_BUFFERS - 2)
        return "a kernel can read no more images";
    int32_t instructions = 0;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const char *reason = refuse_stage(&schedule, i);
        if (reason)
            return reason;
        instructions += pass->stages[i].input.length;
    }
    if (instructions > MAX_INSTRUCTIONS && schedule.stages[pass->stage_count - 1].windows)
        return "a longer kernel would take too long to compile";
    return refuse_windows(&schedule);
}

const pxf_policy pxf_gpu_policy = {.compiles = true, .table_cost = 12, .refuse = refuse};

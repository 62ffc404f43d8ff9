/* The figures are rough on purpose: they decide a first run, and measurements take over. */
#include "engine/estimate.h"

#include "plan/traits.h"

#include <math.h>

static const double ADDITION_SECONDS = 0.02e-9; /* for one sample, on one core */
static const double CORE_BYTES_PER_SECOND = 10e9, MEMORY_BYTES_PER_SECOND = 60e9;
static const double GPU_CORES = 150;
static const double COPY_BYTES_PER_SECOND = 5e9, BUS_BYTES_PER_SECOND = 20e9;
static const double LAUNCH_SECONDS = 100e-6, DRIVER_SECONDS = 0.7, COMPILE_SECONDS = 0.3;

/* In additions, for each sample that the stage makes. */
static double primitive_cost(const pxf_stage *stage)
{
    const pxf_primitive *primitive = &stage->primitive;
    pxf_edge edge;
    int32_t radius[2] = {0};
    pxf_primitive_window(primitive, &edge, radius);
    double across = 2 * radius[0] + 1, down = 2 * radius[1] + 1;
    switch (primitive->kind) {
    case PXF_STAGE_SEPARABLE:
        return primitive->separable.combine == PXF_COMBINE_WEIGHTS ? across + down : 12;
    case PXF_STAGE_CONVOLVE:
        return across * down;
    case PXF_STAGE_MEDIAN:
        return fmin(across * across * down / 4, 600);
    case PXF_STAGE_BILATERAL:
        return 6 * across * down;
    case PXF_STAGE_RESAMPLE:
        return 3.0 * primitive->resample.axis[0].taps +
               primitive->resample.axis[1].taps *
                   fmax(1, (double)stage->input_width / stage->width);
    case PXF_STAGE_WARP:
        return 40;
    case PXF_STAGE_REDUCE:
        return 0;
    default:
        return 3;
    }
}

static double core_seconds(const pxf_plan *plan)
{
    double additions = 0;
    for (int32_t p = 0; p < plan->pass_count; p++) {
        for (int32_t s = 0; s < plan->passes[p].stage_count; s++) {
            const pxf_stage *stage = &plan->passes[p].stages[s];
            double point = stage->primitive.kind == PXF_STAGE_REDUCE ? 30 : 0;
            for (int32_t i = 0; i < stage->input.length; i++)
                point += pxf_op_cost(stage->input.code[i].op);
            additions += point * stage->input_width * stage->input_height +
                         primitive_cost(stage) * stage->channels * stage->width * stage->height;
        }
    }
    return additions * ADDITION_SECONDS;
}

static double crossing_bytes(const pxf_plan *plan)
{
    double bytes = 0;
    for (int32_t slot = 0; slot < plan->slot_count; slot++)
        if (plan->slots[slot].source >= 0 || slot == plan->output_slot)
            bytes += (double)pxf_image_bytes(&plan->slots[slot].shape);
    return bytes;
}

double pxf_estimate_cpu(const pxf_plan *plan, int32_t threads)
{
    return fmax(core_seconds(plan) / threads,
                crossing_bytes(plan) /
                    fmin(CORE_BYTES_PER_SECOND * threads, MEMORY_BYTES_PER_SECOND));
}

double pxf_estimate_gpu(const pxf_plan *plan, int32_t threads)
{
    return LAUNCH_SECONDS * (1 + plan->pass_count) + core_seconds(plan) / GPU_CORES +
           crossing_bytes(plan) / fmin(COPY_BYTES_PER_SECOND * threads, BUS_BYTES_PER_SECOND);
}

double pxf_estimate_setup(const pxf_plan *plan, bool driver_loaded)
{
    return (driver_loaded ? 0 : DRIVER_SECONDS) + COMPILE_SECONDS * plan->pass_count;
}

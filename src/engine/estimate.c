/* The figures are rough on purpose: they decide a first run, and measurements take over. */
#include "engine/estimate.h"

#include <math.h>

static const double ADDITION_SECONDS = 0.02e-9; /* for one sample, on one core */
static const double CORE_BYTES_PER_SECOND = 10e9, MEMORY_BYTES_PER_SECOND = 60e9;
static const double GPU_CORES = 150;
static const double COPY_BYTES_PER_SECOND = 5e9, BUS_BYTES_PER_SECOND = 20e9;
static const double LAUNCH_SECONDS = 100e-6, DRIVER_SECONDS = 0.7, COMPILE_SECONDS = 0.3;

static double core_seconds(const pxf_plan *plan)
{
    return pxf_plan_cost(plan) * ADDITION_SECONDS;
}

static double crossing_bytes(const pxf_plan *plan)
{
    double bytes = 0;
    for (int32_t slot = 0; slot < plan->slot_count; slot++)
        if (plan->slots[slot].source >= 0 || slot == plan->output_slot)
            bytes += (double)pxf_image_bytes(&plan->slots[slot].shape);
    return bytes;
}

double pxf_estimate_cpu(const pxf_plan *plan, double share, int32_t threads)
{
    return share * fmax(core_seconds(plan) / threads,
                        crossing_bytes(plan) /
                            fmin(CORE_BYTES_PER_SECOND * threads, MEMORY_BYTES_PER_SECOND));
}

double pxf_estimate_gpu(const pxf_plan *plan, double share, int32_t threads)
{
    const double bus = fmin(COPY_BYTES_PER_SECOND * threads, BUS_BYTES_PER_SECOND);
    return LAUNCH_SECONDS * (1 + plan->pass_count) +
           share * (core_seconds(plan) / GPU_CORES + crossing_bytes(plan) / bus);
}

double pxf_estimate_setup(const pxf_plan *plan, bool driver_loaded)
{
    return (driver_loaded ? 0 : DRIVER_SECONDS) + COMPILE_SECONDS * plan->pass_count;
}

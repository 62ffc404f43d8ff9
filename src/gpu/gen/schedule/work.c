/* Estimates how long a group runs, so that a launch can be cut into dispatches that end in time. */
#include "gpu/gen/schedule/schedule.h"

enum {
    MOVE_COST = 8, /* instructions to load or store a sample */
    TAP_COST = 3,  /* to read a resampling's weight and add a sample */
};

void pxf_schedule_estimate_work(pxf_schedule *schedule)
{
    const pxf_pass *pass = schedule->pass;
    schedule->pixel_work = schedule->tap_work = 0;
    for (int32_t i = 0; i < pass->stage_count; i++) {
        const pxf_stage *stage = &pass->stages[i];
        const pxf_stage_schedule *found = &schedule->stages[i];
        const pxf_schedule_ops *ops = found->ops;
        double sample = MOVE_COST;
        if (ops->resamples)
            schedule->tap_work = found->input_cost + TAP_COST * stage->channels;
        else if (ops->tap_cost)
            sample +=
                (double)ops->tap_cost(stage, found->window.radius[0], found->window.radius[1]) *
                (ops->sweeps ? ops->sweeps(schedule, i) : 1);
        schedule->pixel_work += found->input_cost + sample * stage->channels;
    }
}

double pxf_schedule_group_work(const pxf_schedule *schedule, const pxf_fit *fit)
{
    const double across = fit->taps[0], down = PXF_MAX(fit->taps[1], 1), width = fit->size[0];
    /* With a tile, each of its columns is summed once; without, once for each tap across. */
    const double columns =
        schedule->resampling.stage >= 0 ? fit->span[0] : width * PXF_MAX(across, 1);
    const double taps = columns * down + width * (across + fit->binning * fit->binning);
    return (width * schedule->pixel_work + taps * schedule->tap_work) * fit->size[1];
}

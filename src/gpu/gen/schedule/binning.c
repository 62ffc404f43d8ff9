/* Finds out whether a resampling takes the means of whole squares of pixels. */
#include "gpu/gen/schedule/schedule.h"

enum { CHEAP_INPUT = 64, GROUP_WIDTH = 64 };

static bool takes_means(const pxf_resample_axis *axis, int32_t length, int32_t factor)
{
    bool takes = axis->taps == factor;
    for (int32_t i = 0; takes && i < length * factor; i++)
        takes = axis->first[i / factor] == i - i % factor && axis->weights[i] == axis->weights[0];
    return takes;
}

/* An item reads a run of each row, and its neighbours' runs should share cache lines with it. */
static bool reads_small_pixels(const pxf_pass *pass)
{
    bool small = true;
    for (int32_t i = 0; i < pass->input_count; i++)
        small &= pxf_pixel_bytes(&pass->slots[pass->input_slots[i]].shape) <= 4;
    return small;
}

void pxf_schedule_choose_binning(pxf_schedule *schedule)
{
    const pxf_stage *stage = &schedule->pass->stages[schedule->resampling];
    const pxf_stage_schedule *found = &schedule->stages[schedule->resampling];
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    schedule->may_bin = !schedule->target.compact && !schedule->overlaps &&
                        schedule->phase_count == 2 && axis[1].taps && !found->gathers &&
                        !found->subsampled && found->input_cost <= CHEAP_INPUT &&
                        reads_small_pixels(schedule->pass);
    int32_t factor = axis[0].taps;
    if (!schedule->may_bin || factor < 2 || factor > PXF_MAX_BINNING ||
        !takes_means(&axis[0], stage->width, factor) ||
        !takes_means(&axis[1], stage->height, factor))
        return;
    schedule->binning = factor;
    schedule->live_width = GROUP_WIDTH;
    schedule->live_span = 0;
}

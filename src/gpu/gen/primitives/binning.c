/* A resampling that takes the mean of whole squares: it needs neither weights nor a tile. Whether
 * it does depends on the sizes, so a kernel has this beside the general way, and picks as it runs.
 */
#include "gpu/gen/primitives/primitives.h"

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

void pxf_emit_binned(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    int32_t factor = gen->binning, channels = pxf_lanes(gen, stage);
    int32_t width = gen->phase->block[0] * factor, run = width & -width;
    for (int32_t y = 0; y < factor; y++) {
        for (int32_t x = 0; x < width; x++) {
            pxf_at from = {{LET_INT("%s * %d + %d", at.base[0], factor, x / run * run),
                            LET_INT("%s * %d", at.base[1], factor)},
                           {x % run, y},
                           run};
            pxf_pixel pixel = pxf_emit_program(gen, stage, from);
            pxf_name *sums = block->pixel[x / factor].channel;
            for (int32_t c = 0; c < channels; c++)
                sums[c] = y || x % factor ? LET_REAL("%s + %s", sums[c], pixel.channel[c])
                                          : pixel.channel[c];
        }
    }
    for (int32_t i = 0; i < gen->phase->block[0] * channels; i++) {
        pxf_name *sum = &block->pixel[i / channels].channel[i % channels];
        *sum = LET_REAL("%s * %s", *sum, NUMBER(1.0F / (float)(factor * factor)));
    }
}

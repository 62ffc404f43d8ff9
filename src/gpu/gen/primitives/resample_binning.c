/* Binning: a resampling that takes the means of whole squares needs neither weights nor a tile.
 * Whether it does depends on the sizes, so a kernel has this beside the general way. */
#include "gpu/gen/primitives/resample.h"

/* The program is written out for each pixel of a square, so it must be short. */
enum { MAX_INPUT_COST = 64 };

/* An item reads a run of each row, and its neighbours' runs should share cache lines with it. */
static bool reads_small_pixels(const pxf_pass *pass)
{
    bool small = true;
    for (int32_t i = 0; i < pass->input_count; i++)
        small &= pxf_pixel_bytes(&pass->slots[pass->input_slots[i]].shape) <= 4;
    return small;
}

bool pxf_may_bin(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_stage_schedule *found = &schedule->stages[stage];
    return pxf_method_of(&schedule->pass->stages[stage]) == PXF_RESAMPLE_AREA &&
           pxf_axis_of(schedule, stage, 1)->taps && !schedule->target.compact &&
           found->through < 0 && found->onto < 0 && !found->gathers && !found->subsampled &&
           found->input_cost <= MAX_INPUT_COST && reads_small_pixels(schedule->pass);
}

int32_t pxf_find_binning(const pxf_stage *stage)
{
    int32_t side = stage->primitive.resample.axis[0].taps;
    bool bins = side >= 2 && side <= PXF_MAX_BINNING;
    for (int32_t i = 0; i < 2; i++) {
        const pxf_resample_axis *axis = &stage->primitive.resample.axis[i];
        bins &= axis->extent == (int64_t)side * axis->to * PXF_PIXEL_PARTS && axis->step == 1 &&
                axis->offset == 0;
    }
    return bins ? side : 0;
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

/* Flips, crops, pads and quarter turns: each pixel is fetched from another place. */
#include "gpu/gen/primitives/primitives.h"

enum { ADDRESS_COST = 8 }; /* instructions to find one pixel */

static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage_schedule *read = &schedule->stages[stage];
    reader->input_cost += read->input_cost + ADDRESS_COST;
    reader->gathers = true;
    reader->warps |= read->warps;
    reader->subsampled |= read->subsampled;
    reader->turns |= read->turns || schedule->pass->stages[stage].primitive.remap.transpose;
}

pxf_name pxf_emit_fill(pxf_generator *gen, int32_t stage, const float *fill, int32_t channel)
{
    return pxf_emit_live_real(gen, TEXT("fill%d_%d", stage, channel), fill[channel]);
}

pxf_pixel pxf_emit_fill_outside(pxf_generator *gen, int32_t stage, pxf_at at, pxf_pixel pixel,
                                const float *fill)
{
    pxf_name within = LET_BOOL("%s && %s", pxf_emit_inside(gen, stage, at, 0),
                               pxf_emit_inside(gen, stage, at, 1));
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        pixel.channel[c] = CHOOSE(within, pixel.channel[c], pxf_emit_fill(gen, stage, fill, c));
    return pixel;
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const pxf_remap *remap = &pxf_stage_at(gen, stage)->primitive.remap;
    pxf_at source = {.align = 1};
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t from = remap->transpose ? !axis : axis;
        pxf_name offset =
            pxf_emit_live_int(gen, TEXT("offset%d_%d", stage, axis), remap->offset[axis]);
        source.base[axis] =
            LET_INT("%s %c %s", offset, remap->step[axis] < 0 ? '-' : '+', at.base[from]);
        source.offset[axis] = remap->step[axis] * at.offset[from];
    }
    pxf_pixel pixel = pxf_emit_program(gen, stage, source);
    return remap->padded ? pxf_emit_fill_outside(gen, stage, source, pixel, remap->fill) : pixel;
}

const pxf_emit_ops pxf_gpu_remap = {
    .schedule = {.moves_pixels = true, .add_to_reader = add_to_reader},
    .pixel = emit_pixel,
};

/* Resampling in whole numbers, as plan/byte_resample.h defines it. */
#include "gpu/gen/primitives/byte_resample.h"

enum { TAP_COST = 24, UNTILED_WIDTH = 4 };

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage, (void)radius_x, (void)radius_y;
    return TAP_COST;
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    (void)schedule, (void)work;
    pxf_set_block(phase, UNTILED_WIDTH, 1);
}

/* The codes at `at` once the axes up to `axis` are scaled, tap by tap from memory. */
static pxf_pixel scaled_codes(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at)
{
    const int32_t channels = pxf_lanes(gen, stage);
    if (axis < 0) {
        pxf_pixel pixel = pxf_emit_program(gen, stage, at);
        for (int32_t c = 0; c < channels; c++)
            pixel.channel[c] =
                LET_UINT("%s & 255u", pxf_emit_rounded(gen, pixel.channel[c], UINT8_MAX));
        return pixel;
    }
    if (!pxf_axis_of(&gen->schedule, stage, axis)->taps)
        return scaled_codes(gen, stage, axis - 1, at);
    const pxf_byte_taps taps =
        pxf_emit_byte_taps(gen, stage, axis, pxf_emit_coordinate(gen, at, axis));
    pxf_name sums[PXF_MAX_CHANNELS];
    for (int32_t c = 0; c < channels; c++)
        sums[c] = pxf_emit_byte_sum(gen);
    pxf_name tap = pxf_code_loop(&gen->code, "0", taps.count, 1);
    at.base[axis] = taps.first;
    at.offset[axis] = 0;
    pxf_pixel pixel = scaled_codes(gen, stage, axis - 1, pxf_emit_moved(gen, at, axis, tap));
    for (int32_t c = 0; c < channels; c++)
        STATEMENT("%s += INT(%s) * %s;", sums[c], pixel.channel[c],
                  pxf_emit_byte_weight(gen, &taps, tap));
    CLOSE();
    for (int32_t c = 0; c < channels; c++)
        pixel.channel[c] = pxf_emit_byte_result(gen, sums[c]);
    return pixel;
}

static void emit_results(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    const bool tiled = gen->schedule.stages[stage].tile >= 0;
    if (tiled)
        pxf_byte_emit_tiled(gen, stage, at, block);
    for (int32_t i = 0; i < size[0] * size[1]; i++) {
        pxf_pixel *pixel = &block->pixel[i];
        if (!tiled)
            *pixel = scaled_codes(gen, stage, 1, pxf_at_plus(at, i % size[0], i / size[0]));
        for (int32_t c = 0; c < pxf_lanes(gen, stage); c++)
            pixel->channel[c] = pxf_emit_sample(gen, PXF_U8, pixel->channel[c], 0);
    }
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_emit_unless_border(gen, stage, at, block, emit_results);
}

const pxf_emit_ops pxf_gpu_byte_resample = {
    .schedule = {.moves_pixels = true,
                 .resamples = true,
                 .find_through = pxf_resample_find_through,
                 .find_onto = pxf_resample_find_onto,
                 .refuse = pxf_resample_refuse,
                 .add_phases = pxf_byte_add_phases,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block,
                 .size_group = pxf_byte_size_group,
                 .fit = pxf_byte_fit},
    .block = emit_block,
    .count_blocks = pxf_byte_count_blocks,
    .phases = pxf_byte_emit_phases,
};

/* Chooses the block that an item makes in each phase, and how a tile's floats are arranged. */
#include "gpu/gen/schedule/schedule.h"

enum {
    BLOCK_COST = 30,      /* finding a block's place */
    LONGEST_BLOCK = 2400, /* instructions of its programs, which are written out for each pixel */
    VECTOR_BYTES = 16,
};

/* What a phase does beyond its program. */
typedef struct work {
    int32_t radius[2];
    int32_t taps;     /* instructions for each sample */
    int32_t channels; /* that an item holds for each unit of x */
    int32_t widest;   /* the most bytes for a unit of x in the images that it may touch */
    int32_t stored;   /* those of the image that it writes, or 0 */
    bool whole_words; /* a unit of x is, in all of them */
    bool in_registers, tiled, pairs;
    const pxf_stage *stage; /* the last window or resampling, or NULL */
} work;

static const pxf_stage *stage_of(const pxf_schedule *schedule, const pxf_phase *phase)
{
    return &schedule->pass->stages[phase->stage];
}

static void add_window(const pxf_schedule *schedule, int32_t index, bool x, bool y, work *sum)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    pxf_stage_kind kind = stage->primitive.kind;
    pxf_window window = pxf_stage_window(schedule->pass, stage);
    int32_t rx = x ? window.radius[0] : 0, ry = y ? window.radius[1] : 0;
    sum->radius[0] = PXF_MAX(sum->radius[0], rx);
    sum->radius[1] = PXF_MAX(sum->radius[1], ry);
    sum->channels = PXF_MAX(sum->channels, stage->channels);
    sum->in_registers |= schedule->stages[index].in_registers;
    sum->tiled |= x && schedule->stages[index].tile >= 0;
    sum->pairs = schedule->target.pairs && pxf_takes_codes(stage);
    sum->stage = stage;
    if (kind == PXF_STAGE_RESAMPLE)
        sum->taps += 24;
    else if (kind != PXF_STAGE_SEPARABLE)
        sum->taps += (2 * rx + 1) * (2 * ry + 1) * (kind == PXF_STAGE_CONVOLVE ? 1 : 4);
    else if (stage->primitive.separable.combine == PXF_COMBINE_WEIGHTS)
        sum->taps += 2 * (rx + ry + 1);
    else
        sum->taps += 6 + PXF_MIN(rx + ry, PXF_LONG_RADIUS) / 4;
}

static void add_images(const pxf_schedule *schedule, const pxf_phase *phase, work *sum)
{
    for (int32_t i = 0; i <= phase->stage; i++) {
        const pxf_stage *stage = &schedule->pass->stages[i];
        bool stores = stage->primitive.kind == PXF_STAGE_STORE && phase->kind == PXF_PHASE_SINK;
        if (stage->primitive.kind != PXF_STAGE_LOAD && !stores)
            continue;
        int32_t bytes =
            pxf_pixel_bytes(&schedule->pass->slots[stage->slot].shape) / pxf_phase_unit(phase);
        sum->widest = PXF_MAX(sum->widest, bytes);
        sum->stored = stores ? bytes : 0;
        sum->whole_words &= bytes % 4 == 0;
    }
}

static work work_of(const pxf_schedule *schedule, const pxf_phase *phase)
{
    work sum = {.channels = stage_of(schedule, phase)->channels, .widest = 1, .whole_words = true};
    if (phase->kind == PXF_PHASE_COLUMNS)
        add_window(schedule, phase->stage, false, true, &sum);
    for (int32_t i = 0; i < phase->stage; i++) {
        int32_t tile = schedule->stages[i].tile;
        pxf_phase_kind kind = tile < 0 ? PXF_PHASE_INPUT : schedule->phases[tile].kind;
        if (phase->windows >> i & 1 && (kind == PXF_PHASE_INPUT || kind == PXF_PHASE_COLUMNS))
            add_window(schedule, i, true, kind == PXF_PHASE_INPUT, &sum);
    }
    add_images(schedule, phase, &sum);
    if (phase->flat)
        sum.channels = 1;
    return sum;
}

static void set_block(pxf_phase *phase, int32_t width, int32_t height)
{
    phase->block[0] = width;
    phase->block[1] = height;
}

/* The units of x in one vector, so that a warp's accesses lie side by side. */
static int32_t vector_width(const work *sum)
{
    return sum->widest % 3 ? PXF_MAX(VECTOR_BYTES / sum->widest, sum->whole_words ? 1 : 4) : 4;
}

static void choose_for_points(const pxf_schedule *schedule, pxf_phase *phase, const work *sum)
{
    const pxf_stage_schedule *found = &schedule->stages[phase->stage];
    int32_t height = sum->widest > 4 ? 2 : 4;
    if (phase->kind == PXF_PHASE_SOURCE)
        set_block(phase, 4, sum->widest <= 3 ? 4 : 2);
    else if (found->warps)
        set_block(phase, 4, phase->windows ? 2 : 1);
    else if (phase->kind != PXF_PHASE_SINK)
        set_block(phase, 4, height);
    else if (found->gathers)
        set_block(phase, PXF_MIN(vector_width(sum), 4), height);
    else
        set_block(phase, vector_width(sum), sum->widest == 3 ? 4 : 2);
}

static void choose_for_resampling(const pxf_schedule *schedule, pxf_phase *phase, const work *sum)
{
    bool flat_bytes = sum->channels == 1 && sum->widest <= 2;
    if (sum->tiled || schedule->resampling < 0)
        set_block(phase, 4, 1);
    else if (!schedule->overlaps && sum->channels == 1 && pxf_shared_is_scarce(schedule))
        set_block(phase, 4, 4);
    else
        set_block(phase, flat_bytes ? 8 : 4, schedule->bundle[1]);
}

static void choose_for_registers(const pxf_schedule *schedule, pxf_phase *phase, const work *sum)
{
    pxf_stage_kind kind = sum->stage->primitive.kind;
    bool bytes = sum->widest <= 3, separable = kind == PXF_STAGE_SEPARABLE;
    if (sum->channels == 1 && bytes)
        set_block(phase, 8, schedule->shared_tables ? 4 : 8);
    else if (separable && bytes)
        set_block(phase, 8, sum->taps <= 6 ? 4 : 2);
    else if (kind == PXF_STAGE_MEDIAN && sum->pairs && bytes)
        set_block(phase, 8, 4);
    else
        set_block(phase, PXF_MAX(PXF_MIN(vector_width(sum), 4), separable ? 1 : 2), 4);
}

/* Wider blocks read less of a tile, but scatter a warp's stores over more cache lines. */
static int32_t row_width(const pxf_schedule *schedule, const pxf_phase *phase, const work *sum)
{
    int32_t radius = sum->radius[0];
    if (sum->stored >= 16 && radius <= 4 && phase == &schedule->phases[1] &&
        schedule->phases[0].step == 4)
        return 2;
    if (radius == 1 || sum->stored >= (radius <= 4 ? 8 : 12))
        return 4;
    return sum->channels == 1 && radius > 4 ? 16 : 8;
}

static void choose_for_windows(const pxf_schedule *schedule, pxf_phase *phase, const work *sum)
{
    pxf_stage_kind kind = sum->stage->primitive.kind;
    if (kind == PXF_STAGE_MEDIAN && sum->radius[0] <= pxf_network_radius(schedule)) {
        set_block(phase, 4, sum->pairs ? 4 : 2);
    } else if (kind == PXF_STAGE_BILATERAL) {
        set_block(phase, sum->stored < 8 ? 8 : 4, 1);
    } else if (kind != PXF_STAGE_SEPARABLE) {
        bool small = sum->radius[0] <= 3 && sum->radius[1] <= 3;
        set_block(phase, 4, kind == PXF_STAGE_CONVOLVE && small ? 4 : 1);
    } else if (sum->radius[0] && sum->radius[1]) {
        set_block(phase, 4, 4);
    } else if (sum->radius[0]) {
        set_block(phase, row_width(schedule, phase, sum), 1);
    } else {
        bool pixels = sum->channels == 4 && sum->whole_words;
        bool tall = (sum->channels == 1 || pixels) && sum->radius[1] > 2;
        bool denormal =
            sum->channels == 1 && phase->kind == PXF_PHASE_SINK && schedule->phase_count == 1 &&
            pxf_sums_denormal_codes(schedule, (int32_t)(sum->stage - schedule->pass->stages));
        set_block(phase, pixels ? 1 : 4, denormal ? 32 : tall ? 16 : 8);
    }
}

static void choose_fast(const pxf_schedule *schedule, pxf_phase *phase, const work *sum)
{
    if (sum->stage && sum->stage->primitive.kind == PXF_STAGE_RESAMPLE) {
        choose_for_resampling(schedule, phase, sum);
        return;
    }
    if (!sum->stage)
        choose_for_points(schedule, phase, sum);
    else if (sum->in_registers && !sum->tiled)
        choose_for_registers(schedule, phase, sum);
    else
        choose_for_windows(schedule, phase, sum);
    int32_t input = schedule->stages[phase->stage].input_cost / pxf_phase_unit(phase);
    while (phase->block[1] > 1 && phase->block[0] * phase->block[1] * input > LONGEST_BLOCK)
        phase->block[1] /= 2;
}

/* As little as stores whole words. */
static void choose_compact(const pxf_schedule *schedule, pxf_phase *phase)
{
    const pxf_stage *stage = stage_of(schedule, phase);
    bool stores = phase->kind == PXF_PHASE_SINK && stage->primitive.kind == PXF_STAGE_STORE;
    bool packs = stores && pxf_pixel_bytes(&schedule->pass->slots[stage->slot].shape) % 4;
    set_block(phase, packs || phase->flat ? 4 : 1, 1);
}

static int32_t block_cost(const pxf_schedule *schedule, const pxf_phase *phase, const work *sum)
{
    int32_t input = schedule->stages[phase->stage].input_cost / pxf_phase_unit(phase);
    int32_t width = phase->block[0], height = phase->block[1];
    int32_t taps = PXF_MIN(sum->taps, 1 << 16) + 3;
    int32_t rows = height + 2 * PXF_MIN(sum->radius[1], PXF_LONG_RADIUS);
    int32_t programs = phase->kind == PXF_PHASE_COLUMNS ? rows : height;
    return BLOCK_COST + 5 * rows + width * (programs * input + height * taps * sum->channels);
}

static void choose_block(pxf_schedule *schedule, pxf_phase *phase, int32_t tallest)
{
    pxf_window window = pxf_stage_window(schedule->pass, stage_of(schedule, phase));
    work sum = work_of(schedule, phase);
    if (phase->kind == PXF_PHASE_SUMS) {
        int32_t axis = window.radius[1] > 0;
        phase->shift[axis] = window.radius[axis] > 256 ? 6 : 4;
        set_block(phase, axis ? 4 : 1, 1);
    } else if (phase->kind == PXF_PHASE_MEDIANS) {
        set_block(phase, 1, 1);
    } else if (phase->kind == PXF_PHASE_SINK && window.exists) {
        set_block(phase, 8, 1 + window.radius[1]);
    } else if (schedule->target.compact) {
        choose_compact(schedule, phase);
    } else {
        choose_fast(schedule, phase, &sum);
        if (phase->kind != PXF_PHASE_SINK && (!sum.stage || phase->kind == PXF_PHASE_COLUMNS))
            phase->block[1] = PXF_MIN(phase->block[1], tallest);
    }
    phase->cost =
        (double)block_cost(schedule, phase, &sum) * (1 << (phase->shift[0] + phase->shift[1]));
}

static bool holds_codes(const pxf_schedule *schedule, const pxf_phase *phase)
{
    const pxf_stage *stage = stage_of(schedule, phase);
    if (schedule->target.compact || !pxf_takes_codes(stage))
        return false;
    if (phase->kind == PXF_PHASE_SOURCE)
        return stage->channels > 1;
    return phase->kind == PXF_PHASE_INPUT && stage->primitive.kind == PXF_STAGE_MEDIAN;
}

static void arrange_tile(const pxf_schedule *schedule, pxf_phase *phase)
{
    int32_t channels = stage_of(schedule, phase)->channels;
    phase->codes = holds_codes(schedule, phase);
    bool pixels = (phase->kind == PXF_PHASE_SOURCE && phase->codes) ||
                  (phase->kind == PXF_PHASE_COLUMNS && channels == 4 && phase->block[0] < 4);
    phase->step = phase->flat ? pxf_phase_unit(phase) : pixels ? 4 : 1;
    phase->planes = phase->step > 1 ? 1 : channels;
    for (int32_t c = 0; c < channels; c++)
        phase->place[c] = phase->flat ? phase->flat->channel[c].offset : pixels ? c : 0;
    /* Vectors need readers whose offsets are known as the code is written. */
    bool known = schedule->resampling < 0 &&
                 (phase->kind == PXF_PHASE_INPUT || phase->kind == PXF_PHASE_COLUMNS);
    phase->vector = phase->codes || (known && !schedule->target.compact) ? 4 : 1;
}

void pxf_schedule_choose_blocks(pxf_schedule *schedule, int32_t tallest)
{
    for (int32_t i = 0; i < schedule->phase_count; i++) {
        choose_block(schedule, &schedule->phases[i], tallest);
        arrange_tile(schedule, &schedule->phases[i]);
    }
}

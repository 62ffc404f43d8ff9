/* Chooses the block that an item makes in each phase, and how a tile's floats are arranged.
 *
 * A larger block shares more loads and address arithmetic between its pixels, but needs more
 * registers, so that fewer items run at once. The sizes here and in the primitives' choose_block
 * were tuned by timing 8K images on an NVIDIA H200. */
#include "gpu/gen/schedule/schedule.h"

#include <assert.h>

enum {
    VECTOR_BYTES = 16, /* the widest load or store */
    /* A block's programs are written out for each pixel. Longer code compiles too slowly. */
    MAX_BLOCK_INSTRUCTIONS = 2400,

    /* The cost model, in instructions. */
    BLOCK_COST = 30, /* finding a block's place */
    ROW_COST = 5,    /* the address of each row that it reads */
    SAMPLE_COST = 3, /* packing and storing each sample */
    MAX_TAP_COST = 1 << 16,

    /* Pixels in one run of a tile of sums, as powers of two, and the radius that takes the longer.
     */
    SHORT_RUN_SHIFT = 4,
    LONG_RUN_SHIFT = 6,
    LONG_RUN_RADIUS = 256,
};

/* Adds the part of a stage's work that lies along x, along y, or both. */
static void add_window(const pxf_schedule *schedule, int32_t index, bool x, bool y,
                       pxf_phase_work *work)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    const pxf_stage_schedule *found = &schedule->stages[index];
    int32_t rx = x ? found->window.radius[0] : 0, ry = y ? found->window.radius[1] : 0;
    work->radius[0] = PXF_MAX(work->radius[0], rx);
    work->radius[1] = PXF_MAX(work->radius[1], ry);
    work->channels = PXF_MAX(work->channels, stage->channels);
    work->in_registers |= found->in_registers;
    work->tiled |= x && found->tile >= 0;
    work->stage = index;
    work->taps += found->ops->tap_cost ? found->ops->tap_cost(stage, rx, ry) : 0;
}

static int32_t touched_bytes(const pxf_schedule *schedule, int32_t stage)
{
    const pxf_pass *pass = schedule->pass;
    return schedule->stages[stage].ops->packs_bytes
               ? 1
               : pxf_pixel_bytes(&pass->slots[pass->stages[stage].slot].shape);
}

static void add_images(const pxf_schedule *schedule, const pxf_phase *phase, pxf_phase_work *work)
{
    for (int32_t i = 0; i <= phase->stage; i++) {
        const pxf_stage *stage = &schedule->pass->stages[i];
        bool stores = stage == pxf_pass_sink(schedule->pass);
        if (!schedule->stages[i].ops->touches_image || (stores && phase->kind != PXF_PHASE_SINK))
            continue;
        int32_t bytes = touched_bytes(schedule, i) / pxf_phase_unit(phase);
        work->widest = PXF_MAX(work->widest, bytes);
        work->stored = stores ? bytes : 0;
        work->whole_words &= bytes % 4 == 0;
    }
}

static pxf_phase_work work_of(const pxf_schedule *schedule, const pxf_phase *phase)
{
    pxf_phase_work work = {.stage = -1,
                           .channels = pxf_phase_stage(schedule, phase)->channels,
                           .widest = 1,
                           .whole_words = true};
    if (phase->kind == PXF_PHASE_COLUMNS)
        add_window(schedule, phase->stage, false, true, &work);
    for (int32_t i = 0; i < phase->stage; i++) {
        int32_t tile = schedule->stages[i].tile;
        pxf_phase_kind kind = tile < 0 ? PXF_PHASE_INPUT : schedule->phases[tile].kind;
        if (phase->windows >> i & 1 && (kind == PXF_PHASE_INPUT || kind == PXF_PHASE_COLUMNS))
            add_window(schedule, i, true, kind == PXF_PHASE_INPUT, &work);
    }
    add_images(schedule, phase, &work);
    if (phase->flat)
        work.channels = 1;
    return work;
}

int32_t pxf_vector_width(const pxf_phase_work *work)
{
    /* Four pixels of three samples are the fewest that fill whole words. */
    if (work->widest % 3 == 0)
        return 4;
    return PXF_MAX(VECTOR_BYTES / work->widest, work->whole_words ? 1 : 4);
}

void pxf_choose_register_block(const pxf_schedule *schedule, pxf_phase *phase,
                               const pxf_phase_work *work, int32_t narrowest)
{
    bool gray_codes = work->channels == 1 && work->widest <= 3;
    if (gray_codes)
        pxf_set_block(phase, 8, schedule->shared_tables ? 4 : 8);
    else
        pxf_set_block(phase, PXF_MAX(PXF_MIN(pxf_vector_width(work), 4), narrowest), 4);
}

/* Without windows, a block is only tall enough to keep several loads in flight. */
static void choose_for_points(const pxf_schedule *schedule, pxf_phase *phase,
                              const pxf_phase_work *work)
{
    const pxf_stage_schedule *found = &schedule->stages[phase->stage];
    int32_t height = work->widest > 4 ? 2 : 4;
    if (phase->kind == PXF_PHASE_SOURCE)
        pxf_set_block(phase, 4, work->widest <= 3 ? 4 : 2);
    else if (found->warps)
        pxf_set_block(phase, 4, phase->windows ? 2 : 1);
    else if (phase->kind != PXF_PHASE_SINK)
        pxf_set_block(phase, 4, height);
    else if (found->gathers)
        pxf_set_block(phase, PXF_MIN(pxf_vector_width(work), 4), height);
    else
        pxf_set_block(phase, pxf_vector_width(work), work->widest == 3 ? 4 : 2);
}

static void choose_fast(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    const pxf_schedule_ops *ops = work->stage < 0 ? NULL : schedule->stages[work->stage].ops;
    (ops ? ops->choose_block : choose_for_points)(schedule, phase, work);
    /* A resampling's rows share their weights' layout, so its blocks cannot be cut down. */
    if (ops && ops->resamples)
        return;
    int32_t input = schedule->stages[phase->stage].input_cost / pxf_phase_unit(phase);
    while (phase->block[1] > 1 &&
           phase->block[0] * phase->block[1] * input > MAX_BLOCK_INSTRUCTIONS)
        phase->block[1] /= 2;
}

/* The smallest block that stores whole words. */
static void choose_compact(const pxf_schedule *schedule, pxf_phase *phase)
{
    bool stores =
        phase->kind == PXF_PHASE_SINK && schedule->stages[phase->stage].ops->touches_image;
    bool packs = stores && touched_bytes(schedule, phase->stage) % 4;
    pxf_set_block(phase, packs || phase->flat ? 4 : 1, 1);
}

static int32_t block_cost(const pxf_schedule *schedule, const pxf_phase *phase,
                          const pxf_phase_work *work)
{
    int32_t input = schedule->stages[phase->stage].input_cost / pxf_phase_unit(phase);
    int32_t width = phase->block[0], height = phase->block[1];
    int32_t taps = PXF_MIN(work->taps, MAX_TAP_COST) + SAMPLE_COST;
    int32_t rows = height + 2 * PXF_MIN(work->radius[1], PXF_LONG_RADIUS);
    int32_t programs = phase->kind == PXF_PHASE_COLUMNS ? rows : height;
    return BLOCK_COST + ROW_COST * rows +
           width * (programs * input + height * taps * work->channels);
}

static void choose_block(pxf_schedule *schedule, pxf_phase *phase, int32_t tallest)
{
    pxf_window window = schedule->stages[phase->stage].window;
    pxf_phase_work work = work_of(schedule, phase);
    if (phase->kind == PXF_PHASE_SUMS) {
        int32_t axis = window.radius[1] > 0;
        phase->shift[axis] =
            window.radius[axis] > LONG_RUN_RADIUS ? LONG_RUN_SHIFT : SHORT_RUN_SHIFT;
        pxf_set_block(phase, axis ? 4 : 1, 1);
    } else if (phase->kind == PXF_PHASE_MEDIANS) {
        pxf_set_block(phase, 1, 1);
    } else if (phase->kind == PXF_PHASE_SINK && window.exists) {
        /* Subsampled chroma: 8 pixels make one word of it, and two rows make one of its rows. */
        pxf_set_block(phase, 8, 1 + window.radius[1]);
    } else if (schedule->target.compact) {
        choose_compact(schedule, phase);
    } else {
        choose_fast(schedule, phase, &work);
        if (phase->kind != PXF_PHASE_SINK && (work.stage < 0 || phase->kind == PXF_PHASE_COLUMNS))
            phase->block[1] = PXF_MIN(phase->block[1], tallest);
    }
    assert(phase->block[0] * phase->block[1] <= PXF_MAX_BLOCK);
    assert(PXF_MAX(phase->block[0], phase->block[1]) <= PXF_MAX_BLOCK_SIDE);
    phase->cost =
        (double)block_cost(schedule, phase, &work) * (1 << (phase->shift[0] + phase->shift[1]));
}

static bool holds_codes(const pxf_schedule *schedule, const pxf_phase *phase)
{
    const pxf_stage *stage = pxf_phase_stage(schedule, phase);
    const pxf_schedule_ops *ops = schedule->stages[phase->stage].ops;
    return !schedule->target.compact && ops->tile_holds_codes && pxf_takes_codes(stage) &&
           ops->tile_holds_codes(stage, phase);
}

static void arrange_tile(const pxf_schedule *schedule, pxf_phase *phase)
{
    int32_t channels = pxf_phase_stage(schedule, phase)->channels;
    phase->codes = holds_codes(schedule, phase);
    /* Channels lie in planes, unless one access is to take a whole pixel. */
    bool pixels = (phase->kind == PXF_PHASE_SOURCE && phase->codes) ||
                  (phase->kind == PXF_PHASE_COLUMNS && channels == 4 && phase->block[0] < 4);
    phase->step = phase->flat ? pxf_phase_unit(phase) : pixels ? 4 : 1;
    phase->planes = phase->step > 1 ? 1 : channels;
    for (int32_t c = 0; c < channels; c++)
        phase->place[c] = phase->flat ? pxf_layout_place(phase->flat, c) : pixels ? c : 0;
    bool has_halo = phase->kind == PXF_PHASE_INPUT || phase->kind == PXF_PHASE_COLUMNS;
    bool vectors = has_halo && !schedule->target.compact;
    /* Reading vectors along a row needs offsets that are known as the code is written, and a
     * resampling's taps are live. GLSL is several times slower at picking a part of a vector. */
    if (schedule->resampling.stage >= 0) {
        vectors &= schedule->target.dialect->aliases_shared;
        phase->stacked = vectors && schedule->variant == PXF_VARIANT_OVERLAPPING &&
                         phase->block[1] == 4 && !pxf_shared_is_scarce(schedule);
        vectors = phase->read_singly = vectors && schedule->resampling.weight_vectors;
    }
    phase->vector = phase->codes || phase->stacked || vectors ? 4 : 1;
}

void pxf_schedule_choose_blocks(pxf_schedule *schedule, int32_t tallest)
{
    for (int32_t i = 0; i < schedule->phase_count; i++) {
        choose_block(schedule, &schedule->phases[i], tallest);
        arrange_tile(schedule, &schedule->phases[i]);
    }
}

/* The shapes of a resampling's variants, and how an image is fitted into one.
 *
 * The tile has a fixed size, and the width of a group is whatever fits in it at the image's scale.
 * The numbers were tuned on an NVIDIA H200: USUAL's with ragged batches of 256 photographs going
 * to 224x224, and the others with 8K images. */
#include "gpu/gen/primitives/resample.h"

#include <assert.h>

enum {
    /* From so many pixels in its source or result, an image that is launched alone takes a table.
     */
    LARGE_PIXELS = 1 << 20,
    BINNING_WIDTH = 64,
    COMPACT_ITEMS = 64,
    LEAN_REGISTERS = 72,
    LEAN_SINK_COST = 64,
    NARROW_QUADS = 32, /* a group of no more takes twice the strips */
    /* Two turns of blocks of bytes with their padding, and a table. */
    STACKED_TILE_BYTES = 37888,
};

typedef struct group_shape {
    int32_t items, widest, narrowest, rows, strips;
    int32_t tile_bytes, weight_bytes;
} group_shape;

/* For each variant that has a tile: where shared memory is plentiful, and where it is scarce. There
 * few groups fit on a compute unit, so more items share a smaller tile. */
static const group_shape shapes[][2] = {
    [PXF_VARIANT_OVERLAPPING] = {{128, 512, 4, 4, 1, 32000, 0}, {128, 512, 4, 4, 1, 16384, 0}},
    [PXF_VARIANT_SEPARATE] = {{128, 256, 32, 8, 1, 16384, 0}, {256, 256, 32, 8, 1, 16384, 0}},
    [PXF_VARIANT_USUAL] = {{128, 256, 4, 4, 4, 16384, 8192}, {256, 256, 4, 4, 4, 14336, 9216}},
    [PXF_VARIANT_LARGE_TILE] = {{128, 256, 4, 4, 1, 32768, 0}, {128, 256, 4, 4, 1, 32768, 0}},
};

/* Cubic and Lanczos windows overlap at every scale. */
static bool has_wide_window(const pxf_stage *stage)
{
    return pxf_method_of(stage) == PXF_RESAMPLE_CUBIC ||
           pxf_method_of(stage) == PXF_RESAMPLE_LANCZOS;
}

static group_shape shape_of(const pxf_schedule *schedule, const pxf_stage *stage)
{
    assert(schedule->variant < PXF_COUNT(shapes));
    bool scarce = pxf_shared_is_scarce(schedule);
    group_shape shape = shapes[schedule->variant][scarce];
    /* Bundles of wide windows have about three times the weights. */
    if (!scarce && has_wide_window(stage))
        shape.weight_bytes += shape.weight_bytes / 2;
    return shape;
}

/* A bundle reads the taps of all its results, each with zero weights for those that are not its
 * own. That is harmless only if no sample, even in the garbage around a view, is infinite or NaN.
 */
static bool may_bundle(const pxf_schedule *schedule, const pxf_stage *stage)
{
    const pxf_pass *pass = schedule->pass;
    bool finite = !schedule->target.compact;
    for (int32_t i = 0; i < pass->input_count; i++)
        finite &= !pxf_type_is_float(pass->slots[pass->input_slots[i]].shape.type);
    return finite && pxf_stage_takes_finite(stage);
}

bool pxf_sums_raw_codes(const pxf_schedule *schedule, int32_t stage)
{
    const int32_t through = schedule->stages[stage].through;
    const pxf_stage *stages = schedule->pass->stages;
    return schedule->target.converts_by_fma && schedule->target.dialect->keeps_denormals &&
           pxf_axis_of(schedule, stage, 1)->taps && pxf_find_planes(schedule, stage) < 0 &&
           stages[stage].input.plain >= 0 && pxf_takes_codes(&stages[stage]) &&
           pxf_takes_plain_load(schedule->pass, &stages[through < 0 ? stage : through]);
}

bool pxf_gathers_taps(const pxf_schedule *schedule, int32_t stage)
{
    return schedule->stages[stage].tile < 0 && pxf_axis_of(schedule, stage, 0)->taps &&
           pxf_axis_of(schedule, stage, 1)->taps && pxf_find_planes(schedule, stage) < 0 &&
           pxf_method_of(&schedule->pass->stages[stage]) != PXF_RESAMPLE_NEAREST;
}

/* The kernel that prepares a batch of photographs for a model. It is short of registers rather than
 * of anything else, as its record takes half of them. */
static bool is_lean(const pxf_schedule *schedule, int32_t stage)
{
    return schedule->variant == PXF_VARIANT_USUAL && schedule->stages[stage].tile >= 0 &&
           !pxf_shared_is_scarce(schedule) && pxf_sums_raw_codes(schedule, stage) &&
           schedule->phases[0].flat;
}

/* Many loads in flight hide the memory's latency, but a stacked tile is read in vectors, which soon
 * fill the registers. */
pxf_tap_loop pxf_tap_loop_for(const pxf_schedule *schedule, int32_t stage, int32_t axis)
{
    if (schedule->target.compact)
        return (pxf_tap_loop){1, false};
    if (schedule->phases[0].stacked)
        return (pxf_tap_loop){axis ? 8 : 2, false};
    if (schedule->stages[stage].tile < 0 && pxf_axis_of(schedule, stage, !axis)->taps &&
        pxf_axis_of(schedule, stage, axis)->taps)
        return (pxf_tap_loop){axis ? 2 : 1, axis};
    return (pxf_tap_loop){4,
                          is_lean(schedule, stage) && (!axis || schedule->resampling.bundle > 1)};
}

void pxf_resample_add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    const pxf_stage *resample = &schedule->pass->stages[stage];
    pxf_variant variant = schedule->variant;
    if (!tiled || variant >= PXF_VARIANT_UNTILED || !pxf_axis_of(schedule, stage, 0)->taps ||
        pxf_method_of(resample) == PXF_RESAMPLE_NEAREST)
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_COLUMNS, stage);
    group_shape shape = shape_of(schedule, resample);
    bool overlaps = variant == PXF_VARIANT_OVERLAPPING ||
                    (variant != PXF_VARIANT_SEPARATE && has_wide_window(resample));
    schedule->resampling = (pxf_resampling_schedule){
        .stage = stage,
        .bundle = overlaps && may_bundle(schedule, resample) ? PXF_QUAD : 1,
        .narrowest = shape.narrowest,
        .weight_vectors = shape.weight_bytes / 16,
        .strips = shape.strips,
        .has_live_height = shape.strips > 1,
        .may_bin = (variant == PXF_VARIANT_SEPARATE || variant == PXF_VARIANT_USUAL) &&
                   pxf_may_bin(schedule, stage)};
}

/* A taller block spreads the cost of finding its place over more rows. */
static void choose_column_block(const pxf_schedule *schedule, pxf_phase *phase,
                                const pxf_phase_work *work)
{
    pxf_variant variant = schedule->variant;
    bool flat = work->channels == 1, usual = variant == PXF_VARIANT_USUAL;
    int32_t width = flat && work->widest <= 2 ? 8 : 4;
    if (flat && pxf_shared_is_scarce(schedule) && (usual || variant == PXF_VARIANT_SEPARATE))
        pxf_set_block(phase, 4, 4);
    else if (schedule->resampling.bundle > 1 && pxf_axis_of(schedule, work->stage, 1)->taps)
        pxf_set_block(phase, width, schedule->resampling.bundle);
    else if (is_lean(schedule, work->stage))
        pxf_set_block(phase, width, 2);
    else
        pxf_set_block(phase, width, flat && usual ? 4 : 1);
}

void pxf_resample_choose_block(const pxf_schedule *schedule, pxf_phase *phase,
                               const pxf_phase_work *work)
{
    if (pxf_method_of(&schedule->pass->stages[work->stage]) == PXF_RESAMPLE_NEAREST)
        pxf_set_block(phase, 4, schedule->stages[work->stage].warps ? 1 : 4);
    else if (phase->kind == PXF_PHASE_SINK)
        pxf_set_block(phase, PXF_QUAD, pxf_gathers_taps(schedule, work->stage) ? 2 : 1);
    else
        choose_column_block(schedule, phase, work);
}

int32_t pxf_resample_alignment(const pxf_schedule *schedule)
{
    return PXF_MAX(schedule->phases[0].block[0], 4);
}

/* The pixels in a row of the tile, if a row of all its planes may take so many floats. */
static int32_t tile_columns(const pxf_schedule *schedule, int32_t floats)
{
    const pxf_phase *tile = &schedule->phases[0];
    const int32_t align = pxf_resample_alignment(schedule), run = 1 << PXF_PADDING_SHIFT;
    /* Each row of each plane may take a spare vector, to make its pitch odd. */
    floats =
        tile->stacked ? floats * run / pxf_padded_place(run) : floats - tile->planes * tile->vector;
    /* A stacked tile has one row of blocks, and a turn with few of them takes as long as any. */
    const int32_t turn = schedule->items * tile->block[0] * tile->planes;
    if (tile->stacked && floats > turn)
        floats = floats / turn * turn;
    return floats / (tile->step * tile->planes) / align * align;
}

bool pxf_resample_size_group(pxf_schedule *schedule)
{
    const pxf_target *target = &schedule->target;
    const pxf_phase *tile = &schedule->phases[0];
    group_shape shape = shape_of(schedule, pxf_phase_stage(schedule, tile));
    schedule->items = PXF_MIN(target->compact ? COMPACT_ITEMS : shape.items, target->group_items);
    /* Longer code after the resampling would spill. */
    if (is_lean(schedule, tile->stage) && !pxf_pass_reduces(schedule->pass) &&
        schedule->stages[schedule->pass->stage_count - 1].input_cost <= LEAN_SINK_COST)
        schedule->registers = LEAN_REGISTERS;
    if (tile->stacked)
        shape.tile_bytes = STACKED_TILE_BYTES;
    int32_t bytes = PXF_MIN(shape.tile_bytes + shape.weight_bytes, target->shared_bytes) -
                    pxf_schedule_other_bytes(schedule);
    pxf_schedule_lay_out(schedule, shape.widest, shape.rows);
    const int32_t columns = tile_columns(schedule, bytes / (int32_t)sizeof(float) / shape.rows);
    return columns > 0 &&
           pxf_schedule_resize_tile(schedule, columns, shape.rows) <= target->shared_bytes;
}

static int32_t bundle_taps(const pxf_resample_axis *axis, int32_t bundle)
{
    return axis->taps + (axis->taps && bundle > 1 ? (int32_t)pxf_taps_spread(axis, bundle - 1) : 0);
}

/* The most quads whose source fits the tile. */
static int32_t quads_in_tile(const pxf_schedule *schedule, const pxf_resample_axis *axis,
                             int32_t taps)
{
    int64_t room = schedule->phases[0].region.width - (pxf_resample_alignment(schedule) - 1) - taps;
    if (room < 0)
        return 0;
    int64_t results =
        room * axis->to * PXF_PIXEL_PARTS / axis->extent + schedule->resampling.bundle;
    return (int32_t)PXF_MIN(results, schedule->size[0]) / PXF_QUAD;
}

/* Cuts the group down until its weights fit in shared memory, and returns its quads across. The
 * weights of the rows get at most a quarter, unless those of one strip need more. */
static int32_t fit_weights(const pxf_schedule *schedule, int32_t quads, pxf_fit *fit)
{
    const pxf_resampling_schedule *resampling = &schedule->resampling;
    int32_t strip_vectors = pxf_quads(schedule->size[1]) * (fit->taps[1] + 1);
    /* Strips share the weights of their columns, but an image alone needs its groups more. */
    int32_t strips = fit->crowded ? resampling->strips : 1;
    if (strips > 1 && quads <= NARROW_QUADS && !pxf_shared_is_scarce(schedule))
        strips *= 2;
    while (strips > 1 && strips * strip_vectors > resampling->weight_vectors / 4)
        strips /= 2;
    fit->size[1] *= strips;
    int32_t room = resampling->weight_vectors - strips * strip_vectors;
    return quads * (fit->taps[0] + 1) <= room ? quads : room / (fit->taps[0] + 1);
}

/* A small image has few groups across, so they should be equally wide. */
static int32_t even_share(int32_t all, int32_t most)
{
    if (most < 1)
        return 0;
    const int32_t groups = (all + most - 1) / most;
    return (all + groups - 1) / groups;
}

/* Without antialiasing, windows soon stop overlapping, and a tile then shares nothing. */
static bool has_lone_taps(const pxf_resample_axis *axis)
{
    return axis->footprint < axis->extent &&
           axis->extent >= (int64_t)axis->taps * axis->to * PXF_PIXEL_PARTS;
}

static bool fit_tile(const pxf_schedule *schedule, const pxf_stage *stage, pxf_fit *fit)
{
    const pxf_resampling_schedule *resampling = &schedule->resampling;
    const pxf_resample_axis *axis = &stage->primitive.resample.axis[0];
    if (has_lone_taps(axis))
        return false;
    if (schedule->variant == PXF_VARIANT_OVERLAPPING &&
        bundle_taps(axis, PXF_QUAD) > 2 * axis->taps)
        return false;
    int32_t quads = quads_in_tile(schedule, axis, fit->taps[0]);
    const int32_t all = pxf_quads(pxf_result_length(schedule, resampling->stage, 0));
    if (resampling->weight_vectors)
        quads = even_share(all, fit_weights(schedule, even_share(all, quads), fit));
    if (quads < 1 || quads * PXF_QUAD < resampling->narrowest)
        return false;
    fit->size[0] = quads * PXF_QUAD;
    fit->span[0] = (int32_t)pxf_taps_spread(axis, fit->size[0] - resampling->bundle) +
                   fit->taps[0] + pxf_resample_alignment(schedule) - 1;
    assert(fit->span[0] <= schedule->phases[0].region.width);
    return true;
}

static void size_table(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    int32_t quads = 0;
    for (int32_t axis = 0; axis < 2; axis++) {
        const int32_t length = pxf_result_length(schedule, stage, axis);
        fit->weight_bytes += pxf_table_axis_bytes(length, fit->taps[axis]);
        quads = PXF_MAX(quads, pxf_quads(length));
    }
    fit->weight_groups[0] = (quads + PXF_WEIGHT_QUADS - 1) / PXF_WEIGHT_QUADS;
    fit->weight_groups[1] = 2;
}

bool pxf_resample_fit(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    const pxf_stage *resample = &schedule->pass->stages[stage];
    const pxf_resampling_schedule *resampling = &schedule->resampling;
    if (pxf_method_of(resample) == PXF_RESAMPLE_NEAREST)
        return true;
    int64_t pixels = PXF_MAX((int64_t)resample->width * resample->height,
                             (int64_t)resample->input_width * resample->input_height);
    fit->large = resampling->stage >= 0 && pixels >= LARGE_PIXELS;
    fit->binning = resampling->may_bin ? pxf_find_binning(resample) : 0;
    if (fit->binning) {
        fit->size[0] = BINNING_WIDTH;
        fit->size[1] *= resampling->strips;
        return true;
    }
    for (int32_t axis = 0; axis < 2; axis++)
        fit->taps[axis] = bundle_taps(pxf_axis_of(schedule, stage, axis), resampling->bundle);
    if (!resampling->weight_vectors)
        size_table(schedule, stage, fit);
    return resampling->stage < 0 || fit_tile(schedule, resample, fit);
}

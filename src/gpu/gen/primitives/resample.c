/* Resampling: down the columns into a tile, then along its rows. Taps and weights are live. */
#include "gpu/gen/primitives/primitives.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VALUES = PXF_MAX_BLOCK * PXF_MAX_CHANNELS };

enum { MAX_JOINT_TAPS = 124, RESAMPLING_BYTES = 16 * 1024 };

static int32_t bundle_taps(const pxf_resample_axis *axis, int32_t length, int32_t bundle)
{
    int32_t spread = 0;
    for (int32_t i = 0; i < length && bundle > 1; i += bundle)
        spread = PXF_MAX(spread, axis->first[PXF_MIN(i + bundle, length) - 1] - axis->first[i]);
    return axis->taps + spread;
}

/* Neighbours that mostly overlap read their taps together, each with zero weights for those that
 * are not its own: which only finite values allow. */
static void choose_bundles(pxf_schedule *schedule, const pxf_stage *stage)
{
    const pxf_pass *pass = schedule->pass;
    bool finite = !schedule->target.compact;
    for (int32_t i = 0; i < pass->input_count; i++)
        finite &= !pxf_type_is_float(pass->slots[pass->input_slots[i]].shape.type);
    for (int32_t c = 0; c < stage->channels; c++) {
        pxf_facts facts = stage->input.code[stage->input.result[c]].facts;
        finite &= isfinite(facts.low) && isfinite(facts.high);
    }
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_resample_axis *along = &stage->primitive.resample.axis[axis];
        int32_t length = axis ? stage->height : stage->width;
        bool overlap = along->taps && bundle_taps(along, length, 4) <= 2 * along->taps;
        schedule->overlaps |= overlap && axis == 0;
        schedule->bundle[axis] = finite && overlap ? 4 : 1;
    }
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    bool flat_bytes = work->channels == 1 && work->widest <= 2;
    if (work->tiled || schedule->resampling < 0)
        pxf_set_block(phase, 4, 1);
    else if (!schedule->overlaps && work->channels == 1 && pxf_shared_is_scarce(schedule))
        pxf_set_block(phase, 4, 4);
    else
        pxf_set_block(phase, flat_bytes ? 8 : 4, schedule->bundle[1]);
}

/* The most source columns that a group of this width reads, counted from a multiple of `align`. */
static int32_t source_span(const pxf_schedule *schedule, int32_t width, int32_t align, int32_t taps)
{
    const pxf_stage *stage = &schedule->pass->stages[schedule->resampling];
    const int32_t *first = stage->primitive.resample.axis[0].first;
    int32_t span = 0;
    for (int32_t x = 0; x < stage->width; x += width) {
        int32_t last =
            (PXF_MIN(x + width, stage->width) - 1) / schedule->bundle[0] * schedule->bundle[0];
        span = PXF_MAX(span, first[last] + taps - first[x] / align * align);
    }
    return span;
}

static bool fit_resampling(pxf_schedule *schedule, int32_t widest, int32_t height, int32_t bytes,
                           int32_t narrowest)
{
    const pxf_stage *stage = &schedule->pass->stages[schedule->resampling];
    pxf_phase *tile = &schedule->phases[0];
    int32_t taps =
        bundle_taps(&stage->primitive.resample.axis[0], stage->width, schedule->bundle[0]);
    int32_t align = PXF_MAX(tile->block[0], 4), floats = tile->step * tile->planes;
    int32_t room = bytes - pxf_schedule_other_bytes(schedule);
    int32_t capacity = (room / 4 / height - tile->planes) / floats / align * align;
    pxf_schedule_lay_out(schedule, widest, height);
    pxf_schedule_resize_tile(schedule, capacity, height);
    for (int32_t width = widest; width >= narrowest; width -= 4) {
        schedule->live_width = width;
        schedule->live_span = source_span(schedule, width, align, taps);
        if (schedule->live_span <= capacity)
            return true;
    }
    return false;
}

/* The tile has one of a few shapes, and the width of a group is whatever then fits. Where taps
 * overlap, the first shape serves every scale that is taken in one pass. */
static bool size_resampling(pxf_schedule *schedule)
{
    bool compact = schedule->target.compact;
    /* Few taps make little work for each float of the tile. */
    bool crowded = !schedule->overlaps && pxf_shared_is_scarce(schedule);
    schedule->items = PXF_MIN(compact ? 64 : crowded ? 256 : 128, schedule->target.group_items);
    int32_t bytes = pxf_shared_is_scarce(schedule) ? RESAMPLING_BYTES : 32000;
    if (!compact && (schedule->overlaps ? fit_resampling(schedule, 512, 4, bytes, 4)
                                        : fit_resampling(schedule, 256, 8, RESAMPLING_BYTES, 32)))
        return true;
    return fit_resampling(schedule, compact ? 64 : 256, 4, PXF_MIN_SHARED_BYTES, 4);
}

static bool size_group(pxf_schedule *schedule)
{
    if (!size_resampling(schedule))
        return false;
    pxf_schedule_choose_binning(schedule);
    return true;
}

static void add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    if (!tiled || !schedule->pass->stages[stage].primitive.resample.axis[0].taps)
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_COLUMNS, stage);
    schedule->resampling = stage;
    choose_bundles(schedule, &schedule->pass->stages[stage]);
}

static const pxf_layout_info *flat_layout(const pxf_schedule *schedule, int32_t stage)
{
    bool along_x = schedule->pass->stages[stage].primitive.resample.axis[0].taps;
    return along_x ? NULL : pxf_program_flat(schedule, stage);
}

static int32_t repeats(const pxf_stage *stage)
{
    return stage->primitive.resample.axis[1].taps ? 6 : 1;
}

static const char *refuse(const pxf_stage *stage)
{
    const pxf_resample_axis *axis = stage->primitive.resample.axis;
    if (axis[0].taps && axis[1].taps && PXF_MAX(axis[0].taps, axis[1].taps) > MAX_JOINT_TAPS)
        return "so strong a reduction is faster one axis at a time";
    return NULL;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage, (void)radius_x, (void)radius_y;
    return 24;
}

/* A block's sums along one axis. Its results take their taps in step. */
typedef struct sums {
    int32_t stage, axis;
    int32_t size[2];
    int32_t bundle; /* neighbouring results that read the same taps */
    int32_t vector; /* those whose weights are read together */
    pxf_at first[PXF_MAX_BLOCK_SIDE];
    pxf_name weights[PXF_MAX_BLOCK_SIDE], weight_stride;
    pxf_name values[MAX_VALUES];
} sums;

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], pxf_pixel *pixels);

static const pxf_resample_axis *axis_of(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return &pxf_stage_at(gen, stage)->primitive.resample.axis[axis];
}

static int32_t result_length(const pxf_generator *gen, int32_t stage, int32_t axis)
{
    return axis ? pxf_stage_at(gen, stage)->height : pxf_stage_at(gen, stage)->width;
}

/* Puts an axis in the data buffer as rows with a word for each result: its first tap, and then the
 * weights tap by tap. Returns the byte where they start. */
static pxf_name add_table(pxf_generator *gen, int32_t stage, int32_t axis)
{
    pxf_name name = TEXT("axis%d_%d", stage, axis);
    pxf_name known = pxf_emit_known(gen, name);
    if (known)
        return known;
    const pxf_resample_axis *along = axis_of(gen, stage, axis);
    int32_t length = result_length(gen, stage, axis), bundle = gen->schedule.bundle[axis];
    int32_t rows = 1 + bundle_taps(along, length, bundle);
    size_t padded = pxf_round_up((size_t)length, 4);
    union {
        int32_t first;
        float weight;
    } *table = calloc(padded * (size_t)rows, sizeof *table);
    gen->data.failed |= !table;
    for (int32_t i = 0; table && i < (int32_t)padded; i++) {
        int32_t result = PXF_MIN(i, length - 1);
        table[i].first = along->first[result / bundle * bundle];
        size_t row = 1 + (size_t)(along->first[result] - table[i].first);
        for (size_t tap = 0; tap < (size_t)along->taps; tap++)
            table[(row + tap) * padded + (size_t)i].weight =
                along->weights[(size_t)result * (size_t)along->taps + tap];
    }
    pxf_name start = pxf_emit_data(gen, name, table, (int32_t)padded, table ? rows : 0);
    free(table);
    return start;
}

/* The byte in the first row of the table, for a multiple of `vector` that may be past the end. */
static pxf_name table_column(pxf_generator *gen, int32_t stage, int32_t axis, pxf_name index,
                             int32_t vector)
{
    pxf_name last =
        pxf_emit_live_int(gen, TEXT("last%d_%d", stage, axis), result_length(gen, stage, axis) - 1);
    return LET_UINT("%s + UINT(min(%s, %s) & %d) * 4u", add_table(gen, stage, axis), index, last,
                    -vector);
}

static pxf_name tile_origin(pxf_generator *gen, int32_t axis)
{
    if (axis)
        return NULL;
    pxf_name column = table_column(gen, gen->schedule.resampling, 0, "x0", 1);
    return LET_INT("INT(%s) & %d", pxf_emit_word(gen, PXF_BUFFER_DATA, column, 0, 1),
                   -PXF_MAX(gen->schedule.phases[0].block[0], 4));
}

static pxf_pixel read_tap(pxf_generator *gen, const sums *block, pxf_at at)
{
    int32_t tile = gen->schedule.stages[block->stage].tile;
    if (block->axis == 1)
        return pxf_emit_program(gen, block->stage, at);
    if (tile >= 0)
        return pxf_emit_tile_read(gen, &gen->schedule.phases[tile], at);
    pxf_pixel pixel;
    resample_block(gen, block->stage, 1, at, (int32_t[]){1, 1}, &pixel);
    return pixel;
}

static void add_tap(pxf_generator *gen, sums *block, pxf_name from, int32_t tap, int32_t result)
{
    int32_t channels = pxf_lanes(gen, block->stage), axis = block->axis;
    pxf_name row = LET_UINT("UINT(%s + %d) * UINT(%s)", from, tap + 1, block->weight_stride);
    pxf_name weight =
        pxf_emit_word(gen, PXF_BUFFER_DATA, LET_UINT("%s + %s", block->weights[result], row),
                      result % block->vector, block->vector);
    pxf_at at =
        pxf_emit_moved(gen, block->first[result / block->bundle * block->bundle], axis, from);
    at.offset[axis] += tap;
    for (int32_t across = 0; across < block->size[!axis]; across++, at.offset[!axis]++) {
        pxf_pixel pixel = read_tap(gen, block, at);
        int32_t index = axis ? result * block->size[0] + across : across * block->size[0] + result;
        pxf_name *values = &block->values[index * channels];
        for (int32_t c = 0; c < channels; c++)
            values[c] = LET_REAL("fma(%s, REAL(%s), %s)", pixel.channel[c], weight, values[c]);
    }
}

static void add_taps(pxf_generator *gen, sums *block, pxf_name from, int32_t count)
{
    for (int32_t tap = 0; tap < count; tap++)
        for (int32_t result = 0; result < block->size[block->axis]; result++)
            add_tap(gen, block, from, tap, result);
}

static void add_all_taps(pxf_generator *gen, sums *block, pxf_name taps)
{
    int32_t count = block->size[0] * block->size[1] * pxf_lanes(gen, block->stage);
    int32_t step = gen->schedule.target.compact ? 1 : 4;
    for (int32_t i = 0; i < count; i++)
        block->values[i] = "0.0f";
    pxf_carry carry = pxf_code_carry(&gen->code, block->values, count);
    pxf_name from = pxf_code_loop(&gen->code, "0", LET_INT("%s & %d", taps, -step), step);
    add_taps(gen, block, from, step);
    pxf_code_close_carry(&gen->code, &carry);
    for (step /= 2; step > 0; step /= 2) {
        carry = pxf_code_carry(&gen->code, block->values, count);
        OPEN("if ((%s & %d) != 0)", taps, step);
        add_taps(gen, block, LET_INT("%s & %d", taps, -2 * step), step);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], pxf_pixel *pixels)
{
    const pxf_resample_axis *along = axis_of(gen, stage, axis);
    int32_t length = result_length(gen, stage, axis), channels = pxf_lanes(gen, stage);
    if (!along->taps) {
        for (int32_t i = 0; i < size[0] * size[1]; i++)
            pixels[i] = pxf_emit_program(gen, stage, pxf_at_plus(at, i % size[0], i / size[0]));
        return;
    }
    sums block = {stage,
                  axis,
                  {size[0], size[1]},
                  gen->schedule.bundle[axis],
                  size[axis] % 4 ? 1 : 4,
                  .weight_stride = pxf_emit_live_int(gen, TEXT("row%d_%d", stage, axis),
                                                     (int32_t)pxf_round_up((size_t)length, 4) * 4)};
    for (int32_t i = 0; i < size[axis]; i++) {
        pxf_at lead = at;
        lead.offset[axis] += i / block.vector * block.vector;
        block.weights[i] =
            table_column(gen, stage, axis, pxf_emit_coordinate(gen, lead, axis), block.vector);
        block.first[i] = at;
        block.first[i].base[axis] = LET_INT(
            "INT(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, block.weights[i], i % block.vector,
                                     block.bundle > 1 ? 1 : block.vector));
        block.first[i].offset[axis] = 0;
    }
    add_all_taps(gen, &block,
                 pxf_emit_live_int(gen, TEXT("taps%d_%d", stage, axis),
                                   bundle_taps(along, length, block.bundle)));
    for (int32_t i = 0; i < size[0] * size[1] * channels; i++)
        pixels[i / channels].channel[i % channels] = block.values[i];
}

static void emit_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    resample_block(gen, stage, 1, at, gen->phase->block, block->pixel);
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    if (gen->binning)
        pxf_emit_binned(gen, stage, at, block);
    else
        resample_block(gen, stage, !axis_of(gen, stage, 0)->taps, at, gen->phase->block,
                       block->pixel);
}

/* Under a resampling, how much of a phase's width is used is live. */
static pxf_name live_blocks(pxf_generator *gen, int32_t across)
{
    const pxf_phase *phase = gen->phase;
    int32_t width =
        phase->kind == PXF_PHASE_SINK ? gen->schedule.live_width : gen->schedule.live_span;
    int32_t columns = (width * pxf_phase_unit(phase) + phase->block[0] - 1) / phase->block[0];
    return pxf_emit_live_int(gen, TEXT("columns%d", (int)(phase - gen->schedule.phases)),
                             PXF_MIN(columns, across));
}

static void count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    counts[0] = live_blocks(gen, pxf_phase_blocks(gen->phase, 0));
}

/* Taller blocks share their weights, but only a wide group has enough of them for its items. The
 * width is live, so the kernel has both kinds. */
static void sink_either_way(pxf_generator *gen)
{
    pxf_phase *phase = pxf_schedule_sink(&gen->schedule), low = *phase;
    int32_t tall_blocks = gen->schedule.live_width * gen->schedule.size[1] / 16;
    bool enough = tall_blocks >= gen->schedule.items * 5 / 8;
    OPEN("if (%s != 0)", pxf_emit_live_int(gen, "tall", enough));
    phase->block[1] = 4;
    phase->lanes_down = PXF_MAX(low.lanes_down / 4, 1);
    pxf_emit_sink_phase(gen);
    *phase = low;
    CLOSE();
    OPEN("else");
    pxf_emit_sink_phase(gen);
    CLOSE();
}

/* Branch 0 is the general way, for which the tile was filled. */
static void sink_by_binning(pxf_generator *gen)
{
    pxf_phase *phase = pxf_schedule_sink(&gen->schedule);
    pxf_name binning = pxf_emit_live_int(gen, "binning", gen->schedule.binning);
    for (int32_t side = 0; side <= PXF_MAX_BINNING; side = PXF_MAX(side + 1, 2)) {
        gen->binning = side;
        OPEN("if (%s == %d)", binning, side);
        pxf_emit_sink_phase(gen);
        CLOSE();
        phase->lanes_down = 1; /* without the tile, a warp should read along a row */
    }
}

static void emit_phases(pxf_generator *gen)
{
    pxf_emit_tile_phase(gen);
    gen->phase++;
    if (gen->schedule.may_bin)
        sink_by_binning(gen);
    else
        (gen->schedule.overlaps && !gen->schedule.target.compact ? sink_either_way
                                                                 : pxf_emit_sink_phase)(gen);
}

const pxf_emit_ops pxf_gpu_resample = {
    .schedule = {.moves_pixels = true,
                 .resamples = true,
                 .flat_layout = flat_layout,
                 .repeats = repeats,
                 .refuse = refuse,
                 .add_phases = add_phases,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block,
                 .size_group = size_group},
    .block = emit_block,
    .tile_block = emit_columns,
    .tile_origin = tile_origin,
    .count_blocks = count_blocks,
    .phases = emit_phases,
};

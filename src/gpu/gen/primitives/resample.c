/* Resampling: the sums of taps and weights, and the order of a kernel's phases. */
#include "gpu/gen/primitives/resample.h"

#include <string.h>

enum {
    MAX_VALUES = PXF_MAX_BLOCK * PXF_MAX_CHANNELS,
    COLUMN_REPEATS = 6, /* about how many rows of results take each row of the source */
    TAP_COST = 24,
};

static const pxf_layout_info *flat_layout(const pxf_schedule *schedule, int32_t stage)
{
    return pxf_axis_of(schedule, stage, 0)->taps ? NULL : pxf_program_flat(schedule, stage);
}

static int32_t repeats(const pxf_stage *stage)
{
    return stage->primitive.resample.axis[1].taps ? COLUMN_REPEATS : 1;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage, (void)radius_x, (void)radius_y;
    return TAP_COST;
}

/* A block's sums along one axis. Its results take their taps in step. */
typedef struct sums {
    int32_t stage, axis;
    int32_t size[2];
    int32_t planes; /* the load whose luma alone is summed, or -1 */
    int32_t channels;
    bool raw;                /* it sums codes as denormal floats, which spares converting them */
    int32_t vector;          /* results whose weights are read together */
    const pxf_name *columns; /* of the source, for sums down those that are not side by side */
    pxf_at first[PXF_MAX_BLOCK_SIDE];
    pxf_name weights[PXF_MAX_BLOCK_SIDE];
    pxf_name values[MAX_VALUES];
} sums;

/* A code as a denormal is 2^-149 times itself. Its products with weights that are scaled by the
 * first of these are normal, and the second turns their sum into a value. */
static const float RAW_WEIGHT_SCALE = 0x1p120F, RAW_SUM_SCALE = 0x1p29F / UINT8_MAX;

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], const pxf_name *columns, pxf_pixel *pixels);

static pxf_pixel read_tap(pxf_generator *gen, const sums *block, pxf_at at)
{
    int32_t tile = gen->schedule.stages[block->stage].tile;
    if (block->planes >= 0)
        return pxf_emit_load(gen, block->planes, at);
    if (block->axis == 1)
        return pxf_emit_program(gen, block->stage, at);
    if (tile >= 0)
        return pxf_emit_tile_read(gen, &gen->schedule.phases[tile], at);
    pxf_pixel pixel;
    resample_block(gen, block->stage, 1, at, (int32_t[]){1, 1}, NULL, &pixel);
    return pixel;
}

/* `taps` has the pixel for each of the block's results, or is NULL to have them read. */
static void add_tap(pxf_generator *gen, sums *block, pxf_name from, int32_t tap, int32_t result,
                    const pxf_pixel *taps)
{
    int32_t channels = block->channels, axis = block->axis;
    int32_t bundle = gen->schedule.resampling.bundle;
    pxf_name place =
        pxf_emit_weights_at(gen, block->stage, axis, block->weights[result], from, tap);
    pxf_name weight = pxf_emit_weight(gen, place, result % block->vector, block->vector);
    if (block->raw)
        weight = LET_REAL("%s * %s", weight, NUMBER(RAW_WEIGHT_SCALE));
    pxf_at at = pxf_emit_moved(gen, block->first[result / bundle * bundle], axis, from);
    at.offset[axis] += tap;
    for (int32_t across = 0; across < block->size[!axis]; across++, at.offset[!axis]++) {
        if (block->columns)
            at = (pxf_at){{block->columns[across], at.base[1]}, {0, at.offset[1]}, 1};
        int32_t index = axis ? result * block->size[0] + across : across * block->size[0] + result;
        pxf_pixel pixel = taps ? taps[index] : read_tap(gen, block, at);
        pxf_name *values = &block->values[index * channels];
        for (int32_t c = 0; c < channels; c++) {
            pxf_name sample = pixel.channel[c];
            if (block->raw)
                sample = LET_REAL("REAL(%s)", pxf_emit_code(gen, sample, UINT8_MAX));
            values[c] = LET_REAL("fma(%s, %s, %s)", sample, weight, values[c]);
        }
    }
}

/* Without a tile, one loop sums a column for each of the block's results, so that many loads are in
 * flight. */
static void gather_columns(pxf_generator *gen, const sums *block, pxf_name from, int32_t tap,
                           pxf_pixel *pixels)
{
    pxf_name columns[PXF_MAX_BLOCK_SIDE];
    for (int32_t i = 0; i < block->size[0]; i++)
        columns[i] = LET_INT("%s + %s + %d", block->first[i].base[0], from, tap);
    resample_block(gen, block->stage, 1, block->first[0], block->size, columns, pixels);
}

static void add_taps(pxf_generator *gen, sums *block, pxf_name from, int32_t count)
{
    const bool gathers = block->axis == 0 && pxf_gathers_taps(&gen->schedule, block->stage);
    pxf_pixel gathered[PXF_MAX_BLOCK];
    for (int32_t tap = 0; tap < count; tap++) {
        if (gathers)
            gather_columns(gen, block, from, tap, gathered);
        for (int32_t result = 0; result < block->size[block->axis]; result++)
            add_tap(gen, block, from, tap, result, gathers ? gathered : NULL);
    }
}

/* Only a stage of one axis can have very many taps, whose roundings would add up in a plain sum. So
 * it adds each turn's taps apart, and keeps what the total loses of them. */
static void add_long_run(pxf_generator *gen, sums *block, int32_t count, pxf_name end, int32_t step)
{
    pxf_name totals[2 * MAX_VALUES], *lost = totals + count;
    pxf_fill_names(totals, 2 * count, "0.0f");
    pxf_carry carry = pxf_code_carry(&gen->code, totals, 2 * count);
    add_taps(gen, block, pxf_code_loop(&gen->code, "0", end, step), step);
    for (int32_t i = 0; i < count; i++) {
        pxf_emit_compensated_add(gen, &totals[i], &lost[i], block->values[i]);
        lost[i] = CHOOSE(LET_BOOL("BITS(%s) << 1 < 0xff000000u", totals[i]), lost[i], "0.0f");
    }
    pxf_code_close_carry(&gen->code, &carry);
    memcpy(block->values, totals, (size_t)count * sizeof *totals);
}

static void add_short_run(pxf_generator *gen, sums *block, int32_t count, pxf_name end,
                          int32_t step)
{
    pxf_carry carry = pxf_code_carry(&gen->code, block->values, count);
    add_taps(gen, block, pxf_code_loop(&gen->code, "0", end, step), step);
    pxf_code_close_carry(&gen->code, &carry);
}

/* The first one to `step` taps go without a loop, so that their loads are in flight together and
 * the sums need no clearing. */
static void add_from_first(pxf_generator *gen, sums *block, int32_t count, pxf_name taps,
                           int32_t step)
{
    pxf_name first = LET_INT("((%s - 1) & %d) + 1", taps, step - 1);
    const pxf_carry carry = pxf_code_carry(&gen->code, block->values, count);
    for (int32_t taken = 1; taken <= step; taken++) {
        OPEN(taken == step ? "else"
             : taken > 1   ? "else if (%s == %d)"
                           : "if (%s == %d)",
             first, taken);
        pxf_fill_names(block->values, (size_t)count, "0.0f");
        add_taps(gen, block, "0", taken);
        pxf_code_close_carry(&gen->code, &carry);
    }
    add_taps(gen, block, pxf_code_loop(&gen->code, first, taps, step), step);
    pxf_code_close_carry(&gen->code, &carry);
}

/* The number of taps is live: a loop takes several in each turn, and branches take the rest. */
static void add_all_taps(pxf_generator *gen, sums *block, pxf_name taps)
{
    int32_t count = block->size[0] * block->size[1] * block->channels;
    const pxf_tap_loop loop = pxf_tap_loop_for(&gen->schedule, block->stage, block->axis);
    int32_t step = loop.step;
    for (int32_t i = 0; i < count; i++)
        block->values[i] = "0.0f";
    bool one_axis = !pxf_axis_of(&gen->schedule, block->stage, !block->axis)->taps;
    if (loop.starts_apart) {
        add_from_first(gen, block, count, taps, step);
        return;
    }
    (one_axis ? add_long_run : add_short_run)(gen, block, count, LET_INT("%s & %d", taps, -step),
                                              step);
    for (step /= 2; step > 0; step /= 2) {
        pxf_carry carry = pxf_code_carry(&gen->code, block->values, count);
        OPEN("if ((%s & %d) != 0)", taps, step);
        add_taps(gen, block, LET_INT("%s & %d", taps, -2 * step), step);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void resample_block(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at,
                           const int32_t size[2], const pxf_name *columns, pxf_pixel *pixels)
{
    if (!pxf_axis_of(&gen->schedule, stage, axis)->taps) {
        for (int32_t i = 0; i < size[0] * size[1]; i++)
            pixels[i] = pxf_emit_program(gen, stage, pxf_at_plus(at, i % size[0], i / size[0]));
        return;
    }
    const bool one_bundle = axis == 1 && size[1] <= gen->schedule.resampling.bundle;
    const int32_t planes = one_bundle ? pxf_find_planes(&gen->schedule, stage) : -1;
    const int32_t channels = planes < 0 ? pxf_lanes(gen, stage) : 1;
    sums block = {.stage = stage,
                  .axis = axis,
                  .planes = planes,
                  .channels = channels,
                  .columns = columns,
                  .raw = axis == 1 && pxf_sums_raw_codes(&gen->schedule, stage),
                  .size = {size[0], size[1]},
                  .vector = size[axis] % PXF_QUAD ? 1 : PXF_QUAD};
    int32_t first_width = gen->schedule.resampling.bundle > 1 ? 1 : block.vector;
    for (int32_t i = 0; i < size[axis]; i++) {
        pxf_at lead = at;
        lead.offset[axis] += i / block.vector * block.vector;
        block.weights[i] = pxf_emit_weights_of(gen, stage, axis,
                                               pxf_emit_coordinate(gen, lead, axis), block.vector);
        block.first[i] = at;
        block.first[i].base[axis] =
            pxf_emit_first_tap(gen, block.weights[i], i % block.vector, first_width);
        block.first[i].offset[axis] = 0;
        block.first[i].align = axis ? at.align : 1;
    }
    const bool is_last = axis == 0 || !pxf_axis_of(&gen->schedule, stage, 0)->taps;
    const bool scales = is_last && pxf_sums_raw_codes(&gen->schedule, stage);
    add_all_taps(gen, &block, pxf_emit_bundle_taps(gen, stage, axis));
    for (int32_t i = 0; i < size[0] * size[1] * channels; i++)
        pixels[i / channels].channel[i % channels] =
            scales ? LET_REAL("%s * %s", block.values[i], NUMBER(RAW_SUM_SCALE)) : block.values[i];
    if (planes < 0)
        return;
    pxf_emit_chroma_sums(
        gen, &(pxf_plane_sums){stage, planes, size, block.first[0], block.weights[0]}, pixels);
    for (int32_t i = 0; i < size[0] * size[1]; i++)
        pixels[i] = pxf_emit_program_of(gen, stage, planes, pixels[i]);
}

static pxf_pixel nearest_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    for (int32_t axis = 0; axis < 2; axis++) {
        if (!pxf_axis_of(&gen->schedule, stage, axis)->taps)
            continue;
        at.base[axis] =
            pxf_emit_tap_origin(gen, stage, axis, pxf_emit_coordinate(gen, at, axis)).first;
        at.offset[axis] = 0;
        at.align = axis ? at.align : 1;
    }
    return pxf_emit_program(gen, stage, at);
}

static void emit_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    resample_block(gen, stage, 1, at, gen->phase->block, NULL, block->pixel);
}

static void emit_results(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    if (pxf_method_of(pxf_stage_at(gen, stage)) == PXF_RESAMPLE_NEAREST) {
        for (int32_t i = 0; i < size[0] * size[1]; i++)
            block->pixel[i] = nearest_pixel(gen, stage, pxf_at_plus(at, i % size[0], i / size[0]));
    } else if (gen->binning) {
        pxf_emit_binned(gen, stage, at, block);
    } else {
        int32_t last_axis = pxf_axis_of(&gen->schedule, stage, 0)->taps ? 0 : 1;
        resample_block(gen, stage, last_axis, at, size, NULL, block->pixel);
    }
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_emit_unless_border(gen, stage, at, block, emit_results);
}

typedef struct phases_words {
    int32_t columns[2]; /* the blocks across each phase */
    int32_t binning;
    int32_t tall; /* whether the group is wide enough for tall blocks to keep its items busy */
} phases_words;

static void bind_phases(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    const pxf_schedule *schedule = binding->schedule;
    const pxf_fit *fit = binding->fit;
    const pxf_phase *tile = &schedule->phases[0], *sink = &schedule->phases[1];
    int32_t tall_blocks = fit->size[0] * schedule->size[1] / (PXF_QUAD * PXF_QUAD);
    /* In a stacked tile they also save reads, so they pay with fewer items at work. */
    const int32_t busy_eighths = tile->stacked ? 3 : 5;
    *(phases_words *)words = (phases_words){
        .columns = {(fit->span[0] * pxf_phase_unit(tile) + tile->block[0] - 1) / tile->block[0],
                    fit->size[0] / sink->block[0]},
        .binning = fit->binning,
        .tall = tall_blocks >= schedule->items * busy_eighths / 8};
}

PXF_SECTION(phases);

/* The tile starts at the least first tap, which is at one end of the group or the other. */
static pxf_name tile_origin(pxf_generator *gen, int32_t axis)
{
    if (axis)
        return NULL;
    pxf_name ends[2] = {"x0", LET_INT("x0 + %s - 1", pxf_emit_group_size(gen, 0))};
    const pxf_resampling_schedule *resampling = &gen->schedule.resampling;
    for (int32_t i = 0; i < 2; i++) {
        ends[i] = pxf_emit_first_tap(
            gen, pxf_emit_weights_of(gen, resampling->stage, 0, ends[i], 1), 0, 1);
        /* A group that bins has written no weights. */
        if (resampling->may_bin && resampling->weight_vectors)
            ends[i] = LET_INT("%s != 0 ? 0 : %s", LIVE(phases, 0, binning), ends[i]);
        /* Nor has one that lies in a border. */
        ends[i] = pxf_emit_if_group_results(gen, resampling->stage, ends[i]);
    }
    return LET_INT("min(%s, %s) & %d", ends[0], ends[1], -pxf_resample_alignment(&gen->schedule));
}

static void count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    counts[0] = LIVE_AT(phases, 0, columns, gen->phase->kind == PXF_PHASE_SINK);
    const pxf_name strip[] = {pxf_emit_group_size(gen, 0), TEXT("%d", gen->schedule.size[1])};
    if (gen->phase->kind != PXF_PHASE_SINK)
        counts[0] = pxf_emit_if_results(gen, gen->phase->stage, (pxf_name[]){"x0", gen->top}, strip,
                                        counts[0]);
}

/* Taller blocks share their weights, but only a wide group has enough of them for its items. The
 * width is live, so the kernel has both kinds. */
static void sink_tall_or_low(pxf_generator *gen)
{
    pxf_phase *phase = pxf_schedule_sink(&gen->schedule), low = *phase;
    OPEN("if (%s != 0)", LIVE(phases, 0, tall));
    phase->block[1] = PXF_QUAD;
    phase->lanes_down = PXF_MAX(low.lanes_down / PXF_QUAD, 1);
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
    for (int32_t side = 0; side <= PXF_MAX_BINNING; side = PXF_MAX(side + 1, 2)) {
        gen->binning = side;
        OPEN("if (%s == %d)", LIVE(phases, 0, binning), side);
        pxf_emit_sink_phase(gen);
        CLOSE();
        phase->lanes_down = 1; /* without the tile, neighbouring items should read along a row */
    }
}

static void emit_strip(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    pxf_emit_tile_phase(gen);
    gen->phase++;
    if (schedule->resampling.may_bin)
        sink_by_binning(gen);
    else if (schedule->variant == PXF_VARIANT_OVERLAPPING && !schedule->target.compact)
        sink_tall_or_low(gen);
    else
        pxf_emit_sink_phase(gen);
}

/* A group that works out its own weights uses those of its columns for several strips of rows. */
static void emit_phases(pxf_generator *gen)
{
    if (!gen->schedule.resampling.weight_vectors) {
        emit_strip(gen);
        return;
    }
    int32_t rows = gen->schedule.size[1];
    pxf_emit_group_weights(gen, gen->schedule.resampling.stage);
    tile_origin(gen, 0); /* named here, it is not worked out again for each strip */
    pxf_name first = LET_INT("max(y0, %s & %d)", pxf_emit_covered_row(gen, false), -rows);
    pxf_name end = LET_INT("min(y0 + %s, %s + 1)", pxf_emit_group_size(gen, 1),
                           pxf_emit_covered_row(gen, true));
    gen->top = pxf_code_loop(&gen->code, first, end, rows);
    emit_strip(gen);
    STATEMENT("BARRIER;");
    CLOSE();
}

const pxf_emit_ops pxf_gpu_resample = {
    .schedule = {.moves_pixels = true,
                 .resamples = true,
                 .find_through = pxf_resample_find_through,
                 .find_onto = pxf_resample_find_onto,
                 .flat_layout = flat_layout,
                 .repeats = repeats,
                 .refuse = pxf_resample_refuse,
                 .add_phases = pxf_resample_add_phases,
                 .tap_cost = tap_cost,
                 .choose_block = pxf_resample_choose_block,
                 .size_group = pxf_resample_size_group,
                 .fit = pxf_resample_fit},
    .block = emit_block,
    .tile_block = emit_columns,
    .tile_origin = tile_origin,
    .count_blocks = count_blocks,
    .phases = emit_phases,
    .helpers[PXF_KERNEL_WEIGHTS] = pxf_emit_weights_kernel,
};

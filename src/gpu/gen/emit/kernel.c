/* Puts a kernel together: its phases, and in each the loop that deals blocks out to items. */
#include "gpu/gen/emit/emit.h"

static bool reduces(const pxf_generator *gen)
{
    return pxf_pass_sink(gen->schedule.pass)->primitive.kind == PXF_STAGE_REDUCE;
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

static pxf_at block_of(pxf_generator *gen, pxf_name item, pxf_name columns)
{
    const pxf_phase *phase = gen->phase;
    int32_t down = pxf_phase_blocks(phase, 1), lanes = phase->lanes_down;
    pxf_name origin[2];
    for (int32_t axis = 0; axis < 2; axis++)
        origin[axis] = pxf_emit_tile_origin(gen, phase, axis);
    pxf_name stack = LET_UINT("UINT(%s) / %du", item, lanes);
    pxf_name band = lanes == down ? "0u" : LET_UINT("%s / UINT(%s)", stack, columns);
    pxf_name column = LET_INT("INT(%s - %s * UINT(%s))", stack, band, columns);
    pxf_name row = LET_INT("INT(%s) * %d + (%s & %d)", band, lanes, item, lanes - 1);
    int32_t width = phase->block[0] << phase->shift[0], height = phase->block[1] << phase->shift[1];
    return (pxf_at){{LET_INT("%s * %d + %s * %d", origin[0], pxf_phase_unit(phase), column, width),
                     LET_INT("%s + %s * %d", origin[1], row, height)},
                    {0, 0},
                    phase->block[0]};
}

/* Opens the loop over the item's blocks, and returns the corner of the current one. */
static pxf_at open_blocks(pxf_generator *gen)
{
    const pxf_phase *phase = gen->phase;
    int32_t across = pxf_phase_blocks(phase, 0), down = pxf_phase_blocks(phase, 1);
    bool source = phase->kind == PXF_PHASE_SOURCE, live = source || gen->schedule.resampling >= 0;
    pxf_name columns = live ? live_blocks(gen, across) : TEXT("%d", across);
    /* Named here, they are not worked out again in each turn. */
    for (int32_t axis = 0; axis < 2; axis++)
        pxf_emit_tile_origin(gen, phase, axis);
    pxf_name item = "ITEM", rows = TEXT("%d", down);
    if (source) {
        int32_t stacks = (gen->schedule.live_rows - 1) / (phase->block[1] * phase->lanes_down) + 1;
        rows = LET_INT("%s ? %s : 0", pxf_emit_warp_meets_source(gen),
                       pxf_emit_live_int(gen, "rows", stacks * phase->lanes_down));
    }
    if (live || across * down > gen->schedule.items)
        item =
            pxf_code_loop(&gen->code, item, LET_INT("%s * %s", columns, rows), gen->schedule.items);
    else
        OPEN("if (ITEM < %d)", across * down);
    return block_of(gen, item, columns);
}

static void compute_windows(pxf_generator *gen, pxf_at at)
{
    static void (*const emitters[])(pxf_generator *, int32_t, pxf_at, pxf_block *) = {
        [PXF_STAGE_SEPARABLE] = pxf_emit_separable, [PXF_STAGE_CONVOLVE] = pxf_emit_convolve,
        [PXF_STAGE_MEDIAN] = pxf_emit_median,       [PXF_STAGE_BILATERAL] = pxf_emit_bilateral,
        [PXF_STAGE_RESAMPLE] = pxf_emit_resample,   [PXF_STAGE_WARP] = pxf_emit_tiled_warp,
    };
    for (int32_t stage = 0; stage < gen->phase->stage; stage++)
        if (gen->phase->windows >> stage & 1)
            emitters[pxf_stage_at(gen, stage)->primitive.kind](gen, stage, at,
                                                               &gen->windows[stage]);
}

static bool wraps(const pxf_generator *gen)
{
    const pxf_stage *stage = pxf_stage_at(gen, gen->phase->stage);
    return pxf_stage_window(gen->schedule.pass, stage).edge == PXF_EDGE_WRAP;
}

/* Whether a tile is filled pixel by pixel under its edge rule, and needs no mending. */
static bool extends_itself(const pxf_generator *gen)
{
    const pxf_phase *phase = gen->phase;
    return phase->kind == PXF_PHASE_INPUT &&
           (wraps(gen) || (phase->block[0] == 1 && !phase->flat && !phase->windows));
}

static void compute_block(pxf_generator *gen, pxf_at at, pxf_block *block)
{
    const pxf_phase *phase = gen->phase;
    int32_t stage = phase->stage;
    if (phase->kind == PXF_PHASE_SUMS) {
        pxf_emit_separable_sums(gen, stage, at, block);
    } else if (phase->kind == PXF_PHASE_COLUMNS) {
        bool resamples = gen->schedule.resampling >= 0;
        (resamples ? pxf_emit_resample_columns : pxf_emit_separable_columns)(gen, stage, at, block);
    } else {
        compute_windows(gen, at);
        bool tiled = phase->kind == PXF_PHASE_SINK && gen->schedule.stages[stage].tile >= 0;
        for (int32_t i = 0; i < phase->block[0] * phase->block[1]; i++) {
            pxf_at here = pxf_at_plus(at, i % phase->block[0], i / phase->block[0]);
            block->pixel[i] = tiled ? pxf_emit_tap(gen, stage, here)

                              : extends_itself(gen) ? pxf_emit_extended(gen, stage, here, 3)
                                                    : pxf_emit_program(gen, stage, here);
        }
    }
}

static void declare_tile(pxf_generator *gen)
{
    const pxf_phase *tile = gen->phase;
    pxf_emit_shared(gen, tile->codes ? "uint" : "float", tile->codes ? 1 : tile->vector,
                    TEXT("tile%d", (int)(tile - gen->schedule.phases)),
                    tile->planes * tile->rows * tile->pitch);
}

static void finish_tile(pxf_generator *gen)
{
    STATEMENT("BARRIER;");
    bool has_halo = gen->phase->kind == PXF_PHASE_INPUT || gen->phase->kind == PXF_PHASE_COLUMNS;
    if (has_halo && gen->schedule.resampling < 0 && !extends_itself(gen))
        pxf_emit_halo_edges(gen);
}

static pxf_block *spare_block(pxf_generator *gen)
{
    return &gen->windows[gen->schedule.pass->stage_count];
}

static void fill_tile(pxf_generator *gen)
{
    declare_tile(gen);
    if (gen->phase->kind == PXF_PHASE_MEDIANS) {
        pxf_emit_sliding_medians(gen);
    } else {
        pxf_at at = open_blocks(gen);
        compute_block(gen, at, spare_block(gen));
        pxf_emit_tile_write(gen, at, spare_block(gen));
        CLOSE();
    }
    finish_tile(gen);
}

/* Opens a branch for a block that has some of what is wanted. */
static void open_if_in_output(pxf_generator *gen, pxf_at at)
{
    const pxf_phase *phase = gen->phase;
    if (reduces(gen)) {
        OPEN("if (%s < %s && %s < %s)", at.base[0], pxf_emit_input_size(gen, phase->stage, 0),
             at.base[1], pxf_emit_input_size(gen, phase->stage, 1));
        return;
    }
    pxf_name side[4];
    for (int32_t i = 0; i < 4; i++)
        side[i] = pxf_emit_field(gen, (pxf_field)(PXF_FIELD_LEFT + i), PXF_BUFFER_OUTPUT, 0);
    int32_t unit = pxf_phase_unit(phase);
    OPEN("if (%s + %d > %s * %d && %s + %d > %s && %s < (%s + 1) * %d && %s <= %s)", at.base[0],
         phase->block[0], side[0], unit, at.base[1], phase->block[1], side[1], at.base[0], side[2],
         unit, at.base[1], side[3]);
}

static void sink(pxf_generator *gen)
{
    pxf_at at = open_blocks(gen);
    open_if_in_output(gen, at);
    compute_block(gen, at, spare_block(gen));
    (reduces(gen) ? pxf_emit_reduce : pxf_emit_store)(gen, at, spare_block(gen));
    CLOSE();
    CLOSE();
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
    sink(gen);
    *phase = low;
    CLOSE();
    OPEN("else");
    sink(gen);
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
        sink(gen);
        CLOSE();
        phase->lanes_down = 1; /* without the tile, a warp should read along a row */
    }
}

static void emit_phases(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    for (gen->phase = schedule->phases; gen->phase->kind != PXF_PHASE_SINK; gen->phase++)
        fill_tile(gen);
    if (schedule->may_bin)
        sink_by_binning(gen);
    else
        (schedule->overlaps && !schedule->target.compact ? sink_either_way : sink)(gen);
}

/* Each item makes one tall block. A round puts its top rows in the tile, and moves the rest up. */
static void emit_rounds(pxf_generator *gen)
{
    const pxf_phase *tile = gen->phase = &gen->schedule.phases[0];
    pxf_block *block = spare_block(gen);
    int32_t across = pxf_phase_blocks(tile, 0), lanes = pxf_lanes(gen, tile->stage);
    int32_t count = tile->block[0] * tile->block[1] * lanes;
    int32_t moved = count / gen->schedule.rounds;
    declare_tile(gen);
    pxf_at at = block_of(gen, LET_INT("min(ITEM, %d)", across - 1), TEXT("%d", across));
    compute_block(gen, at, block);
    pxf_name values[PXF_MAX_BLOCK * PXF_MAX_CHANNELS];
    for (int32_t i = 0; i < count; i++)
        values[i] = block->pixel[i / lanes].channel[i % lanes];
    pxf_carry carry = pxf_code_carry(&gen->code, values, count);
    pxf_name row = pxf_code_loop(&gen->code, "0", TEXT("%d", tile->block[1]), tile->rows);
    at.base[1] = gen->top = LET_INT("y0 + %s", row);
    for (int32_t i = 0; i < moved; i++)
        block->pixel[i / lanes].channel[i % lanes] = values[i];
    OPEN("if (ITEM < %d)", across);
    pxf_emit_tile_write(gen, at, block);
    CLOSE();
    finish_tile(gen);
    gen->phase++;
    sink(gen);
    STATEMENT("BARRIER;");
    for (int32_t i = 0; i < count; i++)
        values[i] = i + moved < count ? values[i + moved] : "0.0f";
    pxf_code_close_carry(&gen->code, &carry);
}

static void describe(pxf_generator *gen)
{
    static const char *const names[] = {"input", "columns", "sums", "medians", "source", "results"};
    const pxf_schedule *schedule = &gen->schedule;
    pxf_name text =
        TEXT("%d items make %dx%d", schedule->items, schedule->size[0], schedule->size[1]);
    for (int32_t i = 0; i < schedule->phase_count; i++) {
        const pxf_phase *phase = &schedule->phases[i];
        text = TEXT("%s; %s%s by %dx%d", text, phase->flat ? "flat " : "", names[phase->kind],
                    phase->block[0], phase->block[1]);
    }
    STATEMENT(schedule->rounds > 1 ? "// %s; in %d rounds" : "// %s", text, schedule->rounds);
}

static void emit_body(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    describe(gen);
    pxf_name width = schedule->resampling >= 0
                         ? pxf_emit_live_int(gen, "group_width", schedule->live_width)
                         : TEXT("%d", schedule->size[0]);
    STATEMENT("int x0 = %s + GROUP_X * %s;", pxf_emit_field(gen, PXF_FIELD_GRID_X, 0, 0), width);
    STATEMENT("int y0 = %s + GROUP_Y * %d;", pxf_emit_field(gen, PXF_FIELD_GRID_Y, 0, 0),
              schedule->size[1]);
    pxf_emit_shared_tables(gen);
    if (reduces(gen))
        pxf_emit_reduce_start(gen);
    gen->top = "y0";
    (schedule->rounds > 1 ? emit_rounds : emit_phases)(gen);
    if (reduces(gen))
        pxf_emit_reduce_finish(gen);
}

pxf_status pxf_generate_pass(pxf_generator *gen, const pxf_pass *pass, const pxf_target *target,
                             pxf_text *source, pxf_error *error)
{
    *gen = (pxf_generator){.bindings = {.slots = {pxf_pass_sink(pass)->slot}, .buffer_count = 2}};
    if (!pxf_schedule_choose(&gen->schedule, pass, target))
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "the pass \"%s\" does not fit in the device's %d bytes of shared memory",
                        pass->steps, target->shared_bytes);
    gen->windows =
        pxf_arena_alloc(&gen->code.arena, (size_t)pass->stage_count + 1, sizeof(pxf_block));
    if (!gen->windows)
        return pxf_fail_memory(error, "a kernel's source");
    emit_body(gen);
    return pxf_emit_source(gen, source, error);
}

void pxf_generator_free(pxf_generator *gen)
{
    pxf_code_free(&gen->code);
    pxf_text_free(&gen->data);
    pxf_text_free(&gen->shared);
}

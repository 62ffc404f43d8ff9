/* Puts a kernel together: its phases, and in each the loop that deals blocks out to items. */
#include "gpu/gen/emit/emit.h"

/* The corner of block number `item`. Blocks are numbered down stacks of `lanes_down`, then across
 * the phase's `columns`, then down again. */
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
    pxf_name fixed_across = TEXT("%d", across), counts[2] = {fixed_across, TEXT("%d", down)};
    const pxf_emit_ops *first = pxf_emit_ops_of(gen, gen->schedule.phases[0].stage);
    if (first->count_blocks && gen->schedule.phase_count > 1)
        first->count_blocks(gen, counts);
    /* Named here, they are not worked out again in each turn. */
    for (int32_t axis = 0; axis < 2; axis++)
        pxf_emit_tile_origin(gen, phase, axis);
    pxf_name item = "ITEM";
    if (counts[0] != fixed_across || across * down > gen->schedule.items)
        item = pxf_code_loop(&gen->code, item, LET_INT("%s * %s", counts[0], counts[1]),
                             gen->schedule.items);
    else
        OPEN("if (ITEM < %d)", across * down);
    return block_of(gen, item, counts[0]);
}

static void compute_windows(pxf_generator *gen, pxf_at at)
{
    for (int32_t stage = 0; stage < gen->phase->stage; stage++)
        if (gen->phase->windows >> stage & 1)
            pxf_emit_ops_of(gen, stage)->block(gen, stage, at, &gen->windows[stage]);
}

/* Whether a tile is filled pixel by pixel under its edge rule, so that its halo is right. */
static bool extends_itself(const pxf_generator *gen)
{
    const pxf_phase *phase = gen->phase;
    bool wraps = gen->schedule.stages[phase->stage].window.edge == PXF_EDGE_WRAP;
    return phase->kind == PXF_PHASE_INPUT &&
           (wraps || (phase->block[0] == 1 && !phase->flat && !phase->windows));
}

static pxf_pixel compute_pixel(pxf_generator *gen, pxf_at at)
{
    int32_t stage = gen->phase->stage;
    if (gen->phase->kind == PXF_PHASE_SINK && gen->schedule.stages[stage].tile >= 0)
        return pxf_emit_tap(gen, stage, at);
    return extends_itself(gen) ? pxf_emit_extended(gen, stage, at, 3)
                               : pxf_emit_program(gen, stage, at);
}

static void compute_block(pxf_generator *gen, pxf_at at, pxf_block *block)
{
    const pxf_phase *phase = gen->phase;
    if (phase->kind == PXF_PHASE_SUMS || phase->kind == PXF_PHASE_COLUMNS) {
        pxf_emit_ops_of(gen, phase->stage)->tile_block(gen, phase->stage, at, block);
        return;
    }
    compute_windows(gen, at);
    for (int32_t i = 0; i < phase->block[0] * phase->block[1]; i++)
        block->pixel[i] =
            compute_pixel(gen, pxf_at_plus(at, i % phase->block[0], i / phase->block[0]));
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
    if (has_halo && gen->schedule.stages[gen->phase->stage].window.exists && !extends_itself(gen))
        pxf_emit_halo_edges(gen);
}

/* The block after those of the stages, for the phase's own results. */
static pxf_block *spare_block(pxf_generator *gen)
{
    return &gen->windows[gen->schedule.pass->stage_count];
}

void pxf_emit_tile_phase(pxf_generator *gen)
{
    declare_tile(gen);
    if (gen->phase->kind == PXF_PHASE_MEDIANS) {
        pxf_emit_ops_of(gen, gen->phase->stage)->whole_tile(gen);
    } else {
        pxf_at at = open_blocks(gen);
        compute_block(gen, at, spare_block(gen));
        pxf_emit_tile_write(gen, at, spare_block(gen));
        CLOSE();
    }
    finish_tile(gen);
}

void pxf_emit_sink_phase(pxf_generator *gen)
{
    const pxf_emit_ops *ops = pxf_emit_ops_of(gen, gen->phase->stage);
    pxf_at at = open_blocks(gen);
    OPEN("if (%s)", ops->wants_block(gen, at));
    compute_block(gen, at, spare_block(gen));
    ops->take_block(gen, at, spare_block(gen));
    CLOSE();
    CLOSE();
}

static void emit_phases(pxf_generator *gen)
{
    const pxf_emit_ops *first = pxf_emit_ops_of(gen, gen->schedule.phases[0].stage);
    gen->phase = gen->schedule.phases;
    if (first->phases && gen->schedule.phase_count > 1) {
        first->phases(gen);
        return;
    }
    for (; gen->phase->kind != PXF_PHASE_SINK; gen->phase++)
        pxf_emit_tile_phase(gen);
    pxf_emit_sink_phase(gen);
}

/* Saves shared memory: each item makes one tall block of columns, and keeps it in registers. Each
 * round puts the block's top rows in the tile, finishes those rows, and moves the rest up. */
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
    pxf_emit_sink_phase(gen);
    STATEMENT("BARRIER;");
    for (int32_t i = 0; i < count; i++)
        values[i] = i + moved < count ? values[i + moved] : "0.0f";
    pxf_code_close_carry(&gen->code, &carry);
}

/* A comment for whoever reads the generated code. */
static void describe(pxf_generator *gen)
{
    static const char *const names[] = {"input",  "columns", "sums",  "medians",
                                        "source", "banded",  "bytes", "results"};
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

void pxf_emit_main(pxf_generator *gen)
{
    const pxf_schedule *schedule = &gen->schedule;
    gen->windows = pxf_arena_alloc(&gen->code.arena, (size_t)schedule->pass->stage_count + 1,
                                   sizeof(pxf_block));
    if (!gen->windows)
        return;
    describe(gen);
    STATEMENT("int x0 = %s + group_x * %s;", pxf_emit_grid_corner(gen, 0),
              pxf_emit_group_size(gen, 0));
    STATEMENT("int y0 = %s + group_y * %s;", pxf_emit_grid_corner(gen, 1),
              pxf_emit_group_size(gen, 1));
    pxf_emit_shared_tables(gen);
    const pxf_emit_ops *sink = pxf_emit_ops_of(gen, schedule->pass->stage_count - 1);
    if (sink->start)
        sink->start(gen);
    gen->top = "y0";
    (schedule->rounds > 1 ? emit_rounds : emit_phases)(gen);
    if (sink->finish)
        sink->finish(gen);
}

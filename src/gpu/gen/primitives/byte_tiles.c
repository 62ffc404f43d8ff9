/* A resampling in bytes does both axes in one kernel, with two tiles of codes.
 *
 * A group copies some rows of its source into the first tile, and scales them across into the
 * second, until that has all the rows that it needs. It then scales down. In both tiles a word is
 * four taps in a row, and a vector has such a word for each of four lines that share their weights:
 * rows in the first, and columns in the second. Each channel has a plane. */
#include "gpu/gen/primitives/byte_resample.h"

enum { SOURCE_TILE, SCALED_TILE };

/* Tuned on an NVIDIA H200, with ragged batches of 256 photographs going to 224x224. */
enum {
    ITEMS = 128,
    COMPACT_ITEMS = 64,
    WIDTH = 32,
    MOST_ROWS = 128,
    SOURCE_BYTES = 12288,
    SCALED_BYTES = 12288,
    SHARE_BITS = 20, /* of a reciprocal that divides small numbers */
};

/* In each plane. */
static int32_t tile_vectors(const pxf_schedule *schedule, int32_t tile)
{
    const int32_t channels = pxf_phase_stage(schedule, &schedule->phases[0])->channels;
    return (tile == SOURCE_TILE ? SOURCE_BYTES : SCALED_BYTES) / 16 / channels;
}

void pxf_byte_add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    if (!tiled || schedule->variant != PXF_VARIANT_USUAL)
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_BYTES, stage);
    schedule->reads_record_late = true; /* the sums need the registers */
    schedule->resampling =
        (pxf_resampling_schedule){.stage = stage, .bundle = 1, .has_live_height = true};
}

bool pxf_byte_size_group(pxf_schedule *schedule)
{
    const pxf_target *target = &schedule->target;
    pxf_phase *sink = pxf_schedule_sink(schedule);
    schedule->items = PXF_MIN(target->compact ? COMPACT_ITEMS : ITEMS, target->group_items);
    pxf_set_block(&schedule->phases[0], PXF_QUAD, PXF_QUAD);
    pxf_set_block(sink, PXF_QUAD, 1);
    pxf_schedule_lay_out(schedule, WIDTH, MOST_ROWS);
    sink->lanes_down = 1;
    return SOURCE_BYTES + SCALED_BYTES + pxf_schedule_other_bytes(schedule) <= target->shared_bytes;
}

static int32_t taps_spread(const pxf_resample_axis *axis, int32_t results)
{
    return axis->taps ? (int32_t)PXF_MIN(pxf_taps_spread(axis, results - 1), axis->from)
                      : results - 1;
}

/* The most rows of results, of which the first taps lie at most `room` apart. */
static int32_t rows_within(const pxf_resample_axis *axis, int32_t room)
{
    return 1 + (axis->taps ? (int32_t)PXF_MIN((int64_t)room * axis->to / axis->from, PXF_MAX_SIDE)
                           : room);
}

/* A result reads a word for each quad of its taps, and one more, as it may start within the first.
 */
static bool fit_width(const pxf_schedule *schedule, int32_t stage, int32_t width, pxf_fit *fit)
{
    const pxf_resample_axis *axis = pxf_axis_of(schedule, stage, 0);
    const int32_t words = pxf_quads(taps_spread(&axis[0], width)) + pxf_quads(fit->taps[0]) + 1;
    const int32_t held = tile_vectors(schedule, SCALED_TILE) / (width / PXF_QUAD);
    const int32_t room = (held - pxf_quads(fit->taps[1])) * PXF_QUAD - 1;
    if (words > tile_vectors(schedule, SOURCE_TILE) || room < 0)
        return false;
    /* Narrower groups are taller, and so scale fewer rows across twice. */
    if (room < fit->taps[1] && width > PXF_QUAD)
        return false;
    const int32_t height = pxf_result_length(schedule, stage, 1);
    /* An image alone needs many groups more than it needs tall ones. */
    const int32_t most = fit->crowded ? schedule->size[1] : schedule->size[1] / 4;
    const int32_t rows = PXF_MIN(rows_within(&axis[1], room), most);
    const int32_t groups = (height + rows - 1) / rows;
    fit->size[0] = width;
    fit->size[1] = (height + groups - 1) / groups;
    fit->span[0] = words * PXF_QUAD;
    return true;
}

bool pxf_byte_fit(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    for (int32_t axis = 0; axis < 2; axis++)
        fit->taps[axis] = PXF_MAX(pxf_axis_of(schedule, stage, axis)->taps, 1);
    if (schedule->stages[stage].tile < 0)
        return true;
    for (int32_t width = schedule->size[0]; width >= PXF_QUAD; width /= 2)
        if (fit_width(schedule, stage, width, fit))
            return true;
    return false;
}

typedef struct tiles_words {
    int32_t words;  /* in a row of the first tile */
    uint32_t share; /* 1 / words */
    int32_t stacks; /* of four rows, that the first tile takes at once */
    int32_t shift;  /* log2 of the group's width */
} tiles_words;

static void bind_tiles(const pxf_gpu_binding *binding, int32_t index, void *words)
{
    (void)index;
    const pxf_schedule *schedule = binding->schedule;
    const int32_t across = binding->fit->span[0] / PXF_QUAD, width = binding->fit->size[0];
    const int32_t stacks = tile_vectors(schedule, SOURCE_TILE) / across;
    const int32_t turn = PXF_MAX(schedule->items / width, 1);
    *(tiles_words *)words = (tiles_words){.words = across,
                                          .share = (1U << SHARE_BITS) / (uint32_t)across + 1,
                                          .stacks = stacks > turn ? stacks / turn * turn : stacks,
                                          .shift = __builtin_ctz((unsigned)width)};
}

PXF_SECTION(tiles);

/* Where a tile of vectors cannot be written by words, it is one of words. */
static bool has_vectors(const pxf_generator *gen)
{
    return gen->schedule.target.dialect->aliases_shared;
}

static pxf_name vector_at(pxf_generator *gen, int32_t tile, int32_t channel, pxf_name place)
{
    return TEXT("%s + %d", place, channel * tile_vectors(&gen->schedule, tile));
}

static pxf_name read_word(pxf_generator *gen, int32_t tile, int32_t channel, pxf_name place,
                          int32_t line)
{
    pxf_name vector = vector_at(gen, tile, channel, place);
    if (tile == SCALED_TILE && !has_vectors(gen))
        return LET_UINT("tile1[(%s) * 4 + %d]", vector, line);
    const bool floats = tile == SCALED_TILE;
    pxf_name read =
        pxf_code_let(&gen->code, floats ? "float4" : "uint4", "tile%d[%s]", tile, vector);
    return LET_UINT(floats ? "BITS(%s.%c)" : "%s.%c", read, "xyzw"[line]);
}

/* The taps of four lines in a tile. They start at byte `first` of the words from `place` on. */
typedef struct tile_lines {
    int32_t tile;
    pxf_name place, apart; /* in vectors */
    pxf_name first;
} tile_lines;

/* Makes the codes of four lines. */
static void sum_lines(pxf_generator *gen, int32_t stage, const tile_lines *lines,
                      const pxf_byte_taps *taps, pxf_pixel codes[PXF_QUAD])
{
    const int32_t count = PXF_QUAD * pxf_stage_at(gen, stage)->channels;
    pxf_name sums[PXF_QUAD * PXF_MAX_CHANNELS];
    pxf_name earlier[PXF_QUAD * PXF_MAX_CHANNELS];
    pxf_name start = LET_INT("%s + (%s >> 2) * %s", lines->place, lines->first, lines->apart);
    pxf_name bits = LET_UINT("UINT(%s) << 3", lines->first);
    for (int32_t i = 0; i < count; i++) {
        sums[i] = pxf_emit_byte_sum(gen);
        earlier[i] = pxf_code_variable(
            &gen->code, "uint", read_word(gen, lines->tile, i / PXF_QUAD, start, i % PXF_QUAD));
    }
    /* The first quad is apart from the loop, which spares setting the sums. */
    for (int32_t looped = 0; looped < 2; looped++) {
        pxf_name quad = looped ? pxf_code_loop(&gen->code, "1", taps->quads, 1) : "0";
        pxf_name place = LET_INT("%s + (%s + 1) * %s", start, quad, lines->apart);
        for (int32_t i = 0; i < count; i++) {
            pxf_name later = read_word(gen, lines->tile, i / PXF_QUAD, place, i % PXF_QUAD);
            pxf_emit_add_quad(gen, sums[i], taps, quad,
                              LET_UINT("FUNNEL(%s, %s, %s)", earlier[i], later, bits));
            STATEMENT("%s = %s;", earlier[i], later);
        }
    }
    CLOSE();
    for (int32_t i = 0; i < count; i++)
        codes[i % PXF_QUAD].channel[i / PXF_QUAD] = pxf_emit_byte_result(gen, sums[i]);
}

/* The least and the greatest first tap of the group, which are at its ends. */
static pxf_name end_tap(pxf_generator *gen, int32_t axis, const char *which)
{
    const int32_t stage = gen->schedule.resampling.stage;
    pxf_name corner = axis ? "y0" : "x0";
    pxf_name last = LET_INT("%s + %s - 1", corner, pxf_emit_group_size(gen, axis));
    pxf_name first = pxf_emit_byte_taps(gen, stage, axis, corner).first;
    return LET_INT("%s(%s, %s)", which, first, pxf_emit_byte_taps(gen, stage, axis, last).first);
}

static pxf_name origin_of(pxf_generator *gen, int32_t axis)
{
    return LET_INT("%s & %d", end_tap(gen, axis, "min"), axis ? -1 : -PXF_QUAD);
}

/* Copies `count` stacks of four rows, from number `done` on. */
static void fill_source(pxf_generator *gen, int32_t stage, pxf_name done, pxf_name count)
{
    pxf_name words = LIVE(tiles, 0, words);
    pxf_name item =
        pxf_code_loop(&gen->code, "ITEM", LET_INT("%s * %s", count, words), gen->schedule.items);
    pxf_name stack = LET_INT("INT(UINT(%s) * %s >> %d)", item, LIVE(tiles, 0, share), SHARE_BITS);
    const pxf_at at = {{LET_INT("%s + (%s - %s * %s) * 4", origin_of(gen, 0), item, stack, words),
                        LET_INT("%s + (%s + %s) * 4", origin_of(gen, 1), done, stack)},
                       {0, 0},
                       PXF_QUAD};
    pxf_name rows[PXF_MAX_CHANNELS][PXF_QUAD];
    const int32_t channels = pxf_stage_at(gen, stage)->channels;
    for (int32_t i = 0; i < PXF_QUAD * channels; i++) {
        const int32_t y = i / channels, c = i % channels;
        pxf_name values[PXF_QUAD];
        for (int32_t x = 0; x < PXF_QUAD; x++)
            values[x] = pxf_emit_program(gen, stage, pxf_at_plus(at, x, y)).channel[c];
        rows[c][y] = pxf_emit_packed_bytes(gen, values);
    }
    for (int32_t c = 0; c < channels; c++)
        STATEMENT("tile0[%s] = %s;", vector_at(gen, SOURCE_TILE, c, item),
                  pxf_emit_vector(gen, "UINT", rows[c], PXF_QUAD));
    CLOSE();
}

static void scale_across(pxf_generator *gen, int32_t stage, pxf_name done, pxf_name count)
{
    pxf_name shift = LIVE(tiles, 0, shift);
    pxf_name item =
        pxf_code_loop(&gen->code, "ITEM", LET_INT("%s << %s", count, shift), gen->schedule.items);
    pxf_name x = LET_INT("x0 + (%s & (%s - 1))", item, pxf_emit_group_size(gen, 0));
    const pxf_byte_taps taps = pxf_emit_byte_taps(gen, stage, 0, x);
    const tile_lines lines = {SOURCE_TILE,
                              LET_INT("(%s >> %s) * %s", item, shift, LIVE(tiles, 0, words)), "1",
                              LET_INT("%s - %s", taps.first, origin_of(gen, 0))};
    pxf_pixel codes[PXF_QUAD];
    sum_lines(gen, stage, &lines, &taps, codes);
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++) {
        pxf_name place = LET_INT("(%s << %s) + %s + %d", done, shift, item,
                                 c * PXF_QUAD * tile_vectors(&gen->schedule, SCALED_TILE));
        STATEMENT(has_vectors(gen) ? "PART(tile1, %s) = REAL(%s);" : "tile1[%s] = %s;", place,
                  LET_UINT("JOIN_BYTES(%s, %s, %s, %s)", codes[0].channel[c], codes[1].channel[c],
                           codes[2].channel[c], codes[3].channel[c]));
    }
    CLOSE();
}

void pxf_byte_emit_phases(pxf_generator *gen)
{
    const int32_t stage = gen->phase->stage, channels = pxf_stage_at(gen, stage)->channels;
    const int32_t scaled = channels * tile_vectors(&gen->schedule, SCALED_TILE);
    pxf_emit_shared(gen, "uint", PXF_QUAD, "tile0",
                    channels * tile_vectors(&gen->schedule, SOURCE_TILE));
    if (has_vectors(gen))
        pxf_emit_shared(gen, "float", PXF_QUAD, "tile1", scaled);
    else
        pxf_emit_shared(gen, "uint", 1, "tile1", scaled * PXF_QUAD);
    origin_of(gen, 0); /* named here, it is not worked out again in each turn */
    pxf_name all = LET_INT("((%s - %s) >> 2) + %s + 1", end_tap(gen, 1, "max"), origin_of(gen, 1),
                           pxf_emit_byte_taps(gen, stage, 1, "y0").quads);
    all = pxf_emit_if_group_results(gen, stage, all);
    pxf_name most = LIVE(tiles, 0, stacks), done = pxf_code_variable(&gen->code, "int", "0");
    OPEN("ROLLED for (; %s < %s; %s += %s)", done, all, done, most);
    pxf_name count = LET_INT("min(%s - %s, %s)", all, done, most);
    fill_source(gen, stage, done, count);
    STATEMENT("BARRIER;");
    scale_across(gen, stage, done, count);
    STATEMENT("BARRIER;");
    CLOSE();
    gen->phase++;
    pxf_emit_sink_phase(gen);
}

void pxf_byte_count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    counts[0] = LET_INT("1 << (%s - 2)", LIVE(tiles, 0, shift));
    counts[1] = pxf_emit_group_size(gen, 1);
}

void pxf_byte_emit_tiled(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const pxf_byte_taps taps = pxf_emit_byte_taps(gen, stage, 1, at.base[1]);
    const tile_lines lines = {SCALED_TILE, LET_INT("(%s - x0) >> 2", at.base[0]),
                              LET_INT("%s >> 2", pxf_emit_group_size(gen, 0)),
                              LET_INT("%s - %s", taps.first, origin_of(gen, 1))};
    sum_lines(gen, stage, &lines, &taps, block->pixel);
}

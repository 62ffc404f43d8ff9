/* Extremes of a window that is not a rectangle, row by row. The results side by side in a strip
 * share the middle of each row, and each adds a run to the left of that and one to the right. */
#include "gpu/gen/primitives/primitives.h"

#include <string.h>

enum {
    STRIP = 4, /* also the floats in a tile's vector, by which a loop along a row must advance */
    MAX_LIGHT_RADIUS = 3,
    MAX_UNROLLED_RADIUS = 7,
};

static pxf_window window_of(const pxf_pass *pass, const pxf_stage *stage)
{
    (void)pass;
    const pxf_morph *morph = &stage->primitive.morph;
    return (pxf_window){true, {morph->radius, morph->radius}, morph->edge};
}

static bool is_light(const pxf_stage *stage)
{
    return stage->primitive.morph.radius <= MAX_LIGHT_RADIUS;
}

static int32_t repeats(const pxf_stage *stage)
{
    return stage->primitive.morph.radius <= PXF_MAX_TILED_RADIUS ? 1 : PXF_UNTILED_REPEATS;
}

static int32_t register_radius(const pxf_schedule *schedule)
{
    return pxf_shared_is_scarce(schedule) ? 2 : 1;
}

static int32_t tap_cost(const pxf_stage *stage, int32_t radius_x, int32_t radius_y)
{
    (void)stage;
    return (2 * radius_y + 1) * (2 + radius_x / 2);
}

static void choose_block(const pxf_schedule *schedule, pxf_phase *phase, const pxf_phase_work *work)
{
    if (pxf_works_in_registers(work))
        pxf_choose_register_block(schedule, phase, work, 2);
    else
        pxf_set_block(phase, STRIP, work->radius[1] <= MAX_UNROLLED_RADIUS ? 4 : 1);
}

typedef struct strip {
    pxf_generator *gen;
    int32_t stage, width, lanes;
    const pxf_morph *morph;
    pxf_at at;
    pxf_name values[STRIP * PXF_MAX_CHANNELS]; /* NULL for nothing yet */
} strip;

static void combine(const strip *s, pxf_name *into, const pxf_name *values)
{
    pxf_generator *gen = s->gen;
    const char *how = s->morph->combine == PXF_COMBINE_MIN ? "MIN" : "MAX";
    for (int32_t c = 0; c < s->lanes; c++)
        if (values[c])
            into[c] = into[c] ? LET_REAL("%s(%s, %s)", how, values[c], into[c]) : values[c];
}

/* The extreme of the pixels from `from` to `to`, going `way`. Runs from one place share their code.
 */
static pxf_pixel run_of(const strip *s, pxf_at at, int32_t from, int32_t to, int32_t way)
{
    pxf_pixel run = {0};
    for (int32_t x = from; (to - x) * way >= 0; x += way)
        combine(s, run.channel, pxf_emit_tap(s->gen, s->stage, pxf_at_plus(at, x, 0)).channel);
    return run;
}

static void add_row(strip *s, pxf_at row, int32_t reach)
{
    for (int32_t x = 0; x < s->width; x++) {
        const int32_t middle = PXF_MIN(PXF_MAX(s->width / 2, x - reach), x + reach);
        pxf_pixel run = run_of(s, row, middle, x + reach, 1);
        combine(s, run.channel, run_of(s, row, middle - 1, x - reach, -1).channel);
        combine(s, &s->values[x * s->lanes], run.channel);
    }
}

/* A row that reaches `whole`, which is a multiple of STRIP, and `rest` more. */
static void add_long_row(strip *s, pxf_at row, pxf_name whole, int32_t rest)
{
    pxf_generator *gen = s->gen;
    const pxf_at left = pxf_emit_moved(gen, row, 0, LET_INT("-%s", whole));
    const pxf_at right = pxf_emit_moved(gen, row, 0, whole);
    pxf_pixel middle = run_of(s, left, STRIP - 1, STRIP - 1, 1);
    const pxf_carry carry = pxf_code_carry(&gen->code, middle.channel, s->lanes);
    pxf_name group = pxf_code_loop(&gen->code, LET_INT("%d - %s", STRIP, whole), whole, STRIP);
    combine(s, middle.channel,
            run_of(s, pxf_emit_moved(gen, row, 0, group), 0, STRIP - 1, 1).channel);
    pxf_code_close_carry(&gen->code, &carry);
    for (int32_t x = 0; x < s->width; x++) {
        pxf_name *into = &s->values[x * s->lanes];
        combine(s, into, middle.channel);
        combine(s, into, run_of(s, left, STRIP - 2, x - rest, -1).channel);
        combine(s, into, run_of(s, right, 0, x + rest, 1).channel);
    }
}

/* Rows fall into classes that can share a loop: those of each short reach, and the others by the
 * remainder of theirs. */
static int32_t class_of(int32_t reach)
{
    return reach < STRIP ? reach : STRIP + reach % STRIP;
}

static void add_rows_in_loops(strip *s)
{
    pxf_generator *gen = s->gen;
    const int32_t radius = s->morph->radius, side = 2 * radius + 1;
    /* Each row's distance down and its reach in whole strips, by class. */
    int32_t(*rows)[2] = pxf_arena_alloc(&gen->code.arena, (size_t)side, sizeof *rows);
    int32_t ends[2 * STRIP + 1] = {0};
    if (!rows)
        return;
    for (int32_t kind = 0, count = 0; kind < 2 * STRIP; ends[++kind] = count) {
        for (int32_t y = -radius; y <= radius; y++) {
            const int32_t reach = s->morph->reach[y < 0 ? -y : y];
            if (class_of(reach) == kind)
                memcpy(rows[count++], (int32_t[]){y, reach - reach % STRIP}, sizeof *rows);
        }
    }
    pxf_name table = pxf_emit_constants(gen, TEXT("rows%d", s->stage), rows, 2 * side, 1);
    for (int32_t kind = 0; kind < 2 * STRIP; kind++) {
        if (ends[kind] == ends[kind + 1])
            continue;
        const pxf_carry carry = pxf_code_carry(&gen->code, s->values, s->width * s->lanes);
        pxf_name index =
            pxf_code_loop(&gen->code, TEXT("%d", ends[kind]), TEXT("%d", ends[kind + 1]), 1);
        pxf_name entry = LET_UINT("%s + UINT(%s) * %zuu", table, index, sizeof *rows), words[2];
        for (int32_t i = 0; i < 2; i++)
            words[i] = LET_INT("INT(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, entry, i, 1));
        const pxf_at row = pxf_emit_moved(gen, s->at, 1, words[0]);
        if (kind < STRIP)
            add_row(s, row, kind);
        else
            add_long_row(s, row, words[1], kind - STRIP);
        pxf_code_close_carry(&gen->code, &carry);
    }
}

static void emit_strip(strip *s)
{
    const int32_t radius = s->morph->radius;
    if (radius <= (s->gen->schedule.target.compact ? 1 : MAX_UNROLLED_RADIUS)) {
        for (int32_t y = -radius; y <= radius; y++)
            add_row(s, pxf_at_plus(s->at, 0, y), s->morph->reach[y < 0 ? -y : y]);
        return;
    }
    add_row(s, s->at, 0);
    add_rows_in_loops(s);
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block, width = PXF_MIN(size[0], STRIP);
    for (int32_t i = 0; i < size[0] * size[1]; i += width) {
        strip s = {gen,
                   stage,
                   width,
                   pxf_lanes(gen, stage),
                   &pxf_stage_at(gen, stage)->primitive.morph,
                   pxf_at_plus(at, i % size[0], i / size[0]),
                   {0}};
        emit_strip(&s);
        for (int32_t x = 0; x < width; x++)
            memcpy(block->pixel[i + x].channel, &s.values[x * s.lanes], s.lanes * sizeof *s.values);
    }
}

const pxf_emit_ops pxf_gpu_morph = {
    .schedule = {.window = window_of,
                 .is_light = is_light,
                 .repeats = repeats,
                 .register_radius = register_radius,
                 .tap_cost = tap_cost,
                 .choose_block = choose_block},
    .block = emit_block,
};

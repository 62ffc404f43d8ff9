/* Marks. The host sorts them into cells, and an item goes through those of its own cell alone, for
 * a strip of pixels at a time. */
#include "gpu/gen/primitives/primitives.h"

#include <stddef.h>
#include <string.h>

enum {
    STRIP = PXF_CELL_OVERLAP + 1,
    COST = 16, /* instructions for a pixel that no mark touches */
    /* Cells are as small as this, unless there would be more to send than the marks themselves. */
    LEAST_SHIFT = 5,
    FEW_CELLS = 4096,
    CELLS_FOR_A_MARK = 4,
    MARK_BYTES = offsetof(pxf_mark, bounds),
    COLOUR_WORD = offsetof(pxf_mark, colour) / sizeof(uint32_t),
    MOST_STRIPS = 8, /* that an item of a software device makes */
};

/* A stage's data is this, the cells' starts, their entries, the marks and the bitmaps. Each start
 * and entry is a count of bytes from here. */
enum { SHIFT, COLUMNS, ROWS, BITMAPS, HEAD_WORDS };

static bool bin(const pxf_stage *stage, pxf_arena *arena, pxf_cells *cells)
{
    const pxf_paint *paint = &stage->primitive.paint;
    const int64_t most =
        paint->count ? PXF_MAX(FEW_CELLS, (int64_t)CELLS_FOR_A_MARK * paint->count) : 1;
    int32_t shift = LEAST_SHIFT;
    while ((int64_t)(((stage->width - 1) >> shift) + 1) * (((stage->height - 1) >> shift) + 1) >
           most)
        shift++;
    *cells = (pxf_cells){.shift = {shift, shift}};
    return pxf_marks_bin(paint, stage->width, stage->height, arena, cells);
}

static bool write_cells(const pxf_paint *paint, const pxf_cells *cells, pxf_arena *arena,
                        pxf_text *data)
{
    const size_t count = (size_t)cells->count[0] * cells->count[1], total = cells->starts[count];
    const size_t entries = HEAD_WORDS + count + 1, marks = pxf_round_up(entries + total, 4);
    uint32_t *words = pxf_arena_alloc(arena, marks, sizeof *words);
    if (!words)
        return false;
    words[SHIFT] = (uint32_t)cells->shift[0];
    words[COLUMNS] = (uint32_t)cells->count[0];
    words[ROWS] = (uint32_t)cells->count[1];
    words[BITMAPS] = (uint32_t)(marks * sizeof *words + (size_t)paint->count * MARK_BYTES);
    for (size_t i = 0; i <= count; i++)
        words[HEAD_WORDS + i] = (uint32_t)((entries + cells->starts[i]) * sizeof *words);
    for (size_t i = 0; i < total; i++)
        words[entries + i] = (uint32_t)(marks * sizeof *words) + cells->entries[i] * MARK_BYTES;
    pxf_text_append(data, (const char *)words, marks * sizeof *words);
    return true;
}

static void write_marks(const pxf_stage *stage, pxf_text *data)
{
    const pxf_paint *paint = &stage->primitive.paint;
    pxf_arena arena = {0};
    pxf_cells cells;
    if (!bin(stage, &arena, &cells) || !write_cells(paint, &cells, &arena, data))
        data->failed = true;
    pxf_arena_free(&arena);
    for (int32_t i = 0; i < paint->count; i++)
        pxf_text_append(data, (const char *)&paint->marks[i], MARK_BYTES);
    if (paint->bitmap_bytes)
        pxf_text_append(data, (const char *)paint->bitmaps, paint->bitmap_bytes);
}

/* Some software drivers end all loops after so many turns. */
static bool fit(const pxf_schedule *schedule, int32_t index, pxf_fit *found)
{
    const pxf_stage *stage = &schedule->pass->stages[index];
    pxf_arena arena = {0};
    pxf_cells cells;
    uint32_t most = 0;
    if (schedule->target.compact && bin(stage, &arena, &cells))
        for (int32_t i = 0; i < cells.count[0] * cells.count[1]; i++)
            most = PXF_MAX(most, cells.starts[i + 1] - cells.starts[i]);
    pxf_arena_free(&arena);
    found->turns += (int64_t)most * MOST_STRIPS;
    return true;
}

static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    pxf_add_program(&schedule->stages[stage], reader);
    reader->windows |= schedule->stages[stage].windows;
    reader->input_cost += COST;
    reader->paints = true;
}

/* --- The share of a pixel that a mark covers, as plan/marks.h has it --- */

typedef struct mark_place {
    pxf_name mark, bitmaps; /* bytes of the data buffer */
    pxf_name x, y;
} mark_place;

static pxf_name word_of(pxf_generator *gen, pxf_name start, int32_t index)
{
    return pxf_emit_word(gen, PXF_BUFFER_DATA, start, index, 4);
}

#define WORD(member) word_of(gen, at->mark, offsetof(pxf_mark, member) / sizeof(uint32_t))
#define FIELD(member) LET_REAL("REAL(%s)", WORD(member))

static pxf_name unit(pxf_generator *gen, pxf_name share)
{
    return LET_REAL("SATURATE(%s)", share);
}

static pxf_name overlap(pxf_generator *gen, pxf_name low, pxf_name high, pxf_name pixel)
{
    pxf_name place = LET_REAL("FLOAT(%s)", pixel);
    return LET_REAL("%s - %s", unit(gen, LET_REAL("%s - %s", high, place)),
                    unit(gen, LET_REAL("%s - %s", low, place)));
}

static pxf_name box_share(pxf_generator *gen, const mark_place *at)
{
    pxf_name low[] = {FIELD(box.low[0]), FIELD(box.low[1])};
    pxf_name high[] = {FIELD(box.high[0]), FIELD(box.high[1])};
    pxf_name pixel[] = {at->x, at->y}, inset = FIELD(box.thickness), outer[2], inner[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        pxf_name first = LET_REAL("%s + %s", low[axis], inset),
                 end = LET_REAL("%s - %s", high[axis], inset);
        outer[axis] = overlap(gen, low[axis], high[axis], pixel[axis]);
        inner[axis] = overlap(gen, first, LET_REAL("MAX(%s, %s)", first, end), pixel[axis]);
    }
    return LET_REAL("%s * %s - %s * %s", outer[0], outer[1], inner[0], inner[1]);
}

static pxf_name within(pxf_generator *gen, pxf_name radius, pxf_name distance)
{
    pxf_name inside = LET_REAL("%s - %s", LET_REAL("%s + 0.5f", radius), distance);
    return unit(gen, LET_REAL("MIN(%s, %s)", inside, LET_REAL("2.0f * %s", radius)));
}

static pxf_name length_of(pxf_generator *gen, pxf_name a, pxf_name b)
{
    return LET_REAL("SQRT(%s)", LET_REAL("fma(%s, %s, %s)", a, a, LET_REAL("%s * %s", b, b)));
}

static pxf_name line_share(pxf_generator *gen, const mark_place *at)
{
    pxf_name across = LET_REAL("FLOAT(%s) - %s", at->x, FIELD(line.start[0]));
    pxf_name down = LET_REAL("FLOAT(%s) - %s", at->y, FIELD(line.start[1]));
    pxf_name way[] = {FIELD(line.direction[0]), FIELD(line.direction[1])};
    pxf_name along = LET_REAL("fma(%s, %s, %s)", across, way[0], LET_REAL("%s * %s", down, way[1]));
    pxf_name aside =
        LET_REAL("fma(%s, %s, -%s)", across, way[1], LET_REAL("%s * %s", down, way[0]));
    pxf_name nearest =
        LET_REAL("MIN(%s, %s)", LET_REAL("MAX(%s, 0.0f)", along), FIELD(line.length));
    return within(gen, FIELD(line.radius),
                  length_of(gen, aside, LET_REAL("%s - %s", along, nearest)));
}

static pxf_name ring_share(pxf_generator *gen, const mark_place *at)
{
    pxf_name across = LET_REAL("FLOAT(%s) - %s", at->x, FIELD(ring.centre[0]));
    pxf_name distance =
        length_of(gen, across, LET_REAL("FLOAT(%s) - %s", at->y, FIELD(ring.centre[1])));
    pxf_name outer = within(gen, FIELD(ring.outer), distance);
    return LET_REAL("%s - %s", outer, within(gen, FIELD(ring.inner), distance));
}

static pxf_name bitmap_share(pxf_generator *gen, const mark_place *at)
{
    pxf_name x = LET_UINT("UINT(%s) - %s", at->x, WORD(bitmap.corner[0]));
    pxf_name y = LET_UINT("UINT(%s) - %s", at->y, WORD(bitmap.corner[1]));
    pxf_name width = WORD(bitmap.size[0]);
    pxf_name inside = LET_BOOL("%s < %s && %s < %s", x, width, y, WORD(bitmap.size[1]));
    pxf_name byte = LET_UINT("%s + %s + (%s ? %s * %s + %s : 0u)", at->bitmaps, WORD(bitmap.offset),
                             inside, y, width, x);
    pxf_name word = pxf_emit_word(gen, PXF_BUFFER_DATA, LET_UINT("%s & ~3u", byte), 0, 1);
    pxf_name share =
        LET_REAL("FLOAT(%s >> (%s & 3u) * 8u & 255u) * %s", word, byte, NUMBER(1.0F / UINT8_MAX));
    return CHOOSE(inside, share, "0.0f");
}

/* --- Strips --- */

/* For each pixel, all the marks as one: their opacity, and then their colours times that. */
typedef struct painted {
    pxf_name paint[STRIP][PXF_MAX_CHANNELS];
} painted;

static void emit_shares(pxf_generator *gen, uint32_t kinds, mark_place at, int32_t width,
                        pxf_name *shares)
{
    static pxf_name (*const share_of[PXF_MARK_KINDS])(pxf_generator *, const mark_place *) = {
        box_share, line_share, ring_share, bitmap_share};
    pxf_name left = at.x;
    pxf_fill_names(shares, (size_t)width, "0.0f");
    const pxf_carry chosen = pxf_code_carry(&gen->code, shares, width);
    for (uint32_t kind = 0; kind < PXF_MARK_KINDS; kind++) {
        if (!(kinds >> kind & 1))
            continue;
        OPEN("if (%s)",
             kinds == 1U << kind ? "true" : LET_BOOL("%s == %uu", word_of(gen, at.mark, 0), kind));
        for (int32_t i = 0; i < width; i++) {
            at.x = LET_INT("%s + %d", left, i);
            shares[i] = share_of[kind](gen, &at);
        }
        pxf_code_close_carry(&gen->code, &chosen);
    }
}

static pxf_name cell_along(pxf_generator *gen, pxf_name start, pxf_name place, int32_t axis)
{
    return LET_UINT("min(UINT(max(%s, 0)) >> %s, %s - 1u)", place, word_of(gen, start, SHIFT),
                    word_of(gen, start, COLUMNS + axis));
}

static painted emit_strip(pxf_generator *gen, int32_t stage, pxf_at at, int32_t width,
                          int32_t colours)
{
    pxf_name start = pxf_emit_stage_data(gen, stage, write_marks);
    mark_place place = {.bitmaps = LET_UINT("%s + %s", start, word_of(gen, start, BITMAPS)),
                        .x = pxf_emit_coordinate(gen, at, 0),
                        .y = pxf_emit_coordinate(gen, at, 1)};
    pxf_name row =
        LET_UINT("%s * %s", cell_along(gen, start, place.y, 1), word_of(gen, start, COLUMNS));
    pxf_name cell = LET_UINT("%s + (%s + %s) * 4u", start, row, cell_along(gen, start, place.x, 0));
    pxf_name ends[2], sums[STRIP * PXF_MAX_CHANNELS], shares[STRIP];
    for (int32_t i = 0; i < 2; i++)
        ends[i] = LET_INT("INT(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, cell, HEAD_WORDS + i, 1));
    pxf_fill_names(sums, PXF_COUNT(sums), "0.0f");
    const pxf_carry carry = pxf_code_carry(&gen->code, sums, width * (1 + colours));
    pxf_name entry = pxf_code_loop(&gen->code, ends[0], ends[1], sizeof(uint32_t));
    entry = pxf_emit_word(gen, PXF_BUFFER_DATA, LET_UINT("%s + UINT(%s)", start, entry), 0, 1);
    place.mark = LET_UINT("%s + %s", start, entry);
    emit_shares(gen, pxf_stage_at(gen, stage)->primitive.paint.kinds, place, width, shares);
    for (int32_t i = 0; i < width; i++) {
        pxf_name share =
            LET_REAL("%s * REAL(%s)", shares[i], word_of(gen, place.mark, COLOUR_WORD + 3));
        pxf_name *sum = &sums[i * (1 + colours)], rest = LET_REAL("1.0f - %s", share);
        sum[0] = LET_REAL("fma(%s, %s, %s)", sum[0], rest, share);
        for (int32_t c = 0; c < colours; c++)
            sum[1 + c] = LET_REAL("fma(%s, %s, %s * REAL(%s))", sum[1 + c], rest, share,
                                  word_of(gen, place.mark, COLOUR_WORD + c));
    }
    pxf_code_close_carry(&gen->code, &carry);
    painted made = {0};
    for (int32_t i = 0; i < width; i++)
        memcpy(made.paint[i], &sums[i * (1 + colours)], (1 + (size_t)colours) * sizeof *sums);
    return made;
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    const bool alpha = pxf_stage_at(gen, stage)->primitive.paint.alpha;
    const int32_t colours = pxf_stage_at(gen, stage)->channels - alpha;
    pxf_pixel pixel = pxf_emit_program(gen, stage, at);
    const int32_t width = PXF_MAX(PXF_MIN(at.align, STRIP), 1);
    const int32_t place = at.offset[0] - pxf_floor_divide(at.offset[0], width) * width;
    at.offset[0] -= place;
    pxf_name key = TEXT("marks %d by %d at %s %d, %s %d", stage, width, at.base[0], at.offset[0],
                        at.base[1], at.offset[1]);
    painted made;
    if (!pxf_code_recall(&gen->code, key, &made, sizeof made)) {
        made = emit_strip(gen, stage, at, width, colours);
        pxf_code_remember(&gen->code, key, &made, sizeof made);
    }
    const pxf_name *paint = made.paint[place];
    pxf_name touched = LET_BOOL("%s > 0.0f", paint[0]), kept = LET_REAL("1.0f - %s", paint[0]);
    if (alpha)
        kept = LET_REAL("%s * %s", kept, unit(gen, pixel.channel[colours]));
    pxf_name whole = LET_REAL("%s + %s", kept, paint[0]);
    for (int32_t c = 0; c < colours; c++) {
        pxf_name value =
            LET_REAL("fma(%s, %s, %s)", unit(gen, pixel.channel[c]), kept, paint[1 + c]);
        if (alpha)
            value = LET_REAL("%s * %s", value, LET_REAL("QUOTIENT(1.0f, %s)", whole));
        pixel.channel[c] = CHOOSE(touched, value, pixel.channel[c]);
    }
    if (alpha)
        pixel.channel[colours] = CHOOSE(touched, whole, pixel.channel[colours]);
    return pixel;
}

const pxf_emit_ops pxf_gpu_paint = {
    .schedule = {.add_to_reader = add_to_reader, .fit = fit},
    .pixel = emit_pixel,
};

/* Windows along one axis at a time: weighted sums, means, minima and maxima. */
#include "gpu/gen/emit/line.h"

#include <math.h>
#include <string.h>

enum { MAX_UNROLLED_PLACES = 256 }; /* for all of a block; more go in a loop */

/* `into` may hold NULL for nothing yet. */
static void combine(const pxf_line *along, pxf_name *into, const pxf_name *values)
{
    pxf_generator *gen = along->gen;
    pxf_combine how = along->window->combine;
    for (int32_t i = 0; i < pxf_line_lanes(along); i++) {
        if (!into[i] || !values[i])
            into[i] = into[i] ? into[i] : values[i];
        else if (how == PXF_COMBINE_MEAN)
            into[i] = LET_REAL("%s + %s", values[i], into[i]);
        else
            into[i] =
                LET_REAL("%s(%s, %s)", how == PXF_COMBINE_MIN ? "MIN" : "MAX", values[i], into[i]);
    }
}

static void combine_places(const pxf_line *along, pxf_name counter, int32_t from, int32_t to,
                           pxf_name *into)
{
    pxf_name values[PXF_LINE_VALUES];
    for (int32_t offset = from; offset < to; offset++) {
        pxf_line_read(along, counter, offset, values);
        combine(along, into, values);
    }
}

static pxf_carry carry_combined(const pxf_line *along, pxf_name *into)
{
    pxf_combine how = along->window->combine;
    pxf_name nothing = how == PXF_COMBINE_MEAN  ? "0.0f"
                       : how == PXF_COMBINE_MIN ? "REAL(0x7f800000u)"
                                                : "REAL(0xff800000u)";
    for (int32_t i = 0; i < pxf_line_lanes(along); i++)
        into[i] = into[i] ? into[i] : nothing;
    return pxf_code_carry(&along->gen->code, into, pxf_line_lanes(along));
}

static void combine_loop(const pxf_line *along, pxf_name from, pxf_name to, int32_t step,
                         pxf_name *into)
{
    pxf_code *code = &along->gen->code;
    pxf_carry carry = carry_combined(along, into);
    combine_places(along, pxf_code_loop(code, from, to, step), 0, step, into);
    pxf_code_close_carry(code, &carry);
}

static void read_sums(const pxf_line *along, pxf_at at, pxf_name *values)
{
    pxf_generator *gen = along->gen;
    const pxf_phase *tile = &gen->schedule.phases[gen->schedule.stages[along->stage].sums];
    for (int32_t x = 0; x < along->across; x++) {
        pxf_pixel pixel = pxf_emit_tile_read(gen, tile, pxf_at_plus(at, x, 0));
        memcpy(&values[x * along->channels], pixel.channel, along->channels * sizeof *values);
    }
}

/* Takes whole runs from the tile of sums, and single places on either side of them. */
static void combine_by_runs(const pxf_line *along, int32_t from, int32_t to, int32_t step,
                            pxf_name *into)
{
    pxf_generator *gen = along->gen;
    int32_t run =
        1 << gen->schedule.phases[gen->schedule.stages[along->stage].sums].shift[along->axis];
    pxf_name base = along->at.base[along->axis];
    pxf_name first = LET_INT("((%s + %d) & %d) - %s", base, from + run - 1, -run, base);
    pxf_name end = LET_INT("((%s + %d) & %d) - %s", base, to, -run, base);
    combine_loop(along, TEXT("%d", from), first, step, into);
    pxf_line runs = *along;
    runs.read = read_sums;
    pxf_carry carry = carry_combined(along, into);
    combine_places(&runs, pxf_code_loop(&gen->code, first, end, run), 0, 1, into);
    pxf_code_close_carry(&gen->code, &carry);
    combine_loop(along, end, TEXT("%d", to), step, into);
}

/* The places from `from` up to `to`. */
static void combine_range(const pxf_line *along, int32_t from, int32_t to, pxf_name *into)
{
    pxf_generator *gen = along->gen;
    bool compact = gen->schedule.target.compact;
    bool by_runs =
        gen->schedule.stages[along->stage].sums >= 0 && gen->phase->kind != PXF_PHASE_SUMS;
    int32_t most = compact ? 3 : PXF_MAX(MAX_UNROLLED_PLACES / pxf_line_lanes(along), 8);
    if (along->ready || (to - from <= most && !by_runs)) {
        combine_places(along, NULL, from, to, into);
        return;
    }
    bool fours = !compact && (!by_runs || along->results % 4 == 0);
    int32_t step = fours ? 4 : 1;
    int32_t first = -pxf_floor_divide(-from, step) * step, end = pxf_floor_divide(to, step) * step;
    combine_places(along, NULL, from, first, into);
    if (by_runs)
        combine_by_runs(along, first, end, step, into);
    else
        combine_loop(along, TEXT("%d", first), TEXT("%d", end), step, into);
    combine_places(along, NULL, end, to, into);
}

/* Neighbouring windows have a core in common. Each result is that, with what lies before it
 * gathered backwards, and what lies after it forwards: so nothing is ever taken away again. */
static void order_group(const pxf_line *along, int32_t first, int32_t count, pxf_name *results)
{
    int32_t radius = along->window->radius[along->axis], lanes = pxf_line_lanes(along);
    pxf_name before[PXF_LINE_VALUES] = {0}, after[PXF_LINE_VALUES] = {0};
    combine_range(along, first + count - 1 - radius, first + radius + 1, before);
    for (int32_t i = first + count - 1; i >= first; i--) {
        if (i < first + count - 1)
            combine_places(along, NULL, i - radius, i - radius + 1, before);
        memcpy(&results[i * lanes], before, lanes * sizeof *before);
    }
    for (int32_t i = first + 1; i < first + count; i++) {
        combine_places(along, NULL, i + radius, i + radius + 1, after);
        combine(along, &results[i * lanes], after);
    }
}

static void slide(const pxf_line *along, pxf_name *results)
{
    pxf_generator *gen = along->gen;
    int32_t taps = 2 * along->window->radius[along->axis] + 1, lanes = pxf_line_lanes(along);
    if (taps == 1) {
        for (int32_t i = 0; i < along->results; i++)
            pxf_line_read(along, NULL, i, &results[i * lanes]);
        return;
    }
    if (along->window->combine == PXF_COMBINE_WEIGHTS) {
        pxf_line_weigh(along, results);
        return;
    }
    for (int32_t first = 0; first < along->results; first += taps - 1)
        order_group(along, first, PXF_MIN(taps - 1, along->results - first), results);
    for (int32_t i = 0; along->window->combine == PXF_COMBINE_MEAN && i < along->results * lanes;
         i++)
        results[i] = LET_REAL("%s * %s", results[i], NUMBER(1.0F / (float)taps));
}

static void copy_out(const pxf_line *along, pxf_pixel pixel, pxf_name *values)
{
    memcpy(values, pixel.channel, along->channels * sizeof *values);
}

static void read_taps(const pxf_line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_tap(along->gen, along->stage, pxf_at_plus(at, x, 0)),
                 &values[x * along->channels]);
}

static void read_program(const pxf_line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_extended(along->gen, along->stage, pxf_at_plus(at, x, 0), 2),
                 &values[x * along->channels]);
}

static void read_ready(const pxf_line *along, pxf_at at, pxf_name *values)
{
    copy_out(along, along->ready[at.offset[0]], values);
}

static pxf_line line_along(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at)
{
    const int32_t *block = gen->phase->block;
    return (pxf_line){.gen = gen,
                      .stage = stage,
                      .axis = axis,
                      .window = &pxf_stage_at(gen, stage)->primitive.separable,
                      .results = block[axis],
                      .across = axis ? block[0] : 1,
                      .channels = pxf_lanes(gen, stage),
                      .at = at,
                      .gain = 1,
                      .read = read_taps};
}

static void read_rows(const pxf_line *along, pxf_at at, pxf_name *values)
{
    pxf_line row = line_along(along->gen, along->stage, 0, at);
    slide(&row, values);
}

static void slide_into(const pxf_line *along, pxf_pixel *pixels)
{
    pxf_name values[PXF_LINE_VALUES] = {0};
    slide(along, values);
    for (int32_t i = 0; i < along->results * along->across; i++)
        memcpy(pixels[i].channel, &values[i * along->channels], along->channels * sizeof *values);
}

void pxf_emit_separable_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_line columns = line_along(gen, stage, 1, at);
    columns.read = read_program;
    columns.from_memory = true;
    slide_into(&columns, block->pixel);
}

/* A first weight of 1 saves a product. The other axis takes the factor back, if that cannot
 * overflow. */
static float column_gain(const pxf_line *columns)
{
    const pxf_separable *window = columns->window;
    if (window->combine != PXF_COMBINE_WEIGHTS || !window->radius[0] || !window->radius[1])
        return 1;
    float first = window->weights[1][0];
    bool safe = fabsf(first) >= 0x1p-8F && fabsf(first) <= 1 &&
                pxf_has_moderate_input(pxf_stage_at(columns->gen, columns->stage));
    return safe && first * (1 / first) == 1 ? 1 / first : 1;
}

/* Down the block and the columns beside it, then along each row. */
static void in_registers(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_pixel wide[2 * PXF_MAX_BLOCK] = {0};
    pxf_line columns = line_along(gen, stage, 1, at);
    int32_t radius = columns.window->radius[0], width = columns.across;
    columns.read = read_program;
    columns.gain = column_gain(&columns);
    columns.across += 2 * radius;
    columns.at.offset[0] -= radius;
    slide_into(&columns, wide);
    for (int32_t y = 0; y < columns.results; y++) {
        pxf_pixel *ready = &wide[y * columns.across + radius];
        for (int32_t x = 1; x < width + radius && radius; x++)
            ready[x] = pxf_emit_clamped(gen, stage, pxf_at_plus(at, x, 0), ready[x], ready[x - 1]);
        for (int32_t x = -1; x >= -radius; x--)
            ready[x] = pxf_emit_clamped(gen, stage, pxf_at_plus(at, x, 0), ready[x], ready[x + 1]);
        pxf_line row = line_along(gen, stage, 0, at);
        row.read = read_ready;
        row.ready = ready;
        row.gain = 1 / columns.gain;
        slide_into(&row, &block->pixel[y * width]);
    }
}

void pxf_emit_separable(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const pxf_stage_schedule *found = &gen->schedule.stages[stage];
    if (found->in_registers) {
        in_registers(gen, stage, at, block);
        return;
    }
    pxf_line columns = line_along(gen, stage, 1, at);
    bool done = found->tile >= 0 && gen->schedule.phases[found->tile].kind == PXF_PHASE_COLUMNS;
    if (columns.window->radius[1] && !done) {
        columns.read = columns.window->radius[0] ? read_rows : read_taps;
        columns.from_memory = !columns.window->radius[0] && found->tile < 0;
        slide_into(&columns, block->pixel);
        return;
    }
    for (int32_t y = 0; y < columns.results; y++) {
        pxf_line row = line_along(gen, stage, 0, pxf_at_plus(at, 0, y));
        slide_into(&row, &block->pixel[y * row.results]);
    }
}

void pxf_emit_separable_sums(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    int32_t axis = gen->phase->shift[1] > 0;
    pxf_line along = line_along(gen, stage, axis, at);
    pxf_name values[PXF_LINE_VALUES] = {0};
    combine_range(&along, 0, 1 << gen->phase->shift[axis], values);
    for (int32_t x = 0; x < along.across; x++)
        memcpy(block->pixel[x].channel, &values[x * along.channels],
               along.channels * sizeof *values);
}

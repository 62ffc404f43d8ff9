/* Windows along one axis at a time: weighted sums, means, minima and maxima. */
#include "gpu/gen/emit.h"

#include <math.h>
#include <string.h>

enum {
    MAX_VALUES = 2 * PXF_MAX_BLOCK * PXF_MAX_CHANNELS,
    /* For all of a block. More go in a loop. */
    MAX_UNROLLED_TAPS = 3200,
    MAX_UNROLLED_PLACES = 256,
};

static const char nothing_yet[] = "0.0f";

/* A run of results along an axis, each of which is `across` pixels wide. */
typedef struct line {
    pxf_generator *gen;
    int32_t stage, axis;
    const pxf_separable *window;
    int32_t results, across, channels;
    pxf_at at; /* of the first result */
    /* Sets the values of one place on the line. */
    void (*read)(const struct line *line, pxf_at at, pxf_name *values);
    float gain;             /* of weights that are written into the code */
    const pxf_pixel *ready; /* for read_ready */
} line;

static int32_t lanes_of(const line *along)
{
    return along->across * along->channels;
}

static void read_at(const line *along, pxf_name counter, int32_t offset, pxf_name *values)
{
    pxf_at at = pxf_emit_moved(along->gen, along->at, along->axis, counter);
    at.offset[along->axis] += offset;
    along->read(along, at, values);
}

/* Adds `taps` taps to every result, from tap counter + first on. */
static void add_taps(const line *along, pxf_name counter, int32_t first, int32_t taps,
                     pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    int32_t radius = along->window->radius[along->axis], lanes = lanes_of(along);
    const float *weights = along->window->weights[along->axis];
    pxf_name start = NULL, values[MAX_VALUES];
    if (counter) {
        pxf_name name = TEXT("weights%d_%d", along->stage, along->axis);
        start = LET_UINT("%s + UINT(%s) * 4u", pxf_emit_data(gen, name, weights, 2 * radius + 1, 1),
                         counter);
    }
    for (int32_t k = 0; k < along->results + taps - 1; k++) {
        read_at(along, counter, first + k - radius, values);
        for (int32_t result = PXF_MAX(k - taps + 1, 0); result <= k && result < along->results;
             result++) {
            int32_t tap = first + k - result;
            if (!counter && weights[tap] == 0)
                continue;
            float known = counter ? 0 : weights[tap] * along->gain;
            pxf_name weight = counter
                                  ? LET_REAL("REAL(%s)", pxf_emit_word(gen, PXF_BUFFER_DATA, start,
                                                                       tap, taps % 4 ? 1 : 4))
                                  : NUMBER(known);
            for (int32_t i = 0; i < lanes; i++) {
                pxf_name *sum = &sums[result * lanes + i];
                if (*sum != nothing_yet)
                    *sum = LET_REAL("fma(%s, %s, %s)", values[i], weight, *sum);
                else
                    *sum = known == 1 ? values[i] : LET_REAL("%s * %s", values[i], weight);
            }
        }
    }
}

static void weigh(const line *along, pxf_name *sums)
{
    pxf_generator *gen = along->gen;
    int32_t taps = 2 * along->window->radius[along->axis] + 1;
    int32_t count = along->results * lanes_of(along), looped = 0;
    bool compact = gen->scheme.target.compact;
    for (int32_t i = 0; i < count; i++)
        sums[i] = nothing_yet;
    if (!along->ready && (compact ? taps > 3 : taps > 16 && taps * count > MAX_UNROLLED_TAPS)) {
        int32_t step = compact ? 1 : 16;
        looped = taps / step * step;
        pxf_carry carry = pxf_code_carry(&gen->code, sums, count);
        add_taps(along, pxf_code_loop(&gen->code, "0", TEXT("%d", looped), step), 0, step, sums);
        pxf_code_close_carry(&gen->code, &carry);
    }
    if (looped < taps)
        add_taps(along, NULL, looped, taps - looped, sums);
}

/* `into` may hold NULL for nothing yet. */
static void combine(const line *along, pxf_name *into, const pxf_name *values)
{
    pxf_generator *gen = along->gen;
    pxf_combine how = along->window->combine;
    for (int32_t i = 0; i < lanes_of(along); i++) {
        if (!into[i] || !values[i])
            into[i] = into[i] ? into[i] : values[i];
        else if (how == PXF_COMBINE_MEAN)
            into[i] = LET_REAL("%s + %s", values[i], into[i]);
        else
            into[i] =
                LET_REAL("%s(%s, %s)", how == PXF_COMBINE_MIN ? "MIN" : "MAX", values[i], into[i]);
    }
}

static void combine_places(const line *along, pxf_name counter, int32_t from, int32_t to,
                           pxf_name *into)
{
    pxf_name values[MAX_VALUES];
    for (int32_t offset = from; offset < to; offset++) {
        read_at(along, counter, offset, values);
        combine(along, into, values);
    }
}

static pxf_carry carry_combined(const line *along, pxf_name *into)
{
    pxf_combine how = along->window->combine;
    pxf_name nothing = how == PXF_COMBINE_MEAN  ? "0.0f"
                       : how == PXF_COMBINE_MIN ? "REAL(0x7f800000u)"
                                                : "REAL(0xff800000u)";
    for (int32_t i = 0; i < lanes_of(along); i++)
        into[i] = into[i] ? into[i] : nothing;
    return pxf_code_carry(&along->gen->code, into, lanes_of(along));
}

static void combine_loop(const line *along, pxf_name from, pxf_name to, int32_t step,
                         pxf_name *into)
{
    pxf_code *code = &along->gen->code;
    pxf_carry carry = carry_combined(along, into);
    combine_places(along, pxf_code_loop(code, from, to, step), 0, step, into);
    pxf_code_close_carry(code, &carry);
}

static void read_sums(const line *along, pxf_at at, pxf_name *values)
{
    pxf_generator *gen = along->gen;
    const pxf_phase *tile = &gen->scheme.phases[gen->scheme.stages[along->stage].sums];
    for (int32_t x = 0; x < along->across; x++) {
        pxf_pixel pixel = pxf_emit_tile_read(gen, tile, pxf_at_plus(at, x, 0));
        memcpy(&values[x * along->channels], pixel.channel, along->channels * sizeof *values);
    }
}

/* Takes whole runs from the tile of sums, and single places on either side of them. */
static void combine_by_runs(const line *along, int32_t from, int32_t to, int32_t step,
                            pxf_name *into)
{
    pxf_generator *gen = along->gen;
    int32_t run = 1 << gen->scheme.phases[gen->scheme.stages[along->stage].sums].shift[along->axis];
    pxf_name base = along->at.base[along->axis];
    pxf_name first = LET_INT("((%s + %d) & %d) - %s", base, from + run - 1, -run, base);
    pxf_name end = LET_INT("((%s + %d) & %d) - %s", base, to, -run, base);
    combine_loop(along, TEXT("%d", from), first, step, into);
    line runs = *along;
    runs.read = read_sums;
    pxf_carry carry = carry_combined(along, into);
    combine_places(&runs, pxf_code_loop(&gen->code, first, end, run), 0, 1, into);
    pxf_code_close_carry(&gen->code, &carry);
    combine_loop(along, end, TEXT("%d", to), step, into);
}

/* The places from `from` up to `to`. */
static void combine_range(const line *along, int32_t from, int32_t to, pxf_name *into)
{
    pxf_generator *gen = along->gen;
    bool compact = gen->scheme.target.compact;
    bool by_runs = gen->scheme.stages[along->stage].sums >= 0 && gen->phase->kind != PXF_PHASE_SUMS;
    int32_t most = compact ? 3 : PXF_MAX(MAX_UNROLLED_PLACES / lanes_of(along), 8);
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
static void order_group(const line *along, int32_t first, int32_t count, pxf_name *results)
{
    int32_t radius = along->window->radius[along->axis], lanes = lanes_of(along);
    pxf_name before[MAX_VALUES] = {0}, after[MAX_VALUES] = {0};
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

static void slide(const line *along, pxf_name *results)
{
    pxf_generator *gen = along->gen;
    int32_t taps = 2 * along->window->radius[along->axis] + 1, lanes = lanes_of(along);
    if (taps == 1) {
        for (int32_t i = 0; i < along->results; i++)
            read_at(along, NULL, i, &results[i * lanes]);
        return;
    }
    if (along->window->combine == PXF_COMBINE_WEIGHTS) {
        weigh(along, results);
        return;
    }
    for (int32_t first = 0; first < along->results; first += taps - 1)
        order_group(along, first, PXF_MIN(taps - 1, along->results - first), results);
    for (int32_t i = 0; along->window->combine == PXF_COMBINE_MEAN && i < along->results * lanes;
         i++)
        results[i] = LET_REAL("%s * %s", results[i], NUMBER(1.0F / (float)taps));
}

static void copy_out(const line *along, pxf_pixel pixel, pxf_name *values)
{
    memcpy(values, pixel.channel, along->channels * sizeof *values);
}

static void read_taps(const line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_tap(along->gen, along->stage, pxf_at_plus(at, x, 0)),
                 &values[x * along->channels]);
}

static void read_program(const line *along, pxf_at at, pxf_name *values)
{
    for (int32_t x = 0; x < along->across; x++)
        copy_out(along, pxf_emit_extended(along->gen, along->stage, pxf_at_plus(at, x, 0), 2),
                 &values[x * along->channels]);
}

static void read_ready(const line *along, pxf_at at, pxf_name *values)
{
    copy_out(along, along->ready[at.offset[0]], values);
}

static line line_along(pxf_generator *gen, int32_t stage, int32_t axis, pxf_at at)
{
    const int32_t *block = gen->phase->block;
    return (line){.gen = gen,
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

static void read_rows(const line *along, pxf_at at, pxf_name *values)
{
    line row = line_along(along->gen, along->stage, 0, at);
    slide(&row, values);
}

static void slide_into(const line *along, pxf_pixel *pixels)
{
    pxf_name values[MAX_VALUES] = {0};
    slide(along, values);
    for (int32_t i = 0; i < along->results * along->across; i++)
        memcpy(pixels[i].channel, &values[i * along->channels], along->channels * sizeof *values);
}

void pxf_emit_separable_columns(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    line columns = line_along(gen, stage, 1, at);
    columns.read = read_program;
    slide_into(&columns, block->pixel);
}

/* A first weight of 1 saves a product. The other axis takes the factor back, if that cannot
 * overflow. */
static float column_gain(const line *columns)
{
    const pxf_separable *window = columns->window;
    if (window->combine != PXF_COMBINE_WEIGHTS || !window->radius[0] || !window->radius[1])
        return 1;
    float first = window->weights[1][0];
    const pxf_stage *stage = pxf_stage_at(columns->gen, columns->stage);
    bool safe = fabsf(first) >= 0x1p-8F && fabsf(first) <= 1;
    for (int32_t c = 0; c < stage->channels; c++) {
        pxf_facts facts = stage->input.code[stage->input.result[c]].facts;
        safe &= facts.low > -0x1p32 && facts.high < 0x1p32;
    }
    return safe && first * (1 / first) == 1 ? 1 / first : 1;
}

/* Down the block and the columns beside it, then along each row. */
static void in_registers(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    pxf_pixel wide[2 * PXF_MAX_BLOCK] = {0};
    line columns = line_along(gen, stage, 1, at);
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
        line row = line_along(gen, stage, 0, at);
        row.read = read_ready;
        row.ready = ready;
        row.gain = 1 / columns.gain;
        slide_into(&row, &block->pixel[y * width]);
    }
}

void pxf_emit_separable(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const pxf_stage_scheme *found = &gen->scheme.stages[stage];
    if (found->in_registers) {
        in_registers(gen, stage, at, block);
        return;
    }
    line columns = line_along(gen, stage, 1, at);
    bool done = found->tile >= 0 && gen->scheme.phases[found->tile].kind == PXF_PHASE_COLUMNS;
    if (columns.window->radius[1] && !done) {
        columns.read = columns.window->radius[0] ? read_rows : read_taps;
        slide_into(&columns, block->pixel);
        return;
    }
    for (int32_t y = 0; y < columns.results; y++) {
        line row = line_along(gen, stage, 0, pxf_at_plus(at, 0, y));
        slide_into(&row, &block->pixel[y * row.results]);
    }
}

void pxf_emit_separable_sums(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    int32_t axis = gen->phase->shift[1] > 0;
    line along = line_along(gen, stage, axis, at);
    pxf_name values[MAX_VALUES] = {0};
    combine_range(&along, 0, 1 << gen->phase->shift[axis], values);
    for (int32_t x = 0; x < along.across; x++)
        memcpy(block->pixel[x].channel, &values[x * along.channels],
               along.channels * sizeof *values);
}

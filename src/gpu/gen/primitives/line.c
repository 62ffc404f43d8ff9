/* Slides a separable window along a line. Means, minima and maxima share most of their work between
 * neighbouring results. */
#include "gpu/gen/primitives/line.h"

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

void pxf_line_combine(const pxf_line *along, int32_t from, int32_t to, pxf_name *into)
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

/* Up to 2 * radius neighbouring windows have a core of places in common (van Herk's method). Each
 * result combines the core with a running total leftwards and one rightwards, so that nothing has
 * to be taken out again, which a minimum could not do. */
static void combine_neighbours(const pxf_line *along, int32_t first, int32_t count,
                               pxf_name *results)
{
    int32_t radius = along->window->radius[along->axis], lanes = pxf_line_lanes(along);
    pxf_name before[PXF_LINE_VALUES] = {0}, after[PXF_LINE_VALUES] = {0};
    pxf_line_combine(along, first + count - 1 - radius, first + radius + 1, before);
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

void pxf_line_slide(const pxf_line *along, pxf_name *results)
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
        combine_neighbours(along, first, PXF_MIN(taps - 1, along->results - first), results);
    for (int32_t i = 0; along->window->combine == PXF_COMBINE_MEAN && i < along->results * lanes;
         i++)
        results[i] = LET_REAL("%s * %s", results[i], NUMBER(1.0F / (float)taps));
}

/* Affine and projective warps.
 *
 * Float32 coordinates are too coarse. Affine ones are in fixed point, with 32 bits each side of the
 * point, and the rest are pairs of floats. */
#include "gpu/gen/primitives/warp.h"

#include <math.h>
#include <string.h>

enum {
    WARP_COST = 60, /* instructions for a pixel, its taps aside */
};

bool pxf_warp_is_fixed(const pxf_schedule *schedule, int32_t stage)
{
    return !schedule->pass->stages[stage].primitive.warp.projective &&
           schedule->variant != PXF_VARIANT_WIDE;
}

/* Whether fixed point holds every coordinate, closely enough. */
static bool fits_fixed_point(const pxf_stage *stage)
{
    const pxf_warp *warp = &stage->primitive.warp;
    bool suits = stage->width + stage->height < 1 << 17;
    for (int32_t axis = 0; axis < 2; axis++) {
        const double *row = warp->matrix[axis];
        suits &= fabs(row[0]) * (stage->width + 64) + fabs(row[1]) * (stage->height + 64) +
                     fabs(row[2]) <
                 0x1p30;
    }
    return suits;
}

static int32_t repeats(const pxf_stage *stage)
{
    const int32_t taps = pxf_warp_taps(&stage->primitive.warp);
    return taps * taps;
}

static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage_schedule *read = &schedule->stages[stage];
    reader->input_cost +=
        repeats(&schedule->pass->stages[stage]) * PXF_MIN(read->input_cost, PXF_MAX_COST) +
        WARP_COST;
    reader->gathers = reader->warps = reader->turns = true;
    reader->subsampled |= read->subsampled;
}

static bool tile_holds_codes(const pxf_stage *stage, const pxf_phase *tile)
{
    (void)tile;
    return stage->channels > 1;
}

static bool fit_image(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    if (pxf_warp_is_fixed(schedule, stage) && !fits_fixed_point(&schedule->pass->stages[stage]))
        return false;
    return schedule->stages[stage].tile < 0 || pxf_warp_fit_tile(schedule, stage, fit);
}

/* Entries are by rows. Only the pair for the stage's kind of coordinates is filled in. */
typedef struct warp_words {
    uint32_t fraction[6], whole[6];
    float high[9], low[9];
    float fill[PXF_MAX_CHANNELS];
} warp_words;

static void bind_warp(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_warp *warp = &binding->schedule->pass->stages[stage].primitive.warp;
    warp_words *bound = words;
    bool fixed = pxf_warp_is_fixed(binding->schedule, stage);
    const bool picks = warp->method == PXF_WARP_NEAREST;
    for (int32_t i = 0; i < (fixed ? 6 : 9); i++) {
        double entry = warp->matrix[i / 3][i % 3];
        if (picks && i < 6)
            entry += (0.5 + PXF_NEAREST_NUDGE) * warp->matrix[2][i % 3];
        if (fixed) {
            /* No coordinate is negative, so rounding up keeps a tie from falling short. */
            uint64_t bits = (uint64_t)llround(picks ? ceil(entry * 0x1p32) : entry * 0x1p32);
            bound->fraction[i] = (uint32_t)bits;
            bound->whole[i] = (uint32_t)(bits >> 32);
        } else {
            bound->high[i] = (float)entry;
            bound->low[i] = (float)(entry - (float)entry);
        }
    }
    memcpy(bound->fill, warp->fill, sizeof bound->fill);
}

PXF_SECTION(warp);

pxf_pixel pxf_warp_fill(pxf_generator *gen, int32_t stage)
{
    pxf_pixel fill = {0};
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        fill.channel[c] = LIVE_AT(warp, stage, fill, c);
    return fill;
}

/* As a low and a high word. */
static void fixed_entry(pxf_generator *gen, int32_t stage, int32_t row, int32_t column,
                        pxf_name words[2])
{
    words[0] = LIVE_AT(warp, stage, fraction, row * 3 + column);
    words[1] = LIVE_AT(warp, stage, whole, row * 3 + column);
}

static void add_fixed_product(pxf_generator *gen, pxf_name sum[2], const pxf_name entry[2],
                              pxf_name factor)
{
    pxf_name low = LET_UINT("%s * %s + %s", entry[0], factor, sum[0]);
    pxf_name high = LET_UINT("%s * %s + HIGH_PRODUCT(%s, %s)", entry[1], factor, entry[0], factor);
    sum[1] = LET_UINT("%s + %s + UINT(%s < %s)", sum[1], high, low, sum[0]);
    sum[0] = low;
}

/* Whole numbers add exactly, so a pixel's place is the same from whichever base it is reached.
 * Those left of the image or above it come out wrong, but are never used. */
void pxf_warp_fixed_sum(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row, pxf_name sum[2])
{
    fixed_entry(gen, stage, row, 2, sum);
    for (int32_t axis = 1; axis >= 0; axis--) {
        pxf_name entry[2];
        fixed_entry(gen, stage, row, axis, entry);
        add_fixed_product(gen, sum, entry,
                          LET_UINT("UINT(%s)", pxf_emit_coordinate(gen, at, axis)));
    }
}

pxf_warp_place pxf_warp_fixed_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum[2];
    pxf_warp_fixed_sum(gen, stage, at, row, sum);
    return (pxf_warp_place){LET_INT("INT(%s)", sum[1]),
                            LET_REAL("REAL(%s >> 9 | 0x3f800000u) - 1.0f", sum[0]), NULL};
}

#define LET_WIDE(...) pxf_code_let(&gen->code, "float2", __VA_ARGS__)

static pxf_name wide_row(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum = NULL;
    for (int32_t column = 2; column >= 0; column--) {
        pxf_name high = LIVE_AT(warp, stage, high, row * 3 + column);
        pxf_name low = LIVE_AT(warp, stage, low, row * 3 + column);
        pxf_name term = LET_WIDE("FLOAT2(%s, %s)", high, low);
        sum = column == 2 ? term
                          : LET_WIDE("wide_add(%s, wide_multiply(%s, FLOAT2(FLOAT(%s), 0.0f)))",
                                     sum, term, pxf_emit_coordinate(gen, at, column));
    }
    return sum;
}

static pxf_warp_place wide_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    gen->wide_reals = true;
    pxf_name third = wide_row(gen, stage, at, 2);
    pxf_name exact = LET_WIDE("wide_divide(%s, %s)", wide_row(gen, stage, at, row), third);
    pxf_name near = LET_BOOL("%s.x > 0.0f && fabs(%s.x) < 1e8f", third, exact);
    pxf_name rough = LET_REAL("floor(%s.x)", exact);
    pxf_name rest = LET_REAL("(%s.x - %s) + %s.y", exact, rough, exact);
    pxf_name carry = LET_REAL("floor(%s)", rest);
    pxf_name far = LET_INT("%s.x > 0.0f ? 100000000 : -100000000", exact);
    return (pxf_warp_place){LET_INT("%s ? INT(%s) + INT(%s) : %s", near, rough, carry, far),
                            LET_REAL("%s ? %s - %s : 0.0f", near, rest, carry),
                            LET_BOOL("!(%s.x > 0.0f)", third)};
}

/* Catmull-Rom, factored so that a whole position takes its own pixel alone. */
static void cubic_weights(pxf_generator *gen, pxf_name fraction, pxf_name weights[4])
{
    pxf_name rest = LET_REAL("1.0f - %s", fraction);
    pxf_name outer = LET_REAL("%s * %s * -0.5f", fraction, rest);
    weights[0] = LET_REAL("%s * %s", outer, rest);
    weights[1] = LET_REAL("fma(%s, fma(%s, 3.0f, -2.0f), %s)", outer, fraction, rest);
    weights[2] = LET_REAL("fma(%s, fma(%s, 3.0f, -2.0f), %s)", outer, rest, fraction);
    weights[3] = LET_REAL("%s * %s", outer, fraction);
}

pxf_pixel pxf_warp_weigh(pxf_generator *gen, int32_t stage, pxf_warp_method method,
                         const pxf_pixel *taps, pxf_name fraction)
{
    pxf_pixel made = taps[0];
    pxf_name weights[4];
    cubic_weights(gen, fraction, weights);
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++) {
        pxf_name *sum = &made.channel[c];
        if (method == PXF_WARP_LINEAR)
            *sum = pxf_emit_blend(gen, (pxf_name[]){*sum, taps[1].channel[c]}, fraction);
        for (int32_t t = 0; method == PXF_WARP_CUBIC && t < 4; t++)
            *sum = t ? LET_REAL("fma(%s, %s, %s)", taps[t].channel[c], weights[t], *sum)
                     : LET_REAL("%s * %s", *sum, weights[0]);
    }
    return made;
}

static pxf_pixel read_tap(pxf_generator *gen, int32_t stage, pxf_at at, bool at_edge)
{
    const pxf_warp *warp = pxf_warp_of(&gen->schedule, stage);
    const int32_t tile = gen->schedule.stages[stage].tile;
    if (at_edge && warp->extends)
        return pxf_emit_program(gen, stage, pxf_emit_brought_inside(gen, stage, warp->edge, at));
    const pxf_pixel tap = tile < 0 ? pxf_emit_program(gen, stage, at)
                                   : pxf_emit_tile_read(gen, &gen->schedule.phases[tile], at);
    return at_edge ? pxf_emit_fill_outside(gen, stage, at, tap, pxf_warp_fill(gen, stage)) : tap;
}

pxf_pixel pxf_warp_interpolate(pxf_generator *gen, int32_t stage, const pxf_warp_place places[2],
                               bool at_edge)
{
    const pxf_warp *warp = pxf_warp_of(&gen->schedule, stage);
    const int32_t count = pxf_warp_taps(warp), before = (count - 1) / 2;
    const pxf_at corner = {{places[0].whole, places[1].whole}, {-before, -before}, 1};
    pxf_pixel rows[4] = {0}, taps[4] = {0};
    for (int32_t y = 0; y < count; y++) {
        for (int32_t x = 0; x < count; x++)
            taps[x] = read_tap(gen, stage, pxf_at_plus(corner, x, y), at_edge);
        rows[y] = pxf_warp_weigh(gen, stage, warp->method, taps, places[0].fraction);
    }
    pxf_pixel pixel = pxf_warp_weigh(gen, stage, warp->method, rows, places[1].fraction);
    /* Without an edge rule such a place is far outside, and so has the fill already. */
    for (int32_t c = 0; warp->extends && places->hidden && c < pxf_stage_at(gen, stage)->channels;
         c++)
        pixel.channel[c] =
            CHOOSE(places->hidden, pxf_warp_fill(gen, stage).channel[c], pixel.channel[c]);
    return pixel;
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    bool fixed = pxf_warp_is_fixed(&gen->schedule, stage);
    pxf_warp_place places[2];
    for (int32_t axis = 0; axis < 2; axis++)
        places[axis] = (fixed ? pxf_warp_fixed_place : wide_place)(gen, stage, at, axis);
    return pxf_warp_interpolate(gen, stage, places, true);
}

const pxf_emit_ops pxf_gpu_warp = {
    .schedule = {.moves_pixels = true,
                 .add_to_reader = add_to_reader,
                 .repeats = repeats,
                 .add_phases = pxf_warp_add_tile,
                 .tile_holds_codes = tile_holds_codes,
                 .size_group = pxf_warp_size_group,
                 .fit = fit_image},
    .pixel = emit_pixel,
    .block = pxf_warp_emit_tiled,
    .tile_origin = pxf_warp_tile_origin,
    .count_blocks = pxf_warp_count_blocks,
};

/* Affine and projective warps, with bilinear interpolation.
 *
 * Float32 coordinates are too coarse. Affine ones are in fixed point, with 32 bits each side of the
 * point, and the rest are pairs of floats. A warp that is alone in its pass first copies the source
 * of the whole group into a tile, so that memory is read along rows at any angle. */
#include "gpu/gen/primitives/primitives.h"

#include <math.h>
#include <string.h>

enum {
    TAPS = 4,
    WARP_COST = 60, /* instructions for a pixel, its taps aside */
    TILED_ITEMS = 128,
    TILED_WIDTH = 32,
};

static bool is_fixed(const pxf_schedule *schedule, int32_t stage)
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

/* How far before and after the source of a group's corner the sources of its pixels lie. */
static void find_reach(const pxf_stage *stage, const int32_t size[2], int32_t axis,
                       int32_t reach[2])
{
    const double *row = stage->primitive.warp.matrix[axis];
    double x = row[0] * (size[0] - 1), y = row[1] * (size[1] - 1), margin = 0.001;
    reach[0] = (int32_t)ceil(margin - fmin(x, 0) - fmin(y, 0));
    reach[1] = (int32_t)ceil(margin + fmax(x, 0) + fmax(y, 0)) + 1;
}

static void add_to_reader(const pxf_schedule *schedule, int32_t stage, pxf_stage_schedule *reader)
{
    const pxf_stage_schedule *read = &schedule->stages[stage];
    reader->input_cost += TAPS * PXF_MIN(read->input_cost, PXF_MAX_COST) + WARP_COST;
    reader->gathers = reader->warps = reader->turns = true;
    reader->subsampled |= read->subsampled;
}

static int32_t repeats(const pxf_stage *stage)
{
    (void)stage;
    return TAPS;
}

/* Whether this is the only warp of a pass without windows, and is read by the last stage alone. */
static bool is_alone(const pxf_schedule *schedule, int32_t stage)
{
    int32_t last = schedule->pass->stage_count - 1;
    for (int32_t i = 0; i < last; i++)
        if (schedule->stages[i].warps ||
            (i != stage && schedule->stages[i].ops == schedule->stages[stage].ops))
            return false;
    return !schedule->stages[last].depth;
}

static void add_phases(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    if (!tiled || schedule->target.compact || !is_alone(schedule, stage) ||
        !is_fixed(schedule, stage) || schedule->variant >= PXF_VARIANT_UNTILED)
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_SOURCE, stage);
    schedule->stages[schedule->pass->stage_count - 1].windows |= 1U << stage;
}

static bool tile_holds_codes(const pxf_stage *stage, const pxf_phase *tile)
{
    (void)tile;
    return stage->channels > 1;
}

/* The tile holds the source of a group under any rotation. */
static bool size_group(pxf_schedule *schedule)
{
    schedule->items = PXF_MIN(TILED_ITEMS, schedule->target.group_items);
    int32_t room = PXF_MIN(schedule->target.shared_bytes, schedule->target.unit_shared_bytes / 4);
    for (int32_t height = TILED_WIDTH; height >= TILED_WIDTH / 2; height /= 2) {
        pxf_schedule_lay_out(schedule, TILED_WIDTH, height);
        /* The spare pixels are for the second taps, for rounding, and for a word's alignment. */
        int32_t diagonal = (int32_t)hypot(TILED_WIDTH - 1, height - 1) + 5;
        if (pxf_schedule_resize_tile(schedule, diagonal + 3, (diagonal + 3) / 4 * 4) <= room)
            return true;
    }
    return false;
}

/* A warp that shrinks much does not fit the tile. */
static bool fit_image(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    const pxf_stage *warp = &schedule->pass->stages[stage];
    if (is_fixed(schedule, stage) && !fits_fixed_point(warp))
        return false;
    if (schedule->stages[stage].tile < 0)
        return true;
    int32_t reach[2][2];
    for (int32_t axis = 0; axis < 2; axis++)
        find_reach(warp, schedule->size, axis, reach[axis]);
    fit->span[0] = reach[0][0] + reach[0][1] + 4;
    fit->span[1] = reach[1][0] + reach[1][1] + 1;
    const pxf_rect *tile = &schedule->phases[0].region;
    return fit->span[0] <= tile->width && fit->span[1] <= tile->height;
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
    bool fixed = is_fixed(binding->schedule, stage);
    for (int32_t i = 0; i < (fixed ? 6 : 9); i++) {
        double entry = warp->matrix[i / 3][i % 3];
        if (fixed) {
            uint64_t bits = (uint64_t)llround(entry * 0x1p32);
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

typedef struct warp_tile_words {
    int32_t before[2]; /* how far the tile starts before the source of the group's corner */
    int32_t step[4];   /* the matrix's upper left, with 23 bits after the point */
    int32_t blocks[2]; /* that fill the part of the tile that is read */
} warp_tile_words;

static void bind_warp_tile(const pxf_gpu_binding *binding, int32_t stage, void *words)
{
    const pxf_schedule *schedule = binding->schedule;
    const pxf_stage *warp = &schedule->pass->stages[stage];
    const pxf_phase *tile = &schedule->phases[0];
    warp_tile_words *bound = words;
    for (int32_t axis = 0; axis < 2; axis++) {
        int32_t reach[2];
        find_reach(warp, schedule->size, axis, reach);
        bound->before[axis] = reach[0];
    }
    for (int32_t i = 0; i < 4; i++)
        bound->step[i] = (int32_t)lround(warp->primitive.warp.matrix[i / 2][i % 2] * 0x1p23);
    int32_t stacks = (binding->fit->span[1] - 1) / (tile->block[1] * tile->lanes_down) + 1;
    bound->blocks[0] = (binding->fit->span[0] - 1) / tile->block[0] + 1;
    bound->blocks[1] = stacks * tile->lanes_down;
}

PXF_SECTION(warp_tile);

static pxf_pixel fill_colour(pxf_generator *gen, int32_t stage)
{
    pxf_pixel fill = {0};
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        fill.channel[c] = LIVE_AT(warp, stage, fill, c);
    return fill;
}

/* A source coordinate: the pixel before it, and how far past that it lies. */
typedef struct place {
    pxf_name whole, fraction;
} place;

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
static void fixed_sum(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row, pxf_name sum[2])
{
    fixed_entry(gen, stage, row, 2, sum);
    for (int32_t axis = 1; axis >= 0; axis--) {
        pxf_name entry[2];
        fixed_entry(gen, stage, row, axis, entry);
        add_fixed_product(gen, sum, entry,
                          LET_UINT("UINT(%s)", pxf_emit_coordinate(gen, at, axis)));
    }
}

static place fixed_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum[2];
    fixed_sum(gen, stage, at, row, sum);
    return (place){LET_INT("INT(%s)", sum[1]),
                   LET_REAL("REAL(%s >> 9 | 0x3f800000u) - 1.0f", sum[0])};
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

static place wide_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    gen->wide_reals = true;
    pxf_name third = wide_row(gen, stage, at, 2);
    pxf_name exact = LET_WIDE("wide_divide(%s, %s)", wide_row(gen, stage, at, row), third);
    pxf_name seen = LET_BOOL("%s.x > 0.0f && fabs(%s.x) < 1e8f", third, exact);
    pxf_name rough = LET_REAL("floor(%s.x)", exact);
    pxf_name rest = LET_REAL("(%s.x - %s) + %s.y", exact, rough, exact);
    pxf_name carry = LET_REAL("floor(%s)", rest);
    return (place){LET_INT("%s ? INT(%s) + INT(%s) : -2", seen, rough, carry),
                   LET_REAL("%s ? %s - %s : 0.0f", seen, rest, carry)};
}

static pxf_pixel between(pxf_generator *gen, int32_t stage, pxf_pixel a, pxf_pixel b, pxf_name part)
{
    for (int32_t c = 0; c < pxf_stage_at(gen, stage)->channels; c++)
        a.channel[c] = LET_REAL("fma(%s, %s, %s)", LET_REAL("%s - %s", b.channel[c], a.channel[c]),
                                part, a.channel[c]);
    return a;
}

static pxf_pixel interpolate(pxf_generator *gen, int32_t stage, const place places[2], bool at_edge)
{
    int32_t tile = gen->schedule.stages[stage].tile;
    pxf_at corner = {{places[0].whole, places[1].whole}, {0, 0}, 1};
    pxf_pixel rows[2], taps[2];
    for (int32_t y = 0; y < 2; y++) {
        for (int32_t x = 0; x < 2; x++) {
            pxf_at at = pxf_at_plus(corner, x, y);
            taps[x] = tile < 0 ? pxf_emit_program(gen, stage, at)
                               : pxf_emit_tile_read(gen, &gen->schedule.phases[tile], at);
            if (at_edge)
                taps[x] = pxf_emit_fill_outside(gen, stage, at, taps[x], fill_colour(gen, stage));
        }
        rows[y] = between(gen, stage, taps[0], taps[1], places[0].fraction);
    }
    return between(gen, stage, rows[0], rows[1], places[1].fraction);
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    bool fixed = is_fixed(&gen->schedule, stage);
    place places[2];
    for (int32_t axis = 0; axis < 2; axis++)
        places[axis] = (fixed ? fixed_place : wide_place)(gen, stage, at, axis);
    return interpolate(gen, stage, places, true);
}

static const pxf_at group_corner = {{"x0", "y0"}, {0, 0}, 1};

static pxf_name tile_origin(pxf_generator *gen, int32_t axis)
{
    int32_t stage = gen->schedule.phases[0].stage;
    pxf_name before = LIVE_AT(warp_tile, stage, before, axis);
    return LET_INT("(%s - %s) & %d", fixed_place(gen, stage, group_corner, axis).whole, before,
                   axis ? -1 : -4);
}

static pxf_name meets_source(pxf_generator *gen)
{
    const pxf_phase *tile = &gen->schedule.phases[0];
    pxf_name x = tile_origin(gen, 0), y = tile_origin(gen, 1);
    return LET_BOOL("%s > %d && %s > %d && %s < %s && %s < %s", x, -tile->region.width, y,
                    -tile->region.height, x, pxf_emit_input_size(gen, tile->stage, 0), y,
                    pxf_emit_input_size(gen, tile->stage, 1));
}

/* Within a tile, one word with 23 bits after the point is enough. */
static place tile_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum[2], origin = tile_origin(gen, row);
    fixed_sum(gen, stage, group_corner, row, sum);
    pxf_name fixed = LET_INT("(INT(%s) - %s) * 8388608 + INT(%s >> 9)", sum[1], origin, sum[0]);
    pxf_name steps[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        steps[axis] = LIVE_AT(warp_tile, stage, step, row * 2 + axis);
        fixed = LET_INT("%s + (%s - %s) * %s", fixed, at.base[axis], group_corner.base[axis],
                        steps[axis]);
    }
    fixed =
        LET_INT("%s + %d * %s + %d * %s", fixed, at.offset[0], steps[0], at.offset[1], steps[1]);
    return (place){LET_INT("%s + (%s >> 23)", origin, fixed),
                   LET_REAL("REAL(UINT(%s) & 0x7fffffu | 0x3f800000u) - 1.0f", fixed)};
}

static pxf_name within_source(pxf_generator *gen)
{
    const pxf_phase *tile = &gen->schedule.phases[0];
    pxf_name x = tile_origin(gen, 0), y = tile_origin(gen, 1);
    return LET_BOOL("%s >= 0 && %s >= 0 && %s + %d <= %s && %s + %d <= %s", x, y, x,
                    tile->region.width, pxf_emit_input_size(gen, tile->stage, 0), y,
                    tile->region.height, pxf_emit_input_size(gen, tile->stage, 1));
}

static void emit_block(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    int32_t channels = pxf_lanes(gen, stage), count = size[0] * size[1] * channels;
    pxf_name values[PXF_MAX_BLOCK * PXF_MAX_CHANNELS];
    for (int32_t i = 0; i < count; i++)
        values[i] = LIVE_AT(warp, stage, fill, i % channels);
    pxf_carry carry = pxf_code_carry(&gen->code, values, count);
    pxf_name within = within_source(gen), meets = meets_source(gen);
    for (int32_t at_edge = 0; at_edge < 2; at_edge++) {
        OPEN(at_edge ? "else if (%s)" : "if (%s)", at_edge ? meets : within);
        for (int32_t i = 0; i < size[0] * size[1]; i++) {
            pxf_at here = pxf_at_plus(at, i % size[0], i / size[0]);
            place places[2];
            for (int32_t axis = 0; axis < 2; axis++)
                places[axis] = tile_place(gen, stage, here, axis);
            pxf_pixel pixel = interpolate(gen, stage, places, at_edge);
            for (int32_t c = 0; c < channels; c++)
                values[i * channels + c] = pixel.channel[c];
        }
        pxf_code_close_carry(&gen->code, &carry);
    }
    for (int32_t i = 0; i < count; i++)
        block->pixel[i / channels].channel[i % channels] = values[i];
}

/* A group whose source lies wholly outside the image fills no tile. */
static void count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    int32_t stage = gen->phase->stage;
    if (gen->phase->kind != PXF_PHASE_SOURCE)
        return;
    counts[0] = LIVE_AT(warp_tile, stage, blocks, 0);
    counts[1] = LET_INT("%s ? %s : 0", meets_source(gen), LIVE_AT(warp_tile, stage, blocks, 1));
}

const pxf_emit_ops pxf_gpu_warp = {
    .schedule = {.moves_pixels = true,
                 .add_to_reader = add_to_reader,
                 .repeats = repeats,
                 .add_phases = add_phases,
                 .tile_holds_codes = tile_holds_codes,
                 .size_group = size_group,
                 .fit = fit_image},
    .pixel = emit_pixel,
    .block = emit_block,
    .tile_origin = tile_origin,
    .count_blocks = count_blocks,
};

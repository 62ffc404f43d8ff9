/* Affine and projective warps, with bilinear interpolation. */
#include "gpu/gen/primitives/primitives.h"

#include <math.h>

enum { WARP_COST = 60, TAPS = 4, TILED_ITEMS = 128, TILED_WIDTH = 32 };

static bool is_fixed(const pxf_stage *stage)
{
    const pxf_warp *warp = &stage->primitive.warp;
    bool suits = !warp->projective && stage->width + stage->height < 1 << 17;
    for (int32_t axis = 0; axis < 2; axis++) {
        const double *row = warp->matrix[axis];
        suits &= fabs(row[0]) * (stage->width + 64) + fabs(row[1]) * (stage->height + 64) +
                     fabs(row[2]) <
                 0x1p30;
    }
    return suits;
}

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
        !is_fixed(&schedule->pass->stages[stage]))
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_SOURCE, stage);
    schedule->stages[schedule->pass->stage_count - 1].windows |= 1U << stage;
}

static bool tile_holds_codes(const pxf_stage *stage, const pxf_phase *tile)
{
    (void)tile;
    return stage->channels > 1;
}

/* The tile holds the source of a group under any rotation. A warp that shrinks much has none. */
static bool size_group(pxf_schedule *schedule)
{
    const pxf_phase *tile = &schedule->phases[0];
    schedule->items = PXF_MIN(TILED_ITEMS, schedule->target.group_items);
    int32_t room = PXF_MIN(schedule->target.shared_bytes, schedule->target.unit_shared_bytes / 4);
    for (int32_t height = TILED_WIDTH; height >= TILED_WIDTH / 2; height /= 2) {
        pxf_schedule_lay_out(schedule, TILED_WIDTH, height);
        /* The spare pixels are for the second taps, for rounding, and for a word's alignment. */
        int32_t diagonal = (int32_t)hypot(TILED_WIDTH - 1, height - 1) + 5, reach[2][2];
        if (pxf_schedule_resize_tile(schedule, diagonal + 3, (diagonal + 3) / 4 * 4) > room)
            continue;
        for (int32_t axis = 0; axis < 2; axis++)
            find_reach(pxf_phase_stage(schedule, tile), schedule->size, axis, reach[axis]);
        schedule->live_span = reach[0][0] + reach[0][1] + 4;
        schedule->live_rows = reach[1][0] + reach[1][1] + 1;
        return schedule->live_span <= tile->region.width &&
               schedule->live_rows <= tile->region.height;
    }
    return false;
}

/* A source coordinate: the pixel before it, and how far past that it lies. */
typedef struct place {
    pxf_name whole, fraction;
} place;

/* As a low and a high word. */
static void fixed_entry(pxf_generator *gen, int32_t stage, int32_t row, int32_t column,
                        pxf_name words[2])
{
    double entry = pxf_stage_at(gen, stage)->primitive.warp.matrix[row][column];
    uint64_t bits = (uint64_t)llround(entry * 0x1p32);
    for (int32_t i = 0; i < 2; i++) {
        pxf_name name = TEXT("matrix%d_%d%d_%d", stage, row, column, i);
        words[i] = LET_UINT("UINT(%s)", pxf_emit_live_int(gen, name, (int32_t)(bits >> 32 * i)));
    }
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
        double entry = pxf_stage_at(gen, stage)->primitive.warp.matrix[row][column];
        pxf_name high =
            pxf_emit_live_real(gen, TEXT("high%d_%d%d", stage, row, column), (float)entry);
        pxf_name low = pxf_emit_live_real(gen, TEXT("low%d_%d%d", stage, row, column),
                                          (float)(entry - (float)entry));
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
                taps[x] = pxf_emit_fill_outside(gen, stage, at, taps[x],
                                                pxf_stage_at(gen, stage)->primitive.warp.fill);
        }
        rows[y] = between(gen, stage, taps[0], taps[1], places[0].fraction);
    }
    return between(gen, stage, rows[0], rows[1], places[1].fraction);
}

static pxf_pixel emit_pixel(pxf_generator *gen, int32_t stage, pxf_at at)
{
    bool fixed = is_fixed(pxf_stage_at(gen, stage));
    place places[2];
    for (int32_t axis = 0; axis < 2; axis++)
        places[axis] = (fixed ? fixed_place : wide_place)(gen, stage, at, axis);
    return interpolate(gen, stage, places, true);
}

static const pxf_at group_corner = {{"x0", "y0"}, {0, 0}, 1};

static pxf_name tile_origin(pxf_generator *gen, int32_t axis)
{
    int32_t stage = gen->schedule.phases[0].stage, reach[2];
    find_reach(pxf_stage_at(gen, stage), gen->schedule.size, axis, reach);
    pxf_name before = pxf_emit_live_int(gen, TEXT("reach%d", axis), reach[0]);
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
        double entry = pxf_stage_at(gen, stage)->primitive.warp.matrix[row][axis];
        steps[axis] =
            pxf_emit_live_int(gen, TEXT("step%d%d", row, axis), (int32_t)lround(entry * 0x1p23));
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
        values[i] =
            pxf_emit_fill(gen, stage, pxf_stage_at(gen, stage)->primitive.warp.fill, i % channels);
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

static void count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    const pxf_phase *tile = gen->phase;
    if (tile->kind != PXF_PHASE_SOURCE)
        return;
    counts[0] = pxf_emit_live_int(
        gen, "columns0", PXF_MIN((gen->schedule.live_span + 3) / 4, pxf_phase_blocks(tile, 0)));
    for (int32_t axis = 0; axis < 2; axis++)
        tile_origin(gen, axis);
    int32_t stacks = (gen->schedule.live_rows - 1) / (tile->block[1] * tile->lanes_down) + 1;
    counts[1] = LET_INT("%s ? %s : 0", meets_source(gen),
                        pxf_emit_live_int(gen, "rows", stacks * tile->lanes_down));
}

const pxf_emit_ops pxf_gpu_warp = {
    .schedule = {.moves_pixels = true,
                 .add_to_reader = add_to_reader,
                 .repeats = repeats,
                 .add_phases = add_phases,
                 .tile_holds_codes = tile_holds_codes,
                 .size_group = size_group},
    .pixel = emit_pixel,
    .block = emit_block,
    .tile_origin = tile_origin,
    .count_blocks = count_blocks,
};

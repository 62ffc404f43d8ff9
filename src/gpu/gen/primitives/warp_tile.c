/* A warp that is alone in its pass first copies the source of the whole group into a tile, so that
 * memory is read along rows at any angle. */
#include "gpu/gen/primitives/warp.h"

#include <math.h>

enum { TILED_ITEMS = 128, TILED_WIDTH = 32 };

/* How far before and after the source of a group's corner the sources of its pixels lie. */
static void find_reach(const pxf_stage *stage, const int32_t size[2], int32_t axis,
                       int32_t reach[2])
{
    const double *row = stage->primitive.warp.matrix[axis];
    double x = row[0] * (size[0] - 1), y = row[1] * (size[1] - 1), margin = 0.001;
    const int32_t half = pxf_warp_taps(&stage->primitive.warp) / 2;
    reach[0] = (int32_t)ceil(margin - fmin(x, 0) - fmin(y, 0)) + half - 1;
    reach[1] = (int32_t)ceil(margin + fmax(x, 0) + fmax(y, 0)) + half;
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

void pxf_warp_add_tile(pxf_schedule *schedule, int32_t stage, bool tiled)
{
    /* The nearest pixel is read only once, and places in a tile are too coarse to settle ties. */
    if (!tiled || schedule->target.compact ||
        pxf_warp_of(schedule, stage)->method == PXF_WARP_NEAREST || !is_alone(schedule, stage) ||
        !pxf_warp_is_fixed(schedule, stage) || schedule->variant >= PXF_VARIANT_UNTILED)
        return;
    schedule->stages[stage].tile = pxf_schedule_add_phase(schedule, PXF_PHASE_SOURCE, stage);
    schedule->stages[schedule->pass->stage_count - 1].windows |= 1U << stage;
}

/* The tile holds the source of a group under any rotation. */
bool pxf_warp_size_group(pxf_schedule *schedule)
{
    schedule->items = PXF_MIN(TILED_ITEMS, schedule->target.group_items);
    int32_t room = PXF_MIN(schedule->target.shared_bytes, schedule->target.unit_shared_bytes / 4);
    for (int32_t height = TILED_WIDTH; height >= TILED_WIDTH / 2; height /= 2) {
        pxf_schedule_lay_out(schedule, TILED_WIDTH, height);
        /* The spare pixels are for the taps, for rounding, and for a word's alignment. */
        int32_t diagonal = (int32_t)hypot(TILED_WIDTH - 1, height - 1) + 3 +
                           pxf_warp_taps(pxf_warp_of(schedule, schedule->phases[0].stage));
        if (pxf_schedule_resize_tile(schedule, diagonal + 3, (diagonal + 3) / 4 * 4) <= room)
            return true;
    }
    return false;
}

/* A warp that shrinks much does not fit. */
bool pxf_warp_fit_tile(const pxf_schedule *schedule, int32_t stage, pxf_fit *fit)
{
    int32_t reach[2][2];
    for (int32_t axis = 0; axis < 2; axis++)
        find_reach(&schedule->pass->stages[stage], schedule->size, axis, reach[axis]);
    /* Along x the tile starts at a multiple of 4 pixels. */
    fit->span[0] = reach[0][0] + reach[0][1] + 4;
    fit->span[1] = reach[1][0] + reach[1][1] + 1;
    const pxf_rect *tile = &schedule->phases[0].region;
    return fit->span[0] <= tile->width && fit->span[1] <= tile->height;
}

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

static const pxf_at group_corner = {{"x0", "y0"}, {0, 0}, 1};

pxf_name pxf_warp_tile_origin(pxf_generator *gen, int32_t axis)
{
    int32_t stage = gen->schedule.phases[0].stage;
    pxf_name before = LIVE_AT(warp_tile, stage, before, axis);
    return LET_INT("(%s - %s) & %d", pxf_warp_fixed_place(gen, stage, group_corner, axis).whole,
                   before, axis ? -1 : -4);
}

static pxf_name meets_source(pxf_generator *gen)
{
    const pxf_phase *tile = &gen->schedule.phases[0];
    pxf_name x = pxf_warp_tile_origin(gen, 0), y = pxf_warp_tile_origin(gen, 1);
    return LET_BOOL("%s > %d && %s > %d && %s < %s && %s < %s", x, -tile->region.width, y,
                    -tile->region.height, x, pxf_emit_input_size(gen, tile->stage, 0), y,
                    pxf_emit_input_size(gen, tile->stage, 1));
}

/* Within a tile, one word with 23 bits after the point is enough. */
static pxf_warp_place tile_place(pxf_generator *gen, int32_t stage, pxf_at at, int32_t row)
{
    pxf_name sum[2], origin = pxf_warp_tile_origin(gen, row);
    pxf_warp_fixed_sum(gen, stage, group_corner, row, sum);
    pxf_name fixed = LET_INT("(INT(%s) - %s) * 8388608 + INT(%s >> 9)", sum[1], origin, sum[0]);
    pxf_name steps[2];
    for (int32_t axis = 0; axis < 2; axis++) {
        steps[axis] = LIVE_AT(warp_tile, stage, step, row * 2 + axis);
        fixed = LET_INT("%s + (%s - %s) * %s", fixed, at.base[axis], group_corner.base[axis],
                        steps[axis]);
    }
    fixed =
        LET_INT("%s + %d * %s + %d * %s", fixed, at.offset[0], steps[0], at.offset[1], steps[1]);
    return (pxf_warp_place){LET_INT("%s + (%s >> 23)", origin, fixed),
                            LET_REAL("REAL(UINT(%s) & 0x7fffffu | 0x3f800000u) - 1.0f", fixed),
                            NULL};
}

static pxf_name within_source(pxf_generator *gen)
{
    const pxf_phase *tile = &gen->schedule.phases[0];
    pxf_name x = pxf_warp_tile_origin(gen, 0), y = pxf_warp_tile_origin(gen, 1);
    return LET_BOOL("%s >= 0 && %s >= 0 && %s + %d <= %s && %s + %d <= %s", x, y, x,
                    tile->region.width, pxf_emit_input_size(gen, tile->stage, 0), y,
                    tile->region.height, pxf_emit_input_size(gen, tile->stage, 1));
}

void pxf_warp_emit_tiled(pxf_generator *gen, int32_t stage, pxf_at at, pxf_block *block)
{
    const int32_t *size = gen->phase->block;
    int32_t channels = pxf_lanes(gen, stage), count = size[0] * size[1] * channels;
    pxf_name values[PXF_MAX_BLOCK * PXF_MAX_CHANNELS];
    for (int32_t i = 0; i < count; i++)
        values[i] = pxf_warp_fill(gen, stage).channel[i % channels];
    pxf_carry carry = pxf_code_carry(&gen->code, values, count);
    const bool extends = pxf_warp_of(&gen->schedule, stage)->extends;
    pxf_name within = within_source(gen), meets = extends ? "true" : meets_source(gen);
    for (int32_t at_edge = 0; at_edge < 2; at_edge++) {
        OPEN(at_edge ? "else if (%s)" : "if (%s)", at_edge ? meets : within);
        for (int32_t i = 0; i < size[0] * size[1]; i++) {
            pxf_at here = pxf_at_plus(at, i % size[0], i / size[0]);
            pxf_warp_place places[2];
            for (int32_t axis = 0; axis < 2; axis++)
                places[axis] = (at_edge && extends ? pxf_warp_fixed_place : tile_place)(gen, stage,
                                                                                        here, axis);
            pxf_pixel pixel = pxf_warp_interpolate(gen, stage, places, at_edge);
            for (int32_t c = 0; c < channels; c++)
                values[i * channels + c] = pixel.channel[c];
        }
        pxf_code_close_carry(&gen->code, &carry);
    }
    for (int32_t i = 0; i < count; i++)
        block->pixel[i / channels].channel[i % channels] = values[i];
}

/* A group that reads no tile fills none. */
void pxf_warp_count_blocks(pxf_generator *gen, pxf_name counts[2])
{
    int32_t stage = gen->phase->stage;
    if (gen->phase->kind != PXF_PHASE_SOURCE)
        return;
    counts[0] = LIVE_AT(warp_tile, stage, blocks, 0);
    pxf_name reads =
        (pxf_warp_of(&gen->schedule, stage)->extends ? within_source : meets_source)(gen);
    counts[1] = LET_INT("%s ? %s : 0", reads, LIVE_AT(warp_tile, stage, blocks, 1));
}

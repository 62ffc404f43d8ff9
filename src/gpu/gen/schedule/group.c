/* Chooses the rectangle that a group makes, and so the size of its tiles. */
#include "gpu/gen/schedule/schedule.h"

#include <math.h>

enum {
    WARP = 32,
    RESAMPLING_BYTES = 16 * 1024,
    BUSY_ITEMS = 1024, /* that keep a compute unit busy */

    WAITING_ITEMS = 768, /* that its registers have room for, when rows wait in them */
};

static int32_t round_up(int32_t value, int32_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static const pxf_stage *stage_of(const pxf_schedule *schedule, const pxf_phase *phase)
{
    return &schedule->pass->stages[phase->stage];
}

/* Items side by side would meet in the banks of a tile if their blocks were an even number of
 * vectors apart. Rows are an odd number apart. */
static int32_t conflict_free_lanes(const pxf_schedule *schedule, const pxf_phase *phase)
{
    if (schedule->resampling >= 0)
        return phase->kind == PXF_PHASE_SINK ? 8 / phase->block[1] : 1;
    if (schedule->phases[0].kind == PXF_PHASE_SOURCE)
        return phase->kind == PXF_PHASE_SINK ? 2 : 4 / phase->block[1];
    if (schedule->stages[phase->stage].gathers && phase->kind != PXF_PHASE_COLUMNS)
        return schedule->stages[phase->stage].turns ? 8 : 1;
    int32_t lanes = 1;
    for (int32_t i = 0; i <= phase->stage && phase->block[1] == 1; i++) {
        if (!(phase->windows >> i & 1) || schedule->stages[i].tile < 0)
            continue;
        int32_t apart = phase->block[0] * schedule->phases[schedule->stages[i].tile].step / 4;
        lanes = PXF_MAX(lanes, PXF_MIN(apart & -apart, 8));
    }
    return lanes;
}

static void extend(pxf_phase *tile, pxf_rect region, pxf_window window)
{
    bool rows = tile->kind == PXF_PHASE_INPUT || tile->kind == PXF_PHASE_SUMS;
    int32_t x = tile->kind == PXF_PHASE_MEDIANS ? 0 : window.radius[0];
    int32_t y = rows ? window.radius[1] : 0;
    region = (pxf_rect){region.x - x, region.y - y, region.width + 2 * x, region.height + 2 * y};
    tile->region = pxf_rect_union(tile->region, region);
}

/* Rounds a phase's region out to whole blocks, and returns the bytes of its tile. */
static int32_t settle_region(const pxf_schedule *schedule, pxf_phase *phase)
{
    pxf_rect *region = &phase->region;
    int32_t across = PXF_MAX(phase->block[0] << phase->shift[0], 4);
    int32_t left = round_up(-region->x, across), top = round_up(-region->y, 1 << phase->shift[1]);
    region->width = round_up(region->x + region->width + left, across);
    region->height = round_up(region->y + region->height + top, phase->block[1] << phase->shift[1]);
    region->x = -left;
    region->y = -top;
    if (phase->kind == PXF_PHASE_SINK)
        return 0;
    phase->rows = (region->height >> phase->shift[1]) / schedule->rounds;
    phase->pitch = ((region->width >> phase->shift[0]) * phase->step / phase->vector) | 1;
    return phase->planes * phase->rows * phase->pitch * phase->vector * (phase->codes ? 1 : 4);
}

/* The shared memory of a kernel, its tiles aside. */
static int32_t other_shared_bytes(const pxf_schedule *schedule)
{
    bool reduces = pxf_pass_sink(schedule->pass)->primitive.kind == PXF_STAGE_REDUCE;
    return 4 * (schedule->shared_tables * schedule->table_copies * 256 +
                (reduces ? PXF_SHARED_BINS : 0));
}

static void settle_lanes(pxf_schedule *schedule, pxf_phase *phase)
{
    int32_t rows = pxf_phase_blocks(phase, 1);
    int32_t wanted = conflict_free_lanes(schedule, phase);
    phase->lanes_down = schedule->target.compact ? 1 : PXF_MIN(wanted, rows & -rows);
}

/* Lays the phases out for a group of this size, and returns the shared memory that it takes. */
static int32_t lay_out(pxf_schedule *schedule, int32_t width, int32_t height)
{
    schedule->size[0] = width;
    schedule->size[1] = height;
    for (int32_t i = 0; i < schedule->phase_count; i++)
        schedule->phases[i].region = (pxf_rect){0, 0, width, height / schedule->rounds};
    int32_t bytes = other_shared_bytes(schedule);
    for (int32_t p = schedule->phase_count - 1; p >= 0; p--) {
        pxf_phase *phase = &schedule->phases[p];
        bytes += settle_region(schedule, phase);
        settle_lanes(schedule, phase);
        uint32_t windows = phase->windows;
        if (phase->kind == PXF_PHASE_SINK)
            windows |= 1U << phase->stage;
        for (int32_t i = 0; i <= phase->stage; i++) {
            const pxf_stage_schedule *read = &schedule->stages[i];
            pxf_window window = pxf_stage_window(schedule->pass, &schedule->pass->stages[i]);
            if (windows >> i & 1 && read->tile >= 0)
                extend(&schedule->phases[read->tile], phase->region, window);
            if (windows >> i & 1 && read->sums >= 0)
                extend(&schedule->phases[read->sums], phase->region, window);
        }
        int32_t tile = schedule->stages[phase->stage].tile;
        if (phase->kind == PXF_PHASE_SUMS && tile >= 0)
            extend(&schedule->phases[tile], phase->region, (pxf_window){0});
    }
    return bytes;
}

/* In proportion to the time for a pixel. */
static double modelled_time(const pxf_schedule *schedule, int32_t shared_bytes, int32_t items)
{
    double cost =
        40.0 * items * schedule->phase_count * schedule->rounds + 512.0 * schedule->shared_tables;
    for (int32_t i = 0; i < schedule->phase_count; i++) {
        const pxf_phase *phase = &schedule->phases[i];
        int32_t blocks = pxf_phase_blocks(phase, 0) * pxf_phase_blocks(phase, 1);
        if (i == 0 && schedule->rounds > 1 && blocks > items)
            return INFINITY;
        double conflicts = (double)conflict_free_lanes(schedule, phase) / phase->lanes_down;
        cost += phase->cost * (0.4 * round_up(blocks, WARP) + 0.6 * round_up(blocks, items)) *
                (0.8 + 0.2 * conflicts) * (i ? schedule->rounds : 1);
    }
    int32_t groups = PXF_MAX(schedule->target.unit_shared_bytes / shared_bytes, 1);
    if (schedule->rounds > 1)
        groups = PXF_MIN(groups, WAITING_ITEMS / items);
    double idle = sqrt(PXF_MAX(1.0, (double)BUSY_ITEMS / (groups * items)));
    /* A group that waits at a barrier needs others to fill the gap. */
    idle += 0.25 / PXF_MIN(groups, 4);

    /* Rows shorter than a few cache lines waste the memory's bandwidth. */
    double narrow = 1 + 8.0 / schedule->size[0];
    return cost * idle * narrow / schedule->size[0] / schedule->size[1];
}

static int32_t height_unit(const pxf_schedule *schedule)
{
    int32_t unit = schedule->phases[schedule->phase_count - 1].block[1];
    for (int32_t i = 0; i < schedule->phase_count; i++)
        unit = PXF_MAX(unit, 1 << schedule->phases[i].shift[1]);
    return unit;
}

static int32_t width_unit(const pxf_schedule *schedule)
{
    int32_t unit = 16;
    for (int32_t i = 0; i < schedule->phase_count; i++)
        unit = PXF_MAX(unit, schedule->phases[i].block[0] << schedule->phases[i].shift[0]);
    return unit;
}

typedef struct choice {
    double time;
    int32_t size[2], items, tallest, rounds;
} choice;

/* Compilers spill registers to fit large groups. */
static int32_t most_items(const pxf_schedule *schedule)
{
    const pxf_phase *tile = &schedule->phases[0];
    bool wide = pxf_stage_window(schedule->pass, stage_of(schedule, tile)).radius[0] > 16;
    bool register_heavy =
        tile->codes || (schedule->rounds > 1 && pxf_shared_is_scarce(schedule) && !wide);
    return schedule->target.compact ? 64 : register_heavy ? 128 : 256;
}

static void try_widths(pxf_schedule *schedule, int32_t height, int32_t tallest, choice *best)
{
    bool compact = schedule->target.compact;
    int32_t most = PXF_MIN(most_items(schedule), schedule->target.group_items);
    int32_t across = width_unit(schedule), widest = compact ? 64 : 2048;
    for (int32_t width = across; width <= widest; width += width < 256   ? across
                                                           : width < 512 ? 64
                                                                         : 256) {
        int32_t bytes = lay_out(schedule, width, height);
        if (bytes > schedule->target.shared_bytes)
            break;
        for (int32_t items = most; items >= PXF_MIN(most, 128); items -= WARP) {
            double time = modelled_time(schedule, bytes, items);
            if (time < best->time)
                *best = (choice){time, {width, height}, items, tallest, schedule->rounds};
        }
    }
}

/* Rounds take longer than they save unless they let more groups share a compute unit. */
static bool suits_rounds(const pxf_schedule *schedule)
{
    const pxf_phase *tile = &schedule->phases[0];
    return pxf_shared_is_scarce(schedule) && schedule->phase_count == 2 &&
           tile->kind == PXF_PHASE_COLUMNS && tile->block[1] >= 8 && height_unit(schedule) == 1;
}

static void try_sizes(pxf_schedule *schedule, int32_t tallest, choice *best)
{
    pxf_schedule_choose_blocks(schedule, tallest);
    schedule->rounds = 2;
    if (suits_rounds(schedule))
        try_widths(schedule, schedule->phases[0].block[1], tallest, best);
    if (best->rounds > 1)
        return;
    schedule->rounds = 1;
    int32_t down = height_unit(schedule),
            highest = schedule->target.compact ? PXF_MAX(down, 16) : 512;
    for (int32_t height = down; height <= highest; height += height < 32 ? down : height)
        try_widths(schedule, height, tallest, best);
}

static bool search_size(pxf_schedule *schedule)
{
    static const int32_t heights[] = {16, 12, 8, 6, 4, 2, 1};
    choice best = {.time = INFINITY};
    int32_t preferred = schedule->phases[0].block[1];
    for (size_t i = 0; i < PXF_COUNT(heights); i++)
        if (heights[i] <= preferred && (heights[i] >= PXF_MIN(preferred, 4) || !best.items))
            try_sizes(schedule, i && heights[i - 1] <= preferred ? heights[i] : heights[0], &best);
    if (!best.items)
        return false;
    pxf_schedule_choose_blocks(schedule, best.tallest);
    schedule->items = best.items;
    schedule->rounds = best.rounds;
    lay_out(schedule, best.size[0], best.size[1]);
    return true;
}

/* Without tiles, a warp takes a run of blocks along a row. */
static bool size_plain(pxf_schedule *schedule)
{
    const pxf_phase *sink = pxf_schedule_sink(schedule);
    bool compact = schedule->target.compact;
    int32_t items = compact ? 64 : sink->windows ? 128 : 256, turns = 1;
    if (schedule->table_copies > 1) {
        /* So large a table leaves room for few groups, and takes a while to fill. */
        items = 512;
        turns = 2;
    }
    if (!compact && pxf_pass_sink(schedule->pass)->primitive.kind == PXF_STAGE_REDUCE)
        turns = 8;
    schedule->items = PXF_MIN(items, schedule->target.group_items);
    int32_t lanes = compact || schedule->stages[sink->stage].turns ? 16 : WARP;
    int32_t height = PXF_MAX(schedule->items / lanes, 1) * sink->block[1] * turns;
    return lay_out(schedule, lanes * sink->block[0], height) <= schedule->target.shared_bytes;
}

/* Each item has a column of one channel, and the counters for it. */
static bool size_medians(pxf_schedule *schedule)
{
    const pxf_stage *stage = stage_of(schedule, &schedule->phases[0]);
    int32_t radius = stage->primitive.median.radius;
    schedule->items = stage->channels == 3 ? 24 : WARP;
    int32_t counters = pxf_histogram_words(radius) * WARP * 4;
    int32_t height = schedule->target.compact || radius <= 7 ? 32 : 64;
    int32_t width =
        PXF_MAX(schedule->items / stage->channels, pxf_schedule_sink(schedule)->block[0]);
    return lay_out(schedule, width, height) + counters <= schedule->target.shared_bytes;
}

/* The most source columns that a group of this width reads, counted from a multiple of `align`. */
static int32_t source_span(const pxf_schedule *schedule, int32_t width, int32_t align, int32_t taps)
{
    const pxf_stage *stage = &schedule->pass->stages[schedule->resampling];
    const int32_t *first = stage->primitive.resample.axis[0].first;
    int32_t span = 0;
    for (int32_t x = 0; x < stage->width; x += width) {
        int32_t last =
            (PXF_MIN(x + width, stage->width) - 1) / schedule->bundle[0] * schedule->bundle[0];
        span = PXF_MAX(span, first[last] + taps - first[x] / align * align);
    }
    return span;
}

static bool fit_resampling(pxf_schedule *schedule, int32_t widest, int32_t height, int32_t bytes,
                           int32_t narrowest)
{
    const pxf_stage *stage = &schedule->pass->stages[schedule->resampling];
    pxf_phase *tile = &schedule->phases[0];
    int32_t taps =
        pxf_bundle_taps(&stage->primitive.resample.axis[0], stage->width, schedule->bundle[0]);
    int32_t align = PXF_MAX(tile->block[0], 4), floats = tile->step * tile->planes;
    int32_t room = bytes - other_shared_bytes(schedule);
    int32_t capacity = (room / 4 / height - tile->planes) / floats / align * align;
    lay_out(schedule, widest, height);
    tile->region = (pxf_rect){0, 0, capacity, height};
    settle_region(schedule, tile);
    for (int32_t width = widest; width >= narrowest; width -= 4) {
        schedule->live_width = width;
        schedule->live_span = source_span(schedule, width, align, taps);
        if (schedule->live_span <= capacity)
            return true;
    }
    return false;
}

/* The tile has one of a few shapes, and the width of a group is whatever then fits. Where taps
 * overlap, the first shape serves every scale that is taken in one pass. */
static bool size_resampling(pxf_schedule *schedule)
{
    bool compact = schedule->target.compact;
    /* Few taps make little work for each float of the tile. */
    bool crowded = !schedule->overlaps && pxf_shared_is_scarce(schedule);
    schedule->items = PXF_MIN(compact ? 64 : crowded ? 256 : 128, schedule->target.group_items);
    int32_t bytes = pxf_shared_is_scarce(schedule) ? RESAMPLING_BYTES : 32000;
    if (!compact && (schedule->overlaps ? fit_resampling(schedule, 512, 4, bytes, 4)
                                        : fit_resampling(schedule, 256, 8, RESAMPLING_BYTES, 32)))
        return true;
    return fit_resampling(schedule, compact ? 64 : 256, 4, PXF_MIN_SHARED_BYTES, 4);
}

/* The tile holds the source of a group under any rotation. A warp that shrinks much has none. */
static bool size_warp(pxf_schedule *schedule)
{
    pxf_phase *tile = &schedule->phases[0];
    schedule->items = PXF_MIN(128, schedule->target.group_items);
    int32_t width = 32;
    for (int32_t height = 32; height >= 16; height /= 2) {
        lay_out(schedule, width, height);
        int32_t diagonal = (int32_t)hypot(width - 1, height - 1) + 5, reach[2][2];
        tile->region = (pxf_rect){0, 0, diagonal + 3, round_up(diagonal, 4)};
        int32_t room =
            PXF_MIN(schedule->target.shared_bytes, schedule->target.unit_shared_bytes / 4);
        if (settle_region(schedule, tile) + other_shared_bytes(schedule) > room)
            continue;
        settle_lanes(schedule, tile);
        for (int32_t axis = 0; axis < 2; axis++)
            pxf_warp_reach(stage_of(schedule, tile), schedule->size, axis, reach[axis]);
        schedule->live_span = reach[0][0] + reach[0][1] + 4;
        schedule->live_rows = reach[1][0] + reach[1][1] + 1;
        return schedule->live_span <= tile->region.width &&
               schedule->live_rows <= tile->region.height;
    }
    return false;
}

bool pxf_schedule_size_group(pxf_schedule *schedule)
{
    pxf_schedule_choose_blocks(schedule, PXF_MAX_BLOCK_SIDE);
    /* A window in registers looks up more than it makes, enough for the banks to hold it back. */
    const pxf_phase *sink = pxf_schedule_sink(schedule);
    bool busy = schedule->phase_count == 1 && schedule->shared_tables == 1 && sink->windows &&
                (stage_of(schedule, sink)->channels == 1 || !pxf_shared_is_scarce(schedule)) &&
                schedule->target.shared_bytes > PXF_MIN_SHARED_BYTES + PXF_SHARED_BINS * 4;
    schedule->table_copies = busy ? WARP : 1;
    if (schedule->phases[0].kind == PXF_PHASE_SOURCE)
        return size_warp(schedule);
    if (schedule->resampling >= 0)
        return size_resampling(schedule);
    if (schedule->phases[0].kind == PXF_PHASE_MEDIANS)
        return size_medians(schedule);
    return schedule->phase_count == 1 ? size_plain(schedule) : search_size(schedule);
}

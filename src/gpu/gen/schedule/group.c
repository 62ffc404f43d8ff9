/* Chooses the rectangle that a group makes, and so the size of its tiles. */
#include "gpu/gen/schedule/schedule.h"

#include <assert.h>
#include <math.h>

/* The cost model. Its numbers were fitted to timings of 8K images on an NVIDIA H200. */
enum {
    PHASE_COST = 40,     /* instructions for each item to start a phase and pass its barrier */
    TABLE_COST = 512,    /* instructions for a group to copy one table into shared memory */
    BUSY_ITEMS = 1024,   /* the items that keep a compute unit busy */
    WAITING_ITEMS = 768, /* the items that its registers have room for, when rows wait in them */
    BARRIER_GROUPS = 4,  /* the groups on a compute unit that hide each other's barriers */
    NARROW_PIXELS = 8,   /* each row of a group wastes the memory bandwidth of so many pixels */
};

/* Time is partly that of the SIMD groups with work, and partly that of all, which hold registers.
 */
static const double active_share = 0.4, resident_share = 0.6;
/* The share of a phase's time that grows with bank conflicts. */
static const double conflict_share = 0.2;
/* The share of its time that a group alone on a compute unit loses at barriers. */
static const double barrier_share = 0.25;

static int32_t round_up(int32_t value, int32_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* How many neighbouring items should take blocks below each other rather than side by side. Blocks
 * an even number of vectors apart share the banks of a tile, whereas its rows are an odd number
 * apart. A gather that turns reads a cache line for each row, which items down a column share. */
static int32_t conflict_free_lanes(const pxf_schedule *schedule, const pxf_phase *phase)
{
    if (schedule->resampling.stage >= 0)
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

/* Grows a tile to hold `region` and the halo that the window still has to read around it. */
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
    const int32_t floats = (region->width >> phase->shift[0]) * phase->step;
    /* An odd pitch puts the same column of neighbouring rows in different banks. */
    phase->pitch = (floats / phase->vector) | 1;
    if (phase->stacked) {
        assert(phase->rows == phase->vector);
        phase->rows = 1;
        phase->pitch = pxf_padded_place(floats);
    }
    return phase->planes * phase->rows * phase->pitch * phase->vector * (phase->codes ? 1 : 4);
}

int32_t pxf_schedule_other_bytes(const pxf_schedule *schedule)
{
    int32_t histograms = pxf_pass_reduces(schedule->pass);
    if (histograms && pxf_schedule_shares_tiles(schedule))
        histograms = PXF_SHARED_TILES_ACROSS * PXF_SHARED_TILES_DOWN;
    return 16 * schedule->resampling.weight_vectors +
           4 * (schedule->shared_tables * schedule->table_copies * 256 +
                histograms * PXF_SHARED_BINS);
}

static void settle_lanes(pxf_schedule *schedule, pxf_phase *phase)
{
    int32_t rows = pxf_phase_blocks(phase, 1);
    int32_t wanted = conflict_free_lanes(schedule, phase);
    phase->lanes_down = schedule->target.compact ? 1 : PXF_MIN(wanted, rows & -rows);
}

int32_t pxf_schedule_lay_out(pxf_schedule *schedule, int32_t width, int32_t height)
{
    schedule->size[0] = width;
    schedule->size[1] = height;
    for (int32_t i = 0; i < schedule->phase_count; i++)
        schedule->phases[i].region = (pxf_rect){0, 0, width, height / schedule->rounds};
    int32_t bytes = pxf_schedule_other_bytes(schedule);
    /* From the sink backwards, each phase tells the tiles that it reads what it needs. */
    for (int32_t p = schedule->phase_count - 1; p >= 0; p--) {
        pxf_phase *phase = &schedule->phases[p];
        bytes += settle_region(schedule, phase);
        settle_lanes(schedule, phase);
        uint32_t windows = phase->windows;
        if (phase->kind == PXF_PHASE_SINK)
            windows |= 1U << phase->stage;
        for (int32_t i = 0; i <= phase->stage; i++) {
            const pxf_stage_schedule *read = &schedule->stages[i];
            pxf_window window = read->window;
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

int32_t pxf_schedule_resize_tile(pxf_schedule *schedule, int32_t width, int32_t height)
{
    assert(schedule->phase_count >= 2);
    pxf_phase *tile = &schedule->phases[0];
    tile->region = (pxf_rect){0, 0, width, height};
    int32_t bytes = settle_region(schedule, tile);
    settle_lanes(schedule, tile);
    return bytes + pxf_schedule_other_bytes(schedule);
}

/* The cost model: a number in proportion to the time for a pixel, as the phases are laid out. */
static double modelled_time(const pxf_schedule *schedule, int32_t shared_bytes, int32_t items)
{
    double cost = (double)PHASE_COST * items * schedule->phase_count * schedule->rounds +
                  TABLE_COST * schedule->shared_tables;
    for (int32_t i = 0; i < schedule->phase_count; i++) {
        const pxf_phase *phase = &schedule->phases[i];
        int32_t blocks = pxf_phase_blocks(phase, 0) * pxf_phase_blocks(phase, 1);
        if (i == 0 && schedule->rounds > 1 && blocks > items)
            return INFINITY;
        double conflicts = (double)conflict_free_lanes(schedule, phase) / phase->lanes_down;
        cost += phase->cost *
                (active_share * round_up(blocks, PXF_SIMD_WIDTH) +
                 resident_share * round_up(blocks, items)) *
                (1 - conflict_share + conflict_share * conflicts) * (i ? schedule->rounds : 1);
    }
    int32_t groups = PXF_MAX(schedule->target.unit_shared_bytes / shared_bytes, 1);
    if (schedule->rounds > 1)
        groups = PXF_MIN(groups, WAITING_ITEMS / items);
    double idle = sqrt(PXF_MAX(1.0, (double)BUSY_ITEMS / (groups * items)));
    /* A group that waits at a barrier needs others to fill the gap. */
    idle += barrier_share / PXF_MIN(groups, BARRIER_GROUPS);

    /* Rows shorter than a few cache lines waste the memory's bandwidth. */
    double narrow = 1 + (double)NARROW_PIXELS / schedule->size[0];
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

/* A compiler spills registers to fit a large group, so kernels that need many get smaller ones. */
static int32_t most_items(const pxf_schedule *schedule)
{
    const pxf_phase *tile = &schedule->phases[0];
    bool wide = schedule->stages[tile->stage].window.radius[0] > 16;
    bool register_heavy =
        tile->codes || (schedule->rounds > 1 && pxf_shared_is_scarce(schedule) && !wide);
    return schedule->target.compact ? 64 : register_heavy ? 128 : 256;
}

/* Among wide groups a small change of width matters little, so the search takes longer steps. */
static int32_t next_width(int32_t width, int32_t unit)
{
    if (width < 256)
        return width + unit;
    return width + (width < 512 ? 64 : 256);
}

static void try_widths(pxf_schedule *schedule, int32_t height, int32_t tallest, choice *best)
{
    bool compact = schedule->target.compact;
    int32_t most = PXF_MIN(most_items(schedule), schedule->target.group_items);
    int32_t across = width_unit(schedule), widest = compact ? 64 : 2048;
    for (int32_t width = across; width <= widest; width = next_width(width, across)) {
        int32_t bytes = pxf_schedule_lay_out(schedule, width, height);
        if (bytes > schedule->target.shared_bytes)
            break;
        for (int32_t items = most; items >= PXF_MIN(most, 128); items -= PXF_SIMD_WIDTH) {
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
    /* They take an item for each block, so the kernel must keep all the items that it asks for. */
    return schedule->target.keeps_items && pxf_shared_is_scarce(schedule) &&
           schedule->phase_count == 2 && tile->kind == PXF_PHASE_COLUMNS && tile->block[1] >= 8 &&
           height_unit(schedule) == 1;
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

bool pxf_schedule_search_size(pxf_schedule *schedule)
{
    static const int32_t heights[] = {16, 12, 8, 6, 4, 2, 1};
    choice best = {.time = INFINITY};
    int32_t preferred = schedule->phases[0].block[1];
    /* Blocks of fewer than 4 rows are tried only if no taller one fits. */
    for (size_t i = 0; i < PXF_COUNT(heights); i++)
        if (heights[i] <= preferred && (heights[i] >= PXF_MIN(preferred, 4) || !best.items))
            try_sizes(schedule, i && heights[i - 1] <= preferred ? heights[i] : heights[0], &best);
    if (!best.items)
        return false;
    pxf_schedule_choose_blocks(schedule, best.tallest);
    schedule->items = best.items;
    schedule->rounds = best.rounds;
    pxf_schedule_lay_out(schedule, best.size[0], best.size[1]);
    return true;
}

/* Without tiles, a SIMD group takes a run of blocks along a row. */
static bool size_plain(pxf_schedule *schedule)
{
    const pxf_phase *sink = pxf_schedule_sink(schedule);
    bool compact = schedule->target.compact;
    int32_t items = compact ? 64 : sink->windows ? 128 : 256, turns = 1;
    if (schedule->table_copies > 1) {
        /* So large a table leaves room for few groups, and takes a while to fill. */
        items = pxf_shared_is_scarce(schedule) ? 512 : 256;
        turns = 2;
    }
    /* Each group adds its counts to global memory at the end, so fewer groups are faster. */
    if (!compact && pxf_pass_reduces(schedule->pass))
        turns = 8;
    schedule->items = PXF_MIN(items, schedule->target.group_items);
    int32_t lanes = compact || schedule->stages[sink->stage].turns ? 16 : PXF_SIMD_WIDTH;
    int32_t height = PXF_MAX(schedule->items / lanes, 1) * sink->block[1] * turns;
    return pxf_schedule_lay_out(schedule, lanes * sink->block[0], height) <=
           schedule->target.shared_bytes;
}

/* Under a window in registers, neighbouring items repeat the table look-ups for their halos, so
 * bank conflicts dominate. A copy of the table for each bank removes them, if there is room. */
static bool replicates_table(pxf_schedule *schedule)
{
    const pxf_phase *sink = pxf_schedule_sink(schedule);
    return schedule->phase_count == 1 && schedule->shared_tables == 1 && sink->windows &&
           (pxf_phase_stage(schedule, sink)->channels == 1 || !pxf_shared_is_scarce(schedule)) &&
           schedule->target.shared_bytes > PXF_MIN_SHARED_BYTES + PXF_SHARED_TILES_ACROSS *
                                                                      PXF_SHARED_TILES_DOWN *
                                                                      PXF_SHARED_BINS * 4;
}

bool pxf_schedule_size_group(pxf_schedule *schedule)
{
    pxf_schedule_choose_blocks(schedule, PXF_MAX_BLOCK_SIDE);
    schedule->table_copies = replicates_table(schedule) ? PXF_SIMD_WIDTH : 1;
    if (schedule->phase_count == 1)
        return size_plain(schedule);
    const pxf_schedule_ops *first = schedule->stages[schedule->phases[0].stage].ops;
    return (first->size_group ? first->size_group : pxf_schedule_search_size)(schedule);
}

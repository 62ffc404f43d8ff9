#include "cpu/network/tiling.h"

#include <math.h>

enum {
    COLUMN_GRAIN = 128, /* tiles are a multiple of this wide, so that they share no cache line */
    ROW_GRAIN = 16,     /* tall bands are a multiple of this, so that batches of rows are full */
    HELD_WIDTH = 512,   /* a tile whose whole source is held is near square, to keep that compact */
    HELD_HEIGHT = 256,
    GATHER_WIDTH = 2048,  /* a row of a turn or a warp takes a cache line or two for each pixel */
    TASKS_FOR_THREAD = 6, /* the most that are tried */
    HALO_SHARE = 12,      /* a tile is this many times as wide as its halo, if it can be */
    TASK_WORK = 1 << 20   /* some tens of microseconds: less is not worth waking a thread for */
};

/* Of the second cache, which rings may take and still stay there beside the image. */
static const double RING_SHARE = 0.45;

/* Whole rows are read and written in order, which beats staying in a small second cache: up to so
 * many bytes of rings, and so many times that cache. Measured with 512 KiB, on a Zen 3. */
static const double WHOLE_ROW_BYTES = 768 << 10, WHOLE_ROW_SHARE = 1.5;

/* A task of a single tile copies its rows out, where one of a whole band writes them directly. */
static const double COPYING_FACTOR = 1.1;

/* Threads never keep quite in step, which costs about this part of a task at the end. */
static const double IDLE_SHARE = 0.3;

pxf_tile_costs pxf_network_costs(const pxf_network *network, int32_t width, int32_t height,
                                 int32_t cache_bytes)
{
    pxf_tile_costs costs = {0};
    double ring_bytes = 1;
    for (int32_t i = network->spare_count; i < network->node_count; i++) {
        const pxf_cpu_node *node = network->nodes[i];
        if (!node->ring)
            continue;
        double scale_x = (double)node->width / width, scale_y = (double)node->height / height;
        costs.work += node->cost * (double)(node->planes * node->step) * scale_x * scale_y;
        if (node->ring < PXF_WHOLE_TILE)
            ring_bytes += (double)PXF_MIN(node->ring, node->height) * node->planes *
                          (double)pxf_node_pixel_bytes(node) * scale_x;
        ring_bytes += (double)node->column_bytes * node->planes * node->step * scale_x;
        costs.gathers |= node->window == PXF_WHOLE_TILE;
        costs.holds_tile |= node->ring >= PXF_WHOLE_TILE;
        costs.wraps |= node->margin && node->margin_edge == PXF_EDGE_WRAP;
        costs.halo[0] += 2 * node->radius[0] / scale_x;
        if (node->window != PXF_WHOLE_TILE && node->input_count)
            costs.halo[1] += (node->radius[1] ? 2 * node->radius[1] : node->window - 1) *
                             (double)height / node->inputs->node->height;
    }
    costs.cache_share = ring_bytes / cache_bytes;
    costs.whole_width = fmin(WHOLE_ROW_BYTES, WHOLE_ROW_SHARE * cache_bytes) / ring_bytes;
    return costs;
}

static int32_t parts(int32_t length, int32_t part)
{
    return (length + part - 1) / part;
}

/* The length of each of about `count` equal parts. */
static int32_t share(int32_t length, double count, int32_t grain)
{
    int32_t whole = (int32_t)fmin(fmax(count, 1), length);
    return (int32_t)pxf_round_up(parts(length, whole), grain);
}

static pxf_tiling with_bands(pxf_tiling tiling, double bands, int32_t across)
{
    const int32_t height = tiling.rect.height;
    tiling.height = share(height, bands, height >= 8 * ROW_GRAIN * bands ? ROW_GRAIN : 2);
    tiling.bands = parts(height, tiling.height);
    tiling.across = (int64_t)tiling.bands * tiling.columns > INT32_MAX ? tiling.columns : across;
    tiling.tasks = tiling.bands * parts(tiling.columns, tiling.across);
    return tiling;
}

/* Estimates the time until the last thread ends, in rows of a tile. Only the earlier nodes make the
 * halo, so half of it counts. */
static double duration(const pxf_tiling *tiling, const pxf_tile_costs *costs, int32_t threads)
{
    const double task = (tiling->height + costs->halo[1] / 2 + 1) * tiling->across;
    const double copying = tiling->across < tiling->columns ? COPYING_FACTOR : 1;
    return task * copying * (ceil((double)tiling->tasks / threads) + IDLE_SHARE);
}

pxf_tiling pxf_tiling_for(const pxf_tile_costs *costs, pxf_rect rect, int32_t threads)
{
    double tasks = costs->work * rect.width * rect.height / TASK_WORK;
    pxf_tiling tiling = {.rect = rect, .shared = threads > 1 && tasks >= 2};
    threads = tiling.shared ? (int32_t)fmin(threads, tasks) : 1;
    double width = costs->holds_tile ? HELD_WIDTH : RING_SHARE / costs->cache_share;
    if (!costs->holds_tile && rect.width <= costs->whole_width &&
        rect.height >= HALO_SHARE * costs->halo[1] * (threads - 1))
        width = rect.width;
    width = costs->gathers ? fmin(width, GATHER_WIDTH) : width;
    width = costs->wraps ? rect.width : fmax(width, HALO_SHARE * costs->halo[0]);
    tiling.width = share(rect.width, ceil(rect.width / width), COLUMN_GRAIN);
    tiling.columns = parts(rect.width, tiling.width);

    /* Tries each number of bands, with a task for each band and with one for each tile. */
    const double fewest =
        costs->holds_tile ? ceil(rect.height / fmax(HELD_HEIGHT, 4 * costs->halo[1])) : 1;
    const double most_tasks = fmin(tasks, TASKS_FOR_THREAD * threads);
    pxf_tiling best = with_bands(tiling, fewest, tiling.columns);
    for (int32_t more = 0; tiling.shared && more < most_tasks; more++) {
        for (int32_t strips = 0; strips < 2; strips++) {
            pxf_tiling other = with_bands(tiling, fewest + more, strips ? 1 : tiling.columns);
            if (duration(&other, costs, threads) < duration(&best, costs, threads))
                best = other;
        }
    }
    return best;
}

pxf_tiling pxf_tiling_fixed(pxf_tiling free_tiling, const int32_t tiles[2])
{
    const pxf_rect rect = free_tiling.rect;
    return (pxf_tiling){.rect = rect,
                        .width = rect.width / tiles[0],
                        .height = rect.height / tiles[1],
                        .columns = tiles[0],
                        .bands = tiles[1],
                        .across = tiles[0],
                        .tasks = tiles[1],
                        .shared = free_tiling.shared,
                        .is_fixed = true};
}

bool pxf_tiling_reduce(pxf_tiling *tiling, const pxf_tile_costs *costs)
{
    if (costs->wraps || tiling->is_fixed ||
        tiling->width <= PXF_MAX(COLUMN_GRAIN, costs->halo[0])) {
        const bool was_shared = tiling->shared;
        tiling->shared = false;
        return was_shared;
    }
    tiling->width = (int32_t)pxf_round_up(tiling->width / 2, COLUMN_GRAIN);
    tiling->columns = parts(tiling->rect.width, tiling->width);
    *tiling = with_bands(*tiling, tiling->bands, 1);
    return true;
}

pxf_rect pxf_tiling_tile(const pxf_tiling *tiling, int32_t task, int32_t index)
{
    int32_t groups = parts(tiling->columns, tiling->across);
    if (index >= tiling->across)
        return (pxf_rect){0};
    pxf_rect tile = {tiling->rect.x + (task % groups * tiling->across + index) * tiling->width,
                     tiling->rect.y + task / groups * tiling->height, tiling->width,
                     tiling->height};
    return pxf_rect_intersect(tile, tiling->rect);
}

/* Running a prepared pass's tiles on the pool. */
#include "base/system.h"
#include "cpu/network/propagate.h"
#include "cpu/network/store.h"
#include "cpu/prepared.h"
#include "cpu/processor.h"
#include "cpu/repack.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A result of this size would only push other things out of the cache. */
enum { STREAM_BYTES = 16 << 20 };

/* Rows that are only moved need no trip through a ring for that, so it pays sooner. */
enum { MOVED_STREAM_BYTES = 10 << 20 };

/* Rows up to this size are allowed under any limit, like the program's own memory. */
enum { UNCOUNTED_BYTES = 4 << 20 };

/* A smaller image takes less time to propagate over than to wake threads for each round. */
enum { SHARED_PROPAGATION_PIXELS = 1 << 18 };

/* What the tasks of one run share. */
typedef struct cpu_run {
    const pxf_cpu_pass *prepared;
    const pxf_view *slots, *output;
    int32_t overwritten_slot;
    bool streams;
    atomic_bool gave_up; /* a shortcut has met a pixel that is not opaque */
} cpu_run;

static bool same_rect(pxf_rect a, pxf_rect b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

static void summarise_tile(const cpu_run *run, pxf_worker *worker, pxf_rect tile)
{
    const pxf_reduce *reduce = run->prepared->network.reduce;
    pxf_tally_clear(worker->tally, reduce);
    pxf_tally_tile(worker->tally, &worker->flow);
    if (pxf_watch_says_stop(&worker->flow.watch))
        return;
    pxf_tally_summarise(worker->tally, reduce,
                        run->output->plane[0].data + pxf_view_offset(run->output, 0,
                                                                     tile.x / tile.width,
                                                                     tile.y / tile.height));
}

static void run_tile(cpu_run *run, pxf_worker *worker, pxf_rect tile)
{
    const pxf_tiling *tiling = &run->prepared->tiling;
    pxf_flow *flow = &worker->flow;
    if (atomic_load_explicit(&run->gave_up, memory_order_relaxed) ||
        pxf_watch_says_stop(&flow->watch))
        return;
    if (!same_rect(flow->tile, tile))
        pxf_flow_lay_out(flow, tile, worker->memory, worker->capacity);
    pxf_flow_start(flow);
    if (tiling->is_fixed) {
        summarise_tile(run, worker, tile);
        return;
    }
    if (flow->network->reduce) {
        pxf_tally_tile(worker->tally, flow);
        return;
    }
    const int32_t after = tiling->rect.x + tiling->rect.width - tile.x - tile.width;
    const pxf_tile_target target = {.view = run->output,
                                    .tile = tile,
                                    .columns_after = tiling->across > 1 ? after : 0,
                                    .streams = run->streams,
                                    .must_be_opaque =
                                        run->prepared->is_shortcut ? run->prepared->pass : NULL};
    if (!pxf_store_tile(flow, &target))
        atomic_store(&run->gave_up, true);
}

static void run_task(void *context, int32_t task, int32_t worker_index)
{
    cpu_run *run = context;
    const pxf_cpu_pass *prepared = run->prepared;
    assert(worker_index < prepared->workers.count);
    pxf_worker *worker = pxf_worker_at(&prepared->workers, worker_index);
    worker->flow.slots = run->slots;
    worker->flow.overwritten_slot = run->overwritten_slot;
    worker->flow.watch = prepared->watch;

    const uint64_t mode = pxf_float_mode_enter();
    pxf_rect tile;
    for (int32_t i = 0; !pxf_rect_empty(tile = pxf_tiling_tile(&prepared->tiling, task, i)); i++)
        run_tile(run, worker, tile);
    pxf_float_mode_leave(mode);
    if (run->streams)
        pxf_streams_finish();
}

/* The bytes of rows that the largest tile takes. */
static size_t measure_tiles(const pxf_tiling *tiling, pxf_worker *worker)
{
    size_t most = 0;
    pxf_rect tile;
    for (int32_t task = 0; task < tiling->tasks; task++) {
        for (int32_t i = 0; !pxf_rect_empty(tile = pxf_tiling_tile(tiling, task, i)); i++) {
            const size_t bytes =
                pxf_flow_lay_out(&worker->flow, tile, worker->memory, worker->capacity);
            most = PXF_MAX(most, bytes);
        }
    }
    return most;
}

static int32_t workers_for(const pxf_cpu_pass *prepared, const pxf_tiling *tiling)
{
    return tiling->shared ? pxf_pool_threads(prepared->pool) : 1;
}

void pxf_cpu_limit_rows(pxf_cpu_pass *prepared, uint64_t bytes)
{
    for (pxf_cpu_pass *one = prepared; one; one = one->shortcut)
        one->row_limit = PXF_MAX(bytes, UNCOUNTED_BYTES);
}

void pxf_cpu_watch(pxf_cpu_pass *prepared, pxf_watch watch)
{
    for (pxf_cpu_pass *one = prepared; one; one = one->shortcut)
        one->watch = watch;
}

/* Cuts `rect` into tiles and makes room for them, unless the latest run has done so. */
static pxf_status plan_tiles(pxf_cpu_pass *prepared, pxf_rect rect, pxf_error *error)
{
    if (same_rect(prepared->tiling.rect, rect))
        return PXF_OK;
    pxf_tiling tiling = pxf_tiling_for(&prepared->costs, rect, pxf_pool_threads(prepared->pool));
    const pxf_reduce *reduce = prepared->network.reduce;
    if (reduce && reduce->tiles[0])
        tiling = pxf_tiling_fixed(tiling, reduce->tiles);
    pxf_workers *workers = &prepared->workers;
    prepared->tiling = (pxf_tiling){0};
    if (!pxf_workers_reserve(workers, prepared->rows, &prepared->network,
                             workers_for(prepared, &tiling), 0))
        return pxf_fail_memory(error, "the rows of a pass");
    size_t bytes;
    while ((bytes = measure_tiles(&tiling, pxf_worker_at(workers, 0))) >
           prepared->row_limit / (uint64_t)workers_for(prepared, &tiling))
        if (!pxf_tiling_reduce(&tiling, &prepared->costs))
            return pxf_fail(error, PXF_ERROR_LIMIT,
                            "'%s' holds %.1f MiB of rows at once, and what the memory limit leaves "
                            "is %.1f MiB",
                            prepared->pass->steps, (double)bytes / 0x1p20,
                            (double)prepared->row_limit / 0x1p20);
    if (!pxf_workers_reserve(workers, prepared->rows, &prepared->network,
                             workers_for(prepared, &tiling), bytes))
        return pxf_fail_memory(error, "the rows of a pass");
    prepared->tiling = tiling;
    return PXF_OK;
}

static void run_tasks(cpu_run *run)
{
    const pxf_tiling *tiling = &run->prepared->tiling;
    if (tiling->shared)
        pxf_pool_run(run->prepared->pool, tiling->tasks, run_task, run);
    for (int32_t task = 0; !tiling->shared && task < tiling->tasks; task++)
        run_task(run, task, 0);
}

static void run_reduction(cpu_run *run)
{
    const pxf_workers *workers = &run->prepared->workers;
    const pxf_reduce *reduce = run->prepared->network.reduce;
    const int32_t count = workers_for(run->prepared, &run->prepared->tiling);
    for (int32_t i = 0; i < count; i++)
        pxf_tally_clear(pxf_worker_at(workers, i)->tally, reduce);
    run_tasks(run);
    if (pxf_watch_says_stop(&run->prepared->watch))
        return;
    pxf_tally *total = pxf_worker_at(workers, 0)->tally;
    for (int32_t i = 1; i < count; i++)
        pxf_tally_merge(total, pxf_worker_at(workers, i)->tally, reduce);
    pxf_tally_summarise(total, reduce,
                        run->output->plane[0].data + pxf_view_offset(run->output, 0, 0, 0));
}

static pxf_status run_propagation(pxf_cpu_pass *prepared, cpu_run *run, pxf_error *error)
{
    const pxf_view *view = run->output;
    const bool is_large =
        (int64_t)view->shape.width * view->shape.height >= SHARED_PROPAGATION_PIXELS;
    pxf_propagation_job job = {.rows = prepared->rows,
                               .pool = prepared->pool,
                               .threads = is_large ? pxf_pool_threads(prepared->pool) : 1,
                               .data = view->plane[0].data,
                               .stride = view->plane[0].stride,
                               .width = view->shape.width,
                               .height = view->shape.height};
    const size_t bytes = prepared->network.propagator->scratch_bytes(&job);
    if (bytes > prepared->scratch_bytes) {
        free(prepared->scratch);
        prepared->scratch = pxf_pixels_alloc(bytes);
        prepared->scratch_bytes = prepared->scratch ? bytes : 0;
    }
    if (!(job.scratch = prepared->scratch))
        return pxf_fail_memory(error, "a pass over the whole image");
    run_tasks(run);
    if (!pxf_watch_says_stop(&prepared->watch))
        prepared->network.propagator->run(&job);
    return PXF_OK;
}

/* The input that has the output's memory, or -1. */
static int32_t find_overwritten_slot(const pxf_pass *pass, const pxf_view *slots)
{
    const pxf_view *output = &slots[pxf_pass_sink(pass)->slot];
    for (int32_t i = 0; i < pass->input_count; i++)
        if (slots[pass->input_slots[i]].plane[0].data == output->plane[0].data)
            return pass->input_slots[i];
    return -1;
}

static pxf_status run_pass(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                           bool *is_done, pxf_error *error)
{
    const pxf_stage *sink = pxf_pass_sink(prepared->pass);
    const bool reduces = prepared->network.reduce != NULL;
    PXF_TRY(plan_tiles(
        prepared, reduces ? (pxf_rect){0, 0, sink->input_width, sink->input_height} : rect, error));
    cpu_run run = {.prepared = prepared,
                   .slots = slots,
                   .output = &slots[sink->slot],
                   .overwritten_slot = find_overwritten_slot(prepared->pass, slots)};
    if (reduces) {
        (prepared->tiling.is_fixed ? run_tasks : run_reduction)(&run);
        return PXF_OK;
    }
    if (prepared->network.propagator)
        return run_propagation(prepared, &run, error);
    /* In place, the lines that are written have just been read into the cache. Point code reads
     * and writes at once, which a trip through a ring would turn into one after the other. */
    run.streams =
        run.overwritten_slot < 0 && !prepared->network.is_pointwise &&
        pxf_plane_row_bytes(&run.output->shape, 0, rect.width) * rect.height >=
            (prepared->network.outlets->signal.node->type->has_any_height ? MOVED_STREAM_BYTES
                                                                          : STREAM_BYTES);
    run_tasks(&run);
    *is_done = !run.gave_up;
    return PXF_OK;
}

static pxf_status run_packed(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                             const pxf_clock *clock, bool *is_done, pxf_error *error)
{
    PXF_TRY(pxf_cpu_follow_binding(prepared, slots, clock ? *clock : (pxf_clock){0}, error));
    if (!pxf_needs_repacking(&prepared->network, prepared->pass, slots))
        return run_pass(prepared, slots, rect, is_done, error);
    pxf_view *repacked = pxf_repack(&prepared->network, prepared->pass, slots, rect);
    if (!repacked)
        return pxf_fail_memory(error, "a packed copy of a strided image");
    const pxf_status status = run_pass(prepared, repacked, rect, is_done, error);
    free(repacked);
    return status;
}

pxf_status pxf_cpu_run(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error)
{
    bool is_done = pxf_rect_empty(rect);
    /* In place, there would be no input to start again from. */
    if (!is_done && prepared->shortcut && find_overwritten_slot(prepared->pass, slots) < 0)
        PXF_TRY(run_packed(prepared->shortcut, slots, rect, clock, &is_done, error));
    return is_done ? PXF_OK : run_packed(prepared, slots, rect, clock, &is_done, error);
}

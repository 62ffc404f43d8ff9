/* Preparing a pass, and running its tiles on the pool. */
#include "cpu/network/store.h"
#include "cpu/network/tally.h"
#include "cpu/network/tiling.h"
#include "cpu/primitives/primitives.h"
#include "cpu/processor.h"

#include <stdlib.h>
#include <string.h>

/* A result of this size would only push other things out of the cache. */
enum { STREAM_BYTES = 16 << 20 };

typedef struct worker {
    pxf_ring *rings;
    pxf_tally *tally;
    uint8_t *memory;
} worker;

struct pxf_cpu_pass {
    const pxf_rows *rows;
    pxf_pool *pool;
    const pxf_stage *sink;
    pxf_arena arena;
    pxf_network network;
    pxf_tile_costs costs;

    /* One block, with a part for each worker: its rings, its tally and then its rows. */
    uint8_t *block;
    int32_t workers;
    size_t tally_offset, memory_offset, capacity;
};

typedef struct run {
    const pxf_cpu_pass *pass;
    const pxf_view *slots;
    pxf_clock clock;
    pxf_tiling tiling;
    bool streams;
} run;

static worker worker_of(const pxf_cpu_pass *pass, int32_t index)
{
    uint8_t *part = pass->block + index * (pass->memory_offset + pass->capacity);
    return (worker){(pxf_ring *)part, (pxf_tally *)(part + pass->tally_offset),
                    part + pass->memory_offset};
}

/* What is there need not be kept. */
static bool reserve(pxf_cpu_pass *pass, int32_t workers, size_t capacity)
{
    if (pass->block && workers <= pass->workers && capacity <= pass->capacity)
        return true;
    workers = PXF_MAX(workers, pass->workers);
    capacity = PXF_MAX(capacity, pass->capacity);
    size_t bytes;
    void *block;
    if (__builtin_mul_overflow(pass->memory_offset + capacity, (size_t)workers, &bytes) ||
        posix_memalign(&block, 64, bytes) != 0)
        return false;
    free(pass->block);
    pass->block = block;
    pass->workers = workers;
    pass->capacity = capacity;
    return true;
}

pxf_status pxf_cpu_prepare(const pxf_cpu *cpu, pxf_pool *pool, const pxf_pass *pass,
                           pxf_cpu_pass **prepared, pxf_error *error)
{
    *prepared = NULL;
    const pxf_stage *sink = pxf_pass_sink(pass);
    if (!pxf_cpu_primitive_of(sink))
        return pxf_fail(error, PXF_ERROR_DEVICE, "%s needs a GPU device", sink->step);
    pxf_cpu_pass *made = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a pass");
    *made = (pxf_cpu_pass){.rows = &cpu->rows, .pool = pool, .sink = sink};
    bool ready = pxf_build_pass(made->rows, pass, &made->arena, &made->network);
    if (ready) {
        const pxf_reduce *reduce = made->network.reduce;
        made->costs = pxf_network_costs(&made->network, sink->input_width, sink->input_height);
        made->tally_offset = pxf_round_up(made->network.node_count * sizeof(pxf_ring), 64);
        made->memory_offset =
            made->tally_offset + pxf_round_up(reduce ? pxf_tally_bytes(reduce) : 0, 64);
        ready = reserve(made, 1, 0);
    }
    if (!ready) {
        pxf_cpu_release(made);
        return pxf_fail_memory(error, "a pass");
    }
    *prepared = made;
    return PXF_OK;
}

void pxf_cpu_release(pxf_cpu_pass *prepared)
{
    if (prepared) {
        pxf_arena_free(&prepared->arena);
        free(prepared->block);
    }
    free(prepared);
}

static pxf_flow flow_of(const run *job, const worker *self)
{
    const pxf_cpu_pass *pass = job->pass;
    return (pxf_flow){pass->rows, pass->network.nodes, pass->network.node_count,
                      job->slots, job->clock,          self->rings,
                      NULL};
}

static size_t lay_out(const run *job, pxf_flow *flow, pxf_rect tile, uint8_t *memory)
{
    const pxf_network *network = &job->pass->network;
    pxf_flow_reset(flow);
    for (int32_t i = 0; i < network->outlet_count; i++)
        pxf_flow_ask(flow, network->outlets[i].signal.node,
                     pxf_outlet_rect(&network->outlets[i], tile));
    return pxf_flow_lay_out(flow, memory, job->pass->capacity);
}

static void run_tile(const run *job, const worker *self, pxf_rect tile)
{
    const pxf_network *network = &job->pass->network;
    const pxf_reduce *reduce = job->pass->network.reduce;
    pxf_flow flow = flow_of(job, self);
    const pxf_rect *all = &job->tiling.rect;
    const pxf_tile_target target = {
        .view = &job->slots[job->pass->sink->slot],
        .tile = tile,
        .columns_after = job->tiling.across > 1 ? all->x + all->width - tile.x - tile.width : 0,
        .streams = job->streams};
    lay_out(job, &flow, tile, self->memory);
    for (int32_t y = tile.y; y < tile.y + tile.height; y++) {
        for (int32_t i = 0; i < network->outlet_count; i++) {
            const pxf_outlet *outlet = &network->outlets[i];
            if (reduce)
                pxf_tally_add(self->tally, reduce, flow.rows,
                              pxf_flow_row(&flow, &outlet->signal, tile.x, y),
                              (size_t)tile.width * outlet->signal.node->step);
            else if (!(y & outlet->shift[1]))
                pxf_store_row(&flow, &target, outlet, i, y);
        }
    }
}

static void run_task(void *context, int32_t task, int32_t worker_index)
{
    const run *job = context;
    worker self = worker_of(job->pass, worker_index);
    uint64_t mode = pxf_float_mode_enter();
    pxf_rect tile;
    for (int32_t i = 0; !pxf_rect_empty(tile = pxf_tiling_tile(&job->tiling, task, i)); i++)
        run_tile(job, &self, tile);
    pxf_float_mode_leave(mode);
    if (job->streams)
        pxf_streams_finish();
}

static size_t largest_tile(const run *job)
{
    worker self = worker_of(job->pass, 0);
    pxf_flow flow = flow_of(job, &self);
    size_t most = 0;
    pxf_rect tile;
    for (int32_t task = 0; task < job->tiling.tasks; task++) {
        for (int32_t i = 0; !pxf_rect_empty(tile = pxf_tiling_tile(&job->tiling, task, i)); i++) {
            size_t bytes = lay_out(job, &flow, tile, NULL);
            most = PXF_MAX(most, bytes);
        }
    }
    return most;
}

pxf_status pxf_cpu_run(pxf_cpu_pass *prepared, const pxf_view *slots, pxf_rect rect,
                       const pxf_clock *clock, pxf_error *error)
{
    const pxf_reduce *reduce = prepared->network.reduce;
    const pxf_view *output = &slots[prepared->sink->slot];
    if (pxf_rect_empty(rect))
        return PXF_OK;
    if (reduce)
        rect = (pxf_rect){0, 0, prepared->sink->input_width, prepared->sink->input_height};
    int32_t threads = pxf_pool_threads(prepared->pool);
    run job = {prepared, slots, clock ? *clock : (pxf_clock){0},
               pxf_tiling_for(&prepared->costs, rect, threads),
               !reduce && pxf_plane_row_bytes(&output->shape, 0, rect.width) * rect.height >=
                              STREAM_BYTES};
    int32_t workers = job.tiling.shared ? threads : 1;
    if (!reserve(prepared, workers, largest_tile(&job)))
        return pxf_fail_memory(error, "the rows of a pass");

    for (int32_t i = 0; reduce && i < workers; i++)
        pxf_tally_clear(worker_of(prepared, i).tally, reduce);
    if (job.tiling.shared)
        pxf_pool_run(prepared->pool, job.tiling.tasks, run_task, &job);
    for (int32_t task = 0; !job.tiling.shared && task < job.tiling.tasks; task++)
        run_task(&job, task, 0);
    if (reduce) {
        pxf_tally *tally = worker_of(prepared, 0).tally;
        for (int32_t i = 1; i < workers; i++)
            pxf_tally_merge(tally, worker_of(prepared, i).tally, reduce);
        pxf_tally_summarise(tally, reduce,
                            output->plane[0].data + pxf_view_offset(output, 0, 0, 0));
    }
    return PXF_OK;
}

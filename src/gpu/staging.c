#include "gpu/staging.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECES_IN_RING = 4,
    RINGS_IN_LIMIT = 16, /* a ring gets this part of a limit on memory, before it is rounded up */
    SMALLEST_RING = 256 << 10,
    PIECE_ALIGN = 256,
    MAX_CROSSINGS = 64,
};

/* A transfer to or from a piece of the ring, which the device may not have finished. */
typedef struct crossing {
    pxf_copy_region pinned;
    size_t bytes;
    pxf_extent extent;
    void *fence;
    /* A download has one of these two, and an upload neither. */
    pxf_host_rows target;
    pxf_piece unpacked;
} crossing;

typedef struct pxf_staging {
    pxf_memory *ring;
    size_t head;
    crossing crossings[MAX_CROSSINGS];
    int32_t oldest, count;
} pxf_staging;

typedef struct row_copy {
    pxf_host_rows from, to;
    pxf_extent extent;
    int32_t rows_per_task;
} row_copy;

static pxf_strided from_row(pxf_host_rows rows, int32_t first)
{
    return (pxf_strided){rows.data + first * rows.stride, rows.stride, rows.pixel_stride,
                         rows.channel_stride};
}

static void copy_some_rows(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const row_copy *copy = context;
    int32_t first = index * copy->rows_per_task;
    int32_t rows = PXF_MIN(copy->rows_per_task, copy->extent.rows - first);
    if (copy->from.pixel_stride || copy->to.pixel_stride) {
        pxf_samples_copy(from_row(copy->from, first), from_row(copy->to, first),
                         copy->from.pixel_stride ? copy->from.format : copy->to.format,
                         copy->extent.width, rows);
        return;
    }
    size_t bytes = copy->extent.row_bytes;
    if (copy->from.stride == (ptrdiff_t)bytes && copy->to.stride == (ptrdiff_t)bytes) {
        bytes *= (size_t)rows;
        rows = 1;
    }
    for (int32_t row = first; row < first + rows; row++)
        memcpy(copy->to.data + row * copy->to.stride, copy->from.data + row * copy->from.stride,
               bytes);
}

static void copy_rows(pxf_pool *pool, pxf_host_rows from, pxf_host_rows to, pxf_extent extent)
{
    row_copy copy = {from, to, extent, extent.rows};
    if (pool)
        copy.rows_per_task = (int32_t)(PXF_COPY_TASK_BYTES / extent.row_bytes) + 1;
    if (copy.rows_per_task >= extent.rows)
        copy_some_rows(&copy, 0, 0);
    else
        pxf_pool_run(pool, (extent.rows - 1) / copy.rows_per_task + 1, copy_some_rows, &copy);
}

static pxf_host_rows on_host(pxf_copy_region piece)
{
    return (pxf_host_rows){.data = piece.memory->host + piece.offset,
                           .stride = (ptrdiff_t)piece.stride};
}

static crossing *crossing_at(pxf_staging *staging, int32_t age)
{
    return &staging->crossings[(staging->oldest + age) % MAX_CROSSINGS];
}

/* Waits for the oldest crossings, and goes on after a failure so that no fence is lost. */
static pxf_status complete(pxf_queue *queue, int32_t count, pxf_error *error)
{
    pxf_staging *staging = queue->staging;
    pxf_status status = PXF_OK;
    for (int32_t i = 0; i < count; i++) {
        const crossing *oldest = crossing_at(staging, 0);
        pxf_status waited = queue->gpu->driver->wait(queue, oldest->fence, error);
        if (waited != PXF_OK)
            status = waited;
        else if (oldest->target.data)
            copy_rows(queue->gpu->pool, on_host(oldest->pinned), oldest->target, oldest->extent);
        else if (oldest->unpacked.copy)
            oldest->unpacked.copy(queue->gpu->pool, &oldest->unpacked,
                                  on_host(oldest->pinned).data);
        staging->oldest = (staging->oldest + 1) % MAX_CROSSINGS;
        staging->count--;
    }
    return status;
}

pxf_status pxf_staging_drain(pxf_queue *queue, pxf_error *error)
{
    return queue->staging ? complete(queue, queue->staging->count, error) : PXF_OK;
}

/* Pinning is slow, so a queue that moves little gets a small ring. */
static pxf_status grow_ring(pxf_queue *queue, size_t piece_bytes, pxf_error *error)
{
    if (!queue->staging && !(queue->staging = calloc(1, sizeof *queue->staging)))
        return pxf_fail_memory(error, "a staging ring");
    pxf_staging *staging = queue->staging;
    size_t wanted = SMALLEST_RING;
    while (wanted < piece_bytes * PIECES_IN_RING)
        wanted *= 2;
    if (staging->ring && staging->ring->bytes >= wanted)
        return PXF_OK;
    PXF_TRY(pxf_staging_drain(queue, error));
    pxf_memory_destroy(queue, staging->ring);
    staging->head = 0;
    void *host;
    return pxf_memory_create_pinned(queue, wanted, &staging->ring, &host, error);
}

static size_t piece_limit(const pxf_gpu *gpu)
{
    const uint64_t share = gpu->max_memory / RINGS_IN_LIMIT / PIECES_IN_RING;
    return share ? (size_t)PXF_MIN(share, PXF_PIECE_BYTES) : PXF_PIECE_BYTES;
}

/* Makes room for the next piece of `left`, and describes it in the crossing after the newest. */
static pxf_status reserve(pxf_queue *queue, size_t stride, pxf_extent left, crossing **next,
                          pxf_error *error)
{
    PXF_TRY(pxf_queue_refuse_capture(queue, "a copy to or from the host's memory", error));
    left.rows = (int32_t)PXF_MIN((size_t)left.rows, PXF_MAX(piece_limit(queue->gpu) / stride, 1));
    size_t bytes = pxf_round_up(stride * (size_t)left.rows, PIECE_ALIGN);
    PXF_TRY(grow_ring(queue, bytes, error));
    pxf_staging *staging = queue->staging;
    size_t offset = staging->head + bytes <= staging->ring->bytes ? staging->head : 0;
    int32_t in_the_way = staging->count == MAX_CROSSINGS;
    for (int32_t age = 0; age < staging->count; age++) {
        const crossing *other = crossing_at(staging, age);
        if (other->pinned.offset < offset + bytes && offset < other->pinned.offset + other->bytes)
            in_the_way = age + 1;
    }
    PXF_TRY(complete(queue, in_the_way, error));
    staging->head = offset + bytes;
    *next = crossing_at(staging, staging->count);
    **next = (crossing){.pinned = {.memory = staging->ring, .offset = offset, .stride = stride},
                        .bytes = bytes,
                        .extent = left};
    return PXF_OK;
}

/* Starts the crossing that `reserve` described. */
static pxf_status start_crossing(pxf_queue *queue, crossing *next, const pxf_copy_region *device,
                                 pxf_extent moved, bool upload, pxf_error *error)
{
    PXF_TRY(queue->gpu->driver->copy(queue, upload ? &next->pinned : device,
                                     upload ? device : &next->pinned, moved, &next->fence, error));
    queue->staging->count++;
    return PXF_OK;
}

/* Rows that are staged at the buffer's own stride cross in one run, gaps and all. */
static bool takes_gaps(const pxf_copy_region *device, pxf_extent extent)
{
    return !pxf_memory_is_texture(device->memory) && extent.rows > 1 &&
           !pxf_region_is_strided(device, extent) && device->stride <= 2 * extent.row_bytes + 512;
}

static pxf_status transfer(pxf_queue *queue, pxf_host_rows host, pxf_copy_region device,
                           pxf_extent left, bool upload, bool gaps, pxf_error *error)
{
    while (left.rows > 0) {
        crossing *next;
        PXF_TRY(reserve(queue, gaps ? device.stride : left.row_bytes, left, &next, error));
        pxf_extent moved = next->extent;
        if (gaps)
            moved = pxf_run_of((size_t)(moved.rows - 1) * device.stride + moved.row_bytes);
        if (upload)
            copy_rows(queue->gpu->pool, host, on_host(next->pinned), next->extent);
        else
            next->target = host;
        PXF_TRY(start_crossing(queue, next, &device, moved, upload, error));
        int32_t rows = next->extent.rows;
        left.rows -= rows;
        host.data += left.rows ? rows * host.stride : 0;
        device.offset += (size_t)rows * device.stride;
        device.y += rows;
    }
    return PXF_OK;
}

pxf_status pxf_staging_upload(pxf_queue *queue, pxf_host_rows from, pxf_copy_region to,
                              pxf_extent extent, bool spare_gaps, pxf_error *error)
{
    PXF_TRY(pxf_staging_settle(queue, from, extent, error));
    return transfer(queue, from, to, extent, true, spare_gaps && takes_gaps(&to, extent), error);
}

pxf_status pxf_staging_download(pxf_queue *queue, pxf_copy_region from, pxf_host_rows to,
                                pxf_extent extent, pxf_error *error)
{
    return transfer(queue, to, from, extent, false, takes_gaps(&from, extent), error);
}

static pxf_byte_range span_of(pxf_host_rows rows, pxf_extent extent)
{
    if (rows.pixel_stride)
        return pxf_samples_range(from_row(rows, 0), rows.format, extent.width, extent.rows);
    return pxf_rows_range(rows.data, rows.stride, extent.row_bytes, extent.rows);
}

pxf_status pxf_staging_settle(pxf_queue *queue, pxf_host_rows rows, pxf_extent extent,
                              pxf_error *error)
{
    pxf_byte_range touched = span_of(rows, extent);
    for (int32_t count = queue->staging ? queue->staging->count : 0; count > 0; count--) {
        const crossing *other = crossing_at(queue->staging, count - 1);
        if (!other->target.data)
            continue;
        if (pxf_ranges_overlap(span_of(other->target, other->extent), touched))
            return complete(queue, count, error);
    }
    return PXF_OK;
}

pxf_status pxf_staging_move(pxf_queue *queue, const pxf_piece *piece, pxf_error *error)
{
    assert(piece->bytes > 0 && piece->bytes <= PXF_PIECE_BYTES);
    crossing *next;
    PXF_TRY(reserve(queue, piece->bytes, pxf_run_of(piece->bytes), &next, error));
    pxf_copy_region device = {
        .memory = piece->buffer, .offset = piece->offset, .stride = piece->bytes};
    if (piece->upload)
        piece->copy(queue->gpu->pool, piece, on_host(next->pinned).data);
    else
        next->unpacked = *piece;
    return start_crossing(queue, next, &device, next->extent, piece->upload, error);
}

void pxf_staging_destroy(pxf_queue *queue)
{
    pxf_staging *staging = queue->staging;
    if (!staging)
        return;
    for (int32_t age = 0; queue->depth > 0 && age < staging->count; age++)
        queue->gpu->driver->wait(queue, crossing_at(staging, age)->fence, NULL);
    pxf_memory_destroy(queue, staging->ring);
    free(staging);
    queue->staging = NULL;
}

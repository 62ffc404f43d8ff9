#include "gpu/parcels.h"

#include "gpu/staging.h"

#include <assert.h>

static size_t offset_of(const pxf_parcel *parcel)
{
    return parcel->inside.plane[0].offset;
}

/* From the start of `first` to the end of `last`. */
static size_t bytes_between(const pxf_parcel *first, const pxf_parcel *last)
{
    assert(last->inside.memory == first->inside.memory && offset_of(last) >= offset_of(first));
    return offset_of(last) + last->bytes - offset_of(first);
}

/* A run of host parcels, and its copy in pinned memory. Each task takes a band of one parcel. */
typedef struct packing {
    const pxf_parcel *parcels;
    uint8_t *pinned;
    pxf_direction direction;
    int32_t bands;
} packing;

static void copy_band(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const packing *job = context;
    const pxf_parcel *parcel = &job->parcels[index / job->bands];
    pxf_view staged = parcel->inside;
    staged.memory = NULL;
    for (int32_t plane = 0; plane < PXF_MAX_PLANES; plane++)
        staged.plane[plane].offset -= offset_of(job->parcels);
    pxf_view_attach(&staged, job->pinned);
    /* Even, for subsampled chroma. */
    pxf_rect band = staged.valid;
    band.height = (int32_t)pxf_round_up((size_t)((band.height - 1) / job->bands) + 1, 2);
    band.y += index % job->bands * band.height;
    band = pxf_rect_intersect(band, staged.valid);
    if (pxf_rect_empty(band))
        return;
    if (job->direction == PXF_INWARD)
        pxf_view_copy(&parcel->outside, &staged, band);
    else
        pxf_view_copy(&staged, &parcel->outside, band);
}

static void copy_run(pxf_pool *pool, const pxf_piece *piece, uint8_t *pinned)
{
    int32_t tasks = (int32_t)(piece->bytes / PXF_COPY_TASK_BYTES);
    packing job = {piece->contents, pinned, piece->upload ? PXF_INWARD : PXF_OUTWARD,
                   tasks / piece->count + 1};
    if (pool && tasks > 0)
        pxf_pool_run(pool, piece->count * job.bands, copy_band, &job);
    else
        for (int32_t index = 0; index < piece->count * job.bands; index++)
            copy_band(&job, index, 0);
}

/* How many parcels from the first on are on the host, and fit in one piece of the staging ring. */
static int32_t run_length(const pxf_parcel *parcels, size_t count)
{
    int32_t length = 0;
    while ((size_t)length < count && !parcels[length].outside.memory &&
           bytes_between(parcels, &parcels[length]) <= PXF_PIECE_BYTES)
        length++;
    return length;
}

static pxf_status move_run(pxf_queue *queue, const pxf_parcel *parcels, int32_t length,
                           pxf_direction direction, pxf_error *error)
{
    pxf_piece piece = {.buffer = parcels->inside.memory,
                       .offset = offset_of(parcels),
                       .bytes = bytes_between(parcels, &parcels[length - 1]),
                       .upload = direction == PXF_INWARD,
                       .contents = parcels,
                       .count = length,
                       .copy = copy_run};
    PXF_TRY(pxf_buffer_check(queue, piece.buffer, piece.offset, piece.bytes, error));
    return pxf_staging_move(queue, &piece, error);
}

static pxf_status move_one(pxf_queue *queue, const pxf_parcel *parcel, pxf_direction direction,
                           pxf_error *error)
{
    const pxf_view *from = direction == PXF_INWARD ? &parcel->outside : &parcel->inside;
    const pxf_view *to = direction == PXF_INWARD ? &parcel->inside : &parcel->outside;
    if (!parcel->verbatim)
        return pxf_queue_copy(queue, from, to, parcel->inside.valid, error);
    /* As one run of bytes, padding and all: one command, however many rows and planes it has. */
    pxf_copy_region source = {
        .memory = from->memory, .offset = from->plane[0].offset, .stride = parcel->bytes};
    pxf_copy_region target = {
        .memory = to->memory, .offset = to->plane[0].offset, .stride = parcel->bytes};
    PXF_TRY(pxf_buffer_check(queue, source.memory, source.offset, parcel->bytes, error));
    PXF_TRY(pxf_buffer_check(queue, target.memory, target.offset, parcel->bytes, error));
    return queue->gpu->driver->copy(queue, &source, &target, pxf_run_of(parcel->bytes), NULL,
                                    error);
}

pxf_status pxf_queue_move(pxf_queue *queue, const pxf_parcel *parcels, size_t count,
                          pxf_direction direction, pxf_error *error)
{
    for (size_t done = 0; done < count;) {
        int32_t length = run_length(parcels + done, count - done);
        PXF_TRY(length ? move_run(queue, parcels + done, length, direction, error)
                       : move_one(queue, parcels + done, direction, error));
        done += (size_t)PXF_MAX(length, 1);
    }
    return PXF_OK;
}

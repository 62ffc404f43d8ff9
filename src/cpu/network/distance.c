/* Squared distances to the nearest zero. Each band finds its own zeros, those are carried to the
 * bands above and below, and each band can then be finished by itself. */
#include "cpu/network/propagate.h"

/* The scratch is rows of floats: two for each border of a band, and then two for each thread. */
static size_t row_floats(const pxf_propagation_job *job)
{
    return pxf_round_up((size_t)job->width, PXF_DISTANCE_BLOCK) + (size_t)2 * PXF_DISTANCE_BLOCK;
}

static int32_t band_count(const pxf_propagation_job *job)
{
    return (job->height + PXF_DISTANCE_BAND - 1) / PXF_DISTANCE_BAND;
}

static size_t scratch_bytes(const pxf_propagation_job *job)
{
    return 2 * row_floats(job) * sizeof(float) * (size_t)(band_count(job) + 1 + job->threads);
}

static float *scratch_row(const pxf_propagation_job *job, int32_t pair, bool is_second)
{
    return (float *)(void *)job->scratch + (2 * (size_t)pair + is_second) * row_floats(job);
}

/* How far the nearest zero is on each side of the border at the top of a band. */
static float *above(const pxf_propagation_job *job, int32_t band)
{
    return scratch_row(job, band, false);
}

static float *below(const pxf_propagation_job *job, int32_t band)
{
    return scratch_row(job, band, true);
}

static pxf_distance_band band_at(const pxf_propagation_job *job, int32_t index)
{
    const int32_t top = index * PXF_DISTANCE_BAND;
    return (pxf_distance_band){.data = job->data + top * job->stride,
                               .stride = job->stride,
                               .width = job->width,
                               .height = PXF_MIN(job->height - top, PXF_DISTANCE_BAND)};
}

static void find_zeros(void *context, int32_t index, int32_t worker)
{
    (void)worker;
    const pxf_propagation_job *job = context;
    pxf_distance_band band = band_at(job, index);
    band.above = above(job, index + 1);
    band.below = below(job, index);
    job->rows->find_zeros(&band);
}

static void finish_band(void *context, int32_t index, int32_t worker)
{
    const pxf_propagation_job *job = context;
    pxf_distance_band band = band_at(job, index);
    band.above = above(job, index);
    band.below = below(job, index + 1);
    band.row = scratch_row(job, band_count(job) + 1 + worker, false);
    band.nearest = (int32_t *)(void *)scratch_row(job, band_count(job) + 1 + worker, true);
    job->rows->square_distances(&band);
}

static void run(const pxf_propagation_job *given)
{
    pxf_propagation_job job = *given;
    const int32_t bands = band_count(&job);
    const size_t width = (size_t)job.width;
    for (size_t x = 0; x < row_floats(&job); x++)
        above(&job, 0)[x] = below(&job, bands)[x] = PXF_ENDLESS_COLUMN;
    pxf_propagation_run_tasks(&job, bands, find_zeros, &job);
    for (int32_t i = 1; i < bands; i++) {
        job.rows->carry_distances(above(&job, i), above(&job, i - 1), PXF_DISTANCE_BAND, width);
        job.rows->carry_distances(below(&job, bands - i), below(&job, bands - i + 1),
                                  PXF_DISTANCE_BAND, width);
    }
    pxf_propagation_run_tasks(&job, bands, finish_band, &job);
}

const pxf_propagator pxf_distance_propagator = {scratch_bytes, run};

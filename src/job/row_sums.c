#include "job/row_sums.h"

#include <assert.h>
#include <pixfuse/device.h>
#include <stdlib.h>

static size_t open_rows(const pxf_resample_axis *axis)
{
    return (size_t)PXF_MIN(axis->to, PXF_OPEN_SUMS);
}

uint64_t pxf_row_sums_bytes(const pxf_image *rows, const pxf_resample_axis *axis)
{
    return pxf_image_row_bytes(rows) *
           (axis->to + open_rows(axis) * sizeof(double) / sizeof(float));
}

pxf_status pxf_row_sums_open(pxf_row_sums *sums, const pxf_image *rows,
                             const pxf_resample_axis *axis, pxf_error *error)
{
    assert(rows->type == PXF_F32 && axis->taps > 1 && axis->step == 1 && axis->offset == 0);
    *sums = (pxf_row_sums){.axis = *axis,
                           .result = pxf_image_shape(rows),
                           .samples = pxf_image_row_bytes(rows) / sizeof(float)};
    sums->result.height = axis->to;
    sums->totals = calloc(open_rows(axis) * sums->samples, sizeof *sums->totals);
    if (!sums->totals)
        return pxf_fail_memory(error, "the sums of a shrink");
    return pxf_image_create(NULL, PXF_ON_HOST, &sums->result, error);
}

static double *totals_of(const pxf_row_sums *sums, int32_t result)
{
    return sums->totals + (size_t)(result % PXF_OPEN_SUMS) * sums->samples;
}

static void finish_oldest(pxf_row_sums *sums)
{
    const int32_t result = sums->first_open++;
    double *totals = totals_of(sums, result), *weight = &sums->weights[result % PXF_OPEN_SUMS];
    float *row = (float *)((uint8_t *)sums->result.data + sums->result.stride * result);
    for (size_t i = 0; i < sums->samples; i++) {
        row[i] = (float)(totals[i] / *weight);
        totals[i] = 0;
    }
    *weight = 0;
}

void pxf_row_sums_add(pxf_row_sums *sums, const float *row)
{
    const pxf_resample_axis *axis = &sums->axis;
    const int32_t y = sums->next_row++;
    for (int32_t r = sums->first_open; r < axis->to && pxf_resample_first(axis, r) <= y; r++) {
        const double weight = pxf_resample_raw_weight(axis, r, y);
        if (weight == 0)
            continue;
        assert(r - sums->first_open < PXF_OPEN_SUMS);
        double *totals = totals_of(sums, r);
        for (size_t i = 0; i < sums->samples; i++)
            totals[i] += weight * row[i];
        sums->weights[r % PXF_OPEN_SUMS] += weight;
    }
    while (sums->first_open < axis->to &&
           pxf_resample_first(axis, sums->first_open) + axis->taps == sums->next_row)
        finish_oldest(sums);
}

void pxf_row_sums_close(pxf_row_sums *sums)
{
    free(sums->totals);
    pxf_image_destroy(&sums->result);
}

/* Scales an image down its columns by adding its rows up as they come, so that none is held. */
#ifndef PXF_JOB_ROW_SUMS_H
#define PXF_JOB_ROW_SUMS_H

#include "base/image.h"
#include "plan/resample.h"

/* A source row counts in no more results than this: the lobes of a kernel, and at the image's edge
 * half as many again. */
enum { PXF_OPEN_SUMS = 12 };

typedef struct pxf_row_sums {
    pxf_resample_axis axis;
    pxf_image result; /* of floats; whole once every row has been added */
    size_t samples;   /* in a row */
    int32_t next_row, first_open;
    /* Result r is open from its first tap to its last, and has place r % PXF_OPEN_SUMS in both. */
    double *totals, weights[PXF_OPEN_SUMS];
} pxf_row_sums;

/* What the sums take for rows of this shape, which has floats. */
uint64_t pxf_row_sums_bytes(const pxf_image *rows, const pxf_resample_axis *axis);

/* For an axis that shrinks. Close the sums whatever the result. */
pxf_status pxf_row_sums_open(pxf_row_sums *sums, const pxf_image *rows,
                             const pxf_resample_axis *axis, pxf_error *error);
void pxf_row_sums_add(pxf_row_sums *sums, const float *row);
void pxf_row_sums_close(pxf_row_sums *sums);

#endif

/* Fills in one instruction set's table, file by file. */
#include "cpu/rows/vector.h"

void AT_LEVEL(pxf_rows)(pxf_rows *rows)
{
    rows->lanes = LANES;
    AT_LEVEL(pxf_rows_point)(rows);
    AT_LEVEL(pxf_rows_real_sum)(rows);
    AT_LEVEL(pxf_rows_fixed_sum)(rows);
    AT_LEVEL(pxf_rows_glide)(rows);
    AT_LEVEL(pxf_rows_glide_square)(rows);
    AT_LEVEL(pxf_rows_adjust)(rows);
    AT_LEVEL(pxf_rows_hsv)(rows);
    AT_LEVEL(pxf_rows_alpha)(rows);
    AT_LEVEL(pxf_rows_box)(rows);
    AT_LEVEL(pxf_rows_pixel_sum)(rows);
    AT_LEVEL(pxf_rows_fold)(rows);
    AT_LEVEL(pxf_rows_median_network)(rows);
    AT_LEVEL(pxf_rows_median_counted)(rows);
    AT_LEVEL(pxf_rows_median_histogram)(rows);
    AT_LEVEL(pxf_rows_median_block)(rows);
    AT_LEVEL(pxf_rows_bilateral)(rows);
    AT_LEVEL(pxf_rows_lattice)(rows);
    AT_LEVEL(pxf_rows_paint)(rows);
    AT_LEVEL(pxf_rows_resample_weights)(rows);
    AT_LEVEL(pxf_rows_stretch)(rows);
    AT_LEVEL(pxf_rows_byte_resample)(rows);
    AT_LEVEL(pxf_rows_sparse)(rows);
    AT_LEVEL(pxf_rows_halve)(rows);
    AT_LEVEL(pxf_rows_warp)(rows);
    AT_LEVEL(pxf_rows_ridge)(rows);
    AT_LEVEL(pxf_rows_bits)(rows);
    AT_LEVEL(pxf_rows_distance)(rows);

    AT_LEVEL(pxf_rows_planes)(rows);
    AT_LEVEL(pxf_rows_recode)(rows);
    AT_LEVEL(pxf_rows_shuffle)(rows);
    AT_LEVEL(pxf_rows_tabulate)(rows);
    AT_LEVEL(pxf_rows_lookup)(rows);
}

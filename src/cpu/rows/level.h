/* Names for the parts of the table, of which each instruction set has its own copy. */
#ifndef PXF_CPU_ROWS_LEVEL_H
#define PXF_CPU_ROWS_LEVEL_H

#include "cpu/rows/rows.h"

#define PASTE_(name, level) name##_##level
#define PASTE(name, level) PASTE_(name, level)
#define AT_LEVEL(name) PASTE(name, PXF_LEVEL)

/* For a function whose constant arguments select the code. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 32")

void AT_LEVEL(pxf_rows_point)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_real_sum)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_fixed_sum)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_glide)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_glide_square)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_adjust)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_hsv)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_alpha)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_box)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_pixel_sum)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_fold)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_median_network)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_median_counted)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_median_histogram)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_median_block)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_bilateral)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_lattice)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_paint)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_resample_weights)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_stretch)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_byte_resample)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_sparse)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_halve)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_warp)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_ridge)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_bits)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_distance)(pxf_rows *rows);

void AT_LEVEL(pxf_rows_planes)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_recode)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_shuffle)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_tabulate)(pxf_rows *rows);
void AT_LEVEL(pxf_rows_lookup)(pxf_rows *rows);

#endif

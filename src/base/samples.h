/* Copies of samples between any two arrangements in host memory. */
#ifndef PXF_BASE_SAMPLES_H
#define PXF_BASE_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows of pixels. The strides are in bytes, and those of pixels and channels are both 0 where the
 * samples of a row lie in order without gaps. */
typedef struct pxf_strided {
    uint8_t *data;
    ptrdiff_t stride, pixel_stride, channel_stride;
} pxf_strided;

/* The size of any stride, even one that has not been checked yet. */
static inline ptrdiff_t pxf_distance(ptrdiff_t stride)
{
    return stride >= 0 ? stride : stride > PTRDIFF_MIN ? -stride : PTRDIFF_MAX;
}

typedef struct pxf_pixel_format {
    int32_t samples, sample_bytes;
} pxf_pixel_format;

enum { PXF_SHUFFLE_BYTES = 16 };

/* How to copy a row between two arrangements, worked out once for many rows. It writes no byte but
 * the samples', and reads none but them and short gaps within the row. */
typedef struct pxf_row_copier {
    pxf_pixel_format format;
    ptrdiff_t from_pixel, from_channel, to_pixel, to_channel; /* the strides */
    /* So many pixels at a time go from one window of bytes to another by a shuffle; or 0. The spare
     * bytes of the target's window belong to later pixels, which overwrite them. */
    int32_t shuffled;
    int32_t least_pixels;           /* that must be left, for both windows to lie within the row */
    int32_t from_offset, to_offset; /* of the windows, from their first pixel */
    uint8_t sources[PXF_SHUFFLE_BYTES];
} pxf_row_copier;

/* Looks only at the strides of pixels and channels. */
void pxf_row_copier_init(pxf_row_copier *copier, pxf_strided from, pxf_strided to,
                         pxf_pixel_format format);
void pxf_row_copier_run(const pxf_row_copier *copier, const uint8_t *from, uint8_t *to,
                        int32_t width);

/* The same for several rows. The two may overlap only if neither has a pixel stride. */
void pxf_samples_copy(pxf_strided from, pxf_strided to, pxf_pixel_format format, int32_t width,
                      int32_t rows);

typedef struct pxf_byte_range {
    uintptr_t first, end;
} pxf_byte_range;

/* From the lowest byte of some rows to the highest. The second needs a pixel stride. */
pxf_byte_range pxf_rows_range(const uint8_t *data, ptrdiff_t stride, size_t row_bytes,
                              int32_t rows);
pxf_byte_range pxf_samples_range(pxf_strided at, pxf_pixel_format format, int32_t width,
                                 int32_t rows);

static inline bool pxf_ranges_overlap(pxf_byte_range a, pxf_byte_range b)
{
    return a.first < b.end && b.first < a.end;
}

#endif

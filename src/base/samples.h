/* Copies of samples between any two arrangements in host memory. */
#ifndef PXF_BASE_SAMPLES_H
#define PXF_BASE_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

/* Rows of pixels. The strides are in bytes, and those of pixels and channels are both 0 where the
 * samples of a row lie in order without gaps. */
typedef struct pxf_strided {
    uint8_t *data;
    ptrdiff_t stride, pixel_stride, channel_stride;
} pxf_strided;

typedef struct pxf_pixel_format {
    int32_t samples, sample_bytes;
} pxf_pixel_format;

/* Touches no byte but the samples'. The two may overlap only if both are without gaps. */
void pxf_samples_copy(pxf_strided from, pxf_strided to, pxf_pixel_format format, int32_t width,
                      int32_t rows);

#endif

#include "base/samples.h"

#include <string.h>

/* Inlined for each size, so that the memcpy becomes a move or two. */
static inline void copy_cells_of(size_t bytes, const uint8_t *from, ptrdiff_t from_step,
                                 uint8_t *to, ptrdiff_t to_step, int32_t count)
{
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * to_step, from + i * from_step, bytes);
}

static void copy_cells(size_t bytes, const uint8_t *from, ptrdiff_t from_step, uint8_t *to,
                       ptrdiff_t to_step, int32_t count)
{
    switch (bytes) {
#define SIZE(size)                                                                                 \
    case size:                                                                                     \
        copy_cells_of(size, from, from_step, to, to_step, count);                                  \
        break;
        SIZE(1)
        SIZE(2)
        SIZE(3)
        SIZE(4)
        SIZE(6)
        SIZE(8)
        SIZE(12)
        SIZE(16)
#undef SIZE
    default:
        copy_cells_of(bytes, from, from_step, to, to_step, count);
    }
}

static pxf_strided filled_in(pxf_strided rows, pxf_pixel_format format)
{
    if (!rows.pixel_stride) {
        rows.pixel_stride = (ptrdiff_t)format.samples * format.sample_bytes;
        rows.channel_stride = format.sample_bytes;
    }
    return rows;
}

void pxf_samples_copy(pxf_strided from, pxf_strided to, pxf_pixel_format format, int32_t width,
                      int32_t rows)
{
    const size_t pixel_bytes = (size_t)format.samples * (size_t)format.sample_bytes;
    if (!from.pixel_stride && !to.pixel_stride) {
        for (int32_t y = 0; y < rows; y++)
            memmove(to.data + y * to.stride, from.data + y * from.stride,
                    (size_t)width * pixel_bytes);
        return;
    }
    from = filled_in(from, format);
    to = filled_in(to, format);
    /* A pixel whose samples are in order at both ends moves as one cell. */
    const int32_t cells =
        from.channel_stride == format.sample_bytes && to.channel_stride == format.sample_bytes
            ? 1
            : format.samples;
    const size_t cell_bytes = cells == 1 ? pixel_bytes : (size_t)format.sample_bytes;
    for (int32_t y = 0; y < rows; y++)
        for (int32_t c = 0; c < cells; c++)
            copy_cells(cell_bytes, from.data + y * from.stride + c * from.channel_stride,
                       from.pixel_stride, to.data + y * to.stride + c * to.channel_stride,
                       to.pixel_stride, width);
}

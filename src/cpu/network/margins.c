#include "cpu/network/margins.h"

#include <string.h>

/* A longer margin of one repeated pixel is filled by doubling what is there. */
enum { SHORT_MARGIN = 8 };

/* A pixel has up to 16 bytes. A call of memcpy would cost more than the copy itself. */
static inline void copy_pixel(uint8_t *to, const uint8_t *from, ptrdiff_t bytes)
{
    if (bytes >= 8) {
        memcpy(to, from, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes >= 4) {
        memcpy(to, from, 4);
        memcpy(to + bytes - 4, from + bytes - 4, 4);
    } else {
        to[0] = from[0];
        to[bytes >> 1] = from[bytes >> 1];
        to[bytes - 1] = from[bytes - 1];
    }
}

/* `to` is column `first`, and the `length` pixels from there on are all outside the image. */
static inline void fill_side(const pxf_margins *margins, uint8_t *to, int32_t first, int32_t length,
                             ptrdiff_t stride, int32_t count)
{
    const ptrdiff_t pixel = margins->pixel;
    if (margins->edge == PXF_EDGE_ZERO) {
        for (int32_t y = 0; y < count; y++)
            memset(to + y * stride, 0, length * pixel);
        return;
    }
    const bool repeats = margins->edge == PXF_EDGE_CLAMP;
    const int32_t singly = repeats ? PXF_MIN(length, SHORT_MARGIN) : length;
    for (int32_t i = 0; i < singly; i++) {
        const int32_t x = !repeats    ? pxf_edge_index(margins->edge, first + i, margins->width)
                          : first < 0 ? 0
                                      : first - 1;
        for (int32_t y = 0; y < count; y++)
            copy_pixel(to + y * stride + i * pixel, to + y * stride + (x - first) * pixel, pixel);
    }
    for (ptrdiff_t done = singly; done < length; done *= 2)
        for (int32_t y = 0; y < count; y++)
            memcpy(to + y * stride + done * pixel, to + y * stride,
                   PXF_MIN(done, length - done) * pixel);
}

void pxf_margins_fill(const pxf_margins *given, uint8_t *row, ptrdiff_t stride, int32_t count)
{
    const pxf_margins margins = *given;
    if (margins.left)
        fill_side(&margins, row - (margins.x + margins.left) * margins.pixel, -margins.left,
                  margins.left, stride, count);
    if (margins.right)
        fill_side(&margins, row + (margins.width - margins.x) * margins.pixel, margins.width,
                  margins.right, stride, count);
}

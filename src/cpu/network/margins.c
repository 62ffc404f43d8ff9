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

/* Fills PXF_MARGIN_SPILL bytes beside the pixel at the edge of each row. */
static inline void repeat_in_words(size_t bytes, uint8_t *edge, bool is_left, ptrdiff_t stride,
                                   int32_t count)
{
    const uint64_t ones = UINT64_MAX / (UINT64_MAX >> (64 - 8 * bytes));
    uint8_t *margin = is_left ? edge - PXF_MARGIN_SPILL : edge + bytes;
    for (int32_t y = 0; y < count; y++) {
        uint64_t pixel = 0;
        memcpy(&pixel, edge + y * stride, bytes);
        const uint64_t words[PXF_MARGIN_SPILL / 8] = {pixel * ones, pixel * ones};
        memcpy(margin + y * stride, words, sizeof words);
    }
}

/* The same for a longer margin of four-byte pixels, which it fills exactly. */
static void repeat_quads(const uint8_t *edge, uint8_t *to, int32_t length, ptrdiff_t stride,
                         int32_t count)
{
    const size_t bytes = (size_t)length * sizeof(uint32_t);
    for (int32_t y = 0; y < count; y++) {
        uint32_t pixel;
        memcpy(&pixel, edge + y * stride, sizeof pixel);
        const uint32_t words[PXF_MARGIN_SPILL / 4] = {pixel, pixel, pixel, pixel};
        for (size_t done = 0; done < bytes; done += sizeof words)
            memcpy(to + y * stride + PXF_MIN(done, bytes - sizeof words), words, sizeof words);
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
    const bool fits_words =
        repeats && pixel <= 8 && !(pixel & (pixel - 1)) && length * pixel <= PXF_MARGIN_SPILL;
#pragma GCC unroll 4
    for (ptrdiff_t bytes = 1; bytes <= 8; bytes *= 2)
        if (fits_words && pixel == bytes)
            repeat_in_words(bytes, first < 0 ? to + length * bytes : to - bytes, first < 0, stride,
                            count);
    if (fits_words)
        return;
    if (repeats && pixel == sizeof(uint32_t)) {
        repeat_quads(first < 0 ? to + length * pixel : to - pixel, to, length, stride, count);
        return;
    }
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

/* Medians of integers, one bit at a time from the top: a bit stays set if no more than half of the
 * window lies below the result so far. */
#include "cpu/rows/vector.h"

typedef VECTOR(int8_t, VECTOR_BYTES) vi8;

/* A row is made in runs, so that the copies of its window stay in the first cache. */
enum { MAX_SIDE = 2 * PXF_COUNTED_RADIUS + 1, RUN_BYTES = 1024, PITCH = RUN_BYTES + 3 * 64 };

/* Lanes of either size. Comparisons are signed, and give -1 or 0. */
INLINE vu8 repeated(pxf_element element, int32_t number)
{
    return element == PXF_ELEMENT_U8 ? (vu8){0} + (uint8_t)number
                                     : (vu8)((vu16){0} + (uint16_t)number);
}

INLINE vu8 exceeds(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_U8 ? (vu8)((vi8)a > (vi8)b) : (vu8)((vi16)a > (vi16)b);
}

INLINE vu8 minus(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_U8 ? a - b : (vu8)((vu16)a - (vu16)b);
}

INLINE void find_medians(pxf_element element, vu8 found[UNROLL], const uint8_t *corner,
                         int32_t side, size_t pixel)
{
    const int32_t top = element == PXF_ELEMENT_U8 ? 0x80 : 0x8000;
    EACH (u, UNROLL)
        found[u] = repeated(element, top);
    for (int32_t bit = top; bit; bit >>= 1) {
        vu8 excess[UNROLL];
        EACH (u, UNROLL) {
            found[u] ^= repeated(element, bit);
            excess[u] = repeated(element, -(side * side / 2));
        }
        for (const uint8_t *row = corner; row < corner + side * PITCH; row += PITCH) {
            for (const uint8_t *tap = row; tap < row + side * pixel; tap += pixel) {
                EACH (u, UNROLL)
                    excess[u] = minus(element, excess[u],
                                      exceeds(element, found[u], load(tap, u * VECTOR_BYTES)));
            }
        }
        EACH (u, UNROLL)
            found[u] ^= repeated(element, bit) & exceeds(element, excess[u], (vu8){0});
    }
}

INLINE void median(pxf_element element, void *out, const void *const *in, int32_t radius,
                   int32_t step, size_t count)
{
    _Alignas(64) uint8_t rows[MAX_SIDE * PITCH];
    const int32_t side = 2 * radius + 1;
    const size_t pixel = (size_t)step * pxf_element_bytes(element),
                 bytes = count * pxf_element_bytes(element);
    const vu8 sign = repeated(element, element == PXF_ELEMENT_U8    ? 0x80
                                       : element == PXF_ELEMENT_U16 ? 0x8000
                                                                    : 0);
    for (size_t start = 0; start < bytes; start += RUN_BYTES) {
        const size_t run = PXF_MIN(bytes - start, RUN_BYTES);
        for (int32_t y = 0; y < side; y++)
            for (size_t i = 0; i < run + (side - 1) * pixel; i += VECTOR_BYTES)
                store(rows + y * PITCH, i, load(in[y], start + i) ^ sign);
        for (size_t i = 0; i < run; i += (size_t)UNROLL * VECTOR_BYTES) {
            vu8 found[UNROLL];
            find_medians(element, found, rows + i, side, pixel);
            EACH (u, UNROLL)
                store(out, start + i + u * VECTOR_BYTES, found[u] ^ sign);
        }
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(void *out, const void *const *in, int32_t radius, int32_t step, size_t count) \
    {                                                                                              \
        median(element, out, in, radius, step, count);                                             \
    }
DEFINE(median_u8, PXF_ELEMENT_U8)
DEFINE(median_u16, PXF_ELEMENT_U16)
DEFINE(median_i16, PXF_ELEMENT_I16)

void AT_LEVEL(pxf_rows_median_counted)(pxf_rows *rows)
{
    rows->median_counted[PXF_ELEMENT_U8] = median_u8;
    rows->median_counted[PXF_ELEMENT_U16] = median_u16;
    rows->median_counted[PXF_ELEMENT_I16] = median_i16;
}

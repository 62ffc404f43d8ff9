/* Halving both sides of an image by the mean of each four pixels. */
#include "cpu/rows/vector.h"

INLINE vu8 mean_of_four(pxf_element element, vu8 a, vu8 b, vu8 c, vu8 d)
{
    if (element == PXF_ELEMENT_F32)
        return (vu8)((((vf32)a + (vf32)b) + ((vf32)c + (vf32)d)) * 0.25F);
    /* Each average rounds up. The last is one too high if it and an earlier one both did. */
    const vu8 upper = average(element, a, b), lower = average(element, c, d);
    const vu16 ones = (vu16){0} + (uint16_t)(element == PXF_ELEMENT_U8 ? 0x101 : 1);
    return (vu8)((vu16)average(element, upper, lower) -
                 ((vu16)(((a ^ b) | (c ^ d)) & (upper ^ lower)) & ones));
}

/* Puts the even pixels of each piece at its start, and the odd ones in its second half. */
INLINE vu8 part_pixels(int32_t pixel, vu8 v)
{
    vu8 index;
    EACH (i, VECTOR_BYTES / 2) {
        EACH (k, 2) {
            const int32_t place = (2 * i + k) % PXF_PIECE_BYTES,
                          half = pixel % 3 ? 8 : PXF_PIECE_BYTES;
            index[2 * i + k] = (uint8_t)((place % half / pixel * 2 + place / half) * pixel +
                                         place % half % pixel) &
                               15;
        }
    }
    return pixel >= 8 ? v : shuffle_pieces(v, index);
}

/* Two vectors of each row make one. */
INLINE void halve_evenly(pxf_element element, int32_t pixel, uint8_t *restrict out,
                         const void *const *restrict in, size_t pixels)
{
    for (size_t i = 0; i < pixels * pixel; i += VECTOR_BYTES) {
        vu8 v[2][2];
        EACH (row, 2) {
            const vu8 early = part_pixels(pixel, load(in[row], 2 * i));
            const vu8 late = part_pixels(pixel, load(in[row], 2 * i + VECTOR_BYTES));
            EACH (odd, 2)
                v[row][odd] = zip_pieces(8, early, late, odd);
        }
        store(out, i, order_halves(mean_of_four(element, v[0][0], v[0][1], v[1][0], v[1][1])));
    }
}

/* Each piece makes as many pixels as it holds the left halves of. */
INLINE void halve_by_pieces(pxf_element element, int32_t pixel, uint8_t *restrict out,
                            const void *const *restrict in, size_t pixels)
{
    enum { PIECES = VECTOR_BYTES / PXF_PIECE_BYTES };
    const int32_t made = (PXF_PIECE_BYTES / pixel + 1) / 2 * pixel;
    for (size_t i = 0; i < pixels * pixel; i += (size_t)PIECES * made) {
        vu8 v[4];
        EACH (k, 4)
            v[k] = load_pieces(at(in[k / 2], 2 * i + k % 2 * pixel), 2 * made);
        const vu8 mean = mean_of_four(element, v[0], v[1], v[2], v[3]);
        store_pieces(out + i, made, made > pixel ? part_pixels(pixel, mean) : mean);
    }
}

INLINE void halve(pxf_element element, int32_t step, uint8_t *out, const void *const *in,
                  size_t pixels)
{
    const int32_t pixel = step * pxf_element_bytes(element);
    if (step == 3 || pixel == PXF_PIECE_BYTES)
        halve_by_pieces(element, pixel, out, in, pixels);
    else
        halve_evenly(element, pixel, out, in, pixels);
}

#define DEFINE(name, element)                                                                      \
    static void name(uint8_t *out, const void *const *in, int32_t step, size_t pixels)             \
    {                                                                                              \
        EACH (k, PXF_MAX_CHANNELS) {                                                               \
            if (step == k + 1)                                                                     \
                halve(element, k + 1, out, in, pixels);                                            \
        }                                                                                          \
    }
DEFINE(halve_u8, PXF_ELEMENT_U8)
DEFINE(halve_u16, PXF_ELEMENT_U16)
DEFINE(halve_f32, PXF_ELEMENT_F32)

void AT_LEVEL(pxf_rows_halve)(pxf_rows *rows)
{
    rows->halve[PXF_ELEMENT_U8] = halve_u8;
    rows->halve[PXF_ELEMENT_U16] = halve_u16;
    rows->halve[PXF_ELEMENT_F32] = halve_f32;
}

/* Linear interpolation between samples on a lattice. */
#include "cpu/rows/vector.h"

INLINE vu8 mean_of_two(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_F32 ? (vu8)(((vf32)a + (vf32)b) * 0.5F) : average(element, a, b);
}

/* Means of means round up twice. That is once too often where both had something to round. */
INLINE vu8 mean_of_four(pxf_element element, vu8 a, vu8 b, vu8 c, vu8 d)
{
    const vu8 first = mean_of_two(element, a, b), second = mean_of_two(element, c, d);
    const vu8 mean = mean_of_two(element, first, second);
    const vu8 excess = ((a ^ b) | (c ^ d)) & (first ^ second);
    return element == PXF_ELEMENT_F32  ? mean
           : element == PXF_ELEMENT_U8 ? mean - (excess & 1)
                                       : (vu8)((vu16)mean - ((vu16)excess & 1));
}

INLINE void lattice(pxf_element element, void *const *given_out, const void *const *in,
                    int32_t phase, size_t count)
{
    const int32_t step = pxf_element_bytes(element);
    const vu8 odd = (vu8)((byte_numbers() & (uint8_t)step) != 0), own = phase ? odd : ~odd;
    void *const out[] = {given_out[0], given_out[1], given_out[2]};
    const void *above = in[0], *row = in[1], *below = in[2];
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count * step; i += VECTOR_BYTES) {
        const vu8 up = load_once(above, i), centre = load_once(row, i), down = load_once(below, i);
        const vu8 left = load_once(row, i - step), right = load_once(row, i + step);
        const vu8 corners =
            mean_of_four(element, load_once(above, i - step), load_once(above, i + step),
                         load_once(below, i - step), load_once(below, i + step));
        store(out[0], i, choose_bytes(own, centre, mean_of_two(element, left, right)));
        store(out[1], i, choose_bytes(own, mean_of_four(element, left, right, up, down), centre));
        store(out[2], i, choose_bytes(own, corners, mean_of_two(element, up, down)));
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(void *const *out, const void *const *in, int32_t phase, size_t count)         \
    {                                                                                              \
        lattice(element, out, in, phase, count);                                                   \
    }
DEFINE(lattice_u8, PXF_ELEMENT_U8)
DEFINE(lattice_u16, PXF_ELEMENT_U16)
DEFINE(lattice_f32, PXF_ELEMENT_F32)

void AT_LEVEL(pxf_rows_lattice)(pxf_rows *rows)
{
    rows->lattice[PXF_ELEMENT_U8] = lattice_u8;
    rows->lattice[PXF_ELEMENT_U16] = lattice_u16;
    rows->lattice[PXF_ELEMENT_F32] = lattice_f32;
}

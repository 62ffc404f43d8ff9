/* Between pixels of three samples and a vector of floats for each colour. */
#ifndef PXF_CPU_ROWS_THIRDS_H
#define PXF_CPU_ROWS_THIRDS_H

#include "cpu/rows/vector.h"

/* Three vectors hold LANES pixels, and each has a colour in other lanes than the rest. So a blend
 * of them holds that colour, and the lane of a sample is its place in the three, modulo LANES. */
INLINE vf32 blend_thirds(const vf32 v[3], vi32 which)
{
    return blend(which == 2, v[2], blend(which == 1, v[1], v[0]));
}

/* The codes of LANES pixels, from pixel `first` on. */
INLINE void load_colours(pxf_element element, vf32 colours[3], const void *in, size_t first)
{
    vf32 v[3];
    EACH (k, 3)
        v[k] = load_codes(element, in, 3 * first + k * LANES);
    EACH (c, 3) {
        /* LANES is its own inverse, modulo 3. */
        const vf32 mixed = blend_thirds(v, (c + 2 * lane_numbers()) * LANES % 3);
        colours[c] = (vf32)permute((vi32)mixed, (3 * lane_numbers() + c) % LANES);
    }
}

/* Writes up to a vector past those pixels. */
INLINE void store_colours(const pxf_packing *packing, void *out, size_t first,
                          const vf32 colours[3])
{
    if (packing->element == PXF_ELEMENT_U8) {
        vi32 codes[4];
        EACH (c, 4)
            codes[c] = quantise(packing, colours[c % 3]);
        store_pixels(3, (uint8_t *)out + 3 * first, codes);
        return;
    }
    vf32 placed[3], v[UNROLL];
    /* 11 is the inverse of 3, modulo 16. */
    EACH (c, 3)
        placed[c] = (vf32)permute((vi32)colours[c], (lane_numbers() + LANES - c) * 11 % LANES);
    EACH (k, 3)
        v[k] = blend_thirds(placed, (k * LANES + lane_numbers()) % 3);
    v[3] = v[2];
    if (packing->element != PXF_ELEMENT_F32) {
        store_packed_block(packing, out, 3 * first, v);
        return;
    }
    EACH (k, 3)
        store_packed(packing, out, 3 * first + k * LANES, v[k]);
}

#endif

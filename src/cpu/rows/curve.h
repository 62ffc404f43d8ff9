/* Looking up words in a table that is a curve, with AVX2's shuffles of 16 bytes. */
#ifndef PXF_CPU_ROWS_CURVE_H
#define PXF_CPU_ROWS_CURVE_H

#include "cpu/rows/vector.h"

INLINE native load_twice(const uint8_t row[16])
{
    return _mm256_broadcastsi128_si256(load_half(row));
}

/* An index with its top bit set gives 0. */
INLINE native pick_byte(const uint8_t row[16], vu8 index)
{
    return _mm256_shuffle_epi8(load_twice(row), (native)index);
}

/* Words come in the order of unpacking: bytes 0 to 7 of each 128 bits, and then the rest. */
INLINE void zip_bytes(vi16 words[2], native low, native high)
{
    words[0] = (vi16)_mm256_unpacklo_epi8(low, high);
    words[1] = (vi16)_mm256_unpackhi_epi8(low, high);
}

INLINE void add_curve(vu16 total[2], const pxf_lookup *table, vu8 index)
{
    static const uint8_t places[16] = {128, 144, 160, 176, 192, 208, 224, 240,
                                       0,   16,  32,  48,  64,  80,  96,  112};
    const vu8 segment = (vu8)((vu16)index >> 4) & 15;
    const vu8 early = (vu8)_mm256_adds_epu8((native)index, _mm256_set1_epi8(0x70));
    vi16 t[2], term[3][2];
    zip_bytes(t, (native){0}, pick_byte(places, index & 15));
    zip_bytes(term[0], pick_byte(table->terms[0][0], segment) | pick_byte(table->first[0], early),
              pick_byte(table->terms[0][1], segment) | pick_byte(table->first[1], early));
    EACH (k, 2)
        zip_bytes(term[k + 1], pick_byte(table->terms[k + 1][0], segment),
                  pick_byte(table->terms[k + 1][1], segment));
    EACH (h, 2) {
        vu16 slope = (vu16)term[1][h] + (vu16)mul_q15(term[2][h], t[h]);
        total[h] += (vu16)term[0][h] + (vu16)mul_q15((vi16)slope, t[h]);
    }
}

#endif

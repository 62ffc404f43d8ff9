/* Random numbers that are a hash of a seed, an image's index and a place in a chain. */
#ifndef PXF_BASE_DRAWS_H
#define PXF_BASE_DRAWS_H

#include <stdint.h>

/* SplitMix64's step and finaliser. Seeded results rest on these numbers, so they never change. */
static inline uint64_t pxf_scramble(uint64_t bits)
{
    bits += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From 0 up to 1. */
static inline double pxf_draw(uint64_t seed, uint64_t index, uint64_t place)
{
    const uint64_t image = pxf_scramble(pxf_scramble(seed) + index);
    return (double)(pxf_scramble(image ^ pxf_scramble(place)) >> 11) * 0x1p-53;
}

#endif

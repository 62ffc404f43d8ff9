/* Between pixels and planes with AVX2, whose shuffles are cheap only within 128 bits. So each half
 * of a vector takes pixels of its own. */
#ifndef PXF_CPU_ROWS_PLANES_H
#define PXF_CPU_ROWS_PLANES_H

#include "cpu/rows/vector.h"

/* `byte(i, ...)` for each place in 128 bits. */
#define FOUR_BYTES(byte, i, ...)                                                                   \
    (char)byte(i, __VA_ARGS__), (char)byte((i) + 1, __VA_ARGS__),                                  \
        (char)byte((i) + 2, __VA_ARGS__), (char)byte((i) + 3, __VA_ARGS__)
#define HALF_BYTES(byte, ...)                                                                      \
    FOUR_BYTES(byte, 0, __VA_ARGS__), FOUR_BYTES(byte, 4, __VA_ARGS__),                            \
        FOUR_BYTES(byte, 8, __VA_ARGS__), FOUR_BYTES(byte, 12, __VA_ARGS__)
#define PATTERN(...) _mm256_setr_epi8(HALF_BYTES(__VA_ARGS__), HALF_BYTES(__VA_ARGS__))

/* Of three channels, each has other places in each of three parts of 16 bytes. So a blend of the
 * parts holds one channel, and a shuffle puts it in order. */
INLINE int32_t channel_mask(int32_t i, int32_t bytes, int32_t part, int32_t channel)
{
    return (16 * part + i) / bytes % 3 == channel ? -1 : 0;
}

INLINE int32_t from_thirds(int32_t i, int32_t bytes, int32_t channel)
{
    return (i / bytes * 3 + channel) * bytes % 16 + i % bytes;
}

/* 11 is the inverse of 3, modulo 16. */
INLINE int32_t to_thirds(int32_t i, int32_t bytes, int32_t channel)
{
    return (i / bytes + 16 - channel) * 11 * bytes % 16 + i % bytes;
}

/* Puts each channel's samples side by side. */
INLINE int32_t by_channel(int32_t i, int32_t bytes, int32_t step)
{
    return (i % (16 / step) / bytes * step + i / (16 / step)) * bytes + i % bytes;
}

INLINE void load_planes(int32_t step, int32_t bytes, vu8 *planes, const uint8_t *in)
{
    native part[PXF_MAX_CHANNELS];
    EACH (k, step) {
        part[k] = _mm256_set_m128i(load_half(in + 16 * (k + step)), load_half(in + 16 * k));
        if (step != 3 && step * bytes < 16)
            part[k] = _mm256_shuffle_epi8(part[k], PATTERN(by_channel, bytes, step));
    }
    if (step == 2) {
        planes[0] = (vu8)_mm256_unpacklo_epi64(part[0], part[1]);
        planes[1] = (vu8)_mm256_unpackhi_epi64(part[0], part[1]);
    } else if (step == 3) {
        EACH (c, 3) {
            native mixed = part[0];
            EACH (k, 2)
                mixed =
                    _mm256_blendv_epi8(mixed, part[k + 1], PATTERN(channel_mask, bytes, k + 1, c));
            planes[c] = (vu8)_mm256_shuffle_epi8(mixed, PATTERN(from_thirds, bytes, c));
        }
    } else {
        vf32 square[] = {(vf32)part[0], (vf32)part[1], (vf32)part[2], (vf32)part[3]};
        transpose_quads(square);
        EACH (c, 4)
            planes[c] = (vu8)square[c];
    }
}

INLINE void store_thirds(int32_t bytes, uint8_t *out, const vu8 planes[3])
{
    native placed[3], part[3];
    EACH (c, 3)
        placed[c] = _mm256_shuffle_epi8((native)planes[c], PATTERN(to_thirds, bytes, c));
    EACH (k, 3) {
        part[k] = placed[0];
        EACH (c, 2)
            part[k] =
                _mm256_blendv_epi8(part[k], placed[c + 1], PATTERN(channel_mask, bytes, k, c + 1));
    }
    store(out, 0, (vu8)zip_lanes(part[0], part[1], 0));
    store(out, VECTOR_BYTES, (vu8)_mm256_blend_epi32(part[2], part[0], 0xf0));
    store(out, 2 * VECTOR_BYTES, (vu8)zip_lanes(part[1], part[2], 1));
}

#endif

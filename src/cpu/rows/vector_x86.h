/* The operations of vector.h for AVX2 and AVX-512. vector_portable.h describes them. */
#ifndef PXF_CPU_ROWS_VECTOR_X86_H
#define PXF_CPU_ROWS_VECTOR_X86_H

#include <immintrin.h>

#if VECTOR_BYTES == 64
#define X86(name) _mm512_##name
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
typedef __m512i native;
typedef __m256i native_half;
#else
#define X86(name) _mm256_##name
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
typedef __m256i native;
typedef __m128i native_half;
#endif

INLINE vf32 mad(vf32 a, vf32 b, vf32 c)
{
    return X86(fmadd_ps)(a, b, c);
}

INLINE vf32 min_f32(vf32 a, vf32 b)
{
    return X86(min_ps)(a, b);
}

INLINE vf32 max_f32(vf32 a, vf32 b)
{
    return X86(max_ps)(a, b);
}

INLINE vf32 square_root(vf32 v)
{
    return X86(sqrt_ps)(v);
}

INLINE vi32 truncated(vf32 v)
{
    return (vi32)X86(cvttps_epi32)(v);
}

INLINE vf32 round_down(vf32 v)
{
    return X86(floor_ps)(v);
}

INLINE vu8 min_integers(pxf_element element, vu8 a, vu8 b)
{
    return (vu8)(element == PXF_ELEMENT_U8    ? X86(min_epu8)((native)a, (native)b)
                 : element == PXF_ELEMENT_U16 ? X86(min_epu16)((native)a, (native)b)
                                              : X86(min_epi16)((native)a, (native)b));
}

INLINE vu8 max_integers(pxf_element element, vu8 a, vu8 b)
{
    return (vu8)(element == PXF_ELEMENT_U8    ? X86(max_epu8)((native)a, (native)b)
                 : element == PXF_ELEMENT_U16 ? X86(max_epu16)((native)a, (native)b)
                                              : X86(max_epi16)((native)a, (native)b));
}

INLINE vu8 subtract_saturated(pxf_element element, vu8 a, vu8 b)
{
    return (vu8)(element == PXF_ELEMENT_U8 ? X86(subs_epu8)((native)a, (native)b)
                                           : X86(subs_epu16)((native)a, (native)b));
}

INLINE vu8 choose_bytes(vu8 mask, vu8 yes, vu8 no)
{
#if VECTOR_BYTES == 64
    return (mask & yes) | (~mask & no);
#else
    return (vu8)_mm256_blendv_epi8((native)no, (native)yes, (native)mask);
#endif
}

INLINE vu16 saturate_pieces(vi32 a, vi32 b)
{
    return (vu16)X86(packus_epi32)((native)a, (native)b);
}

INLINE vi16 mul_q15(vi16 a, vi16 b)
{
    return (vi16)X86(mulhrs_epi16)((native)a, (native)b);
}

INLINE vi32 add_products(vi32 a, vi32 b)
{
    return (vi32)X86(madd_epi16)((native)a, (native)b);
}

INLINE native_half load_half(const void *from)
{
    native_half half;
    memcpy(&half, from, sizeof half);
    return half;
}

INLINE vu16 load_widened(const void *bytes)
{
    return (vu16)X86(cvtepu8_epi16)(load_half(bytes));
}

INLINE vi32 load_integers(pxf_element element, const void *from)
{
    if (element == PXF_ELEMENT_U8)
        return (vi32)X86(cvtepu8_epi32)(LANES == 16 ? _mm_loadu_si128(from) : _mm_loadu_si64(from));
    return (vi32)(element == PXF_ELEMENT_U16 ? X86(cvtepu16_epi32)(load_half(from))
                                             : X86(cvtepi16_epi32)(load_half(from)));
}

/* Packing works within 128 bits; these put the pieces in order after one round, and after two. */
#if VECTOR_BYTES == 64

INLINE native order_pairs(native v)
{
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v);
}

INLINE native order_quads(native v)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v);
}

INLINE vu8 narrow_quarter(vi32 v)
{
    return (vu8)_mm512_castsi128_si512(
        _mm512_cvtepi32_epi8(_mm512_max_epi32((native)v, (native){0})));
}

INLINE uint32_t negative_lanes(vi32 v)
{
    return _mm512_movepi32_mask((native)v);
}

INLINE vi32 gather(const void *base, vi32 offsets)
{
    return (vi32)_mm512_i32gather_epi32((native)offsets, base, 1);
}

#else

INLINE native order_pairs(native v)
{
    return _mm256_permute4x64_epi64(v, 0xd8);
}

INLINE native order_quads(native v)
{
    return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE vu8 narrow_quarter(vi32 v)
{
    native words = _mm256_packus_epi32((native)v, (native)v);
    return (vu8)order_quads(_mm256_packus_epi16(words, words));
}

INLINE uint32_t negative_lanes(vi32 v)
{
    return (uint32_t)_mm256_movemask_ps((vf32)v);
}

INLINE vi32 gather(const void *base, vi32 offsets)
{
    return (vi32)_mm256_i32gather_epi32(base, (native)offsets, 1);
}

#endif

INLINE bool any(vi32 mask)
{
    return negative_lanes(mask) != 0;
}

/* One half of the zip of two vectors' pieces of 128 bits. */
INLINE native zip_lanes(native a, native b, int32_t half)
{
#if VECTOR_BYTES == 64
    return _mm512_permutex2var_epi64(a, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11) + 4 * half, b);
#else
    return half ? _mm256_permute2x128_si256(a, b, 0x31) : _mm256_permute2x128_si256(a, b, 0x20);
#endif
}

INLINE piece shuffle_piece(piece v, piece index)
{
    return (piece)_mm_shuffle_epi8((__m128i)v, (__m128i)index);
}

INLINE vu8 shuffle_pieces(vu8 v, vu8 index)
{
    return (vu8)X86(shuffle_epi8)((native)v, (native)index);
}

INLINE vu8 repeat_piece(piece v)
{
#if VECTOR_BYTES == 64
    return (vu8)_mm512_broadcast_i32x4((__m128i)v);
#else
    return (vu8)_mm256_broadcastsi128_si256((__m128i)v);
#endif
}

INLINE vu8 reverse_pieces(vu8 v)
{
#if VECTOR_BYTES == 64
    return (vu8)_mm512_shuffle_i64x2((native)v, (native)v, 0x1b);
#else
    return (vu8)_mm256_permute4x64_epi64((native)v, 0x4e);
#endif
}

INLINE vu8 load_pieces(const uint8_t *first, ptrdiff_t apart)
{
    const __m256i low =
        _mm256_loadu2_m128i((const __m128i_u *)(first + apart), (const __m128i_u *)first);
#if VECTOR_BYTES == 64
    return (vu8)_mm512_inserti64x4(_mm512_castsi256_si512(low),
                                   _mm256_loadu2_m128i((const __m128i_u *)(first + 3 * apart),
                                                       (const __m128i_u *)(first + 2 * apart)),
                                   1);
#else
    return (vu8)low;
#endif
}

INLINE void store_pieces(uint8_t *first, ptrdiff_t apart, vu8 v)
{
#if VECTOR_BYTES == 64
    store_piece(first, 0, (piece)_mm512_castsi512_si128((native)v));
    store_piece(first, apart, (piece)_mm512_extracti32x4_epi32((native)v, 1));
    store_piece(first, 2 * apart, (piece)_mm512_extracti32x4_epi32((native)v, 2));
    store_piece(first, 3 * apart, (piece)_mm512_extracti32x4_epi32((native)v, 3));
#else
    store_piece(first, 0, (piece)_mm256_castsi256_si128((native)v));
    store_piece(first, apart, (piece)_mm256_extracti128_si256((native)v, 1));
#endif
}

INLINE vu8 order_halves(vu8 v)
{
    return (vu8)order_pairs((native)v);
}

INLINE vu8 zip_pieces(int32_t bytes, vu8 a, vu8 b, int32_t half)
{
#define ZIP(bits)                                                                                  \
    (vu8)(half ? X86(unpackhi_epi##bits)((native)a, (native)b)                                     \
               : X86(unpacklo_epi##bits)((native)a, (native)b))
    return bytes == 1 ? ZIP(8) : bytes == 2 ? ZIP(16) : bytes == 4 ? ZIP(32) : ZIP(64);
#undef ZIP
}

INLINE vu8 average(pxf_element element, vu8 a, vu8 b)
{
    return (vu8)(element == PXF_ELEMENT_U8 ? X86(avg_epu8)((native)a, (native)b)
                                           : X86(avg_epu16)((native)a, (native)b));
}

INLINE vf32 load_quads(const uint8_t *base, const int32_t *offsets)
{
    __m256i low = _mm256_loadu2_m128i((const __m128i_u *)(base + offsets[4]),
                                      (const __m128i_u *)(base + offsets[0]));
#if VECTOR_BYTES == 64
    __m256i high = _mm256_loadu2_m128i((const __m128i_u *)(base + offsets[12]),
                                       (const __m128i_u *)(base + offsets[8]));
    return (vf32)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
#else
    return (vf32)low;
#endif
}

INLINE vi32 unzip_quads(vi32 a, vi32 b, int32_t odd)
{
    return (vi32)(odd ? X86(shuffle_ps)((vf32)a, (vf32)b, 0xdd)
                      : X86(shuffle_ps)((vf32)a, (vf32)b, 0x88));
}

/* Loads that broadcast and then blends are faster than a gather, and leave the shuffle unit free.
 */
INLINE __m256i load_eight_words(const uint8_t *base, const int32_t *offsets)
{
    __m256i v[8];
    EACH (i, 8)
        v[i] = _mm256_broadcastd_epi32(_mm_loadu_si32(base + offsets[i]));
    EACH (i, 4)
        v[i] = _mm256_blend_epi32(v[2 * i], v[2 * i + 1], 0xaa);
    return _mm256_blend_epi32(_mm256_blend_epi32(v[0], v[1], 0xcc),
                              _mm256_blend_epi32(v[2], v[3], 0xcc), 0xf0);
}

INLINE __m256i load_four_pairs(const uint8_t *base, const int32_t *offsets)
{
    __m256i v[4];
    EACH (i, 4)
        v[i] = _mm256_broadcastq_epi64(_mm_loadu_si64(base + offsets[i / 2 * 4 + i % 2]));
    return _mm256_blend_epi32(_mm256_blend_epi32(v[0], v[1], 0xcc),
                              _mm256_blend_epi32(v[2], v[3], 0xcc), 0xf0);
}

#if VECTOR_BYTES == 64
#define BY_HALVES(load, base, offsets)                                                             \
    (vi32) _mm512_inserti64x4(_mm512_castsi256_si512(load(base, offsets)),                         \
                              load(base, (offsets) + 8), 1)
#else
#define BY_HALVES(load, base, offsets) (vi32) load(base, offsets)
#endif

INLINE vi32 load_words_at(const uint8_t *base, const int32_t *offsets)
{
    return BY_HALVES(load_eight_words, base, offsets);
}

INLINE vi32 load_pairs_at(const uint8_t *base, const int32_t *offsets)
{
    return BY_HALVES(load_four_pairs, base, offsets);
}

INLINE vf64 mad_f64(vf64 a, vf64 b, vf64 c)
{
    return X86(fmadd_pd)(a, b, c);
}

INLINE vf64 not_below_zero(vf64 v)
{
    return X86(max_pd)(v, (vf64){0});
}

INLINE vi32 clamp_i32(vi32 v, int32_t low, int32_t high)
{
    return (vi32)X86(min_epi32)(X86(max_epi32)((native)v, X86(set1_epi32)(low)),
                                X86(set1_epi32)(high));
}

INLINE void transpose_quads(vf32 v[4])
{
    const native early[] = {X86(unpacklo_epi32)((native)v[0], (native)v[1]),
                            X86(unpackhi_epi32)((native)v[0], (native)v[1])};
    const native late[] = {X86(unpacklo_epi32)((native)v[2], (native)v[3]),
                           X86(unpackhi_epi32)((native)v[2], (native)v[3])};
    EACH (h, 2) {
        v[2 * h] = (vf32)X86(unpacklo_epi64)(early[h], late[h]);
        v[2 * h + 1] = (vf32)X86(unpackhi_epi64)(early[h], late[h]);
    }
}

INLINE vi32 permute(vi32 v, vi32 index)
{
#if VECTOR_BYTES == 64
    return (vi32)_mm512_permutexvar_epi32((native)index, (native)v);
#else
    return (vi32)_mm256_permutevar8x32_epi32((native)v, (native)index);
#endif
}

INLINE vu16 narrow_words(vi32 a, vi32 b)
{
    return (vu16)order_pairs(X86(packus_epi32)((native)a, (native)b));
}

INLINE vu8 narrow_bytes(const vi32 v[4])
{
    return (vu8)order_quads(X86(packus_epi16)(X86(packus_epi32)((native)v[0], (native)v[1]),
                                              X86(packus_epi32)((native)v[2], (native)v[3])));
}

INLINE void store_pixels(int32_t step, uint8_t *out, const vi32 codes[4])
{
    const vu8 planar =
        (vu8)X86(packus_epi16)(X86(packus_epi32)((native)codes[0], (native)codes[1]),
                               X86(packus_epi32)((native)codes[2], (native)codes[3]));
    vu8 index;
    EACH (i, VECTOR_BYTES / 2) {
        EACH (k, 2)
            index[2 * i + k] = (uint8_t)((2 * i + k) % 16 % step * 4 + (2 * i + k) % 16 / step);
    }
    if (step == 4)
        store(out, 0, shuffle_pieces(planar, index));
    else
        store_pieces(out, 4 * step, shuffle_pieces(planar, index));
}

INLINE vu8 saturate_bytes(vi16 a, vi16 b)
{
    return (vu8)order_pairs(X86(packus_epi16)((native)a, (native)b));
}

#endif

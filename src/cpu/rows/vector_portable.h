/* The operations of vector.h for any processor, with NEON's and SSE2's where C cannot name them. */
#ifndef PXF_CPU_ROWS_VECTOR_PORTABLE_H
#define PXF_CPU_ROWS_VECTOR_PORTABLE_H

#ifdef __aarch64__
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#define SSE2(name, a, b) _mm_##name((__m128i)(a), (__m128i)(b))
#endif

/* A loop over the lanes, which compilers turn into the one instruction where there is one. */
#define LANEWISE(type, expression)                                                                 \
    type result;                                                                                   \
    for (size_t i = 0; i < sizeof result / sizeof result[0]; i++)                                  \
        result[i] = (expression);                                                                  \
    return result

#define EVEN_LANES 0, 2, 4, 6
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7

INLINE vf32 mad(vf32 a, vf32 b, vf32 c)
{
#ifdef __aarch64__
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

/* These give b if either is NaN. */
INLINE vf32 min_f32(vf32 a, vf32 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE vf32 max_f32(vf32 a, vf32 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE vf32 square_root(vf32 v)
{
    LANEWISE(vf32, sqrtf(v[i]));
}

INLINE vi32 truncated(vf32 v)
{
    return __builtin_convertvector(v, vi32);
}

INLINE vf32 round_down(vf32 v)
{
#ifdef __aarch64__
    return vrndmq_f32(v);
#else
    vf32 whole = to_float(truncated(v));
    return choose(absolute(v) < 0x1p23F, whole + to_float(whole > v), v);
#endif
}

/* A bit for each. */
INLINE uint32_t negative_lanes(vi32 v)
{
    const vi32 bits = (v < 0) & (vi32){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* Whether any lane is negative. */
INLINE bool any(vi32 mask)
{
    VECTOR(uint64_t, 2) halves = (VECTOR(uint64_t, 2))mask;
    return ((halves[0] | halves[1]) & 0x8000000080000000U) != 0;
}

/* Of unsigned integers. */
INLINE vu8 subtract_saturated(pxf_element element, vu8 a, vu8 b)
{
#ifdef __aarch64__
    return element == PXF_ELEMENT_U8 ? (vu8)vqsubq_u8(a, b) : (vu8)vqsubq_u16((vu16)a, (vu16)b);
#elif defined(__SSE2__)
    return (vu8)(element == PXF_ELEMENT_U8 ? SSE2(subs_epu8, a, b) : SSE2(subs_epu16, a, b));
#else
    return element == PXF_ELEMENT_U8 ? (a - b) & (vu8)(a > b)
                                     : (vu8)(((vu16)a - (vu16)b) & (vu16)((vu16)a > (vu16)b));
#endif
}

INLINE vu8 min_integers(pxf_element element, vu8 a, vu8 b)
{
#ifdef __aarch64__
    return element == PXF_ELEMENT_U8    ? (vu8)vminq_u8(a, b)
           : element == PXF_ELEMENT_U16 ? (vu8)vminq_u16((vu16)a, (vu16)b)
                                        : (vu8)vminq_s16((vi16)a, (vi16)b);
#elif defined(__SSE2__)
    if (element != PXF_ELEMENT_U16)
        return (vu8)(element == PXF_ELEMENT_U8 ? SSE2(min_epu8, a, b) : SSE2(min_epi16, a, b));
#endif
    return element == PXF_ELEMENT_I16 ? b ^ ((a ^ b) & (vu8)((vi16)a < (vi16)b))
                                      : (vu8)((vu16)a - (vu16)subtract_saturated(element, a, b));
}

INLINE vu8 max_integers(pxf_element element, vu8 a, vu8 b)
{
#ifdef __aarch64__
    return element == PXF_ELEMENT_U8    ? (vu8)vmaxq_u8(a, b)
           : element == PXF_ELEMENT_U16 ? (vu8)vmaxq_u16((vu16)a, (vu16)b)
                                        : (vu8)vmaxq_s16((vi16)a, (vi16)b);
#elif defined(__SSE2__)
    if (element != PXF_ELEMENT_U16)
        return (vu8)(element == PXF_ELEMENT_U8 ? SSE2(max_epu8, a, b) : SSE2(max_epi16, a, b));
#endif
    return element == PXF_ELEMENT_I16 ? a ^ ((a ^ b) & (vu8)((vi16)a < (vi16)b))
                                      : (vu8)((vu16)b + (vu16)subtract_saturated(element, a, b));
}

/* Each byte of the mask has all its bits, or none. */
INLINE vu8 choose_bytes(vu8 mask, vu8 yes, vu8 no)
{
    return (mask & yes) | (~mask & no);
}

/* (a * b + 16384) >> 15 */
INLINE vi16 mul_q15(vi16 a, vi16 b)
{
#ifdef __aarch64__
    return vqrdmulhq_s16(a, b);
#elif defined(__SSE2__)
    const vu16 high = (vu16)SSE2(mulhi_epi16, a, b), low = (vu16)a * (vu16)b;
    return (vi16)(high + high + (vu16)SSE2(avg_epu16, low >> 14, (vu16){0}));
#else
    typedef VECTOR(int32_t, WORDS) wide;
    wide product = __builtin_convertvector(a, wide) * __builtin_convertvector(b, wide);
    return __builtin_convertvector((product + 16384) >> 15, vi16);
#endif
}

/* The products of the two signed words of each lane, added up. */
INLINE vi32 add_products(vi32 a, vi32 b)
{
#ifdef __SSE2__
    return (vi32)SSE2(madd_epi16, a, b);
#else
    return ((vi32)((vu32)a << 16) >> 16) * ((vi32)((vu32)b << 16) >> 16) + (a >> 16) * (b >> 16);
#endif
}

INLINE vu8 load_low(const void *from, size_t bytes)
{
    uint64_t low = 0;
    memcpy(&low, from, bytes);
    return (vu8)(VECTOR(uint64_t, 2)){low, 0};
}

/* Widening is a zip with zeros, so this assumes a little-endian processor. */
INLINE vu16 widen_low(vu8 bytes)
{
    return (vu16)__builtin_shufflevector(bytes, (vu8){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                         6, 22, 7, 23);
}

INLINE vu16 load_widened(const void *bytes)
{
    return widen_low(load_low(bytes, WORDS));
}

INLINE vi32 load_integers(pxf_element element, const void *from)
{
    vu16 words = element == PXF_ELEMENT_U8 ? widen_low(load_low(from, LANES))
                                           : (vu16)load_low(from, VECTOR_BYTES / 2);
    vu16 zero = {0};
    if (element == PXF_ELEMENT_I16)
        return (vi32)__builtin_shufflevector(zero, words, 0, 8, 1, 9, 2, 10, 3, 11) >> 16;
    return (vi32)__builtin_shufflevector(words, zero, 0, 8, 1, 9, 2, 10, 3, 11);
}

/* Packs values that are known to fit 16 bits. */
INLINE vu16 narrow_words(vi32 a, vi32 b)
{
#ifdef __SSE2__
    return (vu16)SSE2(packs_epi32, a - 0x8000, b - 0x8000) ^ 0x8000;
#else
    return __builtin_shufflevector((vu16)a, (vu16)b, 0, 2, 4, 6, 8, 10, 12, 14);
#endif
}

INLINE vu8 even_bytes(vu16 a, vu16 b)
{
    return __builtin_shufflevector((vu8)a, (vu8)b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24,
                                   26, 28, 30);
}

INLINE vu8 narrow_bytes(const vi32 v[4])
{
#ifdef __SSE2__
    return (vu8)SSE2(packus_epi16, SSE2(packs_epi32, v[0], v[1]), SSE2(packs_epi32, v[2], v[3]));
#else
    return even_bytes(narrow_words(v[0], v[1]), narrow_words(v[2], v[3]));
#endif
}

/* Packs the values into the first LANES bytes. */
INLINE vu8 narrow_quarter(vi32 v)
{
    return narrow_bytes((vi32[]){v, v, v, v});
}

/* Stores LANES pixels of 3 or 4 bytes, from a vector of codes for each sample. */
INLINE void store_pixels(int32_t step, uint8_t *out, const vi32 codes[4])
{
    const vu32 pixels =
        (vu32)codes[0] | (vu32)codes[1] << 8 | (vu32)codes[2] << 16 | (vu32)codes[3] << 24;
    EACH (i, LANES)
        memcpy(out + i * step, &(uint32_t){pixels[i]}, sizeof(uint32_t));
}

INLINE vu8 saturate_bytes(vi16 a, vi16 b)
{
#ifdef __aarch64__
    return vqmovun_high_s16(vqmovun_s16(a), b);
#elif defined(__SSE2__)
    return (vu8)SSE2(packus_epi16, a, b);
#else
    return even_bytes((vu16)((a & (a > 0)) | (a > 255)), (vu16)((b & (b > 0)) | (b > 255)));
#endif
}

/* An index of PXF_NO_BYTE gives 0. */
INLINE piece shuffle_piece(piece v, piece index)
{
#ifdef __aarch64__
    return vqtbl1q_u8(v, index);
#else
    LANEWISE(piece, index[i] == PXF_NO_BYTE ? 0 : v[index[i] & 15]);
#endif
}

/* These treat each piece of a wider vector on its own. */
INLINE vu8 shuffle_pieces(vu8 v, vu8 index)
{
    return shuffle_piece(v, index);
}

INLINE vu8 repeat_piece(piece v)
{
    return v;
}

INLINE vu8 reverse_pieces(vu8 v)
{
    return v;
}

INLINE vu8 load_pieces(const uint8_t *first, ptrdiff_t apart)
{
    (void)apart;
    return load(first, 0);
}

INLINE void store_pieces(uint8_t *first, ptrdiff_t apart, vu8 v)
{
    (void)apart;
    store(first, 0, v);
}

/* The first halves of all pieces, and then the second. */
INLINE vu8 order_halves(vu8 v)
{
    return v;
}

/* One half of the zip of two pieces' parts of `bytes`. */
INLINE vu8 zip_pieces(int32_t bytes, vu8 a, vu8 b, int32_t half)
{
    typedef VECTOR(uint64_t, 2) pair;
    if (bytes == 1)
        return half ? __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                              14, 30, 15, 31)
                    : __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22,
                                              7, 23);
    if (bytes == 2)
        return (vu8)(half ? __builtin_shufflevector((vu16)a, (vu16)b, 4, 12, 5, 13, 6, 14, 7, 15)
                          : __builtin_shufflevector((vu16)a, (vu16)b, 0, 8, 1, 9, 2, 10, 3, 11));
    if (bytes == 4)
        return (vu8)(half ? __builtin_shufflevector((vu32)a, (vu32)b, ZIP_HIGH)
                          : __builtin_shufflevector((vu32)a, (vu32)b, ZIP_LOW));
    return (vu8)(pair){((pair)a)[half], ((pair)b)[half]};
}

/* Of unsigned samples, rounded up. */
INLINE vu8 average(pxf_element element, vu8 a, vu8 b)
{
#ifdef __aarch64__
    return element == PXF_ELEMENT_U8 ? (vu8)vrhaddq_u8(a, b) : (vu8)vrhaddq_u16((vu16)a, (vu16)b);
#else
    return element == PXF_ELEMENT_U8 ? (a | b) - ((a ^ b) >> 1)
                                     : (vu8)((vu16)(a | b) - ((vu16)(a ^ b) >> 1));
#endif
}

/* A quad is four lanes. Quad q comes from offsets[4 * q]. */
INLINE vf32 load_quads(const uint8_t *base, const int32_t *offsets)
{
    return (vf32)load(base, offsets[0]);
}

/* The even lanes of a's quad and then of b's, or the odd ones. */
INLINE vi32 unzip_quads(vi32 a, vi32 b, int32_t odd)
{
    return odd ? __builtin_shufflevector(a, b, 1, 3, 5, 7)
               : __builtin_shufflevector(a, b, EVEN_LANES);
}

/* The four bytes at each offset. */
INLINE vi32 load_words_at(const uint8_t *base, const int32_t *offsets)
{
    vi32 words;
    EACH (i, LANES) {
        int32_t word;
        memcpy(&word, base + offsets[i], sizeof word);
        words[i] = word;
    }
    return words;
}

/* Quad q has the eight bytes at offsets[4 * q], and then those at the next offset. */
INLINE vi32 load_pairs_at(const uint8_t *base, const int32_t *offsets)
{
    uint64_t pairs[2];
    EACH (i, 2)
        memcpy(&pairs[i], base + offsets[i], sizeof *pairs);
    return (vi32)(VECTOR(uint64_t, 2)){pairs[0], pairs[1]};
}

INLINE vf64 mad_f64(vf64 a, vf64 b, vf64 c)
{
    return a * b + c;
}

INLINE vf64 not_below_zero(vf64 v)
{
    return (vf64)((VECTOR(int64_t, 2))v & (v > 0));
}

INLINE vi32 clamp_i32(vi32 v, int32_t low, int32_t high)
{
    LANEWISE(vi32, v[i] < low ? low : v[i] > high ? high : v[i]);
}

INLINE void transpose_quads(vf32 v[4])
{
    EACH (round, 2) {
        const vf32 given[] = {v[0], v[1], v[2], v[3]};
        EACH (i, 2) {
            v[2 * i] = __builtin_shufflevector(given[i], given[i + 2], ZIP_LOW);
            v[2 * i + 1] = __builtin_shufflevector(given[i], given[i + 2], ZIP_HIGH);
        }
    }
}

/* Each piece gets the lanes of that piece of a, and then of b, held within 0..65535. */
INLINE vu16 saturate_pieces(vi32 a, vi32 b)
{
#ifdef __aarch64__
    return vqmovun_high_s32(vqmovun_s32(a), b);
#elif defined(__SSE2__)
    return narrow_words(a & (a > 0), b & (b > 0));
#else
    return narrow_words(clamp_i32(a, 0, UINT16_MAX), clamp_i32(b, 0, UINT16_MAX));
#endif
}

/* Indices wrap. */
INLINE vi32 permute(vi32 v, vi32 index)
{
    return (vi32){v[index[0] & 3], v[index[1] & 3], v[index[2] & 3], v[index[3] & 3]};
}

INLINE int32_t word_at(const void *base, ptrdiff_t bytes)
{
    int32_t word;
    memcpy(&word, at(base, bytes), sizeof word);
    return word;
}

/* The four bytes at each offset. */
INLINE vi32 gather(const void *base, vi32 offsets)
{
    return (vi32){word_at(base, offsets[0]), word_at(base, offsets[1]), word_at(base, offsets[2]),
                  word_at(base, offsets[3])};
}

#endif

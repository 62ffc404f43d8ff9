/* Vectors of the width that this file is compiled for, and what C's operators lack on them. */
#ifndef PXF_CPU_ROWS_VECTOR_H
#define PXF_CPU_ROWS_VECTOR_H

#include "cpu/rows/level.h"

#include <math.h>
#include <string.h>

#if defined(__AVX512BW__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

/* Loops take UNROLL vectors at a time, which hides latency and shares the weights' loads. */
enum { LANES = VECTOR_BYTES / 4, WORDS = VECTOR_BYTES / 2, UNROLL = 4 };

/* Without a shuffle of bytes, compilers do better with plain loops. */
#if VECTOR_BYTES > 16 || defined(__aarch64__)
enum { HAS_SHUFFLE = true };
#else
enum { HAS_SHUFFLE = false };
#endif

/* How many vectors a stacked sum has registers for, side by side. */
#if VECTOR_BYTES == 64 || defined(__aarch64__)
enum { ABREAST = 2 };
#else
enum { ABREAST = 1 };
#endif

#define VECTOR(type, lanes) type __attribute__((vector_size((lanes) * sizeof(type))))
typedef VECTOR(float, LANES) vf32;
typedef VECTOR(int32_t, LANES) vi32;
typedef VECTOR(uint32_t, LANES) vu32;
typedef VECTOR(int16_t, WORDS) vi16;
typedef VECTOR(uint16_t, WORDS) vu16;
typedef VECTOR(uint8_t, VECTOR_BYTES) vu8;
typedef VECTOR(double, LANES / 2) vf64;

typedef VECTOR(uint8_t, PXF_PIECE_BYTES) piece;

#define EACH(index, count)                                                                         \
    UNROLLED                                                                                       \
    for (int32_t index = 0; (index) < (count); (index)++)

/* Goes through a row in blocks. If the row holds a whole one, the last overlaps the one before in
 * place of running past the end. */
#define EXACT_BLOCKS(index, count, block)                                                          \
    for (size_t index##_next = 0,                                                                  \
                index##_last = (count) < (size_t)(block) ? 0 : (count) - (block), (index) = 0;     \
         index##_next < (count);                                                                   \
         index##_next += (block), (index) = PXF_MIN(index##_next, index##_last))

INLINE const uint8_t *at(const void *row, ptrdiff_t bytes)
{
    return (const uint8_t *)row + bytes;
}

INLINE vu8 load(const void *row, ptrdiff_t bytes)
{
    vu8 v;
    memcpy(&v, at(row, bytes), sizeof v);
    return v;
}

INLINE piece load_piece(const void *row, ptrdiff_t bytes)
{
    piece v;
    memcpy(&v, at(row, bytes), sizeof v);
    return v;
}

INLINE void store_piece(void *row, ptrdiff_t bytes, piece v)
{
    memcpy((uint8_t *)row + bytes, &v, sizeof v);
}

/* For a vector with several uses, each of which x86 compilers would let load it again. That is
 * costly across cache lines. */
INLINE vu8 load_once(const void *row, ptrdiff_t bytes)
{
    vu8 v = load(row, bytes);
#if VECTOR_BYTES > 16
    __asm__("" : "+v"(v));
#endif
    return v;
}

/* Keeps x86 compilers from reordering a long sum, for which they would run out of registers. */
INLINE vu16 in_order(vu16 total)
{
#if VECTOR_BYTES > 16
    __asm__("" : "+v"(total));
#endif
    return total;
}

INLINE void store(void *row, ptrdiff_t bytes, vu8 v)
{
    memcpy((uint8_t *)row + bytes, &v, sizeof v);
}

/* For loops over more rows than the processor can follow. `within` is the load's place among those
 * of one turn of the loop, so that there is one hint for each cache line. */
INLINE void fetch_ahead(const void *row, size_t bytes, size_t within)
{
    if (within % 64 == 0)
        __builtin_prefetch(at(row, bytes + 128));
}

/* A busy loop keeps too few loads in flight to hide the memory's delay, so it prefetches a later
 * row as it goes. */
INLINE void fetch_part(const void *row, size_t first, int32_t bytes)
{
    EACH (line, (bytes + 63) / 64)
        __builtin_prefetch(at(row, first + 64 * line), 0, 2);
}

INLINE vf32 splat(float number)
{
    return number - (vf32){0};
}

INLINE vi32 lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (vi32)load(numbers, 0);
}

INLINE vu8 byte_numbers(void)
{
    return (vu8)((vu32)lane_numbers() * 0x04040404U + 0x03020100U);
}

INLINE vf32 to_float(vi32 v)
{
    return __builtin_convertvector(v, vf32);
}

INLINE vf32 choose(vi32 mask, vf32 yes, vf32 no)
{
    return (vf32)((mask & (vi32)yes) | (~mask & (vi32)no));
}

INLINE vf32 absolute(vf32 v)
{
    return (vf32)((vi32)v & INT32_MAX);
}

#if VECTOR_BYTES > 16
#include "cpu/rows/vector_x86.h"
#else
#include "cpu/rows/vector_portable.h"
#endif

/* As `choose`, for a mask that is known as the code is compiled. */
INLINE vf32 blend(vi32 mask, vf32 yes, vf32 no)
{
#if defined(__clang__)
    return choose(mask, yes, no);
#else
    return __builtin_shuffle(no, yes, lane_numbers() + (mask & LANES));
#endif
}

/* LANES samples from `index` on, as their codes. */
INLINE vf32 load_codes(pxf_element element, const void *row, ptrdiff_t index)
{
    if (element == PXF_ELEMENT_F32)
        return (vf32)load(row, index * 4);
    return to_float(load_integers(element, at(row, index * pxf_element_bytes(element))));
}

INLINE vi32 quantise(const pxf_packing *packing, vf32 v)
{
    const vf32 code = mad(v, splat(packing->scale), splat(packing->bias));
#if VECTOR_BYTES > 16
    /* NaN truncates to the least integer, and narrowing raises all that is negative to 0. */
    return truncated(min_f32(splat(packing->top), code));
#else
    return truncated(min_f32(max_f32(code, splat(0)), splat(packing->top)));
#endif
}

INLINE vu16 word_sign(const pxf_packing *packing)
{
    return (vu16){0} + (uint16_t)(packing->element == PXF_ELEMENT_I16 ? 0x8000 : 0);
}

INLINE void store_packed(const pxf_packing *packing, void *row, ptrdiff_t index, vf32 v)
{
    if (packing->element == PXF_ELEMENT_F32) {
        store(row, index * 4, (vu8)v);
        return;
    }
    vi32 codes = quantise(packing, v);
    if (packing->element == PXF_ELEMENT_U8) {
        vu8 bytes = narrow_quarter(codes);
        memcpy((uint8_t *)row + index, &bytes, LANES);
    } else {
        vu16 words = narrow_words(codes, codes) ^ word_sign(packing);
        memcpy((uint8_t *)row + index * 2, &words, sizeof words / 2);
    }
}

INLINE void store_packed_block(const pxf_packing *packing, void *row, ptrdiff_t index,
                               const vf32 v[UNROLL])
{
    if (packing->element == PXF_ELEMENT_F32) {
        EACH (u, UNROLL)
            store(row, (index + u * LANES) * 4, (vu8)v[u]);
        return;
    }
    vi32 codes[UNROLL];
    EACH (u, UNROLL)
        codes[u] = quantise(packing, v[u]);
    if (packing->element == PXF_ELEMENT_U8) {
        store(row, index, narrow_bytes(codes));
        return;
    }
    EACH (u, UNROLL / 2)
        store(row, (index + u * WORDS) * 2,
              (vu8)(narrow_words(codes[2 * u], codes[2 * u + 1]) ^ word_sign(packing)));
}

INLINE vu8 lesser(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_F32 ? (vu8)min_f32((vf32)a, (vf32)b)
                                      : min_integers(element, a, b);
}

INLINE vu8 greater(pxf_element element, vu8 a, vu8 b)
{
    return element == PXF_ELEMENT_F32 ? (vu8)max_f32((vf32)a, (vf32)b)
                                      : max_integers(element, a, b);
}

/* Sums PXF_STACKED_ROWS mirrored windows into `total`. Each step reads one new row from either end,
 * and passes the others on to the next window. */
#define STACKED_SUM(type, total, taps, READ, ADD)                                                  \
    do {                                                                                           \
        enum { LAST = PXF_STACKED_ROWS - 1 };                                                      \
        type upper[LAST + 1][ABREAST], lower[LAST + 1][ABREAST];                                   \
        EACH (u, ABREAST) {                                                                        \
            EACH (j, LAST) {                                                                       \
                upper[j][u] = READ(j, u);                                                          \
                lower[j + 1][u] = READ((taps) + j, u);                                             \
            }                                                                                      \
        }                                                                                          \
        _Pragma("GCC unroll 4") for (int32_t k = 0; k < (taps) / 2; k++)                           \
        {                                                                                          \
            EACH (u, ABREAST) {                                                                    \
                upper[LAST][u] = READ(k + LAST, u);                                                \
                lower[0][u] = READ((taps)-1 - k, u);                                               \
                EACH (j, LAST + 1)                                                                 \
                    (total)[j][u] = ADD((total)[j][u], upper[j][u] + lower[j][u], k);              \
                EACH (j, LAST) {                                                                   \
                    upper[j][u] = upper[j + 1][u];                                                 \
                    lower[LAST - j][u] = lower[LAST - j - 1][u];                                   \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
        EACH (u, ABREAST) {                                                                        \
            upper[LAST][u] = READ((taps) / 2 + LAST, u);                                           \
            EACH (j, LAST + 1)                                                                     \
                (total)[j][u] = ADD((total)[j][u], upper[j][u], (taps) / 2);                       \
        }                                                                                          \
    } while (0)

#define PIXEL_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16)

/* Calls `define(name, element)` for each element type, and lists the functions that it defined. */
#define FOR_ELEMENTS(define, name)                                                                 \
    define(name##_u8, PXF_ELEMENT_U8) define(name##_u16, PXF_ELEMENT_U16)                          \
        define(name##_i16, PXF_ELEMENT_I16) define(name##_f32, PXF_ELEMENT_F32)
#define SET_ELEMENTS(table, name)                                                                  \
    ((table)[PXF_ELEMENT_U8] = name##_u8, (table)[PXF_ELEMENT_U16] = name##_u16,                   \
     (table)[PXF_ELEMENT_I16] = name##_i16, (table)[PXF_ELEMENT_F32] = name##_f32)

#endif

/* Between rows of bytes and rows of bits, the first pixel in the lowest. */
#include "cpu/rows/vector.h"

enum { WORD_BITS = 64, PARTS = WORD_BITS / VECTOR_BYTES };

/* A bit for each byte that has this value. */
INLINE uint64_t bits_where(vu8 bytes, uint8_t value)
{
#if VECTOR_BYTES == 64
    return _mm512_cmpeq_epi8_mask((native)bytes, _mm512_set1_epi8((char)value));
#elif VECTOR_BYTES == 32
    return (uint32_t)_mm256_movemask_epi8((native)(bytes == value));
#else
    /* The product adds up the eight bytes of a word in its highest. */
    const VECTOR(uint64_t, 2) marks = (VECTOR(uint64_t, 2))(bytes == value) & 0x8040201008040201U;
    return marks[0] * 0x0101010101010101U >> 56 | marks[1] * 0x0101010101010101U >> 56 << 8;
#endif
}

INLINE vu8 bytes_of(uint64_t bits)
{
#if VECTOR_BYTES == 64
    return (vu8)_mm512_movm_epi8(bits);
#else
    VECTOR(uint64_t, VECTOR_BYTES / 8) copies;
    EACH (i, VECTOR_BYTES / 8)
        copies[i] = (bits >> 8 * i & UINT8_MAX) * 0x0101010101010101U;
    return (vu8)((vu8)(copies & 0x8040201008040201U) != 0);
#endif
}

static void bytes_to_bits(uint64_t *full, uint64_t *partial, const uint8_t *in, size_t count)
{
    for (size_t i = 0; i < count; i += WORD_BITS) {
        uint64_t ones = 0, zeros = 0;
        EACH (part, PARTS) {
            const vu8 bytes = load(in, i + part * VECTOR_BYTES);
            ones |= bits_where(bytes, UINT8_MAX) << part * VECTOR_BYTES;
            zeros |= bits_where(bytes, 0) << part * VECTOR_BYTES;
        }
        const uint64_t within = UINT64_MAX >> (WORD_BITS - PXF_MIN(count - i, (size_t)WORD_BITS));
        full[i / WORD_BITS] = ones & within;
        partial[i / WORD_BITS] = ~(ones | zeros) & within;
    }
}

static void bits_to_bytes(uint8_t *out, const uint64_t *bits, size_t count)
{
    size_t i = 0;
    for (; i + VECTOR_BYTES <= count; i += VECTOR_BYTES)
        store(out, i, bytes_of(bits[i / WORD_BITS] >> i % WORD_BITS));
    if (i < count) {
        const vu8 rest = bytes_of(bits[i / WORD_BITS] >> i % WORD_BITS);
        memcpy(out + i, &rest, count - i);
    }
}

void AT_LEVEL(pxf_rows_bits)(pxf_rows *rows)
{
    rows->bytes_to_bits = bytes_to_bits;
    rows->bits_to_bytes = bits_to_bytes;
}

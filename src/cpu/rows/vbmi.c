/* What AVX-512 VBMI's byte permutations do better. */
#include "cpu/rows/vector.h"

/* Bytes of up to four vectors, by their places among them. */
INLINE vu8 pick(const vu8 *from, int32_t vectors, vu8 index)
{
    native low = _mm512_permutex2var_epi8((native)from[0], (native)index, (native)from[1]);
    if (vectors == 2)
        return (vu8)low;
    __mmask64 upper = _mm512_movepi8_mask((native)index);
    if (vectors == 3)
        return (vu8)_mm512_mask_permutexvar_epi8(low, upper, (native)index, (native)from[2]);
    return (vu8)_mm512_mask_blend_epi8(
        upper, low, _mm512_permutex2var_epi8((native)from[2], (native)index, (native)from[3]));
}

INLINE void load_four(vu8 to[4], const void *from)
{
    EACH (q, 4)
        to[q] = load(from, q * VECTOR_BYTES);
}

static void lookup8(void *out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    vu8 low[4];
    load_four(low, table->low);
    for (size_t i = 0; i < count; i += VECTOR_BYTES)
        store(out, i, pick(low, 4, load(in, i)));
}

/* Unpacking works within 128 bits: this order of bytes gives words in their own. */
INLINE vu8 spread(vu8 v)
{
    return (vu8)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), (native)v);
}

static void lookup16(void *out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    vu8 low[4], high[4];
    load_four(low, table->low);
    load_four(high, table->high);
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vu8 index = spread(load(in, i));
        native a = (native)pick(low, 4, index), b = (native)pick(high, 4, index);
        store(out, i * 2, (vu8)_mm512_unpacklo_epi8(a, b));
        store(out, i * 2 + VECTOR_BYTES, (vu8)_mm512_unpackhi_epi8(a, b));
    }
}

/* Looks up each of a float's four bytes in a table of its own, which is faster than a gather. */
static void lookup32(void *out, const uint8_t *in, const float *table, size_t count)
{
    vu8 tables[4][4];
    EACH (q, 4) {
        vu8 entries[4];
        load_four(entries, table + q * VECTOR_BYTES);
        EACH (byte, 4)
            tables[byte][q] = pick(entries, 4, byte_numbers() * 4 + (uint8_t)byte);
    }
    /* Two rounds of unpacking put this order right. */
    const vi32 order = lane_numbers() % 4 * 4 + lane_numbers() / 4;
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        const vu8 index = (vu8)permute((vi32)load(in, i), order);
        native words[2][2];
        EACH (h, 2) {
            native a = (native)pick(tables[2 * h], 4, index),
                   b = (native)pick(tables[2 * h + 1], 4, index);
            words[h][0] = _mm512_unpacklo_epi8(a, b);
            words[h][1] = _mm512_unpackhi_epi8(a, b);
        }
        EACH (h, 2) {
            store(out, i * 4 + 2 * h * VECTOR_BYTES,
                  (vu8)_mm512_unpacklo_epi16(words[0][h], words[1][h]));
            store(out, i * 4 + (2 * h + 1) * VECTOR_BYTES,
                  (vu8)_mm512_unpackhi_epi16(words[0][h], words[1][h]));
        }
    }
}

INLINE void split_step(int32_t step, void *const *planes, const void *in, int32_t bytes,
                       size_t pixels)
{
    const vu8 within = byte_numbers() & (uint8_t)(bytes - 1);
    vu8 index[PXF_MAX_CHANNELS];
    void *out[PXF_MAX_CHANNELS];
    EACH (c, step) {
        index[c] = (byte_numbers() - within) * (uint8_t)step + within + (uint8_t)(c * bytes);
        out[c] = planes[c];
    }
    for (size_t i = 0; i < pixels * bytes; i += VECTOR_BYTES) {
        vu8 packed[PXF_MAX_CHANNELS];
        EACH (v, step)
            packed[v] = load(in, i * step + v * VECTOR_BYTES);
        EACH (c, step)
            store(out[c], i, pick(packed, step, index[c]));
    }
}

INLINE void look_up_step(int32_t step, void *restrict out, const uint8_t *in,
                         const pxf_pixel_sum *sum, size_t pixels)
{
    const pxf_lookup *restrict tables = sum->tables;
    const bool narrow = sum->narrow;
    const void *ahead = sum->ahead;
    const vu8 first = (narrow ? byte_numbers() : spread(byte_numbers())) * (uint8_t)step;
    for (size_t i = 0; i < pixels; i += VECTOR_BYTES) {
        vu8 packed[PXF_MAX_CHANNELS], low[4], high[4];
        vu16 total[2] = {0};
        fetch_part(ahead, i * step, step * VECTOR_BYTES);
        EACH (v, step)
            packed[v] = load_once(in, i * step + v * VECTOR_BYTES);
        EACH (c, 3) {
            vu8 index = pick(packed, step, first + (uint8_t)c);
            load_four(low, tables[c].low);
            load_four(high, tables[c].high);
            native a = (native)pick(low, 4, index), b = (native)pick(high, 4, index);
            total[0] += (vu16)_mm512_unpacklo_epi8(a, b);
            total[1] += (vu16)_mm512_unpackhi_epi8(a, b);
        }
        if (narrow) {
            store(out, i,
                  (vu8)_mm512_packus_epi16((native)((vi16)total[0] >> PXF_PIXEL_SUM_BITS),
                                           (native)((vi16)total[1] >> PXF_PIXEL_SUM_BITS)));
        } else {
            EACH (h, 2)
                store(out, i * 2 + h * VECTOR_BYTES, (vu8)total[h]);
        }
    }
}

static void look_up_pixels(void *out, const uint8_t *in, const pxf_pixel_sum *sum, size_t pixels)
{
    if (sum->step == 3)
        look_up_step(3, out, in, sum, pixels);
    else
        look_up_step(4, out, in, sum, pixels);
}

INLINE vu8 join_index(int32_t step, int32_t bytes, int32_t vector)
{
    const int32_t shift = __builtin_ctz(bytes);
    vi16 half[2];
    EACH (h, 2) {
        vu16 byte = (vu16)((vu32)lane_numbers() * 0x20002U + 0x10000U) +
                    (uint16_t)(vector * VECTOR_BYTES + h * WORDS);
        vu16 sample = byte >> shift;
        half[h] = (vi16)(sample % (uint16_t)step * VECTOR_BYTES +
                         (sample / (uint16_t)step << shift) + (byte & (uint16_t)(bytes - 1)));
    }
    return saturate_bytes(half[0], half[1]);
}

INLINE void join_step(int32_t step, void *out, const void *const *planes, int32_t bytes,
                      size_t pixels)
{
    vu8 index[PXF_MAX_CHANNELS];
    const void *in[PXF_MAX_CHANNELS];
    EACH (c, step) {
        index[c] = join_index(step, bytes, c);
        in[c] = planes[c];
    }
    for (size_t i = 0; i < pixels * bytes; i += VECTOR_BYTES) {
        vu8 planar[PXF_MAX_CHANNELS];
        EACH (c, step)
            planar[c] = load(in[c], i);
        EACH (v, step)
            store(out, i * step + v * VECTOR_BYTES, pick(planar, step, index[v]));
    }
}

static void split(void *const *out, const void *in, int32_t step, int32_t bytes, size_t pixels)
{
    if (step == 2)
        split_step(2, out, in, bytes, pixels);
    else if (step == 3)
        split_step(3, out, in, bytes, pixels);
    else
        split_step(4, out, in, bytes, pixels);
}

static void join(void *out, const void *const *in, int32_t step, int32_t bytes, size_t pixels)
{
    if (step == 2)
        join_step(2, out, in, bytes, pixels);
    else if (step == 3)
        join_step(3, out, in, bytes, pixels);
    else
        join_step(4, out, in, bytes, pixels);
}

void pxf_rows_vbmi(pxf_rows *rows)
{
    rows->lookup8 = lookup8;
    rows->lookup16 = lookup16;
    rows->look_up_pixels = look_up_pixels;
    rows->lookup32 = lookup32;
    rows->split = split;
    rows->join = join;
}

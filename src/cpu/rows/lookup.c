/* Tables of 256 entries. */
#include "cpu/rows/vector.h"

#if VECTOR_BYTES == 64

INLINE vu16 look_up_words(const pxf_lookup *table, vu16 index)
{
    native quarter[4];
    EACH (q, 4)
        quarter[q] = _mm512_permutex2var_epi16((native)load(table->words, q * 128), (native)index,
                                               (native)load(table->words, q * 128 + 64));
    __mmask32 odd = _mm512_movepi16_mask((native)(index << 9));
    return (vu16)_mm512_mask_blend_epi16(_mm512_movepi16_mask((native)(index << 8)),
                                         _mm512_mask_blend_epi16(odd, quarter[0], quarter[1]),
                                         _mm512_mask_blend_epi16(odd, quarter[2], quarter[3]));
}

static void lookup8(void *out, const uint8_t *in, const pxf_lookup *restrict table, size_t count)
{
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vu16 pairs = (vu16)load(in, i);
        store(out, i, (vu8)(look_up_words(table, pairs) | look_up_words(table, pairs >> 8) << 8));
    }
}

static void lookup16(void *restrict out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    for (size_t i = 0; i < count; i += WORDS)
        store(out, i * 2, (vu8)look_up_words(table, load_widened(in + i)));
}

#elif defined(__aarch64__)

INLINE vu8 look_up_bytes(const uint8_t *table, vu8 index)
{
    vu8 found = vqtbl4q_u8(vld1q_u8_x4(table), index);
    EACH (q, 3)
        found =
            vqtbx4q_u8(found, vld1q_u8_x4(table + 64 * (q + 1)), index - (uint8_t)(64 * (q + 1)));
    return found;
}

static void lookup8(void *out, const uint8_t *in, const pxf_lookup *restrict table, size_t count)
{
    for (size_t i = 0; i < count; i += VECTOR_BYTES)
        store(out, i, look_up_bytes(table->low, load(in, i)));
}

static void lookup16(void *restrict out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        uint8x16x2_t halves = {
            {look_up_bytes(table->low, load(in, i)), look_up_bytes(table->high, load(in, i))}};
        vst2q_u8((uint8_t *)out + i * 2, halves);
    }
}

#elif VECTOR_BYTES == 32

#include "cpu/rows/curve.h"

/* An index takes the change from each row up to its own, and goes negative after that. The two
 * lookups keep each other's shuffles busy. */
INLINE void look_up_bytes(vu8 v[2], const pxf_lookup *table, bool are_halves)
{
    vu8 index[] = {v[0] & 0x7f, v[1] & 0x7f}, found[2][2] = {0};
    EACH (row, 8) {
        EACH (u, 2) {
            EACH (half, 2)
                found[u][half] += (vu8)pick_byte(table->changes[are_halves && u][8 * half + row],
                                                 index[are_halves ? 0 : u]);
            /* Or the compiler reorders the sums, and runs out of registers. */
            __asm__("" : "+x"(found[u][0]), "+x"(found[u][1]));
        }
        EACH (u, 2 - are_halves) {
            index[u] -= 16;
            __asm__("" : "+x"(index[u]));
        }
    }
    EACH (u, 2)
        v[u] = choose_bytes(v[u], found[u][1], found[u][0]);
}

static void lookup8(void *out, const uint8_t *in, const pxf_lookup *restrict table, size_t count)
{
    for (size_t i = 0; i < count; i += (size_t)2 * VECTOR_BYTES) {
        vu8 v[] = {load(in, i), load(in, i + VECTOR_BYTES)};
        look_up_bytes(v, table, false);
        EACH (u, 2)
            store(out, i + u * VECTOR_BYTES, v[u]);
    }
}

static void lookup16(void *restrict out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    for (size_t i = 0; table->is_curve && i < count; i += VECTOR_BYTES) {
        vu16 words[2] = {0};
        add_curve(words, table, order_halves(load(in, i)));
        EACH (h, 2)
            store(out, (i + h * WORDS) * 2, (vu8)words[h]);
    }
    for (size_t i = 0; !table->is_curve && i < count; i += VECTOR_BYTES) {
        vu8 halves[] = {order_halves(load(in, i)), order_halves(load(in, i))};
        look_up_bytes(halves, table, true);
        EACH (h, 2)
            store(out, (i + h * WORDS) * 2, zip_pieces(1, halves[0], halves[1], h));
    }
}

#else

/* Results are gathered into one word, since stores are scarcer than loads. */
static void lookup8(void *out, const uint8_t *in, const pxf_lookup *restrict table, size_t count)
{
    for (size_t i = 0; i < count; i += 4) {
        uint32_t found = 0;
        EACH (k, 4)
            found |= (uint32_t)table->low[in[i + k]] << 8 * k;
        memcpy((uint8_t *)out + i, &found, sizeof found);
    }
}

static void lookup16(void *restrict out, const uint8_t *in, const pxf_lookup *table, size_t count)
{
    for (size_t i = 0; i < count; i += 4) {
        uint64_t found = 0;
        EACH (k, 4)
            found |= (uint64_t)table->words[in[i + k]] << 16 * k;
        memcpy((uint16_t *)out + i, &found, sizeof found);
    }
}

#endif

static void lookup32(void *out, const uint8_t *in, const float *entries, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        store(out, i * sizeof(float),
              (vu8)gather(entries, 4 * load_integers(PXF_ELEMENT_U8, in + i)));
}

void AT_LEVEL(pxf_rows_lookup)(pxf_rows *rows)
{
    rows->has_fast_curves = VECTOR_BYTES == 32;
    rows->lookup8 = lookup8;
    rows->lookup16 = lookup16;
    rows->lookup32 = lookup32;
}

/* Sums over boxes: exact and running for integers, and in doubles for long runs of floats. */
#include "cpu/rows/vector.h"

/* Each lane becomes the sum of itself and the earlier lanes of its channel. */
INLINE vu32 scan(int32_t step, vu32 v)
{
    EACH (round, 4) {
        int32_t shift = step << round;
        if (shift < LANES)
            v += (vu32)(permute((vi32)v, lane_numbers() - shift) & (lane_numbers() >= shift));
    }
    return v;
}

/* For the next vector: the last lane of each of its lanes' channels. */
INLINE vu32 carry_of(int32_t step, vu32 v)
{
    return (vu32)permute((vi32)v, LANES - step + lane_numbers() % step);
}

INLINE void slide(pxf_element element, uint32_t *columns, const void *entering, const void *leaving,
                  size_t count)
{
    for (size_t i = 0; i < count; i += LANES) {
        size_t bytes = i * pxf_element_bytes(element);
        vi32 change = load_integers(element, at(entering, bytes));
        if (leaving)
            change -= load_integers(element, at(leaving, bytes));
        store(columns + i, 0, (vu8)((vu32)load(columns + i, 0) + (vu32)change));
    }
}

#define DEFINE(name, element)                                                                      \
    static void name(uint32_t *columns, const void *entering, const void *leaving, size_t count)   \
    {                                                                                              \
        slide(element, columns, entering, leaving, count);                                         \
    }
DEFINE(slide_u8, PXF_ELEMENT_U8)
DEFINE(slide_u16, PXF_ELEMENT_U16)
DEFINE(slide_i16, PXF_ELEMENT_I16)

enum { MOST_LOADS = 5 };

/* The carry passes from block to block by a path of its own, which keeps its latency hidden. */
INLINE void prefix_sums(int32_t step, uint32_t *sums, const uint32_t *columns, size_t count)
{
    /* With few pixels to a vector, each sum is cheaper from the one that many pixels before. */
    const int32_t pixels = LANES / step;
    if (pixels <= MOST_LOADS) {
        vu32 total = scan(step, (vu32)load(columns, 0));
#pragma GCC unroll 2
        for (size_t i = 0; i < count; i += pixels * step) {
            store(sums + i, 0, (vu8)total);
            vu32 more = {0};
            EACH (k, pixels)
                more += (vu32)load(columns + i + (k + 1) * step, 0);
            total += more;
        }
        return;
    }
    vu32 carry = {0};
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vu32 local = {0};
        EACH (u, UNROLL) {
            local = scan(step, (vu32)load(columns + i, u * VECTOR_BYTES)) + carry_of(step, local);
            if (u && LANES % step)
                carry = carry_of(step, carry);
            store(sums + i, u * VECTOR_BYTES, (vu8)(local + carry));
        }
        carry = carry_of(step, local + carry);
    }
}

static void box_means(void *out, const uint32_t *columns, const pxf_box_window *box, size_t count)
{
    const size_t reach = (size_t)box->side * box->step;
    const pxf_packing packing = box->packing;
    const float scale = box->scale;
    uint32_t *sums = box->sums + LANES;
    store(box->sums, 0, (vu8){0});
    if (box->step == 1)
        prefix_sums(1, sums, columns, count + reach - 1);
    else if (box->step == 2)
        prefix_sums(2, sums, columns, count + reach - 2);
    else if (box->step == 3)
        prefix_sums(3, sums, columns, count + reach - 3);
    else
        prefix_sums(4, sums, columns, count + reach - 4);
    sums -= box->step;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 means[UNROLL];
        EACH (u, UNROLL)
            means[u] = to_float((vi32)((vu32)load(sums + i + reach, u * VECTOR_BYTES) -
                                       (vu32)load(sums + i, u * VECTOR_BYTES))) *
                       scale;
        store_packed_block(&packing, out, i, means);
    }
}

static void accumulate(double *restrict total, const float *restrict in, float *restrict out,
                       bool adds, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        total[i] += in[i];
        out[i] = adds ? out[i] + (float)total[i] : (float)total[i];
    }
}

static void test_words(uint8_t *out, const uint8_t *bytes, const int16_t *words, pxf_word_test test,
                       size_t count)
{
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vi16 halves[2];
        EACH (h, 2) {
            const vu16 sum = load_widened(bytes + i + h * WORDS) * (uint16_t)test.byte_weight +
                             (vu16)load(words + i, h * VECTOR_BYTES) * (uint16_t)test.word_weight +
                             (uint16_t)test.bias;
            halves[h] = ((vi16)sum > 0) & UINT8_MAX;
        }
        store(out, i, saturate_bytes(halves[0], halves[1]));
    }
}

void AT_LEVEL(pxf_rows_box)(pxf_rows *rows)
{
    rows->test_words = test_words;
    rows->slide[PXF_ELEMENT_U8] = slide_u8;
    rows->slide[PXF_ELEMENT_U16] = slide_u16;
    rows->slide[PXF_ELEMENT_I16] = slide_i16;
    rows->box_means = box_means;
    rows->accumulate = accumulate;
}

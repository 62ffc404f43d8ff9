/* Weighted sums of rows in 16-bit lanes. */
#include "cpu/rows/vector.h"

typedef enum product { WHOLE, Q15, SHIFTED_Q15 } product;

INLINE vu16 load_words(pxf_lane lane, const void *row, size_t index)
{
    return lane == PXF_LANE_U8 ? load_widened(at(row, index)) : (vu16)load(row, index * 2);
}

INLINE vu16 weigh(product kind, vu16 samples, uint32_t weight, int32_t shift)
{
    vu16 weights = (vu16)((vu32){0} + weight);
    if (kind == WHOLE)
        return samples * weights;
    return (vu16)mul_q15((vi16)(kind == SHIFTED_Q15 ? samples << shift : samples), (vi16)weights);
}

INLINE void finish(const pxf_fixed_sum *sum, void *out, size_t index, vu16 total[UNROLL])
{
    if (sum->scale) {
        EACH (u, UNROLL)
            total[u] =
                (vu16)mul_q15((vi16)total[u], (vi16){0} + sum->scale) + (uint16_t)sum->offset;
    }
    if (sum->narrow) {
        EACH (u, UNROLL / 2)
            store(out, index + u * VECTOR_BYTES,
                  saturate_bytes((vi16)total[2 * u], (vi16)total[2 * u + 1]));
    } else {
        EACH (u, UNROLL)
            store(out, (index + u * WORDS) * 2, (vu8)total[u]);
    }
}

INLINE void add_rows(pxf_lane lane, product kind, int32_t taps, bool mirrored, void *restrict out,
                     const void *const *restrict in, const pxf_fixed_sum *given, size_t count)
{
    const pxf_fixed_sum sum = *given;
    const uint32_t *restrict weights = sum.weights;
    const vu16 bias = (vu16){0} + (uint16_t)sum.bias;
    const int32_t pairs = mirrored ? taps / 2 : 0;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * WORDS) {
        vu16 total[UNROLL] = {bias, bias, bias, bias};
        for (int32_t k = 0; k < pairs; k++) {
            EACH (u, UNROLL)
                total[u] += weigh(kind,
                                  load_words(lane, in[k], i + u * WORDS) +
                                      load_words(lane, in[taps - 1 - k], i + u * WORDS),
                                  weights[k], sum.shift);
        }
        for (int32_t k = pairs; k < (mirrored ? pairs + 1 : taps); k++) {
            EACH (u, UNROLL)
                total[u] +=
                    weigh(kind, load_words(lane, in[k], i + u * WORDS), weights[k], sum.shift);
        }
        finish(&sum, out, i, total);
    }
}

INLINE void by_shape(pxf_lane lane, product kind, void *out, const void *const *in,
                     const pxf_fixed_sum *sum, size_t count)
{
    if (sum->mirrored && sum->taps == 3)
        add_rows(lane, kind, 3, true, out, in, sum, count);
    else if (sum->mirrored)
        add_rows(lane, kind, sum->taps, true, out, in, sum, count);
    else if (sum->taps == 3)
        add_rows(lane, kind, 3, false, out, in, sum, count);
    else
        add_rows(lane, kind, sum->taps, false, out, in, sum, count);
}

static void sum_u8(void *out, const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
    if (sum->whole)
        by_shape(PXF_LANE_U8, WHOLE, out, in, sum, count);
    else
        by_shape(PXF_LANE_U8, SHIFTED_Q15, out, in, sum, count);
}

static void sum_i16(void *out, const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
    if (sum->whole)
        by_shape(PXF_LANE_I16, WHOLE, out, in, sum, count);
    else if (sum->shift)
        by_shape(PXF_LANE_I16, SHIFTED_Q15, out, in, sum, count);
    else
        by_shape(PXF_LANE_I16, Q15, out, in, sum, count);
}

void AT_LEVEL(pxf_rows_fixed_sum)(pxf_rows *rows)
{
    rows->fixed_sum[PXF_LANE_U8] = sum_u8;
    rows->fixed_sum[PXF_LANE_I16] = sum_i16;
}

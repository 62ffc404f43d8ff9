/* Weighted sums of rows in 32 bits. With one tap they convert between element types. */
#include "cpu/rows/vector.h"

INLINE vf32 load_pair(pxf_element element, const void *a, const void *b, size_t index)
{
    if (element == PXF_ELEMENT_F32)
        return load_codes(element, a, index) + load_codes(element, b, index);
    size_t bytes = index * pxf_element_bytes(element);
    return to_float(load_integers(element, at(a, bytes)) + load_integers(element, at(b, bytes)));
}

/* Up to this many taps, a sum or a stack is unrolled and keeps its rows and weights in registers.
 */
enum { UNROLLED_TAPS = 9, SHORT_TAPS = 7, SHORT_FLOAT_TAPS = 13 };

INLINE void add_rows(pxf_element element, int32_t taps, bool mirrored, void *out,
                     const void *const *restrict given, const pxf_real_sum *sum, size_t count)
{
    const pxf_packing packing = sum->packing;
    const uint8_t *ahead = sum->ahead;
    const size_t ahead_bytes = sum->ahead_bytes;
    const bool is_short = __builtin_constant_p(taps) && taps;
    const void *own[UNROLLED_TAPS];
    float own_weights[UNROLLED_TAPS];
    for (int32_t k = 0; is_short && k < taps; k++) {
        own[k] = given[k];
        own_weights[k] = sum->weights[k];
    }
    const void *const *restrict in = is_short ? own : given;
    const float *restrict weights = is_short ? own_weights : sum->weights;
    const vf32 bias = splat(sum->bias);
    const int32_t pairs = mirrored ? taps / 2 : 0;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 total[UNROLL] = {bias, bias, bias, bias};
        if (ahead)
            fetch_part(ahead, i * ahead_bytes, UNROLL * VECTOR_BYTES);
        for (int32_t k = 0; k < pairs; k++) {
            EACH (u, UNROLL)
                total[u] = mad(load_pair(element, in[k], in[taps - 1 - k], i + u * LANES),
                               splat(weights[k]), total[u]);
        }
        for (int32_t k = pairs; k < (mirrored ? pairs + 1 : taps); k++) {
            EACH (u, UNROLL)
                total[u] =
                    mad(load_codes(element, in[k], i + u * LANES), splat(weights[k]), total[u]);
        }
        store_packed_block(&packing, out, i, total);
    }
}

/* A long mirrored window along a row of floats. Taps that lie a vector apart are the same loads for
 * neighbouring vectors of results, so each is passed on as in a stack. */
static void add_along(void *out, const float *in, const pxf_real_sum *sum, size_t count)
{
    enum { LAST = UNROLL - 1 };
    const pxf_packing packing = sum->packing;
    const float *restrict weights = sum->weights;
    const int32_t radius = sum->taps / 2;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 total[UNROLL];
        if (sum->ahead)
            fetch_part(sum->ahead, i * sum->ahead_bytes, UNROLL * VECTOR_BYTES);
        EACH (u, UNROLL)
            total[u] = splat(sum->bias);
        for (int32_t first = 0; first < LANES; first++) {
            const float *left = in + i + first, *right = in + i + 2 * radius - first;
            vf32 upper[UNROLL], lower[UNROLL];
            EACH (u, LAST) {
                upper[u] = (vf32)load_once(left, u * VECTOR_BYTES);
                lower[u + 1] = (vf32)load_once(right, (u + 1) * VECTOR_BYTES);
            }
#pragma GCC unroll 4
            for (int32_t k = 0; first + k < radius; k += LANES) {
                upper[LAST] = (vf32)load_once(left + k, LAST * VECTOR_BYTES);
                lower[0] = (vf32)load_once(right - k, 0);
                EACH (u, UNROLL)
                    total[u] = mad(upper[u] + lower[u], splat(weights[first + k]), total[u]);
                EACH (u, LAST) {
                    upper[u] = upper[u + 1];
                    lower[LAST - u] = lower[LAST - u - 1];
                }
            }
        }
        EACH (u, UNROLL)
            total[u] = mad((vf32)load(in + i + radius, u * VECTOR_BYTES), splat(weights[radius]),
                           total[u]);
        store_packed_block(&packing, out, i, total);
    }
}

INLINE void real_sum(pxf_element element, void *out, const void *const *in, const pxf_real_sum *sum,
                     size_t count)
{
    if (element == PXF_ELEMENT_F32 && sum->is_along && sum->mirrored &&
        sum->taps >= 4 * LANES - 1) {
        add_along(out, in[0], sum, count);
        return;
    }
    const int32_t unrolled = element == PXF_ELEMENT_F32 ? UNROLLED_TAPS : sum->mirrored ? 0 : 3;
#define TAPS(number)                                                                               \
    if (sum->taps == (number) && (number) <= unrolled && (number) % 2 && sum->mirrored)            \
        add_rows(element, number, true, out, in, sum, count);                                      \
    else if (sum->taps == (number) && (number) <= unrolled)                                        \
        add_rows(element, number, false, out, in, sum, count);
    /* clang-format off */
    TAPS(1) TAPS(2) TAPS(3) TAPS(4) TAPS(5) TAPS(6) TAPS(7) TAPS(8) TAPS(UNROLLED_TAPS)
        /* clang-format on */
        if (sum->taps > unrolled && sum->mirrored)
            add_rows(element, sum->taps, true, out, in, sum, count);
    else if (sum->taps > unrolled || !sum->taps)
        add_rows(element, sum->taps, false, out, in, sum, count);
}

INLINE void add_to_pair(pxf_element element, int32_t sums, vf32 total[2][UNROLL], const void *row,
                        const pxf_sum_pair *pair, int32_t k, size_t index)
{
    const vf32 weights[] = {splat(sums & 1 ? pair->weights[0][k] : 0),
                            splat(sums & 2 ? pair->weights[1][k - pair->lag] : 0)};
    EACH (u, UNROLL) {
        const vf32 v = load_codes(element, row, index + u * LANES);
        EACH (j, 2)
            total[j][u] = sums >> j & 1 ? mad(v, weights[j], total[j][u]) : total[j][u];
    }
}

/* Each sum has the order of add_rows, and so its very result. */
INLINE void sum_pair(pxf_element element, void *const out[2], const void *const *restrict in,
                     const pxf_sum_pair *given, size_t count)
{
    const pxf_sum_pair pair = *given;
    void *const rows[] = {out[0], out[1]};
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 total[2][UNROLL] = {0};
        const int32_t bytes = pxf_element_bytes(element);
        for (int32_t row = 0; i * bytes % 64 == 0 && row < pair.ahead.count; row++)
            fetch_part(pair.ahead.first + row * pair.ahead.stride, i * bytes,
                       UNROLL * LANES * bytes);
        int32_t k = 0;
        for (; k < pair.lag; k++)
            add_to_pair(element, 1, total, in[k], &pair, k, i);
        for (; k < pair.taps[0]; k++)
            add_to_pair(element, 3, total, in[k], &pair, k, i);
        for (; k < pair.lag + pair.taps[1]; k++)
            add_to_pair(element, 2, total, in[k], &pair, k, i);
        EACH (u, 2 * UNROLL)
            store(rows[u / UNROLL], (i + u % UNROLL * LANES) * 4,
                  (vu8)total[u / UNROLL][u % UNROLL]);
    }
}

/* A short window reads each row once, and its few rows need no hints. */
INLINE void stack_short(pxf_element element, int32_t radius, void *const *given_out,
                        const void *const *given_in, const pxf_real_sum *sum, size_t count)
{
    enum { ROWS = PXF_STACKED_ROWS };
    void *out[ROWS];
    const void *in[SHORT_FLOAT_TAPS + ROWS - 1];
    vf32 weights[SHORT_FLOAT_TAPS];
    const vf32 bias = splat(sum->bias);
    EACH (j, ROWS)
        out[j] = given_out[j];
    EACH (j, 2 * radius + ROWS)
        in[j] = given_in[j];
    EACH (k, radius + 1)
        weights[k] = splat(sum->weights[k]);
    EXACT_BLOCKS (i, count, LANES) {
        vf32 v[SHORT_FLOAT_TAPS + ROWS - 1], totals[ROWS] = {bias, bias, bias, bias};
        /* If registers are short, rows are read from both ends inwards as they are needed. */
        EACH (k, radius + 1) {
            EACH (j, 2 * radius + ROWS)
                if (k == (ABREAST > 1 || radius < 4
                              ? 0
                              : PXF_MAX(PXF_MIN(j, 2 * radius + ROWS - 1 - j) - (ROWS - 1), 0)))
                    v[j] = element == PXF_ELEMENT_F32 ? (vf32)load_once(in[j], i * 4)
                                                      : load_codes(element, in[j], i);
            EACH (j, ROWS)
                totals[j] = mad(k < radius ? v[j + k] + v[j + 2 * radius - k] : v[j + k],
                                weights[k], totals[j]);
        }
        EACH (j, ROWS)
            store(out[j], i * 4, (vu8)totals[j]);
    }
}

INLINE vf32 load_ahead(pxf_element element, const void *row, size_t index, int32_t vector)
{
    fetch_ahead(row, (index + vector * LANES) * pxf_element_bytes(element),
                vector * LANES * pxf_element_bytes(element));
    return load_codes(element, row, index + vector * LANES);
}

INLINE void stack(pxf_element element, void *const *out, const void *const *restrict in,
                  const pxf_real_sum *given, size_t count)
{
    const pxf_real_sum sum = *given;
    EXACT_BLOCKS (i, count, (size_t)ABREAST * LANES) {
        vf32 total[PXF_STACKED_ROWS][ABREAST];
        EACH (j, PXF_STACKED_ROWS * ABREAST)
            total[j / ABREAST][j % ABREAST] = splat(sum.bias);
#define READ(row, u) load_ahead(element, in[row], i, u)
#define ADD(total, samples, k) mad(samples, splat(sum.weights[k]), total)
        STACKED_SUM(vf32, total, sum.taps, READ, ADD);
        EACH (j, PXF_STACKED_ROWS) {
            EACH (u, ABREAST)
                store_packed(&sum.packing, out[j], i + u * LANES, total[j][u]);
        }
    }
}

INLINE void real_stack(pxf_element element, void *const *out, const void *const *in,
                       const pxf_real_sum *sum, size_t count)
{
    const int32_t most = element == PXF_ELEMENT_F32 ? SHORT_FLOAT_TAPS : SHORT_TAPS;
    if (sum->taps > most || sum->packing.element != PXF_ELEMENT_F32 || element == PXF_ELEMENT_I16) {
        stack(element, out, in, sum, count);
        return;
    }
    EACH (k, SHORT_FLOAT_TAPS / 2)
        if (2 * k + 3 <= most && sum->taps == 2 * k + 3)
            stack_short(element, k + 1, out, in, sum, count);
}

#define DEFINE(name, element)                                                                      \
    static void name(void *out, const void *const *in, const pxf_real_sum *sum, size_t count)      \
    {                                                                                              \
        real_sum(element, out, in, sum, count);                                                    \
    }                                                                                              \
    static void pair_##name(void *const out[2], const void *const *in, const pxf_sum_pair *pair,   \
                            size_t count)                                                          \
    {                                                                                              \
        sum_pair(element, out, in, pair, count);                                                   \
    }                                                                                              \
    static void stack_##name(void *const *out, const void *const *in, const pxf_real_sum *sum,     \
                             size_t count)                                                         \
    {                                                                                              \
        real_stack(element, out, in, sum, count);                                                  \
    }
FOR_ELEMENTS(DEFINE, sum)

#if VECTOR_BYTES > 16

/* One instruction weighs and adds the samples of two rows. */
INLINE void add_bytes(vi32 total[UNROLL], const void *const *in, const pxf_byte_sum *sum,
                      size_t index)
{
    for (int32_t k = 0; k < sum->taps; k += 2) {
        int32_t pair;
        memcpy(&pair, sum->weights + k, sizeof pair);
        const native weights = X86(set1_epi32)(pair);
        const native a = (native)load_once(in[k], index), b = (native)load_once(in[k + 1], index);
        const native halves[] = {X86(unpacklo_epi8)(a, b), X86(unpackhi_epi8)(a, b)};
        EACH (h, 2) {
            total[2 * h] +=
                (vi32)X86(madd_epi16)(X86(unpacklo_epi8)(halves[h], (native){0}), weights);
            total[2 * h + 1] +=
                (vi32)X86(madd_epi16)(X86(unpackhi_epi8)(halves[h], (native){0}), weights);
        }
    }
    /* Each total has a quarter of every 16 samples. */
    const int32_t apart = VECTOR_BYTES / 32;
    EACH (round, apart) {
        const native given[] = {(native)total[0], (native)total[1], (native)total[2],
                                (native)total[3]};
        EACH (u, UNROLL)
            total[u] =
                (vi32)(apart == 2 ? zip_lanes(given[u / 2], given[u / 2 + 2], u % 2)
                                  : zip_lanes(given[u % 2 * 2], given[u % 2 * 2 + 1], u / 2));
    }
}

static void byte_sum(void *restrict out, const void *const *restrict in, const pxf_byte_sum *given,
                     size_t count)
{
    const pxf_byte_sum sum = *given;
    for (size_t i = 0; i < count; i += VECTOR_BYTES) {
        vi32 total[UNROLL] = {0};
        vf32 values[UNROLL];
        for (int32_t k = 0; k < sum.ahead.count; k++)
            fetch_part(sum.ahead.first + k * sum.ahead.stride, i, VECTOR_BYTES);
        add_bytes(total, in, &sum, i);
        EACH (u, UNROLL)
            values[u] = to_float(total[u]) * sum.unit;
        store_packed_block(&sum.packing, out, i, values);
    }
}

#endif

static bool is_even(const void *const *in, int32_t rows, size_t start, size_t bytes,
                    uint32_t pattern)
{
    for (int32_t k = 0; k < rows; k++) {
        vu32 differs = {0};
        EXACT_BLOCKS (i, bytes, VECTOR_BYTES)
            differs |= (vu32)load(in[k], start + i) ^ pattern;
        if (any((vi32)(differs != 0)))
            return false;
    }
    return true;
}

void AT_LEVEL(pxf_rows_real_sum)(pxf_rows *rows)
{
    rows->is_even = is_even;
    SET_ELEMENTS(rows->real_sum, sum);
    SET_ELEMENTS(rows->sum_pair, pair_sum);
#if VECTOR_BYTES > 16
    rows->byte_sum = byte_sum;
#else
    rows->byte_sum = NULL;
#endif
    SET_ELEMENTS(rows->real_stack, stack_sum);
}

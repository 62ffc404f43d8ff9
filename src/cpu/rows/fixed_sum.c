/* Weighted sums of rows in 16-bit lanes. */
#include "cpu/rows/vector.h"

/* The tallest windows down the columns that are unrolled in full: of any weights, and of ones. */
enum { MAX_SHORT_RADIUS = 8, MAX_PLAIN_RADIUS = 5 };

typedef enum product { ONES, WHOLE, Q15, SHIFTED_Q15 } product;

INLINE vu16 load_words(pxf_element element, const void *row, size_t index)
{
    return element == PXF_ELEMENT_U8 ? load_widened(at(row, index)) : (vu16)load(row, index * 2);
}

INLINE vu16 load_ahead(pxf_element element, const void *row, size_t index, int32_t vector)
{
    fetch_ahead(row, (index + vector * WORDS) * pxf_element_bytes(element),
                vector * WORDS * pxf_element_bytes(element));
    return load_words(element, row, index + vector * WORDS);
}

INLINE vu16 multiply(product kind, vu16 samples, vu16 weights, int32_t shift)
{
    if (kind <= WHOLE)
        return kind == ONES ? samples : samples * weights;
    return (vu16)mul_q15((vi16)(kind == SHIFTED_Q15 ? samples << shift : samples), (vi16)weights);
}

INLINE vu16 weigh(product kind, vu16 samples, uint32_t weight, int32_t shift)
{
    return multiply(kind, samples, (vu16)((vu32){0} + weight), shift);
}

INLINE vu16 rescale(const pxf_fixed_sum *sum, vu16 total)
{
    return (vu16)mul_q15((vi16)total, (vi16){0} + sum->scale) + (uint16_t)sum->offset;
}

/* `only` is the row of a sum that is known to have no other; else NULL. */
INLINE vu8 keep_bytes(const pxf_fixed_sum *sum, vu8 made, const void *only, size_t index)
{
    return only && sum->kept ? choose_bytes((vu8)((vu32){0} + sum->kept), load(only, index), made)
                             : made;
}

INLINE void finish(const pxf_fixed_sum *sum, void *out, const void *only, size_t index,
                   vu16 total[UNROLL])
{
    if (sum->scale) {
        EACH (u, UNROLL)
            total[u] = rescale(sum, total[u]);
    }
    if (sum->drops_sign) {
        EACH (u, UNROLL) {
            const vu16 sign = (vu16)((vi16)total[u] >> 15);
            total[u] = (total[u] ^ sign) - sign;
        }
    }
    if (sum->narrow) {
        EACH (u, UNROLL / 2)
            store(out, index + u * VECTOR_BYTES,
                  keep_bytes(sum, saturate_bytes((vi16)total[2 * u], (vi16)total[2 * u + 1]), only,
                             index + u * VECTOR_BYTES));
    } else {
        EACH (u, UNROLL)
            store(out, (index + u * WORDS) * 2, (vu8)total[u]);
    }
}

INLINE void add_rows(pxf_element element, product kind, int32_t taps, bool mirrored, void *out,
                     const void *const *restrict in, const pxf_fixed_sum *given, size_t count)
{
    pxf_fixed_sum sum = *given;
    sum.drops_sign &= element == PXF_ELEMENT_I16 && taps == 2;
    const uint32_t *restrict weights = sum.weights;
    const vu16 bias = (vu16){0} + (uint16_t)sum.bias;
    const int32_t pairs = mirrored ? taps / 2 : 0;
    const int32_t shift = element == PXF_ELEMENT_U8 ? 7 - mirrored : sum.shift;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * WORDS) {
        vu16 total[UNROLL] = {bias, bias, bias, bias};
        if (sum.ahead)
            fetch_part(sum.ahead, i, UNROLL * WORDS);
        for (int32_t k = 0; k < pairs; k++) {
            EACH (u, UNROLL)
                total[u] += weigh(kind,
                                  load_words(element, in[k], i + u * WORDS) +
                                      load_words(element, in[taps - 1 - k], i + u * WORDS),
                                  weights[k], shift);
        }
        const bool widens = element == PXF_ELEMENT_I16 && taps == 2 && sum.widening;
        if (widens) {
            EACH (u, UNROLL)
                total[u] +=
                    weigh(kind, load_widened(at(in[0], i + u * WORDS)) * (uint16_t)sum.widening,
                          weights[0], shift);
        }
        for (int32_t k = pairs + widens; k < (mirrored ? pairs + 1 : taps); k++) {
            EACH (u, UNROLL)
                total[u] +=
                    weigh(kind, load_words(element, in[k], i + u * WORDS), weights[k], shift);
        }
        finish(&sum, out, taps == 1 ? in[0] : NULL, i, total);
    }
}

INLINE void by_shape(pxf_element element, product kind, void *out, const void *const *in,
                     const pxf_fixed_sum *sum, size_t count)
{
    if (sum->mirrored && sum->taps == 3)
        add_rows(element, kind, 3, true, out, in, sum, count);
    else if (sum->mirrored && sum->taps == 5)
        add_rows(element, kind, 5, true, out, in, sum, count);
    else if (sum->mirrored)
        add_rows(element, kind, sum->taps, true, out, in, sum, count);
    else if (sum->taps == 1)
        add_rows(element, kind, 1, false, out, in, sum, count);
    else if (sum->taps == 2)
        add_rows(element, kind, 2, false, out, in, sum, count);
    else if (sum->taps == 3)
        add_rows(element, kind, 3, false, out, in, sum, count);
    else
        add_rows(element, kind, sum->taps, false, out, in, sum, count);
}

#if VECTOR_BYTES > 16

/* Bytes of two rows are zipped, and one instruction widens, weighs and adds them. That leaves the
 * words in the order that packing undoes. */
INLINE void add_zipped(bool whole, vu16 total[UNROLL], const void *a, const void *b, size_t index,
                       uint32_t weight)
{
    const native weights = X86(set1_epi32)((int32_t)weight);
    EACH (u, UNROLL / 2) {
        native x = (native)load_once(a, index + u * VECTOR_BYTES);
        native y = b ? (native)load_once(b, index + u * VECTOR_BYTES) : (native){0};
        native halves[] = {X86(unpacklo_epi8)(x, y), X86(unpackhi_epi8)(x, y)};
        EACH (h, 2) {
            native pair = X86(maddubs_epi16)(halves[h], whole ? weights : X86(set1_epi8)(64));
            total[2 * u + h] += whole ? (vu16)pair : (vu16)mul_q15((vi16)pair, (vi16)weights);
        }
    }
}

INLINE void add_byte_rows(bool whole, int32_t taps, const void *only, void *out,
                          const void *const *restrict in, const pxf_fixed_sum *given, size_t count)
{
    const pxf_fixed_sum sum = *given;
    const uint32_t *restrict weights = whole ? sum.byte_weights : sum.weights;
    const void *ahead = sum.ahead ? sum.ahead : in[0];
    const vu16 bias = (vu16){0} + (uint16_t)sum.bias;
    for (size_t i = 0; i < count; i += (size_t)UNROLL * WORDS) {
        vu16 total[UNROLL] = {bias, bias, bias, bias};
        fetch_part(ahead, i, UNROLL * WORDS);
        for (int32_t k = 0; k < taps / 2; k++) {
            if (!in[taps - 1 - k])
                __builtin_unreachable();
            add_zipped(whole, total, in[k], in[taps - 1 - k], i, weights[k]);
        }
        if (taps % 2)
            add_zipped(whole, total, in[taps / 2], NULL, i, weights[taps / 2]);
        EACH (u, UNROLL)
            total[u] = sum.scale ? rescale(&sum, total[u]) : total[u];
        EACH (u, UNROLL / 2) {
            native low = (native)total[2 * u], high = (native)total[2 * u + 1];
            if (sum.narrow) {
                store(out, i + u * VECTOR_BYTES,
                      keep_bytes(&sum, (vu8)X86(packus_epi16)(low, high), only,
                                 i + u * VECTOR_BYTES));
            } else {
                store(out, (i + u * VECTOR_BYTES) * 2, (vu8)zip_lanes(low, high, 0));
                store(out, (i + u * VECTOR_BYTES + WORDS) * 2, (vu8)zip_lanes(low, high, 1));
            }
        }
    }
}

/* Each byte is first put beside its partner, so that one load has two taps ready to multiply. */
static void sum_along(void *restrict out, const uint8_t *in, int32_t step,
                      const pxf_fixed_sum *given, size_t count)
{
    enum { RUN = 2048, MAX_REACH = 2 * PXF_MAX_QUAD_RADIUS * PXF_MAX_CHANNELS };
    _Alignas(64) uint16_t pairs[RUN + MAX_REACH + VECTOR_BYTES];
    pxf_fixed_sum sum = *given;
    sum.drops_sign = false;
    const int32_t apart = pxf_quad_count(sum.taps);
    const pxf_tap_quad *end = sum.quads + apart;
    const bool has_lone_centre = sum.taps % 4 == 1;
    const void *ahead = sum.ahead ? sum.ahead : in;
    const size_t reach = (size_t)(sum.taps - 1 - apart) * step;
    const vu16 bias = (vu16){0} + (uint16_t)sum.bias;
    for (size_t start = 0; start < count; start += RUN) {
        const size_t run = PXF_MIN(count - start, RUN);
        for (size_t i = 0; i < run + reach; i += VECTOR_BYTES) {
            const native x = (native)load_once(in, start + i),
                         y = (native)load_once(in, start + i + (size_t)apart * step);
            EACH (h, 2)
                store(pairs + i, h * VECTOR_BYTES,
                      (vu8)zip_lanes(X86(unpacklo_epi8)(x, y), X86(unpackhi_epi8)(x, y), h));
        }
        for (size_t i = 0; i < run; i += (size_t)UNROLL * WORDS) {
            vu16 total[UNROLL] = {bias, bias, bias, bias};
            const uint16_t *left = pairs + i, *right = left + reach;
            fetch_part(ahead, start + i, UNROLL * WORDS);
            for (const pxf_tap_quad *quad = sum.quads; quad < end; quad++) {
                EACH (u, UNROLL) {
                    vu16 four = (vu16)X86(maddubs_epi16)((native)load(left, u * VECTOR_BYTES),
                                                         (native)((vu32){0} + quad->left)) +
                                (vu16)X86(maddubs_epi16)((native)load(right, u * VECTOR_BYTES),
                                                         (native)((vu32){0} + quad->right));
                    total[u] += weigh(Q15, four, quad->weight, 0);
                }
                left += step;
                right -= step;
            }
            if (has_lone_centre) {
                left += apart * step;
                const native twice = (native)((vu32){0} + 2 * end->left);
                EACH (u, UNROLL)
                    total[u] += weigh(
                        Q15, (vu16)X86(maddubs_epi16)((native)load(left, u * VECTOR_BYTES), twice),
                        end->weight, 0);
            }
            finish(&sum, out, NULL, start + i, total);
        }
    }
}

static bool sum_zipped(void *out, const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
    if (sum->byte_weights && sum->taps == 3)
        add_byte_rows(true, 3, NULL, out, in, sum, count);
    else if (sum->byte_weights && sum->taps == 1)
        add_byte_rows(true, 1, in[0], out, in, sum, count);
    else if (sum->byte_weights)
        add_byte_rows(true, sum->taps, NULL, out, in, sum, count);
    else if (!sum->whole && sum->mirrored)
        add_byte_rows(false, sum->taps, NULL, out, in, sum, count);
    else
        return false;
    return true;
}

#endif

static void sum_u8(void *out, const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
#if VECTOR_BYTES > 16
    if (sum_zipped(out, in, sum, count))
        return;
#endif
    if (sum->whole)
        by_shape(PXF_ELEMENT_U8, WHOLE, out, in, sum, count);
    else
        by_shape(PXF_ELEMENT_U8, SHIFTED_Q15, out, in, sum, count);
}

static void sum_i16(void *out, const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
    if (sum->is_plain)
        by_shape(PXF_ELEMENT_I16, ONES, out, in, sum, count);
    else if (sum->whole)
        by_shape(PXF_ELEMENT_I16, WHOLE, out, in, sum, count);
    else if (sum->shift)
        by_shape(PXF_ELEMENT_I16, SHIFTED_Q15, out, in, sum, count);
    else
        by_shape(PXF_ELEMENT_I16, Q15, out, in, sum, count);
}

INLINE void stack(pxf_element element, product kind, void *const *out,
                  const void *const *restrict in, const pxf_fixed_sum *given, size_t count)
{
    const pxf_fixed_sum sum = *given;
    const int32_t shift = kind != SHIFTED_Q15 ? 0 : element == PXF_ELEMENT_U8 ? 6 : sum.shift;
    EXACT_BLOCKS (i, count, (size_t)ABREAST * WORDS) {
        vu16 total[PXF_STACKED_ROWS][ABREAST];
        EACH (j, PXF_STACKED_ROWS * ABREAST)
            total[j / ABREAST][j % ABREAST] = (vu16){0} + (uint16_t)sum.bias;
#define READ(row, u) (load_ahead(element, in[row], i, u) << shift)
#define ADD(total, samples, k)                                                                     \
    ((total) + weigh(kind == WHOLE ? WHOLE : Q15, samples, sum.weights[k], 0))
        STACKED_SUM(vu16, total, sum.taps, READ, ADD);
        EACH (j, PXF_STACKED_ROWS) {
            EACH (u, ABREAST)
                total[j][u] = sum.scale ? rescale(&sum, total[j][u]) : total[j][u];
            if (sum.narrow) {
                vu8 bytes = saturate_bytes((vi16)total[j][0], (vi16)total[j][ABREAST - 1]);
                memcpy((uint8_t *)out[j] + i, &bytes, (size_t)ABREAST * WORDS);
                continue;
            }
            EACH (u, ABREAST)
                store(out[j], (i + u * WORDS) * 2, (vu8)total[j][u]);
        }
    }
}

/* A short window is unrolled in full, and its few rows need no hints. */
INLINE void stack_short(pxf_element element, product kind, int32_t radius, bool narrow,
                        void *const *given_out, const void *const *restrict in,
                        const pxf_fixed_sum *given, size_t count)
{
    enum { ROWS = PXF_STACKED_ROWS };
    const pxf_fixed_sum sum = *given;
    /* Of equal weights, a window is the one above, less a row and with another. */
    const int32_t summed = kind == ONES ? 1 : ROWS;
    uint8_t *out[ROWS];
    vu16 weights[MAX_SHORT_RADIUS + 1];
    memcpy(out, given_out, sizeof out);
    EACH (k, radius + 1)
        weights[k] = (vu16)((vu32){0} + sum.weights[k]);
#define WORDS_OF(row)                                                                              \
    (element == PXF_ELEMENT_U8 ? load_widened(at(in[row], i)) : (vu16)load_once(in[row], i * 2))
    EXACT_BLOCKS (i, count, WORDS) {
        vu16 v[2 * MAX_SHORT_RADIUS + ROWS], total[ROWS];
        EACH (j, ROWS) {
            v[radius + j] = WORDS_OF(radius + j);
            total[j] = multiply(kind, v[radius + j], weights[radius], 0) + (uint16_t)sum.bias;
        }
        EACH (away, radius) {
            const int32_t above = radius - 1 - away, below = radius + 1 + away;
            v[above] = WORDS_OF(above);
            v[below + ROWS - 1] = WORDS_OF(below + ROWS - 1);
            EACH (j, summed)
                total[j] = in_order(total[j] +
                                    multiply(kind, v[above + j] + v[below + j], weights[above], 0));
        }
        EACH (j, ROWS - summed)
            total[j + 1] = total[j] + v[2 * radius + 1 + j] - v[j];
        EACH (j, ROWS)
            total[j] = kind == Q15 || sum.scale ? rescale(&sum, total[j]) : total[j];
        EACH (j, ROWS) {
            const vu8 bytes = saturate_bytes((vi16)total[j & ~1], (vi16)total[j | 1]);
            if (narrow)
                memcpy(out[j] + i, at(&bytes, j % 2 * WORDS), WORDS);
            else
                store(out[j], i * 2, (vu8)total[j]);
        }
    }
}

INLINE void stack_any(pxf_element element, product kind, int32_t short_radius, void *const *out,
                      const void *const *in, const pxf_fixed_sum *sum, size_t count)
{
    const int32_t radius = sum->taps / 2;
    if (radius < 2 || radius > short_radius)
        stack(element, kind == ONES ? WHOLE : kind, out, in, sum, count);
    /* A return here would take the calls out of the loop, where `k` is no constant. */
    EACH (k, short_radius - 1) {
        if (radius == k + 2 && sum->narrow)
            stack_short(element, kind, k + 2, true, out, in, sum, count);
        else if (radius == k + 2)
            stack_short(element, kind, k + 2, false, out, in, sum, count);
    }
}

static void stack_u8(void *const *out, const void *const *in, const pxf_fixed_sum *sum,
                     size_t count)
{
    if (sum->is_plain)
        stack_any(PXF_ELEMENT_U8, ONES, MAX_PLAIN_RADIUS, out, in, sum, count);
    else if (sum->whole)
        stack(PXF_ELEMENT_U8, WHOLE, out, in, sum, count);
    else
        stack(PXF_ELEMENT_U8, SHIFTED_Q15, out, in, sum, count);
}

static void stack_i16(void *const *out, const void *const *in, const pxf_fixed_sum *sum,
                      size_t count)
{
    if (sum->whole)
        stack_any(PXF_ELEMENT_I16, WHOLE, 2, out, in, sum, count);
    else if (sum->shift)
        stack(PXF_ELEMENT_I16, SHIFTED_Q15, out, in, sum, count);
    else if (sum->scale)
        stack_any(PXF_ELEMENT_I16, Q15, MAX_SHORT_RADIUS, out, in, sum, count);
    else
        stack(PXF_ELEMENT_I16, Q15, out, in, sum, count);
}

void AT_LEVEL(pxf_rows_fixed_sum)(pxf_rows *rows)
{
    rows->fixed_stack[PXF_ELEMENT_U8] = stack_u8;
    rows->fixed_stack[PXF_ELEMENT_I16] = stack_i16;
#if VECTOR_BYTES > 16
    rows->sum_along = sum_along;
#else
    rows->sum_along = NULL;
#endif
    rows->fixed_sum[PXF_ELEMENT_U8] = sum_u8;
    rows->fixed_sum[PXF_ELEMENT_I16] = sum_i16;
}

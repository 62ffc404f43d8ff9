/* Minima, maxima and plain sums of rows. */
#include "cpu/rows/vector.h"

INLINE vu8 combine(pxf_fold fold, pxf_element element, vu8 a, vu8 b)
{
    if (fold == PXF_FOLD_ADD)
        return (vu8)((vf32)a + (vf32)b);
    return fold == PXF_FOLD_MIN ? lesser(element, a, b) : greater(element, a, b);
}

INLINE void fold_rows(pxf_fold fold, pxf_element element, void *out,
                      const void *const *restrict given, int32_t taps, size_t count)
{
    /* The rows of a short fold stay in registers. */
    const void *own[] = {given[0], given[PXF_MIN(1, taps - 1)], given[PXF_MIN(2, taps - 1)],
                         given[PXF_MIN(3, taps - 1)]};
    const void *const *restrict in = __builtin_constant_p(taps) ? own : given;
    for (size_t i = 0; i < count * pxf_element_bytes(element); i += (size_t)UNROLL * VECTOR_BYTES) {
        vu8 total[UNROLL];
        EACH (u, UNROLL)
            total[u] = load(in[0], i + u * VECTOR_BYTES);
        for (int32_t k = 1; k < taps; k++) {
            EACH (u, UNROLL)
                total[u] = combine(fold, element, total[u], load(in[k], i + u * VECTOR_BYTES));
        }
        EACH (u, UNROLL)
            store(out, i + u * VECTOR_BYTES, total[u]);
    }
}

#define DEFINE(name, fold, element)                                                                \
    static void name(void *out, const void *const *in, int32_t taps, size_t count)                 \
    {                                                                                              \
        if (taps == 2)                                                                             \
            fold_rows(fold, element, out, in, 2, count);                                           \
        else if (taps == 3)                                                                        \
            fold_rows(fold, element, out, in, 3, count);                                           \
        else if (taps == 4)                                                                        \
            fold_rows(fold, element, out, in, 4, count);                                           \
        else                                                                                       \
            fold_rows(fold, element, out, in, taps, count);                                        \
    }
/* The rows that the windows have in common are folded once. */
INLINE void fold_stack(pxf_fold fold, pxf_element element, void *const *given_out,
                       const void *const *restrict in, int32_t taps, size_t count)
{
    void *out[] = {given_out[0], given_out[1], given_out[2], given_out[3]};
    const void *ends[] = {in[0], in[1], in[2], in[taps], in[taps + 1], in[taps + 2]};
    const size_t bytes = count * pxf_element_bytes(element);
    EXACT_BLOCKS (i, bytes, VECTOR_BYTES) {
        vu8 v[PXF_COUNT(ends)];
        EACH (k, (int32_t)PXF_COUNT(ends))
            v[k] = load_once(ends[k], i);
        vu8 upper = combine(fold, element, v[1], v[2]), lower = combine(fold, element, v[3], v[4]);
        if (taps > 3) {
            vu8 middle = combine(fold, element, load(in[3], i), load(in[4], i));
            for (int32_t k = 5; k < taps; k += 2)
                middle = combine(fold, element, middle,
                                 combine(fold, element, load(in[k], i), load(in[k + 1], i)));
            upper = combine(fold, element, upper, middle);
            lower = combine(fold, element, lower, middle);
        }
        store(out[0], i, combine(fold, element, v[0], upper));
        store(out[1], i, combine(fold, element, upper, v[3]));
        store(out[2], i, combine(fold, element, v[2], lower));
        store(out[3], i, combine(fold, element, lower, v[5]));
    }
}

static void fold_stacked(pxf_fold fold, pxf_element element, void *const *out,
                         const void *const *in, int32_t taps, size_t count)
{
    EACH (k, 2 * PXF_ELEMENT_F32) {
        if ((int32_t)(2 * element + fold) == k)
            fold_stack(k % 2, k / 2, out, in, taps, count);
    }
}

#define DEFINE_MIN(name, element) DEFINE(name, PXF_FOLD_MIN, element)
#define DEFINE_MAX(name, element) DEFINE(name, PXF_FOLD_MAX, element)
FOR_ELEMENTS(DEFINE_MIN, least)
FOR_ELEMENTS(DEFINE_MAX, most)
DEFINE(add_f32, PXF_FOLD_ADD, PXF_ELEMENT_F32)

INLINE void widen_extent(pxf_element element, bool only_finite, vu8 *low, vu8 *high, vu8 for_low,
                         vu8 for_high)
{
    /* This makes a NaN of an infinity, and a NaN changes neither bound. */
    if (only_finite) {
        for_low = (vu8)mad((vf32)for_low, splat(0), (vf32)for_low);
        for_high = (vu8)mad((vf32)for_high, splat(0), (vf32)for_high);
    }
    *low = lesser(element, for_low, *low);
    *high = greater(element, for_high, *high);
}

INLINE float code_at(pxf_element element, vu8 v, int32_t lane)
{
    return element == PXF_ELEMENT_F32   ? ((vf32)v)[lane]
           : element == PXF_ELEMENT_U8  ? (float)v[lane]
           : element == PXF_ELEMENT_U16 ? (float)((vu16)v)[lane]
                                        : (float)((vi16)v)[lane];
}

INLINE void extent(pxf_element element, bool only_finite, const void *in, size_t count,
                   uint32_t counted, float *least, float *greatest)
{
    const size_t bytes = count * pxf_element_bytes(element);
    const vu8 top = element == PXF_ELEMENT_F32   ? (vu8)splat(INFINITY)
                    : element == PXF_ELEMENT_I16 ? (vu8)((vi16){0} + INT16_MAX)
                                                 : ~(vu8){0};
    const vu8 bottom = element == PXF_ELEMENT_F32 ? (vu8)splat(-INFINITY) : ~top;
    vu8 low[UNROLL] = {top, top, top, top}, high[UNROLL] = {bottom, bottom, bottom, bottom};
    /* Loads within cache lines are faster, and whole pieces keep each lane's colour. */
    size_t i = bytes >= 2 * sizeof low && (uintptr_t)in % PXF_PIECE_BYTES == 0
                   ? -(uintptr_t)in % VECTOR_BYTES
                   : 0;
    if (i)
        widen_extent(element, only_finite, low, high, load(in, 0), load(in, 0));
    for (; i + sizeof low <= bytes; i += sizeof low) {
        EACH (u, UNROLL) {
            const vu8 v = load_once(in, i + u * VECTOR_BYTES);
            widen_extent(element, only_finite, &low[u], &high[u], v, v);
        }
    }
    vu8 rest[2][UNROLL] = {{top, top, top, top}, {bottom, bottom, bottom, bottom}};
    EACH (side, 2)
        memcpy(rest[side], at(in, i), bytes - i);
    vu8 lowest = top, highest = bottom;
    EACH (u, UNROLL) {
        widen_extent(element, only_finite, &lowest, &highest, low[u], high[u]);
        widen_extent(element, only_finite, &lowest, &highest, rest[0][u], rest[1][u]);
    }
    for (int32_t lane = 0; lane < VECTOR_BYTES / pxf_element_bytes(element); lane++) {
        if (counted >> lane % 4 & 1) {
            *least = PXF_MIN(*least, code_at(element, lowest, lane));
            *greatest = PXF_MAX(*greatest, code_at(element, highest, lane));
        }
    }
}

/* Infinities are rare, so they are left out only once one has turned up. */
INLINE void finite_extent(pxf_element element, const void *in, size_t count, uint32_t counted,
                          float *least, float *greatest)
{
    float low = *least, high = *greatest;
    extent(element, false, in, count, counted, &low, &high);
    if (element == PXF_ELEMENT_F32 && !(isfinite(low) && isfinite(high))) {
        extent(element, true, in, count, counted, least, greatest);
    } else {
        *least = low;
        *greatest = high;
    }
}

#define DEFINE_EXTENT(name, element)                                                               \
    static void name(const void *in, size_t count, uint32_t counted, float *least,                 \
                     float *greatest)                                                              \
    {                                                                                              \
        finite_extent(element, in, count, counted, least, greatest);                               \
    }
FOR_ELEMENTS(DEFINE_EXTENT, extent)

static size_t find_bins(void *out, const float *in, int32_t bins, size_t count)
{
    const pxf_packing packing = {PXF_ELEMENT_U16, (float)bins - 1, 0.5F, (float)bins - 1};
    vi32 left_out = {0};
    for (size_t i = 0; i < count; i += (size_t)UNROLL * LANES) {
        vf32 v[UNROLL];
        EACH (u, UNROLL) {
            v[u] = (vf32)load(in + i, u * VECTOR_BYTES);
            const vi32 is_finite = absolute(v[u]) < INFINITY;
            left_out -= ~is_finite & (lane_numbers() + u * LANES < (int32_t)(count - i));
            v[u] = (vf32)((vi32)v[u] & is_finite);
        }
        store_packed_block(&packing, out, i, v);
    }
    size_t all = 0;
    EACH (k, LANES)
        all += left_out[k];
    return all;
}

/* A lane's sum wraps, and the sum of its numbers' upper halves says how often. */
INLINE void add_to_parts(vu32 *wrapped, vi32 *upper, bool are_held, vf32 v)
{
    const vf32 limit = splat(PXF_MEAN_LIMIT), number = (vf32)((vi32)v & (absolute(v) >= 0));
    const vf32 held = are_held ? v : min_f32(max_f32(number, -limit), limit);
    const vi32 parts = truncated(held * (float)PXF_MEAN_PARTS);
    *wrapped += (vu32)parts;
    *upper += parts >> 16;
}

INLINE int64_t add_parts_as(const float *in, bool are_held, size_t count)
{
    enum { MOST_AT_ONCE = 1 << 15 };
    int64_t total = 0;
    for (size_t i = 0; i < count;) {
        const size_t end = PXF_MIN(i + MOST_AT_ONCE, count);
        vu32 wrapped = {0};
        vi32 upper = {0};
        for (; i + LANES <= end; i += LANES)
            add_to_parts(&wrapped, &upper, are_held, (vf32)load_once(in + i, 0));
        if (i < end) {
            vf32 rest = {0};
            memcpy(&rest, in + i, (end - i) * sizeof *in);
            add_to_parts(&wrapped, &upper, are_held, rest);
            i = end;
        }
        const vu32 lower = wrapped - ((vu32)upper << 16);
        int32_t uppers = 0;
        uint32_t lowers = 0;
        EACH (k, LANES) {
            uppers += upper[k];
            lowers += lower[k];
        }
        total += (int64_t)uppers * (1 << 16) + lowers;
    }
    return total;
}

static int64_t add_parts(const float *in, bool are_held, size_t count)
{
    return are_held ? add_parts_as(in, true, count) : add_parts_as(in, false, count);
}

void AT_LEVEL(pxf_rows_fold)(pxf_rows *rows)
{
    SET_ELEMENTS(rows->fold[PXF_FOLD_MIN], least);
    SET_ELEMENTS(rows->fold[PXF_FOLD_MAX], most);
    rows->fold[PXF_FOLD_ADD][PXF_ELEMENT_F32] = add_f32;
    SET_ELEMENTS(rows->extent, extent);
    rows->find_bins = find_bins;
    rows->add_parts = add_parts;
    rows->fold_stack = fold_stacked;
}

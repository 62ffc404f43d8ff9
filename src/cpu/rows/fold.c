/* Minima, maxima and plain sums of rows. */
#include "cpu/rows/vector.h"

INLINE vu8 combine(pxf_fold fold, pxf_element element, vu8 a, vu8 b)
{
    if (fold == PXF_FOLD_ADD)
        return (vu8)((vf32)a + (vf32)b);
    return fold == PXF_FOLD_MIN ? lesser(element, a, b) : greater(element, a, b);
}

INLINE void fold_rows(pxf_fold fold, pxf_element element, void *out, const void *const *restrict in,
                      int32_t taps, size_t count)
{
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
        else                                                                                       \
            fold_rows(fold, element, out, in, taps, count);                                        \
    }
#define DEFINE_MIN(name, element) DEFINE(name, PXF_FOLD_MIN, element)
#define DEFINE_MAX(name, element) DEFINE(name, PXF_FOLD_MAX, element)
FOR_ELEMENTS(DEFINE_MIN, least)
FOR_ELEMENTS(DEFINE_MAX, most)
DEFINE(add_f32, PXF_FOLD_ADD, PXF_ELEMENT_F32)

static void extent(const float *in, size_t count, float *least, float *greatest)
{
    vf32 low = splat(*least), high = splat(*greatest);
    for (size_t i = 0; i < count; i += LANES) {
        vf32 v = load_codes(PXF_ELEMENT_F32, in, i);
        vi32 counts = (absolute(v) < INFINITY) & (lane_numbers() < (int32_t)(count - i));
        v = (vf32)((vi32)v | ~counts);
        low = min_f32(v, low);
        high = max_f32(v, high);
    }
    EACH (i, LANES) {
        *least = PXF_MIN(*least, low[i]);
        *greatest = PXF_MAX(*greatest, high[i]);
    }
}

void AT_LEVEL(pxf_rows_fold)(pxf_rows *rows)
{
    SET_ELEMENTS(rows->fold[PXF_FOLD_MIN], least);
    SET_ELEMENTS(rows->fold[PXF_FOLD_MAX], most);
    rows->fold[PXF_FOLD_ADD][PXF_ELEMENT_F32] = add_f32;
    rows->extent = extent;
}

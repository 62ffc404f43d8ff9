/* A short mirrored window along a plane of floats. Most of its taps would straddle cache lines, so
 * on x86 they are shuffled out of a few loads. */
#include "cpu/rows/vector.h"

/* The vector that begins `k` floats into a row. */
INLINE vf32 tap(const float *row, int32_t k)
{
#if VECTOR_BYTES == 64
    const vf32 first = (vf32)load(row + k / LANES * LANES, 0);
    const vf32 second = (vf32)load(row + k / LANES * LANES, VECTOR_BYTES);
#define SHIFTED(by) (vf32) _mm512_alignr_epi32((native)second, (native)first, by)
#define SHIFTS(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
    const int32_t shift = k % LANES;
#elif VECTOR_BYTES == 32
    const vf32 first = (vf32)load(row + k / 4 * 4, 0);
    const vf32 second = (vf32)load(row + k / 4 * 4, PXF_PIECE_BYTES);
#define SHIFTED(by) (vf32) _mm256_alignr_epi8((native)second, (native)first, 4 * (by))
#define SHIFTS(X) X(1) X(2) X(3)
    const int32_t shift = k % 4;
    /* A long window would wait for the units that shuffle, so loads take a share. */
    if (shift == 1 && k > 4)
        return (vf32)load(row + k, 0);
#else
    const vf32 first = (vf32)load(row + k, 0);
#define SHIFTS(X)
#endif
#define CASE(by)                                                                                   \
    if (shift == (by))                                                                             \
        return SHIFTED(by);
    SHIFTS(CASE)
    return first;
}

INLINE void glide_row(int32_t radius, const vf32 *weights, vf32 bias, uint8_t *out, const float *in,
                      ptrdiff_t ahead, size_t count)
{
    enum { TOGETHER = PXF_MAX_LANES / LANES };
    EXACT_BLOCKS (i, count, PXF_MAX_LANES) {
        vf32 totals[TOGETHER];
        __builtin_prefetch(out + ahead + i * sizeof(float), 1);
        EACH (u, TOGETHER) {
            const float *window = in + i + u * LANES;
            vf32 total = bias;
            EACH (k, radius)
                total = mad(tap(window, k) + tap(window, 2 * radius - k), weights[k], total);
            totals[u] = mad(tap(window, radius), weights[radius], total);
        }
        EACH (u, TOGETHER)
            store(out, (i + u * LANES) * sizeof(float), (vu8)totals[u]);
    }
}

static void glide(uint8_t *out, ptrdiff_t stride, const void *const *in, int32_t rows,
                  const pxf_glide *how, size_t count)
{
    const vf32 bias = splat(how->bias);
    EACH (less, PXF_MAX_GLIDE_RADIUS) {
        const int32_t radius = PXF_MAX_GLIDE_RADIUS - less;
        if (how->radius != radius)
            continue;
        vf32 weights[PXF_MAX_GLIDE_RADIUS + 1];
        EACH (k, radius + 1)
            weights[k] = splat(how->weights[k]);
        for (int32_t y = 0; y < rows; y++)
            glide_row(radius, weights, bias, out + y * stride, in[y], rows * stride, count);
    }
}

void AT_LEVEL(pxf_rows_glide)(pxf_rows *rows)
{
    rows->glide = glide;
}

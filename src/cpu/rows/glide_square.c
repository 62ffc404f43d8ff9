/* A short mirrored window along both axes of a plane of floats. The sums down the columns stay in
 * registers, and the taps across are shuffled out of them. Only AVX-512 has enough registers. */
#include "cpu/rows/vector.h"

#if VECTOR_BYTES == 64

enum { ROWS = PXF_STACKED_ROWS, MOST = PXF_MAX_SQUARE_GLIDE_RADIUS };

/* The sums `k` columns to the right of the middle one of three vectors. */
INLINE vf32 tap(const vf32 sums[3], int32_t k)
{
#define CASE(by)                                                                                   \
    if (k == (by))                                                                                 \
        return (vf32)_mm512_alignr_epi32((native)sums[2], (native)sums[1], by);                    \
    if (k == -(by))                                                                                \
        return (vf32)_mm512_alignr_epi32((native)sums[1], (native)sums[0], LANES - (by));
#define SHIFTS(X) X(1) X(2) X(3) X(4) X(5) X(6)
    SHIFTS(CASE)
    return sums[1];
}

/* Moves each row's sums on by a vector, whose first column is `x`. Rows are read from both ends
 * inwards as they are needed, so that few are held. */
INLINE void sum_down(int32_t radius, vf32 sums[ROWS][3], const void *const *in,
                     const float *weights, ptrdiff_t x)
{
    vf32 v[2 * MOST + ROWS];
    EACH (j, ROWS) {
        sums[j][0] = sums[j][1];
        sums[j][1] = sums[j][2];
        sums[j][2] = splat(0);
    }
    EACH (k, radius + 1) {
        EACH (j, 2 * radius + ROWS)
            if (k == PXF_MAX(PXF_MIN(j, 2 * radius + ROWS - 1 - j) - (ROWS - 1), 0))
                v[j] = (vf32)load_once(in[j], (x + radius) * 4);
        EACH (j, ROWS)
            sums[j][2] = mad(k < radius ? v[j + k] + v[j + 2 * radius - k] : v[j + k],
                             splat(weights[k]), sums[j][2]);
    }
}

INLINE void glide_by(int32_t radius, void *const *given_out, const void *const *restrict in,
                     const pxf_square_glide *given, ptrdiff_t count)
{
    const pxf_square_glide how = *given;
    float *out[] = {given_out[0], given_out[1], given_out[2], given_out[3]};
    vf32 sums[ROWS][3] = {0};
    sum_down(radius, sums, in, how.down, -LANES);
    sum_down(radius, sums, in, how.down, 0);
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        const __mmask16 wanted = (__mmask16)((1U << PXF_MIN(count - x, (ptrdiff_t)LANES)) - 1);
        sum_down(radius, sums, in, how.down, x + LANES);
        EACH (j, ROWS) {
            vf32 total = splat(how.across.bias);
            EACH (k, radius)
                total = mad(tap(sums[j], k - radius) + tap(sums[j], radius - k),
                            splat(how.across.weights[k]), total);
            total = mad(sums[j][1], splat(how.across.weights[radius]), total);
            __builtin_prefetch(at(out[j] + x, how.ahead), 1);
            _mm512_mask_storeu_ps(out[j] + x, wanted, total);
        }
    }
}

static void glide_square(void *const *out, const void *const *in, const pxf_square_glide *how,
                         size_t count)
{
    EACH (k, MOST)
        if (how->across.radius == k + 1)
            glide_by(k + 1, out, in, how, (ptrdiff_t)count);
}

#endif

void AT_LEVEL(pxf_rows_glide_square)(pxf_rows *rows)
{
#if VECTOR_BYTES == 64
    rows->glide_square = glide_square;
#else
    rows->glide_square = NULL;
#endif
}

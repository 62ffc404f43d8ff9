#include "cpu/rows/maths.h"

/* Sums differences from the centre, so that a flat image stays exactly flat. */
INLINE void filter(int32_t channels, void *const *out, const void *const *in,
                   const pxf_bilateral *bilateral, const pxf_packing *packing, size_t count)
{
    /* Few channels leave registers for a second vector, which shares the work on each tap. */
    const int32_t vectors = channels <= 2 ? 2 : 1;
    const int32_t radius = bilateral->radius, side = 2 * radius + 1;
    const vf32 range = splat(PXF_MAX(bilateral->range, -0x1p127F));
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i += vectors * LANES) {
        vf32 centre[2][PXF_MAX_CHANNELS], sum[2][PXF_MAX_CHANNELS] = {0}, total[2] = {0};
        EACH (u, vectors) {
            EACH (c, channels)
                centre[u][c] = load_codes(PXF_ELEMENT_F32, in[c * side + radius], i + u * LANES);
        }
        for (int32_t y = -radius; y <= radius; y++) {
            for (int32_t x = -radius; x <= radius; x++) {
                const vf32 space = splat(bilateral->space * (float)(x * x + y * y));
                EACH (u, vectors) {
                    vf32 change[PXF_MAX_CHANNELS], distance;
                    EACH (c, channels) {
                        change[c] = load_codes(PXF_ELEMENT_F32, in[c * side + radius + y],
                                               i + u * LANES + x) -
                                    centre[u][c];
                        distance = c ? mad(change[c], change[c], distance) : change[c] * change[c];
                    }
                    vf32 weight = exp2_moderate(max_f32(splat(-60), mad(distance, range, space)));
                    total[u] += weight;
                    EACH (c, channels)
                        sum[u][c] = mad(change[c], weight, sum[u][c]);
                }
            }
        }
        EACH (u, vectors) {
            EACH (c, channels)
                store_packed(packing, out[c], i + u * LANES, centre[u][c] + sum[u][c] / total[u]);
        }
    }
}

static void bilateral_row(void *const *out, const void *const *in, const pxf_bilateral *bilateral,
                          int32_t channels, const pxf_packing *packing, size_t count)
{
    if (channels == 1)
        filter(1, out, in, bilateral, packing, count);
    else if (channels == 2)
        filter(2, out, in, bilateral, packing, count);
    else if (channels == 3)
        filter(3, out, in, bilateral, packing, count);
    else
        filter(4, out, in, bilateral, packing, count);
}

void AT_LEVEL(pxf_rows_bilateral)(pxf_rows *rows)
{
    rows->bilateral = bilateral_row;
}

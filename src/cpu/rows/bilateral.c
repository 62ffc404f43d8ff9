#include "cpu/rows/maths.h"

/* Sums differences from the centre, so that a flat image stays exactly flat. */
INLINE void filter(int32_t channels, void *const *out, const void *const *in,
                   const pxf_bilateral *bilateral, const pxf_packing *packing, size_t count)
{
    const int32_t radius = bilateral->radius, side = 2 * radius + 1;
    const vf32 range = splat(fmaxf(bilateral->range, -0x1p127F));
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i += LANES) {
        vf32 centre[PXF_MAX_CHANNELS], sum[PXF_MAX_CHANNELS] = {0}, total = {0};
        EACH (c, channels)
            centre[c] = load_codes(PXF_LANE_F32, in[c * side + radius], i);
        for (int32_t y = -radius; y <= radius; y++) {
            for (int32_t x = -radius; x <= radius; x++) {
                vf32 change[PXF_MAX_CHANNELS], distance;
                EACH (c, channels) {
                    change[c] =
                        load_codes(PXF_LANE_F32, in[c * side + radius + y], i + x) - centre[c];
                    distance = c ? mad(change[c], change[c], distance) : change[c] * change[c];
                }
                vf32 space = splat(bilateral->space * (float)(x * x + y * y));
                vf32 weight = exp2_vector(max_f32(splat(-60), mad(distance, range, space)));
                total += weight;
                EACH (c, channels)
                    sum[c] = mad(change[c], weight, sum[c]);
            }
        }
        EACH (c, channels)
            store_packed(packing, out[c], i, centre[c] + sum[c] / total);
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

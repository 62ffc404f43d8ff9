/* Changes of colour. Each is one loop with its numbers in registers, and the later ones work in
 * place on the results of the first. */
#include "cpu/rows/vector.h"

enum { COLOURS = 3 };

/* NaN gives 0. */
INLINE vf32 limited(vf32 v)
{
    return min_f32(max_f32(v, splat(0)), splat(1));
}

/* See pxf_hue_offset. */
INLINE void turn_hue(vf32 v[COLOURS], const float offsets[COLOURS])
{
    const vf32 most = max_f32(max_f32(v[0], v[1]), v[2]);
    const vf32 least = min_f32(min_f32(v[0], v[1]), v[2]);
    const vf32 chroma = most - least, base = least - chroma, half_turn = 3 * chroma;
    const vf32 from_red = (v[1] + v[2]) - (v[0] + base);
    const vf32 hue = (vf32)((vi32)from_red ^ ((vi32)(v[1] - v[2]) & INT32_MIN));
    const vf32 low = max_f32(least, splat(0)), high = limited(most);
    EACH (c, COLOURS) {
        const vf32 apart = absolute(mad(chroma, splat(offsets[c]), hue));
        v[c] = min_f32(max_f32(base + absolute(apart - half_turn), low), high);
    }
}

INLINE void change(pxf_adjustment kind, float amount, void *const *to, const void *const *from,
                   const void *means, size_t count)
{
    static const double gray[] = {PXF_ADJUST_GRAY};
    const void *in[COLOURS];
    void *out[COLOURS];
    float numbers[COLOURS];
    EACH (c, COLOURS) {
        in[c] = from[c];
        out[c] = to[c];
        numbers[c] =
            (float)(kind == PXF_ADJUST_HUE ? pxf_hue_offset(amount, c) : (1 - amount) * gray[c]);
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < count * sizeof(float); i += VECTOR_BYTES) {
        vf32 v[COLOURS];
        EACH (c, COLOURS)
            v[c] = (vf32)load_once(in[c], i);
        if (kind == PXF_ADJUST_HUE) {
            turn_hue(v, numbers);
        } else if (kind == PXF_ADJUST_BRIGHTNESS) {
            EACH (c, COLOURS)
                v[c] = limited(v[c] * amount);
        } else {
            const vf32 rest =
                kind == PXF_ADJUST_CONTRAST
                    ? (vf32)load(means, i) * (1 - amount)
                    : mad(v[2], splat(numbers[2]), mad(v[1], splat(numbers[1]), v[0] * numbers[0]));
            EACH (c, COLOURS)
                v[c] = limited(mad(v[c], splat(amount), rest));
        }
        EACH (c, COLOURS)
            store(out[c], i, (vu8)v[c]);
    }
}

static void adjust(void *const *out, const void *const *in, const pxf_adjust *changes, size_t count)
{
    for (int32_t i = 0; i < changes->count; i++) {
        const void *const *from = i ? (const void *const *)out : in;
        const float amount = changes->amounts[i];
        switch (changes->kinds[i]) {
        case PXF_ADJUST_BRIGHTNESS:
            change(PXF_ADJUST_BRIGHTNESS, amount, out, from, NULL, count);
            break;
        case PXF_ADJUST_CONTRAST:
            change(PXF_ADJUST_CONTRAST, amount, out, from, in[COLOURS], count);
            break;
        case PXF_ADJUST_SATURATION:
            change(PXF_ADJUST_SATURATION, amount, out, from, NULL, count);
            break;
        default:
            change(PXF_ADJUST_HUE, amount, out, from, NULL, count);
        }
    }
}

void AT_LEVEL(pxf_rows_adjust)(pxf_rows *rows)
{
    rows->adjust = adjust;
}

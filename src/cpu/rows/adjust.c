/* Changes of colour. Each is one loop with its numbers in registers, and the later ones work in
 * place on the results of the first. */
#include "cpu/rows/vector.h"

enum { COLOURS = 3 };

/* Where at most one of two numbers is negative and none is NaN, their bits are `ordered` as
 * integers too, for which x86 has more units. */
INLINE vf32 lower_of(bool ordered, vf32 a, vf32 b)
{
#if VECTOR_BYTES > 16
    if (ordered)
        return (vf32)X86(min_epi32)((native)a, (native)b);
#endif
    (void)ordered;
    return min_f32(a, b);
}

INLINE vf32 higher_of(bool ordered, vf32 a, vf32 b)
{
#if VECTOR_BYTES > 16
    if (ordered)
        return (vf32)X86(max_epi32)((native)a, (native)b);
#endif
    (void)ordered;
    return max_f32(a, b);
}

/* NaN gives 0. */
INLINE vf32 limited(vf32 v)
{
    return lower_of(true, max_f32(v, splat(0)), splat(1));
}

/* See pxf_hue_offset. */
INLINE void turn_hue(vf32 v[COLOURS], const float offsets[COLOURS], bool are_limited)
{
    const vf32 most = higher_of(are_limited, higher_of(are_limited, v[0], v[1]), v[2]);
    const vf32 least = lower_of(are_limited, lower_of(are_limited, v[0], v[1]), v[2]);
    const vf32 chroma = most - least, base = least - chroma, half_turn = 3 * chroma;
    const vf32 from_red = (v[1] + v[2]) - (v[0] + base);
    const vf32 hue = (vf32)((vi32)from_red ^ ((vi32)(v[1] - v[2]) & INT32_MIN));
    const vf32 low = are_limited ? least : max_f32(least, splat(0));
    const vf32 high = are_limited ? most : limited(most);
    EACH (c, COLOURS) {
        const vf32 apart = absolute(mad(chroma, splat(offsets[c]), hue));
        const vf32 level = base + absolute(apart - half_turn);
        v[c] = lower_of(true, higher_of(are_limited, level, low), high);
    }
}

INLINE void change(pxf_adjustment kind, bool are_limited, const pxf_colour_change *given,
                   void *const *to, const void *const *from, float mean, size_t count)
{
    const pxf_colour_change how = *given;
    const vf32 amount = splat(how.amount);
    const void *in[] = {from[0], from[1], from[2]};
    void *out[] = {to[0], to[1], to[2]};
#pragma GCC unroll 2
    for (size_t i = 0; i < count * sizeof(float); i += VECTOR_BYTES) {
        vf32 v[COLOURS];
        EACH (c, COLOURS)
            v[c] = (vf32)load_once(in[c], i);
        if (kind == PXF_ADJUST_HUE) {
            turn_hue(v, how.numbers, are_limited);
        } else if (kind == PXF_ADJUST_BRIGHTNESS) {
            EACH (c, COLOURS)
                v[c] =
                    are_limited ? lower_of(true, v[c] * amount, splat(1)) : limited(v[c] * amount);
        } else {
            const vf32 rest = kind == PXF_ADJUST_CONTRAST
                                  ? splat(mean * how.numbers[0])
                                  : mad(v[2], splat(how.numbers[2]),
                                        mad(v[1], splat(how.numbers[1]), v[0] * how.numbers[0]));
            EACH (c, COLOURS)
                v[c] = lower_of(true, max_f32(mad(v[c], amount, rest), splat(0)), splat(how.top));
        }
        EACH (c, COLOURS)
            store(out[c], i, (vu8)v[c]);
    }
}

INLINE void make_change(bool is_first, const pxf_colour_change *how, void *const *out,
                        const void *const *in, size_t count)
{
    const void *const *from = is_first ? in : (const void *const *)out;
    if (how->kind == PXF_ADJUST_BRIGHTNESS)
        change(PXF_ADJUST_BRIGHTNESS, !is_first, how, out, from, 0, count);
    else if (how->kind == PXF_ADJUST_CONTRAST)
        change(PXF_ADJUST_CONTRAST, !is_first, how, out, from, *(const float *)in[COLOURS], count);
    else if (how->kind == PXF_ADJUST_SATURATION)
        change(PXF_ADJUST_SATURATION, !is_first, how, out, from, 0, count);
    else
        change(PXF_ADJUST_HUE, !is_first, how, out, from, 0, count);
}

static void adjust(void *const *out, const void *const *in, const pxf_colour_change *changes,
                   int32_t change_count, size_t count)
{
    make_change(true, changes, out, in, count);
    for (int32_t i = 1; i < change_count; i++)
        make_change(false, &changes[i], out, in, count);
}

void AT_LEVEL(pxf_rows_adjust)(pxf_rows *rows)
{
    rows->adjust = adjust;
}

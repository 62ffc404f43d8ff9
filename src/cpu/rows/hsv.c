/* To and from HSV, in one loop from the input's pixels or planes to the result's. */
#include "cpu/rows/thirds.h"

enum { COLOURS = 3 };

INLINE void to_hsv(vf32 v[COLOURS])
{
    const vf32 least = min_f32(min_f32(v[0], v[1]), v[2]),
               most = max_f32(max_f32(v[0], v[1]), v[2]);
    const vf32 chroma = most - least, tiny = splat(PXF_HSV_TINY);
    const vf32 others =
        choose(v[1] < most, mad(chroma, splat(4), v[0] - v[1]), mad(chroma, splat(2), v[2] - v[0]));
    const vf32 turns = choose(v[0] < most, others, v[1] - v[2]) / mad(chroma, splat(6), tiny);
    v[0] = turns - round_down(turns);
    v[1] = chroma / max_f32(absolute(most), tiny);
    v[2] = most;
}

INLINE void from_hsv(vf32 v[COLOURS])
{
    const vf32 sixths = (v[0] - round_down(v[0])) * 6, most = v[2], drop = -v[1] * most;
    const vf32 shares[] = {2 - absolute(sixths - 3), absolute(sixths - 2) - 1,
                           absolute(sixths - 4) - 1};
    EACH (c, COLOURS)
        v[c] = mad(min_f32(max_f32(shares[c], splat(0)), splat(1)), drop, most);
}

/* See pxf_hue_offset. */
INLINE void turn_hue(vf32 v[COLOURS], const float offsets[COLOURS])
{
    const vf32 least = min_f32(min_f32(v[0], v[1]), v[2]),
               most = max_f32(max_f32(v[0], v[1]), v[2]);
    const vf32 chroma = most - least, base = least - chroma;
    const vf32 from_red = (v[1] + v[2]) - (v[0] + base);
    const vf32 hue = (vf32)((vi32)from_red ^ ((vi32)(v[1] - v[2]) & INT32_MIN));
    EACH (c, COLOURS) {
        const vf32 height =
            absolute(mad(chroma, splat(-3), absolute(mad(chroma, splat(offsets[c]), hue))));
        v[c] = min_f32(max_f32(base + height, least), most);
    }
}

INLINE void swap_ends(vf32 v[COLOURS])
{
    const vf32 first = v[0];
    v[0] = v[2];
    v[2] = first;
}

INLINE void convert(pxf_hsv_way way, pxf_hsv_row how, void *const *to, const void *const *from,
                    size_t pixels)
{
    const void *in[COLOURS];
    void *out[COLOURS];
    EACH (c, COLOURS) {
        in[c] = from[how.packed[0] ? 0 : c];
        out[c] = to[how.packed[1] ? 0 : c];
    }
    for (size_t i = 0; i < pixels; i += LANES) {
        vf32 v[COLOURS];
        if (how.packed[0]) {
            load_colours(how.element, v, in[0], i);
        } else {
            EACH (c, COLOURS)
                v[c] = load_codes(how.element, in[c], i);
        }
        if (how.reversed[0])
            swap_ends(v);
        EACH (c, COLOURS)
            v[c] = how.element == PXF_ELEMENT_F32 ? v[c] : v[c] * how.unit;
        if (way == PXF_HSV_TO)
            to_hsv(v);
        else if (way == PXF_HSV_FROM)
            from_hsv(v);
        else
            turn_hue(v, how.offsets);
        if (how.reversed[1])
            swap_ends(v);
        if (how.packed[1]) {
            store_colours(&how.packing, out[0], i, v);
        } else {
            EACH (c, COLOURS)
                store_packed(&how.packing, out[c], i, v[c]);
        }
    }
}

/* For rows that are whole pixels of this element at both ends. */
INLINE pxf_hsv_row known_as(pxf_element element, pxf_hsv_row how)
{
    how.element = how.packing.element = element;
    how.packed[0] = how.packed[1] = true;
    return how;
}

INLINE void convert_any(pxf_hsv_way way, const pxf_hsv_row *how, void *const *out,
                        const void *const *in, size_t pixels)
{
    const bool alike = how->packed[0] && how->packed[1] && how->element == how->packing.element;
    if (alike && how->element == PXF_ELEMENT_U8)
        convert(way, known_as(PXF_ELEMENT_U8, *how), out, in, pixels);
    else if (alike && how->element == PXF_ELEMENT_F32)
        convert(way, known_as(PXF_ELEMENT_F32, *how), out, in, pixels);
    else
        convert(way, *how, out, in, pixels);
}

static void hsv(void *const *out, const void *const *in, const pxf_hsv_row *how, size_t pixels)
{
    if (how->way == PXF_HSV_TO)
        convert_any(PXF_HSV_TO, how, out, in, pixels);
    else if (how->way == PXF_HSV_FROM)
        convert_any(PXF_HSV_FROM, how, out, in, pixels);
    else
        convert_any(PXF_HSV_TURN, how, out, in, pixels);
}

void AT_LEVEL(pxf_rows_hsv)(pxf_rows *rows)
{
    rows->hsv = hsv;
}

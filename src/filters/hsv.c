#include "filters/hsv.h"

static void to_hsv(const pxf_lowering *l)
{
    pxf_graph *g = l->graph;
    pxf_value *v = l->picture->channel;
    const pxf_value tiny = pxf_graph_const(g, PXF_HSV_TINY);
    const pxf_value least = pxf_min(g, pxf_min(g, v[0], v[1]), v[2]);
    const pxf_value most = pxf_max(g, pxf_max(g, v[0], v[1]), v[2]);
    const pxf_value chroma = pxf_sub(g, most, least);
    /* Each is the chroma times the sixths of a turn from red. */
    pxf_value near[3];
    for (int32_t c = 0; c < 3; c++)
        near[c] = pxf_mad(g, chroma, pxf_graph_const(g, 2 * c),
                          pxf_sub(g, v[(c + 1) % 3], v[(c + 2) % 3]));
    const pxf_value others = pxf_select(g, pxf_less(g, v[1], most), near[2], near[1]);
    const pxf_value sixths = pxf_select(g, pxf_less(g, v[0], most), others, near[0]);
    const pxf_value turns = pxf_div(g, sixths, pxf_mad(g, chroma, pxf_graph_const(g, 6), tiny));
    v[0] = pxf_sub(g, turns, pxf_floor(g, turns));
    v[1] = pxf_div(g, chroma, pxf_max(g, pxf_abs(g, most), tiny));
    v[2] = most;
}

static void from_hsv(const pxf_lowering *l)
{
    pxf_graph *g = l->graph;
    pxf_value *v = l->picture->channel;
    const pxf_value turns = pxf_sub(g, v[0], pxf_floor(g, v[0])), most = v[2];
    const pxf_value drop = pxf_times(g, pxf_mul(g, v[1], most), -1);
    /* Red is least around half a turn; green and blue are greatest around a third and two. */
    static const double centres[] = {1 / 2.0, 1 / 3.0, 2 / 3.0};
    for (int32_t c = 0; c < 3; c++) {
        const pxf_value apart = pxf_abs(g, pxf_plus(g, turns, -centres[c]));
        const pxf_value share = c ? pxf_affine(g, apart, 6, -1) : pxf_affine(g, apart, -6, 2);
        v[c] = pxf_mad(g, pxf_clamp(g, share, 0, 1), drop, most);
    }
}

/* See pxf_hue_offset. */
void pxf_picture_turn_hue(pxf_graph *g, pxf_picture *picture, double turns)
{
    pxf_value *v = picture->channel;
    const pxf_value most = pxf_max(g, pxf_max(g, v[0], v[1]), v[2]);
    const pxf_value least = pxf_min(g, pxf_min(g, v[0], v[1]), v[2]);
    const pxf_value chroma = pxf_sub(g, most, least), base = pxf_sub(g, least, chroma);
    const pxf_value from_red = pxf_sub(g, pxf_add(g, v[1], v[2]), pxf_add(g, v[0], base));
    const pxf_value hue =
        pxf_select(g, pxf_less(g, v[1], v[2]), pxf_times(g, from_red, -1), from_red);
    for (int32_t c = 0; c < 3; c++) {
        const pxf_value offset = pxf_graph_uniform(g, pxf_hue_offset(turns, c));
        const pxf_value apart = pxf_abs(g, pxf_mad(g, chroma, offset, hue));
        const pxf_value height = pxf_abs(g, pxf_mad(g, chroma, pxf_graph_const(g, -3), apart));
        v[c] = pxf_min(g, pxf_max(g, pxf_add(g, base, height), least), most);
    }
}

/* A processor's one loop is several times faster than the same steps of point code. */
void pxf_picture_convert_hsv(const pxf_lowering *l, pxf_hsv conversion)
{
    pxf_picture *picture = l->picture;
    const bool as_stage = !pxf_graph_is_compiled(l->graph) && picture->colours == 3;
    pxf_picture_to_rgb(picture);
    if (as_stage)
        pxf_graph_apply(l->graph, &(pxf_primitive){.kind = PXF_STAGE_HSV, .hsv = conversion},
                        picture, 3, picture->width, picture->height);
    else if (conversion.way == PXF_HSV_TO)
        to_hsv(l);
    else if (conversion.way == PXF_HSV_FROM)
        from_hsv(l);
    else
        pxf_picture_turn_hue(l->graph, picture, conversion.turns);
}

static const pxf_param params[] = {
    PXF_PARAM("degrees", NUMBER, "120 takes red to green, and green to blue.", .required = true,
              .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-180, 180)),
};

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const double turns = remainder(pxf_step_number(l->step, 0), 360) / 360;
    if (l->picture->colours == 3)
        pxf_picture_convert_hsv(l, (pxf_hsv){PXF_HSV_TURN, (float)turns});
    return PXF_OK;
}

const pxf_filter pxf_filter_hue = {
    .info = {"hue", "colour", "Turns every colour around the colour wheel",
             "Adds to the hue of HSV, so each pixel keeps its least and its greatest sample. A "
             "gray image is unchanged.",
             "hue(120)"},
    PXF_PARAMS(params),
    .lower = lower,
    .ignores_orientation = true,
};

#include "filters/hue.h"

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

static const pxf_param params[] = {
    PXF_PARAM("degrees", NUMBER, "120 takes red to green, and green to blue.", .required = true,
              .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-180, 180)),
};

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    if (l->picture->colours == 3)
        pxf_picture_turn_hue(l->graph, l->picture, pxf_step_number(l->step, 0) / 360);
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

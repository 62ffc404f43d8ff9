#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_PARAM("color", COLOR, "The colour.", .required = true, .live = true),
};

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const double *rgba = l->step->values[0].numbers;
    l->picture->colours = 3;
    l->picture->alpha = rgba[3] != 1;
    for (int32_t c = 0; c < pxf_picture_channels(l->picture); c++)
        l->picture->channel[c] = pxf_graph_uniform(l->graph, rgba[c]);
    return PXF_OK;
}

const pxf_filter pxf_filter_fill = {
    .info = {"fill", "source", "Makes every pixel one colour",
             "The result has the input's size. It is RGB, or RGBA if the colour is not opaque.",
             "fill(teal)"},
    PXF_PARAMS(params),
    .lower = lower,
};

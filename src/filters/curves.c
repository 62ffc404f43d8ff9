/* Filters that take each colour sample through a curve. */
#include "filters/maths.h"

static pxf_value positive_part(pxf_graph *g, pxf_value v)
{
    return pxf_max(g, v, pxf_graph_const(g, 0));
}

static const pxf_param gamma_params[] = {
    PXF_PARAM("value", NUMBER, "Above 1 brightens, and below 1 darkens.", .default_text = "2.2",
              .live = true, PXF_RANGE(0, 1e9), .above_min = true, PXF_SLIDER(0.1, 5)),
};

static pxf_status lower_gamma(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    pxf_value exponent = pxf_graph_uniform(g, pxf_finite(1 / pxf_step_number(l->step, 0)));
    for (int32_t c = 0; c < l->picture->colours; c++)
        l->picture->channel[c] = pxf_pow(g, positive_part(g, l->picture->channel[c]), exponent);
    return PXF_OK;
}

const pxf_filter pxf_filter_gamma = {
    .info = {"gamma", "colour", "Brightens or darkens the middle tones", "max(v, 0)^(1 / value).",
             "gamma(2.2)"},
    PXF_PARAMS(gamma_params),
    .lower = lower_gamma,
    .ignores_orientation = true,
};

static pxf_value saturate(pxf_graph *g, pxf_value v)
{
    return pxf_clamp(g, v, 0, 1);
}

static pxf_status lower_clamp(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, saturate);
    return PXF_OK;
}

const pxf_filter pxf_filter_clamp = {
    .info = {"clamp", "colour", "Limits colour samples to 0..1",
             "Nothing else does so between the steps of a chain, or in a float result.", "clamp"},
    .lower = lower_clamp,
    .bounds = true,
    .ignores_orientation = true,
};

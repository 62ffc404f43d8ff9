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

static pxf_value decode_srgb(pxf_graph *g, pxf_value v)
{
    pxf_value size = pxf_abs(g, v);
    pxf_value curve =
        pxf_pow(g, pxf_affine(g, size, 1 / 1.055, 0.055 / 1.055), pxf_graph_const(g, 2.4));
    pxf_value near_zero = pxf_at_most(g, size, pxf_graph_const(g, 0.04045));
    return pxf_select(g, near_zero, pxf_times(g, v, 1 / 12.92), pxf_with_sign(g, curve, v));
}

static pxf_status lower_linear(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, decode_srgb);
    return PXF_OK;
}

const pxf_filter pxf_filter_linear = {
    .info = {"linear", "colour", "Decodes sRGB to linear light",
             "v / 12.92 up to 0.04045, then ((v + 0.055) / 1.055)^2.4; mirrored below 0. Steps "
             "between `linear` and `srgb` mix light as optics do.",
             "linear"},
    .lower = lower_linear,
    .encodings = -1,
    .ignores_orientation = true,
};

static pxf_value encode_srgb(pxf_graph *g, pxf_value v)
{
    pxf_value size = pxf_abs(g, v);
    pxf_value curve = pxf_affine(g, pxf_pow(g, size, pxf_graph_const(g, 1 / 2.4)), 1.055, -0.055);
    pxf_value near_zero = pxf_at_most(g, size, pxf_graph_const(g, 0.0031308));
    return pxf_select(g, near_zero, pxf_times(g, v, 12.92), pxf_with_sign(g, curve, v));
}

static pxf_status lower_srgb(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, encode_srgb);
    return PXF_OK;
}

const pxf_filter pxf_filter_srgb = {
    .info = {"srgb", "colour", "Encodes linear light as sRGB",
             "12.92 v up to 0.0031308, then 1.055 v^(1 / 2.4) − 0.055; mirrored below 0.", "srgb"},
    .lower = lower_srgb,
    .encodings = 1,
    .ignores_orientation = true,
};

static const pxf_param tonemap_params[] = {
    PXF_PARAM("method", CHOICE, "The curve.", .default_text = "reinhard",
              PXF_CHOICES("reinhard", "aces")),
};

/* Both curves are flat long before this, and infinite light must not become NaN. */
static const double brightest = 1e12;

static pxf_value reinhard(pxf_graph *g, pxf_value v)
{
    v = pxf_clamp(g, v, 0, brightest);
    return pxf_div(g, v, pxf_plus(g, v, 1));
}

static pxf_value aces(pxf_graph *g, pxf_value v)
{
    v = pxf_clamp(g, v, 0, brightest);
    pxf_value above = pxf_mul(g, v, pxf_affine(g, v, 2.51, 0.03));
    return pxf_div(g, above, pxf_mad(g, v, pxf_affine(g, v, 2.43, 0.59), pxf_graph_const(g, 0.14)));
}

static pxf_status lower_tonemap(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, pxf_step_choice(l->step, 0) == 0 ? reinhard : aces);
    return PXF_OK;
}

const pxf_filter pxf_filter_tonemap = {
    .info = {"tonemap", "colour", "Compresses high dynamic range",
             "With v raised to 0 if below it, `reinhard` is v / (1 + v), and `aces` is "
             "v (2.51 v + 0.03) / (v (2.43 v + 0.59) + 0.14). Both expect linear light.",
             "tonemap(aces)"},
    PXF_PARAMS(tonemap_params),
    .lower = lower_tonemap,
    .ignores_orientation = true,
};

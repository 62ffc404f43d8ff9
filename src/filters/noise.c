/* Gaussian noise: a hash of each sample's place, through the inverse of the normal distribution. */
#include "filters/maths.h"

static const pxf_param params[] = {
    PXF_SAMPLE_PARAM("sigma", NUMBER, 2,
                     "The standard deviation, where white is 1; 0 changes nothing.",
                     .default_text = "0.1", .live = true, PXF_RANGE(0, 1e9), PXF_SLIDER(0, 0.5)),
};

/* A float with 30 random bits, and an exponent that is far from both of its ends. */
static double draw_key(const pxf_lowering *l)
{
    const int32_t bits = (int32_t)(pxf_step_draw(l) * 0x1p30);
    return ldexp(1 + (bits & 0x7fffff) * 0x1p-23, (bits >> 23) - 64);
}

static pxf_value polynomial(pxf_graph *g, pxf_value x, const double *terms, size_t count)
{
    pxf_value sum = pxf_affine(g, x, terms[0], terms[1]);
    for (size_t i = 2; i < count; i++)
        sum = pxf_mad(g, sum, x, pxf_graph_const(g, terms[i]));
    return sum;
}

/* The number with the sign of `hash` that a normal one exceeds in size with the chance t = |hash|.
 * Over 1 - t it is smooth in log2(t * (2 - t)), and this minimax fit is good to 1e-7 of it. */
static pxf_value normal(pxf_graph *g, pxf_value hash)
{
    static const double above[] = {-4.75763908e-06, 0.000226926778, -0.00390599362,
                                   0.042750065,     -0.311682679,   1.25331425};
    static const double below[] = {-1.65594767e-07, 3.92637499e-05, -0.000738482443,
                                   0.0156452819,    -0.0672229079,  1};
    const pxf_value tail = pxf_abs(g, hash);
    const pxf_value x = pxf_graph_op1(g, PXF_OP_LOG2, pxf_mul(g, pxf_affine(g, tail, -1, 2), tail));
    const pxf_value denominator = polynomial(g, x, below, PXF_COUNT(below));
    const pxf_value ratio = pxf_div(g, polynomial(g, x, above, PXF_COUNT(above)), denominator);
    const pxf_value sign = pxf_affine(g, pxf_less(g, hash, pxf_graph_const(g, 0)), -2, 1);
    return pxf_mul(g, pxf_sub(g, sign, hash), ratio);
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_graph *g = l->graph;
    if (pxf_step_number(l->step, 0) == 0 && !pxf_keeps_idle_step(l))
        return PXF_OK;
    /* A file's colours may have further bands beside them. */
    if (l->band.count)
        l->draws->place += PXF_MAX_CHANNELS + (uint64_t)l->band.index;
    /* A draft's pixel stands for the mean of several. */
    const pxf_value sigma = l->scale > 0
                                ? pxf_graph_uniform(g, pxf_step_number(l->step, 0) * l->scale)
                                : pxf_live(l, 0);
    const pxf_value x = pxf_graph_op0(g, PXF_OP_X), y = pxf_graph_op0(g, PXF_OP_Y);
    for (int32_t c = 0; c < l->picture->colours; c++) {
        const pxf_value hash =
            pxf_graph_op3(g, PXF_OP_HASH, x, y, pxf_graph_uniform(g, draw_key(l)));
        l->picture->channel[c] = pxf_mad(g, normal(g, hash), sigma, l->picture->channel[c]);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_noise = {
    .info = {"noise", "random", "Adds Gaussian noise",
             "v + sigma · z, with an independent normal z for each colour sample of each image or "
             "frame. A seed gives the same noise on every device. The result is not limited to "
             "0..1 unless `clamp` follows. Alpha is kept.",
             "noise(0.1)"},
    PXF_PARAMS(params),
    .lower = lower,
    .draws = true,
    .knows_bands = true,
};

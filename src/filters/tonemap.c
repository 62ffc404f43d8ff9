#include "filters/transfer.h"

enum { METHOD, PEAK, WHITE };
enum { REINHARD, ACES, BT2390 };

static const pxf_param params[] = {
    [METHOD] = PXF_PARAM("method", CHOICE, "The curve.", .default_text = "reinhard",
                         PXF_CHOICES("reinhard", "aces", "bt2390")),
    [PEAK] =
        PXF_PARAM("peak", NUMBER, "For bt2390: the brightest light to keep apart, in cd/m².",
                  .default_text = "1000", .live = true, PXF_RANGE(1, 10000), PXF_SLIDER(203, 4000)),
    [WHITE] = PXF_PARAM("white", NUMBER, "For bt2390: the light of 1, in cd/m².",
                        .default_text = PXF_REFERENCE_WHITE, .live = true, PXF_RANGE(10, 10000),
                        PXF_SLIDER(80, 1000)),
};

/* The curves are flat long before this, and infinite light must not become NaN. */
static pxf_value finite_light(pxf_graph *g, pxf_value v)
{
    return pxf_clamp(g, v, 0, 1e12);
}

static pxf_value reinhard(pxf_graph *g, pxf_value v)
{
    return pxf_div(g, v, pxf_plus(g, v, 1));
}

static pxf_value aces(pxf_graph *g, pxf_value v)
{
    pxf_value above = pxf_mul(g, v, pxf_affine(g, v, 2.51, 0.03));
    return pxf_div(g, above, pxf_mad(g, v, pxf_affine(g, v, 2.43, 0.59), pxf_graph_const(g, 0.14)));
}

/* The EETF of ITU-R BT.2390, with both blacks at 0. Its knee is at 1.5 white - 0.5 peak as PQ
 * samples, and its Hermite spline from there is then white - (white - knee) (1 - t)^3. */
static pxf_value compress(const pxf_lowering *l, pxf_value light)
{
    pxf_graph *g = l->graph;
    const double unit = pxf_step_number(l->step, WHITE) / PXF_PQ_PEAK;
    const double white = pxf_pq_sample(unit);
    const double peak = fmax(pxf_pq_sample(pxf_step_number(l->step, PEAK) / PXF_PQ_PEAK), white);
    const double span = fmax(1.5 * (peak - white), 1e-9);
    const pxf_value sample = pxf_encode_pq(g, pxf_mul(g, light, pxf_graph_uniform(g, unit)));
    const pxf_value rest =
        pxf_mul(g, pxf_sub(g, pxf_graph_uniform(g, peak), sample), pxf_graph_uniform(g, 1 / span));
    const pxf_value held = pxf_clamp(g, rest, 0, 1);
    const pxf_value spline = pxf_mad(g, pxf_mul(g, pxf_mul(g, held, held), held),
                                     pxf_graph_uniform(g, -span / 3), pxf_graph_uniform(g, white));
    const pxf_value shown = pxf_mul(g, pxf_decode_pq(g, spline), pxf_graph_uniform(g, 1 / unit));
    return pxf_select(g, pxf_less(g, rest, pxf_graph_const(g, 1)), shown, light);
}

static void map_by_brightest(const pxf_lowering *l)
{
    const double darkest = 1e-12;
    pxf_graph *g = l->graph;
    pxf_value brightest = pxf_graph_const(g, darkest);
    for (int32_t c = 0; c < l->picture->colours; c++)
        brightest = pxf_max(g, l->picture->channel[c], brightest);
    pxf_picture_amplify(l, pxf_div(g, compress(l, brightest), brightest));
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const int32_t method = pxf_step_choice(l->step, METHOD);
    pxf_picture_map(l, finite_light);
    if (method == BT2390)
        map_by_brightest(l);
    else
        pxf_picture_map(l, method == REINHARD ? reinhard : aces);
    return PXF_OK;
}

static pxf_recoding recoding(const pxf_step *step)
{
    (void)step;
    return (pxf_recoding){.tone_maps = true};
}

const pxf_filter pxf_filter_tonemap = {
    .info = {"tonemap", "colour space", "Compresses high dynamic range",
             "It expects linear light, and takes v below 0 as 0. `reinhard` is v / (1 + v), and "
             "`aces` is v (2.51 v + 0.03) / (v (2.43 v + 0.59) + 0.14). `bt2390` is the curve of "
             "ITU-R BT.2390: it keeps shadows and middle tones, and bends `peak` down to 1. It "
             "maps the greatest of R, G and B and scales all three alike, so hues stay.",
             "tonemap(aces)"},
    PXF_PARAMS(params),
    .lower = lower,
    .recoding = recoding,
    .ignores_orientation = true,
};

/* Filters that go between coded samples and linear light. */
#include "filters/transfer.h"

#include "base/colour_space.h"

/* --- sRGB and BT.1886 --- */

static pxf_value decode_srgb(pxf_graph *g, pxf_value v)
{
    pxf_value size = pxf_abs(g, v);
    pxf_value curve = pxf_raise(g, pxf_affine(g, size, 1 / 1.055, 0.055 / 1.055), 2.4);
    pxf_value near_zero = pxf_at_most(g, size, pxf_graph_const(g, 0.04045));
    return pxf_select(g, near_zero, pxf_times(g, v, 1 / 12.92), pxf_with_sign(g, curve, v));
}

static pxf_value encode_srgb(pxf_graph *g, pxf_value v)
{
    pxf_value size = pxf_abs(g, v);
    pxf_value curve = pxf_affine(g, pxf_raise(g, size, 1 / 2.4), 1.055, -0.055);
    pxf_value near_zero = pxf_at_most(g, size, pxf_graph_const(g, 0.0031308));
    return pxf_select(g, near_zero, pxf_times(g, v, 12.92), pxf_with_sign(g, curve, v));
}

static pxf_value decode_bt1886(pxf_graph *g, pxf_value v)
{
    return pxf_with_sign(g, pxf_raise(g, pxf_abs(g, v), 2.4), v);
}

static pxf_value encode_bt1886(pxf_graph *g, pxf_value v)
{
    return pxf_with_sign(g, pxf_raise(g, pxf_abs(g, v), 1 / 2.4), v);
}

/* --- PQ ---
 *
 * SMPTE ST 2084 has the sample ((c1 + c2 y) / (1 + c3 y))^m2, where y is light^m1. That ratio is
 * near 1 and m2 near 79, which would cost a float two digits. So both directions work with the
 * ratio's distance from 1, by series. There, 1 - c1 and c2 - c3 are one number. */
static const double PQ_M1 = 2610 / 16384.0, PQ_M2 = 2523 / 32.0, PQ_C3 = 2392 / 128.0,
                    PQ_GAP = 1 - 3424 / 4096.0;

double pxf_pq_sample(double light)
{
    const double y = pow(light, PQ_M1);
    return pow(1 - PQ_GAP * (1 - y) / (1 + PQ_C3 * y), PQ_M2);
}

pxf_value pxf_decode_pq(pxf_graph *g, pxf_value v)
{
    const double below_black = 1e-7;
    const pxf_value x = pxf_times(g, pxf_log2(g, pxf_clamp(g, v, below_black, 1)), -M_LN2 / PQ_M2);
    pxf_value series = pxf_affine(g, x, 1 / 120.0, -1 / 24.0);
    static const double terms[] = {1 / 6.0, -0.5, 1};
    for (size_t i = 0; i < PXF_COUNT(terms); i++)
        series = pxf_mad(g, series, x, pxf_graph_const(g, terms[i]));
    const pxf_value distance = pxf_mul(g, series, x); /* 1 - exp(-x) */
    const pxf_value y =
        pxf_div(g, pxf_affine(g, distance, -1, PQ_GAP), pxf_affine(g, distance, PQ_C3, PQ_GAP));
    /* A processor is several times faster at powers from 1/4 to 6. */
    const pxf_value root = pxf_raise(g, pxf_max(g, y, pxf_graph_const(g, 0)), 0.5 / PQ_M1);
    return pxf_mul(g, root, root);
}

pxf_value pxf_encode_pq(pxf_graph *g, pxf_value light)
{
    const pxf_value y = pxf_raise(g, pxf_sqrt(g, pxf_clamp(g, light, 0, 1)), 2 * PQ_M1);
    /* The ratio's logarithm is -2 atanh(z). */
    const pxf_value z = pxf_div(g, pxf_affine(g, y, -PQ_GAP, PQ_GAP),
                                pxf_affine(g, y, 2 * PQ_C3 + PQ_GAP, 2 - PQ_GAP));
    const pxf_value square = pxf_mul(g, z, z);
    const double scale = -2 * PQ_M2 / M_LN2;
    const pxf_value series =
        pxf_mad(g, pxf_affine(g, square, scale / 5, scale / 3), square, pxf_graph_const(g, scale));
    return pxf_exp2(g, pxf_mul(g, series, z));
}

/* --- HLG, by ITU-R BT.2100, on its reference display --- */

static const double HLG_A = 0.17883277, HLG_B = 0.28466892, HLG_C = 0.55991073, HLG_GAMMA = 1.2,
                    HLG_PEAK = 1000;

/* Signals may overshoot white, and the curve goes on. This only keeps it finite. */
static const double HLG_MOST = 2;

static pxf_value decode_hlg(pxf_graph *g, pxf_value v)
{
    v = pxf_clamp(g, v, 0, HLG_MOST);
    const pxf_value power = pxf_affine(g, v, M_LOG2E / HLG_A, -HLG_C * M_LOG2E / HLG_A);
    return pxf_select(g, pxf_at_most(g, v, pxf_graph_const(g, 0.5)),
                      pxf_times(g, pxf_mul(g, v, v), 1 / 3.0),
                      pxf_affine(g, pxf_exp2(g, power), 1 / 12.0, HLG_B / 12));
}

static pxf_value encode_hlg(pxf_graph *g, pxf_value light)
{
    const pxf_value knee = pxf_graph_const(g, 1 / 12.0);
    const pxf_value upper = pxf_log2(g, pxf_affine(g, pxf_max(g, light, knee), 12, -HLG_B));
    return pxf_select(g, pxf_at_most(g, light, knee), pxf_sqrt(g, pxf_times(g, light, 3)),
                      pxf_affine(g, upper, HLG_A * M_LN2, HLG_C));
}

/* Raises the luminance of light that is not negative to a power, and keeps its colour. */
static void apply_system_gamma(const pxf_lowering *l, double gamma)
{
    const double darkest = 1e-25;
    pxf_graph *g = l->graph;
    const pxf_value luminance =
        pxf_max(g, pxf_picture_weigh(g, l->picture, (const double[]){0.2627, 0.678, 0.0593}),
                pxf_graph_const(g, darkest));
    pxf_picture_amplify(l, pxf_div(g, pxf_raise(g, luminance, gamma), luminance));
}

static pxf_value finite_light(pxf_graph *g, pxf_value v)
{
    return pxf_clamp(g, v, 0, 1e12);
}

/* --- The filters --- */

enum { TRANSFER, WHITE };
enum { SRGB, BT1886, PQ, HLG };

static const pxf_param params[] = {
    [TRANSFER] = PXF_PARAM("transfer", CHOICE, "The curve.", .default_text = "srgb",
                           PXF_CHOICES("srgb", "bt1886", "pq", "hlg")),
    [WHITE] = PXF_PARAM("white", NUMBER, "For pq and hlg: the light of 1, in cd/m².",
                        .default_text = PXF_REFERENCE_WHITE, .live = true, PXF_RANGE(1, 10000),
                        PXF_SLIDER(80, 1000)),
};

/* The filter's light of 1, as a share of the most that the curve can code. */
static double unit_of(const pxf_step *step)
{
    return pxf_step_number(step, WHITE) /
           (pxf_step_choice(step, TRANSFER) == PQ ? PXF_PQ_PEAK : HLG_PEAK);
}

static pxf_status lower_linear(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    static pxf_sample_curve *const curves[] = {decode_srgb, decode_bt1886, pxf_decode_pq,
                                               decode_hlg};
    const int32_t transfer = pxf_step_choice(l->step, TRANSFER);
    pxf_picture_map(l, curves[transfer]);
    if (transfer == HLG)
        apply_system_gamma(l, HLG_GAMMA);
    if (transfer >= PQ)
        pxf_picture_amplify(l, pxf_graph_uniform(l->graph, 1 / unit_of(l->step)));
    return PXF_OK;
}

static pxf_status lower_encode(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    static pxf_sample_curve *const curves[] = {encode_srgb, encode_bt1886, pxf_encode_pq,
                                               encode_hlg};
    const int32_t transfer = pxf_step_choice(l->step, TRANSFER);
    if (transfer >= PQ)
        pxf_picture_amplify(l, pxf_graph_uniform(l->graph, unit_of(l->step)));
    if (transfer == HLG) {
        pxf_picture_map(l, finite_light);
        apply_system_gamma(l, 1 / HLG_GAMMA);
    }
    pxf_picture_map(l, curves[transfer]);
    return PXF_OK;
}

static pxf_status lower_srgb(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture_map(l, encode_srgb);
    return PXF_OK;
}

static uint8_t code_of(const pxf_step *step)
{
    static const uint8_t codes[] = {PXF_H273_SRGB, PXF_H273_BT709, PXF_H273_PQ, PXF_H273_HLG};
    return codes[step->param_count ? pxf_step_choice(step, TRANSFER) : SRGB];
}

static pxf_recoding decoding(const pxf_step *step)
{
    return (pxf_recoding){.encodings = -1, .transfer = {code_of(step), PXF_H273_LINEAR}};
}

static pxf_recoding encoding(const pxf_step *step)
{
    return (pxf_recoding){.encodings = 1, .transfer = {PXF_H273_LINEAR, code_of(step)}};
}

const pxf_filter pxf_filter_linear = {
    .info = {"linear", "colour space", "Decodes samples to linear light",
             "`srgb` is v / 12.92 up to 0.04045, then ((v + 0.055) / 1.055)^2.4, and `bt1886`, for "
             "video, is v^2.4; both are mirrored below 0. `pq` and `hlg` are the displays of "
             "BT.2100, the second with a peak of 1,000 cd/m² and a gamma of 1.2 on luminance. "
             "Their light of 1 is `white`, so highlights lie above 1. Steps between `linear` and "
             "`encode` mix light as optics do.",
             "linear"},
    PXF_PARAMS(params),
    .lower = lower_linear,
    .recoding = decoding,
    .ignores_orientation = true,
};

const pxf_filter pxf_filter_encode = {
    .info = {"encode", "colour space", "Encodes linear light",
             "The inverse of `linear`. For `pq` and `hlg`, light below 0 counts as 0, and `pq` "
             "ends at 10,000 cd/m². A file's colour tags follow.",
             "encode(hlg)"},
    PXF_PARAMS(params),
    .lower = lower_encode,
    .recoding = encoding,
    .ignores_orientation = true,
};

const pxf_filter pxf_filter_srgb = {
    .info = {"srgb", "colour space", "Encodes linear light as sRGB",
             "12.92 v up to 0.0031308, then 1.055 v^(1 / 2.4) − 0.055; mirrored below 0.", "srgb"},
    .lower = lower_srgb,
    .recoding = encoding,
    .ignores_orientation = true,
};

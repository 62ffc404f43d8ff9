#include "base/colour_space.h"
#include "filters/maths.h"

enum { TEMPERATURE, TINT, GAMMA };

static const double NEUTRAL_KELVIN = 6500;

static const pxf_param params[] = {
    [TEMPERATURE] = PXF_PARAM(
        "temperature", NUMBER,
        "Of the light that is to look white, in kelvin. Lower makes the picture bluer.",
        .default_text = "6500", .live = true, PXF_RANGE(2000, 15000), PXF_SLIDER(2500, 12000)),
    [TINT] = PXF_PARAM("tint", NUMBER, "Above 0 is towards magenta, and below it towards green.",
                       .default_text = "0", .live = true, PXF_RANGE(-2, 2), PXF_SLIDER(-1, 1)),
    [GAMMA] = PXF_PARAM("gamma", NUMBER, "The samples' coding; 1 for linear light.",
                        .default_text = "2.2", .live = true, PXF_RANGE(1, 3), PXF_SLIDER(1, 3)),
};

/* A black body's linear R, G and B, from Krystek's approximation of its CIE 1960 u and v. */
static void glow(double t, double rgb[3])
{
    const double u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) /
                     (1 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    const double v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) /
                     (1 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    const double xyz[] = {1.5 * u / v, 1, (4 - u - 10 * v) / (2 * v)};
    const pxf_homography to_xyz = pxf_primaries_to_xyz(PXF_H273_BT709);
    pxf_homography to_rgb;
    pxf_homography_invert(&to_xyz, &to_rgb);
    for (int32_t c = 0; c < 3; c++)
        rgb[c] = to_rgb.at[c][0] * xyz[0] + to_rgb.at[c][1] * xyz[1] + to_rgb.at[c][2] * xyz[2];
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    if (l->picture->colours == 1)
        return PXF_OK;
    double gains[3], light[3];
    glow(NEUTRAL_KELVIN, gains);
    glow(pxf_step_number(l->step, TEMPERATURE), light);
    light[1] *= exp2(pxf_step_number(l->step, TINT));
    /* The light itself keeps its luminance. */
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    double luminance = 0;
    for (int32_t c = 0; c < 3; c++) {
        gains[c] /= light[c];
        luminance += weights[c] / gains[c];
    }
    for (int32_t c = 0; c < 3; c++) {
        const double gain = pow(gains[c] * luminance, 1 / pxf_step_number(l->step, GAMMA));
        l->picture->channel[c] =
            pxf_mul(l->graph, l->picture->channel[c], pxf_graph_uniform(l->graph, gain));
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_white_balance = {
    .info = {"white_balance", "colour", "Takes out the colour of the light",
             "Scales R, G and B so that a black body of that temperature becomes a gray of its own "
             "luminance, as a camera's setting does. 6500 changes nothing, 3200 suits tungsten "
             "lamps, and 8000 shade. `tint` takes that many stops off green. Each gain is raised "
             "to 1 / gamma. A gray image is unchanged.",
             "white_balance(4000)"},
    PXF_PARAMS(params),
    .lower = lower,
    .ignores_orientation = true,
};

/* Filters that go between R, G and B and the coordinates of another colour space. */
#include "filters/hsv.h"

/* --- Spaces that are a matrix away from R, G and B, or from roots of light --- */

typedef struct colour_space {
    pxf_homography cones; /* from linear light to what the roots are taken of */
    pxf_sample_curve *root, *cube;
    pxf_homography axes;
    double origin[3];
} colour_space;

#define CIE_KNEE (6 / 29.0)
#define CIE_SLOPE (1 / (3 * CIE_KNEE * CIE_KNEE))
#define CIE_FOOT (4 / 29.0)

/* The straight part is the root's tangent at the knee. */
static pxf_value cie_root(pxf_graph *g, pxf_value v)
{
    const pxf_value knee = pxf_graph_const(g, CIE_KNEE * CIE_KNEE * CIE_KNEE);
    const pxf_value root = pxf_raise(g, pxf_max(g, v, knee), 1 / 3.0);
    return pxf_min(g, root, pxf_affine(g, v, CIE_SLOPE, CIE_FOOT));
}

static pxf_value cube(pxf_graph *g, pxf_value v)
{
    return pxf_mul(g, pxf_mul(g, v, v), v);
}

static pxf_value cie_cube(pxf_graph *g, pxf_value v)
{
    return pxf_select(g, pxf_less(g, pxf_graph_const(g, CIE_KNEE), v), cube(g, v),
                      pxf_affine(g, v, 1 / CIE_SLOPE, -CIE_FOOT / CIE_SLOPE));
}

/* sRGB's curves as a gain, which is that of the knee for all below it. This takes half the steps of
 * the filters `linear` and `srgb`, which must also keep an infinity. */
static pxf_value to_light(pxf_graph *g, pxf_value v)
{
    const pxf_value size = pxf_max(g, pxf_abs(g, v), pxf_graph_const(g, 0.04045));
    const pxf_value curve = pxf_raise(g, pxf_affine(g, size, 1 / 1.055, 0.055 / 1.055), 2.4);
    return pxf_mul(g, pxf_div(g, curve, size), v);
}

static pxf_value from_light(pxf_graph *g, pxf_value v)
{
    const pxf_value size = pxf_max(g, pxf_abs(g, v), pxf_graph_const(g, 0.0031308));
    const pxf_value curve = pxf_affine(g, pxf_raise(g, size, 1 / 2.4), 1.055, -0.055);
    return pxf_mul(g, pxf_div(g, curve, size), v);
}

static pxf_value cube_root(pxf_graph *g, pxf_value v)
{
    return pxf_with_sign(g, pxf_raise(g, pxf_abs(g, v), 1 / 3.0), v);
}

enum { HSV, LAB, OKLAB, YCBCR };

/* Lab has OpenCV's numbers for sRGB and its white, and Oklab those of its author, Björn Ottosson.
 */
static const colour_space spaces[] = {
    [LAB] = {{{{0.412453 / 0.950456, 0.357580 / 0.950456, 0.180423 / 0.950456},
               {0.212671, 0.715160, 0.072169},
               {0.019334 / 1.088754, 0.119193 / 1.088754, 0.950227 / 1.088754}}},
             cie_root,
             cie_cube,
             {{{0, 1.16, 0}, {500 / 255.0, -500 / 255.0, 0}, {0, 200 / 255.0, -200 / 255.0}}},
             {-0.16, 128 / 255.0, 128 / 255.0}},
    [OKLAB] = {{{{0.4122214708, 0.5363325363, 0.0514459929},
                 {0.2119034982, 0.6806995451, 0.1073969566},
                 {0.0883024619, 0.2817188376, 0.6299787005}}},
               cube_root,
               cube,
               {{{0.2104542553, 0.7936177850, -0.0040720468},
                 {1.9779984951, -2.4285922050, 0.4505937099},
                 {0.0259040371, 0.7827717662, -0.8086757660}}},
               {0, 0.5, 0.5}},
    [YCBCR] = {.axes = {{{0.299, 0.587, 0.114},
                         {-0.299 / 1.772, -0.587 / 1.772, 0.5},
                         {0.5, -0.587 / 1.402, -0.114 / 1.402}}},
               .origin = {0, 0.5, 0.5}},
};

static void shift(const pxf_lowering *l, const double origin[3], double sign)
{
    for (int32_t c = 0; c < 3; c++)
        l->picture->channel[c] = pxf_plus(l->graph, l->picture->channel[c], sign * origin[c]);
}

static void to_space(const pxf_lowering *l, const colour_space *space)
{
    pxf_picture_to_rgb(l->picture);
    if (space->root) {
        pxf_picture_map(l, to_light);
        pxf_picture_mix(l->graph, l->picture, &space->cones);
        pxf_picture_map(l, space->root);
    }
    pxf_picture_mix(l->graph, l->picture, &space->axes);
    shift(l, space->origin, 1);
}

static void from_space(const pxf_lowering *l, const colour_space *space)
{
    pxf_picture_to_rgb(l->picture);
    shift(l, space->origin, -1);
    pxf_picture_unmix(l->graph, l->picture, &space->axes, &PXF_HOMOGRAPHY_IDENTITY);
    if (space->cube) {
        pxf_picture_map(l, space->cube);
        pxf_picture_unmix(l->graph, l->picture, &space->cones, &PXF_HOMOGRAPHY_IDENTITY);
        pxf_picture_map(l, from_light);
    }
}

/* --- The filters --- */

static const pxf_param params[] = {
    PXF_PARAM("space", CHOICE, "The colour space.", .required = true,
              PXF_CHOICES("hsv", "lab", "oklab", "ycbcr")),
};

static pxf_status lower_to(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const int32_t space = pxf_step_choice(l->step, 0);
    if (space == HSV)
        pxf_picture_convert_hsv(l, (pxf_hsv){.way = PXF_HSV_TO});
    else
        to_space(l, &spaces[space]);
    return PXF_OK;
}

static pxf_status lower_from(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const int32_t space = pxf_step_choice(l->step, 0);
    if (space == HSV)
        pxf_picture_convert_hsv(l, (pxf_hsv){.way = PXF_HSV_FROM});
    else
        from_space(l, &spaces[space]);
    return PXF_OK;
}

const pxf_filter pxf_filter_to = {
    .info = {"to", "colour space", "Converts to HSV, Lab, Oklab or YCbCr",
             "The three coordinates take the places of R, G and B, each scaled to 0..1. `hsv` has "
             "the hue in turns, so green is 120/360. `lab` is L / 100, (a + 128) / 255 and "
             "(b + 128) / 255, and `oklab` is L, a + 0.5 and b + 0.5; both take the samples as "
             "sRGB. `ycbcr` is Y, 0.5 + (B − Y) / 1.772 and 0.5 + (R − Y) / 1.402. A gray image "
             "gets three channels.",
             "to(hsv)"},
    PXF_PARAMS(params),
    .lower = lower_to,
    .ignores_orientation = true,
    .mixes_colours = true,
};

const pxf_filter pxf_filter_from = {
    .info = {"from", "colour space", "Converts back from HSV, Lab, Oklab or YCbCr",
             "The inverse of `to`. A hue outside 0..1 wraps, and colours outside sRGB get samples "
             "outside 0..1. A gray image counts as three equal channels.",
             "from(hsv)"},
    PXF_PARAMS(params),
    .lower = lower_from,
    .ignores_orientation = true,
    .mixes_colours = true,
};

/* The formulas of the W3C's Compositing and Blending, made to stay finite outside 0..1. */
#include "filters/blend_modes.h"

#include "filters/maths.h"

enum {
    NORMAL,
    MULTIPLY,
    SCREEN,
    OVERLAY,
    DIFFERENCE,
    ADD,
    DARKEN,
    LIGHTEN,
    COLOR_DODGE,
    COLOR_BURN,
    HARD_LIGHT,
    SOFT_LIGHT,
    EXCLUSION,
    HUE,
    SATURATION,
    COLOR,
    LUMINOSITY,
    SUBTRACT,
    DIVIDE,
};

/* A divisor up to this counts as 0, so that no quotient overflows. */
static const double least_divisor = 1e-20;
/* Channels that differ by no more than rounding have no hue. */
static const double least_chroma = 1e-6;

#define NUMBER(number) pxf_graph_const(g, number)

/* --- Modes that take each channel by itself --- */

static pxf_value screen(pxf_graph *g, pxf_value below, pxf_value above)
{
    return pxf_sub(g, pxf_add(g, below, above), pxf_mul(g, below, above));
}

static pxf_value hard_light(pxf_graph *g, pxf_value base, pxf_value light)
{
    pxf_value darker = pxf_mul(g, pxf_times(g, light, 2), base);
    pxf_value lighter = screen(g, pxf_affine(g, light, 2, -1), base);
    return pxf_select(g, pxf_at_most(g, light, NUMBER(0.5)), darker, lighter);
}

static pxf_value soft_light(pxf_graph *g, pxf_value below, pxf_value above)
{
    pxf_value cubic =
        pxf_mul(g, pxf_mad(g, pxf_affine(g, below, 16, -12), below, NUMBER(4)), below);
    pxf_value root = pxf_sqrt(g, pxf_max(g, below, NUMBER(0.25)));
    pxf_value lifted = pxf_select(g, pxf_at_most(g, below, NUMBER(0.25)), cubic, root);
    pxf_value reach =
        pxf_select(g, pxf_at_most(g, above, NUMBER(0.5)),
                   pxf_mul(g, below, pxf_affine(g, below, -1, 1)), pxf_sub(g, lifted, below));
    return pxf_mad(g, pxf_affine(g, above, 2, -1), reach, below);
}

/* part / whole within 0..1. No part gives 0, even of no whole. */
static pxf_value share_of(pxf_graph *g, pxf_value part, pxf_value whole)
{
    return pxf_clamp(g, pxf_div(g, part, pxf_max(g, whole, NUMBER(least_divisor))), 0, 1);
}

static pxf_value divide(pxf_graph *g, pxf_value below, pxf_value above)
{
    return pxf_select(g, pxf_at_most(g, pxf_abs(g, above), NUMBER(least_divisor)),
                      pxf_less(g, NUMBER(0), below), pxf_div(g, below, above));
}

static pxf_value combine(pxf_graph *g, int32_t mode, pxf_value below, pxf_value above)
{
    switch (mode) {
    case MULTIPLY:
        return pxf_mul(g, below, above);
    case SCREEN:
        return screen(g, below, above);
    case OVERLAY:
        return hard_light(g, above, below);
    case DIFFERENCE:
        return pxf_abs(g, pxf_sub(g, below, above));
    case ADD:
        return pxf_add(g, below, above);
    case DARKEN:
        return pxf_min(g, below, above);
    case LIGHTEN:
        return pxf_max(g, below, above);
    case COLOR_DODGE:
        return share_of(g, below, pxf_sub(g, NUMBER(1), above));
    case COLOR_BURN:
        return pxf_sub(g, NUMBER(1), share_of(g, pxf_sub(g, NUMBER(1), below), above));
    case HARD_LIGHT:
        return hard_light(g, below, above);
    case SOFT_LIGHT:
        return soft_light(g, below, above);
    case EXCLUSION:
        return pxf_mad(g, pxf_affine(g, below, -2, 1), above, below);
    case HUE:
    case SATURATION:
    case COLOR:
        /* Grays have nothing but luminosity. */
        return pxf_clamp(g, below, 0, 1);
    case LUMINOSITY:
        return pxf_clamp(g, above, 0, 1);
    case SUBTRACT:
        return pxf_sub(g, below, above);
    case DIVIDE:
        return divide(g, below, above);
    default:
        return above;
    }
}

/* --- Modes that take hue, saturation and luminosity apart --- */

static pxf_value lowest(pxf_graph *g, const pxf_picture *colour)
{
    return pxf_min(g, pxf_min(g, colour->channel[0], colour->channel[1]), colour->channel[2]);
}

static pxf_value highest(pxf_graph *g, const pxf_picture *colour)
{
    return pxf_max(g, pxf_max(g, colour->channel[0], colour->channel[1]), colour->channel[2]);
}

static pxf_value saturation(pxf_graph *g, const pxf_picture *colour)
{
    return pxf_sub(g, highest(g, colour), lowest(g, colour));
}

static pxf_value luminosity(pxf_graph *g, const pxf_picture *colour)
{
    return pxf_picture_weigh(g, colour, (const double[]){0.3, 0.59, 0.11});
}

static void set_saturation(pxf_graph *g, pxf_picture *colour, pxf_value wanted)
{
    const pxf_value low = lowest(g, colour), chroma = saturation(g, colour);
    const pxf_value gain = pxf_select(g, pxf_less(g, NUMBER(least_chroma), chroma),
                                      pxf_div(g, wanted, chroma), NUMBER(0));
    for (int32_t c = 0; c < 3; c++)
        colour->channel[c] = pxf_mul(g, pxf_sub(g, colour->channel[c], low), gain);
}

/* The W3C's SetLum and ClipColor in one: the distance from gray shrinks until it fits in 0..1. */
static void set_luminosity(pxf_graph *g, pxf_picture colour, pxf_value wanted, pxf_value mixed[3])
{
    const pxf_value own = luminosity(g, &colour);
    const pxf_value gain =
        pxf_min(g, share_of(g, wanted, pxf_sub(g, own, lowest(g, &colour))),
                share_of(g, pxf_sub(g, NUMBER(1), wanted), pxf_sub(g, highest(g, &colour), own)));
    for (int32_t c = 0; c < 3; c++)
        mixed[c] = pxf_mad(g, pxf_sub(g, colour.channel[c], own), gain, wanted);
}

static void combine_whole(pxf_graph *g, int32_t mode, pxf_picture below, pxf_picture above,
                          pxf_value mixed[3])
{
    for (int32_t c = 0; c < 3; c++) {
        below.channel[c] = pxf_clamp(g, below.channel[c], 0, 1);
        above.channel[c] = pxf_clamp(g, above.channel[c], 0, 1);
    }
    pxf_picture hue = mode == HUE || mode == COLOR ? above : below;
    if (mode == HUE || mode == SATURATION)
        set_saturation(g, &hue, saturation(g, mode == HUE ? &below : &above));
    set_luminosity(g, hue, luminosity(g, mode == LUMINOSITY ? &above : &below), mixed);
}

bool pxf_blend_is_sum(int32_t mode)
{
    return mode == ADD || mode == SUBTRACT;
}

void pxf_blend_colours(pxf_graph *graph, int32_t mode, const pxf_picture *below,
                       const pxf_picture *above, pxf_value mixed[3])
{
    if (mode >= HUE && mode <= LUMINOSITY && below->colours == 3)
        combine_whole(graph, mode, *below, *above, mixed);
    else
        for (int32_t c = 0; c < below->colours; c++)
            mixed[c] = combine(graph, mode, below->channel[c], above->channel[c]);
}

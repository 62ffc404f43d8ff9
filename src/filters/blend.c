#include "filters/maths.h"

enum { SOURCE, MODE, OPACITY, X, Y };
enum { NORMAL, MULTIPLY, SCREEN, OVERLAY, DIFFERENCE, ADD, DARKEN, LIGHTEN };

static const pxf_param params[] = {
    [SOURCE] = PXF_PARAM("file", IMAGE, "The image that goes on top.", .required = true),
    [MODE] = PXF_PARAM("mode", CHOICE, "How the two colours combine.", .default_text = "normal",
                       PXF_CHOICES("normal", "multiply", "screen", "overlay", "difference", "add",
                                   "darken", "lighten")),
    [OPACITY] = PXF_PARAM("opacity", NUMBER, "A factor for its alpha.", .default_text = "1",
                          .live = true, PXF_RANGE(0, 1), PXF_SLIDER(0, 1)),
    [X] = PXF_PARAM("x", INTEGER, "The column of its left edge.", .default_text = "0",
                    PXF_RANGE(-PXF_MAX_SIDE, PXF_MAX_SIDE), PXF_SLIDER(-2048, 2048)),
    [Y] = PXF_PARAM("y", INTEGER, "The row of its top edge.", .default_text = "0",
                    PXF_RANGE(-PXF_MAX_SIDE, PXF_MAX_SIDE), PXF_SLIDER(-2048, 2048)),
};

static pxf_value screen(pxf_graph *g, pxf_value below, pxf_value above)
{
    return pxf_sub(g, pxf_add(g, below, above), pxf_mul(g, below, above));
}

static pxf_value combine(pxf_graph *g, int32_t mode, pxf_value below, pxf_value above)
{
    switch (mode) {
    case MULTIPLY:
        return pxf_mul(g, below, above);
    case SCREEN:
        return screen(g, below, above);
    case OVERLAY: {
        pxf_value dark = pxf_mul(g, pxf_times(g, below, 2), above);
        pxf_value light = screen(g, pxf_affine(g, below, 2, -1), above);
        return pxf_select(g, pxf_at_most(g, below, pxf_graph_const(g, 0.5)), dark, light);
    }
    case DIFFERENCE:
        return pxf_abs(g, pxf_sub(g, below, above));
    case ADD:
        return pxf_add(g, below, above);
    case DARKEN:
        return pxf_min(g, below, above);
    case LIGHTEN:
        return pxf_max(g, below, above);
    default:
        return above;
    }
}

/* Gives the overlay the picture's size, with alpha 0 around it. */
static void place(const pxf_lowering *l, pxf_picture *overlay)
{
    int32_t x = pxf_step_integer(l->step, X), y = pxf_step_integer(l->step, Y);
    int32_t width = l->picture->width, height = l->picture->height;
    if (x == 0 && y == 0 && overlay->width == width && overlay->height == height)
        return;
    pxf_primitive shift = {.kind = PXF_STAGE_REMAP,
                           .remap = {.padded = true, .step = {1, 1}, .offset = {-x, -y}}};
    pxf_picture_add_alpha(l->graph, overlay);
    pxf_graph_apply(l->graph, &shift, overlay, pxf_picture_channels(overlay), width, height);
}

static void composite(const pxf_lowering *l, const pxf_picture *overlay)
{
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    pxf_value cover = pxf_mul(g, pxf_picture_alpha(g, overlay), pxf_live(l, OPACITY));
    pxf_value backdrop = pxf_picture_alpha(g, picture), share = cover;
    if (picture->alpha) {
        pxf_value zero = pxf_graph_const(g, 0);
        pxf_value alpha = pxf_mix(g, backdrop, pxf_graph_const(g, 1), cover);
        share = pxf_select(g, pxf_less(g, zero, alpha), pxf_div(g, cover, alpha), zero);
        picture->channel[picture->colours] = alpha;
    }
    for (int32_t c = 0; c < picture->colours; c++) {
        pxf_value below = picture->channel[c], above = overlay->channel[c];
        pxf_value mixed = combine(g, pxf_step_choice(l->step, MODE), below, above);
        if (picture->alpha && mixed != above)
            mixed = pxf_mix(g, above, mixed, backdrop);
        mixed = pxf_mix(g, below, mixed, share);
        /* Even an infinite sample stays as it is where nothing covers it. */
        picture->channel[c] = overlay->alpha ? pxf_select(g, share, mixed, below) : mixed;
    }
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_picture overlay;
    PXF_TRY(pxf_step_picture(l, SOURCE, -1, &overlay, error));
    place(l, &overlay);
    if (overlay.colours != l->picture->colours) {
        pxf_picture_to_rgb(&overlay);
        pxf_picture_to_rgb(l->picture);
    }
    composite(l, &overlay);
    return PXF_OK;
}

const pxf_filter pxf_filter_blend = {
    .info = {"blend", "compose", "Lays another image on top",
             "Source-over compositing with the blend modes of the W3C's Compositing and Blending; "
             "`add` is a plain sum. The result keeps this image's size, and has alpha only if this "
             "image has. Pixels that the other image does not cover are unchanged.",
             "blend(\"logo.png\", opacity=0.8, x=12, y=12)"},
    PXF_PARAMS(params),
    .lower = lower,
};

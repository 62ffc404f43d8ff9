#include "filters/blend_modes.h"
#include "filters/gravity.h"
#include "filters/maths.h"

enum { SOURCE, MODE, OPACITY, X, Y, MASK, GRAVITY };
enum { MOST_GAIN = 1000 };

#define OFFSET(name, help)                                                                         \
    PXF_PARAM(name, INTEGER, help, .default_text = "0", .live = true,                              \
              PXF_RANGE(-PXF_MAX_SIDE, PXF_MAX_SIDE), PXF_SLIDER(-2048, 2048),                     \
              .unit = PXF_UNIT_LENGTH)

static const pxf_param params[] = {
    [SOURCE] = PXF_PARAM("file", IMAGE, "The image that goes on top.", .required = true),
    [MODE] = PXF_PARAM("mode", CHOICE, "How the two colours combine.", .default_text = "normal",
                       PXF_BLEND_MODES),
    [OPACITY] =
        PXF_PARAM("opacity", NUMBER,
                  "A factor for its alpha, up to 1. `add` and `subtract` take more, as a "
                  "factor for its colours.",
                  .default_text = "1", .live = true, PXF_RANGE(0, MOST_GAIN), PXF_SLIDER(0, 1)),
    [X] = OFFSET("x", "Columns to move it right; or left, from a `gravity` on the right."),
    [Y] = OFFSET("y", "Rows to move it down; or up, from a `gravity` at the bottom."),
    [MASK] = PXF_PARAM("mask", IMAGE,
                       "Another factor for its alpha: the mask's Y times its alpha, within 0..1. A "
                       "mask of this image's size stays put; else it must have the top image's "
                       "size, and moves with that."),
    [GRAVITY] = PXF_PARAM("gravity", CHOICE, "Where it sits; at the top left if not given.",
                          .live = true, PXF_GRAVITIES),
};

static bool takes_gain(const pxf_step *step)
{
    return pxf_blend_is_sum(pxf_step_choice(step, MODE));
}

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const double opacity = pxf_step_number(step, OPACITY);
    if (opacity > 1 && !takes_gain(step))
        return pxf_step_fail(
            step, OPACITY, error,
            "opacity must be a number from 0 to 1, not %g; only add and subtract take more",
            opacity);
    return PXF_OK;
}

static bool same_size(const pxf_picture *a, const pxf_picture *b)
{
    return a->width == b->width && a->height == b->height;
}

/* Gives the overlay the picture's size, with alpha 0 around it. */
static void place(const pxf_lowering *l, pxf_picture *overlay)
{
    const int32_t width = l->picture->width, height = l->picture->height;
    const int32_t room[2] = {width - overlay->width, height - overlay->height};
    pxf_primitive shift = {.kind = PXF_STAGE_REMAP,
                           .remap = {.padded = true, .overlays = true, .step = {1, 1}}};
    bool moves = !same_size(overlay, l->picture);
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_anchor anchor = pxf_gravity_anchor(pxf_step_choice(l->step, GRAVITY), axis);
        shift.remap.offset[axis] =
            -pxf_anchor_offset(anchor, room[axis], pxf_step_integer(l->step, X + axis));
        /* An offset that was given may be 0 for this image alone. */
        moves |= shift.remap.offset[axis] ||
                 (l->step->values[X + axis].given && pxf_graph_keeps_idle_steps(l->graph));
    }
    if (!moves)
        return;
    pxf_picture_add_alpha(l->graph, overlay);
    pxf_graph_apply(l->graph, &shift, overlay, pxf_picture_channels(overlay), width, height);
}

static void apply_mask(pxf_graph *g, const pxf_picture *mask, pxf_picture *overlay)
{
    const pxf_value weight = pxf_mul(g, pxf_picture_luma(g, mask), pxf_picture_alpha(g, mask));
    pxf_picture_add_alpha(g, overlay);
    pxf_value *alpha = &overlay->channel[overlay->colours];
    *alpha = pxf_mul(g, *alpha, pxf_clamp(g, weight, 0, 1));
}

static pxf_status place_with_mask(const pxf_lowering *l, pxf_picture *overlay, pxf_error *error)
{
    pxf_picture mask;
    PXF_TRY(pxf_step_picture(l, MASK, -1, &mask, error));
    if (same_size(&mask, l->picture)) {
        place(l, overlay);
        apply_mask(l->graph, &mask, overlay);
    } else if (same_size(&mask, overlay)) {
        apply_mask(l->graph, &mask, overlay);
        place(l, overlay);
    } else if (same_size(overlay, l->picture)) {
        return pxf_step_match_size(l, MASK, -1, &mask, l->picture, error);
    } else {
        return pxf_step_fail(
            l->step, MASK, error,
            "the mask is %dx%d, and must have the image's size, %dx%d, or the top image's, %dx%d",
            mask.width, mask.height, l->picture->width, l->picture->height, overlay->width,
            overlay->height);
    }
    return PXF_OK;
}

/* Moves an opacity's excess over 1 into the overlay's colours, and returns the rest. Over an opaque
 * image the mix comes to the same without that. */
static pxf_value split_opacity(const pxf_lowering *l, pxf_picture *overlay)
{
    if (!l->picture->alpha || !takes_gain(l->step))
        return pxf_live(l, OPACITY);
    const double opacity = pxf_step_number(l->step, OPACITY);
    const pxf_value gain = pxf_graph_uniform(l->graph, fmax(opacity, 1));
    for (int32_t c = 0; c < overlay->colours; c++)
        overlay->channel[c] = pxf_mul(l->graph, overlay->channel[c], gain);
    return pxf_graph_uniform(l->graph, fmin(opacity, 1));
}

static void composite(const pxf_lowering *l, pxf_picture *overlay)
{
    pxf_graph *g = l->graph;
    pxf_picture *picture = l->picture;
    const pxf_value opacity = split_opacity(l, overlay);
    pxf_value cover = pxf_mul(g, pxf_picture_alpha(g, overlay), opacity);
    pxf_value backdrop = pxf_picture_alpha(g, picture), share = cover, blended[3];
    if (picture->alpha) {
        pxf_value zero = pxf_graph_const(g, 0);
        pxf_value alpha = pxf_mix(g, backdrop, pxf_graph_const(g, 1), cover);
        share = pxf_select(g, pxf_less(g, zero, alpha), pxf_div(g, cover, alpha), zero);
        picture->channel[picture->colours] = alpha;
    }
    pxf_blend_colours(g, pxf_step_choice(l->step, MODE), picture, overlay, blended);
    for (int32_t c = 0; c < picture->colours; c++) {
        pxf_value below = picture->channel[c], above = overlay->channel[c], mixed = blended[c];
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
    if (pxf_step_has(l->step, MASK))
        PXF_TRY(place_with_mask(l, &overlay, error));
    else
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
             "Source-over compositing with the blend modes of the W3C's Compositing and Blending. "
             "`add`, `subtract` and `divide` are this image plus, minus and over the other, with "
             "no clamp; dividing by 0 gives 1 for a sample above 0, and else 0. `color_dodge` and "
             "`color_burn` stay within 0..1, and `hue`, `saturation`, `color` and `luminosity` "
             "clamp both colours first. The result keeps this image's size, and has alpha only if "
             "this image has. Pixels that the other image does not cover are unchanged.",
             "blend(\"logo.png\", opacity=0.8, x=12, y=12)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
};

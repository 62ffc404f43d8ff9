#include "filters/gravity.h"
#include "filters/scale.h"

enum { WIDTH, HEIGHT, MODE, GRAVITY, COLOR, METHOD, ANTIALIAS, MATCH };
enum { COVER, CONTAIN, INSIDE };

static const pxf_param fit_params[] = {
    [WIDTH] = PXF_PARAM("width", INTEGER, "The frame's width.", .required = true, .live = true,
                        PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [HEIGHT] =
        PXF_PARAM("height", INTEGER, "The frame's height; its width if not given.", .live = true,
                  PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [MODE] = PXF_PARAM("mode", CHOICE, "What happens where the aspects differ.",
                       .default_text = "cover", PXF_CHOICES("cover", "contain", "inside")),
    [GRAVITY] = PXF_PARAM("gravity", CHOICE, "The part that is kept, or where the image sits.",
                          .default_text = "center", .live = true, PXF_GRAVITIES),
    [COLOR] = PXF_PARAM("color", COLOR, "The border of `contain`, as for `pad`.", .live = true),
    [METHOD] = PXF_METHOD_PARAM("lanczos"),
    [ANTIALIAS] = PXF_ANTIALIAS_PARAM,
    [MATCH] = PXF_MATCH_PARAM,
};

static const pxf_scaling_params scaling_params = {METHOD, ANTIALIAS, MATCH};

static pxf_status check_fit(pxf_step *step, pxf_error *error)
{
    return pxf_check_scaling(step, scaling_params, error);
}

/* The side that sets the scale comes out exact, since its product is divided by a factor. */
static void scale_sides(int32_t mode, const double frame[2], double sides[2])
{
    const bool is_wider = sides[0] * frame[1] > sides[1] * frame[0];
    const int32_t axis = is_wider == (mode == COVER);
    const double from = sides[axis], to = mode == INSIDE ? fmin(frame[axis], from) : frame[axis];
    for (int32_t i = 0; i < 2; i++)
        sides[i] = pxf_whole_side(sides[i] * to / from);
}

static pxf_status lower_fit(const pxf_lowering *l, pxf_error *error)
{
    const pxf_step *step = l->step;
    const int32_t mode = pxf_step_choice(step, MODE);
    double sides[2] = {l->picture->width, l->picture->height}, frame[2] = {sides[0], sides[1]};
    if (!l->idle) {
        frame[0] = pxf_step_number(step, WIDTH);
        frame[1] = pxf_step_number(step, pxf_step_has(step, HEIGHT) ? HEIGHT : WIDTH);
    }
    if (mode != CONTAIN && pxf_step_has(step, COLOR) && !l->labels && !step->has_advised) {
        l->step->has_advised = true;
        pxf_step_notify(l->step, COLOR, PXF_NOTICE_REMARK,
                        "fit: color has no effect, as only mode=contain adds a border");
    }
    scale_sides(mode, frame, sides);
    PXF_TRY(
        pxf_picture_scale(l, pxf_step_scaling(step, scaling_params), sides[0], sides[1], error));
    if (mode == INSIDE || step->half == PXF_FIRST_HALF)
        return PXF_OK;
    PXF_TRY(pxf_check_size(l->step, frame[0], frame[1], error));
    pxf_remap remap = {.padded = mode == CONTAIN, .step = {1, 1}};
    for (int32_t axis = 0; axis < 2; axis++) {
        const pxf_anchor anchor = pxf_gravity_anchor(pxf_step_choice(step, GRAVITY), axis);
        const int32_t surplus = (int32_t)(sides[axis] - frame[axis]);
        remap.offset[axis] = remap.padded ? -pxf_anchor_offset(anchor, -surplus, 0)
                                          : pxf_anchor_cut(anchor, surplus);
    }
    if (remap.padded)
        pxf_picture_admit(l, COLOR, remap.fill);
    pxf_picture_move(l, remap, (int32_t)frame[0], (int32_t)frame[1]);
    return PXF_OK;
}

const pxf_filter pxf_filter_fit = {
    .info = {"fit", "geometry", "Scales the image to a frame, and keeps its aspect",
             "`cover` fills the frame, and cuts off the rest as `crop` does. `contain` shows the "
             "whole image and pads it, with an odd pixel going after. `inside` only shrinks, and "
             "pads nothing. Scaled sides are rounded, and the scaling is that of `resize`.",
             "fit(96, 96)"},
    PXF_PARAMS(fit_params),
    .check = check_fit,
    .lower = lower_fit,
    .idles = true,
    .moves = true,
    .rescales = true,
    .has_halves = true,
};

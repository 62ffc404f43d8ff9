/* Filters that move whole pixels, and so are exact. */
#include "filters/outside.h"

enum { LEFT, TOP, RIGHT, BOTTOM, COLOR, EDGE };

#define MARGIN(name, help)                                                                         \
    PXF_PARAM(name, INTEGER, help, .default_text = "0", .live = true, PXF_RANGE(0, PXF_MAX_SIDE),  \
              PXF_SLIDER(0, 256), .unit = PXF_UNIT_LENGTH)

static const pxf_param pad_params[] = {
    [LEFT] = MARGIN("left", "Columns to add on the left."),
    [TOP] = MARGIN("top", "Rows to add above."),
    [RIGHT] = MARGIN("right", "Columns to add on the right."),
    [BOTTOM] = MARGIN("bottom", "Rows to add below."),
    [COLOR] =
        PXF_PARAM("color", COLOR, "The border; 0 in every channel if not given.", .live = true),
    [EDGE] = PXF_OUTSIDE_PARAM,
};

static pxf_status check_pad(pxf_step *step, pxf_error *error)
{
    return pxf_outside_check(step, EDGE, COLOR, error);
}

static pxf_status lower_pad(const pxf_lowering *l, pxf_error *error)
{
    int32_t margin[4];
    for (int32_t side = LEFT; side <= BOTTOM; side++)
        margin[side] = l->idle ? 0 : pxf_step_integer(l->step, side);
    int32_t width = margin[LEFT] + l->picture->width + margin[RIGHT];
    int32_t height = margin[TOP] + l->picture->height + margin[BOTTOM];
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    pxf_remap remap = {.padded = true, .step = {1, 1}, .offset = {-margin[LEFT], -margin[TOP]}};
    remap.extends = pxf_outside_extends(l->step, EDGE, &remap.edge);
    pxf_picture_admit(l, COLOR, remap.fill);
    pxf_picture_move(l, remap, width, height);
    return PXF_OK;
}

const pxf_filter pxf_filter_pad = {
    .info = {"pad", "geometry", "Adds a border",
             "Without a colour the border is black, or clear if the image has alpha. A colour that "
             "is not opaque gives the image alpha, and one that is not gray makes it RGB. "
             "With `edge` the border repeats the image instead: `clamp`, `mirror` and `wrap` are "
             "OpenCV's `BORDER_REPLICATE`, `BORDER_REFLECT_101` and `BORDER_WRAP`.",
             "pad(8, 8, 8, 8, crimson)"},
    PXF_PARAMS(pad_params),
    .check = check_pad,
    .lower = lower_pad,
    .idles = true,
    .moves = true,
};

enum { HORIZONTAL, VERTICAL, BOTH, NONE };

static const pxf_param flip_params[] = {
    PXF_PARAM("axis", CHOICE, "The direction in which pixels move.", .default_text = "horizontal",
              .live = true, PXF_CHOICES("horizontal", "vertical", "both", "none")),
};

static pxf_status lower_flip(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    const int32_t size[2] = {l->picture->width, l->picture->height};
    const int32_t choice = l->idle ? NONE : pxf_step_choice(l->step, 0);
    pxf_remap remap = {.step = {1, 1}};
    for (int32_t axis = HORIZONTAL; axis <= VERTICAL; axis++) {
        if (choice == axis || choice == BOTH) {
            remap.step[axis] = -1;
            remap.offset[axis] = size[axis] - 1;
        }
    }
    pxf_picture_move(l, remap, size[0], size[1]);
    return PXF_OK;
}

const pxf_filter pxf_filter_flip = {
    .info = {"flip", "geometry", "Mirrors the image",
             "`horizontal` swaps left and right, and `vertical` top and bottom. `none` lets a "
             "batch flip only some of its items.",
             "flip"},
    PXF_PARAMS(flip_params),
    .lower = lower_flip,
    .idles = true,
    .moves = true,
};

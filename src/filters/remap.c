/* Filters that move whole pixels, and so are exact. */
#include "filters/maths.h"

static void move(const pxf_lowering *l, pxf_remap remap, int32_t width, int32_t height)
{
    pxf_graph_apply(l->graph, &(pxf_primitive){.kind = PXF_STAGE_REMAP, .remap = remap}, l->picture,
                    pxf_picture_channels(l->picture), width, height);
}

enum { X, Y, WIDTH, HEIGHT };

static const pxf_param crop_params[] = {
    [X] = PXF_PARAM("x", INTEGER, "The first column that is kept.", .default_text = "0",
                    .live = true, PXF_RANGE(0, PXF_MAX_SIDE), PXF_SLIDER(0, 4096)),
    [Y] = PXF_PARAM("y", INTEGER, "The first row that is kept.", .default_text = "0", .live = true,
                    PXF_RANGE(0, PXF_MAX_SIDE), PXF_SLIDER(0, 4096)),
    [WIDTH] = PXF_PARAM("width", INTEGER, "Columns to keep; all the rest if not given.",
                        .live = true, PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096)),
    [HEIGHT] = PXF_PARAM("height", INTEGER, "Rows to keep; all the rest if not given.",
                         .live = true, PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096)),
};

static pxf_status lower_crop(const pxf_lowering *l, pxf_error *error)
{
    const int32_t whole[2] = {l->picture->width, l->picture->height};
    pxf_remap remap = {.step = {1, 1}};
    int32_t kept[2] = {whole[0], whole[1]};
    for (int32_t axis = 0; axis < 2 && !l->idle; axis++) {
        int32_t start = remap.offset[axis] = pxf_step_integer(l->step, X + axis);
        int32_t room = whole[axis] - start;
        kept[axis] =
            pxf_step_has(l->step, WIDTH + axis) ? pxf_step_integer(l->step, WIDTH + axis) : room;
        if (room < 1 || kept[axis] > room) {
            int32_t param = axis + (room < 1 ? X : WIDTH);
            return pxf_step_fail(l->step, param, error,
                                 "the crop reaches outside the %dx%d image: %s must be at most %d",
                                 whole[0], whole[1], crop_params[param].info.name,
                                 room < 1 ? whole[axis] - 1 : room);
        }
    }
    move(l, remap, kept[0], kept[1]);
    return PXF_OK;
}

const pxf_filter pxf_filter_crop = {
    .info = {"crop", "geometry", "Cuts out a rectangle",
             "Row 0 is the top. A rectangle that reaches outside the image is an error.",
             "crop(16, 8, 96, 64)"},
    PXF_PARAMS(crop_params),
    .lower = lower_crop,
    .idles = true,
};

enum { LEFT, TOP, RIGHT, BOTTOM, COLOR };

#define MARGIN(name, help)                                                                         \
    PXF_PARAM(name, INTEGER, help, .default_text = "0", .live = true, PXF_RANGE(0, PXF_MAX_SIDE),  \
              PXF_SLIDER(0, 256))

static const pxf_param pad_params[] = {
    [LEFT] = MARGIN("left", "Columns to add on the left."),
    [TOP] = MARGIN("top", "Rows to add above."),
    [RIGHT] = MARGIN("right", "Columns to add on the right."),
    [BOTTOM] = MARGIN("bottom", "Rows to add below."),
    [COLOR] =
        PXF_PARAM("color", COLOR, "The border; 0 in every channel if not given.", .live = true),
};

static pxf_status lower_pad(const pxf_lowering *l, pxf_error *error)
{
    int32_t margin[4];
    for (int32_t side = LEFT; side <= BOTTOM; side++)
        margin[side] = l->idle ? 0 : pxf_step_integer(l->step, side);
    int32_t width = margin[LEFT] + l->picture->width + margin[RIGHT];
    int32_t height = margin[TOP] + l->picture->height + margin[BOTTOM];
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    pxf_remap remap = {.padded = true, .step = {1, 1}, .offset = {-margin[LEFT], -margin[TOP]}};
    pxf_picture_admit(l, COLOR, remap.fill);
    move(l, remap, width, height);
    return PXF_OK;
}

const pxf_filter pxf_filter_pad = {
    .info = {"pad", "geometry", "Adds a border",
             "Without a colour the border is black, or clear if the image has alpha. A colour that "
             "is not opaque gives the image alpha, and one that is not gray makes it RGB.",
             "pad(8, 8, 8, 8, crimson)"},
    PXF_PARAMS(pad_params),
    .lower = lower_pad,
    .idles = true,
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
    move(l, remap, size[0], size[1]);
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
};

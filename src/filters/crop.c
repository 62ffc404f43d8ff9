#include "filters/gravity.h"
#include "filters/maths.h"

enum { X, Y, WIDTH, HEIGHT, GRAVITY };

static const pxf_param crop_params[] = {
    [X] =
        PXF_PARAM("x", INTEGER, "The first column that is kept.", .default_text = "0", .live = true,
                  PXF_RANGE(0, PXF_MAX_SIDE), PXF_SLIDER(0, 4096), .unit = PXF_UNIT_OFFSET),
    [Y] = PXF_PARAM("y", INTEGER, "The first row that is kept.", .default_text = "0", .live = true,
                    PXF_RANGE(0, PXF_MAX_SIDE), PXF_SLIDER(0, 4096), .unit = PXF_UNIT_OFFSET),
    [WIDTH] =
        PXF_PARAM("width", INTEGER, "Columns to keep; all the rest if not given.", .live = true,
                  PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [HEIGHT] =
        PXF_PARAM("height", INTEGER, "Rows to keep; all the rest if not given.", .live = true,
                  PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [GRAVITY] = PXF_PARAM("gravity", CHOICE, "The part that is kept, in place of x and y.",
                          .live = true, PXF_GRAVITIES),
};

static pxf_status check_crop(pxf_step *step, pxf_error *error)
{
    for (int32_t param = X; param <= Y && pxf_step_has(step, GRAVITY); param++)
        if (step->values[param].uses || pxf_step_number(step, param) != 0)
            return pxf_step_fail(step, param, error,
                                 "give x and y, or else a gravity, as in crop(width=224, "
                                 "height=224, gravity=center)");
    return PXF_OK;
}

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
        const pxf_anchor anchor = pxf_gravity_anchor(pxf_step_choice(l->step, GRAVITY), axis);
        remap.offset[axis] += pxf_anchor_cut(anchor, room - kept[axis]);
    }
    pxf_picture_move(l, remap, kept[0], kept[1]);
    return PXF_OK;
}

const pxf_filter pxf_filter_crop = {
    .info = {"crop", "geometry", "Cuts out a rectangle",
             "Row 0 is the top. A rectangle that reaches outside the image is an error. It starts "
             "at the top left unless x, y or `gravity` says otherwise. A centred offset rounds "
             "half to even, as torchvision's does.",
             "crop(16, 8, 96, 64)"},
    PXF_PARAMS(crop_params),
    .check = check_crop,
    .lower = lower_crop,
    .idles = true,
    .moves = true,
};

#include "filters/scale.h"

enum { SIZE, SCALE, RATIO, METHOD, ANTIALIAS, MATCH };
enum { TRIES = 10 };

static const pxf_param random_crop_params[] = {
    [SIZE] = {.info = {.name = "size",
                       .kind = PXF_PARAM_LIST,
                       .help = "The result's side, or [width, height].",
                       .required = true,
                       .live = true,
                       PXF_RANGE(1, PXF_MAX_SIDE),
                       PXF_SLIDER(1, 1024),
                       .unit = PXF_UNIT_SIDE},
              .whole = true},
    [SCALE] = PXF_PARAM("scale", LIST, "The least and the greatest part of the image's area.",
                        .default_text = "[0.08, 1]", .live = true, .length = 2, PXF_RANGE(0, 1e6),
                        PXF_SLIDER(0, 1)),
    [RATIO] = PXF_PARAM("ratio", LIST, "The least and the greatest width over height.",
                        .default_text = "[0.75, 1.3333333333333333]", .live = true, .length = 2,
                        PXF_RANGE(1e-6, 1e6), PXF_SLIDER(0.25, 4)),
    [METHOD] = PXF_METHOD_PARAM("linear"),
    [ANTIALIAS] = PXF_ANTIALIAS_PARAM,
    [MATCH] = PXF_MATCH_PARAM,
};

static const pxf_scaling_params scaling_params = {METHOD, ANTIALIAS, MATCH};

static pxf_status check_random_crop(pxf_step *step, pxf_error *error)
{
    const pxf_setting *size = &step->values[SIZE];
    for (int32_t i = 0; i < size->count; i++)
        if (i >= 2 || size->numbers[i] != floor(size->numbers[i]))
            return pxf_step_fail(step, SIZE, error,
                                 "size must be a whole number, or two as [width, height]");
    for (int32_t param = SCALE; param <= RATIO; param++)
        if (step->values[param].numbers[0] > step->values[param].numbers[1])
            return pxf_step_fail(step, param, error, "%s must have its least number first",
                                 step->params[param].info.name);
    return pxf_check_scaling(step, scaling_params, error);
}

/* The middle of the image, cut to the nearest ratio that is allowed. */
static pxf_rect central_part(const pxf_picture *picture, const double ratio[2])
{
    pxf_rect part = {0, 0, picture->width, picture->height};
    const double own = (double)part.width / part.height;
    if (own < ratio[0])
        part.height = (int32_t)fmax(nearbyint(part.width / ratio[0]), 1);
    else if (own > ratio[1])
        part.width = (int32_t)fmax(nearbyint(part.height * ratio[1]), 1);
    part.x = (picture->width - part.width) / 2;
    part.y = (picture->height - part.height) / 2;
    return part;
}

static pxf_rect draw_part(const pxf_lowering *l)
{
    const double *scale = l->step->values[SCALE].numbers, *ratio = l->step->values[RATIO].numbers;
    const double whole[2] = {l->picture->width, l->picture->height};
    const double span = log(ratio[1] / ratio[0]);
    for (int32_t attempt = 0; attempt < TRIES; attempt++) {
        const double area = whole[0] * whole[1] * pxf_step_draw_between(l, scale[0], scale[1]);
        const double aspect = ratio[0] * exp(span * pxf_step_draw(l));
        const double width = rint(sqrt(area * aspect)), height = rint(sqrt(area / aspect));
        if (width < 1 || width > whole[0] || height < 1 || height > whole[1])
            continue;
        const int32_t x = (int32_t)pxf_step_draw_between(l, 0, whole[0] - width + 1);
        const int32_t y = (int32_t)pxf_step_draw_between(l, 0, whole[1] - height + 1);
        return (pxf_rect){x, y, (int32_t)width, (int32_t)height};
    }
    return central_part(l->picture, ratio);
}

static pxf_status lower_random_crop(const pxf_lowering *l, pxf_error *error)
{
    const pxf_setting *size = &l->step->values[SIZE];
    const pxf_rect whole = {0, 0, l->picture->width, l->picture->height};
    const pxf_rect part = l->idle ? whole : draw_part(l);
    pxf_picture_move(l, (pxf_remap){.step = {1, 1}, .offset = {part.x, part.y}}, part.width,
                     part.height);
    return pxf_picture_scale(l, pxf_step_scaling(l->step, scaling_params),
                             l->idle ? whole.width : size->numbers[0],
                             l->idle ? whole.height : size->numbers[size->count - 1], error);
}

const pxf_filter pxf_filter_random_crop = {
    .info = {"random_crop", "geometry", "Scales a random part of the image to a size",
             "As torchvision's `RandomResizedCrop`. The area is drawn evenly from `scale`, the "
             "logarithm of the aspect evenly from `ratio`, and the place evenly from those that "
             "fit. After ten draws that do not fit it takes the middle, at the nearest aspect "
             "allowed. The scaling is that of `resize`.",
             "random_crop(96, scale=[0.2, 0.4])"},
    PXF_PARAMS(random_crop_params),
    .check = check_random_crop,
    .lower = lower_random_crop,
    .idles = true,
    .draws = true,
    .moves = true,
    .rescales = true,
};

#include "filters/scale.h"

enum { WIDTH, HEIGHT, SCALE, METHOD, EXTENT, SHORT, LONG, ANTIALIAS, MATCH };

static const pxf_param resize_params[] = {
    [WIDTH] = PXF_PARAM("width", INTEGER, "The result's width.", .live = true,
                        PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [HEIGHT] = PXF_PARAM("height", INTEGER, "The result's height.", .live = true,
                         PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [SCALE] = PXF_PARAM("scale", NUMBER, "A factor for both sides, in place of width and height.",
                        .live = true, PXF_RANGE(0, PXF_MAX_SIDE), .above_min = true,
                        PXF_SLIDER(0.05, 4), .unit = PXF_UNIT_FACTOR),
    [METHOD] = PXF_METHOD_PARAM("lanczos"),
    [EXTENT] =
        PXF_PARAM("extent", LIST,
                  "The width and height, from the top left and perhaps fractional, of the part "
                  "that is scaled; all if not given.",
                  .live = true, .length = 2, PXF_RANGE(0.01, PXF_MAX_SIDE), PXF_SLIDER(1, 4096),
                  .unit = PXF_UNIT_LENGTH),
    [SHORT] = PXF_PARAM("short", INTEGER, "What the shorter side becomes, in place of a size.",
                        .live = true, PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096),
                        .unit = PXF_UNIT_SIDE),
    [LONG] = PXF_PARAM("long", INTEGER, "What the longer side becomes, in place of a size.",
                       .live = true, PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096),
                       .unit = PXF_UNIT_SIDE),
    [ANTIALIAS] = PXF_ANTIALIAS_PARAM,
    [MATCH] = PXF_MATCH_PARAM,
};

static const pxf_scaling_params scaling_params = {METHOD, ANTIALIAS, MATCH};

static pxf_status check_resize(pxf_step *step, pxf_error *error)
{
    int32_t ways = pxf_step_has(step, WIDTH) || pxf_step_has(step, HEIGHT), last = SCALE;
    for (const int32_t *param = (const int32_t[]){SCALE, SHORT, LONG, 0}; *param; param++) {
        ways += pxf_step_has(step, *param);
        last = pxf_step_has(step, *param) ? *param : last;
    }
    if (ways != 1)
        return pxf_step_fail(step, last, error,
                             "give a width, a height or both, or else a scale, short or long");
    if (pxf_step_has(step, EXTENT) && pxf_step_choice(step, MATCH) != PXF_MATCH_NONE)
        return pxf_step_fail(step, EXTENT, error,
                             "match scales the whole image: use crop in place of extent");
    return pxf_check_scaling(step, scaling_params, error);
}

/* The result's width or height, before it is rounded. */
static double side_of(const pxf_step *step, const double extent[2], int32_t axis)
{
    if (pxf_step_has(step, SCALE))
        return extent[axis] * pxf_step_number(step, SCALE);
    if (pxf_step_has(step, WIDTH + axis))
        return pxf_step_number(step, WIDTH + axis);
    if (pxf_step_has(step, HEIGHT - axis))
        return extent[axis] * pxf_step_number(step, HEIGHT - axis) / extent[!axis];
    const int32_t param = pxf_step_has(step, SHORT) ? SHORT : LONG;
    const double named = (param == SHORT ? fmin : fmax)(extent[0], extent[1]);
    const double side = pxf_step_number(step, param);
    return extent[axis] == named ? side : floor(side * extent[axis] / named);
}

static pxf_status lower_resize(const pxf_lowering *l, pxf_error *error)
{
    const pxf_step *step = l->step;
    const double whole[2] = {l->picture->width, l->picture->height};
    pxf_scaling scaling = pxf_step_scaling(step, scaling_params);
    if (l->idle)
        return pxf_picture_scale(l, scaling, whole[0], whole[1], error);
    const double *extent = pxf_step_has(step, EXTENT) ? step->values[EXTENT].numbers : whole;
    if (extent[0] > whole[0] || extent[1] > whole[1])
        return pxf_step_fail(l->step, EXTENT, error, "extent reaches outside the %.0fx%.0f image",
                             whole[0], whole[1]);
    scaling.extent = extent;
    return pxf_picture_scale(l, scaling, pxf_whole_side(side_of(step, extent, 0)),
                             pxf_whole_side(side_of(step, extent, 1)), error);
}

const pxf_filter pxf_filter_resize = {
    .info =
        {"resize", "geometry", "Scales the image",
         "With one side given, the other keeps the aspect; sides are at least 1, and rounded, but "
         "truncated beside `short` or `long`, as torchvision has it. "
         "Pixel x of the result is centred on (x + 0.5) · s − 0.5 of the source, s being the "
         "ratio of their sides. When shrinking, the kernel widens by s, so nothing aliases; taps "
         "outside the image are left out. `lanczos` has 3 lobes, `cubic` is Catmull-Rom, "
         "`area` weighs by exact coverage, and `nearest` copies one pixel. Colour is weighted "
         "by alpha. With `antialias=false`, `linear` is OpenCV's `INTER_LINEAR`. `match=pillow` "
         "gives the bytes of Pillow up to 12, and `pillow13` those of Pillow 13, which scales the "
         "height first if that loses over twice as many pixels as the width. Both round what they "
         "scale to 8 bits, and `area` is then Pillow's `BOX`.",
         "resize(scale=0.5)"},
    PXF_PARAMS(resize_params),
    .check = check_resize,
    .lower = lower_resize,
    .idles = true,
    .moves = true,
    .rescales = true,
    .has_halves = true,
};

static const pxf_param thumbnail_params[] = {
    PXF_PARAM("size", INTEGER, "The most pixels on either side.", .required = true, .live = true,
              PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(16, 2048), .unit = PXF_UNIT_SIDE),
};

static void thumbnail_size(const pxf_step *step, int32_t *width, int32_t *height)
{
    double longer = PXF_MAX(*width, *height), size = fmin(pxf_step_number(step, 0), longer);
    *width = (int32_t)pxf_whole_side(*width * size / longer);
    *height = (int32_t)pxf_whole_side(*height * size / longer);
}

static pxf_status lower_thumbnail(const pxf_lowering *l, pxf_error *error)
{
    int32_t width = l->picture->width, height = l->picture->height;
    if (!l->idle)
        thumbnail_size(l->step, &width, &height);
    return pxf_picture_scale(l, (pxf_scaling){.method = PXF_RESAMPLE_LANCZOS, .antialias = true},
                             width, height, error);
}

const pxf_filter pxf_filter_thumbnail = {
    .info = {"thumbnail", "geometry", "Shrinks the image to fit in a square",
             "A Lanczos `resize` that keeps the aspect and never enlarges. As a chain's first step "
             "it lets a file's decoder do part of the shrinking, down to twice the result's size: "
             "that is much faster, and for photographs within 40 dB PSNR of the exact result. Fine "
             "regular patterns can alias more; `resize` is always exact.",
             "thumbnail(64)"},
    PXF_PARAMS(thumbnail_params),
    .lower = lower_thumbnail,
    .idles = true,
    .moves = true,
    .rescales = true,
    .has_halves = true,
    .shrunk_size = thumbnail_size,
};

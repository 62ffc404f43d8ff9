#include "filters/maths.h"

enum { WIDTH, HEIGHT, SCALE, METHOD, EXTENT };

static const pxf_param resize_params[] = {
    [WIDTH] = PXF_PARAM("width", INTEGER, "The result's width.", .live = true,
                        PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096)),
    [HEIGHT] = PXF_PARAM("height", INTEGER, "The result's height.", .live = true,
                         PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096)),
    [SCALE] =
        PXF_PARAM("scale", NUMBER, "A factor for both sides, in place of width and height.",
                  .live = true, PXF_RANGE(0, PXF_MAX_SIDE), .above_min = true, PXF_SLIDER(0.05, 4)),
    [METHOD] = PXF_PARAM("method", CHOICE, "How pixels are weighted.", .default_text = "lanczos",
                         PXF_CHOICES("lanczos", "cubic", "linear", "area", "nearest")),
    [EXTENT] =
        PXF_PARAM("extent", LIST,
                  "The width and height, from the top left and perhaps fractional, of the part "
                  "that is scaled; all if not given.",
                  .live = true, .length = 2, PXF_RANGE(0.01, PXF_MAX_SIDE), PXF_SLIDER(1, 4096)),
};

static double whole_side(double side)
{
    return fmax(1, round(side));
}

static void lower_first_half(const pxf_lowering *l, pxf_primitive resample, int32_t width)
{
    pxf_resample_axis *axis = resample.resample.axis;
    l->step->down = axis[1];
    axis[1] = pxf_resample_axis_for(axis[1].method, axis[1].from, axis[1].from, axis[1].from, true);
    axis[1].taps = 0;
    pxf_picture_premultiply(l->graph, l->picture);
    if (!pxf_resample_is_identity(&axis[0]))
        pxf_graph_apply(l->graph, &resample, l->picture, pxf_picture_channels(l->picture), width,
                        l->picture->height);
}

static pxf_status lower_second_half(const pxf_lowering *l, pxf_error *error)
{
    pxf_resolver *resolver = l->step->resolver;
    int32_t source;
    pxf_image shape;
    PXF_TRY(resolver->open_image(resolver, PXF_SUMMED_ROWS, PXF_GIVEN, &source, &shape, error));
    *l->picture = pxf_graph_load(l->graph, pxf_graph_source(l->graph, source, &shape));
    pxf_picture_unpremultiply(l->graph, l->picture);
    return PXF_OK;
}

static pxf_status resize(const pxf_lowering *l, pxf_resampling method, const double extent[2],
                         double width, double height, pxf_error *error)
{
    if (l->step->half == PXF_SECOND_HALF)
        return lower_second_half(l, error);
    const pxf_picture *picture = l->picture;
    const bool unchanged = width == picture->width && height == picture->height &&
                           width == extent[0] && height == extent[1];
    /* Weighting by alpha would take the colour out of clear pixels. */
    if (unchanged && (picture->alpha || !pxf_keeps_idle_step(l)))
        return PXF_OK;
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    pxf_primitive resample = {.kind = PXF_STAGE_RESAMPLE};
    pxf_resample_axis *axis = resample.resample.axis;
    axis[0] = pxf_resample_axis_for(method, picture->width, extent[0], (int32_t)width, true);
    axis[1] = pxf_resample_axis_for(method, picture->height, extent[1], (int32_t)height, true);
    for (int32_t i = 0; i < 2 && !pxf_graph_keeps_idle_steps(l->graph); i++)
        if (pxf_resample_is_identity(&axis[i]))
            axis[i].taps = 0;
    if (l->step->half == PXF_FIRST_HALF)
        lower_first_half(l, resample, (int32_t)width);
    else if (method == PXF_RESAMPLE_NEAREST)
        pxf_graph_apply(l->graph, &resample, l->picture, pxf_picture_channels(picture),
                        (int32_t)width, (int32_t)height);
    else
        pxf_picture_filter(l, &resample, (int32_t)width, (int32_t)height);
    return PXF_OK;
}

static pxf_status check_resize(pxf_step *step, pxf_error *error)
{
    bool sized = pxf_step_has(step, WIDTH) || pxf_step_has(step, HEIGHT);
    if (sized != pxf_step_has(step, SCALE))
        return PXF_OK;
    return pxf_step_fail(step, SCALE, error, "give a width, a height or both, or else a scale");
}

static pxf_status lower_resize(const pxf_lowering *l, pxf_error *error)
{
    const pxf_step *step = l->step;
    const double whole[2] = {l->picture->width, l->picture->height};
    const pxf_resampling method = (pxf_resampling)pxf_step_choice(step, METHOD);
    if (l->idle)
        return resize(l, method, whole, whole[0], whole[1], error);
    const double *extent = pxf_step_has(step, EXTENT) ? step->values[EXTENT].numbers : whole;
    if (extent[0] > whole[0] || extent[1] > whole[1])
        return pxf_step_fail(l->step, EXTENT, error, "extent reaches outside the %.0fx%.0f image",
                             whole[0], whole[1]);
    double width, height;
    if (pxf_step_has(step, SCALE)) {
        width = extent[0] * pxf_step_number(step, SCALE);
        height = extent[1] * pxf_step_number(step, SCALE);
    } else {
        width = pxf_step_has(step, WIDTH) ? pxf_step_number(step, WIDTH)
                                          : extent[0] * pxf_step_number(step, HEIGHT) / extent[1];
        height = pxf_step_has(step, HEIGHT) ? pxf_step_number(step, HEIGHT)
                                            : extent[1] * width / extent[0];
    }
    return resize(l, method, extent, whole_side(width), whole_side(height), error);
}

const pxf_filter pxf_filter_resize = {
    .info =
        {"resize", "geometry", "Scales the image",
         "With one side given, the other keeps the aspect; sides are rounded, and at least 1. "
         "Pixel x of the result is centred on (x + 0.5) · s − 0.5 of the source, s being the "
         "ratio of their sides. When shrinking, the kernel widens by s, so nothing aliases; taps "
         "outside the image are left out. `lanczos` has 3 lobes, `cubic` is Catmull-Rom, "
         "`area` weighs by exact coverage, and `nearest` copies one pixel. Colour is weighted "
         "by alpha.",
         "resize(scale=0.5)"},
    PXF_PARAMS(resize_params),
    .check = check_resize,
    .lower = lower_resize,
    .idles = true,
    .moves = true,
    .has_halves = true,
};

static const pxf_param thumbnail_params[] = {
    PXF_PARAM("size", INTEGER, "The most pixels on either side.", .required = true, .live = true,
              PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(16, 2048)),
};

static void thumbnail_size(const pxf_step *step, int32_t *width, int32_t *height)
{
    double longer = PXF_MAX(*width, *height), size = fmin(pxf_step_number(step, 0), longer);
    *width = (int32_t)whole_side(*width * size / longer);
    *height = (int32_t)whole_side(*height * size / longer);
}

static pxf_status lower_thumbnail(const pxf_lowering *l, pxf_error *error)
{
    int32_t width = l->picture->width, height = l->picture->height;
    const double whole[2] = {width, height};
    if (!l->idle)
        thumbnail_size(l->step, &width, &height);
    return resize(l, PXF_RESAMPLE_LANCZOS, whole, width, height, error);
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
    .has_halves = true,
    .shrunk_size = thumbnail_size,
};

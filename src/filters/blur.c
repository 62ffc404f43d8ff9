/* Blurs, and sharpening by taking one away. */
#include "filters/window.h"

enum { MAX_SIGMA = 200 };

static void blur_with(const pxf_lowering *l, pxf_primitive window)
{
    if (window.separable.radius[0] > 0)
        pxf_picture_filter(l, &window, l->picture->width, l->picture->height);
}

static double bell(int32_t offset, double sigma)
{
    return offset ? exp(-0.5 * (offset / sigma) * (offset / sigma)) : 1;
}

static int32_t reach_of(double sigma)
{
    return (int32_t)ceil(3 * sigma);
}

/* A radius that serves every draw. Where the clock or the size decides, each is a third above the
 * last, so that few programs serve. */
static int32_t shared_radius(const pxf_setting *sigma)
{
    const double most = fmax(sigma->numbers[0], fmax(sigma->ends[0], sigma->ends[1]));
    const int32_t reach = reach_of(fmin(most, MAX_SIGMA));
    if (!(sigma->uses & (PXF_USES_CLOCK | PXF_USES_SIZE)))
        return reach;
    int32_t radius = 2;
    while (radius < reach)
        radius += (radius + 2) / 3;
    return PXF_MIN(radius, reach_of(MAX_SIGMA));
}

/* Weights that are written into a GPU's code are faster, so only those that differ from image to
 * image are live. */
static pxf_status gaussian(const pxf_lowering *l, const pxf_setting *value, pxf_primitive *window,
                           pxf_error *error)
{
    const double sigma = value->numbers[0];
    const bool live = value->uses & PXF_USES_IMAGE && sigma > 0;
    const int32_t reach = reach_of(sigma);
    const int32_t radius = live ? shared_radius(value) : reach;
    float *weights =
        pxf_arena_alloc(pxf_graph_arena(l->graph), 2 * (size_t)radius + 1, sizeof *weights);
    if (!weights)
        return pxf_fail_memory(error, "weights");
    double sum = 0;
    for (int32_t i = -reach; i <= reach; i++)
        sum += bell(i, sigma);
    for (int32_t i = -reach; i <= reach; i++)
        weights[i + radius] = (float)(bell(i, sigma) / sum);
    *window = pxf_window_square(l, PXF_COMBINE_WEIGHTS, radius, weights);
    window->separable.has_bell = live;
    if (live)
        window->separable.bell = (pxf_bell){
            reach, (float)pxf_finite(-0.5 * M_LOG2E / (sigma * sigma)), (float)(1 / sum)};
    return PXF_OK;
}

static const pxf_param blur3_params[] = {PXF_EDGE_PARAM};

static pxf_status lower_blur3(const pxf_lowering *l, pxf_error *error)
{
    static const float exact[] = {0.25F, 0.5F, 0.25F};
    const float side = (float)(exact[0] * l->scale * l->scale);
    const float *weights =
        l->scale == 0 ? exact
                      : pxf_arena_copy(pxf_graph_arena(l->graph),
                                       (const float[]){side, 1 - 2 * side, side}, 3, sizeof side);
    if (!weights)
        return pxf_fail_memory(error, "weights");
    blur_with(l, pxf_window_square(l, PXF_COMBINE_WEIGHTS, 1, weights));
    return PXF_OK;
}

const pxf_filter pxf_filter_blur3 = {
    .info = {"blur3", "window", "Blurs over 3×3 pixels",
             "The weights [1 2 1] / 4 along each axis. Colour is weighted by alpha.", "blur3"},
    PXF_PARAMS(blur3_params),
    .lower = lower_blur3,
};

static const pxf_param blur_params[] = {
    PXF_PARAM("sigma", NUMBER, "The standard deviation in pixels; 0 changes nothing.",
              .required = true, PXF_RANGE(0, MAX_SIGMA), PXF_SLIDER(0, 20),
              .unit = PXF_UNIT_LENGTH),
    PXF_EDGE_PARAM,
};

static pxf_status lower_blur(const pxf_lowering *l, pxf_error *error)
{
    pxf_primitive window;
    PXF_TRY(gaussian(l, &l->step->values[0], &window, error));
    blur_with(l, window);
    return PXF_OK;
}

const pxf_filter pxf_filter_blur = {
    .info = {"blur", "window", "Blurs with a Gaussian",
             "The weights exp(−i² / 2σ²), out to ceil(3σ) pixels each way along each axis, scaled "
             "to sum to 1. Colour is weighted by alpha.",
             "blur(2)"},
    PXF_PARAMS(blur_params),
    .lower = lower_blur,
};

static const pxf_param box_params[] = {
    PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre.", .required = true,
              PXF_RANGE(0, PXF_MAX_SQUARE_RADIUS), PXF_SLIDER(0, 50), .unit = PXF_UNIT_LENGTH),
    PXF_EDGE_PARAM,
};

static pxf_status lower_box(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    blur_with(l, pxf_window_square(l, PXF_COMBINE_MEAN, pxf_step_integer(l->step, 0), NULL));
    return PXF_OK;
}

const pxf_filter pxf_filter_box = {
    .info = {"box", "window", "Takes the mean of a square",
             "The square's side is 2 · radius + 1, and the cost hardly grows with it. Colour is "
             "weighted by alpha.",
             "box(3)"},
    PXF_PARAMS(box_params),
    .lower = lower_box,
};

enum { SIGMA, AMOUNT };

static const pxf_param sharpen_params[] = {
    [SIGMA] = PXF_PARAM("sigma", NUMBER, "The size of the detail to strengthen, as for `blur`.",
                        .default_text = "1", PXF_RANGE(0, MAX_SIGMA), PXF_SLIDER(0, 10),
                        .unit = PXF_UNIT_LENGTH),
    [AMOUNT] = PXF_PARAM("amount", NUMBER, "How much of that detail is added.", .default_text = "1",
                         .live = true, PXF_WIDE_RANGE, PXF_SLIDER(0, 5)),
    PXF_EDGE_PARAM,
};

static pxf_status lower_sharpen(const pxf_lowering *l, pxf_error *error)
{
    if (pxf_step_number(l->step, SIGMA) == 0)
        return PXF_OK;
    pxf_primitive window;
    PXF_TRY(gaussian(l, &l->step->values[SIGMA], &window, error));
    pxf_picture blurred = pxf_window_over(l, &window, l->picture->colours);
    pxf_value amount = pxf_live(l, AMOUNT);
    for (int32_t c = 0; c < blurred.colours; c++) {
        pxf_value *v = &l->picture->channel[c];
        *v = pxf_mad(l->graph, pxf_sub(l->graph, *v, blurred.channel[c]), amount, *v);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_sharpen = {
    .info = {"sharpen", "window", "Strengthens detail with an unsharp mask",
             "v + amount · (v − blur(v)). Alpha takes no part, and is kept.", "sharpen(1.5, 2)"},
    PXF_PARAMS(sharpen_params),
    .lower = lower_sharpen,
};

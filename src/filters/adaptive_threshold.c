#include "filters/window.h"

#include <assert.h>

enum { RADIUS, OFFSET, METHOD };
enum { MEAN, GAUSSIAN };
enum { MAX_GAUSSIAN_RADIUS = 600, TABLED_RADIUS = 4 };

static const pxf_param params[] = {
    [RADIUS] =
        PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre; up to 600 for `gaussian`.",
                  .default_text = "15", PXF_RANGE(1, PXF_MAX_SQUARE_RADIUS), PXF_SLIDER(1, 50),
                  .unit = PXF_UNIT_LENGTH),
    [OFFSET] = PXF_SAMPLE_PARAM("offset", NUMBER, 1, "How far below the mean the level lies.",
                                .default_text = "0.02", .live = true, PXF_WIDE_RANGE,
                                PXF_SLIDER(-0.2, 0.2)),
    [METHOD] = PXF_PARAM("method", CHOICE, "The weights of the neighbours.", .default_text = "mean",
                         PXF_CHOICES("mean", "gaussian")),
    PXF_EDGE_PARAM,
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    const int32_t radius = pxf_step_integer(step, RADIUS);
    if (pxf_step_choice(step, METHOD) == MEAN || radius <= MAX_GAUSSIAN_RADIUS)
        return PXF_OK;
    return pxf_step_fail(step, RADIUS, error, "a gaussian's radius must be at most %d, not %d",
                         MAX_GAUSSIAN_RADIUS, radius);
}

/* OpenCV has its short windows in a table, and gives the others a sigma from their size. */
static double weight_at(int32_t distance, int32_t radius)
{
    static const double tabled[TABLED_RADIUS][TABLED_RADIUS + 1] = {
        {2, 1}, {6, 4, 1}, {18, 14, 7, 2}, {60, 51, 30, 13, 4}};
    assert(radius > 0);
    const double sigma = 0.3 * radius + 0.5;
    return radius <= TABLED_RADIUS ? tabled[radius - 1][distance]
                                   : exp(-0.5 * (distance / sigma) * (distance / sigma));
}

static const float *gaussian(const pxf_lowering *l, int32_t radius)
{
    float *weights =
        pxf_arena_alloc(pxf_graph_arena(l->graph), 2 * (size_t)radius + 1, sizeof *weights);
    double sum = weight_at(0, radius);
    for (int32_t i = 1; i <= radius; i++)
        sum += 2 * weight_at(i, radius);
    for (int32_t i = 0; weights && i <= radius; i++)
        weights[radius - i] = weights[radius + i] = (float)(weight_at(i, radius) / sum);
    return weights;
}

/* Comparing codes with a rounded mean is comparing them with the mean itself, at half a code less
 * than the offset in whole codes. A flat area is then never a tie either. */
static double offset_for(const pxf_lowering *l)
{
    const double offset = pxf_step_number(l->step, OFFSET), top = pxf_type_max(l->input->type);
    const double spelling = 1e-4; /* of a code, as in an offset of 2 / 255 with few digits */
    return pxf_type_is_float(l->input->type) ? offset : (ceil(offset * top - spelling) - 0.5) / top;
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    const int32_t radius = pxf_step_integer(l->step, RADIUS);
    const bool weighs = pxf_step_choice(l->step, METHOD) == GAUSSIAN;
    const float *weights = weighs ? gaussian(l, radius) : NULL;
    if (weighs && !weights)
        return pxf_fail_memory(error, "weights");
    const pxf_primitive window =
        pxf_window_square(l, weighs ? PXF_COMBINE_WEIGHTS : PXF_COMBINE_MEAN, radius, weights);
    const pxf_picture means = pxf_window_over(l, &window, l->picture->colours);
    const pxf_value offset = pxf_graph_uniform(l->graph, offset_for(l));
    for (int32_t c = 0; c < means.colours; c++) {
        pxf_value *v = &l->picture->channel[c];
        *v = pxf_less(l->graph, pxf_sub(l->graph, means.channel[c], offset), *v);
    }
    return PXF_OK;
}

const pxf_filter pxf_filter_adaptive_threshold = {
    .info =
        {"adaptive_threshold", "vision", "Makes each colour sample 0 or 1 by its surroundings",
         "1 where v > mean − offset, else 0, with the mean of the square of side 2 · radius + 1. "
         "Put `gray` first for black and white. `gaussian` has OpenCV's weights, with σ = "
         "0.3 · radius + 0.5. For an integer input the offset is raised to whole codes and "
         "then lowered by half of one, which gives OpenCV's pixels, ties aside. Alpha is kept.",
         "adaptive_threshold(7, 0.02)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .bounds = true,
};

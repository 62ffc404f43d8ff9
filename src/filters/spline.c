/* The filter `curves`: tone curves through the user's points. */
#include "filters/maths.h"

enum { POINTS, RED, GREEN, BLUE, METHOD };
enum { SMOOTH, STRAIGHT };

/* The cost of a sample grows with the count. */
enum { MOST_POINTS = 64 };

#define CURVE(name, help)                                                                          \
    PXF_SAMPLE_PARAM(name, LIST, 8, help, .live = true, PXF_RANGE(-1e6, 1e6), PXF_SLIDER(0, 1))

static const pxf_param params[] = {
    [POINTS] = CURVE("points", "Pairs of a sample and what it becomes, for all colours."),
    [RED] = CURVE("red", "The same for red alone."),
    [GREEN] = CURVE("green", "The same for green."),
    [BLUE] = CURVE("blue", "The same for blue."),
    [METHOD] = PXF_PARAM("method", CHOICE, "What joins the points.", .default_text = "pchip",
                         PXF_CHOICES("pchip", "linear")),
};

static pxf_status check_curve(pxf_step *step, int32_t param, pxf_error *error)
{
    const double least_gap = 1e-6;
    const pxf_setting *points = &step->values[param];
    const char *name = step->params[param].info.name;
    const int32_t count = points->count / 2;
    if (count < 2 || !pxf_setting_is_table(points, count, 2))
        return pxf_step_fail(step, param, error,
                             "%s must be two or more pairs, as in [[0, 0], [0.5, 0.6], [1, 1]]",
                             name);
    if (count > MOST_POINTS)
        return pxf_step_fail(step, param, error,
                             "%s has %d pairs, and may have %d; `lut` takes longer tables", name,
                             count, MOST_POINTS);
    for (int32_t i = 2; i < points->count; i += 2)
        if (!(points->numbers[i] - points->numbers[i - 2] >= least_gap))
            return pxf_step_fail(step, param, error,
                                 "the pairs of %s must rise in their first numbers, but %g follows "
                                 "%g",
                                 name, points->numbers[i], points->numbers[i - 2]);
    return PXF_OK;
}

static pxf_status check(pxf_step *step, pxf_error *error)
{
    step->mixes_colours = false;
    for (int32_t param = POINTS; param <= BLUE; param++) {
        if (pxf_step_has(step, param))
            PXF_TRY(check_curve(step, param, error));
        step->mixes_colours |= param != POINTS && pxf_step_has(step, param);
    }
    if (!step->mixes_colours && !pxf_step_has(step, POINTS))
        return pxf_step_fail(step, -1, error,
                             "points is missing: give pairs, as in [[0, 0], [0.5, 0.6], [1, 1]]");
    return PXF_OK;
}

/* The stretch between two points. */
typedef struct chord {
    double width, slope;
} chord;

static chord chord_at(const pxf_setting *points, int32_t index)
{
    const double *at = points->numbers + 2 * index;
    return (chord){at[2] - at[0], (at[3] - at[1]) / (at[2] - at[0])};
}

static double end_slope(chord near, chord far)
{
    const double slope =
        near.slope + (near.slope - far.slope) * near.width / (near.width + far.width);
    if (slope * near.slope <= 0)
        return 0;
    return fabs(slope) > 3 * fabs(near.slope) ? 3 * near.slope : slope;
}

/* Fritsch and Butland's slope, with which a curve never overshoots its points. */
static double slope_at(const pxf_setting *points, int32_t index)
{
    const int32_t last = points->count / 2 - 1;
    if (index == 0)
        return end_slope(chord_at(points, 0), chord_at(points, 1));
    if (index == last)
        return end_slope(chord_at(points, last - 1), chord_at(points, last - 2));
    const chord before = chord_at(points, index - 1), after = chord_at(points, index);
    if (before.slope * after.slope <= 0)
        return 0;
    const double first = 2 * after.width + before.width, second = after.width + 2 * before.width;
    return (first + second) / (first / before.slope + second / after.slope);
}

/* Each stretch adds the part of its rise that a sample has reached, so nothing is looked up. */
static void apply(const pxf_lowering *l, int32_t param, pxf_value *samples, int32_t count)
{
    pxf_graph *g = l->graph;
    const pxf_setting *points = &l->step->values[param];
    const bool bends = pxf_step_choice(l->step, METHOD) == SMOOTH && points->count > 4;
    pxf_value given[3];
    const pxf_value start = pxf_graph_uniform(g, points->numbers[1]);
    for (int32_t c = 0; c < count; c++) {
        given[c] = samples[c];
        samples[c] = start;
    }
    for (int32_t i = 0; i < points->count / 2 - 1; i++) {
        const chord line = chord_at(points, i);
        const double from = bends ? slope_at(points, i) : line.slope;
        const double to = bends ? slope_at(points, i + 1) : line.slope;
        const double terms[] = {(from + to - 2 * line.slope) / (line.width * line.width),
                                (3 * line.slope - 2 * from - to) / line.width, from};
        pxf_value factors[3] = {0};
        for (int32_t k = bends ? 0 : 2; k < 3; k++)
            factors[k] = pxf_graph_uniform(g, terms[k]);
        const pxf_value left = pxf_graph_uniform(g, points->numbers[2 * i]);
        const pxf_value width = pxf_graph_uniform(g, line.width);
        for (int32_t c = 0; c < count; c++) {
            const pxf_value way =
                pxf_min(g, pxf_max(g, pxf_sub(g, given[c], left), pxf_graph_const(g, 0)), width);
            const pxf_value slope =
                bends ? pxf_mad(g, pxf_mad(g, way, factors[0], factors[1]), way, factors[2])
                      : factors[2];
            samples[c] = pxf_mad(g, slope, way, samples[c]);
        }
    }
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    (void)error;
    pxf_picture *picture = l->picture;
    if (l->step->mixes_colours)
        pxf_picture_to_rgb(picture);
    for (int32_t param = RED; param <= BLUE; param++)
        if (pxf_step_has(l->step, param))
            apply(l, param, &picture->channel[param - RED], 1);
    if (pxf_step_has(l->step, POINTS))
        apply(l, POINTS, picture->channel, picture->colours);
    return PXF_OK;
}

const pxf_filter pxf_filter_curves = {
    .info = {"curves", "colour", "Takes samples through a curve that is given by points",
             "A curve has 2 to 64 points, in rising order, and is level beyond the first and the "
             "last. `pchip` is the smooth one that never overshoots them. A colour's own curve "
             "comes before that of `points`, and makes a gray image RGB.",
             "curves([[0, 0], [0.25, 0.12], [0.75, 0.88], [1, 1]])"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower,
    .ignores_orientation = true,
};

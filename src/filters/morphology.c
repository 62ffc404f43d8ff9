/* The least or the greatest sample within a shape, and one after the other. */
#include "filters/window.h"

enum { RADIUS, EDGE, SHAPE };
enum { SQUARE, DISC, CROSS };

enum {
    MAX_DISC_RADIUS = 200,
    SHORT_CROSS = 7, /* the arms of a longer one are cheaper each as a window of its own */
};

static const pxf_param params[] = {
    [RADIUS] =
        PXF_PARAM("radius", INTEGER, "Pixels on each side of the centre; up to 200 for a disc.",
                  .default_text = "1", PXF_RANGE(0, PXF_MAX_SQUARE_RADIUS), PXF_SLIDER(0, 20),
                  .unit = PXF_UNIT_LENGTH),
    [EDGE] = PXF_EDGE_PARAM,
    [SHAPE] = PXF_PARAM("shape", CHOICE, "The window, which is 2 · radius + 1 wide and high.",
                        .default_text = "square", PXF_CHOICES("square", "disc", "cross")),
};

static pxf_status check(pxf_step *step, pxf_error *error)
{
    if (pxf_step_choice(step, SHAPE) != DISC || pxf_step_integer(step, RADIUS) <= MAX_DISC_RADIUS)
        return PXF_OK;
    return pxf_step_fail(step, RADIUS, error, "a disc's radius must be at most %d, not %d",
                         MAX_DISC_RADIUS, pxf_step_integer(step, RADIUS));
}

static pxf_picture over_rectangle(const pxf_lowering *l, pxf_combine combine, int32_t radius_x,
                                  int32_t radius_y)
{
    const pxf_primitive window = {.kind = PXF_STAGE_SEPARABLE,
                                  .separable = {.combine = combine,
                                                .edge = (pxf_edge)pxf_step_choice(l->step, EDGE),
                                                .radius = {radius_x, radius_y}}};
    return pxf_window_over(l, &window, pxf_picture_channels(l->picture));
}

static void over_long_cross(const pxf_lowering *l, pxf_combine combine, int32_t radius)
{
    const pxf_picture across = over_rectangle(l, combine, radius, 0);
    const pxf_picture down = over_rectangle(l, combine, 0, radius);
    for (int32_t c = 0; c < pxf_picture_channels(&down); c++)
        l->picture->channel[c] = (combine == PXF_COMBINE_MIN ? pxf_min : pxf_max)(
            l->graph, across.channel[c], down.channel[c]);
}

static pxf_status over_shape(const pxf_lowering *l, pxf_combine combine, int32_t radius,
                             pxf_error *error)
{
    int32_t *reach = pxf_arena_alloc(pxf_graph_arena(l->graph), (size_t)radius + 1, sizeof *reach);
    if (!reach)
        return pxf_fail_memory(error, "a window");
    for (int32_t y = 0; y <= (pxf_step_choice(l->step, SHAPE) == DISC ? radius : 0); y++)
        reach[y] = (int32_t)lround(sqrt(radius * radius - y * y));
    const pxf_primitive window = {
        .kind = PXF_STAGE_MORPH,
        .morph = {combine, (pxf_edge)pxf_step_choice(l->step, EDGE), radius, reach}};
    *l->picture = pxf_window_over(l, &window, pxf_picture_channels(l->picture));
    return PXF_OK;
}

static pxf_status pick(const pxf_lowering *l, pxf_combine combine, pxf_error *error)
{
    const int32_t radius = pxf_step_integer(l->step, RADIUS),
                  shape = pxf_step_choice(l->step, SHAPE);
    if (!radius)
        return PXF_OK;
    if (shape == SQUARE)
        *l->picture = over_rectangle(l, combine, radius, radius);
    else if (shape == CROSS && radius > SHORT_CROSS)
        over_long_cross(l, combine, radius);
    else
        return over_shape(l, combine, radius, error);
    return PXF_OK;
}

static pxf_status lower_erode(const pxf_lowering *l, pxf_error *error)
{
    return pick(l, PXF_COMBINE_MIN, error);
}

const pxf_filter pxf_filter_erode = {
    .info = {"erode", "morphology", "Grows dark areas",
             "The least sample within the shape, in each channel and in alpha. The shapes are "
             "OpenCV's: a `disc`'s row i reaches round(√(radius² − i²)) to each side, and a "
             "`cross` is one row and one column. Only a disc's cost grows much with the radius.",
             "erode(2)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower_erode,
};

static pxf_status lower_dilate(const pxf_lowering *l, pxf_error *error)
{
    return pick(l, PXF_COMBINE_MAX, error);
}

const pxf_filter pxf_filter_dilate = {
    .info = {"dilate", "morphology", "Grows light areas",
             "The greatest sample within the shape, which is as for `erode`, in each channel and "
             "in alpha.",
             "dilate(3, shape=disc)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower_dilate,
};

static pxf_status lower_open(const pxf_lowering *l, pxf_error *error)
{
    PXF_TRY(lower_erode(l, error));
    return lower_dilate(l, error);
}

const pxf_filter pxf_filter_open = {
    .info =
        {"open", "morphology", "Removes light specks",
         "`erode` and then `dilate`. Light areas go where the shape does not fit into them, and "
         "keep their size elsewhere.",
         "open(3)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower_open,
};

static pxf_status lower_close(const pxf_lowering *l, pxf_error *error)
{
    PXF_TRY(lower_dilate(l, error));
    return lower_erode(l, error);
}

const pxf_filter pxf_filter_close = {
    .info = {"close", "morphology", "Fills dark specks and gaps",
             "`dilate` and then `erode`. Dark areas go where the shape does not fit into them, and "
             "keep their size elsewhere.",
             "close(3, shape=disc)"},
    PXF_PARAMS(params),
    .check = check,
    .lower = lower_close,
};

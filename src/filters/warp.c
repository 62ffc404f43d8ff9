/* Filters that move the image by a matrix. */
#include "filters/sampling.h"

#include <string.h>

static void sample(const pxf_lowering *l, pxf_warp warp, int32_t width, int32_t height)
{
    const bool weighs = pxf_weigh_fill(l->picture, &warp);
    warp.weighs_alpha = weighs && pxf_graph_weighs_alpha(l->graph);
    const pxf_primitive primitive = {.kind = PXF_STAGE_WARP, .warp = warp};
    if (weighs && !warp.weighs_alpha)
        pxf_picture_filter(l, &primitive, width, height);
    else
        pxf_graph_apply(l->graph, &primitive, l->picture, pxf_picture_channels(l->picture), width,
                        height);
}

/* For a step that changes nothing. Weighting would take the colour out of clear pixels, and spread
 * a float's infinity. */
static pxf_status sample_idly(const pxf_lowering *l, pxf_warp warp)
{
    memcpy(warp.matrix, (const double[3][3]){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, sizeof warp.matrix);
    const bool is_exact = warp.method == PXF_WARP_NEAREST ||
                          (!l->picture->alpha && !pxf_type_is_float(l->input->type));
    if (pxf_keeps_idle_step(l) && is_exact)
        sample(l, warp, l->picture->width, l->picture->height);
    return PXF_OK;
}

enum { DEGREES, ROTATE_COLOR, ROTATE_EDGE, ROTATE_METHOD, EXPAND };

static const pxf_param rotate_params[] = {
    [DEGREES] = PXF_PARAM("degrees", NUMBER, "The angle, clockwise.", .required = true,
                          PXF_WIDE_RANGE, PXF_SLIDER(-180, 180)),
    [ROTATE_COLOR] = PXF_FILL_PARAM,
    [ROTATE_EDGE] = PXF_OUTSIDE_PARAM,
    [ROTATE_METHOD] = PXF_METHOD_PARAM,
    [EXPAND] =
        PXF_PARAM("expand", BOOL, "Make room for the whole image; else keep the input's size.",
                  .default_text = "true"),
};

static pxf_status check_rotate(pxf_step *step, pxf_error *error)
{
    return pxf_outside_check(step, ROTATE_EDGE, ROTATE_COLOR, error);
}

static void turn(const pxf_lowering *l, int32_t quarters)
{
    const int32_t size[2] = {l->picture->width, l->picture->height};
    const bool reversed[2] = {quarters >= 2, quarters == 1 || quarters == 2};
    bool transpose = quarters % 2;
    pxf_primitive turn = {.kind = PXF_STAGE_REMAP,
                          .remap = {.transpose = transpose, .may_transpose = true}};
    for (int32_t axis = 0; axis < 2; axis++) {
        turn.remap.step[axis] = reversed[axis] ? -1 : 1;
        turn.remap.offset[axis] = reversed[axis] ? size[axis] - 1 : 0;
    }
    pxf_graph_apply(l->graph, &turn, l->picture, pxf_picture_channels(l->picture), size[transpose],
                    size[!transpose]);
}

static pxf_status lower_rotate(const pxf_lowering *l, pxf_error *error)
{
    double degrees = fmod(pxf_step_number(l->step, DEGREES), 360);
    const bool expands = pxf_step_number(l->step, EXPAND), is_square = fmod(degrees, 90) == 0;
    pxf_warp warp = pxf_read_sampling(l, ROTATE_COLOR);
    warp.matrix[2][2] = 1;
    if (expands && is_square) {
        if (degrees != 0 || pxf_keeps_idle_step(l))
            turn(l, l->idle ? 0 : ((int32_t)degrees / 90 + 4) % 4);
        return PXF_OK;
    }
    if (l->idle || degrees == 0)
        return sample_idly(l, warp);
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    cosine = is_square ? round(cosine) : cosine;
    sine = is_square ? round(sine) : sine;
    const double from[2] = {l->picture->width, l->picture->height};
    /* A side that is whole but for rounding must not gain a pixel. */
    double width = expands ? ceil(fabs(from[0] * cosine) + fabs(from[1] * sine) - 1e-6) : from[0];
    double height = expands ? ceil(fabs(from[0] * sine) + fabs(from[1] * cosine) - 1e-6) : from[1];
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    for (int32_t axis = 0; axis < 2; axis++) {
        double *row = warp.matrix[axis];
        row[0] = axis ? -sine : cosine;
        row[1] = axis ? cosine : sine;
        row[2] = (from[axis] - 1 - row[0] * (width - 1) - row[1] * (height - 1)) / 2;
    }
    sample(l, warp, (int32_t)width, (int32_t)height);
    return PXF_OK;
}

static double degrees_turned(const pxf_step *step)
{
    return pxf_step_number(step, DEGREES);
}

const pxf_filter pxf_filter_rotate = {
    .info =
        {"rotate", "geometry", "Turns the image clockwise",
         "Multiples of 90 degrees are exact. Any other angle is a `warp` about the centre, onto "
         "the smallest canvas that holds the whole image. With `expand=false` the canvas is the "
         "input's, and every angle is a `warp`.",
         "rotate(20, steelblue)"},
    PXF_PARAMS(rotate_params),
    .check = check_rotate,
    .lower = lower_rotate,
    .idles = true,
    .moves = true,
    .degrees_turned = degrees_turned,
};

enum { ROWS, WIDTH, HEIGHT, WARP_COLOR, WARP_EDGE, WARP_METHOD };

static const pxf_param warp_params[] = {
    [ROWS] = PXF_PARAM("rows", LIST,
                       "A 2×3 or 3×3 matrix that takes (x, y, 1) of the source to the result.",
                       .required = true, .live = true, PXF_WIDE_RANGE, PXF_SLIDER(-2, 2)),
    [WIDTH] =
        PXF_PARAM("width", INTEGER, "The result's width; the input's if not given.", .live = true,
                  PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [HEIGHT] =
        PXF_PARAM("height", INTEGER, "The result's height; the input's if not given.", .live = true,
                  PXF_RANGE(1, PXF_MAX_SIDE), PXF_SLIDER(1, 4096), .unit = PXF_UNIT_SIDE),
    [WARP_COLOR] = PXF_FILL_PARAM,
    [WARP_EDGE] = PXF_OUTSIDE_PARAM,
    [WARP_METHOD] = PXF_METHOD_PARAM,
};

static bool invert(const pxf_setting *rows, double inverse[3][3])
{
    double m[3][3] = {[2][2] = 1}, determinant = 0, size = 0;
    memcpy(m, rows->numbers, (size_t)rows->count * sizeof(double));
    for (int32_t i = 0; i < 3; i++) {
        for (int32_t j = 0; j < 3; j++) {
            double plus = m[(i + 1) % 3][(j + 1) % 3] * m[(i + 2) % 3][(j + 2) % 3];
            double minus = m[(i + 1) % 3][(j + 2) % 3] * m[(i + 2) % 3][(j + 1) % 3];
            inverse[j][i] = plus - minus;
            if (i == 2) {
                determinant += m[i][j] * (plus - minus);
                size += fabs(m[i][j]) * (fabs(plus) + fabs(minus));
            }
        }
    }
    bool usable = fabs(determinant) > size * 1e-14;
    for (int32_t i = 0; usable && i < 9; i++) {
        double *entry = &inverse[i / 3][i % 3];
        *entry /= determinant;
        usable = pxf_finite(*entry) == *entry;
    }
    return usable;
}

static pxf_status check_warp(pxf_step *step, pxf_error *error)
{
    const pxf_setting *rows = &step->values[ROWS];
    double inverse[3][3];
    if (!pxf_setting_is_table(rows, 2, 3) && !pxf_setting_is_table(rows, 3, 3))
        return pxf_step_fail(step, ROWS, error,
                             "rows must be 2x3 or 3x3, as in [[1, 0, 0], [0, 1, 0]]");
    if (!invert(rows, inverse))
        return pxf_step_fail(step, ROWS, error,
                             "the matrix has no inverse: it flattens the image to a line");
    return pxf_outside_check(step, WARP_EDGE, WARP_COLOR, error);
}

/* A matrix and its negative are one mapping, but only what has a positive third coordinate shows.
 */
static bool faces_away(const double *last_row, const pxf_picture *picture)
{
    return fmax(0, last_row[0] * (picture->width - 1)) +
               fmax(0, last_row[1] * (picture->height - 1)) + last_row[2] <
           0;
}

static pxf_status lower_warp(const pxf_lowering *l, pxf_error *error)
{
    const pxf_step *step = l->step;
    const pxf_setting *rows = &step->values[ROWS];
    int32_t width = pxf_step_has(step, WIDTH) ? pxf_step_integer(step, WIDTH) : l->picture->width;
    int32_t height =
        pxf_step_has(step, HEIGHT) ? pxf_step_integer(step, HEIGHT) : l->picture->height;
    PXF_TRY(pxf_check_size(l->step, width, height, error));
    pxf_warp warp = pxf_read_sampling(l, WARP_COLOR);
    warp.projective = rows->count == 9;
    invert(rows, warp.matrix);
    if (warp.projective && faces_away(rows->numbers + 6, l->picture))
        for (int32_t i = 0; i < 9; i++)
            warp.matrix[i / 3][i % 3] *= -1;
    for (int32_t axis = 0; axis < 2; axis++) {
        warp.matrix[axis][2] *= pxf_lowering_scale(l);
        warp.matrix[2][axis] /= pxf_lowering_scale(l);
    }
    if (l->idle)
        return sample_idly(l, warp);
    sample(l, warp, width, height);
    return PXF_OK;
}

const pxf_filter pxf_filter_warp = {
    .info = {"warp", "geometry", "Applies an affine or perspective transform",
             "Pixel centres lie at whole coordinates; `resize` shrinks with less aliasing. `cubic` "
             "is Catmull-Rom, and `nearest` takes the later pixel at a tie. The colour and `edge` "
             "are as for `pad`. Except by `nearest`, colour is weighted by alpha.",
             "warp([[0.9, 0.2, 4], [-0.1, 1, 14], [0, 0.003, 1]])"},
    PXF_PARAMS(warp_params),
    .check = check_warp,
    .lower = lower_warp,
    .idles = true,
    .moves = true,
};

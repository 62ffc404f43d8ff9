/* Draws lists of rectangles, lines and circles. */
#include "filters/drawing.h"

enum { LIST, COLOR, THICKNESS, COLORS, FILL };

#define SHAPE_PARAMS(list_help, thickness_help)                                                    \
    [LIST] = PXF_PARAM("list", LIST, list_help, .default_text = "[]", .live = true,                \
                       .has_rows = true, PXF_WIDE_RANGE, .unit = PXF_UNIT_LENGTH),                 \
    [COLOR] = PXF_PARAM("color", COLOR, "The paint; its alpha lets the image show through.",       \
                        .default_text = "white", .live = true),                                    \
    [THICKNESS] = PXF_PARAM("thickness", NUMBER, thickness_help, .default_text = "1",              \
                            .live = true, .above_min = true, PXF_RANGE(0, PXF_MAX_SIDE),           \
                            PXF_SLIDER(1, 20), .unit = PXF_UNIT_LENGTH),                           \
    [COLORS] =                                                                                     \
        PXF_PARAM("colors", LIST,                                                                  \
                  "In place of `color`: rows of 3 or 4 numbers, which the shapes take in turn.",   \
                  .live = true, .has_rows = true, PXF_RANGE(0, 1))

#define FILL_PARAM                                                                                 \
    [FILL] = PXF_PARAM("fill", BOOL, "Paint all of the inside, in place of an outline.",           \
                       .default_text = "false", .live = true)

static pxf_status check_rows(pxf_step *step, bool fit, const char *form, pxf_error *error)
{
    const pxf_number_rows shapes = pxf_setting_rows(&step->values[LIST]),
                          colours = pxf_setting_rows(&step->values[COLORS]);
    if (shapes.rows && !fit)
        return pxf_step_fail(step, LIST, error, "list must have a row %s for each shape", form);
    if (colours.rows && colours.columns != 3 && colours.columns != 4)
        return pxf_step_fail(step, COLORS, error, "colors must be rows of 3 or 4 numbers");
    return PXF_OK;
}

/* For lines, rows [x, y] are the points of one path. */
static pxf_number_rows shapes_of(const pxf_step *step, pxf_mark_kind kind)
{
    pxf_number_rows shapes = pxf_setting_rows(&step->values[LIST]);
    if (kind == PXF_MARK_LINE && shapes.columns == 2) {
        shapes.columns *= shapes.rows;
        shapes.rows = PXF_MIN(shapes.rows, 1);
    }
    return shapes;
}

typedef void shape_adder(pxf_drawing *drawing, const double *row, int32_t columns);

static pxf_status draw(const pxf_lowering *l, pxf_mark_kind kind, shape_adder *add,
                       pxf_error *error)
{
    const pxf_number_rows shapes = shapes_of(l->step, kind),
                          colours = pxf_setting_rows(&l->step->values[COLORS]);
    const size_t each = kind == PXF_MARK_LINE ? (size_t)shapes.columns / 2 : 1;
    pxf_drawing drawing;
    PXF_TRY(pxf_drawing_begin(&drawing, l, shapes.rows * each, error));
    double rgba[4] = {0, 0, 0, 1};
    drawing.rgba = colours.rows ? rgba : l->step->values[COLOR].numbers;
    /* The items of a batch get the same channels, whatever their lists hold. */
    if (pxf_step_has(l->step, COLORS))
        pxf_picture_to_rgb(l->picture);
    pxf_drawing_make_room(l, l->step->values[COLOR].numbers);
    for (int32_t i = 0; i < shapes.rows; i++) {
        for (int32_t c = 0; colours.rows && c < colours.columns; c++)
            rgba[c] = colours.numbers[i % colours.rows * colours.columns + c];
        add(&drawing, shapes.numbers + (size_t)i * shapes.columns, shapes.columns);
    }
    pxf_drawing_end(&drawing, (pxf_paint){.kinds = 1U << kind});
    return PXF_OK;
}

static double number(const pxf_drawing *drawing, int32_t param)
{
    return pxf_step_number(drawing->lowering->step, param);
}

/* --- Rectangles --- */

static const pxf_param rectangle_params[] = {
    SHAPE_PARAMS("A row [x0, y0, x1, y1] for each.",
                 "Of the outline, in pixels from the sides inward."),
    FILL_PARAM,
};

static pxf_status check_rectangles(pxf_step *step, pxf_error *error)
{
    return check_rows(step, pxf_setting_rows(&step->values[LIST]).columns == 4, "[x0, y0, x1, y1]",
                      error);
}

static void add_rectangle(pxf_drawing *drawing, const double *row, int32_t columns)
{
    (void)columns;
    pxf_drawing_add_box(drawing, row,
                        number(drawing, FILL) ? PXF_BOX_FILLED : number(drawing, THICKNESS));
}

static pxf_status lower_rectangles(const pxf_lowering *l, pxf_error *error)
{
    return draw(l, PXF_MARK_BOX, add_rectangle, error);
}

const pxf_filter pxf_filter_rectangles = {
    .info =
        {"rectangles", "drawing", "Draws boxes",
         "The corners are at pixel edges, as a detector's and `augment`'s are: [0, 0, 10, 10] "
         "holds 100 pixels. Each pixel takes the paint by the share of its area that is covered, "
         "and is first held to 0..1 if that is any. Later shapes lie on top. A colour makes a "
         "gray image RGB, and paint over clear pixels raises their alpha. The list may have any "
         "length, and the cost follows the area that is painted.",
         "rectangles([[20, 15, 70, 60], [55, 40, 140, 90]], lime, 2)"},
    PXF_PARAMS(rectangle_params),
    .check = check_rectangles,
    .lower = lower_rectangles,
    .idles = true,
};

/* --- Lines --- */

static const pxf_param line_params[] = {
    SHAPE_PARAMS(
        "A row [x0, y0, x1, y1] for each, or more points for a path. Rows [x, y] are one path.",
        "In pixels."),
};

static pxf_status check_lines(pxf_step *step, pxf_error *error)
{
    const int32_t columns = shapes_of(step, PXF_MARK_LINE).columns;
    return check_rows(step, columns >= 4 && columns % 2 == 0, "[x0, y0, x1, y1, ...]", error);
}

static void add_path(pxf_drawing *drawing, const double *row, int32_t columns)
{
    for (int32_t i = 0; i + 2 < columns; i += 2)
        pxf_drawing_add_line(drawing, row + i, number(drawing, THICKNESS));
}

static pxf_status lower_lines(const pxf_lowering *l, pxf_error *error)
{
    return draw(l, PXF_MARK_LINE, add_path, error);
}

const pxf_filter pxf_filter_lines = {
    .info =
        {"lines", "drawing", "Draws straight lines",
         "Whole coordinates are pixel centres, as in OpenCV, and the ends are round. A pixel at "
         "the distance d is covered by min(thickness / 2 + 0.5 − d, thickness), within 0..1. "
         "Each leg of a path is a line of its own. The rest is as for `rectangles`.",
         "lines([10, 60, 50, 15, 95, 50, 150, 10], cyan, 3)"},
    PXF_PARAMS(line_params),
    .check = check_lines,
    .lower = lower_lines,
    .idles = true,
};

/* --- Circles --- */

static const pxf_param circle_params[] = {
    SHAPE_PARAMS("A row [x, y, radius] for each.",
                 "Of the outline, in pixels, half on each side of the radius."),
    FILL_PARAM,
};

static pxf_status check_circles(pxf_step *step, pxf_error *error)
{
    const pxf_number_rows circles = pxf_setting_rows(&step->values[LIST]);
    PXF_TRY(check_rows(step, circles.columns == 3, "[x, y, radius]", error));
    for (int32_t i = 0; i < circles.rows; i++)
        if (circles.numbers[3 * i + 2] < 0)
            return pxf_step_fail_at(step, LIST, circles.rows > 1 ? i : -1, error,
                                    "a radius must be 0 or more, not %g",
                                    circles.numbers[3 * i + 2]);
    return PXF_OK;
}

static void add_circle(pxf_drawing *drawing, const double *row, int32_t columns)
{
    (void)columns;
    const double half = number(drawing, THICKNESS) / 2;
    if (number(drawing, FILL))
        pxf_drawing_add_ring(drawing, row, row[2], 0);
    else
        pxf_drawing_add_ring(drawing, row, row[2] + half, row[2] - half);
}

static pxf_status lower_circles(const pxf_lowering *l, pxf_error *error)
{
    return draw(l, PXF_MARK_RING, add_circle, error);
}

const pxf_filter pxf_filter_circles = {
    .info = {"circles", "drawing", "Draws circles and dots",
             "Whole coordinates are pixel centres, as in OpenCV. A disc covers a pixel at the "
             "distance d by min(radius + 0.5 − d, 2 · radius), within 0..1, and an outline is one "
             "disc less another. The rest is as for `rectangles`.",
             "circles([[50, 45, 30], [115, 40, 14]], \"#00ffffa0\", fill=true)"},
    PXF_PARAMS(circle_params),
    .check = check_circles,
    .lower = lower_circles,
    .idles = true,
};

/* Shapes and text. Every shape is tried at every pixel. */
#include "reference/step.h"

/* What float32 arithmetic may move an edge by, for coordinates of this size. An edge is a step. */
static const double edge_rounding = 2 * REF_ROUNDING;

static double unit(double share)
{
    return fmin(fmax(share, 0), 1);
}

static void lay_over(const ref_image *image, int32_t x, int32_t y, const double rgba[4],
                     ref_real covered)
{
    const ref_real share = ref_scale(covered, rgba[3]);
    if (share.value + share.slack <= 0)
        return;
    ref_real *pixel = ref_pixel(image, x, y);
    const ref_real under = image->alpha ? ref_clamp(pixel[image->colours]) : ref_exact(1);
    const ref_real alpha = ref_add(under, ref_mul(ref_sub(ref_exact(1), under), share));
    const ref_real weight =
        share.value > 0 || under.value > 0 ? ref_div(share, alpha) : ref_anything(0);
    for (int c = 0; c < ref_channels(image); c++) {
        const ref_real made = c < image->colours ? ref_mix(ref_clamp(pixel[c]),
                                                           ref_constant(rgba[c]), ref_clamp(weight))
                                                 : alpha;
        pixel[c] = share.value - share.slack > 0 ? made : ref_either(made, pixel[c]);
    }
}

/* How much of a pixel a shape covers, with its edges moved outward by `grown`. */
typedef double cover(const double *shape, double thickness, double x, double y, double grown);

static double overlap(double a, double b, double inset, double pixel)
{
    return unit(fmin(fmax(a, b) - inset, pixel + 1) - fmax(fmin(a, b) + inset, pixel));
}

static double cover_box(const double *box, double thickness, double x, double y, double grown)
{
    return overlap(box[0], box[2], -grown, x) * overlap(box[1], box[3], -grown, y) -
           overlap(box[0], box[2], thickness + grown, x) *
               overlap(box[1], box[3], thickness + grown, y);
}

static double within(double radius, double distance)
{
    return unit(fmin(radius + 0.5 - distance, 2 * radius));
}

static double cover_line(const double *ends, double thickness, double x, double y, double grown)
{
    const double across = ends[2] - ends[0], down = ends[3] - ends[1],
                 squared = across * across + down * down;
    const double along =
        squared ? unit(((x - ends[0]) * across + (y - ends[1]) * down) / squared) : 0;
    return within(thickness / 2,
                  hypot(x - ends[0] - along * across, y - ends[1] - along * down) - grown);
}

static double cover_circle(const double *circle, double thickness, double x, double y, double grown)
{
    const double distance = hypot(x - circle[0], y - circle[1]);
    if (isinf(thickness))
        return within(circle[2] + grown, distance);
    return within(circle[2] + thickness / 2 + grown, distance) -
           within(circle[2] - thickness / 2 - grown, distance);
}

static void draw_shape(ref_image *image, cover *how, const double *shape, double thickness,
                       const double rgba[4])
{
    double size = image->width + image->height + (isinf(thickness) ? 0 : thickness);
    /* Floats hold a box's sides, and so its edges, exactly if those are at whole pixels. */
    bool is_exact = how == cover_box && thickness == floor(thickness);
    for (int i = 0; i < (how == cover_circle ? 3 : 4); i++) {
        size += how == cover_circle ? fabs(shape[i]) : 0;
        is_exact &= shape[i] == floor(shape[i]);
    }
    const double moved = is_exact ? 0 : edge_rounding * size;
    REF_EACH_PIXEL (image) {
        const double share = how(shape, thickness, x, y, 0);
        const double doubt = fmax(how(shape, thickness, x, y, moved) - share,
                                  share - how(shape, thickness, x, y, -moved));
        lay_over(image, x, y, rgba, (ref_real){share, doubt, doubt});
    }
}

/* Also gives the image the colours that the paint needs. */
static void read_paint(ref_image *image, const ref_step *step, int position, double rgba[4])
{
    if (!ref_colour(step, position, rgba))
        rgba[0] = rgba[1] = rgba[2] = rgba[3] = 1;
    if (rgba[0] != rgba[1] || rgba[0] != rgba[2] || ref_given(step, REF_BY_NAME, "colors"))
        ref_convert(image, 3, image->alpha);
}

static void draw_list(ref_image *image, const ref_step *step, cover *how)
{
    double rgba[4];
    read_paint(image, step, 1, rgba);
    const ref_argument *list = ref_given(step, 0, "list"),
                       *colours = ref_given(step, REF_BY_NAME, "colors");
    const bool fills =
        ref_choice(step, REF_BY_NAME, "fill", (const char *[]){"false", "true", NULL});
    const double thickness = fills ? INFINITY : ref_number(step, 2, "thickness", 1);
    const bool is_path = list && how == cover_line && list->count == 2 * list->rows;
    const int rows = !list ? 0 : list->rows && !is_path ? list->rows : 1;
    for (int row = 0; row < rows; row++) {
        const int columns = list->count / rows;
        for (int c = 0, each = colours ? colours->count / colours->rows : 0; c < 4 && colours; c++)
            rgba[c] = c < each ? colours->numbers[row % colours->rows * each + c] : 1;
        for (int leg = 0; leg == 0 || leg + 4 <= columns; leg += 2)
            draw_shape(image, how, list->numbers + row * columns + leg, thickness, rgba);
    }
}

void ref_filter_rectangles(ref_image *image, const ref_step *step)
{
    draw_list(image, step, cover_box);
}

void ref_filter_lines(ref_image *image, const ref_step *step)
{
    draw_list(image, step, cover_line);
}

void ref_filter_circles(ref_image *image, const ref_step *step)
{
    draw_list(image, step, cover_circle);
}

/* The glyphs are the library's own, in white on black floats; checks/against_peers.py holds those
 * to Pillow's. How they are laid over an image is worked out here. */
void ref_filter_text(ref_image *image, const ref_step *step)
{
    double rgba[4];
    read_paint(image, step, 2, rgba);
    const ref_argument *gravity = ref_given(step, REF_BY_NAME, "gravity");
    const char *text = test_format(
        "text('%s', %.17g, gravity=%s, x=%.17g, y=%.17g)", ref_required(step, 0, "string")->text,
        ref_number(step, 1, "size", 24), gravity ? gravity->text : "top_left",
        ref_number(step, REF_BY_NAME, "x", 0), ref_number(step, REF_BY_NAME, "y", 0));
    const pxf_image black = TEST_SHAPE(image->width, image->height, PXF_F32, PXF_GRAY);
    test_image glyphs = test_image_create(black, 0);
    const pxf_run_options moment = {
        .size = sizeof moment, .time = step->context.time, .frame = (int64_t)step->context.frame};
    pxf_device *cpu;
    pxf_chain *chain;
    assert_ok(pxf_device_open("cpu", NULL, &cpu, &test_error));
    assert_ok(pxf_chain_create(cpu, text, NULL, &chain, &test_error));
    assert_ok(pxf_chain_run_with(chain, &black, &glyphs.image, &moment, &test_error));
    REF_EACH_PIXEL (image)
        lay_over(image, x, y, rgba, ref_constant(test_sample(&glyphs.image, x, y, 0)));
    pxf_chain_destroy(chain);
    pxf_device_close(cpu);
    test_image_destroy(&glyphs);
}

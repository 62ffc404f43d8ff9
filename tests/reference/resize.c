#include "reference/resize.h"

typedef struct scaling {
    int method;
    bool antialias;
    int match;
} scaling;

static double sinc(double t)
{
    return t == 0 ? 1 : sin(M_PI * t) / (M_PI * t);
}

/* The weight of source sample `from` in result `to`, before normalising. */
static double weight_of(int method, int32_t from, int32_t to, double ratio, double footprint)
{
    const double centre = (to + 0.5) * ratio;
    if (method == AREA)
        return fmax(0, fmin(from + 1, centre + footprint / 2) - fmax(from, centre - footprint / 2));
    double t = fabs(from + 0.5 - centre) / fmax(footprint, 1);
    if (method == LANCZOS)
        return t < 3 ? sinc(t) * sinc(t / 3) : 0;
    if (method == LINEAR)
        return fmax(0, 1 - t);
    if (t < 1)
        return 1.5 * t * t * t - 2.5 * t * t + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

/* Resizes the columns' height, and transposes: twice does both axes. */
static void resize_and_transpose(ref_image *image, scaling how, int32_t length, double extent)
{
    const int method = how.method;
    static const double support[] = {[LANCZOS] = 3, [CUBIC] = 2, [LINEAR] = 1, [AREA] = 1};
    ref_image result = ref_image_like(image, length, image->width);
    const double ratio = extent / length, footprint = how.antialias ? ratio : fmin(ratio, 1);
    const double reach = support[method] * fmax(footprint, 1) + 1e-9;
    ref_image weights = ref_image_create(image->height, 1, 1, false);
    for (int32_t to = 0; to < length; to++) {
        double centre = (to + 0.5) * ratio - 0.5, total = 0;
        int32_t first = (int32_t)fmax(0, ceil(centre - reach));
        int32_t last = (int32_t)fmin(image->height - 1, floor(centre + reach));
        for (int32_t from = first; from <= last; from++)
            total += weights.samples[from].value = weight_of(method, from, to, ratio, footprint);
        for (int32_t x = 0; x < image->width; x++)
            for (int c = 0; c < ref_channels(image); c++) {
                ref_sum sum = {0};
                for (int32_t from = first; from <= last; from++)
                    ref_sum_add(&sum, weights.samples[from].value / total,
                                ref_pixel(image, x, from)[c]);
                ref_pixel(&result, to, x)[c] = ref_sum_total(&sum);
            }
    }
    ref_image_destroy(&weights);
    ref_image_replace(image, result);
}

/* floor((index + 0.5) * ratio), in whole numbers. */
static int32_t nearest_index(int32_t index, int32_t source, int32_t result)
{
    return (int32_t)((2 * (int64_t)index + 1) * source / (2 * (int64_t)result));
}

static ref_image nearest(const ref_image *image, int32_t width, int32_t height)
{
    ref_image result = ref_image_like(image, width, height);
    REF_EACH_PIXEL (&result) {
        ref_real rgba[4];
        ref_read_rgba(image, nearest_index(x, image->width, width),
                      nearest_index(y, image->height, height), rgba);
        ref_write_rgba(&result, x, y, rgba);
    }
    return result;
}

static int32_t whole_side(double side)
{
    return (int32_t)fmax(1, round(side));
}

/* `extent` is the part of the image, from its top left, that is scaled. */
static void resize(ref_image *image, scaling how, int32_t width, int32_t height,
                   const double extent[2])
{
    const bool whole = extent[0] == image->width && extent[1] == image->height;
    if (whole && width == image->width && height == image->height)
        return;
    image->interpolated = true;
    if (how.match) {
        const int32_t rows_lost = image->height - height;
        ref_resize_bytes(image, how.method, width, height,
                         how.match == 2 && rows_lost > 0 && rows_lost > 2 * (image->width - width));
        return;
    }
    if (how.method == NEAREST) {
        test_require(whole);
        ref_image_replace(image, nearest(image, width, height));
        return;
    }
    ref_premultiply(image);
    resize_and_transpose(image, how, height, extent[1]);
    resize_and_transpose(image, how, width, extent[0]);
    ref_unpremultiply(image);
}

static scaling scaling_of(const ref_step *step, int method_position, int method)
{
    const char *methods[] = {"lanczos", "cubic", "linear", "area", "nearest", NULL};
    if (ref_given(step, method_position, "method"))
        method = ref_choice(step, method_position, "method", methods);
    return (scaling){
        method,
        !ref_choice(step, REF_BY_NAME, "antialias", (const char *[]){"true", "false", NULL}),
        ref_choice(step, REF_BY_NAME, "match",
                   (const char *[]){"none", "pillow", "pillow13", NULL})};
}

static void resize_whole(ref_image *image, scaling how, double width, double height)
{
    resize(image, how, whole_side(width), whole_side(height),
           (const double[]){image->width, image->height});
}

void ref_filter_resize(ref_image *image, const ref_step *step)
{
    double width = round(ref_number(step, 0, "width", 0));
    double height = round(ref_number(step, 1, "height", 0));
    double scale = ref_number(step, 2, "scale", 0);
    const double shorter = round(ref_number(step, REF_BY_NAME, "short", 0));
    const double longer = round(ref_number(step, REF_BY_NAME, "long", 0));
    const ref_argument *given = ref_given(step, 4, "extent");
    const double extent[2] = {given ? given->numbers[0] : image->width,
                              given ? given->numbers[1] : image->height};
    if (shorter > 0 || longer > 0) {
        const double side = shorter > 0 ? fmin(extent[0], extent[1]) : fmax(extent[0], extent[1]);
        width = floor((shorter + longer) * extent[0] / side);
        height = floor((shorter + longer) * extent[1] / side);
    } else if (scale > 0) {
        width = extent[0] * scale;
        height = extent[1] * scale;
    } else if (width == 0) {
        width = extent[0] * height / extent[1];
    } else if (height == 0) {
        height = extent[1] * width / extent[0];
    }
    resize(image, scaling_of(step, 3, LANCZOS), whole_side(width), whole_side(height), extent);
}

void ref_filter_thumbnail(ref_image *image, const ref_step *step)
{
    double size = ref_number(step, 0, "size", NAN), longest = fmax(image->width, image->height);
    if (longest > size)
        resize_whole(image, (scaling){LANCZOS, true, 0}, image->width * size / longest,
                     image->height * size / longest);
}

void ref_filter_fit(ref_image *image, const ref_step *step)
{
    enum { COVER, CONTAIN, INSIDE };
    const double width = round(ref_number(step, 0, "width", NAN));
    const double height = round(ref_number(step, 1, "height", width));
    const int mode =
        ref_choice(step, 2, "mode", (const char *[]){"cover", "contain", "inside", NULL});
    double scale = (mode == COVER ? fmax : fmin)(width / image->width, height / image->height);
    /* The nudge settles a half that the division has made a little less. */
    scale = (mode == INSIDE ? fmin(scale, 1) : scale) * (1 + 1e-14);
    resize_whole(image, scaling_of(step, 5, LANCZOS), image->width * scale, image->height * scale);
    if (mode == INSIDE)
        return;
    double share[2], colour[4] = {0};
    ref_gravity(step, 3, share);
    if (mode == CONTAIN && ref_colour(step, 4, colour))
        ref_convert(image, colour[0] == colour[1] && colour[1] == colour[2] ? image->colours : 3,
                    image->alpha || colour[3] != 1);
    const double room[2] = {width - image->width, height - image->height};
    double (*const settle)(double) = mode == COVER ? rint : floor;
    ref_place(image, (int32_t)width, (int32_t)height, (int32_t)settle(room[0] * share[0]),
              (int32_t)settle(room[1] * share[1]), colour);
}

static pxf_rect drawn_part(const ref_image *image, const ref_step *step)
{
    const ref_argument *scale = ref_given(step, 1, "scale"), *given = ref_given(step, 2, "ratio");
    const double *shares = scale ? scale->numbers : (const double[]){0.08, 1};
    const double *ratio = given ? given->numbers : (const double[]){3.0 / 4, 4.0 / 3};
    ref_draws draws = ref_draws_of(step);
    for (int attempt = 0; attempt < 10; attempt++) {
        const double area = ref_draw(&draws, shares[0], shares[1]) * image->width * image->height;
        const double aspect = exp(ref_draw(&draws, log(ratio[0]), log(ratio[1])));
        pxf_rect part = {.width = (int32_t)rint(sqrt(area * aspect)),
                         .height = (int32_t)rint(sqrt(area / aspect))};
        if (!part.width || !part.height || part.width > image->width || part.height > image->height)
            continue;
        part.x = (int32_t)ref_draw(&draws, 0, image->width - part.width + 1);
        part.y = (int32_t)ref_draw(&draws, 0, image->height - part.height + 1);
        return part;
    }
    const int32_t width = (int32_t)fmax(1, fmin(image->width, rint(image->height * ratio[1])));
    const int32_t height = (int32_t)fmax(1, fmin(image->height, rint(image->width / ratio[0])));
    return (pxf_rect){(image->width - width) / 2, (image->height - height) / 2, width, height};
}

void ref_filter_random_crop(ref_image *image, const ref_step *step)
{
    const ref_argument *size = ref_required(step, 0, "size");
    const pxf_rect part = drawn_part(image, step);
    ref_place(image, part.width, part.height, -part.x, -part.y, (const double[4]){0});
    resize_whole(image, scaling_of(step, 3, LINEAR), size->numbers[0],
                 size->numbers[size->count - 1]);
}

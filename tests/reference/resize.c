#include "reference/step.h"

enum { LANCZOS, CUBIC, LINEAR, AREA, NEAREST };

static double sinc(double t)
{
    return t == 0 ? 1 : sin(M_PI * t) / (M_PI * t);
}

/* The weight of source sample `from` in result `to`, before normalising. */
static double weight_of(int method, int32_t from, int32_t to, double ratio)
{
    if (method == AREA)
        return fmax(0, fmin(from + 1, (to + 1) * ratio) - fmax(from, to * ratio));
    double t = fabs(from - ((to + 0.5) * ratio - 0.5)) / fmax(ratio, 1);
    if (method == LANCZOS)
        return t < 3 ? sinc(t) * sinc(t / 3) : 0;
    if (method == LINEAR)
        return fmax(0, 1 - t);
    if (t < 1)
        return 1.5 * t * t * t - 2.5 * t * t + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

/* Resizes the columns' height, and transposes: twice does both axes. */
static void resize_and_transpose(ref_image *image, int method, int32_t length, double extent)
{
    static const double support[] = {[LANCZOS] = 3, [CUBIC] = 2, [LINEAR] = 1, [AREA] = 1};
    ref_image result = ref_image_like(image, length, image->width);
    double ratio = extent / length, reach = support[method] * fmax(ratio, 1) + 1e-9;
    ref_image weights = ref_image_create(image->height, 1, 1, false);
    for (int32_t to = 0; to < length; to++) {
        double centre = (to + 0.5) * ratio - 0.5, total = 0;
        int32_t first = (int32_t)fmax(0, ceil(centre - reach));
        int32_t last = (int32_t)fmin(image->height - 1, floor(centre + reach));
        for (int32_t from = first; from <= last; from++)
            total += weights.samples[from].value = weight_of(method, from, to, ratio);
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
static void resize(ref_image *image, int method, int32_t width, int32_t height,
                   const double extent[2])
{
    const bool whole = extent[0] == image->width && extent[1] == image->height;
    if (whole && width == image->width && height == image->height)
        return;
    image->interpolated = true;
    if (method == NEAREST) {
        test_require(whole);
        ref_image_replace(image, nearest(image, width, height));
        return;
    }
    ref_premultiply(image);
    resize_and_transpose(image, method, height, extent[1]);
    resize_and_transpose(image, method, width, extent[0]);
    ref_unpremultiply(image);
}

void ref_filter_resize(ref_image *image, const ref_step *step)
{
    double width = round(ref_number(step, 0, "width", 0));
    double height = round(ref_number(step, 1, "height", 0));
    double scale = ref_number(step, 2, "scale", 0);
    int method = ref_choice(
        step, 3, "method", (const char *[]){"lanczos", "cubic", "linear", "area", "nearest", NULL});
    const ref_argument *given = ref_given(step, 4, "extent");
    const double extent[2] = {given ? given->numbers[0] : image->width,
                              given ? given->numbers[1] : image->height};
    if (scale > 0) {
        width = extent[0] * scale;
        height = extent[1] * scale;
    } else if (width == 0) {
        width = extent[0] * height / extent[1];
    } else if (height == 0) {
        height = extent[1] * width / extent[0];
    }
    resize(image, method, whole_side(width), whole_side(height), extent);
}

void ref_filter_thumbnail(ref_image *image, const ref_step *step)
{
    double size = ref_number(step, 0, "size", NAN), longest = fmax(image->width, image->height);
    if (longest > size)
        resize(image, LANCZOS, whole_side(image->width * size / longest),
               whole_side(image->height * size / longest),
               (const double[]){image->width, image->height});
}

/* Pillow's resampling. Samples are codes here, each with the range that rounding it left open. */
#include "reference/resize.h"

enum { ONE = 1 << 22 };

static double pillow_kernel(int method, double x)
{
    const double t = fabs(x);
    if (method == AREA)
        return x > -0.5 && x <= 0.5;
    if (method == LINEAR)
        return fmax(0, 1 - t);
    if (method == CUBIC)
        return t < 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((-0.5 * t + 2.5) * t - 4) * t + 2 : 0;
    return t == 0 ? 1 : t < 3 ? 3 * sin(M_PI * t) * sin(M_PI * t / 3) / (M_PI * M_PI * t * t) : 0;
}

/* A step function of a value, whose result is as uncertain as the value's radius makes it. */
static ref_real stepped(double (*function)(double), ref_real v)
{
    const double code = function(v.value), radius = fmax(v.noise, v.slack);
    const double slack = fmax(function(v.value + radius) - code, code - function(v.value - radius));
    return (ref_real){code, slack, slack};
}

static double nearest_code(double code)
{
    return fmin(fmax(floor(code + 0.5), 0), 255);
}

/* As in a store, what is within the rounding of white below a tie may count as the tie. */
static ref_real rounded_sample(ref_real v)
{
    v.noise += 2 * REF_ROUNDING;
    return stepped(nearest_code, ref_scale(v, 255));
}

static double truncated_code(double code)
{
    return fmin(fmax(floor(code), 0), 255);
}

/* Sets the weights of the rows from `*first` up to `*end`. */
static void weigh_rows(int method, ref_image *weights, double ratio, int32_t to, int32_t *first,
                       int32_t *end)
{
    static const double supports[] = {[LANCZOS] = 3, [CUBIC] = 2, [LINEAR] = 1, [AREA] = 0.5};
    const double centre = (to + 0.5) * ratio, widening = fmax(ratio, 1);
    *first = (int32_t)fmax(centre - supports[method] * widening + 0.5, 0);
    *end = (int32_t)fmin(centre + supports[method] * widening + 0.5, weights->width);
    double total = 0;
    for (int32_t from = *first; from < *end; from++)
        total += weights->samples[from].value =
            pillow_kernel(method, (from - centre + 0.5) * (1 / widening));
    for (int32_t from = *first; from < *end && total != 0; from++)
        weights->samples[from].value = round(weights->samples[from].value / total * ONE) / ONE;
}

/* Gives the columns this length, and transposes. */
static void resize_codes(ref_image *image, int method, int32_t length)
{
    ref_image result = ref_image_like(image, length, image->width);
    ref_image weights = ref_image_create(image->height, 1, 1, false);
    const double ratio = (double)image->height / length;
    double place = ratio / 2;
    for (int32_t to = 0; to < length; to++) {
        int32_t first = (int32_t)place, end = first + 1;
        weights.samples[first].value = 1;
        if (method != NEAREST && length != image->height)
            weigh_rows(method, &weights, ratio, to, &first, &end);
        for (int32_t x = 0; x < image->width; x++)
            for (int c = 0; c < ref_channels(image); c++) {
                ref_real sum = {0};
                for (int32_t from = first; from < end; from++) {
                    sum.value += weights.samples[from].value * ref_pixel(image, x, from)[c].value;
                    sum.slack +=
                        fabs(weights.samples[from].value) * ref_pixel(image, x, from)[c].slack;
                }
                ref_pixel(&result, to, x)[c] = stepped(nearest_code, sum);
            }
        place += ratio;
    }
    ref_image_destroy(&weights);
    ref_image_replace(image, result);
}

static ref_real over_alpha(ref_real colour, ref_real alpha)
{
    if (alpha.slack > 0 && alpha.value <= alpha.slack)
        return (ref_real){colour.value, 255, 255};
    if (alpha.value == 0)
        return colour;
    const double quotient = 255 * colour.value / alpha.value;
    const double most = 255 * (colour.value + colour.slack) / (alpha.value - alpha.slack);
    return stepped(truncated_code, (ref_real){quotient, most - quotient, 0});
}

void ref_resize_bytes(ref_image *image, int method, int32_t width, int32_t height, bool down_first)
{
    const bool weighs = image->alpha && method != NEAREST;
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y);
        for (int c = 0; c < ref_channels(image); c++)
            pixel[c] = rounded_sample(pixel[c]);
        for (int c = 0; weighs && c < image->colours; c++)
            pixel[c] = stepped(nearest_code,
                               ref_scale(ref_mul(pixel[c], pixel[image->colours]), 1.0 / 255));
    }
    resize_codes(image, method, down_first ? height : image->height);
    resize_codes(image, method, width);
    resize_codes(image, method, height);
    resize_codes(image, method, width);
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y);
        for (int c = 0; weighs && c < image->colours; c++)
            pixel[c] = over_alpha(pixel[c], pixel[image->colours]);
        for (int c = 0; c < ref_channels(image); c++)
            pixel[c] = ref_scale(pixel[c], 1.0 / 255);
    }
}

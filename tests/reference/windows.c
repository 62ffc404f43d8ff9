/* Filters of a neighbourhood. */
#include "reference/step.h"

#include <stdlib.h>

enum { CLAMP, MIRROR, WRAP, ZERO };

static int edge_of(const ref_step *step)
{
    return ref_choice(step, REF_BY_NAME, "edge",
                      (const char *[]){"clamp", "mirror", "wrap", "zero", NULL});
}

/* -1 where the sample is zero. */
static int32_t inside(int edge, int32_t index, int32_t length)
{
    if (index >= 0 && index < length)
        return index;
    if (edge == ZERO)
        return -1;
    if (edge == CLAMP || length == 1)
        return index < 0 ? 0 : length - 1;
    int32_t period = edge == WRAP ? length : 2 * length - 2;
    index = (index % period + period) % period;
    return index < length ? index : period - index;
}

static const ref_real *neighbour(const ref_image *image, int edge, int32_t x, int32_t y)
{
    static const ref_real zeros[4];
    x = inside(edge, x, image->width);
    y = inside(edge, y, image->height);
    return x < 0 || y < 0 ? zeros : ref_pixel(image, x, y);
}

/* Of every channel. The weights are by rows, centred, and not flipped. */
static ref_image correlated(const ref_image *image, int edge, const double *weights, int columns,
                            int rows)
{
    ref_image result = ref_image_like(image, image->width, image->height);
    int channels = ref_channels(image);
    REF_EACH_PIXEL (image) {
        ref_sum sums[4] = {0};
        for (int j = 0; j < rows; j++)
            for (int i = 0; i < columns; i++) {
                const ref_real *tap = neighbour(image, edge, x + i - columns / 2, y + j - rows / 2);
                for (int c = 0; c < channels; c++)
                    ref_sum_add(&sums[c], weights[j * columns + i], tap[c]);
            }
        for (int c = 0; c < channels; c++)
            ref_pixel(&result, x, y)[c] = ref_sum_total(&sums[c]);
    }
    return result;
}

static double *weights_create(int count)
{
    double *weights = calloc(count, sizeof *weights);
    test_require(weights);
    return weights;
}

/* A Gaussian along both axes; with an infinite sigma, the mean. */
static ref_image smoothed(const ref_image *image, int edge, int radius, double sigma)
{
    int count = 2 * radius + 1;
    double *weights = weights_create(count), total = 0;
    for (int i = -radius; i <= radius; i++)
        total += weights[i + radius] = i ? exp(-i * i / (2 * sigma * sigma)) : 1;
    for (int i = 0; i < count; i++)
        weights[i] /= total;
    ref_image result = correlated(image, edge, weights, count, 1);
    ref_image_replace(&result, correlated(&result, edge, weights, 1, count));
    free(weights);
    return result;
}

static void smooth_with_alpha(ref_image *image, int edge, int radius, double sigma)
{
    if (radius == 0)
        return;
    ref_premultiply(image);
    ref_image_replace(image, smoothed(image, edge, radius, sigma));
    ref_unpremultiply(image);
}

void ref_filter_blur3(ref_image *image, const ref_step *step)
{
    static const double weights[] = {1 / 16., 2 / 16., 1 / 16., 2 / 16., 4 / 16.,
                                     2 / 16., 1 / 16., 2 / 16., 1 / 16.};
    ref_premultiply(image);
    ref_image_replace(image, correlated(image, edge_of(step), weights, 3, 3));
    ref_unpremultiply(image);
}

void ref_filter_blur(ref_image *image, const ref_step *step)
{
    double sigma = ref_number(step, 0, "sigma", NAN);
    smooth_with_alpha(image, edge_of(step), (int)ceil(3 * sigma), sigma);
}

void ref_filter_box(ref_image *image, const ref_step *step)
{
    smooth_with_alpha(image, edge_of(step), (int)ref_number(step, 0, "radius", NAN), INFINITY);
}

static ref_real *matching(const ref_image *other, const ref_image *image, const ref_real *sample)
{
    return other->samples + (sample - image->samples);
}

void ref_filter_sharpen(ref_image *image, const ref_step *step)
{
    double sigma = ref_number(step, 0, "sigma", 1), amount = ref_number(step, 1, "amount", 1);
    ref_image soft = smoothed(image, edge_of(step), (int)ceil(3 * sigma), sigma);
    REF_EACH_COLOUR (image, v)
        *v = ref_add(*v, ref_scale(ref_sub(*v, *matching(&soft, image, v)), amount));
    ref_image_destroy(&soft);
}

static void take_colours(ref_image *image, ref_image from)
{
    REF_EACH_COLOUR (image, v)
        *v = *matching(&from, image, v);
    ref_image_destroy(&from);
}

void ref_filter_convolve(ref_image *image, const ref_step *step)
{
    const ref_argument *given = ref_required(step, 0, "rows");
    bool raw = ref_choice(step, 1, "normalize", (const char *[]){"true", "false", NULL});
    double *weights = weights_create(given->count), total = 0, magnitude = 0;
    for (int i = 0; i < given->count; i++) {
        total += given->numbers[i];
        magnitude += fabs(given->numbers[i]);
    }
    /* 0.1 + 0.2 - 0.3 is 0 as written, if not in binary. */
    bool sums_to_zero = fabs(total) <= 1e-12 * magnitude;
    for (int i = 0; i < given->count; i++)
        weights[i] = given->numbers[i] / (raw || sums_to_zero ? 1 : total);
    int rows = given->rows ? given->rows : 1;
    take_colours(image, correlated(image, edge_of(step), weights, given->count / rows, rows));
    free(weights);
}

void ref_filter_sobel(ref_image *image, const ref_step *step)
{
    static const double across[] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
    static const double down[] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};
    ref_image gx = correlated(image, edge_of(step), across, 3, 3);
    ref_image gy = correlated(image, edge_of(step), down, 3, 3);
    /* A length moves no further than its vector does: this root has no unbounded slope. */
    REF_EACH_COLOUR (image, v) {
        ref_real a = *matching(&gx, image, v), b = *matching(&gy, image, v);
        *v = ref_rounded(hypot(a.value, b.value) / 4, (a.slack + b.slack) / 4,
                         (a.noise + b.noise) / 4);
    }
    ref_image_destroy(&gx);
    ref_image_destroy(&gy);
}

static void extreme_along(ref_image *image, int edge, int radius, int dx, int dy,
                          ref_real (*pick)(ref_real, ref_real))
{
    ref_image result = ref_image_like(image, image->width, image->height);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++) {
            ref_real best = ref_pixel(image, x, y)[c];
            for (int i = -radius; i <= radius; i++)
                best = pick(best, neighbour(image, edge, x + i * dx, y + i * dy)[c]);
            ref_pixel(&result, x, y)[c] = best;
        }
    ref_image_replace(image, result);
}

/* Each row of the window is a run along that row of the image. */
static void extreme_of_shape(ref_image *image, int edge, int radius, bool is_disc,
                             ref_real (*pick)(ref_real, ref_real))
{
    ref_image result = ref_image_like(image, image->width, image->height);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++) {
            ref_real best = ref_pixel(image, x, y)[c];
            for (int j = -radius; j <= radius; j++) {
                const double reach = is_disc || !j ? round(sqrt(radius * radius - j * j)) : 0;
                for (int end = (int)fmin(reach, 2 * image->width), i = -end; i <= end; i++)
                    best = pick(best, neighbour(image, edge, x + i, y + j)[c]);
            }
            ref_pixel(&result, x, y)[c] = best;
        }
    ref_image_replace(image, result);
}

static void extreme(ref_image *image, const ref_step *step, ref_real (*pick)(ref_real, ref_real))
{
    int radius = (int)ref_number(step, 0, "radius", 1);
    int shape =
        ref_choice(step, REF_BY_NAME, "shape", (const char *[]){"square", "disc", "cross", NULL});
    if (shape) {
        extreme_of_shape(image, edge_of(step), radius, shape == 1, pick);
        return;
    }
    /* Under every edge rule, a window that reaches twice the length has seen all that it can. */
    extreme_along(image, edge_of(step), (int)fmin(radius, 2 * image->width), 1, 0, pick);
    extreme_along(image, edge_of(step), (int)fmin(radius, 2 * image->height), 0, 1, pick);
}

void ref_filter_erode(ref_image *image, const ref_step *step)
{
    extreme(image, step, ref_min);
}

void ref_filter_dilate(ref_image *image, const ref_step *step)
{
    extreme(image, step, ref_max);
}

void ref_filter_open(ref_image *image, const ref_step *step)
{
    extreme(image, step, ref_min);
    extreme(image, step, ref_max);
}

void ref_filter_close(ref_image *image, const ref_step *step)
{
    extreme(image, step, ref_max);
    extreme(image, step, ref_min);
}

/* What OpenCV's getGaussianKernel gives without a sigma. */
static ref_image smoothed_by_size(const ref_image *image, int edge, int radius)
{
    static const double tables[][9] = {{64, 128, 64},
                                       {16, 64, 96, 64, 16},
                                       {8, 28, 56, 72, 56, 28, 8},
                                       {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    if (radius > (int)TEST_COUNT(tables))
        return smoothed(image, edge, radius, 0.3 * (radius - 1) + 0.8);
    double weights[9];
    for (int i = 0; i < 9; i++)
        weights[i] = tables[radius - 1][i] / 256;
    ref_image result = correlated(image, edge, weights, 2 * radius + 1, 1);
    ref_image_replace(&result, correlated(&result, edge, weights, 1, 2 * radius + 1));
    return result;
}

void ref_filter_adaptive_threshold(ref_image *image, const ref_step *step)
{
    int radius = (int)ref_number(step, 0, "radius", 15);
    double offset = ref_number(step, 1, "offset", 0.02);
    const double top = test_type_max(step->type);
    if (!test_is_float(step->type))
        offset = (ceil(offset * top - 1e-4) - 0.5) / top;
    ref_image means = ref_choice(step, 2, "method", (const char *[]){"mean", "gaussian", NULL})
                          ? smoothed_by_size(image, edge_of(step), radius)
                          : smoothed(image, edge_of(step), radius, INFINITY);
    REF_EACH_COLOUR (image, v)
        *v = ref_above(*v, ref_sub(*matching(&means, image, v), ref_constant(offset)));
    ref_image_destroy(&means);
}

/* The middle one of an odd count, by partitions. */
static double middle_of(double *values, int count)
{
    int middle = count / 2;
    for (int first = 0, last = count - 1; first < last;) {
        double pivot = values[middle];
        int i = first, j = last;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        first = j < middle ? i : first;
        last = i > middle ? j : last;
    }
    return values[middle];
}

/* The median with every sample moved by these multiples of its radii. */
static double moved_median(const ref_real *window, int count, double slack, double noise,
                           double *scratch)
{
    for (int i = 0; i < count; i++)
        scratch[i] = window[i].value + slack * window[i].slack + noise * window[i].noise;
    return middle_of(scratch, count);
}

static ref_real median_of(const ref_real *window, int count, double *scratch)
{
    ref_real median = ref_exact(moved_median(window, count, 0, 0, scratch));
    for (int i = 0; i < count; i++) {
        median.slack = ref_larger(median.slack, window[i].slack);
        median.noise = ref_larger(median.noise, window[i].noise);
    }
    if (median.slack == 0)
        return median;
    median.slack = fmax(moved_median(window, count, 1, 0, scratch) - median.value,
                        median.value - moved_median(window, count, -1, 0, scratch));
    median.noise = fmax(moved_median(window, count, 0, 1, scratch) - median.value,
                        median.value - moved_median(window, count, 0, -1, scratch));
    return median;
}

void ref_filter_median(ref_image *image, const ref_step *step)
{
    int edge = edge_of(step), radius = (int)ref_number(step, 0, "radius", 1), side = 2 * radius + 1;
    ref_image result = ref_image_like(image, image->width, image->height);
    ref_image window = ref_image_create(side, side, 1, false);
    double *scratch = weights_create(side * side);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < ref_channels(image); c++) {
            for (int j = 0; j < side; j++)
                for (int i = 0; i < side; i++)
                    *ref_pixel(&window, i, j) =
                        neighbour(image, edge, x + i - radius, y + j - radius)[c];
            ref_pixel(&result, x, y)[c] = median_of(window.samples, side * side, scratch);
        }
    free(scratch);
    ref_image_destroy(&window);
    ref_image_replace(image, result);
}

typedef struct bilateral {
    int edge, radius;
    double sigma, range;
} bilateral;

/* As the centre plus the mean difference from it, which keeps the intervals narrow. */
static void bilateral_pixel(const ref_image *image, const bilateral *filter, int32_t x, int32_t y,
                            ref_real *result)
{
    const ref_real *centre = ref_pixel(image, x, y);
    ref_sum total = {0}, sums[3] = {0};
    for (int j = -filter->radius; j <= filter->radius; j++)
        for (int i = -filter->radius; i <= filter->radius; i++) {
            const ref_real *tap = neighbour(image, filter->edge, x + i, y + j);
            ref_real difference[3] = {0}, distance = {0};
            for (int c = 0; c < image->colours && (i || j); c++) {
                difference[c] = ref_sub(tap[c], centre[c]);
                distance = ref_add(distance, ref_mul(difference[c], difference[c]));
            }
            double near = exp(-(i * i + j * j) / (2 * filter->sigma * filter->sigma));
            ref_real alike =
                ref_monotone(exp, ref_scale(distance, -0.5 / (filter->range * filter->range)));
            ref_sum_add(&total, near, alike);
            for (int c = 0; c < image->colours; c++)
                ref_sum_add(&sums[c], near, ref_mul(alike, difference[c]));
        }
    for (int c = 0; c < image->colours; c++) {
        result[c] = ref_add(centre[c], ref_div(ref_sum_total(&sums[c]), ref_sum_total(&total)));
        result[c].noise += REF_ROUNDING * filter->radius * fabs(result[c].value);
    }
}

void ref_filter_bilateral(ref_image *image, const ref_step *step)
{
    double sigma = ref_number(step, 0, "sigma", 2);
    bilateral filter = {edge_of(step), (int)ceil(2 * sigma), sigma,
                        ref_number(step, 1, "range", 0.1)};
    ref_image result = ref_image_like(image, image->width, image->height);
    REF_EACH_PIXEL (image)
        bilateral_pixel(image, &filter, x, y, ref_pixel(&result, x, y));
    take_colours(image, result);
}

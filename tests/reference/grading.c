/* Filters that adjust or select colours by the user's numbers. */
#include "reference/light.h"

static double number_for(const ref_argument *list, int channel, double otherwise)
{
    return list ? list->numbers[channel % list->count] : otherwise;
}

/* How many channels two lists concern. */
static int channels_for(ref_image *image, const ref_argument *one, const ref_argument *other)
{
    int count = (int)fmax(one ? one->count : 1, other ? other->count : 1);
    if (count == 3)
        ref_convert(image, 3, image->alpha);
    test_require(count <= ref_channels(image));
    return count == 1 ? image->colours : count;
}

void ref_filter_levels(ref_image *image, const ref_step *step)
{
    const ref_argument *blacks = ref_given(step, 0, "black"), *whites = ref_given(step, 1, "white");
    int channels = channels_for(image, blacks, whites);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < channels; c++) {
            double black = number_for(blacks, c, 0), gain = 1 / (number_for(whites, c, 1) - black);
            ref_sum sum = {0};
            ref_sum_add(&sum, gain, ref_pixel(image, x, y)[c]);
            ref_sum_add(&sum, gain, ref_exact(-black));
            ref_pixel(image, x, y)[c] = ref_sum_total(&sum);
        }
}

void ref_filter_in_range(ref_image *image, const ref_step *step)
{
    const ref_argument *lows = ref_required(step, 0, "low"), *highs = ref_required(step, 1, "high");
    int channels = channels_for(image, lows, highs);
    ref_image mask = ref_image_create(image->width, image->height, 1, false);
    REF_EACH_PIXEL (image) {
        ref_real outside = ref_exact(0);
        for (int c = 0; c < channels; c++) {
            double low = number_for(lows, c, NAN), high = number_for(highs, c, NAN);
            ref_real v = ref_pixel(image, x, y)[c];
            ref_real under = ref_above(ref_constant(low), v),
                     over = ref_above(v, ref_constant(high));
            outside = ref_max(outside, low > high ? ref_min(under, over) : ref_max(under, over));
        }
        *ref_pixel(&mask, x, y) = ref_sub(ref_exact(1), outside);
    }
    ref_image_replace(image, mask);
}

/* By Krystek's formula for the CIE 1960 coordinates. */
static void black_body(double t, double rgb[3])
{
    double u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) /
               (1 + t * (8.42420235e-4 + t * 7.08145163e-7));
    double v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) /
               (1 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    double x = 3 * u / (2 * u - 8 * v + 4), y = 2 * v / (2 * u - 8 * v + 4);
    ref_matrix srgb = ref_primaries(0);
    ref_solve(&srgb, (double[]){x, y, 1 - x - y}, rgb);
}

void ref_filter_white_balance(ref_image *image, const ref_step *step)
{
    double neutral[3], light[3];
    black_body(6500, neutral);
    black_body(ref_number(step, 0, "temperature", 6500), light);
    for (int c = 0; c < 3; c++)
        light[c] *= exp2(c == 1 ? ref_number(step, 1, "tint", 0) : 0) / neutral[c];
    double gray = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2];
    double power = 1 / ref_number(step, 2, "gamma", 2.2);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < 3 && image->colours == 3; c++)
            ref_pixel(image, x, y)[c] =
                ref_scale(ref_pixel(image, x, y)[c], pow(gray / light[c], power));
}

void ref_filter_vignette(ref_image *image, const ref_step *step)
{
    double amount = ref_number(step, 0, "amount", 0.5),
           radius = ref_number(step, 1, "radius", 0.25);
    REF_EACH_COLOUR (image, v) {
        double d =
            hypot((2 * x + 1.0) / image->width - 1, (2 * y + 1.0) / image->height - 1) / sqrt(2);
        double t = fmax(d - radius, 0) / (1 - radius);
        *v = ref_mul(
            *v, ref_rounded(1 - amount * t * t * (3 - 2 * t), 0, 4 * REF_ROUNDING / (1 - radius)));
    }
}

/* --- Curves --- */

typedef struct knots {
    int count;
    double x[64], y[64], secant[64], slope[64], steepest;
} knots;

/* As in Moler's "Numerical Computing with MATLAB". */
static double pchip_end(double h0, double h1, double d0, double d1)
{
    double slope = ((2 * h0 + h1) * d0 - h0 * d1) / (h0 + h1);
    return slope * d0 <= 0 ? 0 : d0 * d1 <= 0 && fabs(slope) > fabs(3 * d0) ? 3 * d0 : slope;
}

static knots knots_of(const ref_argument *points)
{
    knots k = {.count = points->count / 2};
    int last = k.count - 1;
    for (int i = 0; i <= last; i++) {
        k.x[i] = points->numbers[2 * i];
        k.y[i] = points->numbers[2 * i + 1];
    }
    const double *x = k.x, *d = k.secant;
    for (int i = 0; i < last; i++) {
        k.secant[i] = (k.y[i + 1] - k.y[i]) / (x[i + 1] - x[i]);
        k.steepest = fmax(k.steepest, 3 * fabs(d[i]));
    }
    for (int i = 1; i < last; i++) {
        double before = x[i] - x[i - 1], after = x[i + 1] - x[i];
        if (d[i - 1] * d[i] > 0)
            k.slope[i] = 3 * (before + after) /
                         ((2 * after + before) / d[i - 1] + (after + 2 * before) / d[i]);
    }
    k.slope[0] = last == 1 ? d[0] : pchip_end(x[1] - x[0], x[2] - x[1], d[0], d[1]);
    k.slope[last] = last == 1 ? d[0]
                              : pchip_end(x[last] - x[last - 1], x[last - 1] - x[last - 2],
                                          d[last - 1], d[last - 2]);
    return k;
}

static ref_real follow(const knots *k, bool straight, ref_real v)
{
    int i = 0;
    while (i < k->count - 2 && v.value > k->x[i + 1])
        i++;
    double h = k->x[i + 1] - k->x[i], t = fmin(fmax((v.value - k->x[i]) / h, 0), 1), s = 1 - t;
    double value = straight ? s * k->y[i] + t * k->y[i + 1]
                            : s * s * ((1 + 2 * t) * k->y[i] + t * h * k->slope[i]) +
                                  t * t * ((1 + 2 * s) * k->y[i + 1] - s * h * k->slope[i + 1]);
    return ref_rounded(value, k->steepest * v.slack,
                       k->steepest * (v.noise + REF_ROUNDING) + k->count * REF_ROUNDING);
}

void ref_filter_curves(ref_image *image, const ref_step *step)
{
    static const char *const names[] = {"points", "red", "green", "blue"};
    bool straight = ref_choice(step, 4, "method", (const char *[]){"pchip", "linear", NULL});
    for (int turn = 1; turn <= 4; turn++) {
        const ref_argument *points = ref_given(step, turn % 4, names[turn % 4]);
        if (!points)
            continue;
        knots k = knots_of(points);
        ref_convert(image, turn < 4 ? 3 : image->colours, image->alpha);
        REF_EACH_COLOUR (image, v)
            if (turn == 4 || v == ref_pixel(image, x, y) + turn - 1)
                *v = follow(&k, straight, *v);
    }
}

/* --- Colour maps. Those that are tables cannot be worked out again. --- */

static double unit(double v)
{
    return fmin(fmax(v, 0), 1);
}

static double hot(double t, int channel)
{
    return unit(channel == 0 ? 2.5 * t : channel == 1 ? 2.5 * t - 1 : 5 * t - 4);
}

static double mapped(int map, double luma, int channel)
{
    double t = floor(unit(luma) * 255 + 0.5) / 255, knot = floor(t * 63), part = t * 63 - knot;
    double jet = unit(fmin(4 * t - 1.5 + channel, 4.5 - channel - 4 * t));
    double fire = (1 - part) * hot(knot / 63, channel) + part * hot((knot + 1) / 63, channel);
    double colours[][3] = {{jet, jet, jet},  {fire, fire, fire},    {t, 1 - t, 1},
                           {1, t, 1 - t},    {t, (1 + t) / 2, 0.4}, {1, t, 0},
                           {0, t, 1 - t / 2}};
    return colours[map][channel];
}

void ref_filter_colormap(ref_image *image, const ref_step *step)
{
    test_require(ref_given(step, 0, "name"));
    int map = ref_choice(
        step, 0, "name",
        (const char *[]){"jet", "hot", "cool", "spring", "summer", "autumn", "winter", NULL});
    ref_image result = ref_image_create(image->width, image->height, 3, image->alpha);
    REF_EACH_PIXEL (image) {
        ref_real luma = ref_luma(image, x, y), rgba[4];
        ref_read_rgba(image, x, y, rgba);
        double noise = luma.noise + REF_ROUNDING;
        double entries =
            round(unit(luma.value + noise) * 255) - round(unit(luma.value - noise) * 255);
        double doubt = fmin(entries * 5 / 255, 1);
        for (int c = 0; c < 3; c++)
            rgba[c] = ref_rounded(mapped(map, luma.value, c), doubt, doubt);
        ref_write_rgba(&result, x, y, rgba);
    }
    ref_image_replace(image, result);
}

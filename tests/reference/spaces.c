/* Colour spaces, and the filters that are defined in HSV. */
#include "reference/light.h"

void ref_transform(ref_real *pixel, const ref_matrix *rows)
{
    const ref_real given[] = {pixel[0], pixel[1], pixel[2]};
    for (int c = 0; c < 3; c++)
        pixel[c] = ref_dot(given, rows->at[c], 0);
}

static void undo(ref_real *pixel, const ref_matrix *rows)
{
    ref_matrix inverse;
    for (int c = 0; c < 3; c++)
        ref_solve(rows, (double[]){c == 0, c == 1, c == 2}, inverse.at[c]);
    ref_transform(pixel, &inverse);
}

static void apply(ref_real *pixel, double (*curve)(double))
{
    for (int c = 0; c < 3; c++)
        pixel[c] = ref_monotone(curve, pixel[c]);
}

/* v * gain + offset, by channel. */
static void rescale(ref_real *pixel, const double gains[3], const double offsets[3])
{
    for (int c = 0; c < 3; c++)
        pixel[c] = ref_add(ref_scale(pixel[c], gains[c]), ref_constant(offsets[c]));
}

/* --- HSV --- */

/* In sixths of a turn, from 0 up to 6. */
static double hue_of(const ref_real *pixel, double most, double chroma)
{
    double r = pixel[0].value, g = pixel[1].value, b = pixel[2].value;
    double hue = chroma == 0 ? 0
                 : most == r ? (g - b) / chroma
                 : most == g ? 2 + (b - r) / chroma
                             : 4 + (r - g) / chroma;
    return hue < 0 ? hue + 6 : hue;
}

/* How far a channel lies below the greatest, as a share of the chroma. */
static double drop_of(double hue, int channel)
{
    double k = 5 - 2 * channel + hue;
    k -= 6 * floor(k / 6);
    return fmin(fmax(fmin(k, 4 - k), 0), 1);
}

static void find_extremes(const ref_real *pixel, ref_real *least, ref_real *most)
{
    *least = ref_min(ref_min(pixel[0], pixel[1]), pixel[2]);
    *most = ref_max(ref_max(pixel[0], pixel[1]), pixel[2]);
}

static double noise_of(const ref_real *pixel)
{
    return fmax(fmax(pixel[0].noise, pixel[1].noise), pixel[2].noise);
}

/* The hue's slope has no bound near gray, nor the saturation's near black; and red is a jump. */
static void to_hsv(ref_real *pixel)
{
    ref_real least, most;
    find_extremes(pixel, &least, &most);
    ref_real chroma = ref_sub(most, least);
    double turns = hue_of(pixel, most.value, chroma.value) / 6, noise = noise_of(pixel);
    double doubt = noise == 0 ? 0 : chroma.value > 4 * noise ? 2 * noise / chroma.value : 1;
    doubt = doubt > 0 && (turns < doubt || turns > 1 - doubt) ? 1 : doubt;
    pixel[0] = ref_rounded(turns, doubt, doubt + REF_ROUNDING);
    pixel[1] = most.value != 0 ? ref_div(ref_steep(chroma), ref_steep(ref_abs(most)))
               : chroma.value == 0 && noise == 0 ? ref_exact(0)
                                                 : ref_anything(0);
    pixel[2] = most;
}

static void from_hsv(ref_real *pixel)
{
    const ref_real turns = pixel[0], most = pixel[2], chroma = ref_mul(pixel[1], most);
    for (int c = 0; c < 3; c++) {
        ref_real drop = {drop_of(6 * turns.value, c), fmin(6 * turns.slack, 1),
                         fmin(6 * (turns.noise + REF_ROUNDING), 1)};
        pixel[c] = ref_sub(most, ref_mul(chroma, drop));
    }
}

void ref_filter_hue(ref_image *image, const ref_step *step)
{
    double sixths = ref_number(step, 0, "degrees", NAN) / 60;
    if (image->colours == 1)
        return;
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y), least, most;
        find_extremes(pixel, &least, &most);
        double chroma = most.value - least.value, hue = hue_of(pixel, most.value, chroma);
        double slack = 3 * fmax(fmax(pixel[0].slack, pixel[1].slack), pixel[2].slack);
        double noise = 3 * noise_of(pixel) + 8 * REF_ROUNDING * (fabs(most.value) + chroma);
        for (int c = 0; c < 3; c++)
            pixel[c] = ref_rounded(most.value - chroma * drop_of(hue + sixths, c), slack, noise);
    }
}

/* --- CIE L*a*b*, Oklab and YCbCr --- */

static const ref_matrix to_xyz = {{{0.412453, 0.357580, 0.180423},
                                   {0.212671, 0.715160, 0.072169},
                                   {0.019334, 0.119193, 0.950227}}};
static const double white[] = {0.950456, 1, 1.088754}, none[3] = {0};
static const ref_matrix to_lab = {{{0, 116, 0}, {500, -500, 0}, {0, 200, -200}}};

static double cie_f(double t)
{
    return t > 216 / 24389.0 ? cbrt(t) : (24389 / 27.0 * t + 16) / 116;
}

static double cie_f_inverse(double f)
{
    return f > 6 / 29.0 ? f * f * f : (116 * f - 16) * 27 / 24389;
}

static void lab_forth(ref_real *pixel)
{
    apply(pixel, ref_srgb_light);
    ref_transform(pixel, &to_xyz);
    rescale(pixel, (double[]){1 / white[0], 1, 1 / white[2]}, none);
    apply(pixel, cie_f);
    ref_transform(pixel, &to_lab);
    rescale(pixel, (double[]){0.01, 1 / 255.0, 1 / 255.0},
            (double[]){-0.16, 128 / 255.0, 128 / 255.0});
}

static void lab_back(ref_real *pixel)
{
    rescale(pixel, (double[]){100, 255, 255}, (double[]){16, -128, -128});
    undo(pixel, &to_lab);
    apply(pixel, cie_f_inverse);
    rescale(pixel, white, none);
    undo(pixel, &to_xyz);
    apply(pixel, ref_srgb_sample);
}

static const ref_matrix to_lms = {{{0.4122214708, 0.5363325363, 0.0514459929},
                                   {0.2119034982, 0.6806995451, 0.1073969566},
                                   {0.0883024619, 0.2817188376, 0.6299787005}}};
static const ref_matrix to_oklab = {{{0.2104542553, 0.7936177850, -0.0040720468},
                                     {1.9779984951, -2.4285922050, 0.4505937099},
                                     {0.0259040371, 0.7827717662, -0.8086757660}}};
static const double ones[] = {1, 1, 1};

static double cubed(double v)
{
    return v * v * v;
}

static void oklab_forth(ref_real *pixel)
{
    apply(pixel, ref_srgb_light);
    ref_transform(pixel, &to_lms);
    for (int c = 0; c < 3; c++)
        pixel[c] = ref_monotone(cbrt, ref_steep(pixel[c]));
    ref_transform(pixel, &to_oklab);
    rescale(pixel, ones, (double[]){0, 0.5, 0.5});
}

static void oklab_back(ref_real *pixel)
{
    rescale(pixel, ones, (double[]){0, -0.5, -0.5});
    undo(pixel, &to_oklab);
    apply(pixel, cubed);
    undo(pixel, &to_lms);
    apply(pixel, ref_srgb_sample);
}

/* Y, B - Y and R - Y. */
static const ref_matrix to_differences = {
    {{0.299, 0.587, 0.114}, {-0.299, -0.587, 0.886}, {0.701, -0.587, -0.114}}};

static void ycbcr_forth(ref_real *pixel)
{
    ref_transform(pixel, &to_differences);
    rescale(pixel, (double[]){1, 0.5 / 0.886, 0.5 / 0.701}, (double[]){0, 0.5, 0.5});
}

static void ycbcr_back(ref_real *pixel)
{
    rescale(pixel, (double[]){1, 2 * 0.886, 2 * 0.701}, (double[]){0, -0.886, -0.701});
    undo(pixel, &to_differences);
}

typedef void conversion(ref_real *pixel);

static void convert(ref_image *image, const ref_step *step, conversion *const ways[4])
{
    int space =
        ref_choice(step, 0, "space", (const char *[]){"hsv", "lab", "oklab", "ycbcr", NULL});
    bool gray = image->colours == 1;
    ref_convert(image, 3, image->alpha);
    REF_EACH_PIXEL (image) {
        ref_real *pixel = ref_pixel(image, x, y);
        /* One number cannot differ from itself by rounding. */
        if (gray && ways[space] == to_hsv)
            pixel[0] = pixel[1] = ref_exact(0);
        else
            ways[space](pixel);
    }
}

void ref_filter_to(ref_image *image, const ref_step *step)
{
    convert(image, step, (conversion *[]){to_hsv, lab_forth, oklab_forth, ycbcr_forth});
}

void ref_filter_from(ref_image *image, const ref_step *step)
{
    convert(image, step, (conversion *[]){from_hsv, lab_back, oklab_back, ycbcr_back});
}

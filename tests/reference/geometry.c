/* Filters that move pixels. */
#include "reference/step.h"

#include <string.h>

/* Gives the image room for the step's colour, and `outside` that colour as one of its pixels. */
static void admit_colour(ref_image *image, const ref_step *step, int position, ref_real outside[4])
{
    double colour[4] = {0};
    if (ref_colour(step, position, colour)) {
        bool neutral = colour[0] == colour[1] && colour[1] == colour[2];
        ref_convert(image, neutral ? image->colours : 3, image->alpha || colour[3] != 1);
    }
    for (int c = 0; c < 4; c++)
        outside[c] = ref_constant(colour[c < image->colours ? c : 3]);
}

static const ref_real *pixel_or(const ref_image *image, int32_t x, int32_t y,
                                const ref_real *outside)
{
    return x < 0 || y < 0 || x >= image->width || y >= image->height ? outside
                                                                     : ref_pixel(image, x, y);
}

/* Result (x, y) is source (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]). */
static void move(ref_image *image, int32_t width, int32_t height, const int32_t m[6],
                 const ref_real *outside)
{
    ref_image result = ref_image_like(image, width, height);
    REF_EACH_PIXEL (&result) {
        const ref_real *source =
            pixel_or(image, m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5], outside);
        test_require(source);
        memcpy(ref_pixel(&result, x, y), source, ref_channels(image) * sizeof *source);
    }
    ref_image_replace(image, result);
}

static int32_t whole(const ref_step *step, int position, const char *name, double otherwise)
{
    return (int32_t)round(ref_number(step, position, name, otherwise));
}

void ref_filter_pad(ref_image *image, const ref_step *step)
{
    int32_t left = whole(step, 0, "left", 0), top = whole(step, 1, "top", 0);
    ref_real outside[4];
    admit_colour(image, step, 4, outside);
    move(image, left + image->width + whole(step, 2, "right", 0),
         top + image->height + whole(step, 3, "bottom", 0), (int32_t[]){1, 0, -left, 0, 1, -top},
         outside);
}

void ref_filter_flip(ref_image *image, const ref_step *step)
{
    int32_t width = image->width, height = image->height;
    int axis = ref_choice(step, 0, "axis",
                          (const char *[]){"horizontal", "vertical", "both", "none", NULL});
    if (axis == 1 || axis == 2)
        move(image, width, height, (int32_t[]){1, 0, 0, 0, -1, height - 1}, NULL);
    if (axis == 0 || axis == 2)
        move(image, width, height, (int32_t[]){-1, 0, width - 1, 0, 1, 0}, NULL);
}

/* A tap's bilinear weight. The rounding of the position is noise like any other. */
static ref_real tent(double position, double noise, int32_t tap)
{
    return ref_max((ref_real){1 - fabs(position - tap), 0, noise}, ref_exact(0));
}

static void interpolate(const ref_image *image, double u, double v, double noise,
                        const ref_real *outside, ref_real *result)
{
    u = fmin(fmax(u, -3), image->width + 2);
    v = fmin(fmax(v, -3), image->height + 2);
    noise = fmin(noise, 1);
    ref_sum sums[4] = {0};
    for (int32_t j = (int32_t)floor(v - noise); j < v + noise + 1; j++)
        for (int32_t i = (int32_t)floor(u - noise); i < u + noise + 1; i++) {
            ref_real weight = ref_mul(tent(u, noise, i), tent(v, noise, j));
            for (int c = 0; c < ref_channels(image); c++)
                ref_sum_add(&sums[c], 1, ref_mul(weight, pixel_or(image, i, j, outside)[c]));
        }
    for (int c = 0; c < ref_channels(image); c++)
        result[c] = ref_sum_total(&sums[c]);
}

/* `back` takes (x, y, 1) of the result to the source. */
static void warp(ref_image *image, int32_t width, int32_t height, const double back[9],
                 ref_real outside[4])
{
    ref_premultiply(image);
    for (int c = 0; c < image->colours && image->alpha; c++)
        outside[c] = ref_mul(outside[c], outside[image->colours]);
    ref_image result = ref_image_like(image, width, height);
    REF_EACH_PIXEL (&result) {
        double u = back[0] * x + back[1] * y + back[2], v = back[3] * x + back[4] * y + back[5];
        double w = back[6] * x + back[7] * y + back[8];
        if (w > 0)
            interpolate(image, u / w, v / w, REF_ROUNDING * (1 + fmax(fabs(u), fabs(v)) / w) / 4,
                        outside, ref_pixel(&result, x, y));
        else
            memcpy(ref_pixel(&result, x, y), outside, ref_channels(image) * sizeof *outside);
    }
    ref_unpremultiply(&result);
    result.interpolated = true;
    ref_image_replace(image, result);
}

void ref_filter_rotate(ref_image *image, const ref_step *step)
{
    double degrees = ref_number(step, 0, "degrees", NAN);
    ref_real outside[4];
    admit_colour(image, step, 1, outside);
    if (fmod(degrees, 90) == 0) {
        for (int turns = ((int)fmod(degrees, 360) + 360) / 90 % 4; turns > 0; turns--)
            move(image, image->height, image->width, (int32_t[]){0, 1, 0, -1, 0, image->height - 1},
                 NULL);
        return;
    }
    double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    double width = ceil(image->width * fabs(c) + image->height * fabs(s) - 1e-6);
    double height = ceil(image->width * fabs(s) + image->height * fabs(c) - 1e-6);
    double x = (width - 1) / 2, y = (height - 1) / 2;
    double back[9] = {c,  s, (image->width - 1) / 2. - c * x - s * y,
                      -s, c, (image->height - 1) / 2. + s * x - c * y,
                      0,  0, 1};
    warp(image, (int32_t)width, (int32_t)height, back, outside);
}

static double cofactor(const double m[9], int row, int column)
{
    int r1 = (row + 1) % 3 * 3, r2 = (row + 2) % 3 * 3, c1 = (column + 1) % 3,
        c2 = (column + 2) % 3;
    return m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1];
}

void ref_filter_warp(ref_image *image, const ref_step *step)
{
    const ref_argument *rows = ref_required(step, 0, "rows");
    test_require(rows->count == 6 || rows->count == 9);
    double m[9] = {[8] = 1}, back[9];
    memcpy(m, rows->numbers, rows->count * sizeof *m);
    double determinant =
        m[0] * cofactor(m, 0, 0) + m[1] * cofactor(m, 0, 1) + m[2] * cofactor(m, 0, 2);
    for (int i = 0; i < 9; i++)
        back[i] = cofactor(m, i % 3, i / 3) / determinant;
    ref_real outside[4];
    admit_colour(image, step, 3, outside);
    warp(image, whole(step, 1, "width", image->width), whole(step, 2, "height", image->height),
         back, outside);
}

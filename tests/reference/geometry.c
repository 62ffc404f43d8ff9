/* Filters that move pixels. */
#include "reference/step.h"

#include <string.h>

enum { COLOUR, CLAMP, MIRROR, WRAP, ZERO };
enum { LINEAR, NEAREST, CUBIC };

/* What lies outside an image. */
typedef struct surround {
    int edge;
    ref_real colour[4];
} surround;

/* Gives the image room for the step's colour, which is at `position`, with the edge after it. */
static surround admit_colour(ref_image *image, const ref_step *step, int position)
{
    surround outside = {
        .edge = ref_choice(step, position + 1, "edge",
                           (const char *[]){"color", "clamp", "mirror", "wrap", "zero", NULL})};
    double colour[4] = {0};
    if (ref_colour(step, position, colour)) {
        bool neutral = colour[0] == colour[1] && colour[1] == colour[2];
        ref_convert(image, neutral ? image->colours : 3, image->alpha || colour[3] != 1);
    }
    for (int c = 0; c < 4; c++)
        outside.colour[c] = ref_constant(colour[c < image->colours ? c : 3]);
    return outside;
}

/* -1 where the colour lies. */
static int32_t stand_in(int edge, double index, int32_t length)
{
    if (edge == CLAMP || (edge == MIRROR && length == 1))
        return (int32_t)fmin(fmax(index, 0), length - 1);
    if (edge == MIRROR)
        return (int32_t)fabs(remainder(index, 2 * (length - 1)));
    if (edge == WRAP)
        return (int32_t)fmod(fmod(index, length) + length, length);
    return index >= 0 && index < length ? (int32_t)index : -1;
}

static const ref_real *pixel_or(const ref_image *image, double x, double y, const surround *outside)
{
    const int edge = outside ? outside->edge : COLOUR;
    const int32_t column = stand_in(edge, x, image->width), row = stand_in(edge, y, image->height);
    test_require(outside || (column >= 0 && row >= 0));
    return column < 0 || row < 0 ? outside->colour : ref_pixel(image, column, row);
}

/* Result (x, y) is source (m[0] x + m[1] y + m[2], m[3] x + m[4] y + m[5]). */
static void move(ref_image *image, int32_t width, int32_t height, const int32_t m[6],
                 const surround *outside)
{
    ref_image result = ref_image_like(image, width, height);
    REF_EACH_PIXEL (&result) {
        const ref_real *source =
            pixel_or(image, m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5], outside);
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
    const surround outside = admit_colour(image, step, 4);
    move(image, left + image->width + whole(step, 2, "right", 0),
         top + image->height + whole(step, 3, "bottom", 0), (int32_t[]){1, 0, -left, 0, 1, -top},
         &outside);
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

/* A tap's weight. The rounding of the position is noise like any other. */
static ref_real tap_weight(int method, double distance, double noise)
{
    const double t = fabs(distance), steepest = 1.4;
    if (method == LINEAR)
        return ref_max((ref_real){1 - t, 0, noise}, ref_exact(0));
    return ref_rounded(t < 1   ? 1.5 * t * t * t - 2.5 * t * t + 1
                       : t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2
                               : 0,
                       0, steepest * noise);
}

static void interpolate(const ref_image *image, int method, double u, double v, double noise,
                        const surround *outside, ref_real *result)
{
    const double reach = (method == CUBIC) + noise;
    const double left = floor(u - reach), top = floor(v - reach);
    ref_sum sums[4] = {0};
    for (int j = 0; top + j < v + reach + 1; j++)
        for (int i = 0; left + i < u + reach + 1; i++) {
            ref_real weight = ref_mul(tap_weight(method, u - (left + i), noise),
                                      tap_weight(method, v - (top + j), noise));
            const ref_real *tap = pixel_or(image, left + i, top + j, outside);
            for (int c = 0; c < ref_channels(image); c++)
                ref_sum_add(&sums[c], 1, ref_mul(weight, tap[c]));
        }
    for (int c = 0; c < ref_channels(image); c++)
        result[c] = ref_sum_total(&sums[c]);
}

/* A tie takes the later pixel. Merely near one, or with slack, either is right. */
static void pick(const ref_image *image, double u, double v, double noise, double slack,
                 const surround *outside, ref_real *result)
{
    double places[2][3];
    for (int axis = 0; axis < 2; axis++) {
        const double place = (axis ? v : u) + 0.5;
        const bool is_tie = slack == 0 && fabs(place - round(place)) < 1e-10;
        for (int i = 0; i < 3; i++)
            places[axis][i] = is_tie ? round(place) : floor(place + (i - 1) * noise);
    }
    for (int c = 0; c < ref_channels(image); c++) {
        const ref_real *own = pixel_or(image, places[0][1], places[1][1], outside);
        result[c] = own[c];
        for (int i = 0; i < 4; i++) {
            const ref_real *other =
                pixel_or(image, places[0][i % 2 * 2], places[1][i / 2 * 2], outside);
            result[c] = other == own ? result[c] : ref_either(result[c], other[c]);
        }
    }
}

static int method_of(const ref_step *step, int position)
{
    return ref_choice(step, position, "method",
                      (const char *[]){"linear", "nearest", "cubic", NULL});
}

static double within_reason(double place)
{
    return fmin(fmax(place, -1e9), 1e9);
}

/* Fills each pixel from its place: the first two channels of `places`, which it destroys. */
static void sample(ref_image *image, ref_image places, int method, surround outside)
{
    if (method != NEAREST)
        ref_premultiply(image);
    for (int c = 0; c < image->colours && image->alpha && method != NEAREST; c++)
        outside.colour[c] = ref_mul(outside.colour[c], outside.colour[image->colours]);
    ref_image result = ref_image_like(image, places.width, places.height);
    REF_EACH_PIXEL (&result) {
        const ref_real *place = ref_pixel(&places, x, y);
        const double u = within_reason(place[0].value), v = within_reason(place[1].value);
        const double noise = fmin(fmax(place[0].noise, place[1].noise), 1);
        const double slack = fmax(place[0].slack, place[1].slack);
        ref_real *pixel = ref_pixel(&result, x, y);
        if (isnan(place[0].value) || isnan(place[1].value))
            memcpy(pixel, outside.colour, ref_channels(image) * sizeof *pixel);
        else if (method == NEAREST)
            pick(image, u, v, noise, slack, &outside, pixel);
        else
            interpolate(image, method, u, v, noise, &outside, pixel);
        for (int c = 0; slack > 0 && c < ref_channels(image); c++)
            pixel[c] = slack < 1 ? ref_steep(pixel[c]) : ref_anything(pixel[c].value);
    }
    ref_image_destroy(&places);
    if (method != NEAREST)
        ref_unpremultiply(&result);
    result.interpolated = true;
    ref_image_replace(image, result);
}

/* `back` takes (x, y, 1) of the result to the source. */
static void warp(ref_image *image, int32_t width, int32_t height, const double back[9], int method,
                 surround outside)
{
    ref_image places = ref_image_create(width, height, 3, false);
    REF_EACH_PIXEL (&places) {
        double u = back[0] * x + back[1] * y + back[2], v = back[3] * x + back[4] * y + back[5];
        double w = back[6] * x + back[7] * y + back[8];
        const double noise = REF_ROUNDING * (1 + fmax(fabs(u), fabs(v)) / w) / 4;
        ref_pixel(&places, x, y)[0] = (ref_real){w > 0 ? u / w : NAN, 0, noise};
        ref_pixel(&places, x, y)[1] = (ref_real){v / w, 0, noise};
    }
    sample(image, places, method, outside);
}

void ref_filter_rotate(ref_image *image, const ref_step *step)
{
    double degrees = ref_number(step, 0, "degrees", NAN);
    const surround outside = admit_colour(image, step, 1);
    const bool expands = !ref_choice(step, 4, "expand", (const char *[]){"true", "false", NULL});
    if (fmod(degrees, expands ? 90 : 360) == 0) {
        for (int turns = ((int)fmod(degrees, 360) + 360) / 90 % 4; turns > 0; turns--)
            move(image, image->height, image->width, (int32_t[]){0, 1, 0, -1, 0, image->height - 1},
                 NULL);
        return;
    }
    double c = cos(degrees * M_PI / 180), s = sin(degrees * M_PI / 180);
    double width = ceil(image->width * fabs(c) + image->height * fabs(s) - 1e-6);
    double height = ceil(image->width * fabs(s) + image->height * fabs(c) - 1e-6);
    if (fmod(degrees, 90) == 0) {
        c = round(c);
        s = round(s);
    }
    if (!expands) {
        width = image->width;
        height = image->height;
    }
    double x = (width - 1) / 2, y = (height - 1) / 2;
    double back[9] = {c,  s, (image->width - 1) / 2. - c * x - s * y,
                      -s, c, (image->height - 1) / 2. + s * x - c * y,
                      0,  0, 1};
    warp(image, (int32_t)width, (int32_t)height, back, method_of(step, 3), outside);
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
    const surround outside = admit_colour(image, step, 3);
    warp(image, whole(step, 1, "width", image->width), whole(step, 2, "height", image->height),
         back, method_of(step, 5), outside);
}

/* A place's rounding moves the sample as far as the picture is steep. An offset's size sets that
 * rounding, and not the size of the place. */
static ref_real place_at(double origin, ref_real offset)
{
    return (ref_real){origin + offset.value, offset.noise, offset.noise};
}

void ref_filter_remap(ref_image *image, const ref_step *step)
{
    ref_image places = ref_picture(step, ref_required(step, 0, "map"));
    test_require(ref_channels(&places) >= 2);
    const bool relative = ref_choice(step, 4, "relative", (const char *[]){"false", "true", NULL});
    const double scale = ref_number(step, 5, "scale", 1);
    REF_EACH_PIXEL (&places)
        for (int axis = 0; axis < 2; axis++) {
            ref_real *place = &ref_pixel(&places, x, y)[axis];
            *place = place_at(relative * (axis ? y : x), ref_scale(*place, scale));
        }
    const surround outside = admit_colour(image, step, 1);
    sample(image, places, method_of(step, 3), outside);
}

typedef struct intrinsics {
    double fx, fy, cx, cy;
} intrinsics;

static intrinsics intrinsics_of(const ref_argument *camera)
{
    const double *n = camera->numbers;
    return camera->count == 9 ? (intrinsics){n[0], n[4], n[2], n[5]}
                              : (intrinsics){n[0], n[1], n[2], n[3]};
}

void ref_filter_undistort(ref_image *image, const ref_step *step)
{
    const ref_argument *given = ref_required(step, 1, "coefficients");
    const ref_argument *new_camera = ref_given(step, 2, "new_camera");
    const intrinsics from = intrinsics_of(ref_required(step, 0, "camera"));
    const intrinsics to = new_camera ? intrinsics_of(new_camera) : from;
    double k[14] = {0};
    memcpy(k, given->numbers, given->count * sizeof *k);
    ref_image places = ref_image_create(image->width, image->height, 3, false);
    REF_EACH_PIXEL (&places) {
        const double a = (x - to.cx) / to.fx, b = (y - to.cy) / to.fy, r2 = a * a + b * b;
        const double r4 = r2 * r2, r6 = r4 * r2;
        const double radial =
            (1 + k[0] * r2 + k[1] * r4 + k[4] * r6) / (1 + k[5] * r2 + k[6] * r4 + k[7] * r6);
        const double u = from.cx + from.fx * (a * radial + 2 * k[2] * a * b +
                                              k[3] * (r2 + 2 * a * a) + k[8] * r2 + k[9] * r4);
        const double v = from.cy + from.fy * (b * radial + k[2] * (r2 + 2 * b * b) +
                                              2 * k[3] * a * b + k[10] * r2 + k[11] * r4);
        const double noise = 2 * REF_ROUNDING * (8 + fabs(u - x) + fabs(v - y));
        ref_pixel(&places, x, y)[0] = place_at(0, (ref_real){u, 0, noise});
        ref_pixel(&places, x, y)[1] = place_at(0, (ref_real){v, 0, noise});
    }
    const surround outside = admit_colour(image, step, 3);
    sample(image, places, method_of(step, 5), outside);
}

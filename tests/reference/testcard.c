/* The picture that the filter's source describes in words. */
#include "reference/step.h"

#include <stdlib.h>

typedef struct card {
    int64_t width, height, side;
} card;

static ref_real unit(double value, double magnitude)
{
    return ref_clamp((ref_real){value, 0, REF_ROUNDING * magnitude});
}

static ref_real landscape(const card *size, int64_t x, int64_t y, int c)
{
    static const double left[] = {0.04, 0.24, 0.62}, right[] = {0.42, 0.14, 0.56};
    static const double horizon[] = {1.0, 0.64, 0.28}, sun[] = {1.0, 0.96, 0.76};
    static const struct {
        int x, y;
        double colour[3];
    } peaks[] = {
        {5, 3, {0.56, 0.40, 0.64}}, {13, 6, {0.16, 0.52, 0.56}}, {1, 7, {0.20, 0.48, 0.28}}};
    ref_real v =
        ref_mix(ref_constant(left[c]), ref_constant(right[c]), unit((x + 0.5) / size->width, 1));
    v = ref_mix(v, ref_constant(horizon[c]), unit(1.6 * (y + 0.5) / size->height, 1));
    int64_t dx = x - 11 * size->width / 16, dy = y - 4 * size->height / 16;
    double distance = hypot(dx, dy), softness = fmax(1, size->side / 512.0);
    v = ref_mix(v, ref_constant(sun[c]),
                unit((0.14 * size->side - distance) / softness + 0.5, 1 + distance / softness));
    for (size_t i = 0; i < TEST_COUNT(peaks); i++) {
        dx = x - peaks[i].x * size->width / 16;
        dy = y - peaks[i].y * size->height / 16;
        v = ref_mix(v, ref_constant(peaks[i].colour[c] * (dx < 0 ? 0.625 : 1)),
                    unit((3 * dy - 2 * llabs(dx)) / 4.0 + 0.5, 0));
    }
    return v;
}

static ref_real sample(const card *size, int64_t x, int64_t y, int c)
{
    static const int bar_bits[] = {2, 4, 1};
    const double dark = 0.12, light = 0.88;
    int64_t column = 8 * x / size->width, checks_top = 7 * size->height / 8;
    if (y < 5 * size->height / 8)
        return landscape(size, x, y, c);
    if (y < 6 * size->height / 8)
        return ref_constant(column & bar_bits[c] ? dark : light);
    if (y < checks_top)
        return ref_constant(x / fmax(1, size->width - 1));
    int64_t check = 1 + column * (size->side < 256 ? 1 : size->side / 256);
    return ref_constant((x / check + (y - checks_top) / check) % 2 ? dark : light);
}

void ref_filter_testcard(ref_image *image, const ref_step *step)
{
    (void)step;
    card size = {image->width, image->height,
                 image->width < image->height ? image->width : image->height};
    ref_convert(image, 3, false);
    REF_EACH_PIXEL (image)
        for (int c = 0; c < 3; c++)
            ref_pixel(image, x, y)[c] = sample(&size, x, y, c);
}

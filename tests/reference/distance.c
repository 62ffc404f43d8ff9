/* The distance to black, by trying the nearest black pixel of every column. */
#include "reference/step.h"

#include <stdlib.h>

enum { NEAREST, EXACT, FARTHEST, BOUNDS };

/* Sets each pixel's distance, where black is what `lit` makes 0 once moved to this bound. */
static void measure(const ref_image *lit, int bound, double *distances)
{
    const int32_t width = lit->width, height = lit->height;
    double *upright = calloc(width, sizeof *upright);
    test_require(upright);
    for (int32_t y = 0; y < height; y++) {
        for (int32_t x = 0; x < width; x++) {
            upright[x] = INFINITY;
            for (int32_t row = 0; row < height; row++) {
                const ref_real own = *ref_pixel(lit, x, row);
                if (own.slack > 0 && bound != EXACT ? bound == NEAREST : own.value == 0)
                    upright[x] = fmin(upright[x], abs(row - y));
            }
        }
        for (int32_t x = 0; x < width; x++) {
            double least = INFINITY;
            for (int32_t column = 0; column < width; column++)
                least = fmin(least, (double)(column - x) * (column - x) +
                                        upright[column] * upright[column]);
            distances[((size_t)y * width + x) * BOUNDS + bound] = fmin(sqrt(least), width + height);
        }
    }
    free(upright);
}

void ref_filter_distance(ref_image *image, const ref_step *step)
{
    (void)step;
    ref_image lit = ref_image_create(image->width, image->height, 1, false);
    REF_EACH_PIXEL (image)
        *ref_pixel(&lit, x, y) = ref_above(ref_luma(image, x, y), ref_constant(0.5 / 65535));
    double *distances = calloc((size_t)image->width * image->height, BOUNDS * sizeof *distances);
    test_require(distances);
    for (int bound = 0; bound < BOUNDS; bound++)
        measure(&lit, bound, distances);
    ref_convert(image, 1, image->alpha);
    REF_EACH_PIXEL (image) {
        const double *own = distances + ((size_t)y * image->width + x) * BOUNDS;
        const double doubt = fmax(own[EXACT] - own[NEAREST], own[FARTHEST] - own[EXACT]);
        *ref_pixel(image, x, y) = ref_rounded(own[EXACT], doubt, doubt);
    }
    free(distances);
    ref_image_destroy(&lit);
}

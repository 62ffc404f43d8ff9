#include "plan/resample.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static const struct {
    int32_t lobes;
    /* The largest found over a sweep of sizes: 0.2857 for Lanczos, and 0.1344 for cubic. */
    double undershoot;
} kernels[] = {
    [PXF_RESAMPLE_LANCZOS] = {3, 0.29}, [PXF_RESAMPLE_CUBIC] = {2, 0.135},
    [PXF_RESAMPLE_LINEAR] = {1, 0},     [PXF_RESAMPLE_AREA] = {0, 0},
    [PXF_RESAMPLE_NEAREST] = {0, 0},
};

double pxf_resample_undershoot(pxf_resampling method)
{
    return kernels[method].undershoot;
}

/* Stein's method, as a batch calls this for every item and division is slow. */
static int64_t common_divisor(uint64_t a, uint64_t b)
{
    const int twos = __builtin_ctzll(a | b);
    a >>= __builtin_ctzll(a);
    while (b) {
        b >>= __builtin_ctzll(b);
        const uint64_t least = PXF_MIN(a, b);
        b = PXF_MAX(a, b) - least;
        a = least;
    }
    return (int64_t)(a << twos);
}

/* The distances between centres all lie on one lattice. A result has the most taps when its first
 * is at the lattice's first point within reach. */
static int64_t most_taps(int64_t extent, int64_t half_pixel, int64_t reach)
{
    const int64_t spacing = 2 * common_divisor((uint64_t)extent, (uint64_t)half_pixel);
    const int64_t inset = ((half_pixel - extent + reach - 1) % spacing + spacing) % spacing + 1;
    return (2 * reach - inset + 2 * half_pixel - 1) / (2 * half_pixel);
}

pxf_resample_axis pxf_resample_axis_for(pxf_resampling method, int32_t from, double extent,
                                        int32_t to, bool antialias)
{
    const int64_t half_pixel = (int64_t)to * PXF_PIXEL_PARTS;
    pxf_resample_axis axis = {.method = method,
                              .taps = 1,
                              .from = from,
                              .to = to,
                              .step = 1,
                              .extent = (int64_t)(extent * PXF_PIXEL_PARTS + 0.5),
                              .reach = half_pixel};
    assert(to > 0 && axis.extent > 0 && extent <= from);
    axis.footprint = antialias ? axis.extent : PXF_MIN(axis.extent, half_pixel);
    if (method == PXF_RESAMPLE_NEAREST || pxf_resample_is_identity(&axis))
        return axis;
    axis.reach = method == PXF_RESAMPLE_AREA
                     ? axis.footprint + half_pixel
                     : 2 * PXF_MAX(axis.footprint, half_pixel) * kernels[method].lobes;
    const int64_t taps = most_taps(axis.extent, half_pixel, axis.reach);
    axis.taps = (int32_t)PXF_MIN(taps, from);
    return axis;
}

static double weight_at(const pxf_resample_axis *axis, int64_t distance)
{
    const int64_t half_pixel = (int64_t)axis->to * PXF_PIXEL_PARTS;
    /* A kernel is measured in the longer of the two pixels, so that it widens when shrinking. */
    const int64_t unit = 2 * PXF_MAX(axis->footprint, half_pixel);
    const double x = (double)distance / (double)unit;
    if (distance >= axis->reach)
        return 0;
    switch (axis->method) {
    case PXF_RESAMPLE_LANCZOS:
        if (distance % unit == 0)
            return distance == 0;
        /* sin(3a) = sin(a) (3 - 4 sin(a)^2) */
        double third = sin(M_PI * x / 3);
        return 3 * third * third * (3 - 4 * third * third) / (M_PI * M_PI * x * x);
    case PXF_RESAMPLE_CUBIC:
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2;
    case PXF_RESAMPLE_LINEAR:
        return 1 - x;
    default:
        return (double)PXF_MIN(axis->reach - distance, 2 * PXF_MIN(axis->footprint, half_pixel));
    }
}

double pxf_resample_raw_weight(const pxf_resample_axis *axis, int32_t result, int32_t source)
{
    const int64_t centre = (2 * (int64_t)source + 1) * axis->to * PXF_PIXEL_PARTS;
    return weight_at(axis, llabs(centre - pxf_resample_centre(axis, result)));
}

void pxf_resample_weights(const pxf_resample_axis *axis, int32_t result, float *weights)
{
    if (axis->taps == 1) {
        weights[0] = 1;
        return;
    }
    const int32_t first = pxf_resample_first(axis, result);
    /* The first weights are kept from the sum; a longer row computes the rest again. */
    double kept[64], sum = 0;
    for (int32_t t = 0; t < axis->taps; t++) {
        const double weight = pxf_resample_raw_weight(axis, result, first + t);
        if (t < (int32_t)PXF_COUNT(kept))
            kept[t] = weight;
        sum += weight;
    }
    for (int32_t t = 0; t < axis->taps; t++) {
        const bool is_kept = t < (int32_t)PXF_COUNT(kept);
        const double weight = is_kept ? kept[t] : pxf_resample_raw_weight(axis, result, first + t);
        weights[t] = (float)(weight / sum);
    }
}

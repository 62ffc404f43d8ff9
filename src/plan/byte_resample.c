/* Every operation here rounds as Pillow's does, in the same order: a weight that differs in its
 * last place could round to another whole number. So no product is fused with a sum. */
#include "plan/byte_resample.h"

#include <math.h>

static const double supports[] = {[PXF_RESAMPLE_LANCZOS] = 3,
                                  [PXF_RESAMPLE_CUBIC] = 2,
                                  [PXF_RESAMPLE_LINEAR] = 1,
                                  [PXF_RESAMPLE_AREA] = 0.5};

pxf_resample_axis pxf_byte_axis_for(pxf_resampling method, int32_t from, int32_t to)
{
    /* Rounding may put a nearest pixel on either side of a boundary, so both are taps. */
    const bool picks = method == PXF_RESAMPLE_NEAREST;
    pxf_resample_axis axis =
        pxf_resample_axis_for(picks ? PXF_RESAMPLE_LINEAR : method, from, from, to, !picks);
    axis.method = method;
    return axis;
}

static inline double sinc(double x)
{
    return x == 0 ? 1 : sin(x * M_PI) / (x * M_PI);
}

static inline double kernel_at(pxf_resampling method, double offset)
{
    const double x = fabs(offset);
    switch (method) {
    case PXF_RESAMPLE_LANCZOS:
        return offset >= -3 && offset < 3 ? sinc(offset) * sinc(offset / 3) : 0;
    case PXF_RESAMPLE_CUBIC:
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
    case PXF_RESAMPLE_LINEAR:
        return x < 1 ? 1 - x : 0;
    default:
        return offset > -0.5 && offset <= 0.5;
    }
}

/* A tap that Pillow has and the axis lacks is where its kernel is 0 but for rounding. */
void pxf_byte_weights_of(const pxf_resample_axis *axis, int32_t result, int32_t *weights)
{
    const pxf_resampling method = axis->method;
    const int32_t first = pxf_resample_first(axis, result);
    const double ratio = (double)axis->from / axis->to, widening = PXF_MAX(ratio, 1);
    const double centre = (axis->step * result + axis->offset + 0.5) * ratio,
                 support = supports[method] * widening;
    const double per_pixel = 1 / widening;
    const int32_t start = PXF_MAX((int32_t)(centre - support + 0.5), 0);
    const int32_t end = PXF_MIN((int32_t)(centre + support + 0.5), axis->from);
    /* The first weights are kept from the sum; a longer row computes the rest again. */
    double kept[64], sum = 0;
    for (int32_t source = start; source < end; source++) {
        const double weight = kernel_at(method, (source - centre + 0.5) * per_pixel);
        if (source - start < (int32_t)PXF_COUNT(kept))
            kept[source - start] = weight;
        sum += weight;
    }
    for (int32_t t = 0; t < axis->taps; t++) {
        const int32_t source = first + t;
        weights[t] = 0;
        if (source < start || source >= end || sum == 0)
            continue;
        const double weight = source - start < (int32_t)PXF_COUNT(kept)
                                  ? kept[source - start]
                                  : kernel_at(method, (source - centre + 0.5) * per_pixel);
        const double scaled = weight / sum * (1 << PXF_BYTE_WEIGHT_BITS);
        weights[t] = (int32_t)(scaled + copysign(0.5, scaled));
    }
}

/* Pillow finds each place by adding the ratio to the last, and the rounding adds up. */
static void pick_results(const pxf_resample_axis *axis, int32_t count, const int32_t *first,
                         int32_t *weights)
{
    const double ratio = (double)axis->from / axis->to;
    const int32_t least = axis->step > 0 ? axis->offset : axis->offset - count + 1;
    double place = ratio * 0.5;
    for (int32_t result = 0; result < least + count; result++) {
        const int32_t i = (result - axis->offset) * axis->step;
        for (int32_t t = 0; result >= least && t < axis->taps; t++)
            weights[(size_t)i * axis->taps + t] = (first[i] + t == (int32_t)place)
                                                  << PXF_BYTE_WEIGHT_BITS;
        place += ratio;
    }
}

void pxf_byte_weights(const pxf_resample_axis *axis, int32_t count, int32_t *first,
                      int32_t *weights)
{
    for (int32_t i = 0; i < count; i++) {
        first[i] = pxf_resample_first(axis, i);
        if (axis->from == axis->to)
            weights[i] = 1 << PXF_BYTE_WEIGHT_BITS;
        else if (axis->method != PXF_RESAMPLE_NEAREST)
            pxf_byte_weights_of(axis, i, weights + (size_t)i * axis->taps);
    }
    if (axis->method == PXF_RESAMPLE_NEAREST && axis->from != axis->to)
        pick_results(axis, count, first, weights);
}

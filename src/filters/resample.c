/* Positions are whole numbers here: a source pixel is 2 * to long, and a result pixel 2 * from.
 * So which taps count, and which weights are 0, is decided without rounding. */
#include "filters/resample.h"

#include <math.h>

enum { PIXEL_PARTS = 1024 };

typedef struct scaling {
    pxf_resampling method;
    int64_t from, to; /* in parts of a pixel */
    int64_t last_source;
    int64_t unit; /* the longer of the two pixels, which is the kernel's own measure */
} scaling;

typedef struct span {
    int32_t first, count;
} span;

/* The source pixels whose centres are nearer than the kernel's reach. */
static span span_of(const scaling *s, int64_t result)
{
    int64_t centre = (2 * result + 1) * s->from, pixel = 2 * s->to;
    if (s->method == PXF_RESAMPLE_NEAREST)
        return (span){(int32_t)(centre / pixel), 1};
    int64_t lobes = s->method == PXF_RESAMPLE_LANCZOS ? 3 : s->method == PXF_RESAMPLE_CUBIC ? 2 : 1;
    int64_t reach = s->method == PXF_RESAMPLE_AREA ? s->from + s->to : lobes * s->unit;
    int64_t first = PXF_MAX(centre - reach + s->to, 0) / pixel;
    int64_t last = PXF_MIN((centre + reach - s->to - 1) / pixel, s->last_source);
    return (span){(int32_t)first, (int32_t)(last - first + 1)};
}

static double weight_of(const scaling *s, int64_t result, int64_t source)
{
    int64_t apart = (2 * source + 1) * s->to - (2 * result + 1) * s->from;
    apart = PXF_MAX(apart, -apart);
    double x = (double)apart / (double)s->unit;
    switch (s->method) {
    case PXF_RESAMPLE_LANCZOS:
        if (apart % s->unit == 0)
            return apart == 0;
        /* sin(3a) = sin(a) (3 - 4 sin(a)^2) */
        double third = sin(M_PI * x / 3);
        return 3 * third * third * (3 - 4 * third * third) / (M_PI * M_PI * x * x);
    case PXF_RESAMPLE_CUBIC:
        return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((-0.5 * x + 2.5) * x - 4) * x + 2;
    case PXF_RESAMPLE_LINEAR:
        return 1 - x;
    case PXF_RESAMPLE_AREA:
        return (double)PXF_MIN(s->from + s->to - apart, 2 * PXF_MIN(s->from, s->to));
    default:
        return 1;
    }
}

bool pxf_resample_weigh(pxf_resampling method, int32_t from, double extent, int32_t to,
                        pxf_arena *arena, pxf_resample_axis *axis)
{
    *axis = (pxf_resample_axis){0};
    if (from == to && extent == to)
        return true;
    scaling s = {method, llround(extent * PIXEL_PARTS), (int64_t)to * PIXEL_PARTS, from - 1, 0};
    s.unit = 2 * PXF_MAX(s.from, s.to);
    int32_t taps = 1;
    for (int32_t i = 0; i < to; i++) {
        int32_t count = span_of(&s, i).count;
        taps = PXF_MAX(taps, count);
    }
    int32_t *first = pxf_arena_alloc(arena, (size_t)to, sizeof *first);
    float *weights = pxf_arena_alloc(arena, (size_t)to * (size_t)taps, sizeof *weights);
    double *exact = pxf_arena_alloc(arena, (size_t)taps, sizeof *exact);
    if (!first || !weights || !exact)
        return false;
    for (int32_t i = 0; i < to; i++) {
        span used = span_of(&s, i);
        first[i] = PXF_MIN(used.first, from - taps);
        float *row = weights + (size_t)i * (size_t)taps + (used.first - first[i]);
        double sum = 0;
        for (int32_t t = 0; t < used.count; t++)
            sum += exact[t] = weight_of(&s, i, used.first + t);
        for (int32_t t = 0; t < used.count; t++)
            row[t] = (float)(exact[t] / sum);
    }
    *axis = (pxf_resample_axis){taps, first, weights};
    return true;
}

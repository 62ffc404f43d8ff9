/* The weights that plan/resample.h defines, for several results at once: each lane of a vector is
 * one result. Distances are whole numbers below 2^53, so doubles hold them exactly. */
#include "cpu/rows/vector.h"
#include "plan/byte_resample.h"

enum { RESULTS = LANES / 2, KEPT_TAPS = 64 };

typedef VECTOR(int64_t, RESULTS) vi64;

/* The measures of an axis's kernel, in the axis's units of position. */
typedef struct kernel_scale {
    double spacing; /* of the source's pixels */
    double reach, unit, per_unit, plateau;
} kernel_scale;

INLINE vf64 select_f64(vi64 mask, vf64 yes, vf64 no)
{
    return (vf64)((mask & (vi64)yes) | (~mask & (vi64)no));
}

INLINE vf64 min_f64(vf64 a, vf64 b)
{
    return select_f64(a < b, a, b);
}

/* Taylor's series, which is good to 1e-11 up to a right angle. */
INLINE vf64 sine(vf64 angle)
{
    static const double terms[] = {
        -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880,
        -1.0 / 5040,          1.0 / 120,        -1.0 / 6,        1};
    vf64 sum = {0};
    EACH (i, (int32_t)PXF_COUNT(terms))
        sum = sum * (angle * angle) + terms[i];
    return sum * angle;
}

INLINE vf64 lanczos(const kernel_scale *scale, vf64 distance)
{
    const vf64 x = distance * scale->per_unit, zero = {0};
    /* sin(3a) = sin(a) (3 - 4 sin(a)^2) */
    const vf64 third = sine(min_f64(x, 3 - x) * (M_PI / 3)), square = third * third;
    const vf64 weight = square * (3 - 4 * square) / (x * x * (M_PI * M_PI / 3));
    const vi64 is_root = (distance == scale->unit) | (distance == 2 * scale->unit);
    return select_f64(distance == 0, zero + 1, select_f64(is_root, zero, weight));
}

INLINE vf64 cubic(const kernel_scale *scale, vf64 distance)
{
    /* With its roots as factors, the weight there is exactly 0. */
    const vf64 x = distance * scale->per_unit,
               past_one = (distance - scale->unit) * scale->per_unit;
    return past_one * select_f64(past_one < 0, (1.5 * x - 1) * x - 1, -0.5 * (x - 2) * (x - 2));
}

/* Up to a factor that is the same for all taps. */
INLINE vf64 weigh(pxf_resampling method, const kernel_scale *scale, vf64 offset)
{
    const vf64 distance = (vf64)((vi64)offset & INT64_MAX), within = scale->reach - distance;
    const vf64 weight = method == PXF_RESAMPLE_LANCZOS ? lanczos(scale, distance)
                        : method == PXF_RESAMPLE_CUBIC ? cubic(scale, distance)
                        : method == PXF_RESAMPLE_AREA  ? min_f64(within, (vf64){0} + scale->plateau)
                                                       : within;
    return (vf64)((vi64)weight & (within > 0));
}

/* `starts` has the offsets of the first taps from the results' centres. Returns the greatest weight
 * of each result. */
INLINE vf64 weigh_results(pxf_resampling method, const kernel_scale *scale, int32_t taps,
                          vf64 starts, float *const rows[RESULTS])
{
    vf64 kept[KEPT_TAPS], sum = {0}, greatest = {0};
    for (int32_t t = 0; t < taps; t++)
        sum += kept[t % KEPT_TAPS] = weigh(method, scale, starts + t * scale->spacing);
    const vf64 factor = 1 / sum;
    for (int32_t t = 0; t < taps; t++) {
        const vf64 weight =
            factor *
            (taps <= KEPT_TAPS ? kept[t] : weigh(method, scale, starts + t * scale->spacing));
        greatest = select_f64(weight > greatest, weight, greatest);
        const VECTOR(float, RESULTS) narrow =
            __builtin_convertvector(weight, VECTOR(float, RESULTS));
        EACH (i, RESULTS)
            rows[i][t] = narrow[i];
    }
    return greatest;
}

INLINE kernel_scale scale_of(pxf_resample_axis axis)
{
    const int64_t half_pixel = (int64_t)axis.to * PXF_PIXEL_PARTS;
    const double unit = 2 * (double)PXF_MAX(axis.footprint, half_pixel);
    return (kernel_scale){2 * (double)half_pixel, (double)axis.reach, unit, 1 / unit,
                          2 * (double)PXF_MIN(axis.footprint, half_pixel)};
}

/* The offsets of the first taps from the centres of the results from `done` on. Lanes beyond the
 * end have the last result again. */
INLINE vf64 starts_of(const pxf_resample_axis *axis, const int32_t *first, int32_t done,
                      int32_t count)
{
    vf64 starts = {0};
    EACH (i, RESULTS) {
        const int32_t result = PXF_MIN(done + i, count - 1);
        starts[i] = (double)((2 * (int64_t)first[result] + 1) * axis->to * PXF_PIXEL_PARTS -
                             pxf_resample_centre(axis, result));
    }
    return starts;
}

INLINE float weigh_axis(pxf_resampling method, float *weights, const int32_t *first,
                        const pxf_resample_axis *given, int32_t count)
{
    const pxf_resample_axis axis = *given;
    const kernel_scale scale = scale_of(axis);
    vf64 greatest = {0};
    for (int32_t done = 0; done < count; done += RESULTS) {
        const vf64 starts = starts_of(&axis, first, done, count);
        float *rows[RESULTS];
        EACH (i, RESULTS)
            rows[i] = weights + (size_t)PXF_MIN(done + i, count - 1) * axis.taps;
        const vf64 most = weigh_results(method, &scale, axis.taps, starts, rows);
        greatest = select_f64(most > greatest, most, greatest);
    }
    double most = 0;
    EACH (i, RESULTS)
        most = PXF_MAX(most, greatest[i]);
    return (float)most;
}

/* pxf_resample_first of every result, by additions in place of a division for each. */
static void find_first_taps(int32_t *first, const pxf_resample_axis *axis, int32_t count)
{
    const int64_t spacing = 2 * (int64_t)axis->to * PXF_PIXEL_PARTS;
    const int64_t whole_step = 2 * axis->extent / spacing, part_step = 2 * axis->extent % spacing;
    const int32_t leftmost = axis->step > 0 ? 0 : count - 1, last = axis->from - axis->taps;
    const int64_t start = pxf_resample_centre(axis, leftmost) - axis->reach + spacing / 2;
    int64_t whole = start / spacing - (start % spacing < 0), part = start - whole * spacing;
    for (int32_t i = 0, result = leftmost, step = axis->step; i < count; i++, result += step) {
        first[result] = (int32_t)PXF_MIN(PXF_MAX(whole, 0), last);
        part += part_step;
        const int64_t carry = part >= spacing;
        whole += whole_step + carry;
        part -= -carry & spacing;
    }
}

static float resample_weights(float *weights, int32_t *first, const pxf_resample_axis *axis,
                              int32_t count)
{
    find_first_taps(first, axis, count);
    if (!weights)
        return 1;
    if (axis->taps == 1) {
        for (int32_t i = 0; i < count; i++)
            weights[i] = 1;
        return 1;
    }
    switch (axis->method) {
    case PXF_RESAMPLE_LANCZOS:
        return weigh_axis(PXF_RESAMPLE_LANCZOS, weights, first, axis, count);
    case PXF_RESAMPLE_CUBIC:
        return weigh_axis(PXF_RESAMPLE_CUBIC, weights, first, axis, count);
    case PXF_RESAMPLE_LINEAR:
        return weigh_axis(PXF_RESAMPLE_LINEAR, weights, first, axis, count);
    default:
        return weigh_axis(PXF_RESAMPLE_AREA, weights, first, axis, count);
    }
}

/* Up to this length, these weights and Pillow's differ by far less than TIE_MARGIN of its last
 * bit. So both round alike, unless one lies that near a tie. */
enum { LONGEST_QUICK_AXIS = 1 << 15 };
static const double TIE_MARGIN = 1.0 / 512;

INLINE void round_axis(pxf_resampling method, int32_t *weights, const int32_t *first,
                       const pxf_resample_axis *given, int32_t count)
{
    const pxf_resample_axis axis = *given;
    const kernel_scale scale = scale_of(axis);
    for (int32_t done = 0; done < count; done += RESULTS) {
        const vf64 starts = starts_of(&axis, first, done, count);
        vf64 kept[KEPT_TAPS], sum = {0};
        for (int32_t t = 0; t < axis.taps; t++)
            sum += kept[t] = weigh(method, &scale, starts + t * scale.spacing);
        const vf64 factor = (1 << PXF_BYTE_WEIGHT_BITS) / sum;
        vi64 is_near_tie = {0};
        for (int32_t t = 0; t < axis.taps; t++) {
            /* The sum has no bits below 1, and the whole number is in its low word. */
            const vf64 weight = kept[t] * factor, whole = weight + 0x1.8p52;
            is_near_tie |= (vf64)((vi64)(whole - 0x1.8p52 - weight) & INT64_MAX) > 0.5 - TIE_MARGIN;
            EACH (i, RESULTS)
                weights[(size_t)PXF_MIN(done + i, count - 1) * axis.taps + t] =
                    (int32_t)((vi64)whole)[i];
        }
        for (int32_t i = 0; i < RESULTS && done + i < count; i++)
            if (is_near_tie[i])
                pxf_byte_weights_of(&axis, done + i, weights + ((size_t)done + i) * axis.taps);
    }
}

static void byte_weights(const pxf_resample_axis *axis, int32_t count, int32_t *first,
                         int32_t *weights)
{
    if (axis->method > PXF_RESAMPLE_LINEAR || axis->from == axis->to || axis->taps > KEPT_TAPS ||
        axis->from > LONGEST_QUICK_AXIS) {
        pxf_byte_weights(axis, count, first, weights);
        return;
    }
    find_first_taps(first, axis, count);
    if (axis->method == PXF_RESAMPLE_LANCZOS)
        round_axis(PXF_RESAMPLE_LANCZOS, weights, first, axis, count);
    else if (axis->method == PXF_RESAMPLE_CUBIC)
        round_axis(PXF_RESAMPLE_CUBIC, weights, first, axis, count);
    else
        round_axis(PXF_RESAMPLE_LINEAR, weights, first, axis, count);
}

void AT_LEVEL(pxf_rows_resample_weights)(pxf_rows *rows)
{
    rows->resample_weights = resample_weights;
    rows->byte_weights = byte_weights;
}

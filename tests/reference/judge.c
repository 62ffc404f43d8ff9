/* The accuracy promise. */
#include "reference/pixels.h"

static const double float_tolerance = 1e-4, code_tolerance = 1, mean_tolerance = 0.15;
/* The mean of fewer says nothing of a bias. */
static const size_t samples_for_mean = 500;

/* How far `got` is from the codes that round the values within `radius`, ties either way. */
static double code_error(double got, double value, double radius, double top)
{
    const double tie = 1e-9;
    if (isnan(value))
        return got;
    if (isinf(value))
        radius = 0;
    double low = fmin(fmax(ceil(value - radius - tie - 0.5), 0), top);
    double high = fmin(fmax(floor(value + radius + tie + 0.5), 0), top);
    return got < low ? got - low : got > high ? got - high : 0;
}

/* Of all that rounds to the 16-bit float `got`, the number nearest to `value`. */
static double nearest_unrounded(pxf_type type, double got, double value)
{
    if (signbit(got))
        return -nearest_unrounded(type, -got, -value);
    uint16_t code = test_half_code(type, got);
    double below = code ? test_half_value(type, code - 1) : -test_half_spacing(type, 0);
    double high = isinf(got) ? got : got + test_half_spacing(type, got) / 2;
    return fmin(fmax(value, below + test_half_spacing(type, below) / 2), high);
}

/* As a multiple of what the promise allows. */
static double excess_of(double got, ref_real wanted, pxf_type type)
{
    if (!test_is_float(type))
        return fabs(code_error(got, wanted.value, wanted.slack, test_type_max(type))) /
               code_tolerance;
    if (!isfinite(wanted.value))
        return got == wanted.value || (isnan(got) && isnan(wanted.value)) ? 0 : INFINITY;
    if (type != PXF_F32 && !isnan(got))
        got = nearest_unrounded(type, got, wanted.value);
    if (!isfinite(got))
        return wanted.slack >= REF_ANYTHING ? 0 : INFINITY;
    double nearest = fmin(fmax(got, wanted.value - wanted.slack), wanted.value + wanted.slack);
    return fabs(got - nearest) / (float_tolerance * fmax(1, fabs(nearest)));
}

typedef struct worst_sample {
    double excess, got;
    ref_real wanted;
    int32_t x, y;
    int channel;
} worst_sample;

ref_verdict ref_judge(const ref_image *wanted, const pxf_image *got, bool random_input)
{
    test_require(wanted->width == got->width && wanted->height == got->height);
    ref_verdict verdict = {0};
    worst_sample worst = {0};
    size_t wrong = 0;
    double top = test_type_max(got->type), error_sum = 0;
    for (int c = 0; c < test_channels(got->layout); c++)
        for (int32_t y = 0, rows = test_channel_height(got, c); y < rows; y++)
            for (int32_t x = 0, columns = test_channel_width(got, c); x < columns; x++) {
                ref_real right = ref_stored(wanted, got, x, y, c);
                double sample = test_sample(got, x, y, c);
                double excess = excess_of(sample, right, got->type);
                if (excess > worst.excess)
                    worst = (worst_sample){excess, sample, right, x, y, c};
                /* Rounding is a step too. */
                if (excess > 0 && !test_is_float(got->type))
                    error_sum += code_error(sample, right.value, right.noise, top);
                wrong += excess > 1;
                verdict.excused += right.slack > top / 255;
                verdict.samples++;
            }
    double mean = error_sum / (double)verdict.samples;
    if (wrong)
        verdict.fault =
            test_format("%zu of %zu samples are wrong; the worst, channel %d at (%d, %d), is %.9g "
                        "and should be "
                        "%.9g (slack %.3g, float32 noise %.3g)",
                        wrong, verdict.samples, worst.channel, worst.x, worst.y, worst.got,
                        worst.wanted.value, worst.wanted.slack, worst.wanted.noise);
    else if (random_input && verdict.samples >= samples_for_mean && fabs(mean) > mean_tolerance)
        verdict.fault = test_format("the mean signed error is %.3f codes", mean);
    return verdict;
}

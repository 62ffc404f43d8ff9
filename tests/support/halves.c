/* Floats of 16 bits, by arithmetic on doubles and not on bits, unlike the library's. */
#include "support/images.h"

#include <math.h>

static int fraction_bits(pxf_type type)
{
    test_require(type == PXF_F16 || type == PXF_BF16);
    return type == PXF_F16 ? 10 : 7;
}

static int exponent_bias(pxf_type type)
{
    return type == PXF_F16 ? 15 : 127;
}

/* Subnormals share the exponent of the smallest normal number. */
static int exponent_of(pxf_type type, double value)
{
    int least = 1 - exponent_bias(type);
    return value == 0 || ilogb(value) < least ? least : ilogb(value);
}

double test_half_value(pxf_type type, uint16_t code)
{
    int bits = fraction_bits(type), bias = exponent_bias(type), one = 1 << bits;
    int exponent = code % 32768 / one, fraction = code % one;
    double size = exponent > 2 * bias ? (fraction ? NAN : INFINITY)
                  : exponent          ? ldexp(one + fraction, exponent - bias - bits)
                                      : ldexp(fraction, 1 - bias - bits);
    return code >= 32768 ? -size : size;
}

double test_half_spacing(pxf_type type, double value)
{
    return ldexp(1, exponent_of(type, value) - fraction_bits(type));
}

uint16_t test_half_code(pxf_type type, double value)
{
    double one = 1 << fraction_bits(type), infinity = (2 * exponent_bias(type) + 1) * one;
    double code = isnan(value) ? infinity + one / 2 : infinity;
    if (isfinite(value))
        code = fmin(infinity, (exponent_of(type, value) + exponent_bias(type) - 1) * one +
                                  nearbyint(fabs(value) / test_half_spacing(type, value)));
    return (uint16_t)(code + (signbit(value) ? 32768 : 0));
}

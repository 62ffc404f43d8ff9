#include "cpu/lower/power.h"

#include <math.h>

/* Interpolates ((1 + t)^exponent - 1) / t at Chebyshev's points, so that 1 gives exactly 1. */
static void fit_mantissa(pxf_power *power)
{
    enum { POINTS = PXF_COUNT(power->terms) - 1 };
    double t[POINTS], term[POINTS];
    for (int32_t i = 0; i < POINTS; i++) {
        t[i] = (1 - cos(M_PI * (i + 0.5) / POINTS)) / 2;
        term[i] = (pow(1 + t[i], power->exponent) - 1) / t[i];
    }
    for (int32_t order = 1; order < POINTS; order++)
        for (int32_t i = POINTS - 1; i >= order; i--)
            term[i] = (term[i] - term[i - 1]) / (t[i] - t[i - order]);
    for (int32_t order = POINTS - 2; order >= 0; order--)
        for (int32_t i = order; i < POINTS - 1; i++)
            term[i] -= t[order] * term[i + 1];
    for (int32_t i = 0; i < POINTS; i++)
        power->terms[POINTS - 1 - i] = (float)term[i];
    power->terms[POINTS] = 1;
}

bool pxf_power_approximate(pxf_power *power, float exponent)
{
    /* Below this range 2^-95 is too large to drop, and above it the polynomial is too short. */
    if (!(exponent >= 0.25F && exponent <= 6))
        return false;
    *power = (pxf_power){.exponent = exponent};
    fit_mantissa(power);
    /* Each factor is a power of the one before, which saves most calls of exp2. */
    const double by_one = exp2(-(double)exponent), by_four = exp2(-4.0 * exponent);
    const double by_sixteen = exp2(-16.0 * exponent);
    double factors[3] = {1, 1, 1};
    for (int32_t digit = PXF_MAX_LANES - 1; digit >= 0; digit--) {
        factors[0] = digit % 8 == 7 ? 1 : factors[0] * by_sixteen;
        factors[1] = digit % 4 == 3 ? 1 : factors[1] * by_four;
        factors[2] = digit % 4 == 3 ? 1 : factors[2] * by_one;
        /* Binary exponents from 128 up wrap to the first place, and the second stands for 0. */
        power->factors[0][digit] = (float)(digit % 8 == 0   ? 1 / by_sixteen
                                           : digit % 8 == 1 ? 0
                                                            : factors[0]);
        power->factors[1][digit] = (float)factors[1];
        power->factors[2][digit] = (float)factors[2];
    }
    return true;
}

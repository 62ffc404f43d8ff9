#include "cpu/lower/approximate.h"

#include <math.h>

enum { SEGMENT = 16 };

void pxf_lookup_fill(pxf_lookup *table, const uint16_t words[256])
{
    table->is_curve = false;
    for (int32_t i = 0; i < 256; i++) {
        table->words[i] = words[i];
        table->low[i] = (uint8_t)words[i];
        table->high[i] = (uint8_t)(words[i] >> 8);
        table->changes[i / SEGMENT][i % SEGMENT] =
            (uint8_t)(words[i] - (i % 128 < SEGMENT ? 0 : words[i - SEGMENT]));
    }
}

static uint16_t wrapped(double number)
{
    return (uint16_t)llround(number);
}

static void set_word(uint8_t halves[2][SEGMENT], int32_t index, uint16_t word)
{
    halves[0][index] = (uint8_t)word;
    halves[1][index] = (uint8_t)(word >> 8);
}

static int16_t times_q15(int32_t a, int32_t t)
{
    return (int16_t)(((int16_t)a * t + 16384) >> 15);
}

/* A parabola through three points near Chebyshev's, raised to the middle of its errors. */
static double fit_segment(pxf_lookup *table, int32_t segment, const double *values, uint16_t *words)
{
    const double reach = 6.5 / 8, middle = (values[7] + values[8]) / 2;
    const double bend = (values[1] + values[14] - 2 * middle) / (2 * (reach * reach - 1.0 / 256));
    const uint16_t slope = wrapped((values[14] - values[1]) / (2 * reach) + bend / 8);
    double least = INFINITY, most = -INFINITY;
    for (int32_t i = 0; i < SEGMENT; i++) {
        int32_t t = (i - 8) * 4096;
        int16_t rise = times_q15(slope + times_q15(wrapped(bend), t), t);
        words[i] = (uint16_t)rise;
        /* gcc 12 for aarch64 crashes on fmin and fmax here. */
        least = PXF_MIN(values[i] - rise, least);
        most = PXF_MAX(values[i] - rise, most);
    }
    const double base = round((least + most) / 2);
    for (int32_t i = 0; i < SEGMENT; i++)
        words[i] += wrapped(base);
    set_word(table->terms[0], segment, wrapped(base));
    set_word(table->terms[1], segment, slope);
    set_word(table->terms[2], segment, wrapped(bend));
    return fmax(most - base, base - least);
}

double pxf_lookup_approximate(pxf_lookup *table, const double values[256], double allowed)
{
    uint16_t words[256];
    double error = 0.5;
    *table = (pxf_lookup){0};
    for (int32_t i = SEGMENT; i < 256 && error <= allowed; i += SEGMENT)
        error = fmax(error, fit_segment(table, i / SEGMENT, values + i, words + i));
    const bool is_curve = error <= allowed;
    for (int32_t i = 0; i < (is_curve ? SEGMENT : 256); i++)
        words[i] = wrapped(values[i]);
    for (int32_t i = 0; i < SEGMENT; i++)
        set_word(table->first, i, words[i]);
    pxf_lookup_fill(table, words);
    table->is_curve = is_curve;
    return is_curve ? error : 0.5;
}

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
    for (int32_t digit = 0; digit < PXF_MAX_LANES; digit++) {
        /* Exponents from 128 up wrap to the first place, and the second stands for 0. */
        int32_t sixteens = digit % 8 ? digit % 8 - 7 : 1;
        power->factors[0][digit] = digit % 8 == 1 ? 0 : (float)exp2(16.0 * sixteens * exponent);
        power->factors[1][digit] = (float)exp2(4.0 * (digit % 4 - 3) * exponent);
        power->factors[2][digit] = (float)exp2((digit % 4 - 3.0) * exponent);
    }
    return true;
}

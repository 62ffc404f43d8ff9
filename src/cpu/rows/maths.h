/* Elementary functions on vectors, good to a few units of float32's last place. The polynomials
 * are minimax fits, with the highest power first. */
#ifndef PXF_CPU_ROWS_MATHS_H
#define PXF_CPU_ROWS_MATHS_H

#include "cpu/rows/vector.h"

INLINE vf32 horner(vf32 x, const float *terms, int32_t count)
{
    vf32 sum = splat(terms[0]);
    EACH (i, count - 1)
        sum = mad(sum, x, splat(terms[i + 1]));
    return sum;
}

#define POLYNOMIAL(x, terms) horner(x, terms, PXF_COUNT(terms))

/* For 0 <= x < 1. */
INLINE vf32 exp2_fraction(vf32 x)
{
    static const float terms[] = {0.00179096121F, 0.00919420871F, 0.0556602859F,
                                  0.240206549F,   0.693147588F,   1};
    return POLYNOMIAL(x, terms);
}

/* log2(mantissa) + exponent, for 0.75 <= mantissa < 1.5. */
INLINE vf32 log2_parts(vf32 mantissa, vf32 exponent)
{
    static const float terms[] = {-0.0984872002F, 0.206160884F, -0.25084333F,  0.289875075F,
                                  -0.360305965F,  0.480852903F, -0.721351236F, 1.44269522F};
    vf32 x = mantissa - 1;
    return mad(POLYNOMIAL(x, terms), x, exponent);
}

#if VECTOR_BYTES == 64

INLINE vf32 exp2_vector(vf32 x)
{
    return _mm512_scalef_ps(exp2_fraction(_mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF)), x);
}

INLINE vf32 log2_vector(vf32 x)
{
    vf32 mantissa = _mm512_getmant_ps(x, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan);
    return log2_parts(mantissa, _mm512_getexp_ps(x) - _mm512_getexp_ps(mantissa));
}

#else

INLINE vf32 exp2_vector(vf32 x)
{
    vf32 held = min_f32(splat(128), max_f32(splat(-127), x));
    vf32 whole = round_down(held);
    return exp2_fraction(held - whole) * (vf32)(((vu32)truncated(whole) + 127) << 23);
}

INLINE vf32 log2_vector(vf32 x)
{
    vi32 exponent = (vi32)((vu32)x - (vu32)splat(0.75F)) >> 23;
    vf32 result = log2_parts((vf32)((vu32)x - ((vu32)exponent << 23)), to_float(exponent));
    vf32 special = choose(x == 0, splat(-INFINITY), (vf32)((vi32)x | (x < 0)));
    return choose((x > 0) & (x < INFINITY), result, special);
}

#endif

/* For an x whose result is a normal float, which needs no guards. */
INLINE vf32 exp2_moderate(vf32 x)
{
#if VECTOR_BYTES == 64
    return exp2_vector(x);
#else
    vf32 whole = round_down(x);
    return (vf32)((vu32)exp2_fraction(x - whole) + ((vu32)truncated(whole) << 23));
#endif
}

INLINE vf32 pow_vector(vf32 a, vf32 b)
{
    return exp2_vector((vf32)((vi32)(b * log2_vector(a)) & (b != 0)));
}

/* sin(x + 2 pi * turns). Doubles keep the phase of a large x. */
INLINE vf32 sin_vector(vf32 x, double turns)
{
    static const float terms[] = {39.7616166F, -76.5813964F, 81.6024851F, -41.3416807F,
                                  6.28318528F};
    typedef VECTOR(double, LANES) wide;
    const double rounder = 0x1.8p52;
    wide phase = __builtin_convertvector(x, wide) * (0.5 / M_PI) + turns;
    vf32 part = __builtin_convertvector(phase - ((phase + rounder) - rounder), vf32);
    vf32 size = max_f32(splat(0), min_f32(absolute(part), 0.5F - absolute(part)));
    vf32 sine = POLYNOMIAL(size * size, terms) * size;
    return (vf32)((vi32)min_f32(splat(1), sine) ^ ((vi32)part & INT32_MIN));
}

INLINE vf32 atan2_vector(vf32 y, vf32 x)
{
    static const float terms[] = {-0.00478039437F, 0.0245569129F, -0.0599044278F, 0.0994273973F,
                                  -0.140294131F,   0.199713741F,  -0.333320934F,  0.999999911F};
    vi32 steep = absolute(y) > absolute(x);
    vf32 large = choose(steep, absolute(y), absolute(x));
    vf32 small = choose(steep, absolute(x), absolute(y));
    vf32 ratio = choose(small == large, to_float(-(large > 0)), small / large);
    vf32 angle = POLYNOMIAL(ratio * ratio, terms) * ratio;
    angle = choose(steep, (float)M_PI_2 - angle, angle);
    angle = choose((vi32)x < 0, (float)M_PI - angle, angle);
    return (vf32)((vi32)angle | ((vi32)y & INT32_MIN));
}

#endif

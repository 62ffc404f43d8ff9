/* Real numbers that carry the one allowance of the accuracy promise: "at a step or an unbounded
 * slope, the input to it may be off by float32 rounding".
 *
 * `noise` bounds how far float32 arithmetic could have moved a value, and excuses nothing by
 * itself. ref_steep, applied to the input of each step or unbounded slope and nowhere else, turns
 * it into `slack`: how far from `value` a right result may lie. Both pass through every operation
 * as the radii of intervals, so a chain without steps has no slack at all. */
#ifndef REFERENCE_REAL_H
#define REFERENCE_REAL_H

#include <math.h>

/* Relative error of one operation: two units in the last place, as GPUs divide. */
#define REF_ROUNDING 0x1p-22
/* The radius of a value that could be anything; finite, so that zero times it is zero. */
#define REF_ANYTHING 1e30

typedef struct ref_real {
    double value, slack, noise;
} ref_real;

static inline double ref_larger(double a, double b)
{
    return a > b ? a : b;
}

static inline ref_real ref_exact(double value)
{
    return (ref_real){value, 0, 0};
}

static inline ref_real ref_anything(double value)
{
    return (ref_real){value, REF_ANYTHING, REF_ANYTHING};
}

/* The result of one operation, which rounds unless float32 holds it and its operands exactly. */
static inline ref_real ref_rounded(double value, double slack, double noise)
{
    if (noise > 0 || (float)value != value)
        noise += REF_ROUNDING * fabs(value);
    return (ref_real){value, slack < REF_ANYTHING ? slack : REF_ANYTHING,
                      noise < REF_ANYTHING ? noise : REF_ANYTHING};
}

static inline ref_real ref_constant(double value)
{
    return ref_rounded(value, 0, 0);
}

static inline ref_real ref_steep(ref_real a)
{
    return (ref_real){a.value, a.noise, a.noise};
}

static inline ref_real ref_negate(ref_real a)
{
    return (ref_real){-a.value, a.slack, a.noise};
}

static inline ref_real ref_abs(ref_real a)
{
    return (ref_real){fabs(a.value), a.slack, a.noise};
}

static inline ref_real ref_add(ref_real a, ref_real b)
{
    return ref_rounded(a.value + b.value, a.slack + b.slack, a.noise + b.noise);
}

static inline ref_real ref_sub(ref_real a, ref_real b)
{
    return ref_add(a, ref_negate(b));
}

static inline ref_real ref_mul(ref_real a, ref_real b)
{
    double size_a = fabs(a.value), size_b = fabs(b.value);
    return ref_rounded(a.value * b.value, size_a * b.slack + (size_b + b.slack) * a.slack,
                       size_a * b.noise + (size_b + b.noise) * a.noise);
}

static inline ref_real ref_scale(ref_real a, double factor)
{
    return ref_mul(a, ref_constant(factor));
}

ref_real ref_div(ref_real a, ref_real b);
ref_real ref_min(ref_real a, ref_real b);
ref_real ref_max(ref_real a, ref_real b);
ref_real ref_clamp(ref_real a);
ref_real ref_mix(ref_real a, ref_real b, ref_real share_of_b);

/* `function` never falls, or never rises. */
ref_real ref_monotone(double (*function)(double), ref_real a);

/* max(base, 0) to the power. */
ref_real ref_pow(ref_real base, ref_real power);

/* A step: 1 if a > b, else 0. */
ref_real ref_above(ref_real a, ref_real b);

/* `a`, widened so that `b` is right as well. */
ref_real ref_either(ref_real a, ref_real b);

/* A weighted sum, whose rounding does not depend on the order of its terms. Start from zero. */
typedef struct ref_sum {
    ref_real total;
    double magnitude;
    int terms;
} ref_sum;

static inline void ref_sum_add(ref_sum *sum, double weight, ref_real term)
{
    sum->total.value += weight * term.value;
    sum->total.slack += fabs(weight) * term.slack;
    sum->total.noise += fabs(weight) * term.noise;
    /* A weight that is zero on paper, such as sin(pi), is a little more in any arithmetic. */
    sum->magnitude += (fabs(weight) + 1e-7) * fabs(term.value);
    sum->terms++;
}

static inline ref_real ref_sum_total(const ref_sum *sum)
{
    double rounding = REF_ROUNDING * sum->magnitude * (1 + sqrt(sum->terms) / 4);
    return ref_rounded(sum->total.value, sum->total.slack, sum->total.noise + rounding);
}

#endif

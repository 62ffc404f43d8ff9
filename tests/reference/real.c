#include "reference/real.h"

/* Powers, logarithms and the like round by more than one operation does. */
static const double function_rounding = 3 * REF_ROUNDING;

static double reach(double value, double low, double high)
{
    if (isnan(low) || isnan(high))
        return REF_ANYTHING;
    return ref_larger(fabs(low - value), fabs(high - value));
}

static double quotient_radius(double a, double radius_a, double b, double radius_b)
{
    if (radius_a == 0 && radius_b == 0)
        return 0;
    return radius_b >= fabs(b) ? REF_ANYTHING
                               : (radius_a + fabs(a / b) * radius_b) / (fabs(b) - radius_b);
}

ref_real ref_div(ref_real a, ref_real b)
{
    return ref_rounded(a.value / b.value, quotient_radius(a.value, a.slack, b.value, b.slack),
                       quotient_radius(a.value, a.noise, b.value, b.noise));
}

static double max_radius(double value, double a, double radius_a, double b, double radius_b)
{
    return ref_larger(a - value + radius_a, b - value + radius_b);
}

ref_real ref_max(ref_real a, ref_real b)
{
    if (isnan(a.value) || isnan(b.value))
        return isnan(a.value) ? b : a;
    double value = ref_larger(a.value, b.value);
    return (ref_real){value, max_radius(value, a.value, a.slack, b.value, b.slack),
                      max_radius(value, a.value, a.noise, b.value, b.noise)};
}

ref_real ref_min(ref_real a, ref_real b)
{
    return ref_negate(ref_max(ref_negate(a), ref_negate(b)));
}

ref_real ref_clamp(ref_real a)
{
    ref_real held = ref_min(ref_max(a, ref_exact(0)), ref_exact(1));
    return (ref_real){held.value, fmin(held.slack, 1), fmin(held.noise, 1)};
}

ref_real ref_mix(ref_real a, ref_real b, ref_real share_of_b)
{
    return ref_add(ref_mul(a, ref_sub(ref_exact(1), share_of_b)), ref_mul(b, share_of_b));
}

ref_real ref_monotone(double (*function)(double), ref_real a)
{
    double value = function(a.value), slack = 0, noise = 0;
    if (a.noise > 0)
        slack = noise = reach(value, function(a.value - a.noise), function(a.value + a.noise));
    if (a.slack < a.noise)
        slack = a.slack > 0 ? reach(value, function(a.value - a.slack), function(a.value + a.slack))
                            : 0;
    return ref_rounded(value, slack, noise + function_rounding * fabs(value));
}

/* A power is monotone in each operand, so its extremes lie at the corners. */
static double power_radius(double value, double base, double radius_base, double power,
                           double radius_power)
{
    if (radius_base == 0 && radius_power == 0)
        return 0;
    double low = fmax(base - radius_base, 0), high = fmax(base + radius_base, 0);
    double radius = reach(value, pow(low, power - radius_power), pow(high, power - radius_power));
    if (radius_power == 0)
        return radius;
    return fmax(radius,
                reach(value, pow(low, power + radius_power), pow(high, power + radius_power)));
}

ref_real ref_pow(ref_real base, ref_real power)
{
    if (power.value < 1)
        base = ref_steep(base);
    double value = pow(fmax(base.value, 0), power.value);
    double slack = power_radius(value, base.value, base.slack, power.value, power.slack);
    double noise = power_radius(value, base.value, base.noise, power.value, power.noise);
    return ref_rounded(value, slack, noise + function_rounding * value);
}

ref_real ref_above(ref_real a, ref_real b)
{
    double margin = a.value - b.value, noise = a.noise + b.noise;
    double doubt = (margin - noise > 0) != (margin + noise > 0);
    return (ref_real){margin > 0, doubt, doubt};
}

ref_real ref_either(ref_real a, ref_real b)
{
    double gap = fabs(a.value - b.value);
    return ref_rounded(a.value, ref_larger(gap + b.slack, a.slack),
                       ref_larger(gap + b.noise, a.noise));
}

#include "reference/functions.h"

#include "support/check.h"

#include <string.h>

static double sign(double v)
{
    return (v > 0) - (v < 0);
}

static double inverse_root(double v)
{
    return 1 / sqrt(v);
}

static const struct {
    const char *name;
    double (*function)(double);
    enum { SMOOTH, STEEP, WHOLE } kind;
} monotone[] = {
    {"exp", exp, SMOOTH},       {"exp2", exp2, SMOOTH},
    {"sinh", sinh, SMOOTH},     {"tanh", tanh, SMOOTH},
    {"atan", atan, SMOOTH},     {"asinh", asinh, SMOOTH},
    {"sqrt", sqrt, STEEP},      {"inversesqrt", inverse_root, STEEP},
    {"log", log, STEEP},        {"log2", log2, STEEP},
    {"asin", asin, STEEP},      {"acos", acos, STEEP},
    {"acosh", acosh, STEEP},    {"atanh", atanh, STEEP},
    {"floor", floor, WHOLE},    {"ceil", ceil, WHOLE},
    {"trunc", trunc, WHOLE},    {"round", round, WHOLE},
    {"roundEven", rint, WHOLE}, {"sign", sign, WHOLE},
};

/* A staircase, whose results are exact. */
static ref_real stairs(double (*function)(double), ref_real a)
{
    ref_real result = ref_monotone(function, ref_steep(a));
    return (ref_real){result.value, result.slack, result.slack};
}

/* Sines and logarithms are rounded to a fixed place, even near their zeros. */
static ref_real with_absolute_noise(ref_real a)
{
    return ref_rounded(a.value, a.slack, a.noise + 2 * REF_ROUNDING);
}

static ref_real wave(double (*function)(double), ref_real a)
{
    return with_absolute_noise((ref_real){function(a.value), a.slack, a.noise});
}

static ref_real quotient(ref_real a, ref_real b)
{
    return b.noise > 0 ? ref_div(ref_steep(a), ref_steep(b)) : ref_div(a, b);
}

static ref_real leftover(double (*whole)(double), ref_real a, ref_real b)
{
    return ref_sub(a, ref_mul(b, stairs(whole, ref_div(a, b))));
}

static ref_real negation(ref_real truth)
{
    return ref_sub(ref_exact(1), truth);
}

static ref_real truth_of(ref_real a)
{
    return ref_above(ref_abs(a), ref_exact(0));
}

static ref_real angle(ref_real y, ref_real x)
{
    double distance = hypot(x.value, y.value), noise = x.noise + y.noise;
    double value = atan2(y.value, x.value);
    if (noise > 0 && (distance <= noise || (x.value < 0 && fabs(y.value) <= y.noise)))
        return ref_anything(value);
    return with_absolute_noise(
        ref_steep((ref_real){value, 0, noise > 0 ? asin(noise / distance) : 0}));
}

static ref_real bitwise(const char *name, ref_real a, ref_real b)
{
    ref_real left = stairs(trunc, a), right = stairs(trunc, b);
    int32_t i = (int32_t)left.value, j = (int32_t)right.value;
    double value = *name == '&'   ? i & j
                   : *name == '|' ? i | j
                   : *name == '^' ? i ^ j
                                  : floor(ldexp(i, *name == '<' ? j : -j));
    return left.slack + right.slack > 0 ? ref_anything(value) : ref_constant(value);
}

#define CASE(text, result)                                                                         \
    if (strcmp(name, text) == 0)                                                                   \
    return result

static ref_real call_one(const char *name, ref_real a)
{
    CASE("+", a);
    CASE("-", ref_negate(a));
    CASE("!", negation(truth_of(a)));
    CASE("~", ref_sub(ref_exact(-1), stairs(trunc, a)));
    CASE("abs", ref_abs(a));
    CASE("fract", leftover(floor, a, ref_exact(1)));
    CASE("sin", wave(sin, a));
    CASE("cos", wave(cos, a));
    CASE("tan", quotient(wave(sin, a), wave(cos, a)));
    CASE("cosh", ref_scale(ref_add(ref_monotone(exp, a), ref_monotone(exp, ref_negate(a))), 0.5));
    CASE("radians", ref_scale(a, M_PI / 180));
    CASE("degrees", ref_scale(a, 180 / M_PI));
    for (size_t i = 0; i < TEST_COUNT(monotone); i++) {
        if (strcmp(name, monotone[i].name) != 0)
            continue;
        if (monotone[i].kind == WHOLE)
            return stairs(monotone[i].function, a);
        ref_real result =
            ref_monotone(monotone[i].function, monotone[i].kind == STEEP ? ref_steep(a) : a);
        return monotone[i].function == sqrt ? result : with_absolute_noise(result);
    }
    test_fail("the reference has no %s of one operand", name);
}

static ref_real call_two(const char *name, ref_real a, ref_real b)
{
    CASE("+", ref_add(a, b));
    CASE("-", ref_sub(a, b));
    CASE("*", ref_mul(a, b));
    CASE("/", quotient(a, b));
    CASE("%", leftover(trunc, a, b));
    CASE(">", ref_above(a, b));
    CASE("<", ref_above(b, a));
    CASE(">=", negation(ref_above(b, a)));
    CASE("<=", negation(ref_above(a, b)));
    CASE("!=", truth_of(ref_sub(a, b)));
    CASE("==", negation(truth_of(ref_sub(a, b))));
    CASE("&&", ref_min(truth_of(a), truth_of(b)));
    CASE("||", ref_max(truth_of(a), truth_of(b)));
    CASE("min", ref_min(a, b));
    CASE("max", ref_max(a, b));
    CASE("mod", leftover(floor, a, b));
    CASE("pow", ref_pow(a, b));
    CASE("step", negation(ref_above(a, b)));
    CASE("atan", angle(a, b));
    if (strchr("&|^<>", *name))
        return bitwise(name, a, b);
    test_fail("the reference has no %s of two operands", name);
}

static ref_real choose(ref_real condition, ref_real yes, ref_real no)
{
    ref_real truth = truth_of(condition), taken = truth.value > 0 ? yes : no;
    return truth.slack > 0 ? ref_either(taken, truth.value > 0 ? no : yes) : taken;
}

static ref_real smoothstep(ref_real low, ref_real high, ref_real v)
{
    ref_real t = ref_clamp(ref_div(ref_sub(v, low), ref_sub(high, low)));
    return ref_mul(ref_mul(t, t), ref_sub(ref_exact(3), ref_scale(t, 2)));
}

static ref_real call_three(const char *name, ref_real a, ref_real b, ref_real c)
{
    CASE("?", choose(a, b, c));
    CASE("mix", ref_add(a, ref_mul(ref_sub(b, a), c)));
    CASE("clamp", ref_min(ref_max(a, b), c));
    CASE("fma", ref_add(ref_mul(a, b), c));
    CASE("smoothstep", smoothstep(a, b, c));
    test_fail("the reference has no %s of three operands", name);
}

ref_real ref_call(const char *name, const ref_real *operands, int count)
{
    if (count == 1)
        return call_one(name, operands[0]);
    if (count == 2)
        return call_two(name, operands[0], operands[1]);
    return call_three(name, operands[0], operands[1], operands[2]);
}

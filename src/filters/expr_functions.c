#include "filters/expr_functions.h"

#include "filters/expr_geometry.h"
#include "filters/maths.h"

#include <float.h>

/* Defines a function whose result is an expression in the graph g and its operands. */
#define UNARY(name, result)                                                                        \
    static pxf_value build_##name(pxf_graph *g, const pxf_expr_operand *operands)                  \
    {                                                                                              \
        pxf_value a = operands[0].value;                                                           \
        return result;                                                                             \
    }
#define BINARY(name, result)                                                                       \
    static pxf_value build_##name(pxf_graph *g, const pxf_expr_operand *operands)                  \
    {                                                                                              \
        pxf_value a = operands[0].value, b = operands[1].value;                                    \
        return result;                                                                             \
    }
#define TERNARY(name, result)                                                                      \
    static pxf_value build_##name(pxf_graph *g, const pxf_expr_operand *operands)                  \
    {                                                                                              \
        pxf_value a = operands[0].value, b = operands[1].value, c = operands[2].value;             \
        return result;                                                                             \
    }
#define NUMBER(number) pxf_graph_const(g, number)

enum { LARGEST_MULTIPLIED_POWER = 16 };

static pxf_value is_zero(pxf_graph *g, pxf_value a)
{
    return pxf_equal(g, a, NUMBER(0));
}

static pxf_value truth(pxf_graph *g, pxf_value a)
{
    return pxf_select(g, a, NUMBER(1), NUMBER(0));
}

static pxf_value whole_part(pxf_graph *g, pxf_value a)
{
    return pxf_with_sign(g, pxf_floor(g, pxf_abs(g, a)), a);
}

static pxf_value fraction(pxf_graph *g, pxf_value a)
{
    return pxf_sub(g, a, pxf_floor(g, a));
}

/* Adding a half first would itself round. */
static pxf_value round_half_up(pxf_graph *g, pxf_value a)
{
    return pxf_add(g, pxf_floor(g, a), pxf_at_most(g, NUMBER(0.5), fraction(g, a)));
}

static pxf_value round_half_even(pxf_graph *g, pxf_value a)
{
    pxf_value even = pxf_times(g, round_half_up(g, pxf_times(g, a, 0.5)), 2);
    return pxf_select(g, pxf_equal(g, fraction(g, a), NUMBER(0.5)), even, round_half_up(g, a));
}

/* Rounded, since a GPU's exp2 need not be exact for whole numbers. */
static pxf_value shift_factor(pxf_graph *g, pxf_value bits)
{
    return round_half_up(g, pxf_graph_op1(g, PXF_OP_EXP2, pxf_floor(g, bits)));
}

static pxf_value sign_of(pxf_graph *g, pxf_value a)
{
    return pxf_sub(g, pxf_less(g, NUMBER(0), a), pxf_less(g, a, NUMBER(0)));
}

static pxf_value natural_exp(pxf_graph *g, pxf_value a)
{
    return pxf_graph_op1(g, PXF_OP_EXP2, pxf_times(g, a, M_LOG2E));
}

static pxf_value natural_log(pxf_graph *g, pxf_value a)
{
    return pxf_times(g, pxf_graph_op1(g, PXF_OP_LOG2, a), M_LN2);
}

static pxf_value norm(pxf_graph *g, pxf_value a, pxf_value b)
{
    return pxf_sqrt(g, pxf_mad(g, a, a, pxf_mul(g, b, b)));
}

/* The square root of 1 - a * a, without losing digits near 1. */
static pxf_value other_leg(pxf_graph *g, pxf_value a)
{
    return pxf_sqrt(g, pxf_mul(g, pxf_affine(g, a, -1, 1), pxf_plus(g, a, 1)));
}

/* An odd function's closed form cancels near 0, where a + cubic * a^3 takes its place. */
static pxf_value odd_function(pxf_graph *g, pxf_value a, double cubic, pxf_value closed_form)
{
    pxf_value series = pxf_mul(g, a, pxf_affine(g, pxf_mul(g, a, a), cubic, 1));
    return pxf_select(g, pxf_less(g, pxf_abs(g, a), NUMBER(0.05)), series, closed_form);
}

static pxf_value half_exp_sum(pxf_graph *g, pxf_value a, double sign)
{
    pxf_value falling = pxf_times(g, natural_exp(g, pxf_times(g, a, -1)), sign / 2);
    return pxf_mad(g, natural_exp(g, a), NUMBER(0.5), falling);
}

static pxf_value closed_tanh(pxf_graph *g, pxf_value a)
{
    pxf_value decay = natural_exp(g, pxf_times(g, pxf_abs(g, a), -2));
    return pxf_with_sign(g, pxf_div(g, pxf_affine(g, decay, -1, 1), pxf_plus(g, decay, 1)), a);
}

static pxf_value closed_asinh(pxf_graph *g, pxf_value a)
{
    return pxf_with_sign(g, natural_log(g, pxf_add(g, pxf_abs(g, a), norm(g, a, NUMBER(1)))), a);
}

static pxf_value closed_acosh(pxf_graph *g, pxf_value a)
{
    pxf_value root = pxf_mul(g, pxf_sqrt(g, pxf_plus(g, a, -1)), pxf_sqrt(g, pxf_plus(g, a, 1)));
    return natural_log(g, pxf_add(g, a, root));
}

static pxf_value closed_atanh(pxf_graph *g, pxf_value a)
{
    return pxf_times(g, natural_log(g, pxf_div(g, pxf_plus(g, a, 1), pxf_affine(g, a, -1, 1))),
                     0.5);
}

static pxf_value ease(pxf_graph *g, pxf_value part)
{
    pxf_value t = pxf_clamp(g, part, 0, 1);
    return pxf_mul(g, pxf_mul(g, t, t), pxf_affine(g, t, -2, 3));
}

static pxf_value multiplied_power(pxf_graph *g, pxf_value base, int32_t exponent)
{
    if (exponent < 0)
        return pxf_div(g, NUMBER(1), multiplied_power(g, base, -exponent));
    if (exponent <= 1)
        return exponent ? base : NUMBER(1);
    pxf_value half = multiplied_power(g, base, exponent / 2), square = pxf_mul(g, half, half);
    return exponent % 2 ? pxf_mul(g, square, base) : square;
}

static pxf_value build_pow(pxf_graph *g, const pxf_expr_operand *operands)
{
    pxf_value base = operands[0].value, exponent = operands[1].value;
    double known = operands[1].number;
    if (operands[1].literal && known == floor(known) && fabs(known) <= LARGEST_MULTIPLIED_POWER)
        return multiplied_power(g, base, (int32_t)known);
    pxf_value size = pxf_pow(g, pxf_abs(g, base), exponent);
    pxf_value odd = fraction(g, pxf_times(g, exponent, 0.5));
    /* The root of a negative base is the NaN that a fractional power of it should be. */
    pxf_value of_negative = pxf_select(g, fraction(g, exponent), pxf_sqrt(g, base),
                                       pxf_select(g, odd, pxf_times(g, size, -1), size));
    return pxf_select(g, pxf_less(g, base, NUMBER(0)), of_negative, size);
}

/* Only a power of two has an inverse that keeps floor(x / n) right. */
static pxf_value build_divide(pxf_graph *g, const pxf_expr_operand *operands)
{
    int exponent;
    if (operands[1].literal && fabs(frexp(operands[1].number, &exponent)) == 0.5 && exponent > -100)
        return pxf_times(g, operands[0].value, 1 / operands[1].number);
    return pxf_div(g, operands[0].value, operands[1].value);
}

/* clang-format off */
UNARY(same, ((void)g, a))
UNARY(negate, pxf_times(g, a, -1))
UNARY(logical_not, is_zero(g, a))
UNARY(complement, pxf_affine(g, whole_part(g, a), -1, -1))
BINARY(greater, pxf_less(g, b, a))
BINARY(at_least, pxf_at_most(g, b, a))
BINARY(unequal, is_zero(g, pxf_equal(g, a, b)))
BINARY(both, pxf_select(g, a, truth(g, b), NUMBER(0)))
BINARY(either, pxf_select(g, a, NUMBER(1), truth(g, b)))
BINARY(shift_left, pxf_mul(g, whole_part(g, a), shift_factor(g, b)))
BINARY(shift_right, pxf_floor(g, pxf_div(g, whole_part(g, a), shift_factor(g, b))))
BINARY(fmod, pxf_sub(g, a, pxf_mul(g, b, whole_part(g, pxf_div(g, a, b)))))
BINARY(mod, pxf_sub(g, a, pxf_mul(g, b, pxf_floor(g, pxf_div(g, a, b)))))

UNARY(sign, sign_of(g, a))
UNARY(ceil, pxf_times(g, pxf_floor(g, pxf_times(g, a, -1)), -1))
UNARY(trunc, whole_part(g, a))
UNARY(round, pxf_with_sign(g, round_half_up(g, pxf_abs(g, a)), a))
UNARY(round_even, round_half_even(g, a))
UNARY(fract, fraction(g, a))
UNARY(saturate, pxf_clamp(g, a, 0, 1))
UNARY(isnan, is_zero(g, pxf_at_most(g, NUMBER(0), pxf_abs(g, a))))
UNARY(isinf, pxf_less(g, NUMBER(FLT_MAX), pxf_abs(g, a)))
TERNARY(clamp, pxf_min(g, pxf_max(g, a, b), c))
TERNARY(mix, pxf_mix(g, a, b, c))
TERNARY(smoothstep, ease(g, pxf_div(g, pxf_sub(g, c, a), pxf_sub(g, b, a))))

UNARY(exp, natural_exp(g, a))
UNARY(log, natural_log(g, a))
UNARY(log10, pxf_times(g, pxf_graph_op1(g, PXF_OP_LOG2, a), M_LN2 / M_LN10))
UNARY(inversesqrt, pxf_div(g, NUMBER(1), pxf_sqrt(g, a)))
BINARY(ldexp, pxf_mul(g, a, pxf_graph_op1(g, PXF_OP_EXP2, whole_part(g, b))))
BINARY(hypot, norm(g, a, b))
BINARY(distance, pxf_abs(g, pxf_sub(g, a, b)))
TERNARY(length, pxf_sqrt(g, pxf_mad(g, a, a, pxf_mad(g, b, b, pxf_mul(g, c, c)))))

UNARY(radians, pxf_times(g, a, M_PI / 180))
UNARY(degrees, pxf_times(g, a, 180 / M_PI))
UNARY(tan, pxf_div(g, pxf_graph_op1(g, PXF_OP_SIN, a), pxf_graph_op1(g, PXF_OP_COS, a)))
UNARY(asin, pxf_graph_op2(g, PXF_OP_ATAN2, a, other_leg(g, a)))
UNARY(acos, pxf_graph_op2(g, PXF_OP_ATAN2, other_leg(g, a), a))
UNARY(atan, pxf_graph_op2(g, PXF_OP_ATAN2, a, NUMBER(1)))
UNARY(sinh, odd_function(g, a, 1 / 6.0, half_exp_sum(g, a, -1)))
UNARY(cosh, half_exp_sum(g, a, 1))
UNARY(tanh, odd_function(g, a, -1 / 3.0, closed_tanh(g, a)))
UNARY(asinh, odd_function(g, a, -1 / 6.0, closed_asinh(g, a)))
UNARY(acosh, closed_acosh(g, a))
UNARY(atanh, odd_function(g, a, 1 / 3.0, closed_atanh(g, a)))

#define OP(name_, count, ...) {name_, count, .op = PXF_OP_##__VA_ARGS__}
#define BUILT(name_, count, ...) {name_, count, PXF_OP_COUNT, .build = build_##__VA_ARGS__}
#define VECTOR(name_, count, ...) {name_, count, .op = PXF_OP_COUNT, __VA_ARGS__}
#define WHOLE(function) .whole = pxf_whole_##function

static const pxf_function functions[] = {
    BUILT("+", 1, same), BUILT("-", 1, negate), BUILT("!", 1, logical_not),
    BUILT("~", 1, complement),
    OP("+", 2, ADD), OP("-", 2, SUB), OP("*", 2, MUL), BUILT("/", 2, divide), BUILT("%", 2, fmod),
    BUILT("<<", 2, shift_left), BUILT(">>", 2, shift_right),
    OP("<", 2, LESS), OP("<=", 2, LESS_EQUAL), BUILT(">", 2, greater), BUILT(">=", 2, at_least),
    OP("==", 2, EQUAL, WHOLE(equal), .compares = true),
    BUILT("!=", 2, unequal, WHOLE(unequal), .compares = true),
    OP("&", 2, BIT_AND), OP("^", 2, BIT_XOR), OP("|", 2, BIT_OR),
    BUILT("&&", 2, both), BUILT("||", 2, either), OP("?", 3, SELECT),

    OP("abs", 1, ABS), BUILT("sign", 1, sign), OP("floor", 1, FLOOR), BUILT("ceil", 1, ceil),
    BUILT("trunc", 1, trunc), BUILT("round", 1, round), BUILT("roundEven", 1, round_even),
    BUILT("fract", 1, fract), BUILT("mod", 2, mod), BUILT("fmod", 2, fmod),
    OP("min", 2, MIN), OP("max", 2, MAX), BUILT("clamp", 3, clamp), BUILT("saturate", 1, saturate),
    BUILT("mix", 3, mix), BUILT("lerp", 3, mix), OP("step", 2, LESS_EQUAL),
    BUILT("smoothstep", 3, smoothstep), OP("fma", 3, MAD),
    BUILT("isnan", 1, isnan), BUILT("isinf", 1, isinf),
    BUILT("float", 1, same), BUILT("int", 1, trunc),

    BUILT("pow", 2, pow), BUILT("exp", 1, exp), OP("exp2", 1, EXP2), BUILT("ldexp", 2, ldexp),
    BUILT("log", 1, log), OP("log2", 1, LOG2), BUILT("log10", 1, log10),
    OP("sqrt", 1, SQRT), BUILT("inversesqrt", 1, inversesqrt), BUILT("hypot", 2, hypot),

    VECTOR("vec2", 0, .size = 2), VECTOR("vec3", 0, .size = 3), VECTOR("vec4", 0, .size = 4),
    OP("length", 1, ABS, WHOLE(length)), BUILT("length", 2, hypot), BUILT("length", 3, length),
    BUILT("distance", 2, distance, WHOLE(distance)), OP("dot", 2, MUL, WHOLE(dot)),
    BUILT("normalize", 1, sign, WHOLE(normalize)), VECTOR("cross", 2, WHOLE(cross), .size = 3),
    VECTOR("reflect", 2, WHOLE(reflect)), VECTOR("faceforward", 3, WHOLE(faceforward)),
    VECTOR("refract", 3, WHOLE(refract), .ends_with_number = true),
    OP("lessThan", 2, LESS), OP("lessThanEqual", 2, LESS_EQUAL), BUILT("greaterThan", 2, greater),
    BUILT("greaterThanEqual", 2, at_least), OP("equal", 2, EQUAL), BUILT("notEqual", 2, unequal),
    VECTOR("any", 1, WHOLE(any)), VECTOR("all", 1, WHOLE(all)), BUILT("not", 1, logical_not),

    BUILT("radians", 1, radians), BUILT("degrees", 1, degrees),
    OP("sin", 1, SIN), OP("cos", 1, COS), BUILT("tan", 1, tan),
    BUILT("asin", 1, asin), BUILT("acos", 1, acos), BUILT("atan", 1, atan), OP("atan", 2, ATAN2),
    OP("atan2", 2, ATAN2),
    BUILT("sinh", 1, sinh), BUILT("cosh", 1, cosh), BUILT("tanh", 1, tanh),
    BUILT("asinh", 1, asinh), BUILT("acosh", 1, acosh), BUILT("atanh", 1, atanh),
};
/* clang-format on */

const pxf_function *pxf_function_at(size_t index)
{
    return index < PXF_COUNT(functions) ? &functions[index] : NULL;
}

pxf_value pxf_function_apply(const pxf_function *function, pxf_graph *graph,
                             const pxf_expr_operand operands[PXF_MAX_OPERANDS])
{
    if (function->build)
        return function->build(graph, operands);
    if (function->operands == 1)
        return pxf_graph_op1(graph, function->op, operands[0].value);
    if (function->operands == 2)
        return pxf_graph_op2(graph, function->op, operands[0].value, operands[1].value);
    return pxf_graph_op3(graph, function->op, operands[0].value, operands[1].value,
                         operands[2].value);
}

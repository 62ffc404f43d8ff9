/* The language of `expr`, held against the C compiler and its library. */
#include "chain/chains.h"

#include <math.h>

static pxf_image run(const char *text, pxf_image input)
{
    return chain_apply(test_format("expr(%s)", text), input);
}

/* Once on a pixel's samples, and once on numbers that are folded as the text is read. */
static void assert_value(const char *statements, double r, double g, double wanted)
{
    const char *texts[] = {test_format("'%s'", statements),
                           test_format("'r = %.17g; g = %.17g; %s'", r, g, statements)};
    for (size_t i = 0; i < TEST_COUNT(texts); i++) {
        double got = ((float *)run(texts[i], FLOATS(1, 1, PXF_RGB, (float)r, (float)g, 0)).data)[2];
        if (got != wanted && !(isnan(got) && isnan(wanted)) &&
            !(fabs(got - wanted) <= 1e-4 * fmax(fabs(wanted), 0.01)))
            test_fail("%s with r = %g, g = %g gives %.9g, not %.9g", texts[i], r, g, got, wanted);
    }
}

#define AS_IN_C(expression) assert_value("b = " #expression, r, g, (double)(expression))

#pragma GCC diagnostic ignored "-Wparentheses"

static void operators_are_those_of_c(void **state)
{
    (void)state;
    static const int pairs[][2] = {{13, 2}, {-13, 3}, {0, 1}, {5, 5}};
    for (size_t i = 0; i < TEST_COUNT(pairs); i++) {
        int r = pairs[i][0], g = pairs[i][1];
        AS_IN_C(r - g - 1 + r * g % 4);
        AS_IN_C(r / 2.0 / g * -r / 3.0F);
        AS_IN_C(r * r << g + 1 >> 1);
        AS_IN_C(r >> g);
        AS_IN_C(r | g ^ 0x6 & r + 1);
        AS_IN_C(r & g == 1 | r <= g != r >= g);
        AS_IN_C((r < g) + 2 * (r > g));
        AS_IN_C(r || g && 0);
        AS_IN_C((r && g) - ~r + 4 * !r + -+g);
        AS_IN_C(r > 5 ? 1 : r < 0 ? 2 : g + 3);
    }
}

static void functions_are_those_of_libm(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double (*function)(double);
    } functions[] = {
        {"abs", fabs},    {"floor", floor},    {"ceil", ceil},   {"trunc", trunc}, {"int", trunc},
        {"round", round}, {"roundEven", rint}, {"exp", exp},     {"exp2", exp2},   {"log", log},
        {"log2", log2},   {"log10", log10},    {"sqrt", sqrt},   {"sin", sin},     {"cos", cos},
        {"tan", tan},     {"asin", asin},      {"acos", acos},   {"atan", atan},   {"sinh", sinh},
        {"cosh", cosh},   {"tanh", tanh},      {"asinh", asinh}, {"acosh", acosh}, {"atanh", atanh},
    };
    static const float samples[] = {-60.5F, -2.5F,       -0.99F, -1e-5F, 0.04F,
                                    0.06F,  0.49999997F, 0.5F,   1.5F,   7};
    for (size_t f = 0; f < TEST_COUNT(functions); f++)
        for (size_t i = 0; i < TEST_COUNT(samples); i++)
            if (!isnan(functions[f].function(samples[i])))
                assert_value(test_format("b = %s(r)", functions[f].name), samples[i], 0,
                             functions[f].function(samples[i]));
}

static void powers_take_negative_bases(void **state)
{
    (void)state;
    static const double pairs[][2] = {{-2, 3}, {-2, 2},  {-2, -3},  {-1.5, 21}, {-3, 0},
                                      {0, 0},  {0, 2.5}, {2, -0.5}, {-2, 0.5}};
    for (size_t i = 0; i < TEST_COUNT(pairs); i++) {
        double r = pairs[i][0], g = pairs[i][1];
        AS_IN_C(pow(r, g));
        assert_value(test_format("b = pow(r, %g)", g), r, g, pow(r, g));
    }
}

static void statements_and_other_functions(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double wanted; /* in b, for r = -1.25 and g = 3 */
    } cases[] = {
        {"b = mod(r, g)", 1.75},
        {"b = r % g + fmod(g, r)", -0.75},
        {"b = fract(r)", 0.75},
        {"b = sign(r) + 2 * sign(b)", -1},
        {"b = min(r, g) * max(r, g)", -3.75},
        {"b = clamp(g, r, 2) + saturate(r)", 2},
        {"b = mix(r, g, 2)", 7.25},
        {"b = step(g, g) + 2 * step(g, r)", 1},
        {"b = smoothstep(2, 6, g)", 0.15625},
        {"b = fma(r, g, 1)", -2.75},
        {"b = inversesqrt(g + 1)", 0.5},
        {"b = ldexp(r, g)", -10},
        {"b = hypot(g, 4) + length(g, 4, 12) + distance(r, g)", 22.25},
        {"b = degrees(atan(g, -g)) + radians(180) / pi", 136},
        {"b = isnan(b / b) + 2 * isinf(g / b) + 4 * isnan(g) + 8 * isinf(g)", 3},
        {"k = r; r = g; b = k * r", -3.75},
        {"b = g; b += 1; b *= 5; b -= 2; b /= 2; b %= 5; b <<= 2; b |= 3; b ^= 1; b &= 6", 2},
        {"b = r = k = 2; b += r + k;;", 6},
        {"b = g++; b += 10 * --g, b++", 34},
        {"if (r < 0) b = 1; else b = 2", 1},
        {"if (r > 0) b = 1; else if (g > 0) { r = 5; b = r } else b = 3", 5},
        {"if (r < 0) { r = 1; b = 1; } else b = 2;", 1},
        {"if (r > 0) k = 7; b = k + 1", 1},
        {"r > 0 && (b = 1); r < 0 || (b = 2); r > 0 ? b += 4 : b += 8", 8},
        {"if (r > 0) b = log(r) / 0", 0},
        {"const float k = 2., j; { float k = .5f; j = k; } b = k + j", 2.5},
        {"mix = 0.5; width = 8; b = mix(0, width, mix)", 4},
        {"// first\r\nb = /* not 1 */ 2 // last", 2},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_value(cases[i].text, -1.25, 3, cases[i].wanted);
}

static void names_and_channels(void **state)
{
    (void)state;
    pxf_image gray = FLOATS(2, 2, PXF_GRAY, 0, 0, 0, 9);
    assert_floats(run("'g = x + 10 * y; b = width + height + time + frame'", gray),
                  FLOATS(2, 2, PXF_RGB, 0, 0, 4, 0, 1, 4, 0, 10, 4, 9, 11, 4));
    pxf_image one = FLOATS(1, 1, PXF_RGB, 1, 2, 3);
    assert_floats(run("'r = a / 4'", one), FLOATS(1, 1, PXF_RGB, 0.25F, 2, 3));
    assert_floats(run("'a /= 4'", one), FLOATS(1, 1, PXF_RGBA, 1, 2, 3, 0.25F));
    assert_floats(run("''", FLOATS(1, 1, PXF_GRAY_ALPHA, 2, 0.5F)),
                  FLOATS(1, 1, PXF_RGBA, 2, 2, 2, 0.5F));
    assert_floats(run("'a += 1; r = a * b + x', a=2, b=10, x=0.5", one),
                  FLOATS(1, 1, PXF_RGB, 30.5F, 2, 3));
}

static void mistakes_point_at_their_column(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"'r = widht'", "column 18: expr: unknown name 'widht'; did you mean 'width'?", "widht"},
        {"'r = amuont', amount=1", "did you mean 'amount'?", "amuont"},
        {"'r = smothstep(0, 1, r)'", "did you mean 'smoothstep'?", "smoth"},
        {"'k += 1'", "unknown name 'k'", "k +="},
        {"'{ float k = 1; } r = k'", "unknown name 'k'", "k'"},
        {"'r = mix(r, g)'", "mix takes 3 values, not 2", "mix"},
        {"'r = atan(1, 2, 3, 4, 5)'", "at most 2 values, not 5", "atan"},
        {"'r = (g + 1'", "expected ')', not the end", "')"},
        {"'r = g +* 1'", "expected a number", "* 1"},
        {"'r = g ? 1'", "expected ':'", "')"},
        {"'r = 1\ng = 2'", "line 2, column 1: expr: expected ';'", "g = 2"},
        {"'r + 1 = g'", "only a name", "= g"},
        {"'r == g'", "no effect", "r =="},
        {"'r = 2x'", "not '2x'", "2x"},
        {"'r = 1e39'", "a float can hold", "1e39"},
        {"'r = r ** 2'", "write pow", "**"},
        {"'r = 1 /* open'", "no end", "/*"},
        {"'int k = 1'", "only type is float", "int"},
        {"'for (;;) r = 1'", "no loops", "for"},
        {"'/* \\'\\\\\u00e9 */ r = $'", "not '$'", "$"},
        {"'r = 1', k=red", "k must be a number", "red"},
        {"'r = 1', k=1, k=2", "k is given twice", "k=2"},
        {"'r = 1', a.b=1", "a value's name", "expr"},
        {"'r = 1', 2", "too many values", "2"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_mistake(test_format("gray | expr(%s)", cases[i][0]), cases[i][1], cases[i][2]);
}

static void length_and_nesting_are_bounded(void **state)
{
    (void)state;
    static const char *const openers[] = {"(", "!", "r=", "abs(", "{", "if(r)", "r?r:"};
    for (size_t i = 0; i < TEST_COUNT(openers); i++)
        assert_fails(chain_try(test_format("expr('%s')", repeated(openers[i], 3000))),
                     PXF_ERROR_CHAIN, "nested more than 64");
    assert_fails(chain_try(test_format("expr('%s')", repeated("r=g;", 4097))), PXF_ERROR_CHAIN,
                 "at most 16384 bytes");
    assert_value(test_format("b = %sr%s", repeated("(", 50), repeated(")", 50)), 2, 0, 2);
    assert_value(test_format("b = 0%s", repeated("+r", 8000)), 2, 0, 16000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_are_those_of_c),
        cmocka_unit_test(functions_are_those_of_libm),
        cmocka_unit_test(powers_take_negative_bases),
        cmocka_unit_test(statements_and_other_functions),
        cmocka_unit_test(names_and_channels),
        cmocka_unit_test(mistakes_point_at_their_column),
        cmocka_unit_test(length_and_nesting_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

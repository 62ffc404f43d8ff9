/* The language of `expr`, held against the C compiler and its library. */
#include "chain/chains.h"
#include "engine/steps.h"

#include <math.h>
#include <string.h>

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

typedef struct pixel_case {
    const char *text;
    float rgb[3];
} pixel_case;

/* The pixel is (1, 2, 4). */
static void assert_pixels(const pixel_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pxf_image got = chain_apply(test_format("expr(%s) | channels(rgb)", cases[i].text),
                                          FLOATS(1, 1, PXF_RGB, 1, 2, 4));
        for (int c = 0; c < 3; c++)
            if (!(fabsf(((float *)got.data)[c] - cases[i].rgb[c]) < 1e-5F))
                test_fail("%s gives %g in channel %d, not %g", cases[i].text,
                          ((float *)got.data)[c], c, cases[i].rgb[c]);
    }
}

static void vectors_are_those_of_glsl(void **state)
{
    (void)state;
    static const pixel_case cases[] = {
        {"'rgb = rgb.bgr'", {4, 2, 1}},
        {"'rgb.zx = rgba.sq + rgb[1]'", {3, 2, 3}},
        {"'r = 7; rgb *= 2; g += rgb.r'", {14, 18, 8}},
        {"'rgb = vec4(rgb.zy, 5, 6).wxz'", {6, 4, 5}},
        {"'rgb = vec3(rgba.abgr); rgb.bgr.xy[1] = (1 + r).x'", {1, 2, 2}},
        {"'const vec2 p = vec2(3, 4), q; rgb = vec3(q + 1, length(p))'", {1, 1, 5}},
        {"'c = rgb; c.y++; --c; rgb = c'", {0, 2, 3}},
        {"'vec3 c = 1; if (r > 1) c.x = 9; else c.yz += vec2(1, 2); rgb = c'", {1, 2, 3}},
        {"'if (r > 1) c = rgb; rgb = c + 1'", {1, 1, 1}},
        {"'rgb = clamp(pow(-rgb, vec3(2)), 2, 9) % 5'", {2, 4, 4}},
        {"'rgb = r > 1 ? 0 : step(2, rgb) + (rgb > 2)'", {0, 1, 2}},
        {"'rgb = vec3(dot(rgb, rgb), distance(rgb, vec3(1, 5, 8)), dot(rgb, 2))'", {21, 5, 14}},
        {"'rgb = cross(rgb, vec3(3, 5, 7))'", {-6, 5, -1}},
        {"'rgb = normalize(vec3(0, 3, b)) + normalize(rgb - rgb)'", {0, 0.6F, 0.8F}},
        {"'rgb = reflect(rgb, vec3(0, 1, 0))'", {1, -2, 4}},
        {"'rgb = refract(vec3(0.8 * r, -0.6, 0), vec3(0, 1, 0), 0.75)'", {0.6F, -0.8F, 0}},
        {"'rgb = refract(vec3(0.8 * r, -0.6, 0), vec3(0, 1, 0), 1.5)'", {0, 0, 0}},
        {"'rgb = faceforward(rgb, rgb, rgb) + 3 * faceforward(rgb, -rgb, rgb)'", {2, 4, 8}},
        {"'t = vec3(2); rgb = lessThan(rgb, t) + 2 * lessThanEqual(rgb, t) + 4 * equal(rgb, t)'",
         {3, 6, 0}},
        {"'rgb = greaterThan(rgb, 2) + 2 * greaterThanEqual(rgb, 2) + 4 * notEqual(rgb, 2)'",
         {4, 2, 7}},
        {"'bvec3 t = rgb > 1; rgb = vec3(any(t), all(t), any(not(t)) + all(rgb))'", {1, 0, 2}},
        {"'rgb = vec3(rgb == vec3(1, 2, 4), rgb == vec3(1, 2, 5), rgb != 1)'", {1, 0, 1}},
        {"'r = k', k=length(vec2(3, 4))", {5, 2, 4}},
    };
    assert_pixels(cases, TEST_COUNT(cases));
    assert_mistake("gamma(vec2(1, 2))", "this is a vec2, and must be a number", "vec2");
}

static void v_is_each_colour_in_turn(void **state)
{
    (void)state;
    static const pixel_case cases[] = {
        {"'v = v * v'", {1, 4, 16}},
        {"'v /= r + g + b + 1'", {0.125F, 0.25F, 0.5F}},
        {"'r = 3; v += 1; g = 10 * v'", {4, 30, 5}},
        {"'if (v > 1.5) v = 0; else v = 7'", {7, 0, 0}},
        {"'k = 5; if (v > 3) k = v; v += k'", {6, 7, 8}},
        {"'float k = v; v = 0; v = v < 1 && k > 1 ? k : -1'", {-1, 2, 4}},
        {"'v = length(vec2(3 * v, 4 * v))'", {5, 10, 20}},
        {"'v *= vec3(3, 2, 1)'", {3, 4, 4}},
        {"'v = 0.5'", {0.5F, 0.5F, 0.5F}},
        {"'v = r + g; v = v * 2'", {6, 6, 6}},
        {"'if (g > 1) rgb = 0'", {0, 0, 0}},
        {"'rgb = 3; rgb.g = 0; a = 1'", {3, 0, 3}},
        {"'rgb = 0; rgb += vec3(1, 0, 1); a = 1'", {1, 0, 1}},
        {"'rgb = dot(rgba, vec4(1)); a = 1'", {8, 8, 8}},
        {"'if (m.r > 1) v = 0; else v = v * 2; a = 1', m=$input", {2, 4, 8}},
        {"'v = max(r, b); rgb /= v'", {0.25F, 0.5F, 1}},
        {"'v = rgb.bgr; r = v.x'", {4, 2, 4}},
    };
    assert_pixels(cases, TEST_COUNT(cases));
    const pxf_image gray = FLOATS(1, 1, PXF_GRAY, 3);
    assert_floats(run("'if (v > 1) v = v * g'", gray), FLOATS(1, 1, PXF_GRAY, 9));
    assert_floats(run("'v += 1; a = v'", gray), FLOATS(1, 1, PXF_GRAY_ALPHA, 4, 4));
    assert_floats(run("'v *= vec3(1, 2, 1)'", gray), FLOATS(1, 1, PXF_RGB, 3, 6, 3));
    assert_floats(run("'rgb *= 2'", gray), FLOATS(1, 1, PXF_RGB, 6, 6, 6));
    assert_floats(run("'rgba = 2'", gray), FLOATS(1, 1, PXF_RGBA, 2, 2, 2, 2));
}

static void further_bands_take_only_v(void **state)
{
    (void)state;
    pxf_chain *chain = chain_of("expr('v *= 3') | expr('rgb *= 5') | expr('v = 7; r = v')");
    pxf_chain_skip_colour(chain);
    const pxf_image output = FLOATS(1, 1, PXF_GRAY, 0), band = FLOATS(1, 1, PXF_GRAY, 2);
    assert_ok(pxf_chain_run(chain, &band, &output, &test_error));
    assert_floats(output, FLOATS(1, 1, PXF_GRAY, 6));
    pxf_chain_destroy(chain);
}

static void released_texts_keep_their_names(void **state)
{
    (void)state;
    static const pixel_case cases[] = {
        {"'v = r * 2; r = v'", {2, 2, 4}},
        {"'float v = b; v += 1; g = v'", {1, 5, 4}},
        {"'float v = 9, rgb = 8'", {1, 2, 4}},
        {"'v *= 2; r = v', v=0.25", {0.5F, 2, 4}},
        {"'v = 3', v=0.25", {1, 2, 4}},
        {"'if (r > 5) v = 1; g = v'", {1, 0, 4}},
        {"'v = 7; r = g'", {2, 2, 4}},
        {"'r = v = rgb = 3'", {3, 2, 4}},
        {"'rgb = r + g + b; rgba = rgb + a; r = rgb; g = rgba'", {7, 8, 4}},
        {"'{ float v = 1; r += v; } v = 5; g = v'", {2, 5, 4}},
        {"'vec3 = 2; cross = vec3 + 1; any = bool = not = cross; b = any * vec3'", {1, 2, 6}},
        {"'r = chance', chance=7", {7, 2, 4}},
    };
    assert_pixels(cases, TEST_COUNT(cases));
    assert_floats(run("'v = 0.5; a = v'", FLOATS(1, 1, PXF_GRAY, 3)),
                  FLOATS(1, 1, PXF_RGBA, 3, 3, 3, 0.5F));
}

static pxf_status try_shape(const char *text, pxf_image input)
{
    pxf_chain *chain = chain_of(text);
    const pxf_status status = pxf_chain_output(chain, &input, &(pxf_image){0}, &test_error);
    pxf_chain_destroy(chain);
    return status;
}

static void pictures_are_read_by_name(void **state)
{
    (void)state;
    static const pixel_case cases[] = {
        {"rgb = old.bgr * old.a", {0.375F, 0.25F, 0.125F}},
        {"v *= old.v", {0.5F, 2, 3}},
        {"rgb = rgb * old + m", {4.5F, 6, 7}},
        {"r = old.rgba.w + m.a; g = old; b = old[0]", {1.5F, 0.5F, 0.25F}},
        {"rgb = vec3(dot(old, 4), vec4(old, 1).z, (2 * old).r)", {6, 0.75F, 0.5F}},
    };
    const char *names = "$old = fill([0.25, 0.5, 0.75, 0.5]); $m = channels(b);";
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        assert_floats(
            chain_apply(test_format("%s expr('%s', old=$old, m=$m)", names, cases[i].text),
                        FLOATS(1, 1, PXF_RGB, 2, 4, 4)),
            floats_of(1, 1, PXF_RGB, cases[i].rgb));
    const pxf_image gray = FLOATS(1, 1, PXF_GRAY, 2);
    assert_floats(chain_apply("$a = invert; expr('v = a - b.v', a=$a, b=$input)", gray),
                  FLOATS(1, 1, PXF_GRAY, -3));
    assert_floats(chain_apply("$c = fill(red); expr('v *= c.v', c=$c)", gray),
                  FLOATS(1, 1, PXF_RGB, 2, 0, 0));
    assert_floats(chain_apply("$c = fill(red); expr('v *= c.r', c=$c)", gray), gray);
    assert_floats(run("'a = m', m=$input", gray), FLOATS(1, 1, PXF_RGBA, 2, 2, 2, 2));
    assert_fails(try_shape("$c = fill(red); expr('r = 0; a = c', c=$c)", gray), PXF_ERROR_CHAIN,
                 "a pixel has one alpha");
    assert_caret("a = c");
    assert_fails(try_shape("pad(1) | expr('v = c.v', c=$input)", gray), PXF_ERROR_CHAIN,
                 "$input is 1x1, and must have the image's size, 2x1");
    assert_caret("$input");
}

static void variables_are_live_and_hidden_by_other_names(void **state)
{
    (void)state;
    const pxf_image input = FLOATS(1, 1, PXF_RGB, 1, 2, 4), output = FLOATS(1, 1, PXF_RGB, 0, 0, 0);
    pxf_chain *chain = chain_of("k = 3; j = 5; x = 7; v = 9; n = 0;"
                                "expr('r = k + x; g = j; n = 2; b = v * n', j=k * 2)");
    assert_ok(pxf_chain_run(chain, &input, &output, &test_error));
    assert_floats(output, FLOATS(1, 1, PXF_RGB, 3, 6, 8));
    assert_ok(pxf_chain_set(chain, PXF_VARIABLES, "k", 10, &test_error));
    assert_ok(pxf_chain_run(chain, &input, &output, &test_error));
    assert_floats(output, FLOATS(1, 1, PXF_RGB, 10, 20, 8));
    pxf_chain_destroy(chain);
    assert_mistake("amount = 1; expr('r = amuont')", "did you mean 'amount'?", "amuont");
    assert_floats(run("'r = 0 /* chance */', chance=0", input), input);
}

static void keep_notice(void *user, pxf_log_level level, const char *message)
{
    const char **notices = user;
    if (level == PXF_LOG_NOTICE)
        *notices = test_format("%s%s\n", *notices, message);
}

static const char *notices_of(const char *statements)
{
    const char *notices = "";
    pxf_device *device =
        test_device_open_named("cpu", &(pxf_device_options){.size = sizeof(pxf_device_options),
                                                            .log = {keep_notice, &notices}});
    pxf_chain *chain;
    assert_ok(pxf_chain_create(device, test_format("expr('%s', k=1)", statements), NULL, &chain,
                               &test_error));
    const pxf_image pixel = FLOATS(1, 1, PXF_RGB, 1, 2, 4), output = FLOATS(1, 1, PXF_RGB, 0, 0, 0);
    assert_ok(pxf_chain_set(chain, 0, "k", 2, &test_error));
    assert_ok(pxf_chain_run(chain, &pixel, &output, &test_error));
    pxf_chain_destroy(chain);
    pxf_device_close(device);
    return notices;
}

static void what_has_no_effect_gets_one_notice(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"r = r * 0,5", "expr: '5' has no effect"},
        {"rgb = (1 + k, 0, 0)", "expr: '1 + k' has no effect"},
        {"if (r > 0,5) g = 1", "expr: 'r > 0' has no effect"},
        {"rgb = 0; r = 1", "assigning rgb has no effect"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        const char *notices = notices_of(cases[i][0]);
        assert_contains(notices, cases[i][1]);
        assert_string_equal(strchr(notices, '\n'), "\n");
    }
    assert_string_equal(notices_of("r = 1, g++, b = (v = 2, v); r > 0 && (g = max(0,5))"), "");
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
        {"'int k = 1'", "the types are float, vec2", "int"},
        {"'for (;;) r = 1'", "no loops", "for"},
        {"'/* \\'\\\\\u00e9 */ r = $'", "not '$'", "$"},
        {"'r = 1', k=red", "k must be a number", "red"},
        {"'r = 1', k=1, k=2", "k is given twice", "k=2"},
        {"'r = 1', a.b=1", "a value's name", "expr"},
        {"'r = 1', 2", "too many values", "2"},
        {"'r = rgb'", "'r' needs a number here, not a vec3", "r = rgb"},
        {"'rgb = rgb + rgba'", "'+' needs a vec3 here, not a vec4", "+ rgba"},
        {"'k = 1; k = rgb'", "'k' needs a number here", "k = rgb"},
        {"'vec2 p = rgb'", "'p' needs a vec2 here", "p ="},
        {"'rgb.xy = rgb'", "'xy' needs a vec2 here", "xy"},
        {"'r = rgb.a'", "a vec3 has no component 'a'", "a'"},
        {"'r = rgb.xy.z'", "a vec2 has no component 'z'", "z"},
        {"'r = rgb[3]'", "a vec3 has no component '3'", "3"},
        {"'r = rgb[x]'", "expected an index", "x]"},
        {"'r = rgb.xg'", "one of xyzw, rgba and stpq", "xg"},
        {"'rgb.rr = vec2(1)'", "one component twice", "rr"},
        {"'r = rgb.v'", "only a picture", "v'"},
        {"'v.r = 1'", "v is one sample", "r = 1"},
        {"'k.x = 1'", "unknown name 'k'", "k.x"},
        {"'rgb = vec3(1, 2)'", "vec3 takes 1 or 3 numbers, not 2", "vec3"},
        {"'rgb = vec3(rgb, 1)'", "too many values", "vec3"},
        {"'rgb = cross(rgb.xy, rgb.xy)'", "needs a vec3 here, not a vec2", "cross"},
        {"'rgb = refract(rgb, rgb, rgb)'", "needs a number here", "refract"},
        {"'if (rgb > 0.5) r = 1'", "use any() or all()", "rgb >"},
        {"'r = rgb ? 1 : 0'", "a condition must be a number", "? 1"},
        {"'old.r = 1', old=$input", "can only be read", "old.r"},
        {"'rgba = 0.9 * old', old=$input", "which of a picture's channels", "rgba"},
        {"'r = olt.r', old=$input", "did you mean 'old'?", "olt"},
        {"'r = $old.r'", "give a picture a name after the text", "$old"},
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
    assert_fails(chain_try(test_format("expr('rgba = rgba%s')", repeated("+1", 5000))),
                 PXF_ERROR_CHAIN, "at most 16384 operations");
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
        cmocka_unit_test(vectors_are_those_of_glsl),
        cmocka_unit_test(v_is_each_colour_in_turn),
        cmocka_unit_test(further_bands_take_only_v),
        cmocka_unit_test(released_texts_keep_their_names),
        cmocka_unit_test(pictures_are_read_by_name),
        cmocka_unit_test(variables_are_live_and_hidden_by_other_names),
        cmocka_unit_test(what_has_no_effect_gets_one_notice),
        cmocka_unit_test(mistakes_point_at_their_column),
        cmocka_unit_test(length_and_nesting_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

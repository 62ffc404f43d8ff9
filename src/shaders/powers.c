/* GLSL leaves pow(-2.0, 3.0) open. The compilers that shaders were written for multiply where the
 * exponent is a small whole number, and others give NaN. */
#include "shaders/glsl.h"

#include <math.h>
#include <string.h>

enum { MOST_EXPONENT = 8, MOST_TOKENS = 256 };

/* A constant cannot call our function, and a variable's base must not be computed twice. */
const char pxf_glsl_powers[] =
    "#define pxf_even_pow(x, y) pow(abs(x), y)\n"
    "#define pxf_constant_odd_pow(x, y) (sign(x) * pow(abs(x), y))\n"
    "#define PXF_ODD_POW(T) T pxf_odd_pow(T x, T y) { return pxf_constant_odd_pow(x, y); }\n"
    "PXF_ODD_POW(float) PXF_ODD_POW(vec2) PXF_ODD_POW(vec3) PXF_ODD_POW(vec4)\n";

/* The number that is a call's second argument, as `3.0` or `vec2(3)`; else 0. */
static double literal_exponent(const pxf_token *open)
{
    const pxf_token *t = open + 1;
    for (int32_t depth = 0; depth > 0 || !pxf_token_is(t, ","); t++) {
        depth += pxf_token_is(t, "(") - pxf_token_is(t, ")");
        if (!t->length || depth < 0 || t > open + MOST_TOKENS)
            return 0;
    }
    t += pxf_token_starts(t + 1, "vec") && pxf_token_is(t + 2, "(") ? 3 : 1;
    return !pxf_token_is_word(t) && pxf_token_is(t + 1, ")") ? pxf_number_parse(t->text, NULL) : 0;
}

const char *pxf_glsl_allow_negative_bases(pxf_arena *arena, const char *text)
{
    const pxf_token *first = pxf_scan(arena, text);
    if (!first)
        return NULL;
    for (const pxf_token *t = first; (t = pxf_token_find(t, "pow")); t++)
        if (pxf_token_is(t - 1, "define") || (t->global && pxf_token_is_word(t - 1)))
            return text;
    pxf_source_edit edit = {.copied = text};
    bool is_constant = false;
    for (const pxf_token *t = first; t->length; t++) {
        is_constant = pxf_token_is(t, "const") || (is_constant && !strchr(";{", t->text[0]));
        const double exponent =
            pxf_token_is(t, "pow") && pxf_token_is(t + 1, "(") ? literal_exponent(t + 1) : 0;
        if (exponent >= 1 && exponent <= MOST_EXPONENT && exponent == floor(exponent))
            pxf_rewrite_token(&edit, t,
                              fmod(exponent, 2) == 0 ? "pxf_even_pow"
                              : is_constant          ? "pxf_constant_odd_pow"
                                                     : "pxf_odd_pow");
    }
    return pxf_rewrite_finish(&edit, arena);
}

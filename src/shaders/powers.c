/* GLSL leaves pow(-2.0, 3.0) open. The compilers that shaders were written for multiply where the
 * exponent is a whole constant, and others give NaN. */
#include "shaders/glsl.h"

#include <math.h>
#include <string.h>

/* The whole number that is a call's second argument, as `3.0` or `vec2(3)`; else 0. */
static double whole_exponent(const pxf_token *open)
{
    enum { MOST_BASE_TOKENS = 256 };
    const pxf_token *t = open + 1;
    for (int32_t depth = 0; depth > 0 || !pxf_token_is(t, ","); t++) {
        depth += pxf_token_is(t, "(") - pxf_token_is(t, ")");
        /* The base may be computed twice, so must change nothing. */
        const bool steps = strchr("+-", t->text[0]) && t->text[1] == t->text[0];
        if (!t->length || depth < 0 || steps || pxf_token_is(t, "=") || t > open + MOST_BASE_TOKENS)
            return 0;
    }
    t += pxf_token_starts(t + 1, "vec") && pxf_token_is(t + 2, "(") ? 3 : 1;
    const double number = pxf_token_is_word(t) ? 0 : pxf_number_parse(t->text, NULL);
    return number == floor(number) && pxf_token_is(t + 1, ")") ? number : 0;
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
    for (const pxf_token *t = first; (t = pxf_token_find(t, "pow")); t++) {
        const double exponent = pxf_token_is(t + 1, "(") ? whole_exponent(t + 1) : 0;
        if (exponent >= 1)
            pxf_rewrite_token(&edit, t, fmod(exponent, 2) == 0 ? "pxf_even_pow" : "pxf_odd_pow");
    }
    return pxf_rewrite_finish(&edit, arena);
}

/* The value of a constant expression, for initialisers that a compiler drops and for comments. */
#include "kernels/scan.h"

#include <math.h>
#include <string.h>

/* Bounds both the nesting and the work, since names can refer to each other. */
enum { MAX_DEPTH = 32, MAX_STEPS = 100000 };

typedef struct formula_reader {
    const pxf_token *all, *at;
    int32_t depth, steps;
    bool failed;
} formula_reader;

typedef struct number {
    double value;
    bool whole; /* so that 1 / 2 is 0 */
} number;

static number read_sum(formula_reader *in);

static bool accept(formula_reader *in, const char *text)
{
    bool found = pxf_token_is(in->at, text);
    in->at += found;
    return found;
}

static const pxf_token *definition_of(const pxf_token *all, const pxf_token *name)
{
    for (const pxf_token *t = all; t->length && t < name; t++) {
        if (!pxf_token_equal(t, name))
            continue;
        if (pxf_token_is_directive(t - 2, "define"))
            return t + 1;
        if (pxf_token_is(t + 1, "=") &&
            (pxf_token_is(t - 2, "const") || pxf_token_is(t - 2, "static")))
            return t + 2;
    }
    return NULL;
}

static number read_name(formula_reader *in)
{
    const pxf_token *name = in->at++, *after = in->at;
    if (pxf_token_is(name, "true") || pxf_token_is(name, "false"))
        return (number){pxf_token_is(name, "true"), true};
    const pxf_token *definition = definition_of(in->all, name);
    in->failed |= !definition;
    if (in->failed)
        return (number){0};
    in->at = definition;
    number value = read_sum(in);
    in->at = after;
    return value;
}

static number read_factor(formula_reader *in)
{
    const pxf_token *token = in->at;
    number result = {0};
    in->failed |= !token->length || in->depth == MAX_DEPTH || ++in->steps > MAX_STEPS;
    if (in->failed)
        return result;
    in->depth++;
    if (accept(in, "-") || accept(in, "+")) {
        result = read_factor(in);
        result.value *= token->text[0] == '-' ? -1 : 1;
    } else if (pxf_token_is(token, "(") && pxf_token_is_number_type(token + 1) &&
               pxf_token_is(token + 2, ")") && !definition_of(in->all, token + 1)) {
        in->at += 3;
        result = read_factor(in);
        result.whole = pxf_token_starts(token + 1, "int") || pxf_token_starts(token + 1, "uint");
        result.value = result.whole ? trunc(result.value) : result.value;
    } else if (accept(in, "(")) {
        result = read_sum(in);
        in->failed |= !accept(in, ")");
    } else if (pxf_token_is_word(token)) {
        result = read_name(in);
    } else {
        const char *end;
        result.value = pxf_number_parse(in->at++->text, &end);
        result.whole = strspn(token->text, "0123456789") == (size_t)token->length;
        in->failed |= end == token->text;
    }
    in->depth--;
    return result;
}

static number read_product(formula_reader *in)
{
    number left = read_factor(in);
    while (accept(in, "*") || accept(in, "/")) {
        bool divide = pxf_token_is(in->at - 1, "/");
        number right = read_factor(in);
        left.whole &= right.whole;
        left.value = divide ? left.value / right.value : left.value * right.value;
        left.value = left.whole ? trunc(left.value) : left.value;
    }
    return left;
}

static number read_terms(formula_reader *in)
{
    number left = read_product(in);
    while (accept(in, "+") || accept(in, "-")) {
        double sign = pxf_token_is(in->at - 1, "-") ? -1 : 1;
        number right = read_product(in);
        left = (number){left.value + sign * right.value, left.whole && right.whole};
    }
    return left;
}

static number read_sum(formula_reader *in)
{
    number left = read_terms(in);
    while (pxf_token_is(in->at, "<") && pxf_token_is(in->at + 1, "<")) {
        in->at += 2;
        left.value *= exp2(read_terms(in).value);
    }
    return left;
}

bool pxf_token_is_number_type(const pxf_token *token)
{
    static const char *const types[] = {"float", "half", "fixed", "double", "int", "uint", "bool"};
    for (size_t i = 0; i < PXF_COUNT(types); i++)
        if (pxf_token_starts(token, types[i]))
            return true;
    return false;
}

static bool is_constructor(const pxf_token *token)
{
    static const char *const glsl[] = {"vec", "ivec", "uvec", "bvec", "mat"};
    bool is_type = pxf_token_is_number_type(token);
    for (size_t i = 0; i < PXF_COUNT(glsl); i++)
        is_type |= pxf_token_starts(token, glsl[i]);
    return is_type && pxf_token_is(token + 1, "(");
}

int32_t pxf_scan_constant(const pxf_token *all, const pxf_token *from, double *numbers,
                          int32_t capacity)
{
    formula_reader in = {.all = all, .at = from};
    int32_t count = 0, open = 0;
    do {
        for (; is_constructor(in.at) || pxf_token_is(in.at, "{") || pxf_token_is(in.at, "[");
             open++)
            in.at += pxf_token_is_word(in.at) ? 2 : 1;
        double value = read_sum(&in).value;
        if (in.failed || count == capacity || !isfinite(value))
            return 0;
        numbers[count++] = value;
        in.at += pxf_token_is(in.at, ",") && pxf_token_is(in.at + 1, "}");
        while (open > 0 && (accept(&in, ")") || accept(&in, "}") || accept(&in, "]")))
            open--;
    } while (open > 0 && accept(&in, ","));
    return open == 0 && strchr(";,]", in.at->text[0]) ? count : 0;
}

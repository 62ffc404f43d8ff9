#include "shaders/formula.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static double add(double a, double b)
{
    return a + b;
}

static double subtract(double a, double b)
{
    return a - b;
}

static double multiply(double a, double b)
{
    return a * b;
}

static double divide(double a, double b)
{
    return a / b;
}

static double is_less(double a, double b)
{
    return a < b;
}

static double is_greater(double a, double b)
{
    return a > b;
}

/* Hosts of hooks allow for the rounding of their floats. */
static double is_equal(double a, double b)
{
    return fabs(a - b) <= 1e-6 * fmax(fabs(a), fabs(b));
}

static double is_zero(double a)
{
    return a == 0;
}

static double negate(double a)
{
    return -a;
}

static const struct {
    const char *name;
    int32_t precedence; /* between two operands; 0 if it is not written there */
    double (*binary)(double, double);
    double (*unary)(double);
} OPERATORS[] = {
    {"=", 1, is_equal, NULL},  {"<", 1, is_less, NULL},   {">", 1, is_greater, NULL},
    {"+", 2, add, NULL},       {"-", 2, subtract, NULL},  {"*", 3, multiply, NULL},
    {"/", 3, divide, NULL},    {"%", 3, fmod, NULL},      {"^", 4, pow, NULL},
    {"min", 0, fmin, NULL},    {"max", 0, fmax, NULL},    {"pow", 0, pow, NULL},
    {"mod", 0, fmod, NULL},    {"!", 0, NULL, is_zero},   {"negate", 0, NULL, negate},
    {"floor", 0, NULL, floor}, {"ceil", 0, NULL, ceil},   {"round", 0, NULL, round},
    {"abs", 0, NULL, fabs},    {"sqrt", 0, NULL, sqrt},   {"exp", 0, NULL, exp},
    {"log2", 0, NULL, log2},   {"trunc", 0, NULL, trunc},
};

typedef struct term_reader {
    const char *text, *at;
    pxf_term_finder *find;
    void *context;
    pxf_formula_term terms[PXF_MAX_FORMULA_TERMS];
    int32_t count, operands, depth;
    pxf_error *error;
} term_reader;

static int32_t find_operator(const char *name, size_t length)
{
    for (size_t i = 0; i < PXF_COUNT(OPERATORS); i++)
        if (strlen(OPERATORS[i].name) == length && memcmp(OPERATORS[i].name, name, length) == 0)
            return (int32_t)i;
    return -1;
}

static pxf_status refuse(const term_reader *r, const char *why)
{
    return pxf_fail(r->error, PXF_ERROR_KERNEL, "the formula '%.80s' %s", r->text, why);
}

static pxf_status refuse_length(const term_reader *r)
{
    return pxf_fail(r->error, PXF_ERROR_LIMIT, "the formula '%.80s' has more than %d terms",
                    r->text, PXF_MAX_FORMULA_TERMS);
}

static pxf_status push(term_reader *r, pxf_formula_term term)
{
    const int32_t taken = term.kind != PXF_TERM_OPERATOR ? 0 : OPERATORS[term.index].unary ? 1 : 2;
    if (r->count == PXF_MAX_FORMULA_TERMS)
        return refuse_length(r);
    if (r->operands < taken)
        return refuse(r, "has an operator with too few operands");
    r->operands += 1 - taken;
    r->terms[r->count++] = term;
    return PXF_OK;
}

static pxf_status push_operator(term_reader *r, int32_t index)
{
    return push(r, (pxf_formula_term){.kind = PXF_TERM_OPERATOR, .index = index});
}

static pxf_status push_name(term_reader *r, size_t length)
{
    char name[128] = "";
    pxf_formula_term term = {0};
    memcpy(name, r->at, PXF_MIN(length, sizeof name - 1));
    r->at += length;
    if (length < sizeof name && r->find(r->context, name, &term))
        return push(r, term);
    return pxf_fail(r->error, PXF_ERROR_KERNEL, "the formula '%.80s' has the unknown name '%s'",
                    r->text, name);
}

static char next(term_reader *r)
{
    r->at += strspn(r->at, " \t\n");
    return *r->at;
}

static pxf_status finish(const term_reader *r, pxf_arena *arena, pxf_shader_formula *formula)
{
    if (r->operands != 1)
        return refuse(r, r->operands ? "leaves operands unused" : "is empty");
    *formula =
        (pxf_shader_formula){pxf_arena_copy(arena, r->terms, (size_t)r->count, sizeof *r->terms),
                             r->count, pxf_arena_string(arena, r->text, strlen(r->text))};
    return arena->failed ? pxf_fail_memory(r->error, "a formula") : PXF_OK;
}

pxf_status pxf_formula_read_postfix(const char *text, pxf_term_finder *find, void *context,
                                    pxf_arena *arena, pxf_shader_formula *formula, pxf_error *error)
{
    term_reader r = {.text = text, .at = text, .find = find, .context = context, .error = error};
    while (next(&r)) {
        const size_t length = strcspn(r.at, " \t\n");
        const int32_t index = length == 1 ? find_operator(r.at, 1) : -1;
        const char *end = r.at;
        const double number = isalpha((unsigned char)*r.at) ? 0 : pxf_number_parse(r.at, &end);
        if (index < 0 && end != r.at + length) {
            PXF_TRY(push_name(&r, length));
            continue;
        }
        PXF_TRY(index < 0 ? push(&r, (pxf_formula_term){.number = number})
                          : push_operator(&r, index));
        r.at += length;
    }
    return finish(&r, arena, formula);
}

static pxf_status read_operations(term_reader *r, int32_t least_precedence);

/* What lies in parentheses. `function` is -1 if they only group. */
static pxf_status read_arguments(term_reader *r, int32_t function)
{
    const bool several = function >= 0 && OPERATORS[function].binary;
    int32_t count = 0;
    do {
        r->at++;
        PXF_TRY(read_operations(r, 1));
        if (count++ > 0 || (function >= 0 && !several))
            PXF_TRY(push_operator(r, function));
    } while (several && next(r) == ',');
    if (next(r) != ')')
        return refuse(r, "lacks a ')'");
    r->at++;
    return several && count < 2 ? refuse(r, "gives a function too few values") : PXF_OK;
}

static pxf_status read_operand(term_reader *r)
{
    const char first = next(r);
    if (first == '(')
        return read_arguments(r, -1);
    if (first == '-' || first == '+') {
        r->at++;
        PXF_TRY(read_operations(r, 4));
        return first == '-' ? push_operator(r, find_operator("negate", strlen("negate"))) : PXF_OK;
    }
    if (isdigit((unsigned char)first) || (first == '.' && isdigit((unsigned char)r->at[1])))
        return push(r, (pxf_formula_term){.number = pxf_number_parse(r->at, &r->at)});
    r->at += first == '$';
    size_t length = 0;
    while (isalnum((unsigned char)r->at[length]) || r->at[length] == '_')
        length++;
    if (!length)
        return refuse(r, "lacks an operand");
    const int32_t function = first == '$' ? -1 : find_operator(r->at, length);
    if (function < 0)
        return push_name(r, length);
    r->at += length;
    return next(r) == '(' ? read_arguments(r, function) : refuse(r, "lacks a '('");
}

static pxf_status read_operations(term_reader *r, int32_t least_precedence)
{
    if (++r->depth > PXF_MAX_FORMULA_TERMS)
        return refuse_length(r);
    PXF_TRY(read_operand(r));
    for (int32_t index; next(r) && (index = find_operator(r->at, 1)) >= 0 &&
                        OPERATORS[index].precedence >= least_precedence;) {
        r->at++;
        PXF_TRY(read_operations(r, OPERATORS[index].precedence + 1));
        PXF_TRY(push_operator(r, index));
    }
    r->depth--;
    return PXF_OK;
}

pxf_status pxf_formula_read_infix(const char *text, pxf_term_finder *find, void *context,
                                  pxf_arena *arena, pxf_shader_formula *formula, pxf_error *error)
{
    term_reader r = {.text = text, .at = text, .find = find, .context = context, .error = error};
    PXF_TRY(read_operations(&r, 1));
    return next(&r) ? refuse(&r, "goes on after its end") : finish(&r, arena, formula);
}

pxf_shader_formula pxf_formula_of(pxf_arena *arena, pxf_formula_term term)
{
    const pxf_formula_term *terms = pxf_arena_copy(arena, &term, 1, sizeof term);
    return (pxf_shader_formula){terms, terms != NULL, ""};
}

double pxf_formula_compute(const pxf_shader_formula *formula, pxf_term_reader *read, void *context)
{
    double stack[PXF_MAX_FORMULA_TERMS + 1] = {0}, *top = stack;
    for (const pxf_formula_term *term = formula->terms; term < formula->terms + formula->count;
         term++) {
        if (term->kind != PXF_TERM_OPERATOR) {
            *++top = term->kind == PXF_TERM_NUMBER ? term->number : read(context, term);
        } else if (OPERATORS[term->index].unary) {
            *top = OPERATORS[term->index].unary(*top);
        } else if (top > stack) {
            top--;
            *top = OPERATORS[term->index].binary(top[0], top[1]);
        }
    }
    return *top;
}

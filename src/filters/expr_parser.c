/* Both sides of every branch are built. An assignment inside one takes effect only at the pixels
 * where its guard holds, so the result is straight-line code. */
#include "filters/expr_parser.h"

#include "base/nearest.h"
#include "filters/expr_functions.h"
#include "filters/expr_token.h"
#include "filters/maths.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct binding {
    pxf_expr_variable variable;
    bool declared; /* with `float`, so it ends with its block */
} binding;

typedef struct parser {
    pxf_graph *g;
    const char *end, *blamed;
    pxf_expr_token token;
    binding *bindings;
    size_t binding_count, assignments;
    pxf_value guard;
    int32_t depth;
    pxf_value *formula; /* its result, if the text is one */
    pxf_arena arena;
    pxf_error *error;
} parser;

static pxf_expr_token peek(const parser *p)
{
    return pxf_token_read(p->token.bytes + p->token.length, p->end);
}

static pxf_expr_token take(parser *p)
{
    pxf_expr_token taken = p->token;
    p->token = peek(p);
    return taken;
}

static bool accept(parser *p, const char *spelling)
{
    bool seen = pxf_token_is(p->token, spelling);
    if (seen)
        take(p);
    return seen;
}

static pxf_status fail_at(parser *p, pxf_expr_token token, const char *message)
{
    p->blamed = token.bytes;
    return pxf_fail(p->error, PXF_ERROR_CHAIN, "%s", message);
}

static pxf_status expected(parser *p, const char *what)
{
    if (pxf_token_is(p->token, "/*"))
        return fail_at(p, p->token, "this comment has no end");
    if (pxf_token_is(p->token, "**"))
        return fail_at(p, p->token, "there is no '**'; write pow(base, exponent)");
    pxf_text message = {0};
    if (p->token.kind == PXF_TOKEN_BAD)
        what = "a number that a float can hold";
    pxf_text_printf(&message, "expected %s, not ", what);
    if (p->token.kind == PXF_TOKEN_END)
        pxf_text_add(&message, "the end of the text");
    else
        pxf_text_cite(&message, p->token.bytes, p->token.length);
    p->blamed = p->token.bytes;
    return pxf_fail_text(p->error, PXF_ERROR_CHAIN, &message);
}

static pxf_status expect(parser *p, char mark)
{
    return accept(p, (char[]){mark, 0}) ? PXF_OK : expected(p, (char[]){'\'', mark, '\'', 0});
}

static pxf_status descend(parser *p)
{
    return ++p->depth <= MAX_DEPTH ? PXF_OK
                                   : fail_at(p, p->token, "this is nested more than 64 deep");
}

/* --- Variables and functions --- */

static pxf_expr_variable *find_variable(const parser *p, pxf_expr_token name)
{
    for (size_t i = p->binding_count; i-- > 0;) {
        pxf_expr_variable *variable = &p->bindings[i].variable;
        if (variable->length == name.length && !memcmp(variable->name, name.bytes, name.length))
            return variable;
    }
    return NULL;
}

static pxf_status bind(parser *p, pxf_expr_variable variable, bool declared)
{
    binding *grown = pxf_arena_grow(&p->arena, p->bindings, p->binding_count, sizeof *grown);
    if (!grown)
        return pxf_fail_memory(p->error, "a variable");
    grown[p->binding_count++] = (binding){variable, declared};
    p->bindings = grown;
    return PXF_OK;
}

static pxf_status refuse_name(parser *p, pxf_expr_token name, bool called)
{
    pxf_nearest nearest = {.wanted = name.bytes, .length = name.length};
    for (size_t i = 0; called && pxf_function_at(i); i++)
        pxf_nearest_offer(&nearest, pxf_function_at(i)->name, strlen(pxf_function_at(i)->name));
    for (size_t i = 0; !called && i < p->binding_count; i++)
        pxf_nearest_offer(&nearest, p->bindings[i].variable.name, p->bindings[i].variable.length);
    pxf_text message = {0};
    pxf_text_add(&message, called ? "unknown function " : "unknown name ");
    pxf_text_cite(&message, name.bytes, name.length);
    if (!pxf_nearest_suggest(&nearest, &message) && !called)
        pxf_text_add(&message, "; assign it first, or give it after the text as name=value");
    p->blamed = name.bytes;
    return pxf_fail_text(p->error, PXF_ERROR_CHAIN, &message);
}

static pxf_status load(parser *p, pxf_expr_token name, pxf_expr_operand *result)
{
    const pxf_expr_variable *variable = find_variable(p, name);
    if (!variable)
        return refuse_name(p, name, false);
    *result = (pxf_expr_operand){.value = variable->value};
    return PXF_OK;
}

/* A new variable is 0 where the guard does not hold. */
static pxf_status store(parser *p, pxf_expr_token name, pxf_value value)
{
    pxf_expr_variable *variable = find_variable(p, name);
    value =
        pxf_select(p->g, p->guard, value, variable ? variable->value : pxf_graph_const(p->g, 0));
    p->assignments++;
    if (!variable)
        return bind(p, (pxf_expr_variable){name.bytes, name.length, value, true}, false);
    variable->value = value;
    variable->assigned = true;
    return PXF_OK;
}

/* The result replaces the first operand. */
static pxf_status call(parser *p, pxf_expr_token name, pxf_expr_operand *operands, int32_t count)
{
    int32_t least = 0, most = 0;
    if (p->formula && pxf_token_is(name, "random")) {
        if (count != 2)
            return fail_at(p, name, "random takes a lowest and a highest value");
        operands[0] =
            (pxf_expr_operand){.value = pxf_mix(p->g, operands[0].value, operands[1].value,
                                                pxf_graph_uniform(p->g, 0))};
        return PXF_OK;
    }
    for (size_t i = 0; pxf_function_at(i); i++) {
        const pxf_function *function = pxf_function_at(i);
        if (!pxf_token_is(name, function->name))
            continue;
        if (function->operands == count) {
            operands[0] = (pxf_expr_operand){.value = pxf_function_apply(function, p->g, operands)};
            return PXF_OK;
        }
        least = least ? least : function->operands;
        most = function->operands;
    }
    if (!most)
        return refuse_name(p, name, true);
    p->blamed = name.bytes;
    int32_t nearest = count < least ? least : most;
    const char *bound = count < least ? "at least " : "at most ";
    return pxf_fail(p->error, PXF_ERROR_CHAIN, "%.*s takes %s%d value%s, not %d", (int)name.length,
                    name.bytes, least == most ? "" : bound, nearest, nearest > 1 ? "s" : "", count);
}

static pxf_status operate(parser *p, pxf_expr_token mark, pxf_expr_operand *left,
                          pxf_expr_operand right)
{
    pxf_expr_operand operands[PXF_MAX_OPERANDS] = {*left, right};
    PXF_TRY(call(p, mark, operands, 2));
    *left = operands[0];
    return PXF_OK;
}

/* Narrows the guard to where the test is, or is not, true. */
static void guard(parser *p, pxf_value outer, pxf_value test, bool wanted)
{
    pxf_value zero = pxf_graph_const(p->g, 0);
    p->guard = pxf_select(p->g, test, wanted ? outer : zero, wanted ? zero : outer);
}

/* --- Expressions --- */

static pxf_status parse_assignment(parser *p, pxf_expr_operand *result);
static pxf_status parse_expression(parser *p, pxf_expr_operand *result);

static pxf_status parse_call(parser *p, pxf_expr_token name, pxf_expr_operand *result)
{
    pxf_expr_operand operands[PXF_MAX_OPERANDS + 1] = {0};
    int32_t count = 0;
    for (; !accept(p, ")"); count++) {
        if (count && !accept(p, ","))
            return expected(p, "',' or ')'");
        PXF_TRY(parse_assignment(p, &operands[PXF_MIN(count, PXF_MAX_OPERANDS)]));
    }
    PXF_TRY(call(p, name, operands, count));
    *result = operands[0];
    return PXF_OK;
}

static bool is_increment(pxf_expr_token token)
{
    return pxf_token_is(token, "++") || pxf_token_is(token, "--");
}

static pxf_status increment(parser *p, pxf_expr_token name, pxf_expr_token mark,
                            pxf_expr_operand *result)
{
    PXF_TRY(load(p, name, result));
    pxf_value after = pxf_plus(p->g, result->value, mark.bytes[0] == '+' ? 1 : -1);
    if (mark.bytes < name.bytes)
        result->value = after;
    return store(p, name, after);
}

static pxf_status parse_primary(parser *p, pxf_expr_operand *result)
{
    if (p->token.kind == PXF_TOKEN_NUMBER) {
        double number = take(p).number;
        *result = (pxf_expr_operand){pxf_graph_const(p->g, number), true, number};
        return PXF_OK;
    }
    if (accept(p, "(")) {
        PXF_TRY(parse_expression(p, result));
        return expect(p, ')');
    }
    if (p->token.kind != PXF_TOKEN_NAME)
        return expected(p, "a number, a name or '('");
    pxf_expr_token name = take(p);
    if (accept(p, "("))
        return parse_call(p, name, result);
    return is_increment(p->token) ? increment(p, name, take(p), result) : load(p, name, result);
}

static pxf_status parse_unary(parser *p, pxf_expr_operand *result)
{
    pxf_expr_token mark = p->token;
    if (is_increment(mark)) {
        take(p);
        return p->token.kind == PXF_TOKEN_NAME ? increment(p, take(p), mark, result)
                                               : expected(p, "a name");
    }
    if (!accept(p, "-") && !accept(p, "+") && !accept(p, "!") && !accept(p, "~"))
        return parse_primary(p, result);
    pxf_expr_operand operands[PXF_MAX_OPERANDS] = {0};
    PXF_TRY(descend(p));
    PXF_TRY(parse_unary(p, operands));
    p->depth--;
    pxf_expr_operand operand = operands[0];
    PXF_TRY(call(p, mark, operands, 1));
    *result = (pxf_expr_operand){operands[0].value, operand.literal && pxf_token_is(mark, "-"),
                                 -operand.number};
    return PXF_OK;
}

/* Higher binds tighter; 0 if it is not a binary operator. */
static int32_t precedence(pxf_expr_token token)
{
    static const char *const levels[][4] = {{"||"},
                                            {"&&"},
                                            {"|"},
                                            {"^"},
                                            {"&"},
                                            {"==", "!="},
                                            {"<", "<=", ">", ">="},
                                            {"<<", ">>"},
                                            {"+", "-"},
                                            {"*", "/", "%"}};
    for (size_t level = 0; level < PXF_COUNT(levels); level++)
        for (size_t i = 0; i < PXF_COUNT(levels[0]) && levels[level][i]; i++)
            if (pxf_token_is(token, levels[level][i]))
                return (int32_t)level + 1;
    return 0;
}

static pxf_status parse_binary(parser *p, int32_t above, pxf_expr_operand *result)
{
    PXF_TRY(parse_unary(p, result));
    while (precedence(p->token) > above) {
        pxf_expr_token mark = take(p);
        pxf_value outer = p->guard;
        pxf_expr_operand right;
        if (pxf_token_is(mark, "&&") || pxf_token_is(mark, "||"))
            guard(p, outer, result->value, pxf_token_is(mark, "&&"));
        PXF_TRY(parse_binary(p, precedence(mark), &right));
        p->guard = outer;
        PXF_TRY(operate(p, mark, result, right));
    }
    return PXF_OK;
}

static pxf_status parse_conditional(parser *p, pxf_expr_operand *result)
{
    PXF_TRY(parse_binary(p, 0, result));
    if (!accept(p, "?"))
        return PXF_OK;
    pxf_value outer = p->guard, test = result->value;
    pxf_expr_operand yes, no;
    guard(p, outer, test, true);
    PXF_TRY(parse_expression(p, &yes));
    PXF_TRY(expect(p, ':'));
    guard(p, outer, test, false);
    PXF_TRY(parse_assignment(p, &no));
    p->guard = outer;
    *result = (pxf_expr_operand){.value = pxf_select(p->g, test, yes.value, no.value)};
    return PXF_OK;
}

static bool is_assignment(pxf_expr_token token)
{
    return token.kind == PXF_TOKEN_MARK && token.bytes[token.length - 1] == '=' &&
           !precedence(token);
}

static pxf_status parse_store(parser *p, pxf_expr_operand *result)
{
    pxf_expr_token name = take(p), mark = take(p);
    pxf_expr_operand right;
    PXF_TRY(parse_assignment(p, &right));
    *result = right;
    if (--mark.length) {
        PXF_TRY(load(p, name, result));
        PXF_TRY(operate(p, mark, result, right));
    }
    return store(p, name, result->value);
}

static pxf_status parse_assignment(parser *p, pxf_expr_operand *result)
{
    PXF_TRY(descend(p));
    bool stores = p->token.kind == PXF_TOKEN_NAME && is_assignment(peek(p));
    PXF_TRY(stores ? parse_store(p, result) : parse_conditional(p, result));
    p->depth--;
    return is_assignment(p->token) ? fail_at(p, p->token, "only a name can be assigned to")
                                   : PXF_OK;
}

static pxf_status parse_expression(parser *p, pxf_expr_operand *result)
{
    do
        PXF_TRY(parse_assignment(p, result));
    while (accept(p, ","));
    return PXF_OK;
}

/* --- Statements --- */

static pxf_status parse_statement(parser *p);

static pxf_status parse_block(parser *p)
{
    size_t outer_count = p->binding_count;
    while (p->token.kind != PXF_TOKEN_END && !pxf_token_is(p->token, "}"))
        PXF_TRY(parse_statement(p));
    for (size_t i = outer_count; i < p->binding_count; i++)
        if (p->bindings[i].declared)
            p->bindings[i].variable.length = 0;
    return expect(p, '}');
}

static pxf_status parse_if(parser *p)
{
    pxf_value outer = p->guard;
    pxf_expr_operand test;
    PXF_TRY(expect(p, '('));
    PXF_TRY(parse_expression(p, &test));
    PXF_TRY(expect(p, ')'));
    guard(p, outer, test.value, true);
    PXF_TRY(parse_statement(p));
    guard(p, outer, test.value, false);
    if (accept(p, "else"))
        PXF_TRY(parse_statement(p));
    p->guard = outer;
    return PXF_OK;
}

static pxf_status parse_declarations(parser *p)
{
    do {
        if (p->token.kind != PXF_TOKEN_NAME)
            return expected(p, "a name");
        pxf_expr_token name = take(p);
        pxf_expr_operand value = {.value = pxf_graph_const(p->g, 0)};
        if (accept(p, "="))
            PXF_TRY(parse_assignment(p, &value));
        PXF_TRY(bind(p, (pxf_expr_variable){name.bytes, name.length, value.value, true}, true));
    } while (accept(p, ","));
    return PXF_OK;
}

static pxf_status parse_effect(parser *p)
{
    pxf_expr_token first = p->token;
    size_t before = p->assignments;
    pxf_expr_operand ignored;
    if (pxf_token_is(peek(p), "(") && (pxf_token_is(first, "for") || pxf_token_is(first, "while")))
        return fail_at(p, first, "there are no loops here; use a `kernel`");
    if (first.kind == PXF_TOKEN_NAME && peek(p).kind == PXF_TOKEN_NAME)
        return fail_at(p, first, "the only type is float, and a variable needs none");
    PXF_TRY(parse_expression(p, &ignored));
    if (p->assignments == before)
        return fail_at(p, first, "this has no effect: assign it, as in \"r = ...\"");
    return PXF_OK;
}

static pxf_status parse_simple_statement(parser *p)
{
    if (pxf_token_is(p->token, "const") && pxf_token_is(peek(p), "float"))
        take(p);
    if (peek(p).kind == PXF_TOKEN_NAME && accept(p, "float"))
        PXF_TRY(parse_declarations(p));
    else if (!pxf_token_is(p->token, ";"))
        PXF_TRY(parse_effect(p));
    return p->token.kind == PXF_TOKEN_END || pxf_token_is(p->token, "}") ? PXF_OK : expect(p, ';');
}

static pxf_status parse_statement(parser *p)
{
    PXF_TRY(descend(p));
    if (accept(p, "{"))
        PXF_TRY(parse_block(p));
    else if (accept(p, "if"))
        PXF_TRY(parse_if(p));
    else
        PXF_TRY(parse_simple_statement(p));
    p->depth--;
    return PXF_OK;
}

static pxf_status parse_formula(parser *p)
{
    pxf_expr_operand result;
    PXF_TRY(parse_conditional(p, &result));
    *p->formula = result.value;
    return p->token.kind == PXF_TOKEN_END ? PXF_OK : expected(p, "an operator");
}

static pxf_status run(parser *p, pxf_expr_variable *variables, size_t variable_count)
{
    for (size_t i = 0; i < variable_count; i++)
        PXF_TRY(bind(p, variables[i], false));
    if (p->formula)
        return parse_formula(p);
    while (p->token.kind != PXF_TOKEN_END)
        PXF_TRY(parse_statement(p));
    for (size_t i = 0; i < variable_count; i++)
        variables[i] = p->bindings[i].variable;
    return PXF_OK;
}

pxf_status pxf_expr_formula(pxf_graph *graph, const char *text, size_t length,
                            pxf_expr_variable *variables, size_t variable_count, pxf_value *result,
                            size_t *blamed, pxf_error *error)
{
    *blamed = 0;
    if (length > PXF_MAX_EXPR_BYTES)
        return pxf_fail(error, PXF_ERROR_CHAIN, "the text may have at most %d bytes",
                        PXF_MAX_EXPR_BYTES);
    parser p = {.g = graph,
                .end = text + length,
                .blamed = text,
                .token = pxf_token_read(text, text + length),
                .guard = pxf_graph_const(graph, 1),
                .formula = result,
                .error = error};
    pxf_status status = run(&p, variables, variable_count);
    *blamed = (size_t)(p.blamed - text);
    pxf_arena_free(&p.arena);
    return status;
}

pxf_status pxf_expr_run(pxf_graph *graph, const char *text, size_t length,
                        pxf_expr_variable *variables, size_t variable_count, size_t *blamed,
                        pxf_error *error)
{
    return pxf_expr_formula(graph, text, length, variables, variable_count, NULL, blamed, error);
}

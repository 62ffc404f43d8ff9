/* Both sides of every branch are built. An assignment inside one takes effect only at the pixels
 * where its guard holds, so the result is straight-line code. */
#include "filters/expr_parser.h"

#include "base/nearest.h"
#include "filters/expr_names.h"
#include "filters/maths.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct parser {
    pxf_expr_work work;
    pxf_expr_names names;
    const char *end;
    pxf_expr_token token, next;
    const char *taken_end; /* of the token before */
    pxf_expr_token target; /* the name of the innermost assignment that is being read */
    int32_t depth;
    pxf_value *formula; /* its result, if the text is one */
} parser;

static pxf_expr_token after(const parser *p, pxf_expr_token token)
{
    return pxf_token_read(token.bytes + token.length, p->end);
}

static pxf_expr_token take(parser *p)
{
    pxf_expr_token taken = p->token;
    p->taken_end = taken.bytes + taken.length;
    p->token = p->next;
    p->next = after(p, p->token);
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
    return pxf_expr_fail(&p->work, token, "%s", message);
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
    if (!p->formula && pxf_token_is(p->token, "$"))
        pxf_text_add(&message, "; give a picture a name after the text, as in old=$name");
    p->work.blamed = p->token.bytes;
    return pxf_fail_text(p->work.error, PXF_ERROR_CHAIN, &message);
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

/* --- Functions and guards --- */

static pxf_status refuse_function(parser *p, pxf_expr_token name)
{
    pxf_nearest nearest = {.wanted = name.bytes, .length = name.length};
    for (size_t i = 0; pxf_function_at(i); i++)
        pxf_nearest_offer(&nearest, pxf_function_at(i)->name, strlen(pxf_function_at(i)->name));
    pxf_text message = {0};
    pxf_text_add(&message, "unknown function ");
    pxf_text_cite(&message, name.bytes, name.length);
    pxf_nearest_suggest(&nearest, &message);
    p->work.blamed = name.bytes;
    return pxf_fail_text(p->work.error, PXF_ERROR_CHAIN, &message);
}

static pxf_status draw(parser *p, pxf_expr_token name, pxf_vector *operands, int32_t count)
{
    if (count != 2 || operands[0].size > 1 || operands[1].size > 1)
        return fail_at(p, name, "random takes a lowest and a highest value");
    pxf_graph *g = p->work.g;
    *operands = pxf_vector_of(
        pxf_mix(g, operands[0].part[0][0], operands[1].part[0][0], pxf_graph_uniform(g, 0)));
    return PXF_OK;
}

/* The result replaces the first operand. */
static pxf_status call(parser *p, pxf_expr_token name, pxf_vector *operands, int32_t count)
{
    int32_t least = 0, most = 0;
    if (p->formula && pxf_token_is(name, "random"))
        return draw(p, name, operands, count);
    const pxf_function *function;
    for (size_t i = 0; (function = pxf_function_at(i)); i++) {
        if (!pxf_token_is(name, function->name))
            continue;
        if (function->operands == count || pxf_function_constructs(function))
            return pxf_vector_apply(&p->work, name, function, operands, count);
        least = least ? least : function->operands;
        most = function->operands;
    }
    if (!most)
        return refuse_function(p, name);
    int32_t nearest = count < least ? least : most;
    const char *bound = count < least ? "at least " : "at most ";
    return pxf_expr_fail(&p->work, name, "%.*s takes %s%d value%s, not %d", (int)name.length,
                         name.bytes, least == most ? "" : bound, nearest, nearest > 1 ? "s" : "",
                         count);
}

static pxf_status operate(parser *p, pxf_expr_token mark, pxf_vector *left, const pxf_vector *right)
{
    pxf_vector operands[2] = {*left, *right};
    PXF_TRY(call(p, mark, operands, 2));
    *left = operands[0];
    return PXF_OK;
}

/* Narrows the guard to where the test is, or is not, true. */
static pxf_status guard(parser *p, pxf_expr_token at, const pxf_vector *outer,
                        const pxf_vector *test, bool wanted)
{
    if (test->size > 1)
        return pxf_expr_fail(&p->work, at,
                             "a condition must be a number, not %s; use any() or all(), or mix() "
                             "to choose by component",
                             pxf_vector_noun(test->size));
    const pxf_value zero = pxf_graph_const(p->work.g, 0);
    pxf_vector *narrowed = &p->names.guard;
    narrowed->lanes = PXF_MAX(outer->lanes, test->lanes);
    for (int32_t lane = 0; lane < narrowed->lanes; lane++) {
        const pxf_value held = pxf_vector_at(outer, lane, 0);
        narrowed->part[lane][0] = pxf_select(p->work.g, pxf_vector_at(test, lane, 0),
                                             wanted ? held : zero, wanted ? zero : held);
    }
    return PXF_OK;
}

/* --- Swizzles and indices --- */

/* A swizzle's letters are all of one set. */
static bool read_swizzle(pxf_expr_token token, uint8_t picked[PXF_MAX_COMPONENTS])
{
    static const char sets[][PXF_MAX_COMPONENTS + 1] = {"xyzw", "rgba", "stpq"};
    for (size_t set = 0; set < PXF_COUNT(sets) && token.length <= PXF_MAX_COMPONENTS; set++) {
        size_t known = 0;
        for (const char *at; known < token.length && (at = strchr(sets[set], token.bytes[known]));)
            picked[known++] = (uint8_t)(at - sets[set]);
        if (known == token.length)
            return true;
    }
    return false;
}

/* Reads what follows a '.' or a '['. */
static pxf_status parse_selector(parser *p, bool indexed, pxf_selection *one)
{
    const pxf_expr_token token = p->token;
    *one = (pxf_selection){.first = token, .size = 1};
    if (indexed) {
        if (token.kind != PXF_TOKEN_NUMBER || token.number != floor(token.number) ||
            token.number >= PXF_MAX_COMPONENTS)
            return expected(p, "an index: 0, 1, 2 or 3");
        one->picked[0] = (uint8_t)token.number;
    } else if (pxf_token_is(token, "v")) {
        one->samples = true;
    } else if (token.kind == PXF_TOKEN_NAME && read_swizzle(token, one->picked)) {
        one->size = (int32_t)token.length;
    } else {
        return expected(p, "up to four letters of one of xyzw, rgba and stpq");
    }
    for (int32_t k = 0; k < one->size; k++)
        one->reach = PXF_MAX(one->reach, one->picked[k] + 1);
    take(p);
    return indexed ? expect(p, ']') : PXF_OK;
}

static bool starts_selector(pxf_expr_token token)
{
    return pxf_token_is(token, ".") || pxf_token_is(token, "[");
}

/* Each further selector picks among the components that are picked so far. */
static pxf_status parse_selection(parser *p, pxf_selection *selection)
{
    *selection = (pxf_selection){0};
    while (starts_selector(p->token) && !selection->samples) {
        p->work.uses_news = true;
        pxf_selection one;
        PXF_TRY(parse_selector(p, pxf_token_is(take(p), "["), &one));
        if (!selection->size) {
            *selection = one;
            continue;
        }
        pxf_vector places = {.size = (uint8_t)selection->size, .lanes = 1};
        for (int32_t k = 0; k < selection->size; k++)
            places.part[0][k] = selection->picked[k];
        PXF_TRY(pxf_selection_apply(&p->work, &one, &places));
        selection->size = places.size;
        for (int32_t k = 0; k < selection->size; k++)
            selection->picked[k] = (uint8_t)places.part[0][k];
    }
    return PXF_OK;
}

/* --- Expressions --- */

static pxf_status parse_assignment(parser *p, pxf_vector *result);
static pxf_status parse_expression(parser *p, pxf_vector *result);

static pxf_status parse_call(parser *p, pxf_expr_token name, pxf_vector *result)
{
    pxf_vector operands[PXF_MAX_COMPONENTS + 1] = {0};
    int32_t count = 0;
    for (; !accept(p, ")"); count++) {
        if (count && !accept(p, ","))
            return expected(p, "',' or ')'");
        PXF_TRY(parse_assignment(p, &operands[PXF_MIN(count, PXF_MAX_COMPONENTS)]));
    }
    PXF_TRY(call(p, name, operands, count));
    *result = operands[0];
    return PXF_OK;
}

static bool is_increment(pxf_expr_token token)
{
    return pxf_token_is(token, "++") || pxf_token_is(token, "--");
}

/* A name with its selectors. `prefix` is the "++" or "--" before it, or NULL. */
static pxf_status parse_place(parser *p, const pxf_expr_token *prefix, pxf_vector *result)
{
    const pxf_expr_token name = take(p);
    pxf_selection selection;
    PXF_TRY(parse_selection(p, &selection));
    const bool updates =
        name.length == p->target.length && !memcmp(name.bytes, p->target.bytes, name.length);
    PXF_TRY(pxf_names_load(&p->names, name, &selection, updates, result));
    if (!prefix && !is_increment(p->token))
        return PXF_OK;
    pxf_expr_token mark = prefix ? *prefix : take(p);
    const pxf_vector one = pxf_vector_of(pxf_graph_const(p->work.g, 1));
    pxf_vector changed = *result;
    mark.length = 1;
    PXF_TRY(operate(p, mark, &changed, &one));
    if (prefix)
        *result = changed;
    return pxf_names_store(&p->names, name, &selection, changed);
}

static pxf_status parse_primary(parser *p, pxf_vector *result)
{
    if (p->token.kind == PXF_TOKEN_NUMBER) {
        *result = pxf_vector_of(pxf_graph_const(p->work.g, p->token.number));
        result->literal = true;
        result->number = take(p).number;
        return PXF_OK;
    }
    if (accept(p, "(")) {
        PXF_TRY(parse_expression(p, result));
        PXF_TRY(expect(p, ')'));
    } else if (p->token.kind != PXF_TOKEN_NAME) {
        return expected(p, "a number, a name or '('");
    } else if (pxf_token_is(p->next, "(")) {
        const pxf_expr_token name = take(p);
        take(p);
        PXF_TRY(parse_call(p, name, result));
    } else {
        return parse_place(p, NULL, result);
    }
    pxf_selection selection;
    PXF_TRY(parse_selection(p, &selection));
    return pxf_selection_apply(&p->work, &selection, result);
}

static pxf_status parse_unary(parser *p, pxf_vector *result)
{
    pxf_expr_token mark = p->token;
    if (is_increment(mark)) {
        take(p);
        return p->token.kind == PXF_TOKEN_NAME ? parse_place(p, &mark, result)
                                               : expected(p, "a name");
    }
    if (!accept(p, "-") && !accept(p, "+") && !accept(p, "!") && !accept(p, "~"))
        return parse_primary(p, result);
    PXF_TRY(descend(p));
    PXF_TRY(parse_unary(p, result));
    p->depth--;
    const bool literal = result->literal && pxf_token_is(mark, "-");
    const double number = -result->number;
    PXF_TRY(call(p, mark, result, 1));
    result->literal = literal;
    result->number = number;
    return PXF_OK;
}

static pxf_status parse_binary(parser *p, int32_t above, pxf_vector *result)
{
    PXF_TRY(parse_unary(p, result));
    while (pxf_token_precedence(p->token) > above) {
        const pxf_expr_token mark = take(p);
        const pxf_vector outer = p->names.guard;
        pxf_vector right;
        if (pxf_token_is(mark, "&&") || pxf_token_is(mark, "||"))
            PXF_TRY(guard(p, mark, &outer, result, pxf_token_is(mark, "&&")));
        PXF_TRY(parse_binary(p, pxf_token_precedence(mark), &right));
        p->names.guard = outer;
        PXF_TRY(operate(p, mark, result, &right));
    }
    return PXF_OK;
}

static pxf_status parse_conditional(parser *p, pxf_vector *result)
{
    PXF_TRY(parse_binary(p, 0, result));
    const pxf_expr_token mark = p->token;
    if (!accept(p, "?"))
        return PXF_OK;
    const pxf_vector outer = p->names.guard;
    pxf_vector operands[3] = {*result};
    PXF_TRY(guard(p, mark, &outer, result, true));
    PXF_TRY(parse_expression(p, &operands[1]));
    PXF_TRY(expect(p, ':'));
    PXF_TRY(guard(p, mark, &outer, result, false));
    PXF_TRY(parse_assignment(p, &operands[2]));
    p->names.guard = outer;
    PXF_TRY(call(p, mark, operands, 3));
    *result = operands[0];
    return PXF_OK;
}

static bool is_assignment(pxf_expr_token token)
{
    return token.kind == PXF_TOKEN_MARK && token.bytes[token.length - 1] == '=' &&
           !pxf_token_precedence(token);
}

/* Whether a name, any selectors and an assignment's mark are next. */
static bool starts_store(const parser *p)
{
    if (p->token.kind != PXF_TOKEN_NAME)
        return false;
    pxf_expr_token token = p->next;
    while (starts_selector(token))
        for (int32_t left = pxf_token_is(token, "[") ? 3 : 2; left > 0; left--)
            token = after(p, token);
    return is_assignment(token);
}

static pxf_status parse_store(parser *p, pxf_vector *result)
{
    const pxf_expr_token name = take(p);
    pxf_selection selection;
    PXF_TRY(parse_selection(p, &selection));
    if (!is_assignment(p->token))
        return expected(p, "'='");
    pxf_expr_token mark = take(p), outer = p->target;
    p->target = name;
    PXF_TRY(parse_assignment(p, result));
    p->target = outer;
    if (--mark.length) {
        const pxf_vector right = *result;
        PXF_TRY(pxf_names_load(&p->names, name, &selection, true, result));
        PXF_TRY(operate(p, mark, result, &right));
    }
    return pxf_names_store(&p->names, name, &selection, *result);
}

static pxf_status parse_assignment(parser *p, pxf_vector *result)
{
    PXF_TRY(descend(p));
    PXF_TRY(starts_store(p) ? parse_store(p, result) : parse_conditional(p, result));
    p->depth--;
    return is_assignment(p->token) ? fail_at(p, p->token, "only a name can be assigned to")
                                   : PXF_OK;
}

/* Operands with commas between them. Nothing takes a statement's last value either. */
static pxf_status parse_sequence(parser *p, bool is_statement, pxf_vector *result)
{
    pxf_expr_token *idle = &p->names.script->idle;
    for (bool more = true; more;) {
        pxf_expr_token operand = p->token;
        const size_t before = p->names.assignments;
        PXF_TRY(parse_assignment(p, result));
        operand.length = (size_t)(p->taken_end - operand.bytes);
        more = accept(p, ",");
        if ((more || is_statement) && p->names.assignments == before && !idle->length)
            *idle = operand;
    }
    return PXF_OK;
}

static pxf_status parse_expression(parser *p, pxf_vector *result)
{
    return parse_sequence(p, false, result);
}

/* --- Statements --- */

static pxf_status parse_statement(parser *p);

static pxf_status parse_block(parser *p)
{
    const size_t outer_count = p->names.count;
    while (p->token.kind != PXF_TOKEN_END && !pxf_token_is(p->token, "}"))
        PXF_TRY(parse_statement(p));
    pxf_names_leave(&p->names, outer_count);
    return expect(p, '}');
}

static pxf_status parse_if(parser *p)
{
    const pxf_vector outer = p->names.guard;
    pxf_vector test;
    PXF_TRY(expect(p, '('));
    const pxf_expr_token first = p->token;
    PXF_TRY(parse_expression(p, &test));
    PXF_TRY(expect(p, ')'));
    PXF_TRY(guard(p, first, &outer, &test, true));
    PXF_TRY(parse_statement(p));
    PXF_TRY(guard(p, first, &outer, &test, false));
    if (accept(p, "else"))
        PXF_TRY(parse_statement(p));
    p->names.guard = outer;
    return PXF_OK;
}

/* How many components a type has; 0 for any other token. */
static int32_t type_size(pxf_expr_token token)
{
    static const char *const types[][2] = {
        {"float", "bool"}, {"vec2", "bvec2"}, {"vec3", "bvec3"}, {"vec4", "bvec4"}};
    for (size_t i = 0; i < PXF_COUNT(types); i++)
        if (pxf_token_is(token, types[i][0]) || pxf_token_is(token, types[i][1]))
            return (int32_t)i + 1;
    return 0;
}

static pxf_status parse_declarations(parser *p)
{
    p->work.uses_news |= !pxf_token_is(p->token, "float");
    const int32_t size = type_size(take(p));
    do {
        if (p->token.kind != PXF_TOKEN_NAME)
            return expected(p, "a name");
        const pxf_expr_token name = take(p);
        pxf_vector value = pxf_vector_of(pxf_graph_const(p->work.g, 0));
        if (accept(p, "="))
            PXF_TRY(parse_assignment(p, &value));
        PXF_TRY(pxf_names_declare(&p->names, name, size, value));
    } while (accept(p, ","));
    return PXF_OK;
}

static pxf_status parse_effect(parser *p)
{
    const pxf_expr_token first = p->token;
    const size_t before = p->names.assignments;
    pxf_vector ignored;
    if (pxf_token_is(p->next, "(") && (pxf_token_is(first, "for") || pxf_token_is(first, "while")))
        return fail_at(p, first, "there are no loops here; use a `kernel`");
    if (first.kind == PXF_TOKEN_NAME && p->next.kind == PXF_TOKEN_NAME)
        return fail_at(p, first,
                       "the types are float, vec2, vec3 and vec4, and a variable needs none");
    PXF_TRY(parse_sequence(p, true, &ignored));
    if (p->names.assignments == before)
        return fail_at(p, first, "this has no effect: assign it, as in \"r = ...\"");
    return PXF_OK;
}

static pxf_status parse_simple_statement(parser *p)
{
    if (pxf_token_is(p->token, "const") && type_size(p->next))
        take(p);
    if (p->next.kind == PXF_TOKEN_NAME && type_size(p->token))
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
    const pxf_expr_token first = p->token;
    pxf_vector result;
    PXF_TRY(parse_conditional(p, &result));
    if (p->token.kind != PXF_TOKEN_END)
        return expected(p, "an operator");
    if (result.size > 1)
        return pxf_expr_fail(&p->work, first, "this is %s, and must be a number",
                             pxf_vector_noun(result.size));
    *p->formula = result.part[0][0];
    return PXF_OK;
}

static pxf_status parse_text(parser *p)
{
    PXF_TRY(pxf_names_open(&p->names, !p->formula));
    if (p->formula)
        return parse_formula(p);
    while (p->token.kind != PXF_TOKEN_END)
        PXF_TRY(parse_statement(p));
    return PXF_OK;
}

static pxf_status run(pxf_graph *graph, pxf_expr_script *script, pxf_value *formula,
                      pxf_error *error)
{
    if (script->length > PXF_MAX_EXPR_BYTES)
        return pxf_fail(error, PXF_ERROR_CHAIN, "the text may have at most %d bytes",
                        PXF_MAX_EXPR_BYTES);
    parser p = {.work = {.g = graph, .blamed = script->text, .error = error},
                .names = {.work = &p.work, .script = script},
                .end = script->text + script->length,
                .formula = formula};
    p.token = pxf_token_read(script->text, p.end);
    p.next = after(&p, p.token);
    const pxf_status status = parse_text(&p);
    script->uses_news = p.work.uses_news;
    script->blamed = (size_t)(p.work.blamed - script->text);
    pxf_arena_free(&p.names.arena);
    return status;
}

pxf_status pxf_expr_run(pxf_graph *graph, pxf_expr_script *script, pxf_error *error)
{
    return run(graph, script, NULL, error);
}

pxf_status pxf_expr_formula(pxf_graph *graph, const char *text, size_t length,
                            const pxf_expr_variable *variables, size_t variable_count,
                            pxf_value *result, size_t *blamed, pxf_error *error)
{
    pxf_expr_script script = {
        .text = text, .length = length, .variables = variables, .variable_count = variable_count};
    const pxf_status status = run(graph, &script, result, error);
    *blamed = script.blamed;
    return status;
}

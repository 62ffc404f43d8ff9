/* A formula is read by the parser of `expr`, so that the two have one language. */
#include "chain/arithmetic.h"

#include "base/draws.h"
#include "base/nearest.h"
#include "filters/expr_parser.h"
#include "filters/expr_token.h"
#include "plan/plan.h"
#include "plan/scalar.h"

#include <string.h>

/* An input is a variable's index, or one of these. */
enum { WIDTH = -1, HEIGHT = -2, TIME = -3, FRAME = -4, PI = -5, YES = -6, NO = -7, UNKNOWN = -8 };

static const struct {
    const char *name;
    uint32_t uses;
} built_in[] = {
    {"width", PXF_USES_SIZE},
    {"height", PXF_USES_SIZE},
    {"time", PXF_USES_CLOCK},
    {"frame", PXF_USES_CLOCK},
    {"pi", 0},
    {"true", 0},
    {"false", 0},
};

typedef struct pxf_arithmetic {
    pxf_scalar_code code;
    int32_t *inputs, input_count; /* the code's first uniforms; the rest are its draws */
    double *uniforms;
    uint32_t uses;
} pxf_arithmetic;

static int32_t find_input(const pxf_scope *scope, const char *name, size_t length)
{
    const int32_t variable = pxf_step_find_variable(scope->variables, name, length);
    for (int32_t i = 0; variable < 0 && i < (int32_t)PXF_COUNT(built_in); i++)
        if (pxf_scan_equal(name, length, built_in[i].name))
            return -1 - i;
    return variable < 0 ? UNKNOWN : variable;
}

bool pxf_arithmetic_knows(const pxf_scope *scope, const char *name, size_t length,
                          pxf_nearest *nearest)
{
    if (find_input(scope, name, length) != UNKNOWN)
        return true;
    for (int32_t i = 0; i < scope->variables->param_count; i++) {
        const char *known = scope->variables->params[i].info.name;
        pxf_nearest_offer(nearest, known, strlen(known));
    }
    for (size_t i = 0; i < PXF_COUNT(built_in); i++)
        if (built_in[i].uses)
            pxf_nearest_offer(nearest, built_in[i].name, strlen(built_in[i].name));
    return false;
}

static pxf_status refuse_name(const pxf_scope *scope, pxf_expr_token name, pxf_error *error)
{
    pxf_nearest nearest = {.wanted = name.bytes, .length = name.length};
    pxf_arithmetic_knows(scope, name.bytes, name.length, &nearest);
    pxf_text message = {0};
    pxf_text_add(&message, "unknown name ");
    pxf_text_cite(&message, name.bytes, name.length);
    if (!pxf_nearest_suggest(&nearest, &message))
        pxf_text_add(&message, "; there are the chain's variables, width, height, time and frame");
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

typedef struct compilation {
    const pxf_scope *scope;
    pxf_arithmetic *formula;
    pxf_arena *arena, scratch;
    pxf_graph *graph;
    pxf_expr_variable *names; /* one for each input */
} compilation;

static pxf_status add_input(compilation *c, pxf_expr_token name, pxf_error *error)
{
    pxf_arithmetic *formula = c->formula;
    const int32_t input = find_input(c->scope, name.bytes, name.length);
    const size_t count = (size_t)formula->input_count;
    if (input == UNKNOWN)
        return refuse_name(c->scope, name, error);
    for (size_t i = 0; i < count; i++)
        if (formula->inputs[i] == input)
            return PXF_OK;
    formula->inputs = pxf_arena_grow(c->arena, formula->inputs, count, sizeof *formula->inputs);
    c->names = pxf_arena_grow(&c->scratch, c->names, count, sizeof *c->names);
    if (!formula->inputs || !c->names)
        return pxf_fail_memory(error, "a value");
    formula->inputs[formula->input_count++] = input;
    formula->uses |= input < 0 ? built_in[-1 - input].uses : PXF_USES_VARIABLES;
    c->names[count] = (pxf_expr_variable){
        .name = name.bytes, .length = name.length, .value = pxf_graph_uniform(c->graph, 0)};
    return PXF_OK;
}

static pxf_status compile(compilation *c, const char *text, size_t *blamed, pxf_error *error)
{
    pxf_arithmetic *formula = c->formula;
    const size_t length = strlen(text);
    pxf_expr_token token = pxf_token_read(text, text + length);
    while (token.kind != PXF_TOKEN_END && token.kind != PXF_TOKEN_BAD &&
           length <= PXF_MAX_EXPR_BYTES) {
        const pxf_expr_token next = pxf_token_read(token.bytes + token.length, text + length);
        *blamed = (size_t)(token.bytes - text);
        if (token.kind == PXF_TOKEN_NAME && !pxf_token_is(next, "("))
            PXF_TRY(add_input(c, token, error));
        token = next;
    }
    pxf_value result;
    PXF_TRY(pxf_expr_formula(c->graph, text, length, c->names, (size_t)formula->input_count,
                             &result, blamed, error));
    if (pxf_graph_extract(c->graph, result, c->arena, &formula->code))
        formula->uniforms =
            pxf_arena_alloc(c->arena, (size_t)formula->code.uniform_count + 1, sizeof(double));
    if (formula->code.uniform_count > formula->input_count)
        formula->uses |= PXF_USES_DRAWS;
    formula->uses |= PXF_USES_ARITHMETIC;
    return formula->uniforms ? PXF_OK : pxf_fail_memory(error, "a value");
}

pxf_status pxf_arithmetic_compile(pxf_scope *scope, pxf_setting *value, pxf_arena *arena,
                                  size_t *blamed, pxf_error *error)
{
    static const pxf_policy any_back_end;
    compilation c = {.scope = scope,
                     .formula = pxf_arena_alloc(arena, 1, sizeof *c.formula),
                     .arena = arena,
                     .graph = pxf_graph_create(&any_back_end)};
    const double *number = pxf_arena_alloc(arena, 1, sizeof *number);
    *blamed = 0;
    const pxf_status status = c.formula && c.graph && number
                                  ? compile(&c, value->text, blamed, error)
                                  : pxf_fail_memory(error, "a value");
    pxf_graph_destroy(c.graph);
    pxf_arena_free(&c.scratch);
    PXF_TRY(status);
    value->form = PXF_FORM_FORMULA;
    value->formula = c.formula;
    value->numbers = number;
    value->count = 1;
    value->uses = c.formula->uses;
    scope->uses |= value->uses;
    return PXF_OK;
}

int32_t pxf_arithmetic_variable(const pxf_arithmetic *formula, int32_t index)
{
    for (int32_t i = 0; i < formula->input_count; i++)
        if (formula->inputs[i] >= 0 && index-- == 0)
            return formula->inputs[i];
    return -1;
}

/* `end` is 0 or 1 for one of the `ends`, and -1 for the number itself. */
static double input_number(const pxf_site *site, int32_t input, int32_t end)
{
    const pxf_clock *clock = &site->scope->moment.clock;
    const double known[] = {
        site->width, site->height, clock->time, (double)clock->frame, M_PI, 1, 0};
    if (input < 0)
        return known[-1 - input];
    const pxf_setting *variable = &site->scope->variables->values[input];
    return end >= 0 && variable->formula ? variable->ends[end] : variable->numbers[0];
}

static double run(const pxf_arithmetic *formula, pxf_site *site, int32_t end)
{
    for (int32_t i = 0; i < formula->code.uniform_count; i++)
        formula->uniforms[i] = i < formula->input_count
                                   ? input_number(site, formula->inputs[i], end)
                               : end < 0 ? pxf_site_draw(site)
                                         : end;
    return pxf_scalar_run(&formula->code, formula->uniforms);
}

double pxf_arithmetic_compute(pxf_setting *value, pxf_site *site)
{
    const pxf_arithmetic *formula = value->formula;
    value->uses = formula->uses;
    for (int32_t i = 0; i < formula->input_count; i++)
        if (formula->inputs[i] >= 0)
            value->uses |= site->scope->variables->values[formula->inputs[i]].uses;
    const double number = run(formula, site, -1);
    for (int32_t end = 0; end < 2; end++)
        value->ends[end] = value->uses & PXF_USES_DRAWS ? run(formula, site, end) : number;
    return number;
}

uint64_t pxf_site_place(int32_t step, const char *name)
{
    return pxf_scramble(pxf_hash(PXF_HASH_SEED, name, strlen(name)) + (uint64_t)step);
}

double pxf_site_draw(pxf_site *site)
{
    const pxf_moment *moment = &site->scope->moment;
    return pxf_draw(moment->seed, moment->index, site->place++);
}

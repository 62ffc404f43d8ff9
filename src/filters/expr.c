#include "filters/expr_parser.h"
#include "filters/maths.h"
#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT, FIRST_NAMED };

static const pxf_param params[] = {
    [TEXT] = PXF_PARAM("text", TEXT,
                       "The statements. Any name=value after it is a live number, or a picture of "
                       "the same size, that they can use.",
                       .required = true),
};

/* What `check` has learnt of the text. */
typedef struct study {
    bool done;
    uint32_t own;
} study;

static bool mentions(const char *text, const char *name)
{
    const char *end = text + strlen(text);
    pxf_expr_token token = pxf_token_read(text, end);
    while (token.kind != PXF_TOKEN_END && token.kind != PXF_TOKEN_BAD && !pxf_token_is(token, name))
        token = pxf_token_read(token.bytes + token.length, end);
    return pxf_token_is(token, name);
}

static pxf_status declare(pxf_step *step, const char *name, const pxf_setting *value,
                          pxf_error *error)
{
    if (!pxf_token_is_whole_name(name))
        return pxf_step_fail(
            step, -1, error,
            "a value's name must be letters, digits and '_', and start with no digit");
    const pxf_param number = PXF_PARAM(name, NUMBER, "A value that the text names.",
                                       .required = true, .live = true, PXF_SLIDER(0, 1));
    const pxf_param picture =
        PXF_PARAM(name, IMAGE, "A picture that the text names.", .required = true);
    const bool is_picture =
        value->form == PXF_FORM_WORD ? value->text[0] == '$' : pxf_setting_is_picture(value);
    return pxf_step_declare(step, is_picture ? &picture : &number, error);
}

static pxf_status open_expr(pxf_step *step, pxf_error *error)
{
    for (int32_t i = 0; i < step->other_key_count; i++) {
        const char *name = step->other_keys[i];
        if (strcmp(name, PXF_CHANCE) != 0 || mentions(step->values[TEXT].text, name))
            PXF_TRY(declare(step, name, &step->other_values[i], error));
    }
    step->state = pxf_arena_alloc(&step->arena, 1, sizeof(study));
    return step->state ? PXF_OK : pxf_fail_memory(error, "the text");
}

static pxf_expr_variable variable(const char *name, pxf_value value)
{
    return (pxf_expr_variable){.name = name, .length = strlen(name), .value = value};
}

static void read_rgba(pxf_graph *g, pxf_picture picture, pxf_value rgba[PXF_MAX_CHANNELS])
{
    pxf_picture_to_rgb(&picture);
    pxf_picture_add_alpha(g, &picture);
    memcpy(rgba, picture.channel, sizeof picture.channel);
}

/* The colours of RGB may be one value, as after a step that `chance` has left out. Whether the
 * result is gray must not depend on that. */
static void tell_colours_apart(pxf_graph *g, pxf_picture *picture)
{
    pxf_value *colour = picture->channel;
    for (int32_t c = 1; c < picture->colours; c++)
        if (colour[c] == colour[0] || colour[c] == colour[c - 1])
            colour[c] = pxf_add(g, colour[c], pxf_graph_uniform(g, 0));
}

/* Without the chain's `pictures`, the step's input stands in for each. */
static pxf_status bind_named(const pxf_lowering *l, int32_t param, pxf_expr_variable *named,
                             pxf_error *error)
{
    const pxf_param_info *info = &l->step->params[param].info;
    const bool is_picture = info->kind == PXF_PARAM_IMAGE;
    *named = variable(info->name, is_picture ? 0 : pxf_live(l, param));
    named->is_picture = is_picture;
    if (!is_picture)
        return PXF_OK;
    pxf_picture picture = *l->picture;
    if (l->pictures)
        PXF_TRY(pxf_step_picture(l, param, -1, &picture, error));
    if (l->picture->colours == 1)
        tell_colours_apart(l->graph, &picture);
    read_rgba(l->graph, picture, named->rgba);
    return pxf_step_match_size(l, param, -1, &picture, l->picture, error);
}

/* In a draft, the text still sees the places of the exact picture. */
static pxf_value place_along(const pxf_lowering *l, pxf_op axis)
{
    pxf_graph *g = l->graph;
    const pxf_value place = pxf_graph_op0(g, axis);
    return l->scale > 0 ? pxf_floor(g, pxf_mul(g, pxf_plus(g, place, 0.5),
                                               pxf_graph_uniform(g, 1 / l->scale)))
                        : place;
}

static pxf_status run(const pxf_lowering *l, pxf_expr_script *script, pxf_error *error)
{
    pxf_graph *g = l->graph;
    pxf_step *step = l->step;
    const pxf_value width = pxf_graph_uniform(g, l->picture->width / pxf_lowering_scale(l)),
                    height = pxf_graph_uniform(g, l->picture->height / pxf_lowering_scale(l));
    const pxf_expr_variable ours[] = {
        variable("x", place_along(l, PXF_OP_X)),
        variable("y", place_along(l, PXF_OP_Y)),
        variable("width", width),
        variable("height", height),
        variable("time", pxf_graph_op0(g, PXF_OP_TIME)),
        variable("frame", pxf_graph_op0(g, PXF_OP_FRAME)),
        variable("pi", pxf_graph_const(g, M_PI)),
        variable("true", pxf_graph_const(g, 1)),
        variable("false", pxf_graph_const(g, 0)),
    };
    const study *known = step->state;
    size_t count = PXF_COUNT(ours);
    pxf_expr_variable *variables = calloc(count + (size_t)step->param_count, sizeof *variables);
    if (!variables)
        return pxf_fail_memory(error, "variables");
    memcpy(variables, ours, sizeof ours);
    pxf_status status = PXF_OK;
    for (int32_t i = FIRST_NAMED; status == PXF_OK && i < step->param_count; i++)
        status = bind_named(l, i, &variables[count++], error);
    *script = (pxf_expr_script){.text = step->values[TEXT].text,
                                .length = strlen(step->values[TEXT].text),
                                .variables = variables,
                                .variable_count = count,
                                .step = step,
                                .own = known->own};
    read_rgba(g, *l->picture, script->pixel);
    if (status == PXF_OK) {
        status = (known->done ? pxf_expr_run : pxf_expr_study)(g, script, error);
        if (status != PXF_OK) {
            step->blamed = TEXT;
            step->blamed_offset = (ptrdiff_t)script->blamed;
        }
    }
    free(variables);
    return status;
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_expr_script script;
    PXF_TRY(run(l, &script, error));
    pxf_picture *picture = l->picture;
    const pxf_value *pixel = script.pixel;
    /* The graph shares equal expressions, so lanes that read only gray end as one value. */
    const bool gray = picture->colours == 1 && pixel[0] == pixel[1] && pixel[0] == pixel[2] &&
                      (script.assigned & ~(uint32_t)PXF_EXPR_ALPHA) == PXF_EXPR_SAMPLES;
    memcpy(picture->channel, pixel, sizeof picture->channel);
    picture->colours = 3;
    picture->alpha |= (script.assigned & PXF_EXPR_ALPHA) != 0;
    if (gray)
        pxf_picture_to_gray(picture, pixel[0]);
    return PXF_OK;
}

static void give_notices(pxf_step *step, const pxf_expr_script *script)
{
    if (script->idle.length) {
        pxf_text cited = {0};
        pxf_text_cite(&cited, script->idle.bytes, script->idle.length);
        pxf_step_notify(
            step, TEXT, PXF_NOTICE_RESULT,
            "expr: %s has no effect; a comma separates expressions, so write a fraction "
            "as 0.5 and a vector as vec3(...)",
            pxf_text_string(&cited));
        pxf_text_free(&cited);
    }
    const uint32_t unread = script->taken & ~script->read;
    if (unread)
        pxf_step_notify(
            step, TEXT, PXF_NOTICE_RESULT,
            "expr: assigning %s has no effect; here it is a local variable, since it is "
            "set first and other names set the pixel; write rgb = vec3(...)",
            unread & PXF_EXPR_V     ? "v"
            : unread & PXF_EXPR_RGB ? "rgb"
                                    : "rgba");
}

/* Finds the text's mistakes by lowering it over gray. No live value can add one. */
static pxf_status check(pxf_step *step, pxf_error *error)
{
    study *known = step->state;
    if (known->done)
        return PXF_OK;
    for (int32_t i = FIRST_NAMED; i < step->param_count; i++)
        if (step->params[i].info.kind == PXF_PARAM_NUMBER)
            pxf_step_fit_slider(step, i);
    static const pxf_policy any_back_end;
    pxf_graph *graph = pxf_graph_create(&any_back_end);
    if (!graph)
        return pxf_fail_memory(error, "the text");
    const pxf_image shape = {.width = 1, .height = 1, .layout = PXF_GRAY};
    pxf_graph_begin_step(graph, step->filter->info.name, -1, -1);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    pxf_expr_script script;
    const pxf_status status =
        run(&(pxf_lowering){.step = step, .graph = graph, .picture = &picture, .input = &shape},
            &script, error);
    pxf_graph_destroy(graph);
    PXF_TRY(status);
    *known = (study){true, script.own};
    step->mixes_colours = script.assigned != PXF_EXPR_SAMPLES;
    give_notices(step, &script);
    return PXF_OK;
}

const pxf_filter pxf_filter_expr = {
    .info = {"expr", "colour", "Computes each pixel by a formula",
             "Statements run in order over `r`, `g`, `b` and `a`, which are also `rgb` and `rgba`; "
             "`v` is each colour sample in turn. They may read `x`, `y`, `width`, `height`, "
             "`time`, `frame`, `pi`, the chain's variables and other pictures, as in `expr(\"v -= "
             "dark.v\", dark=$dark)`. They have C's operators, `if` and `else`, local variables, "
             "and GLSL's vectors and functions; every number is a float. The result is RGB, but a "
             "text that assigns only `v` keeps gray gray. It has alpha if the input has it or the "
             "text assigns it.",
             "expr(\"rgb *= 1 - dim * length(vec2(x / width, y / height) - 0.5)\", dim=1.3)"},
    PXF_PARAMS(params),
    .open = open_expr,
    .check = check,
    .lower = lower,
    .mixes_colours = true,
};

#include "filters/expr_parser.h"
#include "filters/expr_token.h"
#include "filters/maths.h"
#include "plan/plan.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT, FIRST_NAMED };

static const pxf_param params[] = {
    [TEXT] = PXF_PARAM(
        "text", TEXT, "The statements. Any name=value after it is a live number that they can use.",
        .required = true),
};

static pxf_status declare(pxf_step *step, const char *name, pxf_error *error)
{
    size_t length = strlen(name);
    pxf_expr_token token = pxf_token_read(name, name + length);
    if (token.kind != PXF_TOKEN_NAME || token.length != length)
        return pxf_step_fail(
            step, -1, error,
            "a value's name must be letters, digits and '_', and start with no digit");
    pxf_param named = PXF_PARAM(name, NUMBER, "A value that the text names.", .required = true,
                                .live = true, PXF_SLIDER(0, 1));
    return pxf_step_declare(step, &named, error);
}

static pxf_status open_expr(pxf_step *step, pxf_error *error)
{
    for (int32_t i = 0; i < step->other_key_count; i++)
        PXF_TRY(declare(step, step->other_keys[i], error));
    return PXF_OK;
}

static pxf_expr_variable variable(const char *name, pxf_value value)
{
    return (pxf_expr_variable){.name = name, .length = strlen(name), .value = value};
}

static pxf_status lower(const pxf_lowering *l, pxf_error *error)
{
    pxf_graph *g = l->graph;
    pxf_step *step = l->step;
    pxf_picture *picture = l->picture;
    pxf_picture_to_rgb(picture);
    pxf_value width = pxf_graph_uniform(g, picture->width),
              height = pxf_graph_uniform(g, picture->height);
    const pxf_expr_variable ours[] = {
        variable("r", picture->channel[0]),
        variable("g", picture->channel[1]),
        variable("b", picture->channel[2]),
        variable("a", pxf_picture_alpha(g, picture)),
        variable("x", pxf_graph_op0(g, PXF_OP_X)),
        variable("y", pxf_graph_op0(g, PXF_OP_Y)),
        variable("width", width),
        variable("height", height),
        variable("time", pxf_graph_op0(g, PXF_OP_TIME)),
        variable("frame", pxf_graph_op0(g, PXF_OP_FRAME)),
        variable("pi", pxf_graph_const(g, M_PI)),
        variable("true", pxf_graph_const(g, 1)),
        variable("false", pxf_graph_const(g, 0)),
    };
    size_t count = PXF_COUNT(ours), blamed;
    pxf_expr_variable *variables = calloc(count + (size_t)step->param_count, sizeof *variables);
    if (!variables)
        return pxf_fail_memory(error, "variables");
    memcpy(variables, ours, sizeof ours);
    for (int32_t i = FIRST_NAMED; i < step->param_count; i++)
        variables[count++] = variable(step->params[i].info.name, pxf_live(l, i));
    const char *text = step->values[TEXT].text;
    pxf_status status = pxf_expr_run(g, text, strlen(text), variables, count, &blamed, error);
    for (int32_t c = 0; c < PXF_MAX_CHANNELS; c++)
        picture->channel[c] = variables[c].value;
    picture->alpha |= variables[3].assigned;
    free(variables);
    if (status != PXF_OK) {
        step->blamed = TEXT;
        step->blamed_offset = (ptrdiff_t)blamed;
    }
    return status;
}

/* A slider reaches twice as far as the value that it started with. */
static void fit_sliders(pxf_step *step)
{
    for (int32_t i = FIRST_NAMED; i < step->param_count; i++) {
        pxf_param_info *info = &step->params[i].info;
        double value = pxf_step_number(step, i);
        info->slider_max = fmin(fmax(1, 2 * fabs(value)), info->max);
        info->slider_min = value < 0 ? -info->slider_max : 0;
    }
}

/* Finds the text's mistakes by lowering it once. No live value can add one, so `state` only marks
 * that this is done. */
static pxf_status check(pxf_step *step, pxf_error *error)
{
    if (step->state)
        return PXF_OK;
    step->state = step;
    fit_sliders(step);
    static const pxf_policy any_back_end;
    pxf_graph *graph = pxf_graph_create(&any_back_end);
    if (!graph)
        return pxf_fail_memory(error, "the text");
    const pxf_image shape = {.width = 1, .height = 1};
    pxf_graph_begin_step(graph, step->filter->info.name);
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    pxf_status status = lower(&(pxf_lowering){step, graph, &picture, &shape, NULL, false}, error);
    pxf_graph_destroy(graph);
    return status;
}

const pxf_filter pxf_filter_expr = {
    .info = {"expr", "colour", "Computes each pixel by a formula",
             "Statements run in order over `r`, `g`, `b` and `a`, and may read `x`, `y`, `width`, "
             "`height`, `time`, `frame` and `pi`. They have C's operators, `if` and `else`, local "
             "variables, and GLSL's scalar functions; every value is a float. The result is RGB, "
             "with alpha if the input has it or the text assigns `a`. It fuses as any other filter "
             "does.",
             "expr(\"k = 1 - dim * hypot(x / width - 0.5, y / height - 0.5); r *= k; g *= k; b *= "
             "k\", dim=1.3)"},
    PXF_PARAMS(params),
    .open = open_expr,
    .check = check,
    .lower = lower,
    .mixes_colours = true,
};

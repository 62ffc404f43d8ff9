#include "chain/variables.h"

#include "chain/caret.h"
#include "chain/setting.h"
#include "filters/expr_functions.h"
#include "filters/expr_token.h"

#include <stdlib.h>
#include <string.h>

static const pxf_filter variables_filter = {.info.name = "variables"};

pxf_link *pxf_variables_create(pxf_scope *scope)
{
    pxf_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    pxf_step_init(&link->step, &variables_filter, NULL, NULL, NULL);
    link->step.variables = scope->variables = &link->step;
    link->scope = scope;
    return link;
}

void pxf_variables_truncate(pxf_link *variables, int32_t count)
{
    variables->value_count = variables->step.param_count = count;
}

static pxf_status declare(pxf_link *link, const char *name, pxf_error *error)
{
    pxf_step *step = &link->step;
    const size_t length = strlen(name), count = (size_t)step->param_count;
    if (!pxf_token_is_whole_name(name))
        return pxf_fail(
            error, PXF_ERROR_CHAIN,
            "a variable's name must be letters, digits and '_', and start with no digit");
    if (pxf_step_find_variable(step, name, length) >= 0)
        return pxf_fail(error, PXF_ERROR_CHAIN, "%s is defined twice", name);
    if (count == PXF_MAX_NAMES)
        return pxf_fail(error, PXF_ERROR_CHAIN, "a chain may have at most %d variables",
                        PXF_MAX_NAMES);
    pxf_arena *edits = pxf_arena_grow(&step->arena, link->edits, count, sizeof *edits);
    if (!edits)
        return pxf_fail_memory(error, "a variable");
    link->edits = edits;
    const pxf_param param =
        PXF_PARAM(name, NUMBER, "A variable of the chain.", .required = true, .live = true);
    PXF_TRY(pxf_step_declare(step, &param, error));
    link->value_count++;
    return PXF_OK;
}

/* Without its "$", a picture's statement looks like a variable's. */
static bool starts_with_filter(const pxf_setting *value)
{
    if (value->form != PXF_FORM_WORD && value->form != PXF_FORM_FORMULA)
        return false;
    const pxf_expr_token first = pxf_token_read(value->text, value->text + strlen(value->text));
    for (size_t i = 0; pxf_function_at(i); i++)
        if (pxf_token_is(first, pxf_function_at(i)->name))
            return false;
    for (int32_t i = 0; pxf_filter_at(i); i++)
        if (pxf_token_is(first, pxf_filter_at(i)->name))
            return true;
    return value->text[0] == '$';
}

static pxf_status define(pxf_link *link, int32_t index, const pxf_written *written, size_t *blamed,
                         pxf_error *error)
{
    pxf_step *step = &link->step;
    pxf_setting *value = &step->values[index];
    const pxf_status status = pxf_setting_check(&step->params[index], &written->value, link->scope,
                                                NULL, &step->arena, value, error);
    *blamed = value->at;
    if (status != PXF_ERROR_CHAIN || !starts_with_filter(&written->value))
        return status;
    *blamed = written->at;
    return pxf_fail(error, PXF_ERROR_CHAIN, "a variable is a number; to name a picture, write $%s",
                    written->name);
}

static pxf_status add(pxf_link *link, const pxf_script *script, size_t *blamed, pxf_error *error)
{
    pxf_step *step = &link->step;
    const int32_t first = step->param_count;
    for (int32_t i = 0; i < script->variable_count; i++) {
        *blamed = script->variables[i].at;
        PXF_TRY(declare(link, script->variables[i].name, error));
    }
    for (int32_t i = 0; i < script->variable_count; i++)
        PXF_TRY(define(link, first + i, &script->variables[i], blamed, error));
    pxf_site site = pxf_link_trial_site(link);
    const pxf_status status = pxf_variables_compute(link, &site, error);
    if (status != PXF_OK && step->blamed >= first)
        *blamed = script->variables[step->blamed - first].value.at;
    for (int32_t i = first; status == PXF_OK && i < step->param_count; i++)
        pxf_step_fit_slider(step, i);
    return status;
}

pxf_status pxf_variables_add(pxf_link *variables, const pxf_script *script, pxf_chain_source source,
                             pxf_error *error)
{
    size_t blamed = 0;
    const pxf_status status =
        script->variable_count ? add(variables, script, &blamed, error) : PXF_OK;
    if (status == PXF_ERROR_CHAIN)
        pxf_caret_point(error, source, blamed);
    return status;
}

enum { WAITING, OPEN, DONE };

static pxf_status compute(pxf_step *step, int32_t index, uint8_t *states, pxf_site *site,
                          pxf_error *error)
{
    pxf_setting *value = &step->values[index];
    const char *name = step->params[index].info.name;
    if (!value->formula || states[index] == DONE)
        return PXF_OK;
    states[index] = OPEN;
    for (int32_t i = 0, read; (read = pxf_arithmetic_variable(value->formula, i)) >= 0; i++) {
        if (read == index)
            return pxf_step_fail(step, index, error, "%s is defined by itself", name);
        if (states[read] == OPEN)
            return pxf_step_fail(step, index, error,
                                 "%s and %s are defined by each other, in a circle",
                                 step->params[read].info.name, name);
        PXF_TRY(compute(step, read, states, site, error));
    }
    states[index] = DONE;
    site->place = pxf_site_place(PXF_VARIABLES, name);
    const pxf_status status = pxf_setting_compute(&step->params[index], value, site, error);
    if (status != PXF_OK)
        step->blamed = index;
    return status;
}

pxf_status pxf_variables_compute(pxf_link *variables, pxf_site *site, pxf_error *error)
{
    uint8_t states[PXF_MAX_NAMES];
    memset(states, WAITING, (size_t)variables->step.param_count);
    for (int32_t i = 0; i < variables->step.param_count; i++)
        PXF_TRY(compute(&variables->step, i, states, site, error));
    return PXF_OK;
}

void pxf_variables_adopt_sliders(pxf_link *variables, const pxf_link *user)
{
    for (int32_t i = 0; i < user->value_count; i++) {
        const pxf_setting *value = &user->step.values[i];
        const pxf_param_info *used = &user->step.params[i].info;
        const int32_t index =
            value->formula ? pxf_step_find_variable(&user->step, value->text, strlen(value->text))
                           : -1;
        if (index < 0 || used->slider_min == used->slider_max)
            continue;
        pxf_param_info *info = &variables->step.params[index].info;
        info->slider_min = fmin(used->slider_min, value->numbers[0]);
        info->slider_max = fmax(used->slider_max, value->numbers[0]);
    }
}

void pxf_variables_write(const pxf_link *variables, pxf_text *text)
{
    const pxf_step *step = &variables->step;
    for (int32_t i = 0; i < step->param_count; i++) {
        pxf_text_printf(text, "%s%s = ", i ? " " : "", step->params[i].info.name);
        pxf_syntax_write_value(&step->values[i], text);
        pxf_text_add(text, ";");
    }
}

/* Gives a step's parameter another value, from chain text or from numbers. */
#include "chain/caret.h"
#include "chain/link.h"
#include "chain/setting.h"
#include "chain/variables.h"

#include <string.h>

static pxf_status read_text(const pxf_link *link, int32_t param, const char *text, pxf_arena *arena,
                            pxf_setting *setting, pxf_error *error)
{
    const pxf_step *step = &link->step;
    pxf_chain_source source = {text, text ? strlen(text) : 0};
    pxf_setting written;
    pxf_status status;
    if (text) {
        PXF_TRY(pxf_syntax_read_value(source, arena, &written, error));
        status = pxf_setting_check(&step->params[param], &written, link->scope, NULL, arena,
                                   setting, error);
    } else {
        status = pxf_setting_default(&step->params[param], arena, setting, error);
    }
    if (status != PXF_OK)
        pxf_error_prefix(error, "%s", step->filter->info.name);
    if (status == PXF_ERROR_CHAIN && text)
        pxf_caret_show(error, source, setting->at);
    return status;
}

static pxf_setting unspelled(const double *number)
{
    return (pxf_setting){
        .form = PXF_FORM_NUMBER, .text = "", .numbers = number, .count = 1, .choice = -1};
}

/* `numbers` as the parser would give them, in `rows` lists unless that is 0. */
static pxf_setting list_of(const double *numbers, int32_t length, int32_t rows, pxf_arena *arena)
{
    const int32_t count = rows ? rows : length;
    pxf_setting *items = pxf_arena_alloc(arena, (size_t)count, sizeof *items);
    for (int32_t i = 0; items && i < count; i++)
        items[i] = rows ? list_of(numbers + i * (length / rows), length / rows, 0, arena)
                        : unspelled(&numbers[i]);
    return (pxf_setting){
        .form = PXF_FORM_LIST, .choice = -1, .items = items, .item_count = items ? count : 0};
}

static const char *choice_at(const pxf_param_info *info, double index)
{
    for (int32_t i = 0; info->choices[i]; i++)
        if (i == index)
            return info->choices[i];
    return NULL;
}

static pxf_setting written_form(const pxf_param_info *info, const pxf_link_value *value,
                                pxf_arena *arena)
{
    if (value->length)
        return list_of(value->numbers, value->length, value->rows, arena);
    const char *choice = value->indexes_choices && info->kind == PXF_PARAM_CHOICE
                             ? choice_at(info, *value->numbers)
                             : NULL;
    return choice ? (pxf_setting){.form = PXF_FORM_WORD, .text = choice, .choice = -1}
                  : unspelled(value->numbers);
}

/* Spelling a number costs more than binding an image, so is left to the parameters that read
 * spellings, and to mistakes, whose messages show them. */
static pxf_status read_numbers(const pxf_link *link, int32_t param, const pxf_link_value *value,
                               pxf_arena *arena, pxf_setting *setting, pxf_error *error)
{
    const pxf_param *described = &link->step.params[param];
    if (value->lasts && !value->length && pxf_setting_takes_number(described, *value->numbers)) {
        *setting = unspelled(value->numbers);
        setting->given = true;
        return PXF_OK;
    }
    const pxf_setting written = written_form(&described->info, value, arena);
    if (arena->failed)
        return pxf_fail_memory(error, "a value");
    const bool reads_spelling = described->anything || described->info.kind == PXF_PARAM_TEXT;
    if (!reads_spelling &&
        pxf_setting_check(described, &written, NULL, NULL, arena, setting, NULL) == PXF_OK)
        return PXF_OK;
    pxf_text text = {0};
    pxf_syntax_write_value(&written, &text);
    const pxf_status status = text.failed
                                  ? pxf_fail_memory(error, "a value")
                                  : read_text(link, param, text.data, arena, setting, error);
    pxf_text_free(&text);
    return status;
}

pxf_status pxf_link_put(pxf_link *link, int32_t param, const pxf_link_value *value,
                        pxf_arena *arena, pxf_error *error)
{
    pxf_setting *setting = &link->step.values[param];
    if (param == link->step.param_count)
        link->scope->uses |= PXF_USES_DRAWS;
    return value->numbers ? read_numbers(link, param, value, arena, setting, error)
                          : read_text(link, param, value->text, arena, setting, error);
}

pxf_status pxf_link_check(pxf_link *link, pxf_error *error)
{
    if (&link->step == link->scope->variables) {
        pxf_site site = pxf_link_trial_site(link);
        return pxf_variables_compute(link, &site, error);
    }
    const pxf_status status = pxf_link_try(link, error);
    if (status != PXF_OK)
        pxf_link_explain(link, error);
    return status;
}

pxf_status pxf_link_set(pxf_link **link, int32_t param, const pxf_link_value *value,
                        pxf_error *error)
{
    pxf_link *old = *link;
    pxf_step *step = &old->step;
    const pxf_setting before = step->values[param];
    pxf_arena_reset(&old->spare);
    pxf_status status = pxf_link_put(old, param, value, &old->spare, error);
    if (status == PXF_OK)
        status = step->params[param].info.live ? pxf_link_check(old, error)
                                               : pxf_link_reopen(old, link, error);
    if (status != PXF_OK) {
        step->values[param] = before;
        return status;
    }
    pxf_step_withdraw_notices(step, param);
    const pxf_arena replaced = old->edits[param];
    old->edits[param] = old->spare;
    old->spare = replaced;
    if (*link != old)
        pxf_link_close(old);
    return PXF_OK;
}

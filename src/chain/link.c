#include "chain/link.h"

#include "base/nearest.h"
#include "base/scan.h"
#include "chain/caret.h"
#include "chain/setting.h"
#include "filters/suggest.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES_LISTED = 64 };

typedef struct opening {
    const pxf_link_origin *origin;
    const pxf_call *call;
    pxf_link *link;
    size_t blamed; /* in the text */
    pxf_error *error;
    pxf_arena scratch;
} opening;

static int32_t index_of(const pxf_link *link, const char *name)
{
    const pxf_step *step = &link->step;
    const int32_t count = PXF_MAX(step->param_count, link->value_count);
    for (int32_t i = 0; i < count; i++)
        if (strcmp(step->params[i].info.name, name) == 0)
            return i;
    if (count > step->param_count && strcmp(name, PXF_HOST_PREFIX PXF_CHANCE) == 0)
        return step->param_count;
    if (pxf_scan_prefix(name, strlen(name), PXF_HOST_PREFIX))
        for (int32_t i = 0; i < step->filter->param_count; i++)
            if (strcmp(step->filter->params[i].info.name, name + strlen(PXF_HOST_PREFIX)) == 0)
                return i;
    return -1;
}

static void list_params(const pxf_step *step, int32_t count, pxf_text *text)
{
    if (step == step->variables)
        pxf_text_add(text, count ? "the chain has " : "the chain has none");
    else
        pxf_text_add(text, count ? "it takes " : "it takes no values");
    for (int32_t i = 0; i < count && i < MOST_NAMES_LISTED; i++)
        pxf_text_printf(text, "%s%s", i ? ", " : "", step->params[i].info.name);
    pxf_text_add(text, count > MOST_NAMES_LISTED ? " and more" : "");
}

int32_t pxf_link_find(const pxf_link *link, const char *name, pxf_error *error)
{
    const pxf_step *step = &link->step;
    int32_t index = index_of(link, name);
    if (index >= 0 || !error)
        return index;
    pxf_nearest nearest = {.wanted = name, .length = strlen(name)};
    for (int32_t i = 0; i < link->value_count; i++)
        pxf_nearest_offer(&nearest, step->params[i].info.name, strlen(step->params[i].info.name));
    pxf_text message = {0};
    const bool variables = step == step->variables;
    pxf_text_add(&message, variables ? "unknown variable " : "unknown parameter ");
    pxf_text_cite(&message, name, nearest.length);
    pxf_text_add(&message, " (");
    list_params(step, step->param_count, &message);
    pxf_text_add(&message, ")");
    /* That is what libraries of augmentations call it. */
    if (!variables && strcmp(name, "p") == 0)
        pxf_text_add(&message, "; a step's probability is '" PXF_CHANCE "'");
    else
        pxf_nearest_suggest(&nearest, &message);
    pxf_error_take(error, PXF_ERROR_CHAIN, &message);
    return -1;
}

static pxf_status refuse_filter(const pxf_link_origin *origin, const pxf_call *call,
                                pxf_error *error)
{
    pxf_text message = {0};
    pxf_text_add(&message, "unknown filter ");
    pxf_text_cite(&message, call->name, strlen(call->name));
    pxf_filter_suggest(call->name, &message);
    pxf_error_take(error, PXF_ERROR_CHAIN, &message);
    pxf_caret_point(error, origin->source, call->at);
    return PXF_ERROR_CHAIN;
}

/* The place in the text that a filter blamed, which it then forgets. */
static size_t take_blame(pxf_link *link, const pxf_call *call, pxf_chain_source source)
{
    pxf_step *step = &link->step;
    size_t at = call->at;
    for (int32_t i = 0; step->blamed >= 0 && i < call->argument_count; i++) {
        const pxf_call_argument *argument = &call->arguments[i];
        const pxf_setting *value = &argument->value;
        if ((argument->key ? index_of(link, argument->key) : i) != step->blamed)
            continue;
        at = value->at;
        if (step->blamed_offset >= 0 && value->form != PXF_FORM_LIST)
            at = pxf_syntax_locate(source, at, (size_t)step->blamed_offset);
        else if (step->blamed_offset >= 0 && step->blamed_offset < value->item_count)
            at = value->items[step->blamed_offset].at;
    }
    step->blamed = -1;
    step->blamed_offset = -1;
    return at;
}

/* Makes one list of the values that have no name, for a filter that `gathers` them. */
static bool gather(const pxf_filter *filter, pxf_call *call, pxf_arena *arena)
{
    int32_t count = 0;
    while (count < call->argument_count && !call->arguments[count].key)
        count++;
    if (!filter->param_count || !filter->params->gathers || !count ||
        (count == 1 && call->arguments->value.form == PXF_FORM_LIST))
        return true;
    const size_t left = (size_t)(call->argument_count - count) + 1;
    pxf_setting *items = pxf_arena_alloc(arena, (size_t)count, sizeof *items);
    pxf_call_argument *arguments =
        pxf_arena_copy(arena, call->arguments + count - 1, left, sizeof *arguments);
    if (!items || !arguments)
        return false;
    for (int32_t i = 0; i < count; i++)
        items[i] = call->arguments[i].value;
    arguments->at = items->at;
    arguments->value = (pxf_setting){
        .form = PXF_FORM_LIST, .choice = -1, .items = items, .item_count = count, .at = items->at};
    call->arguments = arguments;
    call->argument_count = (int32_t)left;
    return true;
}

static pxf_status bind_argument(opening *o, int32_t param, const pxf_call_argument *argument)
{
    pxf_step *step = &o->link->step;
    const char *directory = o->origin->paths_joined ? NULL : step->directory;
    pxf_setting setting;
    pxf_status status = pxf_setting_check(&step->params[param], &argument->value, o->link->scope,
                                          directory, &step->arena, &setting, o->error);
    if (status == PXF_OK)
        step->values[param] = setting;
    o->blamed = setting.at;
    return status;
}

static pxf_status bind_defaults(opening *o)
{
    pxf_step *step = &o->link->step;
    o->blamed = o->call->at;
    for (int32_t i = 0; i < PXF_MAX(step->param_count, o->link->value_count); i++)
        if (!step->values[i].given)
            PXF_TRY(
                pxf_setting_default(&step->params[i], &step->arena, &step->values[i], o->error));
    return PXF_OK;
}

static pxf_status refuse_surplus(opening *o)
{
    const pxf_step *step = &o->link->step;
    o->blamed = o->call->arguments[step->filter->param_count].at;
    pxf_text message = {0};
    pxf_text_add(&message, "too many values; ");
    list_params(step, step->filter->param_count, &message);
    return pxf_fail_text(o->error, PXF_ERROR_CHAIN, &message);
}

/* Before `open`, any key may yet turn out to be one that the filter declares. */
static pxf_status bind_provisionally(opening *o)
{
    pxf_step *step = &o->link->step;
    const char **keys =
        pxf_arena_alloc(&step->arena, (size_t)o->call->argument_count, sizeof *keys);
    pxf_setting *values =
        pxf_arena_alloc(&o->scratch, (size_t)o->call->argument_count, sizeof *values);
    if (!keys || !values)
        return pxf_fail_memory(o->error, "a step");
    step->other_keys = keys;
    step->other_values = values;
    for (int32_t i = 0; i < o->call->argument_count; i++) {
        const pxf_call_argument *argument = &o->call->arguments[i];
        int32_t param = argument->key ? index_of(o->link, argument->key) : i;
        if (param < 0 && strcmp(argument->key, PXF_HOST_PREFIX PXF_CHANCE) == 0)
            continue;
        if (param < 0) {
            values[step->other_key_count] = argument->value;
            keys[step->other_key_count++] =
                pxf_arena_string(&step->arena, argument->key, strlen(argument->key));
            continue;
        }
        bool claimable = argument->key && !strcmp(argument->key, step->params[param].info.name);
        if (claimable && step->values[param].given)
            continue;
        pxf_status status = bind_argument(o, param, argument);
        if (status != PXF_OK && (!claimable || step->params[param].info.required))
            return status;
    }
    return step->arena.failed ? pxf_fail_memory(o->error, "a step") : bind_defaults(o);
}

/* Where the filter has declared that name, the chance has the other. */
static pxf_status declare_chance(pxf_link *link, pxf_error *error)
{
    const pxf_param chance =
        PXF_PARAM(index_of(link, PXF_CHANCE) < 0 ? PXF_CHANCE : PXF_HOST_PREFIX PXF_CHANCE, NUMBER,
                  "How likely the step is to be applied to an image.", .live = true,
                  PXF_RANGE(0, 1), PXF_SLIDER(0, 1));
    PXF_TRY(pxf_step_declare(&link->step, &chance, error));
    link->value_count = link->step.param_count--;
    return PXF_OK;
}

static pxf_status bind_finally(opening *o)
{
    pxf_step *step = &o->link->step;
    PXF_TRY(declare_chance(o->link, o->error));
    for (int32_t i = 0; i < step->param_count; i++)
        step->values[i].given = false;
    for (int32_t i = 0; i < o->call->argument_count; i++) {
        const pxf_call_argument *argument = &o->call->arguments[i];
        int32_t param = argument->key ? pxf_link_find(o->link, argument->key, o->error) : i;
        o->blamed = argument->at;
        if (param < 0)
            return PXF_ERROR_CHAIN;
        if (step->values[param].given)
            return pxf_fail(o->error, PXF_ERROR_CHAIN, "%s is given twice",
                            step->params[param].info.name);
        PXF_TRY(bind_argument(o, param, argument));
    }
    return bind_defaults(o);
}

static pxf_status take_outcome(opening *o, pxf_status status)
{
    if (status != PXF_OK)
        o->blamed = take_blame(o->link, o->call, o->origin->source);
    return status;
}

static pxf_status open_step(opening *o, const pxf_filter *filter)
{
    pxf_link *link = o->link;
    PXF_TRY(
        pxf_step_init(&link->step, filter, o->origin->resolver, o->origin->directory, o->error));
    link->scope = o->origin->scope;
    link->step.variables = link->scope->variables;
    while (link->positional < o->call->argument_count && !o->call->arguments[link->positional].key)
        link->positional++;
    if (link->positional > filter->param_count)
        return refuse_surplus(o);
    if (filter->open) {
        pxf_site site = pxf_link_trial_site(link);
        PXF_TRY(bind_provisionally(o));
        PXF_TRY(take_outcome(o, pxf_link_compute_values(link, 0, &site, o->error)));
        link->opened = true;
        PXF_TRY(take_outcome(o, filter->open(&link->step, o->error)));
    }
    PXF_TRY(bind_finally(o));
    if (pxf_link_draws(link))
        link->scope->uses |= PXF_USES_DRAWS;
    if (link->step.remembers)
        link->scope->uses |= PXF_USES_PREVIOUS;
    if (filter->knows_bands || link->step.remembers)
        link->scope->uses |= PXF_USES_BAND;
    if (filter->param_count && !o->call->argument_count)
        link->positional = 1;
    link->edits = pxf_arena_alloc(&link->step.arena, (size_t)link->value_count, sizeof(pxf_arena));
    return link->edits ? take_outcome(o, pxf_link_try(link, o->error))
                       : pxf_fail_memory(o->error, "a step");
}

pxf_status pxf_link_open(const pxf_link_origin *origin, const pxf_call *call, pxf_link **link,
                         pxf_error *error)
{
    const pxf_filter_info *info = pxf_filter_find(call->name);
    if (!info)
        return refuse_filter(origin, call, error);
    pxf_call gathered = *call;
    opening o = {origin, &gathered, calloc(1, sizeof(pxf_link)), call->at, error, {0}};
    pxf_status status = o.link && gather(pxf_filter_of(info), &gathered, &o.scratch)
                            ? open_step(&o, pxf_filter_of(info))
                            : pxf_fail_memory(error, "a step");
    pxf_arena_free(&o.scratch);
    if (status == PXF_OK) {
        *link = o.link;
        return PXF_OK;
    }
    pxf_link_close(o.link);
    pxf_error_prefix(error, "%s", info->name);
    if (status == PXF_ERROR_CHAIN)
        pxf_caret_point(error, origin->source, o.blamed);
    return status;
}

void pxf_link_close(pxf_link *link)
{
    if (!link)
        return;
    if (link->opened && link->step.filter->close)
        link->step.filter->close(&link->step);
    for (int32_t i = 0; link->edits && i < link->value_count; i++)
        pxf_arena_free(&link->edits[i]);
    pxf_arena_free(&link->spare);
    pxf_arena_free(&link->step.arena);
    free(link);
}

void pxf_link_write(const pxf_link *link, pxf_text *text)
{
    const pxf_step *step = &link->step;
    int32_t written = 0;
    pxf_text_add(text, step->filter->info.name);
    for (int32_t i = 0; i < link->value_count; i++) {
        const pxf_setting *value = &step->values[i];
        if (!value->given)
            continue;
        pxf_text_add(text, written ? ", " : "(");
        const bool named = i >= link->positional || i != written || i == step->param_count;
        const bool spread = !named && step->params[i].gathers && value->form == PXF_FORM_LIST &&
                            value->item_count > 0;
        if (named)
            pxf_text_printf(text, "%s=", step->params[i].info.name);
        for (int32_t k = 0; k < (spread ? value->item_count : 1); k++) {
            pxf_text_add(text, k ? ", " : "");
            pxf_syntax_write_value(spread ? &value->items[k] : value, text);
        }
        written++;
    }
    pxf_text_add(text, written ? ")" : "");
}

/* Writes the step as it now stands, and reads that back. */
static pxf_status restate(const pxf_link *link, pxf_arena *arena, pxf_chain_source *source,
                          pxf_call **call, pxf_error *error)
{
    pxf_text text = {0};
    pxf_link_write(link, &text);
    source->length = text.length;
    source->bytes = text.failed ? NULL : pxf_arena_string(arena, text.data, text.length);
    pxf_text_free(&text);
    if (!source->bytes)
        return pxf_fail_memory(error, "a step");
    pxf_script script;
    PXF_TRY(pxf_syntax_read_chain(*source, 1, arena, &script, error));
    *call = script.pictures->calls;
    return gather(link->step.filter, *call, arena) ? PXF_OK : pxf_fail_memory(error, "a step");
}

void pxf_link_explain(pxf_link *link, pxf_error *error)
{
    pxf_arena scratch = {0};
    pxf_chain_source source;
    pxf_call *call;
    pxf_error_prefix(error, "%s", link->step.filter->info.name);
    if (error && error->status == PXF_ERROR_CHAIN &&
        restate(link, &scratch, &source, &call, NULL) == PXF_OK)
        pxf_caret_show(error, source, take_blame(link, call, source));
    link->step.blamed = -1;
    pxf_arena_free(&scratch);
}

pxf_status pxf_link_reopen(const pxf_link *link, pxf_link **reopened, pxf_error *error)
{
    pxf_arena scratch = {0};
    pxf_link_origin origin = {.resolver = link->step.resolver,
                              .scope = link->scope,
                              .directory = link->step.directory,
                              .paths_joined = true};
    pxf_call *call;
    pxf_status status = restate(link, &scratch, &origin.source, &call, error);
    if (status == PXF_OK)
        status = pxf_link_open(&origin, call, reopened, error);
    pxf_arena_free(&scratch);
    return status;
}

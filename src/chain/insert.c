/* Puts the statements and steps of a text into a recipe. They go into a draft, which takes the
 * recipe's place only if all is well. */
#include "chain/caret.h"
#include "chain/setting.h"
#include "chain/statements.h"
#include "chain/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct insertion {
    pxf_recipe *recipe, *draft;
    pxf_link_origin origin;
    pxf_script script;
    pxf_arena scratch;
    int32_t step;      /* the first of the new ones */
    int32_t opened;    /* how many of those there are so far */
    int32_t statement; /* the first of the draft's that comes from the text */
    pxf_setting entry; /* what stands for the text's "$input"; without a form, the chain's own */
} insertion;

static pxf_setting name_setting(const char *name)
{
    return (pxf_setting){.form = PXF_FORM_WORD, .text = name, .choice = -1};
}

static pxf_status fail_at(const insertion *in, size_t at, pxf_status status, pxf_error *error)
{
    if (status == PXF_ERROR_CHAIN)
        pxf_caret_point(error, in->origin.source, at);
    return status;
}

/* Gives a written value the entry in place of "$input", also where `previous` implies that. */
static void redirect(insertion *in, pxf_setting *value)
{
    pxf_setting *items = (pxf_setting *)value->items;
    if (pxf_setting_is_picture(value) && strcmp(value->text, PXF_INPUT) == 0)
        value->text = in->entry.text;
    for (int32_t i = 0; i < value->item_count; i++)
        redirect(in, &items[i]);
    if (value->form == PXF_FORM_PREVIOUS && value->item_count == 1)
        items[value->item_count++] = in->entry;
}

static pxf_status open_calls(insertion *in, const pxf_written *written, pxf_error *error)
{
    for (int32_t i = 0; i < written->call_count; i++) {
        const pxf_call *call = &written->calls[i];
        for (int32_t k = 0; in->entry.form && k < call->argument_count; k++)
            redirect(in, &call->arguments[k].value);
        PXF_TRY(pxf_link_open(&in->origin, call, &in->draft->links[in->step + in->opened], error));
        in->opened++;
    }
    return PXF_OK;
}

static pxf_status set_start(insertion *in, pxf_statement *statement, pxf_setting written,
                            pxf_error *error)
{
    static const pxf_param start = PXF_PARAM("the start", IMAGE, "", .required = true);
    pxf_recipe *recipe = in->recipe;
    if (!written.form)
        return PXF_OK;
    pxf_status status = pxf_setting_check(&start, &written, &recipe->scope, in->origin.directory,
                                          &recipe->arena, &statement->start, error);
    if (status == PXF_OK)
        status = pxf_setting_read_files(&statement->start, recipe->resolver, error);
    if (status != PXF_OK)
        return fail_at(in, statement->start.at, status, error);
    pxf_text text = {0};
    pxf_syntax_write_value(&statement->start, &text);
    statement->info.start =
        text.failed ? NULL : pxf_arena_string(&recipe->arena, text.data, text.length);
    pxf_text_free(&text);
    return statement->info.start ? PXF_OK : pxf_fail_memory(error, "the chain");
}

static pxf_statement *add_statement(insertion *in, const char *name)
{
    pxf_statement *added = &in->draft->statements[in->draft->statement_count++];
    *added = (pxf_statement){
        .info.name = name ? pxf_arena_string(&in->recipe->arena, name, strlen(name)) : NULL};
    return added;
}

static bool is_taken(const insertion *in, const char *name)
{
    for (int32_t i = 0; i < in->script.picture_count; i++)
        if (in->script.pictures[i].name && strcmp(in->script.pictures[i].name, name) == 0)
            return true;
    return pxf_recipe_has(in->recipe, name);
}

/* What a statement has made before the place of the insertion becomes the entry. */
static void name_entry(insertion *in, const pxf_statement *parted, int32_t steps)
{
    if (!steps && !parted->start.form)
        return;
    char name[sizeof "$part" + 10];
    int32_t number = 0;
    do
        snprintf(name, sizeof name, "$part%d", ++number);
    while (is_taken(in, name));
    pxf_statement *before = add_statement(in, name);
    before->start = parted->start;
    before->info.start = parted->info.start;
    before->info.step_count = steps;
    in->entry = name_setting(before->info.name);
}

/* The text's statements take the place of one, whose last steps then follow the text's result. */
static pxf_status splice(insertion *in, const pxf_statement *parted, pxf_error *error)
{
    const int32_t before = in->step - parted->info.first_step;
    name_entry(in, parted, before);
    in->statement = in->draft->statement_count;
    pxf_statement *last = NULL;
    for (int32_t i = 0; i < in->script.picture_count && !in->recipe->arena.failed; i++) {
        pxf_written *written = &in->script.pictures[i];
        if (written->name && strcmp(written->name, PXF_INPUT) == 0)
            return fail_at(in, written->at,
                           pxf_fail(error, PXF_ERROR_CHAIN,
                                    "$input is the chain's input; give this picture another name"),
                           error);
        if (in->entry.form)
            redirect(in, &written->value);
        last = add_statement(in, written->name);
        last->info.step_count = written->call_count;
        PXF_TRY(set_start(in, last, written->value.form ? written->value : in->entry, error));
        PXF_TRY(open_calls(in, written, error));
    }
    if (!last || in->recipe->arena.failed)
        return pxf_fail_memory(error, "the chain");
    if (last->info.name) {
        const pxf_setting result = name_setting(last->info.name);
        last = add_statement(in, NULL);
        PXF_TRY(set_start(in, last, result, error));
    }
    last->info.name = parted->info.name;
    last->info.step_count += parted->info.step_count - before;
    return PXF_OK;
}

static bool is_only_steps(const pxf_script *script)
{
    return !script->picture_count ||
           (script->picture_count == 1 && !script->pictures->name && !script->pictures->value.form);
}

static pxf_status fill_statements(insertion *in, pxf_error *error)
{
    const pxf_recipe *recipe = in->recipe;
    pxf_recipe *draft = in->draft;
    bool placed = false;
    for (int32_t i = 0; i < recipe->statement_count; i++) {
        const pxf_statement *old = &recipe->statements[i];
        const bool here = !placed && (in->step < old->info.first_step + old->info.step_count ||
                                      i == recipe->statement_count - 1);
        placed |= here;
        if (here && !is_only_steps(&in->script)) {
            PXF_TRY(splice(in, old, error));
            continue;
        }
        pxf_statement *kept = &draft->statements[draft->statement_count++];
        *kept = *old;
        if (here && in->script.picture_count) {
            kept->info.step_count += in->script.pictures->call_count;
            PXF_TRY(open_calls(in, in->script.pictures, error));
        }
    }
    return PXF_OK;
}

/* Where the text has what the draft's index has blamed. */
static size_t place_of(const insertion *in, const pxf_reference *blamed)
{
    const int32_t written = blamed->statement - in->statement;
    const bool from_text = blamed->step < 0
                               ? written >= 0 && written < in->script.picture_count
                               : blamed->step >= in->step && blamed->step < in->step + in->opened;
    if (!from_text)
        return 0;
    return blamed->value ? blamed->value->at : in->script.pictures[written].at;
}

static pxf_status fill_draft(insertion *in, pxf_error *error)
{
    pxf_recipe *draft = in->draft;
    PXF_TRY(pxf_variables_add(draft->variables, &in->script, in->origin.source, error));
    PXF_TRY(fill_statements(in, error));
    if (draft->statement_count > PXF_MAX_NAMES + 1)
        return pxf_fail(error, PXF_ERROR_CHAIN, "a chain may name at most %d pictures",
                        PXF_MAX_NAMES);
    memcpy(draft->links + in->step + in->opened, in->recipe->links + in->step,
           (size_t)(draft->length - in->step) * sizeof(pxf_link *));
    draft->length += in->opened;
    pxf_reference blamed;
    const pxf_status status = pxf_recipe_renumber(draft, &blamed, error);
    return status == PXF_OK ? PXF_OK : fail_at(in, place_of(in, &blamed), status, error);
}

static void swap_contents(pxf_recipe *recipe, pxf_recipe *draft)
{
    /* These two have grown in the recipe itself. */
    draft->scope = recipe->scope;
    draft->arena = recipe->arena;
    const pxf_recipe old = *recipe;
    *recipe = *draft;
    *draft = old;
}

static pxf_status insert(insertion *in, pxf_error *error)
{
    pxf_recipe *recipe = in->recipe, *draft = in->draft = malloc(sizeof *draft);
    if (!draft)
        return pxf_fail_memory(error, "the chain");
    const int32_t variable_count = recipe->variables->value_count;
    const uint32_t uses = recipe->scope.uses;
    *draft = *recipe;
    draft->statement_count = 0;
    draft->names = NULL;
    draft->reads = NULL;
    /* The text's result may need a statement of its own, and so may what comes before it. */
    draft->statements =
        calloc((size_t)recipe->statement_count + (size_t)in->script.picture_count + 2,
               sizeof *draft->statements);
    const pxf_status status =
        draft->statements ? fill_draft(in, error) : pxf_fail_memory(error, "the chain");
    for (int32_t i = in->step; i < in->step + in->opened; i++) {
        if (status == PXF_OK)
            pxf_variables_adopt_sliders(recipe->variables, draft->links[i]);
        else
            pxf_link_close(draft->links[i]);
    }
    if (status == PXF_OK) {
        swap_contents(recipe, draft);
    } else {
        pxf_variables_truncate(recipe->variables, variable_count);
        recipe->scope.uses = uses;
    }
    free(draft->statements);
    free(draft->names);
    free(draft->reads);
    free(draft);
    return status;
}

pxf_status pxf_recipe_insert_bytes(pxf_recipe *recipe, int32_t step, const char *bytes,
                                   size_t length, const char *directory, pxf_error *error)
{
    if (step < recipe->front || step > recipe->length)
        return pxf_recipe_refuse_step(recipe, step, error);
    insertion in = {.recipe = recipe,
                    .origin = {{bytes, length}, recipe->resolver, &recipe->scope, directory, false},
                    .step = step};
    pxf_status status = pxf_syntax_read_chain(in.origin.source, PXF_MAX_STEPS - recipe->length,
                                              &in.scratch, &in.script, error);
    if (status == PXF_OK)
        status = insert(&in, error);
    pxf_arena_free(&in.scratch);
    return status;
}

pxf_status pxf_recipe_insert(pxf_recipe *recipe, int32_t step, const char *text,
                             const char *directory, pxf_error *error)
{
    if (!text)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain's text is NULL");
    return pxf_recipe_insert_bytes(recipe, step, text, strlen(text), directory, error);
}

pxf_status pxf_recipe_select(pxf_recipe *recipe, const char *name, pxf_error *error)
{
    if (!pxf_recipe_has(recipe, name))
        return pxf_recipe_refuse_name(recipe, name, error);
    const char *kept = pxf_arena_string(&recipe->arena, name, strlen(name));
    if (!kept)
        return pxf_fail_memory(error, "the chain");
    pxf_statement *result = pxf_recipe_result(recipe);
    while (recipe->length > result->info.first_step)
        pxf_link_close(recipe->links[--recipe->length]);
    *result = (pxf_statement){.info.start = kept, .start = name_setting(kept)};
    return pxf_recipe_reindex(recipe, error);
}

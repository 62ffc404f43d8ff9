#include "chain/recipe.h"

#include "chain/statements.h"
#include "chain/variables.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

pxf_recipe *pxf_recipe_create(pxf_resolver *resolver)
{
    pxf_recipe *recipe = calloc(1, sizeof *recipe);
    if (!recipe)
        return NULL;
    recipe->resolver = resolver;
    recipe->variables = pxf_variables_create(&recipe->scope);
    recipe->statements = calloc(1, sizeof *recipe->statements);
    recipe->statement_count = 1;
    if (recipe->variables && recipe->statements)
        return recipe;
    pxf_recipe_destroy(recipe);
    return NULL;
}

void pxf_recipe_destroy(pxf_recipe *recipe)
{
    if (!recipe)
        return;
    for (int32_t i = 0; i < recipe->length; i++)
        pxf_link_close(recipe->links[i]);
    pxf_link_close(recipe->variables);
    pxf_arena_free(&recipe->arena);
    free(recipe->path);
    free(recipe->statements);
    free(recipe->names);
    free(recipe->reads);
    free(recipe);
}

static pxf_link *link_at(const pxf_recipe *recipe, int32_t step)
{
    return step >= 0 && step < recipe->length ? recipe->links[step] : NULL;
}

static pxf_link *values_at(const pxf_recipe *recipe, int32_t step)
{
    return step == PXF_VARIABLES ? recipe->variables : link_at(recipe, step);
}

pxf_status pxf_recipe_refuse_step(const pxf_recipe *recipe, int32_t step, pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "there is no step %d in a chain of %d; steps count from 0", step,
                    recipe->length);
}

pxf_status pxf_recipe_renumber(pxf_recipe *recipe, pxf_reference *blamed, pxf_error *error)
{
    int32_t step = recipe->front;
    for (int32_t i = 0; i < recipe->statement_count; i++) {
        recipe->statements[i].info.first_step = step;
        step += recipe->statements[i].info.step_count;
    }
    assert(step == recipe->length);
    return pxf_recipe_index(recipe, blamed, error);
}

pxf_status pxf_recipe_reindex(pxf_recipe *recipe, pxf_error *error)
{
    pxf_reference blamed;
    struct pxf_name_entry *names = recipe->names;
    free(recipe->reads);
    const pxf_status status = pxf_recipe_renumber(recipe, &blamed, error);
    /* The names are the same as before, so without memory the old list serves. */
    if (recipe->names)
        free(names);
    else
        recipe->names = names;
    recipe->scope.uses &= ~(uint32_t)PXF_USES_PREVIOUS;
    for (int32_t i = 0; i < recipe->read_count; i++)
        recipe->scope.uses |= recipe->reads[i].previous ? PXF_USES_PREVIOUS : 0;
    for (int32_t i = 0; i < recipe->length; i++)
        recipe->scope.uses |= recipe->links[i]->step.remembers ? PXF_USES_PREVIOUS : 0;
    if (status == PXF_ERROR_CHAIN)
        pxf_recipe_explain(recipe, &blamed, error);
    return status;
}

static pxf_status add_link(pxf_recipe *recipe, int32_t step, pxf_link *link, pxf_error *error)
{
    const int32_t at = step == PXF_AT_END ? recipe->length : step;
    assert(step == PXF_AT_END || (step >= 0 && step <= recipe->front));
    memmove(recipe->links + at + 1, recipe->links + at,
            (size_t)(recipe->length++ - at) * sizeof(pxf_link *));
    recipe->links[at] = link;
    if (step == PXF_AT_END)
        pxf_recipe_result(recipe)->info.step_count++;
    else
        recipe->front++;
    return pxf_recipe_reindex(recipe, error);
}

pxf_status pxf_recipe_add(pxf_recipe *recipe, int32_t step, const pxf_step_spec *spec,
                          pxf_error *error)
{
    const char *name = spec->filter->info.name;
    if (recipe->length == PXF_MAX_STEPS)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "a chain of %d steps has no room for the '%s' that this job needs",
                        PXF_MAX_STEPS, name);
    /* There is no text, so a message points at the filter's name. */
    const pxf_link_origin origin = {
        .source = {name, strlen(name)}, .resolver = recipe->resolver, .scope = &recipe->scope};
    pxf_arena scratch = {0};
    pxf_call call;
    pxf_link *link = NULL;
    const pxf_status status = pxf_compose_call(spec, &scratch, &call)
                                  ? pxf_link_open(&origin, &call, &link, error)
                                  : pxf_fail_memory(error, "a step");
    pxf_arena_free(&scratch);
    return status == PXF_OK ? add_link(recipe, step, link, error) : status;
}

static pxf_status insert_text(pxf_recipe *recipe, pxf_text *text, pxf_error *error)
{
    const pxf_status status = text->failed ? pxf_fail_memory(error, "a chain")
                                           : pxf_recipe_insert(recipe, recipe->length,
                                                               pxf_text_string(text), NULL, error);
    pxf_text_free(text);
    return status;
}

pxf_status pxf_recipe_set_path(pxf_recipe *recipe, const char *path, pxf_error *error)
{
    char *kept = path ? strdup(path) : NULL;
    if (path && !kept)
        return pxf_fail_memory(error, "a file's name");
    free(recipe->path);
    recipe->path = kept;
    return PXF_OK;
}

pxf_status pxf_recipe_copy(pxf_recipe *copy, const pxf_recipe *original, pxf_error *error)
{
    PXF_TRY(pxf_recipe_set_path(copy, original->path, error));
    pxf_text text = {0};
    for (int32_t i = 0; i < original->front; i++) {
        pxf_link_write(original->links[i], &text);
        PXF_TRY(insert_text(copy, &text, error));
    }
    copy->front = copy->statements->info.first_step = copy->length;
    copy->statements->info.step_count = 0;
    copy->skips_colour = original->skips_colour;
    if (original->keeps_geometry)
        pxf_recipe_keep_geometry(copy, original->label_fill);
    pxf_recipe_text(original, -1, &text);
    return insert_text(copy, &text, error);
}

const pxf_picture_info *pxf_recipe_picture(const pxf_recipe *recipe, int32_t index)
{
    return index >= 0 && index < recipe->statement_count ? &recipe->statements[index].info : NULL;
}

const pxf_read_info *pxf_recipe_read(const pxf_recipe *recipe, int32_t index)
{
    return index >= 0 && index < recipe->read_count ? &recipe->reads[index] : NULL;
}

uint32_t pxf_recipe_uses(const pxf_recipe *recipe)
{
    /* Geometry takes nothing from other pictures, so it has nothing to remember. */
    const bool only_moves = recipe->keeps_geometry || (recipe->preview.stage == PXF_PREVIEW_ON &&
                                                       recipe->preview.geometry_from >= 0);
    return recipe->scope.uses & ~(only_moves ? (uint32_t)PXF_USES_PREVIOUS : 0);
}

pxf_moment *pxf_recipe_moment(pxf_recipe *recipe)
{
    return &recipe->scope.moment;
}

void pxf_recipe_skip_colour(pxf_recipe *recipe)
{
    recipe->skips_colour = true;
}

void pxf_recipe_keep_geometry(pxf_recipe *recipe, const double fill[PXF_MAX_CHANNELS])
{
    recipe->keeps_geometry = true;
    memcpy(recipe->label_fill, fill, sizeof recipe->label_fill);
}

bool pxf_recipe_keeps_geometry(const pxf_recipe *recipe)
{
    return recipe->keeps_geometry;
}

/* The last step of a statement, or of those that it starts from. */
static int32_t last_step_of(const pxf_recipe *recipe, const pxf_statement *statement, int32_t count)
{
    while (!count) {
        const pxf_setting *start = &statement->start;
        if (!start->form)
            return recipe->front - 1;
        const char *name = start->form == PXF_FORM_PREVIOUS ? start->items->text : start->text;
        const int32_t before = pxf_recipe_find(recipe, name);
        /* What is remembered may start from this very statement. */
        if (before < 0 || start->form == PXF_FORM_PREVIOUS)
            return name[0] == '$' ? recipe->front - 1 : -1;
        statement = &recipe->statements[before];
        count = statement->info.step_count;
    }
    return statement->info.first_step + count - 1;
}

int32_t pxf_recipe_step_before(const pxf_recipe *recipe, int32_t step)
{
    const pxf_statement *statement = pxf_recipe_result(recipe);
    if (step == PXF_AT_END)
        return last_step_of(recipe, statement, statement->info.step_count);
    if (step < recipe->front)
        return step - 1;
    while (statement->info.first_step > step)
        statement--;
    return last_step_of(recipe, statement, step - statement->info.first_step);
}

const pxf_filter *pxf_recipe_unbounded_after(const pxf_recipe *recipe, int32_t step)
{
    for (int32_t i = step; i >= 0 && !recipe->keeps_geometry;
         i = pxf_recipe_step_before(recipe, i)) {
        const pxf_link *link = recipe->links[i];
        if (link->step.filter->unbounded.adjective)
            return link->step.filter;
        if (link->step.filter->bounds && !pxf_link_has_chance(link))
            break;
    }
    return NULL;
}

const pxf_filter *pxf_recipe_unbounded(const pxf_recipe *recipe, const char *wanted)
{
    const int32_t index = wanted ? pxf_recipe_find(recipe, wanted) : recipe->statement_count - 1;
    if (index < 0)
        return NULL;
    const pxf_statement *statement = &recipe->statements[index];
    return pxf_recipe_unbounded_after(recipe,
                                      last_step_of(recipe, statement, statement->info.step_count));
}

bool pxf_recipe_is_straight(const pxf_recipe *recipe)
{
    bool straight = recipe->statement_count == 1 && !recipe->statements->start.form &&
                    !(recipe->scope.uses & PXF_USES_PREVIOUS) &&
                    !(pxf_link_uses(recipe->variables) & PXF_USES_SIZE);
    for (int32_t i = 0; i < recipe->read_count; i++)
        straight &= strcmp(recipe->reads[i].name, PXF_INPUT) != 0;
    return straight;
}

/* Works out again all that rests on the variables. */
static pxf_status follow_variables(pxf_recipe *recipe, pxf_error *error)
{
    if (!(recipe->scope.uses & PXF_USES_VARIABLES))
        return PXF_OK;
    PXF_TRY(pxf_link_check(recipe->variables, error));
    for (int32_t i = 0; i < recipe->length; i++)
        if (pxf_link_uses(recipe->links[i]) & PXF_USES_VARIABLES)
            PXF_TRY(pxf_link_check(recipe->links[i], error));
    return PXF_OK;
}

void pxf_recipe_restore(pxf_recipe *recipe, uint32_t uses)
{
    recipe->scope.uses = uses;
    follow_variables(recipe, NULL);
}

const pxf_step *pxf_recipe_step(const pxf_recipe *recipe, int32_t step)
{
    const pxf_link *link = link_at(recipe, step);
    return link ? &link->step : NULL;
}

void pxf_recipe_set_half(pxf_recipe *recipe, int32_t step, pxf_half half)
{
    (*pxf_recipe_link(recipe, step))->step.half = half;
}

int32_t pxf_recipe_length(const pxf_recipe *recipe)
{
    return recipe->length;
}

const pxf_filter_info *pxf_recipe_filter(const pxf_recipe *recipe, int32_t step)
{
    const pxf_link *link = link_at(recipe, step);
    return link ? &link->step.filter->info : NULL;
}

const pxf_param_info *pxf_recipe_param(const pxf_recipe *recipe, int32_t step, int32_t index)
{
    const pxf_link *link = values_at(recipe, step);
    bool exists = link && index >= 0 && index < link->step.param_count + pxf_link_has_chance(link);
    return exists ? &link->step.params[index].info : NULL;
}

pxf_link **pxf_recipe_link(pxf_recipe *recipe, int32_t step)
{
    assert(values_at(recipe, step));
    return step == PXF_VARIABLES ? &recipe->variables : &recipe->links[step];
}

/* A variable must suit all that reads it, and a picture must close no circle. */
static pxf_status set_and_follow(pxf_recipe *recipe, int32_t step, int32_t param,
                                 const pxf_link_value *value, pxf_error *error)
{
    PXF_TRY(pxf_link_set(pxf_recipe_link(recipe, step), param, value, error));
    return step == PXF_VARIABLES ? follow_variables(recipe, error)
                                 : pxf_recipe_reindex(recipe, error);
}

static pxf_status set_or_undo(pxf_recipe *recipe, int32_t step, int32_t param,
                              const pxf_link_value *value, pxf_error *error)
{
    const pxf_setting *old = &values_at(recipe, step)->step.values[param];
    pxf_text text = {0};
    if (old->given)
        pxf_syntax_write_value(old, &text);
    const pxf_status status = text.failed ? pxf_fail_memory(error, "a value")
                                          : set_and_follow(recipe, step, param, value, error);
    if (status != PXF_OK && !text.failed)
        set_and_follow(recipe, step, param, &(pxf_link_value){.text = text.data}, NULL);
    pxf_text_free(&text);
    return status;
}

static pxf_status set_value(pxf_recipe *recipe, int32_t step, const char *name,
                            const pxf_link_value *value, pxf_error *error)
{
    const pxf_link *link = values_at(recipe, step);
    if (!link)
        return pxf_recipe_refuse_step(recipe, step, error);
    if (!name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the parameter's name is NULL");
    const int32_t param = pxf_link_find(link, name, error);
    if (param < 0 && step != PXF_VARIABLES)
        pxf_error_prefix(error, "%s", link->step.filter->info.name);
    if (param < 0)
        return PXF_ERROR_CHAIN;
    /* A step that is opened anew has new strings, at which the list of reads must point. */
    const pxf_param_info *info = &link->step.params[param].info;
    if (step == PXF_VARIABLES || info->kind == PXF_PARAM_IMAGE ||
        (!info->live && recipe->read_count))
        return set_or_undo(recipe, step, param, value, error);
    return pxf_link_set(&recipe->links[step], param, value, error);
}

pxf_status pxf_recipe_set_text(pxf_recipe *recipe, int32_t step, const char *name,
                               const char *value, pxf_error *error)
{
    return set_value(recipe, step, name, &(pxf_link_value){.text = value}, error);
}

pxf_status pxf_recipe_set(pxf_recipe *recipe, int32_t step, const char *name, double value,
                          pxf_error *error)
{
    return set_value(recipe, step, name, &(pxf_link_value){.numbers = &value}, error);
}

static const pxf_setting *find_value(const pxf_recipe *recipe, int32_t step, const char *name)
{
    const pxf_link *link = values_at(recipe, step);
    int32_t param = link && name ? pxf_link_find(link, name, NULL) : -1;
    return param >= 0 && pxf_step_has(&link->step, param) ? &link->step.values[param] : NULL;
}

bool pxf_recipe_get_text(const pxf_recipe *recipe, int32_t step, const char *name, pxf_text *text)
{
    const pxf_setting *value = find_value(recipe, step, name);
    if (value)
        pxf_syntax_write_value(value, text);
    return value != NULL;
}

int32_t pxf_recipe_get(const pxf_recipe *recipe, int32_t step, const char *name, double *numbers,
                       int32_t capacity)
{
    const pxf_setting *value = find_value(recipe, step, name);
    int32_t count = value ? value->count : 0;
    for (int32_t i = 0; numbers && i < count && i < capacity; i++)
        numbers[i] = value->numbers[i];
    return count;
}

static void write_statement(const pxf_recipe *recipe, const pxf_picture_info *info, pxf_text *text)
{
    if (info->name)
        pxf_text_printf(text, "%s = ", info->name);
    pxf_text_add(text, info->start ? info->start : "");
    for (int32_t i = 0; i < info->step_count; i++) {
        pxf_text_add(text, i || info->start ? " | " : "");
        pxf_link_write(recipe->links[info->first_step + i], text);
    }
    pxf_text_add(text, info->name ? ";" : "");
}

void pxf_recipe_text(const pxf_recipe *recipe, int32_t step, pxf_text *text)
{
    if (step >= 0) {
        pxf_link_write(recipe->links[step], text);
        return;
    }
    pxf_variables_write(recipe->variables, text);
    for (int32_t i = 0; i < recipe->statement_count; i++) {
        const pxf_picture_info *info = &recipe->statements[i].info;
        if ((i || recipe->variables->value_count) && (info->start || info->step_count))
            pxf_text_add(text, " ");
        write_statement(recipe, info, text);
    }
}

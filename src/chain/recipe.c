#include "chain/recipe.h"

#include "chain/link.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct pxf_recipe {
    pxf_resolver *resolver;
    int32_t length;
    pxf_link *links[PXF_MAX_STEPS];
};

pxf_recipe *pxf_recipe_create(pxf_resolver *resolver)
{
    pxf_recipe *recipe = calloc(1, sizeof *recipe);
    if (recipe)
        recipe->resolver = resolver;
    return recipe;
}

void pxf_recipe_destroy(pxf_recipe *recipe)
{
    for (int32_t i = 0; recipe && i < recipe->length; i++)
        pxf_link_close(recipe->links[i]);
    free(recipe);
}

static pxf_link *link_at(const pxf_recipe *recipe, int32_t step)
{
    return step >= 0 && step < recipe->length ? recipe->links[step] : NULL;
}

static pxf_status refuse_step(const pxf_recipe *recipe, int32_t step, pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_ARGUMENT,
                    "there is no step %d in a chain of %d; steps count from 0", step,
                    recipe->length);
}

static pxf_status insert_links(pxf_recipe *recipe, int32_t step, const pxf_link_origin *origin,
                               const pxf_call *calls, int32_t count, pxf_error *error)
{
    pxf_link *opened[PXF_MAX_STEPS];
    for (int32_t i = 0; i < count; i++) {
        pxf_status status = pxf_link_open(origin, &calls[i], &opened[i], error);
        if (status != PXF_OK) {
            while (i--)
                pxf_link_close(opened[i]);
            return status;
        }
    }
    for (int32_t i = recipe->length; i-- > step;)
        recipe->links[i + count] = recipe->links[i];
    for (int32_t i = 0; i < count; i++)
        recipe->links[step + i] = opened[i];
    recipe->length += count;
    return PXF_OK;
}

pxf_status pxf_recipe_insert_bytes(pxf_recipe *recipe, int32_t step, const char *bytes,
                                   size_t length, const char *directory, pxf_error *error)
{
    if (step < 0 || step > recipe->length)
        return refuse_step(recipe, step, error);
    pxf_link_origin origin = {{bytes, length}, recipe->resolver, directory, false};
    pxf_arena scratch = {0};
    pxf_call *calls;
    int32_t count;
    pxf_status status = pxf_syntax_read_chain(origin.source, PXF_MAX_STEPS - recipe->length,
                                              &scratch, &calls, &count, error);
    if (status == PXF_OK)
        status = insert_links(recipe, step, &origin, calls, count, error);
    pxf_arena_free(&scratch);
    return status;
}

pxf_status pxf_recipe_add(pxf_recipe *recipe, int32_t step, const pxf_step_spec *spec,
                          pxf_error *error)
{
    const char *name = spec->filter->info.name;
    if (step < 0 || step > recipe->length)
        return refuse_step(recipe, step, error);
    if (recipe->length == PXF_MAX_STEPS)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "a chain of %d steps has no room for the '%s' that this job needs",
                        PXF_MAX_STEPS, name);
    /* There is no text, so a message points at the filter's name. */
    pxf_link_origin origin = {.source = {name, strlen(name)}, .resolver = recipe->resolver};
    pxf_arena scratch = {0};
    pxf_call call;
    pxf_status status = pxf_compose_call(spec, &scratch, &call)
                            ? insert_links(recipe, step, &origin, &call, 1, error)
                            : pxf_fail_memory(error, "a step");
    pxf_arena_free(&scratch);
    return status;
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

pxf_status pxf_recipe_insert(pxf_recipe *recipe, int32_t step, const char *text,
                             const char *directory, pxf_error *error)
{
    if (!text)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the chain's text is NULL");
    return pxf_recipe_insert_bytes(recipe, step, text, strlen(text), directory, error);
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
    const pxf_link *link = link_at(recipe, step);
    bool exists = link && index >= 0 && index < link->step.param_count;
    return exists ? &link->step.params[index].info : NULL;
}

pxf_link **pxf_recipe_link(pxf_recipe *recipe, int32_t step)
{
    assert(link_at(recipe, step));
    return &recipe->links[step];
}

static pxf_status set_value(pxf_recipe *recipe, int32_t step, const char *name,
                            const pxf_link_value *value, pxf_error *error)
{
    const pxf_link *link = link_at(recipe, step);
    if (!link)
        return refuse_step(recipe, step, error);
    if (!name)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the parameter's name is NULL");
    int32_t param = pxf_link_find(link, name, error);
    if (param >= 0)
        return pxf_link_set(&recipe->links[step], param, value, error);
    pxf_error_prefix(error, "%s", link->step.filter->info.name);
    return PXF_ERROR_CHAIN;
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
    const pxf_link *link = link_at(recipe, step);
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

void pxf_recipe_text(const pxf_recipe *recipe, int32_t step, pxf_text *text)
{
    for (int32_t i = 0; i < recipe->length; i++) {
        if (step == -1 && i)
            pxf_text_add(text, " | ");
        if (step == -1 || step == i)
            pxf_link_write(recipe->links[i], text);
    }
}

pxf_status pxf_recipe_lower(pxf_recipe *recipe, pxf_graph *graph, const pxf_image *input,
                            pxf_picture *picture, pxf_error *error)
{
    for (int32_t i = 0; i < recipe->length; i++) {
        pxf_step *step = &recipe->links[i]->step;
        pxf_graph_begin_step(graph, step->filter->info.name);
        pxf_status status =
            step->filter->lower(&(pxf_lowering){step, graph, picture, input}, error);
        if (status != PXF_OK) {
            pxf_link_explain(recipe->links[i], error);
            return status;
        }
        if (step->half == PXF_FIRST_HALF)
            break;
    }
    return PXF_OK;
}

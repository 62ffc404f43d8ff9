/* Which statement reads which picture, and the mistakes that can be made in that. */
#include "base/nearest.h"
#include "base/scan.h"
#include "chain/caret.h"
#include "chain/statements.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES_IN_A_CIRCLE = 8 };

typedef struct pxf_name_entry {
    const char *name;
    int32_t statement;
} pxf_name_entry;

static pxf_status visit_value(pxf_reference reference, pxf_visitor *visit, void *context,
                              pxf_error *error)
{
    const pxf_setting *value = reference.value;
    if (value->form != PXF_FORM_PREVIOUS)
        /* A word that has numbers is a colour. */
        return pxf_setting_is_picture(value) && !value->count ? visit(context, &reference, error)
                                                              : PXF_OK;
    for (int32_t i = 0; i < value->item_count; i++) {
        reference.value = &value->items[i];
        reference.previous = i ? NULL : value;
        PXF_TRY(visit_value(reference, visit, context, error));
    }
    return PXF_OK;
}

pxf_status pxf_visit_step(const pxf_recipe *recipe, int32_t statement, int32_t step,
                          pxf_visitor *visit, void *context, pxf_error *error)
{
    pxf_reference reference = {&recipe->statements[statement].start, NULL, statement, step, -1, -1};
    if (step < 0)
        return visit_value(reference, visit, context, error);
    const pxf_step *reader = &recipe->links[step]->step;
    for (reference.param = 0; reference.param < reader->param_count; reference.param++) {
        const pxf_setting *value = &reader->values[reference.param];
        if (reader->params[reference.param].info.kind != PXF_PARAM_IMAGE)
            continue;
        const bool list = value->form == PXF_FORM_LIST;
        for (int32_t i = 0; i < (list ? value->item_count : 1); i++) {
            reference.value = list ? &value->items[i] : value;
            reference.item = list ? i : -1;
            PXF_TRY(visit_value(reference, visit, context, error));
        }
    }
    return PXF_OK;
}

pxf_status pxf_visit_statement(const pxf_recipe *recipe, int32_t statement, pxf_visitor *visit,
                               void *context, pxf_error *error)
{
    const pxf_picture_info *info = &recipe->statements[statement].info;
    PXF_TRY(pxf_visit_step(recipe, statement, -1, visit, context, error));
    for (int32_t i = 0; i < info->step_count; i++)
        PXF_TRY(pxf_visit_step(recipe, statement, info->first_step + i, visit, context, error));
    return PXF_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const pxf_name_entry *)a)->name, ((const pxf_name_entry *)b)->name);
}

int32_t pxf_recipe_find(const pxf_recipe *recipe, const char *name)
{
    const pxf_name_entry *found =
        recipe->statement_count > 1
            ? bsearch(&(pxf_name_entry){name, 0}, recipe->names,
                      (size_t)recipe->statement_count - 1, sizeof *found, compare_names)
            : NULL;
    return found ? found->statement : -1;
}

pxf_status pxf_recipe_refuse_circle(const pxf_recipe *recipe, int32_t statement, int32_t read,
                                    pxf_error *error)
{
    const pxf_statement *statements = recipe->statements;
    const char *name = statements[read].info.name;
    pxf_text message = {0};
    pxf_text_printf(&message, "%s is made from itself, in a circle", name);
    for (int32_t at = statement, shown = 0; at != read; at = statements[at].reader, shown++)
        if (shown <= MOST_NAMES_IN_A_CIRCLE)
            pxf_text_printf(&message, "%s%s", shown ? ", " : " through ",
                            shown < MOST_NAMES_IN_A_CIRCLE ? statements[at].info.name : "and more");
    pxf_text_printf(&message, "; previous(%s) is its last frame", name);
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

pxf_status pxf_recipe_refuse_name(const pxf_recipe *recipe, const char *name, pxf_error *error)
{
    pxf_nearest nearest = {.wanted = name, .length = strlen(name)};
    pxf_nearest_offer(&nearest, PXF_INPUT, strlen(PXF_INPUT));
    for (int32_t i = 0; i + 1 < recipe->statement_count; i++)
        pxf_nearest_offer(&nearest, recipe->names[i].name, strlen(recipe->names[i].name));
    pxf_text message = {0};
    pxf_text_printf(&message, "no image is bound to %s, and the chain has no picture of that name",
                    name);
    pxf_nearest_suggest(&nearest, &message);
    return pxf_fail_text(error, PXF_ERROR_CHAIN, &message);
}

void pxf_recipe_explain(pxf_recipe *recipe, const pxf_reference *reference, pxf_error *error)
{
    if (reference->step >= 0) {
        pxf_link *link = recipe->links[reference->step];
        link->step.blamed = reference->param;
        link->step.blamed_offset = reference->item;
        pxf_link_explain(link, error);
        return;
    }
    const pxf_picture_info *info = &recipe->statements[reference->statement].info;
    pxf_text text = {0};
    if (info->name)
        pxf_text_printf(&text, "%s = ", info->name);
    const size_t at = text.length;
    pxf_text_printf(&text, "%s%s", info->start, info->step_count ? " | ..." : "");
    if (error && error->status == PXF_ERROR_CHAIN && !text.failed)
        pxf_caret_show(error, (pxf_chain_source){text.data, text.length}, at);
    pxf_text_free(&text);
}

typedef struct indexing {
    pxf_recipe *recipe;
    pxf_reference *blamed;
    int32_t capacity;
} indexing;

static pxf_status search(indexing *x, int32_t statement, int32_t reader, pxf_error *error);

static pxf_status follow(void *context, const pxf_reference *reference, pxf_error *error)
{
    indexing *x = context;
    const int32_t read = pxf_recipe_find(x->recipe, reference->value->text);
    if (read < 0 || reference->previous)
        return PXF_OK;
    if (x->recipe->statements[read].mark != PXF_ENTERED)
        return search(x, read, reference->statement, error);
    *x->blamed = *reference;
    return pxf_recipe_refuse_circle(x->recipe, reference->statement, read, error);
}

static pxf_status search(indexing *x, int32_t statement, int32_t reader, pxf_error *error)
{
    pxf_statement *entered = &x->recipe->statements[statement];
    if (entered->mark == PXF_FINISHED)
        return PXF_OK;
    entered->mark = PXF_ENTERED;
    entered->reader = reader;
    PXF_TRY(pxf_visit_statement(x->recipe, statement, follow, x, error));
    entered->mark = PXF_FINISHED;
    return PXF_OK;
}

static pxf_status list_read(void *context, const pxf_reference *reference, pxf_error *error)
{
    indexing *x = context;
    pxf_recipe *recipe = x->recipe;
    if (recipe->read_count == x->capacity) {
        x->capacity = 2 * x->capacity + 4;
        pxf_read_info *reads = realloc(recipe->reads, (size_t)x->capacity * sizeof *reads);
        if (!reads)
            return pxf_fail_memory(error, "the chain");
        recipe->reads = reads;
    }
    const char *name = reference->value->text;
    const pxf_link *link = reference->step < 0 ? NULL : recipe->links[reference->step];
    recipe->reads[recipe->read_count++] =
        (pxf_read_info){.name = name,
                        .statement = reference->statement,
                        .step = reference->step,
                        .param = link ? link->step.params[reference->param].info.name : NULL,
                        .previous = reference->previous != NULL,
                        .unknown = name[0] == '$' && strcmp(name, PXF_INPUT) != 0 &&
                                   pxf_recipe_find(recipe, name) < 0};
    return PXF_OK;
}

static pxf_status sort_names(pxf_recipe *recipe, pxf_reference *blamed, pxf_error *error)
{
    const size_t count = (size_t)recipe->statement_count - 1;
    pxf_name_entry *names = recipe->names = malloc((count + 1) * sizeof *names);
    if (!names)
        return pxf_fail_memory(error, "the chain");
    for (size_t i = 0; i < count; i++)
        names[i] = (pxf_name_entry){recipe->statements[i].info.name, (int32_t)i};
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (compare_names(&names[i - 1], &names[i]) != 0)
            continue;
        blamed->statement = PXF_MAX(names[i - 1].statement, names[i].statement);
        return pxf_fail(error, PXF_ERROR_CHAIN, "%s is defined twice", names[i].name);
    }
    return PXF_OK;
}

pxf_status pxf_recipe_index(pxf_recipe *recipe, pxf_reference *blamed, pxf_error *error)
{
    indexing x = {recipe, blamed, 0};
    *blamed = (pxf_reference){.step = -1};
    recipe->reads = NULL;
    recipe->read_count = 0;
    PXF_TRY(sort_names(recipe, blamed, error));
    for (int32_t i = 0; i < recipe->statement_count; i++)
        recipe->statements[i].mark = PXF_UNSEEN;
    for (int32_t i = 0; i < recipe->statement_count; i++) {
        PXF_TRY(search(&x, i, -1, error));
        PXF_TRY(pxf_visit_statement(recipe, i, list_read, &x, error));
    }
    return PXF_OK;
}

typedef struct name_check {
    pxf_recipe *recipe;
    const char *const *promised;
} name_check;

static pxf_status check_name(void *context, const pxf_reference *reference, pxf_error *error)
{
    const name_check *check = context;
    const char *name = reference->value->text;
    if (name[0] != '$' || pxf_recipe_has(check->recipe, name))
        return PXF_OK;
    for (const char *const *promise = check->promised; promise && *promise; promise++)
        if (strcmp(*promise + (**promise == '$'), name + 1) == 0)
            return PXF_OK;
    const pxf_status status = pxf_recipe_refuse_name(check->recipe, name, error);
    pxf_recipe_explain(check->recipe, reference, error);
    return status;
}

bool pxf_recipe_binds(const pxf_recipe *recipe, const char *name, pxf_keeping keeping)
{
    int32_t source;
    pxf_image shape;
    /* A bound file that cannot be converted says so when it is loaded. */
    return recipe->resolver->open_image(recipe->resolver, name, keeping, &source, &shape, NULL) !=
               PXF_OK ||
           source >= 0;
}

bool pxf_recipe_has(const pxf_recipe *recipe, const char *name)
{
    return strcmp(name, PXF_INPUT) == 0 || pxf_recipe_find(recipe, name) >= 0 ||
           pxf_recipe_binds(recipe, name, PXF_GIVEN);
}

pxf_status pxf_recipe_check_names(pxf_recipe *recipe, const char *const *promised, pxf_error *error)
{
    for (int32_t i = 0; i < recipe->statement_count; i++)
        PXF_TRY(pxf_visit_statement(recipe, i, check_name, &(name_check){recipe, promised}, error));
    return PXF_OK;
}

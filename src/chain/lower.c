/* Lowers the statements that a picture needs, each once and before the first step that reads it. */
#include "chain/codes.h"
#include "chain/lowering.h"
#include "chain/variables.h"
#include "filters/maths.h"
#include "plan/plan.h"

#include <string.h>

static pxf_status lower_statement(pxf_graph_lowering *g, int32_t index, pxf_error *error);

/* Leaves `picture` as it is if the chain does not have the name in this way. */
pxf_status pxf_lower_load(pxf_graph_lowering *g, const char *name, pxf_keeping keeping,
                          pxf_picture *picture, bool *found, pxf_error *error)
{
    pxf_resolver *resolver = g->recipe->resolver;
    int32_t source;
    pxf_image shape;
    PXF_TRY(resolver->open_image(resolver, name, keeping, &source, &shape, error));
    *found = source >= 0;
    if (!*found)
        return PXF_OK;
    g->found = pxf_surveyed_source(shape.width, shape.height);
    if (g->scale > 0 && g->reader_scale < 1 && keeping == PXF_GIVEN)
        PXF_TRY(resolver->reduce_image(
            resolver, g->is_overview, pxf_draft_side(shape.width, g->reader_scale),
            pxf_draft_side(shape.height, g->reader_scale), &source, &shape, error));
    *picture = pxf_graph_load(g->graph, pxf_graph_source(g->graph, source, &shape));
    return PXF_OK;
}

static bool is_loaded(const pxf_graph_lowering *g, const char *name)
{
    return pxf_recipe_binds(g->recipe, name, PXF_SHARED) ||
           pxf_recipe_binds(g->recipe, name, PXF_GIVEN);
}

static pxf_status refuse_start(const char *start, pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_CHAIN,
                    "masks, boxes and points follow the input, but the picture is made from %s",
                    start);
}

static pxf_status find_named(pxf_graph_lowering *g, const char *name, pxf_picture *picture,
                             pxf_error *error)
{
    bool found = false;
    if (g->labels && (is_loaded(g, name) ||
                      (strcmp(name, PXF_INPUT) != 0 && pxf_recipe_find(g->recipe, name) < 0)))
        return refuse_start(name, error);
    if (name[0] == '$')
        PXF_TRY(pxf_lower_load(g, name, PXF_SHARED, picture, &found, error));
    if (!found)
        PXF_TRY(pxf_lower_load(g, name, PXF_GIVEN, picture, &found, error));
    if (found)
        return PXF_OK;
    const int32_t statement = pxf_recipe_find(g->recipe, name);
    if (statement >= 0)
        PXF_TRY(lower_statement(g, statement, error));
    else if (strcmp(name, PXF_INPUT) != 0)
        return pxf_recipe_refuse_name(g->recipe, name, error);
    *picture = statement >= 0 ? g->recipe->statements[statement].picture : g->input;
    g->found =
        statement >= 0 ? g->recipe->statements[statement].surveyed : g->recipe->preview.input;
    return PXF_OK;
}

static pxf_picture plain_colour(pxf_graph *graph, const double rgba[4], pxf_picture picture)
{
    pxf_picture_make_room(graph, &picture, rgba);
    for (int32_t c = 0; c < pxf_picture_channels(&picture); c++)
        picture.channel[c] = pxf_graph_uniform(graph, rgba[c < picture.colours ? c : 3]);
    return picture;
}

/* Whether a statement cannot be lowered yet, as it reads one that is being lowered. */
typedef struct circle_search {
    const pxf_graph_lowering *lowering;
    bool seen[PXF_MAX_NAMES + 1];
} circle_search;

static pxf_status avoid_entered(void *context, const pxf_reference *reference, pxf_error *error)
{
    circle_search *walk = context;
    const pxf_recipe *recipe = walk->lowering->recipe;
    const int32_t read = pxf_recipe_find(recipe, reference->value->text);
    if (read < 0 || walk->seen[read] || recipe->statements[read].mark == PXF_FINISHED ||
        reference->previous)
        return PXF_OK;
    walk->seen[read] = true;
    return recipe->statements[read].mark == PXF_ENTERED
               ? PXF_ERROR_CHAIN
               : pxf_visit_statement(recipe, read, avoid_entered, walk, error);
}

static bool can_be_made(const pxf_graph_lowering *g, const pxf_setting *name)
{
    circle_search walk = {.lowering = g};
    return is_loaded(g, name->text) ||
           avoid_entered(&walk, &(pxf_reference){.value = name}, NULL) == PXF_OK;
}

/* Whether the start is a colour that is to look like the remembered picture. */
static bool models_start(const pxf_graph_lowering *g, const pxf_setting *previous)
{
    return previous->item_count > 1 && previous->items[1].count &&
           !pxf_recipe_binds(g->recipe, previous->items->text, PXF_REMEMBERED) &&
           can_be_made(g, previous->items);
}

static pxf_status find_value(pxf_graph_lowering *g, const pxf_setting *value,
                             const pxf_picture *beside, pxf_picture *picture, pxf_error *error)
{
    if (g->labels && (value->count || value->form == PXF_FORM_PREVIOUS))
        return refuse_start(value->count ? "a colour" : "the last frame", error);
    if (value->count) {
        *picture = plain_colour(g->graph, value->numbers, *beside);
        g->found = pxf_surveyed_source(beside->width, beside->height);
        return PXF_OK;
    }
    if (value->form != PXF_FORM_PREVIOUS)
        return find_named(g, value->text, picture, error);
    const char *name = value->items->text;
    bool found = false;
    if (!pxf_only_moves(g, PXF_MAX_STEPS))
        PXF_TRY(pxf_lower_load(g, name, PXF_REMEMBERED, picture, &found, error));
    if (found)
        return PXF_OK;
    if (!pxf_recipe_has(g->recipe, name))
        return pxf_recipe_refuse_name(g->recipe, name, error);
    if (value->item_count == 1)
        return find_named(g, PXF_INPUT, picture, error);
    pxf_picture model = *beside;
    if (models_start(g, value))
        PXF_TRY(find_named(g, name, &model, error));
    return find_value(g, &value->items[1], &model, picture, error);
}

static pxf_status find(pxf_pictures *pictures, const pxf_setting *value, const pxf_picture *beside,
                       pxf_picture *picture, pxf_error *error)
{
    pxf_graph_lowering *g = (pxf_graph_lowering *)pictures;
    PXF_TRY(find_value(g, value, beside, picture, error));
    return g->scale > 0 && !value->count
               ? pxf_conform(g, picture, &g->found, g->reader_scale, error)
               : PXF_OK;
}

/* A step's primitives must follow each other in the graph, so what it reads is lowered first. */
static pxf_status note_missing(void *context, const pxf_reference *reference, pxf_error *error)
{
    pxf_graph_lowering *g = context;
    const int32_t read = pxf_recipe_find(g->recipe, reference->value->text);
    if (g->missing >= 0 || read < 0 || g->recipe->statements[read].mark == PXF_FINISHED ||
        is_loaded(g, reference->value->text) ||
        (reference->previous && !models_start(g, reference->previous)))
        return PXF_OK;
    if (g->recipe->statements[read].mark != PXF_ENTERED) {
        g->missing = read;
        return PXF_OK;
    }
    const pxf_status status =
        pxf_recipe_refuse_circle(g->recipe, reference->statement, read, error);
    pxf_recipe_explain(g->recipe, reference, error);
    return status;
}

/* The channels do not depend on the draw. Where code is compiled, neither does the program. */
static void choose(const pxf_lowering *l, pxf_picture before, bool drawn)
{
    pxf_picture *after = l->picture;
    pxf_picture_share_channels(l->graph, &before, after);
    if (!pxf_graph_keeps_idle_steps(l->graph) || l->step->filter->runs_alone ||
        before.width != after->width || before.height != after->height) {
        if (!drawn) {
            *after = before;
            pxf_graph_drop_step(l->graph);
        }
        return;
    }
    const pxf_value test = pxf_graph_uniform(l->graph, drawn);
    for (int32_t c = 0; c < pxf_picture_channels(after); c++)
        after->channel[c] = pxf_select(l->graph, test, after->channel[c], before.channel[c]);
}

static pxf_status lower_filter(pxf_graph_lowering *g, pxf_link *link, const pxf_lowering *l,
                               pxf_error *error)
{
    if ((g->audits || !link->audited) && pxf_step_may_have_codes(l)) {
        g->needs_audit = link->audited = true;
        if (g->audits)
            pxf_step_mention_codes(l);
    }
    return g->scale > 0 ? pxf_draft_lower(l, pxf_scale_of(g, &link->survey.result), error)
                        : link->step.filter->lower(l, error);
}

static void mention_clamping(const pxf_recipe *recipe, int32_t index)
{
    pxf_step *step = &recipe->links[index]->step;
    recipe->links[index]->input_known = true;
    const pxf_filter *cause = pxf_recipe_unbounded_after(recipe, index);
    if (cause)
        pxf_step_notify(step, -1, PXF_NOTICE_RESULT, "%s clips the %s picture to 0..1: %s",
                        step->filter->info.name, cause->unbounded.adjective,
                        cause->unbounded.advice);
}

pxf_status pxf_lower_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                          pxf_error *error)
{
    pxf_link *link = g->recipe->links[index];
    pxf_step *step = &link->step;
    pxf_step_draws draws;
    pxf_lowering l = {.step = step,
                      .graph = g->graph,
                      .picture = picture,
                      .input = g->shape,
                      .pictures = &g->pictures,
                      .labels = g->labels,
                      .label_fill = g->recipe->label_fill,
                      .draws = &draws,
                      .band = link->scope->moment.band,
                      .place = index - g->recipe->front,
                      .clock = link->scope->moment.clock,
                      .path =
                          link->scope->moment.path ? link->scope->moment.path : g->recipe->path};
    pxf_graph_begin_step(g->graph, step->filter->info.name, index, g->current);
    if (g->surveys || g->preview)
        pxf_prepare_preview(g, index, &l);
    g->ended = step->half == PXF_FIRST_HALF;
    if (step->clamps && !link->input_known && !g->labels)
        mention_clamping(g->recipe, index);
    if (!(g->recipe->scope.uses & (PXF_USES_ARITHMETIC | PXF_USES_DRAWS)))
        return lower_filter(g, link, &l, error);
    /* What a job has put in front must not change the draws. */
    const int32_t place = l.place;
    const int32_t *size =
        g->scale > 0 ? link->survey.input.size : (const int32_t[]){picture->width, picture->height};
    pxf_site site = {link->scope, size[0], size[1], 0, false};
    PXF_TRY(pxf_link_compute(link, place, &site, error));
    const pxf_moment *moment = &link->scope->moment;
    /* No parameter has this name. */
    if (step->filter->draws)
        draws = (pxf_step_draws){moment->seed, moment->index, pxf_site_place(place, "()")};
    if (!pxf_link_has_chance(link))
        return lower_filter(g, link, &l, error);
    site.place = pxf_site_place(place, "");
    const bool drawn = pxf_site_draw(&site) < pxf_step_number(step, step->param_count);
    const pxf_picture before = *picture;
    l.idle = !drawn;
    PXF_TRY(lower_filter(g, link, &l, error));
    if (!step->filter->idles)
        choose(&l, before, drawn);
    return PXF_OK;
}

static pxf_status lower_step(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                             pxf_error *error)
{
    pxf_recipe *recipe = g->recipe;
    pxf_step *step = &recipe->links[index]->step;
    if (g->labels ? !step->filter->moves && !step->filter->scatters
                  : recipe->skips_colour && step->mixes_colours)
        return PXF_OK;
    if (g->current >= 0 && recipe->statement_count > 1 && !g->labels)
        PXF_TRY(pxf_visit_step(recipe, g->current, index, note_missing, g, error));
    if (g->missing >= 0)
        return PXF_OK;
    const pxf_status status =
        g->labels && step->filter->scatters
            ? pxf_step_fail(step, -1, error,
                            "masks, boxes and points cannot follow where this step puts the "
                            "pixels: run it in a chain of its own")
            : (g->surveys   ? pxf_survey_link
               : g->preview ? pxf_preview_link
                            : pxf_lower_link)(g, index, picture, error);
    if (status == PXF_OK)
        return PXF_OK;
    pxf_link_explain(recipe->links[index], error);
    if (g->current >= 0 && recipe->statements[g->current].info.name)
        pxf_error_prefix(error, "%s", recipe->statements[g->current].info.name);
    return status;
}

static pxf_status lower_start(pxf_graph_lowering *g, pxf_statement *statement, pxf_error *error)
{
    statement->picture = g->input;
    if (g->surveys)
        statement->surveyed = g->recipe->preview.input;
    if (!statement->start.form)
        return PXF_OK;
    PXF_TRY(pxf_visit_step(g->recipe, g->current, -1, note_missing, g, error));
    if (g->missing >= 0)
        return PXF_OK;
    g->reader_scale = pxf_scale_of(g, &g->recipe->preview.input);
    const pxf_status status =
        find_value(g, &statement->start, &g->input, &statement->picture, error);
    if (status != PXF_OK) {
        pxf_recipe_explain(g->recipe, &(pxf_reference){.statement = g->current, .step = -1}, error);
        return status;
    }
    if (g->surveys)
        statement->surveyed = g->found;
    return g->scale > 0
               ? pxf_conform(g, &statement->picture, &g->found, pxf_scale_of(g, &g->found), error)
               : PXF_OK;
}

static void enter(pxf_graph_lowering *g, int32_t index)
{
    pxf_statement *statement = &g->recipe->statements[index];
    statement->mark = PXF_ENTERED;
    statement->reader = g->current;
    statement->next = -1;
    g->current = index;
    g->missing = -1;
}

/* A step waits while what it reads is lowered. Names may lie too deep for a thread's stack, so this
 * does not recurse. */
static pxf_status lower_statement(pxf_graph_lowering *g, int32_t index, pxf_error *error)
{
    const int32_t outer = g->current;
    if (g->recipe->statements[index].mark != PXF_FINISHED)
        enter(g, index);
    while (g->current != outer) {
        pxf_statement *statement = &g->recipe->statements[g->current];
        PXF_TRY(statement->next < 0 ? lower_start(g, statement, error)
                                    : lower_step(g, statement->info.first_step + statement->next,
                                                 &statement->picture, error));
        if (g->missing >= 0) {
            enter(g, g->missing);
        } else if (++statement->next == statement->info.step_count || g->ended ||
                   statement->info.first_step + statement->next + 1 == g->end_step) {
            statement->mark = PXF_FINISHED;
            g->current = statement->reader;
        }
    }
    return PXF_OK;
}

static pxf_status lower_input(pxf_graph_lowering *g, pxf_error *error)
{
    pxf_recipe *recipe = g->recipe;
    bool shared = false;
    if (recipe->scope.uses & PXF_USES_PREVIOUS && !g->labels &&
        !pxf_recipe_binds(recipe, PXF_INPUT, PXF_GIVEN))
        PXF_TRY(pxf_lower_load(g, PXF_INPUT, PXF_SHARED, &g->input, &shared, error));
    for (int32_t i = 0; i < recipe->front && !shared && !g->ended; i++)
        PXF_TRY(lower_step(g, i, &g->input, error));
    pxf_surveyed *exact = &recipe->preview.input;
    if (g->surveys)
        *exact = pxf_surveyed_source(g->input.width, g->input.height);
    if (g->scale > 0)
        PXF_TRY(pxf_conform(g, &g->input, exact, pxf_scale_of(g, exact), error));
    pxf_site site = {&recipe->scope, g->scale > 0 ? exact->size[0] : g->input.width,
                     g->scale > 0 ? exact->size[1] : g->input.height, 0, false};
    return recipe->scope.uses & PXF_USES_ARITHMETIC
               ? pxf_variables_compute(recipe->variables, &site, error)
               : PXF_OK;
}

pxf_status pxf_lower_wanted(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                            pxf_error *error)
{
    pxf_recipe *recipe = g->recipe;
    for (int32_t i = 0; i < recipe->statement_count; i++)
        recipe->statements[i].mark = PXF_UNSEEN;
    PXF_TRY(lower_input(g, error));
    if (wanted)
        return find_named(g, wanted, picture, error);
    int32_t last = recipe->statement_count - 1;
    g->end_step = g->surveys || g->preview ? recipe->preview.before_step + 1 : 0;
    while (g->end_step && recipe->statements[last].info.first_step >= g->end_step)
        last--;
    PXF_TRY(lower_statement(g, last, error));
    *picture = recipe->statements[last].picture;
    g->found = recipe->statements[last].surveyed;
    return PXF_OK;
}

static pxf_status check_label_fill(const pxf_recipe *recipe, pxf_type type, pxf_error *error)
{
    const pxf_type_info *info = pxf_type_describe(type);
    const double lowest = info->is_signed ? -(info->max + 1) / 2.0 : 0;
    for (int32_t c = 0; c < PXF_MAX_CHANNELS && !info->is_float; c++) {
        const double fill = recipe->label_fill[c];
        if (!(fill >= lowest && fill <= lowest + info->max && fill == floor(fill)))
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the fill is %g, which a mask of %s cannot hold", fill, info->name);
    }
    return PXF_OK;
}

/* Whether a large value is a mistake depends on the range of its step's input. That is proved on a
 * graph of its own, once for each step. */
static void audit(pxf_recipe *recipe, const char *wanted, const pxf_image *input)
{
    static const pxf_policy any_back_end;
    pxf_graph *graph = pxf_graph_create(&any_back_end);
    if (!graph)
        return;
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, input));
    pxf_graph_lowering g = {{find}, recipe, graph, input, picture, -1, -1, .audits = true};
    pxf_lower_wanted(&g, wanted, &picture, NULL);
    pxf_graph_destroy(graph);
}

pxf_status pxf_recipe_lower(pxf_recipe *recipe, const char *wanted, pxf_graph *graph,
                            const pxf_image *input, pxf_picture *picture, pxf_error *error)
{
    if (recipe->keeps_geometry)
        PXF_TRY(check_label_fill(recipe, input->type, error));
    pxf_graph_lowering g = {{find},   recipe, graph, input,
                            *picture, -1,     -1,    .labels = recipe->keeps_geometry};
    const pxf_status status =
        (recipe->preview.stage == PXF_PREVIEW_SURVEY ? pxf_lower_survey
         : recipe->preview.stage == PXF_PREVIEW_ON   ? pxf_lower_preview
                                                   : pxf_lower_wanted)(&g, wanted, picture, error);
    if (g.needs_audit)
        audit(recipe, wanted, input);
    return status;
}

pxf_status pxf_recipe_lower_geometry(pxf_recipe *recipe, const char *wanted, pxf_graph *graph,
                                     const pxf_image *input, pxf_picture *picture, pxf_error *error)
{
    pxf_graph_lowering g = {{find}, recipe, graph, input, *picture, -1, -1, .labels = true};
    return pxf_lower_wanted(&g, wanted, picture, error);
}

pxf_status pxf_recipe_lower_move(pxf_recipe *recipe, int32_t step, pxf_graph *graph,
                                 const pxf_image *input, pxf_picture *picture, pxf_error *error)
{
    pxf_graph_lowering g = {{find}, recipe, graph, input, *picture, -1, -1, .labels = true};
    return pxf_lower_link(&g, step, picture, error);
}

/* What follows from a survey. */
#include "chain/statements.h"

pxf_preview_state *pxf_recipe_preview(pxf_recipe *recipe)
{
    return &recipe->preview;
}

const pxf_step_sizes *pxf_recipe_step_sizes(const pxf_recipe *recipe, int32_t step)
{
    return step >= 0 && step < recipe->length ? &recipe->links[step]->survey.sizes : NULL;
}

/* What users' code makes of a number that comes from the size, only that code knows. */
static bool can_draft(const pxf_step *step)
{
    for (int32_t i = 0; step->filter->runs_alone && i < step->param_count; i++)
        if (step->values[i].uses & PXF_USES_SIZE && !step->params[i].info.unit)
            return false;
    return !step->filter->needs_true_pixels || !step->filter->needs_true_pixels(step);
}

static void describe(pxf_recipe *recipe)
{
    pxf_preview_state *state = &recipe->preview;
    pxf_preview_info *info = &state->info;
    *info = (pxf_preview_info){state->picture.size[0], state->picture.size[1],
                               state->picture.magnification,
                               .can_draft = !(recipe->scope.uses & PXF_USES_PREVIOUS)};
    for (int32_t i = 0; i < recipe->length; i++) {
        const pxf_link *link = recipe->links[i];
        if (!link->survey.sizes.width)
            continue;
        info->can_draft &= can_draft(&link->step);
        info->uses_overview |= link->survey.summaries.count > 0;
    }
    double degrees = 0;
    for (int32_t i = state->picture.maker; i >= 0; i = recipe->links[i]->survey.input.maker) {
        const pxf_step *step = &recipe->links[i]->step;
        if (step->filter->degrees_turned)
            degrees += step->filter->degrees_turned(step);
        if (step->filter->recoding && (state->geometry_from < 0 || i < state->geometry_from))
            state->recoding = pxf_recoding_join(step->filter->recoding(step), state->recoding);
    }
    info->is_turned = fabs(fmod(degrees, 180)) == 90;
}

static pxf_point *place_of(pxf_pointer *pointer, int32_t index)
{
    return index == 0 ? &pointer->at : index == 1 ? &pointer->pressed_at : &pointer->held_at;
}

enum { PLACES = 3 };

static pxf_pointer stretched(pxf_pointer pointer, double across, double down)
{
    for (int32_t i = 0; i < PLACES; i++) {
        place_of(&pointer, i)->x *= across;
        place_of(&pointer, i)->y *= down;
    }
    return pointer;
}

static pxf_point move_back(const pxf_move *move, pxf_point point)
{
    double place[2] = {point.x, point.y};
    if (move->bend)
        pxf_bend_to_input(move->bend, place);
    return (pxf_point){pxf_homography_apply(&move->to_input, 0, place[0], place[1]),
                       pxf_homography_apply(&move->to_input, 1, place[0], place[1])};
}

/* From a step's result to its input, as parts of their sides. */
static pxf_status follow_back(pxf_recipe *recipe, const struct pxf_policy *policy, int32_t step,
                              pxf_pointer *pointer, pxf_error *error)
{
    const pxf_step_sizes *sizes = &recipe->links[step]->survey.sizes;
    pxf_graph *graph = pxf_graph_create(policy);
    if (!graph)
        return pxf_fail_memory(error, "the geometry");
    const pxf_image shape = {
        .width = sizes->input_width, .height = sizes->input_height, .layout = PXF_GRAY};
    pxf_picture picture = pxf_graph_load(graph, pxf_graph_source(graph, 0, &shape));
    const pxf_status status = pxf_recipe_lower_move(recipe, step, graph, &shape, &picture, error);
    const pxf_move *moves = NULL;
    int32_t count =
        status == PXF_OK && !pxf_graph_failed(graph) ? pxf_graph_moves(graph, &picture, &moves) : 0;
    const bool failed = pxf_graph_failed(graph);
    *pointer = stretched(*pointer, sizes->width, sizes->height);
    while (!failed && count-- > 0)
        for (int32_t i = 0; i < PLACES; i++)
            *place_of(pointer, i) = move_back(&moves[count], *place_of(pointer, i));
    *pointer = stretched(*pointer, 1.0 / shape.width, 1.0 / shape.height);
    pxf_graph_destroy(graph);
    return failed ? pxf_fail_memory(error, "the geometry") : status;
}

/* A branch beside the picture's way is taken to lie over the start of that way. */
static pxf_status hand_out(pxf_recipe *recipe, const struct pxf_policy *policy, pxf_pointer pointer,
                           pxf_error *error)
{
    const pxf_surveyed *picture = &recipe->preview.picture;
    bool on_way[PXF_MAX_STEPS] = {0};
    pointer = stretched(pointer, 1.0 / picture->size[0], 1.0 / picture->size[1]);
    for (int32_t i = picture->maker; i >= 0; i = recipe->links[i]->survey.input.maker) {
        on_way[i] = true;
        recipe->links[i]->survey.pointer = pointer;
        if (recipe->links[i]->step.filter->moves)
            PXF_TRY(follow_back(recipe, policy, i, &pointer, error));
    }
    for (int32_t i = 0; i < recipe->length; i++)
        if (!on_way[i])
            recipe->links[i]->survey.pointer = pointer;
    return PXF_OK;
}

pxf_status pxf_recipe_conclude_survey(pxf_recipe *recipe, const struct pxf_policy *policy,
                                      const pxf_pointer *pointer, pxf_error *error)
{
    describe(recipe);
    recipe->preview.has_pointer = pointer != NULL;
    return pointer ? hand_out(recipe, policy, *pointer, error) : PXF_OK;
}

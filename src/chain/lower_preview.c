/* Lowers the steps for a survey, and for the preview that follows it. */
#include "chain/lowering.h"

void pxf_prepare_preview(pxf_graph_lowering *g, int32_t index, pxf_lowering *l)
{
    pxf_step_survey *survey = &g->recipe->links[index]->survey;
    if (g->surveys || g->is_overview)
        survey->summaries = (pxf_summaries){.taken = -1};
    else
        survey->summaries.taken = 0;
    if (g->surveys || g->preview->overview_scale > 0)
        l->summaries = &survey->summaries;
    if (g->surveys)
        return;
    g->reader_scale = pxf_scale_of(g, &survey->input);
    l->scale = g->reader_scale < 1 ? g->reader_scale : 0;
    l->only_moves = pxf_only_moves(g, index);
    l->pointer = g->preview->has_pointer ? &survey->pointer : NULL;
}

pxf_status pxf_survey_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                           pxf_error *error)
{
    pxf_link *link = g->recipe->links[index];
    pxf_step_survey *survey = &link->survey;
    pxf_surveyed *now = &g->recipe->statements[g->current].surveyed;
    survey->input = *now;
    survey->sizes =
        (pxf_step_sizes){.input_width = picture->width, .input_height = picture->height};
    PXF_TRY(pxf_lower_link(g, index, picture, error));
    if (link->step.filter->rescales)
        now->magnification *=
            fmax((double)picture->width / now->size[0], (double)picture->height / now->size[1]);
    survey->sizes.width = now->size[0] = picture->width;
    survey->sizes.height = now->size[1] = picture->height;
    now->maker = index;
    survey->result = *now;
    return PXF_OK;
}

pxf_status pxf_preview_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                            pxf_error *error)
{
    const pxf_link *link = g->recipe->links[index];
    const pxf_filter *filter = link->step.filter;
    const pxf_surveyed *exact = &link->survey.result;
    if (!pxf_only_moves(g, index) || filter->moves || filter->arranges)
        PXF_TRY(pxf_lower_link(g, index, picture, error));
    else
        pxf_graph_begin_step(g->graph, filter->info.name, index, g->current);
    return g->scale > 0 || pxf_only_moves(g, index)
               ? pxf_conform(g, picture, exact, pxf_scale_of(g, exact), error)
               : PXF_OK;
}

pxf_status pxf_lower_survey(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                            pxf_error *error)
{
    pxf_recipe *recipe = g->recipe;
    if (recipe->front || recipe->keeps_geometry)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "a chain for masks has no previews");
    for (int32_t i = 0; i < recipe->length; i++)
        recipe->links[i]->survey = (pxf_step_survey){0};
    g->surveys = true;
    PXF_TRY(pxf_lower_wanted(g, wanted, picture, error));
    recipe->preview.picture = g->found;
    return PXF_OK;
}

/* Only the tables that steps make of the overview are read, so the planner drops the rest of it. */
static pxf_status lower_overview(pxf_graph_lowering g, const char *wanted, pxf_error *error)
{
    pxf_picture unused;
    bool found;
    g.is_overview = true;
    g.scale = g.preview->overview_scale;
    PXF_TRY(pxf_lower_load(&g, PXF_OVERVIEW, PXF_REDUCED, &g.input, &found, error));
    return pxf_lower_wanted(&g, wanted, &unused, error);
}

pxf_status pxf_lower_preview(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                             pxf_error *error)
{
    const pxf_preview_state *preview = g->preview = &g->recipe->preview;
    g->scale = isinf(preview->scale) ? 0 : preview->scale;
    g->reader_scale = pxf_scale_of(g, &preview->picture);
    if (preview->overview_scale > 0)
        PXF_TRY(lower_overview(*g, wanted, error));
    PXF_TRY(pxf_lower_wanted(g, wanted, picture, error));
    return g->scale > 0 ? pxf_conform(g, picture, &preview->picture,
                                      pxf_scale_of(g, &preview->picture), error)
                        : PXF_OK;
}

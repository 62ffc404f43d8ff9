/* One lowering of a recipe into a graph. */
#ifndef PXF_CHAIN_LOWERING_H
#define PXF_CHAIN_LOWERING_H

#include "chain/draft.h"
#include "chain/statements.h"

typedef struct pxf_graph_lowering {
    pxf_pictures pictures; /* first, so that its callback finds the rest */
    pxf_recipe *recipe;
    pxf_graph *graph;
    const pxf_image *shape;
    pxf_picture input;
    int32_t current; /* the statement that is being lowered, or -1 */
    int32_t missing; /* one that its next step reads, and that is still to be lowered; or -1 */
    bool ended;      /* by the first half of a step */
    bool labels;     /* the input is a mask */
    bool needs_audit, audits; /* see audit() */
    /* The rest is for previews: see preview.h. */
    bool surveys, is_overview;
    const pxf_preview_state *preview; /* once it is surveyed; else NULL */
    double scale;                     /* of a draft's input; else 0 */
    double reader_scale;              /* of the picture that those which are found will meet */
    int32_t end_step;                 /* one more than the step whose input is wanted; or 0 */
    pxf_surveyed found;               /* the latest picture that was */
} pxf_graph_lowering;

static inline pxf_surveyed pxf_surveyed_source(int32_t width, int32_t height)
{
    return (pxf_surveyed){{width, height}, 1, -1};
}

static inline pxf_status pxf_conform(const pxf_graph_lowering *g, pxf_picture *picture,
                                     const pxf_surveyed *exact, double scale, pxf_error *error)
{
    return pxf_draft_conform(g->graph, g->shape, picture, exact->size, scale, error);
}

static inline double pxf_scale_of(const pxf_graph_lowering *g, const pxf_surveyed *picture)
{
    return g->scale > 0 ? pxf_draft_scale(g->scale, picture) : 1;
}

static inline bool pxf_only_moves(const pxf_graph_lowering *g, int32_t step)
{
    return g->preview && g->preview->geometry_from >= 0 && step >= g->preview->geometry_from;
}

/* --- lower.c --- */

pxf_status pxf_lower_load(pxf_graph_lowering *g, const char *name, pxf_keeping keeping,
                          pxf_picture *picture, bool *found, pxf_error *error);
pxf_status pxf_lower_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                          pxf_error *error);
pxf_status pxf_lower_wanted(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                            pxf_error *error);

/* --- lower_preview.c --- */

/* Gives a step's lowering its scale, its pointer and its overview's tables. */
void pxf_prepare_preview(pxf_graph_lowering *g, int32_t index, pxf_lowering *l);

/* In a survey and in a preview, these stand in for pxf_lower_link and pxf_lower_wanted. */
pxf_status pxf_survey_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                           pxf_error *error);
pxf_status pxf_preview_link(pxf_graph_lowering *g, int32_t index, pxf_picture *picture,
                            pxf_error *error);
pxf_status pxf_lower_survey(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                            pxf_error *error);
pxf_status pxf_lower_preview(pxf_graph_lowering *g, const char *wanted, pxf_picture *picture,
                             pxf_error *error);

#endif

/* A preview lowers the steps twice. A survey notes the exact size of each picture. A draft then
 * gives every picture that size times a scale, so pictures that must match still do. */
#ifndef PXF_CHAIN_PREVIEW_H
#define PXF_CHAIN_PREVIEW_H

#include "chain/recipe.h"

/* No chain's text can spell this name. */
#define PXF_OVERVIEW "$input in overview"

/* What a survey has found of a picture. */
typedef struct pxf_surveyed {
    int32_t size[2];
    double magnification; /* since the input */
    int32_t maker;        /* the last step on its way, or -1 */
} pxf_surveyed;

/* The same of a step. */
typedef struct pxf_step_survey {
    pxf_step_sizes sizes;
    pxf_surveyed input, result;
    pxf_pointer pointer;     /* as parts of its result's sides */
    pxf_summaries summaries; /* of the overview, in the graph that is being lowered */
} pxf_step_survey;

typedef struct pxf_preview_state {
    enum { PXF_PREVIEW_OFF, PXF_PREVIEW_SURVEY, PXF_PREVIEW_ON } stage;
    double scale;          /* of the input; infinite if the picture is exact */
    double overview_scale; /* 0 without one */
    int32_t before_step;   /* or -1 */
    int32_t geometry_from; /* or -1 */
    bool has_pointer;
    pxf_surveyed input, picture;
    pxf_recoding recoding; /* on the picture's way */
    pxf_preview_info info;
} pxf_preview_state;

pxf_preview_state *pxf_recipe_preview(pxf_recipe *recipe);

/* After a survey: fills in the rest of the state, and tells each step where the pointer is. */
pxf_status pxf_recipe_conclude_survey(pxf_recipe *recipe, const struct pxf_policy *policy,
                                      const pxf_pointer *pointer, pxf_error *error);

const pxf_step_sizes *pxf_recipe_step_sizes(const pxf_recipe *recipe, int32_t step);

#endif

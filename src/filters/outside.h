/* What lies outside the image, for the filters that have a colour there unless told otherwise. */
#ifndef PXF_FILTERS_OUTSIDE_H
#define PXF_FILTERS_OUTSIDE_H

#include "filters/maths.h"

/* The choices after the first are in the order of pxf_edge. */
#define PXF_OUTSIDE_PARAM                                                                          \
    PXF_PARAM("edge", CHOICE, "What lies outside the image.", .default_text = "color",             \
              PXF_CHOICES("color", "clamp", "mirror", "wrap", "zero"))

/* Whether the image's own pixels lie outside it. If so, `rule` says which. */
static inline bool pxf_outside_extends(const pxf_step *step, int32_t edge, pxf_edge *rule)
{
    const int32_t choice = pxf_step_choice(step, edge) - 1;
    const bool extends = choice >= 0 && choice != PXF_EDGE_ZERO;
    *rule = extends ? (pxf_edge)choice : PXF_EDGE_CLAMP;
    return extends;
}

static inline pxf_status pxf_outside_check(pxf_step *step, int32_t edge, int32_t colour,
                                           pxf_error *error)
{
    const int32_t choice = pxf_step_choice(step, edge);
    if (choice > 0 && pxf_step_has(step, colour))
        return pxf_step_fail(step, colour, error, "edge=%s has no use for a color: give only one",
                             step->params[edge].info.choices[choice]);
    return PXF_OK;
}

#endif

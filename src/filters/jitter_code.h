/* The changes of `jitter` as point code, which is the same for every order of them. */
#ifndef PXF_FILTERS_JITTER_CODE_H
#define PXF_FILTERS_JITTER_CODE_H

#include "filters/maths.h"

/* What is structural of a list of changes. */
typedef struct pxf_adjust_form {
    uint32_t kinds; /* a bit for each that it may have */
    bool is_part;   /* it may lack some of them, or all */
    pxf_value mean; /* for contrast */
} pxf_adjust_form;

static inline bool pxf_adjust_may(pxf_adjust_form form, pxf_adjustment kind)
{
    return form.kinds >> kind & 1;
}

static inline pxf_value pxf_adjust_gray(pxf_graph *graph, const pxf_picture *picture)
{
    return pxf_picture_weigh(graph, picture, (const double[]){PXF_ADJUST_GRAY});
}

/* A gray picture takes only brightness and contrast. */
void pxf_adjust_by_code(pxf_graph *graph, pxf_picture *picture, const pxf_adjust *changes,
                        pxf_adjust_form form);

#endif

/* Smaller copies of the input, which drafts start from. */
#ifndef VIEW_REDUCTIONS_H
#define VIEW_REDUCTIONS_H

#include "worker/source.h"

enum { VIEW_REDUCTIONS = 4 };

typedef struct view_reduction {
    pxf_image image;
    double scale;
    int32_t width, height; /* of the input */
    int64_t changes;       /* the source's, when it was made */
} view_reduction;

/* Starts as zeros. */
typedef struct view_reductions {
    view_reduction each[VIEW_REDUCTIONS]; /* the most recently used first */
    pxf_chain *resize;
} view_reductions;

/* The input at `scale`, or a little more, which `scale` then says. The pixels last through the
 * next call. */
pxf_status view_reductions_get(view_reductions *all, const view_source *source, double *scale,
                               pxf_image *image, pxf_error *error);

void view_reductions_clear(view_reductions *all);

#endif

/* Scaling a picture, for every filter that does. */
#ifndef PXF_FILTERS_SCALE_H
#define PXF_FILTERS_SCALE_H

#include "filters/maths.h"

/* The parameters that say how pixels are weighted. */
#define PXF_METHOD_PARAM(default_)                                                                 \
    PXF_PARAM("method", CHOICE, "How pixels are weighted.", .default_text = (default_),            \
              PXF_CHOICES("lanczos", "cubic", "linear", "area", "nearest"))
#define PXF_ANTIALIAS_PARAM                                                                        \
    PXF_PARAM("antialias", BOOL, "Whether the kernel widens when shrinking.",                      \
              .default_text = "true")
#define PXF_MATCH_PARAM                                                                            \
    PXF_PARAM("match", CHOICE, "The library whose very bytes to give.", .default_text = "none",    \
              PXF_CHOICES("none", "pillow", "pillow13"))

/* Their indices in a filter's table. */
typedef struct pxf_scaling_params {
    int32_t method, antialias, match;
} pxf_scaling_params;

typedef enum pxf_match { PXF_MATCH_NONE, PXF_MATCH_PILLOW, PXF_MATCH_PILLOW_13 } pxf_match;

typedef struct pxf_scaling {
    pxf_resampling method;
    bool antialias;
    pxf_match match;
    const double *extent; /* the width and height of the part that is scaled; NULL for all */
} pxf_scaling;

pxf_scaling pxf_step_scaling(const pxf_step *step, pxf_scaling_params params);

/* Refuses values of those parameters that do not go together. */
pxf_status pxf_check_scaling(pxf_step *step, pxf_scaling_params params, pxf_error *error);

/* Follows the step's `half`, and takes the nearest pixel of a mask. */
pxf_status pxf_picture_scale(const pxf_lowering *lowering, pxf_scaling scaling, double width,
                             double height, pxf_error *error);

static inline double pxf_whole_side(double side)
{
    return fmax(1, round(side));
}

#endif

/* Converting a chain's second image to the colours of its input. */
#ifndef PXF_JOB_RECOLOUR_H
#define PXF_JOB_RECOLOUR_H

#include "engine/assets.h"

/* See pxf_image_loader. A colour space that cannot be used brings a notice, and no conversion. */
pxf_status pxf_image_recolour(const pxf_image *image, const pxf_colour_space *space,
                              const pxf_colour_goal *goal, const char *name, const pxf_log *log,
                              pxf_image *converted, pxf_error *error);

#endif

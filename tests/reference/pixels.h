/* Between stored samples and real numbers. */
#ifndef REFERENCE_PIXELS_H
#define REFERENCE_PIXELS_H

#include "reference/reference.h"

/* A sample of `output` before it is clamped and rounded: in codes, for an integer type. */
ref_real ref_stored(const ref_image *image, const pxf_image *output, int32_t x, int32_t y,
                    int channel);

#endif

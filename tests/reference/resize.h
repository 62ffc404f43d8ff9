/* What the reference's two kinds of resampling share. */
#ifndef REFERENCE_RESIZE_H
#define REFERENCE_RESIZE_H

#include "reference/step.h"

enum { LANCZOS, CUBIC, LINEAR, AREA, NEAREST };

void ref_resize_bytes(ref_image *image, int method, int32_t width, int32_t height, bool down_first);

#endif

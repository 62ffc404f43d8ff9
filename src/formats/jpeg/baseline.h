/* Finds the JPEG files that a GPU's decoder may be given. Such a decoder makes pixels of any bits
 * and reports no damage, so every code of the scan is checked here first. */
#ifndef PXF_FORMATS_JPEG_BASELINE_H
#define PXF_FORMATS_JPEG_BASELINE_H

#include "formats/blob.h"

#include <pixfuse/image.h>

/* Whether the file is a flawless baseline JPEG with one scan, in gray or in YCbCr 4:4:4, 4:2:2 or
 * 4:2:0. If so, sets the shape of its planes and cuts off what follows its end marker. Any doubt
 * gives false, which leaves the verdict to libjpeg. */
bool pxf_jpeg_is_sound_baseline(pxf_blob *file, pxf_image *planes);

#endif

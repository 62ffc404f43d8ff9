/* The frames of an animated PNG, which libpng does not know. Page 0 is the still image, which may
 * be the first frame too. */
#ifndef PXF_FORMATS_PNG_FRAMES_H
#define PXF_FORMATS_PNG_FRAMES_H

#include "formats/codec.h"

/* Draws the frames up to the reader's page on `rows`, the whole of its shape, which has alpha. The
 * input has a size. */
pxf_status pxf_png_frames_draw(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                               pxf_error *error);

#endif

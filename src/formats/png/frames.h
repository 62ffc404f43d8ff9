/* The frames of an animated PNG, which libpng does not know. Page 0 is the still image, which may
 * be the first frame too. */
#ifndef PXF_FORMATS_PNG_FRAMES_H
#define PXF_FORMATS_PNG_FRAMES_H

#include "formats/codec.h"

/* The chunk fcTL: where its fields are, and its size. */
enum { PXF_FCTL_BOX = 4, PXF_FCTL_DELAY = 20, PXF_FCTL_DISPOSAL = 24, PXF_FCTL_BLEND = 25 };
enum { PXF_FCTL_BYTES = 26 };

typedef struct pxf_png_frames pxf_png_frames;

/* Before any byte is taken from the input. If the file has several pages, this gives the input a
 * size, sets the reader's pages and makes `frames`, which the reader frees. Else that is NULL. */
pxf_status pxf_png_frames_open(pxf_reader *reader, pxf_png_frames **frames, pxf_error *error);

/* Whether a frame may leave a part of the picture bare, though the pixels have no alpha. */
bool pxf_png_frames_need_alpha(const pxf_png_frames *frames);

/* The body of the decoder's read. */
pxf_status pxf_png_frames_read(pxf_png_frames *frames, uint8_t *rows, ptrdiff_t stride,
                               int32_t count, pxf_error *error);

extern const pxf_encoder pxf_png_frames_encoder;

#endif

/* What the codecs of animations share: a picture on which frames are drawn. */
#ifndef PXF_FORMATS_CANVAS_H
#define PXF_FORMATS_CANVAS_H

#include "formats/codec.h"

/* The smallest rectangle around both. The first may be empty. */
pxf_rect pxf_rect_enclose(pxf_rect a, pxf_rect b);

/* What becomes of a frame's rectangle before the next is drawn. The numbers are those of APNG. */
typedef enum pxf_disposal { PXF_DISPOSE_KEEP, PXF_DISPOSE_CLEAR, PXF_DISPOSE_RESTORE } pxf_disposal;

/* Whether an opaque frame leaves any of `bare` to be seen: the part of the canvas that nothing is
 * drawn on, at first all of it. If not, `bare` becomes what the frame's disposal leaves bare. */
bool pxf_canvas_shows_bare(pxf_rect *bare, pxf_rect place, pxf_disposal disposal);

/* Makes room for one more in a decoder's list of `count` frames. NULL on failure. */
void *pxf_frame_list_grow(pxf_reader *reader, void *list, int32_t count, size_t size,
                          pxf_error *error);

/* Makes `*canvas` zeroed, packed rows of this shape, unless it is set. */
pxf_status pxf_canvas_allocate(pxf_reader *reader, const pxf_image *shape, uint8_t **canvas,
                               pxf_error *error);

/* Copies a rectangle between two such canvases. From NULL it clears. */
void pxf_canvas_copy(const pxf_image *shape, pxf_rect place, const uint8_t *from, uint8_t *to);

/* A view of a rectangle of a resolved image. */
pxf_image pxf_canvas_part(const pxf_image *frame, pxf_rect place);

/* Copies a row of 8-bit RGBA into one of this shape, which is that or RGB. */
void pxf_row_from_rgba(uint8_t *to, const uint8_t *from, const pxf_image *shape);

/* For an encoder that stores what differs from the frame before. Gives the rectangle around that,
 * which is all of the first frame and empty for an equal one, and keeps the frame in `*last`. */
pxf_status pxf_canvas_update(pxf_writer *writer, uint8_t **last, const pxf_image *frame,
                             pxf_rect *changed, pxf_error *error);

#endif

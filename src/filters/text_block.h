/* Lines of text, one below the other, as marks. */
#ifndef PXF_FILTERS_TEXT_BLOCK_H
#define PXF_FILTERS_TEXT_BLOCK_H

#include "base/text.h"
#include "filters/drawing.h"
#include "filters/gravity.h"
#include "filters/typesetter/typesetter.h"

/* A font at a size, in pixels to the em. */
typedef struct pxf_type_style {
    const pxf_typesetter_ops *ops;
    pxf_typesetter *typesetter;
    double size;
} pxf_type_style;

typedef struct pxf_text_block {
    pxf_glyph_line *lines;
    int32_t count;
    double size[2]; /* in whole pixels */
} pxf_text_block;

/* An empty text has no lines, and a line end at its end begins none. */
pxf_status pxf_text_block_set(pxf_text_block *block, const pxf_type_style *style, const char *text,
                              size_t length, pxf_arena *arena, pxf_error *error);

/* Adds a mark for each line that can be seen, and appends its bitmap. At the START, a line that
 * runs from right to left still lies against the block's right side. */
pxf_status pxf_text_block_draw(const pxf_text_block *block, const pxf_type_style *style,
                               const double corner[2], pxf_anchor alignment, pxf_drawing *drawing,
                               pxf_text *bitmaps, pxf_error *error);

#endif

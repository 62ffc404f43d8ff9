/* The module "text": turns a line of characters into glyphs, and those into pixels. */
#ifndef PXF_FILTERS_TYPESETTER_TYPESETTER_H
#define PXF_FILTERS_TYPESETTER_TYPESETTER_H

#include "base/arena.h"
#include "base/image.h"

/* A font, and the installed ones that stand in for characters which it lacks. One thread at a time
 * may use it. */
typedef struct pxf_typesetter pxf_typesetter;

/* With `bytes`, which outlive the typesetter, a font's file. Else `name` is a fontconfig pattern.
 */
typedef struct pxf_font_request {
    const char *name;
    const char *bytes;
    size_t size;
    const pxf_log *log; /* is told if another family stands in */
} pxf_font_request;

/* Lengths are in ems, to the right and down from the left end of the line's baseline. */
typedef struct pxf_glyph {
    int32_t font;
    uint32_t id;
    double x, y;
} pxf_glyph;

typedef struct pxf_glyph_line {
    pxf_glyph *glyphs;
    int32_t count;
    double width, ascent, descent; /* the last has the gap to the next line too */
    bool right_to_left;
} pxf_glyph_line;

/* A glyph's origin lies on a grid of so many parts of a pixel across, and on whole pixels down. */
enum { PXF_GLYPH_PHASES = 4 };

/* The share of each pixel that a glyph covers, in 255ths, by rows. */
typedef struct pxf_glyph_image {
    pxf_rect rect; /* from the pixel corner of its origin */
    const uint8_t *shares;
} pxf_glyph_image;

typedef struct pxf_typesetter_ops {
    pxf_status (*open)(const pxf_font_request *request, pxf_typesetter **typesetter,
                       pxf_error *error);
    void (*close)(pxf_typesetter *typesetter); /* accepts NULL */
    /* `text` is UTF-8, in logical order, with no line end. The glyphs lie in the arena. */
    pxf_status (*shape)(pxf_typesetter *typesetter, const char *text, size_t length,
                        pxf_arena *arena, pxf_glyph_line *line, pxf_error *error);
    /* `size` is the pixels of an em. The image is valid until the next call. */
    pxf_status (*render)(pxf_typesetter *typesetter, const pxf_glyph *glyph, double size,
                         int32_t phase, pxf_glyph_image *image, pxf_error *error);
} pxf_typesetter_ops;

#define PXF_TYPESETTER_ENTRY "pxf_typesetter_module"
PXF_API const pxf_typesetter_ops *pxf_typesetter_module(void);

#endif

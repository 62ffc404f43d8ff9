/* The inside of a typesetter. */
#ifndef PXF_FILTERS_TYPESETTER_FONTS_H
#define PXF_FILTERS_TYPESETTER_FONTS_H

#include "filters/typesetter/typesetter.h"

#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>
#include <hb.h>

/* HarfBuzz and FreeType read the same bytes. The first works in the font's own units. */
typedef struct pxf_font {
    hb_font_t *shaper;
    FT_Face face;
    int32_t installed; /* its place among those, or -1 */
} pxf_font;

enum { PXF_KEPT_GLYPHS = 1024 };

typedef struct pxf_kept_glyph {
    int32_t font, phase;
    uint32_t id;
    double size; /* 0 for none */
    pxf_glyph_image image;
} pxf_kept_glyph;

struct pxf_typesetter {
    FT_Library library;
    hb_buffer_t *buffer;
    FcPattern *wanted;
    FcFontSet *installed; /* most like the wanted first; NULL until they are needed */
    pxf_font *fonts;      /* those that are open, the wanted one first */
    int32_t font_count;
    pxf_arena arena; /* has the list of them */

    pxf_kept_glyph kept[PXF_KEPT_GLYPHS];
    pxf_arena images;
    size_t image_bytes;
};

/* fonts.c */
pxf_status pxf_typesetter_open(const pxf_font_request *request, pxf_typesetter **typesetter,
                               pxf_error *error);
void pxf_typesetter_close(pxf_typesetter *typesetter);
bool pxf_font_has(const pxf_font *font, const uint32_t *characters, int32_t count);

/* The first font that has all the characters, which it opens; or -1. */
int32_t pxf_typesetter_find_font(pxf_typesetter *typesetter, const uint32_t *characters,
                                 int32_t count);

/* shape.c */
pxf_status pxf_typesetter_shape(pxf_typesetter *typesetter, const char *text, size_t length,
                                pxf_arena *arena, pxf_glyph_line *line, pxf_error *error);

/* render.c */
pxf_status pxf_typesetter_render(pxf_typesetter *typesetter, const pxf_glyph *glyph, double size,
                                 int32_t phase, pxf_glyph_image *image, pxf_error *error);

#endif

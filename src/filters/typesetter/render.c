/* Fills glyphs' outlines, without hinting, and keeps the latest: a video's frames repeat them. */
#include "filters/typesetter/fonts.h"

#include <freetype/ftoutln.h>
#include <math.h>
#include <string.h>

enum {
    PARTS = 64, /* of a pixel, in FreeType's coordinates */
    MOST_KEPT_BYTES = 16 << 20,
    MOST_GLYPH_PIXELS = 1 << 26,
};

static pxf_status refuse(const pxf_font *font, uint32_t id, pxf_error *error)
{
    const char *family = font->face->family_name;
    return pxf_fail(error, PXF_ERROR_FORMAT, "glyph %u of the font '%s' is damaged or too large",
                    id, family ? family : "");
}

static pxf_status fill(pxf_typesetter *self, pxf_kept_glyph *kept, pxf_error *error)
{
    const pxf_font *font = &self->fonts[kept->font];
    FT_Outline *outline = &font->face->glyph->outline;
    if (FT_Set_Char_Size(font->face, 0, lround(kept->size * PARTS), 0, 0) ||
        FT_Load_Glyph(font->face, kept->id, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) ||
        font->face->glyph->format != FT_GLYPH_FORMAT_OUTLINE)
        return refuse(font, kept->id, error);
    FT_BBox box;
    FT_Outline_Translate(outline, kept->phase * PARTS / PXF_GLYPH_PHASES, 0);
    FT_Outline_Get_CBox(outline, &box);
    const double left = floor((double)box.xMin / PARTS), bottom = floor((double)box.yMin / PARTS);
    const double width = ceil((double)box.xMax / PARTS) - left,
                 height = ceil((double)box.yMax / PARTS) - bottom;
    if (width * height > MOST_GLYPH_PIXELS ||
        fabs(left) + width + fabs(bottom) + height > PXF_MAX_SIDE)
        return refuse(font, kept->id, error);
    const size_t bytes = (size_t)(width * height);
    const FT_Bitmap bitmap = {.rows = (unsigned)height,
                              .width = (unsigned)width,
                              .pitch = (int)width,
                              .buffer = pxf_arena_alloc(&self->images, bytes + 1, 1),
                              .num_grays = UINT8_MAX + 1,
                              .pixel_mode = FT_PIXEL_MODE_GRAY};
    if (!bitmap.buffer)
        return pxf_fail_memory(error, "a glyph");
    self->image_bytes += bytes + sizeof *kept;
    FT_Outline_Translate(outline, (FT_Pos)-left * PARTS, (FT_Pos)-bottom * PARTS);
    if (bytes && FT_Outline_Get_Bitmap(self->library, outline, &bitmap))
        return refuse(font, kept->id, error);
    kept->image = (pxf_glyph_image){
        {(int32_t)left, (int32_t) - (bottom + height), (int32_t)width, (int32_t)height},
        bitmap.buffer};
    return PXF_OK;
}

pxf_status pxf_typesetter_render(pxf_typesetter *typesetter, const pxf_glyph *glyph, double size,
                                 int32_t phase, pxf_glyph_image *image, pxf_error *error)
{
    enum { FONT_SPREAD = 389 };
    const uint32_t key =
        (glyph->id + (uint32_t)glyph->font * FONT_SPREAD) * PXF_GLYPH_PHASES + (uint32_t)phase;
    pxf_kept_glyph *kept = &typesetter->kept[key % PXF_KEPT_GLYPHS];
    if (kept->size != size || kept->id != glyph->id || kept->font != glyph->font ||
        kept->phase != phase) {
        if (typesetter->image_bytes > MOST_KEPT_BYTES) {
            memset(typesetter->kept, 0, sizeof typesetter->kept);
            pxf_arena_reset(&typesetter->images);
            typesetter->image_bytes = 0;
        }
        pxf_kept_glyph made = {.font = glyph->font, .phase = phase, .id = glyph->id, .size = size};
        PXF_TRY(fill(typesetter, &made, error));
        *kept = made;
    }
    *image = kept->image;
    return PXF_OK;
}

#include "filters/text_block.h"

#include "base/scan.h"

#include <string.h>

enum {
    FURTHEST_REACH =
        8, /* in ems, of a glyph from its origin; one that lies further off is skipped */
    MOST_BITMAP_BYTES = 1 << 30,
};

/* Also Unicode's separators of lines and of paragraphs. */
static size_t line_end(const char *bytes, size_t length)
{
    const bool separates =
        pxf_scan_prefix(bytes, length, "\u2028") || pxf_scan_prefix(bytes, length, "\u2029");
    return separates ? strlen("\u2028") : pxf_scan_line_end(bytes, length);
}

/* Baselines lie between pixels, which keeps them sharp. */
static double pixels_of(const pxf_type_style *style, double ems)
{
    return ceil(ems * style->size - 1e-6);
}

pxf_status pxf_text_block_set(pxf_text_block *block, const pxf_type_style *style, const char *text,
                              size_t length, pxf_arena *arena, pxf_error *error)
{
    *block = (pxf_text_block){0};
    for (size_t first = 0, end = 0; first < length;
         first = end += line_end(text + end, length - end)) {
        while (end < length && !line_end(text + end, length - end))
            end++;
        block->lines =
            pxf_arena_grow(arena, block->lines, (size_t)block->count, sizeof *block->lines);
        if (!block->lines)
            return pxf_fail_memory(error, "text");
        pxf_glyph_line *line = &block->lines[block->count++];
        PXF_TRY(
            style->ops->shape(style->typesetter, text + first, end - first, arena, line, error));
        block->size[0] = fmax(block->size[0], pixels_of(style, line->width));
        block->size[1] += pixels_of(style, line->ascent) + pixels_of(style, line->descent);
    }
    return PXF_OK;
}

/* One line on its way into a bitmap. */
typedef struct line_image {
    const pxf_type_style *style;
    double origin[2];
    pxf_rect picture, rect;
    uint8_t *shares; /* NULL while `rect` is being found */
} line_image;

/* Glyphs that abut, as joined letters do, must add up to a whole pixel. */
static void add_shares(const line_image *line, const pxf_glyph_image *glyph)
{
    const pxf_rect part = pxf_rect_intersect(glyph->rect, line->rect);
    for (int32_t y = part.y; !pxf_rect_empty(part) && y < part.y + part.height; y++) {
        const uint8_t *from = glyph->shares + (size_t)(y - glyph->rect.y) * glyph->rect.width +
                              (part.x - glyph->rect.x);
        uint8_t *to =
            line->shares + (size_t)(y - line->rect.y) * line->rect.width + (part.x - line->rect.x);
        for (int32_t x = 0; x < part.width; x++)
            to[x] = (uint8_t)PXF_MIN(to[x] + from[x], UINT8_MAX);
    }
}

static pxf_status visit_glyphs(line_image *image, const pxf_glyph_line *line, pxf_error *error)
{
    const pxf_type_style *style = image->style;
    const double reach = FURTHEST_REACH * style->size;
    for (const pxf_glyph *glyph = line->glyphs; glyph < line->glyphs + line->count; glyph++) {
        const double x =
            image->origin[0] + round(glyph->x * style->size * PXF_GLYPH_PHASES) / PXF_GLYPH_PHASES;
        const double y = image->origin[1] + round(glyph->y * style->size);
        if (x < -reach || x > image->picture.width + reach || y < -reach ||
            y > image->picture.height + reach)
            continue;
        pxf_glyph_image made;
        PXF_TRY(style->ops->render(style->typesetter, glyph, style->size,
                                   (int32_t)((x - floor(x)) * PXF_GLYPH_PHASES), &made, error));
        made.rect.x += (int32_t)floor(x);
        made.rect.y += (int32_t)y;
        const pxf_rect seen = pxf_rect_intersect(made.rect, image->picture);
        if (image->shares)
            add_shares(image, &made);
        else if (!pxf_rect_empty(seen))
            image->rect = pxf_rect_empty(image->rect) ? seen : pxf_rect_union(image->rect, seen);
    }
    return PXF_OK;
}

static pxf_status draw_line(line_image *image, const pxf_glyph_line *line, pxf_drawing *drawing,
                            pxf_text *bitmaps, pxf_error *error)
{
    static const char zeros[4096];
    PXF_TRY(visit_glyphs(image, line, error));
    const size_t offset = bitmaps->length, bytes = (size_t)image->rect.width * image->rect.height;
    if (!bytes)
        return PXF_OK;
    if (offset + bytes > MOST_BITMAP_BYTES)
        return pxf_fail(error, PXF_ERROR_LIMIT, "text may cover at most 2^30 pixels");
    for (size_t done = 0; done < bytes; done += sizeof zeros)
        pxf_text_append(bitmaps, zeros, PXF_MIN(bytes - done, sizeof zeros));
    if (bitmaps->failed)
        return pxf_fail_memory(error, "text");
    image->shares = (uint8_t *)bitmaps->data + offset;
    pxf_drawing_add_bitmap(drawing, image->rect, offset);
    return visit_glyphs(image, line, error);
}

pxf_status pxf_text_block_draw(const pxf_text_block *block, const pxf_type_style *style,
                               const double corner[2], pxf_anchor alignment, pxf_drawing *drawing,
                               pxf_text *bitmaps, pxf_error *error)
{
    const pxf_picture *picture = drawing->lowering->picture;
    double y = corner[1];
    for (const pxf_glyph_line *line = block->lines; line < block->lines + block->count; line++) {
        const double room = block->size[0] - pixels_of(style, line->width);
        const double indent = alignment == PXF_ANCHOR_MIDDLE                       ? floor(room / 2)
                              : alignment == PXF_ANCHOR_END || line->right_to_left ? room
                                                                                   : 0;
        y += pixels_of(style, line->ascent);
        line_image image = {.style = style,
                            .origin = {corner[0] + indent, y},
                            .picture = {0, 0, picture->width, picture->height}};
        PXF_TRY(draw_line(&image, line, drawing, bitmaps, error));
        y += pixels_of(style, line->descent);
    }
    return PXF_OK;
}

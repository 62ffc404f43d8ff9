/* Cuts a line into runs of one direction, script and font, puts those in the order that they are
 * seen in, and has HarfBuzz shape each. */
#include "filters/typesetter/fonts.h"

#include "base/scan.h"

#include <fribidi.h>
#include <math.h>

enum { TAB_SPACES = 4, LONGEST_CLUSTER = 16 };

/* A line's characters, and what is known of each. */
typedef struct paragraph {
    pxf_typesetter *typesetter;
    pxf_arena *arena;
    int32_t count;
    uint32_t *characters;
    FriBidiLevel *levels;
    FriBidiStrIndex *order; /* of the characters from left to right */
    hb_script_t *scripts;
    int32_t *fonts;
} paragraph;

static pxf_status decode(paragraph *p, const char *text, size_t length, pxf_error *error)
{
    for (size_t at = 0, bytes; at < length; at += bytes) {
        const uint8_t first = (uint8_t)text[at];
        bytes = first < 0x80 ? 1 : pxf_scan_character(text + at, length - at);
        if (!bytes)
            return pxf_fail(error, PXF_ERROR_CHAIN,
                            "the text is not printable UTF-8: byte %zu of a line is 0x%02x", at + 1,
                            first);
        uint32_t character = bytes == 1 ? first : first & (0x7fU >> bytes);
        for (size_t i = 1; i < bytes; i++)
            character = character << 6 | (text[at + i] & 0x3f);
        for (int32_t i = 0; i < (character == '\t' ? TAB_SPACES : 1); i++)
            p->characters[p->count++] = character == '\t' ? ' ' : character;
    }
    return PXF_OK;
}

/* Unicode's bidirectional algorithm. The first strong character gives the line its direction. */
static bool find_levels(paragraph *p, bool *right_to_left)
{
    FriBidiCharType *types = pxf_arena_alloc(p->arena, (size_t)p->count, sizeof *types);
    FriBidiBracketType *brackets = pxf_arena_alloc(p->arena, (size_t)p->count, sizeof *brackets);
    FriBidiParType direction = FRIBIDI_PAR_ON;
    if (!types || !brackets)
        return false;
    fribidi_get_bidi_types(p->characters, p->count, types);
    fribidi_get_bracket_types(p->characters, p->count, types, brackets);
    for (int32_t i = 0; i < p->count; i++)
        p->order[i] = i;
    const bool done =
        fribidi_get_par_embedding_levels_ex(types, brackets, p->count, &direction, p->levels) &&
        fribidi_reorder_line(0, types, p->count, 0, direction, p->levels, NULL, p->order);
    *right_to_left = FRIBIDI_IS_RTL(direction);
    return done;
}

static bool is_own_script(hb_script_t script)
{
    return script != HB_SCRIPT_COMMON && script != HB_SCRIPT_INHERITED &&
           script != HB_SCRIPT_UNKNOWN;
}

/* Spaces, digits and marks go with the letters before them, or else with those after. */
static void find_scripts(paragraph *p)
{
    for (int32_t i = 0; i < p->count; i++) {
        p->scripts[i] = hb_unicode_script(hb_unicode_funcs_get_default(), p->characters[i]);
        if (i && !is_own_script(p->scripts[i]))
            p->scripts[i] = p->scripts[i - 1];
    }
    for (int32_t i = p->count - 1; i > 0; i--)
        if (!is_own_script(p->scripts[i - 1]))
            p->scripts[i - 1] = p->scripts[i];
}

static hb_unicode_general_category_t category_of(uint32_t character)
{
    return hb_unicode_general_category(hb_unicode_funcs_get_default(), character);
}

/* Joiners, marks of direction and variation selectors need no glyph. */
static bool is_invisible(uint32_t character)
{
    return category_of(character) == HB_UNICODE_GENERAL_CATEGORY_FORMAT ||
           (character >= 0xfe00 && character <= 0xfe0f) ||
           (character >= 0xe0100 && character <= 0xe01ef);
}

static bool joins_previous(uint32_t character)
{
    const hb_unicode_general_category_t category = category_of(character);
    return is_invisible(character) || category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK ||
           category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK;
}

/* A letter and its marks share a font if any has them all. What no font has stays with the one
 * before, where shaping may yet find a way. */
static void find_fonts(paragraph *p)
{
    for (int32_t first = 0, end; first < p->count; first = end) {
        uint32_t seen[LONGEST_CLUSTER];
        int32_t count = 0;
        for (end = first; end == first || (end < p->count && end - first < LONGEST_CLUSTER &&
                                           joins_previous(p->characters[end]));
             end++) {
            seen[count] = p->characters[end];
            count += !is_invisible(seen[count]);
        }
        const int32_t shared = pxf_typesetter_find_font(p->typesetter, seen, count);
        for (int32_t i = first; i < end; i++) {
            const int32_t own = shared >= 0 || is_invisible(p->characters[i])
                                    ? shared
                                    : pxf_typesetter_find_font(p->typesetter, &p->characters[i], 1);
            p->fonts[i] = own >= 0 ? own : i ? p->fonts[i - 1] : 0;
        }
    }
}

static pxf_status refuse_character(uint32_t character, pxf_error *error)
{
    char spelled[8] = {0};
    if (character > ' ')
        fribidi_unicode_to_charset(FRIBIDI_CHAR_SET_UTF8, &character, 1, spelled);
    return pxf_fail(
        error, PXF_ERROR_CHAIN,
        "no installed font has an outline for U+%04X '%s': install one that has, or give "
        "its file as font",
        character, spelled);
}

static double em_of(const pxf_font *font)
{
    return hb_face_get_upem(hb_font_get_face(font->shaper));
}

static void make_room_for(const pxf_font *font, pxf_glyph_line *line)
{
    hb_font_extents_t extents;
    hb_font_get_h_extents(font->shaper, &extents);
    line->ascent = fmax(line->ascent, extents.ascender / em_of(font));
    line->descent =
        fmax(line->descent, ((double)extents.line_gap - extents.descender) / em_of(font));
}

static pxf_status shape_run(const paragraph *p, int32_t first, int32_t count, pxf_glyph_line *line,
                            pxf_error *error)
{
    const pxf_font *font = &p->typesetter->fonts[p->fonts[first]];
    hb_buffer_t *buffer = p->typesetter->buffer;
    hb_buffer_clear_contents(buffer);
    hb_buffer_set_cluster_level(buffer, HB_BUFFER_CLUSTER_LEVEL_CHARACTERS);
    hb_buffer_set_flags(buffer, HB_BUFFER_FLAG_REMOVE_DEFAULT_IGNORABLES);
    hb_buffer_add_utf32(buffer, p->characters, p->count, (unsigned)first, count);
    hb_buffer_set_direction(buffer, p->levels[first] % 2 ? HB_DIRECTION_RTL : HB_DIRECTION_LTR);
    hb_buffer_set_script(buffer, p->scripts[first]);
    hb_buffer_guess_segment_properties(buffer);
    hb_shape(font->shaper, buffer, NULL, 0);
    if (!hb_buffer_allocation_successful(buffer))
        return pxf_fail_memory(error, "text");
    unsigned length;
    const hb_glyph_info_t *glyphs = hb_buffer_get_glyph_infos(buffer, &length);
    const hb_glyph_position_t *places = hb_buffer_get_glyph_positions(buffer, NULL);
    const double em = em_of(font);
    for (unsigned i = 0; i < length; i++) {
        if (!glyphs[i].codepoint)
            return refuse_character(p->characters[glyphs[i].cluster], error);
        line->glyphs =
            pxf_arena_grow(p->arena, line->glyphs, (size_t)line->count, sizeof *line->glyphs);
        if (!line->glyphs)
            return pxf_fail_memory(error, "text");
        line->glyphs[line->count++] =
            (pxf_glyph){p->fonts[first], glyphs[i].codepoint, line->width + places[i].x_offset / em,
                        -places[i].y_offset / em};
        line->width += places[i].x_advance / em;
    }
    make_room_for(font, line);
    return PXF_OK;
}

/* Whether the character at this place from the left goes on with the run of the one before it. */
static bool continues(const paragraph *p, int32_t place)
{
    const int32_t a = p->order[place - 1], b = p->order[place];
    return b - a == (p->levels[a] % 2 ? -1 : 1) && p->levels[a] == p->levels[b] &&
           p->scripts[a] == p->scripts[b] && p->fonts[a] == p->fonts[b];
}

pxf_status pxf_typesetter_shape(pxf_typesetter *typesetter, const char *text, size_t length,
                                pxf_arena *arena, pxf_glyph_line *line, pxf_error *error)
{
    *line = (pxf_glyph_line){0};
    make_room_for(typesetter->fonts, line);
    if (!length)
        return PXF_OK;
    const size_t most = length * TAB_SPACES;
    paragraph p = {.typesetter = typesetter,
                   .arena = arena,
                   .characters = pxf_arena_alloc(arena, most, sizeof *p.characters),
                   .levels = pxf_arena_alloc(arena, most, sizeof *p.levels),
                   .order = pxf_arena_alloc(arena, most, sizeof *p.order),
                   .scripts = pxf_arena_alloc(arena, most, sizeof *p.scripts),
                   .fonts = pxf_arena_alloc(arena, most, sizeof *p.fonts)};
    if (!p.characters || !p.levels || !p.order || !p.scripts || !p.fonts)
        return pxf_fail_memory(error, "text");
    PXF_TRY(decode(&p, text, length, error));
    if (!find_levels(&p, &line->right_to_left))
        return pxf_fail_memory(error, "text");
    find_scripts(&p);
    find_fonts(&p);
    for (int32_t first = 0, end = 1; first < p.count; first = end++) {
        while (end < p.count && continues(&p, end))
            end++;
        PXF_TRY(shape_run(&p, PXF_MIN(p.order[first], p.order[end - 1]), end - first, line, error));
    }
    return PXF_OK;
}

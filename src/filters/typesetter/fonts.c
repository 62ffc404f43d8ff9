/* Finds fonts and opens them. */
#include "filters/typesetter/fonts.h"

#include <stdlib.h>
#include <string.h>

enum { INSTANCE_SHIFT = 16 }; /* above it, an index has a variable font's named instance, plus 1 */

/* Takes the blob over. False unless it has outlines that both libraries read. */
static bool add_font(pxf_typesetter *self, hb_blob_t *blob, int index, int32_t installed)
{
    unsigned size;
    const char *bytes = hb_blob_get_data(blob, &size);
    hb_face_t *face = hb_face_create(blob, (unsigned)index % (1U << INSTANCE_SHIFT));
    hb_blob_destroy(blob);
    pxf_font font = {.installed = installed};
    pxf_font *fonts =
        pxf_arena_grow(&self->arena, self->fonts, (size_t)self->font_count, sizeof font);
    const bool opens =
        fonts && hb_face_get_glyph_count(face) &&
        !FT_New_Memory_Face(self->library, (const FT_Byte *)bytes, size, index, &font.face);
    const bool suits = opens && FT_IS_SCALABLE(font.face) && !FT_HAS_SBIX(font.face);
    if (suits) {
        font.shaper = hb_font_create(face);
        if (index >> INSTANCE_SHIFT)
            hb_font_set_var_named_instance(font.shaper, (unsigned)(index >> INSTANCE_SHIFT) - 1);
        self->fonts = fonts;
        fonts[self->font_count++] = font;
    } else if (opens) {
        FT_Done_Face(font.face);
    }
    hb_face_destroy(face);
    return suits;
}

static const char *string_of(const FcPattern *pattern, const char *property, int index)
{
    FcChar8 *value;
    return FcPatternGetString(pattern, property, index, &value) == FcResultMatch
               ? (const char *)value
               : NULL;
}

/* The index of an installed font among those that are open, or -1 if it does not open. */
static int32_t open_installed(pxf_typesetter *self, int32_t place)
{
    for (int32_t i = 0; i < self->font_count; i++)
        if (self->fonts[i].installed == place)
            return i;
    const FcPattern *font = self->installed->fonts[place];
    const char *path = string_of(font, FC_FILE, 0);
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    return path && add_font(self, hb_blob_create_from_file(path), index, place)
               ? self->font_count - 1
               : -1;
}

static int32_t count_installed(pxf_typesetter *self)
{
    if (!self->installed && FcConfigSubstitute(NULL, self->wanted, FcMatchPattern)) {
        FcResult result;
        FcDefaultSubstitute(self->wanted);
        self->installed = FcFontSort(NULL, self->wanted, FcFalse, NULL, &result);
    }
    return self->installed ? self->installed->nfont : 0;
}

bool pxf_font_has(const pxf_font *font, const uint32_t *characters, int32_t count)
{
    hb_codepoint_t glyph;
    for (int32_t i = 0; i < count; i++)
        if (!hb_font_get_nominal_glyph(font->shaper, characters[i], &glyph))
            return false;
    return true;
}

static bool lists(const FcPattern *font, const uint32_t *characters, int32_t count)
{
    FcCharSet *set;
    bool has_all = FcPatternGetCharSet(font, FC_CHARSET, 0, &set) == FcResultMatch;
    for (int32_t i = 0; has_all && i < count; i++)
        has_all = FcCharSetHasChar(set, characters[i]);
    return has_all;
}

int32_t pxf_typesetter_find_font(pxf_typesetter *typesetter, const uint32_t *characters,
                                 int32_t count)
{
    if (typesetter->font_count && pxf_font_has(typesetter->fonts, characters, count))
        return 0;
    for (int32_t place = 0, end = count_installed(typesetter); place < end; place++) {
        const bool is_listed = lists(typesetter->installed->fonts[place], characters, count);
        const int32_t font = is_listed ? open_installed(typesetter, place) : -1;
        if (font >= 0)
            return font;
    }
    return -1;
}

/* Whether a font is of the family, or that is only a kind of font. */
static bool belongs(const FcPattern *font, const char *family)
{
    static const char *const kinds[] = {"sans", "sans-serif", "serif",
                                        "mono", "monospace",  "system-ui"};
    for (size_t i = 0; i < PXF_COUNT(kinds); i++)
        if (FcStrCmpIgnoreCase((const FcChar8 *)family, (const FcChar8 *)kinds[i]) == 0)
            return true;
    for (int i = 0; string_of(font, FC_FAMILY, i); i++)
        if (FcStrCmpIgnoreCase((const FcChar8 *)family,
                               (const FcChar8 *)string_of(font, FC_FAMILY, i)) == 0)
            return true;
    return false;
}

/* To fontconfig a '-' begins the size, but people mean it as part of a name such as sans-serif. */
static FcPattern *parse(pxf_arena *arena, const char *name)
{
    char *escaped = pxf_arena_alloc(arena, 2 * strlen(name) + 1, 1), *end = escaped;
    for (; escaped && *name; *end++ = *name++)
        if (*name == '-' && (end == escaped || end[-1] != '\\'))
            *end++ = '\\';
    return escaped ? FcNameParse((const FcChar8 *)escaped) : NULL;
}

static pxf_status open_named(pxf_typesetter *self, const pxf_font_request *request,
                             pxf_error *error)
{
    const char *given = string_of(self->wanted, FC_FAMILY, 0);
    const char *family = given ? pxf_arena_string(&self->arena, given, strlen(given)) : NULL;
    if (pxf_typesetter_find_font(self, NULL, 0) < 0)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "no font is installed: install one, such as fonts-dejavu-core, or give a "
                        "font's file");
    const FcPattern *found = self->installed->fonts[self->fonts->installed];
    const char *other = string_of(found, FC_FAMILY, 0);
    if (family && !belongs(found, family))
        pxf_log_write(request->log, PXF_LOG_NOTICE,
                      "the font '%s' is not installed, so text is set in '%s'", family,
                      other ? other : "another");
    return PXF_OK;
}

static pxf_status open_fonts(pxf_typesetter *self, const pxf_font_request *request,
                             pxf_error *error)
{
    self->buffer = hb_buffer_create();
    if (FT_Init_FreeType(&self->library))
        return pxf_fail_memory(error, "fonts");
    self->wanted = parse(&self->arena, request->bytes ? "sans-serif" : request->name);
    if (!self->wanted)
        return pxf_fail(error, PXF_ERROR_CHAIN,
                        "'%s' is not a font's name, as \"DejaVu Sans:bold\" is", request->name);
    if (!request->bytes)
        return open_named(self, request, error);
    hb_blob_t *blob = hb_blob_create(request->bytes, (unsigned)request->size,
                                     HB_MEMORY_MODE_READONLY, NULL, NULL);
    return add_font(self, blob, 0, -1)
               ? PXF_OK
               : pxf_fail(error, PXF_ERROR_FORMAT,
                          "%s is not a TrueType or OpenType font with outlines", request->name);
}

pxf_status pxf_typesetter_open(const pxf_font_request *request, pxf_typesetter **typesetter,
                               pxf_error *error)
{
    pxf_typesetter *made = calloc(1, sizeof *made);
    const pxf_status status =
        made ? open_fonts(made, request, error) : pxf_fail_memory(error, "fonts");
    if (status == PXF_OK)
        *typesetter = made;
    else
        pxf_typesetter_close(made);
    return status;
}

void pxf_typesetter_close(pxf_typesetter *typesetter)
{
    if (!typesetter)
        return;
    /* Its faces go first, as the shapers hold their bytes. */
    FT_Done_FreeType(typesetter->library);
    for (int32_t i = 0; i < typesetter->font_count; i++)
        hb_font_destroy(typesetter->fonts[i].shaper);
    hb_buffer_destroy(typesetter->buffer);
    if (typesetter->installed)
        FcFontSetDestroy(typesetter->installed);
    if (typesetter->wanted)
        FcPatternDestroy(typesetter->wanted);
    pxf_arena_free(&typesetter->images);
    pxf_arena_free(&typesetter->arena);
    free(typesetter);
}

#include "formats/place.h"

#include "formats/iptc.h"

#include <string.h>

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* `word` is in lower case. */
static bool starts_with(const char *text, const char *word)
{
    for (; *word; text++, word++)
        if ((is_upper(*text) ? *text | 0x20 : *text) != *word)
            return false;
    return true;
}

/* Words are parted by anything but letters, and by a change of case as in "LRFTargetLat". */
static bool starts_word(const char *key, const char *at)
{
    if (at == key || !(is_lower(at[-1]) || is_upper(at[-1])) || !(is_lower(*at) || is_upper(*at)))
        return true;
    return is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1]));
}

bool pxf_key_tells_place(const char *key)
{
    static const char *const anywhere[] = {"gps",      "latitude", "longitude", "longtitude",
                                           "altitude", "iso6709",  "geotag",    "geoloc"};
    static const char *const words[] = {"location", "locations", "sublocation",
                                        "lat",      "lon",       "lng"};
    /* As part of a longer name, these are more often of somebody's address. */
    static const char *const names[] = {"city", "country", "countrycode", "countryname",
                                        "provincestate"};
    const char *last = strrchr(key, ':') ? strrchr(key, ':') + 1 : key;
    for (size_t i = 0; i < PXF_COUNT(names); i++)
        if (starts_with(last, names[i]) && last[strlen(names[i])] == '\0')
            return true;
    for (const char *at = key; *at; at++) {
        /* EXIF's SubjectLocation is a point of the picture. */
        if (starts_with(at, "subjectlocation"))
            return false;
        for (size_t i = 0; i < PXF_COUNT(anywhere); i++)
            if (starts_with(at, anywhere[i]))
                return true;
        for (size_t i = 0; i < PXF_COUNT(words); i++)
            if (starts_with(at, words[i]) && starts_word(key, at) &&
                starts_word(key, at + strlen(words[i])))
                return true;
    }
    return false;
}

static bool is_opaque(const pxf_part *part)
{
    return part->fate == PXF_PART_HELD &&
           (part->kind == PXF_PART_UNKNOWN || part->kind == PXF_PART_PICTURE ||
            part->kind == PXF_PART_TRACK || part->kind == PXF_PART_PREVIEW);
}

/* Only a JPEG, such as a gain map, is known to be clean: if it has no EXIF, no Photoshop resources,
 * no place in its XMP and no clip after it. */
static bool may_tell_place(const pxf_part *part)
{
    static const char *const marks[] = {"Exif",  "8BIM",    "ftyp", ":GPS",
                                        "itude", "ocation", ":City"};
    pxf_blob bytes = part->data;
    if (bytes.size == 0)
        return false;
    if (bytes.size < 3 || memcmp(bytes.data, "\xff\xd8\xff", 3) != 0)
        return true;
    for (size_t i = 0; i < PXF_COUNT(marks); i++)
        if (memmem(bytes.data, bytes.size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

void pxf_inventory_strip_place(const pxf_inventory *inventory, pxf_arena *arena)
{
    for (int32_t i = 0; i < inventory->count; i++) {
        pxf_part *part = &inventory->parts[i];
        if (part->kind == PXF_PART_IPTC)
            part->data = pxf_iptc_without_place(part->data, arena);
        else if ((part->kind == PXF_PART_TEXT || part->kind == PXF_PART_TAG) && part->key &&
                 pxf_key_tells_place(part->key))
            part->fate = PXF_PART_WAIVED;
        else if (is_opaque(part) && may_tell_place(part))
            part->home = ""; /* which is no format's name */
    }
}

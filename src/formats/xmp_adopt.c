/* IPTC and text as the XMP properties that IPTC's and Adobe's specifications pair them with. */
#include "formats/iptc.h"
#include "formats/xmp.h"

#include <iconv.h>
#include <stdint.h>
#include <string.h>

typedef struct property {
    const char *key;
    pxf_xmp_form form;
} property;

enum {
    VERSION = 0,
    DATE_CREATED = 55,
    TIME_CREATED = 60,
    DATE_DIGITISED = 62,
    TIME_DIGITISED = 63
};

/* Looking for a value among those before it takes time, and real lists are far shorter. */
enum { MAX_DATASETS = 2048 };

/* By the number of the application record's dataset. */
static const property DATASETS[256] = {
    [4] = {"Iptc4xmpCore:IntellectualGenre", PXF_XMP_TEXT},
    [5] = {"dc:title", PXF_XMP_ALT},
    [10] = {"photoshop:Urgency", PXF_XMP_TEXT},
    [12] = {"Iptc4xmpCore:SubjectCode", PXF_XMP_BAG},
    [15] = {"photoshop:Category", PXF_XMP_TEXT},
    [20] = {"photoshop:SupplementalCategories", PXF_XMP_BAG},
    [25] = {"dc:subject", PXF_XMP_BAG},
    [40] = {"photoshop:Instructions", PXF_XMP_TEXT},
    [DATE_CREATED] = {"photoshop:DateCreated", PXF_XMP_TEXT},
    [DATE_DIGITISED] = {"xmp:CreateDate", PXF_XMP_TEXT},
    [80] = {"dc:creator", PXF_XMP_SEQ},
    [85] = {"photoshop:AuthorsPosition", PXF_XMP_TEXT},
    [90] = {"photoshop:City", PXF_XMP_TEXT},
    [92] = {"Iptc4xmpCore:Location", PXF_XMP_TEXT},
    [95] = {"photoshop:State", PXF_XMP_TEXT},
    [100] = {"Iptc4xmpCore:CountryCode", PXF_XMP_TEXT},
    [101] = {"photoshop:Country", PXF_XMP_TEXT},
    [103] = {"photoshop:TransmissionReference", PXF_XMP_TEXT},
    [105] = {"photoshop:Headline", PXF_XMP_TEXT},
    [110] = {"photoshop:Credit", PXF_XMP_TEXT},
    [115] = {"photoshop:Source", PXF_XMP_TEXT},
    [116] = {"dc:rights", PXF_XMP_ALT},
    [120] = {"dc:description", PXF_XMP_ALT},
    [122] = {"photoshop:CaptionWriter", PXF_XMP_TEXT},
};

/* By PNG's keywords. The first is also for a comment without one. */
static const struct {
    const char *keyword;
    property target;
} KEYWORDS[] = {
    {"Comment", {"exif:UserComment", PXF_XMP_ALT}},
    {"Title", {"dc:title", PXF_XMP_ALT}},
    {"Author", {"dc:creator", PXF_XMP_SEQ}},
    {"Description", {"dc:description", PXF_XMP_ALT}},
    {"Copyright", {"dc:rights", PXF_XMP_ALT}},
    {"Software", {"xmp:CreatorTool", PXF_XMP_TEXT}},
    {"Source", {"tiff:Model", PXF_XMP_TEXT}},
    {"Disclaimer", {"xmpRights:UsageTerms", PXF_XMP_ALT}},
};

/* NULL if the bytes are not of that encoding. */
static const char *to_utf8(pxf_blob text, const char *encoding, pxf_arena *arena)
{
    size_t left = text.size, room = 3 * text.size;
    char *next = (char *)text.data, *result = pxf_arena_alloc(arena, room + 1, 1), *out = result;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return NULL;
    if (result && left > 0)
        iconv(converter, &next, &left, &out, &room);
    iconv_close(converter);
    return left == 0 ? result : NULL;
}

/* IPTC rarely declares its encoding. The Metadata Working Group's rule is UTF-8 if the bytes are
 * valid as that, and else Windows' Western one. */
static const char *decode(pxf_blob text, pxf_arena *arena)
{
    const char *decoded = to_utf8(text, "UTF-8", arena);
    return decoded ? decoded : to_utf8(text, "CP1252", arena);
}

static pxf_blob find_dataset(pxf_blob records, uint8_t number)
{
    pxf_iptc_dataset dataset;
    while (pxf_iptc_next(&records, &dataset))
        if (dataset.record == PXF_IPTC_APPLICATION && dataset.number == number)
            return dataset.value;
    return (pxf_blob){0};
}

/* From CCYYMMDD and HHMMSS±HHMM to ISO 8601's form with hyphens and colons. */
static const char *join_date(const char *date, const char *time, pxf_arena *arena)
{
    if (strlen(date) != 8 || strspn(date, "0123456789") != 8)
        return NULL;
    pxf_text text = {0};
    pxf_text_printf(&text, "%.4s-%.2s-%.2s", date, date + 4, date + 6);
    if (time && strspn(time, "0123456789") == 6)
        pxf_text_printf(&text, "T%.2s:%.2s:%.2s", time, time + 2, time + 4);
    if (time && strspn(time, "0123456789") == 6 && strlen(time) == 11)
        pxf_text_printf(&text, "%.3s:%.2s", time + 6, time + 9);
    pxf_text_append(&text, "", 1);
    return (const char *)pxf_blob_of_text(&text, arena).data;
}

static bool adopt_dataset(pxf_xmp *xmp, const pxf_iptc_dataset *dataset, pxf_blob records)
{
    uint8_t number = dataset->number;
    /* The envelope is about sending the file, and a time goes with its date. */
    if (dataset->record < PXF_IPTC_APPLICATION || dataset->value.size == 0)
        return true;
    if (dataset->record > PXF_IPTC_APPLICATION)
        return false;
    if (number == VERSION || number == TIME_CREATED || number == TIME_DIGITISED)
        return true;
    const property *target = &DATASETS[number];
    const char *value = target->key ? decode(dataset->value, xmp->arena) : NULL;
    if (value && (number == DATE_CREATED || number == DATE_DIGITISED)) {
        /* XMP has the same date more exactly, if it has it at all. */
        if (pxf_xmp_field(xmp->root, target->key))
            return true;
        pxf_blob time =
            find_dataset(records, number == DATE_CREATED ? TIME_CREATED : TIME_DIGITISED);
        value = join_date(value, decode(time, xmp->arena), xmp->arena);
    }
    return value && pxf_xmp_add(xmp, target->key, target->form, value);
}

static void adopt_iptc(pxf_xmp *xmp, pxf_part *part)
{
    pxf_iptc_dataset dataset;
    pxf_blob rest = part->data;
    bool whole = true;
    for (int32_t count = 0; pxf_iptc_next(&rest, &dataset); count++)
        whole &= count < MAX_DATASETS && adopt_dataset(xmp, &dataset, part->data);
    /* Zeros pad the records. */
    if (whole && (rest.size == 0 || rest.data[0] == 0))
        part->fate = PXF_PART_KEPT;
    else
        part->name = "some fields of IPTC";
}

static bool is_homeless_iptc(const pxf_part *part, const pxf_format *format)
{
    return part->kind == PXF_PART_IPTC && !format->iptc;
}

/* The property for a text that the format has no place for; else NULL. */
static const property *property_of_text(const pxf_part *part, const pxf_format *format)
{
    if (part->kind != PXF_PART_TEXT || (part->key ? format->keyed_text : format->comments))
        return NULL;
    for (size_t i = 0; i < PXF_COUNT(KEYWORDS); i++)
        if (!part->key || strcmp(part->key, KEYWORDS[i].keyword) == 0)
            return &KEYWORDS[i].target;
    return NULL;
}

bool pxf_xmp_is_wanted(const pxf_revision *revision)
{
    for (pxf_part *part = NULL; (part = pxf_inventory_next(revision->inventory, NULL, part));)
        if (is_homeless_iptc(part, revision->format) || property_of_text(part, revision->format))
            return true;
    return false;
}

void pxf_xmp_adopt(pxf_xmp *xmp, const pxf_revision *revision)
{
    for (pxf_part *part = NULL; (part = pxf_inventory_next(revision->inventory, NULL, part));) {
        const property *target = property_of_text(part, revision->format);
        const char *value = target ? to_utf8(part->data, "UTF-8", xmp->arena) : NULL;
        if (value && pxf_xmp_add(xmp, target->key, target->form, value))
            part->fate = PXF_PART_KEPT;
        else if (is_homeless_iptc(part, revision->format))
            adopt_iptc(xmp, part);
    }
}

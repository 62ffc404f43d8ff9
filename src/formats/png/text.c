/* PNG's text chunks, and the metadata that programs put into them. */
#include "formats/blob.h"
#include "formats/comments.h"
#include "formats/photoshop.h"
#include "formats/png/metadata.h"

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

bool pxf_png_inflate(const pxf_reader *reader, pxf_png_notes *notes, pxf_blob packed,
                     pxf_text *text)
{
    uint64_t most = PXF_MIN(pxf_budget_left(reader->options.budget) / 2, PXF_MAX_METADATA);
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size};
    int result = inflateInit(&stream);
    while (result == Z_OK && notes->inflated <= most) {
        uint8_t bytes[4096];
        stream.next_out = bytes;
        stream.avail_out = sizeof bytes;
        result = inflate(&stream, Z_NO_FLUSH);
        pxf_text_append(text, (const char *)bytes, sizeof bytes - stream.avail_out);
        notes->inflated += sizeof bytes - stream.avail_out;
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && !text->failed;
}

/* Latin-1 is the first 256 characters of Unicode. */
static void add_latin1(pxf_text *utf8, pxf_blob latin1)
{
    for (size_t i = 0; i < latin1.size; i++) {
        uint8_t code = latin1.data[i];
        const uint8_t pair[] = {0xc0 | code >> 6, 0x80 | (code & 0x3f)};
        pxf_text_append(utf8, (const char *)(code < 0x80 ? &code : pair), code < 0x80 ? 1 : 2);
    }
}

static pxf_blob blob_of(const pxf_text *text)
{
    return (pxf_blob){(const uint8_t *)pxf_text_string(text), text->length};
}

/* Takes a string and its zero from the start of `rest`. Its data is NULL if there is none. */
static pxf_blob take_string(pxf_blob *rest)
{
    pxf_blob string = {rest->data, strnlen((const char *)rest->data, rest->size)};
    if (string.size == rest->size)
        return (pxf_blob){0};
    *rest = pxf_blob_after(*rest, string.size + 1);
    return string;
}

/* Decodes "\nNAME\nSIZE\nDIGITS" where it lies. Empty if it is not that. */
static pxf_blob decode_profile(pxf_text *text)
{
    static const char digits[] = "0123456789abcdef";
    char *next = text->length > 1 ? strchr(text->data + 1, '\n') : NULL;
    size_t size = next ? strtoul(next, &next, 10) : 0, count = 0;
    uint8_t *bytes = (uint8_t *)text->data;
    for (; next && *next && count / 2 < size; next++) {
        const char *digit = *next > ' ' ? strchr(digits, *next | 0x20) : NULL;
        if (digit) {
            bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | (digit - digits));
            count++;
        }
    }
    return (pxf_blob){bytes, count / 2 == size ? size : 0};
}

static bool has_iptc(const pxf_inventory *inventory)
{
    for (int32_t i = 0; i < inventory->count; i++)
        if (inventory->parts[i].kind == PXF_PART_IPTC)
            return true;
    return false;
}

static pxf_status list_iptc(pxf_reader *reader, pxf_blob bytes, pxf_error *error)
{
    enum { IIM_MARKER = 0x1c };
    pxf_metadata *metadata = &reader->info.metadata;
    bool bare = bytes.data[0] == IIM_MARKER;
    PXF_TRY(pxf_reader_keep(reader, bytes.data, bytes.size, &bytes, error));
    if (!bare)
        pxf_photoshop_list(metadata, bytes, &reader->arena);
    else if (!has_iptc(&metadata->inventory))
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_IPTC, .data = bytes}, "IPTC");
    return PXF_OK;
}

/* Where the file has the same kind of metadata in a chunk of its own, this one is a copy. */
static pxf_status keep_first(pxf_reader *reader, pxf_blob bytes, pxf_blob *member, pxf_error *error)
{
    return member->size ? PXF_OK : pxf_reader_keep(reader, bytes.data, bytes.size, member, error);
}

static pxf_status list_profile(pxf_reader *reader, const char *name, pxf_text *text, bool *foreign,
                               pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    const pxf_blob xmp = PXF_BLOB("http://ns.adobe.com/xap/1.0/\0"), exif = PXF_BLOB("Exif\0\0");
    pxf_blob bytes = decode_profile(text);
    *foreign = bytes.size == 0;
    if (*foreign)
        return PXF_OK;
    if (pxf_extension_listed("xmp", name) || pxf_blob_starts(bytes, xmp))
        return keep_first(reader, pxf_blob_without(bytes, xmp), &metadata->xmp, error);
    if (pxf_extension_listed("exif", name) || pxf_blob_starts(bytes, exif))
        return keep_first(reader, pxf_blob_without(bytes, exif), &metadata->exif, error);
    if (pxf_extension_listed("icc icm", name))
        return keep_first(reader, bytes, &metadata->icc, error);
    *foreign = !pxf_extension_listed("iptc 8bim", name);
    return *foreign ? PXF_OK : list_iptc(reader, bytes, error);
}

typedef struct text_chunk {
    pxf_text key;   /* as UTF-8 */
    pxf_text value; /* as it is stored */
    bool utf8, has_language;
} text_chunk;

static bool parse(const pxf_reader *reader, pxf_png_notes *notes, const char *type, pxf_blob rest,
                  text_chunk *text)
{
    pxf_blob key = take_string(&rest);
    text->utf8 = type[0] == 'i';
    /* iTXt has a flag and a method of compression, and zTXt a method. */
    size_t fields = text->utf8 ? 2 : type[0] == 'z';
    if (key.size == 0 || key.size > PXF_PNG_LONGEST_KEY || rest.size < fields)
        return false;
    add_latin1(&text->key, key);
    bool packed = text->utf8 ? rest.data[0] != 0 : type[0] == 'z';
    rest = pxf_blob_after(rest, fields);
    for (int i = 0; text->utf8 && i < 2; i++) {
        pxf_blob language_or_translation = take_string(&rest);
        if (!language_or_translation.data)
            return false;
        text->has_language |= language_or_translation.size > 0;
    }
    if (packed)
        return pxf_png_inflate(reader, notes, rest, &text->value);
    pxf_text_append(&text->value, (const char *)rest.data, rest.size);
    return true;
}

static pxf_status list_parsed(pxf_reader *reader, text_chunk *text, bool *foreign, pxf_error *error)
{
    const char *key = pxf_text_string(&text->key);
    pxf_blob *xmp = &reader->info.metadata.xmp, value = blob_of(&text->value);
    if (text->key.failed || text->value.failed)
        return pxf_fail_memory(error, "text");
    if (strcmp(key, PXF_PNG_XMP_KEY) == 0) {
        if (!xmp->size)
            return pxf_reader_keep(reader, value.data, value.size, xmp, error);
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "a second XMP packet");
        return PXF_OK;
    }
    if (strncmp(key, PXF_PNG_PROFILE_KEY, strlen(PXF_PNG_PROFILE_KEY)) == 0)
        return list_profile(reader, key + strlen(PXF_PNG_PROFILE_KEY), &text->value, foreign,
                            error);
    if ((*foreign = text->has_language))
        return PXF_OK;
    pxf_text converted = {0};
    if (!text->utf8)
        add_latin1(&converted, value);
    pxf_status status =
        converted.failed ? pxf_fail_memory(error, "text")
                         : pxf_comment_list(reader, strcmp(key, "Comment") == 0 ? NULL : key,
                                            text->utf8 ? value : blob_of(&converted), "png", error);
    pxf_text_free(&converted);
    return status;
}

pxf_status pxf_png_list_text(pxf_reader *reader, pxf_png_notes *notes, const char *type,
                             pxf_blob data, bool *foreign, pxf_error *error)
{
    text_chunk text = {0};
    pxf_status status = PXF_OK;
    *foreign = false;
    if (parse(reader, notes, type, data, &text))
        status = list_parsed(reader, &text, foreign, error);
    else
        pxf_reader_flaw(reader, "a chunk '%s' is malformed or too large, and is left out", type);
    pxf_text_free(&text.key);
    pxf_text_free(&text.value);
    return status;
}

#include "formats/jpeg/trailer.h"

#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/ifd.h"

#include <ctype.h>

/* Cameras align an indexed picture with whatever their buffer held. */
enum { MOST_ALIGNMENT = 4096 };

/* Samsung's trailer has the time, the network and the like; a larger one has pictures or sound. */
enum { MOST_SAMSUNG_TAGS = 4096 };

enum {
    TYPE_MASK = 0xffffff,
    TYPE_CLASS = 16,
    PREVIEW_CLASS = 1,
    VIEW_CLASS = 2,
    GAIN_MAP_CLASS = 5
};

typedef struct trailer {
    pxf_reader *reader;
    const pxf_jpeg_segments *segments;
    pxf_jpeg_index index;
    bool keeps;         /* the bytes are for a writer */
    pxf_blob directory; /* the XMP, from the next item of its directory on */
} trailer;

/* A JPEG in the trailer. */
typedef struct picture {
    size_t size; /* 0 if it is none */
    int32_t width;
    bool gain_map;
} picture;

pxf_jpeg_index pxf_jpeg_index_open(pxf_blob blob)
{
    enum { FIELD_BYTES = 12, COUNT_TAG = 0xb001, TABLE_TAG = 0xb002 };
    pxf_ifd_file file = {.blob = blob};
    pxf_jpeg_index index = {0};
    if (!pxf_ifd_open(&file) || file.big_tiff)
        return index;
    uint64_t table_size = 0, left = pxf_ifd_number(&file, file.first, 2);
    for (uint64_t at = file.first + 2; left > 0 && at + FIELD_BYTES <= blob.size;
         left--, at += FIELD_BYTES) {
        uint64_t tag = pxf_ifd_number(&file, at, 2);
        if (tag == COUNT_TAG)
            index.count_field = at + 8;
        if (tag == TABLE_TAG) {
            index.table_size_field = at + 4;
            table_size = pxf_ifd_number(&file, at + 4, 4);
            index.entries = pxf_ifd_number(&file, at + 8, 4);
        }
    }
    index.big_endian = file.big_endian;
    if (index.count_field && index.entries + table_size <= blob.size)
        index.count = (uint32_t)(table_size / PXF_JPEG_ENTRY_BYTES);
    return index;
}

static pxf_status examine_segment(void *user, int marker, pxf_blob data, pxf_error *error)
{
    (void)error;
    enum { WIDTH_AT = 3, PROGRESSIVE_FRAME = 0xc2 };
    picture *found = user;
    if (marker >= PXF_JPEG_FRAME && marker <= PROGRESSIVE_FRAME && data.size >= WIDTH_AT + 2)
        found->width = (int32_t)pxf_get_be(data.data + WIDTH_AT, 2);
    /* Adobe's and Google's XMP, Apple's XMP, and ISO's segment. */
    found->gain_map |= pxf_blob_find(data, PXF_BLOB("hdrgm:GainMap")) ||
                       pxf_blob_find(data, PXF_BLOB("aux:hdrgainmap")) ||
                       pxf_blob_starts(data, PXF_BLOB(PXF_JPEG_GAIN_MAP));
    return PXF_OK;
}

static picture examine_picture(pxf_blob bytes)
{
    picture found = {0};
    pxf_input *input;
    int last_marker;
    if (pxf_input_open_memory(bytes.data, bytes.size, "a picture", &input, NULL) != PXF_OK)
        return found;
    pxf_input_advance(input, PXF_JPEG_MARKER_BYTES);
    if (pxf_jpeg_walk(input, examine_segment, &found, &last_marker, NULL) == PXF_OK &&
        last_marker == PXF_JPEG_END)
        found.size = (size_t)pxf_input_position(input);
    pxf_input_close(input);
    return found;
}

/* A gain map is stretched over the picture, so it outlasts a resize down to its own size. */
static bool update_gain_map(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)arena;
    return (change->kinds & part->false_by) == PXF_CHANGE_SIZE && part->data.size &&
           examine_picture(part->data).width <= change->to[0];
}

/* A clip has an orientation of its own, and stays true of a picture that is only turned upright. */
static bool update_clip(pxf_part *part, const pxf_change *change, pxf_arena *arena)
{
    (void)arena;
    return !(change->upright_kinds & part->false_by);
}

static void list(const trailer *all, pxf_part part, pxf_blob bytes, const char *name)
{
    part.code |= PXF_JPEG_END;
    if (all->keeps) {
        part.home = "jpeg";
        part.data = bytes;
    }
    PXF_READER_LIST(all->reader, part, "%s", name);
}

static void list_unknown(const trailer *all, pxf_blob bytes)
{
    list(all, (pxf_part){.kind = PXF_PART_UNKNOWN, .false_by = PXF_CHANGE_PIXELS}, bytes,
         "data after the picture");
}

/* Google's directory in the XMP names the items of the trailer in their order. */
static const char *next_semantic(trailer *all)
{
    const pxf_blob field = PXF_BLOB(":Semantic");
    pxf_blob *rest = &all->directory;
    for (const uint8_t *found; (found = pxf_blob_find(*rest, field));) {
        *rest = pxf_blob_after(*rest, (size_t)(found - rest->data) + field.size);
        while (rest->size && strchr("=\"'> ", rest->data[0]))
            *rest = pxf_blob_after(*rest, 1);
        size_t length = 0;
        while (length < rest->size && isalpha(rest->data[length]))
            length++;
        if (length && !pxf_blob_starts(*rest, PXF_BLOB("Primary")) &&
            !pxf_blob_starts(*rest, PXF_BLOB("MotionPhoto")))
            return pxf_arena_string(&all->reader->arena, (const char *)rest->data, length);
    }
    return NULL;
}

static uint32_t entry_field(const trailer *all, uint32_t entry, size_t field)
{
    if (entry >= all->index.count)
        return 0;
    size_t at = all->index.entries + (size_t)entry * PXF_JPEG_ENTRY_BYTES + field;
    return (uint32_t)pxf_get_number(all->segments->index.data + at, 4, all->index.big_endian);
}

static void list_picture(trailer *all, uint32_t entry, pxf_blob bytes, bool gain_map)
{
    uint32_t class = (entry_field(all, entry, 0) & TYPE_MASK) >> TYPE_CLASS;
    pxf_part part = {.kind = PXF_PART_PICTURE,
                     .false_by = PXF_CHANGE_PIXELS,
                     .key = class == PREVIEW_CLASS ? NULL : next_semantic(all),
                     .code = entry < all->index.count ? entry << PXF_JPEG_ENTRY_SHIFT : 0};
    const char *name = class == VIEW_CLASS ? "another view of the scene" : "a further picture";
    if (gain_map || class == GAIN_MAP_CLASS || (part.key && strcmp(part.key, "GainMap") == 0)) {
        name = "a gain map";
        part.key = "GainMap";
        part.update = update_gain_map;
    } else if (class == PREVIEW_CLASS) {
        name = "a preview";
        part.kind = PXF_PART_PREVIEW;
    } else if (part.key && strcmp(part.key, "Depth") == 0) {
        name = "a depth map";
    }
    list(all, part, bytes, name);
}

/* Returns what is left after them. */
static pxf_blob list_pictures(trailer *all, pxf_blob rest)
{
    for (uint32_t entry = 1; entry < PXF_MAX_PARTS; entry++) {
        const uint8_t *start = pxf_blob_find(rest, PXF_BLOB("\xff\xd8\xff"));
        if (!start)
            break;
        pxf_blob before = {rest.data, (size_t)(start - rest.data)};
        pxf_blob bytes = pxf_blob_after(rest, before.size);
        bool padded = pxf_blob_is_padding(before), indexed = entry < all->index.count;
        picture found = padded || indexed ? examine_picture(bytes) : (picture){0};
        if (!found.size)
            break;
        if (!padded && before.size > MOST_ALIGNMENT)
            list_unknown(all, before);
        /* The index may count some bytes after the end marker. */
        size_t stated = entry_field(all, entry, PXF_JPEG_ENTRY_SIZE);
        bytes.size = stated == bytes.size ? stated : found.size;
        list_picture(all, entry, bytes, found.gain_map);
        rest = pxf_blob_after(rest, before.size + bytes.size);
    }
    return rest;
}

/* One piece, since Google's and Samsung's offsets into it count from the end of the file. */
static void list_rest(const trailer *all, pxf_blob rest)
{
    const pxf_blob samsung = PXF_BLOB("SEFT");
    if (pxf_blob_is_padding(rest))
        return;
    if (pxf_blob_find(rest, PXF_BLOB("ftyp")) && pxf_blob_find(rest, PXF_BLOB("moov")))
        list(all,
             (pxf_part){.kind = PXF_PART_PICTURE,
                        .false_by = PXF_CHANGE_PIXELS,
                        .update = update_clip,
                        .key = "MotionPhoto"},
             rest, "a motion photo's clip");
    else if (rest.size >= samsung.size && rest.size <= MOST_SAMSUNG_TAGS &&
             pxf_blob_starts(pxf_blob_after(rest, rest.size - samsung.size), samsung))
        list(all, (pxf_part){.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_GEOMETRY}, rest,
             "Samsung's tags");
    else
        list_unknown(all, rest);
}

static void list_announcement(pxf_reader *reader, const char *signature, pxf_blob data,
                              const char *name)
{
    pxf_part part = {.kind = PXF_PART_TAG,
                     .home = "jpeg",
                     .key = signature,
                     .data = data,
                     .fate = PXF_PART_KEPT};
    if (data.size)
        PXF_READER_LIST(reader, part, "%s", name);
}

/* Reads until the input ends, or there are more than `most` bytes. */
static pxf_status gather(pxf_input *input, size_t most, pxf_text *bytes, pxf_error *error)
{
    for (size_t size = 1; size > 0 && bytes->length <= most; pxf_input_advance(input, size)) {
        const uint8_t *next;
        PXF_TRY(pxf_input_peek(input, 1, &next, &size, error));
        size = PXF_MIN(size, most + 1 - bytes->length);
        pxf_text_append(bytes, (const char *)next, size);
        if (bytes->failed)
            return pxf_fail_memory(error, "the data after the picture");
    }
    return PXF_OK;
}

static pxf_status list_all(trailer *all, pxf_blob bytes, pxf_error *error)
{
    if (pxf_blob_is_padding(bytes))
        return PXF_OK;
    if (all->keeps)
        PXF_TRY(pxf_reader_keep(all->reader, bytes.data, bytes.size, &bytes, error));
    pxf_blob rest = list_pictures(all, bytes);
    list_rest(all, rest);
    if (rest.size == bytes.size)
        return PXF_OK;
    list_announcement(all->reader, PXF_JPEG_MPF, all->segments->index, "an index of its pictures");
    list_announcement(all->reader, PXF_JPEG_GAIN_MAP, all->segments->gain_map,
                      "the version of its gain map");
    return PXF_OK;
}

pxf_status pxf_jpeg_trailer_list(pxf_reader *reader, const pxf_jpeg_segments *segments, bool whole,
                                 pxf_error *error)
{
    /* A trailer that would crowd out the picture is only named. */
    size_t most = (size_t)PXF_MIN(pxf_budget_left(reader->options.budget) / 4, PXF_MAX_METADATA);
    pxf_text bytes = {0};
    pxf_status status = gather(reader->input, most, &bytes, error);
    trailer all = {.reader = reader,
                   .segments = segments,
                   .index = pxf_jpeg_index_open(segments->index),
                   .keeps = whole && bytes.length <= most,
                   .directory = reader->info.metadata.xmp};
    if (status == PXF_OK)
        status = list_all(&all, (pxf_blob){(const uint8_t *)bytes.data, bytes.length}, error);
    if (bytes.length > most)
        list_unknown(&all, (pxf_blob){0});
    pxf_text_free(&bytes);
    return status;
}

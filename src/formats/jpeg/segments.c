#include "formats/jpeg/segments.h"

#include "formats/aspect.h"
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/colour.h"
#include "formats/comments.h"
#include "formats/photoshop.h"

#include <stdio.h>

/* A segment, after its signature. */
typedef struct segment {
    pxf_reader *reader;
    pxf_jpeg_segments *all;
    int marker;
    pxf_blob whole, body;
} segment;

static pxf_status list_copy(const segment *found, pxf_part part, const char *name, pxf_error *error)
{
    part.home = "jpeg";
    part.code = (uint32_t)found->marker;
    if (!(part.false_by & PXF_CHANGE_ENCODING))
        PXF_TRY(pxf_reader_keep(found->reader, found->whole.data, found->whole.size, &part.data,
                                error));
    PXF_READER_LIST(found->reader, part, "%s", name);
    return PXF_OK;
}

static pxf_status list_unknown(const segment *found, pxf_error *error)
{
    enum { LONGEST_SIGNATURE = 24 };
    const uint8_t *bytes = found->whole.data;
    int length = 0;
    while ((size_t)length < PXF_MIN(found->whole.size, LONGEST_SIGNATURE) && bytes[length] >= ' ' &&
           bytes[length] <= '~')
        length++;
    char name[64];
    snprintf(name, sizeof name, length > 1 ? "the segment APP%d '%.*s'" : "a segment APP%d",
             found->marker - PXF_JPEG_APP, length, (const char *)bytes);
    return list_copy(found, (pxf_part){.kind = PXF_PART_UNKNOWN, .false_by = PXF_CHANGE_GEOMETRY},
                     name, error);
}

static pxf_status read_jfif(const segment *found, pxf_error *error)
{
    enum { UNIT = 2, DENSITIES = 3, THUMBNAIL_SIZE = 7, SIZE = 9 };
    enum { NO_UNIT, PER_INCH, PER_CENTIMETRE };
    const uint8_t *bytes = found->body.data;
    pxf_metadata *metadata = &found->reader->info.metadata;
    if (found->body.size < SIZE)
        return PXF_OK;
    double across = pxf_get_be(bytes + DENSITIES, 2), down = pxf_get_be(bytes + DENSITIES + 2, 2);
    if (bytes[UNIT] == PER_INCH || bytes[UNIT] == PER_CENTIMETRE) {
        metadata->dpi_x = across * (bytes[UNIT] == PER_INCH ? 1 : 2.54);
        metadata->dpi_y = down * (bytes[UNIT] == PER_INCH ? 1 : 2.54);
    } else if (bytes[UNIT] == NO_UNIT && across > 0) {
        pxf_aspect_list(found->reader, down / across);
    }
    if (!bytes[THUMBNAIL_SIZE] || !bytes[THUMBNAIL_SIZE + 1] || found->body.size == SIZE)
        return PXF_OK;
    return list_copy(found, (pxf_part){.kind = PXF_PART_PREVIEW}, "a thumbnail", error);
}

static bool has_tiff_header(pxf_blob exif)
{
    return pxf_blob_starts(exif, PXF_BLOB("II*\0")) || pxf_blob_starts(exif, PXF_BLOB("MM\0*"));
}

/* EXIF that outgrows its segment goes on in further ones, which have no header of their own. */
static pxf_status read_exif(const segment *found, pxf_error *error)
{
    pxf_text *exif = &found->all->exif;
    if (found->reader->info.metadata.exif.size || (exif->length && has_tiff_header(found->body)))
        return list_copy(found, (pxf_part){.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_ENCODING},
                         "a second EXIF block", error);
    pxf_text_append(exif, (const char *)found->body.data, found->body.size);
    return PXF_OK;
}

static pxf_status read_xmp(const segment *found, pxf_error *error)
{
    pxf_blob *xmp = &found->reader->info.metadata.xmp;
    if (xmp->size)
        return list_copy(found, (pxf_part){.kind = PXF_PART_TAG, .false_by = PXF_CHANGE_ENCODING},
                         "a second XMP packet", error);
    return pxf_reader_keep(found->reader, found->body.data, found->body.size, xmp, error);
}

static pxf_status keep_piece(const segment *found, size_t head, pxf_blob **pieces, size_t *count,
                             pxf_error *error)
{
    if (found->body.size <= head)
        return PXF_OK;
    pxf_blob *grown = pxf_arena_grow(&found->reader->arena, *pieces, *count, sizeof *grown);
    if (!grown)
        return pxf_fail_memory(error, "metadata");
    *pieces = grown;
    return pxf_reader_keep(found->reader, found->body.data, found->body.size, &grown[(*count)++],
                           error);
}

static pxf_status read_extended_xmp(const segment *found, pxf_error *error)
{
    return keep_piece(found, PXF_JPEG_EXTENSION_HEAD, &found->all->xmp_pieces,
                      &found->all->xmp_count, error);
}

static pxf_status read_icc(const segment *found, pxf_error *error)
{
    return keep_piece(found, PXF_JPEG_ICC_HEAD, &found->all->icc_pieces, &found->all->icc_count,
                      error);
}

static pxf_status read_index(const segment *found, pxf_error *error)
{
    return pxf_reader_keep(found->reader, found->body.data, found->body.size, &found->all->index,
                           error);
}

static pxf_status read_gain_map(const segment *found, pxf_error *error)
{
    return pxf_reader_keep(found->reader, found->whole.data, found->whole.size,
                           &found->all->gain_map, error);
}

static pxf_status read_photoshop(const segment *found, pxf_error *error)
{
    (void)error;
    pxf_text_append(&found->all->photoshop, (const char *)found->body.data, found->body.size);
    return PXF_OK;
}

/* Boxes: C2PA signs the file's bytes, and JPEG XT's further bits refine its very coefficients. */
static pxf_status read_boxes(const segment *found, pxf_error *error)
{
    enum { LABEL_WITHIN = 80 };
    pxf_blob start = {found->body.data, PXF_MIN(found->body.size, LABEL_WITHIN)};
    uint32_t box = start.size >= 2 ? pxf_get_be(start.data, 2) + 1 : UINT32_MAX;
    if (pxf_blob_find(start, PXF_BLOB("c2pa")))
        found->all->c2pa_box = box;
    bool signs = box == found->all->c2pa_box;
    pxf_part part = {.kind = signs ? PXF_PART_TAG : PXF_PART_UNKNOWN,
                     .false_by = PXF_CHANGE_ENCODING};
    return list_copy(found, part, signs ? "C2PA content credentials" : "JUMBF or JPEG XT boxes",
                     error);
}

static pxf_status read_comment(const segment *found, pxf_error *error)
{
    return pxf_comment_list(found->reader, NULL, found->body, "jpeg", error);
}

#define APP(number, signature)                                                                     \
    PXF_JPEG_APP + (number),                                                                       \
    {                                                                                              \
        (const uint8_t *)(signature), sizeof(signature) - 1                                        \
    }

/* A segment is read, or listed under a name, or only tells how the pixels are coded. */
static const struct segment_kind {
    int marker;
    pxf_blob signature;
    pxf_status (*read)(const segment *found, pxf_error *error);
    const char *name;
    pxf_part_kind kind;
    uint32_t false_by;
} KINDS[] = {
    {APP(0, PXF_JPEG_JFIF "\0"), .read = read_jfif},
    {APP(0, "JFXX\0"), NULL, "a thumbnail", PXF_PART_PREVIEW, PXF_CHANGE_ENCODING},
    {APP(0, "AVI1"), .read = NULL},
    {APP(1, PXF_JPEG_EXIF "\0"), .read = read_exif},
    {APP(1, "Exif\0\xff"), .read = read_exif},
    {APP(1, PXF_JPEG_XMP "\0"), .read = read_xmp},
    {APP(1, PXF_JPEG_EXTENDED_XMP "\0"), .read = read_extended_xmp},
    {APP(1, "FLIR\0"), NULL, "FLIR's thermal image", PXF_PART_BAND, PXF_CHANGE_GEOMETRY},
    {APP(2, PXF_JPEG_ICC "\0"), .read = read_icc},
    {APP(2, PXF_JPEG_MPF "\0"), .read = read_index},
    {APP(2, PXF_JPEG_GAIN_MAP "\0"), .read = read_gain_map},
    {APP(2, "FPXR\0"), NULL, "FlashPix previews or sound", PXF_PART_UNKNOWN, PXF_CHANGE_PIXELS},
    {APP(3, "_JPSJPS_"), NULL, "the stereo layout", PXF_PART_TAG, PXF_CHANGE_FRAMING},
    {APP(10, "AROT\0"), NULL, "Apple's HDR curve", PXF_PART_TAG, PXF_CHANGE_VALUES},
    {APP(11, "JP"), .read = read_boxes},
    {APP(12, "Ducky"), NULL, "Photoshop's export settings", PXF_PART_TAG, 0},
    {APP(13, PXF_JPEG_PHOTOSHOP "\0"), .read = read_photoshop},
    {APP(13, "Adobe_CM"), .read = NULL},
    {APP(14, "Adobe"), .read = NULL},
    {PXF_JPEG_COMMENT, {(const uint8_t *)"", 0}, .read = read_comment},
};

pxf_status pxf_jpeg_segment_list(pxf_reader *reader, pxf_jpeg_segments *segments, int marker,
                                 pxf_blob data, pxf_error *error)
{
    segments->bytes += data.size;
    if (segments->bytes > PXF_MAX_METADATA)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its metadata is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    segment found = {reader, segments, marker, data, data};
    for (const struct segment_kind *known = KINDS; known < KINDS + PXF_COUNT(KINDS); known++) {
        if (known->marker != marker || !pxf_blob_starts(data, known->signature))
            continue;
        found.body = pxf_blob_after(data, known->signature.size);
        if (known->name)
            return list_copy(&found, (pxf_part){.kind = known->kind, .false_by = known->false_by},
                             known->name, error);
        return known->read ? known->read(&found, error) : PXF_OK;
    }
    return pxf_blob_is_padding(data) ? PXF_OK : list_unknown(&found, error);
}

/* The pieces are numbered from 1, in any order. */
static pxf_status join_profile(pxf_reader *reader, const pxf_jpeg_segments *segments,
                               pxf_error *error)
{
    pxf_blob sorted[UINT8_MAX + 1] = {0};
    size_t size = 0, count = segments->icc_count;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *head = segments->icc_pieces[i].data;
        if (head[0] < 1 || head[0] > count || head[1] != count || sorted[head[0]].data) {
            pxf_profile_notice_unusable(reader->options.log, reader->name);
            return PXF_OK;
        }
        sorted[head[0]] = pxf_blob_after(segments->icc_pieces[i], PXF_JPEG_ICC_HEAD);
        size += sorted[head[0]].size;
    }
    uint8_t *profile;
    PXF_TRY(pxf_reader_allocate(reader, size, "metadata", &profile, error));
    reader->info.metadata.icc = (pxf_blob){profile, size};
    for (size_t i = 1; i <= count; profile += sorted[i++].size)
        memcpy(profile, sorted[i].data, sorted[i].size);
    return PXF_OK;
}

/* Only the pieces count whose GUID the main packet names; an edit may have left others behind. */
static pxf_status join_extension(pxf_reader *reader, const pxf_jpeg_segments *segments,
                                 pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    const uint8_t *named = NULL;
    enum { MOST_SEARCHES = 256 };
    for (size_t i = 0; i < PXF_MIN(segments->xmp_count, MOST_SEARCHES) && !named; i++)
        if (pxf_blob_find(metadata->xmp, (pxf_blob){segments->xmp_pieces[i].data, PXF_JPEG_GUID}))
            named = segments->xmp_pieces[i].data;
    size_t size = named ? pxf_get_be(named + PXF_JPEG_GUID, 4) : 0, filled = 0, used = 0;
    uint8_t *joined = NULL;
    if (named && size <= segments->bytes)
        PXF_TRY(pxf_reader_allocate(reader, size, "metadata", &joined, error));
    for (size_t i = 0; joined && i < segments->xmp_count; i++) {
        const uint8_t *head = segments->xmp_pieces[i].data;
        pxf_blob piece = pxf_blob_after(segments->xmp_pieces[i], PXF_JPEG_EXTENSION_HEAD);
        size_t offset = pxf_get_be(head + PXF_JPEG_GUID + 4, 4);
        if (memcmp(head, named, PXF_JPEG_GUID) != 0 || offset + piece.size > size)
            continue;
        memcpy(joined + offset, piece.data, piece.size);
        filled += piece.size;
        used++;
    }
    if (joined && filled == size)
        metadata->xmp_extension = (pxf_blob){joined, size};
    if (filled != size || used < segments->xmp_count)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "stray pieces of Extended XMP");
    return PXF_OK;
}

pxf_status pxf_jpeg_segments_join(pxf_reader *reader, pxf_jpeg_segments *segments, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    pxf_blob resources = {0};
    if (segments->exif.failed || segments->photoshop.failed)
        return pxf_fail_memory(error, "metadata");
    if (segments->exif.length)
        PXF_TRY(pxf_reader_keep(reader, segments->exif.data, segments->exif.length, &metadata->exif,
                                error));
    if (segments->photoshop.length) {
        PXF_TRY(pxf_reader_keep(reader, segments->photoshop.data, segments->photoshop.length,
                                &resources, error));
        pxf_photoshop_list(metadata, resources, &reader->arena);
    }
    if (segments->icc_count && !metadata->icc.size)
        PXF_TRY(join_profile(reader, segments, error));
    if (segments->xmp_count)
        PXF_TRY(join_extension(reader, segments, error));
    segments->icc_count = segments->xmp_count = 0;
    segments->icc_pieces = segments->xmp_pieces = NULL;
    pxf_jpeg_segments_free(segments);
    return PXF_OK;
}

void pxf_jpeg_segments_free(pxf_jpeg_segments *segments)
{
    pxf_text_free(&segments->exif);
    pxf_text_free(&segments->photoshop);
}

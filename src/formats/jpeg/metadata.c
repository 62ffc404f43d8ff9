#include "formats/jpeg/metadata.h"

#include "formats/aspect.h"
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/jpeg/trailer.h"
#include "formats/photoshop.h"

#include <math.h>

#define SIGNATURE(string) ((pxf_blob){(const uint8_t *)(string), sizeof(string)})

static pxf_status write_jfif(pxf_writer *writer, pxf_error *error)
{
    enum { NO_UNIT, PER_INCH, PER_CENTIMETRE };
    const double dpi[] = {writer->metadata.dpi_x, writer->metadata.dpi_y};
    uint16_t densities[2];
    uint8_t unit = NO_UNIT;
    if (dpi[0] >= 1 && dpi[1] >= 1) {
        /* Only whole numbers fit, so take the unit in which they are nearer to whole. */
        bool metric =
            2.54 * (fabs(remainder(dpi[0] / 2.54, 1)) + fabs(remainder(dpi[1] / 2.54, 1))) <
            1e-3 * (fabs(remainder(dpi[0], 1)) + fabs(remainder(dpi[1], 1)));
        unit = metric ? PER_CENTIMETRE : PER_INCH;
        for (size_t i = 0; i < 2; i++)
            densities[i] = (uint16_t)fmin(round(dpi[i] / (metric ? 2.54 : 1)), UINT16_MAX);
        pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    } else {
        pxf_aspect_densities(pxf_aspect_take(writer), densities);
    }
    uint8_t fields[9] = {1, 1, unit}; /* the version first, and last a thumbnail's size */
    pxf_put_number(fields + 3, 2, true, densities[0]);
    pxf_put_number(fields + 5, 2, true, densities[1]);
    return pxf_jpeg_write_segment(writer->output, PXF_JPEG_APP, SIGNATURE(PXF_JPEG_JFIF),
                                  (pxf_blob){fields, sizeof fields}, error);
}

/* As much of `whole` from `offset` on as fits in a segment after `head`. */
static pxf_blob piece_at(pxf_blob whole, size_t offset, size_t head)
{
    return (pxf_blob){whole.data + offset, PXF_MIN(whole.size - offset, PXF_JPEG_MAX_DATA - head)};
}

/* In as many segments as it takes, each with the signature. */
static pxf_status write_cut(pxf_writer *writer, int app, pxf_blob signature, pxf_blob whole,
                            pxf_error *error)
{
    for (size_t at = 0; at < whole.size; at += PXF_JPEG_MAX_DATA - signature.size)
        PXF_TRY(pxf_jpeg_write_segment(writer->output, PXF_JPEG_APP + app, signature,
                                       piece_at(whole, at, signature.size), error));
    return PXF_OK;
}

static pxf_status write_xmp(pxf_writer *writer, pxf_error *error)
{
    const pxf_metadata *metadata = &writer->metadata;
    if (metadata->xmp.size > PXF_JPEG_MAX_DATA - sizeof PXF_JPEG_XMP)
        return PXF_OK;
    PXF_TRY(write_cut(writer, 1, SIGNATURE(PXF_JPEG_XMP), metadata->xmp, error));
    uint8_t head[sizeof PXF_JPEG_EXTENDED_XMP + PXF_JPEG_EXTENSION_HEAD] = PXF_JPEG_EXTENDED_XMP;
    uint8_t *guid = memcpy(head + sizeof PXF_JPEG_EXTENDED_XMP, metadata->xmp_guid, PXF_JPEG_GUID);
    pxf_put_number(guid + PXF_JPEG_GUID, 4, true, metadata->xmp_extension.size);
    for (size_t at = 0; at < metadata->xmp_extension.size; at += PXF_JPEG_MAX_DATA - sizeof head) {
        pxf_put_number(guid + PXF_JPEG_GUID + 4, 4, true, at);
        PXF_TRY(pxf_jpeg_write_segment(writer->output, PXF_JPEG_APP + 1,
                                       (pxf_blob){head, sizeof head},
                                       piece_at(metadata->xmp_extension, at, sizeof head), error));
    }
    if (metadata->xmp.size)
        pxf_writer_kept(writer, PXF_PART_XMP);
    return PXF_OK;
}

static pxf_status write_profile(pxf_writer *writer, pxf_error *error)
{
    uint8_t head[sizeof PXF_JPEG_ICC + PXF_JPEG_ICC_HEAD] = PXF_JPEG_ICC;
    pxf_blob profile = writer->metadata.icc;
    size_t room = PXF_JPEG_MAX_DATA - sizeof head, count = (profile.size + room - 1) / room;
    if (count == 0 || count > UINT8_MAX)
        return PXF_OK;
    head[sizeof head - 1] = (uint8_t)count;
    for (size_t i = 0; i < count; i++) {
        head[sizeof head - 2] = (uint8_t)(i + 1);
        PXF_TRY(pxf_jpeg_write_segment(writer->output, PXF_JPEG_APP + 2,
                                       (pxf_blob){head, sizeof head},
                                       piece_at(profile, i * room, sizeof head), error));
    }
    pxf_writer_kept(writer, PXF_PART_ICC);
    return PXF_OK;
}

static pxf_status write_comments(pxf_writer *writer, pxf_error *error)
{
    for (pxf_part *part = NULL; (part = pxf_comment_next(writer, "jpeg", part));) {
        if (part->key || part->data.size > PXF_JPEG_MAX_DATA)
            continue;
        PXF_TRY(pxf_jpeg_write_segment(writer->output, PXF_JPEG_COMMENT, (pxf_blob){0}, part->data,
                                       error));
        part->fate = PXF_PART_KEPT;
    }
    return PXF_OK;
}

/* The next part from a JPEG source, among its segments or in its trailer. */
static pxf_part *next_copy(const pxf_writer *writer, bool in_trailer, pxf_part *part)
{
    const pxf_writer_options *options = &writer->options;
    /* Without the XMP that announces them, programs would not find the pictures of a trailer. */
    if (options->strip && in_trailer)
        return NULL;
    while ((part = pxf_inventory_next(&writer->metadata.inventory, "jpeg", part))) {
        /* Samsung's tags name the country, and FLIR's have a position. */
        bool may_tell_place = in_trailer ? part->kind == PXF_PART_TAG : part->kind == PXF_PART_BAND;
        if (part->kind != PXF_PART_TEXT && pxf_jpeg_in_trailer(part) == in_trailer &&
            !((options->strip_gps || options->strip) && may_tell_place))
            break;
    }
    return part;
}

static pxf_status copy_segments(pxf_writer *writer, pxf_error *error)
{
    for (pxf_part *part = NULL; (part = next_copy(writer, false, part));) {
        PXF_TRY(pxf_jpeg_write_segment(writer->output, (int)part->code, (pxf_blob){0}, part->data,
                                       error));
        part->fate = PXF_PART_KEPT;
    }
    return PXF_OK;
}

/* The source's segment of this signature. */
static pxf_blob announcement(const pxf_writer *writer, const char *signature)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    for (pxf_part *part = NULL; (part = pxf_inventory_next_kept(inventory, "jpeg", part));)
        if (part->kind == PXF_PART_TAG && part->key && strcmp(part->key, signature) == 0)
            return part->data;
    return (pxf_blob){0};
}

static pxf_status announce_trailer(pxf_writer *writer, int64_t *index_at, pxf_error *error)
{
    bool indexed = false, gain_map = false;
    for (pxf_part *part = NULL; (part = next_copy(writer, true, part));) {
        part->fate = PXF_PART_KEPT;
        indexed |= part->code >> PXF_JPEG_ENTRY_SHIFT != 0;
        gain_map |= part->key && strcmp(part->key, "GainMap") == 0;
    }
    if (gain_map)
        PXF_TRY(
            write_cut(writer, 2, (pxf_blob){0}, announcement(writer, PXF_JPEG_GAIN_MAP), error));
    if (!indexed)
        return PXF_OK;
    pxf_blob index = announcement(writer, PXF_JPEG_MPF);
    PXF_TRY(write_cut(writer, 2, SIGNATURE(PXF_JPEG_MPF), index, error));
    *index_at = index.size ? pxf_output_position(writer->output) - (int64_t)index.size : 0;
    return PXF_OK;
}

pxf_status pxf_jpeg_write_head(pxf_writer *writer, int64_t *index_at, pxf_error *error)
{
    /* An index is filled in at the end. */
    if (next_copy(writer, true, NULL) && announcement(writer, PXF_JPEG_MPF).size)
        PXF_TRY(pxf_output_make_seekable(writer->output, error));
    PXF_TRY(pxf_output_write(writer->output, (uint8_t[]){0xff, PXF_JPEG_START}, 2, error));
    PXF_TRY(write_jfif(writer, error));
    PXF_TRY(write_cut(writer, 1, SIGNATURE(PXF_JPEG_EXIF), writer->metadata.exif, error));
    if (writer->metadata.exif.size)
        pxf_writer_kept(writer, PXF_PART_EXIF);
    PXF_TRY(write_xmp(writer, error));
    PXF_TRY(write_profile(writer, error));
    PXF_TRY(announce_trailer(writer, index_at, error));
    PXF_TRY(copy_segments(writer, error));
    PXF_TRY(write_cut(writer, 13, SIGNATURE(PXF_JPEG_PHOTOSHOP),
                      pxf_photoshop_gather(&writer->metadata, true, &writer->arena), error));
    return writer->arena.failed ? pxf_fail_memory(error, "metadata")
                                : write_comments(writer, error);
}

/* The next of the parts that were announced. */
static const pxf_part *next_in_trailer(const pxf_writer *writer, const pxf_part *part)
{
    do
        part = pxf_inventory_next_kept(&writer->metadata.inventory, "jpeg", part);
    while (part && !pxf_jpeg_in_trailer(part));
    return part;
}

/* Fills a copy of the source's index with the pictures that stay, which start at the output's end.
 */
static pxf_status rewrite_index(pxf_writer *writer, int64_t index_at, pxf_error *error)
{
    enum { DEPENDENTS = 12 };
    pxf_blob source = announcement(writer, PXF_JPEG_MPF);
    pxf_jpeg_index index = pxf_jpeg_index_open(source);
    uint8_t *copy = pxf_arena_copy(&writer->arena, source.data, source.size, 1);
    if (!copy)
        return pxf_fail_memory(error, "metadata");
    int64_t end = pxf_output_position(writer->output), next = end;
    uint8_t *entries = copy + index.entries;
    size_t count = 1;
    pxf_put_number(entries + PXF_JPEG_ENTRY_SIZE, 4, index.big_endian, (uint64_t)end);
    for (const pxf_part *part = NULL; (part = next_in_trailer(writer, part));
         next += (int64_t)part->data.size) {
        size_t was = part->code >> PXF_JPEG_ENTRY_SHIFT;
        if (was == 0)
            continue;
        assert(was < index.count && count <= was);
        uint8_t *entry = memmove(entries + count++ * PXF_JPEG_ENTRY_BYTES,
                                 entries + was * PXF_JPEG_ENTRY_BYTES, PXF_JPEG_ENTRY_BYTES);
        pxf_put_number(entry + PXF_JPEG_ENTRY_SIZE, 4, index.big_endian, part->data.size);
        pxf_put_number(entry + PXF_JPEG_ENTRY_OFFSET, 4, index.big_endian,
                       (uint64_t)(next - index_at));
    }
    for (size_t i = 0; i < count && count < index.count; i++)
        memset(entries + i * PXF_JPEG_ENTRY_BYTES + DEPENDENTS, 0, 4);
    pxf_put_number(copy + index.count_field, 4, index.big_endian, count);
    pxf_put_number(copy + index.table_size_field, 4, index.big_endian,
                   count * PXF_JPEG_ENTRY_BYTES);
    PXF_TRY(pxf_output_seek(writer->output, index_at, error));
    PXF_TRY(pxf_output_write(writer->output, copy, source.size, error));
    return pxf_output_seek(writer->output, end, error);
}

pxf_status pxf_jpeg_write_trailer(pxf_writer *writer, int64_t index_at, pxf_error *error)
{
    if (index_at)
        PXF_TRY(rewrite_index(writer, index_at, error));
    for (const pxf_part *part = NULL; (part = next_in_trailer(writer, part));)
        PXF_TRY(pxf_output_write(writer->output, part->data.data, part->data.size, error));
    return PXF_OK;
}

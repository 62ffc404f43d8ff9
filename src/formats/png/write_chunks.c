#include "formats/aspect.h"
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/deflate.h"
#include "formats/photoshop.h"
#include "formats/png/chunks.h"
#include "formats/png/write.h"

#include <math.h>
#include <zlib.h>

/* Longer text is compressed, as the specification advises. */
enum { LONGEST_PLAIN_TEXT = 1024 };

pxf_status pxf_png_write_chunk(pxf_writer *writer, const char *type, pxf_blob prefix, pxf_blob data,
                               pxf_error *error)
{
    uint8_t head[PXF_PNG_CHUNK_HEAD], tail[PXF_PNG_CHUNK_TAIL];
    pxf_put_number(head, 4, true, prefix.size + data.size);
    memcpy(head + 4, type, 4);
    uint32_t crc = pxf_crc32(0, head + 4, 4);
    PXF_TRY(pxf_output_write(writer->output, head, sizeof head, error));
    const pxf_blob parts[] = {prefix, data};
    for (size_t i = 0; i < PXF_COUNT(parts); i++) {
        if (parts[i].size > 0)
            crc = pxf_crc32(crc, parts[i].data, parts[i].size);
        PXF_TRY(pxf_output_write(writer->output, parts[i].data, parts[i].size, error));
    }
    pxf_put_number(tail, 4, true, crc);
    return pxf_output_write(writer->output, tail, sizeof tail, error);
}

static pxf_status write_plain(pxf_writer *writer, const char *type, const uint8_t *data,
                              size_t size, pxf_error *error)
{
    return pxf_png_write_chunk(writer, type, (pxf_blob){0}, (pxf_blob){data, size}, error);
}

static pxf_status write_packed(pxf_writer *writer, const char *type, pxf_blob prefix, pxf_blob data,
                               pxf_error *error)
{
    uLongf size = compressBound(data.size);
    uint8_t *packed = pxf_arena_alloc(&writer->arena, size, 1);
    if (!packed || compress(packed, &size, data.data, data.size) != Z_OK)
        return pxf_fail_memory(error, "metadata");
    return pxf_png_write_chunk(writer, type, prefix, (pxf_blob){packed, size}, error);
}

pxf_status pxf_png_write_header(pxf_writer *writer, const pxf_png_form *form, pxf_error *error)
{
    enum { DEPTH = 8, TYPE, INTERLACE = 12, COLOUR = 2, INDEXED = 3, ALPHA = 4 };
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    int plain_type = (layout->colours == 3 ? COLOUR : 0) | (layout->alpha ? ALPHA : 0);
    uint8_t header[] = {
        [DEPTH] = (uint8_t)(form->bits ? form->bits : 8 * pxf_type_bytes(writer->shape.type)),
        [TYPE] = (uint8_t)(form->colours ? INDEXED : plain_type),
        [INTERLACE] = writer->options.progressive};
    pxf_put_number(header, 4, true, (uint64_t)writer->shape.width);
    pxf_put_number(header + 4, 4, true, (uint64_t)writer->shape.height);
    PXF_TRY(pxf_output_write(writer->output, "\x89PNG\r\n\x1a\n", 8, error));
    return write_plain(writer, "IHDR", header, sizeof header, error);
}

/* The next chunk of a PNG source that is still true: of this type, or of any if that is NULL. */
static pxf_part *next_copy(const pxf_writer *writer, const char *type, pxf_part *part)
{
    while ((part = pxf_inventory_next(&writer->metadata.inventory, "png", part)))
        if (part->kind != PXF_PART_TEXT && (!type || part->code == PXF_PNG_TYPE(type)))
            break;
    return part;
}

static pxf_status write_copy(pxf_writer *writer, pxf_part *part, pxf_blob data, pxf_error *error)
{
    uint8_t type[4];
    pxf_put_number(type, 4, true, part->code);
    part->fate = PXF_PART_KEPT;
    return write_plain(writer, (const char *)type, data.data, data.size, error);
}

static pxf_status write_code_points(pxf_writer *writer, pxf_error *error)
{
    pxf_cicp cicp = writer->metadata.cicp;
    pxf_part *narrow = next_copy(writer, "cICP", NULL);
    if (!pxf_cicp_known(cicp) && !narrow)
        return PXF_OK;
    pxf_writer_kept(writer, PXF_PART_CICP);
    if (narrow)
        return write_copy(writer, narrow, narrow->data, error);
    /* Older programs know this chunk, which may not stand beside a profile. */
    if (cicp.primaries == PXF_H273_BT709 && cicp.transfer == PXF_H273_SRGB &&
        !writer->metadata.icc.size)
        return write_plain(writer, "sRGB", (uint8_t[]){0}, 1, error);
    const uint8_t codes[] = {cicp.primaries ? cicp.primaries : PXF_H273_UNSPECIFIED,
                             cicp.transfer ? cicp.transfer : PXF_H273_UNSPECIFIED, 0, 1};
    return write_plain(writer, "cICP", codes, sizeof codes, error);
}

static pxf_status write_colours(pxf_writer *writer, pxf_error *error)
{
    const pxf_metadata *metadata = &writer->metadata;
    const pxf_chromaticities *all = &metadata->chromaticities;
    const double *const points[] = {all->white, all->red, all->green, all->blue};
    uint8_t numbers[8 * PXF_COUNT(points)];
    PXF_TRY(write_code_points(writer, error));
    if (metadata->icc.size) {
        PXF_TRY(write_packed(writer, "iCCP", PXF_BLOB("ICC profile\0\0"), metadata->icc, error));
        pxf_writer_kept(writer, PXF_PART_ICC);
    }
    if (metadata->gamma > 0) {
        pxf_put_number(numbers, 4, true, (uint64_t)llround(PXF_PNG_UNIT / metadata->gamma));
        PXF_TRY(write_plain(writer, "gAMA", numbers, 4, error));
    }
    if (!pxf_chromaticities_known(all))
        return PXF_OK;
    for (size_t i = 0; i < 2 * PXF_COUNT(points); i++)
        pxf_put_number(numbers + 4 * i, 4, true,
                       (uint64_t)llround(PXF_PNG_UNIT * points[i / 2][i % 2]));
    return write_plain(writer, "cHRM", numbers, sizeof numbers, error);
}

static pxf_status write_palette(pxf_writer *writer, const pxf_png_form *form, pxf_error *error)
{
    uint8_t colours[3 * PXF_COUNT(form->palette)], alphas[PXF_COUNT(form->palette)];
    size_t count = (size_t)form->colours, clear = 1;
    for (size_t i = 0; i < count; i++) {
        memcpy(colours + 3 * i, form->palette[i], 3);
        alphas[i] = form->palette[i][3];
        clear = alphas[i] < UINT8_MAX ? i + 1 : clear;
    }
    PXF_TRY(write_plain(writer, "PLTE", colours, 3 * count, error));
    return writer->shape.layout == PXF_RGBA ? write_plain(writer, "tRNS", alphas, clear, error)
                                            : PXF_OK;
}

static pxf_status write_background(pxf_writer *writer, const pxf_png_form *form, pxf_part *part,
                                   pxf_error *error)
{
    const uint8_t *colour = part->data.data;
    if (!form->bits)
        return write_copy(writer, part, part->data, error);
    if (!form->colours)
        return write_copy(writer, part,
                          (pxf_blob){(uint8_t[]){0, colour[1] >> (8 - form->bits)}, 2}, error);
    uint8_t index = 0;
    while (index < form->colours - 1 &&
           memcmp(form->palette[index], (uint8_t[]){colour[1], colour[3], colour[5]}, 3) != 0)
        index++;
    return write_copy(writer, part, (pxf_blob){&index, 1}, error);
}

static pxf_status write_density(pxf_writer *writer, pxf_error *error)
{
    const pxf_metadata *metadata = &writer->metadata;
    bool metric = metadata->dpi_x > 0 && metadata->dpi_y > 0;
    uint16_t shares[2] = {1, 1};
    if (metric)
        pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    else
        pxf_aspect_densities(pxf_aspect_take(writer), shares);
    uint8_t density[9] = {[8] = metric};
    pxf_put_number(density, 4, true, metric ? pxf_dots_per_metre(metadata->dpi_x) : shares[0]);
    pxf_put_number(density + 4, 4, true, metric ? pxf_dots_per_metre(metadata->dpi_y) : shares[1]);
    return metric || shares[0] != shares[1]
               ? write_plain(writer, "pHYs", density, sizeof density, error)
               : PXF_OK;
}

/* Whether UTF-8 has only the characters of Latin-1. `latin1` has room for as many bytes. */
static bool to_latin1(pxf_blob utf8, uint8_t *latin1, size_t *size)
{
    *size = 0;
    for (size_t i = 0; i < utf8.size; i++) {
        uint8_t lead = utf8.data[i];
        if (lead == 0 || (lead >= 0x80 && ((lead & 0xfe) != 0xc2 || ++i == utf8.size)))
            return false;
        latin1[(*size)++] = lead < 0x80 ? lead : (uint8_t)(lead << 6 | (utf8.data[i] & 0x3f));
    }
    return true;
}

/* As tEXt or zTXt, which more programs read, unless it takes iTXt. A key must be Latin-1. */
static pxf_status write_text(pxf_writer *writer, pxf_part *part, pxf_error *error)
{
    enum { ITXT_FIELDS = 5 };
    const char *name = part->key ? part->key : "Comment";
    pxf_blob key = {(const uint8_t *)name, strlen(name)};
    uint8_t *head = pxf_arena_alloc(&writer->arena, key.size + ITXT_FIELDS, 1);
    uint8_t *latin1 = pxf_arena_alloc(&writer->arena, part->data.size + 1, 1);
    size_t length, size;
    if (writer->arena.failed)
        return pxf_fail_memory(error, "text");
    if (!to_latin1(key, head, &length) || length == 0 || length > PXF_PNG_LONGEST_KEY)
        return PXF_OK;
    part->fate = PXF_PART_KEPT;
    if (part->home || !to_latin1(part->data, latin1, &size))
        return pxf_png_write_chunk(writer, "iTXt", (pxf_blob){head, length + ITXT_FIELDS},
                                   part->data, error);
    if (size > LONGEST_PLAIN_TEXT)
        return write_packed(writer, "zTXt", (pxf_blob){head, length + 2}, (pxf_blob){latin1, size},
                            error);
    return pxf_png_write_chunk(writer, "tEXt", (pxf_blob){head, length + 1},
                               (pxf_blob){latin1, size}, error);
}

/* PNG has no chunk for IPTC, but ImageMagick and ExifTool agree on this text. */
static pxf_status write_iptc(pxf_writer *writer, pxf_error *error)
{
    enum { BYTES_PER_LINE = 36 };
    static const char digits[] = "0123456789abcdef";
    pxf_blob resources = pxf_photoshop_gather(&writer->metadata, true, &writer->arena);
    if (resources.size == 0)
        return writer->arena.failed ? pxf_fail_memory(error, "IPTC") : PXF_OK;
    pxf_text text = {0};
    pxf_text_printf(&text, "\nIPTC profile\n%8zu", resources.size);
    for (size_t i = 0; i < resources.size; i++) {
        const char byte[] = {'\n', digits[resources.data[i] >> 4], digits[resources.data[i] & 15]};
        size_t skipped = i % BYTES_PER_LINE != 0;
        pxf_text_append(&text, byte + skipped, sizeof byte - skipped);
    }
    pxf_text_add(&text, "\n");
    pxf_status status =
        text.failed ? pxf_fail_memory(error, "IPTC")
                    : write_packed(writer, "zTXt", PXF_BLOB(PXF_PNG_PROFILE_KEY "iptc\0\0"),
                                   (pxf_blob){(const uint8_t *)text.data, text.length}, error);
    pxf_text_free(&text);
    return status;
}

static pxf_status write_descriptions(pxf_writer *writer, pxf_error *error)
{
    const pxf_metadata *metadata = &writer->metadata;
    if (metadata->exif.size) {
        PXF_TRY(write_plain(writer, "eXIf", metadata->exif.data, metadata->exif.size, error));
        pxf_writer_kept(writer, PXF_PART_EXIF);
    }
    if (metadata->xmp.size) {
        PXF_TRY(pxf_png_write_chunk(writer, "iTXt", PXF_BLOB(PXF_PNG_XMP_KEY "\0\0\0\0\0"),
                                    metadata->xmp, error));
        pxf_writer_kept(writer, PXF_PART_XMP);
    }
    for (pxf_part *part = NULL; (part = pxf_comment_next(writer, "png", part));)
        PXF_TRY(write_text(writer, part, error));
    return write_iptc(writer, error);
}

/* What tells of colour must come before the palette, and the background after it. */
pxf_status pxf_png_write_metadata(pxf_writer *writer, const pxf_png_form *form, pxf_error *error)
{
    PXF_TRY(write_colours(writer, error));
    for (pxf_part *part = NULL; (part = next_copy(writer, NULL, part));) {
        pxf_blob data = part->data;
        if (part->code == PXF_PNG_TYPE("sBIT") && form->colours)
            data.size = 3;
        if (part->key)
            part->fate = PXF_PART_KEPT; /* by the end */
        else if (part->code != PXF_PNG_TYPE("bKGD"))
            PXF_TRY(write_copy(writer, part, data, error));
    }
    if (form->colours)
        PXF_TRY(write_palette(writer, form, error));
    pxf_part *background = next_copy(writer, "bKGD", NULL);
    if (background)
        PXF_TRY(write_background(writer, form, background, error));
    PXF_TRY(write_density(writer, error));
    return write_descriptions(writer, error);
}

pxf_status pxf_png_write_end(pxf_writer *writer, pxf_error *error)
{
    const pxf_inventory *inventory = &writer->metadata.inventory;
    for (pxf_part *part = NULL; (part = pxf_inventory_next_kept(inventory, "png", part));)
        if (part->kind == PXF_PART_UNKNOWN && part->key)
            PXF_TRY(write_copy(writer, part, part->data, error));
    return write_plain(writer, "IEND", NULL, 0, error);
}

/* PNG. Each strip is filtered and deflated on its own into one IDAT chunk, which libpng cannot do.
 */
#include "formats/png_write.h"

#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/png_frames.h"

#include <zlib.h>

enum { FILTER_NONE = 0, FILTER_PAETH = 4, CHUNK_HEAD = 8, CHUNK_TAIL = 4, TRIAL_BYTES = 16 << 10 };

/* Unfiltered rows that shrink by more than the first ratio are a drawing, which gains much from a
 * thorough search and is quick to search, until at the second there is nothing left to gain. */
enum { DRAWING_RATIO = 8, BLANK_RATIO = 400, TIE_BYTES = 16 };

typedef struct png_writer {
    uint32_t adler;
} png_writer;

pxf_status pxf_png_write_chunk(pxf_writer *writer, const char *type, pxf_blob prefix, pxf_blob data,
                               pxf_error *error)
{
    uint8_t head[CHUNK_HEAD], tail[CHUNK_TAIL];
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

static pxf_status write_profile(pxf_writer *writer, pxf_error *error)
{
    static const uint8_t name[] = "ICC profile\0";
    pxf_blob profile = writer->metadata.icc;
    uLongf size = compressBound(profile.size);
    uint8_t *packed = pxf_arena_alloc(&writer->arena, size, 1);
    if (!packed || compress(packed, &size, profile.data, profile.size) != Z_OK)
        return pxf_fail_memory(error, "the colour profile");
    return pxf_png_write_chunk(writer, "iCCP", (pxf_blob){name, sizeof name},
                               (pxf_blob){packed, size}, error);
}

pxf_status pxf_png_write_metadata(pxf_writer *writer, pxf_error *error)
{
    static const uint8_t xmp_key[] = "XML:com.adobe.xmp\0\0\0\0";
    const pxf_metadata *metadata = &writer->metadata;
    if (metadata->icc.size)
        PXF_TRY(write_profile(writer, error));
    if (metadata->dpi_x > 0 && metadata->dpi_y > 0) {
        uint8_t density[9] = {[8] = 1};
        pxf_put_number(density, 4, true, pxf_dots_per_metre(metadata->dpi_x));
        pxf_put_number(density + 4, 4, true, pxf_dots_per_metre(metadata->dpi_y));
        PXF_TRY(write_plain(writer, "pHYs", density, sizeof density, error));
    }
    if (metadata->exif.size)
        PXF_TRY(write_plain(writer, "eXIf", metadata->exif.data, metadata->exif.size, error));
    if (metadata->xmp.size)
        return pxf_png_write_chunk(writer, "iTXt", (pxf_blob){xmp_key, sizeof xmp_key},
                                   metadata->xmp, error);
    return PXF_OK;
}

pxf_status pxf_png_write_header(pxf_writer *writer, pxf_error *error)
{
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    uint8_t header[13] = {[8] = (uint8_t)(8 * pxf_type_bytes(writer->shape.type)),
                          [9] =
                              (uint8_t)((layout->colours == 3 ? 2 : 0) | (layout->alpha ? 4 : 0))};
    pxf_put_number(header, 4, true, (uint64_t)writer->shape.width);
    pxf_put_number(header + 4, 4, true, (uint64_t)writer->shape.height);
    PXF_TRY(pxf_output_write(writer->output, "\x89PNG\r\n\x1a\n", 8, error));
    return write_plain(writer, "IHDR", header, sizeof header, error);
}

static pxf_status open_png(pxf_writer *writer, pxf_error *error)
{
    ((png_writer *)writer->state)->adler = 1;
    writer->scratch_bytes = PXF_DEFLATE_WORK + (writer->row_bytes + 1) * (size_t)writer->strip_rows;
    PXF_TRY(pxf_png_write_header(writer, error));
    return pxf_png_write_metadata(writer, error);
}

static inline uint8_t distance(uint8_t a, uint8_t b)
{
    uint8_t high = a > b ? a : b, low = a < b ? a : b;
    return (uint8_t)(high - low);
}

/* All in 8 bits, so that it vectorises well. The corner's distance from the estimate is the
 * difference of the other two when the corner lies between its neighbours; else it cannot win. */
static void filter_paeth(uint8_t *restrict out, const uint8_t *restrict row,
                         const uint8_t *restrict above, size_t size, size_t pixel)
{
    for (size_t i = 0; i < pixel; i++)
        out[i] = (uint8_t)(row[i] - above[i]);
    for (size_t i = pixel; i < size; i++) {
        uint8_t left = row[i - pixel], up = above[i], corner = above[i - pixel];
        uint8_t to_left = distance(up, corner), to_up = distance(left, corner);
        uint8_t outside = (uint8_t)(-(up >= corner) ^ -(left < corner));
        uint8_t to_corner = distance(to_left, to_up) | outside;
        uint8_t nearer = to_left <= to_up ? left : up, least = to_left < to_up ? to_left : to_up;
        out[i] = (uint8_t)(row[i] - (least <= to_corner ? nearer : corner));
    }
}

/* Returns the size of the filtered rows. */
static size_t filter_rows(const pxf_writer *writer, const pxf_strip *strip, int32_t first,
                          int32_t count, uint8_t filter, uint8_t *out)
{
    size_t size = writer->row_bytes;
    int32_t unit = pxf_type_bytes(writer->shape.type);
    for (int32_t y = first; y < first + count; y++, out += size + 1) {
        const uint8_t *row = strip->rows + y * strip->stride;
        out[0] = filter;
        /* Filters work on bytes of the same significance, so the order can change afterwards. */
        if (filter == FILTER_PAETH)
            filter_paeth(out + 1, row, y > 0 ? row - strip->stride : strip->above, size,
                         size / (size_t)writer->shape.width);
        pxf_copy_ordered(out + 1, filter == FILTER_PAETH ? out + 1 : row, size, unit, true);
    }
    return (size + 1) * (size_t)count;
}

/* Paeth suits photographs and gradients, and no filter suits text and few colours: try both on the
 * middle of the strip. */
static uint8_t choose_filter(const pxf_writer *writer, pxf_strip *strip, uint8_t *filtered)
{
    static const uint8_t filters[] = {FILTER_PAETH, FILTER_NONE};
    int32_t count = PXF_MIN((int32_t)(TRIAL_BYTES / writer->row_bytes) + 1, strip->count);
    size_t sizes[PXF_COUNT(filters)];
    for (size_t i = 0; i < PXF_COUNT(filters); i++) {
        size_t size =
            filter_rows(writer, strip, (strip->count - count) / 2, count, filters[i], filtered);
        size_t tried = PXF_MIN(size, TRIAL_BYTES);
        sizes[i] =
            pxf_deflate_piece(strip->scratch, filtered + (size - tried) / 2, tried, strip->bytes);
    }
    return filters[sizes[1] <= sizes[0] + TIE_BYTES];
}

static pxf_status pack_png(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    uint8_t *filtered = strip->scratch + PXF_DEFLATE_WORK;
    size_t size = (writer->row_bytes + 1) * (size_t)strip->count;
    PXF_TRY(pxf_strip_reserve(strip, CHUNK_HEAD + pxf_deflate_bound(size) + CHUNK_TAIL, error));
    uint8_t filter = choose_filter(writer, strip, filtered);
    filter_rows(writer, strip, 0, strip->count, filter, filtered);
    strip->checksum = pxf_adler32(filtered, size);

    uint8_t *data = strip->bytes + CHUNK_HEAD;
    size_t head = strip->first == 0 ? PXF_ZLIB_HEAD : 0;
    pxf_zlib_head(data);
    size_t piece = pxf_deflate_piece(strip->scratch, filtered, size, data + head);
    if (filter == FILTER_NONE && piece < size / DRAWING_RATIO && piece > size / BLANK_RATIO)
        piece = pxf_deflate_thoroughly(filtered, size, data + head);
    if (piece == 0)
        return pxf_fail_memory(error, "deflate");
    size_t length = head + piece;
    pxf_put_number(strip->bytes, 4, true, length);
    pxf_put_number(strip->bytes + 4, 4, true, pxf_get_be((const uint8_t *)"IDAT", 4));
    pxf_put_number(data + length, 4, true, pxf_crc32(0, strip->bytes + 4, length + 4));
    strip->size = CHUNK_HEAD + length + CHUNK_TAIL;
    return PXF_OK;
}

static pxf_status emit_png(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    png_writer *png = writer->state;
    png->adler = (uint32_t)adler32_combine(png->adler, strip->checksum,
                                           (z_off_t)(writer->row_bytes + 1) * strip->count);
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

static pxf_status finish_png(pxf_writer *writer, pxf_error *error)
{
    uint8_t tail[PXF_ZLIB_TAIL];
    pxf_zlib_tail(tail, ((const png_writer *)writer->state)->adler);
    PXF_TRY(write_plain(writer, "IDAT", tail, sizeof tail, error));
    return write_plain(writer, "IEND", NULL, 0, error);
}

const pxf_encoder pxf_png_encoder = {sizeof(png_writer),
                                     open_png,
                                     pack_png,
                                     emit_png,
                                     .finish = finish_png,
                                     .animated = &pxf_png_frames_encoder};

/* Bitmaps that every program reads: bottom-up and uncompressed, of 8, 24 or 32 bits. */
#include "formats/bmp/bmp.h"
#include "formats/bytes.h"

enum { PALETTE_BYTES = 4 * 256, INTENT_PICTURES = 4 };

static int pixel_bits(const pxf_writer *writer)
{
    return 8 * pxf_layout_describe(writer->shape.layout)->channels;
}

static size_t stored_bytes(const pxf_writer *writer)
{
    return pxf_bmp_row_bytes(writer->shape.width, pixel_bits(writer));
}

static void put(uint8_t *at, uint64_t number)
{
    pxf_put_number(at, 4, false, number);
}

static void describe_alpha(uint8_t *info)
{
    static const uint32_t masks[] = {0xff0000, 0xff00, 0xff, 0xff000000};
    put(info + PXF_BMP_COMPRESSION, PXF_BMP_FIELDS);
    for (size_t i = 0; i < PXF_COUNT(masks); i++)
        put(info + PXF_BMP_MASKS + 4 * i, masks[i]);
    put(info + PXF_BMP_SPACE, pxf_get_be((const uint8_t *)"sRGB", 4));
    put(info + PXF_BMP_INTENT, INTENT_PICTURES);
}

static pxf_status open_bmp(pxf_writer *writer, pxf_error *error)
{
    uint8_t head[PXF_BMP_FILE_HEADER + PXF_BMP_INFO_HEADER + PALETTE_BYTES] = {'B', 'M'};
    uint8_t *info = head + PXF_BMP_FILE_HEADER;
    int bits = pixel_bits(writer);
    size_t info_size = bits == 32 ? PXF_BMP_V5_HEADER : PXF_BMP_INFO_HEADER;
    size_t head_size = PXF_BMP_FILE_HEADER + info_size + (bits == 8 ? PALETTE_BYTES : 0);
    uint64_t data_size = (uint64_t)stored_bytes(writer) * (uint64_t)writer->shape.height;
    if (head_size + data_size > UINT32_MAX)
        return pxf_fail(error, PXF_ERROR_LIMIT, "%dx%d is over bmp's limit of 4 GiB",
                        writer->shape.width, writer->shape.height);
    put(head + 2, head_size + data_size);
    put(head + 10, head_size);
    put(info, info_size);
    put(info + PXF_BMP_WIDTH, (uint64_t)writer->shape.width);
    put(info + PXF_BMP_HEIGHT, (uint64_t)writer->shape.height);
    info[PXF_BMP_PLANES] = 1;
    info[PXF_BMP_BITS] = (uint8_t)bits;
    put(info + PXF_BMP_DATA_SIZE, data_size);
    put(info + PXF_BMP_DENSITY, pxf_dots_per_metre(writer->metadata.dpi_x));
    put(info + PXF_BMP_DENSITY + 4, pxf_dots_per_metre(writer->metadata.dpi_y));
    pxf_writer_kept(writer, PXF_PART_RESOLUTION);
    if (bits == 32)
        describe_alpha(info);
    for (size_t level = 0; bits == 8 && level < 256; level++)
        put(info + info_size + 4 * level, level * 0x010101);
    return pxf_output_write(writer->output, head, head_size, error);
}

static void pad_row(const pxf_writer *writer, const uint8_t *row, uint8_t *stored)
{
    memcpy(stored, row, writer->row_bytes);
    memset(stored + writer->row_bytes, 0, stored_bytes(writer) - writer->row_bytes);
}

static pxf_status pack_bmp(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    return pxf_pack_rows(writer, strip, stored_bytes(writer), pad_row, error);
}

const pxf_encoder pxf_bmp_encoder = {
    .open = open_bmp, .pack = pack_bmp, .emit = pxf_emit_bottom_up};

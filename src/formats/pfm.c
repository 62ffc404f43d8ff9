/* Portable float maps: rows of floats, bottom first. The scale's sign gives the byte order, and its
 * size, which is the samples' unit, changes none of them. */
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/cursor.h"

#include <math.h>

typedef struct pfm_reader {
    int64_t data;
    bool big_endian;
} pfm_reader;

static pxf_status open_reader(pxf_reader *reader, pxf_error *error)
{
    pfm_reader *pfm = reader->state;
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    pxf_cursor cursor = {.input = reader->input, .error = error};
    char word[64];
    pxf_cursor_byte(&cursor);
    pxf_layout layout = pxf_cursor_byte(&cursor) == 'F' ? PXF_RGB : PXF_GRAY;
    uint32_t width = pxf_cursor_number(&cursor), height = pxf_cursor_number(&cursor);
    pxf_cursor_word(&cursor, word, sizeof word);
    pxf_cursor_byte(&cursor);
    PXF_TRY(pxf_cursor_end(&cursor));
    const char *end;
    double scale = pxf_number_parse(word, &end);
    if (*end || scale == 0 || !isfinite(scale))
        return pxf_fail_format(error, "damaged PFM: the scale is zero or not a number");
    *pfm = (pfm_reader){pxf_input_position(reader->input), scale > 0};
    PXF_TRY(pxf_reader_set_shape(reader, width, height, PXF_F32, layout, error));
    PXF_TRY(pxf_reader_expect(reader, pxf_image_row_bytes(&reader->info.shape), height, error));
    if (fabs(scale) != 1) {
        const char *size = word + (word[0] == '-' || word[0] == '+');
        pxf_part part = {.kind = PXF_PART_TAG,
                         .false_by = PXF_CHANGE_VALUES,
                         .home = "pfm",
                         .key = pxf_arena_string(&reader->arena, size, strlen(size))};
        PXF_READER_LIST(reader, part, "the scale of its samples");
    }
    PXF_TRY(pxf_input_seek(reader->input, pfm->data + (int64_t)pxf_image_bytes(&reader->info.shape),
                           error));
    return pxf_reader_list_rest(reader, error);
}

static pxf_status read_pfm(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    const pfm_reader *pfm = reader->state;
    size_t size = pxf_image_row_bytes(&reader->info.shape);
    for (int32_t y = 0; y < count; y++) {
        uint8_t *row = rows + y * stride;
        int64_t stored = reader->info.shape.height - 1 - reader->row - y;
        PXF_TRY(
            pxf_input_read_at(reader->input, pfm->data + stored * (int64_t)size, row, size, error));
        pxf_copy_ordered(row, row, size, sizeof(float), pfm->big_endian);
    }
    return PXF_OK;
}

const pxf_decoder pxf_pfm_decoder = {sizeof(pfm_reader), open_reader, .read = read_pfm};

static pxf_status open_writer(pxf_writer *writer, pxf_error *error)
{
    pxf_part *scale = pxf_inventory_next(&writer->metadata.inventory, "pfm", NULL);
    if (scale)
        scale->fate = PXF_PART_KEPT;
    pxf_text head = {0};
    pxf_text_printf(&head, "P%c\n%d %d\n-%s\n", writer->shape.layout == PXF_GRAY ? 'f' : 'F',
                    writer->shape.width, writer->shape.height, scale ? scale->key : "1.0");
    return pxf_header_write(writer, &head, error);
}

static void pack_row(const pxf_writer *writer, const uint8_t *row, uint8_t *packed)
{
    pxf_copy_ordered(packed, row, writer->row_bytes, sizeof(float), false);
}

static pxf_status pack_pfm(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    return pxf_pack_rows(writer, strip, writer->row_bytes, pack_row, error);
}

const pxf_encoder pxf_pfm_encoder = {
    .open = open_writer, .pack = pack_pfm, .emit = pxf_emit_bottom_up};

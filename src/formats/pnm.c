/* The Netpbm formats: PBM, PGM and PPM, plain or raw, and PAM. */
#include "formats/bytes.h"
#include "formats/comments.h"
#include "formats/cursor.h"

/* Of the part whose code is the file's largest value. */
#define LARGEST_HOME "maxval"

typedef struct pnm_reader {
    bool plain, bitmap;
    uint32_t width, height, channels, max;
    pxf_text comment; /* of the latest header */
    bool odd_tuples;  /* a PAM's channels have a meaning of their own */
} pnm_reader;

/* After the '#'. */
static void read_comment(pnm_reader *pnm, pxf_cursor *cursor, const char *ends)
{
    pxf_text line = {0};
    pxf_cursor_until(cursor, ends, &line);
    pxf_comment_add_line(&pnm->comment, &line);
    pxf_text_free(&line);
}

static void read_comments(pnm_reader *pnm, pxf_cursor *cursor)
{
    for (int byte; (byte = pxf_cursor_look(cursor)) == '#' || pxf_is_space(byte);)
        if (pxf_cursor_byte(cursor) == '#')
            read_comment(pnm, cursor, "\r\n");
}

static uint32_t read_number(pnm_reader *pnm, pxf_cursor *cursor)
{
    read_comments(pnm, cursor);
    return pxf_cursor_number(cursor);
}

static void read_pam_header(pxf_reader *reader, pnm_reader *pnm, pxf_cursor *cursor)
{
    char word[32];
    while (cursor->status == PXF_OK) {
        read_comments(pnm, cursor);
        pxf_cursor_word(cursor, word, sizeof word);
        if (strcmp(word, "ENDHDR") == 0) {
            pxf_cursor_line(cursor, word, sizeof word);
            return;
        }
        uint32_t *number = strcmp(word, "WIDTH") == 0    ? &pnm->width
                           : strcmp(word, "HEIGHT") == 0 ? &pnm->height
                           : strcmp(word, "DEPTH") == 0  ? &pnm->channels
                           : strcmp(word, "MAXVAL") == 0 ? &pnm->max
                                                         : NULL;
        if (number) {
            *number = read_number(pnm, cursor);
        } else if (strcmp(word, "TUPLTYPE") == 0) {
            pxf_cursor_line(cursor, word, sizeof word);
            reader->cmyk = strstr(word, "CMYK") != NULL;
            pnm->odd_tuples = !reader->cmyk && !strstr(word, "RGB") && !strstr(word, "GRAY") &&
                              !strstr(word, "BLACKANDWHITE");
        } else {
            pxf_cursor_fail(cursor, "damaged PAM: an unknown line in the header");
        }
    }
}

static void read_pnm_header(pnm_reader *pnm, int kind, pxf_cursor *cursor)
{
    pnm->plain = kind <= 3;
    pnm->bitmap = kind % 3 == 1;
    pnm->channels = kind % 3 == 0 ? 3 : 1;
    pnm->width = read_number(pnm, cursor);
    pnm->height = read_number(pnm, cursor);
    pnm->max = pnm->bitmap ? 1 : read_number(pnm, cursor);
    uint8_t last = pxf_cursor_byte(cursor);
    if (last == '#')
        read_comment(pnm, cursor, "\n");
    else if (!pxf_is_space(last))
        pxf_cursor_fail(cursor, "damaged PNM: the header does not end in white space");
}

/* The least that a row takes in the file, and for raw samples exactly that. */
static size_t stored_bytes(const pnm_reader *pnm)
{
    if (pnm->bitmap && !pnm->plain)
        return (pnm->width + 7) / 8;
    return (size_t)pnm->width * pnm->channels * (pnm->max > UINT8_MAX && !pnm->plain ? 2 : 1);
}

static pxf_status read_header(pxf_reader *reader, pxf_error *error)
{
    pnm_reader *pnm = reader->state;
    pxf_text_free(&pnm->comment);
    *pnm = (pnm_reader){0};
    reader->cmyk = false;
    pxf_cursor cursor = {.input = reader->input, .error = error};
    pxf_cursor_byte(&cursor);
    int kind = pxf_cursor_byte(&cursor) - '0';
    if (kind == 7)
        read_pam_header(reader, pnm, &cursor);
    else
        read_pnm_header(pnm, kind, &cursor);
    PXF_TRY(pxf_cursor_end(&cursor));
    if (pnm->max < 1 || pnm->max > UINT16_MAX)
        return pxf_fail_format(error, "damaged PNM: a largest value of %u", pnm->max);
    if (pnm->channels < 1 || pnm->channels > 4 || (reader->cmyk && pnm->channels != 4))
        return pxf_fail_format(error, "a PAM of %u channels is not supported", pnm->channels);
    return PXF_OK;
}

static bool starts_image(const uint8_t *bytes, size_t size)
{
    return size >= 2 && bytes[0] == 'P' && bytes[1] >= '1' && bytes[1] <= '7';
}

/* Goes from the end of a header to the next one, if there is one. Only raw images may be joined. */
static pxf_status pass_image(pxf_reader *reader, bool *more, pxf_error *error)
{
    const pnm_reader *pnm = reader->state;
    int64_t end, size = pxf_input_size(reader->input);
    *more = false;
    if (pnm->plain || __builtin_mul_overflow(stored_bytes(pnm), pnm->height, &end) ||
        __builtin_add_overflow(end, pxf_input_position(reader->input), &end) ||
        (size >= 0 && end >= size))
        return PXF_OK;
    const uint8_t *bytes;
    size_t available;
    PXF_TRY(pxf_input_seek(reader->input, end, error));
    PXF_TRY(pxf_input_peek(reader->input, 2, &bytes, &available, error));
    *more = starts_image(bytes, available);
    return PXF_OK;
}

/* Reads the header of the wanted image. A pipe cannot go back, so it is not counted beyond that. */
static pxf_status find_page(pxf_reader *reader, pxf_error *error)
{
    int64_t pages = 0, wanted_at = 0;
    for (bool more = true; more;) {
        bool wanted = pages++ == reader->options.page;
        if (wanted)
            wanted_at = pxf_input_position(reader->input);
        PXF_TRY(read_header(reader, error));
        if (wanted && pxf_input_size(reader->input) < 0)
            return pxf_reader_set_pages(reader, pages, error);
        PXF_TRY(pass_image(reader, &more, error));
    }
    PXF_TRY(pxf_reader_set_pages(reader, pages, error));
    PXF_TRY(pxf_input_seek(reader->input, wanted_at, error));
    return read_header(reader, error);
}

/* The rows are scaled from it to the whole range of their type. */
static void list_largest(pxf_reader *reader, const pnm_reader *pnm)
{
    const pxf_part part = {.kind = PXF_PART_TAG, .home = LARGEST_HOME, .code = pnm->max};
    if (!pnm->bitmap && pnm->max != UINT8_MAX && pnm->max != UINT16_MAX)
        PXF_READER_LIST(reader, part, "the scale of samples up to %u", pnm->max);
}

static pxf_status open_reader(pxf_reader *reader, pxf_error *error)
{
    pnm_reader *pnm = reader->state;
    PXF_TRY(find_page(reader, error));
    PXF_TRY(pxf_comment_list_lines(reader, &pnm->comment, "pnm", error));
    if (pnm->odd_tuples)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_TAG}, "the type of its tuples");
    list_largest(reader, pnm);
    if (pnm->bitmap && !pnm->plain)
        reader->info.coding = PXF_BILEVEL;
    PXF_TRY(pxf_reader_set_shape(
        reader, pnm->width, pnm->height, pnm->max > UINT8_MAX ? PXF_U16 : PXF_U8,
        pxf_layout_of_channels(reader->cmyk ? 3 : (int32_t)pnm->channels), error));
    return pxf_reader_expect(reader, stored_bytes(pnm), pnm->height, error);
}

static pxf_status read_plain(pxf_reader *reader, uint8_t *row, pxf_error *error)
{
    const pnm_reader *pnm = reader->state;
    pxf_type type = reader->info.shape.type;
    pxf_cursor cursor = {.input = reader->input, .error = error};
    for (size_t i = 0; i < (size_t)pnm->width * pnm->channels && cursor.status == PXF_OK; i++) {
        pxf_cursor_skip_space(&cursor);
        uint32_t value =
            pnm->bitmap ? (uint32_t)('1' - pxf_cursor_byte(&cursor)) : pxf_cursor_number(&cursor);
        if (value > pnm->max)
            pxf_cursor_fail(&cursor, "damaged PNM: a sample is out of range");
        pxf_put_sample(row, i, type, pxf_rescale(value, pnm->max, (uint32_t)pxf_type_max(type)));
    }
    return pxf_cursor_end(&cursor);
}

static pxf_status read_raw(pxf_reader *reader, uint8_t *row, pxf_error *error)
{
    const pnm_reader *pnm = reader->state;
    pxf_type type = reader->info.shape.type;
    uint32_t max = (uint32_t)pxf_type_max(type);
    PXF_TRY(pxf_input_read(reader->input, row, stored_bytes(pnm), error));
    if (pnm->bitmap) {
        uint8_t white = reader->info.coding.form == PXF_ROWS_WORDS ? 1 : UINT8_MAX;
        for (size_t x = pnm->width; x-- > 0;)
            row[x] = pxf_get_field(row, x, 1) ? 0 : white;
        return PXF_OK;
    }
    pxf_copy_ordered(row, row, stored_bytes(pnm), pxf_type_bytes(type), true);
    for (size_t i = 0; pnm->max != max && i < (size_t)pnm->width * pnm->channels; i++) {
        uint32_t value = pxf_get_sample(row, i, type);
        if (value > pnm->max)
            return pxf_fail_format(error, "damaged PNM: a sample is out of range");
        pxf_put_sample(row, i, type, pxf_rescale(value, pnm->max, max));
    }
    return PXF_OK;
}

/* What follows the last image that was counted: a pipe's further ones, or anything else. */
static pxf_status list_rest(pxf_reader *reader, pxf_error *error)
{
    if (!pxf_reader_looks_on(reader) || reader->options.page < reader->info.pages - 1)
        return PXF_OK;
    const uint8_t *bytes;
    size_t available;
    int64_t end = pxf_input_position(reader->input);
    pxf_cursor cursor = {.input = reader->input, .error = error};
    while (pxf_is_space(pxf_cursor_look(&cursor)))
        pxf_cursor_byte(&cursor);
    PXF_TRY(pxf_cursor_end(&cursor));
    PXF_TRY(pxf_input_peek(reader->input, 2, &bytes, &available, error));
    if (!starts_image(bytes, available))
        return pxf_reader_list_rest(reader, error);
    if (((const pnm_reader *)reader->state)->plain || pxf_input_position(reader->input) > end)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PICTURE}, "further images");
    else
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PAGES}, "the other pages or frames");
    return PXF_OK;
}

static pxf_status read_pnm(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    const pnm_reader *pnm = reader->state;
    for (int32_t y = 0; y < count; y++)
        PXF_TRY((pnm->plain ? read_plain : read_raw)(reader, rows + y * stride, error));
    return reader->row + count == reader->info.shape.height ? list_rest(reader, error) : PXF_OK;
}

static void close_reader(pxf_reader *reader)
{
    pxf_text_free(&((pnm_reader *)reader->state)->comment);
}

const pxf_decoder pxf_pnm_decoder = {sizeof(pnm_reader), open_reader, .read = read_pnm,
                                     .close = close_reader};

static bool writes(const pxf_writer *writer, const char *name)
{
    return strcmp(writer->format->name, name) == 0;
}

/* Samples that have only moved go back to their own scale, where they are exact. Those of a
 * sequence, which has no one source, may each have another. */
static uint32_t choose_largest(const pxf_writer *writer)
{
    const pxf_change *change = &writer->options.change;
    pxf_part *part = pxf_inventory_next(&writer->metadata.inventory, LARGEST_HOME, NULL);
    if (!part || !writer->options.source || !change->copies || change->coloured_fills ||
        writer->options.depth_asked || change->kinds & (PXF_CHANGE_VALUES | PXF_CHANGE_TYPE) ||
        writes(writer, "pbm"))
        return (uint32_t)pxf_type_max(writer->shape.type);
    part->fate = PXF_PART_KEPT;
    return part->code;
}

static pxf_status open_writer(pxf_writer *writer, pxf_error *error)
{
    static const char *const tuples[] = {"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
    const pxf_image *shape = &writer->shape;
    int32_t channels = (uint8_t)pxf_layout_describe(shape->layout)->channels;
    uint32_t max = *(uint32_t *)writer->state = choose_largest(writer);
    int kind = writes(writer, "pam") ? 7 : writes(writer, "pbm") ? 4 : channels == 1 ? 5 : 6;
    pxf_text head = {0};
    pxf_text_printf(&head, "P%d\n", kind);
    pxf_comments_print(writer, "pnm", SIZE_MAX, &head);
    if (kind == 7)
        pxf_text_printf(&head, "WIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %u\nTUPLTYPE %s\nENDHDR\n",
                        shape->width, shape->height, channels, max, tuples[channels - 1]);
    else if (kind == 4)
        pxf_text_printf(&head, "%d %d\n", shape->width, shape->height);
    else
        pxf_text_printf(&head, "%d %d\n%u\n", shape->width, shape->height, max);
    return pxf_header_write(writer, &head, error);
}

static void pack_bits(const pxf_writer *writer, const uint8_t *row, uint8_t *packed)
{
    memset(packed, 0, (writer->row_bytes + 7) / 8);
    for (size_t x = 0; x < writer->row_bytes; x++)
        packed[x / 8] |= (uint8_t)((row[x] < 128) << (7 - x % 8));
}

static void pack_samples(const pxf_writer *writer, const uint8_t *row, uint8_t *packed)
{
    pxf_type type = writer->shape.type;
    uint32_t max = *(const uint32_t *)writer->state, full = (uint32_t)pxf_type_max(type);
    size_t count = writer->row_bytes / (size_t)pxf_type_bytes(type);
    for (size_t i = 0; max != full && i < count; i++)
        pxf_put_sample(packed, i, type, pxf_rescale(pxf_get_sample(row, i, type), full, max));
    pxf_copy_ordered(packed, max != full ? packed : row, writer->row_bytes, pxf_type_bytes(type),
                     true);
}

static pxf_status pack_pnm(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    if (writes(writer, "pbm"))
        return pxf_pack_rows(writer, strip, (writer->row_bytes + 7) / 8, pack_bits, error);
    return pxf_pack_rows(writer, strip, writer->row_bytes, pack_samples, error);
}

const pxf_encoder pxf_pnm_encoder = {sizeof(uint32_t), open_writer, .pack = pack_pnm};

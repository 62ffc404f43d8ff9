/* NumPy's .npy: a header that is a Python dict, and then the samples. */
#include "base/npy.h"
#include "formats/bytes.h"
#include "formats/codec.h"
#include "formats/cursor.h"

#include <inttypes.h>

/* NumPy itself refuses headers of over 10,000 bytes unless it is told to trust them. */
enum { MOST_HEADER_BYTES = 1 << 16, MOST_AXES = 3 };

/* So much of an array in Fortran's order is turned into rows at a time. */
enum { FORTRAN_BAND_BYTES = 16 << 20 };

typedef struct npy_reader {
    bool big_endian;
    int64_t start, row_bytes; /* of the samples */
    uint8_t *words;
    pxf_band band;
} npy_reader;

static pxf_status read_header(pxf_reader *reader, pxf_npy_header *header, pxf_error *error)
{
    uint8_t head[PXF_NPY_MAGIC_BYTES + 2], length[4], *text;
    PXF_TRY(pxf_input_read(reader->input, head, sizeof head, error));
    int version = head[PXF_NPY_MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return pxf_fail_format(error, "unsupported NumPy file: version %d", version);
    PXF_TRY(pxf_input_read(reader->input, length, (size_t)length_bytes, error));
    uint32_t size = pxf_get_le(length, length_bytes);
    if (size > MOST_HEADER_BYTES)
        return pxf_fail(error, PXF_ERROR_LIMIT, "its header is over the limit of %d KiB",
                        MOST_HEADER_BYTES >> 10);
    PXF_TRY(pxf_reader_allocate(reader, size + 1, "the header", &text, error));
    PXF_TRY(pxf_input_read(reader->input, text, size, error));
    PXF_TRY(pxf_npy_parse((const char *)text, header, error));
    if (header->axes < 2 || header->axes > MOST_AXES)
        return pxf_fail_format(error, "an image has the shape (H, W) or (H, W, C), not %d ax%s",
                               header->axes, header->axes == 1 ? "is" : "es");
    if (header->axes == 2)
        header->lengths[2] = 1;
    return PXF_OK;
}

static const struct {
    char code[3];
    pxf_number_kind kind;
    int32_t bits;
} DTYPES[] = {
    {"b1", PXF_NUMBER_UNSIGNED, 1},  {"u1", PXF_NUMBER_UNSIGNED, 8},
    {"u2", PXF_NUMBER_UNSIGNED, 16}, {"u4", PXF_NUMBER_UNSIGNED, 32},
    {"u8", PXF_NUMBER_UNSIGNED, 64}, {"i1", PXF_NUMBER_SIGNED, 8},
    {"i2", PXF_NUMBER_SIGNED, 16},   {"i4", PXF_NUMBER_SIGNED, 32},
    {"i8", PXF_NUMBER_SIGNED, 64},   {"f2", PXF_NUMBER_REAL, 16},
    {"f4", PXF_NUMBER_REAL, 32},     {"f8", PXF_NUMBER_REAL, 64},
};

static pxf_status parse_dtype(const char *dtype, pxf_file_coding *coding, bool *big_endian,
                              pxf_error *error)
{
    const char *code = dtype + (strchr("<>|=", dtype[0]) != NULL);
    *big_endian = dtype[0] == '>' || (dtype[0] != '<' && PXF_HOST_BIG_ENDIAN);
    for (size_t i = 0; i < PXF_COUNT(DTYPES); i++)
        if (strcmp(code, DTYPES[i].code) == 0) {
            coding->kind = DTYPES[i].kind;
            coding->bits = DTYPES[i].bits;
            return PXF_OK;
        }
    if (code[0] == 'O')
        return pxf_fail_format(error,
                               "an array of Python objects is no image, and is not unpickled");
    return pxf_fail_format(
        error, "the dtype '%s' is not bool, an integer, or a float of up to 64 bits", dtype);
}

/* Makes words of `count` samples as they lie in the file. */
static void make_words(const pxf_reader *reader, uint8_t *words, size_t count)
{
    const npy_reader *state = reader->state;
    int32_t word = pxf_coding_word_bytes(&reader->info.coding);
    pxf_copy_ordered(words, words, count * (size_t)word, word, state->big_endian);
    for (size_t i = 0; reader->info.coding.bits == 1 && i < count; i++)
        words[i] = words[i] != 0;
}

static pxf_status fill_row(pxf_reader *reader, uint8_t *row, int32_t first, int32_t count,
                           pxf_error *error)
{
    (void)first, (void)count;
    npy_reader *state = reader->state;
    const pxf_file_coding *coding = &reader->info.coding;
    pxf_word_run run = {(size_t)reader->info.shape.width, 0, coding->samples,
                        (size_t)coding->samples * (size_t)pxf_coding_word_bytes(coding)};
    if (!state->words)
        PXF_TRY(pxf_reader_allocate(reader, run.pixels * run.step, "a row", &state->words, error));
    PXF_TRY(pxf_input_read(reader->input, state->words, run.pixels * run.step, error));
    make_words(reader, state->words, run.pixels * (size_t)run.count);
    pxf_coding_decode(coding, run, state->words, row);
    return PXF_OK;
}

/* In Fortran's order each sample has a plane, which is stored column by column. */
static pxf_status fill_from_columns(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                                    pxf_error *error)
{
    npy_reader *state = reader->state;
    const pxf_file_coding *coding = &reader->info.coding;
    size_t width = (size_t)reader->info.shape.width, row_bytes = pxf_reader_row_bytes(reader);
    int64_t word = pxf_coding_word_bytes(coding), height = reader->info.shape.height;
    size_t column = (size_t)(count * word);
    if (!state->words)
        PXF_TRY(pxf_reader_allocate(reader, width * column, "columns", &state->words, error));
    for (int32_t sample = 0; sample < coding->samples; sample++) {
        size_t together = count == height ? width : 1;
        for (size_t x = 0; x < width; x += together) {
            int64_t index = (sample * (int64_t)width + (int64_t)x) * height + first;
            PXF_TRY(pxf_input_read_at(reader->input, state->start + index * word,
                                      state->words + x * column, together * column, error));
        }
        make_words(reader, state->words, width * (size_t)count);
        for (size_t y = 0; y < (size_t)count; y++)
            pxf_coding_decode(coding, (pxf_word_run){width, sample, 1, column},
                              state->words + y * (size_t)word, rows + y * row_bytes);
    }
    return PXF_OK;
}

/* Saving twice to one open file leaves a second array there. */
static void list_rest(pxf_reader *reader)
{
    PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_UNKNOWN}, "data after the array");
}

static pxf_status open_reader(pxf_reader *reader, pxf_error *error)
{
    npy_reader *state = reader->state;
    pxf_npy_header header;
    pxf_file_coding coding = {0};
    PXF_TRY(read_header(reader, &header, error));
    PXF_TRY(parse_dtype(header.dtype, &coding, &state->big_endian, error));
    int64_t height = header.lengths[0], width = header.lengths[1], samples = header.lengths[2];
    if (samples < 1 || samples > PXF_MAX_BANDS)
        return pxf_fail_format(error, "its last axis has %" PRId64 " channels, not 1 to %d",
                               samples, PXF_MAX_BANDS);
    coding.samples = (int32_t)samples;
    coding.colours = samples == 3 || samples == 4 ? 3 : 1;
    coding.alpha = samples == 2 || samples == 4;
    coding.channel_axis = header.axes == 3;
    if (coding.channel_axis && header.lengths[0] <= 4 &&
        PXF_MIN(header.lengths[1], header.lengths[2]) > 16)
        pxf_log_write(reader->options.log, PXF_LOG_NOTICE,
                      "%s: its shape (%lld, %lld, %lld) is read as (H, W, C); if it is (C, H, W), "
                      "save array.transpose(1, 2, 0)",
                      pxf_input_name(reader->input), (long long)header.lengths[0],
                      (long long)header.lengths[1], (long long)header.lengths[2]);
    PXF_TRY(pxf_reader_set_coding(reader, width, height, &coding, error));
    if (header.fortran)
        PXF_TRY(pxf_input_make_seekable(reader->input, error));
    int64_t row_bytes = width * samples * pxf_coding_word_bytes(&coding);
    state->start = pxf_input_position(reader->input);
    state->row_bytes = row_bytes;
    state->band = (pxf_band){.fill = fill_row, .height = 1};
    if (header.fortran) {
        uint64_t room = PXF_MIN(FORTRAN_BAND_BYTES, pxf_budget_left(reader->options.budget) / 16);
        state->band.fill = fill_from_columns;
        state->band.height = (int32_t)PXF_MIN((int64_t)room / row_bytes + 1, height);
    }
    if (pxf_input_size(reader->input) > state->start + row_bytes * height)
        list_rest(reader);
    return PXF_OK;
}

static pxf_status read_npy(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    npy_reader *state = reader->state;
    /* Not on opening, which tells a folder's run which arrays are pictures. */
    if (reader->row == 0)
        PXF_TRY(pxf_reader_expect(reader, (uint64_t)state->row_bytes,
                                  (uint64_t)reader->info.shape.height, error));
    PXF_TRY(pxf_band_read(reader, &state->band, rows, stride, count, error));
    if (reader->row + count < reader->info.shape.height || pxf_input_size(reader->input) >= 0)
        return PXF_OK;
    const uint8_t *rest;
    size_t available;
    PXF_TRY(pxf_input_peek(reader->input, 1, &rest, &available, error));
    if (available)
        list_rest(reader);
    return PXF_OK;
}

const pxf_decoder pxf_npy_decoder = {sizeof(npy_reader), open_reader, .read = read_npy};

static const char *dtype_of(const pxf_file_coding *coding)
{
    size_t i = 0;
    while (DTYPES[i].kind != coding->kind || DTYPES[i].bits != coding->bits)
        i++;
    return DTYPES[i].code;
}

static pxf_status open_writer(pxf_writer *writer, pxf_error *error)
{
    const pxf_file_coding *coding = &writer->coding;
    pxf_npy_header header = {
        .axes = coding->samples > 1 || coding->channel_axis ? 3 : 2,
        .lengths = {writer->shape.height, writer->shape.width, coding->samples}};
    const char *code = dtype_of(coding);
    pxf_npy_set_type(&header, code[0], code[1] - '0');
    pxf_text text = {0};
    pxf_npy_write(&header, 0, &text);
    const pxf_status status = text.failed
                                  ? pxf_fail_memory(error, "the header")
                                  : pxf_output_write(writer->output, text.data, text.length, error);
    pxf_text_free(&text);
    return status;
}

static pxf_word_run whole_row(const pxf_writer *writer)
{
    const pxf_file_coding *coding = &writer->coding;
    return (pxf_word_run){(size_t)writer->shape.width, 0, coding->samples,
                          (size_t)coding->samples * (size_t)pxf_coding_word_bytes(coding)};
}

static void pack_row(const pxf_writer *writer, const uint8_t *row, uint8_t *packed)
{
    pxf_coding_encode(&writer->coding, whole_row(writer), row, packed);
}

static pxf_status pack_npy(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    pxf_word_run run = whole_row(writer);
    return pxf_pack_rows(writer, strip, run.pixels * run.step, pack_row, error);
}

const pxf_encoder pxf_npy_encoder = {.open = open_writer, .pack = pack_npy};

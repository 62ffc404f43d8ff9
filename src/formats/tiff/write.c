/* TIFF in strips, each predicted and deflated on its own, which libtiff does on one thread only.
 * A page's directory follows its strips. The first makes the file a BigTIFF if it has outgrown
 * 4 GiB, or if further pages of its size might.
 *
 * Samples of fewer than 8 bits stay so unless a chain has computed values between their codes.
 * Until a strip shows that, each is packed both ways and held back. */
#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/tiff/tiff.h"

#include <assert.h>

enum { HEADER_ROOM = 16, DEFLATE = 8, INTERLEAVED = 1, PLANAR = 2 };
enum { WHITE_IS_ZERO = 0, BLACK_IS_ZERO = 1, RGB = 2, PALETTE = 3 };
enum { UNSPECIFIED = 0, PREMULTIPLIED_ALPHA = 1, STRAIGHT_ALPHA = 2 };
enum { NO_PREDICTION = 1, PREDICT_INTEGERS = 2, PREDICT_FLOATS = 3 };

/* A packed strip is a run of pieces, each a size of these bytes and then a zlib stream: one for
 * each plane, and while the depth is undecided as many again in 8 bits. */
enum { SIZE_BYTES = 4 };

typedef struct tiff_writer {
    pxf_file_coding coding;
    bool undecided;
    pxf_text held; /* the packed strips, while undecided */
    pxf_ifd directory;
    size_t planes, strips, written;
    uint64_t *offsets, *sizes; /* of all strips of one plane, and then of the next */
} tiff_writer;

static pxf_file_coding in_bytes(pxf_file_coding coding)
{
    coding.bits = 8;
    return coding;
}

static size_t word_row_bytes(const pxf_writer *writer, const pxf_file_coding *coding)
{
    return (size_t)writer->shape.width * (size_t)(coding->planar ? 1 : coding->samples) *
           (size_t)pxf_coding_word_bytes(coding);
}

static pxf_status write_text(pxf_writer *writer, uint64_t position, pxf_text *text,
                             pxf_error *error)
{
    pxf_status status = text->failed || writer->arena.failed
                            ? pxf_fail_memory(error, "the TIFF directory")
                            : pxf_output_seek(writer->output, (int64_t)position, error);
    if (status == PXF_OK)
        status = pxf_output_write(writer->output, text->data, text->length, error);
    pxf_text_free(text);
    return status;
}

static pxf_status open_tiff(pxf_writer *writer, pxf_error *error)
{
    static const char room[HEADER_ROOM] = {0};
    tiff_writer *tiff = writer->state;
    tiff->coding = writer->coding;
    tiff->undecided = tiff->coding.bits < 8 && tiff->coding.form != PXF_ROWS_WORDS;
    tiff->planes = tiff->coding.planar ? (size_t)tiff->coding.samples : 1;
    tiff->strips = (size_t)(writer->shape.height - 1) / (size_t)writer->strip_rows + 1;
    size_t row = word_row_bytes(writer, &tiff->coding), pieces = tiff->planes * tiff->strips;
    if (row > INT32_MAX / 2)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a row is over the limit of 1 GiB for TIFF");
    tiff->offsets = pxf_arena_alloc(&writer->arena, pieces, sizeof(uint64_t));
    tiff->sizes = pxf_arena_alloc(&writer->arena, pieces, sizeof(uint64_t));
    tiff->directory.arena = &writer->arena;
    pxf_tiff_add_metadata(writer, &tiff->directory);
    if (writer->arena.failed)
        return pxf_fail_memory(error, "the TIFF directory");
    writer->scratch_bytes = PXF_DEFLATE_WORK + row * (size_t)(writer->strip_rows + 2);
    PXF_TRY(pxf_output_make_seekable(writer->output, error));
    if (writer->options.links && writer->options.links->last)
        return pxf_output_seek(writer->output, pxf_output_size(writer->output), error);
    pxf_text start = {0};
    pxf_text_append(&start, room, sizeof room);
    pxf_ifd_place_note(&tiff->directory, &start);
    return write_text(writer, 0, &start, error);
}

/* Only what every reader can undo, and what it helps. */
static uint16_t predictor(const pxf_file_coding *coding)
{
    if (coding->kind == PXF_NUMBER_REAL)
        return coding->bits == 32 ? PREDICT_FLOATS : NO_PREDICTION;
    return (coding->bits == 8 || coding->bits == 16) && !coding->palette ? PREDICT_INTEGERS
                                                                         : NO_PREDICTION;
}

static inline void subtract_left(uint8_t *restrict out, const uint8_t *restrict row, size_t count,
                                 size_t channels, pxf_type type)
{
    for (size_t i = 0; i < channels; i++)
        pxf_put_sample(out, i, type, pxf_get_sample(row, i, type));
    for (size_t i = channels; i < count; i++)
        pxf_put_sample(out, i, type,
                       pxf_get_sample(row, i, type) - pxf_get_sample(row, i - channels, type));
}

/* Turns the `count` words of a row into the bytes to compress. */
static void predict(const pxf_file_coding *coding, const uint8_t *words, size_t count, uint8_t *out,
                    uint8_t *spare)
{
    size_t channels = coding->planar ? 1 : (size_t)coding->samples;
    if (predictor(coding) == PREDICT_FLOATS) {
        /* Floats are predicted as four planes of bytes, the highest first. */
        for (size_t plane = 0; plane < 4; plane++)
            for (size_t i = 0; i < count; i++)
                spare[plane * count + i] = words[4 * i + (PXF_HOST_BIG_ENDIAN ? plane : 3 - plane)];
        subtract_left(out, spare, 4 * count, channels, PXF_U8);
    } else if (predictor(coding) == NO_PREDICTION) {
        pxf_coding_pack_bits(coding, words, count, out);
    } else if (coding->bits == 16) {
        subtract_left(out, words, count, channels, PXF_U16);
    } else {
        subtract_left(out, words, count, channels, PXF_U8);
    }
}

static pxf_status pack_piece(const pxf_writer *writer, const pxf_file_coding *coding, int32_t plane,
                             pxf_strip *strip, pxf_error *error)
{
    pxf_word_run run = {(size_t)writer->shape.width, plane, coding->planar ? 1 : coding->samples,
                        0};
    run.step = (size_t)run.count * (size_t)pxf_coding_word_bytes(coding);
    size_t count = run.pixels * (size_t)run.count, row = (count * (size_t)coding->bits + 7) / 8;
    size_t size = row * (size_t)strip->count;
    uint8_t *words = strip->scratch + PXF_DEFLATE_WORK;
    uint8_t *spare = words + run.pixels * run.step, *predicted = spare + run.pixels * run.step;
    bool ready = pxf_coding_is_plain(coding) && !coding->planar;
    for (int32_t y = 0; y < strip->count; y++) {
        const uint8_t *given = strip->rows + y * strip->stride;
        if (!ready)
            pxf_coding_encode(coding, run, given, words);
        predict(coding, ready ? given : words, count, predicted + row * (size_t)y, spare);
    }
    PXF_TRY(pxf_strip_reserve(strip, strip->size + SIZE_BYTES + pxf_deflate_bound(size), error));
    uint8_t *stream = strip->bytes + strip->size + SIZE_BYTES;
    /* Packed bits are few, and compress badly in haste. */
    size_t made = coding->bits < 8 ? pxf_deflate_stream_thoroughly(predicted, size, stream)
                                   : pxf_deflate_stream(strip->scratch, predicted, size, stream);
    pxf_put_number(stream - SIZE_BYTES, SIZE_BYTES, false, made);
    strip->size += SIZE_BYTES + made;
    return made ? PXF_OK : pxf_fail_memory(error, "deflate");
}

static bool fits_bits(const pxf_writer *writer, const pxf_strip *strip, int32_t bits)
{
    uint32_t max = (1U << bits) - 1;
    bool is_code[UINT8_MAX + 1] = {0}, fits = true;
    for (uint32_t code = 0; code <= max; code++)
        is_code[pxf_rescale(code, max, UINT8_MAX)] = true;
    for (int32_t y = 0; y < strip->count && fits; y++)
        for (size_t i = 0; i < writer->row_bytes; i++)
            fits &= is_code[(strip->rows + y * strip->stride)[i]];
    return fits;
}

/* The strip's `checksum` tells whether it was packed both ways. */
static pxf_status pack_tiff(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    const tiff_writer *tiff = writer->state;
    const pxf_file_coding last = tiff->undecided ? in_bytes(tiff->coding) : tiff->coding;
    strip->checksum = tiff->undecided && fits_bits(writer, strip, tiff->coding.bits);
    for (size_t plane = 0; strip->checksum && plane < tiff->planes; plane++)
        PXF_TRY(pack_piece(writer, &tiff->coding, (int32_t)plane, strip, error));
    for (size_t plane = 0; plane < tiff->planes; plane++)
        PXF_TRY(pack_piece(writer, &last, (int32_t)plane, strip, error));
    return PXF_OK;
}

/* Of a strip that was packed both ways, it takes the way that the coding now has. */
static pxf_status write_strips(pxf_writer *writer, const uint8_t *bytes, size_t size, bool both,
                               pxf_error *error)
{
    tiff_writer *tiff = writer->state;
    for (size_t at = 0, piece = 0, length; at < size; at += SIZE_BYTES + length, piece++) {
        size_t plane = piece % tiff->planes;
        length = pxf_get_le(bytes + at, SIZE_BYTES);
        if (both && piece / tiff->planes % 2 != (tiff->coding.bits == 8))
            continue;
        assert(tiff->written < tiff->strips);
        size_t index = plane * tiff->strips + tiff->written;
        tiff->offsets[index] = (uint64_t)pxf_output_position(writer->output);
        tiff->sizes[index] = length;
        tiff->written += plane + 1 == tiff->planes;
        PXF_TRY(pxf_output_write(writer->output, bytes + at + SIZE_BYTES, length, error));
    }
    return PXF_OK;
}

static pxf_status decide(pxf_writer *writer, pxf_file_coding coding, pxf_error *error)
{
    tiff_writer *tiff = writer->state;
    tiff->coding = coding;
    tiff->undecided = false;
    pxf_status status =
        write_strips(writer, (const uint8_t *)tiff->held.data, tiff->held.length, true, error);
    pxf_text_free(&tiff->held);
    return status;
}

static pxf_status emit_tiff(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    tiff_writer *tiff = writer->state;
    if (tiff->undecided && !strip->checksum)
        PXF_TRY(decide(writer, in_bytes(tiff->coding), error));
    if (!tiff->undecided)
        return write_strips(writer, strip->bytes, strip->size, strip->checksum, error);
    PXF_TRY(pxf_budget_take(writer->options.budget, strip->size,
                            "holding strips until their depth is known", error));
    pxf_text_append(&tiff->held, (const char *)strip->bytes, strip->size);
    return tiff->held.failed ? pxf_fail_memory(error, "strips") : PXF_OK;
}

static void add_list(pxf_ifd *ifd, pxf_tag tag, const uint64_t *values, size_t count, bool big_tiff)
{
    if (big_tiff) {
        pxf_ifd_add(ifd, tag, PXF_IFD_LONG8, count, values);
        return;
    }
    uint32_t *narrow = pxf_arena_alloc(ifd->arena, count, sizeof *narrow);
    for (size_t i = 0; narrow && i < count; i++)
        narrow[i] = (uint32_t)values[i];
    pxf_ifd_add(ifd, tag, PXF_IFD_LONG, count, narrow);
}

static void add_coding(pxf_ifd *ifd, const pxf_file_coding *coding)
{
    static const uint16_t formats[] = {
        [PXF_NUMBER_UNSIGNED] = 1, [PXF_NUMBER_SIGNED] = 2, [PXF_NUMBER_REAL] = 3};
    size_t samples = (size_t)coding->samples, extras = samples - (size_t)coding->colours;
    uint16_t gray = coding->palette ? PALETTE : coding->inverted ? WHITE_IS_ZERO : BLACK_IS_ZERO;
    pxf_ifd_add_shorts(ifd, PXF_TAG_BITS, samples, (uint16_t)coding->bits);
    pxf_ifd_add_shorts(ifd, PXF_TAG_PHOTOMETRIC, 1, coding->colours == 1 ? gray : RGB);
    pxf_ifd_add_shorts(ifd, PXF_TAG_SAMPLES, 1, (uint16_t)samples);
    pxf_ifd_add_shorts(ifd, PXF_TAG_PLANAR, 1, coding->planar ? PLANAR : INTERLEAVED);
    if (predictor(coding) != NO_PREDICTION)
        pxf_ifd_add_shorts(ifd, PXF_TAG_PREDICTOR, 1, predictor(coding));
    pxf_ifd_add_shorts(ifd, PXF_TAG_SAMPLE_FORMAT, samples, formats[coding->kind]);
    if (coding->palette)
        pxf_ifd_add(ifd, PXF_TAG_PALETTE, PXF_IFD_SHORT, (size_t)3 << coding->bits,
                    coding->palette);
    uint16_t *kinds = pxf_arena_alloc(ifd->arena, samples, sizeof *kinds);
    for (size_t i = 0; kinds && i < extras; i++) {
        if (i < coding->alpha)
            kinds[i] = coding->premultiplied ? PREMULTIPLIED_ALPHA : STRAIGHT_ALPHA;
        else
            kinds[i] = coding->band_kinds ? coding->band_kinds[i - coding->alpha] : UNSPECIFIED;
    }
    pxf_ifd_add(ifd, PXF_TAG_EXTRA_SAMPLES, PXF_IFD_SHORT, extras, kinds);
}

static void write_directory(const tiff_writer *tiff, pxf_ifd *ifd, pxf_text *out, bool big_tiff,
                            uint64_t origin)
{
    pxf_ifd_remove(ifd, PXF_TAG_STRIP_OFFSETS);
    pxf_ifd_remove(ifd, PXF_TAG_STRIP_SIZES);
    add_list(ifd, PXF_TAG_STRIP_OFFSETS, tiff->offsets, tiff->planes * tiff->strips, big_tiff);
    add_list(ifd, PXF_TAG_STRIP_SIZES, tiff->sizes, tiff->planes * tiff->strips, big_tiff);
    pxf_text_free(out);
    pxf_ifd_write(ifd, out, big_tiff, origin);
}

/* Deflate may make noise a little larger, and each page has its tags. */
static bool may_outgrow(const pxf_writer *writer, int32_t pages)
{
    const double room = 0.75 * UINT32_MAX;
    const pxf_file_coding *coding = &((const tiff_writer *)writer->state)->coding;
    double samples = (double)writer->shape.width * writer->shape.height * coding->samples;
    return pages > 1 && samples * coding->bits / 8 * pages > room;
}

/* The header, or the page before, gets the directory's position. */
static pxf_status link_directory(pxf_writer *writer, const pxf_page_links *links, uint64_t origin,
                                 pxf_error *error)
{
    pxf_text link = {0};
    uint8_t position[sizeof origin];
    int size = links->wide ? 8 : 4;
    pxf_put_number(position, size, PXF_HOST_BIG_ENDIAN, origin);
    if (links->last)
        pxf_text_append(&link, (const char *)position, (size_t)size);
    else
        pxf_ifd_write_header(&link, links->wide, origin);
    return write_text(writer, links->last, &link, error);
}

static pxf_status finish_tiff(pxf_writer *writer, pxf_error *error)
{
    const tiff_writer *tiff = writer->state;
    if (tiff->undecided)
        PXF_TRY(decide(writer, tiff->coding, error));
    pxf_ifd ifd = tiff->directory;
    pxf_ifd_add_long(&ifd, PXF_TAG_WIDTH, (uint32_t)writer->shape.width);
    pxf_ifd_add_long(&ifd, PXF_TAG_HEIGHT, (uint32_t)writer->shape.height);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_COMPRESSION, 1, DEFLATE);
    pxf_ifd_add_shorts(&ifd, PXF_TAG_ORIENTATION, 1, 1);
    pxf_ifd_add_long(&ifd, PXF_TAG_STRIP_ROWS, (uint32_t)writer->strip_rows);
    add_coding(&ifd, &tiff->coding);
    uint64_t origin = ((uint64_t)pxf_output_position(writer->output) + 1) / 2 * 2;
    pxf_page_links only = {0}, *links = writer->options.links ? writer->options.links : &only;
    pxf_text directory = {0};
    write_directory(tiff, &ifd, &directory, false, origin);
    bool outgrown = origin + directory.length > UINT32_MAX;
    if (!links->last)
        links->wide = outgrown || may_outgrow(writer, links->most_pages);
    if (links->wide)
        write_directory(tiff, &ifd, &directory, true, origin);
    PXF_TRY(write_text(writer, origin, &directory, error));
    if (outgrown && !links->wide)
        return pxf_fail(error, PXF_ERROR_LIMIT,
                        "pages after a smaller first one are over TIFF's limit of 4 GiB");
    PXF_TRY(link_directory(writer, links, origin, error));
    links->last = origin + pxf_ifd_link_offset(&ifd, links->wide);
    return PXF_OK;
}

static void close_tiff(pxf_writer *writer)
{
    pxf_text_free(&((tiff_writer *)writer->state)->held);
}

const pxf_encoder pxf_tiff_encoder = {
    sizeof(tiff_writer),   open_tiff,          pack_tiff, emit_tiff,
    .finish = finish_tiff, .close = close_tiff};

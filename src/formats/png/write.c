/* PNG. Each strip is filtered and deflated on its own into one IDAT chunk, which libpng cannot do.
 */
#include "formats/png/write.h"

#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/png/chunks.h"
#include "formats/png/frames.h"
#include "formats/png/indices.h"

#include <stdlib.h>
#include <zlib.h>

enum { FILTER_NONE = 0, FILTER_PAETH = 4, TRIAL_BYTES = 16 << 10 };
enum { CHUNK_HEAD = PXF_PNG_CHUNK_HEAD, CHUNK_TAIL = PXF_PNG_CHUNK_TAIL };

/* Unfiltered rows that shrink by more than the first ratio are a drawing, which gains much from a
 * thorough search and is quick to search, until at the second there is nothing left to gain. */
enum { DRAWING_RATIO = 8, BLANK_RATIO = 400, TIE_BYTES = 16 };

typedef struct png_writer {
    uint32_t adler;
    pxf_png_indexer indexer;
    int32_t piece_rows; /* the most that go into one chunk */
    pxf_strip pass;     /* some rows of one pass of an interlaced picture */
} png_writer;

static const png_writer *state_of(const pxf_writer *writer)
{
    return writer->state;
}

static size_t pixel_bytes(const pxf_writer *writer)
{
    return writer->row_bytes / (size_t)writer->shape.width;
}

/* Of a row of so many pixels, with its filter's number. */
static size_t stored_bytes(const pxf_writer *writer, size_t width)
{
    size_t bits = (size_t)state_of(writer)->indexer.form.bits;
    return 1 + (bits ? (width * bits + 7) / 8 : width * pixel_bytes(writer));
}

static pxf_status open_png(pxf_writer *writer, pxf_error *error)
{
    png_writer *png = writer->state;
    png->adler = 1;
    png->piece_rows = writer->strip_rows;
    pxf_png_indexer_open(writer, &png->indexer);
    writer->scratch_bytes = PXF_DEFLATE_WORK + (writer->row_bytes + 1) * (size_t)writer->strip_rows;
    if (writer->options.progressive) {
        writer->strip_rows = writer->shape.height;
        PXF_TRY(pxf_budget_take(writer->options.budget, pxf_image_bytes(&writer->shape),
                                "an interlaced PNG is encoded whole, which", error));
    }
    PXF_TRY(pxf_png_write_header(writer, &png->indexer.form, error));
    return pxf_png_write_metadata(writer, &png->indexer.form, error);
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
static size_t filter_rows(const pxf_writer *writer, const pxf_strip *strip, size_t width,
                          int32_t first, int32_t count, uint8_t filter, uint8_t *out)
{
    size_t size = width * pixel_bytes(writer);
    int32_t unit = pxf_type_bytes(writer->shape.type);
    for (int32_t y = first; y < first + count; y++, out += size + 1) {
        const uint8_t *row = strip->rows + y * strip->stride;
        out[0] = filter;
        /* Filters work on bytes of the same significance, so the order can change afterwards. */
        if (filter == FILTER_PAETH)
            filter_paeth(out + 1, row, y > 0 ? row - strip->stride : strip->above, size,
                         pixel_bytes(writer));
        pxf_copy_ordered(out + 1, filter == FILTER_PAETH ? out + 1 : row, size, unit, true);
    }
    return (size + 1) * (size_t)count;
}

/* Paeth suits photographs and gradients, and no filter suits text and few colours: try both on the
 * middle of the strip. */
static uint8_t choose_filter(const pxf_writer *writer, pxf_strip *strip, size_t width,
                             uint8_t *filtered)
{
    static const uint8_t filters[] = {FILTER_PAETH, FILTER_NONE};
    int32_t count =
        PXF_MIN((int32_t)(TRIAL_BYTES / (width * pixel_bytes(writer))) + 1, strip->count);
    size_t sizes[PXF_COUNT(filters)];
    for (size_t i = 0; i < PXF_COUNT(filters); i++) {
        size_t size = filter_rows(writer, strip, width, (strip->count - count) / 2, count,
                                  filters[i], filtered);
        size_t tried = PXF_MIN(size, TRIAL_BYTES);
        sizes[i] =
            pxf_deflate_piece(strip->scratch, filtered + (size - tried) / 2, tried, strip->bytes);
    }
    return filters[sizes[1] <= sizes[0] + TIE_BYTES];
}

/* Indices are not quantities, so no filter helps them. */
static pxf_status index_rows(const pxf_writer *writer, const pxf_strip *strip, size_t width,
                             uint8_t *out, pxf_error *error)
{
    for (int32_t y = 0; y < strip->count; y++, out += stored_bytes(writer, width)) {
        out[0] = FILTER_NONE;
        if (!pxf_png_index_row(&state_of(writer)->indexer, strip->rows + y * strip->stride, width,
                               pixel_bytes(writer), out + 1))
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "a pixel is not in the source's palette");
    }
    return PXF_OK;
}

/* Makes one chunk of the strip, whose rows have `width` pixels. */
static pxf_status pack_rows(const pxf_writer *writer, pxf_strip *strip, size_t width,
                            pxf_error *error)
{
    uint8_t *filtered = strip->scratch + PXF_DEFLATE_WORK, filter = FILTER_NONE;
    size_t size = stored_bytes(writer, width) * (size_t)strip->count;
    PXF_TRY(pxf_strip_reserve(strip, CHUNK_HEAD + pxf_deflate_bound(size) + CHUNK_TAIL, error));
    if (state_of(writer)->indexer.form.bits) {
        PXF_TRY(index_rows(writer, strip, width, filtered, error));
    } else {
        filter = choose_filter(writer, strip, width, filtered);
        filter_rows(writer, strip, width, 0, strip->count, filter, filtered);
    }
    strip->checksum = pxf_adler32(filtered, size);

    uint8_t *data = strip->bytes + CHUNK_HEAD;
    size_t head = strip->first == 0 ? PXF_ZLIB_HEAD : 0;
    pxf_zlib_head(data);
    size_t piece = pxf_deflate_piece(strip->scratch, filtered, size, data + head);
    /* Pixels of a few bits are so few bytes that a thorough search costs little. */
    int32_t bits = state_of(writer)->indexer.form.bits;
    bool drawing = filter == FILTER_NONE && piece < size / DRAWING_RATIO;
    if ((drawing || (bits > 0 && bits < 8)) && piece > size / BLANK_RATIO)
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

static pxf_status pack_png(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    return writer->options.progressive
               ? PXF_OK
               : pack_rows(writer, strip, (size_t)writer->shape.width, error);
}

static pxf_status write_rows(pxf_writer *writer, const pxf_strip *strip, size_t width,
                             pxf_error *error)
{
    png_writer *png = writer->state;
    png->adler = (uint32_t)adler32_combine(png->adler, strip->checksum,
                                           (z_off_t)stored_bytes(writer, width) * strip->count);
    return pxf_output_write(writer->output, strip->bytes, strip->size, error);
}

/* One of Adam7's passes: where its pixels start, and how far they are apart. */
typedef struct pass {
    int32_t x, y, step_x, step_y;
} pass;

/* `room` takes a piece of the pass, after the row above it. */
static pxf_status write_pass(pxf_writer *writer, const pxf_strip *whole, pass at, uint8_t *room,
                             pxf_error *error)
{
    png_writer *png = writer->state;
    pxf_strip *piece = &png->pass;
    size_t pixel = pixel_bytes(writer), stride = writer->row_bytes;
    size_t width = (size_t)((writer->shape.width - at.x + at.step_x - 1) / at.step_x);
    piece->above = memset(room, 0, stride);
    piece->rows = room + stride;
    piece->stride = (ptrdiff_t)stride;
    piece->scratch = whole->scratch;
    for (int32_t y = at.y; width > 0 && y < whole->count; piece->first += piece->count) {
        uint8_t *row = room;
        for (piece->count = 0; piece->count < png->piece_rows && y < whole->count;
             piece->count++, y += at.step_y) {
            const uint8_t *from = whole->rows + y * whole->stride + pixel * (size_t)at.x;
            row += stride;
            for (size_t x = 0; x < width; x++)
                memcpy(row + pixel * x, from + pixel * x * (size_t)at.step_x, pixel);
        }
        PXF_TRY(pack_rows(writer, piece, width, error));
        PXF_TRY(write_rows(writer, piece, width, error));
        memcpy(room, row, stride);
    }
    return PXF_OK;
}

static pxf_status emit_png(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    static const pass passes[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                  {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    if (!writer->options.progressive)
        return write_rows(writer, strip, (size_t)writer->shape.width, error);
    uint8_t *room = pxf_arena_alloc(&writer->arena, (size_t)state_of(writer)->piece_rows + 1,
                                    writer->row_bytes);
    if (!room)
        return pxf_fail_memory(error, "rows to interlace");
    for (size_t i = 0; i < PXF_COUNT(passes); i++)
        PXF_TRY(write_pass(writer, strip, passes[i], room, error));
    return PXF_OK;
}

static pxf_status finish_png(pxf_writer *writer, pxf_error *error)
{
    uint8_t tail[PXF_ZLIB_TAIL];
    pxf_zlib_tail(tail, state_of(writer)->adler);
    PXF_TRY(
        pxf_png_write_chunk(writer, "IDAT", (pxf_blob){0}, (pxf_blob){tail, sizeof tail}, error));
    return pxf_png_write_end(writer, error);
}

static void close_png(pxf_writer *writer)
{
    free(state_of(writer)->pass.bytes);
}

const pxf_encoder pxf_png_encoder = {sizeof(png_writer),
                                     open_png,
                                     pack_png,
                                     emit_png,
                                     .finish = finish_png,
                                     .close = close_png,
                                     .animated = &pxf_png_frames_encoder};

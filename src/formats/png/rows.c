#include "formats/png/rows.h"

#include "formats/bytes.h"
#include "formats/deflate.h"

#include <isa-l/igzip_lib.h>

enum { NONE, SUB, UP, AVERAGE, PAETH };
enum { BATCH_BYTES = 256 << 10, MAX_PIXEL = 8 };

struct pxf_png_rows {
    pxf_reader *reader;
    pxf_png_chunks *chunks;
    struct inflate_state inflater;
    uint8_t type[4]; /* of the current chunk */
    uint32_t left, crc;
    size_t row_bytes, pixel_bytes;
    int32_t batch_rows, next, filled;
    uint8_t *batch;   /* rows as they are stored, each after its filter's number */
    uint8_t *rows[2]; /* the latest, by turns */
};

static pxf_status fail_damaged(pxf_error *error, const char *cause)
{
    return pxf_fail_format(error, "damaged PNG: %s", cause);
}

static void begin_chunk(pxf_png_rows *png, const uint8_t head[PXF_PNG_CHUNK_HEAD])
{
    memcpy(png->type, head + 4, 4);
    png->left = pxf_get_be(head, 4);
    png->crc = pxf_crc32(0, head + 4, 4);
}

/* Hands the inflater up to `most` bytes of the current chunk. */
static pxf_status take(pxf_png_rows *png, size_t most, pxf_error *error)
{
    const uint8_t *bytes;
    size_t size;
    PXF_TRY(pxf_input_peek(png->reader->input, 1, &bytes, &size, error));
    if (size == 0)
        return pxf_fail_format(error, "the file is truncated");
    size = PXF_MIN(size, PXF_MIN(most, png->left));
    pxf_input_advance(png->reader->input, size);
    png->crc = pxf_crc32(png->crc, bytes, size);
    png->left -= (uint32_t)size;
    png->inflater.next_in = (uint8_t *)bytes;
    png->inflater.avail_in = (uint32_t)size;
    return PXF_OK;
}

static pxf_status end_chunk(pxf_png_rows *png, pxf_error *error)
{
    uint8_t crc[4];
    while (png->left > 0)
        PXF_TRY(take(png, SIZE_MAX, error));
    PXF_TRY(pxf_input_read(png->reader->input, crc, sizeof crc, error));
    return pxf_get_be(crc, 4) == png->crc ? PXF_OK : fail_damaged(error, "CRC error");
}

static pxf_status next_chunk(pxf_png_rows *png, pxf_error *error)
{
    uint8_t head[PXF_PNG_CHUNK_HEAD];
    PXF_TRY(end_chunk(png, error));
    PXF_TRY(pxf_png_chunks_pass(png->reader, png->chunks, error));
    PXF_TRY(pxf_input_read(png->reader->input, head, sizeof head, error));
    begin_chunk(png, head);
    return PXF_OK;
}

static pxf_status feed(pxf_png_rows *png, size_t most, pxf_error *error)
{
    while (png->left == 0) {
        PXF_TRY(next_chunk(png, error));
        if (memcmp(png->type, "IDAT", 4) != 0)
            return fail_damaged(error, "not enough image data");
    }
    return take(png, most, error);
}

/* Fills `bytes`, unless the stream ends. */
static pxf_status inflate_into(pxf_png_rows *png, uint8_t *bytes, size_t size, pxf_error *error)
{
    struct inflate_state *inflater = &png->inflater;
    inflater->next_out = bytes;
    inflater->avail_out = (uint32_t)size;
    for (;;) {
        int result = isal_inflate(inflater);
        if (result != ISAL_DECOMP_OK)
            return fail_damaged(error, result == ISAL_INCORRECT_CHECKSUM
                                           ? "incorrect data check"
                                           : "invalid compressed data");
        if (inflater->avail_out == 0 || inflater->block_state == ISAL_BLOCK_FINISH)
            return PXF_OK;
        if (inflater->avail_in > 0)
            return fail_damaged(error, "invalid compressed data");
        PXF_TRY(feed(png, SIZE_MAX, error));
    }
}

static pxf_status start(pxf_png_rows *png, pxf_error *error)
{
    pxf_reader *reader = png->reader;
    uint8_t head[PXF_ZLIB_HEAD];
    PXF_TRY(pxf_reader_allocate(
        reader, (png->row_bytes + 1) * (uint64_t)png->batch_rows + 2 * png->row_bytes, "a row",
        &png->rows[0], error));
    png->rows[1] = png->rows[0] + png->row_bytes;
    png->batch = png->rows[1] + png->row_bytes;
    isal_inflate_init(&png->inflater);
    png->inflater.crc_flag = ISAL_ZLIB_NO_HDR_VER;
    for (size_t i = 0; i < sizeof head; i++) {
        PXF_TRY(feed(png, 1, error));
        head[i] = png->inflater.next_in[--png->inflater.avail_in];
    }
    /* Deflate, a window of at most 32 KiB, no dictionary. */
    if ((head[0] & 0x8f) != 8 || head[1] & 0x20 || pxf_get_be(head, 2) % 31 != 0)
        return fail_damaged(error, "incorrect header check");
    return PXF_OK;
}

/* Data beyond the last row is passed over, as libpng does. */
static pxf_status finish(pxf_png_rows *png, pxf_error *error)
{
    uint8_t spare[4096];
    const struct inflate_state *inflater = &png->inflater;
    bool surplus = false;
    while (inflater->block_state != ISAL_BLOCK_FINISH) {
        PXF_TRY(inflate_into(png, spare, sizeof spare, error));
        surplus |= inflater->avail_out < sizeof spare;
    }
    surplus |= png->left > 0 || inflater->avail_in > 0 || inflater->read_in_length >= 8;
    PXF_TRY(end_chunk(png, error));
    if (surplus)
        pxf_reader_flaw(png->reader, PXF_PNG_SURPLUS);
    return pxf_png_chunks_finish(png->reader, png->chunks, error);
}

/* The corner wins between two bounds on its mirror image, which takes no absolute values and so
 * keeps the chain from a pixel to the next short. */
static inline int predict_paeth(int left, int up, int corner)
{
    int low = PXF_MIN(left, up), high = PXF_MAX(left, up), bound = 3 * corner - up - left;
    int unless_high = bound >= high ? low : corner;
    return bound <= low ? high : unless_high;
}

/* Inlined with constants, so that the pixel on the left stays in registers. */
static inline __attribute__((always_inline)) void unfilter_along(int filter, size_t pixel,
                                                                 const uint8_t *restrict stored,
                                                                 const uint8_t *restrict above,
                                                                 uint8_t *restrict row, size_t size)
{
    int left[MAX_PIXEL] = {0}, corner[MAX_PIXEL] = {0};
    for (size_t at = 0; at < size; at += pixel)
#pragma GCC unroll 8
        for (size_t c = 0; c < pixel; c++) {
            int up = above[at + c];
            int guess = filter == SUB       ? left[c]
                        : filter == AVERAGE ? (left[c] + up) >> 1
                                            : predict_paeth(left[c], up, corner[c]);
            left[c] = (stored[at + c] + guess) & UINT8_MAX;
            row[at + c] = (uint8_t)left[c];
            corner[c] = up;
        }
}

static inline __attribute__((always_inline)) void unfilter_pixels(int filter, size_t pixel,
                                                                  const uint8_t *stored,
                                                                  const uint8_t *above,
                                                                  uint8_t *row, size_t size)
{
    if (filter == SUB)
        unfilter_along(SUB, pixel, stored, above, row, size);
    else if (filter == AVERAGE)
        unfilter_along(AVERAGE, pixel, stored, above, row, size);
    else
        unfilter_along(PAETH, pixel, stored, above, row, size);
}

static void unfilter(int filter, size_t pixel, const uint8_t *restrict stored,
                     const uint8_t *restrict above, uint8_t *restrict row, size_t size)
{
    if (filter == NONE)
        memcpy(row, stored, size);
    else if (filter == UP)
        for (size_t i = 0; i < size; i++)
            row[i] = (uint8_t)(stored[i] + above[i]);
    else if (pixel == 1)
        unfilter_pixels(filter, 1, stored, above, row, size);
    else if (pixel == 2)
        unfilter_pixels(filter, 2, stored, above, row, size);
    else if (pixel == 3)
        unfilter_pixels(filter, 3, stored, above, row, size);
    else if (pixel == 4)
        unfilter_pixels(filter, 4, stored, above, row, size);
    else if (pixel == 6)
        unfilter_pixels(filter, 6, stored, above, row, size);
    else
        unfilter_pixels(filter, MAX_PIXEL, stored, above, row, size);
}

static pxf_status read_row(pxf_png_rows *png, int32_t y, uint8_t *row, pxf_error *error)
{
    const pxf_image *shape = &png->reader->info.shape;
    size_t size = png->row_bytes;
    if (png->next == png->filled) {
        png->next = 0;
        png->filled = PXF_MIN(png->batch_rows, shape->height - y);
        PXF_TRY(inflate_into(png, png->batch, (size + 1) * (size_t)png->filled, error));
        if (png->inflater.avail_out > 0)
            return fail_damaged(error, "not enough image data");
    }
    const uint8_t *stored = png->batch + (size + 1) * (size_t)png->next++;
    if (stored[0] > PAETH)
        return fail_damaged(error, "an unknown filter");
    unfilter(stored[0], png->pixel_bytes, stored + 1, png->rows[1 - y % 2], png->rows[y % 2], size);
    pxf_copy_ordered(row, png->rows[y % 2], size, pxf_type_bytes(shape->type), true);
    return y == shape->height - 1 ? finish(png, error) : PXF_OK;
}

pxf_status pxf_png_rows_open(pxf_reader *reader, pxf_png_chunks *chunks,
                             const uint8_t head[PXF_PNG_CHUNK_HEAD], pxf_png_rows **opened,
                             pxf_error *error)
{
    const pxf_image *shape = &reader->info.shape;
    pxf_png_rows *png = *opened = pxf_arena_alloc(&reader->arena, 1, sizeof *png);
    if (!png)
        return pxf_fail_memory(error, "the PNG decoder");
    png->reader = reader;
    png->chunks = chunks;
    png->row_bytes = pxf_image_row_bytes(shape);
    png->pixel_bytes = png->row_bytes / (size_t)shape->width;
    png->batch_rows = PXF_MIN((int32_t)(BATCH_BYTES / (png->row_bytes + 1)) + 1, shape->height);
    begin_chunk(png, head);
    return PXF_OK;
}

pxf_status pxf_png_rows_read(pxf_png_rows *png, uint8_t *rows, ptrdiff_t stride, int32_t count,
                             pxf_error *error)
{
    if (!png->batch)
        PXF_TRY(start(png, error));
    for (int32_t y = 0; y < count; y++)
        PXF_TRY(read_row(png, png->reader->row + y, rows + y * stride, error));
    return PXF_OK;
}

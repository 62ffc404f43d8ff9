/* Run-length bitmaps of 4, 8 and 24 bits. Rows lie bottom first and differ in size, so one pass
 * finds them all, and then each is decoded when it is wanted. */
#include "formats/bmp/bmp.h"
#include "formats/bytes.h"
#include "formats/cursor.h"

enum { END_OF_ROW, END_OF_IMAGE, JUMP };

typedef struct pxf_bmp_row {
    int64_t position; /* 0 for a row that is left out */
    int64_t x;
} pxf_bmp_row;

typedef struct run_decoder {
    const pxf_bmp *bmp;
    const pxf_image *shape;
    pxf_cursor cursor;
    uint8_t *row; /* NULL while indexing */
    size_t pixel_bytes;
    int64_t x, y, painted;
} run_decoder;

/* Paints `count` pixels from `bytes`, whose `period` pixels repeat. */
static void paint(run_decoder *state, const uint8_t *bytes, int count, int period)
{
    const pxf_bmp *bmp = state->bmp;
    /* Some programs code the padding that uncompressed rows would have. */
    int64_t padded = (int64_t)pxf_bmp_row_bytes(state->shape->width, bmp->bits) * 8 / bmp->bits;
    if (state->x + count > padded) {
        pxf_cursor_fail(&state->cursor, "damaged BMP: a run goes past the end of its row");
        return;
    }
    for (int i = 0; i < count && state->x + i < state->shape->width; i++, state->painted++) {
        uint8_t direct[4] = {0, 0, 0, 255};
        const uint8_t *colour = direct;
        if (bmp->bits == 24) {
            memcpy(direct, bytes + 3 * (i % period), 3);
        } else {
            uint32_t index = pxf_get_field(bytes, (size_t)(i % period), bmp->bits);
            if (index >= bmp->colours)
                pxf_cursor_fail(&state->cursor, "damaged BMP: a colour is not in the palette");
            colour = bmp->palette[index];
        }
        if (state->row)
            memcpy(state->row + (size_t)(state->x + i) * state->pixel_bytes, colour,
                   state->pixel_bytes);
    }
    state->x += count;
}

static void take(run_decoder *state, uint8_t *bytes, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = pxf_cursor_byte(&state->cursor);
}

/* Follows commands until one leaves the row. */
static pxf_status decode_row(run_decoder *state)
{
    int bits = state->bmp->bits;
    uint8_t bytes[3 * 256] = {0};
    for (int64_t y = state->y; state->y == y && state->cursor.status == PXF_OK;) {
        int count = pxf_cursor_byte(&state->cursor);
        if (count > 0) {
            take(state, bytes, (bits + 7) / 8);
            paint(state, bytes, count, bits == 4 ? 2 : 1);
            continue;
        }
        count = pxf_cursor_byte(&state->cursor);
        if (count == END_OF_ROW) {
            state->x = 0;
            state->y++;
        } else if (count == END_OF_IMAGE) {
            state->y = state->shape->height;
        } else if (count == JUMP) {
            state->x += pxf_cursor_byte(&state->cursor);
            state->y += pxf_cursor_byte(&state->cursor);
            if (state->x > state->shape->width || state->y > state->shape->height)
                pxf_cursor_fail(&state->cursor, "damaged BMP: a jump leaves the image");
        } else {
            take(state, bytes, (count * bits + 15) / 16 * 2);
            paint(state, bytes, count, count);
        }
    }
    return pxf_cursor_end(&state->cursor);
}

static run_decoder start_decoder(pxf_reader *reader, pxf_error *error)
{
    return (run_decoder){.bmp = reader->state,
                         .shape = &reader->info.shape,
                         .cursor = {.input = reader->input, .error = error},
                         .pixel_bytes =
                             (size_t)pxf_layout_describe(reader->info.shape.layout)->channels};
}

pxf_status pxf_bmp_index_runs(pxf_reader *reader, pxf_error *error)
{
    pxf_bmp *bmp = reader->state;
    pxf_image *shape = &reader->info.shape;
    uint8_t *memory;
    PXF_TRY(pxf_reader_allocate(reader, (uint64_t)shape->height * sizeof *bmp->runs,
                                "the index of rows", &memory, error));
    bmp->runs = (void *)memory;
    run_decoder state = start_decoder(reader, error);
    while (state.y < shape->height) {
        bmp->runs[state.y] = (pxf_bmp_row){pxf_input_position(reader->input), state.x};
        PXF_TRY(decode_row(&state));
    }
    if (state.painted < (int64_t)shape->width * shape->height)
        shape->layout = PXF_BGRA;
    return PXF_OK;
}

pxf_status pxf_bmp_read_runs(pxf_reader *reader, int32_t stored, uint8_t *row, pxf_error *error)
{
    run_decoder state = start_decoder(reader, error);
    const pxf_bmp_row *start = &state.bmp->runs[stored];
    memset(row, 0, pxf_image_row_bytes(state.shape));
    if (start->position == 0)
        return PXF_OK;
    state.row = row;
    state.x = start->x;
    state.y = stored;
    PXF_TRY(pxf_input_seek(reader->input, start->position, error));
    return decode_row(&state);
}

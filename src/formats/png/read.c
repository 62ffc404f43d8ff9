/* Reads PNG. libpng gets the chunks that the pixels depend on. */
#include "formats/bytes.h"
#include "formats/png/frames.h"
#include "formats/png/indices.h"
#include "formats/png/rows.h"

#include <png.h>

typedef struct png_reader {
    pxf_reader *reader;
    png_structp png;
    png_infop info;
    int passes;
    pxf_png_frames *frames; /* of an animation, whose pixels libpng does not read */
    pxf_png_chunks chunks;
    pxf_band band;
    uint8_t head[PXF_PNG_CHUNK_HEAD]; /* of the latest chunk */
    pxf_png_rows *plain;
    png_color palette[PNG_MAX_PALETTE_LENGTH];
    int replaced; /* so many of those take the place of the file's colours */
    pxf_status status;
    pxf_error *error; /* of the call under way */
} png_reader;

static bool lacks_memory(const char *message)
{
    return strstr(message, " memory") != NULL;
}

static void on_error(png_structp png, png_const_charp message)
{
    png_reader *state = png_get_error_ptr(png);
    if (state->status == PXF_OK)
        state->status = lacks_memory(message)
                            ? pxf_fail_memory(state->error, "the PNG decoder")
                            : pxf_fail_format(state->error, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng only warns of damage that it finds after the last row, such as a wrong checksum. */
static void on_warning(png_structp png, png_const_charp message)
{
    png_reader *state = png_get_error_ptr(png);
    bool of_pixels = strncmp(message, "IDAT: ", 6) == 0;
    if (of_pixels && (strstr(message, "Too m") || strstr(message, "Extra")))
        pxf_reader_flaw(state->reader, PXF_PNG_SURPLUS);
    else if (of_pixels || lacks_memory(message))
        on_error(png, message);
    else
        pxf_reader_flaw(state->reader, "%s", message);
}

static pxf_status read_head(png_reader *state, uint8_t *head, pxf_error *error)
{
    pxf_reader *reader = state->reader;
    PXF_TRY(pxf_png_chunks_pass(reader, &state->chunks, error));
    PXF_TRY(pxf_input_read(reader->input, state->head, sizeof state->head, error));
    memcpy(head, state->head, sizeof state->head);
    return pxf_reader_expect(reader, 1, pxf_get_be(head, 4), error);
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    png_reader *state = png_get_io_ptr(png);
    state->status = png_get_io_state(png) & PNG_IO_CHUNK_HDR && size == sizeof state->head
                        ? read_head(state, bytes, state->error)
                        : pxf_input_read(state->reader->input, bytes, size, state->error);
    if (state->status != PXF_OK)
        png_longjmp(png, 1);
}

/* Before libpng is told to expand the pixels. */
static pxf_status list_metadata(png_reader *state, pxf_error *error)
{
    pxf_png_form form = {0};
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int count = 0, clear = 0, bits = png_get_bit_depth(state->png, state->info);
    png_get_PLTE(state->png, state->info, &colours, &count);
    if (png_get_color_type(state->png, state->info) == PNG_COLOR_TYPE_PALETTE) {
        png_get_tRNS(state->png, state->info, &alphas, &clear, NULL);
        form.colours = count;
    } else if (count > 0) {
        PXF_READER_LIST(state->reader, (pxf_part){.kind = PXF_PART_TAG}, "a suggested palette");
    }
    form.bits = form.colours || bits < 8 ? bits : 0;
    for (int i = 0; i < form.colours; i++)
        memcpy(form.palette[i],
               (uint8_t[]){colours[i].red, colours[i].green, colours[i].blue,
                           i < clear ? alphas[i] : UINT8_MAX},
               sizeof form.palette[i]);
    if (bits == 1 && state->reader->info.shape.layout == PXF_GRAY && !state->frames)
        state->reader->info.coding = PXF_BILEVEL;
    PXF_TRY(pxf_png_chunks_look_ahead(state->reader, &state->chunks, error));
    return pxf_png_list_notes(state->reader, &state->chunks.notes, &form, error);
}

static pxf_status fill_rows(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    png_reader *state = reader->state;
    size_t row_bytes = pxf_reader_row_bytes(reader);
    if (first == 0) {
        PXF_TRY(pxf_budget_take(reader->options.budget, 2 * row_bytes, "a row", error));
        if (state->replaced)
            png_set_PLTE(state->png, state->info, state->palette, state->replaced);
        png_read_update_info(state->png, state->info);
        if (png_get_rowbytes(state->png, state->info) != row_bytes)
            return pxf_fail_format(error, "damaged PNG: its transparency does not suit its pixels");
    }
    for (int pass = 0; pass < state->passes; pass++)
        for (size_t y = 0; y < (size_t)count; y++)
            png_read_row(state->png, rows + y * row_bytes, NULL);
    for (size_t i = 0; reader->info.coding.form == PXF_ROWS_WORDS && i < row_bytes * (size_t)count;
         i++)
        rows[i] &= 1;
    if (first + count == reader->info.shape.height)
        return pxf_png_chunks_finish(reader, &state->chunks, error);
    return PXF_OK;
}

static pxf_status read_header(pxf_reader *reader, png_reader *state, pxf_error *error)
{
    png_structp png = state->png;
    png_set_read_fn(png, state, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, PXF_MAX_METADATA);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_compression_buffer_size(png, PXF_INPUT_PEEK_MAX);
    png_read_info(png, state->info);

    int colour_type = png_get_color_type(png, state->info);
    bool alpha =
        reader->options.page > 0 || (state->frames && pxf_png_frames_need_alpha(state->frames)) ||
        colour_type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, state->info, PNG_INFO_tRNS);
    PXF_TRY(pxf_reader_set_shape(
        reader, png_get_image_width(png, state->info), png_get_image_height(png, state->info),
        png_get_bit_depth(png, state->info) == 16 ? PXF_U16 : PXF_U8,
        pxf_layout_for(colour_type & PNG_COLOR_MASK_COLOR ? 3 : 1, alpha, PXF_RGB), error));
    /* Deflate shrinks by 1032 at most. */
    PXF_TRY(pxf_reader_expect(
        reader, 1, png_get_rowbytes(png, state->info) * (uint64_t)reader->info.shape.height / 1032,
        error));
    PXF_TRY(list_metadata(state, error));
    png_set_expand(png);
    if (!PXF_HOST_BIG_ENDIAN)
        png_set_swap(png);
    state->passes = png_set_interlace_handling(png);
    state->band =
        (pxf_band){.fill = fill_rows, .height = state->passes > 1 ? reader->info.shape.height : 1};
#if PXF_HAVE_ISAL
    if (!state->frames && state->passes == 1 && png_get_bit_depth(png, state->info) >= 8 &&
        png_get_rowbytes(png, state->info) == pxf_reader_row_bytes(reader))
        PXF_TRY(pxf_png_rows_open(reader, &state->chunks, state->head, &state->plain, error));
#endif
    return PXF_OK;
}

static pxf_status open_png(pxf_reader *reader, pxf_error *error)
{
    png_reader *state = reader->state;
    state->reader = reader;
    state->error = error;
    PXF_TRY(pxf_png_frames_open(reader, &state->frames, error));
    state->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, state, on_error, on_warning);
    if (!state->png || !(state->info = png_create_info_struct(state->png)))
        return pxf_fail_memory(error, "the PNG decoder");
    if (setjmp(png_jmpbuf(state->png)))
        return state->status;
    return read_header(reader, state, error);
}

static pxf_status read_png(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    png_reader *state = reader->state;
    if (state->frames)
        return pxf_png_frames_read(state->frames, rows, stride, count, error);
#if PXF_HAVE_ISAL
    if (state->plain)
        return pxf_png_rows_read(state->plain, rows, stride, count, error);
#endif
    state->error = error;
    if (setjmp(png_jmpbuf(state->png)))
        return state->status;
    return pxf_band_read(reader, &state->band, rows, stride, count, error);
}

static void replace_palette(pxf_reader *reader, const uint8_t *colours)
{
    png_reader *state = reader->state;
    png_colorp stored;
    reader->info.tailored = true;
    png_get_PLTE(state->png, state->info, &stored, &state->replaced);
    for (int i = 0; i < state->replaced; i++, colours += 4)
        state->palette[i] = (png_color){colours[0], colours[1], colours[2]};
}

static void close_png(pxf_reader *reader)
{
    png_reader *state = reader->state;
    png_destroy_read_struct(&state->png, &state->info, NULL);
}

const pxf_decoder pxf_png_decoder = {sizeof(png_reader), open_png, read_png, .close = close_png,
                                     .replace_palette = replace_palette};

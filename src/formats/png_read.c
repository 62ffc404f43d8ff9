/* PNG, by libpng. */
#include "formats/bytes.h"
#include "formats/colour.h"
#include "formats/png_frames.h"
#include "formats/png_rows.h"

#include <png.h>

enum { MAX_TEXTS = 32 };

static const char XMP_KEY[] = "XML:com.adobe.xmp";

typedef struct png_reader {
    png_structp png;
    png_infop info;
    int passes;
    pxf_png_frames *frames; /* of an animation, whose pixels libpng does not read */
    bool doubts_profile;
    pxf_band band;
    uint8_t head[PXF_PNG_CHUNK_HEAD]; /* of the latest chunk */
    pxf_png_rows *plain;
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

/* libpng only warns of damage that it finds after the last row, such as a wrong checksum, and of
 * metadata that it drops. */
static void on_warning(png_structp png, png_const_charp message)
{
    png_reader *state = png_get_error_ptr(png);
    state->doubts_profile |= strncmp(message, "iCCP: ", 6) == 0;
    bool damaged = strncmp(message, "IDAT: ", 6) == 0 && !strstr(message, "Too m") &&
                   !strstr(message, "Extra");
    if (damaged || lacks_memory(message))
        on_error(png, message);
}

/* libpng allocates whatever a chunk claims to hold. */
static pxf_status check_chunk(const pxf_reader *reader, const uint8_t *head, pxf_error *error)
{
    PXF_TRY(pxf_reader_expect(reader, 1, pxf_get_be(head, 4), error));
    if (pxf_get_be(head, 4) > PXF_MAX_METADATA && memcmp(head + 4, "IDAT", 4) != 0)
        return pxf_fail(error, PXF_ERROR_LIMIT, "a chunk is over the limit of %d MiB",
                        PXF_MAX_METADATA >> 20);
    return PXF_OK;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    pxf_reader *reader = png_get_io_ptr(png);
    png_reader *state = reader->state;
    state->status = pxf_input_read(reader->input, bytes, size, state->error);
    if (state->status == PXF_OK && png_get_io_state(png) & PNG_IO_CHUNK_HDR &&
        size == sizeof state->head)
        state->status = check_chunk(reader, memcpy(state->head, bytes, size), state->error);
    if (state->status != PXF_OK)
        png_longjmp(png, 1);
}

static int on_other_chunk(png_structp png, png_unknown_chunkp chunk)
{
    (void)png;
    return chunk->name[0] & 0x20 ? 1 : 0; /* a critical chunk is left to libpng to refuse */
}

static pxf_status keep_metadata(pxf_reader *reader, png_structp png, png_infop info,
                                pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    png_charp name;
    png_bytep bytes;
    png_uint_32 size, x, y;
    png_textp texts;
    int method, unit;
    if (png_get_iCCP(png, info, &name, &method, &bytes, &size))
        PXF_TRY(pxf_reader_keep(reader, bytes, size, &metadata->icc, error));
    if (png_get_eXIf_1(png, info, &size, &bytes))
        PXF_TRY(pxf_reader_keep(reader, bytes, size, &metadata->exif, error));
    for (int i = 0, count = png_get_text(png, info, &texts, NULL); i < count; i++)
        if (strcmp(texts[i].key, XMP_KEY) == 0 && !metadata->xmp.size)
            PXF_TRY(pxf_reader_keep(reader, texts[i].text, strlen(texts[i].text), &metadata->xmp,
                                    error));
    if (png_get_pHYs(png, info, &x, &y, &unit) && unit == PNG_RESOLUTION_METER) {
        metadata->dpi_x = pxf_dots_per_inch(x);
        metadata->dpi_y = pxf_dots_per_inch(y);
    }
    return PXF_OK;
}

/* Some programs put EXIF and XMP after the pixels, which is too late for an orientation. A pipe
 * cannot be searched. Damage is left for libpng to find. */
static pxf_status keep_late_metadata(pxf_reader *reader, pxf_error *error)
{
    enum { HEAD = PXF_PNG_CHUNK_HEAD, CRC = 4, XMP_HEAD = sizeof XMP_KEY + 4 };
    pxf_metadata *metadata = &reader->info.metadata;
    int64_t end = pxf_input_size(reader->input);
    uint8_t head[HEAD + XMP_HEAD];
    for (int64_t at = pxf_input_position(reader->input) - HEAD, size;
         pxf_input_read_at(reader->input, at, head, sizeof head, NULL) == PXF_OK;
         at += HEAD + size + CRC) {
        size = pxf_get_be(head, 4);
        if (size > end - at - HEAD || memcmp(head + 4, "IEND", 4) == 0)
            break;
        if (!metadata->exif.size && memcmp(head + 4, "eXIf", 4) == 0)
            PXF_TRY(pxf_reader_keep_part(reader, at + HEAD, (size_t)size, &metadata->exif, error));
        if (!metadata->xmp.size && size > XMP_HEAD &&
            memcmp(head + 4, "iTXtXML:com.adobe.xmp\0\0\0\0", 4 + XMP_HEAD) == 0)
            PXF_TRY(pxf_reader_keep_part(reader, at + HEAD + XMP_HEAD, (size_t)size - XMP_HEAD,
                                         &metadata->xmp, error));
    }
    return PXF_OK;
}

static pxf_status fill_rows(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    png_reader *state = reader->state;
    size_t row_bytes = pxf_reader_row_bytes(reader);
    if (first == 0) {
        PXF_TRY(pxf_budget_take(reader->options.budget, 2 * row_bytes, "a row", error));
        png_read_update_info(state->png, state->info);
        if (png_get_rowbytes(state->png, state->info) != row_bytes)
            return pxf_fail_format(error, "damaged PNG: its transparency does not suit its pixels");
    }
    for (int pass = 0; pass < state->passes; pass++)
        for (size_t y = 0; y < (size_t)count; y++)
            png_read_row(state->png, rows + y * row_bytes, NULL);
    if (first + count == reader->info.shape.height)
        png_read_end(state->png, NULL);
    return PXF_OK;
}

static pxf_status read_header(pxf_reader *reader, png_reader *state, pxf_error *error)
{
    /* Unused here, and libpng drops a profile that disagrees with the first three. */
    static const png_byte ignored[] = "gAMA\0cHRM\0sRGB\0sBIT\0bKGD\0hIST\0sPLT\0tEXt\0zTXt";
    png_structp png = state->png;
    png_set_read_fn(png, reader, on_read);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, PXF_MAX_METADATA);
    png_set_chunk_cache_max(png, MAX_TEXTS);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, ignored, sizeof ignored / 5);
    png_set_read_user_chunk_fn(png, NULL, on_other_chunk);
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
    png_set_expand(png);
    if (!PXF_HOST_BIG_ENDIAN)
        png_set_swap(png);
    state->passes = png_set_interlace_handling(png);
    state->band =
        (pxf_band){.fill = fill_rows, .height = state->passes > 1 ? reader->info.shape.height : 1};
#if PXF_HAVE_ISAL
    if (!state->frames && state->passes == 1 && png_get_bit_depth(png, state->info) >= 8 &&
        png_get_rowbytes(png, state->info) == pxf_reader_row_bytes(reader))
        PXF_TRY(pxf_png_rows_open(reader, state->head, &state->plain, error));
#endif
    PXF_TRY(keep_metadata(reader, png, state->info, error));
    if (state->doubts_profile && !reader->info.metadata.icc.size)
        pxf_profile_notice_unusable(reader->options.log, reader->name);
    return keep_late_metadata(reader, error);
}

static pxf_status open_png(pxf_reader *reader, pxf_error *error)
{
    png_reader *state = reader->state;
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

static void close_png(pxf_reader *reader)
{
    png_reader *state = reader->state;
    png_destroy_read_struct(&state->png, &state->info, NULL);
}

const pxf_decoder pxf_png_decoder = {sizeof(png_reader), open_png, read_png, .close = close_png};

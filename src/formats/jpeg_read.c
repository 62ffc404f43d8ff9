/* JPEG, by libjpeg-turbo. */
#include "formats/jpeg.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SCANS = 1000, MAX_STRAY_BYTES = 4, ROWS_PER_CALL = 16 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    pxf_jpeg_errors errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    pxf_input *input;
    const uint8_t *window; /* of the input, all of it taken already */
} jpeg_reader;

static void do_nothing(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

static boolean fill_window(j_decompress_ptr jpeg)
{
    jpeg_reader *state = (jpeg_reader *)jpeg;
    pxf_error *error = state->errors.error;
    size_t size;
    pxf_jpeg_check(&state->errors, pxf_input_peek(state->input, 1, &state->window, &size, error));
    if (size == 0)
        pxf_jpeg_check(&state->errors, pxf_fail_format(error, "the file is truncated"));
    pxf_input_advance(state->input, size);
    state->source.next_input_byte = state->window;
    state->source.bytes_in_buffer = size;
    return TRUE;
}

static void skip_bytes(j_decompress_ptr jpeg, long count)
{
    size_t left = (size_t)PXF_MAX(count, 0);
    while (left > jpeg->src->bytes_in_buffer) {
        left -= jpeg->src->bytes_in_buffer;
        fill_window(jpeg);
    }
    jpeg->src->next_input_byte += left;
    jpeg->src->bytes_in_buffer -= left;
}

/* Bytes left over after a scan mean that the decoder lost its way, unless they are a camera's
 * padding: very few, or all alike. */
static bool is_padding(const jpeg_reader *state, size_t count)
{
    const uint8_t *end = state->source.next_input_byte;
    size_t seen = PXF_MIN(count, (size_t)(end - state->window));
    return state->jpeg.input_scan_number == 0 || count <= MAX_STRAY_BYTES ||
           (seen > 1 && memcmp(end - seen, end - seen + 1, seen - 1) == 0);
}

/* libjpeg only warns where it makes pixels up. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    bool harmless = code == JWRN_ADOBE_XFORM || code == JWRN_JFIF_MAJOR ||
                    code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC ||
                    (code == JWRN_EXTRANEOUS_DATA &&
                     is_padding((jpeg_reader *)jpeg, (unsigned)jpeg->err->msg_parm.i[0]));
    if (level < 0 && !harmless)
        jpeg->err->error_exit(jpeg);
}

static void limit_scans(j_common_ptr jpeg)
{
    jpeg_reader *state = (jpeg_reader *)jpeg;
    if (state->jpeg.input_scan_number > MAX_SCANS)
        pxf_jpeg_check(&state->errors, pxf_fail(state->errors.error, PXF_ERROR_LIMIT,
                                                "it is over the limit of %d scans", MAX_SCANS));
}

/* The first APP1 segment that starts with `prefix`. It lives only as long as the decoding. */
static pxf_status keep_segment(pxf_reader *reader, const char *prefix, size_t length,
                               pxf_blob *kept, pxf_error *error)
{
    const jpeg_reader *state = reader->state;
    for (jpeg_saved_marker_ptr saved = state->jpeg.marker_list; saved; saved = saved->next)
        if (saved->marker == JPEG_APP0 + 1 && saved->data_length > length &&
            memcmp(saved->data, prefix, length) == 0)
            return pxf_reader_keep(reader, saved->data + length, saved->data_length - length, kept,
                                   error);
    return PXF_OK;
}

static pxf_status keep_metadata(pxf_reader *reader, j_decompress_ptr jpeg, pxf_error *error)
{
    pxf_metadata *metadata = &reader->info.metadata;
    if (jpeg->saw_JFIF_marker && (jpeg->density_unit == 1 || jpeg->density_unit == 2)) {
        metadata->dpi_x = jpeg->X_density * (jpeg->density_unit == 2 ? 2.54 : 1);
        metadata->dpi_y = jpeg->Y_density * (jpeg->density_unit == 2 ? 2.54 : 1);
    }
    PXF_TRY(keep_segment(reader, PXF_JPEG_EXIF, sizeof PXF_JPEG_EXIF, &metadata->exif, error));
    PXF_TRY(keep_segment(reader, PXF_JPEG_XMP, sizeof PXF_JPEG_XMP, &metadata->xmp, error));
    JOCTET *profile;
    unsigned size;
    if (!jpeg_read_icc_profile(jpeg, &profile, &size))
        return PXF_OK;
    pxf_status status = pxf_reader_keep(reader, profile, size, &metadata->icc, error);
    free(profile);
    return status;
}

static pxf_status read_header(pxf_reader *reader, jpeg_reader *state, pxf_error *error)
{
    j_decompress_ptr jpeg = &state->jpeg;
    jpeg_create_decompress(jpeg);
    state->input = reader->input;
    state->source = (struct jpeg_source_mgr){.init_source = do_nothing,
                                             .fill_input_buffer = fill_window,
                                             .skip_input_data = skip_bytes,
                                             .resync_to_restart = jpeg_resync_to_restart,
                                             .term_source = do_nothing};
    state->progress.progress_monitor = limit_scans;
    jpeg->src = &state->source;
    jpeg->progress = &state->progress;
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_save_markers(jpeg, JPEG_APP0 + 2, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    reader->cmyk = jpeg->out_color_space == JCS_CMYK;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return pxf_fail_format(error, "a JPEG of %d channels is not supported",
                               jpeg->num_components);
    PXF_TRY(pxf_reader_set_shape(reader, jpeg->image_width, jpeg->image_height, PXF_U8,
                                 jpeg->num_components == 1 ? PXF_GRAY : PXF_RGB, error));
    return keep_metadata(reader, jpeg, error);
}

static pxf_status open_jpeg(pxf_reader *reader, pxf_error *error)
{
    jpeg_reader *state = reader->state;
    state->jpeg.err = pxf_jpeg_errors_init(&state->errors, error);
    state->errors.manager.emit_message = on_message;
    if (setjmp(state->errors.escape))
        return state->errors.status;
    return read_header(reader, state, error);
}

/* Only the powers of two have fast inverse transforms. */
static void shrink_jpeg(pxf_reader *reader, int32_t least_width, int32_t least_height)
{
    j_decompress_ptr jpeg = &((jpeg_reader *)reader->state)->jpeg;
    int32_t width = (int32_t)jpeg->image_width, height = (int32_t)jpeg->image_height, shrink = 8;
    while (shrink > 1 && (width / shrink < least_width || height / shrink < least_height))
        shrink /= 2;
    jpeg->scale_num = 1;
    jpeg->scale_denom = (unsigned)shrink;
    reader->info.shrink = shrink;
    reader->info.shape.width = (width + shrink - 1) / shrink;
    reader->info.shape.height = (height + shrink - 1) / shrink;
}

static pxf_status start(const pxf_reader *reader, j_decompress_ptr jpeg, pxf_error *error)
{
    uint64_t blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++)
        blocks +=
            (uint64_t)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
    if (jpeg_has_multiple_scans(jpeg))
        PXF_TRY(pxf_budget_take(reader->options.budget, blocks * sizeof(JBLOCK),
                                "a progressive JPEG is decoded whole, which", error));
    jpeg_start_decompress(jpeg);
    return PXF_OK;
}

static pxf_status read_rows(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    j_decompress_ptr jpeg = &((jpeg_reader *)reader->state)->jpeg;
    if (reader->row == 0)
        PXF_TRY(start(reader, jpeg, error));
    for (int32_t y = 0; y < count;) {
        JSAMPROW pointers[ROWS_PER_CALL];
        int32_t some = PXF_MIN(ROWS_PER_CALL, count - y);
        for (int32_t i = 0; i < some; i++)
            pointers[i] = rows + (y + i) * stride;
        y += (int32_t)jpeg_read_scanlines(jpeg, pointers, (JDIMENSION)some);
    }
    /* Files hold what is left of the light, not the ink. */
    for (int32_t y = 0; reader->cmyk && y < count; y++)
        for (JDIMENSION i = 0; i < 4 * jpeg->output_width; i++)
            rows[y * stride + i] ^= 0xff;
    if (jpeg->output_scanline == jpeg->output_height)
        jpeg_finish_decompress(jpeg);
    return PXF_OK;
}

static pxf_status read_jpeg(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    jpeg_reader *state = reader->state;
    state->errors.error = error;
    if (setjmp(state->errors.escape))
        return state->errors.status;
    return read_rows(reader, rows, stride, count, error);
}

static void close_jpeg(pxf_reader *reader)
{
    jpeg_destroy_decompress(&((jpeg_reader *)reader->state)->jpeg);
}

const pxf_decoder pxf_jpeg_decoder = {sizeof(jpeg_reader), open_jpeg, read_jpeg, shrink_jpeg,
                                      .close = close_jpeg};

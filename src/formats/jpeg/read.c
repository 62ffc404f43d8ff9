/* JPEG, by libjpeg-turbo. It makes the pixels; the segments and the file's end are read here. */
#include "formats/blob.h"
#include "formats/bytes.h"
#include "formats/jpeg/scan.h"
#include "formats/jpeg/trailer.h"

#include <stdlib.h>

enum { MAX_SCANS = 1000, ROWS_PER_CALL = 16 };

/* libjpeg interpolates chroma as if the picture ended where its part does, and repeats that of a
 * very narrow part. So a part has a margin of pixels, and a least width. */
enum { PART_MARGIN = 2, NARROWEST_PART = 16 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct jpeg;
    pxf_jpeg_errors errors;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    pxf_reader *reader;
    pxf_blob window; /* of the input, which stands at its start */
    pxf_jpeg_segments segments;
    pxf_jpeg_scan *scan; /* NULL if libjpeg decodes the codes */
    JDIMENSION first_x;  /* of the pixels that libjpeg makes */
    bool in_scan;
    bool exhausted;     /* libjpeg has been given an end marker that the file lacks */
    bool scans_done;    /* what follows the last one has been read */
    bool walked;        /* a survey has listed the later segments */
    int64_t trailer_at; /* where it has listed a trailer from */
} jpeg_reader;

static void do_nothing(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

static void fail_truncated(jpeg_reader *state)
{
    pxf_jpeg_check(&state->errors, pxf_fail_format(state->errors.error, "the file is truncated"));
}

/* The window keeps a few bytes that libjpeg has taken, to show how a scan ended. */
static boolean fill_window(j_decompress_ptr jpeg)
{
    static const uint8_t end[] = {0xff, PXF_JPEG_END};
    jpeg_reader *state = (jpeg_reader *)jpeg;
    pxf_input *input = state->reader->input;
    pxf_blob *window = &state->window;
    size_t kept = PXF_MIN(window->size, PXF_JPEG_LOOK_BACK);
    pxf_input_advance(input, window->size - kept);
    pxf_jpeg_check(&state->errors, pxf_input_peek(input, kept + 1, &window->data, &window->size,
                                                  state->errors.error));
    pxf_blob fresh = pxf_blob_after(*window, kept);
    if (fresh.size == 0) {
        /* libjpeg reads ahead, and will warn if it needs a bit from beyond this marker. */
        if (state->exhausted || !state->in_scan)
            fail_truncated(state);
        state->exhausted = true;
        fresh = (pxf_blob){end, sizeof end};
    }
    state->source.next_input_byte = fresh.data;
    state->source.bytes_in_buffer = fresh.size;
    return TRUE;
}

/* Takes the input back from libjpeg. Returns the last bytes that it took, as a peek would. */
static pxf_blob close_window(jpeg_reader *state)
{
    pxf_blob taken = state->window;
    taken.size -= state->exhausted ? 0 : state->source.bytes_in_buffer;
    pxf_input_advance(state->reader->input, taken.size);
    state->window.size = state->source.bytes_in_buffer = 0;
    return pxf_blob_after(taken, taken.size - PXF_MIN(taken.size, PXF_JPEG_LOOK_BACK));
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

/* Bytes left over after a scan mean that the decoder lost its way, unless they are padding. */
static bool is_padding(const jpeg_reader *state, size_t count)
{
    const uint8_t *end = state->source.next_input_byte;
    size_t seen = PXF_MIN(count, (size_t)(end - state->window.data));
    return !state->in_scan || count <= PXF_JPEG_MOST_STRAY ||
           (seen > 1 && memcmp(end - seen, end - seen + 1, seen - 1) == 0);
}

/* libjpeg only warns where it makes pixels up. Its traces tell where in the file it is. */
static void on_message(j_common_ptr jpeg, int level)
{
    jpeg_reader *state = (jpeg_reader *)jpeg;
    int code = jpeg->err->msg_code;
    if (code == JTRC_SOS || code == JTRC_DHT || code == JTRC_DQT || code == JTRC_DRI)
        state->in_scan = code == JTRC_SOS;
    if (level >= 0 || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL)
        return;
    if (state->exhausted)
        fail_truncated(state);
    if (code != JWRN_EXTRANEOUS_DATA || !is_padding(state, (unsigned)jpeg->err->msg_parm.i[0]))
        jpeg->err->error_exit(jpeg);
    pxf_reader_flaw(state->reader, "it has stray bytes between its markers");
}

static pxf_status list_segment(void *user, int marker, pxf_blob data, pxf_error *error)
{
    pxf_reader *reader = user;
    jpeg_reader *state = reader->state;
    if (state->walked || !pxf_jpeg_is_metadata(marker))
        return PXF_OK;
    return pxf_jpeg_segment_list(reader, &state->segments, marker, data, error);
}

/* Two segments tell libjpeg what colours the channels are. */
static void note_colours(j_decompress_ptr jpeg, pxf_blob data)
{
    enum { JFIF_BYTES = 14, ADOBE_TRANSFORM = 11 };
    if (jpeg->unread_marker == PXF_JPEG_APP && data.size >= JFIF_BYTES &&
        pxf_blob_starts(data, PXF_BLOB(PXF_JPEG_JFIF "\0")))
        jpeg->saw_JFIF_marker = TRUE;
    if (jpeg->unread_marker == PXF_JPEG_APP + 14 && data.size > ADOBE_TRANSFORM &&
        pxf_blob_starts(data, PXF_BLOB("Adobe"))) {
        jpeg->saw_Adobe_marker = TRUE;
        jpeg->Adobe_transform = data.data[ADOBE_TRANSFORM];
    }
}

static pxf_status read_segment(jpeg_reader *state, pxf_error *error)
{
    pxf_input *input = state->reader->input;
    uint8_t length[PXF_JPEG_LENGTH_BYTES];
    close_window(state);
    state->in_scan = false;
    PXF_TRY(pxf_input_read(input, length, sizeof length, error));
    pxf_blob data = {.size =
                         PXF_MAX(pxf_get_be(length, sizeof length), sizeof length) - sizeof length};
    size_t available;
    PXF_TRY(pxf_input_peek(input, data.size, &data.data, &available, error));
    if (available < data.size)
        return pxf_fail_format(error, "the file is truncated");
    pxf_input_advance(input, data.size);
    note_colours(&state->jpeg, data);
    return list_segment(state->reader, state->jpeg.unread_marker, data, error);
}

static boolean on_segment(j_decompress_ptr jpeg)
{
    jpeg_reader *state = (jpeg_reader *)jpeg;
    pxf_jpeg_check(&state->errors, read_segment(state, state->errors.error));
    return TRUE;
}

/* Lists the trailer, unless the survey has found it in the same place. */
static pxf_status list_rest(jpeg_reader *state, pxf_jpeg_ending ending, pxf_error *error)
{
    pxf_reader *reader = state->reader;
    const pxf_inventory *inventory = &reader->info.metadata.inventory;
    PXF_TRY(pxf_jpeg_segments_join(reader, &state->segments, error));
    int32_t listed = inventory->count;
    if (!reader->surveyed || ending == PXF_JPEG_STOPS ||
        state->trailer_at == pxf_input_position(reader->input))
        return PXF_OK;
    PXF_TRY(pxf_jpeg_trailer_list(reader, &state->segments, false, error));
    if (ending == PXF_JPEG_RUNS_ON && inventory->count == listed)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_UNKNOWN}, "data after the picture");
    return PXF_OK;
}

/* Reads what follows the last scan, and tells libjpeg that the file ends there. */
static pxf_status finish_scans(jpeg_reader *state, pxf_error *error)
{
    j_decompress_ptr jpeg = &state->jpeg;
    pxf_jpeg_scan_end end;
    if (state->scan)
        PXF_TRY(pxf_jpeg_scan_finish(state->scan, &end, error));
    else
        end = (pxf_jpeg_scan_end){.taken = close_window(state),
                                  .marker = state->exhausted ? 0 : jpeg->unread_marker,
                                  .arithmetic = jpeg->arith_code};
    pxf_jpeg_ending ending;
    state->scans_done = true;
    jpeg->unread_marker = PXF_JPEG_END;
    PXF_TRY(pxf_jpeg_read_end(state->reader, end, list_segment, &ending, error));
    return list_rest(state, ending, error);
}

/* Whether the scans so far have brought every bit of every coefficient. */
static bool has_all_scans(j_decompress_ptr jpeg)
{
    for (int c = 0; c < jpeg->num_components; c++) {
        if (!jpeg->comp_info[c].quant_table)
            return false;
        for (int k = 0; jpeg->progressive_mode && k < DCTSIZE2; k++)
            if (jpeg->coef_bits[c][k] != 0)
                return false;
    }
    return true;
}

static void on_progress(j_common_ptr common)
{
    jpeg_reader *state = (jpeg_reader *)common;
    j_decompress_ptr jpeg = &state->jpeg;
    if (jpeg->input_scan_number > MAX_SCANS)
        pxf_jpeg_check(&state->errors, pxf_fail(state->errors.error, PXF_ERROR_LIMIT,
                                                "it is over the limit of %d scans", MAX_SCANS));
    if (jpeg->input_iMCU_row == jpeg->total_iMCU_rows && !state->scans_done &&
        !jpeg_input_complete(jpeg) && has_all_scans(jpeg))
        pxf_jpeg_check(&state->errors, finish_scans(state, state->errors.error));
}

static pxf_status read_header(pxf_reader *reader, jpeg_reader *state, pxf_error *error)
{
    j_decompress_ptr jpeg = &state->jpeg;
    jpeg_create_decompress(jpeg);
    state->reader = reader;
    state->source = (struct jpeg_source_mgr){.init_source = do_nothing,
                                             .fill_input_buffer = fill_window,
                                             .skip_input_data = skip_bytes,
                                             .resync_to_restart = jpeg_resync_to_restart,
                                             .term_source = do_nothing};
    state->progress.progress_monitor = on_progress;
    jpeg->src = &state->source;
    jpeg->progress = &state->progress;
    for (int marker = PXF_JPEG_APP; marker <= PXF_JPEG_COMMENT; marker++)
        if (pxf_jpeg_is_metadata(marker))
            jpeg_set_marker_processor(jpeg, marker, on_segment);
    jpeg_read_header(jpeg, TRUE);
    reader->cmyk = jpeg->out_color_space == JCS_CMYK;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return pxf_fail_format(error, "a JPEG of %d channels is not supported",
                               jpeg->num_components);
    PXF_TRY(pxf_reader_set_shape(reader, jpeg->image_width, jpeg->image_height, PXF_U8,
                                 jpeg->num_components == 1 ? PXF_GRAY : PXF_RGB, error));
    return pxf_jpeg_segments_join(reader, &state->segments, error);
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

static pxf_status survey_jpeg(pxf_reader *reader, pxf_error *error)
{
    jpeg_reader *state = reader->state;
    if (pxf_input_size(reader->input) < 0 || state->walked)
        return PXF_OK;
    close_window(state);
    int64_t scan = pxf_input_position(reader->input);
    int last_marker;
    PXF_TRY(pxf_jpeg_walk(reader->input, list_segment, reader, &last_marker, error));
    PXF_TRY(pxf_jpeg_segments_join(reader, &state->segments, error));
    state->walked = true;
    if (last_marker) {
        state->trailer_at = pxf_input_position(reader->input);
        PXF_TRY(
            pxf_jpeg_trailer_list(reader, &state->segments, last_marker == PXF_JPEG_END, error));
    }
    return pxf_input_seek(reader->input, scan, error);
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

/* A lossless file has no blocks. One that lacks the finest bits is smoothed from block to block,
 * which differs at the edges of a part. */
static bool has_exact_parts(j_decompress_ptr jpeg)
{
    /* Before version 3, libjpeg-turbo gets the width of such a part's chroma wrong. */
    if (jpeg->scale_denom > jpeg->scale_num &&
        PXF_MAX(jpeg->max_h_samp_factor, jpeg->max_v_samp_factor) > 2)
        return false;
    return jpeg->progressive_mode ? has_all_scans(jpeg) : jpeg->Se == DCTSIZE2 - 1;
}

static void narrow(jpeg_reader *state, pxf_rect needed)
{
    j_decompress_ptr jpeg = &state->jpeg;
    const int32_t whole = (int32_t)jpeg->output_width;
    const int32_t first = PXF_MAX(PXF_MIN(needed.x - PART_MARGIN, whole - NARROWEST_PART), 0);
    const int32_t end = PXF_MAX(needed.x + needed.width + PART_MARGIN, first + NARROWEST_PART);
    JDIMENSION width = (JDIMENSION)(PXF_MIN(end, whole) - first);
    state->first_x = (JDIMENSION)first;
    jpeg_crop_scanline(jpeg, &state->first_x, &width);
    if (state->scan)
        pxf_jpeg_scan_narrow(state->scan, state->first_x, width);
}

static pxf_status start(pxf_reader *reader, jpeg_reader *state, pxf_error *error)
{
    j_decompress_ptr jpeg = &state->jpeg;
    uint64_t blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++)
        blocks +=
            (uint64_t)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
    if (jpeg_has_multiple_scans(jpeg))
        PXF_TRY(pxf_budget_take(reader->options.budget, blocks * sizeof(JBLOCK),
                                "a progressive JPEG is decoded whole, which", error));
    jpeg_start_decompress(jpeg);
    if ((state->scan = pxf_jpeg_scan_take_over(jpeg, reader)))
        close_window(state);
    if (!has_exact_parts(jpeg))
        reader->needed = (pxf_rect){0};
    if (!pxf_rect_empty(reader->needed))
        narrow(state, reader->needed);
    return PXF_OK;
}

/* A progressive file may leave the finest bits out, but then only its end marker says so. */
static pxf_status finish(jpeg_reader *state, pxf_error *error)
{
    if (state->scans_done)
        return PXF_OK;
    if (!jpeg_input_complete(&state->jpeg))
        return finish_scans(state, error);
    if (state->exhausted)
        return pxf_fail_format(error, "the file is truncated");
    close_window(state);
    return list_rest(state, PXF_JPEG_ENDS, error);
}

/* `rows` is where the picture's row `y` starts. */
static void make_rows(jpeg_reader *state, int32_t y, int32_t count, uint8_t *rows, ptrdiff_t stride)
{
    j_decompress_ptr jpeg = &state->jpeg;
    if (jpeg->output_scanline < (JDIMENSION)y)
        jpeg_skip_scanlines(jpeg, (JDIMENSION)y - jpeg->output_scanline);
    rows += (size_t)state->first_x * (size_t)jpeg->output_components;
    for (int32_t done = 0; done < count;) {
        JSAMPROW pointers[ROWS_PER_CALL];
        int32_t some = PXF_MIN(ROWS_PER_CALL, count - done);
        for (int32_t i = 0; i < some; i++)
            pointers[i] = rows + (done + i) * stride;
        done += (int32_t)jpeg_read_scanlines(jpeg, pointers, (JDIMENSION)some);
    }
    /* Files hold what is left of the light, not the ink. */
    for (int32_t row = 0; state->reader->cmyk && row < count; row++)
        for (JDIMENSION i = 0; i < 4 * jpeg->output_width; i++)
            rows[row * stride + i] ^= 0xff;
}

static pxf_status read_rows(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    jpeg_reader *state = reader->state;
    if (reader->row == 0)
        PXF_TRY(start(reader, state, error));
    const pxf_rect part = pxf_reader_part(reader, reader->row, count);
    if (!pxf_rect_empty(part))
        make_rows(state, part.y, part.height, rows + (part.y - reader->row) * stride, stride);
    const int32_t last = reader->info.shape.height - 1;
    if (reader->row + count <= last)
        return PXF_OK;
    /* libjpeg follows the codes of the rows that it skips only on its way to another. */
    if (!state->scan && !state->scans_done && !jpeg_input_complete(&state->jpeg) &&
        state->jpeg.output_scanline <= (JDIMENSION)last)
        make_rows(state, last, 1, rows + (count - 1) * stride, stride);
    return finish(state, error);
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
    jpeg_reader *state = reader->state;
    jpeg_destroy_decompress(&state->jpeg);
    free(state->scan);
    pxf_jpeg_segments_free(&state->segments);
}

const pxf_decoder pxf_jpeg_decoder = {
    sizeof(jpeg_reader),   open_jpeg,          read_jpeg, shrink_jpeg, .close = close_jpeg,
    .survey = survey_jpeg, .reads_parts = true};

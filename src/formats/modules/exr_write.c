/* OpenEXR with 32-bit samples, in ZIP chunks that we compress ourselves, on all threads. */
#include "formats/bytes.h"
#include "formats/deflate.h"
#include "formats/modules/exr.h"

enum { CHUNK_ROWS = 16, MAX_CHUNK_BYTES = 1 << 30 };

static pxf_status add_channels(pxf_writer *writer, pxf_error *error)
{
    static const char *const names[][PXF_MAX_CHANNELS] = {
        {"Y"}, {"Y", "A"}, {"R", "G", "B"}, {"R", "G", "B", "A"}};
    pxf_exr_stream *stream = writer->state;
    int32_t channels = (uint8_t)pxf_layout_describe(writer->shape.layout)->channels;
    for (int32_t c = 0; c < channels; c++)
        PXF_TRY(pxf_exr_check(stream,
                              exr_add_channel(stream->context, 0, names[channels - 1][c],
                                              EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1),
                              error));
    return PXF_OK;
}

static pxf_status open_exr(pxf_writer *writer, pxf_error *error)
{
    pxf_exr_stream *stream = writer->state;
    int part;
    if (writer->row_bytes > MAX_CHUNK_BYTES / CHUNK_ROWS)
        return pxf_fail(error, PXF_ERROR_LIMIT, "the image is too wide for OpenEXR");
    writer->strip_rows = CHUNK_ROWS;
    writer->scratch_bytes = PXF_DEFLATE_WORK + writer->row_bytes * CHUNK_ROWS;
    PXF_TRY(pxf_output_make_seekable(writer->output, error));
    stream->output = writer->output;
    exr_context_initializer_t settings = pxf_exr_settings(stream);
    PXF_TRY(pxf_exr_check(
        stream, exr_start_write(&stream->context, "file", EXR_WRITE_FILE_DIRECTLY, &settings),
        error));
    PXF_TRY(pxf_exr_check(stream, exr_add_part(stream->context, NULL, EXR_STORAGE_SCANLINE, &part),
                          error));
    PXF_TRY(pxf_exr_check(
        stream,
        exr_initialize_required_attr_simple(stream->context, part, writer->shape.width,
                                            writer->shape.height, EXR_COMPRESSION_ZIP),
        error));
    PXF_TRY(add_channels(writer, error));
    return pxf_exr_check(stream, exr_write_header(stream->context), error);
}

/* Each row holds one channel after another, by name: A, B, G, R or A, Y, the reverse of ours. */
static void arrange(const pxf_writer *writer, const pxf_strip *strip, uint8_t *out)
{
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    size_t channels = (size_t)layout->channels;
    for (int32_t y = 0; y < strip->count; y++) {
        const uint8_t *row = strip->rows + y * strip->stride;
        for (size_t c = channels; c-- > 0;)
            for (size_t x = 0; x < (size_t)writer->shape.width; x++, out += 4) {
                float alpha = layout->alpha && c < channels - 1
                                  ? pxf_get_float(row, (x + 1) * channels - 1)
                                  : 1;
                pxf_put_float(out, 0, pxf_get_float(row, x * channels + c) * alpha);
            }
    }
    size_t size = writer->row_bytes * (size_t)strip->count;
    pxf_copy_ordered(out - size, out - size, size, sizeof(float), false);
}

/* The even bytes and then the odd ones, each as its difference from the one before. */
static void predict(const uint8_t *restrict bytes, size_t size, uint8_t *restrict out)
{
    size_t half = size / 2;
    out[0] = bytes[0];
    out[half] = (uint8_t)(bytes[1] - bytes[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(bytes[2 * i] - bytes[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(bytes[2 * i + 1] - bytes[2 * i - 1] + 128);
    }
}

static pxf_status pack_exr(const pxf_writer *writer, pxf_strip *strip, pxf_error *error)
{
    uint8_t *predicted = strip->scratch + PXF_DEFLATE_WORK;
    size_t size = writer->row_bytes * (size_t)strip->count;
    PXF_TRY(pxf_strip_reserve(strip, pxf_deflate_bound(size), error));
    arrange(writer, strip, strip->bytes);
    predict(strip->bytes, size, predicted);
    strip->size = pxf_deflate_stream(strip->scratch, predicted, size, strip->bytes);
    if (strip->size >= size) {
        arrange(writer, strip, strip->bytes);
        strip->size = size;
    }
    return strip->size ? PXF_OK : pxf_fail_memory(error, "deflate");
}

static pxf_status emit_exr(pxf_writer *writer, const pxf_strip *strip, pxf_error *error)
{
    pxf_exr_stream *stream = writer->state;
    return pxf_exr_check(
        stream,
        exr_write_scanline_chunk(stream->context, 0, strip->first, strip->bytes, strip->size),
        error);
}

static pxf_status finish_exr(pxf_writer *writer, pxf_error *error)
{
    pxf_exr_stream *stream = writer->state;
    return pxf_exr_check(stream, exr_finish(&stream->context), error);
}

static void close_exr(pxf_writer *writer)
{
    pxf_exr_stream *stream = writer->state;
    stream->output = NULL;
    if (stream->context)
        exr_finish(&stream->context);
}

const pxf_encoder pxf_exr_encoder = {
    sizeof(pxf_exr_stream), open_exr, pack_exr, emit_exr, finish_exr, .close = close_exr};

/* The data window of a part of an OpenEXR file, in scan lines or tiles, at full resolution. */
#include "formats/bytes.h"
#include "formats/modules/exr.h"

typedef struct exr_reader {
    pxf_exr_stream stream;
    exr_decode_pipeline_t pipeline;
    exr_attr_box2i_t window;
    int32_t tile_width;                /* 0 for scan lines */
    int32_t sources[PXF_MAX_CHANNELS]; /* the file's channel for each of ours */
    int32_t channels;
    pxf_band band;
    uint8_t *corner; /* where the chunk goes */
    size_t stride;
} exr_reader;

static int32_t find_channel(const exr_attr_chlist_t *list, const char *name)
{
    for (int32_t i = 0; i < list->num_channels; i++)
        if (strcmp(list->entries[i].name.str, name) == 0)
            return i;
    return -1;
}

static pxf_status choose_channels(exr_reader *state, const exr_attr_chlist_t *list,
                                  pxf_error *error)
{
    int32_t *sources = state->sources, alpha = find_channel(list, "A");
    for (int32_t i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return pxf_fail_format(error, "unsupported OpenEXR: subsampled channels");
    sources[0] = find_channel(list, "R");
    sources[1] = find_channel(list, "G");
    sources[2] = find_channel(list, "B");
    state->channels = 3;
    if (sources[0] < 0 || sources[1] < 0 || sources[2] < 0) {
        sources[0] = list->num_channels == 1 ? 0 : find_channel(list, "Y");
        state->channels = 1;
    }
    if (sources[0] < 0 || (state->channels == 1 && find_channel(list, "RY") >= 0))
        return pxf_fail_format(error,
                               "unsupported OpenEXR: its channels are neither R, G, B nor Y");
    if (alpha >= 0 && alpha != sources[0])
        sources[state->channels++] = alpha;
    return PXF_OK;
}

static void unpack_line(const exr_coding_channel_info_t *channel, const uint8_t *stored,
                        uint8_t *row, size_t step)
{
    for (size_t x = 0; x < (size_t)channel->width; x++) {
        if (channel->data_type == EXR_PIXEL_HALF) {
            pxf_put_float(row, x * step,
                          pxf_half_to_float((uint16_t)pxf_get_le(stored + 2 * x, 2)));
            continue;
        }
        uint32_t word = pxf_get_le(stored + 4 * x, 4);
        if (channel->data_type == EXR_PIXEL_UINT)
            pxf_put_float(row, x * step, (float)word);
        else
            memcpy(row + 4 * x * step, &word, sizeof word);
    }
}

/* In place of the library's own, some of which assume an order of channels. */
static exr_result_t unpack_chunk(exr_decode_pipeline_t *pipeline)
{
    const exr_reader *state = pipeline->decoding_user_data;
    const uint8_t *stored =
        pipeline->decompress_fn ? pipeline->unpacked_buffer : pipeline->packed_buffer;
    uint64_t left = pipeline->chunk.unpacked_size;
    for (size_t y = 0; y < (size_t)pipeline->chunk.height; y++)
        for (int32_t i = 0; i < pipeline->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[i];
            size_t size = (size_t)channel->width * (size_t)channel->bytes_per_element;
            if (size > left)
                return EXR_ERR_CORRUPT_CHUNK;
            for (int32_t c = 0; c < state->channels; c++)
                if (state->sources[c] == i)
                    unpack_line(channel, stored, state->corner + y * state->stride + 4 * (size_t)c,
                                (size_t)state->channels);
            stored += size;
            left -= size;
        }
    return EXR_ERR_SUCCESS;
}

static exr_result_t decode_chunk(exr_reader *state, int part, const exr_chunk_info_t *chunk)
{
    exr_context_t context = state->stream.context;
    exr_decode_pipeline_t *pipeline = &state->pipeline;
    exr_result_t result = pipeline->channels
                              ? exr_decoding_update(context, part, chunk, pipeline)
                              : exr_decoding_initialize(context, part, chunk, pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(context, part, pipeline);
    /* A chunk that would not shrink is stored as it is, which OpenEXR 3.1 overlooks for B44. */
    if (chunk->packed_size == chunk->unpacked_size)
        pipeline->decompress_fn = NULL;
    pipeline->decoding_user_data = state;
    pipeline->unpack_and_convert_fn = unpack_chunk;
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(context, part, pipeline) : result;
}

static pxf_status fill_band(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                            pxf_error *error)
{
    exr_reader *state = reader->state;
    exr_context_t context = state->stream.context;
    int32_t part = reader->options.page, width = reader->info.shape.width;
    int32_t step = state->tile_width ? PXF_MIN(state->tile_width, width) : width;
    for (int32_t x = 0; x < width; x += step) {
        exr_chunk_info_t chunk;
        PXF_TRY(pxf_exr_check(
            &state->stream,
            state->tile_width
                ? exr_read_tile_chunk_info(context, part, x / step, first / state->band.height, 0,
                                           0, &chunk)
                : exr_read_scanline_chunk_info(context, part, state->window.min.y + first, &chunk),
            error));
        if (chunk.width != PXF_MIN(step, width - x) || chunk.height != count ||
            chunk.packed_size == 0 ||
            (chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size))
            return pxf_fail_format(error, "damaged OpenEXR: a chunk has the wrong size");
        PXF_TRY(pxf_budget_check(reader->options.budget, chunk.unpacked_size, "a chunk", error));
        state->corner = rows + 4 * (size_t)x * (size_t)state->channels;
        PXF_TRY(pxf_exr_check(&state->stream, decode_chunk(state, part, &chunk), error));
    }
    for (size_t y = 0; state->channels % 2 == 0 && y < (size_t)count; y++)
        pxf_row_unpremultiply(rows + y * state->stride, &reader->info.shape);
    return PXF_OK;
}

static pxf_status describe_part(pxf_reader *reader, exr_reader *state, pxf_error *error)
{
    pxf_exr_stream *stream = &state->stream;
    int part = reader->options.page;
    exr_storage_t storage;
    const exr_attr_chlist_t *list;
    PXF_TRY(pxf_exr_check(stream, exr_get_storage(stream->context, part, &storage), error));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return pxf_fail_format(error, "unsupported OpenEXR: deep data");
    PXF_TRY(pxf_exr_check(stream, exr_get_channels(stream->context, part, &list), error));
    PXF_TRY(choose_channels(state, list, error));
    PXF_TRY(
        pxf_exr_check(stream, exr_get_data_window(stream->context, part, &state->window), error));
    PXF_TRY(pxf_reader_set_shape(reader, (int64_t)state->window.max.x - state->window.min.x + 1,
                                 (int64_t)state->window.max.y - state->window.min.y + 1, PXF_F32,
                                 pxf_layout_of_channels(state->channels), error));
    state->stride = pxf_reader_row_bytes(reader);
    state->band.fill = fill_band;
    PXF_TRY(
        pxf_exr_check(stream,
                      storage == EXR_STORAGE_TILED
                          ? exr_get_tile_sizes(stream->context, part, 0, 0, &state->tile_width,
                                               &state->band.height)
                          : exr_get_scanlines_per_chunk(stream->context, part, &state->band.height),
                      error));
    if (state->band.height < 1 || state->tile_width < 0)
        return pxf_fail_format(error, "damaged OpenEXR: its chunks have no size");
    /* The file's table has eight bytes for each chunk. */
    return pxf_reader_expect(reader, 8, (uint64_t)(reader->info.shape.height / state->band.height),
                             error);
}

static pxf_status open_exr(pxf_reader *reader, pxf_error *error)
{
    exr_reader *state = reader->state;
    pxf_exr_stream *stream = &state->stream;
    int parts = 0;
    PXF_TRY(pxf_input_make_seekable(reader->input, error));
    stream->input = reader->input;
    exr_context_initializer_t settings = pxf_exr_settings(stream);
    PXF_TRY(pxf_exr_check(stream, exr_start_read(&stream->context, "file", &settings), error));
    PXF_TRY(pxf_exr_check(stream, exr_get_count(stream->context, &parts), error));
    PXF_TRY(pxf_reader_set_pages(reader, parts, error));
    return describe_part(reader, state, error);
}

static pxf_status read_exr(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    return pxf_band_read(reader, &((exr_reader *)reader->state)->band, rows, stride, count, error);
}

static void close_exr(pxf_reader *reader)
{
    exr_reader *state = reader->state;
    if (state->pipeline.channels)
        exr_decoding_destroy(state->stream.context, &state->pipeline);
    if (state->stream.context)
        exr_finish(&state->stream.context);
}

const pxf_decoder pxf_exr_decoder = {sizeof(exr_reader), open_exr, read_exr, .close = close_exr};

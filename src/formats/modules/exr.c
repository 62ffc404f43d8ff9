/* The entry of the OpenEXR module, and decoding by the library. */
#include "formats/modules/exr.h"

#include <string.h>

static void on_error(exr_const_context_t context, exr_result_t result, const char *message)
{
    (void)result;
    void *user = NULL;
    if (context && exr_get_user_data(context, &user) == EXR_ERR_SUCCESS && user) {
        pxf_exr_file *file = user;
        if (file->failure.status == PXF_OK)
            pxf_error_set(&file->failure, PXF_ERROR_FORMAT, "damaged or unsupported OpenEXR: %s",
                          message);
    }
}

static int64_t on_size(exr_const_context_t context, void *user)
{
    (void)context;
    return pxf_input_size(((const pxf_exr_file *)user)->input);
}

/* The header is read in blocks that may reach past the end. */
static int64_t on_read(exr_const_context_t context, void *user, void *bytes, uint64_t size,
                       uint64_t position, exr_stream_error_func_ptr_t report)
{
    (void)report;
    pxf_exr_file *file = user;
    uint64_t end = (uint64_t)on_size(context, user);
    if (position >= end)
        return 0;
    size = PXF_MIN(size, end - position);
    return pxf_input_read_at(file->input, (int64_t)position, bytes, size, &file->failure) == PXF_OK
               ? (int64_t)size
               : -1;
}

pxf_status pxf_exr_open(pxf_exr_file *file, pxf_input *input, pxf_error *error)
{
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = file;
    settings.error_handler_fn = on_error;
    settings.read_fn = on_read;
    settings.size_fn = on_size;
    settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
    PXF_TRY(pxf_input_make_seekable(input, error));
    file->input = input;
    return pxf_exr_check(file, exr_start_read(&file->context, "file", &settings), error);
}

pxf_status pxf_exr_check(pxf_exr_file *file, exr_result_t result, pxf_error *error)
{
    pxf_status reported = file->failure.status;
    file->failure.status = PXF_OK;
    if (result == EXR_ERR_SUCCESS)
        return PXF_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return pxf_fail_memory(error, "the OpenEXR codec");
    if (reported != PXF_OK)
        return pxf_fail(error, reported, "%s", file->failure.message);
    return pxf_fail_format(error, "OpenEXR: %s", exr_get_default_error_message(result));
}

void pxf_exr_close(pxf_exr_file *file)
{
    if (file->pipeline.channels)
        exr_decoding_destroy(file->context, &file->pipeline);
    if (file->context)
        exr_finish(&file->context);
}

typedef struct unpacking {
    int32_t x, y; /* of the chunk */
    pxf_exr_line_taker *take;
    void *user;
} unpacking;

/* In place of the library's own, some of which assume an order of channels. */
static exr_result_t unpack_chunk(exr_decode_pipeline_t *pipeline)
{
    const unpacking *work = pipeline->decoding_user_data;
    const uint8_t *stored =
        pipeline->decompress_fn ? pipeline->unpacked_buffer : pipeline->packed_buffer;
    uint64_t left = pipeline->chunk.unpacked_size;
    for (int32_t y = work->y; y < work->y + pipeline->chunk.height; y++)
        for (int32_t i = 0; i < pipeline->channel_count; i++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[i];
            size_t size = (size_t)channel->width * (size_t)channel->bytes_per_element;
            if (y % channel->y_samples != 0)
                continue;
            if (size > left)
                return EXR_ERR_CORRUPT_CHUNK;
            work->take(work->user, &(pxf_exr_line){i, work->x, y, channel->width,
                                                   (exr_pixel_type_t)channel->data_type, stored});
            stored += size;
            left -= size;
        }
    return EXR_ERR_SUCCESS;
}

static exr_result_t decode_chunk(pxf_exr_file *file, const exr_chunk_info_t *chunk, unpacking *work)
{
    exr_decode_pipeline_t *pipeline = &file->pipeline;
    exr_result_t result = pipeline->channels
                              ? exr_decoding_update(file->context, file->part, chunk, pipeline)
                              : exr_decoding_initialize(file->context, file->part, chunk, pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(file->context, file->part, pipeline);
    /* A chunk that would not shrink is stored as it is, which OpenEXR 3.1 overlooks for B44. */
    if (chunk->packed_size == chunk->unpacked_size)
        pipeline->decompress_fn = NULL;
    pipeline->decoding_user_data = work;
    pipeline->unpack_and_convert_fn = unpack_chunk;
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(file->context, file->part, pipeline)
                                     : result;
}

pxf_status pxf_exr_decode(pxf_exr_file *file, int32_t first, const pxf_budget *budget,
                          pxf_exr_line_taker *take, void *user, pxf_error *error)
{
    int32_t step = file->tile_width ? PXF_MIN(file->tile_width, file->width) : file->width;
    for (int32_t x = 0; x < file->width; x += step) {
        exr_chunk_info_t chunk;
        PXF_TRY(pxf_exr_check(
            file,
            file->tile_width ? exr_read_tile_chunk_info(file->context, file->part, x / step,
                                                        first / file->band.height, 0, 0, &chunk)
                             : exr_read_scanline_chunk_info(file->context, file->part,
                                                            file->window.min.y + first, &chunk),
            error));
        if (chunk.width != PXF_MIN(step, file->width - x) ||
            chunk.height != PXF_MIN(file->band.height, file->height - first) ||
            chunk.packed_size == 0 ||
            (chunk.compression == EXR_COMPRESSION_NONE && chunk.packed_size != chunk.unpacked_size))
            return pxf_fail_format(error, "damaged OpenEXR: a chunk has the wrong size");
        PXF_TRY(pxf_budget_check(budget, chunk.unpacked_size, "a chunk", error));
        PXF_TRY(pxf_exr_check(file, decode_chunk(file, &chunk, &(unpacking){x, first, take, user}),
                              error));
    }
    return PXF_OK;
}

static void store_line(void *user, const pxf_exr_line *line)
{
    const pxf_exr_file *file = user;
    const pxf_exr_plane *plane = &file->planes[line->channel];
    size_t size = pxf_exr_sample_bytes(line->type);
    size_t row = (size_t)(line->y / file->list->entries[line->channel].y_sampling);
    if (plane->samples && line->count <= plane->width - line->x)
        memcpy(plane->samples + size * (row * (size_t)plane->width + (size_t)line->x),
               line->samples, size * (size_t)line->count);
}

pxf_status pxf_exr_load_planes(pxf_reader *reader, const bool *wanted, pxf_error *error)
{
    pxf_exr_file *file = reader->state;
    for (int32_t i = 0; i < file->list->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &file->list->entries[i];
        pxf_exr_plane *plane = &file->planes[i];
        if (!wanted[i] || plane->samples)
            continue;
        plane->width = (file->width - 1) / channel->x_sampling + 1;
        plane->height = (file->height - 1) / channel->y_sampling + 1;
        PXF_TRY(pxf_reader_allocate(reader,
                                    (uint64_t)plane->width * (uint64_t)plane->height *
                                        pxf_exr_sample_bytes(channel->pixel_type),
                                    "a channel that is held whole", &plane->samples, error));
    }
    for (int64_t y = 0; y < file->height; y += file->band.height)
        PXF_TRY(pxf_exr_decode(file, (int32_t)y, reader->options.budget, store_line, file, error));
    return PXF_OK;
}

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_exr_decoder, &pxf_exr_encoder};
}

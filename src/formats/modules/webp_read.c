/* Reads WebP. */
#include "formats/modules/webp.h"

#include <webp/decode.h>
#include <webp/demux.h>

/* What libwebp holds beside our rows, in bytes for each pixel at most. */
enum { DECODER_BYTES = 8 };

typedef struct webp_reader {
    WebPData file;
    bool animated;
    pxf_webp_player player;
    pxf_band band;
} webp_reader;

static pxf_status fail_damaged(pxf_error *error)
{
    return pxf_fail_format(error, "damaged WebP: libwebp cannot decode it");
}

static pxf_status fill_picture(pxf_reader *reader, uint8_t *rows, int32_t first, int32_t count,
                               pxf_error *error)
{
    (void)first;
    const webp_reader *state = reader->state;
    const pxf_image *shape = &reader->info.shape;
    PXF_TRY(pxf_budget_take(reader->options.budget,
                            (uint64_t)shape->width * (uint64_t)count * DECODER_BYTES,
                            "a WebP is decoded whole, which", error));
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return fail_damaged(error);
    config.options.use_threads = reader->options.pool && pxf_pool_threads(reader->options.pool) > 1;
    config.output.colorspace = shape->layout == PXF_RGBA ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA.rgba = rows;
    config.output.u.RGBA.stride = (int)pxf_image_row_bytes(shape);
    config.output.u.RGBA.size = pxf_image_bytes(shape);
    VP8StatusCode result = WebPDecode(state->file.bytes, state->file.size, &config);
    if (result == VP8_STATUS_OUT_OF_MEMORY)
        return pxf_fail_memory(error, "the WebP decoder");
    return result == VP8_STATUS_OK ? PXF_OK : fail_damaged(error);
}

static pxf_status open_reader(pxf_reader *reader, pxf_error *error)
{
    webp_reader *state = reader->state;
    WebPBitstreamFeatures features;
    PXF_TRY(pxf_webp_load(reader, &state->file, error));
    if (WebPGetFeatures(state->file.bytes, state->file.size, &features) != VP8_STATUS_OK)
        return fail_damaged(error);
    PXF_TRY(pxf_reader_set_shape(reader, features.width, features.height, PXF_U8,
                                 features.has_alpha ? PXF_RGBA : PXF_RGB, error));
    reader->info.lossless = features.format == PXF_WEBP_LOSSLESS_FORMAT;
    state->animated = features.has_animation;
    state->band = (pxf_band){.fill = fill_picture, .height = features.height};
    if (!state->animated)
        return PXF_OK;
    WebPDemuxer *parts = WebPDemux(&state->file);
    pxf_status status = parts ? pxf_webp_frames_open(reader, parts, error) : fail_damaged(error);
    WebPDemuxDelete(parts);
    return status;
}

static pxf_status read_webp(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                            pxf_error *error)
{
    webp_reader *state = reader->state;
    if (state->animated)
        return pxf_webp_frames_read(reader, &state->player, &state->file, rows, stride, count,
                                    error);
    return pxf_band_read(reader, &state->band, rows, stride, count, error);
}

/* The reader has taken the whole RIFF chunk, or all of a file. */
static pxf_status survey_webp(pxf_reader *reader, pxf_error *error)
{
    return pxf_reader_list_rest(reader, error);
}

static void close_reader(pxf_reader *reader)
{
    WebPAnimDecoderDelete(((webp_reader *)reader->state)->player.decoder);
}

const pxf_decoder pxf_webp_decoder = {sizeof(webp_reader), open_reader, .read = read_webp,
                                      .close = close_reader, .survey = survey_webp};

/* Animated WebP. libwebp draws each frame over those before it. */
#include "formats/canvas.h"
#include "formats/modules/webp.h"

/* libwebp keeps the canvas twice, and decodes a frame beside it. In bytes for each pixel. */
enum { PLAYER_BYTES = 16 };

pxf_status pxf_webp_frames_open(pxf_reader *reader, const WebPDemuxer *parts, pxf_error *error)
{
    pxf_image *shape = &reader->info.shape;
    pxf_animation animation = {
        .frames = (int32_t)WebPDemuxGetI(parts, WEBP_FF_FRAME_COUNT),
        .timing = {PXF_WEBP_TICKS, WebPDemuxGetI(parts, WEBP_FF_LOOP_COUNT)}};
    int64_t *delays = NULL;
    if (animation.frames > 1)
        PXF_TRY(pxf_reader_set_animation(reader, animation, &delays, error));
    pxf_rect bare = {0, 0, shape->width, shape->height};
    WebPIterator frame;
    bool lossless = true;
    shape->layout = PXF_RGB;
    for (bool more = WebPDemuxGetFrame(parts, 1, &frame); more; more = WebPDemuxNextFrame(&frame)) {
        WebPBitstreamFeatures features;
        pxf_rect place = {frame.x_offset, frame.y_offset, frame.width, frame.height};
        bool clears = frame.dispose_method == WEBP_MUX_DISPOSE_BACKGROUND;
        /* The file's flag speaks only of the frames' own pixels, and encoders make those
         * transparent where the frame before is to show. */
        bool holes = frame.has_alpha && (bare.width > 0 || frame.blend_method == WEBP_MUX_NO_BLEND);
        if (holes ||
            pxf_canvas_shows_bare(&bare, place, clears ? PXF_DISPOSE_CLEAR : PXF_DISPOSE_KEEP))
            shape->layout = PXF_RGBA;
        lossless = lossless &&
                   WebPGetFeatures(frame.fragment.bytes, frame.fragment.size, &features) ==
                       VP8_STATUS_OK &&
                   features.format == PXF_WEBP_LOSSLESS_FORMAT;
        if (delays)
            delays[frame.frame_num - 1] = frame.duration;
    }
    WebPDemuxReleaseIterator(&frame);
    reader->info.lossless = lossless;
    return PXF_OK;
}

static pxf_status draw_page(pxf_reader *reader, pxf_webp_player *player, const WebPData *file,
                            pxf_error *error)
{
    const pxf_image *shape = &reader->info.shape;
    if (!player->decoder) {
        PXF_TRY(pxf_budget_take(reader->options.budget,
                                (uint64_t)shape->width * (uint64_t)shape->height * PLAYER_BYTES,
                                "a WebP is decoded whole, which", error));
        if (!(player->decoder = WebPAnimDecoderNew(file, NULL)))
            return pxf_fail_format(error, "damaged WebP: libwebp cannot decode it");
    }
    if (player->drawn > reader->options.page + 1) {
        WebPAnimDecoderReset(player->decoder);
        player->drawn = 0;
    }
    for (int time; player->drawn <= reader->options.page; player->drawn++)
        if (!WebPAnimDecoderGetNext(player->decoder, &player->canvas, &time))
            return pxf_fail_format(error, "damaged WebP: libwebp cannot decode frame %d",
                                   player->drawn + 1);
    return PXF_OK;
}

pxf_status pxf_webp_frames_read(pxf_reader *reader, pxf_webp_player *player, const WebPData *file,
                                uint8_t *rows, ptrdiff_t stride, int32_t count, pxf_error *error)
{
    const pxf_image *shape = &reader->info.shape;
    if (reader->row == 0)
        PXF_TRY(draw_page(reader, player, file, error));
    for (int32_t y = 0; y < count; y++)
        pxf_row_from_rgba(rows + y * stride,
                          player->canvas + 4 * (size_t)shape->width * (size_t)(reader->row + y),
                          shape);
    return PXF_OK;
}

#include "base/system.h"
#include "formats/modules/errand.h"
#include "formats/modules/jxl.h"
#include "formats/modules/whole.h"

#include <stdlib.h>
#include <string.h>

/* What libjxl holds for each sample at most, in bytes: up to two and a half planes of 32 bits,
 * and for frames that are blended the four references too. */
enum { SAMPLE_BYTES = 10, BLENDED_SAMPLE_BYTES = 26 };

typedef struct jxl_decoding {
    uint8_t *bytes;
    pxf_blob file;
    JxlDecoder *decoder;
    void *threads;
    int32_t thread_count;
    pxf_image shape;
    pxf_jxl_conversion colour;
    int32_t black; /* the extra channel of a CMYK picture; else -1 */

    int32_t next, wanted; /* frames; the decoder starts anew when `next` is 0 */
    uint8_t *pixels, *floats, *black_pixels;
} jxl_decoding;

typedef struct jxl_reader {
    void *work;
    uint64_t memory; /* that decoding takes */
    pxf_decoded picture;
} jxl_reader;

/* What a walk through the headers finds. */
typedef struct jxl_frames {
    JxlBasicInfo info;
    int64_t *delays;
    int32_t shown, layers;
    bool named;
} jxl_frames;

static void release_work(void *argument)
{
    jxl_decoding *work = argument;
    if (work->decoder)
        JxlDecoderDestroy(work->decoder);
    if (work->threads)
        JxlThreadParallelRunnerDestroy(work->threads);
    if (work->colour.transform)
        cmsDeleteTransform(work->colour.transform);
    free(work->pixels);
    free(work->floats);
    free(work->black_pixels);
    free(work->bytes);
    free(work);
}

static pxf_status check(JxlDecoderStatus status, pxf_error *error)
{
    if (status == JXL_DEC_SUCCESS)
        return PXF_OK;
    return pxf_fail_format(error, status == JXL_DEC_NEED_MORE_INPUT
                                      ? "the file is truncated"
                                      : "damaged JPEG XL: libjxl cannot decode it");
}

static pxf_status start(const jxl_decoding *work, int events, pxf_error *error)
{
    JxlDecoderReset(work->decoder);
    PXF_TRY(check(JxlDecoderSubscribeEvents(work->decoder, events), error));
    PXF_TRY(check(JxlDecoderSetKeepOrientation(work->decoder, JXL_TRUE), error));
    return check(JxlDecoderSetInput(work->decoder, work->file.data, work->file.size), error);
}

static const char *name_channel(JxlExtraChannelType type)
{
    static const char *const names[] = {[JXL_CHANNEL_ALPHA] = "a further alpha channel",
                                        [JXL_CHANNEL_DEPTH] = "a depth channel",
                                        [JXL_CHANNEL_SPOT_COLOR] = "a spot colour's channel",
                                        [JXL_CHANNEL_SELECTION_MASK] = "a selection mask",
                                        [JXL_CHANNEL_BLACK] = "a channel of black",
                                        [JXL_CHANNEL_CFA] = "a channel of raw sensor data",
                                        [JXL_CHANNEL_THERMAL] = "a thermal channel"};
    return (size_t)type < PXF_COUNT(names) ? names[type] : "an extra channel";
}

static pxf_status list_channels(pxf_reader *reader, jxl_decoding *work, const JxlBasicInfo *info,
                                pxf_error *error)
{
    bool alpha_seen = false, may_be_cmyk = info->num_color_channels == 3 &&
                                           info->uses_original_profile &&
                                           reader->info.shape.type != PXF_F32;
    for (uint32_t i = 0; i < info->num_extra_channels; i++) {
        JxlExtraChannelInfo channel;
        PXF_TRY(check(JxlDecoderGetExtraChannelInfo(work->decoder, i, &channel), error));
        if (channel.type == JXL_CHANNEL_ALPHA && !alpha_seen)
            alpha_seen = true;
        else if (channel.type == JXL_CHANNEL_BLACK && work->black < 0 && may_be_cmyk)
            work->black = (int32_t)i;
        else
            PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_BAND}, "%s",
                            name_channel(channel.type));
    }
    reader->cmyk = work->black >= 0;
    return PXF_OK;
}

static pxf_status read_shape(pxf_reader *reader, jxl_decoding *work, JxlBasicInfo *info,
                             pxf_error *error)
{
    enum { FLOAT_PRECISION = 24 };
    PXF_TRY(check(JxlDecoderGetBasicInfo(work->decoder, info), error));
    uint32_t bits = PXF_MAX(info->bits_per_sample, info->alpha_bits);
    bool real = info->exponent_bits_per_sample || info->alpha_exponent_bits;
    PXF_TRY(pxf_reader_set_shape(
        reader, info->xsize, info->ysize,
        real || bits > 16 ? PXF_F32
        : bits > 8        ? PXF_U16
                          : PXF_U8,
        pxf_layout_for((int32_t)info->num_color_channels, info->alpha_bits > 0, PXF_RGB), error));
    work->shape = reader->info.shape;
    reader->info.bits = (int32_t)bits;
    reader->info.metadata.orientation = (int32_t)info->orientation;
    /* Encoders turn colours into XYB unless they are to be lossless, or keep a JPEG's. */
    reader->info.lossless &= info->uses_original_profile != 0;
    if (!real && bits > FLOAT_PRECISION)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PRECISION}, "the bits beyond 24");
    return list_channels(reader, work, info, error);
}

/* A frame that lasts no time is a layer of the next. */
static pxf_status note_frame(pxf_reader *reader, const jxl_decoding *work, jxl_frames *frames,
                             pxf_error *error)
{
    JxlFrameHeader header;
    PXF_TRY(check(JxlDecoderGetFrameHeader(work->decoder, &header), error));
    frames->named |= header.name_length > 0;
    if (header.duration == 0 && !header.is_last) {
        frames->layers++;
        return PXF_OK;
    }
    frames->delays =
        pxf_arena_grow(&reader->arena, frames->delays, (size_t)frames->shown, sizeof(int64_t));
    if (!frames->delays)
        return pxf_fail_memory(error, "the list of frames");
    frames->delays[frames->shown++] =
        (int64_t)header.duration * frames->info.animation.tps_denominator;
    return PXF_OK;
}

static pxf_status read_headers(pxf_reader *reader, jxl_decoding *work, jxl_frames *frames,
                               pxf_error *error)
{
    PXF_TRY(start(work, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME, error));
    PXF_TRY(check(JxlDecoderSetCoalescing(work->decoder, JXL_FALSE), error));
    for (;;) {
        JxlDecoderStatus event = JxlDecoderProcessInput(work->decoder);
        if (event == JXL_DEC_BASIC_INFO)
            PXF_TRY(read_shape(reader, work, &frames->info, error));
        else if (event == JXL_DEC_COLOR_ENCODING)
            PXF_TRY(
                pxf_jxl_read_colour(reader, work->decoder, &frames->info, &work->colour, error));
        else if (event == JXL_DEC_FRAME)
            PXF_TRY(note_frame(reader, work, frames, error));
        else
            return check(frames->shown || event ? event : JXL_DEC_NEED_MORE_INPUT, error);
    }
}

static pxf_status list_parts(pxf_reader *reader, const jxl_frames *frames, pxf_error *error)
{
    const JxlBasicInfo *info = &frames->info;
    const pxf_part tag = {.kind = PXF_PART_TAG};
    if (frames->layers > 0)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PICTURE}, "separate layers");
    if (info->have_preview)
        PXF_READER_LIST(reader, (pxf_part){.kind = PXF_PART_PREVIEW}, "a preview");
    if (frames->named)
        PXF_READER_LIST(reader, tag, "the names of its frames");
    if (info->have_animation && info->animation.have_timecodes)
        PXF_READER_LIST(reader, tag, "time codes");
    if (info->intrinsic_xsize &&
        (info->intrinsic_xsize != info->xsize || info->intrinsic_ysize != info->ysize))
        PXF_READER_LIST(reader, tag, "the size to show it at");
    uint8_t curve = reader->info.metadata.cicp.transfer;
    float usual = curve == PXF_H273_PQ ? 10000 : curve == PXF_H273_HLG ? 1000 : 255;
    if (info->intensity_target == usual)
        return PXF_OK;
    pxf_part peak = {.kind = PXF_PART_TAG,
                     .false_by = PXF_CHANGE_COLOUR_SPACE,
                     .home = "jxl",
                     .code = PXF_JXL_INTENSITY_TARGET};
    PXF_TRY(pxf_reader_keep(reader, &info->intensity_target, sizeof(float), &peak.data, error));
    PXF_READER_LIST(reader, peak, "its peak brightness");
    return PXF_OK;
}

static pxf_status open_jxl(pxf_reader *reader, pxf_error *error)
{
    jxl_reader *state = reader->state;
    jxl_decoding *work = state->work = calloc(1, sizeof *work);
    if (!work || !(work->decoder = JxlDecoderCreate(NULL)))
        return pxf_fail_memory(error, "the JPEG XL decoder");
    PXF_TRY(pxf_whole_file(reader, &work->bytes, &work->file.size, error));
    work->file.data = work->bytes;
    work->thread_count = pxf_threads_of(reader->options.pool);
    work->black = -1;
    reader->info.lossless = true;
    PXF_TRY(pxf_jxl_read_boxes(reader, &work->file, error));
    jxl_frames frames = {0};
    PXF_TRY(read_headers(reader, work, &frames, error));
    const JxlBasicInfo *info = &frames.info;
    uint64_t sample_bytes = frames.shown + frames.layers > 1 ? BLENDED_SAMPLE_BYTES : SAMPLE_BYTES;
    state->memory = pxf_image_bytes(&work->shape) +
                    pxf_pixels_of(&work->shape) * (3 + (uint64_t)info->num_extra_channels) *
                        (sample_bytes + (work->colour.transform ? sizeof(float) : 0));
    state->picture.premultiplied = info->alpha_bits && info->alpha_premultiplied && !reader->cmyk;
    if (frames.shown > 1) {
        pxf_animation animation = {
            .frames = frames.shown,
            .timing = {info->animation.tps_numerator, info->animation.num_loops}};
        int64_t *delays;
        PXF_TRY(pxf_reader_set_animation(reader, animation, &delays, error));
        memcpy(delays, frames.delays, (size_t)frames.shown * sizeof *delays);
    }
    return list_parts(reader, &frames, error);
}

static size_t black_bytes(const jxl_decoding *work)
{
    return pxf_image_bytes(&work->shape) / pxf_jxl_pixel_format(&work->shape).num_channels;
}

static pxf_image float_shape(const jxl_decoding *work)
{
    pxf_image shape = work->shape;
    shape.type = PXF_F32;
    return shape;
}

static pxf_status give_buffers(const jxl_decoding *work, pxf_error *error)
{
    pxf_image shape = work->colour.transform ? float_shape(work) : work->shape;
    JxlPixelFormat format = pxf_jxl_pixel_format(&shape);
    PXF_TRY(check(JxlDecoderSetImageOutBuffer(work->decoder, &format,
                                              work->colour.transform ? work->floats : work->pixels,
                                              pxf_image_bytes(&shape)),
                  error));
    if (work->black < 0)
        return PXF_OK;
    return check(JxlDecoderSetExtraChannelBuffer(work->decoder, &format, work->black_pixels,
                                                 black_bytes(work), (uint32_t)work->black),
                 error);
}

static pxf_status restart(jxl_decoding *work, pxf_error *error)
{
    if (!work->threads && !(work->threads = pxf_jxl_create_threads(work->thread_count)))
        return pxf_fail_memory(error, "the JPEG XL decoder");
    work->next = 0;
    PXF_TRY(start(work, JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE, error));
    return check(JxlDecoderSetParallelRunner(work->decoder, JxlThreadParallelRunner, work->threads),
                 error);
}

static pxf_status decode(void *argument, pxf_error *error)
{
    jxl_decoding *work = argument;
    if (work->next == 0 || work->next > work->wanted)
        PXF_TRY(restart(work, error));
    while (work->next <= work->wanted) {
        JxlDecoderStatus event = JxlDecoderProcessInput(work->decoder);
        if (event == JXL_DEC_COLOR_ENCODING && work->colour.from_srgb)
            pxf_jxl_prefer_srgb(work->decoder, &work->shape, work->colour.transform != NULL);
        else if (event == JXL_DEC_NEED_IMAGE_OUT_BUFFER)
            PXF_TRY(give_buffers(work, error));
        else if (event == JXL_DEC_FULL_IMAGE)
            work->next++;
        else if (event != JXL_DEC_COLOR_ENCODING)
            return check(event ? event : JXL_DEC_ERROR, error);
    }
    pxf_image floats = float_shape(work);
    for (size_t y = 0; work->colour.transform && y < (size_t)floats.height; y++)
        cmsDoTransform(work->colour.transform, work->floats + y * pxf_image_row_bytes(&floats),
                       work->pixels + y * pxf_image_row_bytes(&work->shape),
                       (cmsUInt32Number)floats.width);
    return PXF_OK;
}

static pxf_status allocate_picture(const pxf_reader *reader, jxl_reader *state, pxf_error *error)
{
    jxl_decoding *work = state->work;
    pxf_image floats = float_shape(work);
    PXF_TRY(pxf_budget_take(reader->options.budget, state->memory,
                            "a JPEG XL is decoded whole, which", error));
    if (!(work->pixels = pxf_pixels_alloc(pxf_image_bytes(&work->shape))) ||
        (work->colour.transform && !(work->floats = pxf_pixels_alloc(pxf_image_bytes(&floats)))) ||
        (work->black >= 0 && !(work->black_pixels = pxf_pixels_alloc(black_bytes(work)))))
        return pxf_fail_memory(error, "the JPEG XL's pixels");
    size_t channels = pxf_jxl_pixel_format(&work->shape).num_channels;
    size_t stride = pxf_image_row_bytes(&work->shape), step = stride / (size_t)work->shape.width;
    /* JPEG XL stores the light that each ink leaves. */
    pxf_decoded_plane plane = {work->pixels,
                               stride,
                               step,
                               work->shape.width,
                               work->shape.height,
                               (int32_t)(8 * step / channels),
                               .inverted = reader->cmyk};
    pxf_decoded *picture = &state->picture;
    pxf_decoded_interleaved(picture, plane, (int32_t)channels);
    if (reader->cmyk) {
        picture->planes[4] = picture->planes[3];
        picture->planes[4].inverted = false;
        plane.data = work->black_pixels;
        plane.stride /= channels;
        plane.step /= channels;
        picture->planes[3] = plane;
        picture->count++;
    }
    return PXF_OK;
}

static pxf_status read_jxl(pxf_reader *reader, uint8_t *rows, ptrdiff_t stride, int32_t count,
                           pxf_error *error)
{
    jxl_reader *state = reader->state;
    jxl_decoding *work = state->work;
    if (state->picture.count == 0)
        PXF_TRY(allocate_picture(reader, state, error));
    work->wanted = reader->options.page;
    if (work->next != work->wanted + 1)
        PXF_TRY(pxf_errand_run((pxf_errand){decode, release_work}, &state->work,
                               pxf_whole_watch(reader), error));
    return pxf_decoded_read(reader, &state->picture, rows, stride, count, error);
}

static void close_jxl(pxf_reader *reader)
{
    const jxl_reader *state = reader->state;
    if (state->work)
        release_work(state->work);
}

const pxf_decoder pxf_jxl_decoder = {sizeof(jxl_reader), open_jxl, read_jxl, .close = close_jxl};

pxf_codec pxf_module_codec(void)
{
    return (pxf_codec){&pxf_jxl_decoder, &pxf_jxl_encoder};
}

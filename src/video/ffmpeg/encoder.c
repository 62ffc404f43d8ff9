#include "video/ffmpeg/encoder.h"

#include "video/ffmpeg/demuxer.h"
#include "video/ffmpeg/pixels.h"
#include "video/ffmpeg/verbatim.h"

#include <libswscale/swscale.h>
#include <string.h>

enum { MAX_THREADS = 16, MAX_FORMATS = 256, MPEG4_MAX_TICKS = 65535 };

typedef struct codec_choice {
    pxf_frame_writer *writer;
    const AVOutputFormat *muxer;
    const AVCodec *codec;
    enum AVPixelFormat format;
    const AVFrame *decoded; /* like the source's frames, if those might be encoded as they are */
} codec_choice;

/* --- The codec --- */

static const AVCodec *first_encoder(const char *names)
{
    char name[PXF_WORD_BYTES];
    const AVCodec *codec = NULL;
    while (!codec && (names = pxf_next_word(names, name)))
        codec = avcodec_find_encoder_by_name(name);
    return codec;
}

static const AVCodec *named_encoder(const char *name)
{
    const AVCodec *codec = first_encoder(strcmp(name, "av1") == 0 ? "libsvtav1 libaom-av1" : name);
    const AVCodecDescriptor *kind =
        avcodec_descriptor_get_by_name(strcmp(name, "h265") == 0 ? "hevc" : name);
    if (!codec && kind)
        codec = avcodec_find_encoder(kind->id);
    return codec && codec->type == AVMEDIA_TYPE_VIDEO ? codec : NULL;
}

static bool wants_depth(const pxf_frame_writer *writer)
{
    return writer->shape.type != PXF_U8 &&
           (writer->depth_asked || pxf_transfer_is_hdr(writer->transfer));
}

/* The encoder's shallowest format that takes every code of this one, or AV_PIX_FMT_NONE. */
static enum AVPixelFormat holding_format(const AVCodec *codec, enum AVPixelFormat format)
{
    const enum AVPixelFormat *list = pxf_av_abilities_of(codec).pixel_formats;
    enum AVPixelFormat best =
        list || !pxf_av_format_holds(format, format) ? AV_PIX_FMT_NONE : format;
    for (; list && *list != AV_PIX_FMT_NONE; list++)
        if (pxf_av_format_holds(*list, format) &&
            (best == AV_PIX_FMT_NONE || *list == format ||
             av_pix_fmt_desc_get(*list)->comp[0].depth < av_pix_fmt_desc_get(best)->comp[0].depth))
            best = *list;
    return best;
}

/* The first that the container takes and that holds the frames; failing that, NULL. */
static const AVCodec *lossless_encoder(const codec_choice *chosen)
{
    static const char *const lists[][2] = {{"matroska avi nut", "ffv1"},
                                           {"mp4 3gp mpegts", "libx264 libx264rgb libx265"},
                                           {"mov", "libx264 libx264rgb libx265 png"},
                                           {"flv h264", "libx264 libx264rgb"},
                                           {"hevc", "libx265"},
                                           {"webm ivf", "libvpx-vp9"}};
    enum AVPixelFormat format =
        chosen->decoded ? chosen->decoded->format : pxf_av_format_of(&chosen->writer->shape);
    char name[PXF_WORD_BYTES];
    for (size_t i = 0; i < PXF_COUNT(lists); i++)
        for (const char *rest = lists[i][1]; pxf_word_listed(lists[i][0], chosen->muxer->name) &&
                                             (rest = pxf_next_word(rest, name));) {
            const AVCodec *codec = avcodec_find_encoder_by_name(name);
            /* FFV1 has a deeper or a more colourful format for any that it lacks. */
            if (codec &&
                (codec->id == AV_CODEC_ID_FFV1 || holding_format(codec, format) != AV_PIX_FMT_NONE))
                return codec;
        }
    return NULL;
}

static pxf_status choose_codec(codec_choice *chosen, pxf_error *error)
{
    const pxf_frame_writer *writer = chosen->writer;
    const char *asked = writer->options.codec;
    if (asked) {
        chosen->codec = named_encoder(asked);
        if (!chosen->codec)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "this FFmpeg has no video encoder \"%s\": try h264, hevc, vp9, av1, "
                            "ffv1 or prores, or see `ffmpeg -encoders`",
                            asked);
        if (avformat_query_codec(chosen->muxer, chosen->codec->id, FF_COMPLIANCE_NORMAL) == 0)
            return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s: %s cannot hold %s video", writer->name,
                            chosen->muxer->name, avcodec_get_name(chosen->codec->id));
        return PXF_OK;
    }
    if (writer->encoding.lossless)
        chosen->codec = lossless_encoder(chosen);
    /* Far more players take 10 bits in HEVC than in H.264. */
    if (!chosen->codec && wants_depth(writer) &&
        pxf_word_listed("mp4 mov matroska mpegts", chosen->muxer->name))
        chosen->codec = first_encoder("libx265");
    if (!chosen->codec)
        chosen->codec = first_encoder(writer->container->encoders);
    if (!chosen->codec)
        chosen->codec = avcodec_find_encoder(chosen->muxer->video_codec);
    if (!chosen->codec)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s: this FFmpeg has no video encoder for %s",
                        writer->name, chosen->muxer->name);
    return PXF_OK;
}

/* --- The pixel format --- */

/* Whether the codec is one for delivery, which most players take only as 4:2:0. */
static bool is_for_players(const AVCodec *codec)
{
    return pxf_word_listed("h264 hevc vp8 vp9 av1 theora mpeg2video", avcodec_get_name(codec->id));
}

static enum AVPixelFormat wanted_format(const codec_choice *chosen)
{
    const pxf_frame_writer *writer = chosen->writer;
    const pxf_layout_info *layout = pxf_layout_describe(writer->shape.layout);
    if (chosen->codec->id == AV_CODEC_ID_RAWVIDEO && strcmp(chosen->muxer->name, "mov") == 0)
        return layout->alpha ? AV_PIX_FMT_ARGB : AV_PIX_FMT_RGB24; /* it has no planar formats */
    if (chosen->codec->id == AV_CODEC_ID_GIF && layout->colours > 1)
        return AV_PIX_FMT_PAL8; /* its other formats have fixed palettes */
    enum AVPixelFormat holding = holding_format(chosen->codec, pxf_av_format_of(&writer->shape));
    if (writer->encoding.lossless && holding != AV_PIX_FMT_NONE)
        return holding;
    if (!is_for_players(chosen->codec) ||
        ((writer->options.codec || writer->encoding.subsampling) && layout->yuv))
        return pxf_av_format_of(&writer->shape);
    if (layout->alpha && pxf_word_listed("libvpx libvpx-vp9", chosen->codec->name) &&
        pxf_word_listed("webm matroska", chosen->muxer->name))
        return AV_PIX_FMT_YUVA420P;
    return wants_depth(writer) ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
}

static bool takes_format(const AVCodec *codec, enum AVPixelFormat format)
{
    const enum AVPixelFormat *list = pxf_av_abilities_of(codec).pixel_formats;
    while (list && *list != AV_PIX_FMT_NONE && *list != format)
        list++;
    /* JPEG in limited range is not what anything expects. */
    bool odd_jpeg = codec->id == AV_CODEC_ID_MJPEG && !pxf_av_format_is_jpeg(format);
    bool indexed = codec->id == AV_CODEC_ID_GIF && format == AV_PIX_FMT_PAL8;
    return (!list || *list == format) && !odd_jpeg && (indexed || sws_isSupportedOutput(format));
}

static pxf_status choose_format(codec_choice *chosen, pxf_error *error)
{
    const char *asked = pxf_encoder_option(chosen->writer, "pix_fmt");
    asked = asked ? asked : pxf_encoder_option(chosen->writer, "pixel_format");
    chosen->format = asked ? av_get_pix_fmt(asked) : wanted_format(chosen);
    if (chosen->format != AV_PIX_FMT_NONE && takes_format(chosen->codec, chosen->format))
        return PXF_OK;
    enum AVPixelFormat usable[MAX_FORMATS];
    size_t count = 0;
    for (const enum AVPixelFormat *list = pxf_av_abilities_of(chosen->codec).pixel_formats;
         !asked && list && *list != AV_PIX_FMT_NONE && count + 1 < MAX_FORMATS; list++)
        if (takes_format(chosen->codec, *list))
            usable[count++] = *list;
    usable[count] = AV_PIX_FMT_NONE;
    if (count == 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the encoder %s does not take %s pixels",
                        chosen->codec->name, asked ? asked : "the host's");
    bool alpha = pxf_layout_describe(chosen->writer->shape.layout)->alpha;
    chosen->format = avcodec_find_best_pix_fmt_of_list(usable, chosen->format, alpha, NULL);
    return PXF_OK;
}

/* Frames go as they are if the encoder would have had their format anyway, or was chosen for them.
 */
static void choose_verbatim(codec_choice *chosen)
{
    pxf_frame_writer *writer = chosen->writer;
    if (!chosen->decoded)
        return;
    bool free_choice =
        (writer->options.codec || writer->encoding.lossless) &&
        chosen->codec->id != AV_CODEC_ID_RAWVIDEO && chosen->codec->id != AV_CODEC_ID_MJPEG &&
        !writer->encoding.subsampling && !(writer->depth_asked && writer->shape.type == PXF_U8) &&
        !pxf_encoder_option(writer, "pix_fmt") && !pxf_encoder_option(writer, "pixel_format");
    enum AVPixelFormat holding = holding_format(chosen->codec, chosen->decoded->format);
    writer->verbatim = holding != AV_PIX_FMT_NONE && (free_choice || holding == chosen->format);
    if (writer->verbatim)
        chosen->format = holding;
}

/* --- Tags and times --- */

static bool is_lossless(const codec_choice *chosen)
{
    if (chosen->format == AV_PIX_FMT_PAL8)
        return false;
    return chosen->writer->encoding.lossless
               ? pxf_encoder_can_be_lossless(chosen->codec)
               : pxf_av_stored_format(chosen->format, chosen->codec->id).lossless;
}

static bool codec_among(const codec_choice *chosen, const char *codecs)
{
    return pxf_word_listed(codecs, avcodec_get_name(chosen->codec->id));
}

static bool tells_range(const codec_choice *chosen)
{
    return codec_among(chosen, "h264 hevc vp9 av1") ||
           pxf_word_listed("matroska webm", chosen->muxer->name);
}

static bool tells_matrix(const codec_choice *chosen)
{
    return tells_range(chosen) || codec_among(chosen, "mpeg2video prores") ||
           pxf_word_listed("mp4 mov", chosen->muxer->name);
}

static void set_colours(const codec_choice *chosen, AVCodecContext *encoder)
{
    const pxf_image *shape = &chosen->writer->shape;
    const pxf_video *source = chosen->writer->options.source;
    const pxf_demuxer *demuxer = pxf_demuxer_of(source);
    encoder->color_primaries = (enum AVColorPrimaries)chosen->writer->primaries;
    encoder->color_trc = (enum AVColorTransferCharacteristic)chosen->writer->transfer;
    if (chosen->decoded && chosen->writer->verbatim) {
        const AVFrame *decoded = chosen->decoded;
        pxf_image from = pxf_av_shape_of(decoded), to = {.height = shape->height};
        bool guessed_otherwise = decoded->colorspace == AVCOL_SPC_UNSPECIFIED &&
                                 pxf_av_format_is_yuv(chosen->format) &&
                                 pxf_image_matrix(&from) != pxf_image_matrix(&to);
        encoder->colorspace =
            guessed_otherwise ? pxf_av_matrix(pxf_image_matrix(&from)) : decoded->colorspace;
        encoder->color_range = decoded->color_range;
        encoder->chroma_sample_location = decoded->chroma_location;
        return;
    }
    if (!pxf_av_format_is_yuv(chosen->format)) {
        encoder->color_range = AVCOL_RANGE_JPEG;
        if (av_pix_fmt_desc_get(chosen->format)->flags & AV_PIX_FMT_FLAG_RGB)
            encoder->colorspace = AVCOL_SPC_RGB;
        return;
    }
    bool jpeg = pxf_av_format_is_jpeg(chosen->format);
    /* Codes are converted to what players will assume, unless they are to be kept. */
    bool keeps_codes = is_lossless(chosen);
    bool full = jpeg || (shape->range == PXF_RANGE_FULL && (keeps_codes || tells_range(chosen)));
    encoder->color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    encoder->chroma_sample_location = jpeg ? AVCHROMA_LOC_CENTER : pxf_av_site(shape->site);

    /* Untagged stays untagged, as long as players would guess the same as before. */
    bool same_guess = source && pxf_layout_describe(source->info.shape.layout)->yuv &&
                      source->info.shape.width == shape->width &&
                      source->info.shape.height == shape->height;
    pxf_yuv_matrix matrix = same_guess ? shape->matrix : pxf_image_matrix(shape);
    encoder->colorspace =
        pxf_av_matrix(keeps_codes || tells_matrix(chosen) ? matrix : PXF_MATRIX_AUTO);
    bool other_601 = demuxer && demuxer->first->colorspace == AVCOL_SPC_BT470BG;
    if (jpeg || encoder->codec_id == AV_CODEC_ID_VP8 ||
        (encoder->colorspace == AVCOL_SPC_SMPTE170M && other_601))
        encoder->colorspace = AVCOL_SPC_BT470BG;
}

static void set_clock(const codec_choice *chosen, AVCodecContext *encoder)
{
    const pxf_video *source = chosen->writer->options.source;
    /* Frames at a new rate are off the source's clock. */
    const bool retimed = source && pxf_ratio_known(source->new_rate);
    const pxf_demuxer *demuxer = retimed ? NULL : pxf_demuxer_of(source);
    const AVRational *rates = pxf_av_abilities_of(chosen->codec).frame_rates;
    AVRational rate = pxf_av_ratio(chosen->writer->options.rate);
    bool counts_frames = rates || pxf_word_listed("avi mxf ogv", chosen->muxer->name);
    if (counts_frames && demuxer) { /* then every frame of uneven video needs a tick of its own */
        AVRational base = av_guess_frame_rate(NULL, demuxer->stream, NULL);
        rate = base.den > 0 && av_cmp_q(base, rate) > 0 && av_q2d(base) <= 240 ? base : rate;
    }
    bool uneven = source && source->uneven;
    if (counts_frames && uneven)
        rate = pxf_ratio_value(source->clock) <= 240 ? pxf_av_ratio(source->clock)
                                                     : (AVRational){100, 1};
    if (uneven) /* containers measure durations in the order of decoding */
        encoder->max_b_frames = 0;
    if (rates)
        rate = rates[av_find_nearest_q_idx(rate, rates)];
    encoder->framerate = rate;
    encoder->time_base = av_inv_q(uneven && !counts_frames ? pxf_av_ratio(source->clock) : rate);
    if (counts_frames || (source && !pxf_demuxer_of(source)))
        return;
    /* A caller's frames may come at any times: the ticks divide the nominal frame finely. */
    int parts = PXF_MAX(1, 60000 / rate.num);
    encoder->time_base =
        demuxer ? demuxer->stream->time_base : (AVRational){rate.den, rate.num * parts};
    if (demuxer && demuxer->capture)
        encoder->time_base = (AVRational){1, 60000};
    if (encoder->codec_id == AV_CODEC_ID_MPEG4 && encoder->time_base.den > MPEG4_MAX_TICKS)
        encoder->time_base = (AVRational){1, 60000};
}

static bool codes_fields(const codec_choice *chosen)
{
    return pxf_word_listed("libx264 mpeg2video prores prores_ks dnxhd", chosen->codec->name);
}

static void set_fields(const codec_choice *chosen, AVCodecContext *encoder)
{
    pxf_fields fields = chosen->writer->fields;
    encoder->field_order = AV_FIELD_PROGRESSIVE;
    if (fields == PXF_PROGRESSIVE)
        return;
    encoder->field_order = fields == PXF_TOP_FIRST ? AV_FIELD_TT : AV_FIELD_BB;
    if (codes_fields(chosen))
        encoder->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

void pxf_encoder_tag_frame(const AVCodecContext *encoder, AVFrame *frame)
{
    frame->format = encoder->pix_fmt;
    frame->width = encoder->width;
    frame->height = encoder->height;
    frame->colorspace = encoder->colorspace;
    frame->color_range = encoder->color_range;
    frame->color_primaries = encoder->color_primaries;
    frame->color_trc = encoder->color_trc;
    frame->chroma_location = encoder->chroma_sample_location;
    frame->sample_aspect_ratio = encoder->sample_aspect_ratio;
    frame->quality = encoder->global_quality;
    pxf_av_set_frame_fields(frame, encoder->field_order == AV_FIELD_TT   ? PXF_TOP_FIRST
                                   : encoder->field_order == AV_FIELD_BB ? PXF_BOTTOM_FIRST
                                                                         : PXF_PROGRESSIVE);
}

/* --- Opening --- */

static void configure(const codec_choice *chosen, int width, int height, AVCodecContext *encoder)
{
    const pxf_frame_writer *writer = chosen->writer;
    encoder->width = width;
    encoder->height = height;
    encoder->pix_fmt = chosen->format;
    encoder->sample_aspect_ratio = pxf_av_ratio(writer->aspect);
    encoder->thread_count = PXF_MIN(writer->threads, MAX_THREADS);
    if (chosen->muxer->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    set_colours(chosen, encoder);
    set_clock(chosen, encoder);
    set_fields(chosen, encoder);
}

static pxf_status open_at(const codec_choice *chosen, int width, int height,
                          AVCodecContext **encoder, pxf_error *error)
{
    const pxf_frame_writer *writer = chosen->writer;
    avcodec_free_context(encoder);
    *encoder = pxf_av_codec_alloc(chosen->codec);
    if (!*encoder)
        return pxf_fail_memory(error, "an encoder");
    configure(chosen, width, height, *encoder);
    AVDictionary *settings = NULL;
    pxf_status status = pxf_encoder_settings(writer, *encoder, &settings, error);
    pxf_av_forget();
    int code = status == PXF_OK ? avcodec_open2(*encoder, chosen->codec, &settings) : 0;
    bool user_chose = writer->options.encoder_options && writer->options.encoder_options[0];
    if (code < 0)
        status = pxf_av_fail(
            error, user_chose ? PXF_ERROR_ARGUMENT : PXF_ERROR_FORMAT, code,
            "%s: the encoder %s refuses %dx%d %s%s", writer->name, chosen->codec->name, width,
            height, av_get_pix_fmt_name(chosen->format), user_chose ? " with these options" : "");
    for (const AVDictionaryEntry *unused = NULL;
         status == PXF_OK && (unused = av_dict_get(settings, "", unused, AV_DICT_IGNORE_SUFFIX));)
        if (pxf_encoder_option(writer, unused->key))
            status = pxf_fail(error, PXF_ERROR_ARGUMENT,
                              "the encoder %s has no option \"%s\": see `ffmpeg -h encoder=%s`",
                              chosen->codec->name, unused->key, chosen->codec->name);
    av_dict_free(&settings);
    return status;
}

/* Encoders do not say which sizes they take, so the picture grows until one is accepted. */
static pxf_status open_padded(const codec_choice *chosen, AVCodecContext **encoder,
                              pxf_error *error)
{
    static const struct {
        int multiple, least;
    } attempts[] = {{1, 1}, {2, 2}, {4, 4}, {2, 16}, {8, 16}, {16, 16}, {8, 64}};
    const pxf_image *shape = &chosen->writer->shape;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(chosen->format);
    /* These cannot store half a chroma sample, though some of their encoders crop it silently. */
    bool whole_chroma = pxf_word_listed("h264 hevc", avcodec_get_name(chosen->codec->id));
    int unit_x = whole_chroma ? 1 << format->log2_chroma_w : 1;
    int unit_y = whole_chroma ? 1 << format->log2_chroma_h : 1;
    int last_width = 0, last_height = 0;
    pxf_status status = PXF_OK;
    for (size_t i = 0; i < PXF_COUNT(attempts); i++) {
        int multiple = attempts[i].multiple, least = attempts[i].least;
        int width = FFALIGN(PXF_MAX(shape->width, least), PXF_MAX(multiple, unit_x));
        int height = FFALIGN(PXF_MAX(shape->height, least), PXF_MAX(multiple, unit_y));
        if (width == last_width && height == last_height)
            continue;
        pxf_status attempt = open_at(chosen, width, height, encoder, last_width ? NULL : error);
        if (attempt == PXF_OK)
            return PXF_OK;
        status = last_width ? status : attempt;
        last_width = width;
        last_height = height;
    }
    return status;
}

/* The tags of the picture, which are in the bit stream or the container as each allows. */
static void mark_tags(const codec_choice *chosen, const AVCodecContext *encoder)
{
    pxf_frame_writer *writer = chosen->writer;
    const char *muxer = chosen->muxer->name;
    const bool known = writer->transfer != PXF_UNTAGGED ||
                       !pxf_recoding_changes_curve(&writer->encoding.change.recoding);
    if (known && (codec_among(chosen, "h264 hevc av1 mpeg2video prores") ||
                  pxf_word_listed("matroska webm mp4 mov", muxer)))
        pxf_inventory_settle(&writer->inventory, PXF_PART_CICP, PXF_PART_KEPT);
    if (codec_among(chosen, "h264 hevc mpeg2video mpeg4 theora mjpeg") ||
        pxf_word_listed("matroska webm mp4 mov 3gp avi nut asf mxf", muxer))
        pxf_writer_keeps(writer, PXF_HOME_ASPECT);
    if (codes_fields(chosen) || codec_among(chosen, "ffv1") ||
        pxf_word_listed("matroska webm mov", muxer))
        pxf_writer_keeps(writer, PXF_HOME_FIELDS);
    if (!writer->stored.yuv || pxf_av_format_is_jpeg(chosen->format) ||
        !(writer->stored.lossless || writer->verbatim))
        return;
    const pxf_image untagged = {.height = encoder->height};
    const pxf_part tag = {.kind = PXF_PART_TAG};
    enum AVColorSpace matrix =
        encoder->colorspace == AVCOL_SPC_BT470BG ? AVCOL_SPC_SMPTE170M : encoder->colorspace;
    if (encoder->color_range == AVCOL_RANGE_JPEG && !tells_range(chosen))
        pxf_inventory_add(&writer->inventory, &writer->arena, tag, "the tag for full range");
    if (matrix != AVCOL_SPC_UNSPECIFIED && matrix != pxf_av_matrix(pxf_image_matrix(&untagged)) &&
        !tells_matrix(chosen))
        pxf_inventory_add(&writer->inventory, &writer->arena, tag, "the colour matrix");
}

static void report(const codec_choice *chosen, const AVCodecContext *encoder,
                   const pxf_image *wanted)
{
    const pxf_frame_writer *writer = chosen->writer;
    const pxf_log *log = &writer->options.log;
    const char *pixels = av_get_pix_fmt_name(chosen->format);
    pxf_event event = {.kind = PXF_EVENT_ENCODER_CHOSEN, .name = chosen->codec->name};
    pxf_event_send(&writer->options.listener, log, event, "%s: encoding %s with %s", writer->name,
                   pixels, event.name);
    if (encoder->width != wanted->width || encoder->height != wanted->height)
        pxf_log_write(log, PXF_LOG_NOTICE,
                      "%s: %s cannot hold %dx%d, so the edges are repeated to make %dx%d",
                      writer->name, avcodec_get_name(encoder->codec_id), wanted->width,
                      wanted->height, encoder->width, encoder->height);
}

pxf_status pxf_av_find_depth(pxf_frame_writer *writer, int32_t *depth, pxf_error *error)
{
    codec_choice chosen = {.writer = writer,
                           .muxer = av_guess_format(writer->container->muxer, NULL, NULL)};
    if (!chosen.muxer)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s: this FFmpeg cannot write %s",
                        writer->name, writer->container->muxer);
    PXF_TRY(choose_codec(&chosen, error));
    PXF_TRY(choose_format(&chosen, error));
    *depth = pxf_av_stored_format(chosen.format, chosen.codec->id).depth;
    return PXF_OK;
}

pxf_status pxf_encoder_open(pxf_frame_writer *writer, const AVOutputFormat *muxer,
                            AVCodecContext **encoder, pxf_error *error)
{
    codec_choice chosen = {.writer = writer, .muxer = muxer};
    const pxf_demuxer *demuxer = pxf_demuxer_of(writer->options.source);
    if (demuxer && !demuxer->capture && !demuxer->video->lookahead &&
        !pxf_av_shape_is_exact(demuxer->first) &&
        pxf_av_format_holds(demuxer->first->format, demuxer->first->format) &&
        pxf_verbatim_possible(writer, demuxer->first))
        chosen.decoded = demuxer->first;
    PXF_TRY(choose_codec(&chosen, error));
    PXF_TRY(choose_format(&chosen, error));
    choose_verbatim(&chosen);
    PXF_TRY(open_padded(&chosen, encoder, error));
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return pxf_fail_memory(error, "a frame");
    pxf_encoder_tag_frame(*encoder, frame);
    pxf_image wanted = writer->shape;
    writer->shape = pxf_av_shape_of(frame);
    av_frame_free(&frame);
    if (chosen.format == AV_PIX_FMT_PAL8) /* our palettes are opaque */
        writer->shape.layout = PXF_RGB;
    if (pxf_layout_describe(writer->shape.layout)->yuv && writer->shape.matrix == PXF_MATRIX_AUTO &&
        (*encoder)->height != wanted.height) /* readers will guess by the padded height */
        writer->shape.matrix = pxf_image_matrix(&writer->shape);
    writer->shape.width = wanted.width;
    writer->shape.height = wanted.height;
    writer->stored = pxf_av_stored_format(chosen.format, chosen.codec->id);
    writer->stored.lossless = is_lossless(&chosen);
    writer->deeper_if_asked = writer->stored.depth == 8 && !wants_depth(writer) &&
                              takes_format(chosen.codec, AV_PIX_FMT_YUV420P10);
    mark_tags(&chosen, *encoder);
    report(&chosen, *encoder, &wanted);
    return PXF_OK;
}

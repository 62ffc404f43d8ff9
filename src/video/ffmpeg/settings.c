/* Quality, speed and HDR metadata, in each encoder's own terms. */
#include "video/ffmpeg/encoder.h"

#include "video/ffmpeg/contents.h"
#include "video/ffmpeg/pixels.h"

#include <libavutil/mastering_display_metadata.h>
#include <libavutil/stereo3d.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct tuning {
    const char *encoder;
    int crf_at_0, crf_at_100;
    const char *speed, *live_speed; /* "key=value" words */
} tunings[] = {
    {"libx264", 51, 14, "preset=veryfast", "preset=superfast"},
    {"libx264rgb", 51, 14, "preset=veryfast", "preset=superfast"},
    {"libx265", 51, 17, "preset=veryfast", "preset=ultrafast"},
    {"libvpx-vp9", 63, 20, "cpu-used=4 row-mt=1", "deadline=realtime cpu-used=8 row-mt=1"},
    {"libvpx", 63, 4, "cpu-used=4 auto-alt-ref=0", "deadline=realtime cpu-used=8"},
    {"libaom-av1", 63, 20, "cpu-used=6 row-mt=1", "usage=realtime cpu-used=8 row-mt=1"},
    {"libsvtav1", 63, 22, "preset=9", "preset=12"},
};

const char *pxf_encoder_option(const pxf_frame_writer *writer, const char *key)
{
    const char *value = NULL;
    size_t length = strlen(key);
    for (const char *const *option = writer->options.encoder_options; option && *option; option++)
        if (strncmp(*option, key, length) == 0 && (*option)[length] == '=')
            value = *option + length + 1;
    return value;
}

static const struct tuning *tuning_of(const AVCodec *codec)
{
    for (size_t i = 0; i < PXF_COUNT(tunings); i++)
        if (strcmp(tunings[i].encoder, codec->name) == 0)
            return &tunings[i];
    return NULL;
}

static bool user_sets_rate(const pxf_frame_writer *writer)
{
    static const char *const keys[] = {"b", "crf", "qp", "cq", "global_quality", "lossless"};
    for (size_t i = 0; i < PXF_COUNT(keys); i++)
        if (pxf_encoder_option(writer, keys[i]))
            return true;
    return false;
}

static int between(double at_0, double at_100, int quality)
{
    return (int)lround(at_0 + (at_100 - at_0) * quality / 100);
}

static void set_quality(const pxf_frame_writer *writer, AVCodecContext *encoder,
                        AVDictionary **settings)
{
    int quality = writer->options.quality ? writer->options.quality : PXF_DEFAULT_QUALITY;
    const struct tuning *tuning = tuning_of(encoder->codec);
    const char *name = encoder->codec->name;
    if (tuning) {
        av_dict_set_int(settings, "crf", between(tuning->crf_at_0, tuning->crf_at_100, quality), 0);
        encoder->bit_rate = 0;
        if (encoder->codec_id != AV_CODEC_ID_VP8) /* which takes the bit rate as a ceiling */
            return;
    } else if (pxf_word_listed("mpeg1video mpeg2video mpeg4 libxvid msmpeg4 msmpeg4v2 wmv1 wmv2 "
                               "flv h263 h263p mjpeg libtheora",
                               name)) {
        bool theora = encoder->codec_id == AV_CODEC_ID_THEORA;
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        encoder->global_quality = between(theora ? 0 : 24, theora ? 10 : 0, quality) * FF_QP2LAMBDA;
        encoder->global_quality = PXF_MAX(encoder->global_quality, FF_QP2LAMBDA);
        return;
    }
    double bits_per_pixel = 0.02 * pow(16, quality / 100.0);
    double pixel_rate = (double)encoder->width * encoder->height * av_q2d(encoder->framerate);
    encoder->bit_rate = (int64_t)fmin(fmax(bits_per_pixel * pixel_rate, 2e5), INT32_MAX);
}

static int set_pair(AVDictionary **settings, const char *pair)
{
    char key[128];
    size_t length = strcspn(pair, "=");
    if (length == 0 || length >= sizeof key || !pair[length])
        return AVERROR(EINVAL);
    snprintf(key, sizeof key, "%.*s", (int)length, pair);
    bool ours = strcmp(key, "pix_fmt") == 0 || strcmp(key, "pixel_format") == 0;
    return ours ? 0 : av_dict_set(settings, key, pair + length + 1, 0);
}

/* --- What goes into the one string of parameters that x264 and x265 parse themselves --- */

static bool is_x264(const AVCodec *codec)
{
    return pxf_word_listed("libx264 libx264rgb", codec->name);
}

static bool is_x265(const AVCodec *codec)
{
    return strcmp(codec->name, "libx265") == 0;
}

static void add_parameter(const AVCodec *codec, AVDictionary **settings, const char *pair)
{
    const char *key = is_x265(codec) ? "x265-params" : "x264-params";
    if (av_dict_get(*settings, key, NULL, 0))
        av_dict_set(settings, key, ":", AV_DICT_APPEND);
    av_dict_set(settings, key, pair, AV_DICT_APPEND);
}

static long in_units(AVRational value, double units)
{
    return lround(fmin(fmax(av_q2d(value) * units, 0), INT32_MAX));
}

static void describe_display(const pxf_part *part, const AVCodec *codec, char *text, size_t room)
{
    enum { CHROMATICITY = 50000, LUMINANCE = 10000 }; /* units in 1, and in a candela */
    const AVMasteringDisplayMetadata *display = (const void *)part->data.data;
    if (!display->has_primaries || !display->has_luminance)
        return;
    long at[4][2];
    for (int i = 0; i < 8; i++)
        at[i / 2][i % 2] =
            in_units(i < 6 ? display->display_primaries[i / 2][i % 2] : display->white_point[i % 2],
                     CHROMATICITY);
    snprintf(text, room, "%s=G(%ld,%ld)B(%ld,%ld)R(%ld,%ld)WP(%ld,%ld)L(%ld,%ld)",
             is_x265(codec) ? "master-display" : "mastering-display", at[1][0], at[1][1], at[2][0],
             at[2][1], at[0][0], at[0][1], at[3][0], at[3][1],
             in_units(display->max_luminance, LUMINANCE),
             in_units(display->min_luminance, LUMINANCE));
}

static void describe_light(const pxf_part *part, const AVCodec *codec, char *text, size_t room)
{
    const AVContentLightMetadata *light = (const void *)part->data.data;
    snprintf(text, room, "%s=%u,%u", is_x265(codec) ? "max-cll" : "cll", light->MaxCLL,
             light->MaxFALL);
}

static void describe_packing(const pxf_part *part, const AVCodec *codec, char *text, size_t room)
{
    const AVStereo3D *stereo = (const void *)part->data.data;
    if (is_x264(codec) && !stereo->flags &&
        (stereo->type == AV_STEREO3D_SIDEBYSIDE || stereo->type == AV_STEREO3D_TOPBOTTOM))
        snprintf(text, room, "frame-packing=%d", stereo->type == AV_STEREO3D_SIDEBYSIDE ? 3 : 4);
}

/* Players look for these in the bit stream, and most containers have no other place for them. */
static void set_side_data(const pxf_frame_writer *writer, const AVCodec *codec,
                          AVDictionary **settings)
{
    static const struct {
        enum AVPacketSideDataType type;
        void (*describe)(const pxf_part *part, const AVCodec *codec, char *text, size_t room);
    } kinds[] = {{AV_PKT_DATA_MASTERING_DISPLAY_METADATA, describe_display},
                 {AV_PKT_DATA_CONTENT_LIGHT_LEVEL, describe_light},
                 {AV_PKT_DATA_STEREO3D, describe_packing}};
    for (size_t i = 0; (is_x264(codec) || is_x265(codec)) && i < PXF_COUNT(kinds); i++) {
        pxf_part *part = pxf_side_data_find(writer, kinds[i].type);
        char text[256] = "";
        if (part)
            kinds[i].describe(part, codec, text, sizeof text);
        if (part && text[0]) {
            add_parameter(codec, settings, text);
            part->fate = PXF_PART_KEPT;
        }
    }
}

bool pxf_encoder_can_be_lossless(const AVCodec *codec)
{
    return is_x264(codec) || is_x265(codec) || strcmp(codec->name, "libvpx-vp9") == 0 ||
           pxf_av_stored_format(AV_PIX_FMT_GRAY8, codec->id).lossless;
}

static void set_lossless(const AVCodec *codec, AVDictionary **settings)
{
    if (is_x265(codec))
        add_parameter(codec, settings, "lossless=1");
    else if (pxf_encoder_can_be_lossless(codec) && tuning_of(codec))
        set_pair(settings, is_x264(codec) ? "qp=0" : "lossless=1");
}

bool pxf_encoder_takes_captions(AVCodecContext *encoder)
{
    int64_t takes = 0;
    return av_opt_get_int(encoder, "a53cc", AV_OPT_SEARCH_CHILDREN, &takes) >= 0 && takes;
}

pxf_status pxf_encoder_settings(const pxf_frame_writer *writer, AVCodecContext *encoder,
                                AVDictionary **settings, pxf_error *error)
{
    const struct tuning *tuning = tuning_of(encoder->codec);
    const pxf_video *source = writer->options.source;
    bool live = source && source->info.kind == PXF_VIDEO_CAMERA;
    char word[PXF_WORD_BYTES];
    for (const char *rest = !tuning ? NULL
                            : live  ? tuning->live_speed
                                    : tuning->speed;
         (rest = pxf_next_word(rest, word));)
        set_pair(settings, word);
    if (writer->encoding.lossless && user_sets_rate(writer))
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "%s does not go with an encoder option for the rate",
                        pxf_option_spelling(writer->options.option_names, "lossless"));
    /* FFmpeg finds what has changed by comparing indices, even those of different palettes. */
    if (encoder->pix_fmt == AV_PIX_FMT_PAL8)
        set_pair(settings, "gifflags=0");
    av_opt_set_int(encoder, "a53cc", 1, AV_OPT_SEARCH_CHILDREN); /* if it has that */
    if (!user_sets_rate(writer) && !writer->encoding.lossless)
        set_quality(writer, encoder, settings);
    else
        encoder->bit_rate = tuning ? 0 : encoder->bit_rate;
    if (pxf_encoder_option(writer, "global_quality"))
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
    for (const char *const *option = writer->options.encoder_options; option && *option; option++)
        if (set_pair(settings, *option) < 0)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the encoder option \"%s\" must have the form key=value", *option);
    if (writer->encoding.lossless)
        set_lossless(encoder->codec, settings);
    set_side_data(writer, encoder->codec, settings);
    /* FFmpeg tells x264 only with the first frame, by when the picture timing says top first. */
    if (is_x264(encoder->codec) && encoder->field_order == AV_FIELD_BB)
        add_parameter(encoder->codec, settings, "bff=1");
    if (is_x265(encoder->codec)) /* it prints by itself */
        add_parameter(encoder->codec, settings, "log-level=none");
    return PXF_OK;
}

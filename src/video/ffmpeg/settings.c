/* Quality and speed, in each encoder's own terms. */
#include "video/ffmpeg/encoder.h"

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
    if (!user_sets_rate(writer))
        set_quality(writer, encoder, settings);
    else
        encoder->bit_rate = tuning ? 0 : encoder->bit_rate;
    if (pxf_encoder_option(writer, "global_quality"))
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
    for (const char *const *option = writer->options.encoder_options; option && *option; option++)
        if (set_pair(settings, *option) < 0)
            return pxf_fail(error, PXF_ERROR_ARGUMENT,
                            "the encoder option \"%s\" must have the form key=value", *option);
    if (strcmp(encoder->codec->name, "libx265") == 0) { /* it prints by itself */
        bool others = av_dict_get(*settings, "x265-params", NULL, 0);
        av_dict_set(settings, "x265-params", others ? ":log-level=none" : "log-level=none",
                    AV_DICT_APPEND);
    }
    return PXF_OK;
}

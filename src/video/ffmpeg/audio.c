/* Audio from one codec to another. */
#include "video/ffmpeg/tracks.h"

#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
#include <stdlib.h>
#include <string.h>

enum { BITS_PER_CHANNEL = 96000, ANY_FRAME_SIZE = 1024 };

typedef struct pxf_resampler {
    SwrContext *context;
    AVAudioFifo *samples; /* that wait to fill one of the encoder's frames */
    AVFrame *decoded, *frame;
    int64_t time; /* of the first of them, in samples */
} pxf_resampler;

void pxf_resampler_free(pxf_resampler *resampler)
{
    if (!resampler)
        return;
    swr_free(&resampler->context);
    av_audio_fifo_free(resampler->samples);
    av_frame_free(&resampler->decoded);
    av_frame_free(&resampler->frame);
    free(resampler);
}

static int reset_frame(const pxf_track *track)
{
    AVFrame *frame = track->resampler->frame;
    av_frame_unref(frame);
    frame->format = track->encoder->sample_fmt;
    frame->sample_rate = track->encoder->sample_rate;
    return av_channel_layout_copy(&frame->ch_layout, &track->encoder->ch_layout);
}

static int encode(pxf_track *track, const AVFrame *frame)
{
    PXF_AV_TRY(avcodec_send_frame(track->encoder, frame));
    int code;
    while ((code = avcodec_receive_packet(track->encoder, track->encoded)) >= 0)
        PXF_AV_TRY(pxf_track_put(track, track->encoded, track->encoder->time_base));
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

/* Drops the samples before the span, and returns how many of the others lie within it. */
static int count_wanted(pxf_track *track)
{
    pxf_resampler *resampler = track->resampler;
    const pxf_av_span span = track->owner->span;
    const AVRational sample = track->encoder->time_base;
    int64_t waiting = av_audio_fifo_size(resampler->samples);
    if (waiting && span.start > INT64_MIN) {
        const int64_t early = av_rescale_q(span.start, AV_TIME_BASE_Q, sample) - resampler->time;
        const int dropped = (int)av_clip64(early, 0, waiting);
        av_audio_fifo_drain(resampler->samples, dropped);
        resampler->time += dropped;
        waiting -= dropped;
    }
    if (waiting && span.end < INT64_MAX)
        waiting =
            av_clip64(av_rescale_q(span.end, AV_TIME_BASE_Q, sample) - resampler->time, 0, waiting);
    return (int)waiting;
}

static int encode_waiting(pxf_track *track, bool all)
{
    pxf_resampler *resampler = track->resampler;
    AVFrame *frame = resampler->frame;
    int size = track->encoder->frame_size ? track->encoder->frame_size : ANY_FRAME_SIZE;
    for (int waiting; (waiting = count_wanted(track)) >= (all ? 1 : size);) {
        PXF_AV_TRY(reset_frame(track));
        frame->nb_samples = PXF_MIN(waiting, size);
        PXF_AV_TRY(av_frame_get_buffer(frame, 0));
        PXF_AV_TRY(av_audio_fifo_read(resampler->samples, (void **)frame->extended_data,
                                      frame->nb_samples));
        frame->pts = resampler->time;
        resampler->time += frame->nb_samples;
        PXF_AV_TRY(encode(track, frame));
    }
    return 0;
}

/* NULL takes what the resampler still holds. */
static int resample(pxf_track *track, const AVFrame *decoded)
{
    pxf_resampler *resampler = track->resampler;
    AVFrame *frame = resampler->frame;
    PXF_AV_TRY(reset_frame(track));
    int code = swr_convert_frame(resampler->context, frame, decoded);
    if (code == AVERROR_INPUT_CHANGED) {
        swr_close(resampler->context);
        code = swr_convert_frame(resampler->context, frame, decoded);
    }
    PXF_AV_TRY(code);
    return frame->nb_samples ? av_audio_fifo_write(resampler->samples,
                                                   (void **)frame->extended_data, frame->nb_samples)
                             : 0;
}

/* Samples follow one another, except across a gap that the ear would notice. */
static void follow_clock(pxf_track *track, const AVFrame *decoded)
{
    pxf_resampler *resampler = track->resampler;
    if (decoded->pts == AV_NOPTS_VALUE) {
        resampler->time = resampler->time == AV_NOPTS_VALUE ? 0 : resampler->time;
        return;
    }
    int64_t time = av_rescale_q(decoded->pts, track->from_base, track->encoder->time_base) -
                   av_audio_fifo_size(resampler->samples);
    if (resampler->time == AV_NOPTS_VALUE ||
        time > resampler->time + track->encoder->sample_rate / 20)
        resampler->time = time;
}

static void name_channels(AVChannelLayout *layout)
{
    if (layout->order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(layout, layout->nb_channels);
}

static int convert(pxf_track *track, const AVPacket *packet)
{
    AVFrame *decoded = track->resampler->decoded;
    track->owner->damaged += avcodec_send_packet(track->decoder, packet) < 0;
    while (avcodec_receive_frame(track->decoder, decoded) >= 0) {
        name_channels(&decoded->ch_layout);
        follow_clock(track, decoded);
        PXF_AV_TRY(resample(track, decoded));
        PXF_AV_TRY(encode_waiting(track, false));
    }
    if (packet)
        return 0;
    if (swr_is_initialized(track->resampler->context))
        PXF_AV_TRY(resample(track, NULL));
    PXF_AV_TRY(encode_waiting(track, true));
    return encode(track, NULL);
}

/* The lowest that loses nothing, or else the highest. */
static int nearest_rate(const int *rates, int wanted)
{
    int best = 0;
    for (; rates && *rates; rates++)
        if (best < wanted ? *rates > best : *rates >= wanted && *rates < best)
            best = *rates;
    return best ? best : wanted;
}

static int open_encoder(pxf_track *track, const AVCodec *codec, int channels)
{
    pxf_av_abilities abilities = pxf_av_abilities_of(codec);
    avcodec_free_context(&track->encoder);
    AVCodecContext *encoder = track->encoder = pxf_av_codec_alloc(codec);
    if (!encoder)
        return AVERROR(ENOMEM);
    bool broadcast = strcmp(track->muxer->oformat->name, "mxf") == 0;
    av_channel_layout_default(&encoder->ch_layout, channels);
    encoder->sample_fmt = abilities.sample_formats ? *abilities.sample_formats : AV_SAMPLE_FMT_S16;
    encoder->sample_rate =
        nearest_rate(abilities.sample_rates, broadcast ? 48000 : track->decoder->sample_rate);
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    encoder->bit_rate = (int64_t)BITS_PER_CHANNEL * channels;
    if (codec->id == AV_CODEC_ID_VORBIS) { /* it refuses bit rates that do not suit the rate */
        encoder->flags |= AV_CODEC_FLAG_QSCALE;
        encoder->global_quality = 6 * FF_QP2LAMBDA;
    }
    if (track->muxer->oformat->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return avcodec_open2(encoder, codec, NULL);
}

int pxf_audio_converter_open(pxf_track *track, const AVCodec *codec)
{
    int channels = track->decoder->ch_layout.nb_channels;
    if (channels <= 0 || track->decoder->sample_rate <= 0)
        return AVERROR_INVALIDDATA;
    if (open_encoder(track, codec, channels) < 0)
        PXF_AV_TRY(open_encoder(track, codec, 2));
    pxf_resampler *resampler = track->resampler = calloc(1, sizeof *resampler);
    if (!resampler)
        return AVERROR(ENOMEM);
    resampler->context = swr_alloc();
    resampler->samples = av_audio_fifo_alloc(track->encoder->sample_fmt,
                                             track->encoder->ch_layout.nb_channels, ANY_FRAME_SIZE);
    resampler->decoded = av_frame_alloc();
    resampler->frame = av_frame_alloc();
    resampler->time = AV_NOPTS_VALUE;
    track->convert = convert;
    return resampler->context && resampler->samples && resampler->decoded && resampler->frame
               ? 0
               : AVERROR(ENOMEM);
}

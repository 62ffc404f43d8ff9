/* Text subtitles from one coding to another. */
#include "video/ffmpeg/tracks.h"

#include <string.h>

enum { MAX_SUBTITLE_BYTES = 1 << 16 };

static int encode(pxf_track *track, const AVPacket *from, AVSubtitle *subtitle)
{
    AVPacket *packet = track->encoded;
    PXF_AV_TRY(av_new_packet(packet, MAX_SUBTITLE_BYTES));
    subtitle->start_display_time = 0;
    int size = avcodec_encode_subtitle(track->encoder, packet->data, packet->size, subtitle);
    if (size <= 0) {
        av_packet_unref(packet);
        return size;
    }
    av_shrink_packet(packet, size);
    packet->pts = from->pts;
    packet->duration = from->duration;
    return pxf_track_put(track, packet, track->from_base);
}

static int convert(pxf_track *track, const AVPacket *packet)
{
    AVSubtitle subtitle;
    int got = 0;
    if (!packet)
        return 0;
    int code = avcodec_decode_subtitle2(track->decoder, &subtitle, &got, (AVPacket *)packet);
    track->owner->damaged += code < 0;
    if (code < 0 || !got)
        return 0;
    code = subtitle.num_rects ? encode(track, packet, &subtitle) : 0;
    avsubtitle_free(&subtitle);
    return code;
}

int pxf_subtitle_converter_open(pxf_track *track, const AVCodec *codec)
{
    const AVCodecContext *decoder = track->decoder;
    AVCodecContext *encoder = track->encoder = pxf_av_codec_alloc(codec);
    if (!encoder)
        return AVERROR(ENOMEM);
    encoder->time_base = (AVRational){1, 1000};
    if (decoder->subtitle_header) {
        encoder->subtitle_header = av_mallocz((size_t)decoder->subtitle_header_size + 1);
        if (!encoder->subtitle_header)
            return AVERROR(ENOMEM);
        encoder->subtitle_header_size = decoder->subtitle_header_size;
        memcpy(encoder->subtitle_header, decoder->subtitle_header,
               (size_t)decoder->subtitle_header_size);
    }
    track->convert = convert;
    return avcodec_open2(encoder, codec, NULL);
}

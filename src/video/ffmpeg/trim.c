#include "video/ffmpeg/trim.h"

/* In microseconds: what the decoders of AAC, MP3 and Opus need to settle. */
enum { LEAD_IN = 80000 };

/* Of one sample in all channels; 0 if the sound is coded. */
static int sample_bytes(const AVCodecParameters *coded)
{
    const bool plain = strncmp(avcodec_get_name(coded->codec_id), "pcm_", 4) == 0 &&
                       !strstr(avcodec_get_name(coded->codec_id), "planar");
    return plain && coded->sample_rate > 0
               ? av_get_exact_bits_per_sample(coded->codec_id) / 8 * coded->ch_layout.nb_channels
               : 0;
}

static bool trim_samples(AVPacket *packet, const AVStream *stream, pxf_av_span span, int bytes)
{
    const AVRational sample = {1, stream->codecpar->sample_rate};
    const int64_t own = av_rescale_q(packet->pts, stream->time_base, sample),
                  count = packet->size / bytes;
    const int64_t first = PXF_MAX(own, pxf_av_span_ticks(span.start, sample));
    const int64_t end = PXF_MIN(own + count, pxf_av_span_ticks(span.end, sample));
    if (first >= end)
        return false;
    if (end - first == count)
        return true;
    packet->data += (first - own) * bytes;
    packet->size = (int)(end - first) * bytes;
    packet->pts = av_rescale_q(first, sample, stream->time_base);
    packet->duration = av_rescale_q(end - first, sample, stream->time_base);
    return true;
}

bool pxf_packet_trim(AVPacket *packet, const AVStream *stream, pxf_av_span span, bool leads_in)
{
    /* A damaged file's times may be anything, and sums of these must fit. */
    const int64_t most = INT64_MAX / 4;
    if ((span.start == INT64_MIN && span.end == INT64_MAX) || packet->pts < -most ||
        packet->pts > most || packet->duration < 0 || packet->duration > most)
        return true;
    const AVCodecParameters *coded = stream->codecpar;
    const bool sound = coded->codec_type == AVMEDIA_TYPE_AUDIO;
    const int bytes = sound ? sample_bytes(coded) : 0;
    if (bytes > 0)
        return trim_samples(packet, stream, span, bytes);
    const int64_t start = pxf_av_span_ticks(span.start, stream->time_base);
    const int64_t end =
        PXF_MIN(packet->pts + packet->duration, pxf_av_span_ticks(span.end, stream->time_base));
    if (packet->pts < start) {
        if (sound ? !leads_in || end + pxf_av_span_ticks(LEAD_IN, stream->time_base) <= start
                  : end <= start)
            return false;
        packet->pts = sound ? packet->pts : start;
    }
    packet->duration = end - packet->pts;
    return packet->duration >= 0;
}

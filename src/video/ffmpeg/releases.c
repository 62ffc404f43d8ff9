/* What differs among FFmpeg's releases. */
#include "video/ffmpeg/av.h"

#include <string.h>

int64_t pxf_av_frame_duration(const AVFrame *frame)
{
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame->duration;
#else
    return frame->pkt_duration;
#endif
}

#ifdef AV_FRAME_FLAG_INTERLACED

pxf_fields pxf_av_frame_fields(const AVFrame *frame)
{
    if (!(frame->flags & AV_FRAME_FLAG_INTERLACED))
        return PXF_PROGRESSIVE;
    return frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST ? PXF_TOP_FIRST : PXF_BOTTOM_FIRST;
}

void pxf_av_set_frame_fields(AVFrame *frame, pxf_fields fields)
{
    frame->flags |= (fields != PXF_PROGRESSIVE ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (fields == PXF_TOP_FIRST ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
}

#else

pxf_fields pxf_av_frame_fields(const AVFrame *frame)
{
    if (!frame->interlaced_frame)
        return PXF_PROGRESSIVE;
    return frame->top_field_first ? PXF_TOP_FIRST : PXF_BOTTOM_FIRST;
}

void pxf_av_set_frame_fields(AVFrame *frame, pxf_fields fields)
{
    frame->interlaced_frame = fields != PXF_PROGRESSIVE;
    frame->top_field_first = fields == PXF_TOP_FIRST;
}

#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)

const uint8_t *pxf_av_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                size_t *size)
{
    const AVPacketSideData *found = av_packet_side_data_get(
        stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data, type);
    *size = found ? found->size : 0;
    return found ? found->data : NULL;
}

static uint8_t *new_side_data(AVStream *stream, enum AVPacketSideDataType type, size_t size)
{
    AVPacketSideData *made = av_packet_side_data_new(
        &stream->codecpar->coded_side_data, &stream->codecpar->nb_coded_side_data, type, size, 0);
    return made ? made->data : NULL;
}

#else

const uint8_t *pxf_av_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                size_t *size)
{
    return av_stream_get_side_data(stream, type, size);
}

static uint8_t *new_side_data(AVStream *stream, enum AVPacketSideDataType type, size_t size)
{
    return av_stream_new_side_data(stream, type, size);
}

#endif

int pxf_av_set_side_data(AVStream *stream, enum AVPacketSideDataType type, pxf_blob data)
{
    uint8_t *copy = new_side_data(stream, type, data.size);
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, data.data, data.size);
    return 0;
}

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)

static const void *supported(const AVCodec *codec, enum AVCodecConfig what)
{
    const void *list;
    return avcodec_get_supported_config(NULL, codec, what, 0, &list, NULL) < 0 ? NULL : list;
}

pxf_av_abilities pxf_av_abilities_of(const AVCodec *codec)
{
    return (pxf_av_abilities){supported(codec, AV_CODEC_CONFIG_PIX_FORMAT),
                              supported(codec, AV_CODEC_CONFIG_FRAME_RATE),
                              supported(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT),
                              supported(codec, AV_CODEC_CONFIG_SAMPLE_RATE)};
}

#else

pxf_av_abilities pxf_av_abilities_of(const AVCodec *codec)
{
    return (pxf_av_abilities){codec->pix_fmts, codec->supported_framerates, codec->sample_fmts,
                              codec->supported_samplerates};
}

#endif

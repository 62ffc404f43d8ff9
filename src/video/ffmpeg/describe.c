/* What a container says of its video. */
#include "video/ffmpeg/demuxer.h"

#include <libavutil/display.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void describe_orientation(const AVStream *stream, pxf_video_info *info)
{
    int32_t matrix[9];
    size_t size;
    const uint8_t *data = pxf_av_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, &size);
    if (!data || size < sizeof matrix)
        return;
    memcpy(matrix, data, sizeof matrix);
    info->mirrored = (double)matrix[0] * matrix[4] - (double)matrix[1] * matrix[3] < 0;
    av_display_matrix_flip(matrix, info->mirrored, 0);
    double anticlockwise = av_display_rotation_get(matrix);
    if (!isnan(anticlockwise))
        info->rotation = (int32_t)(lround((360 - anticlockwise) / 90) % 4 * 90);
}

static void describe_container(const AVFormatContext *format, pxf_video_info *info)
{
    const char *name = format->iformat->name; /* such as "mov,mp4,m4a" */
    const AVDictionaryEntry *brand = av_dict_get(format->metadata, "major_brand", NULL, 0);
    if (strstr(name, "mp4") && brand && strncmp(brand->value, "qt", strlen("qt")) != 0)
        name = "mp4";
    snprintf(info->container, sizeof info->container, "%.*s", (int)strcspn(name, ","), name);
}

static void describe_length(const pxf_demuxer *demuxer, pxf_video_info *info)
{
    const AVFormatContext *format = demuxer->format;
    const AVStream *stream = demuxer->stream;
    if (stream->duration > 0)
        info->duration = (double)stream->duration * av_q2d(stream->time_base);
    else if (format->duration > 0)
        info->duration = (double)format->duration / AV_TIME_BASE;
    info->frames = PXF_MAX(stream->nb_frames, 0);
    bool random_access = !format->pb || format->pb->seekable & AVIO_SEEKABLE_NORMAL;
    info->seekable = info->kind != PXF_VIDEO_PIPE && random_access && info->duration > 0 &&
                     !(format->iformat->flags & AVFMT_NOTIMESTAMPS);
}

/* The base rate is exact where frames are evenly spaced; the average is off by rounding. */
static AVRational rate_of(const pxf_demuxer *demuxer)
{
    AVRational average = demuxer->stream->avg_frame_rate;
    AVRational base = av_guess_frame_rate(demuxer->format, demuxer->stream, NULL);
    if (average.num <= 0 || average.den <= 0)
        return base;
    return base.den > 0 && fabs(av_q2d(base) / av_q2d(average) - 1) < 0.0005 ? base : average;
}

void pxf_demuxer_describe(const pxf_demuxer *demuxer)
{
    pxf_video_info *info = &demuxer->video->info;
    describe_container(demuxer->format, info);
    snprintf(info->codec, sizeof info->codec, "%s",
             avcodec_get_name(demuxer->stream->codecpar->codec_id));
    pxf_ratio rate = pxf_ratio_from_av(rate_of(demuxer));
    if (pxf_ratio_known(rate))
        info->rate = rate;
    if (info->kind == PXF_VIDEO_CAMERA)
        return;
    describe_orientation(demuxer->stream, info);
    describe_length(demuxer, info);
    for (int i = 0; i < demuxer->track_count; i++) {
        enum AVMediaType type = demuxer->tracks[i].stream->codecpar->codec_type;
        info->audio_tracks += type == AVMEDIA_TYPE_AUDIO;
        info->subtitle_tracks += type == AVMEDIA_TYPE_SUBTITLE;
    }
}

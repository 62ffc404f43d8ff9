/* Cameras. A thread takes every packet from the driver as it comes, so that none grows old there,
 * and each key frame (for raw and JPEG cameras, each frame) replaces those that nobody has taken.
 */
#include "base/system.h"
#include "video/camera.h"
#include "video/ffmpeg/demuxer.h"
#include "video/ffmpeg/pixels.h"
#include "video/wait.h"

#include <libavutil/avstring.h>
#include <libavutil/time.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MICROSECONDS = 2000, MAX_WAITING = 512 };

/* Silence for so long, and for a few frame times, means that the camera is lost. */
#define PATIENCE_SECONDS 6.0

struct pxf_capture {
    pxf_demuxer *demuxer;
    bool every_frame_is_key;
    double patience;
    pthread_t thread;
    bool running;
    atomic_bool stopping;
    pthread_cond_t arrived;
    /* Under the demuxer's lock. */
    AVFifo *waiting;
    int failure;
};

static pxf_status fail_camera(const pxf_video *video, int code, pxf_error *error)
{
    const char *problem = pxf_camera_problem(AVUNERROR(code));
    if (code == AVERROR(ENOSPC))
        return pxf_fail(error, PXF_ERROR_DEVICE, "%s%s", problem,
                        PXF_ADVICE(video->options.option_names, ": try a smaller {width}"));
    return problem ? pxf_fail(error, PXF_ERROR_DEVICE, "%s", problem)
                   : pxf_av_fail(error, PXF_ERROR_DEVICE, code, "the camera failed");
}

/* With the lock held. Returns FFmpeg's code. */
static int offer(pxf_capture *capture, AVPacket *packet)
{
    pxf_video *video = capture->demuxer->video;
    if (capture->every_frame_is_key || packet->flags & AV_PKT_FLAG_KEY ||
        av_fifo_can_write(capture->waiting) == 0)
        video->dropped += pxf_packets_clear(capture->waiting);
    return pxf_packets_push(capture->waiting, packet);
}

static int wait_for_packet(pxf_capture *capture, AVPacket *packet)
{
    for (double since = pxf_seconds(); !capture->stopping; av_usleep(POLL_MICROSECONDS)) {
        bool overdue = pxf_seconds() - since > capture->patience;
        int code = av_read_frame(capture->demuxer->format, packet);
        if (code >= 0 && packet->size == 0) /* the driver found it damaged */
            av_packet_unref(packet);
        else if (code != AVERROR(EAGAIN) && code != AVERROR_INVALIDDATA)
            return code;
        if (overdue)
            return AVERROR(ETIMEDOUT);
    }
    return AVERROR_EXIT;
}

static void *take_packets(void *argument)
{
    PXF_AV_LISTEN;
    pxf_capture *capture = argument;
    AVPacket *packet = av_packet_alloc();
    for (int code = 0; code >= 0;) {
        code = packet ? wait_for_packet(capture, packet) : AVERROR(ENOMEM);
        pthread_mutex_lock(&capture->demuxer->lock);
        code = code < 0 ? code : offer(capture, packet);
        capture->failure = PXF_MIN(code, 0);
        pthread_cond_signal(&capture->arrived);
        pthread_mutex_unlock(&capture->demuxer->lock);
    }
    av_packet_free(&packet);
    return NULL;
}

/* The decoder passes these on to each raw frame. Compressed frames have tags of their own. */
static void declare_colours(const pxf_video *video, AVCodecParameters *coded)
{
    const pxf_image *declared = &video->frame.image;
    if (coded->codec_id != AV_CODEC_ID_RAWVIDEO || declared->matrix == PXF_MATRIX_AUTO)
        return;
    coded->color_primaries = (enum AVColorPrimaries)video->info.primaries;
    coded->color_trc = (enum AVColorTransferCharacteristic)video->info.transfer;
    if (coded->format == AV_PIX_FMT_NONE || !pxf_av_format_is_yuv(coded->format))
        return;
    coded->color_space = pxf_av_matrix(declared->matrix);
    coded->color_range = declared->range == PXF_RANGE_FULL ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
}

static int open_device(pxf_demuxer *demuxer, const AVInputFormat *driver, const char *device,
                       const pxf_camera_mode *mode)
{
    AVDictionary *options = NULL;
    char text[32];
    if (mode->width > 0) {
        snprintf(text, sizeof text, "%dx%d", mode->width, mode->height);
        av_dict_set(&options, "video_size", text, 0);
    }
    if (pxf_ratio_known(mode->rate)) {
        snprintf(text, sizeof text, "%d/%d", mode->rate.numerator, mode->rate.denominator);
        av_dict_set(&options, "framerate", text, 0);
    }
    if (mode->format[0])
        av_dict_set(&options, "input_format", mode->format, 0);
    /* DirectShow wants the kind of device before its name. */
    bool bare = strcmp(driver->name, "dshow") == 0 && !strchr(device, '=');
    char *url = av_asprintf("%s%s", bare ? "video=" : "", device);
    demuxer->format->flags |= AVFMT_FLAG_NONBLOCK;
    int code = url ? avformat_open_input(&demuxer->format, url, driver, &options) : AVERROR(ENOMEM);
    av_free(url);
    av_dict_free(&options);
    PXF_AV_TRY(code);
    int index = av_find_best_stream(demuxer->format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (index < 0)
        return AVERROR(ENOTTY);
    demuxer->stream = demuxer->format->streams[index];
    declare_colours(demuxer->video, demuxer->stream->codecpar);
    return 0;
}

static void report_mode(const pxf_demuxer *demuxer)
{
    const pxf_video *video = demuxer->video;
    const pxf_video_options *asked = &video->options;
    const AVCodecParameters *got = demuxer->stream->codecpar;
    const char *pixels = av_get_pix_fmt_name(got->format);
    double rate = pxf_ratio_value(pxf_ratio_from_av(demuxer->stream->avg_frame_rate));
    bool other_size =
        asked->width > 0 && (asked->width != got->width || asked->height != got->height);
    bool other_rate =
        pxf_ratio_known(asked->rate) && fabs(rate / pxf_ratio_value(asked->rate) - 1) > 0.01;
    pxf_log_write(&asked->log, other_size || other_rate ? PXF_LOG_NOTICE : PXF_LOG_DETAIL,
                  "%s: %s %dx%d %s at %.4g frames/s", video->name,
                  other_size || other_rate ? "the camera lacks that mode; using" : "capturing",
                  got->width, got->height,
                  got->codec_id == AV_CODEC_ID_RAWVIDEO && pixels ? pixels
                                                                  : avcodec_get_name(got->codec_id),
                  rate);
}

static int start_thread(pxf_demuxer *demuxer)
{
    pxf_capture *capture = calloc(1, sizeof *capture);
    if (!capture)
        return AVERROR(ENOMEM);
    demuxer->capture = capture;
    capture->demuxer = demuxer;
    pthread_cond_init(&capture->arrived, NULL);
    const AVCodecDescriptor *codec = avcodec_descriptor_get(demuxer->stream->codecpar->codec_id);
    capture->every_frame_is_key = codec && codec->props & AV_CODEC_PROP_INTRA_ONLY;
    double rate = pxf_ratio_value(pxf_ratio_from_av(demuxer->stream->avg_frame_rate));
    capture->patience = PATIENCE_SECONDS + (rate > 0 ? 3 / rate : 0);
    capture->waiting = av_fifo_alloc2(MAX_WAITING, sizeof(AVPacket *), 0);
    capture->running =
        capture->waiting && pxf_thread_start(&capture->thread, take_packets, capture);
    return capture->running ? 0 : AVERROR(ENOMEM);
}

pxf_status pxf_capture_start(pxf_demuxer *demuxer, const char *driver, const char *device,
                             const pxf_camera_mode *mode, pxf_error *error)
{
    const AVInputFormat *format = av_find_input_format(driver);
    if (!format)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s: this FFmpeg has no %s devices",
                        demuxer->video->name, driver);
    int code = open_device(demuxer, format, device, mode);
    if (code >= 0) {
        report_mode(demuxer);
        pxf_demuxer_describe(demuxer);
        code = start_thread(demuxer);
    }
    if (code >= 0)
        return PXF_OK;
    pxf_status status = fail_camera(demuxer->video, code, error);
    pxf_error_prefix(error, "%s", demuxer->video->name);
    return status;
}

pxf_status pxf_capture_read(pxf_capture *capture, AVPacket *packet, pxf_error *error)
{
    pxf_demuxer *demuxer = capture->demuxer;
    for (;;) {
        AVPacket *next = NULL;
        pthread_mutex_lock(&demuxer->lock);
        if (av_fifo_can_read(capture->waiting) == 0 && !capture->failure)
            pxf_wait_briefly(&capture->arrived, &demuxer->lock);
        int code = av_fifo_read(capture->waiting, (void *)&next, 1) < 0 ? capture->failure : 0;
        pthread_mutex_unlock(&demuxer->lock);
        if (next && next->stream_index == demuxer->stream->index) {
            av_packet_move_ref(packet, next);
            av_packet_free(&next);
            return PXF_OK;
        }
        av_packet_free(&next);
        if (code < 0 || pxf_frames_cancelled(demuxer->video))
            return fail_camera(capture->demuxer->video, code < 0 ? code : AVERROR_EXIT, error);
    }
}

void pxf_capture_stop(pxf_capture *capture)
{
    capture->stopping = true;
    if (capture->running)
        pthread_join(capture->thread, NULL);
    pxf_packets_clear(capture->waiting);
    av_fifo_freep2(&capture->waiting);
    pthread_cond_destroy(&capture->arrived);
    free(capture);
}

#include "video/ffmpeg/demuxer.h"

#include "base/text.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIPE_BUFFER = 1 << 16 };

/* In microseconds: a step of the clock that no stream takes, and how far apart tracks may lie. */
#define CLOCK_JUMP (10 * (int64_t)AV_TIME_BASE)
#define CLOCK_SLACK ((int64_t)AV_TIME_BASE / 10)
#define TRACK_SPREAD (3 * (int64_t)AV_TIME_BASE)

int64_t pxf_packets_clear(AVFifo *packets)
{
    int64_t count = 0;
    for (AVPacket *packet; packets && av_fifo_read(packets, (void *)&packet, 1) >= 0; count++)
        av_packet_free(&packet);
    return count;
}

int pxf_packets_push(AVFifo *packets, AVPacket *packet)
{
    AVPacket *kept = av_packet_alloc();
    if (!kept || av_fifo_write(packets, (void *)&kept, 1) < 0) {
        av_packet_free(&kept);
        av_packet_unref(packet);
        return AVERROR(ENOMEM);
    }
    av_packet_move_ref(kept, packet);
    return 0;
}

/* --- Opening --- */

static int read_pipe(void *opaque, uint8_t *bytes, int size)
{
    pxf_demuxer *demuxer = opaque;
    size_t got;
    if (pxf_input_read_some(demuxer->video->input, bytes, (size_t)size, &got,
                            &demuxer->pipe_error) != PXF_OK)
        return demuxer->pipe_error.status == PXF_ERROR_CANCELLED ? AVERROR_EXIT : AVERROR(EIO);
    return got ? (int)got : AVERROR_EOF;
}

static int64_t seek_redirected(void *opaque, int64_t position, int whence)
{
    pxf_input *input = ((pxf_demuxer *)opaque)->video->input;
    if (whence & AVSEEK_SIZE)
        return pxf_input_size(input);
    return whence == SEEK_SET && pxf_input_seek(input, position, NULL) == PXF_OK ? position
                                                                                 : AVERROR(EINVAL);
}

static int attach_pipe(pxf_demuxer *demuxer)
{
    bool is_file = pxf_input_size(demuxer->video->input) >= 0;
    uint8_t *buffer = av_malloc(PIPE_BUFFER);
    demuxer->pipe = buffer ? avio_alloc_context(buffer, PIPE_BUFFER, 0, demuxer, read_pipe, NULL,
                                                is_file ? seek_redirected : NULL)
                           : NULL;
    if (!demuxer->pipe) {
        av_free(buffer);
        return AVERROR(ENOMEM);
    }
    demuxer->format->pb = demuxer->pipe;
    return 0;
}

static int is_cancelled(void *opaque)
{
    return pxf_frames_cancelled(opaque);
}

/* Local data may not name the network, nor remote data a local file. Some demuxers open what their
 * file names without asking the list of protocols, and some take any text for video. */
static int confine(AVFormatContext *format, pxf_video_kind kind)
{
    bool remote = kind == PXF_VIDEO_URL;
    const char *barred = remote ? "tty" : "tty bintext dash imf sdp rtp rtsp sap";
    pxf_text allowed = {0};
    void *place = NULL;
    for (const AVInputFormat *one; (one = av_demuxer_iterate(&place));) {
        bool device = one->priv_class && AV_IS_INPUT_DEVICE(one->priv_class->category);
        if (!device && !pxf_word_listed(barred, one->name))
            pxf_text_printf(&allowed, "%s%s", allowed.length ? "," : "", one->name);
    }
    format->format_whitelist = allowed.failed ? NULL : av_strdup(pxf_text_string(&allowed));
    pxf_text_free(&allowed);
    format->protocol_whitelist =
        av_strdup(remote ? "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps,srt,crypto"
                  : kind == PXF_VIDEO_FILE ? "file,crypto"
                                           : "none");
    return format->format_whitelist && format->protocol_whitelist ? 0 : AVERROR(ENOMEM);
}

static int open_container(pxf_demuxer *demuxer)
{
    const pxf_video *video = demuxer->video;
    pxf_video_kind kind = video->info.kind;
    PXF_AV_TRY(confine(demuxer->format, kind));
    PXF_AV_TRY(kind == PXF_VIDEO_PIPE ? attach_pipe(demuxer) : 0);
    AVDictionary *options = NULL;
    if (kind == PXF_VIDEO_URL) {
        demuxer->format->interrupt_callback = (AVIOInterruptCB){is_cancelled, demuxer->video};
        av_dict_set(&options, "rw_timeout", "20000000", 0);
        av_dict_set(&options, "tls_verify", "1", 0);
    }
    if (pxf_ratio_known(video->options.rate)) { /* for bare streams, which may not tell theirs */
        char rate[32];
        snprintf(rate, sizeof rate, "%d/%d", video->info.rate.numerator,
                 video->info.rate.denominator);
        av_dict_set(&options, "framerate", rate, 0);
    }
    av_dict_set(&options, "export_xmp", "1", 0);
    av_dict_set(&options, "pattern_type", "none", 0);
    char *url = av_asprintf("%s%s", kind == PXF_VIDEO_FILE ? "file:" : "",
                            kind == PXF_VIDEO_PIPE ? "" : video->path);
    int code = url ? avformat_open_input(&demuxer->format, url, NULL, &options) : AVERROR(ENOMEM);
    av_free(url);
    av_dict_free(&options);
    PXF_AV_TRY(code);
    pxf_av_forget();
    code = avformat_find_stream_info(demuxer->format, NULL);
    demuxer->complaints += pxf_av_heard()[0] != '\0'; /* of packets that it has read ahead */
    return code;
}

static pxf_status fail_to_open(const pxf_demuxer *demuxer, int code, pxf_error *error)
{
    const pxf_video *video = demuxer->video;
    if (demuxer->pipe_error.status != PXF_OK)
        return pxf_fail(error, demuxer->pipe_error.status, "%s: %.1000s", video->name,
                        demuxer->pipe_error.message);
    if (video->info.kind == PXF_VIDEO_URL)
        return pxf_av_fail(error, PXF_ERROR_IO, code, "%s", video->name);
    if (strstr(pxf_av_heard(), "not on whitelist"))
        return pxf_fail(error, PXF_ERROR_FORMAT,
                        "%s: it holds no video of its own, and local data may not open the network "
                        "or a device: give a URL as the input instead",
                        video->name);
    return pxf_av_fail(error, PXF_ERROR_FORMAT, code, "%s: not an image or video that can be read",
                       video->name);
}

/* The default one if there are several, and a cover picture only if there is nothing else. */
static AVStream *choose_video(AVFormatContext *format)
{
    int best = av_find_best_stream(format, AVMEDIA_TYPE_VIDEO, -1, -1, NULL, 0);
    if (best >= 0 && !(format->streams[best]->disposition & AV_DISPOSITION_ATTACHED_PIC))
        return format->streams[best];
    for (unsigned i = 0; i < format->nb_streams; i++)
        if (format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(format->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC))
            return format->streams[i];
    return best >= 0 ? format->streams[best] : NULL;
}

static pxf_status list_tracks(pxf_demuxer *demuxer, pxf_error *error)
{
    const AVFormatContext *format = demuxer->format;
    demuxer->tracks = calloc(format->nb_streams, sizeof *demuxer->tracks);
    if (!demuxer->tracks)
        return pxf_fail_memory(error, "a video's tracks");
    demuxer->track_count = (int)format->nb_streams;
    for (int i = 0; i < demuxer->track_count; i++) {
        pxf_demuxed_track *track = &demuxer->tracks[i];
        track->stream = format->streams[i];
        track->expected = AV_NOPTS_VALUE;
        enum AVMediaType type = track->stream->codecpar->codec_type;
        if (!demuxer->capture && (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE)) {
            track->waiting = pxf_fifo_create();
            if (!track->waiting)
                return pxf_fail_memory(error, "a video's tracks");
        } else if (track->stream != demuxer->stream && !demuxer->capture) {
            track->stream->discard = AVDISCARD_ALL;
        }
    }
    return PXF_OK;
}

pxf_status pxf_demuxer_open(pxf_demuxer *demuxer, pxf_video *video, const char *driver,
                            const char *device, const pxf_camera_mode *mode, pxf_error *error)
{
    demuxer->video = video;
    demuxer->origin = AV_NOPTS_VALUE;
    pthread_mutex_init(&demuxer->lock, NULL);
    demuxer->format = avformat_alloc_context();
    demuxer->first = av_frame_alloc();
    if (!demuxer->format || !demuxer->first)
        return pxf_fail_memory(error, "a demuxer");
    if (driver) {
        PXF_TRY(pxf_capture_start(demuxer, driver, device, mode, error));
    } else {
        int code = open_container(demuxer);
        if (code < 0)
            return fail_to_open(demuxer, code, error);
        demuxer->stream = choose_video(demuxer->format);
    }
    if (!demuxer->stream)
        return pxf_fail(error, PXF_ERROR_FORMAT, "%s: it holds no video track", video->name);
    return list_tracks(demuxer, error);
}

void pxf_demuxer_close(pxf_demuxer *demuxer)
{
    if (demuxer->capture)
        pxf_capture_stop(demuxer->capture);
    for (int i = 0; i < demuxer->track_count; i++) {
        pxf_packets_clear(demuxer->tracks[i].waiting);
        av_fifo_freep2(&demuxer->tracks[i].waiting);
    }
    free(demuxer->tracks);
    av_frame_free(&demuxer->first);
    avformat_close_input(&demuxer->format);
    if (demuxer->pipe)
        av_freep((void *)&demuxer->pipe->buffer);
    avio_context_free(&demuxer->pipe);
    pthread_mutex_destroy(&demuxer->lock);
}

/* --- Reading --- */

static int64_t microseconds(int64_t ticks, const AVStream *stream)
{
    return av_rescale_q(ticks, stream->time_base, AV_TIME_BASE_Q);
}

/* Joins the parts of a stream whose clock starts again. Where it can, a track takes the shift of
 * the one that met the jump first, which keeps them in step. */
static void bridge_jumps(pxf_demuxer *demuxer, pxf_demuxed_track *track, AVPacket *packet)
{
    const AVStream *stream = track->stream;
    if (!(demuxer->format->iformat->flags & AVFMT_TS_DISCONT) || packet->dts == AV_NOPTS_VALUE)
        return;
    int64_t time = microseconds(packet->dts, stream);
    const bool is_doubtful = demuxer->doubtful_keys > 0;
    if (is_doubtful && stream == demuxer->stream && packet->flags & AV_PKT_FLAG_KEY)
        demuxer->doubtful_keys--;
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE) {
        track->shift = demuxer->latest_shift;
    } else if (track->expected != AV_NOPTS_VALUE && !is_doubtful) {
        int64_t step = time + track->shift - track->expected;
        int64_t shared_step = time + demuxer->latest_shift - track->expected;
        if (step < -CLOCK_SLACK || step > CLOCK_JUMP) {
            if (shared_step < -CLOCK_SLACK || shared_step > AV_TIME_BASE)
                demuxer->latest_shift = track->expected - time;
            track->shift = demuxer->latest_shift;
        } else if (step > CLOCK_SLACK && packet->duration > 0 &&
                   stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
            packet->flags |= AV_PKT_FLAG_CORRUPT; /* the sound before it is gone */
        }
    }
    track->expected = time + track->shift + microseconds(packet->duration, stream);
    int64_t ticks = av_rescale_q(track->shift, AV_TIME_BASE_Q, stream->time_base);
    packet->dts += ticks;
    packet->pts += packet->pts == AV_NOPTS_VALUE ? 0 : ticks;
}

static bool index_passes_end(const pxf_demuxer *demuxer)
{
    int count = avformat_index_get_entries_count(demuxer->stream);
    const AVIndexEntry *last = count ? avformat_index_get_entry(demuxer->stream, count - 1) : NULL;
    int64_t size = demuxer->format->pb ? avio_size(demuxer->format->pb) : 0;
    return last && size > 0 && strstr(demuxer->format->iformat->name, "mp4") &&
           last->pos + last->size > size;
}

/* Demuxers take a file's early end for its end, at most with a complaint. A broadcast stream may
 * stop anywhere. */
static pxf_status judge_end(const pxf_demuxer *demuxer, int code, pxf_error *error)
{
    const AVFormatContext *format = demuxer->format;
    if (demuxer->pipe_error.status != PXF_OK)
        return pxf_fail(error, demuxer->pipe_error.status, "%.1000s", demuxer->pipe_error.message);
    if (code == AVERROR_EOF && format->pb && format->pb->error < 0)
        code = format->pb->error;
    if (code == AVERROR_INVALIDDATA && demuxer->pipe && !demuxer->pipe->seekable &&
        demuxer->video->frame.index < 0 && strstr(format->iformat->name, "mp4"))
        return pxf_fail(error, PXF_ERROR_FORMAT,
                        "an MP4 with its index at the end cannot come through a pipe: give the "
                        "file's name instead");
    if (code != AVERROR_EOF)
        return pxf_av_fail(error, code == AVERROR_INVALIDDATA ? PXF_ERROR_FORMAT : PXF_ERROR_IO,
                           code, "it is damaged or cut short");
    bool stops_anywhere = format->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS);
    if (!stops_anywhere &&
        (demuxer->last_corrupt || pxf_av_heard()[0] || index_passes_end(demuxer)))
        return pxf_fail(error, PXF_ERROR_FORMAT, "it is cut short");
    return PXF_OK;
}

pxf_status pxf_demuxer_read(pxf_demuxer *demuxer, AVPacket *packet, bool *ended, pxf_error *error)
{
    *ended = false;
    if (demuxer->capture)
        return pxf_capture_read(demuxer->capture, packet, error);
    for (;; av_packet_unref(packet)) {
        pxf_av_forget();
        int code = av_read_frame(demuxer->format, packet);
        if (code == AVERROR(EAGAIN) && !pxf_frames_cancelled(demuxer->video))
            continue;
        *ended = code < 0;
        if (*ended)
            return judge_end(demuxer, code == AVERROR(EAGAIN) ? AVERROR_EXIT : code, error);
        if (packet->stream_index >= demuxer->track_count)
            continue;
        pxf_demuxed_track *track = &demuxer->tracks[packet->stream_index];
        demuxer->last_corrupt = packet->flags & AV_PKT_FLAG_CORRUPT;
        demuxer->complaints += demuxer->last_corrupt || pxf_av_heard()[0];
        demuxer->packets += track->stream == demuxer->stream && packet->size > 0;
        bridge_jumps(demuxer, track, packet);
        if (track->stream == demuxer->stream)
            return PXF_OK;
        if (pxf_demuxer_queue(demuxer, packet) < 0)
            return pxf_fail_memory(error, "audio that waits for its frames");
    }
}

bool pxf_packet_starts_before(const AVPacket *packet, const AVStream *stream, int64_t time)
{
    int64_t start = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    return start == AV_NOPTS_VALUE || microseconds(start, stream) < time;
}

/* AVI's demuxer passes over damage without a word, and its clock then shows no gap. */
int64_t pxf_demuxer_frames_unfound(const pxf_demuxer *demuxer)
{
    if (demuxer->packets < 0 || strcmp(demuxer->format->iformat->name, "avi") != 0)
        return 0;
    return PXF_MAX(avformat_index_get_entries_count(demuxer->stream) - demuxer->packets, 0);
}

void pxf_demuxer_read_ahead(pxf_demuxer *demuxer, int64_t until)
{
    enum { MAX_PACKETS = 10000 }; /* for packets without times */
    AVPacket *packet = av_packet_alloc();
    bool ended = !packet;
    for (int i = 0; !ended && i < MAX_PACKETS; i++) {
        ended = pxf_demuxer_read(demuxer, packet, &ended, NULL) != PXF_OK || ended ||
                !pxf_packet_starts_before(packet, demuxer->stream, until + TRACK_SPREAD);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
}

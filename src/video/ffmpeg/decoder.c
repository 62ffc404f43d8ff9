/* A source whose frames FFmpeg decodes. */
#include "video/ffmpeg/contents.h"
#include "video/ffmpeg/pixels.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 16, MAX_DAMAGED_IN_A_ROW = 300 };

/* A gap in time is damage only within so many frames of a complaint, as the rate may vary. The
 * demuxer reads ahead, and the decoder holds frames back. */
enum { SUSPECT_FRAMES = 256 };

typedef struct decoder {
    pxf_demuxer demuxer;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame;
    AVFrame *ahead[2]; /* what a seek has decoded already, if they have buffers */
    pxf_av_converter converter;
    int64_t last_time, next_time; /* the last frame's start and end, in the stream's ticks */
    int64_t damaged_in_a_row;
    int64_t refused, skipped; /* packets that gave no frame; frames that gaps in time stand for */
    int64_t complaints, suspect; /* the demuxer's, as last seen; frames for which that holds */
    pxf_error failure; /* the demuxer's, which waits until the decoder has given up its frames */
} decoder;

static pxf_status feed(decoder *self, pxf_error *error)
{
    bool ended;
    pxf_status status = pxf_demuxer_read(&self->demuxer, self->packet, &ended, &self->failure);
    if (status == PXF_ERROR_CANCELLED) { /* reading may go on later */
        self->failure.status = PXF_OK;
        return pxf_fail(error, status, "%s: stopped", self->demuxer.video->name);
    }
    int code = 0;
    if (ended || status != PXF_OK)
        code = avcodec_send_packet(self->codec, NULL);
    else if (self->packet->size > 0)
        code = avcodec_send_packet(self->codec, self->packet);
    av_packet_unref(self->packet);
    if (code == AVERROR(ENOMEM))
        return pxf_fail_memory(error, "decoding");
    self->refused += code < 0;
    self->damaged_in_a_row += code < 0;
    return PXF_OK;
}

/* One lost frame may show in several of these ways. */
static void count_missing(decoder *self, int64_t unfound)
{
    self->demuxer.video->damage.missing = PXF_MAX(self->skipped, self->refused + unfound);
}

static void forget_damage(decoder *self)
{
    self->refused = self->skipped = self->demuxer.video->damage.patched = 0;
    count_missing(self, 0);
}

/* Before `last_time` and `next_time` move on to this frame. */
static void count_damage(decoder *self, const AVFrame *frame)
{
    pxf_demuxer *demuxer = &self->demuxer;
    int64_t complaints = demuxer->complaints + self->refused;
    self->suspect = complaints > self->complaints ? SUSPECT_FRAMES : self->suspect - 1;
    self->complaints = complaints;
    if (self->suspect > 0 && self->last_time != AV_NOPTS_VALUE &&
        frame->best_effort_timestamp > self->next_time) {
        double ticks = (double)frame->best_effort_timestamp - (double)self->last_time;
        double usual =
            1 / pxf_ratio_value(demuxer->video->info.rate) / av_q2d(demuxer->stream->time_base);
        double frames = ticks / fmax(usual, (double)(self->next_time - self->last_time));
        self->skipped += (int64_t)fmin(fmax(round(frames) - 1, 0), INT32_MAX);
    }
    demuxer->video->damage.patched +=
        frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
    count_missing(self, 0);
}

static pxf_status reach_end(decoder *self, pxf_error *error)
{
    const pxf_video *video = self->demuxer.video;
    long long frames = video->frame.index + 1;
    pxf_status status = self->failure.status;
    if (status != PXF_OK && video->info.kind == PXF_VIDEO_FILE && frames > 0)
        return pxf_fail(error, status, "%s: %.1000s%s", video->name, self->failure.message,
                        PXF_ADVICE(video->options.option_names,
                                   "; {frames=%lld} takes what can be read", frames));
    if (status != PXF_OK)
        return pxf_fail(error, status, "%s: %.1000s", video->name, self->failure.message);
    count_missing(self, pxf_demuxer_frames_unfound(&self->demuxer));
    return PXF_OK;
}

/* Gives the frame a timestamp that is later than the one before, and a duration. */
static void mend_time(decoder *self, AVFrame *frame)
{
    const pxf_demuxer *demuxer = &self->demuxer;
    int64_t time = frame->best_effort_timestamp;
    bool sane = time > -(INT64_MAX >> 2) && time < INT64_MAX >> 2;
    if (self->last_time == AV_NOPTS_VALUE)
        time = sane ? time : 0;
    else if (!sane || time <= self->last_time)
        time = sane ? self->last_time + 1 : self->next_time;
    int64_t duration = pxf_av_frame_duration(frame);
    if (duration <= 0 || duration > INT32_MAX)
        duration = av_rescale_q(1, av_inv_q(pxf_av_ratio(demuxer->video->info.rate)),
                                demuxer->stream->time_base);
    self->last_time = frame->pts = time;
    self->next_time = frame->pkt_dts = time + PXF_MAX(duration, 1); /* borrowed for the end */
}

static pxf_status decode(decoder *self, AVFrame *frame, bool *ended, pxf_error *error)
{
    for (;;) {
        int code = avcodec_receive_frame(self->codec, frame);
        *ended = code == AVERROR_EOF;
        if (*ended)
            return PXF_OK;
        if (code >= 0) {
            count_damage(self, frame);
            self->damaged_in_a_row = 0;
            mend_time(self, frame);
            return PXF_OK;
        }
        if (code == AVERROR(ENOMEM))
            return pxf_fail_memory(error, "decoding");
        if (self->damaged_in_a_row > MAX_DAMAGED_IN_A_ROW)
            return pxf_av_fail(error, PXF_ERROR_FORMAT, AVERROR_INVALIDDATA,
                               "%s: its frames cannot be decoded", self->demuxer.video->name);
        if (code == AVERROR(EAGAIN)) {
            PXF_TRY(feed(self, error));
        } else {
            self->refused++;
            self->damaged_in_a_row++;
        }
    }
}

/* FFmpeg guesses most frames' durations from the rate, but these containers state the whole. */
static double stated_end(const pxf_demuxer *demuxer)
{
    const AVFormatContext *format = demuxer->format;
    const AVStream *stream = demuxer->stream;
    if (format->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return 0;
    if (av_match_name("mp4", format->iformat->name) && stream->duration > 0)
        return (double)stream->duration * av_q2d(stream->time_base);
    if (av_match_name("matroska", format->iformat->name) && format->nb_streams == 1 &&
        demuxer->origin == 0)
        return (double)format->duration / AV_TIME_BASE;
    return 0;
}

static void describe_first(decoder *self)
{
    pxf_demuxer *demuxer = &self->demuxer;
    pxf_video *video = demuxer->video;
    const AVFrame *frame = self->frame;
    demuxer->origin = frame->pts;
    video->end = stated_end(demuxer);
    av_frame_copy_props(demuxer->first, frame); /* only side data can fail, and is not wanted */
    demuxer->first->format = frame->format;
    demuxer->first->width = frame->width;
    demuxer->first->height = frame->height;
    video->stored = pxf_av_stored_format(frame->format, demuxer->stream->codecpar->codec_id);
    video->info.primaries = (int32_t)frame->color_primaries;
    video->info.transfer = (int32_t)frame->color_trc;
    video->info.peak = pxf_contents_peak(demuxer, frame);
    video->dropped = 0;  /* nobody was waiting for those */
    forget_damage(self); /* a recording may begin between key frames */
    const char *matrix = av_color_space_name(frame->colorspace);
    if (pxf_av_matrix_is_foreign(frame))
        pxf_log_write(&video->options.log, PXF_LOG_NOTICE,
                      "%s: the colour matrix %s is not supported, so filters see shifted colours",
                      video->name, matrix ? matrix : "that it names");
}

static void describe_frame(decoder *self, bool after_seek)
{
    const pxf_demuxer *demuxer = &self->demuxer;
    pxf_video *video = demuxer->video;
    AVFrame *decoded = self->frame;
    pxf_frame *frame = &video->frame;
    double tick = av_q2d(demuxer->stream->time_base);
    frame->image = pxf_av_shape_of(decoded);
    video->frame_fields = pxf_av_frame_fields(decoded);
    frame->time = (double)(decoded->pts - demuxer->origin) * tick;
    frame->duration = (double)(decoded->pkt_dts - decoded->pts) * tick;
    frame->aspect = pxf_ratio_from_av(av_guess_sample_aspect_ratio(NULL, demuxer->stream, decoded));
    frame->index =
        after_seek ? llround(frame->time * pxf_ratio_value(video->info.rate)) : frame->index + 1;
}

static pxf_status next(pxf_video *video, bool *ended, pxf_error *error)
{
    PXF_AV_LISTEN;
    decoder *self = video->state;
    bool after_seek = self->ahead[0]->buf[0] != NULL;
    AVFrame *ready = self->ahead[!after_seek];
    av_frame_unref(self->frame);
    *ended = false;
    if (ready->buf[0])
        av_frame_move_ref(self->frame, ready);
    else
        PXF_TRY(decode(self, self->frame, ended, error));
    if (*ended)
        return reach_end(self, error);
    if (self->demuxer.origin == AV_NOPTS_VALUE)
        describe_first(self);
    describe_frame(self, after_seek);
    pxf_contents_list_frame(&self->demuxer, self->frame);
    return PXF_OK;
}

static pxf_status fetch(pxf_video *video, const pxf_image *into, pxf_error *error)
{
    PXF_AV_LISTEN;
    decoder *self = video->state;
    if (av_frame_get_side_data(self->frame, AV_FRAME_DATA_A53_CC) &&
        pxf_demuxer_pass(&self->demuxer, self->frame, false) < 0)
        return pxf_fail_memory(error, "captions that wait for their frames");
    int code = pxf_av_to_image(&self->converter, self->frame, into);
    return code >= 0 ? PXF_OK
                     : pxf_av_fail(error, PXF_ERROR_FORMAT, code, "%s: cannot convert %s frames",
                                   video->name, av_get_pix_fmt_name(self->frame->format));
}

static bool hand_over(pxf_video *video)
{
    decoder *self = video->state;
    const AVFrame *frame = self->frame, *first = self->demuxer.first;
    return frame->format == first->format && frame->width == first->width &&
           frame->height == first->height && frame->colorspace == first->colorspace &&
           frame->color_range == first->color_range &&
           pxf_demuxer_pass(&self->demuxer, frame, true) > 0;
}

/* Goes to a key frame at or before `time`, and decodes the first frame from there. */
static pxf_status land(decoder *self, int64_t time, bool *ended, pxf_error *error)
{
    pxf_demuxer *demuxer = &self->demuxer;
    int index = demuxer->stream->index;
    int code = av_seek_frame(demuxer->format, index, time, AVSEEK_FLAG_BACKWARD);
    if (code < 0) /* there is none so early */
        code = avformat_seek_file(demuxer->format, index, INT64_MIN, time, INT64_MAX, 0);
    if (code < 0)
        return pxf_av_fail(error, PXF_ERROR_IO, code, "%s: cannot seek", demuxer->video->name);
    avcodec_flush_buffers(self->codec);
    self->last_time = AV_NOPTS_VALUE;
    self->failure.status = PXF_OK;
    demuxer->latest_shift = 0;
    demuxer->packets = INT64_MIN;
    for (int i = 0; i < demuxer->track_count; i++) {
        pxf_packets_clear(demuxer->tracks[i].waiting);
        demuxer->tracks[i].shift = 0;
        demuxer->tracks[i].expected = AV_NOPTS_VALUE;
    }
    return decode(self, self->ahead[0], ended, error);
}

/* Decodes on until the first frame ahead is the last one at or before `target`. */
static pxf_status advance(decoder *self, int64_t target, bool *passed_key, pxf_error *error)
{
    for (;;) {
        bool ended;
        PXF_TRY(decode(self, self->ahead[1], &ended, error));
        if (ended || self->ahead[1]->pts > target)
            return PXF_OK;
        *passed_key |= self->ahead[1]->pict_type == AV_PICTURE_TYPE_I;
        av_frame_unref(self->ahead[0]);
        av_frame_move_ref(self->ahead[0], self->ahead[1]);
    }
}

static pxf_status seek(pxf_video *video, double seconds, pxf_error *error)
{
    PXF_AV_LISTEN;
    decoder *self = video->state;
    int64_t origin = self->demuxer.origin;
    double tick = av_q2d(self->demuxer.stream->time_base);
    double latest = video->info.duration + 1;
    /* A container may have rounded a frame's time up. */
    int64_t target = origin + (int64_t)fmin((fmin(seconds, latest) + fmin(tick / 2, 0.0005)) / tick,
                                            (double)(INT64_MAX >> 2));
    av_frame_unref(self->ahead[1]);
    bool ended = false;
    /* Sound that a sink may yet want can be stored ahead of its frames. */
    const bool sound = !video->begun && video->info.audio_tracks + video->info.subtitle_tracks > 0;
    /* A program stream stamps its packs and not its frames, so the times just after landing may be
     * those of later frames. They are right from the next key frame on. */
    const bool stamps_frames = !av_match_name("mpeg", self->demuxer.format->iformat->name);
    /* Without an index, the first key frame after landing may be too late. */
    for (int64_t back = sound ? (int64_t)ceil(1 / tick) : 0;;
         back = 4 * back + (int64_t)ceil(1 / tick)) {
        bool passed_key = false;
        const bool is_first = target - back < origin - 1 / tick;
        self->demuxer.doubtful_keys = stamps_frames || is_first ? 0 : 2;
        PXF_TRY(land(self, target - back, &ended, error));
        const bool is_early = !ended && self->ahead[0]->pts <= target;
        if (!ended && (is_early || is_first))
            PXF_TRY(advance(self, target, &passed_key, error));
        if (is_first || (is_early && (stamps_frames || passed_key)))
            break;
        av_frame_unref(self->ahead[1]);
    }
    forget_damage(self);
    return PXF_OK;
}

static void close_source(pxf_video *video)
{
    PXF_AV_LISTEN;
    decoder *self = video->state;
    pxf_av_converter_free(&self->converter);
    av_frame_free(&self->frame); /* before the demuxer, as it may hold a camera's buffer */
    av_frame_free(&self->ahead[0]);
    av_frame_free(&self->ahead[1]);
    av_packet_free(&self->packet);
    avcodec_free_context(&self->codec);
    pxf_demuxer_close(&self->demuxer);
    free(self);
}

static const pxf_frames_ops ops = {next, fetch, seek, close_source, hand_over};

pxf_demuxer *pxf_demuxer_of(const pxf_video *video)
{
    return video && video->ops == &ops ? &((decoder *)video->state)->demuxer : NULL;
}

/* FFmpeg's own VP8 and VP9 decoders leave alpha out. */
static const AVCodec *decoder_with_alpha(const AVStream *stream)
{
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    enum AVCodecID id = stream->codecpar->codec_id;
    if (!alpha || strcmp(alpha->value, "1") != 0 ||
        (id != AV_CODEC_ID_VP8 && id != AV_CODEC_ID_VP9))
        return NULL;
    return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
}

static pxf_status open_codec(decoder *self, pxf_error *error)
{
    const pxf_video *video = self->demuxer.video;
    const AVStream *stream = self->demuxer.stream;
    const AVCodecParameters *coded = stream->codecpar;
    PXF_TRY(pxf_frames_check_size(video, coded->width, coded->height, error));
    AVDictionary *options = NULL;
    av_dict_set_int(&options, "threads", PXF_MIN(video->options.threads, MAX_THREADS), 0);
    if (self->demuxer.capture) /* each thread for whole frames adds one frame of delay */
        av_dict_set(&options, "thread_type", "slice", 0);
    int code = pxf_av_decoder_open(stream, decoder_with_alpha(stream), &options, &self->codec);
    av_dict_free(&options);
    if (code == AVERROR_DECODER_NOT_FOUND)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s: this FFmpeg has no decoder for %s",
                        video->name, video->info.codec);
    return code >= 0 ? PXF_OK
                     : pxf_av_fail(error, PXF_ERROR_FORMAT, code, "%s: cannot decode its %s video",
                                   video->name, video->info.codec);
}

pxf_status pxf_av_source_open(pxf_video *video, const char *driver, const char *device,
                              const pxf_camera_mode *mode, pxf_error *error)
{
    PXF_AV_LISTEN;
    decoder *self = calloc(1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "a decoder");
    video->state = self;
    video->ops = &ops;
    self->last_time = AV_NOPTS_VALUE;
    PXF_TRY(pxf_demuxer_open(&self->demuxer, video, driver, device, mode, error));
    if (!driver) {
        pxf_demuxer_describe(&self->demuxer);
        pxf_contents_list(&self->demuxer);
    }
    self->packet = av_packet_alloc();
    self->frame = av_frame_alloc();
    self->ahead[0] = av_frame_alloc();
    self->ahead[1] = av_frame_alloc();
    if (!self->packet || !self->frame || !self->ahead[0] || !self->ahead[1])
        return pxf_fail_memory(error, "a decoder");
    pxf_av_forget();
    return open_codec(self, error);
}

/* A writer whose frames FFmpeg encodes. */
#include "video/ffmpeg/contents.h"
#include "video/ffmpeg/encoder.h"
#include "video/ffmpeg/muxer_io.h"
#include "video/ffmpeg/pixels.h"
#include "video/ffmpeg/tracks.h"
#include "video/ffmpeg/verbatim.h"

#include <libavutil/imgutils.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More frames than any encoder holds back. */
enum { REMEMBERED = 512, ROW_ALIGN = 64, SPARE_ROWS = 32 };

typedef struct muxer {
    AVFormatContext *format;
    pxf_muxer_io io;
    AVCodecContext *encoder;
    AVStream *stream;
    AVBufferPool *buffers;
    AVFrame *frame;
    AVPacket *packet;
    pxf_av_converter converter;
    pxf_tracks tracks;
    /* The source's clock at time 0, and what is taken from it to give the output's. */
    double origin;
    int64_t shift; /* in microseconds */
    int64_t end;   /* of the last frame, in the source's microseconds */
    int64_t frames, last_dts;
    struct {
        int64_t time, duration;
    } sent[REMEMBERED]; /* encoders forget durations, without which MP4 loses its last frame */
} muxer;

static pxf_status judge(const pxf_frame_writer *writer, int code, pxf_error *error)
{
    const muxer *self = writer->state;
    if (self->io.failure.status != PXF_OK)
        return pxf_fail(error, self->io.failure.status, "%.2000s", self->io.failure.message);
    return code >= 0 ? PXF_OK
                     : pxf_av_fail(error, PXF_ERROR_FORMAT, code, "%s: cannot write %s",
                                   writer->name, writer->container->muxer);
}

static int put_packet(muxer *self)
{
    AVPacket *packet = self->packet;
    for (int64_t i = self->frames - 1; i >= PXF_MAX(self->frames - REMEMBERED, 0); i--)
        if (self->sent[i % REMEMBERED].time == packet->pts) {
            packet->duration = self->sent[i % REMEMBERED].duration;
            break;
        }
    av_packet_rescale_ts(packet, self->encoder->time_base, self->stream->time_base);
    if (packet->dts != AV_NOPTS_VALUE) { /* the container's ticks may be coarser */
        if (self->last_dts != AV_NOPTS_VALUE && packet->dts <= self->last_dts) {
            packet->dts = self->last_dts + 1;
            packet->pts = PXF_MAX(packet->pts, packet->dts);
        }
        self->last_dts = packet->dts;
    }
    packet->stream_index = self->stream->index;
    return pxf_tracks_mux(&self->tracks, self->format, packet);
}

static int encode(muxer *self, const AVFrame *frame)
{
    PXF_AV_TRY(avcodec_send_frame(self->encoder, frame));
    int code;
    while ((code = avcodec_receive_packet(self->encoder, self->packet)) >= 0)
        PXF_AV_TRY(put_packet(self));
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

/* Rows and planes have room to spare, as encoders and libswscale work in whole blocks. With NULL
 * for `bytes` this only measures. */
static int lay_out(const AVCodecContext *encoder, uint8_t *bytes, AVFrame *frame)
{
    return av_image_fill_arrays(frame->data, frame->linesize, bytes, encoder->pix_fmt,
                                FFALIGN(encoder->width, ROW_ALIGN),
                                FFALIGN(encoder->height + 1, SPARE_ROWS), ROW_ALIGN);
}

static void stamp(const pxf_frame_writer *writer, const pxf_frame *frame)
{
    muxer *self = writer->state;
    double tick = av_q2d(self->encoder->time_base);
    double duration = frame->duration > 0 && frame->duration < 1e6
                          ? frame->duration
                          : 1 / pxf_ratio_value(writer->options.rate);
    const double opening = writer->options.source ? writer->options.source->opening.time : 0;
    int64_t time = opening > 0
                       ? llround((frame->time - opening) / tick)
                       : llround((self->origin + frame->time) / tick) -
                             av_rescale_q(self->shift, AV_TIME_BASE_Q, self->encoder->time_base);
    if (self->frames > 0) {
        int64_t before = (self->frames - 1) % REMEMBERED;
        time = PXF_MAX(time, self->sent[before].time + 1);
        self->sent[before].duration = time - self->sent[before].time;
    }
    self->frame->pts = self->sent[self->frames % REMEMBERED].time = time;
    self->sent[self->frames++ % REMEMBERED].duration = PXF_MAX(llround(duration / tick), 1);
    self->end = llround((self->origin + frame->time + duration) * AV_TIME_BASE);
}

/* `decoded` is what the source passed on of this frame, or NULL. */
static int fill_frame(const pxf_frame_writer *writer, const pxf_frame *frame,
                      const AVFrame *decoded)
{
    muxer *self = writer->state;
    const AVFrameSideData *captions =
        decoded ? av_frame_get_side_data(decoded, AV_FRAME_DATA_A53_CC) : NULL;
    if (captions) {
        AVFrameSideData *copy = av_frame_new_side_data(self->frame, captions->type, captions->size);
        if (!copy)
            return AVERROR(ENOMEM);
        memcpy(copy->data, captions->data, captions->size);
    }
    if (frame->image.data)
        return pxf_av_from_image(&self->converter, &frame->image, self->frame);
    return decoded ? pxf_verbatim_move(writer, decoded, self->frame) : AVERROR_BUG;
}

static int send_frame(const pxf_frame_writer *writer, const pxf_frame *frame)
{
    muxer *self = writer->state;
    AVFrame *coded = self->frame;
    av_frame_unref(coded);
    pxf_encoder_tag_frame(self->encoder, coded);
    coded->buf[0] = av_buffer_pool_get(self->buffers);
    if (!coded->buf[0])
        return AVERROR(ENOMEM);
    PXF_AV_TRY(lay_out(self->encoder, coded->buf[0]->data, coded));
    pxf_demuxer *demuxer = self->tracks.demuxer;
    AVFrame *decoded =
        demuxer ? pxf_demuxer_take_frame(demuxer, &self->tracks.carrier, frame->time) : NULL;
    int code = fill_frame(writer, frame, decoded);
    av_frame_free(&decoded);
    PXF_AV_TRY(code);
    stamp(writer, frame);
    PXF_AV_TRY(encode(self, coded));
    return pxf_tracks_write(&self->tracks, self->end);
}

static pxf_status write_frame(pxf_frame_writer *writer, const pxf_frame *frame, pxf_error *error)
{
    PXF_AV_LISTEN;
    return judge(writer, send_frame(writer, frame), error);
}

static int end_file(muxer *self)
{
    PXF_AV_TRY(encode(self, NULL));
    PXF_AV_TRY(pxf_tracks_finish(&self->tracks, self->end));
    PXF_AV_TRY(pxf_tracks_mux(&self->tracks, self->format, NULL));
    pxf_av_forget();
    PXF_AV_TRY(av_write_trailer(self->format));
    avio_flush(self->format->pb);
    return self->format->pb->error;
}

static pxf_status finish(pxf_frame_writer *writer, bool whole, pxf_error *error)
{
    PXF_AV_LISTEN;
    (void)whole;
    muxer *self = writer->state;
    PXF_TRY(judge(writer, end_file(self), error));
    pxf_tracks_report_damage(&self->tracks, writer);
    AVIOContext *written = pxf_muxer_read_back(&self->io);
    if (!written)
        return pxf_fail_memory(error, "reading a video back");
    pxf_metadata_verify(writer, written);
    pxf_muxer_stream_close(written);
    return PXF_OK;
}

static void close_writer(pxf_frame_writer *writer)
{
    PXF_AV_LISTEN;
    muxer *self = writer->state;
    pxf_tracks_close(&self->tracks);
    pxf_av_converter_free(&self->converter);
    avcodec_free_context(&self->encoder);
    av_frame_free(&self->frame);
    av_packet_free(&self->packet);
    av_buffer_pool_uninit(&self->buffers);
    if (self->format)
        pxf_muxer_detach(self->format);
    avformat_free_context(self->format);
    free(self);
}

/* Timestamps stay as they are, unless they count from some moment outside the video. */
static void set_origin(muxer *self, const pxf_demuxer *demuxer)
{
    const AVFormatContext *from = demuxer->format;
    int64_t origin = av_rescale_q(demuxer->origin, demuxer->stream->time_base, AV_TIME_BASE_Q);
    if (demuxer->capture)
        return;
    self->origin = (double)demuxer->origin * av_q2d(demuxer->stream->time_base);
    bool broadcast =
        from->iformat->flags & AVFMT_TS_DISCONT && strcmp(from->iformat->name, "ogg") != 0;
    if (broadcast || pxf_frames_are_live(demuxer->video) ||
        strcmp(self->format->oformat->name, "avi") == 0)
        self->shift = from->start_time == AV_NOPTS_VALUE
                          ? origin
                          : PXF_MAX(PXF_MIN(from->start_time, origin), PXF_MIN(origin, 0));
}

/* The output of a span starts at 0, with its first frame. */
static pxf_av_span find_span(muxer *self, const pxf_video *source)
{
    const double longest = 1e9;
    const pxf_video_options *options = &source->options;
    pxf_av_span span = {INT64_MIN, INT64_MAX};
    if (source->opening.time > 0)
        self->shift = span.start = llround((self->origin + source->opening.time) * AV_TIME_BASE);
    if (options->duration > 0 && options->duration < longest)
        span.end = llround((self->origin + options->start + options->duration) * AV_TIME_BASE);
    return span;
}

static int copy_from_source(const pxf_frame_writer *writer, pxf_demuxer *demuxer)
{
    muxer *self = writer->state;
    set_origin(self, demuxer);
    const pxf_av_span span = find_span(self, demuxer->video);
    PXF_AV_TRY(pxf_metadata_copy(writer, self->format, self->stream, self->shift, span));
    PXF_AV_TRY(pxf_tracks_open(&self->tracks, writer, self->format, self->shift, span));
    if (!self->tracks.demuxer)
        return 0;
    pxf_carrier *carrier = &self->tracks.carrier;
    carrier->wants_frames = writer->verbatim;
    /* Each frame has its own share of the captions, so none may be dropped. */
    carrier->wants_captions =
        pxf_encoder_takes_captions(self->encoder) && !pxf_ratio_known(demuxer->video->new_rate);
    if (carrier->wants_captions)
        pxf_writer_keeps(writer, PXF_HOME_CAPTIONS);
    return 0;
}

static int add_video_stream(const pxf_frame_writer *writer)
{
    muxer *self = writer->state;
    const AVCodecContext *encoder = self->encoder;
    AVStream *stream = self->stream = avformat_new_stream(self->format, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    PXF_AV_TRY(avcodec_parameters_from_context(stream->codecpar, encoder));
    stream->time_base = encoder->time_base;
    stream->avg_frame_rate = encoder->framerate;
    stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
    if (encoder->codec_id == AV_CODEC_ID_HEVC && writer->container->rotates)
        stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1'); /* Apple's players need it */
    return 0;
}

static int write_header(const pxf_frame_writer *writer)
{
    muxer *self = writer->state;
    AVDictionary *options = NULL;
    /* Either way, MP4 can be played before its end has arrived. Other muxers ignore these. */
    av_dict_set(
        &options, "movflags",
        pxf_output_seekable(writer->output) ? "+faststart" : "+frag_keyframe+default_base_moof", 0);
    pxf_metadata_flags(writer, self->format, &options);
    pxf_av_forget();
    int code = avformat_write_header(self->format, &options);
    av_dict_free(&options);
    return code;
}

static int start_file(const pxf_frame_writer *writer)
{
    muxer *self = writer->state;
    pxf_demuxer *demuxer = pxf_demuxer_of(writer->options.source);
    self->frame = av_frame_alloc();
    self->packet = av_packet_alloc();
    if (!self->frame || !self->packet)
        return AVERROR(ENOMEM);
    int frame_bytes = lay_out(self->encoder, NULL, self->frame);
    PXF_AV_TRY(frame_bytes);
    self->buffers = av_buffer_pool_init((size_t)frame_bytes + ROW_ALIGN, av_buffer_allocz);
    if (!self->buffers)
        return AVERROR(ENOMEM);
    PXF_AV_TRY(add_video_stream(writer));
    PXF_AV_TRY(demuxer ? copy_from_source(writer, demuxer) : 0);
    PXF_AV_TRY(pxf_muxer_attach(self->format, &self->io));
    return write_header(writer);
}

pxf_status pxf_av_writer_open(pxf_frame_writer *writer, pxf_error *error)
{
    static const pxf_writer_ops ops = {write_frame, finish, close_writer};
    PXF_AV_LISTEN;
    muxer *self = calloc(1, sizeof *self);
    if (!self)
        return pxf_fail_memory(error, "a muxer");
    writer->state = self;
    writer->ops = &ops;
    self->io.output = writer->output;
    self->last_dts = AV_NOPTS_VALUE;
    if (avformat_alloc_output_context2(&self->format, NULL, writer->container->muxer, "") < 0)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED, "%s: this FFmpeg cannot write %s",
                        writer->name, writer->container->muxer);
    PXF_TRY(pxf_encoder_open(writer, self->format->oformat, &self->encoder, error));
    return judge(writer, start_file(writer), error);
}

/* The queues in which packets and decoded frames wait for each of a source's sinks. */
#include "video/ffmpeg/demuxer.h"

#include <math.h>
#include <stdlib.h>

AVFifo *pxf_fifo_create(void)
{
    AVFifo *queue = av_fifo_alloc2(1, sizeof(void *), AV_FIFO_FLAG_AUTO_GROW);
    if (queue)
        av_fifo_auto_grow_limit(queue, INT32_MAX / sizeof(void *));
    return queue;
}

static int push_copy(AVFifo *queue, const AVPacket *packet)
{
    AVPacket *copy = av_packet_clone(packet);
    const int code = copy ? av_fifo_write(queue, (void *)&copy, 1) : AVERROR(ENOMEM);
    if (code < 0)
        av_packet_free(&copy);
    return code;
}

int pxf_demuxer_attach(pxf_demuxer *demuxer, pxf_carrier *carrier)
{
    carrier->next = demuxer->carriers;
    demuxer->carriers = carrier;
    demuxer->video->carried++;
    carrier->frames = pxf_fifo_create();
    carrier->packets = calloc((size_t)demuxer->track_count, sizeof(AVFifo *));
    if (!carrier->frames || !carrier->packets)
        return AVERROR(ENOMEM);
    for (int i = 0; i < demuxer->track_count; i++) {
        AVFifo *waiting = demuxer->tracks[i].waiting;
        if (waiting && !(carrier->packets[i] = pxf_fifo_create()))
            return AVERROR(ENOMEM);
        AVPacket *packet;
        for (size_t k = 0; waiting && av_fifo_peek(waiting, (void *)&packet, 1, k) >= 0; k++)
            PXF_AV_TRY(push_copy(carrier->packets[i], packet));
    }
    return 0;
}

void pxf_demuxer_detach(pxf_demuxer *demuxer, pxf_carrier *carrier)
{
    pthread_mutex_lock(&demuxer->lock);
    pxf_carrier **link = &demuxer->carriers;
    while (*link != carrier)
        link = &(*link)->next;
    *link = carrier->next;
    demuxer->video->carried--;
    pthread_mutex_unlock(&demuxer->lock);
    for (int i = 0; carrier->packets && i < demuxer->track_count; i++) {
        pxf_packets_clear(carrier->packets[i]);
        av_fifo_freep2(&carrier->packets[i]);
    }
    free((void *)carrier->packets);
    if (carrier->frames)
        pxf_demuxer_take_frame(demuxer, carrier, INFINITY);
    av_fifo_freep2(&carrier->frames);
}

/* A pipe is read up to the start, and its sound until then must not pile up. */
static bool is_long_before_start(const pxf_demuxer *demuxer, const AVPacket *packet)
{
    const double margin = 2;
    const AVStream *stream = demuxer->tracks[packet->stream_index].stream;
    const double start = demuxer->video->options.start;
    if (start == 0 || demuxer->origin == AV_NOPTS_VALUE || packet->pts == AV_NOPTS_VALUE)
        return false;
    return ((double)packet->pts + (double)packet->duration) * av_q2d(stream->time_base) + margin <
           (double)demuxer->origin * av_q2d(demuxer->stream->time_base) + start;
}

int pxf_demuxer_queue(pxf_demuxer *demuxer, AVPacket *packet)
{
    AVFifo *waiting = demuxer->tracks[packet->stream_index].waiting;
    int code = 0;
    pthread_mutex_lock(&demuxer->lock);
    for (pxf_carrier *one = demuxer->carriers; waiting && one && code >= 0; one = one->next)
        code = push_copy(one->packets[packet->stream_index], packet);
    if (demuxer->video->begun)
        pxf_packets_clear(waiting);
    else if (waiting && code >= 0 && !is_long_before_start(demuxer, packet))
        code = pxf_packets_push(waiting, packet);
    pthread_mutex_unlock(&demuxer->lock);
    return code;
}

AVPacket *pxf_demuxer_take(pxf_demuxer *demuxer, pxf_carrier *carrier, int track, int64_t before)
{
    AVFifo *queue = carrier->packets[track];
    AVPacket *packet = NULL;
    pthread_mutex_lock(&demuxer->lock);
    if (queue && av_fifo_peek(queue, (void *)&packet, 1, 0) >= 0 &&
        pxf_packet_starts_before(packet, demuxer->tracks[track].stream, before))
        av_fifo_drain2(queue, 1);
    else
        packet = NULL;
    pthread_mutex_unlock(&demuxer->lock);
    return packet;
}

static int push_frame(AVFifo *queue, const AVFrame *frame, bool pixels)
{
    AVFrame *copy = av_frame_alloc();
    int code = !copy ? AVERROR(ENOMEM) : (pixels ? av_frame_ref : av_frame_copy_props)(copy, frame);
    code = code < 0 ? code : av_fifo_write(queue, (void *)&copy, 1);
    if (code < 0)
        av_frame_free(&copy);
    return code;
}

int pxf_demuxer_pass(pxf_demuxer *demuxer, const AVFrame *frame, bool pixels)
{
    int code = 0, count = 0;
    pthread_mutex_lock(&demuxer->lock);
    for (pxf_carrier *one = demuxer->carriers; one && code >= 0; one = one->next)
        if (pixels ? one->wants_frames : one->wants_captions) {
            code = push_frame(one->frames, frame, pixels);
            count++;
        }
    pthread_mutex_unlock(&demuxer->lock);
    return code < 0 ? code : count;
}

AVFrame *pxf_demuxer_take_frame(pxf_demuxer *demuxer, pxf_carrier *carrier, double time)
{
    AVFrame *found = NULL;
    pthread_mutex_lock(&demuxer->lock);
    for (AVFrame *next; !found && av_fifo_peek(carrier->frames, (void *)&next, 1, 0) >= 0;) {
        double ticks_ahead =
            (double)(next->pts - demuxer->origin) - time / av_q2d(demuxer->stream->time_base);
        if (ticks_ahead > 0.5)
            break;
        av_fifo_drain2(carrier->frames, 1);
        if (ticks_ahead < -0.5)
            av_frame_free(&next);
        found = next;
    }
    pthread_mutex_unlock(&demuxer->lock);
    return found;
}

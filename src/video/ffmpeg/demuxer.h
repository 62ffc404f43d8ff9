/* Packets from a file, a pipe, a URL or a camera. */
#ifndef PXF_VIDEO_FFMPEG_DEMUXER_H
#define PXF_VIDEO_FFMPEG_DEMUXER_H

#include "video/ffmpeg/av.h"

#include <libavutil/fifo.h>
#include <pthread.h>

typedef struct pxf_capture pxf_capture;

typedef struct pxf_demuxed_track {
    AVStream *stream;
    AVFifo *waiting; /* AVPacket pointers for sinks to come; NULL but for audio and text */
    /* In microseconds, for containers whose clock may jump. */
    int64_t shift, expected;
} pxf_demuxed_track;

/* What waits for one sink, under the demuxer's lock. */
typedef struct pxf_carrier {
    struct pxf_carrier *next;
    AVFifo **packets; /* for each track, as its `waiting` */
    /* Set by a sink that wants decoded frames: those with captions, or all that are like the first.
     * They wait as AVFrame pointers. */
    bool wants_captions, wants_frames;
    AVFifo *frames;
} pxf_carrier;

/* Streams that appear after the opening are passed over. */
typedef struct pxf_demuxer {
    pxf_video *video;
    AVFormatContext *format;
    AVIOContext *pipe;
    pxf_error pipe_error;
    pxf_capture *capture;
    AVStream *stream; /* the video */
    pxf_demuxed_track *tracks;
    int track_count;
    pthread_mutex_t lock;
    int64_t latest_shift;
    int doubtful_keys; /* key frames to come before a step of the clock counts as a jump */
    bool last_corrupt;
    int64_t origin;     /* the timestamp that is time 0 */
    AVFrame *first;     /* the first frame's format, size and tags, without pixels */
    int64_t packets;    /* of the video, read so far; negative after a seek */
    int64_t complaints; /* of damage, from FFmpeg's demuxer */
    pxf_carrier *carriers;
} pxf_demuxer;

/* `demuxer` starts zeroed, and is closed whatever this returns. */
pxf_status pxf_demuxer_open(pxf_demuxer *demuxer, pxf_video *video, const char *driver,
                            const char *device, const pxf_camera_mode *mode, pxf_error *error);
void pxf_demuxer_close(pxf_demuxer *demuxer);

/* The next packet of the video, or `ended`. Those of other tracks that lie before it are queued. */
pxf_status pxf_demuxer_read(pxf_demuxer *demuxer, AVPacket *packet, bool *ended, pxf_error *error);

/* Before the first frame is taken: queues the other tracks for a zeroed carrier, which is to be
 * detached whatever this returns. Returns FFmpeg's code. */
int pxf_demuxer_attach(pxf_demuxer *demuxer, pxf_carrier *carrier);
void pxf_demuxer_detach(pxf_demuxer *demuxer, pxf_carrier *carrier);

/* Moves a packet of another track into the queues. Returns FFmpeg's code. */
int pxf_demuxer_queue(pxf_demuxer *demuxer, AVPacket *packet);

/* A track's next queued packet, for av_packet_free, if it starts before that many microseconds.
 * Any thread may ask. */
AVPacket *pxf_demuxer_take(pxf_demuxer *demuxer, pxf_carrier *carrier, int track, int64_t before);

/* Once frames are no longer read: queues the other tracks' packets up to that time. */
void pxf_demuxer_read_ahead(pxf_demuxer *demuxer, int64_t until);

/* Queues a decoded frame for the sinks that want frames; or without `pixels` only its side data,
 * for those that want captions. Returns how many got it, or FFmpeg's code. */
int pxf_demuxer_pass(pxf_demuxer *demuxer, const AVFrame *frame, bool pixels);

/* The queued frame of this time in seconds, for av_frame_free; or NULL. Earlier ones are dropped.
 */
AVFrame *pxf_demuxer_take_frame(pxf_demuxer *demuxer, pxf_carrier *carrier, double time);

/* Whether a packet of this stream starts before that many microseconds. */
bool pxf_packet_starts_before(const AVPacket *packet, const AVStream *stream, int64_t time);

/* How many frames that the container's index lists were never found. For the end of the file. */
int64_t pxf_demuxer_frames_unfound(const pxf_demuxer *demuxer);

/* NULL unless this module reads the source, which may be NULL. */
pxf_demuxer *pxf_demuxer_of(const pxf_video *video);

/* Fills in the source's `info` from the container. */
void pxf_demuxer_describe(const pxf_demuxer *demuxer);

/* --- Cameras: a thread takes packets as they come, and only the newest are kept. --- */

pxf_status pxf_capture_start(pxf_demuxer *demuxer, const char *driver, const char *device,
                             const pxf_camera_mode *mode, pxf_error *error);
pxf_status pxf_capture_read(pxf_capture *capture, AVPacket *packet, pxf_error *error);
void pxf_capture_stop(pxf_capture *capture);

/* An empty queue of pointers that grows. NULL when memory runs out. */
AVFifo *pxf_fifo_create(void);

/* Frees the packets in a queue, and returns how many there were. */
int64_t pxf_packets_clear(AVFifo *packets);

/* Moves a packet's content to the end of a queue. Returns FFmpeg's code. */
int pxf_packets_push(AVFifo *packets, AVPacket *packet);

#endif

/* Carries a source's audio, subtitles, attachments and cover into a muxer. */
#ifndef PXF_VIDEO_FFMPEG_TRACKS_H
#define PXF_VIDEO_FFMPEG_TRACKS_H

#include "video/ffmpeg/demuxer.h"
#include "video/ffmpeg/trim.h"

/* One of the source's tracks on its way. */
typedef struct pxf_track {
    struct pxf_tracks *owner;
    AVFormatContext *muxer;
    const AVStream *from;
    AVStream *to; /* NULL if it is left out */
    AVRational from_base;
    int64_t shift;     /* microseconds to take from its times */
    int64_t last_time; /* in the ticks of `to` */
    AVPacket *early;   /* the latest that was cut off before the start */
    /* Set if it is converted. */
    int (*convert)(struct pxf_track *track, const AVPacket *packet); /* NULL ends the track */
    AVCodecContext *decoder, *encoder;
    AVPacket *encoded;
    struct pxf_resampler *resampler;
} pxf_track;

/* Zeroed, it carries nothing. */
typedef struct pxf_tracks {
    pxf_demuxer *demuxer;
    pxf_carrier carrier;
    pxf_av_span span;
    bool hides_lead_in; /* the muxer has an edit list for what lies before 0 */
    pxf_track *list;    /* one for each of the demuxer's tracks */
    int64_t damaged;    /* packets that are corrupt, or that a decoder or the muxer refused */
} pxf_tracks;

/* These return FFmpeg's code. Times are the source's, in microseconds. */
int pxf_tracks_open(pxf_tracks *tracks, const pxf_frame_writer *writer, AVFormatContext *muxer,
                    int64_t shift, pxf_av_span span);

/* Writes what the source has read so far of the time before `until`. */
int pxf_tracks_write(pxf_tracks *tracks, int64_t until);

/* Writes the rest of the span if the source has ended, and else of the time before `end`. */
int pxf_tracks_finish(pxf_tracks *tracks, int64_t end);
void pxf_tracks_report_damage(const pxf_tracks *tracks, const pxf_frame_writer *writer);
void pxf_tracks_close(pxf_tracks *tracks);

/* Gives the muxer a packet of any track, or with NULL makes it write those that it holds back. */
int pxf_tracks_mux(pxf_tracks *tracks, AVFormatContext *muxer, AVPacket *packet);

/* For converters: takes a packet whose times are the source's, in units of `base`. */
int pxf_track_put(pxf_track *track, AVPacket *packet, AVRational base);

/* Each finds the track's decoder open, and opens its encoder. */
int pxf_audio_converter_open(pxf_track *track, const AVCodec *codec);
int pxf_subtitle_converter_open(pxf_track *track, const AVCodec *codec);
void pxf_resampler_free(struct pxf_resampler *resampler);

#endif

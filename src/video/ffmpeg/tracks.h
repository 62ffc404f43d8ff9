/* Carries a source's audio, subtitles, chapters and metadata into a muxer. */
#ifndef PXF_VIDEO_FFMPEG_TRACKS_H
#define PXF_VIDEO_FFMPEG_TRACKS_H

#include "video/ffmpeg/demuxer.h"

/* One of the source's tracks on its way. */
typedef struct pxf_track {
    AVFormatContext *muxer;
    const AVStream *from;
    AVStream *to; /* NULL if it is left out */
    AVRational from_base;
    int64_t shift;     /* microseconds to take from its times */
    int64_t last_time; /* in the ticks of `to` */
    /* Set if it is converted. */
    int (*convert)(struct pxf_track *track, const AVPacket *packet); /* NULL ends the track */
    AVCodecContext *decoder, *encoder;
    AVPacket *encoded;
    struct pxf_resampler *resampler;
    int64_t damaged; /* packets that could not be decoded */
} pxf_track;

/* Zeroed, it carries nothing. */
typedef struct pxf_tracks {
    pxf_demuxer *demuxer;
    pxf_track *list; /* one for each of the demuxer's tracks */
} pxf_tracks;

/* These return FFmpeg's code. Times are the source's, in microseconds. */
int pxf_tracks_open(pxf_tracks *tracks, const pxf_frame_writer *writer, AVFormatContext *muxer,
                    int64_t shift);

/* Writes what the source has read so far of the time before `until`. */
int pxf_tracks_write(pxf_tracks *tracks, int64_t until);

/* Writes the rest if the source has ended, and else the rest of the time before `end`. */
int pxf_tracks_finish(pxf_tracks *tracks, int64_t end);
void pxf_tracks_report_damage(const pxf_tracks *tracks, const pxf_frame_writer *writer);
void pxf_tracks_close(pxf_tracks *tracks);

/* Copies the file's tags and chapters; and a stream's tags, of which `strip` leaves the needed. */
int pxf_metadata_copy(const pxf_demuxer *demuxer, AVFormatContext *muxer, int64_t shift);
int pxf_stream_labels_copy(const AVStream *from, AVStream *to, bool strip);

/* For converters: takes a packet whose times are the source's, in units of `base`. */
int pxf_track_put(pxf_track *track, AVPacket *packet, AVRational base);

/* Each finds the track's decoder open, and opens its encoder. */
int pxf_audio_converter_open(pxf_track *track, const AVCodec *codec);
int pxf_subtitle_converter_open(pxf_track *track, const AVCodec *codec);
void pxf_resampler_free(struct pxf_resampler *resampler);

#endif

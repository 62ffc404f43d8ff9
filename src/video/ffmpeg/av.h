/* FFmpeg's headers, its messages, and what differs among its releases from 5.1 on. */
#ifndef PXF_VIDEO_FFMPEG_AV_H
#define PXF_VIDEO_FFMPEG_AV_H

#include "video/stream.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>

pxf_status pxf_av_source_open(pxf_video *video, const char *driver, const char *device,
                              const pxf_camera_mode *mode, pxf_error *error);
pxf_status pxf_av_writer_open(pxf_frame_writer *writer, pxf_error *error);
pxf_status pxf_av_find_depth(pxf_frame_writer *writer, int32_t *depth, pxf_error *error);

/* --- Messages. FFmpeg has one log for the whole process, and the application may use it too. ---
 */

/* To the end of the block, this thread's FFmpeg messages are not printed, and errors are kept. */
#define PXF_AV_LISTEN                                                                              \
    __attribute__((cleanup(pxf_av_unlisten), unused)) bool was_listening = pxf_av_listen()
bool pxf_av_listen(void);
void pxf_av_unlisten(const bool *was_listening);

/* The first error since the last pxf_av_forget or the outermost PXF_AV_LISTEN; else empty. */
const char *pxf_av_heard(void);
void pxf_av_forget(void);

/* A codec whose own threads print nothing either. NULL when memory runs out. */
AVCodecContext *pxf_av_codec_alloc(const AVCodec *codec);

/* An open decoder for a stream. `codec` may be NULL for the usual one. Returns FFmpeg's code. */
int pxf_av_decoder_open(const AVStream *stream, const AVCodec *codec, AVDictionary **options,
                        AVCodecContext **decoder);

/* "<text>: <cause>", with `status` unless `code` tells of memory or of being cancelled. */
pxf_status pxf_av_fail(pxf_error *error, pxf_status status, int code, const char *format, ...)
    PXF_PRINTF(4, 5);

/* Returns FFmpeg's code from the calling function if it is an error. */
#define PXF_AV_TRY(call)                                                                           \
    do {                                                                                           \
        int try_code = (call);                                                                     \
        if (try_code < 0)                                                                          \
            return try_code;                                                                       \
    } while (0)

static inline AVRational pxf_av_ratio(pxf_ratio ratio)
{
    return (AVRational){ratio.numerator, ratio.denominator};
}

static inline pxf_ratio pxf_ratio_from_av(AVRational ratio)
{
    return ratio.num > 0 && ratio.den > 0 ? (pxf_ratio){ratio.num, ratio.den} : (pxf_ratio){0};
}

/* --- Releases --- */

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t pxf_av_written;
#else
typedef uint8_t pxf_av_written;
#endif

int64_t pxf_av_frame_duration(const AVFrame *frame);
pxf_fields pxf_av_frame_fields(const AVFrame *frame);
void pxf_av_set_frame_fields(AVFrame *frame, pxf_fields fields);

/* NULL if the stream has none of this type. */
const uint8_t *pxf_av_side_data(const AVStream *stream, enum AVPacketSideDataType type,
                                size_t *size);
int pxf_av_set_side_data(AVStream *stream, enum AVPacketSideDataType type, pxf_blob data);

/* What an encoder takes. A list is NULL if it takes anything, and else ends as FFmpeg's do. */
typedef struct pxf_av_abilities {
    const enum AVPixelFormat *pixel_formats;
    const AVRational *frame_rates;
    const enum AVSampleFormat *sample_formats;
    const int *sample_rates;
} pxf_av_abilities;

pxf_av_abilities pxf_av_abilities_of(const AVCodec *codec);

#endif

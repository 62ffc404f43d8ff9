/* The entry of the module "video", and FFmpeg's log. */
#include "video/ffmpeg/av.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* Added to the level of our codecs' messages, which puts them past any that is printed. */
enum { QUIET_OFFSET = 100 };

static _Thread_local struct {
    bool listening;
    char heard[256];
} thread_log;

static void receive_message(void *context, int level, const char *format, va_list arguments)
{
    if (!thread_log.listening) {
        av_log_default_callback(context, level, format, arguments);
        return;
    }
    if ((level & 0xff) % QUIET_OFFSET > AV_LOG_ERROR || thread_log.heard[0])
        return;
    char *heard = thread_log.heard;
    vsnprintf(heard, sizeof thread_log.heard, format, arguments);
    for (size_t length = strlen(heard); length > 0 && strchr("\n .!", heard[length - 1]);)
        heard[--length] = '\0';
    for (; *heard; heard++) /* it may quote the file */
        if ((unsigned char)*heard < ' ' || (unsigned char)*heard > '~')
            *heard = ' ';
}

static void take_log(void)
{
    av_log_set_callback(receive_message);
}

PXF_API const pxf_video_module *pxf_video_module_entry(void);

const pxf_video_module *pxf_video_module_entry(void)
{
    static const pxf_video_module module = {sizeof(pxf_video), sizeof(pxf_frame_writer),
                                            pxf_av_source_open, pxf_av_writer_open,
                                            pxf_av_find_depth};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, take_log);
    return &module;
}

bool pxf_av_listen(void)
{
    bool was_listening = thread_log.listening;
    if (!was_listening)
        pxf_av_forget();
    thread_log.listening = true;
    return was_listening;
}

void pxf_av_unlisten(const bool *was_listening)
{
    thread_log.listening = *was_listening;
}

const char *pxf_av_heard(void)
{
    return thread_log.heard;
}

void pxf_av_forget(void)
{
    thread_log.heard[0] = '\0';
}

AVCodecContext *pxf_av_codec_alloc(const AVCodec *codec)
{
    AVCodecContext *context = avcodec_alloc_context3(codec);
    if (context)
        context->log_level_offset = QUIET_OFFSET;
    return context;
}

int pxf_av_decoder_open(const AVStream *stream, const AVCodec *codec, AVDictionary **options,
                        AVCodecContext **decoder)
{
    codec = codec ? codec : avcodec_find_decoder(stream->codecpar->codec_id);
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;
    *decoder = pxf_av_codec_alloc(codec);
    if (!*decoder)
        return AVERROR(ENOMEM);
    PXF_AV_TRY(avcodec_parameters_to_context(*decoder, stream->codecpar));
    (*decoder)->pkt_timebase = stream->time_base;
    return avcodec_open2(*decoder, codec, options);
}

pxf_status pxf_av_fail(pxf_error *error, pxf_status status, int code, const char *format, ...)
{
    char what[2048], cause[AV_ERROR_MAX_STRING_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    av_strerror(code, cause, sizeof cause);
    if (code == AVERROR_EXIT)
        return pxf_fail(error, PXF_ERROR_CANCELLED, "%s: stopped", what);
    if (code == AVERROR(ENOMEM))
        return pxf_fail(error, PXF_ERROR_MEMORY, "%s: out of memory", what);
    return pxf_fail(error, status, "%s: %s", what, pxf_av_heard()[0] ? pxf_av_heard() : cause);
}

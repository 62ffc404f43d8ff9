/* Chooses a video encoder and its pixel format, and opens it. */
#ifndef PXF_VIDEO_FFMPEG_ENCODER_H
#define PXF_VIDEO_FFMPEG_ENCODER_H

#include "video/ffmpeg/av.h"

/* Sets the writer's shape too, which may be smaller than the encoder's. Free `encoder` whatever
 * this returns. */
pxf_status pxf_encoder_open(pxf_frame_writer *writer, const AVOutputFormat *muxer,
                            AVCodecContext **encoder, pxf_error *error);

/* Gives a frame the encoder's format, size and tags. */
void pxf_encoder_tag_frame(const AVCodecContext *encoder, AVFrame *frame);

/* Turns the writer's quality into the encoder's own terms, and adds the user's options. */
pxf_status pxf_encoder_settings(const pxf_frame_writer *writer, AVCodecContext *encoder,
                                AVDictionary **settings, pxf_error *error);

/* Whether the encoder keeps every sample, always or when it is told to. */
bool pxf_encoder_can_be_lossless(const AVCodec *codec);

/* Whether an open encoder writes its frames' closed captions. */
bool pxf_encoder_takes_captions(AVCodecContext *encoder);

/* The value of the user's last option with this key, or NULL. */
const char *pxf_encoder_option(const pxf_frame_writer *writer, const char *key);

#endif

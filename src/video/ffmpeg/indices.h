/* Frames for an encoder that takes indices into a palette. */
#ifndef PXF_VIDEO_FFMPEG_INDICES_H
#define PXF_VIDEO_FFMPEG_INDICES_H

#include "video/ffmpeg/av.h"

/* Working memory, which is made on first use and released with free(). */
typedef struct pxf_av_indexer pxf_av_indexer;

/* Fills a PAL8 frame from 8-bit RGB, with a palette that fits it. Returns FFmpeg's code. */
int pxf_av_index(pxf_av_indexer **indexer, const pxf_image *image, AVFrame *frame);

#endif

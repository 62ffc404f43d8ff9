/* Lets a muxer write to a pxf_output, and open nothing else. */
#ifndef PXF_VIDEO_FFMPEG_MUXER_IO_H
#define PXF_VIDEO_FFMPEG_MUXER_IO_H

#include "base/text.h"
#include "video/ffmpeg/av.h"

typedef struct pxf_muxer_io {
    pxf_output *output;
    int64_t read_position;
    pxf_text head;     /* the first bytes that went into a pipe */
    pxf_error failure; /* the output's own words, which FFmpeg's codes cannot carry */
} pxf_muxer_io;

/* Returns FFmpeg's code. `io` must outlive the muxer's use. */
int pxf_muxer_attach(AVFormatContext *muxer, pxf_muxer_io *io);
void pxf_muxer_detach(AVFormatContext *muxer);

/* A stream that reads what has been written, or a pipe's first bytes. NULL without memory. */
AVIOContext *pxf_muxer_read_back(pxf_muxer_io *io);
void pxf_muxer_stream_close(AVIOContext *stream);

#endif

/* Lets a muxer write to a pxf_output, and open nothing else. */
#ifndef PXF_VIDEO_FFMPEG_MUXER_IO_H
#define PXF_VIDEO_FFMPEG_MUXER_IO_H

#include "video/ffmpeg/av.h"

typedef struct pxf_muxer_io {
    pxf_output *output;
    int64_t read_position;
    pxf_error failure; /* the output's own words, which FFmpeg's codes cannot carry */
} pxf_muxer_io;

/* Returns FFmpeg's code. `io` must outlive the muxer's use. */
int pxf_muxer_attach(AVFormatContext *muxer, pxf_muxer_io *io);
void pxf_muxer_detach(AVFormatContext *muxer);

#endif

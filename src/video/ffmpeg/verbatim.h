/* Decoded frames that reach the encoder code for code. A pass loads only the common pixel formats,
 * and the trip of any other through RGB would change it, so a chain that only moves pixels is done
 * here on each component. */
#ifndef PXF_VIDEO_FFMPEG_VERBATIM_H
#define PXF_VIDEO_FFMPEG_VERBATIM_H

#include "video/ffmpeg/av.h"

/* Whether frames of one format can take every code of the other's. */
bool pxf_av_format_holds(enum AVPixelFormat holder, enum AVPixelFormat format);

/* Whether the writer's moves take whole chroma samples of such a frame, from one field each. */
bool pxf_verbatim_possible(const pxf_frame_writer *writer, const AVFrame *frame);

/* `to` is in a format that holds `from`'s. Where it is larger than the writer's
 * shape, the edges are repeated. Returns FFmpeg's code. */
int pxf_verbatim_move(const pxf_frame_writer *writer, const AVFrame *from, AVFrame *to);

#endif

/* Cuts the packets of sound and subtitles to the part of a video that is written. */
#ifndef PXF_VIDEO_FFMPEG_TRIM_H
#define PXF_VIDEO_FFMPEG_TRIM_H

#include "video/ffmpeg/av.h"

/* In the source's microseconds; INT64_MIN and INT64_MAX where it is not cut. */
typedef struct pxf_av_span {
    int64_t start, end;
} pxf_av_span;

/* Those two ends stay as they are. */
static inline int64_t pxf_av_span_ticks(int64_t microseconds, AVRational tick)
{
    return av_rescale_q_rnd(microseconds, AV_TIME_BASE_Q, tick,
                            AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

/* False if none of it is wanted. Subtitles and plain samples are cut exactly. Other sound can only
 * be cut between packets; with `leads_in` it starts early, for a container that will leave out
 * what lies before the start. */
bool pxf_packet_trim(AVPacket *packet, const AVStream *stream, pxf_av_span span, bool leads_in);

#endif

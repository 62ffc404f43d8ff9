/* Frames in time. An animation's frames are pages of its file, each the whole picture as shown. */
#ifndef PXF_FORMATS_ANIMATION_H
#define PXF_FORMATS_ANIMATION_H

#include <stdint.h>

enum { PXF_MAX_FRAMES = 1 << 24 };

typedef struct pxf_timing {
    int64_t ticks_per_second; /* the unit of delays, up to UINT32_MAX */
    int64_t plays;            /* how often it runs, the first time included; 0: for ever */
} pxf_timing;

/* Zeroed for a file that does not move. */
typedef struct pxf_animation {
    int32_t frames;        /* 2 or more, or 1 beside a still picture */
    int32_t first_page;    /* 1 if page 0 is such a still picture, and else 0 */
    const int64_t *delays; /* the ticks for which each frame shows, as stored; 0 is allowed */
    int64_t least_delay;   /* players show a frame with fewer ticks, or none, for 0.1 s */
    pxf_timing timing;
} pxf_animation;

/* For finding a unit in which delays are whole. The second number is above 0. */
static inline int64_t pxf_common_divisor(int64_t a, int64_t b)
{
    for (int64_t rest; (rest = a % b) != 0; b = rest)
        a = b;
    return b;
}

static inline int64_t pxf_common_multiple(int64_t a, int64_t b)
{
    return a / pxf_common_divisor(a, b) * b;
}

#endif

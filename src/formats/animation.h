/* Frames in time. An animation's frames are pages of its file, each the whole picture as shown. */
#ifndef PXF_FORMATS_ANIMATION_H
#define PXF_FORMATS_ANIMATION_H

#include <assert.h>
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
    double least_seconds;  /* players show a frame with a shorter delay, or none, for 0.1 s */
    pxf_timing timing;
} pxf_animation;

/* How long a frame is shown, in tenths of a tick, and how many of those make a second. */
static inline int64_t pxf_animation_shown(const pxf_animation *animation, int32_t frame)
{
    int64_t delay = animation->delays[frame], rate = animation->timing.ticks_per_second;
    return delay == 0 || (double)delay / (double)rate < animation->least_seconds ? rate
                                                                                 : 10 * delay;
}

static inline int64_t pxf_animation_shown_unit(const pxf_animation *animation)
{
    return 10 * animation->timing.ticks_per_second;
}

static inline double pxf_animation_seconds(const pxf_animation *animation, int32_t frame)
{
    return (double)pxf_animation_shown(animation, frame) /
           (double)pxf_animation_shown_unit(animation);
}

/* The seconds before a frame, which may be the one past the last. */
static inline double pxf_animation_time(const pxf_animation *animation, int32_t frame)
{
    double sum = 0;
    for (int32_t i = 0; i < frame; i++)
        sum += (double)pxf_animation_shown(animation, i);
    return frame > 0 ? sum / (double)pxf_animation_shown_unit(animation) : 0;
}

/* For finding a unit in which delays are whole. */
static inline int64_t pxf_common_divisor(int64_t a, int64_t b)
{
    assert(b > 0);
    for (int64_t rest; (rest = a % b) != 0; b = rest)
        a = b;
    return b;
}

static inline int64_t pxf_common_multiple(int64_t a, int64_t b)
{
    return a / pxf_common_divisor(a, b) * b;
}

#endif

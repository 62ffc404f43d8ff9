/* Frames in time. An animation's frames are pages of its file, each the whole picture as shown. */
#ifndef PXF_FORMATS_ANIMATION_H
#define PXF_FORMATS_ANIMATION_H

#include <stdint.h>

typedef struct pxf_timing {
    int64_t ticks_per_second; /* the unit of delays, up to UINT32_MAX */
    int64_t plays;            /* how often it runs, the first time included; 0: for ever */
} pxf_timing;

/* Zeroed for a file that does not move. */
typedef struct pxf_animation {
    int32_t frames;        /* 2 or more, unless the file has a still picture beside them */
    int32_t first_page;    /* 1 if page 0 is such a still picture, and else 0 */
    const int64_t *delays; /* the ticks for which each frame shows, as stored; 0 is allowed */
    int64_t least_delay;   /* players show a frame with fewer ticks, or none, for 0.1 s */
    pxf_timing timing;
} pxf_animation;

#endif

/* Changes of colour that are stages on a processor. */
#ifndef PXF_PLAN_ADJUST_H
#define PXF_PLAN_ADJUST_H

#include <math.h>
#include <stdint.h>

/* Each limits its results to 0..1. */
typedef enum pxf_adjustment {
    PXF_ADJUST_BRIGHTNESS, /* amount * v */
    PXF_ADJUST_CONTRAST,   /* amount * v + (1 - amount) * mean */
    PXF_ADJUST_SATURATION, /* amount * v + (1 - amount) * gray */
    PXF_ADJUST_HUE,        /* HSV's, by so many turns */
    PXF_ADJUSTMENTS,
} pxf_adjustment;

/* All of it is live. As a stage it takes R, G and B, and then the mean if there may be contrast,
 * which is the same at every pixel. */
typedef struct pxf_adjust {
    int32_t count;
    pxf_adjustment kinds[PXF_ADJUSTMENTS];
    float amounts[PXF_ADJUSTMENTS];
} pxf_adjust;

typedef enum pxf_hsv_way { PXF_HSV_TO, PXF_HSV_FROM, PXF_HSV_TURN } pxf_hsv_way;

/* Between R, G and B and HSV, with the hue in turns; or there and back with `turns` added, which is
 * live. Nothing is limited to 0..1. */
typedef struct pxf_hsv {
    pxf_hsv_way way;
    float turns;
} pxf_hsv;

/* Stands in for a divisor of 0, so that gray has the hue 0 and black no saturation. */
#define PXF_HSV_TINY 1e-30F

/* torchvision's weights for gray, whose first is not quite BT.601's. */
#define PXF_ADJUST_GRAY 0.2989, 0.587, 0.114

/* A turn of hue keeps the least and the greatest channel, and needs no division. With `chroma` as
 * their difference, `hue` = (chroma - least - R + G + B), negated if G < B, is chroma times the
 * sixths of a turn from red. A channel is then
 *
 *     least - chroma + ||hue + offset * chroma| - 3 * chroma|
 *
 * held between the two, where the offset is this. */
static inline double pxf_hue_offset(double turns, int32_t channel)
{
    const double sixths = 6 * turns - 2 * channel;
    return sixths - 6 * floor(sixths / 6 + 0.5);
}

#endif

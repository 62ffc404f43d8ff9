/* Where one rectangle sits in another, for every filter that takes `gravity`. */
#ifndef PXF_FILTERS_GRAVITY_H
#define PXF_FILTERS_GRAVITY_H

#include "filters/filter.h"

#define PXF_GRAVITIES                                                                              \
    PXF_CHOICES("center", "top", "bottom", "left", "right", "top_left", "top_right",               \
                "bottom_left", "bottom_right")

typedef enum pxf_anchor { PXF_ANCHOR_START, PXF_ANCHOR_MIDDLE, PXF_ANCHOR_END } pxf_anchor;

/* Of one of those choices, across (axis 0) or down. No choice at all, -1, is the top left. */
pxf_anchor pxf_gravity_anchor(int32_t gravity, int32_t axis);

/* Where a rectangle starts that leaves `room` pixels free, which may be negative, and lies `inset`
 * from its anchor: inward from an end, and to the right or down from the middle. In the middle, an
 * odd pixel of room goes after it. */
int32_t pxf_anchor_offset(pxf_anchor anchor, int32_t room, int32_t inset);

/* Where a part starts that leaves `surplus` pixels out. In the middle, a half rounds to even. */
int32_t pxf_anchor_cut(pxf_anchor anchor, int32_t surplus);

#endif

/* The steps that make a model's input. */
#include "suite/suite.h"

static const suite_row preparing[] = {
    {"resize(short=16, method=cubic) | crop(width=13, height=13, gravity=center) | "
     "standardize(imagenet)",
     CORE, RGB8_TO_F16_PLANES},
    {"resize(long=50) | standardize(clip)", EXTRA, EVERY},
    {"standardize(0.5, 0.25)", EXTRA, EVERY},
    {"standardize([0.1, 0.2, 0.3], 2)", EXTRA, EVERY},
    {"fit(20, 9)", CORE, RGB8},
    {"fit(12, 40, gravity=right, method=linear)", EXTRA, EVERY},
    {"fit(21, 21, contain, color='#727272', method=linear, antialias=false) | "
     "standardize(imagenet)",
     CORE, RGB8_TO_F16_PLANES},
    {"fit(70, 20, contain, left, '#ff800080')", EXTRA, EVERY},
    {"fit(20, 99, inside)", EXTRA, EVERY},
    {"random_crop([19, 11], scale=[9, 9], ratio=[0.5, 0.6])", CORE, GRAY8},
    {"resize(7, 5, method=linear, antialias=false)", CORE, RGB8},
    {"resize(3, 2, method=cubic, antialias=false) | flip(both)", EXTRA, EVERY},
    {"resize(11, 50, antialias=false)", EXTRA, EVERY},
    {"resize(50, 4, method=area, antialias=false)", EXTRA, EVERY},
    {"resize(width/2.7 + 1, height/2.1 + 1, method=linear, antialias=false) | flip(both)", EXTRA,
     EVERY},
    {"resize(width/3.3 + 1, height/2.1 + 1, method=linear, antialias=false) | pad(3, 2, 1, 4, "
     "navy) | "
     "channels(bgr) | standardize(clip)",
     EXTRA, EVERY},
    {"$s = resize(40, 11, method=cubic); $s | standardize(imagenet) | blend($s, add)", EXTRA,
     EVERY},
    {"resize(40, 11, method=cubic) | channels(rrb) | standardize(imagenet)", EXTRA, EVERY},
    {"resize(40, 11, match=pillow) | pad(1, 1, 1, 1, white) | standardize(imagenet)", EXTRA, EVERY},
    {"resize(scale=1/3, method=linear, antialias=false)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, preparing)

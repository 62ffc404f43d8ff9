#include "suite/suite.h"

static const suite_row rows[] = {
    {"erode(shape=disc)", CORE, RGB8},
    {"dilate(2, shape=disc)", EXTRA, EVERY},
    {"erode(3, edge=mirror, shape=disc)", CORE, GRAY16_TO_FLOAT},
    {"dilate(5, edge=wrap, shape=disc)", EXTRA, EVERY},
    {"erode(7, edge=zero, shape=disc)", EXTRA, EVERY},
    {"dilate(9, shape=disc)", CORE, BGRA8},
    {"erode(shape=cross)", EXTRA, EVERY},
    {"dilate(4, edge=zero, shape=cross)", EXTRA, EVERY},
    {"erode(7, shape=cross)", EXTRA, EVERY},
    {"dilate(8, edge=mirror, shape=cross)", CORE, GRAY8},
    {"erode(0, shape=disc)", EXTRA, EVERY},
    {"open", CORE, GRAY8},
    {"open(4, edge=wrap)", EXTRA, EVERY},
    {"close(2, edge=zero)", EXTRA, EVERY},
    {"open(2, shape=disc)", CORE, RGB8},
    {"close(6, shape=disc)", EXTRA, EVERY},
    {"gamma(2) | close(shape=cross) | blur3", EXTRA, EVERY},
    {"$e = erode(2, shape=disc); dilate(2, shape=disc) | blend($e, subtract)", EXTRA, EVERY},

    {"adaptive_threshold(3)", CORE, GRAY8},
    {"adaptive_threshold(1, 0, edge=mirror)", EXTRA, EVERY},
    {"adaptive_threshold(12, -0.04, edge=zero)", EXTRA, EVERY},
    {"adaptive_threshold(2, 0.01, gaussian)", EXTRA, EVERY},
    {"adaptive_threshold(4, 0.01, gaussian)", EXTRA, EVERY},
    {"adaptive_threshold(9, 0.1, gaussian, edge=wrap)", CORE, RGBA16},
    {"$paper = blur(3); expr('v /= max(p.v, 0.05)', p=$paper) | adaptive_threshold(6, 0.1) | open",
     CORE, GRAY8},

    {"demosaic(rggb)", CORE, GRAY8},
    {"demosaic(grbg)", CORE, GRAY16_TO_FLOAT},
    {"demosaic(gbrg)", EXTRA, EVERY},
    {"demosaic(bggr)", EXTRA, EVERY},
    {"levels(0.05, 0.9) | demosaic(bggr) | gamma(0.8) | sharpen", EXTRA, EVERY},
    {"blur3 | demosaic(grbg) | channels(g)", EXTRA, EVERY},
    {"demosaic(rggb) | flip | resize(scale=0.6)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

static const suite_row wide_rows[] = {
    {"erode(23, shape=disc)", EXTRA, EVERY},
    {"dilate(200, edge=mirror, shape=disc)", EXTRA, GRAY8},
    {"erode(2000, edge=wrap, shape=cross)", EXTRA, EVERY},
    {"adaptive_threshold(2000)", EXTRA, EVERY},
    {"adaptive_threshold(600, 0.02, gaussian)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate_small, wide_rows)

#include "suite/suite.h"

static const suite_row rows[] = {
    {"blend($rgba)", EXTRA, EVERY},
    {"blend($rgb)", EXTRA, EVERY},
    {"blend($gray, opacity=0.3, x=5, y=-4)", EXTRA, EVERY},
    {"blend($gray_alpha, multiply, 1, 3, 0)", EXTRA, EVERY},
    {"blend($rgba, screen, 0.8, -7, 6)", EXTRA, EVERY},
    {"blend($rgba, overlay, 0.9, 11, -2)", CORE, BGRA8},
    {"blend($rgb, difference, x=-100, y=-50)", EXTRA, EVERY},
    {"blend($rgba, add)", EXTRA, EVERY},
    {"blend($rgba, darken)", EXTRA, EVERY},
    {"blend($gray, lighten, 0.6)", EXTRA, EVERY},
    {"blend($rgba, x=500)", EXTRA, EVERY},
    {"blend($rgba, opacity=0)", EXTRA, EVERY},
    {"blend($gray, add, 0.5) | blur(1) | blend($rgb, multiply) | blend($gray, screen, y=9)", CORE,
     RGB8},
};
SUITE_TABLE(suite_accurate, rows)

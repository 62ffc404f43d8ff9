#include "suite/suite.h"

static const suite_row rows[] = {
    {"resize(31, 30) | stack($rgba)", CORE, RGB8},
    {"resize(23, 9) | stack($gray, axis=vertical) | blur3", CORE, GRAY8},
    {"resize(5, 50) | stack($gray_alpha)", EXTRA, EVERY},
    {"stack($gray, $gray, $gray, $gray, $gray) | flip", EXTRA, EVERY},
    {"stack($rgba, $rgba, $rgba, axis=vertical) | resize(scale=0.5)", EXTRA, EVERY},
    {"resize(23, 17) | merge($gray)", CORE, BGRA8},
    {"resize(40, 30) | merge($rgba)", EXTRA, EVERY},
    {"resize(150, 70) | merge($rgb)", EXTRA, EVERY},
    {"merge($gray_alpha, $gray_alpha, $gray_alpha)", EXTRA, EVERY},
    {"merge($rgba, $rgba, $rgba, $rgba)", EXTRA, EVERY},
};
SUITE_TABLE(suite_accurate, rows)

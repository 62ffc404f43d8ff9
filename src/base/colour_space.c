#include "base/colour_space.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Profiles of one space differ by up to 0.001, and the nearest two spaces by 0.01. */
#define CHROMATICITY_TOLERANCE 0.003

static const struct {
    uint8_t code;
    pxf_chromaticities primaries;
} PRIMARIES[] = {
    {1, {{0.64, 0.33}, {0.3, 0.6}, {0.15, 0.06}, {0.3127, 0.329}}},        /* BT.709, sRGB */
    {4, {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, {0.31, 0.316}}},        /* BT.470 M */
    {5, {{0.64, 0.33}, {0.29, 0.6}, {0.15, 0.06}, {0.3127, 0.329}}},       /* BT.601, 625 lines */
    {6, {{0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}, {0.3127, 0.329}}},    /* BT.601, 525 lines */
    {7, {{0.63, 0.34}, {0.31, 0.595}, {0.155, 0.07}, {0.3127, 0.329}}},    /* SMPTE 240 */
    {8, {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, {0.31, 0.316}}},  /* film */
    {9, {{0.708, 0.292}, {0.17, 0.797}, {0.131, 0.046}, {0.3127, 0.329}}}, /* BT.2020 */
    {10, {{1, 0}, {0, 1}, {0, 0}, {1 / 3.0, 1 / 3.0}}},                    /* XYZ */
    {11, {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, {0.314, 0.351}}},     /* DCI-P3 */
    {12, {{0.68, 0.32}, {0.265, 0.69}, {0.15, 0.06}, {0.3127, 0.329}}},    /* Display P3 */
    {22, {{0.63, 0.34}, {0.295, 0.605}, {0.155, 0.077}, {0.3127, 0.329}}}, /* EBU 3213 */
};

pxf_chromaticities pxf_primaries_of_code(int32_t code)
{
    if (code == 0 || code == PXF_H273_UNSPECIFIED)
        code = PXF_H273_BT709;
    for (size_t i = 0; i < PXF_COUNT(PRIMARIES); i++)
        if (PRIMARIES[i].code == code)
            return PRIMARIES[i].primaries;
    return (pxf_chromaticities){0};
}

pxf_homography pxf_primaries_to_xyz(int32_t code)
{
    const pxf_chromaticities primaries = pxf_primaries_of_code(code);
    const double *xy[] = {primaries.red, primaries.green, primaries.blue}, *white = primaries.white;
    pxf_homography matrix, inverse;
    for (int32_t c = 0; c < 3; c++) {
        matrix.at[0][c] = xy[c][0];
        matrix.at[1][c] = xy[c][1];
        matrix.at[2][c] = 1 - xy[c][0] - xy[c][1];
    }
    pxf_homography_invert(&matrix, &inverse);
    for (int32_t c = 0; c < 3; c++) {
        const double *row = inverse.at[c];
        const double share =
            row[0] * white[0] + row[1] * white[1] + row[2] * (1 - white[0] - white[1]);
        for (int32_t i = 0; i < 3; i++)
            matrix.at[i][c] *= share / white[1];
    }
    return matrix;
}

static bool near(const double a[2], const double b[2])
{
    return fabs(a[0] - b[0]) <= CHROMATICITY_TOLERANCE &&
           fabs(a[1] - b[1]) <= CHROMATICITY_TOLERANCE;
}

static bool same_primaries(const pxf_chromaticities *a, const pxf_chromaticities *b)
{
    return near(a->red, b->red) && near(a->green, b->green) && near(a->blue, b->blue) &&
           near(a->white, b->white);
}

uint8_t pxf_code_of_primaries(const pxf_chromaticities *primaries)
{
    for (size_t i = 0; i < PXF_COUNT(PRIMARIES); i++)
        if (same_primaries(primaries, &PRIMARIES[i].primaries))
            return PRIMARIES[i].code;
    return PXF_H273_UNSPECIFIED;
}

pxf_colour_space pxf_colour_space_of_codes(int32_t primaries, int32_t transfer)
{
    enum { GAMMA_22 = 4, GAMMA_28 = 5, SMPTE_428 = 17 };
    static const uint8_t like_srgb[] = {0, 1, 2, 6, 7, 11, 12, 13, 14, 15};
    pxf_colour_space space = {.primaries = pxf_primaries_of_code(primaries)};
    space.gamma = transfer == GAMMA_22    ? 2.2
                  : transfer == GAMMA_28  ? 2.8
                  : transfer == SMPTE_428 ? 2.6
                                          : 0;
    if (space.gamma > 0)
        space.curve = PXF_CURVE_POWER;
    else if (transfer == PXF_H273_LINEAR)
        space.curve = PXF_CURVE_LINEAR;
    else if (transfer == PXF_H273_PQ || transfer == PXF_H273_HLG)
        space.curve = transfer == PXF_H273_PQ ? PXF_CURVE_PQ : PXF_CURVE_HLG;
    else if (memchr(like_srgb, transfer, sizeof like_srgb))
        space.curve = PXF_CURVE_SRGB;
    return space;
}

bool pxf_colour_space_equal(const pxf_colour_space *a, const pxf_colour_space *b)
{
    if (a->icc_size > 0 || b->icc_size > 0)
        return a->icc_size == b->icc_size && memcmp(a->icc, b->icc, a->icc_size) == 0;
    return a->curve == b->curve && same_primaries(&a->primaries, &b->primaries) &&
           (a->curve != PXF_CURVE_POWER || fabs(a->gamma - b->gamma) < 0.005);
}

pxf_colour_space *pxf_colour_space_copy(const pxf_colour_space *space)
{
    pxf_colour_space *copy = malloc(sizeof *copy + space->icc_size);
    if (!copy)
        return NULL;
    *copy = *space;
    if (space->icc_size > 0)
        copy->icc = memcpy(copy + 1, space->icc, space->icc_size);
    return copy;
}

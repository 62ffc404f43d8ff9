/* What the samples of a picture mean as colours. */
#ifndef PXF_BASE_COLOUR_SPACE_H
#define PXF_BASE_COLOUR_SPACE_H

#include "base/homography.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* CIE x and y. Zeroed means unknown. */
typedef struct pxf_chromaticities {
    double red[2], green[2], blue[2], white[2];
} pxf_chromaticities;

static inline bool pxf_chromaticities_known(const pxf_chromaticities *chromaticities)
{
    return chromaticities->white[1] > 0;
}

/* Codes of ITU-T H.273. */
enum {
    PXF_H273_BT709 = 1,
    PXF_H273_UNSPECIFIED = 2,
    PXF_H273_LINEAR = 8,
    PXF_H273_BT2020 = 9, /* of primaries */
    PXF_H273_SRGB = 13,
    PXF_H273_PQ = 16,
    PXF_H273_HLG = 18,
};

static inline bool pxf_transfer_is_hdr(int64_t code)
{
    return code == PXF_H273_PQ || code == PXF_H273_HLG;
}

/* Zeroed for a code that is not defined, and sRGB's for one that says nothing. */
pxf_chromaticities pxf_primaries_of_code(int32_t code);

/* The matrix from linear R, G and B with these primaries to CIE XYZ. */
pxf_homography pxf_primaries_to_xyz(int32_t code);

/* The code of primaries that differ by no more than files round them; else PXF_H273_UNSPECIFIED. */
uint8_t pxf_code_of_primaries(const pxf_chromaticities *primaries);

typedef enum pxf_curve {
    PXF_CURVE_UNKNOWN,
    PXF_CURVE_SRGB,
    PXF_CURVE_LINEAR,
    PXF_CURVE_POWER,
    PXF_CURVE_PQ,
    PXF_CURVE_HLG,
} pxf_curve;

/* An ICC profile, which it does not own; or else primaries and a curve. */
typedef struct pxf_colour_space {
    const uint8_t *icc;
    size_t icc_size;
    pxf_chromaticities primaries;
    pxf_curve curve;
    double gamma; /* PXF_CURVE_POWER's exponent, from samples to light */
} pxf_colour_space;

/* Video's usual curves count as sRGB's, as they do where pictures and video share a screen. */
pxf_colour_space pxf_colour_space_of_codes(int32_t primaries, int32_t transfer);

#define PXF_SRGB_SPACE pxf_colour_space_of_codes(PXF_H273_BT709, PXF_H273_SRGB)

static inline bool pxf_colour_space_known(const pxf_colour_space *space)
{
    return space->icc_size > 0 ||
           (space->curve != PXF_CURVE_UNKNOWN && pxf_chromaticities_known(&space->primaries));
}

static inline bool pxf_curve_is_hdr(pxf_curve curve)
{
    return curve == PXF_CURVE_PQ || curve == PXF_CURVE_HLG;
}

/* The sample that an HDR curve gives to the white of graphics, by ITU-R BT.2408: 203 cd/m². */
static inline double pxf_curve_white(pxf_curve curve)
{
    return curve == PXF_CURVE_PQ ? 0.580689 : curve == PXF_CURVE_HLG ? 0.75 : 1;
}

/* Profiles are equal only byte for byte. */
bool pxf_colour_space_equal(const pxf_colour_space *a, const pxf_colour_space *b);

/* A copy with its profile, for free(). NULL when memory runs out. */
pxf_colour_space *pxf_colour_space_copy(const pxf_colour_space *space);

#endif

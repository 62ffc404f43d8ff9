#include "formats/modules/profiles.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { CURVE_POINTS = 1024, DATE_OFFSET = 24, SRGB_CURVE_TYPE = 4 };

/* On a screen without HDR, light up to this share of white is shown as it is. */
#define HDR_KNEE 0.5

void pxf_profile_close(cmsHPROFILE profile)
{
    if (profile)
        cmsCloseProfile(profile);
}

double pxf_srgb_light(double sample)
{
    return sample <= 0.04045 ? sample / 12.92 : pow((sample + 0.055) / 1.055, 2.4);
}

/* By ITU-R BT.2100, in any unit. HLG's system gamma is applied to each channel. */
static double hdr_light(pxf_curve curve, double sample)
{
    if (curve == PXF_CURVE_HLG)
        return pow(sample <= 0.5 ? sample * sample / 3
                                 : (exp((sample - 0.55991073) / 0.17883277) + 0.28466892) / 12,
                   1.2);
    double power = pow(sample, 1 / 78.84375);
    return pow(fmax(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125);
}

/* As a source, what lies above the knee is compressed so that the brightest sample is white. */
static cmsToneCurve *create_hdr_curve(pxf_curve curve, bool target)
{
    uint16_t table[CURVE_POINTS];
    double white = pxf_curve_white(curve), unit = hdr_light(curve, white);
    double peak = (hdr_light(curve, 1) / unit - HDR_KNEE) / (1 - HDR_KNEE);
    for (int i = 0; i < CURVE_POINTS; i++) {
        double light = hdr_light(curve, (target ? white : 1) * i / (CURVE_POINTS - 1)) / unit;
        double over = (light - HDR_KNEE) / (1 - HDR_KNEE);
        if (!target && over > 0)
            light = HDR_KNEE + (1 - HDR_KNEE) * over * (1 + over / (peak * peak)) / (1 + over);
        table[i] = (uint16_t)lrint(65535 * fmin(light, 1));
    }
    return cmsBuildTabulatedToneCurve16(NULL, CURVE_POINTS, table);
}

static cmsToneCurve *create_curve(const pxf_colour_space *space, bool target)
{
    static const double srgb[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    if (pxf_curve_is_hdr(space->curve))
        return create_hdr_curve(space->curve, target);
    if (space->curve == PXF_CURVE_SRGB)
        return cmsBuildParametricToneCurve(NULL, SRGB_CURVE_TYPE, srgb);
    return cmsBuildGamma(NULL, space->curve == PXF_CURVE_POWER ? space->gamma : 1);
}

/* The luminance of the neutral colours, for a profile made of tables. */
static cmsToneCurve *measure_curve(cmsHPROFILE source, bool gray)
{
    cmsHPROFILE xyz = cmsCreateXYZProfile();
    cmsHTRANSFORM probe = xyz ? cmsCreateTransform(source, gray ? TYPE_GRAY_FLT : TYPE_RGB_FLT, xyz,
                                                   TYPE_XYZ_FLT, INTENT_RELATIVE_COLORIMETRIC, 0)
                              : NULL;
    pxf_profile_close(xyz);
    if (!probe)
        return NULL;
    uint16_t table[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++) {
        float level = (float)i / (CURVE_POINTS - 1), neutral[] = {level, level, level}, light[3];
        cmsDoTransform(probe, neutral, light, 1);
        table[i] = (uint16_t)lrintf(65535 * fminf(fmaxf(light[1], 0), 1));
    }
    cmsDeleteTransform(probe);
    return cmsBuildTabulatedToneCurve16(NULL, CURVE_POINTS, table);
}

static cmsToneCurve *copy_curve(cmsHPROFILE source)
{
    bool gray = cmsGetColorSpace(source) == cmsSigGrayData;
    /* With Lab as its connection space, a gray profile's curve gives lightness. */
    const cmsToneCurve *own = cmsGetPCS(source) == cmsSigXYZData
                                  ? cmsReadTag(source, gray ? cmsSigGrayTRCTag : cmsSigGreenTRCTag)
                                  : NULL;
    return own ? cmsDupToneCurve(own) : measure_curve(source, gray);
}

/* Frees the curve, which may be NULL. */
static cmsHPROFILE create_with_curve(cmsToneCurve *curve, const pxf_chromaticities *xy, bool gray)
{
    if (!curve)
        return NULL;
    const cmsCIExyY white = {xy->white[0], xy->white[1], 1};
    const cmsCIExyYTRIPLE primaries = {{xy->red[0], xy->red[1], 1},
                                       {xy->green[0], xy->green[1], 1},
                                       {xy->blue[0], xy->blue[1], 1}};
    cmsToneCurve *curves[] = {curve, curve, curve};
    cmsHPROFILE profile = gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                               : cmsCreateRGBProfile(&white, &primaries, curves);
    cmsFreeToneCurve(curve);
    return profile;
}

cmsHPROFILE pxf_profile_create(const pxf_colour_space *space, bool gray, bool target)
{
    if (space->icc_size == 0)
        return create_with_curve(create_curve(space, target), &space->primaries, gray);
    cmsHPROFILE given = cmsOpenProfileFromMem(space->icc, (cmsUInt32Number)space->icc_size);
    if (!given || cmsGetColorSpace(given) != (gray ? cmsSigRgbData : cmsSigGrayData))
        return given;
    const pxf_chromaticities srgb = pxf_primaries_of_code(PXF_H273_BT709);
    cmsHPROFILE fitted = create_with_curve(copy_curve(given), &srgb, gray);
    cmsCloseProfile(given);
    return fitted;
}

static pxf_blob save_profile(cmsHPROFILE profile, pxf_arena *arena)
{
    /* The first of January 2000, so that a result does not depend on the clock. */
    static const uint8_t date[12] = {0x07, 0xd0, 0, 1, 0, 1};
    cmsUInt32Number size = 0;
    uint8_t *bytes =
        cmsSaveProfileToMem(profile, NULL, &size) ? pxf_arena_alloc(arena, size, 1) : NULL;
    if (!bytes || !cmsSaveProfileToMem(profile, bytes, &size))
        return (pxf_blob){0};
    memcpy(bytes + DATE_OFFSET, date, sizeof date);
    return (pxf_blob){bytes, size};
}

/* Names the profile, and gives it the codes of H.273 where the space has them. */
static bool label(cmsHPROFILE profile, const pxf_colour_space *space, bool gray)
{
    enum { BT2020 = 9, DISPLAY_P3 = 12, CICP_TAG = 0x63696370 };
    static const struct {
        const char *name;
        uint8_t code;
    } curves[] = {[PXF_CURVE_SRGB] = {"sRGB curve", PXF_H273_SRGB},
                  [PXF_CURVE_LINEAR] = {"linear", PXF_H273_LINEAR},
                  [PXF_CURVE_POWER] = {"power curve", 0},
                  [PXF_CURVE_PQ] = {"PQ", PXF_H273_PQ},
                  [PXF_CURVE_HLG] = {"HLG", PXF_H273_HLG}};
    uint8_t code = pxf_code_of_primaries(&space->primaries);
    const uint8_t tag[12] = {'c', 'i', 'c', 'p', [8] = code, curves[space->curve].code, 0, 1};
    char name[64];
    snprintf(name, sizeof name, "%s, %s",
             gray                     ? "Gray"
             : code == PXF_H273_BT709 ? "BT.709"
             : code == BT2020         ? "BT.2020"
             : code == DISPLAY_P3     ? "Display P3"
                                      : "RGB",
             curves[space->curve].name);
    cmsMLU *text = cmsMLUalloc(NULL, 1);
    bool done = text && cmsMLUsetASCII(text, "en", "US", name) &&
                cmsWriteTag(profile, cmsSigProfileDescriptionTag, text);
    cmsMLUfree(text);
    if (gray || code == PXF_H273_UNSPECIFIED || curves[space->curve].code == 0)
        return done;
    cmsSetProfileVersion(profile, 4.4);
    return done && cmsWriteRawTag(profile, (cmsTagSignature)CICP_TAG, tag, sizeof tag);
}

pxf_blob pxf_profile_make(const pxf_colour_space *space, bool gray, pxf_arena *arena)
{
    cmsHPROFILE profile = pxf_profile_create(space, gray, false);
    bool made = profile && cmsGetColorSpace(profile) == (gray ? cmsSigGrayData : cmsSigRgbData) &&
                (space->icc_size > 0 || label(profile, space, gray));
    pxf_blob saved = made ? save_profile(profile, arena) : (pxf_blob){0};
    pxf_profile_close(profile);
    return saved;
}

static void set_chromaticity(double xy[2], const cmsCIEXYZ *colour)
{
    double sum = colour->X + colour->Y + colour->Z;
    xy[0] = colour->X / sum;
    xy[1] = colour->Y / sum;
}

/* A profile holds its primaries as adapted to D50, and its true white in one of two tags. */
static pxf_chromaticities read_primaries(cmsHPROFILE profile)
{
    static const cmsTagSignature tags[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                           cmsSigBlueColorantTag};
    const cmsCIEXYZ *d50 = cmsD50_XYZ(), *tagged = cmsReadTag(profile, cmsSigMediaWhitePointTag);
    const double *adaptation = cmsReadTag(profile, cmsSigChromaticAdaptationTag);
    cmsCIEXYZ white = tagged ? *tagged : *d50;
    pxf_homography forward, back;
    if (adaptation && pxf_homography_invert(memcpy(&forward, adaptation, sizeof forward), &back)) {
        double xyz[3];
        for (int i = 0; i < 3; i++)
            xyz[i] = back.at[i][0] * d50->X + back.at[i][1] * d50->Y + back.at[i][2] * d50->Z;
        white = (cmsCIEXYZ){xyz[0], xyz[1], xyz[2]};
    }
    pxf_chromaticities found;
    double *const places[] = {found.red, found.green, found.blue};
    set_chromaticity(found.white, &white);
    for (int i = 0; i < 3; i++) {
        const cmsCIEXYZ *colorant = cmsReadTag(profile, tags[i]);
        cmsCIEXYZ adapted;
        if (!colorant || !cmsAdaptToIlluminant(&adapted, d50, &white, colorant))
            return (pxf_chromaticities){0};
        set_chromaticity(places[i], &adapted);
        if (!isfinite(places[i][0] + places[i][1]))
            return (pxf_chromaticities){0};
    }
    uint8_t code = pxf_code_of_primaries(&found);
    return code == PXF_H273_UNSPECIFIED ? found : pxf_primaries_of_code(code);
}

/* A power of 2.2 counts as sRGB's curve, from which it differs by less than this in light. */
#define CURVE_TOLERANCE 0.01

static pxf_curve classify(const cmsToneCurve *curve)
{
    enum { STEPS = 16 };
    double from_srgb = 0, from_linear = 0;
    for (int i = 1; i < STEPS; i++) {
        double sample = (double)i / STEPS, light = cmsEvalToneCurveFloat(curve, (float)sample);
        from_srgb = fmax(from_srgb, fabs(light - pxf_srgb_light(sample)));
        from_linear = fmax(from_linear, fabs(light - sample));
    }
    return from_srgb < CURVE_TOLERANCE     ? PXF_CURVE_SRGB
           : from_linear < CURVE_TOLERANCE ? PXF_CURVE_LINEAR
                                           : PXF_CURVE_UNKNOWN;
}

pxf_colour_space pxf_profile_describe(const pxf_colour_space *space)
{
    pxf_colour_space described = {0};
    cmsHPROFILE profile = cmsOpenProfileFromMem(space->icc, (cmsUInt32Number)space->icc_size);
    cmsToneCurve *curve = profile ? copy_curve(profile) : NULL;
    if (curve) {
        described.curve = classify(curve);
        described.primaries = cmsGetColorSpace(profile) == cmsSigGrayData
                                  ? pxf_primaries_of_code(PXF_H273_BT709)
                                  : read_primaries(profile);
        cmsFreeToneCurve(curve);
    }
    pxf_profile_close(profile);
    return described;
}

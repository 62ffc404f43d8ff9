/* Colour management by lcms2. */
#include "formats/colour.h"

#include <lcms2.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_STEPS = 9, CURVE_POINTS = 1024, DATE_OFFSET = 24 };

static void close_profile(cmsHPROFILE profile)
{
    if (profile)
        cmsCloseProfile(profile);
}

static cmsHPROFILE open_profile(pxf_blob profile)
{
    return profile.size ? cmsOpenProfileFromMem(profile.data, (cmsUInt32Number)profile.size) : NULL;
}

static cmsHPROFILE create_srgb(bool gray)
{
    cmsHPROFILE colour = cmsCreate_sRGBProfile();
    if (!colour || !gray)
        return colour;
    cmsHPROFILE result = cmsCreateGrayProfile(cmsD50_xyY(), cmsReadTag(colour, cmsSigGreenTRCTag));
    cmsCloseProfile(colour);
    return result;
}

static cmsUInt32Number pixel_format(const pxf_image *shape)
{
    const pxf_layout_info *layout = pxf_layout_describe(shape->layout);
    bool bgr = layout->blue_first;
    return COLORSPACE_SH(layout->colours == 1 ? PT_GRAY : PT_RGB) | CHANNELS_SH(layout->colours) |
           EXTRA_SH(layout->alpha) | BYTES_SH(pxf_type_bytes(shape->type)) |
           FLOAT_SH(shape->type == PXF_F32) | DOSWAP_SH(bgr) | SWAPFIRST_SH(bgr && layout->alpha);
}

static double light_of(uint16_t code)
{
    double value = code / 65535.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

/* Most profiles are some rendition of sRGB, and converting from them would only add rounding. */
static bool changes_colours(cmsHPROFILE source, cmsHPROFILE target, bool gray)
{
    enum { COUNT = PROBE_STEPS * PROBE_STEPS * PROBE_STEPS };
    static const uint16_t codes[PROBE_STEPS] = {0, 8, 24, 48, 80, 120, 160, 208, 255};
    uint16_t before[COUNT][3], after[COUNT][3];
    for (int i = 0; i < COUNT; i++)
        for (int c = 0, rest = i; c < 3; c++, rest /= PROBE_STEPS)
            before[i][c] = after[i][c] = (uint16_t)(257 * codes[rest % PROBE_STEPS]);
    cmsUInt32Number format = gray ? TYPE_GRAY_16 : TYPE_RGB_16;
    cmsHTRANSFORM probe =
        cmsCreateTransform(source, format, target, format, INTENT_PERCEPTUAL, cmsFLAGS_NOOPTIMIZE);
    if (!probe)
        return true;
    cmsDoTransform(probe, before, after, COUNT);
    cmsDeleteTransform(probe);
    for (int i = 0; i < COUNT; i++) {
        /* Renditions round their primaries differently, which shows in the dark channels of a
         * bright colour: allow 0.2% of the brightest in linear light, beside half a code. */
        double tolerance =
            0.002 * light_of(PXF_MAX(before[i][0], PXF_MAX(before[i][1], before[i][2])));
        for (int c = 0; c < 3; c++)
            if (abs(before[i][c] - after[i][c]) > 128 &&
                fabs(light_of(before[i][c]) - light_of(after[i][c])) > tolerance)
                return true;
    }
    return false;
}

static bool open_transform(pxf_blob profile, const pxf_image *shape, bool cmyk, void **transform)
{
    bool gray = pxf_layout_describe(shape->layout)->colours == 1;
    cmsHPROFILE source = open_profile(profile), target = create_srgb(gray);
    bool usable = source && target;
    *transform = NULL;
    if (usable && (cmyk || changes_colours(source, target, gray))) {
        cmsUInt32Number to = pixel_format(shape);
        cmsUInt32Number from =
            !cmyk ? to
                  : (shape->type == PXF_U8 ? TYPE_CMYK_8 : TYPE_CMYK_16) | EXTRA_SH(T_EXTRA(to));
        /* The fast paths are exact enough for 8 bits only, and for gray not even that. */
        bool fast = cmyk || (shape->type == PXF_U8 && !gray);
        *transform = cmsCreateTransform(source, from, target, to, INTENT_PERCEPTUAL,
                                        (fast ? 0 : cmsFLAGS_NOOPTIMIZE) |
                                            (cmyk && T_EXTRA(to) ? cmsFLAGS_COPY_ALPHA : 0));
        usable = *transform != NULL;
    }
    close_profile(source);
    close_profile(target);
    return usable;
}

static void convert(void *transform, const uint8_t *from, uint8_t *to, int32_t pixels)
{
    cmsDoTransform(transform, from, to, (cmsUInt32Number)pixels);
}

/* The luminance of the neutral colours, for a profile made of tables. */
static cmsToneCurve *measure_curve(cmsHPROFILE source, bool gray)
{
    cmsHPROFILE xyz = cmsCreateXYZProfile();
    cmsHTRANSFORM probe = xyz ? cmsCreateTransform(source, gray ? TYPE_GRAY_FLT : TYPE_RGB_FLT, xyz,
                                                   TYPE_XYZ_FLT, INTENT_RELATIVE_COLORIMETRIC, 0)
                              : NULL;
    close_profile(xyz);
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

static cmsHPROFILE create_with_curve(cmsToneCurve *curve, bool gray)
{
    static const cmsCIExyY d65 = {0.3127, 0.3290, 1};
    static const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    cmsToneCurve *curves[] = {curve, curve, curve};
    return gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve)
                : cmsCreateRGBProfile(&d65, &primaries, curves);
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

static pxf_blob refit(pxf_blob profile, pxf_arena *arena)
{
    cmsHPROFILE source = open_profile(profile);
    if (!source)
        return (pxf_blob){0};
    bool gray = cmsGetColorSpace(source) == cmsSigGrayData;
    /* With Lab as its connection space, a gray profile's curve gives lightness. */
    const cmsToneCurve *own = cmsGetPCS(source) == cmsSigXYZData
                                  ? cmsReadTag(source, gray ? cmsSigGrayTRCTag : cmsSigGreenTRCTag)
                                  : NULL;
    cmsToneCurve *curve = own ? cmsDupToneCurve(own) : measure_curve(source, gray);
    cmsHPROFILE fitted = curve ? create_with_curve(curve, !gray) : NULL;
    pxf_blob saved = fitted ? save_profile(fitted, arena) : (pxf_blob){0};
    close_profile(fitted);
    if (curve)
        cmsFreeToneCurve(curve);
    cmsCloseProfile(source);
    return saved;
}

const pxf_colour_engine *pxf_module_colour(void)
{
    static const pxf_colour_engine engine = {open_transform, convert, cmsDeleteTransform, refit};
    return &engine;
}

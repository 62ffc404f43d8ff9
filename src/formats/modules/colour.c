/* Colour management by lcms2. */
#include "formats/modules/profiles.h"

#include <math.h>
#include <stdlib.h>

enum { PROBE_STEPS = 9 };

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
    return pxf_srgb_light(code / 65535.0);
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

static bool open_transform(const pxf_colour_space *source_space,
                           const pxf_colour_space *target_space, const pxf_image *shape, bool cmyk,
                           void **transform)
{
    bool gray = pxf_layout_describe(shape->layout)->colours == 1;
    cmsHPROFILE source = pxf_profile_create(source_space, gray, false);
    cmsHPROFILE target = pxf_profile_create(target_space, gray, true);
    bool usable = source && target;
    *transform = NULL;
    if (usable &&
        (cmyk || pxf_curve_is_hdr(target_space->curve) || changes_colours(source, target, gray))) {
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
    pxf_profile_close(source);
    pxf_profile_close(target);
    return usable;
}

static void convert(void *transform, const uint8_t *from, uint8_t *to, int32_t pixels)
{
    cmsDoTransform(transform, from, to, (cmsUInt32Number)pixels);
}

const pxf_colour_engine *pxf_module_colour(void)
{
    static const pxf_colour_engine engine = {open_transform, convert, cmsDeleteTransform,
                                             pxf_profile_make, pxf_profile_describe};
    return &engine;
}

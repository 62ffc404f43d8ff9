/* Colour spaces as profiles of lcms2. */
#ifndef PXF_FORMATS_MODULES_PROFILES_H
#define PXF_FORMATS_MODULES_PROFILES_H

#include "formats/colour.h"

#include <lcms2.h>

/* NULL on failure. A CMYK profile stays one. The samples of an HDR `target` end at its white. */
cmsHPROFILE pxf_profile_create(const pxf_colour_space *space, bool gray, bool target);

/* Takes NULL too. */
void pxf_profile_close(cmsHPROFILE profile);

/* See pxf_colour_engine. */
pxf_blob pxf_profile_make(const pxf_colour_space *space, bool gray, pxf_arena *arena);
pxf_colour_space pxf_profile_describe(const pxf_colour_space *space);

/* sRGB's curve, from a sample to light. */
double pxf_srgb_light(double sample);

#endif

#ifndef PXF_FILTERS_GAMUT_H
#define PXF_FILTERS_GAMUT_H

#include <stdint.h>

/* The word that `gamut` has for primaries of ITU-T H.273; or NULL. */
const char *pxf_gamut_name(int32_t primaries);

#endif

/* Colours as CSS spells them. */
#ifndef PXF_CHAIN_COLOUR_H
#define PXF_CHAIN_COLOUR_H

#include "base/nearest.h"

/* A name in any letter case, or "#" and 3, 4, 6 or 8 hexadecimal digits. */
bool pxf_colour_parse(const char *text, double rgba[4]);

/* Offers every name. */
void pxf_colour_offer(pxf_nearest *nearest);

#endif

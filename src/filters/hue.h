#ifndef PXF_FILTERS_HUE_H
#define PXF_FILTERS_HUE_H

#include "filters/maths.h"

/* Turns the hue of three colours in HSV. The angle is live. */
void pxf_picture_turn_hue(pxf_graph *graph, pxf_picture *picture, double turns);

#endif

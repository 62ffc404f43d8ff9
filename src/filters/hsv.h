/* HSV, for the filters that work in it. */
#ifndef PXF_FILTERS_HSV_H
#define PXF_FILTERS_HSV_H

#include "filters/maths.h"

/* Gives the picture three colours, and converts them. */
void pxf_picture_convert_hsv(const pxf_lowering *lowering, pxf_hsv conversion);

/* PXF_HSV_TURN as point code on any device. */
void pxf_picture_turn_hue(pxf_graph *graph, pxf_picture *picture, double turns);

#endif

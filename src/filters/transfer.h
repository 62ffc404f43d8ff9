/* The curve PQ, in which tone mapping works too. */
#ifndef PXF_FILTERS_TRANSFER_H
#define PXF_FILTERS_TRANSFER_H

#include "filters/maths.h"

/* In cd/m²: the white of graphics by ITU-R BT.2408, and the most that PQ can code. */
#define PXF_REFERENCE_WHITE "203"
#define PXF_PQ_PEAK 10000.0

/* Light is a share of PXF_PQ_PEAK. Each limits what it is given to 0..1. */
pxf_value pxf_decode_pq(pxf_graph *graph, pxf_value sample);
pxf_value pxf_encode_pq(pxf_graph *graph, pxf_value light);
double pxf_pq_sample(double light);

#endif

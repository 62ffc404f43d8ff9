/* The functions of `expr` that take a vector as a whole. */
#ifndef PXF_FILTERS_EXPR_GEOMETRY_H
#define PXF_FILTERS_EXPR_GEOMETRY_H

#include "filters/expr_functions.h"

pxf_whole_function pxf_whole_dot, pxf_whole_length, pxf_whole_distance, pxf_whole_normalize,
    pxf_whole_cross, pxf_whole_reflect, pxf_whole_refract, pxf_whole_faceforward, pxf_whole_any,
    pxf_whole_all, pxf_whole_equal, pxf_whole_unequal;

#endif

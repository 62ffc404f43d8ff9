/* Tables and polynomials that stand in for costlier arithmetic. */
#ifndef PXF_CPU_LOWER_APPROXIMATE_H
#define PXF_CPU_LOWER_APPROXIMATE_H

#include "cpu/rows/rows.h"

void pxf_lookup_fill(pxf_lookup *table, const uint16_t words[256]);

/* Fills the table with these values, modulo 65536: as a curve if that is off by no more than
 * `allowed`, and else rounded. Returns the greatest error. */
double pxf_lookup_approximate(pxf_lookup *table, const double values[256], double allowed);

/* False if the result would be less accurate than float32's own arithmetic. */
bool pxf_power_approximate(pxf_power *power, float exponent);

#endif

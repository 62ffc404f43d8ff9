/* Fitting the polynomial and the tables with which a row is raised to a fixed power. */
#ifndef PXF_CPU_LOWER_POWER_H
#define PXF_CPU_LOWER_POWER_H

#include "cpu/rows/rows.h"

/* False if the result would be less accurate than float32's own arithmetic. */
bool pxf_power_approximate(pxf_power *power, float exponent);

#endif

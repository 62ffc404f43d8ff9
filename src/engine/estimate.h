/* What a run is likely to cost, judged from its plan alone. */
#ifndef PXF_ENGINE_ESTIMATE_H
#define PXF_ENGINE_ESTIMATE_H

#include "plan/plan.h"

/* Seconds for `share` times the whole result, in one launch on a GPU, from host memory to host
 * memory. */
double pxf_estimate_cpu(const pxf_plan *plan, double share, int32_t threads);
double pxf_estimate_gpu(const pxf_plan *plan, double share, int32_t threads);

/* Seconds before a GPU's first run. */
double pxf_estimate_setup(const pxf_plan *plan, bool driver_loaded);

#endif

/* Finds where a gather shows a place of its input. */
#ifndef PXF_ENGINE_UNBEND_H
#define PXF_ENGINE_UNBEND_H

#include "plan/graph.h"

/* Replaces the place. A strong lens folds back far from its centre: for a place beyond the fold
 * this is false, and gives the nearest that is shown. */
bool pxf_unbend(const pxf_move *move, double place[2]);

#endif

/* A batch's items run side by side, so none may read what another writes. */
#ifndef PXF_PYTHON_OVERLAP_H
#define PXF_PYTHON_OVERLAP_H

#include "core.h"

/* Refuses an item or an input that starts where another item's result does, or that starts within
 * another's part of `out`, if that is one packed array. Other overlaps are not found. */
bool core_check_overlap(const pxf_batch *batch, const pxf_image *outputs, PyObject *out);

#endif

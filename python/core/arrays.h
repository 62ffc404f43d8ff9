/* The numbers that kernels leave in their buffers, as NumPy arrays. */
#ifndef PXF_PYTHON_ARRAYS_H
#define PXF_PYTHON_ARRAYS_H

#include "core.h"

/* `lists` is a dict from names to lists. Each gets what the chain's latest run has left. */
bool core_read_arrays(pxf_chain *chain, PyObject *lists);

#endif

/* The argument `inputs` of a single run: an image for each `$name`. */
#ifndef PXF_PYTHON_INPUTS_H
#define PXF_PYTHON_INPUTS_H

#include "pool.h"
#include "view.h"

/* Lends a worker of the chain `caller` with the images of `inputs`, a mapping or NULL, bound to it.
 * It adds them to `site`, which is NULL for what is no frame and takes no CUDA tensors. */
bool core_lend_with_inputs(PyObject *caller, PyObject *inputs, core_format format, core_site *site,
                           core_loan *loan);

#endif

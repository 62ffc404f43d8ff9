#ifndef PXF_PYTHON_CALL_H
#define PXF_PYTHON_CALL_H

#include "request.h"

/* Returns the result, or a dict of those that `outputs` names. `native` is the adopted `image`. */
PyObject *core_call_on_image(const core_request *request, PyObject *caller, PyObject *image,
                             PyObject *native);

#endif

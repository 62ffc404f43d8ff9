/* The argument `values` as overrides.
 *
 * Anything but a few plain numbers arrives as a column, which pixfuse._values makes: either a tuple
 * of chain texts as bytes, or a packed float64 array whose first axis counts the values. */
#ifndef PXF_PYTHON_VALUES_H
#define PXF_PYTHON_VALUES_H

#include "core.h"

/* A zeroed one holds no values. */
typedef struct core_values {
    pxf_override *overrides;
    size_t count;
    PyObject *kept; /* what the overrides point into */
} core_values;

/* Whether `object` is a plain number, of Python's or NumPy's. It never raises. */
bool core_read_number(PyObject *object, double *number);

/* From a mapping, or NULL, of the values for one call of the chain `caller`. With no caller they
 * are columns already. Free the result whatever happens. */
bool core_values_read(core_values *values, PyObject *mapping, PyObject *caller);
void core_values_free(core_values *values);

#endif

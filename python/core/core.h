/* pixfuse._core: the C API as plain functions. The package above it does all the checking that is
 * a matter of convenience; here only what keeps memory safe. No call holds the GIL in the library.
 */
#ifndef PXF_PYTHON_CORE_H
#define PXF_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <pixfuse/pixfuse.h>

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

extern const pxf_log core_log;
extern PyMethodDef core_chain_methods[], core_device_methods[], core_file_methods[];

/* Raises the exception for `error`, and returns NULL. */
PyObject *core_raise(const pxf_error *error);
PyObject *core_none_or_raise(pxf_status status, const pxf_error *error);

/* Takes over a string from the library. */
PyObject *core_take_string(char *string);

/* Capsules that own a handle, and converters for "O&" that get it back. */
PyObject *core_wrap_device(pxf_device *device);
PyObject *core_wrap_chain(pxf_chain *chain);
int core_device(PyObject *capsule, void *device);
int core_chain(PyObject *capsule, void *chain);

/* An "O&" converter from (width, height, type, layout), and its inverse. */
int core_shape(PyObject *tuple, void *image);
PyObject *core_shape_tuple(const pxf_image *image);

/* Describes a (rows, columns, samples) array in place. On success, release the buffer. */
bool core_borrow(PyObject *array, int layout, bool writable, Py_buffer *buffer, pxf_image *image);

#endif

/* A framework's tensor on a CUDA device, and the stream that the framework works in.
 * pixfuse._cuda knows the frameworks, and makes both. */
#ifndef PXF_PYTHON_CUDA_ARRAY_H
#define PXF_PYTHON_CUDA_ARRAY_H

#include "device.h"

/* The base of pixfuse._cuda.Stream. */
typedef struct core_stream {
    PyObject_HEAD;
    core_device *device;
    void *handle;
    bool orders_frees; /* memory that is let go of is reused only after the work queued here */
} core_stream;

typedef struct core_cuda_array {
    PyObject_HEAD;
    /* Has the tensor's address, type, axes and strides. Reading its pixels would crash, as even a
     * repr does, so it never reaches Python code. */
    PyArrayObject *outline;
    core_stream *stream; /* in which the pixels are ready */
    PyObject *tensor;    /* that it is, or is part of */
} core_cuda_array;

static inline bool core_is_cuda_array(PyObject *object)
{
    return Py_IS_TYPE(object, &core_cuda_array_type);
}

/* NULL for anything but a Stream. */
static inline core_stream *core_as_stream(PyObject *object)
{
    return PyObject_TypeCheck(object, &core_stream_type) ? (core_stream *)object : NULL;
}

/* In dlpack.c: an array over the capsule's memory, wherever that is. */
PyObject *core_from_dlpack(PyObject *module, PyObject *capsule);

#endif

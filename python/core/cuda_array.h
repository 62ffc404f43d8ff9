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

/* Steals `outline`, which may be NULL. */
PyObject *core_cuda_array_new(PyObject *outline, core_stream *stream, PyObject *tensor);

/* Whether the library takes its type and strides as they are. */
bool core_cuda_array_is_usable(const core_cuda_array *self);

/* --- exchange.c --- */

/* What pixfuse._tensors.adopt would give for a tensor like the one last remembered, with no call of
 * Python code. NULL, with no exception, for any other object. */
PyObject *core_exchange_adopt(PyObject *object);

/* After `adopt` has made `array` of `tensor`. */
void core_exchange_remember(PyObject *tensor, const core_cuda_array *array);

#endif

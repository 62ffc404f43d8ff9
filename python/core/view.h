/* Python's arrays as the library's descriptors. The native kinds are NumPy's arrays,
 * DeviceImages and CudaArrays; pixfuse._tensors turns any other into one of them. */
#ifndef PXF_PYTHON_VIEW_H
#define PXF_PYTHON_VIEW_H

#include "device_image.h"

/* One image, or a stack of them along the first axis. A zeroed view may be closed. */
typedef struct core_view {
    PyObject *holder; /* keeps the pixels alive: a NumPy array, or else a DeviceImage */
    PyObject *target; /* the caller's, if `holder` stands in for it during writing; else NULL */
    pxf_image first;
    Py_ssize_t count;
    ptrdiff_t step;      /* NumPy: bytes from one image to the next */
    core_device *device; /* of a DeviceImage; else NULL */
    core_axes_form form;
} core_view;

enum {
    CORE_STACK = 1,
    CORE_WRITE = 2,
    CORE_ITEM = 4, /* for core_adopt: an open file becomes its bytes */
};

static inline bool core_is_native(PyObject *object)
{
    if (PyArray_Check(object))
        return !PyTypeNum_ISUSERDEF(PyArray_TYPE((PyArrayObject *)object));
    return core_is_device_image(object) || core_is_cuda_array(object);
}

/* A new reference to a native array with the same memory. */
PyObject *core_adopt(PyObject *object, int flags);

/* Uses the array in place wherever the library can; else a copy, or for writing a stand-in. */
bool core_view_open(core_view *view, PyObject *object, core_format format, int flags);

/* Only sets `first`, with the tensor's address, and `count`, `step` and `form`. */
bool core_view_describe(core_view *view, core_cuda_array *array, core_format format, int flags);
pxf_image core_view_at(const core_view *view, Py_ssize_t index);

/* After writing: fills the caller's array from its stand-in, if there is one. */
bool core_view_commit(const core_view *view);
void core_view_close(core_view *view);

/* The tensor that the view was opened on, if that is on a CUDA device; else NULL. */
static inline core_cuda_array *core_view_cuda_array(const core_view *view)
{
    return view->device ? ((core_device_image *)view->holder)->adopted : NULL;
}

/* A borrowed reference to the native array that an open view stands for. */
static inline PyObject *core_view_native(const core_view *view)
{
    core_cuda_array *array = core_view_cuda_array(view);
    return array ? (PyObject *)array : view->holder;
}

/* Sets an image's size and layout from an array's 2 or 3 axes, and `places` to where the rows,
 * columns and channels are among them; -1 if the channels have no axis. */
bool core_read_axes(pxf_image *shape, core_format format, int count, const npy_intp *axes,
                    int places[3]);

#endif

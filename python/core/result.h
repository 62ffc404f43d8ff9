/* The shapes of results, and their memory. */
#ifndef PXF_PYTHON_RESULT_H
#define PXF_PYTHON_RESULT_H

#include "view.h"

/* Zeroed, for PyMem_Free, and with room for one even if `count` is 0. */
pxf_image *core_new_descriptors(Py_ssize_t count);

/* The input to ask the library about. For YUV it would always answer YUV, so RGB stands in. */
pxf_image core_probe_for(const pxf_image *input);

/* Turns the library's answer into the shape that the caller gets. `type` may be CORE_UNSET. */
bool core_settle_result(pxf_image *shape, core_format format, int type);

/* A gray result of one image has an axis for its channel only if the input had such an axis. */
static inline core_axes_form core_result_form(const core_view *input, int order)
{
    bool has_axis = input->form.channel_axis && core_channels(&input->first) == 1;
    return (core_axes_form){.order = order, .channel_axis = has_axis};
}

/* Where the result of this input goes. */
static inline PyObject *core_home_of(const core_view *input)
{
    const core_cuda_array *array = core_view_cuda_array(input);
    return array ? (PyObject *)array->stream : input->device ? (PyObject *)input->device : Py_None;
}

/* Widens `common` so that a stack of it can hold `shape` too, which is the result of `item`. If the
 * stack is `allocated` already, that is an error. */
bool core_agree(pxf_image *common, const pxf_image *shape, Py_ssize_t item, bool allocated);

/* Opens `view` on a new array. `home` says which: a DeviceHandle makes a DeviceImage, a Stream a
 * tensor of its framework, and None a NumPy array. */
bool core_new_result(core_view *view, const pxf_image *shape, Py_ssize_t count, core_axes_form form,
                     PyObject *home);

/* Opens `view` on the caller's `out`. `type` is the dtype that the caller also gave, if any. */
bool core_open_out(core_view *view, PyObject *out, core_format format, int flags, int type);

#endif

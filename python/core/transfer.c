/* Moves pixels between NumPy's arrays and DeviceImages. */
#include "result.h"

static pxf_status copy_images(const pxf_image *from, const pxf_image *to, Py_ssize_t count,
                              pxf_error *error)
{
    pxf_status status = PXF_OK;
    for (Py_ssize_t i = 0; status == PXF_OK && i < count; i++)
        status = pxf_image_copy(&from[i], &to[i], error);
    return status;
}

/* New images on the device with the pixels of `sources`, or with their shapes alone. */
static core_device_image *put(core_device *device, const pxf_image *sources, Py_ssize_t count,
                              core_axes_form form, bool with_pixels)
{
    core_device_image *made = core_device_images_new(device, sources, count, form);
    if (!made || !with_pixels)
        return made;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = copy_images(sources, made->images, count, &error));
    if (!core_check(status, &error))
        Py_CLEAR(made);
    return made;
}

static bool open_on_host(core_view *view, PyObject *array, core_format format, int flags)
{
    return core_view_open(view, array, format, flags) &&
           (!view->device || core_refuse("%R is on a device already", array));
}

static PyObject *upload_array(core_device *device, PyObject *array, core_format format, int flags,
                              bool with_pixels)
{
    core_view view;
    core_device_image *made = NULL;
    pxf_image *sources = NULL;
    if (open_on_host(&view, array, format, flags) && (sources = core_new_descriptors(view.count))) {
        sources[0] = view.first;
        for (Py_ssize_t i = 1; i < view.count; i++)
            sources[i] = core_view_at(&view, i);
        made = put(device, sources, view.count, view.form, with_pixels);
    }
    PyMem_Free(sources);
    core_view_close(&view);
    return (PyObject *)made;
}

static PyObject *upload_tuple(core_device *device, PyObject *arrays, core_format format)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(arrays);
    pxf_image *sources = core_new_descriptors(count);
    core_view *views = PyMem_Calloc((size_t)count + 1, sizeof *views);
    bool ok = sources && (views || core_no_memory());
    for (Py_ssize_t i = 0; ok && i < count; i++) {
        ok = open_on_host(&views[i], PyTuple_GET_ITEM(arrays, i), format, 0);
        sources[i] = views[i].first;
        if (!ok)
            core_blame_item(i);
    }
    const core_axes_form form = {.order = format.order};
    core_device_image *all = ok ? put(device, sources, count, form, true) : NULL;
    PyObject *list = all ? PyList_New(count) : NULL;
    for (Py_ssize_t i = 0; views && i < count; i++) {
        PyObject *one = list ? core_device_image_at(all, i, views[i].form.channel_axis) : NULL;
        if (one)
            PyList_SET_ITEM(list, i, one);
        else
            Py_CLEAR(list);
        core_view_close(&views[i]);
    }
    Py_XDECREF(all);
    PyMem_Free(views);
    PyMem_Free(sources);
    return list;
}

static PyObject *upload(PyObject *module, PyObject *arguments)
{
    (void)module;
    core_device *device;
    PyObject *arrays, *layout, *order;
    int stacked, with_pixels;
    core_format format = {0};
    if (!PyArg_ParseTuple(arguments, "O!OOOpp", &core_device_type, &device, &arrays, &layout,
                          &order, &stacked, &with_pixels) ||
        !core_parse_layout(layout, &format.layout) ||
        !core_parse_order(order, "order", &format.order))
        return NULL;
    format.order = format.order == CORE_CHW ? CORE_CHW : CORE_HWC;
    return PyTuple_Check(arrays)
               ? upload_tuple(device, arrays, format)
               : upload_array(device, arrays, format, stacked ? CORE_STACK : 0, with_pixels);
}

static bool fetch(core_device_image *images, const core_view *view)
{
    pxf_image *targets = core_new_descriptors(view->count);
    if (!targets)
        return false;
    for (Py_ssize_t i = 0; i < view->count; i++)
        targets[i] = core_view_at(view, i);
    pxf_error error;
    pxf_status status = PXF_OK;
    core_begin_turn(images->device);
    bool ok = core_finish(images->device);
    if (ok)
        WITHOUT_GIL(status = copy_images(images->images, targets, view->count, &error));
    core_end_turn(images->device);
    PyMem_Free(targets);
    return ok && core_check(status, &error);
}

static PyObject *download(PyObject *module, PyObject *object)
{
    (void)module;
    core_device_image *images = (core_device_image *)object;
    if (!core_is_device_image(object) || !images->device)
        return PyErr_Format(PyExc_TypeError, "%R is not on a device", object);
    core_view view;
    if (!core_device_check(images->device) ||
        !core_new_result(&view, &images->shape, Py_SIZE(images), images->form, Py_None))
        return NULL;
    if (!fetch(images, &view))
        core_view_close(&view);
    return view.holder;
}

PyMethodDef core_transfer_methods[] = {
    {"upload", upload, METH_VARARGS, NULL},
    {"download", download, METH_O, NULL},
    {"join", core_device_images_join, METH_O, NULL},
    {0},
};

#include "core.h"

static PyObject *device_open(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    int threads;
    unsigned long long max_memory;
    if (!PyArg_ParseTuple(arguments, "ziK", &name, &threads, &max_memory))
        return NULL;
    pxf_device_options options = {
        .size = sizeof options, .threads = threads, .max_memory = max_memory, .log = core_log};
    pxf_device *device;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_device_open(name, &options, &device, &error));
    return status == PXF_OK ? core_wrap_device(device) : core_raise(&error);
}

static PyObject *device_list(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    pxf_device_info *devices;
    int32_t count;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_device_list(&devices, &count, &error));
    if (status != PXF_OK)
        return core_raise(&error);
    PyObject *list = PyList_New(count);
    for (int32_t i = 0; list && i < count; i++) {
        const pxf_device_info *info = &devices[i];
        PyObject *item = Py_BuildValue("sssOiK", info->id, info->name, info->driver,
                                       info->software ? Py_True : Py_False, info->units,
                                       (unsigned long long)info->memory_bytes);
        if (item)
            PyList_SET_ITEM(list, i, item);
        else
            Py_CLEAR(list);
    }
    pxf_free(devices);
    return list;
}

PyMethodDef core_device_methods[] = {
    {"device_open", device_open, METH_VARARGS, NULL},
    {"device_list", device_list, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

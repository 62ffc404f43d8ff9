#include "device.h"

const char *core_device_id(const core_device *device)
{
    return pxf_device_describe(device->handle)->id;
}

bool core_device_check(const core_device *device)
{
    return device->forks == core_forks ||
           core_fail(PXF_ERROR_DEVICE, "an image on %s cannot be used after a fork",
                     core_device_id(device));
}

bool core_is_gpu(const core_device *device)
{
    pxf_api api = pxf_device_describe(device->handle)->api;
    return api != PXF_API_CPU && api != PXF_API_AUTO;
}

bool core_note_gpu(core_device *device, core_device **gpu)
{
    if (device == *gpu || !core_is_gpu(device))
        return true;
    if (!*gpu) {
        *gpu = device;
        return true;
    }
    const char *one = core_device_id(*gpu), *other = core_device_id(device);
    if (strcmp(one, other) != 0)
        return core_refuse("the images of one call are on two devices, %s and %s", one, other);
    return core_refuse("the images of one call were put on %s by chains with different `threads` "
                       "or `max_memory`, which do not share its memory: upload all in one way",
                       one);
}

void core_begin_turn(core_device *device)
{
    core_lock(device->turn);
}

void core_end_turn(core_device *device)
{
    PyThread_release_lock(device->turn);
}

bool core_finish(core_device *device)
{
    core_worker *worker = device->unfinished;
    if (!worker)
        return true;
    assert(!worker->busy);
    pxf_error error;
    pxf_status status;
    worker->busy = true;
    WITHOUT_GIL(status = pxf_chain_wait(worker->chain, &error));
    worker->busy = false;
    Py_CLEAR(device->unfinished);
    return core_check(status, &error);
}

/* --- The type DeviceHandle --- */

static PyObject *open_device(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    const char *name;
    unsigned long long max_memory;
    pxf_device_options options = {.size = sizeof options, .log = core_log};
    if (!PyArg_ParseTuple(arguments, "siK", &name, &options.threads, &max_memory))
        return NULL;
    core_device *device = (core_device *)type->tp_alloc(type, 0);
    if (!device)
        return NULL;
    device->max_memory = options.max_memory = max_memory;
    device->forks = core_forks;
    device->turn = PyThread_allocate_lock();
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_device_open(name, &options, &device->handle, &error));
    if (!core_check(status, &error) || !(device->turn || core_no_memory()))
        Py_CLEAR(device);
    return (PyObject *)device;
}

static void close_device(core_device *device)
{
    if (device->forks == core_forks)
        WITHOUT_GIL(pxf_device_close(device->handle));
    if (device->turn)
        PyThread_free_lock(device->turn);
    PyObject_Free(device);
}

static PyObject *wait_for_device(core_device *device, PyObject *unused)
{
    (void)unused;
    if (!core_device_check(device))
        return NULL;
    core_begin_turn(device);
    bool ok = core_finish(device);
    core_end_turn(device);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *get_id(core_device *device, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(core_device_id(device));
}

static PyObject *get_launches(core_device *device, void *unused)
{
    (void)unused;
    return PyLong_FromUnsignedLongLong(pxf_device_launches(device->handle));
}

PyTypeObject core_device_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.DeviceHandle",
    .tp_basicsize = sizeof(core_device),
    .tp_new = open_device,
    .tp_dealloc = (destructor)close_device,
    .tp_methods = (PyMethodDef[]){{"wait", CORE_METHOD(wait_for_device), METH_NOARGS, NULL}, {0}},
    .tp_getset = (PyGetSetDef[]){{.name = "id", .get = (getter)get_id},
                                 {.name = "launches", .get = (getter)get_launches},
                                 {0}},
};

/* --- The type Worker --- */

core_worker *core_worker_new(pxf_chain *chain, core_device *device)
{
    core_worker *worker = (core_worker *)PyType_GenericAlloc(&core_worker_type, 0);
    if (!worker) {
        pxf_chain_destroy(chain);
        return NULL;
    }
    worker->chain = chain;
    worker->device = (core_device *)Py_NewRef(device);
    return worker;
}

static void destroy_worker(core_worker *worker)
{
    if (worker->device->forks == core_forks)
        WITHOUT_GIL(pxf_chain_destroy(worker->chain));
    Py_XDECREF(worker->bound);
    Py_DECREF(worker->device);
    PyObject_Free(worker);
}

PyTypeObject core_worker_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.Worker",
    .tp_basicsize = sizeof(core_worker),
    .tp_dealloc = (destructor)destroy_worker,
};

/* --- The list of devices --- */

static PyObject *device_list(PyObject *module, PyObject *unused)
{
    (void)module;
    (void)unused;
    pxf_device_info *devices = NULL;
    int32_t count;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_device_list(&devices, &count, &error));
    PyObject *list = core_check(status, &error) ? PyList_New(count) : NULL;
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

PyMethodDef core_device_methods[] = {{"device_list", device_list, METH_NOARGS, NULL}, {0}};

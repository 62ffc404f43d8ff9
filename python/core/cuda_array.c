#include "cuda_array.h"

#include "dlpack.h"
#include "format.h"

#include <structmember.h>

/* --- The type Stream --- */

static int init_stream(core_stream *self, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    PyObject *device, *handle;
    int orders_frees;
    if (!PyArg_ParseTuple(arguments, "O!Op", &core_device_type, &device, &handle, &orders_frees))
        return -1;
    Py_XSETREF(self->device, (core_device *)Py_NewRef(device));
    self->handle = PyLong_AsVoidPtr(handle);
    self->orders_frees = orders_frees;
    return PyErr_Occurred() ? -1 : 0;
}

static void destroy_stream(core_stream *self)
{
    Py_XDECREF(self->device);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject core_stream_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.Stream",
    .tp_basicsize = sizeof(core_stream),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
    .tp_new = PyType_GenericNew,
    .tp_init = (initproc)init_stream,
    .tp_dealloc = (destructor)destroy_stream,
};

/* --- The type CudaArray --- */

PyObject *core_cuda_array_new(PyObject *outline, core_stream *stream, PyObject *tensor)
{
    core_cuda_array *made = outline ? PyObject_New(core_cuda_array, &core_cuda_array_type) : NULL;
    if (!made) {
        Py_XDECREF(outline);
        return NULL;
    }
    made->outline = (PyArrayObject *)outline;
    made->stream = (core_stream *)Py_NewRef(stream);
    made->tensor = Py_NewRef(tensor);
    return (PyObject *)made;
}

static void destroy(core_cuda_array *self)
{
    Py_DECREF(self->outline);
    Py_DECREF(self->stream);
    Py_DECREF(self->tensor);
    PyObject_Free(self);
}

/* Takes a DLPack capsule or an object with an __array_interface__, a Stream, and the tensor. */
static PyObject *view_on_cuda(PyObject *module, PyObject *const *arguments, Py_ssize_t count)
{
    core_stream *stream = count == 3 ? core_as_stream(arguments[1]) : NULL;
    if (!stream || !stream->device)
        return PyErr_Format(PyExc_TypeError, "a CudaArray needs memory, a stream and a tensor");
    PyObject *outline = PyCapsule_CheckExact(arguments[0]) ? core_from_dlpack(module, arguments[0])
                                                           : PyArray_FromInterface(arguments[0]);
    if (outline == Py_NotImplemented)
        return PyErr_Format(PyExc_TypeError, "%R describes no memory", arguments[0]);
    return core_cuda_array_new(outline, stream, arguments[2]);
}

static Py_ssize_t length(core_cuda_array *self)
{
    return PyObject_Length((PyObject *)self->outline);
}

static PyObject *subscript(core_cuda_array *self, PyObject *key)
{
    if (!PySlice_Check(key))
        return PyErr_Format(PyExc_TypeError, "a CudaArray takes only a slice");
    return core_cuda_array_new(PyObject_GetItem((PyObject *)self->outline, key), self->stream,
                               self->tensor);
}

/* `name` is one that tells nothing of the pixels. */
static PyObject *get_of_outline(core_cuda_array *self, void *name)
{
    return PyObject_GetAttrString((PyObject *)self->outline, name);
}

static PyObject *get_address(core_cuda_array *self, void *unused)
{
    (void)unused;
    return PyLong_FromVoidPtr(PyArray_DATA(self->outline));
}

bool core_cuda_array_is_usable(const core_cuda_array *self)
{
    bool usable = core_type_of(PyArray_DESCR(self->outline)) != CORE_UNSET;
    /* To the library a stride of 0 means packed, and to a tensor that an axis is broadcast. */
    for (int i = 0; i < PyArray_NDIM(self->outline); i++)
        usable &= PyArray_STRIDE(self->outline, i) != 0 || PyArray_DIM(self->outline, i) < 2;
    return usable || PyArray_SIZE(self->outline) == 0;
}

static PyObject *get_usable(core_cuda_array *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(core_cuda_array_is_usable(self));
}

static PyObject *represent(core_cuda_array *self)
{
    return PyUnicode_FromFormat("<%s on %s>", Py_TYPE(self->tensor)->tp_name,
                                core_device_id(self->stream->device));
}

static PyGetSetDef attributes[] = {
    {.name = "shape", .get = (getter)get_of_outline, .closure = "shape"},
    {.name = "ndim", .get = (getter)get_of_outline, .closure = "ndim"},
    {.name = "dtype", .get = (getter)get_of_outline, .closure = "dtype"},
    {.name = "nbytes", .get = (getter)get_of_outline, .closure = "nbytes"},
    {.name = "address", .get = (getter)get_address},
    {.name = "usable", .get = (getter)get_usable},
    {0},
};

PyTypeObject core_cuda_array_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.CudaArray",
    .tp_basicsize = sizeof(core_cuda_array),
    .tp_dealloc = (destructor)destroy,
    .tp_repr = (reprfunc)represent,
    .tp_as_mapping =
        &(PyMappingMethods){.mp_length = (lenfunc)length, .mp_subscript = (binaryfunc)subscript},
    .tp_getset = attributes,
    .tp_members =
        (PyMemberDef[]){{"stream", T_OBJECT_EX, offsetof(core_cuda_array, stream), READONLY, NULL},
                        {"tensor", T_OBJECT_EX, offsetof(core_cuda_array, tensor), READONLY, NULL},
                        {0}},
};

static PyObject *view_quickly(PyObject *module, PyObject *tensor)
{
    (void)module;
    PyObject *array = core_exchange_adopt(tensor);
    return array ? array : Py_NewRef(Py_None);
}

PyMethodDef core_cuda_methods[] = {
    {"view_quickly", view_quickly, METH_O, NULL},
    {"view_on_cuda", CORE_METHOD(view_on_cuda), METH_FASTCALL, NULL},
    {0},
};

#include "device_image.h"

static core_device_image *allocate(Py_ssize_t count, core_device *device, PyObject *owner,
                                   core_axes_form form, const pxf_image *shape)
{
    core_device_image *made =
        (core_device_image *)PyType_GenericAlloc(&core_device_image_type, count);
    if (!made)
        return NULL;
    made->device = (core_device *)Py_XNewRef(device);
    made->owner = Py_XNewRef(owner);
    made->form = form;
    made->shape = (pxf_image){.width = shape->width,
                              .height = shape->height,
                              .type = shape->type,
                              .layout = shape->layout,
                              .bands = shape->bands};
    return made;
}

static void destroy_images(pxf_image *images, Py_ssize_t count)
{
    for (Py_ssize_t i = 0; i < count; i++)
        pxf_image_destroy(&images[i]);
}

static void destroy(core_device_image *self)
{
    if (self->adopted)
        destroy_images(self->images, Py_SIZE(self));
    else if (!self->owner && self->device->forks == core_forks)
        WITHOUT_GIL(destroy_images(self->images, Py_SIZE(self)));
    Py_XDECREF(self->adopted);
    Py_XDECREF(self->owner);
    Py_XDECREF(self->device);
    PyObject_Free(self);
}

core_device_image *core_device_images_new(core_device *device, const pxf_image *shapes,
                                          Py_ssize_t count, core_axes_form form)
{
    core_device_image *made =
        core_device_check(device) ? allocate(count, device, NULL, form, shapes) : NULL;
    if (!made || !count)
        return made;
    for (Py_ssize_t i = 0; i < count; i++) {
        pxf_image *image = &made->images[i];
        *image = (pxf_image){.width = shapes[i].width,
                             .height = shapes[i].height,
                             .type = shapes[i].type,
                             .layout = shapes[i].layout,
                             .bands = shapes[i].bands};
        /* A pixel stride of one sample asks for planes. */
        const pxf_image sample = {.width = 1, .height = 1, .type = image->type, .layout = PXF_GRAY};
        if (form.order == CORE_CHW && !core_is_yuv(image->layout))
            image->pixel_stride = (ptrdiff_t)pxf_image_bytes(&sample);
    }
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_images_create(device->handle, PXF_ON_DEVICE, made->images,
                                           (size_t)count, &error));
    if (!core_check(status, &error))
        Py_CLEAR(made);
    return made;
}

core_device_image *core_device_images_adopt(core_cuda_array *array, const pxf_image *first,
                                            Py_ssize_t count, core_spacing spacing,
                                            core_axes_form form)
{
    core_device *device = array->stream->device;
    core_device_image *made =
        core_device_check(device) ? allocate(count, device, NULL, form, first) : NULL;
    if (!made)
        return NULL;
    made->adopted = (core_cuda_array *)Py_NewRef(array);
    for (Py_ssize_t i = 0; i < count; i++) {
        made->images[i] = first[i * spacing.descriptors];
        made->images[i].data = (char *)made->images[i].data + i * spacing.bytes;
    }
    pxf_error error;
    const pxf_status status =
        pxf_images_adopt_cuda(device->handle, made->images, (size_t)count, &error);
    /* The library looks at no pointer of an image on a GPU, so this one can keep the address. */
    for (Py_ssize_t i = 0; i < count; i++)
        made->images[i].chroma[1] = (char *)first[i * spacing.descriptors].data + i * spacing.bytes;
    if (!core_check(status, &error))
        Py_CLEAR(made);
    return made;
}

static PyObject *owner_of(core_device_image *self)
{
    return self->owner ? self->owner : (PyObject *)self;
}

PyObject *core_device_image_at(core_device_image *images, Py_ssize_t index, bool channel_axis)
{
    assert(index >= 0 && index < Py_SIZE(images));
    const core_axes_form form = {.order = images->form.order, .channel_axis = channel_axis};
    core_device_image *one =
        allocate(1, images->device, owner_of(images), form, &images->images[index]);
    if (one)
        one->images[0] = images->images[index];
    return (PyObject *)one;
}

PyObject *core_device_image_lend(const pxf_image *image, PyObject *owner)
{
    core_device_image *one = allocate(1, NULL, owner, (core_axes_form){.order = CORE_HWC}, image);
    if (one)
        one->images[0] = *image;
    return (PyObject *)one;
}

PyObject *core_device_images_join(PyObject *module, PyObject *list)
{
    (void)module;
    PyObject *parts = PySequence_Tuple(list);
    if (!parts)
        return NULL;
    core_device_image **each = (core_device_image **)PySequence_Fast_ITEMS(parts), *joined = NULL;
    Py_ssize_t count = 0, usable = 0;
    for (; usable < Py_SIZE(parts) && core_is_device_image((PyObject *)each[usable]); usable++)
        count += Py_SIZE(each[usable]);
    if (usable && usable == Py_SIZE(parts))
        joined = allocate(count, each[0]->device, parts, each[0]->form, &each[0]->shape);
    else
        PyErr_SetString(PyExc_TypeError, "only one or more DeviceImages can be joined");
    for (Py_ssize_t i = 0, at = 0; joined && i < usable; at += Py_SIZE(each[i++])) {
        joined->form.stacked = true;
        memcpy(joined->images + at, each[i]->images, (size_t)Py_SIZE(each[i]) * sizeof(pxf_image));
    }
    Py_DECREF(parts);
    return (PyObject *)joined;
}

/* --- A stack as a sequence --- */

static Py_ssize_t length(core_device_image *self)
{
    if (self->form.stacked)
        return Py_SIZE(self);
    PyErr_SetString(PyExc_TypeError, "this DeviceImage is one image, not a stack of them");
    return -1;
}

static PyObject *item(core_device_image *self, Py_ssize_t index)
{
    if (length(self) < 0)
        return NULL;
    if (index < 0 || index >= Py_SIZE(self))
        return PyErr_Format(PyExc_IndexError, "the stack has only %zd images", Py_SIZE(self));
    return core_device_image_at(self, index, self->form.channel_axis);
}

static PyObject *subscript(core_device_image *self, PyObject *key)
{
    if (!PySlice_Check(key)) {
        Py_ssize_t index = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (index == -1 && PyErr_Occurred())
            return NULL;
        return item(self, index < 0 ? index + Py_SIZE(self) : index);
    }
    Py_ssize_t first, end, step;
    if (length(self) < 0 || PySlice_Unpack(key, &first, &end, &step) < 0)
        return NULL;
    Py_ssize_t count = PySlice_AdjustIndices(Py_SIZE(self), &first, &end, step);
    core_device_image *part =
        allocate(count, self->device, owner_of(self), self->form, &self->shape);
    for (Py_ssize_t i = 0; part && i < count; i++)
        part->images[i] = self->images[first + i * step];
    return (PyObject *)part;
}

/* --- Attributes --- */

static PyObject *get_shape(core_device_image *self, void *unused)
{
    (void)unused;
    npy_intp axes[4] = {Py_SIZE(self)};
    int count = core_axes(&self->shape, self->form.order, self->form.channel_axis, axes + 1);
    return PyArray_IntTupleFromIntp(count + self->form.stacked, axes + !self->form.stacked);
}

static PyObject *get_dtype(core_device_image *self, void *unused)
{
    (void)unused;
    return core_call(CORE_TENSORS, "public_dtype", "(N)", core_dtype_of(self->shape.type));
}

static PyObject *get_layout(core_device_image *self, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(core_layout_name(self->shape.layout));
}

static PyObject *get_order(core_device_image *self, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(self->form.order == CORE_CHW ? "chw" : "hwc");
}

static PyObject *get_stacked(core_device_image *self, void *unused)
{
    (void)unused;
    return PyBool_FromLong(self->form.stacked);
}

static PyObject *get_handle(core_device_image *self, void *unused)
{
    (void)unused;
    return Py_NewRef(self->device ? (PyObject *)self->device : Py_None);
}

static PyObject *get_device(core_device_image *self, void *unused)
{
    (void)unused;
    return PyUnicode_FromString(self->device ? core_device_id(self->device) : "cpu");
}

static PyObject *represent(core_device_image *self)
{
    PyObject *shape = get_shape(self, NULL);
    PyObject *text = shape
                         ? PyUnicode_FromFormat("<DeviceImage %R, %s %s, on %s>", shape,
                                                core_layout_name(self->shape.layout),
                                                pxf_type_name(self->shape.type),
                                                self->device ? core_device_id(self->device) : "cpu")
                         : NULL;
    Py_XDECREF(shape);
    return text;
}

static PyObject *to_numpy(PyObject *self, PyObject *unused)
{
    (void)unused;
    return core_call(CORE_TENSORS, "to_numpy", "(O)", self);
}

static PyObject *as_array(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *dtype = Py_None, *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|OO", (char *[]){"dtype", "copy", NULL},
                                     &dtype, &copy))
        return NULL;
    if (copy == Py_False)
        return PyErr_Format(PyExc_ValueError, "a DeviceImage becomes an array only by a copy");
    return core_call(CORE_TENSORS, "to_numpy", "(OO)", self, dtype);
}

static PyObject *wait_for_image(core_device_image *self, PyObject *unused)
{
    (void)unused;
    return self->device ? PyObject_CallMethod((PyObject *)self->device, "wait", NULL)
                        : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"numpy", to_numpy, METH_NOARGS, "A copy on the host, once the device's work is done."},
    {"wait", CORE_METHOD(wait_for_image), METH_NOARGS,
     "Waits for the calls with wait=False on this image's device."},
    {"__array__", CORE_METHOD(as_array), METH_VARARGS | METH_KEYWORDS, NULL},
    {0},
};

static PyGetSetDef attributes[] = {
    {.name = "shape", .get = (getter)get_shape},
    {.name = "dtype", .get = (getter)get_dtype},
    {.name = "layout", .get = (getter)get_layout},
    {.name = "order", .get = (getter)get_order},
    {.name = "device", .get = (getter)get_device},
    {.name = "_stacked", .get = (getter)get_stacked},
    {.name = "_handle", .get = (getter)get_handle},
    {0},
};

PyTypeObject core_device_image_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse.DeviceImage",
    .tp_doc = "An image, or a stack of images, that stays on a device. See pixfuse.upload.",
    .tp_basicsize = sizeof(core_device_image),
    .tp_itemsize = sizeof(pxf_image),
    .tp_dealloc = (destructor)destroy,
    .tp_repr = (reprfunc)represent,
    .tp_as_sequence =
        &(PySequenceMethods){.sq_length = (lenfunc)length, .sq_item = (ssizeargfunc)item},
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = (binaryfunc)subscript},
    .tp_methods = methods,
    .tp_getset = attributes,
};

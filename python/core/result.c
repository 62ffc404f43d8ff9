#include "result.h"

pxf_image *core_new_descriptors(Py_ssize_t count)
{
    pxf_image *images = PyMem_Calloc((size_t)Py_MAX(count, 1), sizeof *images);
    if (!images)
        PyErr_NoMemory();
    return images;
}

pxf_image core_probe_for(const pxf_image *input)
{
    if (!core_is_yuv(input->layout))
        return *input;
    return (pxf_image){.width = input->width,
                       .height = input->height,
                       .type = input->type == PXF_U10 ? PXF_U16 : input->type,
                       .layout = PXF_RGB};
}

static bool has_alpha(pxf_layout layout)
{
    return layout == PXF_RGBA || layout == PXF_BGRA || layout == PXF_GRAY_ALPHA;
}

static bool is_gray(pxf_layout layout)
{
    return layout == PXF_GRAY || layout == PXF_GRAY_ALPHA;
}

static bool settle_yuv(pxf_image *shape, pxf_layout layout, int type)
{
    if (type != CORE_UNSET && type != PXF_U8)
        return core_refuse("%s has only uint8 samples", core_layout_name(layout));
    if (shape->width % 2 || shape->height % 2)
        return core_refuse("the result is %dx%d, but the sides of %s must be even: ask for "
                           "out_layout='rgb'",
                           shape->width, shape->height, core_layout_name(layout));
    shape->type = PXF_U8;
    shape->layout = layout;
    shape->bands = 0;
    return true;
}

bool core_settle_result(pxf_image *shape, core_format format, int type)
{
    const pxf_layout planned = shape->layout;
    const int channels = core_channels(shape);
    const bool needs_rgb = has_alpha(planned) || (type == CORE_UNSET && shape->type == PXF_F32);
    *shape = (pxf_image){.width = shape->width,
                         .height = shape->height,
                         .type = type == CORE_UNSET ? shape->type : (pxf_type)type,
                         .layout = (pxf_layout)format.layout};
    if (core_is_yuv(format.layout) && !(format.loose && needs_rgb))
        return settle_yuv(shape, (pxf_layout)format.layout, type);
    const int order = core_channel_order(format.layout);
    if (!format.loose && format.layout != order)
        return true;
    if (order != PXF_BANDS && (planned == PXF_RGBX || planned == PXF_BGRX) && format.loose) {
        shape->layout = order == PXF_BGR ? PXF_BGRX : PXF_RGBX;
        return true;
    }
    return core_set_layout(shape, format,
                           planned == PXF_RGBX || planned == PXF_BGRX ? 3 : channels);
}

/* The one of two types that holds every value of both. */
static pxf_type wider_type(pxf_type a, pxf_type b)
{
    if (a == b || (b == PXF_U8 && a == PXF_U16))
        return a;
    return a == PXF_U8 && b == PXF_U16 ? b : PXF_F32;
}

bool core_agree(pxf_image *common, const pxf_image *shape, Py_ssize_t item, bool allocated)
{
    if (shape->width != common->width || shape->height != common->height)
        return core_refuse("item %zd: its result is %dx%d, but those before it are %dx%d: resize "
                           "them all to one size, or give stack=False",
                           item, shape->width, shape->height, common->width, common->height);
    bool gains_colour = is_gray(common->layout) && !is_gray(shape->layout);
    if (has_alpha(shape->layout) != has_alpha(common->layout) || shape->bands != common->bands ||
        (gains_colour && allocated))
        return core_refuse("item %zd: its result has %d channels, but those before it have %d: "
                           "give out_layout, or stack=False",
                           item, core_channels(shape), core_channels(common));
    pxf_type type = wider_type(common->type, shape->type);
    if (type != common->type && allocated)
        return core_refuse("item %zd: its result has %s samples, but those before it have %s: give "
                           "dtype",
                           item, pxf_type_name(shape->type), pxf_type_name(common->type));
    common->type = type;
    common->layout = gains_colour ? shape->layout : common->layout;
    return true;
}

static PyObject *new_tensor(PyObject *stream, int rank, const npy_intp *axes, pxf_type type)
{
    PyObject *made =
        PyObject_CallMethod(stream, "new", "Ni", PyArray_IntTupleFromIntp(rank, axes), (int)type);
    if (made && !core_is_cuda_array(made))
        Py_SETREF(made, PyErr_Format(PyExc_TypeError, "a stream must make a CudaArray"));
    return made;
}

static PyObject *new_array(const pxf_image *shape, Py_ssize_t count, core_axes_form form,
                           PyObject *home)
{
    npy_intp axes[4] = {count};
    int rank = core_axes(shape, form.order, form.channel_axis, axes + 1) + form.stacked;
    if (core_as_stream(home))
        return new_tensor(home, rank, axes + !form.stacked, shape->type);
    return PyArray_NewFromDescr(&PyArray_Type, core_dtype_of(shape->type), rank,
                                axes + !form.stacked, NULL, NULL, 0, NULL);
}

static PyObject *new_on_device(const pxf_image *shape, Py_ssize_t count, core_axes_form form,
                               core_device *device)
{
    pxf_image *shapes = core_new_descriptors(count);
    for (Py_ssize_t i = 0; shapes && i < Py_MAX(count, 1); i++)
        shapes[i] = *shape;
    core_device_image *made = shapes ? core_device_images_new(device, shapes, count, form) : NULL;
    PyMem_Free(shapes);
    return (PyObject *)made;
}

static PyObject *new_native(const pxf_image *shape, Py_ssize_t count, core_axes_form form,
                            PyObject *home)
{
    core_device *device = core_as_device(home);
    form.order = form.order == CORE_CHW ? CORE_CHW : CORE_HWC;
    return device ? new_on_device(shape, count, form, device) : new_array(shape, count, form, home);
}

bool core_new_result(core_view *view, const pxf_image *shape, Py_ssize_t count, core_axes_form form,
                     PyObject *home)
{
    form.order = form.order == CORE_CHW ? CORE_CHW : CORE_HWC;
    PyObject *made = new_native(shape, count, form, home);
    const core_format format = {(int)shape->layout, form.order, false};
    bool ok = made && core_view_open(view, made, format, form.stacked ? CORE_STACK : 0);
    Py_XDECREF(made);
    return ok;
}

bool core_open_out(core_view *view, PyObject *out, core_format format, int flags, int type)
{
    if (!core_view_open(view, out, format, flags | CORE_WRITE))
        return false;
    if (type == CORE_UNSET || type == (int)view->first.type)
        return true;
    core_fail(PXF_ERROR_ARGUMENT, "out holds %s samples, but dtype asks for %s",
              pxf_type_name(view->first.type), pxf_type_name((pxf_type)type));
    core_view_close(view);
    return false;
}

static PyObject *new_stack(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_image shape;
    Py_ssize_t count;
    PyObject *order, *home;
    core_axes_form form = {.channel_axis = true, .stacked = true};
    if (!PyArg_ParseTuple(arguments, "O&nOO", core_shape, &shape, &count, &order, &home) ||
        !core_parse_order(order, "order", &form.order))
        return NULL;
    return new_native(&shape, count, form, home);
}

PyMethodDef core_result_methods[] = {{"new_stack", new_stack, METH_VARARGS, NULL}, {0}};

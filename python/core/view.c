#include "view.h"

enum { ROWS, COLUMNS, CHANNELS };

PyObject *core_adopt(PyObject *object, int flags)
{
    if (core_is_native(object))
        return Py_NewRef(object);
    PyObject *native = core_exchange_adopt(object);
    if (native)
        return native;
    const char *function = flags & CORE_WRITE  ? "adopt_out"
                           : flags & CORE_ITEM ? "adopt_item"
                                               : "adopt";
    native = core_call(CORE_TENSORS, function, "(O)", object);
    if (native && core_is_cuda_array(native))
        core_exchange_remember(object, (core_cuda_array *)native);
    return native;
}

static bool refuse_axes(const char *expected, int count, const npy_intp *axes)
{
    PyObject *tuple = PyArray_IntTupleFromIntp(count, axes);
    if (tuple)
        core_fail(PXF_ERROR_ARGUMENT, "%s, not %R", expected, tuple);
    Py_XDECREF(tuple);
    return false;
}

bool core_read_axes(pxf_image *shape, core_format format, int count, const npy_intp *axes,
                    int places[3])
{
    bool planes = format.order == CORE_CHW;
    if (count != 2 && count != 3)
        return refuse_axes(planes ? "an image has the shape (H, W) or (C, H, W)"
                                  : "an image has the shape (H, W) or (H, W, C)",
                           count, axes);
    places[ROWS] = planes && count == 3;
    places[COLUMNS] = places[ROWS] + 1;
    places[CHANNELS] = count == 2 ? -1 : planes ? 0 : 2;
    npy_intp channels = count == 2 ? 1 : axes[places[CHANNELS]];
    shape->height = (int32_t)Py_MIN(axes[places[ROWS]], INT32_MAX);
    shape->width = (int32_t)Py_MIN(axes[places[COLUMNS]], INT32_MAX);
    if (!core_is_yuv(format.layout) || (format.loose && channels > 1))
        return core_set_layout(shape, format, channels);
    if (channels != 1 || shape->height % 3 || shape->width % 2)
        return refuse_axes("nv12 and i420 have the shape (H * 3 / 2, W), with H and W even", count,
                           axes);
    shape->height = shape->height / 3 * 2;
    shape->layout = (pxf_layout)format.layout;
    return true;
}

/* Returns false if the library cannot follow the strides: to it, 0 means packed. */
static bool set_strides(pxf_image *image, ptrdiff_t sample, const npy_intp *axes,
                        const npy_intp *strides, const int places[3])
{
    /* The stride of an axis of one is arbitrary. */
    const int rows = places[ROWS], columns = places[COLUMNS], channels = places[CHANNELS];
    const npy_intp samples = channels < 0 ? 1 : axes[channels];
    const ptrdiff_t deep = samples > 1 ? strides[channels] : sample;
    const ptrdiff_t across = axes[columns] > 1 ? strides[columns] : samples * sample;
    const ptrdiff_t row = axes[columns] * Py_ABS(across);
    const ptrdiff_t down = axes[rows] > 1 ? strides[rows] : row;
    image->stride = down;
    image->chroma_stride[0] = image->layout == PXF_NV12 ? down : 0;
    if (!row || !axes[rows] || !samples)
        return !axes[columns] || !axes[rows] || !samples; /* the library refuses an empty image */
    if (deep == sample && across == samples * sample && Py_ABS(down) >= row)
        return image->layout != PXF_YUV420P || down == row;
    image->pixel_stride = across;
    image->channel_stride = deep;
    return !core_is_yuv(image->layout) && Py_ABS(deep) >= sample && Py_ABS(across) >= sample &&
           Py_ABS(down) >= sample;
}

/* Fills the view in. `usable` says whether the library can take the array as it is. */
static bool describe_array(core_view *view, PyArrayObject *array, core_format format, int flags,
                           bool *usable)
{
    const bool stacked = flags & CORE_STACK, writing = flags & CORE_WRITE;
    if (writing && !PyArray_ISWRITEABLE(array))
        return core_refuse("out must be an array that can be written to");
    if (stacked && PyArray_NDIM(array) != 3 && PyArray_NDIM(array) != 4)
        return refuse_axes("a stack of images has 3 or 4 axes", PyArray_NDIM(array),
                           PyArray_DIMS(array));
    const npy_intp *axes = PyArray_DIMS(array) + stacked,
                   *strides = PyArray_STRIDES(array) + stacked;
    const int type = core_type_of(PyArray_DESCR(array));
    int places[3];
    view->first = (pxf_image){.data = PyArray_DATA(array), .type = (pxf_type)type};
    if (!core_read_axes(&view->first, format, PyArray_NDIM(array) - stacked, axes, places))
        return false;
    view->count = stacked ? axes[-1] : 1;
    view->step = stacked ? strides[-1] : 0;
    view->form = (core_axes_form){
        .order = format.order, .channel_axis = places[CHANNELS] >= 0, .stacked = stacked};
    *usable =
        type != CORE_UNSET &&
        (set_strides(&view->first, PyArray_ITEMSIZE(array), axes, strides, places) || !view->count);
    return true;
}

static bool open_array(core_view *view, core_format format, int flags)
{
    PyArrayObject *array = (PyArrayObject *)view->holder;
    const bool writing = flags & CORE_WRITE;
    bool as_it_is;
    if (!describe_array(view, array, format, flags, &as_it_is))
        return false;
    if (as_it_is)
        return true;
    /* What comes back is packed and of a native type, so this recurs only once. */
    PyObject *usable = core_call(CORE_TENSORS, writing ? "stand_in" : "convert", "(O)", array);
    if (!usable)
        return false;
    if (writing)
        view->target = Py_NewRef(array);
    Py_SETREF(view->holder, usable);
    return open_array(view, format, flags);
}

bool core_view_describe(core_view *view, core_cuda_array *array, core_format format, int flags)
{
    bool usable;
    if (!describe_array(view, array->outline, format, flags, &usable))
        return false;
    return usable || core_refuse("%R must be contiguous to be used as %s", array,
                                 core_layout_name(view->first.layout));
}

static bool open_cuda_array(core_view *view, core_format format, int flags)
{
    core_cuda_array *array = (core_cuda_array *)view->holder;
    if (!core_view_describe(view, array, format, flags))
        return false;
    core_device_image *images = core_device_images_adopt(array, &view->first, view->count,
                                                         (core_spacing){0, view->step}, view->form);
    if (!images)
        return false;
    view->first = view->count ? images->images[0] : images->shape;
    view->device = images->device;
    Py_SETREF(view->holder, (PyObject *)images);
    return true;
}

/* A DeviceImage knows its own format, which the caller's must not contradict. */
static bool open_device_image(core_view *view, core_format format, int flags)
{
    const core_device_image *image = (core_device_image *)view->holder;
    const pxf_image *shape = &image->shape;
    view->first = Py_SIZE(image) ? image->images[0] : *shape;
    view->count = Py_SIZE(image);
    view->device = image->device;
    view->form = image->form;
    if (image->device && !core_device_check(image->device))
        return false;
    if (image->form.stacked != ((flags & CORE_STACK) != 0))
        return core_refuse("%R is %s", image,
                           image->form.stacked ? "a stack, where one image is needed"
                                               : "one image, where a stack is needed");
    if (format.order != CORE_UNSET && format.order != image->form.order)
        return core_refuse("%R is not in the order '%s'", image,
                           format.order == CORE_CHW ? "chw" : "hwc");
    if (format.layout == CORE_UNSET || format.loose || format.layout == (int)shape->layout)
        return true;
    pxf_image named = {.layout = (pxf_layout)format.layout};
    if (!core_is_yuv(format.layout) && !core_set_layout(&named, format, core_channels(shape)))
        return false;
    return named.layout == shape->layout ||
           core_refuse("%R does not have the layout '%s'", image, core_layout_name(named.layout));
}

bool core_view_open(core_view *view, PyObject *object, core_format format, int flags)
{
    view->target = NULL;
    view->device = NULL;
    view->holder = core_adopt(object, flags);
    if (view->holder && (core_is_device_image(view->holder) ? open_device_image(view, format, flags)
                         : core_is_cuda_array(view->holder) ? open_cuda_array(view, format, flags)
                                                            : open_array(view, format, flags)))
        return true;
    core_view_close(view);
    return false;
}

pxf_image core_view_at(const core_view *view, Py_ssize_t index)
{
    assert(index >= 0 && index < view->count);
    if (core_is_device_image(view->holder))
        return ((core_device_image *)view->holder)->images[index];
    pxf_image image = view->first;
    image.data = (char *)image.data + index * view->step;
    return image;
}

bool core_view_commit(const core_view *view)
{
    return !view->target ||
           PyArray_CopyInto((PyArrayObject *)view->target, (PyArrayObject *)view->holder) == 0;
}

void core_view_close(core_view *view)
{
    Py_CLEAR(view->holder);
    Py_CLEAR(view->target);
}

#include "items.h"

#include "result.h"

/* What a file counts for when parts are cut, since its size says little of its pixels. */
enum { FILE_WEIGHT = 1 << 20 };

typedef enum item_kind { ITEM_NATIVE, ITEM_ENCODED, ITEM_PATH, ITEM_OTHER } item_kind;

static item_kind kind_of(PyObject *item)
{
    if (core_is_device_image(item) || core_is_cuda_array(item) || PyArray_Check(item))
        return ITEM_NATIVE;
    if (PyBytes_Check(item) || PyByteArray_Check(item) ||
        (PyMemoryView_Check(item) && PyMemoryView_GET_BUFFER(item)->ndim == 1))
        return ITEM_ENCODED;
    /* A string object makes asking cheap: no exception is raised for each tensor that says no. */
    static PyObject *fspath;
    if (!fspath && !(fspath = PyUnicode_InternFromString("__fspath__")))
        PyErr_Clear();
    return PyUnicode_Check(item) || (fspath && PyObject_HasAttr(item, fspath)) ? ITEM_PATH
                                                                               : ITEM_OTHER;
}

/* Steals `object`, which may be NULL. */
static bool keep(core_holdings *held, PyObject *object)
{
    bool ok = object && PyList_Append(held->kept, object) == 0;
    Py_XDECREF(object);
    return ok;
}

bool core_hold(core_holdings *held, core_view *view)
{
    bool ok =
        core_site_note_view(&held->site, view) && PyList_Append(held->kept, view->holder) == 0;
    if (ok && view->target) {
        PyObject *pair = PyTuple_Pack(2, view->target, view->holder);
        ok = pair && PyList_Append(held->written, pair) == 0;
        Py_XDECREF(pair);
    }
    core_view_close(view);
    return ok;
}

static bool read_encoded(pxf_item *item, PyObject *given, core_holdings *held)
{
    /* A memoryview also stops a bytearray from moving. */
    PyObject *memory = PyMemoryView_GetContiguous(given, PyBUF_READ, 'C');
    if (!keep(held, memory))
        return false;
    const Py_buffer *buffer = PyMemoryView_GET_BUFFER(memory);
    item->bytes = buffer->len ? buffer->buf : "";
    item->byte_count = (size_t)buffer->len;
    return true;
}

static bool read_item(core_items *items, Py_ssize_t index, PyObject *given, core_format format,
                      core_holdings *held)
{
    pxf_item *item = &items->each[index];
    const item_kind kind = kind_of(given);
    if (kind == ITEM_ENCODED) {
        items->has_files = true;
        return read_encoded(item, given, held);
    }
    if (kind == ITEM_PATH) {
        PyObject *path;
        if (!PyUnicode_FSConverter(given, &path) || !keep(held, path))
            return false;
        items->has_files = true;
        item->path = PyBytes_AS_STRING(path);
        return true;
    }
    core_view view;
    if (!core_view_open(&view, given, format, 0))
        return false;
    item->image = view.first;
    items->channel_axes[index] = core_result_form(&view, CORE_HWC).channel_axis;
    return core_hold(held, &view);
}

static bool allocate_items(core_items *items, Py_ssize_t count)
{
    items->each = PyMem_Calloc((size_t)count, sizeof *items->each + sizeof(bool));
    if (!items->each)
        return core_no_memory();
    items->channel_axes = (bool *)(items->each + count);
    items->count = count;
    return true;
}

static bool read_stack(core_items *items, PyObject *given, core_format format, core_holdings *held)
{
    core_view view;
    if (!core_view_open(&view, given, format, CORE_STACK))
        return false;
    if (!allocate_items(items, view.count)) {
        core_view_close(&view);
        return false;
    }
    for (Py_ssize_t i = 0; i < view.count; i++) {
        items->each[i].image = core_view_at(&view, i);
        items->channel_axes[i] = core_result_form(&view, CORE_HWC).channel_axis;
    }
    return core_hold(held, &view);
}

/* Whether all are tensors on a CUDA device that one stream makes safe. */
static bool share_a_stream(PyObject *tuple)
{
    const core_stream *common = NULL;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple); i++) {
        PyObject *item = PyTuple_GET_ITEM(tuple, i);
        if (!core_is_cuda_array(item) || (common && ((core_cuda_array *)item)->stream != common))
            return false;
        common = ((core_cuda_array *)item)->stream;
    }
    return common && common->orders_frees;
}

/* Adopting them one by one would take longer than their kernel. */
static bool read_tensors(core_items *items, PyObject *tuple, core_format format,
                         core_holdings *held)
{
    pxf_image *described = core_new_descriptors(items->count);
    if (!described)
        return false;
    core_view view = {0};
    for (Py_ssize_t i = 0; i < items->count; i++) {
        if (!core_view_describe(&view, (core_cuda_array *)PyTuple_GET_ITEM(tuple, i), format, 0)) {
            PyMem_Free(described);
            return false;
        }
        described[i] = view.first;
        items->channel_axes[i] = core_result_form(&view, CORE_HWC).channel_axis;
    }
    core_device_image *images =
        core_device_images_adopt((core_cuda_array *)PyTuple_GET_ITEM(tuple, 0), described,
                                 items->count, (core_spacing){1, 0}, view.form);
    PyMem_Free(described);
    if (!images)
        return false;
    for (Py_ssize_t i = 0; i < items->count; i++)
        items->each[i].image = images->images[i];
    return core_hold(held, &(core_view){.holder = (PyObject *)images, .device = images->device});
}

/* Whether both are DeviceImages that differ only in size, so that what holds of one does of both.
 */
static bool is_like(PyObject *item, PyObject *other)
{
    if (!core_is_device_image(item) || !core_is_device_image(other))
        return false;
    const core_device_image *a = (core_device_image *)item, *b = (core_device_image *)other;
    return a->device == b->device && a->shape.layout == b->shape.layout &&
           a->shape.bands == b->shape.bands && a->form.order == b->form.order &&
           a->form.channel_axis == b->form.channel_axis && a->form.stacked == b->form.stacked;
}

bool core_items_read(core_items *items, PyObject *given, core_format format, core_holdings *held)
{
    *items = (core_items){0};
    if (!PyTuple_Check(given))
        return read_stack(items, given, format, held);
    if (!allocate_items(items, PyTuple_GET_SIZE(given)))
        return false;
    if (share_a_stream(given) && read_tensors(items, given, format, held))
        return true;
    /* Any failure comes again, for the item that it is of. */
    PyErr_Clear();
    for (Py_ssize_t i = 0; i < items->count; i++) {
        PyObject *item = PyTuple_GET_ITEM(given, i);
        if (i > 0 && is_like(item, PyTuple_GET_ITEM(given, i - 1))) {
            items->each[i].image = ((core_device_image *)item)->images[0];
            items->channel_axes[i] = items->channel_axes[i - 1];
        } else if (!read_item(items, i, item, format, held)) {
            core_blame_item(held->first_index + i);
            return false;
        }
    }
    return true;
}

void core_items_free(core_items *items)
{
    PyMem_Free(items->each);
}

static bool open_view(core_view *view, PyObject *given, core_format format, int flags, int type)
{
    return flags & CORE_WRITE ? core_open_out(view, given, format, flags, type)
                              : core_view_open(view, given, format, flags);
}

static bool refuse_count(Py_ssize_t given, Py_ssize_t count)
{
    return core_refuse("there are %zd images for %zd items", given, count);
}

bool core_images_read(pxf_image *images, Py_ssize_t count, PyObject *given, core_format format,
                      int flags, int type, core_holdings *held)
{
    core_view view;
    if (!PyTuple_Check(given)) {
        if (!open_view(&view, given, format, flags | CORE_STACK, type))
            return false;
        for (Py_ssize_t i = 0; i < Py_MIN(count, view.count); i++)
            images[i] = core_view_at(&view, i);
        return core_hold(held, &view) && (view.count == count || refuse_count(view.count, count));
    }
    if (PyTuple_GET_SIZE(given) != count)
        return refuse_count(PyTuple_GET_SIZE(given), count);
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!open_view(&view, PyTuple_GET_ITEM(given, i), format, flags, type) ||
            !core_hold(held, &view)) {
            core_blame_item(held->first_index + i);
            return false;
        }
        images[i] = view.first;
    }
    return true;
}

/* Replaces an item by a native one, and adds the bytes of the host's memory that it stands for. */
static bool weigh(PyObject **item, Py_ssize_t *bytes)
{
    if (kind_of(*item) == ITEM_OTHER) {
        PyObject *native = core_adopt(*item, CORE_ITEM);
        if (!native)
            return false;
        Py_SETREF(*item, native);
    }
    if (core_is_device_image(*item) || core_is_cuda_array(*item))
        return true;
    if (PyArray_Check(*item))
        *bytes += PyArray_NBYTES((PyArrayObject *)*item);
    else
        *bytes += FILE_WEIGHT + (PyBytes_Check(*item) ? PyBytes_GET_SIZE(*item) : 0);
    return true;
}

/* Returns a tuple of items, cut at a count or a weight; the first as it came; and the weight. */
PyObject *core_gather(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *iterator, *first = NULL, *item;
    Py_ssize_t first_index, most_items, most_bytes, bytes = 0;
    if (!PyArg_ParseTuple(arguments, "Onnn", &iterator, &first_index, &most_items, &most_bytes))
        return NULL;
    if (!PyIter_Check(iterator))
        return PyErr_Format(PyExc_TypeError, "%R is not an iterator", iterator);
    PyObject *list = PyList_New(0);
    while (list && PyList_GET_SIZE(list) < most_items && bytes < most_bytes &&
           (item = PyIter_Next(iterator))) {
        first = first ? first : Py_NewRef(item);
        if (!weigh(&item, &bytes) || PyList_Append(list, item) < 0) {
            core_blame_item(first_index + PyList_GET_SIZE(list));
            Py_CLEAR(list);
        }
        Py_DECREF(item);
    }
    PyObject *result = PyErr_Occurred() ? NULL
                                        : Py_BuildValue("NOn", PyList_AsTuple(list),
                                                        first ? first : Py_None, bytes);
    Py_XDECREF(list);
    Py_XDECREF(first);
    return result;
}

#include "site.h"

static bool note_stream(core_site *site, core_stream *stream)
{
    if (!site->stream)
        site->stream = (core_stream *)Py_NewRef(stream);
    return core_note_gpu(stream->device, &site->gpu);
}

static bool note_resident(core_site *site, core_device *device)
{
    site->has_resident |= core_is_gpu(device);
    return core_note_gpu(device, &site->gpu);
}

bool core_site_note_view(core_site *site, const core_view *view)
{
    core_cuda_array *array = core_view_cuda_array(view);
    if (!array)
        return !view->device || note_resident(site, view->device);
    if (!note_stream(site, array->stream))
        return false;
    if (array->stream->handle == site->stream->handle && array->stream->orders_frees)
        return true;
    if (!site->strays)
        site->strays = PyList_New(0);
    return site->strays && PyList_Append(site->strays, (PyObject *)array) == 0;
}

bool core_site_note_home(core_site *site, PyObject *home)
{
    if (core_as_device(home))
        return note_resident(site, core_as_device(home));
    return !core_as_stream(home) || note_stream(site, core_as_stream(home));
}

static bool tell_stream(const core_site *site, const char *method)
{
    if (!site->strays)
        return true;
    PyObject *result = PyObject_CallMethod((PyObject *)site->stream, method, "(O)", site->strays);
    Py_XDECREF(result);
    return result != NULL;
}

bool core_site_before(const core_site *site)
{
    return tell_stream(site, "before");
}

bool core_site_after(const core_site *site)
{
    return tell_stream(site, "after");
}

void core_site_free(core_site *site)
{
    Py_CLEAR(site->stream);
    Py_CLEAR(site->strays);
}

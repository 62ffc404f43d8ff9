#include "inputs.h"

/* A new dict of the same names, each with a native array. */
static PyObject *adopt_all(PyObject *inputs, core_format format, core_device **gpu)
{
    PyObject *arrays = PyDict_New(), *name, *image;
    bool ok = arrays && PyDict_Update(arrays, inputs) == 0;
    for (Py_ssize_t at = 0; ok && PyDict_Next(arrays, &at, &name, &image);) {
        core_view view;
        ok = core_view_open(&view, image, format, 0) && core_view_note_gpu(&view, gpu) &&
             PyDict_SetItem(arrays, name, view.holder) == 0;
        core_view_close(&view);
    }
    if (!ok)
        Py_CLEAR(arrays);
    return arrays;
}

static bool bind_all(core_worker *worker, PyObject *arrays, core_format format)
{
    if (!worker->bound)
        worker->bound = PyDict_New();
    bool ok = worker->bound != NULL;
    PyObject *name, *array;
    for (Py_ssize_t at = 0; ok && PyDict_Next(arrays, &at, &name, &array);) {
        const char *text = PyUnicode_AsUTF8(name);
        core_view view = {0};
        pxf_error error;
        ok = text && core_view_open(&view, array, format, 0) &&
             core_check(pxf_chain_bind(worker->chain, text, &view.first, &error), &error) &&
             PyDict_SetItem(worker->bound, name, view.holder) == 0;
        core_view_close(&view);
    }
    return ok;
}

bool core_lend_with_inputs(PyObject *caller, PyObject *inputs, core_format format, core_device *gpu,
                           core_loan *loan)
{
    PyObject *arrays = inputs ? adopt_all(inputs, format, &gpu) : NULL;
    core_pool *pool = arrays || !inputs ? core_pool_of(caller) : NULL;
    bool ok = pool && core_pool_lend(pool, gpu, arrays, loan);
    if (ok && arrays && !bind_all(loan->worker, arrays, format)) {
        core_pool_give_back(loan, false);
        ok = false;
    }
    Py_XDECREF(pool);
    Py_XDECREF(arrays);
    return ok;
}

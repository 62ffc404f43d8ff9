#include "inputs.h"

/* Opening a view may run any code, so the names are a dict of our own. */
typedef struct named_views {
    PyObject *names;
    core_view *views;
    Py_ssize_t count;
} named_views;

static bool open_all(named_views *all, PyObject *inputs, core_format format, core_site *site)
{
    all->names = PyDict_New();
    if (!all->names || PyDict_Update(all->names, inputs) < 0)
        return false;
    all->views = PyMem_New(core_view, PyDict_GET_SIZE(all->names));
    bool ok = all->views || PyErr_NoMemory();
    PyObject *image;
    for (Py_ssize_t at = 0; ok && PyDict_Next(all->names, &at, NULL, &image);) {
        core_view *view = &all->views[all->count++];
        ok = core_view_open(view, image, format, 0) && core_site_note_view(site, view);
    }
    return ok;
}

static void close_all(named_views *all)
{
    while (all->count)
        core_view_close(&all->views[--all->count]);
    PyMem_Free(all->views);
    Py_XDECREF(all->names);
}

static bool bind_all(core_worker *worker, const named_views *all)
{
    if (!worker->bound)
        worker->bound = PyDict_New();
    bool ok = worker->bound != NULL;
    PyObject *name;
    const core_view *view = all->views;
    for (Py_ssize_t at = 0; ok && PyDict_Next(all->names, &at, &name, NULL); view++) {
        const char *text = PyUnicode_AsUTF8(name);
        pxf_error error;
        ok = text &&
             core_check(pxf_chain_bind(worker->chain, text, &view->first, &error), &error) &&
             PyDict_SetItem(worker->bound, name, view->holder) == 0;
    }
    return ok;
}

bool core_lend_with_inputs(PyObject *caller, PyObject *inputs, core_format format, core_site *site,
                           core_loan *loan)
{
    core_site own = {0};
    named_views all = {0};
    bool ok = !inputs || open_all(&all, inputs, format, site ? site : &own);
    if (ok && own.stream) {
        core_fail(PXF_ERROR_UNSUPPORTED, "only a call or a batch takes a CUDA tensor in `inputs`: "
                                         "move it to the host, as tensor.cpu() does");
        ok = false;
    }
    core_pool *pool = ok ? core_pool_of(caller) : NULL;
    ok = pool && core_pool_lend(pool, site ? site : &own, all.names, site != NULL, loan);
    if (ok && inputs && !bind_all(loan->worker, &all)) {
        core_pool_give_back(loan, false);
        ok = false;
    }
    core_site_free(&own);
    Py_XDECREF(pool);
    if (inputs)
        close_all(&all);
    return ok;
}

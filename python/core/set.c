/* Chain.set: changes the values of a pool's model and of its workers. */
#include "pool.h"
#include "values.h"

typedef struct change {
    const char *name;
    PyObject *text; /* bytes of chain text; NULL for a number */
    double number;
} change;

typedef struct edit {
    int32_t step;
    change *changes;
    Py_ssize_t count;
    bool has_text; /* so it may read a file or compile, and take long */
} edit;

static bool find_step(const core_pool *pool, PyObject *given, int32_t *step)
{
    const Py_ssize_t length = PyTuple_GET_SIZE(pool->steps);
    *step = PXF_VARIABLES;
    if (given == Py_None)
        return true;
    if (PyUnicode_Check(given)) {
        int matches = 0;
        for (int32_t i = 0; i < length; i++) {
            if (PyUnicode_Compare(PyTuple_GET_ITEM(pool->steps, i), given) == 0) {
                *step = i;
                matches++;
            }
        }
        if (!matches)
            return core_fail(
                PXF_ERROR_CHAIN,
                "the chain has 0 steps named %U; a variable is set with no step, as in set(name=1)",
                given);
        return matches == 1 ||
               core_fail(PXF_ERROR_CHAIN, "the chain has %d steps named %U: give one's index",
                         matches, given);
    }
    Py_ssize_t index = PyNumber_AsSsize_t(given, NULL);
    if (index == -1 && PyErr_Occurred())
        return false;
    if (index < -length || index >= length)
        return core_fail(PXF_ERROR_CHAIN, "the chain has %zd steps, so no step %R", length, given);
    *step = (int32_t)(index < 0 ? index + length : index);
    return true;
}

static bool read_changes(edit *e, PyObject *caller, PyObject *names, PyObject *const *values)
{
    for (Py_ssize_t i = 0; i < e->count; i++) {
        change *c = &e->changes[i];
        PyObject *name = PyTuple_GET_ITEM(names, i);
        c->name = PyUnicode_AsUTF8(name);
        if (!c->name)
            return false;
        if (core_read_number(values[i], &c->number))
            continue;
        c->text = PyObject_CallMethod(caller, "_value_text", "iOO", e->step, name, values[i]);
        char *checked;
        if (!c->text || PyBytes_AsStringAndSize(c->text, &checked, NULL) < 0)
            return false;
        e->has_text = true;
    }
    return true;
}

static pxf_status apply(const edit *e, pxf_chain *chain, pxf_error *error)
{
    PyThreadState *saved = e->has_text ? PyEval_SaveThread() : NULL;
    pxf_status status = PXF_OK;
    for (const change *c = e->changes; status == PXF_OK && c < e->changes + e->count; c++)
        status =
            c->text ? pxf_chain_set_text(chain, e->step, c->name, PyBytes_AS_STRING(c->text), error)
                    : pxf_chain_set(chain, e->step, c->name, c->number, error);
    if (saved)
        PyEval_RestoreThread(saved);
    return status;
}

static core_worker *worker_at(const core_pool *pool, Py_ssize_t index)
{
    return (core_worker *)PyList_GET_ITEM(pool->workers, index);
}

static bool is_free(const core_worker *worker)
{
    return !worker->busy && worker != worker->device->unfinished;
}

static core_worker *take_any(core_pool *pool)
{
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(pool->workers); i++) {
        core_worker *worker = worker_at(pool, i);
        if (is_free(worker)) {
            worker->busy = true;
            return (core_worker *)Py_NewRef(worker);
        }
    }
    return core_pool_add_worker(pool, pool->model->device);
}

/* Keeps the workers that have the model's values or can be given them at once. The others move to
 * `dropped`: destroying one lets go of the GIL, which must wait until the list is right. */
static void renew_workers(core_pool *pool, const edit *e, const core_worker *trial, bool accepted,
                          PyObject **dropped)
{
    PyObject **workers = PySequence_Fast_ITEMS(pool->workers);
    const Py_ssize_t count = PyList_GET_SIZE(pool->workers);
    Py_ssize_t kept = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        core_worker *worker = worker_at(pool, i);
        bool keep = worker == trial ? accepted
                                    : !accepted || (!worker->busy && !e->has_text &&
                                                    apply(e, worker->chain, NULL) == PXF_OK);
        if (keep) {
            workers[i] = workers[kept];
            workers[kept++] = (PyObject *)worker;
        }
    }
    if (kept == count)
        return;
    *dropped = PyList_GetSlice(pool->workers, kept, count);
    PyList_SetSlice(pool->workers, kept, count, NULL);
}

/* A worker tries the values first, so that the model gets all of them or none. */
static bool commit(core_pool *pool, const edit *e)
{
    core_lock(pool->frame_lock);
    core_lock(pool->model_lock);
    core_worker *trial = take_any(pool);
    PyObject *dropped = NULL;
    pxf_error error;
    pxf_status status = trial ? apply(e, trial->chain, &error) : PXF_OK;
    if (trial) {
        if (status == PXF_OK)
            status = apply(e, pool->model->chain, &error);
        trial->busy = false;
        pool->uses = pxf_chain_uses(pool->model->chain);
        pool->edits++;
        renew_workers(pool, e, trial, status == PXF_OK, &dropped);
    }
    PyThread_release_lock(pool->model_lock);
    if (!(pool->uses & PXF_USES_PREVIOUS))
        core_pool_forget(pool);
    PyThread_release_lock(pool->frame_lock);
    Py_XDECREF(dropped);
    Py_XDECREF(trial);
    return !PyErr_Occurred() && core_check(status, &error);
}

PyObject *core_set(PyObject *caller, PyObject *const *arguments, Py_ssize_t count, PyObject *names)
{
    if (count > 1)
        return PyErr_Format(PyExc_TypeError, "set takes one step or none, and then values by name");
    core_pool *pool = core_pool_of(caller);
    if (!pool)
        return NULL;
    edit e = {.count = names ? PyTuple_GET_SIZE(names) : 0};
    e.changes = PyMem_Calloc((size_t)e.count, sizeof *e.changes);
    PyObject *result = NULL;
    if (!e.changes)
        PyErr_NoMemory();
    else if (find_step(pool, count ? arguments[0] : Py_None, &e.step) &&
             read_changes(&e, caller, names, arguments + count) && commit(pool, &e))
        result = e.has_text ? PyObject_CallMethod(caller, "_after_set", NULL) : Py_NewRef(Py_None);
    for (Py_ssize_t i = 0; e.changes && i < e.count; i++)
        Py_XDECREF(e.changes[i].text);
    PyMem_Free(e.changes);
    Py_DECREF(pool);
    return result;
}

#include "pool.h"

#include <structmember.h>

/* --- Lending workers --- */

core_worker *core_pool_add_worker(core_pool *pool, core_device *device)
{
    pxf_chain *clone;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_clone(pool->model->chain, device->handle, &clone, &error));
    if (status != PXF_OK) {
        core_check(status, &error);
        return NULL;
    }
    core_worker *worker = core_worker_new(clone, device);
    if (!worker)
        return NULL;
    worker->busy = true;
    if (PyList_Append(pool->workers, (PyObject *)worker) < 0)
        Py_CLEAR(worker);
    return worker;
}

/* A name cannot be unbound, and must not outlive the call that bound it. */
static bool has_other_names(const core_worker *worker, PyObject *inputs)
{
    PyObject *name;
    for (Py_ssize_t at = 0; worker->bound && PyDict_Next(worker->bound, &at, &name, NULL);)
        if (!inputs || !PyDict_GetItem(inputs, name))
            return true;
    return false;
}

/* Finds an idle worker on the device: the one with unfinished work there, or one without. */
static core_worker *take_idle(core_pool *pool, const core_device *device, PyObject *inputs,
                              bool unfinished)
{
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(pool->workers); i++) {
        core_worker *worker = (core_worker *)PyList_GET_ITEM(pool->workers, i);
        if (worker->busy || worker->device != device ||
            (worker == device->unfinished) != unfinished)
            continue;
        if (has_other_names(worker, inputs)) {
            if (PySequence_DelItem(pool->workers, i) < 0)
                PyErr_Clear();
            return NULL;
        }
        worker->busy = true;
        return (core_worker *)Py_NewRef(worker);
    }
    return NULL;
}

static core_worker *take(core_pool *pool, core_device *device, PyObject *inputs)
{
    core_worker *worker = take_idle(pool, device, inputs, false);
    if (worker)
        return worker;
    core_lock(pool->model_lock);
    worker = core_pool_add_worker(pool, device);
    PyThread_release_lock(pool->model_lock);
    return worker;
}

/* A chain follows its images to their GPU, unless that would go against its settings. */
static bool may_follow(const core_device *own, const core_device *gpu)
{
    const char *there = core_device_id(gpu);
    if (pxf_device_describe(own->handle)->api != PXF_API_AUTO &&
        strcmp(core_device_id(own), there) != 0)
        return core_refuse("an image is on %s, but the chain runs on %s: open the chain on that "
                           "device or on 'auto', or fetch the image with numpy() or cpu()",
                           there, core_device_id(own));
    if (own->max_memory && own->max_memory != gpu->max_memory)
        return core_refuse("this chain has its own max_memory, so shares no memory with the images "
                           "of others on %s: make its images with chain.upload",
                           there);
    return true;
}

bool core_pool_lend(core_pool *pool, const core_site *site, PyObject *inputs, core_loan *loan)
{
    core_device *own = pool->model->device, *gpu = site->gpu;
    *loan = (core_loan){.gpu = site->has_resident ? gpu : NULL};
    if (gpu && gpu != own && !may_follow(own, gpu))
        return false;
    if (!site->has_resident) {
        loan->worker = take(pool, gpu ? gpu : own, inputs);
        return loan->worker != NULL;
    }
    core_begin_turn(gpu);
    loan->worker = take_idle(pool, gpu, inputs, true);
    if (!loan->worker && core_finish(gpu))
        loan->worker = take(pool, gpu, inputs);
    if (!loan->worker)
        core_end_turn(gpu);
    return loan->worker != NULL;
}

void core_pool_give_back(core_loan *loan, bool queued)
{
    core_device *gpu = loan->gpu;
    loan->worker->busy = false;
    if (gpu) {
        assert(!gpu->unfinished || gpu->unfinished == loan->worker);
        if (queued && !gpu->unfinished)
            gpu->unfinished = (core_worker *)Py_NewRef(loan->worker);
        core_end_turn(gpu);
    }
    Py_CLEAR(loan->worker);
}

core_pool *core_pool_of(PyObject *caller)
{
    core_pool *pool = ((core_caller *)caller)->pool;
    if (pool && pool->model->device->forks == core_forks)
        return (core_pool *)Py_NewRef(pool);
    PyObject *opened = PyObject_CallMethod(caller, "_reopen", NULL);
    if (!opened)
        return NULL;
    Py_DECREF(opened);
    return (core_pool *)Py_NewRef(((core_caller *)caller)->pool);
}

/* --- The type Pool --- */

static PyObject *name_steps(const pxf_chain *chain)
{
    PyObject *names = PyTuple_New(pxf_chain_length(chain));
    for (int32_t i = 0; names && i < pxf_chain_length(chain); i++) {
        PyObject *name = PyUnicode_InternFromString(pxf_chain_filter(chain, i)->name);
        if (name)
            PyTuple_SET_ITEM(names, i, name);
        else
            Py_CLEAR(names);
    }
    return names;
}

static PyObject *open_pool(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    core_device *device;
    const char *text;
    pxf_chain_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O!yyy", &core_device_type, &device, &text, &options.directory,
                          &options.root))
        return NULL;
    core_pool *pool = (core_pool *)type->tp_alloc(type, 0);
    if (!pool)
        return NULL;
    pxf_chain *chain;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_create(device->handle, text, &options, &chain, &error));
    pool->model = status == PXF_OK ? core_worker_new(chain, device) : NULL;
    if (!PyErr_Occurred() && core_check(status, &error)) {
        pool->model_lock = PyThread_allocate_lock();
        pool->workers = pool->model_lock ? PyList_New(0) : PyErr_NoMemory();
        pool->steps = pool->workers ? name_steps(chain) : NULL;
    }
    if (!pool->steps)
        Py_CLEAR(pool);
    return (PyObject *)pool;
}

static void close_pool(core_pool *pool)
{
    Py_XDECREF(pool->workers);
    Py_XDECREF(pool->model);
    Py_XDECREF(pool->steps);
    if (pool->model_lock)
        PyThread_free_lock(pool->model_lock);
    PyObject_Free(pool);
}

/* After a fork nobody changes the model, but a thread that is gone may have left its lock taken. */
static void lock_model(core_pool *pool)
{
    if (pool->model->device->forks == core_forks)
        core_lock(pool->model_lock);
}

static void unlock_model(core_pool *pool)
{
    if (pool->model->device->forks == core_forks)
        PyThread_release_lock(pool->model_lock);
}

static PyObject *get_text(core_pool *pool, void *unused)
{
    (void)unused;
    lock_model(pool);
    char *string = pxf_chain_text(pool->model->chain, -1);
    unlock_model(pool);
    PyObject *text = string ? PyUnicode_DecodeFSDefault(string) : PyErr_NoMemory();
    pxf_free(string);
    return text;
}

static PyObject *get_device(core_pool *pool, void *unused)
{
    (void)unused;
    return Py_NewRef(pool->model->device);
}

static PyObject *list_files(core_pool *pool, PyObject *unused)
{
    (void)unused;
    PyObject *list = PyList_New(0);
    for (int32_t i = 0; list; i++) {
        const char *path;
        WITHOUT_GIL(path = pxf_chain_file(pool->model->chain, i));
        if (!path)
            break;
        core_append(&list, PyUnicode_DecodeFSDefault(path));
    }
    return list;
}

static PyObject *name_choices(const char *const *choices)
{
    PyObject *list = PyList_New(0);
    for (; list && choices && *choices; choices++)
        core_append(&list, PyUnicode_FromString(*choices));
    return list;
}

/* Returns (kind, length, choices, whether its value is now a list of lists), or None. */
static PyObject *describe_param(core_pool *pool, PyObject *arguments)
{
    int step;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "is", &step, &name))
        return NULL;
    const pxf_chain *chain = pool->model->chain;
    const pxf_param_info *param;
    lock_model(pool);
    for (int32_t i = 0; (param = pxf_chain_param(chain, step, i)); i++)
        if (strcmp(param->name, name) == 0)
            break;
    char *text =
        param && param->kind == PXF_PARAM_LIST ? pxf_chain_get_text(chain, step, name) : NULL;
    PyObject *nested = text && strncmp(text, "[[", 2) == 0 ? Py_True : Py_False;
    PyObject *result = param ? Py_BuildValue("iiNO", param->kind, param->length,
                                             name_choices(param->choices), nested)
                             : Py_NewRef(Py_None);
    unlock_model(pool);
    pxf_free(text);
    return result;
}

PyTypeObject core_pool_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.Pool",
    .tp_basicsize = sizeof(core_pool),
    .tp_new = open_pool,
    .tp_dealloc = (destructor)close_pool,
    .tp_methods = (PyMethodDef[]){{"files", CORE_METHOD(list_files), METH_NOARGS, NULL},
                                  {"param", CORE_METHOD(describe_param), METH_VARARGS, NULL},
                                  {0}},
    .tp_members =
        (PyMemberDef[]){{"steps", T_OBJECT_EX, offsetof(core_pool, steps), READONLY, NULL}, {0}},
    .tp_getset = (PyGetSetDef[]){{.name = "text", .get = (getter)get_text},
                                 {.name = "device", .get = (getter)get_device},
                                 {0}},
};

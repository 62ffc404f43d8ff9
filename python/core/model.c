/* The type Pool: its life, and what its model says of the chain. */
#include "pool.h"

#include <structmember.h>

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

/* Takes over `chain`, also on failure. */
static core_pool *new_pool(pxf_chain *chain, core_device *device)
{
    core_worker *model = core_worker_new(chain, device);
    core_pool *pool = model ? (core_pool *)PyType_GenericAlloc(&core_pool_type, 0) : NULL;
    if (!pool) {
        Py_XDECREF(model);
        return NULL;
    }
    pool->model = model;
    pool->uses = pxf_chain_uses(chain);
    pool->model_lock = PyThread_allocate_lock();
    pool->frame_lock = PyThread_allocate_lock();
    pool->workers = pool->model_lock && pool->frame_lock ? PyList_New(0) : PyErr_NoMemory();
    pool->steps = pool->workers ? name_steps(chain) : NULL;
    if (!pool->steps)
        Py_CLEAR(pool);
    return pool;
}

static PyObject *open_pool(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)type, (void)keywords;
    core_device *device;
    const char *text;
    pxf_chain_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O!yyy", &core_device_type, &device, &text, &options.directory,
                          &options.root))
        return NULL;
    pxf_chain *chain;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_create(device->handle, text, &options, &chain, &error));
    if (core_check(status, &error))
        return (PyObject *)new_pool(chain, device);
    pxf_chain_destroy(chain);
    return NULL;
}

/* A pool with the same values, which goes on from the memory of another pool, or from None. */
static PyObject *clone_pool(core_pool *pool, PyObject *forerunner)
{
    pxf_chain *chain;
    pxf_error error;
    pxf_status status;
    core_lock(pool->model_lock);
    const Py_ssize_t edits = pool->edits;
    WITHOUT_GIL(status = pxf_chain_clone(pool->model->chain, NULL, &chain, &error));
    PyThread_release_lock(pool->model_lock);
    if (!core_check(status, &error)) {
        pxf_chain_destroy(chain);
        return NULL;
    }
    core_pool *clone = new_pool(chain, pool->model->device);
    if (!clone)
        return NULL;
    clone->edits = edits;
    if (Py_IS_TYPE(forerunner, &core_pool_type))
        clone->remembering = (core_worker *)Py_XNewRef(((core_pool *)forerunner)->remembering);
    return (PyObject *)clone;
}

/* For a clone that has not run yet. */
static PyObject *keep_geometry(core_pool *pool, PyObject *arguments)
{
    double fill[4];
    pxf_error error;
    if (!PyArg_ParseTuple(arguments, "dddd", &fill[0], &fill[1], &fill[2], &fill[3]) ||
        !core_check(pxf_chain_keep_geometry(pool->model->chain, fill, &error), &error))
        return NULL;
    pool->uses = pxf_chain_uses(pool->model->chain);
    Py_RETURN_NONE;
}

static PyObject *reset(core_pool *pool, PyObject *unused)
{
    (void)unused;
    core_lock(pool->frame_lock);
    core_pool_forget(pool);
    PyThread_release_lock(pool->frame_lock);
    Py_RETURN_NONE;
}

static void close_pool(core_pool *pool)
{
    Py_XDECREF(pool->workers);
    Py_XDECREF(pool->remembering);
    Py_XDECREF(pool->model);
    Py_XDECREF(pool->steps);
    if (pool->model_lock)
        PyThread_free_lock(pool->model_lock);
    if (pool->frame_lock)
        PyThread_free_lock(pool->frame_lock);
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

/* Pairs of a name and its value as chain text. */
static PyObject *list_variables(core_pool *pool, PyObject *unused)
{
    (void)unused;
    const pxf_chain *chain = pool->model->chain;
    const pxf_param_info *variable;
    PyObject *list = PyList_New(0);
    lock_model(pool);
    for (int32_t i = 0; list && (variable = pxf_chain_param(chain, PXF_VARIABLES, i)); i++) {
        char *text = pxf_chain_get_text(chain, PXF_VARIABLES, variable->name);
        core_append(&list,
                    text ? Py_BuildValue("sN", variable->name, PyUnicode_DecodeFSDefault(text))
                         : PyErr_NoMemory());
        pxf_free(text);
    }
    unlock_model(pool);
    return list;
}

static PyObject *list_pictures(core_pool *pool, PyObject *unused)
{
    (void)unused;
    const pxf_picture_info *picture;
    PyObject *list = PyList_New(0);
    lock_model(pool);
    for (int32_t i = 0; list && (picture = pxf_chain_picture(pool->model->chain, i)); i++)
        if (picture->name)
            core_append(&list, PyUnicode_DecodeFSDefault(picture->name + 1));
    unlock_model(pool);
    return list;
}

static PyObject *has_array(core_pool *pool, PyObject *name)
{
    const char *text = PyUnicode_AsUTF8(name);
    if (!text)
        return NULL;
    lock_model(pool);
    const bool has = pxf_chain_has_array(pool->model->chain, text);
    unlock_model(pool);
    return PyBool_FromLong(has);
}

static PyObject *has_use(core_pool *pool, void *use)
{
    return PyBool_FromLong(pool->uses & *(const pxf_use *)use);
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
    PyObject *result =
        param ? Py_BuildValue("iiNOO", param->kind, param->length, name_choices(param->choices),
                              nested, param->has_rows ? Py_True : Py_False)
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
                                  {"variables", CORE_METHOD(list_variables), METH_NOARGS, NULL},
                                  {"pictures", CORE_METHOD(list_pictures), METH_NOARGS, NULL},
                                  {"has_array", CORE_METHOD(has_array), METH_O, NULL},
                                  {"param", CORE_METHOD(describe_param), METH_VARARGS, NULL},
                                  {"clone", CORE_METHOD(clone_pool), METH_O, NULL},
                                  {"keep_geometry", CORE_METHOD(keep_geometry), METH_VARARGS, NULL},
                                  {"reset", CORE_METHOD(reset), METH_NOARGS, NULL},
                                  {0}},
    .tp_members =
        (PyMemberDef[]){{"steps", T_OBJECT_EX, offsetof(core_pool, steps), READONLY, NULL},
                        {"edits", T_PYSSIZET, offsetof(core_pool, edits), READONLY, NULL},
                        {0}},
    .tp_getset =
        (PyGetSetDef[]){
            {.name = "text", .get = (getter)get_text},
            {.name = "device", .get = (getter)get_device},
            {.name = "draws", .get = (getter)has_use, .closure = &(pxf_use){PXF_USES_DRAWS}},
            {.name = "remembers", .get = (getter)has_use, .closure = &(pxf_use){PXF_USES_PREVIOUS}},
            {0}},
};

/* The type Caller, which is the base of pixfuse.Chain, and is called with no Python frame. */
#include "call.h"
#include "pool.h"

static PyObject *call_on_stack(const core_request *request, PyObject *caller, PyObject *image,
                               PyObject *native)
{
    return PyObject_CallMethod(caller, "_call_on_stack", "OON", native, image,
                               core_request_keywords(request));
}

static bool is_stack(PyObject *native)
{
    if (core_is_device_image(native))
        return ((core_device_image *)native)->form.stacked;
    return PyArray_NDIM(core_is_cuda_array(native) ? ((core_cuda_array *)native)->outline
                                                   : (PyArrayObject *)native) == 4;
}

static PyObject *call_unshielded(PyObject *caller, PyObject *const *arguments, Py_ssize_t count,
                                 PyObject *names)
{
    core_request request;
    if (!core_request_parse(&request, arguments + count, names))
        return NULL;
    PyObject *image = request.given[CORE_IMAGE];
    if (count != !image)
        return PyErr_Format(PyExc_TypeError, "a chain takes one image, and then arguments by name");
    image = image ? image : arguments[0];
    PyObject *native = core_adopt(image, 0);
    if (!native)
        return NULL;
    PyObject *result = is_stack(native) ? call_on_stack(&request, caller, image, native)
                                        : core_call_on_image(&request, caller, image, native);
    Py_DECREF(native);
    return result;
}

static PyObject *call_chain(PyObject *caller, PyObject *const *arguments, size_t flagged_count,
                            PyObject *names)
{
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    const Py_ssize_t total = count + (names ? PyTuple_GET_SIZE(names) : 0);
    if (count > 1 || total > CORE_KEYWORDS || (count == 1 && core_is_native(arguments[0])))
        return call_unshielded(caller, arguments, count, names);
    PyObject *shield = core_shield();
    if (!shield)
        return PyErr_Occurred() ? NULL : call_unshielded(caller, arguments, count, names);
    PyObject *all[1 + CORE_KEYWORDS] = {PyObject_GetAttrString(caller, "_call_unshielded")};
    for (Py_ssize_t i = 0; i < total; i++)
        all[1 + i] = arguments[i];
    PyObject *result = all[0] ? PyObject_Vectorcall(shield, all, (size_t)count + 1, names) : NULL;
    Py_XDECREF(all[0]);
    return result;
}

/* Python 3.11 lets no class inherit a vectorcall, for fear that its __call__ is replaced later, and
 * builds a dict for each call instead. So, as 3.12 does, this keeps the flag until that happens. */
static PyObject *call_unless_replaced(PyObject *caller, PyObject *const *arguments,
                                      size_t flagged_count, PyObject *names)
{
    PyTypeObject *type = Py_TYPE(caller);
    if (type->tp_call == PyVectorcall_Call || !(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL))
        return call_chain(caller, arguments, flagged_count, names);
    type->tp_flags &= ~Py_TPFLAGS_HAVE_VECTORCALL;
    return PyObject_Vectorcall(caller, arguments, flagged_count, names);
}

/* A chain can be called before it has a pool, and then tries to open one. */
static PyObject *create_caller(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)arguments, (void)keywords;
    core_caller *caller = (core_caller *)type->tp_alloc(type, 0);
    if (caller)
        caller->call = call_unless_replaced;
    return (PyObject *)caller;
}

static void destroy_caller(core_caller *caller)
{
    Py_XDECREF(caller->pool);
    Py_TYPE(caller)->tp_free(caller);
}

static PyObject *get_pool(core_caller *caller, void *unused)
{
    (void)unused;
    return caller->pool ? Py_NewRef(caller->pool) : (PyObject *)core_pool_of((PyObject *)caller);
}

static int set_pool(core_caller *caller, PyObject *pool, void *unused)
{
    (void)unused;
    if (!pool || !Py_IS_TYPE(pool, &core_pool_type)) {
        PyErr_SetString(PyExc_TypeError, "a chain needs a Pool");
        return -1;
    }
    if (Py_TYPE(caller)->tp_call == PyVectorcall_Call)
        Py_TYPE(caller)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    Py_XSETREF(caller->pool, (core_pool *)Py_NewRef(pool));
    return 0;
}

static PyObject *current_pool(PyObject *caller, PyObject *unused)
{
    (void)unused;
    return (PyObject *)core_pool_of(caller);
}

static PyMethodDef methods[] = {
    {"set", CORE_METHOD(core_set), METH_FASTCALL | METH_KEYWORDS,
     "set($self, step=None, /, **values)\n--\n\n"
     "Changes values of the step at this index, or of the one step with this filter's name.\n"
     "With no step, it changes the chain's variables."},
    {"_call_unshielded", CORE_METHOD(call_unshielded), METH_FASTCALL | METH_KEYWORDS, NULL},
    {"_current_pool", current_pool, METH_NOARGS, NULL},
    {0},
};

PyTypeObject core_caller_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pixfuse._core.Caller",
    .tp_basicsize = sizeof(core_caller),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_new = create_caller,
    .tp_dealloc = (destructor)destroy_caller,
    .tp_vectorcall_offset = offsetof(core_caller, call),
    .tp_call = PyVectorcall_Call,
    .tp_methods = methods,
    .tp_getset =
        (PyGetSetDef[]){{.name = "_pool", .get = (getter)get_pool, .set = (setter)set_pool}, {0}},
};

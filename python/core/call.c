/* The type Caller, which is the base of pixfuse.Chain: a call on one image, with no Python frame.
 */
#include "inputs.h"
#include "request.h"
#include "result.h"
#include "values.h"

/* Below so many pixels, in and out together, a run takes microseconds. Letting go of the GIL would
 * add to that, and another thread could then keep it for its whole turn of 5 ms. */
enum { BRIEF_PIXELS = 2 * 48 * 48 };

typedef struct call {
    core_request request;
    core_view input, output;
    core_values values;
    core_site site;
    core_loan loan;
    pxf_run_options options;
} call;

static int64_t pixels_of(const pxf_image *image)
{
    return (int64_t)image->width * image->height * Py_MAX(image->bands, 1);
}

/* A first run may have to read files, and a GPU to compile or to be waited for. */
static bool is_ready(const core_worker *worker)
{
    return worker->warm && !core_is_gpu(worker->device);
}

static bool is_brief(const call *c)
{
    return is_ready(c->loan.worker) &&
           pixels_of(&c->input.first) + pixels_of(&c->output.first) <= BRIEF_PIXELS;
}

static bool make_result(call *c, core_format format)
{
    const pxf_image probe = core_probe_for(&c->input.first);
    pxf_image shape;
    pxf_error error;
    pxf_status status;
    pxf_chain *chain = c->loan.worker->chain;
    if (is_ready(c->loan.worker))
        status = pxf_chain_output_with(chain, &probe, &c->options, &shape, &error);
    else
        WITHOUT_GIL(status = pxf_chain_output_with(chain, &probe, &c->options, &shape, &error));
    const core_axes_form form = core_result_form(&c->input, format.order);
    return core_check(status, &error) && core_settle_result(&shape, format, c->request.type) &&
           core_new_result(&c->output, &shape, 1, form, core_home_of(&c->input)) &&
           core_site_note_view(&c->site, &c->output);
}

static bool run(call *c, PyObject *caller)
{
    const core_request *request = &c->request;
    const pxf_layout layout = c->input.first.layout;
    const core_format format = core_result_format(request, layout);
    PyObject *out = request->given[CORE_OUT];
    if (!core_site_note_view(&c->site, &c->input) ||
        (out && !(core_open_out(&c->output, out, format, 0, request->type) &&
                  core_site_note_view(&c->site, &c->output))) ||
        !core_values_read(&c->values, request->given[CORE_VALUES], caller) ||
        !core_lend_with_inputs(caller, request->given[CORE_INPUTS],
                               core_second_format(request, layout), &c->site, &c->loan))
        return false;
    c->options = (pxf_run_options){.size = sizeof c->options,
                                   .time = request->time,
                                   .frame = request->frame,
                                   .no_wait = core_site_returns_early(&c->site, request->wait),
                                   .values = c->values.overrides,
                                   .value_count = c->values.count,
                                   .stream = core_site_stream(&c->site)};
    if ((!out && !make_result(c, format)) || !core_site_before(&c->site)) {
        core_pool_give_back(&c->loan, false);
        return false;
    }
    core_worker *worker = c->loan.worker;
    pxf_error error;
    PyThreadState *saved = is_brief(c) ? NULL : PyEval_SaveThread();
    pxf_status status =
        pxf_chain_run_with(worker->chain, &c->input.first, &c->output.first, &c->options, &error);
    if (saved)
        PyEval_RestoreThread(saved);
    worker->warm = true;
    core_pool_give_back(&c->loan, c->options.no_wait);
    return core_check(status, &error) && core_site_after(&c->site) && core_view_commit(&c->output);
}

static PyObject *call_on_image(call *c, PyObject *caller, PyObject *image, PyObject *native)
{
    c->output.holder = c->output.target = c->values.kept = NULL;
    c->site = (core_site){0};
    PyObject *result = NULL;
    if (core_view_open(&c->input, native, c->request.input, 0) && run(c, caller)) {
        PyObject *out = c->request.given[CORE_OUT], *made = core_view_native(&c->output);
        if (out || (image == native && c->output.first.type != PXF_BF16))
            result = Py_NewRef(out ? out : made);
        else
            result = core_call(CORE_TENSORS, "deliver", "(OO)", made, image);
    }
    core_site_free(&c->site);
    core_values_free(&c->values);
    core_view_close(&c->output);
    core_view_close(&c->input);
    return result;
}

static PyObject *call_on_stack(const call *c, PyObject *caller, PyObject *image, PyObject *native)
{
    return PyObject_CallMethod(caller, "_call_on_stack", "OON", native, image,
                               core_request_keywords(&c->request));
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
    call c;
    if (!core_request_parse(&c.request, arguments + count, names))
        return NULL;
    PyObject *image = c.request.given[CORE_IMAGE];
    if (count != !image)
        return PyErr_Format(PyExc_TypeError, "a chain takes one image, and then arguments by name");
    image = image ? image : arguments[0];
    PyObject *native = core_adopt(image, 0);
    if (!native)
        return NULL;
    PyObject *result = is_stack(native) ? call_on_stack(&c, caller, image, native)
                                        : call_on_image(&c, caller, image, native);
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
     "set($self, step, /, **values)\n--\n\n"
     "Changes values of the step at this index, or of the one step with this filter's name."},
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

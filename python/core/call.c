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
           core_new_result(&c->output, &shape, 1, form, c->input.device);
}

static bool run(call *c, PyObject *caller)
{
    const core_request *request = &c->request;
    const pxf_layout layout = c->input.first.layout;
    const core_format format = core_result_format(request, layout);
    PyObject *out = request->given[CORE_OUT];
    core_device *gpu = NULL;
    if (!core_view_note_gpu(&c->input, &gpu) ||
        (out && !(core_open_out(&c->output, out, format, 0, request->type) &&
                  core_view_note_gpu(&c->output, &gpu))) ||
        !core_values_read(&c->values, request->given[CORE_VALUES], caller) ||
        !core_lend_with_inputs(caller, request->given[CORE_INPUTS],
                               core_second_format(request, layout), gpu, &c->loan))
        return false;
    c->options = (pxf_run_options){.size = sizeof c->options,
                                   .time = request->time,
                                   .frame = request->frame,
                                   .no_wait = !request->wait,
                                   .values = c->values.overrides,
                                   .value_count = c->values.count};
    if (!out && !make_result(c, format)) {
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
    core_pool_give_back(&c->loan, !request->wait);
    return core_check(status, &error) && core_view_commit(&c->output);
}

static PyObject *call_on_image(call *c, PyObject *caller, PyObject *image, PyObject *native)
{
    c->output.holder = c->output.target = c->values.kept = NULL;
    PyObject *result = NULL;
    if (core_view_open(&c->input, native, c->request.input, 0) && run(c, caller)) {
        PyObject *out = c->request.given[CORE_OUT], *made = c->output.holder;
        if (out || (image == native && c->output.first.type != PXF_BF16))
            result = Py_NewRef(out ? out : made);
        else
            result = core_call(CORE_TENSORS, "deliver", "(OO)", made, image);
    }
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

static PyObject *call_chain(PyObject *caller, PyObject *const *arguments, size_t flagged_count,
                            PyObject *names)
{
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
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
    bool stacked = core_is_device_image(native) ? ((core_device_image *)native)->form.stacked
                                                : PyArray_NDIM((PyArrayObject *)native) == 4;
    PyObject *result = stacked ? call_on_stack(&c, caller, image, native)
                               : call_on_image(&c, caller, image, native);
    Py_DECREF(native);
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

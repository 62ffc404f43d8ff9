/* A chain's call on one image. */
#include "call.h"

#include "arrays.h"
#include "inputs.h"
#include "result.h"
#include "values.h"

/* Below so many pixels, in and out together, a run takes microseconds. Letting go of the GIL would
 * add to that, and another thread could then keep it for its whole turn of 5 ms. */
enum { BRIEF_PIXELS = 2 * 48 * 48 };

/* One picture that the call makes. */
typedef struct target {
    const char *name; /* NULL for the chain's result */
    PyObject *out;    /* the caller's array for it, or NULL */
    core_view view;
} target;

typedef struct call {
    const core_request *request;
    core_view input;
    target *targets; /* the first is the run's output, and the others are its `results` */
    Py_ssize_t target_count;
    pxf_result *results;
    PyObject *arrays; /* as core_read_arrays takes them, or NULL */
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
    return is_ready(c->loan.worker) && c->target_count == 1 &&
           pixels_of(&c->input.first) + pixels_of(&c->targets->view.first) <= BRIEF_PIXELS;
}

static bool make_result(call *c, target *wanted, core_format format)
{
    const pxf_image probe = core_probe_for(&c->input.first);
    pxf_image shape;
    pxf_error error;
    pxf_status status;
    pxf_chain *chain = c->loan.worker->chain;
    c->options.picture = wanted->name;
    if (is_ready(c->loan.worker))
        status = pxf_chain_output_with(chain, &probe, &c->options, &shape, &error);
    else
        WITHOUT_GIL(status = pxf_chain_output_with(chain, &probe, &c->options, &shape, &error));
    const core_axes_form form = core_result_form(&c->input, format.order);
    return core_check(status, &error) && core_settle_result(&shape, format, c->request->type) &&
           core_new_result(&wanted->view, &shape, 1, form, core_home_of(&c->input)) &&
           core_site_note_view(&c->site, &wanted->view);
}

static bool open_outs(call *c, core_format format)
{
    for (target *t = c->targets; t < c->targets + c->target_count; t++)
        if (t->out && !(core_open_out(&t->view, t->out, format, 0, c->request->type) &&
                        core_site_note_view(&c->site, &t->view)))
            return false;
    return true;
}

static bool prepare(call *c, core_format format)
{
    c->options = core_run_options(c->request);
    c->options.no_wait = core_site_returns_early(&c->site, c->request->wait);
    c->options.values = c->values.overrides;
    c->options.value_count = c->values.count;
    c->options.stream = core_site_stream(&c->site);
    for (target *t = c->targets; t < c->targets + c->target_count; t++)
        if (!t->out && !make_result(c, t, format))
            return false;
    c->options.picture = c->targets->name;
    c->options.results = c->results;
    c->options.result_count = (size_t)c->target_count - 1;
    return core_site_before(&c->site);
}

static bool run(call *c, PyObject *caller)
{
    const core_request *request = c->request;
    const pxf_layout layout = c->input.first.layout;
    const core_format format = core_result_format(request, layout);
    if (!core_site_note_view(&c->site, &c->input) || !open_outs(c, format) ||
        !core_values_read(&c->values, request->given[CORE_VALUES], caller) ||
        !core_lend_with_inputs(caller, request->given[CORE_INPUTS],
                               core_second_format(request, layout), &c->site, &c->loan))
        return false;
    if (!prepare(c, format)) {
        core_pool_give_back(&c->loan, false);
        return false;
    }
    core_worker *worker = c->loan.worker;
    pxf_error error;
    PyThreadState *saved = is_brief(c) ? NULL : PyEval_SaveThread();
    pxf_status status = pxf_chain_run_with(worker->chain, &c->input.first, &c->targets->view.first,
                                           &c->options, &error);
    if (saved)
        PyEval_RestoreThread(saved);
    worker->warm = true;
    const bool read = status != PXF_OK || !c->arrays || core_read_arrays(worker->chain, c->arrays);
    core_pool_give_back(&c->loan, c->options.no_wait);
    bool ok = read && core_check(status, &error) && core_site_after(&c->site);
    for (Py_ssize_t i = 0; ok && i < c->target_count; i++)
        ok = core_view_commit(&c->targets[i].view);
    return ok;
}

/* Leaves the targets' views open. */
static bool fill_targets(call *c, PyObject *caller, PyObject *native)
{
    c->values.kept = NULL;
    c->site = (core_site){0};
    const bool ok = core_view_open(&c->input, native, c->request->input, 0) && run(c, caller);
    core_site_free(&c->site);
    core_values_free(&c->values);
    core_view_close(&c->input);
    return ok;
}

static PyObject *deliver(const target *filled, PyObject *image, PyObject *native)
{
    PyObject *made = core_view_native(&filled->view);
    if (filled->out || (image == native && filled->view.first.type != PXF_BF16))
        return Py_NewRef(filled->out ? filled->out : made);
    /* Such a stream's framework has made the tensor itself, and needs no word of the work. */
    const core_cuda_array *array = core_view_cuda_array(&filled->view);
    if (array && array->stream->orders_frees)
        return Py_NewRef(array->tensor);
    return core_call(CORE_TENSORS, "deliver", "(OO)", made, image);
}

static PyObject *call_for_one(call *c, PyObject *caller, PyObject *image, PyObject *native)
{
    target only;
    only.name = NULL;
    only.out = c->request->given[CORE_OUT];
    only.view.holder = only.view.target = NULL;
    c->targets = &only;
    c->target_count = 1;
    c->results = NULL;
    c->arrays = NULL;
    PyObject *result = fill_targets(c, caller, native) ? deliver(&only, image, native) : NULL;
    core_view_close(&only.view);
    return result;
}

/* `chosen` is a tuple of pixfuse._pictures.Target. */
static bool read_targets(call *c, PyObject *chosen)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(chosen);
    c->targets = PyMem_Calloc((size_t)count, sizeof *c->targets + sizeof *c->results);
    if (!c->targets)
        return core_no_memory();
    c->target_count = count;
    c->results = (pxf_result *)(c->targets + count);
    for (Py_ssize_t i = 0; i < count; i++) {
        target *t = &c->targets[i];
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(chosen, i), "zO", &t->name, &t->out))
            return false;
        t->out = t->out == Py_None ? NULL : t->out;
        if (i)
            c->results[i - 1] = (pxf_result){t->name, &t->view.first};
    }
    return true;
}

static PyObject *call_for_several(call *c, PyObject *caller, PyObject *image, PyObject *native)
{
    PyObject *outputs = c->request->given[CORE_OUTPUTS], *out = c->request->given[CORE_OUT];
    PyObject *choice = core_call(CORE_PICTURES, "choose", "(OOOO)", caller,
                                 outputs ? outputs : Py_None, out ? out : Py_None, image);
    if (!choice)
        return NULL;
    PyObject *chosen = PyTuple_GET_ITEM(choice, 0), *results = PyTuple_GET_ITEM(choice, 1);
    c->arrays = PyTuple_GET_ITEM(choice, 2);
    c->target_count = 0;
    bool ok = read_targets(c, chosen) && fill_targets(c, caller, native);
    for (Py_ssize_t i = 0; i < c->target_count; i++) {
        PyObject *name = PyTuple_GET_ITEM(PyTuple_GET_ITEM(chosen, i), 0);
        PyObject *made = ok ? deliver(&c->targets[i], image, native) : NULL;
        ok = made && (!PyDict_GetItem(results, name) || PyDict_SetItem(results, name, made) == 0);
        Py_XDECREF(made);
        core_view_close(&c->targets[i].view);
    }
    PyMem_Free(c->targets);
    PyObject *name, *list;
    for (Py_ssize_t at = 0; ok && PyDict_Next(c->arrays, &at, &name, &list);)
        ok = PyDict_SetItem(results, name, PyList_GET_ITEM(list, 0)) == 0;
    results = ok ? Py_NewRef(results) : NULL;
    Py_DECREF(choice);
    return results;
}

PyObject *core_call_on_image(const core_request *request, PyObject *caller, PyObject *image,
                             PyObject *native)
{
    call c;
    c.request = request;
    PyObject *out = request->given[CORE_OUT];
    return request->given[CORE_OUTPUTS] || (out && PyDict_Check(out))
               ? call_for_several(&c, caller, image, native)
               : call_for_one(&c, caller, image, native);
}

/* Questions about a chain, and the tiles that pixfuse.dask cuts by their answers. */
#include "inputs.h"
#include "request.h"
#include "result.h"
#include "values.h"

/* An image without pixels, as the tuple (axes, dtype, layout). */
typedef struct outline {
    pxf_image shape;
    core_request request; /* with the layout and the order alone */
} outline;

static bool read_outline(PyObject *tuple, outline *o)
{
    PyObject *axes, *dtype, *layout;
    npy_intp lengths[NPY_MAXDIMS];
    int type, count, places[3];
    if (!PyArg_ParseTuple(tuple, "OOO", &axes, &dtype, &layout) ||
        !core_request_parse(&o->request, NULL, NULL) ||
        !core_parse_layout(layout, &o->request.input.layout) || !core_parse_type(dtype, &type) ||
        (count = PyArray_IntpFromSequence(axes, lengths, NPY_MAXDIMS)) < 0)
        return false;
    o->request.input.order = o->request.order = CORE_HWC;
    o->shape = (pxf_image){.type = (pxf_type)type};
    return core_read_axes(&o->shape, o->request.input, Py_MIN(count, NPY_MAXDIMS), lengths, places);
}

/* Each function here takes a chain, an outline, a picture's name or None, and a tuple of further
 * arguments. Of a call's keywords it has `inputs`, the time and the draws, and `values` as columns.
 */
typedef struct question {
    outline input;
    PyObject *further;
    pxf_chain *chain;
    pxf_run_options options;
} question;

static PyObject *ask(PyObject *(*answer)(question *), PyObject *const *arguments, Py_ssize_t count,
                     PyObject *names)
{
    if (count != 4 || !PyObject_TypeCheck(arguments[0], &core_caller_type))
        return PyErr_Format(PyExc_TypeError, "a question takes a chain and three more arguments");
    question q = {.further = arguments[3]};
    core_request request;
    if (!read_outline(arguments[1], &q.input) ||
        !core_request_parse(&request, arguments + count, names))
        return NULL;
    q.options = core_run_options(&request);
    core_values values = {0};
    core_loan loan;
    PyObject *result = NULL;
    if (PyArg_Parse(arguments[2], "z", &q.options.picture) &&
        core_values_read(&values, request.given[CORE_VALUES], NULL) &&
        core_lend_with_inputs(arguments[0], request.given[CORE_INPUTS],
                              core_second_format(&q.input.request, q.input.shape.layout), NULL,
                              &loan)) {
        q.chain = loan.worker->chain;
        q.options.values = values.overrides;
        q.options.value_count = values.count;
        result = answer(&q);
        core_pool_give_back(&loan, false);
    }
    core_values_free(&values);
    return result;
}

/* Returns the result's height, width and channels, and its dtype. */
static PyObject *find_output(question *q)
{
    pxf_image result;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status =
                    pxf_chain_output_with(q->chain, &q->input.shape, &q->options, &result, &error));
    if (!core_check(status, &error))
        return NULL;
    return Py_BuildValue("(iii)N", result.height, result.width, core_channels(&result),
                         core_dtype_of(result.type));
}

static PyObject *find_needs(question *q)
{
    pxf_rect wanted, needed;
    if (!PyArg_Parse(q->further, "(iiii)", &wanted.x, &wanted.y, &wanted.width, &wanted.height))
        return NULL;
    const char *whole_step;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_needs_with(q->chain, &q->input.shape, &q->options, wanted,
                                              &needed, &whole_step, &error));
    if (!core_check(status, &error))
        return NULL;
    return Py_BuildValue("(iiii)z", needed.x, needed.y, needed.width, needed.height, whole_step);
}

static PyObject *fill_tile(question *q)
{
    const outline *whole = &q->input;
    pxf_run_options *options = &q->options;
    PyObject *source, *target;
    if (!PyArg_Parse(q->further, "(O(ii)O(ii))", &source, &options->input_x, &options->input_y,
                     &target, &options->output_x, &options->output_y))
        return NULL;
    options->full_width = whole->shape.width;
    options->full_height = whole->shape.height;
    const core_format format = core_result_format(&whole->request, whole->shape.layout);
    core_view input, result = {0};
    bool ok = core_view_open(&input, source, whole->request.input, 0) &&
              core_open_out(&result, target, format, 0, CORE_UNSET);
    if (ok) {
        pxf_error error;
        pxf_status status;
        WITHOUT_GIL(status =
                        pxf_chain_run_with(q->chain, &input.first, &result.first, options, &error));
        ok = core_check(status, &error) && core_view_commit(&result);
    }
    core_view_close(&input);
    core_view_close(&result);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *list_passes(question *q)
{
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_plan_with(q->chain, &q->input.shape, NULL, &q->options, &error));
    PyObject *list = core_check(status, &error) ? PyList_New(0) : NULL;
    const pxf_pass_info *pass;
    for (int32_t i = 0; list && (pass = pxf_chain_pass(q->chain, i)); i++)
        core_append(&list, Py_BuildValue("ssss", pass->device->id, pass->steps, pass->stages,
                                         pass->reason));
    return list;
}

#define QUESTION(name, answer)                                                                     \
    static PyObject *name(PyObject *module, PyObject *const *arguments, Py_ssize_t count,          \
                          PyObject *names)                                                         \
    {                                                                                              \
        (void)module;                                                                              \
        return ask(answer, arguments, count, names);                                               \
    }

QUESTION(output, find_output)
QUESTION(needs, find_needs)
QUESTION(run_tile, fill_tile)
QUESTION(plan, list_passes)

PyMethodDef core_query_methods[] = {
    {"output", CORE_METHOD(output), METH_FASTCALL | METH_KEYWORDS, NULL},
    {"needs", CORE_METHOD(needs), METH_FASTCALL | METH_KEYWORDS, NULL},
    {"run_tile", CORE_METHOD(run_tile), METH_FASTCALL | METH_KEYWORDS, NULL},
    {"plan", CORE_METHOD(plan), METH_FASTCALL | METH_KEYWORDS, NULL},
    {0},
};

/* Questions about a chain, and the tiles that pixfuse.dask cuts by their answers. */
#include "inputs.h"
#include "request.h"
#include "result.h"

/* An image without pixels, as the tuple (axes, dtype, layout). */
typedef struct outline {
    pxf_image shape;
    core_request request; /* with the layout alone */
} outline;

static int read_outline(PyObject *tuple, void *result)
{
    outline *o = result;
    PyObject *axes, *dtype, *layout;
    npy_intp lengths[NPY_MAXDIMS];
    int type, count, places[3];
    if (!PyArg_ParseTuple(tuple, "OOO", &axes, &dtype, &layout) ||
        !core_request_parse(&o->request, NULL, NULL) ||
        !core_parse_layout(layout, &o->request.input.layout) || !core_parse_type(dtype, &type) ||
        (count = PyArray_IntpFromSequence(axes, lengths, NPY_MAXDIMS)) < 0)
        return 0;
    o->shape = (pxf_image){.type = (pxf_type)type};
    return core_read_axes(&o->shape, o->request.input, Py_MIN(count, NPY_MAXDIMS), lengths, places);
}

static bool lend(PyObject *caller, PyObject *inputs, core_loan *loan)
{
    const core_format format = {PXF_RGB, CORE_UNSET, true};
    return core_lend_with_inputs(caller, inputs, format, NULL, loan);
}

/* Returns the result's height, width and channels. */
static PyObject *output(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *caller, *inputs;
    outline input;
    core_loan loan;
    if (!PyArg_ParseTuple(arguments, "O!O&O", &core_caller_type, &caller, read_outline, &input,
                          &inputs) ||
        !lend(caller, inputs, &loan))
        return NULL;
    pxf_image result;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_output(loan.worker->chain, &input.shape, &result, &error));
    core_pool_give_back(&loan, false);
    if (!core_check(status, &error))
        return NULL;
    return Py_BuildValue("iii", result.height, result.width, core_channels(&result));
}

static PyObject *needs(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *caller, *inputs;
    outline input;
    pxf_rect wanted, needed;
    core_loan loan;
    if (!PyArg_ParseTuple(arguments, "O!O&O(iiii)", &core_caller_type, &caller, read_outline,
                          &input, &inputs, &wanted.x, &wanted.y, &wanted.width, &wanted.height) ||
        !lend(caller, inputs, &loan))
        return NULL;
    const char *whole_step;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_needs(loan.worker->chain, &input.shape, wanted, &needed,
                                         &whole_step, &error));
    PyObject *result =
        core_check(status, &error)
            ? Py_BuildValue("(iiii)z", needed.x, needed.y, needed.width, needed.height, whole_step)
            : NULL;
    core_pool_give_back(&loan, false);
    return result;
}

static PyObject *run_tile(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *caller, *inputs, *source, *target;
    outline whole;
    pxf_run_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O!O&OO(ii)O(ii)", &core_caller_type, &caller, read_outline,
                          &whole, &inputs, &source, &options.input_x, &options.input_y, &target,
                          &options.output_x, &options.output_y))
        return NULL;
    options.full_width = whole.shape.width;
    options.full_height = whole.shape.height;
    const core_format format = core_result_format(&whole.request, whole.shape.layout);
    core_view input, result = {0};
    core_loan loan;
    bool ok = core_view_open(&input, source, whole.request.input, 0) &&
              core_open_out(&result, target, format, 0, CORE_UNSET) && lend(caller, inputs, &loan);
    if (ok) {
        pxf_error error;
        pxf_status status;
        WITHOUT_GIL(status = pxf_chain_run_with(loan.worker->chain, &input.first, &result.first,
                                                &options, &error));
        core_pool_give_back(&loan, false);
        ok = core_check(status, &error) && core_view_commit(&result);
    }
    core_view_close(&input);
    core_view_close(&result);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *plan(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *caller, *inputs;
    outline input;
    core_loan loan;
    if (!PyArg_ParseTuple(arguments, "O!O&O", &core_caller_type, &caller, read_outline, &input,
                          &inputs) ||
        !lend(caller, inputs, &loan))
        return NULL;
    pxf_chain *chain = loan.worker->chain;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_plan(chain, &input.shape, NULL, &error));
    PyObject *list = core_check(status, &error) ? PyList_New(0) : NULL;
    const pxf_pass_info *pass;
    for (int32_t i = 0; list && (pass = pxf_chain_pass(chain, i)); i++)
        core_append(&list, Py_BuildValue("ssss", pass->device->id, pass->steps, pass->stages,
                                         pass->reason));
    core_pool_give_back(&loan, false);
    return list;
}

PyMethodDef core_query_methods[] = {
    {"output", output, METH_VARARGS, NULL},
    {"needs", needs, METH_VARARGS, NULL},
    {"run_tile", run_tile, METH_VARARGS, NULL},
    {"plan", plan, METH_VARARGS, NULL},
    {0},
};

#include "core.h"

static PyObject *create(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_device *device;
    const char *text;
    pxf_chain_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&yyy", core_device, &device, &text, &options.directory,
                          &options.root))
        return NULL;
    pxf_chain *chain;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_create(device, text, &options, &chain, &error));
    return status == PXF_OK ? core_wrap_chain(chain) : core_raise(&error);
}

static PyObject *clone_chain(PyObject *module, PyObject *capsule)
{
    (void)module;
    pxf_chain *chain, *copy;
    if (!core_chain(capsule, &chain))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_clone(chain, NULL, &copy, &error));
    return status == PXF_OK ? core_wrap_chain(copy) : core_raise(&error);
}

static PyObject *output(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    pxf_image input, result;
    if (!PyArg_ParseTuple(arguments, "O&O&", core_chain, &chain, core_shape, &input))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_output(chain, &input, &result, &error));
    return status == PXF_OK ? core_shape_tuple(&result) : core_raise(&error);
}

static PyObject *run(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    PyObject *source, *target;
    int source_layout, target_layout;
    long long frame;
    unsigned long long pixels_to_come;
    pxf_run_options options = {.size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "O&OiOidLK|(iiiiii)", core_chain, &chain, &source,
                          &source_layout, &target, &target_layout, &options.time, &frame,
                          &pixels_to_come, &options.full_width, &options.full_height,
                          &options.input_x, &options.input_y, &options.output_x, &options.output_y))
        return NULL;
    options.frame = frame;
    options.pixels_to_come = pixels_to_come;
    Py_buffer reading, writing;
    pxf_image input, result;
    if (!core_borrow(source, source_layout, false, &reading, &input))
        return NULL;
    if (!core_borrow(target, target_layout, true, &writing, &result)) {
        PyBuffer_Release(&reading);
        return NULL;
    }
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_run_with(chain, &input, &result, &options, &error));
    PyBuffer_Release(&reading);
    PyBuffer_Release(&writing);
    return core_none_or_raise(status, &error);
}

/* The caller keeps the array alive for as long as the chain may run with it. */
static PyObject *bind_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    const char *name;
    PyObject *array;
    int layout;
    Py_buffer buffer;
    pxf_image image;
    if (!PyArg_ParseTuple(arguments, "O&sOi", core_chain, &chain, &name, &array, &layout) ||
        !core_borrow(array, layout, false, &buffer, &image))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_bind(chain, name, &image, &error));
    PyBuffer_Release(&buffer);
    return core_none_or_raise(status, &error);
}

static PyObject *needs(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    pxf_image input;
    pxf_rect wanted, needed;
    if (!PyArg_ParseTuple(arguments, "O&O&(iiii)", core_chain, &chain, core_shape, &input,
                          &wanted.x, &wanted.y, &wanted.width, &wanted.height))
        return NULL;
    const char *whole_step;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_needs(chain, &input, wanted, &needed, &whole_step, &error));
    if (status != PXF_OK)
        return core_raise(&error);
    return Py_BuildValue("(iiii)z", needed.x, needed.y, needed.width, needed.height, whole_step);
}

/* Appends `item` and lets go of it. On failure the list goes too. */
static void append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static PyObject *plan(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    pxf_image input;
    if (!PyArg_ParseTuple(arguments, "O&O&", core_chain, &chain, core_shape, &input))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_plan(chain, &input, NULL, &error));
    PyObject *list = status == PXF_OK ? PyList_New(0) : core_raise(&error);
    const pxf_pass_info *pass;
    for (int32_t i = 0; list && (pass = pxf_chain_pass(chain, i)); i++)
        append(&list,
               Py_BuildValue("ssss", pass->device->id, pass->steps, pass->stages, pass->reason));
    return list;
}

static PyObject *set_text(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    int step;
    const char *name, *value;
    if (!PyArg_ParseTuple(arguments, "O&isy", core_chain, &chain, &step, &name, &value))
        return NULL;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_set_text(chain, step, name, value, &error));
    return core_none_or_raise(status, &error);
}

static PyObject *takes_file(PyObject *module, PyObject *arguments)
{
    (void)module;
    pxf_chain *chain;
    int step;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&is", core_chain, &chain, &step, &name))
        return NULL;
    const pxf_param_info *param;
    for (int32_t i = 0; (param = pxf_chain_param(chain, step, i)); i++)
        if (strcmp(param->name, name) == 0)
            return PyBool_FromLong(param->kind == PXF_PARAM_FILE || param->kind == PXF_PARAM_IMAGE);
    Py_RETURN_FALSE;
}

static PyObject *text(PyObject *module, PyObject *capsule)
{
    (void)module;
    pxf_chain *chain;
    if (!core_chain(capsule, &chain))
        return NULL;
    char *string = pxf_chain_text(chain, -1);
    return string ? core_take_string(string) : PyErr_NoMemory();
}

static PyObject *steps(PyObject *module, PyObject *capsule)
{
    (void)module;
    pxf_chain *chain;
    PyObject *list = core_chain(capsule, &chain) ? PyList_New(0) : NULL;
    for (int32_t i = 0; list && i < pxf_chain_length(chain); i++)
        append(&list, PyUnicode_FromString(pxf_chain_filter(chain, i)->name));
    return list;
}

static PyObject *files(PyObject *module, PyObject *capsule)
{
    (void)module;
    pxf_chain *chain;
    PyObject *list = core_chain(capsule, &chain) ? PyList_New(0) : NULL;
    for (int32_t i = 0; list; i++) {
        const char *path;
        WITHOUT_GIL(path = pxf_chain_file(chain, i));
        if (!path)
            break;
        append(&list, PyUnicode_DecodeFSDefault(path));
    }
    return list;
}

PyMethodDef core_chain_methods[] = {
    {"create", create, METH_VARARGS, NULL},
    {"clone", clone_chain, METH_O, NULL},
    {"output", output, METH_VARARGS, NULL},
    {"run", run, METH_VARARGS, NULL},
    {"bind", bind_image, METH_VARARGS, NULL},
    {"needs", needs, METH_VARARGS, NULL},
    {"plan", plan, METH_VARARGS, NULL},
    {"set_text", set_text, METH_VARARGS, NULL},
    {"takes_file", takes_file, METH_VARARGS, NULL},
    {"text", text, METH_O, NULL},
    {"steps", steps, METH_O, NULL},
    {"files", files, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

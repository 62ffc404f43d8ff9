#include "request.h"

static const char *const spellings[CORE_KEYWORDS] = {
    [CORE_OUT] = "out",
    [CORE_VALUES] = "values",
    [CORE_DTYPE] = "dtype",
    [CORE_ORDER] = "order",
    [CORE_LAYOUT] = "layout",
    [CORE_INPUTS] = "inputs",
    [CORE_INPUT_ORDER] = "input_order",
    [CORE_OUT_LAYOUT] = "out_layout",
    [CORE_TIME] = "time",
    [CORE_FRAME] = "frame",
    [CORE_WAIT] = "wait",
    [CORE_SEED] = "seed",
    [CORE_INDEX] = "index",
    [CORE_OUTPUTS] = "outputs",
    [CORE_IMAGE] = "image",
};

static PyObject *keywords[CORE_KEYWORDS];

bool core_init_requests(void)
{
    for (int i = 0; i < CORE_KEYWORDS; i++) {
        keywords[i] = PyUnicode_InternFromString(spellings[i]);
        if (!keywords[i])
            return false;
    }
    return true;
}

/* A name in a program's text is interned, so its address nearly always tells. */
static int find_keyword(PyObject *name)
{
    for (int i = 0; i < CORE_KEYWORDS; i++)
        if (name == keywords[i])
            return i;
    for (int i = 0; i < CORE_KEYWORDS; i++)
        if (PyUnicode_Compare(name, keywords[i]) == 0)
            return i;
    PyErr_Format(PyExc_TypeError, "a chain got an unexpected keyword argument %R", name);
    return -1;
}

static PyObject *as_integer(PyObject *given, const char *name)
{
    PyObject *integer = PyNumber_Index(given);
    if (!integer && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        core_fail(PXF_ERROR_ARGUMENT, "%s must be an integer, not %R", name, given);
    }
    return integer;
}

/* One that fits in 64 bits is the library's own seed. The higher bits of others are folded in. */
static bool parse_seed(PyObject *given, uint64_t *seed)
{
    PyObject *whole = as_integer(given, "seed"), *bits = whole ? PyLong_FromLong(64) : NULL;
    PyObject *high = bits ? PyNumber_Rshift(whole, bits) : NULL;
    if (high)
        *seed = PyLong_AsUnsignedLongLongMask(whole) +
                UINT64_C(0x9e3779b97f4a7c15) * (uint64_t)PyObject_Hash(high);
    Py_XDECREF(whole);
    Py_XDECREF(bits);
    Py_XDECREF(high);
    return high != NULL;
}

static bool parse_index(PyObject *given, uint64_t *index)
{
    PyObject *whole = as_integer(given, "index");
    if (!whole)
        return false;
    const Py_ssize_t number = PyNumber_AsSsize_t(whole, NULL);
    Py_DECREF(whole);
    *index = (uint64_t)number;
    /* That leaves room for a batch's further items. */
    return (number >= 0 && number <= PY_SSIZE_T_MAX / 2) ||
           core_refuse("index must be from 0 to %zd, not %R", PY_SSIZE_T_MAX / 2, given);
}

static bool parse_draws(core_request *request)
{
    PyObject *seed = request->given[CORE_SEED], *index = request->given[CORE_INDEX];
    request->seed = request->index = 0;
    return (!seed || parse_seed(seed, &request->seed)) &&
           (!index || parse_index(index, &request->index));
}

static bool parse_numbers(core_request *request)
{
    PyObject *time = request->given[CORE_TIME], *frame = request->given[CORE_FRAME],
             *wait = request->given[CORE_WAIT];
    request->time = time ? PyFloat_AsDouble(time) : 0;
    if (time && PyErr_Occurred())
        return false;
    request->frame = frame ? PyLong_AsLongLong(frame) : 0;
    if (frame && PyErr_Occurred())
        return false;
    int waits = wait ? PyObject_IsTrue(wait) : 1;
    request->wait = waits;
    return waits >= 0;
}

bool core_request_parse(core_request *request, PyObject *const *arguments, PyObject *names)
{
    PyObject **given = request->given;
    for (int i = 0; i < CORE_KEYWORDS; i++)
        given[i] = NULL;
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++) {
        int keyword = find_keyword(PyTuple_GET_ITEM(names, i));
        if (keyword < 0)
            return false;
        given[keyword] = arguments[i] == Py_None ? NULL : arguments[i];
    }
    request->input.loose = false;
    return core_parse_layout(given[CORE_LAYOUT], &request->input.layout) &&
           core_parse_layout(given[CORE_OUT_LAYOUT], &request->out_layout) &&
           core_parse_order(given[CORE_INPUT_ORDER], "input_order", &request->input.order) &&
           core_parse_order(given[CORE_ORDER], "order", &request->order) &&
           core_parse_type(given[CORE_DTYPE], &request->type) && parse_numbers(request) &&
           parse_draws(request);
}

pxf_run_options core_run_options(const core_request *request)
{
    return (pxf_run_options){.size = sizeof(pxf_run_options),
                             .time = request->time,
                             .frame = request->frame,
                             .seed = request->given[CORE_SEED] ? &request->seed : NULL,
                             .index = request->index};
}

/* Checks a call's keywords, and returns its seed or None, and its index, as the library gets them.
 */
static PyObject *read_draws(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                            PyObject *names)
{
    (void)module;
    core_request request;
    if (!core_request_parse(&request, arguments + count, names))
        return NULL;
    return Py_BuildValue("NK",
                         request.given[CORE_SEED] ? PyLong_FromUnsignedLongLong(request.seed)
                                                  : Py_NewRef(Py_None),
                         (unsigned long long)request.index);
}

PyMethodDef core_request_methods[] = {
    {"draws", CORE_METHOD(read_draws), METH_FASTCALL | METH_KEYWORDS, NULL}, {0}};

PyObject *core_request_keywords(const core_request *request)
{
    PyObject *dict = PyDict_New();
    for (int i = 0; dict && i < CORE_IMAGE; i++)
        if (request->given[i] && PyDict_SetItem(dict, keywords[i], request->given[i]) < 0)
            Py_CLEAR(dict);
    return dict;
}

/* A gray array says nothing of the order of colours, so the caller's word comes first. */
static int layout_beside(const core_request *request, pxf_layout input)
{
    return request->input.layout == CORE_UNSET ? (int)input : request->input.layout;
}

core_format core_second_format(const core_request *request, pxf_layout input)
{
    return (core_format){core_channel_order(layout_beside(request, input)), request->input.order,
                         true};
}

core_format core_result_format(const core_request *request, pxf_layout input)
{
    if (request->out_layout != CORE_UNSET)
        return (core_format){request->out_layout, request->order, false};
    /* YUV stays YUV, unless the caller asks for what only a tensor of RGB can be. */
    bool tensor =
        request->order == CORE_CHW || (request->type != CORE_UNSET && request->type != PXF_U8);
    int layout = layout_beside(request, input);
    return (core_format){core_is_yuv(layout) && !tensor ? layout : core_channel_order(layout),
                         request->order, true};
}

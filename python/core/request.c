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
           core_parse_type(given[CORE_DTYPE], &request->type) && parse_numbers(request);
}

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

/* Where a chain takes the pixels of a batch's items, with their boxes and points. */
#include "inputs.h"
#include "items.h"
#include "request.h"
#include "values.h"

typedef struct location {
    core_request request;
    core_holdings held;
    core_items items;
    core_values values;
    pxf_batch batch;
    pxf_geometry *geometries;
} location;

/* One item's share of a list of pairs: packed float64 rows of so many numbers, and a bool for each.
 */
static bool read_rows(PyObject *pairs, Py_ssize_t item, npy_intp columns, void **rows, bool **kept,
                      size_t *count)
{
    if (pairs == Py_None)
        return true;
    PyArrayObject *numbers, *flags;
    PyObject *pair = PyList_GetItem(pairs, item);
    if (!pair || !PyArg_ParseTuple(pair, "O!O!", &PyArray_Type, &numbers, &PyArray_Type, &flags))
        return false;
    *rows = PyArray_DATA(numbers);
    *kept = PyArray_DATA(flags);
    *count = (size_t)PyArray_SIZE(flags);
    return (PyArray_TYPE(numbers) == NPY_DOUBLE && PyArray_TYPE(flags) == NPY_BOOL &&
            PyArray_ISCARRAY(numbers) && PyArray_ISCARRAY(flags) &&
            PyArray_SIZE(numbers) == columns * PyArray_SIZE(flags)) ||
           core_refuse("coordinates must be packed float64, with a bool for each row");
}

static bool read_annotations(location *l, PyObject *boxes, PyObject *points)
{
    l->geometries = PyMem_Calloc((size_t)l->items.count, sizeof *l->geometries + sizeof(bool));
    if (!l->geometries)
        return core_no_memory();
    for (Py_ssize_t i = 0; i < l->items.count; i++) {
        pxf_geometry *one = &l->geometries[i];
        void *box_rows = NULL, *point_rows = NULL;
        if (!read_rows(boxes, i, 4, &box_rows, &one->boxes_kept, &one->box_count) ||
            !read_rows(points, i, 2, &point_rows, &one->points_kept, &one->point_count))
            return false;
        one->boxes = box_rows;
        one->points = point_rows;
    }
    return true;
}

static bool find(location *l, PyObject *caller, bool skip)
{
    pxf_batch *batch = &l->batch;
    batch->items = l->items.each;
    batch->count = (size_t)l->items.count;
    batch->values = l->values.overrides;
    batch->value_count = l->values.count;
    batch->time = l->request.time;
    batch->frame = l->request.frame;
    batch->first_index = l->request.index;
    batch->seed = core_run_options(&l->request).seed;
    batch->skipped = skip ? (bool *)(l->geometries + l->items.count) : NULL;
    core_loan loan;
    if (!core_lend_with_inputs(caller, NULL, l->request.input, NULL, &loan))
        return false;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_locate(loan.worker->chain, batch, l->geometries, &error));
    core_pool_give_back(&loan, false);
    return core_check(status, &error);
}

static PyObject *report(const location *l)
{
    PyObject *matrices = PyArray_SimpleNew(3, ((npy_intp[]){l->items.count, 3, 3}), NPY_DOUBLE);
    PyObject *sizes = matrices ? PyList_New(0) : NULL;
    for (Py_ssize_t i = 0; sizes && i < l->items.count; i++) {
        const pxf_geometry *one = &l->geometries[i];
        memcpy(PyArray_GETPTR1((PyArrayObject *)matrices, i), one->matrix, sizeof one->matrix);
        core_append(&sizes, Py_BuildValue("ii", one->source_height, one->source_width));
    }
    PyObject *both = sizes ? PyTuple_Pack(2, matrices, sizes) : NULL;
    Py_XDECREF(matrices);
    Py_XDECREF(sizes);
    return both;
}

/* Takes a chain, a pixfuse._augment.Question and a call's keywords, with `values` as columns.
 * Returns the items' matrices, and a list of their heights and widths. */
static PyObject *locate(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                        PyObject *names)
{
    (void)module;
    if (count != 2 || !PyObject_TypeCheck(arguments[0], &core_caller_type))
        return PyErr_Format(PyExc_TypeError, "locate takes a chain and a question");
    location l = {.batch.size = sizeof l.batch};
    PyObject *items, *boxes, *points, *result = NULL;
    unsigned long long max_pixels;
    int skip;
    if (!PyArg_ParseTuple(arguments[1], "OzKpOO", &items, &l.batch.picture, &max_pixels, &skip,
                          &boxes, &points) ||
        !core_request_parse(&l.request, arguments + count, names))
        return NULL;
    l.batch.max_pixels = max_pixels;
    l.held = (core_holdings){.kept = PyList_New(0), .first_index = (Py_ssize_t)l.request.index};
    if (l.held.kept && core_items_read(&l.items, items, l.request.input, &l.held) &&
        core_values_read(&l.values, l.request.given[CORE_VALUES], NULL) &&
        read_annotations(&l, boxes, points) && find(&l, arguments[0], skip))
        result = report(&l);
    PyMem_Free(l.geometries);
    core_values_free(&l.values);
    core_items_free(&l.items);
    core_site_free(&l.held.site);
    Py_XDECREF(l.held.kept);
    return result;
}

PyMethodDef core_locate_methods[] = {
    {"locate", CORE_METHOD(locate), METH_FASTCALL | METH_KEYWORDS, NULL}, {0}};

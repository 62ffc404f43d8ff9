#include "values.h"

/* Enough for a colour. */
enum { INLINE_NUMBERS = 4 };

bool core_read_number(PyObject *object, double *number)
{
    if (!PyFloat_Check(object) && !PyLong_CheckExact(object) &&
        !PyArray_IsScalar(object, Integer) && !PyArray_IsScalar(object, Floating))
        return false;
    *number = PyFloat_AsDouble(object);
    if (*number != -1 || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    return false;
}

static bool read_plain(pxf_override *override, PyObject *value, double *numbers)
{
    bool listed = PyList_CheckExact(value) || PyTuple_CheckExact(value);
    Py_ssize_t length = listed ? PySequence_Fast_GET_SIZE(value) : 1;
    if (length < 1 || length > INLINE_NUMBERS)
        return false;
    for (Py_ssize_t i = 0; i < length; i++)
        if (!core_read_number(listed ? PySequence_Fast_GET_ITEM(value, i) : value, &numbers[i]))
            return false;
    override->count = 1;
    override->numbers = numbers;
    override->length = listed ? (size_t)length : 0;
    return true;
}

static bool read_texts(pxf_override *override, PyObject *column, PyObject *kept)
{
    const Py_ssize_t count = PyTuple_GET_SIZE(column);
    npy_intp length = count;
    PyObject *pointers = PyArray_SimpleNew(1, &length, NPY_INTP);
    bool ok = pointers && PyList_Append(kept, pointers) == 0;
    char **texts = ok ? PyArray_DATA((PyArrayObject *)pointers) : NULL;
    Py_XDECREF(pointers);
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = PyBytes_AsStringAndSize(PyTuple_GET_ITEM(column, i), &texts[i], NULL) == 0;
    override->count = (size_t)count;
    override->texts = (const char *const *)texts;
    return ok;
}

static bool read_column(pxf_override *override, PyObject *column, PyObject *kept)
{
    if (PyTuple_Check(column))
        return read_texts(override, column, kept);
    PyArrayObject *array = (PyArrayObject *)column;
    if (!PyArray_Check(column) || PyArray_TYPE(array) != NPY_DOUBLE ||
        !PyArray_ISCARRAY_RO(array) || PyArray_NDIM(array) < 1 || PyArray_NDIM(array) > 3) {
        PyErr_Format(PyExc_TypeError, "the values of %s are not a column", override->key);
        return false;
    }
    const int rank = PyArray_NDIM(array);
    override->count = (size_t)PyArray_DIM(array, 0);
    override->numbers = PyArray_DATA(array);
    override->length =
        rank > 1 ? (size_t)PyArray_MultiplyList(PyArray_DIMS(array) + 1, rank - 1) : 0;
    override->rows = rank == 3 ? (size_t)PyArray_DIM(array, 1) : 0;
    return true;
}

static bool read_value(core_values *values, size_t index, PyObject *caller, double *numbers)
{
    pxf_override *override = &values->overrides[index];
    PyObject *pair = PyList_GET_ITEM(values->kept, (Py_ssize_t)index);
    if (!PyTuple_Check(pair) || PyTuple_GET_SIZE(pair) != 2 ||
        !PyUnicode_Check(PyTuple_GET_ITEM(pair, 0)))
        return core_refuse("a key of values is a string such as 'gamma.value', unlike in %R", pair);
    PyObject *key = PyTuple_GET_ITEM(pair, 0), *value = PyTuple_GET_ITEM(pair, 1);
    override->key = PyUnicode_AsUTF8(key);
    if (!override->key)
        return false;
    if (!caller)
        return read_column(override, value, values->kept);
    if (read_plain(override, value, numbers))
        return true;
    PyObject *column = PyObject_CallMethod(caller, "_value_column", "OO", key, value);
    bool ok = column && PyList_Append(values->kept, column) == 0 &&
              read_column(override, column, values->kept);
    Py_XDECREF(column);
    return ok;
}

bool core_values_read(core_values *values, PyObject *mapping, PyObject *caller)
{
    *values = (core_values){0};
    if (!mapping)
        return true;
    if (!PyDict_Check(mapping) && !PyObject_HasAttrString(mapping, "items"))
        return core_refuse("values must be a dict such as {'gamma.value': 2.2}, not %R", mapping);
    values->kept = PyMapping_Items(mapping);
    if (!values->kept)
        return false;
    values->count = (size_t)PyList_GET_SIZE(values->kept);
    values->overrides =
        PyMem_Calloc(values->count, sizeof(pxf_override) + INLINE_NUMBERS * sizeof(double));
    if (!values->overrides)
        return core_no_memory();
    double *numbers = (double *)(values->overrides + values->count);
    for (size_t i = 0; i < values->count; i++)
        if (!read_value(values, i, caller, numbers + i * INLINE_NUMBERS))
            return false;
    return true;
}

void core_values_free(core_values *values)
{
    if (!values->kept)
        return;
    PyMem_Free(values->overrides);
    Py_DECREF(values->kept);
}

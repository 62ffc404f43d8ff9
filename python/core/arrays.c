#include "arrays.h"

static void free_array(PyObject *capsule)
{
    pxf_free(PyCapsule_GetPointer(capsule, NULL));
}

static int type_of(const pxf_array *array)
{
    static const int types[][3] = {[1] = {NPY_UINT8, NPY_INT8, NPY_NOTYPE},
                                   [2] = {NPY_UINT16, NPY_INT16, NPY_FLOAT16},
                                   [4] = {NPY_UINT32, NPY_INT32, NPY_FLOAT32},
                                   [8] = {NPY_UINT64, NPY_INT64, NPY_FLOAT64}};
    return types[array->number_bytes][array->kind == 'f' ? 2 : array->kind == 'i'];
}

/* Takes the array over. */
static PyObject *wrap(pxf_array *array)
{
    PyObject *owner = PyCapsule_New(array, NULL, free_array);
    if (!owner) {
        pxf_free(array);
        return NULL;
    }
    npy_intp shape[CORE_COUNT(array->shape)];
    for (int32_t axis = 0; axis < array->rank; axis++)
        shape[axis] = (npy_intp)array->shape[axis];
    PyObject *made = PyArray_SimpleNewFromData(array->rank, shape, type_of(array), array->data);
    if (!made)
        Py_DECREF(owner);
    else if (PyArray_SetBaseObject((PyArrayObject *)made, owner) < 0)
        Py_CLEAR(made);
    return made;
}

bool core_read_arrays(pxf_chain *chain, PyObject *lists)
{
    PyObject *key, *list;
    for (Py_ssize_t at = 0; PyDict_Next(lists, &at, &key, &list);) {
        const char *name = PyUnicode_AsUTF8(key);
        if (!name)
            return false;
        pxf_array *array;
        pxf_error error;
        pxf_status status;
        WITHOUT_GIL(status = pxf_chain_read_array(chain, name, &array, &error));
        /* The log waits, since a handler might call the chain that is still on loan. */
        if (status != PXF_OK)
            return core_fail(status, "%s", error.message);
        PyObject *made = wrap(array);
        const bool added = made && PyList_Append(list, made) == 0;
        Py_XDECREF(made);
        if (!added)
            return false;
    }
    return true;
}

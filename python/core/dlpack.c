/* DLPack's capsules. NumPy's own importer refuses bfloat16, and makes the
 * tensors of older producers read-only. */
#include "dlpack.h"

#include "format.h"

typedef struct dl_legacy {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_legacy *);
} dl_legacy;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

static dl_tensor *open_capsule(PyObject *capsule, bool *read_only)
{
    *read_only = false;
    if (!PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        dl_legacy *legacy = PyCapsule_GetPointer(capsule, "dltensor");
        return legacy ? &legacy->tensor : NULL;
    }
    dl_versioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (managed->major != DL_MAJOR_VERSION) {
        core_fail(PXF_ERROR_UNSUPPORTED, "DLPack %u is not supported", managed->major);
        return NULL;
    }
    *read_only = managed->flags & DL_READ_ONLY;
    return &managed->tensor;
}

/* Types that pixfuse refuses are here too, so that the message can name them. */
static PyArray_Descr *find_dtype(const dl_tensor *tensor)
{
    static const struct {
        uint8_t code, bits;
        int number;
    } types[] = {
        {DL_UINT, 8, NPY_UINT8},     {DL_UINT, 16, NPY_UINT16},   {DL_UINT, 32, NPY_UINT32},
        {DL_UINT, 64, NPY_UINT64},   {DL_INT, 8, NPY_INT8},       {DL_INT, 16, NPY_INT16},
        {DL_INT, 32, NPY_INT32},     {DL_INT, 64, NPY_INT64},     {DL_FLOAT, 16, NPY_HALF},
        {DL_FLOAT, 32, NPY_FLOAT32}, {DL_FLOAT, 64, NPY_FLOAT64}, {DL_BOOL, 8, NPY_BOOL}};
    if (tensor->lanes == 1 && tensor->code == DL_BFLOAT && tensor->bits == 16)
        return core_dtype_of(PXF_BF16);
    for (size_t i = 0; tensor->lanes == 1 && i < CORE_COUNT(types); i++)
        if (tensor->code == types[i].code && tensor->bits == types[i].bits)
            return PyArray_DescrFromType(types[i].number);
    core_fail(PXF_ERROR_ARGUMENT,
              "the tensor's samples (DLPack's code %d, %d bits) are not supported", tensor->code,
              tensor->bits);
    return NULL;
}

PyObject *core_array_over(const dl_tensor *tensor, bool read_only, PyObject *owner)
{
    if (!((tensor->rank >= 0 && tensor->rank <= 4) ||
          core_refuse("an image or a stack has 2 to 4 axes, not %d", tensor->rank)))
        return NULL;
    PyArray_Descr *dtype = find_dtype(tensor);
    if (!dtype)
        return NULL;
    npy_intp axes[4], strides[4];
    for (int32_t i = 0; i < tensor->rank; i++) {
        axes[i] = tensor->shape[i];
        strides[i] = tensor->strides ? tensor->strides[i] * (tensor->bits / 8) : 0;
    }
    /* An empty tensor may have no address, and NumPy then allocates. */
    char *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, dtype, tensor->rank, axes,
                                           data && tensor->strides ? strides : NULL, data,
                                           data && !read_only ? NPY_ARRAY_WRITEABLE : 0, NULL);
    if (array && data && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return array;
}

/* The capsule stays unconsumed, so that the producer's own destructor frees the tensor. */
PyObject *core_from_dlpack(PyObject *module, PyObject *capsule)
{
    (void)module;
    bool read_only;
    const dl_tensor *tensor = open_capsule(capsule, &read_only);
    return tensor ? core_array_over(tensor, read_only, capsule) : NULL;
}

/* NumPy exports the bits as uint16; this says what they are. */
static PyObject *mark_bfloat16(PyObject *module, PyObject *capsule)
{
    (void)module;
    bool read_only;
    dl_tensor *tensor = open_capsule(capsule, &read_only);
    if (!tensor)
        return NULL;
    assert(tensor->bits == 16);
    tensor->code = DL_BFLOAT;
    return Py_NewRef(capsule);
}

/* Likewise for an array that NumPy takes to be on the host. */
static PyObject *mark_cuda(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule;
    int ordinal;
    bool read_only;
    dl_tensor *tensor = PyArg_ParseTuple(arguments, "Oi", &capsule, &ordinal)
                            ? open_capsule(capsule, &read_only)
                            : NULL;
    if (!tensor)
        return NULL;
    tensor->device_type = DL_CUDA;
    tensor->device_id = ordinal;
    return Py_NewRef(capsule);
}

PyMethodDef core_dlpack_methods[] = {
    {"from_dlpack", core_from_dlpack, METH_O, NULL},
    {"mark_bfloat16", mark_bfloat16, METH_O, NULL},
    {"mark_cuda", mark_cuda, METH_VARARGS, NULL},
    {0},
};

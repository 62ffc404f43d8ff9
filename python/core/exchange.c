/* DLPack's C exchange API, which PyTorch has. Describing a tensor through Python takes several
 * microseconds, so a list of them would take far longer than its kernel. */
#include "cuda_array.h"
#include "dlpack.h"

typedef struct dl_exchange {
    uint32_t major, minor;
    const struct dl_exchange *older;
    void (*unused[3])(void);
    int (*describe)(void *object, dl_tensor *tensor); /* may be NULL */
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

/* The latest tensor's. Tensors come in long runs of one type, on one device, in one stream. */
static struct {
    PyTypeObject *type;
    const dl_exchange *api; /* NULL if the type has none */
    PyObject *requires_grad;
    core_stream *stream;
    int32_t ordinal;
} known;

static const dl_exchange *find_api(PyTypeObject *type)
{
    PyObject *capsule = PyObject_GetAttrString((PyObject *)type, "__dlpack_c_exchange_api__");
    const dl_exchange *api = capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
    Py_XDECREF(capsule);
    while (api && api->major != DL_MAJOR_VERSION)
        api = api->older;
    return api && api->describe ? api : NULL;
}

void core_exchange_remember(PyObject *tensor, const core_cuda_array *array)
{
    if (!array->stream->orders_frees)
        return;
    if (known.type != Py_TYPE(tensor)) {
        known.api = find_api(Py_TYPE(tensor));
        Py_XSETREF(known.type, (PyTypeObject *)Py_NewRef(Py_TYPE(tensor)));
    }
    if (!known.requires_grad)
        known.requires_grad = PyUnicode_InternFromString("requires_grad");
    dl_tensor described;
    const bool found = known.api && known.requires_grad && !known.api->describe(tensor, &described);
    known.ordinal = found ? described.device_id : -1;
    Py_XSETREF(known.stream, (core_stream *)Py_NewRef(array->stream));
    PyErr_Clear();
}

static bool is_like_known(PyObject *object, dl_tensor *described)
{
    PyObject *wants_gradient = PyObject_GetAttr(object, known.requires_grad);
    const bool plain = wants_gradient == Py_False;
    Py_XDECREF(wants_gradient);
    void *stream;
    return plain && !known.api->describe(object, described) && described->device_type == DL_CUDA &&
           described->device_id == known.ordinal &&
           !known.api->current_stream(DL_CUDA, known.ordinal, &stream) &&
           (stream ? stream : PXF_CUDA_DEFAULT_STREAM) == known.stream->handle;
}

PyObject *core_exchange_adopt(PyObject *object)
{
    if (Py_TYPE(object) != known.type || known.ordinal < 0)
        return NULL;
    /* Making the array may run a finaliser, and so let another thread remember another stream. */
    core_stream *stream = (core_stream *)Py_NewRef(known.stream);
    dl_tensor described;
    PyObject *array = NULL;
    if (is_like_known(object, &described) && stream == known.stream)
        array = core_cuda_array_new(core_array_over(&described, false, object), stream, object);
    if (array && !core_cuda_array_is_usable((core_cuda_array *)array))
        Py_CLEAR(array);
    Py_DECREF(stream);
    PyErr_Clear();
    return array;
}

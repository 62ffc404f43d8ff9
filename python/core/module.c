/* The module, its errors and its handles. */
#include "core.h"

#include <unistd.h>

static const char DEVICE[] = "pixfuse.device", CHAIN[] = "pixfuse.chain";

/* Messages quote file names, which need not be UTF-8. */
static PyObject *call_reporter(const char *name, int code, const char *message)
{
    PyObject *errors = PyImport_ImportModule("pixfuse.errors");
    if (!errors)
        return NULL;
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "backslashreplace");
    PyObject *result = text ? PyObject_CallMethod(errors, name, "iN", code, text) : NULL;
    Py_DECREF(errors);
    return result;
}

static void write_log(void *user, pxf_log_level level, const char *message)
{
    (void)user;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *result = call_reporter("log", (int)level, message);
    if (!result)
        PyErr_WriteUnraisable(NULL);
    Py_XDECREF(result);
    PyGILState_Release(state);
}

const pxf_log core_log = {write_log, NULL};

PyObject *core_raise(const pxf_error *error)
{
    Py_XDECREF(call_reporter("fail", (int)error->status, error->message));
    return NULL;
}

PyObject *core_none_or_raise(pxf_status status, const pxf_error *error)
{
    return status == PXF_OK ? Py_NewRef(Py_None) : core_raise(error);
}

PyObject *core_take_string(char *string)
{
    PyObject *text = string ? PyUnicode_DecodeFSDefault(string) : Py_NewRef(Py_None);
    pxf_free(string);
    return text;
}

/* After a fork the parent's threads and drivers are gone, so its handles are left alone. */
static void close_handle(PyObject *capsule)
{
    const char *name = PyCapsule_GetName(capsule);
    void *handle = PyCapsule_GetPointer(capsule, name);
    if ((intptr_t)PyCapsule_GetContext(capsule) != getpid())
        return;
    if (name == DEVICE)
        WITHOUT_GIL(pxf_device_close(handle));
    else
        WITHOUT_GIL(pxf_chain_destroy(handle));
}

static PyObject *wrap(void *handle, const char *name)
{
    PyObject *capsule = PyCapsule_New(handle, name, close_handle);
    if (capsule)
        PyCapsule_SetContext(capsule,
                             (void *)(intptr_t)getpid()); // NOLINT(performance-no-int-to-ptr)
    return capsule;
}

PyObject *core_wrap_device(pxf_device *device)
{
    PyObject *capsule = wrap(device, DEVICE);
    if (!capsule)
        pxf_device_close(device);
    return capsule;
}

PyObject *core_wrap_chain(pxf_chain *chain)
{
    PyObject *capsule = wrap(chain, CHAIN);
    if (!capsule)
        pxf_chain_destroy(chain);
    return capsule;
}

int core_device(PyObject *capsule, void *device)
{
    return (*(pxf_device **)device = PyCapsule_GetPointer(capsule, DEVICE)) != NULL;
}

int core_chain(PyObject *capsule, void *chain)
{
    return (*(pxf_chain **)chain = PyCapsule_GetPointer(capsule, CHAIN)) != NULL;
}

PyMODINIT_FUNC PyInit__core(void); // NOLINT(bugprone-reserved-identifier)

PyMODINIT_FUNC PyInit__core(void) // NOLINT(bugprone-reserved-identifier)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "pixfuse._core"};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, core_chain_methods) < 0 ||
                   PyModule_AddFunctions(module, core_device_methods) < 0 ||
                   PyModule_AddFunctions(module, core_file_methods) < 0 ||
                   PyModule_AddStringConstant(module, "version", pxf_version()) < 0))
        Py_CLEAR(module);
    return module;
}

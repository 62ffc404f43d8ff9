/* pixfuse._core: the C API for Python. Ordinary calls and every loop over a batch's items are here;
 * what is rare, such as converting an array or a value, is left to the package above.
 *
 * A function that returns false or NULL has raised an exception. */
#ifndef PXF_PYTHON_CORE_H
#define PXF_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL core_numpy_api
#ifndef CORE_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <pixfuse/pixfuse.h>

#include <assert.h>

#define CORE_COUNT(array) (sizeof(array) / sizeof *(array))

/* For a PyMethodDef, whose flags give the function's real type. */
#define CORE_METHOD(function) ((PyCFunction)(void (*)(void))(function))

#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *saved_thread = PyEval_SaveThread();                                         \
        statement;                                                                                 \
        PyEval_RestoreThread(saved_thread);                                                        \
    } while (0)

/* Appends `item`, which may be NULL, and lets go of it. On failure the list goes too. */
static inline void core_append(PyObject **list, PyObject *item)
{
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

/* Raises MemoryError. */
static inline bool core_no_memory(void)
{
    PyErr_NoMemory();
    return false;
}

/* --- process.c --- */

/* How many forks lie behind this process. A handle from before the latest is never used or freed,
 * since the parent's threads and drivers are gone. */
extern unsigned core_forks;
bool core_watch_forks(void);

/* Waits without the GIL if the lock is taken. */
void core_lock(PyThread_type_lock lock);

/* The modules of the package that the extension calls. */
typedef enum core_helper { CORE_ERRORS, CORE_TENSORS, CORE_PICTURES } core_helper;

/* Calls a function there. `format` is Py_BuildValue's, for a tuple. */
PyObject *core_call(core_helper module, const char *function, const char *format, ...);

/* --- shield.c --- */

/* A borrowed operator.call that torch.compile leaves alone, with all that it calls. NULL, with no
 * exception, while that compiler has not been imported. */
PyObject *core_shield(void);

/* --- report.c --- */

/* Queues messages for core_flush_log. So no thread of the library ever waits for the GIL, and a
 * short call may keep it. */
extern const pxf_log core_log;
bool core_log_is_empty(void);
bool core_flush_log(void);

/* Follows every call of the library: passes on its log, and raises its error. */
bool core_check(pxf_status status, const pxf_error *error);

/* Raise the exception for a status, or ArgumentError. `format` is PyUnicode_FromFormat's. */
bool core_fail(pxf_status status, const char *format, ...);
#define core_refuse(...) (core_fail(PXF_ERROR_ARGUMENT, __VA_ARGS__), false)

/* Names a batch's item in the exception that was raised. */
void core_blame_item(Py_ssize_t index);

/* --- What each file adds to the module --- */

extern PyMethodDef core_batch_methods[], core_cuda_methods[], core_shield_methods[],
    core_device_methods[], core_transfer_methods[], core_dlpack_methods[], core_file_methods[],
    core_locate_methods[], core_query_methods[], core_request_methods[], core_result_methods[];
extern PyTypeObject core_caller_type, core_cuda_array_type, core_stream_type, core_device_type,
    core_device_image_type, core_pool_type, core_video_type, core_worker_type;

#endif

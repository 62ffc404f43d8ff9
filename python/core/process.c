/* What the whole process shares: forks, locks, and the way up into the package. */
#include "core.h"

#include <pthread.h>

unsigned core_forks;

static void count_fork(void)
{
    core_forks++;
}

bool core_watch_forks(void)
{
    return pthread_atfork(NULL, NULL, count_fork) == 0 || core_no_memory();
}

void core_lock(PyThread_type_lock lock)
{
    if (!PyThread_acquire_lock(lock, NOWAIT_LOCK))
        WITHOUT_GIL(PyThread_acquire_lock(lock, WAIT_LOCK));
}

PyObject *core_call(core_helper module, const char *function, const char *format, ...)
{
    static const char *const names[] = {[CORE_ERRORS] = "pixfuse.errors",
                                        [CORE_TENSORS] = "pixfuse._tensors",
                                        [CORE_PICTURES] = "pixfuse._pictures"};
    static PyObject *modules[CORE_COUNT(names)];
    va_list list;
    va_start(list, format);
    PyObject *arguments = Py_VaBuildValue(format, list);
    va_end(list);
    if (arguments && !modules[module])
        modules[module] = PyImport_ImportModule(names[module]);
    PyObject *callable =
        arguments && modules[module] ? PyObject_GetAttrString(modules[module], function) : NULL;
    PyObject *result = callable ? PyObject_Call(callable, arguments, NULL) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(arguments);
    return result;
}

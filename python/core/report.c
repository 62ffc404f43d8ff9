/* The library's errors as exceptions, and its log on Python's. */
#include "core.h"

#include <stdatomic.h>

typedef struct entry {
    struct entry *next;
    unsigned forks;
    pxf_log_level level;
    char message[];
} entry;

/* The newest first. It takes no lock, so a fork cannot find one held. */
static _Atomic(entry *) queued;

static void queue_message(void *user, pxf_log_level level, const char *message)
{
    (void)user;
    size_t bytes = strlen(message) + 1;
    entry *added = malloc(sizeof *added + bytes);
    if (!added) {
        fprintf(stderr, "pixfuse: %s\n", message);
        return;
    }
    added->next = atomic_load(&queued);
    added->forks = core_forks;
    added->level = level;
    memcpy(added->message, message, bytes);
    while (!atomic_compare_exchange_weak(&queued, &added->next, added))
        continue;
}

const pxf_log core_log = {queue_message, NULL};

/* Messages quote file names, which need not be UTF-8. */
static PyObject *decode(const char *message)
{
    return PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "backslashreplace");
}

bool core_log_is_empty(void)
{
    return !atomic_load_explicit(&queued, memory_order_relaxed);
}

bool core_flush_log(void)
{
    if (core_log_is_empty())
        return true;
    entry *oldest = NULL, *next;
    for (entry *at = atomic_exchange(&queued, NULL); at; at = next) {
        next = at->next;
        at->next = oldest;
        oldest = at;
    }
    bool ok = true;
    for (entry *at = oldest; at; at = next) {
        next = at->next;
        /* What a fork copied is the parent's to tell. */
        if (ok && at->forks == core_forks) {
            PyObject *result =
                core_call(CORE_ERRORS, "log", "(iN)", at->level, decode(at->message));
            ok = result != NULL;
            Py_XDECREF(result);
        }
        free(at);
    }
    return ok;
}

static bool raise_text(pxf_status status, PyObject *message)
{
    Py_XDECREF(core_call(CORE_ERRORS, "fail", "(iN)", status, message));
    return false;
}

bool core_check(pxf_status status, const pxf_error *error)
{
    return core_flush_log() && (status == PXF_OK || raise_text(status, decode(error->message)));
}

bool core_fail(pxf_status status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    PyObject *message = PyUnicode_FromFormatV(format, list);
    va_end(list);
    return raise_text(status, message);
}

void core_blame_item(Py_ssize_t index)
{
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    Py_XDECREF(core_call(CORE_ERRORS, "blame_item", "(On)", exception, index));
    PyErr_Restore(type, exception, traceback);
}

/* Open devices, and the C chains that run on them.
 *
 * Each C chain has its own queue on a GPU, so work that one left unfinished is not ordered with
 * another's. Calls on a GPU's images therefore take turns, and a turn begins by waiting for any
 * other chain's work. That is what makes wait=False safe. */
#ifndef PXF_PYTHON_DEVICE_H
#define PXF_PYTHON_DEVICE_H

#include "core.h"

typedef struct core_worker core_worker;

typedef struct core_device {
    PyObject_HEAD;
    pxf_device *handle;
    uint64_t max_memory;
    unsigned forks;
    PyThread_type_lock turn;
    core_worker *unfinished; /* has work queued, and is used only during a turn; or NULL */
} core_device;

/* A C chain, which serves one call at a time. */
struct core_worker {
    PyObject_HEAD;
    pxf_chain *chain;
    core_device *device;
    PyObject *bound; /* for each $name, what keeps its pixels alive; or NULL */
    bool busy;
    bool warm; /* it has run before */
};

/* NULL for anything but a DeviceHandle, such as None. */
static inline core_device *core_as_device(PyObject *object)
{
    return Py_IS_TYPE(object, &core_device_type) ? (core_device *)object : NULL;
}

const char *core_device_id(const core_device *device);
bool core_is_gpu(const core_device *device);

/* Fails in the child of a fork. */
bool core_device_check(const core_device *device);

/* Sets `gpu` to the device that an image is on, if that is a GPU. A call may have only one. */
bool core_note_gpu(core_device *device, core_device **gpu);

void core_begin_turn(core_device *device);
void core_end_turn(core_device *device);

/* During a turn: waits for the unfinished work, if there is any. */
bool core_finish(core_device *device);

/* Takes over `chain`, also on failure. */
core_worker *core_worker_new(pxf_chain *chain, core_device *device);

#endif

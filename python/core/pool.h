/* A C chain serves one thread at a time, so a Python chain is a pool: a model that holds the values
 * and never runs, and a clone of it, a worker, for each call that is under way. The GIL guards the
 * list of workers, so lending one takes no lock.
 *
 * The calls of a chain with `previous` are frames, and take turns. One worker has the memory of the
 * last, and hands it over if the next needs another worker. */
#ifndef PXF_PYTHON_POOL_H
#define PXF_PYTHON_POOL_H

#include "site.h"

typedef struct core_pool {
    PyObject_HEAD;
    core_worker *model;
    PyThread_type_lock model_lock;
    PyObject *workers;             /* a list; each has the model's values */
    PyObject *steps;               /* a tuple of the filters' names */
    uint32_t uses;                 /* the model's pxf_chain_uses */
    Py_ssize_t edits;              /* how often the model has changed */
    PyThread_type_lock frame_lock; /* taken before a GPU's turn and the model's lock */
    core_worker *remembering;      /* may have left the list; NULL before the first frame */
} core_pool;

/* A worker while one call has it. */
typedef struct core_loan {
    core_worker *worker;
    core_device *gpu;    /* whose turn the call has, or NULL */
    core_pool *frame_of; /* whose frame lock the call has, or NULL */
} core_loan;

/* `inputs` is a dict of the `$name`s that the call binds, or NULL. A question, a tile
 * or a job is no frame: it neither sees the chain's memory nor changes it. */
bool core_pool_lend(core_pool *pool, const core_site *site, PyObject *inputs, bool is_frame,
                    core_loan *loan);

/* `queued` says that the call did not wait for its work. */
void core_pool_give_back(core_loan *loan, bool queued);

/* With the model's lock held: a new worker on `device`, busy and in the list. */
core_worker *core_pool_add_worker(core_pool *pool, core_device *device);

/* With the frame lock held: the next frame will be the first. */
void core_pool_forget(core_pool *pool);

/* The base of pixfuse.Chain. */
typedef struct core_caller {
    PyObject_HEAD;
    vectorcallfunc call;
    core_pool *pool;
} core_caller;

/* A new reference to the chain's pool, which is opened anew after a fork. */
core_pool *core_pool_of(PyObject *caller);

/* Chain.set, in set.c. */
PyObject *core_set(PyObject *caller, PyObject *const *arguments, Py_ssize_t count, PyObject *names);

#endif

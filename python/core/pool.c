#include "pool.h"

core_worker *core_pool_add_worker(core_pool *pool, core_device *device)
{
    pxf_chain *clone;
    pxf_error error;
    pxf_status status;
    WITHOUT_GIL(status = pxf_chain_clone(pool->model->chain, device->handle, &clone, &error));
    if (status != PXF_OK) {
        core_check(status, &error);
        return NULL;
    }
    core_worker *worker = core_worker_new(clone, device);
    if (!worker)
        return NULL;
    worker->busy = true;
    if (PyList_Append(pool->workers, (PyObject *)worker) < 0)
        Py_CLEAR(worker);
    return worker;
}

/* A name cannot be unbound, and must not outlive the call that bound it. */
static bool has_other_names(const core_worker *worker, PyObject *inputs)
{
    PyObject *name;
    for (Py_ssize_t at = 0; worker->bound && PyDict_Next(worker->bound, &at, &name, NULL);)
        if (!inputs || !PyDict_GetItem(inputs, name))
            return true;
    return false;
}

/* Finds an idle worker on the device: the one with unfinished work there, or one without. */
static core_worker *take_idle(core_pool *pool, const core_device *device, PyObject *inputs,
                              const core_loan *loan, bool unfinished)
{
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(pool->workers); i++) {
        core_worker *worker = (core_worker *)PyList_GET_ITEM(pool->workers, i);
        if (worker->busy || worker->device != device ||
            (worker == device->unfinished) != unfinished ||
            (worker == pool->remembering && !loan->frame_of))
            continue;
        if (has_other_names(worker, inputs)) {
            if (PySequence_DelItem(pool->workers, i) < 0)
                PyErr_Clear();
            return NULL;
        }
        worker->busy = true;
        return (core_worker *)Py_NewRef(worker);
    }
    return NULL;
}

static core_worker *take(core_pool *pool, core_device *device, PyObject *inputs,
                         const core_loan *loan)
{
    core_worker *worker = take_idle(pool, device, inputs, loan, false);
    if (worker)
        return worker;
    core_lock(pool->model_lock);
    worker = core_pool_add_worker(pool, device);
    PyThread_release_lock(pool->model_lock);
    return worker;
}

/* A chain follows its images to their GPU, unless that would go against its settings. */
static bool may_follow(const core_device *own, const core_device *gpu)
{
    const char *there = core_device_id(gpu);
    if (pxf_device_describe(own->handle)->api != PXF_API_AUTO &&
        strcmp(core_device_id(own), there) != 0)
        return core_refuse("an image is on %s, but the chain runs on %s: open the chain on that "
                           "device or on 'auto', or fetch the image with numpy() or cpu()",
                           there, core_device_id(own));
    if (own->max_memory && own->max_memory != gpu->max_memory)
        return core_refuse("this chain has its own max_memory, so shares no memory with the images "
                           "of others on %s: make its images with chain.upload",
                           there);
    return true;
}

static bool lend_worker(core_pool *pool, core_device *device, PyObject *inputs, core_loan *loan)
{
    if (!loan->gpu) {
        loan->worker = take(pool, device, inputs, loan);
        return loan->worker != NULL;
    }
    core_begin_turn(device);
    loan->worker = take_idle(pool, device, inputs, loan, true);
    if (!loan->worker && core_finish(device))
        loan->worker = take(pool, device, inputs, loan);
    if (!loan->worker)
        core_end_turn(device);
    return loan->worker != NULL;
}

/* Only the holder of a GPU's turn may touch the worker that has unfinished work there. */
static bool finish_last_frame(const core_pool *pool, const core_loan *loan)
{
    core_device *there = pool->remembering ? pool->remembering->device : NULL;
    if (!there || there == loan->gpu || there->unfinished != pool->remembering)
        return true;
    core_begin_turn(there);
    const bool ok = core_finish(there);
    core_end_turn(there);
    return ok;
}

static bool take_over_memory(core_pool *pool, core_worker *worker)
{
    core_worker *last = pool->remembering;
    if (worker == last)
        return true;
    pxf_error error;
    pxf_status status = PXF_OK;
    pxf_chain_reset(worker->chain);
    if (last)
        WITHOUT_GIL(status = pxf_chain_copy_memory(worker->chain, last->chain, &error));
    if (status == PXF_OK) {
        core_pool_forget(pool);
        pool->remembering = (core_worker *)Py_NewRef(worker);
    }
    return core_check(status, &error);
}

void core_pool_forget(core_pool *pool)
{
    if (pool->remembering)
        pxf_chain_reset(pool->remembering->chain);
    Py_CLEAR(pool->remembering);
}

static void end_frame(core_loan *loan)
{
    PyThread_release_lock(loan->frame_of->frame_lock);
    Py_CLEAR(loan->frame_of);
}

static bool lend_for_frame(core_pool *pool, core_device *device, PyObject *inputs, core_loan *loan)
{
    core_lock(pool->frame_lock);
    loan->frame_of = (core_pool *)Py_NewRef(pool);
    if (!finish_last_frame(pool, loan) || !lend_worker(pool, device, inputs, loan)) {
        end_frame(loan);
        return false;
    }
    if (take_over_memory(pool, loan->worker))
        return true;
    core_pool_give_back(loan, false);
    return false;
}

bool core_pool_lend(core_pool *pool, const core_site *site, PyObject *inputs, bool is_frame,
                    core_loan *loan)
{
    core_device *own = pool->model->device, *gpu = site->gpu;
    *loan = (core_loan){.gpu = site->has_resident ? gpu : NULL};
    if (gpu && gpu != own && !may_follow(own, gpu))
        return false;
    return is_frame && pool->uses & PXF_USES_PREVIOUS
               ? lend_for_frame(pool, gpu ? gpu : own, inputs, loan)
               : lend_worker(pool, gpu ? gpu : own, inputs, loan);
}

void core_pool_give_back(core_loan *loan, bool queued)
{
    core_device *gpu = loan->gpu;
    loan->worker->busy = false;
    if (gpu) {
        assert(!gpu->unfinished || gpu->unfinished == loan->worker);
        if (queued && !gpu->unfinished)
            gpu->unfinished = (core_worker *)Py_NewRef(loan->worker);
        core_end_turn(gpu);
    }
    if (loan->frame_of)
        end_frame(loan);
    Py_CLEAR(loan->worker);
}

core_pool *core_pool_of(PyObject *caller)
{
    core_pool *pool = ((core_caller *)caller)->pool;
    if (pool && pool->model->device->forks == core_forks)
        return (core_pool *)Py_NewRef(pool);
    PyObject *opened = PyObject_CallMethod(caller, "_reopen", NULL);
    if (!opened)
        return NULL;
    Py_DECREF(opened);
    return (core_pool *)Py_NewRef(((core_caller *)caller)->pool);
}

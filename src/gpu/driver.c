/* Finding and opening GPUs, and their queues. */
#include "base/system.h"
#include "gpu/native.h"
#include "gpu/staging.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static pxf_status fail_forked(pxf_error *error)
{
    return pxf_fail(error, PXF_ERROR_DEVICE,
                    "a GPU driver that was loaded before fork cannot be used in the child: use the "
                    "cpu device there, or start the process with exec (in Python, \"spawn\")");
}

/* A child of fork inherits a loaded driver but not the driver's threads, and would hang in it. So
 * each API belongs to the process that first uses it. */
static pxf_status claim_process(const pxf_api_info *api, pxf_error *error)
{
    static _Atomic int64_t loaded_by[PXF_API_COUNT];
    int64_t first = 0, self = pxf_process_id();
    if (atomic_compare_exchange_strong(&loaded_by[api - pxf_apis], &first, self) || first == self)
        return PXF_OK;
    return fail_forked(error);
}

static pxf_status find_api(pxf_api api, const pxf_api_info **entry, pxf_error *error)
{
    if (!pxf_api_is_gpu(api))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%d is not a GPU API", (int)api);
    *entry = &pxf_apis[api];
    return claim_process(*entry, error);
}

typedef struct listing {
    const pxf_api_info *api;
    pxf_text devices;
    int32_t count;
} listing;

static bool add_device(void *context, const pxf_device_info *found)
{
    listing *list = context;
    pxf_device_info device = *found;
    snprintf(device.id, sizeof device.id, "%s:%d", list->api->id, list->count++);
    pxf_text_append(&list->devices, (const char *)&device, sizeof device);
    return true;
}

bool pxf_skip_devices(void *context, const pxf_device_info *device)
{
    (void)device;
    return (*(int32_t *)context)-- > 0;
}

pxf_status pxf_gpu_list(pxf_api api, pxf_device_info **devices, int32_t *count, pxf_error *error)
{
    listing list = {0};
    *devices = NULL;
    *count = 0;
    PXF_TRY(find_api(api, &list.api, error));
    if (list.api->driver)
        list.api->driver->list(add_device, &list);
    *devices = (pxf_device_info *)pxf_text_take(&list.devices);
    if (!*devices)
        return pxf_fail_memory(error, "the list of devices");
    *count = list.count;
    return PXF_OK;
}

static pxf_status fail_missing(const pxf_api_info *api, int32_t index, pxf_error *error)
{
    listing list = {.api = api};
    api->driver->list(add_device, &list);
    pxf_text_free(&list.devices);
    if (list.count == 0)
        return pxf_fail(error, PXF_ERROR_DEVICE, "no %s device was found: install %s", api->name,
                        api->packages);
    return pxf_fail(error, PXF_ERROR_DEVICE, "there is no device %s:%d: the last is %s:%d", api->id,
                    index, api->id, list.count - 1);
}

static pxf_status start_driver(pxf_gpu *gpu, const pxf_api_info *api, int32_t index,
                               const pxf_adoption *adoption, pxf_error *error)
{
    if (adoption) {
        PXF_TRY(gpu->driver->adopt(gpu, adoption, error));
        snprintf(gpu->info.id, sizeof gpu->info.id, "%s", api->id);
    } else {
        if (index >= 0)
            PXF_TRY(gpu->driver->open(gpu, index, error));
        if (!gpu->native)
            return fail_missing(api, index, error);
        snprintf(gpu->info.id, sizeof gpu->info.id, "%s:%d", api->id, index);
    }
    gpu->limits.buffer_bytes = PXF_MIN(gpu->limits.buffer_bytes, (UINT64_C(1) << 31) - 4096);
    gpu->limits.groups = PXF_MIN(gpu->limits.groups, UINT16_MAX);
    return PXF_OK;
}

static pxf_status create_gpu(pxf_api api, int32_t index, const pxf_adoption *adoption,
                             pxf_pool *pool, const pxf_device_options *options, pxf_gpu **result,
                             pxf_error *error)
{
    const pxf_api_info *entry;
    *result = NULL;
    PXF_TRY(find_api(api, &entry, error));
    if (!entry->driver)
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "this build has no %s support: install %s, and build again", entry->name,
                        entry->headers);
    pxf_gpu *gpu = malloc(sizeof *gpu);
    if (!gpu)
        return pxf_fail_memory(error, "a GPU");
    *gpu = (pxf_gpu){.driver = entry->driver,
                     .pool = pool,
                     .log = options ? options->log : (pxf_log){0},
                     .listener = options ? options->listener : (pxf_listener){0},
                     .max_memory = options ? options->max_memory : 0,
                     .process = pxf_process_id(),
                     .pinned_lock = PTHREAD_MUTEX_INITIALIZER,
                     .program_lock = PTHREAD_MUTEX_INITIALIZER};
    gpu->address_space = (pxf_memory){.gpu = gpu, .bytes = SIZE_MAX, .adopted = true};
    pxf_status status = start_driver(gpu, entry, index, adoption, error);
    if (status == PXF_OK)
        *result = gpu;
    else
        pxf_gpu_close(gpu);
    return status;
}

pxf_status pxf_gpu_open(pxf_api api, int32_t index, pxf_pool *pool,
                        const pxf_device_options *options, pxf_gpu **gpu, pxf_error *error)
{
    return create_gpu(api, index, NULL, pool, options, gpu, error);
}

pxf_status pxf_gpu_adopt(const pxf_adoption *adoption, pxf_pool *pool,
                         const pxf_device_options *options, pxf_gpu **gpu, pxf_error *error)
{
    return create_gpu(adoption->stream.api, 0, adoption, pool, options, gpu, error);
}

void pxf_gpu_close(pxf_gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->native && gpu->process == pxf_process_id())
        gpu->driver->close(gpu);
    for (pxf_gpu_program *program = gpu->programs, *next; program; program = next) {
        next = program->next;
        pxf_program_free(program);
    }
    free(gpu);
}

const pxf_device_info *pxf_gpu_describe(const pxf_gpu *gpu)
{
    return &gpu->info;
}

const pxf_api_info *pxf_gpu_api(const pxf_gpu *gpu)
{
    return &pxf_apis[gpu->info.api];
}

const pxf_gpu_limits *pxf_gpu_get_limits(const pxf_gpu *gpu)
{
    return &gpu->limits;
}

uint64_t pxf_gpu_compilations(const pxf_gpu *gpu)
{
    return atomic_load(&gpu->compilations);
}

uint64_t pxf_gpu_launches(const pxf_gpu *gpu)
{
    return atomic_load(&gpu->launches);
}

pxf_status pxf_queue_create(pxf_gpu *gpu, pxf_queue **result, pxf_error *error)
{
    *result = NULL;
    if (gpu->process != pxf_process_id())
        return fail_forked(error);
    pxf_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return pxf_fail_memory(error, "a queue");
    queue->gpu = gpu;
    pxf_status status =
        gpu->driver->create_queue ? gpu->driver->create_queue(queue, error) : PXF_OK;
    if (status == PXF_OK)
        *result = queue;
    else
        free(queue);
    return status;
}

static void set_unwaited(pxf_queue *queue, bool unwaited)
{
    if (queue->unwaited != unwaited)
        atomic_fetch_add(&queue->gpu->unwaited_queues, unwaited ? 1 : -1);
    queue->unwaited = unwaited;
}

void pxf_queue_destroy(pxf_queue *queue)
{
    if (!queue)
        return;
    bool entered = pxf_queue_enter(queue, NULL) == PXF_OK;
    pxf_staging_destroy(queue);
    assert(!queue->capturing);
    for (pxf_memory *memory = queue->captured, *next; memory; memory = next) {
        next = memory->next;
        pxf_memory_destroy(queue, memory);
    }
    if (entered) {
        if (queue->gpu->driver->destroy_queue)
            queue->gpu->driver->destroy_queue(queue);
        pxf_queue_leave(queue);
    }
    set_unwaited(queue, false);
    free(queue);
}

pxf_gpu *pxf_queue_gpu(const pxf_queue *queue)
{
    return queue->gpu;
}

pxf_status pxf_queue_enter(pxf_queue *queue, pxf_error *error)
{
    if (queue->gpu->process != pxf_process_id())
        return fail_forked(error);
    if (queue->gpu->driver->enter)
        PXF_TRY(queue->gpu->driver->enter(queue->gpu, error));
    queue->depth++;
    return PXF_OK;
}

void pxf_queue_leave(pxf_queue *queue)
{
    assert(queue->depth > 0);
    queue->depth--;
    if (queue->gpu->driver->leave)
        queue->gpu->driver->leave(queue->gpu);
}

pxf_watch *pxf_queue_get_watch(pxf_queue *queue)
{
    return &queue->watch;
}

pxf_status pxf_queue_check(const pxf_queue *queue, pxf_error *error)
{
    if (queue->depth > 0)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_ARGUMENT, "a queue was used outside pxf_queue_enter");
}

pxf_status pxf_queue_finish(pxf_queue *queue, pxf_error *error)
{
    PXF_TRY(pxf_queue_check(queue, error));
    PXF_TRY(pxf_queue_refuse_capture(queue, "a run that waits for the GPU", error));
    pxf_status staged = pxf_staging_drain(queue, error);
    pxf_status finished = queue->gpu->driver->finish(queue, staged == PXF_OK ? error : NULL);
    set_unwaited(queue, false);
    return staged == PXF_OK ? finished : staged;
}

pxf_status pxf_queue_conclude(pxf_queue *queue, pxf_status status, bool wait, pxf_error *error)
{
    if (status != PXF_OK)
        pxf_queue_finish(queue, NULL);
    else if (wait)
        status = pxf_queue_finish(queue, error);
    else
        set_unwaited(queue, true);
    return status;
}

bool pxf_gpu_has_unwaited_work(const pxf_gpu *gpu)
{
    return atomic_load(&gpu->unwaited_queues) > 0;
}

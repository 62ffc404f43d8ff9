#include "engine/device.h"

#include "base/system.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

/* Spare buffers have room for the inputs and results of a large batch. */
enum { MOST_SPARE_BYTES = 512 << 20 };

static void describe_cpu(const pxf_cpu *cpu, int32_t threads, pxf_device_info *info)
{
    *info = (pxf_device_info){
        .id = "cpu", .api = PXF_API_CPU, .units = threads, .memory_bytes = pxf_physical_memory()};
    pxf_cpu_describe(cpu, info);
}

pxf_status pxf_device_create(const pxf_device_options *options, pxf_device **device,
                             pxf_error *error)
{
    pxf_device_options chosen;
    PXF_TRY(pxf_options_read(&chosen, sizeof chosen, options, error));
    if (chosen.threads < 0 || chosen.threads > MOST_THREADS)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%d threads: give 1 to %d, or 0 for every core",
                        chosen.threads, MOST_THREADS);
    if (!chosen.threads)
        chosen.threads = PXF_MIN(pxf_core_count(), MOST_THREADS);
    pxf_device *made = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a device");
    atomic_init(&made->references, 1);
    pthread_mutex_init(&made->lock, NULL);
    pthread_mutex_init(&made->spares.lock, NULL);
    made->options = chosen;
    made->pool = pxf_pool_create(chosen.threads);
    pxf_status status =
        made->pool ? pxf_cpu_create(&made->cpu, error) : pxf_fail_memory(error, "threads");
    if (status != PXF_OK) {
        pxf_device_close(made);
        return status;
    }
    describe_cpu(made->cpu, chosen.threads, &made->cpu_info);
    made->info = made->cpu_info;
    *device = made;
    return PXF_OK;
}

uint64_t pxf_device_cache_limit(const pxf_device *device, const pxf_gpu *gpu, uint64_t most)
{
    uint64_t memory = pxf_gpu_describe(gpu)->memory_bytes, asked = device->options.max_memory;
    most = memory ? PXF_MIN(most, memory / 4) : most;
    return asked ? PXF_MIN(most, asked) : most;
}

void pxf_device_attach(pxf_device *device, pxf_gpu *gpu)
{
    assert(device->info.api == PXF_API_CPU);
    device->info = *pxf_gpu_describe(gpu);
    device->gpus[device->info.api] = gpu;
    device->spares.limit = pxf_device_cache_limit(device, gpu, MOST_SPARE_BYTES);
}

static pxf_status fail_unknown(const char *name, pxf_error *error)
{
    pxf_text known = {0};
    for (int32_t api = 0; api < PXF_API_COUNT; api++)
        pxf_text_printf(&known, "%s%s%s",
                        !api                      ? ""
                        : api + 1 < PXF_API_COUNT ? ", "
                                                  : " or ",
                        pxf_apis[api].id, pxf_api_is_gpu((pxf_api)api) ? "[:N]" : "");
    pxf_error_set(error, PXF_ERROR_ARGUMENT, "unknown device '%s': use %s", name,
                  pxf_text_string(&known));
    pxf_text_free(&known);
    return PXF_ERROR_ARGUMENT;
}

static pxf_status parse_name(const char *name, pxf_api *api, int32_t *index, pxf_error *error)
{
    for (int32_t i = 0; i < PXF_API_COUNT; i++) {
        size_t length = strlen(pxf_apis[i].id);
        if (strncmp(name, pxf_apis[i].id, length) != 0)
            continue;
        const char *rest = name + length;
        size_t digits = rest[0] == ':' ? strspn(rest + 1, "0123456789") : 0;
        bool numbered = pxf_api_is_gpu((pxf_api)i) && digits > 0 && digits < 9 && !rest[1 + digits];
        if (rest[0] && !numbered)
            continue;
        *api = (pxf_api)i;
        *index = numbered ? (int32_t)strtol(rest + 1, NULL, 10) : 0;
        return PXF_OK;
    }
    return fail_unknown(name, error);
}

pxf_status pxf_device_open(const char *name, const pxf_device_options *options, pxf_device **device,
                           pxf_error *error)
{
    if (!device)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the place for the device is NULL");
    *device = NULL;
    if (!name)
        name = getenv("PIXFUSE_DEVICE");
    pxf_api api;
    int32_t index;
    PXF_TRY(parse_name(name && name[0] ? name : "auto", &api, &index, error));
    pxf_device *made;
    PXF_TRY(pxf_device_create(options, &made, error));
    if (api == PXF_API_AUTO) {
        made->info = (pxf_device_info){
            .id = "auto", .name = "chosen for each run", .units = made->info.units};
        made->gpu_likely = pxf_gpu_likely();
    } else if (pxf_api_is_gpu(api)) {
        pxf_gpu *gpu;
        pxf_status status = pxf_gpu_open(api, index, made->pool, &made->options, &gpu, error);
        if (status != PXF_OK) {
            pxf_device_close(made);
            return status;
        }
        pxf_device_attach(made, gpu);
    }
    *device = made;
    return PXF_OK;
}

pxf_device *pxf_device_retain(pxf_device *device)
{
    atomic_fetch_add(&device->references, 1);
    return device;
}

void pxf_device_close(pxf_device *device)
{
    if (!device || atomic_fetch_sub(&device->references, 1) > 1)
        return;
    pxf_spares_clear(&device->spares, device->transfers);
    if (device->transfers)
        pxf_queue_destroy(device->transfers);
    for (int32_t api = 0; api < PXF_API_COUNT; api++)
        if (device->gpus[api])
            pxf_gpu_close(device->gpus[api]);
    if (device->cpu)
        pxf_cpu_destroy(device->cpu);
    pxf_pool_destroy(device->pool);
    pthread_mutex_destroy(&device->spares.lock);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const pxf_device_info *pxf_device_describe(const pxf_device *device)
{
    return device ? &device->info : NULL;
}

static uint64_t sum_over_gpus(const pxf_device *device, uint64_t (*count)(const pxf_gpu *))
{
    uint64_t sum = 0;
    for (int32_t api = PXF_FIRST_GPU_API; device && api < PXF_API_COUNT; api++)
        if (device->gpus[api])
            sum += count(device->gpus[api]);
    return sum;
}

uint64_t pxf_device_compilations(const pxf_device *device)
{
    return sum_over_gpus(device, pxf_gpu_compilations);
}

uint64_t pxf_device_launches(const pxf_device *device)
{
    return sum_over_gpus(device, pxf_gpu_launches);
}

pxf_gpu *pxf_device_named_gpu(const pxf_device *device)
{
    return device->gpus[device->info.api];
}

pxf_gpu *pxf_device_home_gpu(const pxf_device *device)
{
    return device->info.api == PXF_API_AUTO ? device->hardware : pxf_device_named_gpu(device);
}

pxf_status pxf_device_gpu(pxf_device *device, pxf_api api, pxf_gpu **gpu, pxf_error *error)
{
    if (device->info.api != PXF_API_AUTO && device->info.api != api)
        return pxf_fail(error, PXF_ERROR_DEVICE,
                        "device %s cannot run this kernel: %s and auto can", device->info.id,
                        pxf_apis[api].id);
    pxf_status status = PXF_OK;
    pthread_mutex_lock(&device->lock);
    *gpu = device->gpus[api];
    if (!*gpu)
        status = pxf_gpu_open(api, 0, device->pool, &device->options, gpu, error);
    if (status == PXF_OK)
        device->gpus[api] = *gpu;
    pthread_mutex_unlock(&device->lock);
    return status;
}

pxf_status pxf_device_enter(pxf_device *device, pxf_queue **queue, pxf_error *error)
{
    pthread_mutex_lock(&device->lock);
    pxf_status status = device->transfers ? PXF_OK
                                          : pxf_queue_create(pxf_device_home_gpu(device),
                                                             &device->transfers, error);
    if (status == PXF_OK)
        status = pxf_queue_enter(device->transfers, error);
    *queue = device->transfers;
    if (status != PXF_OK)
        pthread_mutex_unlock(&device->lock);
    return status;
}

void pxf_device_leave(pxf_device *device)
{
    pxf_queue_leave(device->transfers);
    pthread_mutex_unlock(&device->lock);
}

static pxf_status append_gpus(pxf_api api, pxf_device_info **devices, int32_t *count,
                              pxf_error *error)
{
    pxf_device_info *found = NULL;
    int32_t more = 0;
    PXF_TRY(pxf_gpu_list(api, &found, &more, error));
    pxf_device_info *all = realloc(*devices, (size_t)(*count + more) * sizeof *all);
    if (all) {
        for (int32_t i = 0; i < more; i++)
            all[(*count)++] = found[i];
        *devices = all;
    }
    free(found);
    return all ? PXF_OK : pxf_fail_memory(error, "the list of devices");
}

pxf_status pxf_device_list(pxf_device_info **devices, int32_t *count, pxf_error *error)
{
    if (!devices || !count)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the place for the list is NULL");
    *devices = NULL;
    *count = 0;
    pxf_cpu *cpu;
    PXF_TRY(pxf_cpu_create(&cpu, error));
    pxf_device_info *list = malloc(sizeof *list);
    if (list)
        describe_cpu(cpu, pxf_core_count(), list);
    pxf_cpu_destroy(cpu);
    int32_t length = 1;
    pxf_status status = list ? PXF_OK : pxf_fail_memory(error, "the list of devices");
    for (int32_t api = PXF_FIRST_GPU_API; status == PXF_OK && api < PXF_API_COUNT; api++)
        status = append_gpus((pxf_api)api, &list, &length, error);
    if (status != PXF_OK) {
        free(list);
        return status;
    }
    *devices = list;
    *count = length;
    return PXF_OK;
}

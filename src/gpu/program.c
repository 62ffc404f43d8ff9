/* Programs: looked for in memory, then on disk, and only then compiled. */
#include "base/cache.h"
#include "base/system.h"
#include "gpu/native.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Programs that nobody holds, kept in case they are wanted again. Each takes about 400 kB of a
 * driver's memory, and one that was dropped comes back from the disk. */
enum { SPARE_PROGRAMS = 32 };

void pxf_program_free(pxf_gpu_program *program)
{
    pxf_text_free(&program->interface);
    pxf_text_free(&program->key);
    free(program);
}

static void write_key(const pxf_gpu *gpu, const pxf_compilation *build, pxf_text *key)
{
    pxf_text_printf(key, "program %s\n%d %s\n%s\n%s\n", pxf_version(), (int)gpu->info.api,
                    gpu->info.name, gpu->info.driver, build->options ? build->options : "");
    pxf_text_add(key, build->source);
    if (build->vertex)
        pxf_text_printf(key, "\nvertex\n%s", build->vertex);
}

/* Moves the program that it finds to the front. */
static pxf_gpu_program *find_loaded(pxf_gpu *gpu, const pxf_text *key)
{
    for (pxf_gpu_program **link = &gpu->programs; *link; link = &(*link)->next) {
        pxf_gpu_program *program = *link;
        if (program->key.length != key->length ||
            memcmp(program->key.data, key->data, key->length) != 0)
            continue;
        *link = program->next;
        program->next = gpu->programs;
        return gpu->programs = program;
    }
    return NULL;
}

/* A driver keeps a destroyed program until the commands that use it have run. */
static void drop_old_spares(pxf_gpu *gpu)
{
    int32_t spares = 0;
    for (pxf_gpu_program **link = &gpu->programs; *link;) {
        pxf_gpu_program *program = *link;
        if (atomic_load(&program->holders) > 0 || ++spares <= SPARE_PROGRAMS) {
            link = &program->next;
            continue;
        }
        *link = program->next;
        gpu->driver->destroy_program(gpu, program);
        pxf_program_free(program);
    }
}

void pxf_program_release(pxf_gpu_program *program)
{
    assert(!program || atomic_load(&program->holders) > 0);
    if (program)
        atomic_fetch_sub(&program->holders, 1);
}

int32_t pxf_program_group_items(pxf_queue *queue, pxf_gpu_program *program)
{
    pxf_gpu *gpu = queue->gpu;
    return gpu->limits.kernel_limits ? gpu->driver->group_items(gpu, program)
                                     : gpu->limits.group_items;
}

/* An entry is the interface, a NUL, and the driver's binary. */
static bool load(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program)
{
    pxf_text entry = {0};
    if (!pxf_cache_load(&program->key, &entry))
        return false;
    size_t binary = strlen(entry.data) + 1;
    bool loaded =
        binary < entry.length &&
        queue->gpu->driver->load(queue, build, entry.data + binary, entry.length - binary, program);
    if (loaded)
        pxf_text_add(&program->interface, entry.data);
    pxf_text_free(&entry);
    return loaded;
}

static void save(pxf_queue *queue, const pxf_gpu_program *program)
{
    pxf_text entry = {0};
    pxf_text_append(&entry, pxf_text_string(&program->interface), program->interface.length + 1);
    if (!program->interface.failed && pxf_cache_writable() &&
        queue->gpu->driver->save(queue, program, &entry))
        pxf_cache_store(&program->key, &entry);
    pxf_text_free(&entry);
}

static pxf_status compile(pxf_queue *queue, const pxf_compilation *build, pxf_gpu_program *program,
                          pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    double start = pxf_seconds();
    PXF_TRY(gpu->driver->compile(queue, build, program, error));
    if (build->reflect)
        PXF_TRY(build->reflect(queue, program, error));
    save(queue, program);
    atomic_fetch_add(&gpu->compilations, 1);
    pxf_event event = {.kind = PXF_EVENT_COMPILED,
                       .name = build->label,
                       .device = &gpu->info,
                       .seconds = pxf_seconds() - start};
    pxf_event_send(&gpu->listener, &gpu->log, event, "compiled %s for %s in %.0f ms", event.name,
                   gpu->info.id, event.seconds * 1e3);
    return PXF_OK;
}

/* Takes over `key`. */
static pxf_status add_program(pxf_queue *queue, const pxf_compilation *build, pxf_text *key,
                              pxf_gpu_program **result, pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    pxf_gpu_program *program = malloc(sizeof *program);
    if (!program)
        return pxf_fail_memory(error, "a program");
    *program =
        (pxf_gpu_program){.lock = PTHREAD_MUTEX_INITIALIZER, .key = *key, .next = gpu->programs};
    *key = (pxf_text){0};
    pxf_status status =
        load(queue, build, program) ? PXF_OK : compile(queue, build, program, error);
    if (status == PXF_OK && program->interface.failed)
        status = pxf_fail_memory(error, "a program");
    if (status != PXF_OK) {
        gpu->driver->destroy_program(gpu, program);
        pxf_program_free(program);
        return status;
    }
    *result = gpu->programs = program;
    return PXF_OK;
}

pxf_status pxf_queue_build(pxf_queue *queue, const pxf_compilation *build,
                           pxf_gpu_program **program, pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    *program = NULL;
    PXF_TRY(pxf_queue_check(queue, error));
    pxf_text key = {0};
    write_key(gpu, build, &key);
    pxf_status status = key.failed ? pxf_fail_memory(error, "a program") : PXF_OK;
    /* Held while compiling, so that threads which want one program make it once. */
    pthread_mutex_lock(&gpu->program_lock);
    if (status == PXF_OK && !(*program = find_loaded(gpu, &key)))
        status = add_program(queue, build, &key, program, error);
    if (status == PXF_OK)
        atomic_fetch_add(&(*program)->holders, 1);
    /* Dropping one may wait for the GPU, which would end a capture. */
    if (!queue->capturing)
        drop_old_spares(gpu);
    pthread_mutex_unlock(&gpu->program_lock);
    pxf_text_free(&key);
    return status;
}

pxf_status pxf_queue_compile(pxf_queue *queue, const char *source, const char *label,
                             pxf_gpu_program **program, pxf_error *error)
{
    pxf_compilation build = {
        .source = source, .label = label, .options = queue->gpu->driver->generated_options};
    pxf_status status = pxf_queue_build(queue, &build, program, error);
    if (status != PXF_ERROR_KERNEL)
        return status;
    return pxf_fail_lines(error, PXF_ERROR_DEVICE, "%s cannot compile the code for %s:\n%s",
                          queue->gpu->info.name, label, error ? error->message : "");
}

static bool in_range(int32_t value, int32_t low, int32_t high)
{
    return value >= low && value <= high;
}

pxf_status pxf_queue_dispatch(pxf_queue *queue, const pxf_dispatch *dispatch, pxf_error *error)
{
    pxf_gpu *gpu = queue->gpu;
    PXF_TRY(pxf_queue_check(queue, error));
    if (!dispatch->program || !in_range(dispatch->buffer_count, 0, PXF_MAX_BUFFERS) ||
        !dispatch->words || !in_range(dispatch->word_count, 4, PXF_MAX_WORDS) ||
        dispatch->word_count % 4 != 0)
        return pxf_fail(error, PXF_ERROR_ARGUMENT,
                        "a dispatch needs a program, and cannot have %d buffers and %d words",
                        dispatch->buffer_count, dispatch->word_count);
    if (!in_range(dispatch->group[0], 1, gpu->limits.group_items) ||
        !in_range(dispatch->group[1], 1, gpu->limits.group_items / dispatch->group[0]) ||
        !in_range(dispatch->groups[0], 0, gpu->limits.groups) ||
        !in_range(dispatch->groups[1], 0, gpu->limits.groups))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "%s cannot run %dx%d groups of %dx%d",
                        gpu->info.name, dispatch->groups[0], dispatch->groups[1],
                        dispatch->group[0], dispatch->group[1]);
    for (int32_t i = 0; i < dispatch->buffer_count; i++) {
        PXF_TRY(pxf_buffer_check(queue, dispatch->buffers[i], 0, 0, error));
        if (dispatch->buffers[i]->bytes > gpu->limits.buffer_bytes &&
            !pxf_memory_is_address_space(dispatch->buffers[i]))
            return pxf_fail(error, PXF_ERROR_LIMIT,
                            "a program on %s cannot address a buffer of %zu bytes", gpu->info.name,
                            dispatch->buffers[i]->bytes);
    }
    if (dispatch->groups[0] == 0 || dispatch->groups[1] == 0)
        return PXF_OK;
    atomic_fetch_add(&gpu->launches, 1);
    return gpu->driver->dispatch(queue, dispatch, error);
}

#include "gpu/history.h"

#include <stdlib.h>
#include <string.h>

enum { LAST, NEXT };

typedef struct pxf_history_record {
    struct pxf_history_record *older;
    pxf_queue *queue; /* for copying and freeing between runs */
    pxf_memory *memory[2];
    bool written[2];
    char name[];
} pxf_history_record;

static pxf_status find_record(pxf_history *history, pxf_gpu *gpu, const char *name,
                              pxf_history_record **found, pxf_error *error)
{
    for (*found = history->records; *found; *found = (*found)->older)
        if ((*found)->queue->gpu == gpu && strcmp((*found)->name, name) == 0)
            return PXF_OK;
    pxf_queue *queue;
    PXF_TRY(pxf_queue_create(gpu, &queue, error));
    const size_t size = strlen(name) + 1;
    pxf_history_record *record = *found = malloc(sizeof *record + size);
    if (!record) {
        pxf_queue_destroy(queue);
        return pxf_fail_memory(error, "a step's memory");
    }
    *record = (pxf_history_record){.older = history->records, .queue = queue};
    memcpy(record->name, name, size);
    history->records = record;
    return PXF_OK;
}

static bool fits(const pxf_memory *memory, const pxf_history_request *request)
{
    if (!memory || pxf_memory_is_texture(memory) != (request->shape.width > 0))
        return false;
    return request->shape.width ? pxf_shape_equal(&memory->shape, &request->shape) &&
                                      (!request->format || memory->format == request->format)
                                : memory->bytes == request->bytes;
}

static pxf_status reserve(pxf_queue *queue, const pxf_history_request *request, pxf_memory **memory,
                          pxf_error *error)
{
    if (fits(*memory, request))
        return PXF_OK;
    pxf_memory_destroy(queue, *memory);
    return request->shape.width
               ? pxf_memory_create_native(queue, &request->shape, request->format, memory, error)
               : pxf_memory_create_buffer(queue, request->bytes, memory, error);
}

pxf_status pxf_history_take(pxf_history *history, pxf_queue *queue,
                            const pxf_history_request *request, pxf_memory **last,
                            pxf_memory **next, pxf_error *error)
{
    pxf_history_record *record;
    PXF_TRY(pxf_queue_refuse_capture(queue, "a step that keeps state between frames", error));
    PXF_TRY(find_record(history, queue->gpu, request->name, &record, error));
    record->written[NEXT] = false;
    PXF_TRY(reserve(queue, request, &record->memory[NEXT], error));
    record->written[NEXT] = true;
    *next = record->memory[NEXT];
    *last = history->recalls && record->written[LAST] && fits(record->memory[LAST], request)
                ? record->memory[LAST]
                : NULL;
    return PXF_OK;
}

void pxf_history_advance(pxf_history *history)
{
    history->frames = pxf_history_frames(history) + 1;
    for (pxf_history_record *record = history->records; record; record = record->older) {
        if (!record->written[NEXT]) {
            record->written[LAST] &= history->recalls;
            continue;
        }
        pxf_memory *made = record->memory[NEXT];
        record->memory[NEXT] = record->memory[LAST];
        record->memory[LAST] = made;
        record->written[LAST] = true;
        record->written[NEXT] = false;
    }
}

void pxf_history_forget(pxf_history *history)
{
    history->frames = 0;
    for (pxf_history_record *record = history->records; record; record = record->older)
        record->written[LAST] = record->written[NEXT] = false;
}

pxf_status pxf_queue_duplicate(pxf_queue *queue, pxf_memory *from, pxf_memory *to, pxf_error *error)
{
    const pxf_image *shape = &from->shape;
    const pxf_extent extent = pxf_memory_is_texture(from)
                                  ? (pxf_extent){.row_bytes = pxf_image_row_bytes(shape),
                                                 .width = shape->width,
                                                 .rows = shape->height}
                                  : pxf_run_of(from->bytes);
    PXF_TRY(pxf_queue_check(queue, error));
    return queue->gpu->driver->copy(queue, &(pxf_copy_region){.memory = from},
                                    &(pxf_copy_region){.memory = to}, extent, NULL, error);
}

/* Between the last generation and the host. */
static pxf_status move(const pxf_history_record *record, void *host, bool inward, pxf_error *error)
{
    pxf_queue *queue = record->queue;
    pxf_memory *memory = record->memory[LAST];
    PXF_TRY(pxf_queue_enter(queue, error));
    pxf_status status;
    if (pxf_memory_is_texture(memory)) {
        pxf_view ends[] = {pxf_view_packed(memory, &memory->shape),
                           pxf_view_packed(NULL, &memory->shape)};
        ends[1].plane[0].data = host;
        status = pxf_queue_copy(queue, &ends[inward], &ends[!inward], ends->valid, error);
    } else {
        status = inward ? pxf_queue_write(queue, memory, 0, host, memory->bytes, error)
                        : pxf_queue_read(queue, memory, 0, host, memory->bytes, error);
    }
    status = pxf_queue_conclude(queue, status, true, error);
    pxf_queue_leave(queue);
    return status;
}

static pxf_status copy_through_host(const pxf_history_record *from, const pxf_history_record *to,
                                    pxf_error *error)
{
    void *host = malloc(from->memory[LAST]->bytes);
    pxf_status status =
        host ? move(from, host, false, error) : pxf_fail_memory(error, "a step's memory");
    if (status == PXF_OK)
        status = move(to, host, true, error);
    free(host);
    return status;
}

static pxf_status copy_record(const pxf_history_record *from, pxf_history_record *to,
                              pxf_error *error)
{
    pxf_memory *source = from->memory[LAST];
    const pxf_history_request request = {from->name, source->bytes, source->shape, source->format};
    const bool same_gpu = from->queue->gpu == to->queue->gpu;
    PXF_TRY(pxf_queue_enter(to->queue, error));
    pxf_status status = reserve(to->queue, &request, &to->memory[LAST], error);
    if (status == PXF_OK && same_gpu)
        status = pxf_queue_duplicate(to->queue, source, to->memory[LAST], error);
    status = pxf_queue_conclude(to->queue, status, true, error);
    pxf_queue_leave(to->queue);
    if (status == PXF_OK && !same_gpu)
        status = copy_through_host(from, to, error);
    to->written[LAST] = status == PXF_OK;
    return status;
}

pxf_status pxf_history_copy(pxf_history *history, const pxf_history *other, pxf_gpu_finder *find,
                            void *context, pxf_error *error)
{
    history->frames = other->frames;
    for (const pxf_history_record *from = other->records; from; from = from->older) {
        pxf_gpu *gpu = from->written[LAST] ? find(context, from->queue->gpu->info.api) : NULL;
        pxf_history_record *to;
        if (!gpu)
            continue;
        PXF_TRY(find_record(history, gpu, from->name, &to, error));
        PXF_TRY(copy_record(from, to, error));
    }
    return PXF_OK;
}

void pxf_history_free(pxf_history *history)
{
    while (history->records) {
        pxf_history_record *record = history->records;
        history->records = record->older;
        pxf_memory_destroy(record->queue, record->memory[LAST]);
        pxf_memory_destroy(record->queue, record->memory[NEXT]);
        pxf_queue_destroy(record->queue);
        free(record);
    }
}

/* Queues. Each has a stream of its own, and may borrow an application's for one call.
 *
 * A queue's commands share scratch memory, so they must stay in order from stream to stream. A
 * borrowed stream may be destroyed as soon as it is returned, so an event marks where it was left.
 */
#include "gpu/cuda/cuda.h"

#include <assert.h>
#include <pixfuse/interop.h>
#include <stdlib.h>

typedef struct streams {
    pxf_cu_stream own, borrowed; /* `borrowed` is NULL most of the time */
    pxf_cu_event handover;
    /* Where the queue's latest commands are, unless all have finished. */
    enum { NOWHERE, IN_OWN, BEFORE_HANDOVER } latest;
    bool left_default; /* the handover is in stream 0, whose name no other can have taken since */
} streams;

pxf_status pxf_cuda_create_queue(pxf_queue *queue, pxf_error *error)
{
    const pxf_cuda *cuda = queue->gpu->native;
    streams *made = queue->native = calloc(1, sizeof *made);
    if (!made)
        return pxf_fail_memory(error, "a queue");
    pxf_status status = pxf_queue_enter(queue, error);
    if (status != PXF_OK) {
        free(made);
        return status;
    }
    made->own = cuda->adopted_stream;
    pxf_cu_result result = cuda->cu->EventCreate(&made->handover, PXF_CU_EVENT_DISABLE_TIMING);
    if (result == 0 && !made->own)
        result = cuda->cu->StreamCreate(&made->own, PXF_CU_STREAM_NON_BLOCKING);
    if (result != 0)
        pxf_cuda_destroy_queue(queue);
    pxf_queue_leave(queue);
    return pxf_cu_check(result, "create a stream", error);
}

void pxf_cuda_destroy_queue(pxf_queue *queue)
{
    pxf_cuda *cuda = queue->gpu->native;
    streams *self = queue->native;
    pxf_cuda_finish(queue, NULL);
    if (queue->decoder)
        pxf_cuda_destroy_decoder(cuda, atomic_exchange(&cuda->spare_decoder, queue->decoder));
    if (self->own && self->own != cuda->adopted_stream)
        cuda->cu->StreamDestroy(self->own);
    if (self->handover)
        cuda->cu->EventDestroy(self->handover);
    free(self);
}

pxf_cu_stream pxf_cuda_stream(pxf_queue *queue)
{
    streams *self = queue->native;
    if (self->borrowed)
        return self->borrowed;
    /* This fails only in a broken context, where the command that follows does too. */
    if (self->latest == BEFORE_HANDOVER)
        pxf_cu_of(queue)->StreamWaitEvent(self->own, self->handover, 0);
    self->latest = IN_OWN;
    return self->own;
}

pxf_status pxf_cuda_finish(pxf_queue *queue, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    streams *self = queue->native;
    pxf_cu_result result = 0;
    if (self->borrowed || self->latest == IN_OWN)
        result = cu->StreamSynchronize(pxf_cuda_stream(queue));
    else if (self->latest == BEFORE_HANDOVER)
        result = cu->EventSynchronize(self->handover);
    self->latest = NOWHERE;
    return pxf_cu_check(result, "finish its commands", error);
}

bool pxf_cuda_is_capturing(const pxf_gpu *gpu, void *stream)
{
    unsigned status = 0;
    /* No graph can capture stream 0. */
    if (stream != PXF_CUDA_DEFAULT_STREAM)
        ((const pxf_cuda *)gpu->native)->cu->StreamIsCapturing(stream, &status);
    return status != 0;
}

pxf_status pxf_cuda_borrow_stream(pxf_queue *queue, void *stream, pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    streams *self = queue->native;
    assert(stream && !self->borrowed);
    pxf_cu_result result = self->latest == IN_OWN ? cu->EventRecord(self->handover, self->own) : 0;
    const bool in_order =
        self->latest == BEFORE_HANDOVER && self->left_default && stream == PXF_CUDA_DEFAULT_STREAM;
    if (result == 0 && self->latest != NOWHERE && !in_order)
        result = cu->StreamWaitEvent(stream, self->handover, 0);
    PXF_TRY(pxf_cu_check(result, "use the caller's stream", error));
    queue->capturing = self->latest == NOWHERE && pxf_cuda_is_capturing(queue->gpu, stream);
    self->borrowed = stream;
    return PXF_OK;
}

pxf_status pxf_cuda_return_stream(pxf_queue *queue, pxf_error *error)
{
    streams *self = queue->native;
    pxf_cu_stream stream = self->borrowed;
    assert(stream);
    self->borrowed = NULL;
    if (queue->capturing)
        return PXF_OK;
    self->latest = BEFORE_HANDOVER;
    self->left_default = stream == PXF_CUDA_DEFAULT_STREAM;
    return pxf_cu_check(pxf_cu_of(queue)->EventRecord(self->handover, stream),
                        "use the caller's stream", error);
}

pxf_status pxf_cuda_watch_graph(pxf_queue *queue, void (*released)(void *context), void *context,
                                pxf_error *error)
{
    const pxf_cu *cu = pxf_cu_of(queue);
    unsigned status;
    pxf_cu_graph graph = NULL;
    pxf_cu_object object;
    pxf_cu_result result =
        cu->StreamGetCaptureInfo(pxf_cuda_stream(queue), &status, NULL, &graph, NULL, NULL);
    if (result == 0)
        result =
            cu->UserObjectCreate(&object, context, released, 1, PXF_CU_OBJECT_NO_DESTRUCTOR_SYNC);
    /* If this fails, the object is never released, and so never calls back. */
    if (result == 0)
        result = cu->GraphRetainUserObject(graph, object, 1, PXF_CU_OBJECT_MOVE);
    return pxf_cu_check(result, "join the graph that is being captured", error);
}

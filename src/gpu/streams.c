/* Queues that work in an application's stream for a while. */
#include "gpu/native.h"

#include <assert.h>

pxf_status pxf_queue_borrow_stream(pxf_queue *queue, void *stream, pxf_error *error)
{
    PXF_TRY(pxf_queue_check(queue, error));
    if (!queue->gpu->driver->borrow_stream)
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the device %s takes no stream",
                        queue->gpu->info.id);
    return queue->gpu->driver->borrow_stream(queue, stream, error);
}

pxf_status pxf_queue_return_stream(pxf_queue *queue, pxf_error *error)
{
    assert(queue->depth > 0);
    const pxf_status status = queue->gpu->driver->return_stream(queue, error);
    queue->capturing = false;
    return status;
}

bool pxf_queue_would_capture(pxf_queue *queue, void *stream)
{
    const pxf_gpu *gpu = queue->gpu;
    return gpu->driver->is_capturing && gpu->driver->is_capturing(gpu, stream);
}

pxf_status pxf_queue_watch_graph(pxf_queue *queue, void (*released)(void *context), void *context,
                                 pxf_error *error)
{
    assert(queue->capturing);
    return queue->gpu->driver->watch_graph(queue, released, context, error);
}

pxf_status pxf_queue_refuse_capture(const pxf_queue *queue, const char *what, pxf_error *error)
{
    if (!queue->capturing)
        return PXF_OK;
    return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                    "the stream is being captured, and a graph cannot hold %s", what);
}

#include "engine/streams.h"

#include <stdlib.h>

typedef struct captured_chain {
    pxf_chain *clone;
    struct captured_chain *next;
} captured_chain;

/* The driver tells of a graph's end on a thread that may not call it, so the clones wait here. */
static _Atomic(captured_chain *) released;

static void release(void *context)
{
    captured_chain *captured = context;
    captured->next = atomic_load(&released);
    while (!atomic_compare_exchange_weak(&released, &captured->next, captured))
        continue;
}

void pxf_release_captured_chains(void)
{
    captured_chain *captured = atomic_load(&released) ? atomic_exchange(&released, NULL) : NULL;
    while (captured) {
        captured_chain *next = captured->next;
        pxf_chain_destroy(captured->clone);
        free(captured);
        captured = next;
    }
}

static pxf_status enter(pxf_stream_call *call, pxf_chain *chain, pxf_error *error)
{
    pxf_gpu *gpu = pxf_device_named_gpu(chain->device);
    PXF_TRY(pxf_workspace_enter(&chain->lanes[0], gpu, error));
    *call = (pxf_stream_call){chain, pxf_workspace_queue(&chain->lanes[0], gpu)};
    return PXF_OK;
}

static pxf_status borrow_or_leave(const pxf_stream_call *call, void *stream, pxf_error *error)
{
    const pxf_status status = pxf_queue_borrow_stream(call->queue, stream, error);
    if (status != PXF_OK)
        pxf_queue_leave(call->queue);
    return status;
}

/* Hands `captured` over to the graph, unless it fails. */
static pxf_status join_graph(pxf_stream_call *call, captured_chain *captured, void *stream,
                             pxf_error *error)
{
    PXF_TRY(enter(call, captured->clone, error));
    PXF_TRY(borrow_or_leave(call, stream, error));
    const pxf_status status = pxf_queue_watch_graph(call->queue, release, captured, error);
    return status == PXF_OK ? PXF_OK : pxf_stream_call_end(call, status, error);
}

static pxf_status begin_capture(pxf_stream_call *call, const pxf_chain *chain, void *stream,
                                pxf_error *error)
{
    if (pxf_chain_remembers(chain))
        return pxf_fail(error, PXF_ERROR_UNSUPPORTED,
                        "a CUDA graph cannot capture a chain that has previous()");
    captured_chain *captured = calloc(1, sizeof *captured);
    if (!captured)
        return pxf_fail_memory(error, "a graph's copy of the chain");
    pxf_status status = pxf_chain_clone(chain, NULL, &captured->clone, error);
    if (status == PXF_OK) {
        captured->clone->draws = chain->draws;
        status = join_graph(call, captured, stream, error);
    }
    if (status != PXF_OK)
        release(captured);
    return status;
}

pxf_status pxf_stream_call_begin(pxf_stream_call *call, pxf_chain *chain, void *stream,
                                 pxf_error *error)
{
    *call = (pxf_stream_call){.chain = chain};
    stream = stream ? stream : chain->device->stream;
    if (!stream)
        return PXF_OK;
    if (!pxf_device_named_gpu(chain->device))
        return pxf_fail(error, PXF_ERROR_ARGUMENT, "the device %s takes no stream",
                        chain->device->info.id);
    PXF_TRY(enter(call, chain, error));
    pxf_queue *own = call->queue;
    if (!pxf_queue_would_capture(own, stream)) {
        pxf_release_captured_chains();
        return borrow_or_leave(call, stream, error);
    }
    pxf_queue_leave(own);
    return begin_capture(call, chain, stream, error);
}

pxf_status pxf_stream_call_end(const pxf_stream_call *call, pxf_status status, pxf_error *error)
{
    if (!call->queue)
        return status;
    const pxf_status returned =
        pxf_queue_return_stream(call->queue, status == PXF_OK ? error : NULL);
    pxf_queue_leave(call->queue);
    return status == PXF_OK ? returned : status;
}

/* Calls that run in an application's stream. */
#ifndef PXF_ENGINE_STREAMS_H
#define PXF_ENGINE_STREAMS_H

#include "engine/chain.h"

typedef struct pxf_stream_call {
    pxf_chain *chain; /* to make the call with */
    pxf_queue *queue; /* that has borrowed the stream; NULL if there is none */
} pxf_stream_call;

/* `stream` may be NULL. If it is being captured, the call gets a clone of the chain: a graph reads
 * the call's tables and scratch memory whenever it runs, so they can serve nothing else. */
pxf_status pxf_stream_call_begin(pxf_stream_call *call, pxf_chain *chain, void *stream,
                                 pxf_error *error);

/* After a successful begin. Returns the call's `status`, or else a failure of its own. */
pxf_status pxf_stream_call_end(const pxf_stream_call *call, pxf_status status, pxf_error *error);

/* Destroys the clones whose graphs are gone. */
void pxf_release_captured_chains(void);

#endif

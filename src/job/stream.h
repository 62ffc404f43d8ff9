/* Takes bands from a source through a chain to a sink, with the three at work at once. */
#ifndef PXF_JOB_STREAM_H
#define PXF_JOB_STREAM_H

#include "job/bands.h"

/* Takes a result's rows in order, best `batch_rows` at a time. */
typedef struct pxf_row_sink {
    pxf_status (*write)(void *context, const void *rows, ptrdiff_t stride, int32_t count,
                        pxf_error *error);
    void *context;
    int32_t batch_rows;
    pxf_writer *writer; /* behind `write`, if any: it is told when to stop */
} pxf_row_sink;

/* Reads the source to its end even where the chain needs only a part, to find any damage. */
pxf_status pxf_stream_run(const pxf_route *route, const pxf_bands *bands, const pxf_row_sink *sink,
                          pxf_error *error);

#endif

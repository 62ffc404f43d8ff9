/* Takes bands from a source through a chain to a writer, with the three at work at once. */
#ifndef PXF_JOB_STREAM_H
#define PXF_JOB_STREAM_H

#include "job/bands.h"

/* Reads the source to its end even where the chain needs only a part, to find any damage. */
pxf_status pxf_stream_run(const pxf_route *route, const pxf_bands *bands, pxf_writer *writer,
                          pxf_error *error);

#endif

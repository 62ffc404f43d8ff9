/* One row of a strong shrink is made from a great many rows of its source. Rather than hold those,
 * a job streams the file through the chain's front into sums, and then the sums through its back.
 */
#ifndef PXF_JOB_SHRINK_H
#define PXF_JOB_SHRINK_H

#include "job/stream.h"

/* pxf_stream_run, in two halves where that takes far less memory. */
pxf_status pxf_shrink_or_stream(const pxf_route *route, const pxf_row_sink *sink, pxf_error *error);

#endif

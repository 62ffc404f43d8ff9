/* Streams one page through several routes at once, with one decode for those that read alike. */
#ifndef PXF_JOB_FAN_H
#define PXF_JOB_FAN_H

#include "job/job.h"
#include "job/stream.h"

typedef struct pxf_branch {
    const pxf_route *route; /* planned, with a source of its own */
    pxf_row_sink sink;
} pxf_branch;

/* The first failure stops them all.
 * `job` may be NULL for a single branch. */
pxf_status pxf_fan_run(const pxf_job *job, const pxf_branch *branches, int32_t count,
                       pxf_error *error);

#endif

/* The files that a job writes. */
#ifndef PXF_JOB_TARGETS_H
#define PXF_JOB_TARGETS_H

#include "job/job.h"

/* Lists `output`, unless it is NULL, and the results of the job's settings, and finds their
 * formats. Close the list whatever happens. */
pxf_status pxf_targets_list(pxf_job *job, const char *output, pxf_error *error);

/* Gives each its chain, once the second inputs are bound. */
pxf_status pxf_targets_select(pxf_job *job, pxf_error *error);
void pxf_targets_close(pxf_job *job);

#endif

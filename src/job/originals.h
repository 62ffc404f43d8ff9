/* Which of a job's files its outputs would replace. */
#ifndef PXF_JOB_ORIGINALS_H
#define PXF_JOB_ORIGINALS_H

#include "job/job.h"

/* Refuses two targets that are the same file. */
pxf_status pxf_targets_check_apart(const pxf_job *job, pxf_error *error);

/* Refuses that too, and a target that would replace the input, a second input or a file that the
 * chain has read, unless the settings allow it. Sets each one's `replaces`. */
pxf_status pxf_originals_check(pxf_job *job, pxf_error *error);

#endif

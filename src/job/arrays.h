/* A job's results that are a kernel's numbers. They are read from the chain of its first target,
 * after each frame or page, and go to .npy files. */
#ifndef PXF_JOB_ARRAYS_H
#define PXF_JOB_ARRAYS_H

#include "job/job.h"

/* Once the targets are listed. Close them whatever happens. */
pxf_status pxf_arrays_open(pxf_job *job, pxf_error *error);

/* Fills `arrays` with one for each of the job's, from the chain's latest run. It frees those that
 * were there. */
pxf_status pxf_arrays_read(const pxf_job *job, pxf_chain *chain, pxf_array **arrays,
                           pxf_error *error);

/* Adds one frame's, in order. `number` is for a numbered name. */
pxf_status pxf_arrays_write(const pxf_job *job, pxf_array *const *arrays, int64_t number,
                            pxf_error *error);

/* Both in one, for a page. */
pxf_status pxf_arrays_take(const pxf_job *job, pxf_chain *chain, int64_t number, pxf_error *error);

/* The files get a first axis for the frames if there are several, or if the job is `of_frames`. */
pxf_status pxf_arrays_commit(const pxf_job *job, bool of_frames, pxf_error *error);
void pxf_arrays_close(pxf_job *job);

#endif

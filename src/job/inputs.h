/* The second inputs that a job binds for itself. */
#ifndef PXF_JOB_INPUTS_H
#define PXF_JOB_INPUTS_H

#include "job/clip.h"
#include "job/job.h"

/* Binds the images of the job's settings to a clone of its chain, and makes clips of the rest,
 * whose names stand for a black pixel meanwhile. Close them whatever happens. */
pxf_status pxf_inputs_open(pxf_job *job, pxf_error *error);

/* For a still: binds the picture that each clip shows at its time. */
pxf_status pxf_inputs_freeze(pxf_job *job, double time, pxf_error *error);

/* For frames: gives sequences their rate, which they do not know themselves, and goes to the
 * job's start. `squared` says that the main input's pixels are made square. */
pxf_status pxf_inputs_start(pxf_job *job, pxf_ratio rate, const pxf_colour_goal *colours,
                            bool squared, pxf_error *error);

/* The rate and the seconds of the clips, for an input that has no time of its own. */
pxf_ratio pxf_inputs_rate(const pxf_job *job);
double pxf_inputs_duration(const pxf_job *job);

/* Sets one of `pictures` for each clip. `over`, unless NULL, says whether all have played. */
pxf_status pxf_inputs_show(pxf_job *job, double time, pxf_image *pictures, bool *over,
                           pxf_error *error);
pxf_status pxf_inputs_bind(const pxf_job *job, const pxf_image *pictures, pxf_chain *chain,
                           pxf_error *error);
void pxf_inputs_close(pxf_job *job);

#endif

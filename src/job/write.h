/* Takes sources through their routes into image files. */
#ifndef PXF_JOB_WRITE_H
#define PXF_JOB_WRITE_H

#include "job/job.h"
#include "job/route.h"

/* For a planned route. The writer's inventory also has what the format lacks for the pixels. */
pxf_status pxf_route_open_writer(const pxf_route *route, pxf_output *output, pxf_writer **writer,
                                 pxf_error *error);

/* Writes each of the job's targets from the started source of its index. None takes its place
 * before all are whole. */
pxf_status pxf_job_write(const pxf_job *job, pxf_job_source *sources, pxf_error *error);

#endif

/* Carries what a picture lacks from a file of measurements to one that can hold it: further bands,
 * and the type and exact values of its numbers. */
#ifndef PXF_JOB_SAMPLES_H
#define PXF_JOB_SAMPLES_H

#include "job/route.h"

/* For a route that has been planned for the source's picture. Sets its coding, and may change the
 * form of the source's rows and of the result's. */
pxf_status pxf_samples_plan(pxf_route *route, pxf_error *error);

/* Filters rows of the source into rows of the result. */
pxf_status pxf_samples_run(const pxf_route *route, const pxf_image *input, const pxf_image *output,
                           const pxf_run_options *options, pxf_error *error);

#endif

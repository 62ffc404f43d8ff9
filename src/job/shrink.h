/* One row of a strong shrink is made from a great many rows of its source. Rather than hold those,
 * a job streams the file through the chain's front into sums, and then the sums through its back.
 */
#ifndef PXF_JOB_SHRINK_H
#define PXF_JOB_SHRINK_H

#include "job/stream.h"

/* How a route is streamed: whole, or in two halves where that takes far less memory. */
typedef struct pxf_course pxf_course;

/* Takes all that the bands and sums need from the source's budget. The route and the sink outlive
 * the course. Close it whatever the result. */
pxf_status pxf_course_plan(const pxf_route *route, const pxf_row_sink *sink, pxf_course **course,
                           pxf_error *error);
pxf_status pxf_course_run(pxf_course *course, pxf_error *error);
void pxf_course_close(pxf_course *course);

#endif

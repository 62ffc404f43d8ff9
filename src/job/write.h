/* Takes a source through its route into an image file. */
#ifndef PXF_JOB_WRITE_H
#define PXF_JOB_WRITE_H

#include "job/route.h"

/* Plans the route, and writes the file at its `output`. */
pxf_status pxf_route_write(pxf_route route, pxf_error *error);

#endif

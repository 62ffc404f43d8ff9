/* Takes a source through its route into an image file. */
#ifndef PXF_JOB_WRITE_H
#define PXF_JOB_WRITE_H

#include "job/route.h"

/* For a planned route. The writer's inventory also has what the format lacks for the pixels. */
pxf_status pxf_route_open_writer(const pxf_route *route, pxf_output *output, pxf_writer **writer,
                                 pxf_error *error);

/* Plans the route, and writes the file at its `output`. */
pxf_status pxf_route_write(pxf_route route, pxf_error *error);

#endif

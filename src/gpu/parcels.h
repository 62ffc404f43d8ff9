/* Moves many images into or out of one buffer, in few commands. */
#ifndef PXF_GPU_PARCELS_H
#define PXF_GPU_PARCELS_H

#include "gpu/driver.h"

/* The pixels `inside.valid` of one image, on their way between two places. */
typedef struct pxf_parcel {
    pxf_view outside; /* on the host, or on the GPU in any form */
    pxf_view inside;  /* in the common buffer, as pxf_view_lay_out has it */
    size_t bytes;     /* that `inside` takes */
    bool verbatim;    /* `outside` is in a buffer, and laid out just as `inside` is */
} pxf_parcel;

typedef enum pxf_direction { PXF_INWARD, PXF_OUTWARD } pxf_direction;

/* The parcels lie in their buffer in order, and what lies between them may be overwritten. Runs of
 * host parcels are packed or unpacked on the pool's threads, and cross the bus as one transfer. The
 * parcels and their host memory must stay until pxf_queue_finish, if any is on the host. */
pxf_status pxf_queue_move(pxf_queue *queue, const pxf_parcel *parcels, size_t count,
                          pxf_direction direction, pxf_error *error);

#endif

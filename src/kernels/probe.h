/* A pointer to lone samples does not say how many make a pixel, so trial runs on noise find out. */
#ifndef PXF_KERNELS_PROBE_H
#define PXF_KERNELS_PROBE_H

#include "kernels/binding.h"

typedef struct pxf_probe {
    pxf_layout input, output; /* the launch's own, unless the kernel plainly has another */
    const char *notice;       /* for the user, from the call that ran the trials; else NULL */
} pxf_probe;

/* `launch` has the shapes, the values and the grid of a real one; its views and its memory are not
 * used. Only buffers of RGBA are in question. The entry remembers the answer, so that later calls
 * run nothing, unless it wrote too little to tell and the size is new. */
pxf_status pxf_probe_layouts(pxf_entry *entry, const pxf_launch *launch, pxf_roles roles,
                             pxf_probe *found, pxf_error *error);

#endif

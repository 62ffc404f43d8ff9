/* Cuts a user's kernel into dispatches that a display GPU ends in time, or between which a run can
 * be cancelled. Nothing says how long such a kernel takes, so its first part is small and timed,
 * and the later ones are sized from that. */
#ifndef PXF_KERNELS_PACE_H
#define PXF_KERNELS_PACE_H

#include "gpu/driver.h"

/* What a kernel's earlier launches have shown. Zeroed, nothing. */
typedef struct pxf_pace {
    double item_seconds; /* in the slowest part of the latest launch that was timed */
    double items;        /* in all of that launch */
} pxf_pace;

/* A grid as a stack of layers, such as rows of groups, that may run one after another. */
typedef struct pxf_layers {
    int64_t count;
    double items; /* in each */
    pxf_status (*dispatch)(void *context, int64_t first, int64_t count, pxf_error *error);
    void *context;
} pxf_layers;

/* Dispatches all the layers: at once, and without waiting, where that is known to be short. */
pxf_status pxf_pace_run(pxf_pace *pace, pxf_queue *queue, const pxf_layers *layers,
                        pxf_error *error);

#endif

/* The queues and the memory between passes that one thread of a chain works with. They outlive
 * plans, so that neither a new frame nor a moved slider allocates pixels. */
#ifndef PXF_ENGINE_WORKSPACE_H
#define PXF_ENGINE_WORKSPACE_H

#include "engine/device.h"

typedef struct pxf_allocation pxf_allocation;

/* A zeroed workspace is ready for use. */
typedef struct pxf_workspace {
    pxf_queue *queues[PXF_API_COUNT];
    pxf_allocation *blocks;
    uint64_t max_bytes; /* spare blocks are freed to keep the total below this; 0: no limit */
} pxf_workspace;

/* Enters the workspace's queue for a GPU, which it makes on first need. */
pxf_status pxf_workspace_enter(pxf_workspace *workspace, pxf_gpu *gpu, pxf_error *error);

/* Of a GPU that has been entered before; NULL for NULL. */
pxf_queue *pxf_workspace_queue(const pxf_workspace *workspace, const pxf_gpu *gpu);

/* Lends memory for `valid` of an image: on the host, or with an entered queue on its GPU. */
pxf_status pxf_workspace_take(pxf_workspace *workspace, pxf_queue *queue, bool texture,
                              const pxf_image *shape, pxf_rect valid, pxf_view *view,
                              pxf_allocation **block, pxf_error *error);

/* Lends a buffer of at least `least` bytes on an entered queue's GPU. `bytes` is the size to give a
 * new one, and comes back as the size of the one that is lent. */
pxf_status pxf_workspace_take_buffer(pxf_workspace *workspace, pxf_queue *queue, size_t least,
                                     size_t *bytes, pxf_memory **memory, pxf_allocation **block,
                                     pxf_error *error);

/* Accepts NULL. */
void pxf_workspace_give_back(pxf_allocation *block);

pxf_status pxf_workspace_finish(pxf_workspace *workspace, pxf_error *error);
void pxf_workspace_free(pxf_workspace *workspace);

#endif

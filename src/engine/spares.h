/* Buffers that a device's images have left behind, kept for its next images: a driver takes longer
 * to allocate and free a buffer than a GPU takes to filter a batch in it. For any thread. */
#ifndef PXF_ENGINE_SPARES_H
#define PXF_ENGINE_SPARES_H

#include "gpu/driver.h"

#include <pthread.h>

enum { PXF_MAX_SPARES = 8 };

typedef struct pxf_spare {
    pxf_memory *memory;
    size_t bytes;
} pxf_spare;

typedef struct pxf_spares {
    pthread_mutex_t lock;
    uint64_t limit, bytes; /* of all the buffers together */
    int32_t count;
    pxf_spare buffers[PXF_MAX_SPARES]; /* the oldest first */
} pxf_spares;

/* The smallest buffer of `bytes` up to twice that; else one without memory. */
pxf_spare pxf_spares_take(pxf_spares *spares, size_t bytes);

/* Takes the buffer over, if there is room. */
bool pxf_spares_keep(pxf_spares *spares, pxf_spare buffer);

/* Frees the oldest buffers until one of `bytes` has room; false if it never would. */
bool pxf_spares_make_room(pxf_spares *spares, pxf_queue *queue, size_t bytes);
void pxf_spares_clear(pxf_spares *spares, pxf_queue *queue);

#endif

/* Memory that is handed out piece by piece, and taken back all at once. It only grows, since
 * freeing waits for the whole GPU. */
#ifndef PXF_GPU_CUDA_HEAP_H
#define PXF_GPU_CUDA_HEAP_H

#include "gpu/cuda/cuda.h"

/* Each block adds half to those before it, so no memory is large enough to use up so many. */
enum { PXF_HEAP_BLOCKS = 48 };

/* Starts as zeros. */
typedef struct pxf_cuda_heap {
    struct {
        uint8_t *start; /* an address on the host or the device */
        size_t bytes, used;
    } blocks[PXF_HEAP_BLOCKS];
    int32_t count;
    bool pinned;
} pxf_cuda_heap;

/* Of one kind for each heap. The thread need not have entered the queue. */
pxf_status pxf_cuda_heap_take(pxf_queue *queue, pxf_cuda_heap *heap, pxf_memory_kind kind,
                              size_t bytes, uint8_t **start, pxf_error *error);
void pxf_cuda_heap_empty(pxf_cuda_heap *heap);
void pxf_cuda_heap_free(const pxf_cu *cu, pxf_cuda_heap *heap);

#endif

/* Device memory that foreign passes keep from one frame to the next.
 *
 * Each record has two generations. A pass reads what the last frame left and writes the other, and
 * the two change places when the frame ends. So a frame may run a pass several times, as it does
 * for several results, and one that fails leaves the memory as it was. */
#ifndef PXF_GPU_HISTORY_H
#define PXF_GPU_HISTORY_H

#include "gpu/native.h"

/* Zeroed, it is empty. */
typedef struct pxf_history {
    struct pxf_history_record *records;
    int64_t frames; /* that have ended since it was last empty */
    bool recalls;   /* this run follows the last frame; else it is like a first one */
} pxf_history;

/* Which record, and its memory: a texture if the shape has a width, else a buffer. */
typedef struct pxf_history_request {
    const char *name; /* tells it from the records of all other steps and bands of a chain */
    size_t bytes;
    pxf_image shape;
    uint32_t format; /* as for pxf_memory_create_native */
} pxf_history_request;

/* `last` is NULL on a first frame, or if the memory was of another size then. `next` holds garbage
 * until this frame writes it, and the pass must write all of it. Both stay until the frame ends. */
pxf_status pxf_history_take(pxf_history *history, pxf_queue *queue,
                            const pxf_history_request *request, pxf_memory **last,
                            pxf_memory **next, pxf_error *error);

/* How many frames this run follows. */
static inline int64_t pxf_history_frames(const pxf_history *history)
{
    return history->recalls ? history->frames : 0;
}

/* Ends a frame. A record that it did not take stays as it was. */
void pxf_history_advance(pxf_history *history);

/* Has the next frame start afresh. The memory stays, to be used again. */
void pxf_history_forget(pxf_history *history);

/* Finds the GPU of an API for the copy; NULL if there is none, and so no pass to read it. */
typedef pxf_gpu *pxf_gpu_finder(void *context, pxf_api api);

/* Adds what another history's last frame left. Nothing may be running on either. */
pxf_status pxf_history_copy(pxf_history *history, const pxf_history *other, pxf_gpu_finder *find,
                            void *context, pxf_error *error);

/* Before its GPUs close. */
void pxf_history_free(pxf_history *history);

/* Copies all of one generation to another of its size, on one GPU. */
pxf_status pxf_queue_duplicate(pxf_queue *queue, pxf_memory *from, pxf_memory *to,
                               pxf_error *error);

#endif

/* Decoding JPEG files on a GPU, where its API has a decoder. */
#ifndef PXF_GPU_JPEG_H
#define PXF_GPU_JPEG_H

#include "gpu/driver.h"

enum {
    PXF_JPEG_MOST_SIDE = 16384,
    PXF_JPEG_MOST_FILES = 256, /* in one call */
    /* The most rounds whose files and planes a queue holds while they wait to be read. */
    PXF_JPEG_ROUNDS_HELD = 4,
};

/* A baseline file that is known to be sound. */
typedef struct pxf_gpu_jpeg {
    const void *bytes;
    size_t size;
    pxf_image planes; /* its shape as it is stored: gray, or planar YUV */
} pxf_gpu_jpeg;

/* How many files one call should take; 0 if the queue cannot decode. */
int32_t pxf_queue_jpeg_appetite(pxf_queue *queue);

/* Begins a round. It waits only if all the rounds that the queue may hold are still to be read. */
pxf_status pxf_queue_begin_jpegs(pxf_queue *queue, pxf_error *error);

/* Replaces a file's `bytes` by a copy, and sets the addresses of its `planes`, in the GPU's address
 * space. Any threads may do this at once, and while the queue's own decodes. */
pxf_status pxf_queue_stage_jpeg(pxf_queue *queue, pxf_gpu_jpeg *file, pxf_error *error);

/* Decodes staged files for the commands that follow, which may take this thread nearly as long as
 * it takes the GPU. That stands idle unless the next call follows at once. Files that the decoder
 * refuses are PXF_ERROR_UNSUPPORTED, and then none of them is decoded. */
pxf_status pxf_queue_decode_jpegs(pxf_queue *queue, const pxf_gpu_jpeg *const *files, int32_t count,
                                  pxf_error *error);

/* Ends the round: no later command reads its planes. */
void pxf_queue_release_jpegs(pxf_queue *queue);

#endif

/* Decoding JPEG files on a GPU, where its API has a decoder. */
#ifndef PXF_GPU_JPEG_H
#define PXF_GPU_JPEG_H

#include "gpu/driver.h"

enum {
    PXF_JPEG_MOST_SIDE = 16384,
    PXF_JPEG_MOST_FILES = 1024, /* in one call */
    /* The most calls whose files and planes a queue holds while they wait to be read. */
    PXF_JPEG_CALLS_HELD = 8,
};

/* A baseline file that is known to be sound. */
typedef struct pxf_gpu_jpeg {
    const void *bytes;
    size_t size;
    pxf_image planes; /* its shape as it is stored: gray, or planar YUV */
} pxf_gpu_jpeg;

/* About how many files one call should take; 0 if the queue cannot decode. */
int32_t pxf_queue_jpeg_appetite(pxf_queue *queue);

/* A call has three steps. This one sets the addresses of each file's `planes`, in the GPU's address
 * space, and copies the `bytes` on the device's threads. It waits only if all the calls that the
 * queue may hold are still to be read. */
pxf_status pxf_queue_stage_jpegs(pxf_queue *queue, pxf_gpu_jpeg *files, int32_t count,
                                 pxf_error *error);

/* Decodes them for the commands that follow, which may take this thread as long as it takes the
 * GPU. Files that the decoder refuses are PXF_ERROR_UNSUPPORTED, and then none is decoded. */
pxf_status pxf_queue_decode_jpegs(pxf_queue *queue, pxf_error *error);

/* Says that no later command reads their planes. */
void pxf_queue_release_jpegs(pxf_queue *queue);

#endif

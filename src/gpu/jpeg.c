#include "gpu/jpeg.h"

#include "gpu/native.h"

#include <assert.h>

int32_t pxf_queue_jpeg_appetite(pxf_queue *queue)
{
    const pxf_driver *driver = queue->gpu->driver;
    assert(queue->depth > 0);
    return driver->jpeg_appetite && !queue->capturing ? driver->jpeg_appetite(queue) : 0;
}

pxf_status pxf_queue_stage_jpegs(pxf_queue *queue, pxf_gpu_jpeg *files, int32_t count,
                                 pxf_error *error)
{
    assert(queue->decoder && count > 0 && count <= PXF_JPEG_MOST_FILES);
    PXF_TRY(pxf_queue_check(queue, error));
    return queue->gpu->driver->stage_jpegs(queue, files, count, error);
}

pxf_status pxf_queue_decode_jpegs(pxf_queue *queue, pxf_error *error)
{
    assert(queue->decoder && queue->depth > 0);
    return queue->gpu->driver->decode_jpegs(queue, error);
}

void pxf_queue_release_jpegs(pxf_queue *queue)
{
    assert(queue->decoder && queue->depth > 0);
    queue->gpu->driver->release_jpegs(queue);
}

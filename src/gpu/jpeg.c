#include "gpu/jpeg.h"

#include "gpu/native.h"

#include <assert.h>

int32_t pxf_queue_jpeg_appetite(pxf_queue *queue)
{
    const pxf_driver *driver = queue->gpu->driver;
    assert(queue->depth > 0);
    return driver->jpeg_appetite && !queue->capturing ? driver->jpeg_appetite(queue) : 0;
}

pxf_status pxf_queue_begin_jpegs(pxf_queue *queue, pxf_error *error)
{
    assert(queue->decoder);
    PXF_TRY(pxf_queue_check(queue, error));
    return queue->gpu->driver->begin_jpegs(queue, error);
}

pxf_status pxf_queue_stage_jpeg(pxf_queue *queue, pxf_gpu_jpeg *file, pxf_error *error)
{
    return queue->gpu->driver->stage_jpeg(queue, file, error);
}

pxf_status pxf_queue_decode_jpegs(pxf_queue *queue, const pxf_gpu_jpeg *const *files, int32_t count,
                                  pxf_error *error)
{
    assert(queue->decoder && queue->depth > 0 && count > 0 && count <= PXF_JPEG_MOST_FILES);
    return queue->gpu->driver->decode_jpegs(queue, files, count, error);
}

void pxf_queue_release_jpegs(pxf_queue *queue)
{
    assert(queue->decoder && queue->depth > 0);
    queue->gpu->driver->release_jpegs(queue);
}
